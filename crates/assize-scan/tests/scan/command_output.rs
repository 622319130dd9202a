//! Tests how the output of linters, compilers and test runners is read.

use super::project::Project;
use super::*;

const CODE: &str = "one\ntwo\nthree\n";

fn project() -> Project {
    let files =
        ["src/a.py", "src/a.ts", "src/a.rs", "src/a.c", "pkg/a.go", "pkg/a_test.go", "test_a.py", "my dir/b.py"];
    files.iter().fold(Project::default(), |project, path| project.keep(path, CODE)).edit("src/lib.rs", "old\n", "new\n")
}

fn described(outcome: &Outcome) -> String {
    let messages = outcome.findings().iter().map(|finding| finding.message.as_str());
    found(outcome)
        .iter()
        .zip(messages)
        .map(|(place, message)| format!("{place} {message}"))
        .collect::<Vec<_>>()
        .join("; ")
}

#[test]
fn each_usual_form_of_a_result_is_read() {
    for (printed, expected) in [
        ("src/a.py:2: error: Bad  [arg-type]\nsrc/a.py:2: note: See", "src/a.py:2 error lint:arg-type Bad"),
        ("src/a.py:2: error: Bad\nthing  [misc]\n    two\n    ^~~", "src/a.py:2 error lint:misc Bad thing"),
        ("src/a.py:2:1:2:4: error: Bad", "src/a.py:2 error lint:unnamed Bad"),
        ("src/a.py: error: Bad", "src/a.py:1 error lint:unnamed Bad"),
        ("./src/a.py:2:1: F401 [*] Bad\r\n", "src/a.py:2 error lint:F401 Bad"),
        ("F401 [*] Bad\n --> src/a.py:2:1\n  |\n2 | two\n  |\nhelp: Mend", "src/a.py:2 error lint:F401 Bad"),
        ("unformatted: Bad\n --> src/a.py:2:1", "src/a.py:2 error lint:unformatted Bad"),
        ("*** Module a\nsrc/a.py:2:0: C0114: Bad (no-doc)", "src/a.py:2 error lint:C0114 Bad (no-doc)"),
        ("  ROOT/src/a.py:2:1 - error: Bad", "src/a.py:2 error lint:unnamed Bad"),
        ("my dir/b.py:2: Bad", "my dir/b.py:2 error lint:unnamed Bad"),
        ("src/a.c: In function 'f':\nsrc/a.c:2:1: error: Bad [-Werror=format]", "src/a.c:2 error lint:format Bad"),
        ("src/a.ts(2,1): error TS2322: Bad\n  More.", "src/a.ts:2 error lint:TS2322 Bad"),
        (
            "\x1b[96msrc/a.ts\x1b[0m:\x1b[93m2\x1b[0m:1 - \x1b[91merror\x1b[0m\x1b[90m TS2322: \x1b[0mBad\n\n  src/a.ts:1:1\n     1  src/a.ts:2",
            "src/a.ts:2 error lint:TS2322 Bad",
        ),
        ("# x/pkg\nvet: ./a.go:2:1: Bad", "pkg/a.go:2 error lint:unnamed Bad"),
        (
            "error[E0308]: Bad\n --> src/a.rs:2:1\nnote: here\n --> src/a.rs:1:1\n\nerror: could not compile `a`",
            "src/a.rs:2 error lint:E0308 Bad",
        ),
        (
            "error: Bad\n --> src/a.rs:2:1\n  = help: for further information visit index.html#eq_op",
            "src/a.rs:2 error lint:eq_op Bad",
        ),
        ("src/a.rs:2:1: error[E0425]: Bad\nsrc/a.rs:2:1: error[E0425]: Bad", "src/a.rs:2 error lint:E0425 Bad"),
        (
            "\nROOT/src/a.ts\n  2:1  error    Bad  no-var\n  3:1  warning  Odd  @x/y\n\n✖ 2 problems (1 error, 1 warning)",
            "src/a.ts:2 error lint:no-var Bad; src/a.ts:3 warning lint:@x/y Odd",
        ),
        ("ROOT/src/a.ts:2:1: Bad [Error/no-var]\n\n1 problem", "src/a.ts:2 error lint:no-var Bad"),
        ("ROOT/src/a.ts: line 2, col 1, Error - Bad", "src/a.ts:2 error lint:unnamed Bad"),
        ("src/a.ts:2:1: warning: Too many", "src/a.ts:2 error lint:unnamed Too many"),
        (
            r#"{"runs": [{"results": [{"ruleId": "R", "level": "error", "message": {"text": "Bad"}, "locations":
            [{"physicalLocation": {"artifactLocation": {"uri": "src/a.py"}, "region": {"startLine": 2}}}]}]}]}"#,
            "src/a.py:2 error lint:R Bad",
        ),
    ] {
        assert_eq!(described(&project().printing((0, ""), (1, printed))), expected, "{printed}");
    }
    assert_eq!(found(&project().script("grep -q old src/lib.rs || ! echo 'src/a.py:2: Bad' >&2").outcome).len(), 1);
}

