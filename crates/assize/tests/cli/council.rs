//! `assize council` and `review --council`.

use std::sync::Mutex;

use serde_json::{Value, json};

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
        vote(1.0).finishing("length"),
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
    assert_has(&model.heard(), ".assize/config.yml:1");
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
fn a_board_joins_the_gate_and_clears_nothing() {
    let repo = Repo::with_change("");
    let file = repo.write_outside("board.yml", BOARD);
    let review = |model: &Model| repo.review().model(model).args(&["--council", "--board", &file]).run();
    let agreeing = board([vote(0.9), vote(0.9), vote(0.9)]);
    review(&agreeing).passes();
    assert_eq!(
        review(&board([vote(0.5), vote(0.5), vote(0.5)])).blocks().audit()["findings"][0]["rule"],
        "council/pivot"
    );
    review(&board([vote(0.9), Reply::error(401, "no"), vote(0.9)])).inconclusive("no_quorum");
    repo.write("bot.py", format!("BOT = '{}'\n", token())).commit();
    assert_lacks(&review(&agreeing).blocks().everything(), &token());
}

#[test]
fn the_offline_board_asks_for_a_test_of_changed_logic() {
    let repo = Repo::with_change("");
    assert_has(&repo.review().args(&["--council"]).run().blocks().stdout, "no test did");
    repo.write("tests/test_cart.py", "def test_total():\n    assert total([1]) == 1\n").commit();
    repo.review().args(&["--council"]).run().passes();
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
