//! How members vote, and how the votes become a decision.

use std::sync::Mutex;

use serde_json::{Value, json};

use super::{BOARD, board, sit, vote};
use crate::support::*;

#[test]
fn the_output_leads_with_the_decision_and_shows_evidence_dissent_and_the_way_to_go() {
    let model = board([vote(0.9), vote(0.8), vote(0.3)]);
    let run = sit(&Repo::empty(), BOARD).model(&model).run().exits(4);
    assert_has(run.stdout.lines().next().unwrap(), "PIVOT: mean score 0.575");
    ["S2: The rollback was rehearsed.", "Dissent", "0.125", "rehearse again"]
        .iter()
        .for_each(|part| assert_has(&run.stdout, part));
    let requests = model.requests();
    assert!(requests[..2].iter().all(|request| !request.text().contains("reason-")));
    ["reason-0.9", "reason-0.8", "You are the contrarian"]
        .iter()
        .for_each(|part| assert_has(&requests[2].text(), part));
}

#[test]
fn a_bad_vote_gets_one_repair_and_then_leaves_its_seat_empty() {
    let citing = |cites: Value| Reply::text(json!({"score": 1, "cites": cites}));
    for bad in [
        vote(1.5),
        citing(json!(["S1", "S3"])),
        citing(json!(["C1"])),
        vote(1.0).with_finish_reason("length"),
        Reply::text("Yes!"),
    ] {
        let model = board([bad, vote(1.0), vote(1.0)]);
        let record = sit(&Repo::empty(), BOARD).model(&model).args(&["--format", "json"]).run().exits(1).json();
        assert_eq!(
            (&record["reason"], &record["score"], model.requests().len()),
            (&json!("no_quorum"), &Value::Null, 4)
        );
    }
}

#[test]
fn a_quorum_without_the_contrarian_decides_nothing() {
    let larger = format!("{BOARD}  - {{name: security, model: a}}\n");
    let run = sit(&Repo::empty(), &larger)
        .model(&board([vote(1.0), vote(1.0), Reply::error(402, "no credit")]))
        .run()
        .exits(1);
    assert_has(&run.stdout, "no_contrarian");
    assert_has(&run.stdout, "no credit");
}

#[test]
fn a_stalled_member_is_timed_out() {
    let (_release, stalled) = std::sync::mpsc::channel::<()>();
    let stalled = Mutex::new(stalled);
    let model = Model::answering(move |request| {
        if request.body["model"] == "c" {
            let _ = stalled.lock().unwrap().recv_timeout(std::time::Duration::from_secs(4));
        }
        vote(1.0)
    });
    assert_has(
        &sit(&Repo::empty(), &format!("{BOARD}timeout_seconds: 1\n")).model(&model).run().exits(1).stdout,
        "timeout_seconds",
    );
}

#[test]
fn verify_recomputes_the_decision() {
    let repo = Repo::empty();
    let mut record = sit(&repo, BOARD)
        .model(&board([vote(0.1), vote(0.2), vote(0.3)]))
        .args(&["--format", "json"])
        .run()
        .exits(3)
        .json();
    repo.assize(&["verify", &repo.write_outside("kept.json", record.to_string())]).run().exits(0);
    record["decision"] = json!("GO");
    assert_has(
        &repo.assize(&["verify", &repo.write_outside("edited.json", record.to_string())]).run().exits(3).stdout,
        "`decision`",
    );
}

#[test]
fn a_low_vote_is_not_lost_in_a_repair() {
    for low in [json!({"score": 0.1, "cites": ["S9"]}).to_string(), "score: 0.1, this is unsafe".to_owned()] {
        let model = Model::answering(move |request| {
            let is_repair = request.body["messages"].as_array().unwrap().len() > 2;
            if request.body["model"] == "c" && !is_repair { Reply::text(&low) } else { vote(1.0) }
        });
        assert_ne!(sit(&Repo::empty(), BOARD).model(&model).run().code, Some(0));
    }
}

#[test]
fn a_score_of_something_else_is_no_vote() {
    let answer = json!({"score": 0.9, "cites": ["S1"], "risk": {"score": 0.1}});
    let reply = Reply::text(format!("Risk score: 2/10. Of the options (go, pivot, no-go) I choose go.\n{answer}"));
    sit(&Repo::empty(), BOARD).model(&Model::replying([reply])).run().exits(0);
}