#[test]
fn a_command_that_passes_blocks_only_for_what_it_calls_an_error() {
    for (printed, expected) in [
        ("src/a.py:2: connecting\nsrc/a.py:2: note: See\nsrc/a.py:3: DeprecationWarning: old", ""),
        ("src/a.py:2: error: refused, as expected\n3 passed in 0.1s", ""),
        ("    a_test.go:2: a log line\nok  \tx/pkg\t0.1s", ""),
        ("src/a.c:2:1: warning: Odd [-Wunused]", "src/a.c:2 warning lint:-Wunused Odd"),
        ("src/a.py:2: error: Bad", "src/a.py:2 error lint:unnamed Bad"),
    ] {
        assert_eq!(described(&project().printing((0, ""), (0, printed))), expected, "{printed}");
    }
}

/// For each runner: what it prints first, for a test NAME that fails because of WHY, and last.
const RUNNERS: [(&str, &str, &str); 7] = [
    (
        "=== FAILURES ===\n",
        "___ T.NAME ___\ntest_a.py:2: \n_ _ _ _\nE   WHY\n\nsrc/a.py:3: ValueError\nsrc/a.py:1:1: error: printed\nFAILED test_a.py::T::NAME - cut\n",
        "=== 1 failed, 3 passed in 0.12s ===\n",
    ),
    (
        ".F\n",
        "FAIL: NAME (test_a.T.NAME)\n----\nTraceback (most recent call last):\n  File \"ROOT/test_a.py\", line 2, in t\nAssertionError: WHY\n\n",
        "Ran 2 tests in 0.1s\n\nFAILED (failures=1)\n",
    ),
    ("", "--- FAIL: NAME (0.01s)\n    a_test.go:2: WHY\n", "FAIL\nFAIL\tx/pkg\t0.1s\n"),
    ("", "=== RUN   NAME\n    a_test.go:2: WHY\n--- FAIL: NAME (0.01s)\n", "FAIL\nFAIL\tx/pkg\t0.1s\n"),
    (
        "test fine ... ok\n",
        "test NAME ... FAILED\n---- NAME stdout ----\n\nthread 'NAME' (71) panicked at src/a.rs:2:1:\nWHY\n\n",
        "test result: FAILED. 1 passed\nerror: test failed, to rerun pass `--lib`\nerror: 1 target failed:\n",
    ),
    (" Tests  1 failed | 2 passed (3)\n", " FAIL  src/a.ts > NAME\nAssertionError: WHY\n ❯ src/a.ts:2:1\n", ""),
    ("ok 1 - fine\n", "not ok 2 - NAME\n  error: WHY\n", ""),
];

#[test]
fn failing_tests_are_one_finding_and_are_compared_by_name() {
    for (start, test, end) in RUNNERS {
        let printed = |tests: &[(&str, &str)]| {
            let blocks: String =
                tests.iter().map(|(name, why)| test.replace("NAME", name).replace("WHY", why)).collect();
            format!("{start}{blocks}{end}")
        };
        let (old, new) = (("test_1", "it is old"), ("test_2", "it is new"));
        let both = printed(&[old, new]);
        for base in [(0, ""), (1, &*printed(&[old]))] {
            let outcome = project().printing(base, (1, &both));
            let [finding] = outcome.findings() else { panic!("{both}: {outcome:?}") };
            assert_eq!(finding.rule, "lint:failed");
            assert!(finding.message.contains("test_2") && finding.message.contains("it is new"), "{finding:?}");
            assert_eq!(finding.message.contains("test_1"), base.0 == 0, "{finding:?}");
        }
        assert_eq!(described(&project().printing((1, &both), (1, &printed(&[old]).replace("0.1", "0.7")))), "");
        let otherwise = project().printing((1, &printed(&[old])), (1, &printed(&[("test_1", "another cause")])));
        assert_unfinished(&otherwise, Reason::ScannerInvalidOutput, "another cause");
    }
}

