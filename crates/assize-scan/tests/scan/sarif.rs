//! Tests SARIF scanners, mostly with a shell script in place of the program.

use assize_scan::Format;
use serde_json::{Value, json};

use super::project::Project;
use super::*;

fn change() -> Project {
    Project::default().keep("other.py", "x\n").edit("src/a b.py", "old()\n", "old()\nlogin('correct-horse')\n")
}

/// Runs `script` on the change. On the base, the program reports nothing.
fn run_script(change: Project, script: &str) -> Outcome {
    let clean = script_printing(json!([{"results": []}]));
    let project = change.edit("scripted.sh", &clean, script);
    project.run(Format::Sarif, &["sh", "scripted.sh", "{files}"], &[0]).outcome
}

/// Returns a script that prints a log with these runs. The shell expands `$PWD` in the log.
fn script_printing(runs: Value) -> String {
    format!("cat <<END\n\u{feff}{}\nEND", json!({"version": "2.1.0", "runs": runs}))
}

fn read(run: Value) -> Outcome {
    run_script(change(), &script_printing(json!([{"results": []}, run])))
}

fn at(artifact: Value, region: Value) -> Value {
    json!([{"physicalLocation": {"artifactLocation": artifact, "region": region}}])
}

fn result(fields: Value) -> Value {
    let mut result = json!({"locations": at(json!({"uri": "src/a%20b.py"}), json!({"startLine": 2}))});
    result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    result
}

fn error(locations: Value) -> Value {
    json!({"ruleId": "R", "level": "error", "message": {"text": "bad"}, "locations": locations})
}

#[test]
fn every_spelling_of_a_location_is_placed() {
    let uris = ["src/a b.py", "./src/a%20b.py", "$PWD/src/a b.py", "file://$PWD/../link/src/a%20b.py"];
    let uris = uris.into_iter().chain(["file:$PWD/src/a%20b.py", "file://localhost$PWD/src/a%20b.py"]);
    let based =
        [json!({"uri": "a%20b.py", "uriBaseId": "SRC"}), json!({"uri": "src/a b.py", "uriBaseId": "%SRCROOT%"})];
    for artifact in uris.map(|uri| json!({"uri": uri})).chain(based).chain([json!({"index": 0})]) {
        let outcome = read(json!({
            "originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file://$PWD/"}},
            "artifacts": [{"location": {"uri": "a%20b.py", "uriBaseId": "SRC"}}],
            "results": [error(at(artifact.clone(), json!({"startLine": 2})))],
        }));
        assert_eq!(found(&outcome), ["src/a b.py:2 error lint:R"], "{artifact}");
    }
}

#[test]
fn a_result_that_the_base_has_too_counts_only_on_an_added_line() {
    let project = change().edit("src/a b.py", "old()\nother()\n", "old()\nlogin('correct-horse')\n");
    for (uri, region, count) in [
        ("src/a b.py", json!({"startLine": 1}), 0),
        ("src/a b.py", json!({"startLine": 1, "endLine": 2}), 0),
        ("src/a b.py", json!({"startLine": 2}), 1),
        ("src/a b.py", json!({"charOffset": 0, "charLength": 6}), 0),
        ("src/a b.py", json!({"byteOffset": 6}), 1),
        ("src/a b.py", Value::Null, 0),
        ("other.py", json!({"startLine": 1}), 0),
    ] {
        let script = script_printing(json!([{"results": [error(at(json!({"uri": uri}), region.clone()))]}]));
        let on_both = project.run(Format::Sarif, &["sh", "-c", &script], &[0]).outcome;
        assert_eq!(found(&on_both).len(), count, "{uri} {region}");
        assert_eq!(found(&run_script(project.clone(), &script)).len(), 1, "{uri} {region}");
    }
}

#[test]
fn a_suppression_in_the_log_holds_only_if_the_base_has_its_comment() {
    let mut suppressed = error(at(json!({"uri": "a.js"}), json!({"startLine": 2})));
    suppressed["suppressions"] = json!([{"kind": "inSource"}]);
    let script = script_printing(json!([{"results": [suppressed]}]));
    for (old, new, count) in [
        ("/* eslint-disable */\n", "/* eslint-disable */\nf()\n", 0),
        ("/* eslint-disable a */\n", "/* eslint-disable a */\nf() // hush\n", 1),
        ("g()\n", "/* eslint-disable */\nf()\n", 1),
        ("g()\n", "g()\nf()\n", 1),
    ] {
        assert_eq!(found(&run_script(Project::default().edit("a.js", old, new), &script)).len(), count, "{new}");
    }
}

