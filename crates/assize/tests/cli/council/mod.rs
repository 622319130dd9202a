//! `assize council` and `assize review --council`.

mod boards;
mod in_a_review;
mod voting;

use serde_json::json;

use crate::support::*;

const BOARD: &str = "members:\n  - {name: optimist, model: a}\n  - {name: pragmatist, model: b}\n  - {name: contrarian, model: c, weight: 2}\n";
const PACK: &str =
    "question: Ship it?\nsignals: ['', All tests pass., The rollback was rehearsed.]\nconstraints: [No downtime.]\n";

fn vote(score: f64) -> Reply {
    Reply::text(
        json!({"score": score, "rationale": format!("reason-{score}"), "cites": ["s2"], "conditions": ["rehearse again"]}),
    )
}

/// Answers by the member's model, `a`, `b` or `c`; anyone else approves a review.
fn board(replies: [Reply; 3]) -> Model {
    Model::answering(move |request| match request.body["model"].as_str().unwrap() {
        name @ ("a" | "b" | "c") => replies[usize::from(name.as_bytes()[0] - b'a')].clone(),
        _ => Reply::approve(),
    })
}

fn sit(repo: &Repo, board: &str) -> Invocation {
    let (pack, board) = (repo.write_outside("pack.yml", PACK), repo.write_outside("board.yml", board));
    repo.assize(&["council", &pack, "--board", &board])
}