#[test]
fn a_new_failure_with_no_result_shows_why_and_has_a_fingerprint_of_its_own() {
    let failure = |printed: &str| project().printing((0, ""), (1, printed)).findings()[0].clone();
    let crash =
        "src/a.py:1: starting\nTraceback (most recent call last):\n  File \"ROOT/src/a.py\", line 2, in f\nKeyError: 3";
    let finding = failure(crash);
    assert_eq!((&*finding.file, finding.line, &*finding.rule), ("src/a.py", 2, "lint:failed"));
    assert!(finding.message.ends_with("fails now (exit status: 1):\nKeyError: 3"), "{finding:?}");
    assert_eq!(failure(&format!("took 3s\n{crash}")).fingerprint, finding.fingerprint);
    for other in [crash.replace("KeyError: 3", "KeyError: 4"), crash.replace("line 2", "line 3")] {
        assert_ne!(failure(&other).fingerprint, finding.fingerprint);
    }

    let silent = |text| Project::default().add("a.py", text).printing((0, ""), (1, "")).findings()[0].clone();
    assert_ne!(silent("a\n").fingerprint, silent("b\n").fingerprint);
    assert!(!failure(&format!("cannot use {}", token())).message.contains("ghp_"));
}

#[test]
fn a_command_that_stops_early_on_both_sides_is_no_pass() {
    for (printed, words) in [
        ("starting\ncannot start", "cannot start"),
        ("", "named no cause"),
        ("src/a.py:1: warning: Odd\nerror: no linker", "no linker"),
        (
            "src/a.py:2: error: invalid syntax  [syntax]\nFound 1 error (errors prevented further checking)",
            "invalid syntax",
        ),
        ("src/a.ts(2,1): error TS1005: ';' expected.", "';' expected"),
        ("# x/pkg\npkg/a.go:2:1: undefined: f", "undefined: f"),
        ("src/a.rs:2:1: error[E0308]: mismatched types", "mismatched types"),
        ("src/a.c:2:1: error: Bad\nmake: *** [all] Error 1", "make: ***"),
        ("ERROR test_a.py\n!!!! Interrupted: 1 error during collection !!!!", "Interrupted"),
        ("FAILED test_a.py::t - no database\n1 failed in 0.1s", "no database"),
        ("test a ... ok\ntest b ... FAILED\nerror: test failed, to rerun pass `--lib`", "to rerun"),
    ] {
        let outcome = project().printing((1, printed), (1, printed));
        assert_unfinished(&outcome, Reason::ScannerInvalidOutput, words);
        assert_eq!(outcome.findings(), []);
    }
    let lint = "error: Bad\n --> src/a.rs:2:1\n\nerror: could not compile `a` (lib) due to 1 previous error";
    assert_eq!(described(&project().printing((101, lint), (101, lint))), "");
    let in_another_crate = project().add("b/src/lib.rs", "x\n").printing((101, lint), (101, lint));
    assert_unfinished(&in_another_crate, Reason::ScannerInvalidOutput, "could not compile");
    let unparsed = "src/a.py:2:1: invalid-syntax: Expected `)`";
    assert_eq!(described(&project().printing((1, unparsed), (1, unparsed))), "");
    for (exit_code, words) in [(139, "139"), (2, "exit status: 2")] {
        let outcome = project().printing((1, "src/a.py:2:1: Bad"), (exit_code, "src/a.py:2:1: Bad"));
        assert_unfinished(&outcome, Reason::ScannerInvalidOutput, words);
    }
    let then_crashes = project().printing((1, "src/a.py:2:1: Bad"), (1, "src/a.py:2:1: Bad\nOSError: full"));
    assert_unfinished(&then_crashes, Reason::ScannerInvalidOutput, "OSError: full");
}

#[test]
fn a_command_that_could_not_run_is_inconclusive_but_a_crash_blocks() {
    let on_the_change = |script| project().script(&format!("grep -q old src/lib.rs || {script}")).outcome;
    assert_unfinished(&on_the_change("no-such-program"), Reason::ScannerUnavailable, "no-such-program");
    assert_unfinished(&on_the_change("./src"), Reason::ScannerUnavailable, "126");
    assert_unfinished(&on_the_change("kill -9 $$"), Reason::ScannerUnavailable, "SIGKILL");
    assert_eq!(found(&on_the_change("kill -SEGV $$")), ["src/lib.rs:1 error lint:failed"]);
}