#[test]
fn levels_come_from_the_result_an_override_the_rule_or_the_default() {
    let rule = |id, level| json!({"id": id, "defaultConfiguration": {"level": level}});
    for (fields, expected) in [
        (json!({"ruleIndex": 0}), "error lint:A"),
        (json!({"ruleId": "A", "ruleIndex": -1, "suppressions": [{"kind": "inSource"}]}), "error lint:A"),
        (json!({"rule": {"id": "A/x"}}), "error lint:A/x"),
        (json!({"ruleId": "A", "level": "note"}), "info lint:A"),
        (json!({"ruleId": "A", "kind": "informational"}), "info lint:A"),
        (json!({"ruleId": "B"}), "error lint:B"),
        (json!({"rule": {"index": 0, "toolComponent": {"index": 0}}}), "info lint:X"),
        (json!({"ruleId": "X"}), "info lint:X"),
        (json!({"ruleId": "Z"}), "warning lint:Z"),
        (json!({"ruleId": "A", "kind": "pass"}), ""),
        (json!({"ruleId": "A", "kind": "notApplicable"}), ""),
    ] {
        let outcome = read(json!({
            "tool": {"driver": {"rules": [rule("A", "error"), rule("B", "note")]}, "extensions": [{"rules": [rule("X", "note")]}]},
            "invocations": [{"ruleConfigurationOverrides": [{"descriptor": {"index": 1}, "configuration": {"level": "error"}}]}],
            "results": [result(fields.clone())],
        }));
        assert_eq!(found(&outcome).concat().trim_start_matches("src/a b.py:2 "), expected, "{fields}");
    }
}

#[test]
fn messages_are_filled_in_and_keep_no_secret() {
    let rules = json!([
        {"id": "A", "messageStrings": {"m": {"text": "{1} {{0}} {0}"}}},
        {"id": "S", "helpUri": "see the guide", "properties": {"tags": ["external/cwe/cwe-259"]}},
    ]);
    let results = [
        result(json!({"ruleId": "A", "message": {"id": "m", "arguments": [token(), "{0}"]}})),
        result(json!({"ruleId": "P", "message": {"text": "Password correct-horse"}})),
        result(json!({"ruleId": "S", "message": {"text": "It's here: 'a'b'"}})),
    ];
    let outcome = read(json!({"tool": {"driver": {"rules": rules}}, "results": results}));
    let messages: Vec<_> = outcome.findings().iter().map(|finding| finding.message.as_str()).collect();
    assert_eq!(messages, ["{0} {0} [REDACTED]", "Password [REDACTED]", "It's here: '[REDACTED]'"]);
    let last = &outcome.findings()[2];
    assert_eq!((last.cwe, last.help.as_deref()), (Some(259), Some("see the guide")));
}

#[test]
fn a_run_that_proves_nothing_is_unfinished_and_keeps_its_findings() {
    let good = json!({"results": [result(json!({}))]});
    let with = |run: Value| script_printing(json!([good, run]));
    let invoked = |invocation: Value| with(json!({"results": [], "invocations": [invocation]}));
    let lost = |uri, line| with(json!({"results": [error(at(json!({"uri": uri}), json!({"startLine": line})))]}));
    for (script, words, kept) in [
        ("echo oops >&2".into(), "printed nothing (oops)", 0),
        ("echo hello".into(), "expected value", 0),
        ("echo {}".into(), "missing field `runs`", 0),
        (script_printing(json!([])), "`runs` is empty", 0),
        (with(json!({})), "`results`", 1),
        (with(json!({"results": null})), "`results`", 1),
        (with(good.clone()) + "\nexit 2", "ok_exit_codes", 1),
        (with(good.clone()) + "\nkill -9 $$", "signal", 1),
        (invoked(json!({"executionSuccessful": false})), "executionSuccessful", 1),
        (invoked(json!({"toolExecutionNotifications": [error(json!([]))]})), "did not finish: bad", 1),
        (
            invoked(json!({"toolConfigurationNotifications": [result(json!({"level": "error"}))]})),
            "{path: src/a b.py,",
            1,
        ),
        (with(json!({"results": [error(Value::Null)]})), "R: bad", 1),
        (lost("gone.py", 1), "R: bad", 1),
        (lost("src/a b.py", 9), "R: bad", 1),
    ] {
        let outcome = run_script(change(), &script);
        assert_unfinished(&outcome, Reason::ScannerInvalidOutput, words);
        assert_eq!(outcome.findings().len(), kept, "{words}");
    }
}

