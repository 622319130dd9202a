//! Board files, and what the members of a board are shown.

use serde_json::json;

use super::{BOARD, board, sit, vote};
use crate::support::*;

#[test]
fn a_bad_board_is_refused_at_its_line_before_any_call() {
    let (repo, model) = (Repo::empty(), Model::approving());
    for (board, line) in [
        (format!("{BOARD}quorum: 2\n"), 5),
        (format!("{BOARD}  - {{name: Optimist}}\n"), 5),
        (format!("{BOARD}  - {{name: late, phase: 2}}\n"), 5),
        (format!("{BOARD}  - {{name: odd, weight: -1, trust: -1}}\n"), 5),
        (format!("{BOARD}thresholds: {{go: 0.3, pivot: 0.6}}\n"), 5),
        (BOARD.replace("contrarian", "sceptic"), 1),
        (BOARD.replace("model: b", "modle: b"), 3),
    ] {
        sit(&repo, &board).model(&model).run().refuses(&[&format!("board.yml:{line}")]);
    }
    assert!(model.requests().is_empty());
}

#[test]
fn rules_never_stand_in_for_a_missing_model_nor_judge_free_text() {
    let repo = Repo::empty();
    assert_has(&sit(&repo, "").run().exits(1).stdout, "abstains");
    let withheld = sit(&repo, "").env("ASSIZE_MODEL", "").args(&["--format", "json"]).run().exits(1).json();
    assert_eq!((&withheld["reason"], &withheld["offline"]), (&json!("model_unavailable"), &json!(false)));
}

#[test]
fn members_read_the_repository_and_a_context_cut_to_their_budget() {
    let repo = Repo::with_base(&[
        (".assize/config.yml", "pack: {budget: {perRole: {optimist: 150}}}\n"),
        ("notes.md", &"A long note.\n".repeat(200)),
    ]);
    let context = repo.write_outside(
        "context.json",
        repo.assize(&["context-pack", "notes.md", "--brief", "b"]).run().exits(0).stdout,
    );
    let model = Model::answering(|request| match request.tool_results().is_empty() {
        true => Reply::call("search_text", json!({"query": "perRole"})),
        false => Reply::text(json!({"score": 0.9, "cites": ["notes.md:3"]})),
    });
    sit(&repo, BOARD).model(&model).args(&["--context", &context]).run().exits(0);
    for request in model.requests() {
        assert_eq!(request.text().contains("A long note."), request.body["model"] != "a");
    }
    assert_has(&model.received_text(), ".assize/config.yml:1");
}

#[test]
fn members_reason_first_know_no_threshold_and_a_go_shows_the_condition_and_a_stale_pack() {
    let repo = Repo::with_change("");
    let context = repo.assize(&["context-pack", "shop", "--brief", "totals"]).run().exits(0).stdout;
    let context = repo.write(CHANGED_FILE, "edited = True\n").write_outside("context.json", context);
    let model = board([vote(0.9), vote(0.9), vote(0.9)]);
    let board = format!("{BOARD}thresholds: {{go: 0.73, pivot: 0.41}}\n");
    let run = sit(&repo, &board).args(&["--context", &context]).model(&model).run().exits(0);
    ["rehearse again", "context.json", "is stale", CHANGED_FILE].iter().for_each(|part| assert_has(&run.stdout, part));
    for prompt in model.requests().iter().map(Request::text) {
        assert!(prompt.find("rationale") < prompt.find("score\":") && prompt.contains("is stale"));
        assert!(!prompt.contains("0.73") && !prompt.contains("0.41"));
    }
}
