//! Tests the rules about a change as a whole, and the rule about workflows that run forks.

use super::*;

#[test]
fn what_a_change_does_to_tests_guards_and_ci_is_reported_and_moved_code_is_not() {
    assert_cases(include_str!("cases/changes.txt"));
}

#[test]
fn a_protection_that_is_taken_out_is_reported_and_one_that_moves_is_not() {
    assert_cases(include_str!("cases/protections.txt"));
}

#[test]
fn an_assertion_that_is_weakened_or_dropped_is_reported() {
    assert_cases(include_str!("cases/assertions.txt"));
}

#[test]
fn a_migration_that_deletes_data_on_its_way_up_is_reported() {
    assert_cases(include_str!("cases/migrations.txt"));
}

#[test]
fn a_gap_in_a_grammar_is_no_syntax_error_and_hides_nothing() {
    assert_cases(include_str!("cases/grammar.txt"));
}

#[test]
fn a_sink_that_cannot_be_read_is_inconclusive_and_is_not_blamed_on_the_author() {
    let text =
        "app.get('/a', (req) => {\n  run(match (a) { when 1: db.query('select ' + req.query.a); default: 2 });\n});\n";
    let outcome = Change::default().add("a.ts", text).scan(builtin);
    assert_unfinished(&outcome, Reason::ScannerInvalidOutput, "on line 2, though it may be valid");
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