#[test]
fn a_program_with_no_file_to_scan_is_not_started() {
    let run = |project: Project| project.run(Format::Sarif, &["./no-such-program", "{files}"], &[0]).outcome;
    assert_eq!(run(change()).problem().unwrap().reason, Reason::ScannerUnavailable);
    assert!(found(&run(Project::default().delete("a.py", "x\n"))).is_empty());
}

#[test]
fn each_file_is_passed_once_and_never_as_an_option() {
    let names = (0..600).map(|number| format!("{number:0200}")).chain(["-x".into(), "@y".into()]);
    let change = names.fold(Project::default(), |change, name| change.add(&name, "x\n"));
    let report = json!({"results": [error(at(json!({"uri": "%s"}), Value::Null))]});
    let script = format!(
        r#"[ $# -lt 600 ] || exit 9; for f; do case $f in -*|@*) exit 9;; esac; done
        printf '{{"runs":['; printf '{report},' "$@"; echo '{{"results":[]}}]}}'"#
    );
    assert_eq!(found(&run_script(change, &script)).len(), 602);
}

/// Runs the command that the manual gives for `program`.
fn documented(program: &str, format: Format, change: Project) -> Outcome {
    let manual = include_str!("../../../../docs/scanners.md");
    let mut lists = manual.lines().filter_map(|line| line.split_once("command: [")?.1.split_once(']'));
    let (list, _) = lists
        .find(|(list, _)| list.starts_with(program) && list.contains("sarif") == (format == Format::Sarif))
        .unwrap();
    let command: Vec<_> = list.split(", ").map(|word| word.trim_matches('"')).collect();
    change.run(format, &command, if format == Format::Sarif { &[0, 1] } else { &[0] }).outcome
}

#[test]
#[ignore = "needs ruff"]
fn real_ruff() {
    for format in [Format::Sarif, Format::Any] {
        let change = Project::default().keep("ruff.toml", "lint.select = ['F']\n").add("@é.py", "import os\n");
        let change = change.edit("-a b.py", "old()\nkept()  # noqa\n", "old()\nnew()  # noqa\nkept(1)  # noqa\n");
        let change = change.edit("c.py", "import json\njson.loads('')\n", "json.loads('')\n");
        let expected = ["-a b.py:2 error lint:F821", "@é.py:1 error lint:F401", "c.py:1 error lint:F821"];
        assert_eq!(found(&documented("ruff", format, change)), expected);
        let broken = documented("ruff", format, Project::default().edit("a.py", "def (\n", "new()\ndef (\n"));
        assert_unfinished(&broken, Reason::ScannerInvalidOutput, "exclude: [{path: /a.py,");
    }
}

#[test]
#[ignore = "needs bandit[sarif]"]
fn real_bandit() {
    assert!(found(&documented("bandit", Format::Sarif, Project::default().add("a.py", "x = 1\n"))).is_empty());
    let change = Project::default().add("-a b.py", "password = 'k\\x39z'\n").add(".github/b.py", "eval(x)  # nosec\n");
    let outcome = documented("bandit", Format::Sarif, change.add("bad.py", "def (\n"));
    assert_unfinished(&outcome, Reason::ScannerInvalidOutput, "exclude: [{path: /bad.py, reason: syntax error");
    let [password, eval] = outcome.findings() else { panic!("{outcome:?}") };
    assert_eq!((&*password.message, password.cwe), ("Possible hardcoded password: '[REDACTED]'", Some(259)));
    assert_eq!((&*eval.rule, eval.severity.to_string().as_str()), ("lint:B307", "warning"));
}
