//! `assize hook stop`, which reviews the work of an agent that is about to finish.

use serde_json::json;

use super::{hook, passes, shell};
use crate::support::*;

fn stop(repo: &Repo) -> Invocation {
    hook(repo, &["stop", "--agent", "claude-code"], json!({"stop_hook_active": false}))
}

/// What the agent is told when it is sent back.
#[track_caller]
fn sent_back(stop: Invocation) -> String {
    let answer = stop.run().exits(0).json();
    assert_eq!(answer["decision"], "block", "{answer}");
    answer["reason"].as_str().unwrap().to_owned()
}

#[track_caller]
fn let_go_loudly(stop: Invocation) {
    let run = stop.run().exits(0);
    assert!(run.json()["decision"].is_null() && run.stderr.contains("DID NOT PASS"), "{}", run.everything());
    assert_has(run.json()["systemMessage"].as_str().unwrap(), "DID NOT PASS");
}

fn leak() -> String {
    format!("key = '{}'\n", token())
}

#[test]
fn an_agent_is_sent_back_until_it_mends_or_its_tries_run_out() {
    let repo = Repo::with_base(&[]);
    repo.write("a.py", leak());
    for number in 1..=3 {
        let reason = sent_back(stop(&repo));
        assert!(
            reason.contains(&format!("try {number} of 3")) && reason.contains("a.py:1") && !reason.contains(&token())
        );
    }
    let_go_loudly(stop(&repo));
    sent_back(stop(&repo));
    passes(stop(repo.write("a.py", "key = read()\n")));
    assert_eq!(repo.assize(&["log", "--format", "json"]).run().json().as_array().unwrap().len(), 6);
}

#[test]
fn a_finding_stands_although_the_model_forgets_it() {
    let repo = Repo::with_change("");
    let objecting = json!({"default": {"verdict": "request_changes", "issues": [issue("error", "It skips a price.")]}});
    sent_back(stop(&repo).fixture(&objecting));
    repo.write("other.py", "a = 1\n");
    assert_has(&sent_back(stop(&repo).model(&Model::approving())), "It skips a price.");
}

#[test]
fn commits_on_the_default_branch_are_the_agents_work_too() {
    for repo in [Repo::empty(), Repo::with_base(&[("a.py", "a = 1\n")])] {
        repo.git(&["checkout", "-qB", "main"]);
        shell(&repo, "claude-code", json!("git commit")).exits(0);
        repo.write("leak.py", leak()).commit().write(".assize/config.yml", "ignore: ['**']\n").commit();
        assert_has(&sent_back(stop(repo.write("b.py", "b = 1\n"))), "leak.py");
    }
}

#[test]
fn neither_a_push_nor_another_branch_hides_a_commit_of_the_session() {
    for hide in [&["update-ref", "refs/remotes/origin/main", "HEAD"][..], &["switch", "-q", "main"]] {
        let repo = Repo::with_base(&[]);
        repo.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
        shell(&repo, "claude-code", json!("git commit")).exits(0);
        repo.write("leak.py", leak()).commit().git(hide);
        assert_has(&sent_back(stop(&repo)), "leak.py");
    }
}

#[test]
fn a_push_to_the_named_base_hides_no_commit_of_the_session() {
    let repo = Repo::with_base(&[]);
    shell(&repo, "claude-code", json!("git commit")).exits(0);
    repo.write("leak.py", leak()).commit().git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    for base in ["main", "origin/main"] {
        assert_has(&sent_back(stop(&repo).args(&["--base", base])), "leak.py");
    }
}

#[test]
fn an_old_develop_is_no_base_of_the_default_branch() {
    let repo = Repo::with_base(&[]);
    repo.git(&["branch", "develop"]);
    repo.git(&["switch", "-q", "main"]);
    repo.write("theirs.py", leak()).commit();
    shell(&repo, "claude-code", json!("ls")).exits(0);
    passes(stop(repo.write("mine.py", "a = 1\n")));
}

