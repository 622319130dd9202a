//! Tests the checks for secrets and merge conflicts, and the order and deadline of the built-in scan.

use super::*;

const CONFLICT: &str = "a\n<<<<<<< HEAD\nb\n||||||| base\nc\n=======\nd\n>>>>>>> topic\n";

#[test]
fn a_secret_counts_only_on_an_added_line() {
    let text = format!("old = '{0}'\nnew = '{0}'\n", token());
    let outcome = Change::default().edit("a.py", &text, 2..3).scan(builtin);
    assert_eq!(found(&outcome), ["a.py:2 error secret/github-token"]);
    assert!(!format!("{outcome:?}").contains(&token()));
}

#[test]
fn only_a_whole_conflict_in_code_is_an_error() {
    for (path, text, severity) in [
        ("src/merge.rs", CONFLICT, Some("error")),
        ("tests/a.py", &CONFLICT.replace('\n', "\r\n"), Some("error")),
        ("CMakeLists.txt", CONFLICT, Some("error")),
        ("README.MD", CONFLICT, Some("warning")),
        ("tests/test_merge.py", CONFLICT, Some("warning")),
        ("a.c", "a\n>>>>>>> topic\n", Some("warning")),
        ("a.rst", "Heading\n=======\n", None),
        ("a.c", &CONFLICT.replace('\n', "\n "), None),
    ] {
        let expected = Vec::from_iter(severity.map(|severity| format!("{path}:2 {severity} code/conflict-marker")));
        assert_eq!(found(&Change::default().add(path, text).scan(builtin)), expected);
    }
    assert!(found(&Change::default().edit("a.c", CONFLICT, 3..4).scan(builtin)).is_empty());
}

#[test]
fn much_text_keeps_its_order_and_a_deadline_is_not_a_pass() {
    let text = format!("{CONFLICT}{}", "filler\n".repeat(20_000));
    let mut change = (0..8).fold(Change::default(), |change, n| change.add(&format!("{n}.c"), &text));
    let expected: Vec<_> = (0..8).map(|n| format!("{n}.c:2 error code/conflict-marker")).collect();
    assert_eq!(found(&change.scan(builtin)), expected);
    change.deadline = Some(Instant::now());
    assert_unfinished(&change.scan(builtin), Reason::ScannerTimeout, "8 file(s)");
}
