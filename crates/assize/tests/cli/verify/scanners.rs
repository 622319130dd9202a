//! A pass verifies only if each of its scanners runs again.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const LINT: &str = "quality_gates: {scanners: [{engine: sarif, name: lint, options: {command: [lint]}}]}\n";

fn verify(repo: &Repo, audit: &Value) -> Invocation {
    repo.assize(&["verify", &repo.write_outside("saved.json", audit.to_string())])
}

/// Installs a program `lint` that reports `results`, and leaves the file `lint-ran` beside the repository.
fn install_lint(repo: &Repo, results: &Value) {
    let report = json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": results}]});
    repo.write_outside("lint.json", report.to_string());
    repo.program("lint", r#": > "$SANDBOX/lint-ran"; cat "$SANDBOX/lint.json""#);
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

    let place = json!({"physicalLocation": {"artifactLocation": {"uri": CHANGED_FILE}, "region": {"startLine": 2}}});
    install_lint(&repo, &json!([{"ruleId": "L1", "level": "error", "message": {"text": "No"}, "locations": [place]}]));
    assert_has(&verify(&repo, &audit).run().exits(1).stdout, "today's rules block");
}

#[test]
fn a_program_that_only_the_record_names_runs_once_the_operator_confirms_it() {
    let repo = Repo::with_change("");
    install_lint(&repo, &json!([]));
    let file = repo.write_outside("own.yml", LINT);
    let of_file = repo.review().args(&["--config", &file]).run().passes().audit();
    let of_policy = repo.review_under(LINT).run().passes().audit();
    repo.write(".assize/config.yml", LINT).commit().write(CHANGED_FILE, "x = 1\n").commit();
    let of_branch = repo.assize(&["review", "--commit", "HEAD"]).recorded().run().passes().audit();

    let policy = repo.outside("central").display().to_string();
    for (audit, flag, value) in
        [(of_file, "--config", &*file), (of_policy, "--policy", &policy), (of_branch, "--base", "topic")]
    {
        fs::remove_file(repo.outside("lint-ran")).unwrap();
        assert_has(&verify(&repo, &audit).run().exits(1).stdout, flag);
        assert!(!repo.outside("lint-ran").exists());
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
