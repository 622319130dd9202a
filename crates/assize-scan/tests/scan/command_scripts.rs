//! Tests checks that are wrapped in scripts, that are flaky, or that edit the code.

use assize_core::Severity;
use assize_scan::Format;

use super::project::Project;
use super::*;

/// A change to `a.py`, in a project where `sh lint` reports an old error.
fn project() -> Project {
    let lint = "echo 'old.py:1: error: Old'; exit 1";
    Project::default().keep("old.py", "x\n").keep("lint", lint).edit("a.py", "old\n", "new\n")
}

#[test]
fn an_old_failure_that_keeps_a_later_step_from_running_is_no_pass() {
    let manifest = r#"{"scripts": {"all": "npm run lint &&\n tests", "lint": "sh lint", "pretest": "sh lint",
        "test": "tests", "loop": "npm run loop"}}"#;
    let project = project().keep("package.json", manifest).keep("ci.sh", "#!/bin/sh -e\n# a; b\nsh lint\ntests\n");
    // The run ends at the old error, so the script is only read and its programs need not exist.
    let run = |script: &str| project.script(&format!(". ./lint\n{script}")).outcome;
    for script in [
        "sh lint && tests",
        "cd . && MODE=a sh lint 2>&1 && echo next && tests",
        "set -eu\nsh lint \\\n  --all\ntests",
        "bash -eo pipefail -c 'sh lint; tests'",
        "sh lint || { echo no; exit 1; }\ntests",
        "if ! sh lint; then exit 1; fi; tests",
        "for d in a b; do (cd $d && sh lint) || exit; done",
        "./ci.sh",
        "npm run -s all",
        "yarn test",
    ] {
        let outcome = run(script);
        assert!(outcome.problem().is_some(), "{script}");
        assert_unfinished(&outcome, Reason::ScannerInvalidOutput, "does not run if that fails");
    }
    for script in [
        "cd . && sh lint && echo done",
        "sh lint; tests",
        "set -e\nmkdir -p out\nsh lint | tee out/log # && tests",
        "set -e; sh lint || bad=1; tests || bad=1; exit $bad",
        "sh lint 'a && b'",
        "npm run lint",
        "npm run loop",
    ] {
        assert_eq!(found(&run(script)), [""; 0], "{script}");
    }
}

#[test]
fn a_step_that_the_base_never_came_to_has_no_new_results() {
    let outcome = project().script("grep -q new a.py || { echo 'a.py:1: error: First'; exit 1; }; sh lint").outcome;
    assert_unfinished(&outcome, Reason::ScannerInvalidOutput, "may be old or new");
    assert_eq!(outcome.findings(), []);
}

/// Runs a check that passes on the base, and does `first` and then `second` on the change.
fn twice(first: &str, second: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let mark = folder.path().join("ran");
    let (first, second) = (format!("mkdir {}\n{first}", mark.display()), second.to_owned());
    let script = format!("grep -q old a.py && exit 0; if [ -d {} ]; then . ./2; else . ./1; fi", mark.display());
    project().keep("1", &first).keep("2", &second).script(&script).outcome
}

#[test]
fn only_a_failure_that_repeats_blocks() {
    let fails = |names: &str| format!("printf 'FAIL %s\\n' {names}; echo 3 passed; exit 1");
    for first in [&*fails("one"), "exit 1"] {
        let outcome = twice(first, "exit 0");
        assert_eq!(found(&outcome), ["a.py:1 warning lint:failed"]);
        assert!(outcome.findings()[0].message.contains("flaky"));
    }
    let outcome = twice(&fails("steady shaky"), &fails("steady"));
    assert_eq!(found(&outcome), ["a.py:1 error lint:failed"]);
    assert!(!outcome.findings()[0].message.contains("shaky"));

    for (second, reason, words) in [
        (&*fails("other"), Reason::ScannerInvalidOutput, "other"),
        ("kill -9 $$", Reason::ScannerUnavailable, "SIGKILL"),
    ] {
        let outcome = twice(&fails("one"), second);
        assert_unfinished(&outcome, reason, words);
        assert!(outcome.findings().iter().all(|finding| finding.severity == Severity::Warning));
    }
}

#[test]
fn an_exit_code_that_is_lost_hides_no_failure() {
    for (printed, expected) in [
        ("FAILED a.py::t - no\n1 failed, 2 passed in 0.1s", &["a.py:1 error lint:failed"][..]),
        ("--- FAIL: T (0s)\nFAIL\tx/pkg\t0.1s", &["a.py:1 error lint:failed"]),
        ("a.py:1: error: Bad  [arg-type]\n3 passed in 0.1s", &["a.py:1 error lint:arg-type"]),
        ("FAILED to connect, as expected\nsh: 1: absent: not found\n3 passed in 0.1s", &[]),
    ] {
        assert_eq!(found(&project().printing((0, ""), (0, printed))), expected, "{printed}");
    }
}

#[test]
fn a_step_that_could_not_run_is_no_pass() {
    for (script, words) in [
        ("absent-tool | cat", "absent-tool"),
        ("absent-tool; sh lint", "absent-tool"),
        ("echo 'fatal: not a git repository (or any parent)' >&2", "{files}"),
    ] {
        assert_unfinished(&project().script(script).outcome, Reason::ScannerUnavailable, words);
    }
    let accepting = |script| project().run(Format::Any, &["sh", "-c", script], &[0, 1]).outcome;
    assert_unfinished(&accepting("! echo 'python: No module named a'"), Reason::ScannerInvalidOutput, "No module");
    assert_eq!(found(&accepting("grep absent a.py")), [""; 0]);
}

#[test]
fn an_indented_line_that_grep_prints_is_a_result() {
    let project = Project::default().edit("a.py", "bad()\n", "bad()\nif a:\n    bad(a)\n");
    assert_eq!(found(&project.script("! grep -Hn bad a.py").outcome), ["a.py:3 error lint:unnamed"]);
}

#[test]
fn results_in_a_file_that_the_check_rewrote_count_for_nothing() {
    let outcome = project().script("grep -q old a.py || { echo > a.py; ! echo 'a.py:1: error: Moved'; }").outcome;
    assert_unfinished(&outcome, Reason::ScannerInvalidOutput, "rewrote a.py");
    assert_eq!(outcome.findings(), []);
    let with_a_lockfile = project().edit("Cargo.lock", "a\n", "b\n");
    assert_eq!(found(&with_a_lockfile.script("echo > Cargo.lock; echo > old.py; touch a.py").outcome), [""; 0]);
}
