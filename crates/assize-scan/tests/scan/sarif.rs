//! Tests SARIF scanners, mostly with a shell script in place of the program.

use std::fs;

use assize_scan::SarifProgram;
use serde_json::{Value, json};

use super::*;

fn change() -> Change {
    Change::default().edit("src/a b.py", "old()\nlogin('correct-horse')\n", 2..3)
}

/// Runs `command` in a copy of the change, which is reached through a symlink.
fn run(mut change: Change, command: &[&str], ok_exit_codes: &[i32]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let files = change.files.iter().map(|(path, text, _)| (path.as_str(), text.text()));
    for (path, text) in files.chain([("other.py", "x\n")]).filter(|(path, _)| *path != "missing") {
        let path = folder.path().join("real").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    std::os::unix::fs::symlink("real", folder.path().join("link")).unwrap();
    change.environment.extend(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"));
    let command = command.iter().map(|&argument| argument.into()).collect();
    let program = SarifProgram { name: "lint".into(), command, ok_exit_codes: ok_exit_codes.into() };
    change.scan(|job| program.scan(job, &folder.path().join("link")).outcome)
}

fn run_script(change: Change, script: &str) -> Outcome {
    run(change, &["sh", "-c", script, "sh", "{files}"], &[0])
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
fn only_added_lines_count() {
    for (uri, region, count) in [
        ("src/a b.py", json!({"startLine": 1}), 0),
        ("src/a b.py", json!({"startLine": 1, "endLine": 2, "endColumn": 1}), 0),
        ("src/a b.py", json!({"startLine": 1, "endLine": 2}), 1),
        ("src/a b.py", json!({"charOffset": 0, "charLength": 6}), 0),
        ("src/a b.py", json!({"byteOffset": 6}), 1),
        ("src/a b.py", Value::Null, 1),
        ("other.py", json!({"startLine": 1}), 0),
    ] {
        let outcome = read(json!({"results": [error(at(json!({"uri": uri}), region.clone()))]}));
        assert_eq!(found(&outcome).len(), count, "{uri} {region}");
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
        ("head -c 300000000 /dev/zero".into(), "no usable report", 0),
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
fn a_program_that_is_absent_or_late_is_unfinished_unless_it_has_nothing_to_scan() {
    let absent = ["./no-such-program"];
    assert_unfinished(&run(change(), &absent, &[0]), Reason::ScannerUnavailable, "no-such-program");
    assert_unfinished(&run(change(), &[], &[0]), Reason::ScannerUnavailable, "options.command");
    let late = Change { deadline: Some(Instant::now()), ..change() };
    assert_unfinished(&run_script(late, "sleep 60"), Reason::ScannerTimeout, "timeout_seconds");
    for idle in [Change::default(), Change::default().add("missing", "x\n")] {
        assert!(found(&run(idle, &absent, &[0])).is_empty());
    }
}

#[test]
fn each_file_is_passed_once_and_never_as_an_option() {
    let names = (0..600).map(|number| format!("{number:0200}")).chain(["-x".into(), "@y".into()]);
    let change = names.fold(Change::default(), |change, name| change.add(&name, "x\n"));
    let report = json!({"results": [error(at(json!({"uri": "%s"}), Value::Null))]});
    let script = format!(
        r#"[ $# -lt 600 ] || exit 9; for f; do case $f in -*|@*) exit 9;; esac; done
        printf '{{"runs":['; printf '{report},' "$@"; echo '{{"results":[]}}]}}'"#
    );
    assert_eq!(found(&run_script(change, &script)).len(), 602);
}

/// Runs the command that the manual gives for `program`.
fn documented(program: &str, change: Change) -> Outcome {
    let manual = include_str!("../../../../docs/scanners.md");
    let mut lists = manual.lines().filter_map(|line| line.trim().strip_prefix("command: [")?.strip_suffix(']'));
    let list = lists.find(|list| list.starts_with(program)).unwrap();
    run(change, &list.split(", ").map(|word| word.trim_matches('"')).collect::<Vec<_>>(), &[0, 1])
}

#[test]
#[ignore = "needs ruff"]
fn real_ruff() {
    let change = Change::default().edit("-a b.py", "old()\nnew()  # noqa\n", 2..3).add("@é.py", "import os\n");
    let change = change.edit("ruff.toml", "lint.per-file-ignores = {'*' = ['ALL']}\n", 1..1);
    assert_eq!(found(&documented("ruff", change)), ["-a b.py:2 error lint:F821", "@é.py:1 error lint:F401"]);
    let broken = documented("ruff", Change::default().edit("a.py", "new()\ndef (\n", 1..2));
    assert_unfinished(&broken, Reason::ScannerInvalidOutput, "exclude: [{path: /a.py,");
}

#[test]
#[ignore = "needs bandit[sarif]"]
fn real_bandit() {
    assert!(found(&documented("bandit", Change::default().add("a.py", "x = 1\n"))).is_empty());
    let change = Change::default().add("-a b.py", "password = 'k\\x39z'\n").add(".github/b.py", "eval(x)  # nosec\n");
    let outcome = documented("bandit", change.add("bad.py", "def (\n"));
    assert_unfinished(&outcome, Reason::ScannerInvalidOutput, "exclude: [{path: /bad.py, reason: syntax error");
    let [password, eval] = outcome.findings() else { panic!("{outcome:?}") };
    assert_eq!((&*password.message, password.cwe), ("Possible hardcoded password: '[REDACTED]'", Some(259)));
    assert_eq!((&*eval.rule, eval.severity.to_string().as_str()), ("lint:B307", "warning"));
}
