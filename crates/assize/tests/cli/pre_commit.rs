//! `assize pre-commit` checks what pre-commit asks for: the staged change, a range, or whole files.

use std::fs;
use std::path::Path;

use crate::support::*;

const STRICT: &str = "review: {require_model: true}\n";

fn with_committed_key() -> Repo {
    let repo = Repo::with_base(&[(".assize/config.yml", STRICT), ("app.py", "x = 1\n")]);
    repo.write("keys.py", format!("KEY = '{}'\n", token())).commit();
    repo
}

#[test]
fn files_that_are_not_staged_are_scanned_whole_and_sent_to_no_model() {
    let (repo, model) = (with_committed_key(), Model::approving());
    let run = repo.assize(&["pre-commit", ".assize/config.yml", "app.py", "keys.py"]).model(&model).run().exits(3);
    assert_has(&run.stdout, "keys.py:1");
    assert_lacks(&run.everything(), &token());
    let run = repo.assize(&["pre-commit", ".assize/config.yml", "app.py"]).model(&model).run().exits(0);
    assert_has(&run.stdout, "No issues found");
    assert!(model.requests().is_empty());
    repo.assize(&["pre-commit", "app.py", "absent.py"]).run().refuses(&["absent.py"]);
}

#[test]
fn a_commit_is_judged_by_what_it_stages() {
    let (repo, model) = (with_committed_key(), Model::approving());
    repo.write("keys.py", format!("KEY = '{}'\nRETRIES = 3\n", token())).git(&["add", "-A"]);
    repo.assize(&["pre-commit", "keys.py"]).model(&model).run().exits(0);
    assert_has(&model.received_text(), "RETRIES = 3");
    repo.assize(&["pre-commit", "keys.py"]).run().exits(1);
}

#[test]
fn a_staged_key_blocks_whichever_files_are_named() {
    let repo = Repo::with_base(&[("app.py", "x = 1\n")]);
    repo.write("keys.py", format!("KEY = '{}'\n", token())).git(&["add", "-A"]);
    repo.assize(&["pre-commit"]).run().exits(3);
    repo.assize(&["pre-commit", "app.py"]).run().exits(3);
}

#[test]
fn a_range_is_reviewed_as_a_range() {
    let (repo, model) = (with_committed_key(), Model::approving());
    let range = |from| repo.assize(&["pre-commit"]).env("PRE_COMMIT_FROM_REF", from).env("PRE_COMMIT_TO_REF", "topic");
    range("main").model(&model).run().exits(3);
    repo.write("app.py", "x = 2\n").commit();
    range("topic~").model(&model).run().exits(0);
}

#[test]
fn an_old_binary_is_listed_unless_it_is_named_as_code() {
    let (repo, bytes) = (Repo::with_base(&[]), Vec::from_iter((0..=u8::MAX).cycle().take(4000)));
    repo.write("tool.bin", &bytes)
        .write("hidden.py", [&bytes, format!("\nKEY = '{}'\n", token()).as_bytes()].concat())
        .commit();
    assert_has(&repo.assize(&["pre-commit", "./tool.bin"]).run().exits(0).stdout, "tool.bin (binary)");
    repo.assize(&["pre-commit", "hidden.py"]).run().exits(3);
}

#[test]
fn the_first_push_of_another_branch_is_not_judged_by_this_one() {
    let repo = with_committed_key();
    repo.git(&["switch", "-q", "main"]);
    let push = |branch| repo.assize(&["pre-commit", "app.py"]).env("PRE_COMMIT_LOCAL_BRANCH", branch).run();
    push("refs/heads/topic").refuses(&["refs/heads/topic"]);
    push("refs/heads/main").exits(0);
}

#[test]
#[ignore = "needs pre-commit"]
fn the_hook_stops_a_leak_and_lets_a_clean_commit_through() {
    let manifest = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.pre-commit-hooks.yaml"));
    let hooks = Repo::with_base(&[(".pre-commit-hooks.yaml", &manifest.unwrap())]);
    let (source, commit) = (hooks.path(""), hooks.git(&["rev-parse", "HEAD"]));
    let config = format!("repos: [{{repo: {source:?}, rev: {:?}, hooks: [{{id: assize}}]}}]\n", commit.trim());
    let repo = Repo::with_base(&[(".pre-commit-config.yaml", &config), ("app.py", "a = 1\n")]);
    repo.real_program("pre-commit");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_assize"), repo.outside("bin/assize")).unwrap();
    assert!(repo.command("pre-commit").arg("install").output().unwrap().status.success());

    let commit_all = |content: &str| {
        let mut git = repo.write("app.py", content).command("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-am", "Change"]);
        let output = git.env("PATH", format!("{}:/usr/bin:/bin", repo.outside("bin").display())).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let (committed, said) = commit_all(&format!("key = \"{}\"\n", token()));
    assert!(!committed, "{said}");
    assert_has(&said, "secret/");
    let (committed, said) = commit_all("a = 2\n");
    assert!(committed, "{said}");
    assert_has(&said, "Passed");
}
