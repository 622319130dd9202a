//! The four limits of a deliberation, the cost cap and the timeout.

use std::sync::{Mutex, mpsc};

use serde_json::json;

use crate::support::*;

const PROSE: &str = "Musings of the model";

fn read_cart() -> Reply {
    Reply::call("read_file", json!({"path": CHANGED_FILE})).with_text(PROSE)
}

/// A configuration that sets one limit, and tolerates all that can be tolerated.
fn lenient(limit: &str, value: u32) -> String {
    format!("gate: {{inconclusive: warn}}\ndeliberation: {{{limit}: {value}}}")
}

#[track_caller]
fn breaches(repo: &Repo, reply: Reply, limit: &str) -> Run {
    let run = repo.review().model(&Model::replying([reply])).run().inconclusive(&format!("deliberation_limit:{limit}"));
    assert_eq!(run.audit()["deliberation"]["limit"], limit);
    assert_lacks(&run.everything(), PROSE);
    run
}

#[test]
fn asking_for_a_tool_in_the_last_round_is_a_breach() {
    let run = breaches(&Repo::with_change(&lenient("max_rounds", 3)), read_cart(), "max_rounds");
    assert_eq!(run.call_statuses(), ["executed", "executed", "refused"]);
}

#[test]
fn a_single_round_runs_its_call_and_breaches() {
    let run = breaches(&Repo::with_change(&lenient("max_rounds", 1)), read_cart(), "max_rounds");
    assert_eq!(run.call_statuses(), ["executed"]);
}

#[test]
fn an_answer_over_the_token_budget_is_not_used() {
    let answer = Reply::text(json!({"verdict": "comment", "summary": PROSE, "issues": [issue("error", PROSE)]}));
    breaches(&Repo::with_change(&lenient("max_cost_tokens", 900)), answer.output_tokens(901), "max_cost_tokens");
}

#[test]
fn reading_too_much_is_a_breach() {
    breaches(&Repo::with_change(&lenient("max_read_bytes", 30)), read_cart(), "max_read_bytes");
}

#[test]
fn a_round_of_reads_is_cut_to_what_is_left() {
    let table: String = (0..3000).map(|row| format!("row number {row}\n")).collect();
    let reads = vec![("read_file", json!({"path": "table.txt"})); 20];
    for (limit, value, notice) in [
        ("max_read_bytes", 50_000, "continue with start_line"),
        ("max_read_bytes", 2000, "no room"),
        ("max_cost_tokens", 3000, "no room"),
    ] {
        let repo = Repo::with_change_over(&[(".assize/config.yml", &lenient(limit, value)), ("table.txt", &table)]);
        let model = Model::replying([Reply::calls(&reads), Reply::approve()]);
        repo.review().model(&model).run().passes();
        let requests = model.requests();
        assert_has(requests[1].tool_results()[0], "1 row number 0");
        assert_has(requests[1].tool_results()[19], notice);
    }
}

#[test]
fn a_tool_that_hangs_is_a_breach() {
    let repo = Repo::with_semgrep(false, &lenient("per_tool_timeout_seconds", 1));
    repo.program("semgrep", "sleep 600");
    breaches(&repo, Reply::call("scanner_semgrep", json!({})).with_text(PROSE), "per_tool_timeout_seconds");
}

#[test]
fn a_scanners_finding_wins_over_a_breach() {
    let repo = Repo::with_semgrep(true, &lenient("max_rounds", 2));
    let run = repo.fake_semgrep(&[2]).review().model(&Model::replying([read_cart()])).run().blocks();
    assert!(run.reasons().contains(&"deliberation_limit:max_rounds".to_owned()));
}

#[test]
fn a_model_that_heeds_the_last_round_never_breaches() {
    for (limit, value, rounds) in [("max_rounds", 4, 4), ("max_cost_tokens", 1200, 2)] {
        let model = Model::answering(|request| if request.tools().is_empty() { Reply::approve() } else { read_cart() });
        let run = Repo::with_change(&lenient(limit, value)).review().model(&model).run().passes();
        assert_eq!(run.audit()["deliberation"]["rounds"], rounds, "{limit}");
    }
}

#[test]
fn the_cost_cap_is_checked_before_a_call_and_settled_after_it() {
    let (repo, model) =
        (Repo::with_change(""), Model::replying([Reply::approve().input_tokens(5000).output_tokens(100)]));
    let capped = |cap| repo.review().model(&model).args(&["--max-cost", cap]);
    let priced = |cap| capped(cap).env("ASSIZE_PRICE_INPUT", "2").env("ASSIZE_PRICE_OUTPUT", "10");
    capped("5").run().refuses(&["ASSIZE_PRICE_INPUT"]);
    priced("0.0001").run().inconclusive("cost_limit");
    assert!(model.requests().is_empty());
    let cost = priced("5").run().passes().audit()["usage"]["cost_usd"].as_f64().unwrap();
    assert!((cost - 0.011).abs() < 1e-9, "{cost}");
}

#[test]
fn the_timeout_ends_a_wait_for_the_model_or_a_scanner() {
    let (_hold, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let silent = Model::answering(move |_| {
        let _ = released.lock().unwrap().recv();
        Reply::approve()
    });
    Repo::with_change("").review().model(&silent).args(&["--timeout", "1"]).run().inconclusive("timeout");
    let repo = Repo::with_semgrep(true, "");
    repo.program("semgrep", "sleep 600").review().args(&["--timeout", "1"]).run().inconclusive("timeout");
}
