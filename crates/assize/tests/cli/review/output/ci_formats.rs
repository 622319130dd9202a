//! `--format github` and `--format gitlab`.

use serde_json::json;

use crate::support::*;

#[test]
fn github_gets_one_command_a_finding_and_a_job_summary() {
    let repo = Repo::with_change("");
    let summary = repo.write_outside("summary.md", "earlier\n");
    let model = Model::replying([Reply::issues(&[issue("error", "100% wrong\n::add-mask::x")])]);
    let run =
        repo.review().model(&model).env("GITHUB_STEP_SUMMARY", &summary).args(&["--format", "github"]).run().blocks();
    let commands: Vec<&str> = run.stdout.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert_eq!(commands.len(), 1, "{}", run.stdout);
    assert_has(commands[0], "::error file=shop/cart.py,line=2,endLine=2,title=model::100%25 wrong%0A");
    assert!(std::fs::read_to_string(summary).unwrap().starts_with("earlier\n## ❌ Blocked"));
}

#[test]
fn gitlabs_report_is_never_empty_for_an_inconclusive_review() {
    let repo = Repo::with_change("");
    let report =
        |reply: Reply| repo.review().model(&Model::replying([reply])).args(&["--format", "gitlab"]).run().json();
    assert_eq!(report(Reply::approve()), json!([]));
    assert_eq!(
        report(Reply::issues(&[issue("error", "Wrong")]))[0]["location"],
        json!({"path": CHANGED_FILE, "lines": {"begin": 2}})
    );
    assert_eq!(report(Reply::error(401, "no"))[0]["check_name"], "assize/inconclusive");
}
