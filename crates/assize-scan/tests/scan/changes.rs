//! Tests the rules about a change as a whole, and the rule about workflows that run forks.

use super::*;

#[test]
fn what_a_change_does_to_tests_guards_and_ci_is_reported_and_moved_code_is_not() {
    assert_cases(include_str!("cases/changes.txt"));
}

#[test]
fn a_workflow_blocks_only_where_a_stranger_certainly_runs_code() {
    let workflow = |on: &str, job: &str, run: &str| {
        let text = format!(
            "on: {on}\njobs:\n  a:\n{job}    steps:\n      - uses: actions/checkout@v4\n        with: {{ref: '${{{{ github.head_ref }}}}'}}\n      - {run}\n"
        );
        found(&Change::default().add(".github/workflows/a.yml", &text).scan(builtin)).concat()
    };
    assert!(workflow("[push, pull_request_target]", "", "run: CI=1 ./build.sh").contains(" error "));
    assert!(workflow("{pull_request_target: {}}", "", "uses: ./.github/actions/setup").contains(" error "));
    assert!(workflow("pull_request_target", "    environment: forks\n", "run: make").contains(" warning "));
    assert!(workflow("pull_request_target", "", "run: git diff --stat").contains(" warning "));
    assert!(workflow("{pull_request_target: {types: [labeled]}}", "", "run: make").contains(" warning "));
    assert!(workflow("pull_request_target", "", "uses: docker/build-push-action@v5").contains(" error "));
    assert!(workflow("workflow_run", "", "run: make").contains(" warning "));
    assert_eq!(workflow("pull_request_target", "", "uses: actions/labeler@v5"), "");
    let broken = Change::default().add(".github/workflows/a.yml", "on: [pull_request_target\n").scan(builtin);
    assert_unfinished(&broken, Reason::ScannerInvalidOutput, "cannot be parsed");
}
