//! A pass verifies only if each of its scanners runs again.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const LINT: &str = "quality_gates: {scanners: [{engine: sarif, name: lint, options: {command: [lint]}}]}\n";

fn verify(repo: &Repo, audit: &Value) -> Invocation {
    repo.assize(&["verify", &repo.write_outside("saved.json", audit.to_string())])
}

/// Installs a program `lint` that reports `results`.
fn install_lint(repo: &Repo, results: &Value) {
    let report = json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": results}]});
    repo.program("lint", &format!("echo '{report}'"));
}

fn an_error() -> Value {
    let place = json!({"physicalLocation": {"artifactLocation": {"uri": CHANGED_FILE}, "region": {"startLine": 2}}});
    json!([{"ruleId": "L1", "level": "error", "message": {"text": "No"}, "locations": [place]}])
}

#[test]
fn a_semgrep_that_fails_or_is_missing_confirms_nothing() {
    let repo = Repo::with_semgrep(true, "");
    let audit = repo.fake_semgrep(&[]).review().run().passes().audit();
    verify(&repo, &audit).run().exits(0);
    verify(repo.fake_semgrep(&[2]), &audit).run().exits(3);
    assert_has(&verify(repo.program("semgrep", "exit 2"), &audit).run().exits(1).stdout, "did not run again");
    fs::remove_file(repo.outside("bin/semgrep")).unwrap();
    verify(&repo, &audit).run().exits(1);
}

#[test]
fn a_tolerated_failure_verifies_once_the_scanner_runs_and_blocks_nothing() {
    let repo = Repo::with_semgrep(true, "gate: {inconclusive: warn}");
    let audit = repo.review().run().exits(0).audit();
    verify(&repo, &audit).run().exits(1);
    assert_has(&verify(repo.fake_semgrep(&[2]), &audit).run().exits(1).stdout, "today's rules block");
    verify(repo.fake_semgrep(&[]), &audit).run().exits(0);
}

