//! Tests against an installed Semgrep. They are ignored by default.

use super::*;

fn scan(mut change: Change, pack: &str, rules: &str) -> Outcome {
    change.environment = std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME").collect();
    change.environment.push(("SEMGREP_BASELINE_COMMIT".into(), "main".into()));
    change.scan(|job| semgrep(pack, rules).scan(job, &Default::default()).outcome)
}

#[test]
#[ignore = "needs semgrep"]
fn a_change_cannot_hide_its_code() {
    let names =
        ["-x.js", "a.min.js", "a[1]*.js", "deep/a.js", "new\nline é.js", "tests/a.js", "vendor/a.js", ".x/a.js"];
    let change = names.iter().fold(Change::default(), |change, name| change.add(name, "\neval(x); // nosemgrep\n"));
    let change = (0..3000).fold(change, |change, n| change.add(&format!("{}/{n}.js", "many".repeat(50)), "f();\n"));
    let change = change
        .add("big.js", &format!("\neval(x);\n{}", "// filler filler filler\n".repeat(60_000)))
        .add("nul.js", "// \0\neval(x);\n")
        .add("script", "#!/usr/bin/env node\neval(x);\n")
        .add("r/x/sast.yml", "rules: []\n")
        .add(".python-version", "0.0.1\n")
        .add(".gitignore", "*\n")
        .add(".semgrepignore", "*.js\n:include .gitignore\n")
        .add("deep/.semgrepignore", "\r\n*\r\n")
        .edit("old.js", "eval(x);\nfine();\nf(@@ 3);\n", 2..3);
    let hidden = names.iter().chain(&["big.js", "nul.js", "script"]);
    let mut expected: Vec<_> = hidden.map(|name| format!("{name}:2 error semgrep:r.x.no-eval")).collect();
    expected.sort();
    assert_eq!(found(&scan(change, "r/x/sast.yml", EVAL_RULE)), expected);
}

#[test]
#[ignore = "needs semgrep"]
fn path_filters_start_at_the_root_of_the_repository() {
    let rules = EVAL_RULE.replace("pattern:", "paths: {include: ['/src/**'], exclude: [gen, code]}, pattern:");
    let names = ["src/a.js", "src/gen/a.js", "lib/src/a.js"];
    let change = names.iter().fold(Change::default(), |change, name| change.add(name, "eval(x);\n"));
    let outcome = scan(change, ".assize/sast.yml", &format!("\u{feff}{rules}"));
    assert_eq!(found(&outcome), ["src/a.js:1 error semgrep:assize.no-eval"]);
}

#[test]
#[ignore = "needs semgrep"]
fn broken_code_and_broken_rules_are_not_a_pass() {
    let change = || Change::default().add("broken.js", "function ( {{{ \nconst a = eval(x);\n");
    let outcome = scan(change(), "sast.yml", EVAL_RULE);
    assert_unfinished(&outcome, Reason::SastInvalidOutput, "exclude: [{path: /broken.js, ");
    assert_eq!(outcome.findings(), []);
    for (rules, words) in [
        (EVAL_RULE.replace("eval($X)", "'eval(((('"), "no-eval"),
        (EVAL_RULE.replace("severity: ERROR, ", ""), "severity"),
        ("rules: [".into(), "sast.yml"),
    ] {
        assert_unfinished(&scan(change(), "sast.yml", &rules), Reason::SastInvalidOutput, words);
    }
}