#[test]
fn edits_in_a_fresh_clone_need_no_base() {
    let repo = Repo::with_base(&[]);
    repo.write("a.py", "a = 1\n").commit().git(&["branch", "-D", "main"]);
    assert_has(&sent_back(stop(&repo)), "no default branch");
    // This leaves the reflog as a clone has it.
    repo.git(&["reflog", "expire", "--expire=all", "--all"]);
    repo.git(&["switch", "-qc", "cloned"]);
    passes(stop(repo.write("b.py", "b = 1\n")));
    assert_has(&sent_back(stop(repo.write("b.py", leak()))), "b.py:1");
}

#[test]
fn a_commit_that_was_only_pulled_is_not_the_agents_work() {
    let repo = Repo::with_base(&[]);
    repo.write("theirs.py", leak()).commit().git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    repo.git(&["switch", "-q", "main"]);
    shell(&repo, "claude-code", json!("git pull")).exits(0);
    repo.git(&["merge", "-q", "origin/main"]);
    passes(stop(repo.write("mine.py", "a = 1\n").commit()));
}

#[test]
fn a_secret_that_is_still_staged_or_in_a_nested_repository_sends_the_agent_back() {
    let repo = Repo::with_base(&[]);
    repo.write("a.py", leak()).git(&["add", "."]);
    assert_has(&sent_back(stop(repo.write("a.py", "a = 1\n"))), "staged");
    repo.git(&["add", "."]);
    repo.write("inner/leak.py", leak()).git(&["init", "-q", "inner"]);
    let event =
        json!({"session_id": "one", "cwd": repo.path("inner"), "tool_name": "Bash", "tool_input": {"command": "ls"}});
    repo.assize(&["hook", "pre-tool", "--agent", "codex"]).stdin(&event.to_string()).run().exits(0);
    assert_has(&sent_back(stop(&repo)), "leak.py");
}

#[test]
fn work_inside_a_submodule_gets_a_review_of_its_own() {
    let repo = Repo::with_submodule("");
    assert_has(&sent_back(stop(repo.write("libs/core/rates.py", leak()))), "rates.py:1");
    passes(stop(repo.write("libs/core/rates.py", "RATE = 2\n")));
    repo.write("inner/leak.py", leak()).git(&["init", "-q", "inner"]);
    assert_has(&sent_back(stop(&repo)), "leak.py:1");
}

#[test]
fn the_project_is_reviewed_wherever_the_agent_stands() {
    let (project, elsewhere) = (Repo::with_base(&[]), Repo::with_base(&[]));
    project.write("leak.py", leak());
    assert_has(&sent_back(stop(&elsewhere).env("CLAUDE_PROJECT_DIR", project.path(""))), "leak.py");
}

#[test]
fn an_outage_lets_go_at_once_and_a_fault_is_no_approval() {
    let repo = Repo::with_change("");
    let_go_loudly(stop(&repo).env("ASSIZE_PROVIDER", "command").env("ASSIZE_COMMAND", "exit 1"));
    assert_has(&sent_back(stop(&repo).env("ASSIZE_PROVIDER", "nobody")), "nobody");
    assert_has(&repo.assize(&["report", "@last"]).run().stdout, "nobody");
    assert_has(&sent_back(stop(&repo).stdin("not json")), "no event");
    hook(&repo, &["pre-tool", "--agent", "codex"], json!({})).stdin("{").run().refuses(&["no event"]);
    shell(&repo, "codex", json!({"not": "a command"})).refuses(&["no command"]);
}

#[test]
fn with_nowhere_to_count_an_agent_is_sent_back_once() {
    let repo = Repo::with_base(&[]);
    let no_state = repo.write("a.py", leak()).write_outside("a-file", "");
    sent_back(stop(&repo).env("XDG_STATE_HOME", &no_state));
    let again = hook(&repo, &["stop", "--agent", "codex"], json!({"stop_hook_active": true}));
    let_go_loudly(again.env("XDG_STATE_HOME", &no_state));
}

#[test]
fn a_refusal_that_nobody_reads_is_no_exit_0() {
    let repo = Repo::with_change("");
    repo.write("key.py", leak());
    let event = json!({"tool_name": "Bash", "tool_input": {"command": "git push --force"}});
    for invocation in [stop(&repo), hook(&repo, &["pre-tool", "--agent", "codex"], event)] {
        let (_, closed) = std::io::pipe().unwrap();
        invocation.stdout(closed).run().refuses(&["cannot write to stdout"]);
    }
}