#[test]
fn a_program_of_the_default_branch_runs_again() {
    let repo = Repo::with_change(LINT);
    install_lint(&repo, &json!([]));
    let audit = repo.review().run().passes().audit();
    verify(&repo, &audit).run().exits(0);

    install_lint(&repo, &an_error());
    assert_has(&verify(&repo, &audit).run().exits(1).stdout, "today's rules block");

    // This is how `assert_lint_does_not_start` would see a start.
    repo.program("wrapper", r#": > "$SANDBOX/lint-ran""#);
    verify(&repo, &audit).env("ASSIZE_SANDBOX_COMMAND", "wrapper").run().exits(1);
    assert!(repo.outside("lint-ran").exists());
}

#[test]
fn a_program_that_only_the_record_names_runs_once_the_operator_confirms_it() {
    let repo = Repo::with_change("");
    install_lint(&repo, &json!([]));
    let file = repo.write_outside("own.yml", LINT);
    let of_file = repo.review().args(&["--config", &file]).run().passes().audit();
    let of_policy = repo.review_under(LINT).run().passes().audit();
    let first_head = repo.git(&["rev-parse", "HEAD"]);
    repo.write(".assize/config.yml", LINT).commit().write(CHANGED_FILE, "x = 1\n").commit();
    let of_branch = repo.assize(&["review", "--commit", "HEAD"]).recorded().run().passes().audit();

    let policy = repo.outside("central").display().to_string();
    for (audit, head, flag, value) in [
        (of_file, &*first_head, "--config", &*file),
        (of_policy, &first_head, "--policy", &policy),
        (of_branch, "topic", "--base", "topic"),
    ] {
        repo.git(&["switch", "-q", "--detach", head]);
        assert_lint_does_not_start(&repo, verify(&repo, &audit), flag);
        verify(&repo, &audit).args(&[flag, value]).run().exits(0);
    }
}

#[test]
fn work_that_the_record_holds_only_in_part_verifies_while_it_can_be_found() {
    let repo = Repo::with_base(&[]);
    repo.write("a.py", "password = 'hunter'\n").git(&["add", "."]);
    let audit = repo.assize(&["review", "--staged"]).recorded().run().passes().audit();
    verify(&repo, &audit).run().exits(0);
    repo.git(&["reset", "-q", "--hard"]);
    assert_has(&verify(&repo, &audit).run().exits(1).stdout, "neither on disk nor in a commit");
    verify(repo.write("a.py", "password = 'hunter'\n").commit(), &audit).run().exits(0);
}

/// Checks that `verify` is inconclusive for `why`, and does not start `lint`.
fn assert_lint_does_not_start(repo: &Repo, verify: Invocation, why: &str) {
    // A program leaves no trace outside its sandbox. A wrapper in place of the sandbox can.
    repo.program("wrapper", r#": > "$SANDBOX/lint-ran""#);
    let stdout = verify.env("ASSIZE_SANDBOX_COMMAND", "wrapper").run().exits(1).stdout;
    assert_has(&stdout.split_whitespace().collect::<Vec<_>>().join(" "), why);
    assert!(!repo.outside("lint-ran").exists());
}

#[test]
fn a_program_that_the_default_branch_no_longer_has_does_not_start() {
    let repo = Repo::with_change(LINT);
    install_lint(&repo, &json!([]));
    let audit = repo.review().run().passes().audit();
    let set_on_main = |config: &str| {
        repo.git(&["switch", "-q", "main"]);
        repo.write(".assize/config.yml", config).commit().git(&["switch", "-q", "topic"]);
    };
    set_on_main(&format!("{LINT}ignore: [vendor/]\n"));
    verify(&repo, &audit).run().exits(0);
    set_on_main(&LINT.replace("[lint]", "[lint, --safe]"));
    assert_lint_does_not_start(&repo, verify(&repo, &audit), "--base");
    verify(&repo, &audit).args(&["--base", "main~1"]).run().exits(0);
}

#[test]
fn a_program_starts_only_on_the_tree_that_is_checked_out() {
    let repo = Repo::with_change(LINT);
    install_lint(&repo, &json!([]));
    let of_commits = repo.review().run().passes().audit();
    repo.write("b.py", "b = 1\n");
    let of_work = repo.assize(&["review", "--uncommitted"]).recorded().run().passes().audit();
    verify(&repo, &of_work).run().exits(0);
    repo.commit();
    for (audit, commit) in [(of_commits, "topic~1"), (of_work, "topic")] {
        repo.git(&["switch", "-q", "main"]);
        assert_lint_does_not_start(&repo, verify(&repo, &audit), "not checked out");
        repo.git(&["switch", "-q", "--detach", commit]);
        verify(&repo, &audit).run().exits(0);
    }
}

#[test]
fn a_record_does_not_choose_the_entry_of_a_policy_that_starts_a_program() {
    let repo = Repo::with_change("");
    install_lint(&repo, &json!([]));
    let review = repo.review_under(&format!("repositories: [{{match: acme/api, {}}}]", LINT.trim()));
    let audit = review.args(&["--repo", "acme/api"]).run().passes().audit();
    let under_policy = || verify(&repo, &audit).env("ASSIZE_POLICY", repo.outside("central"));
    assert_lint_does_not_start(&repo, under_policy(), "--repo");
    under_policy().args(&["--repo", "acme/api"]).run().exits(0);
}

#[test]
fn semgrep_fetches_no_rules_that_only_the_record_names() {
    let repo = Repo::with_semgrep(true, "");
    let pack = "rules: [{id: j, mode: join, severity: ERROR, message: m, join: {refs: [{rule: p/python}]}}]\n";
    repo.write("rules/shop.yml", pack).commit().write(CHANGED_FILE, "x = 1\n").commit();
    let audit = repo.fake_semgrep(&[]).assize(&["review", "--commit", "HEAD"]).recorded().run().passes().audit();
    fs::remove_file(repo.outside("semgrep-ran")).unwrap();
    assert_has(&verify(&repo, &audit).run().exits(1).stdout, "--base");
    assert!(!repo.outside("semgrep-ran").exists());
    verify(&repo, &audit).args(&["--base", "topic"]).run().exits(0);
}
