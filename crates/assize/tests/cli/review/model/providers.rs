//! How a review handles provider outages, fallback models and reasoning tokens.

use serde_json::json;

use crate::support::*;

const FIRST: &str = "scripted-model";

/// A server on which the first model gives these replies and then has no credit, and `second` approves.
fn failing_after(replies: Vec<Reply>) -> Model {
    Model::answering(move |request| match request.body["model"].as_str() {
        Some("second") => Reply::approve(),
        _ => replies.get(request.number).cloned().unwrap_or_else(|| Reply::error(402, "no credit")),
    })
}

fn review_with_fallbacks(repo: &Repo, model: &Model) -> Invocation {
    repo.review().model(model).env("ASSIZE_FALLBACK_MODELS", "broke, second, unasked")
}

fn read_cart() -> Reply {
    Reply::call("read_file", json!({"path": CHANGED_FILE}))
}

fn verifies(repo: &Repo, run: &Run) {
    repo.assize(&["verify", &repo.write_outside("audit.json", run.audit().to_string())]).run().exits(0);
}

#[test]
fn a_fallback_starts_afresh_is_named_everywhere_and_is_booked_at_its_own_price() {
    let (repo, model) = (Repo::with_change(""), failing_after(vec![read_cart()]));
    let prices = format!("{FIRST}=0/0, second=1000/1000");
    let run = review_with_fallbacks(&repo, &model).env("ASSIZE_PRICES", prices).run().passes();
    assert!(model.requests().last().unwrap().tool_results().is_empty());
    assert_has(run.stdout.lines().next().unwrap(), "Fallback model: broke, second");
    assert_has(&run.audit()["notes"].to_string(), "no credit");
    assert_lacks(&run.everything(), "unasked");
    assert_has(&run.sarif().to_string(), "second");
    let audit = run.audit();
    assert_eq!(audit["usage"]["model"], format!("{FIRST}, broke, second"));
    let share = audit["usage_by_model"].as_array().unwrap().iter().find(|share| share["model"] == "second").unwrap();
    assert!(share["cost_usd"] == audit["usage"]["cost_usd"] && share["cost_usd"].as_f64() > Some(1.0));
    verifies(&repo, &run);
}

#[test]
fn a_fallback_is_no_second_opinion() {
    let objection = json!({"verdict": "request_changes", "issues": [issue("error", "Drops an item")]}).to_string();
    for replies in [
        vec![Reply::text(&objection[..objection.len() - 3]).with_finish_reason("length")],
        vec![read_cart().with_text(&objection)],
        vec![Reply::text("This must not be merged.")],
        vec![Reply::text("").with_finish_reason("content_filter"); 2],
        vec![Reply::text("Hmm."); 2],
    ] {
        let model = failing_after(replies);
        review_with_fallbacks(&Repo::with_change(""), &model).run().exits(1);
        assert!(model.requests().iter().all(|request| request.body["model"] == FIRST));
    }
}

#[test]
fn a_fallback_cannot_take_back_a_confirmation() {
    let verdict =
        |verdict| json!({"verdict": verdict, "reason": "So it is", "quote": "return cart_total(order)"}).to_string();
    let review = |first: Option<Reply>| {
        let model = Model::answering(move |request| match request.body["model"].as_str() {
            _ if !request.is_verification() => Reply::issues(&[issue("error", "Drops an item")]),
            Some("second") if request.tool_results().is_empty() => {
                Reply::call("read_file", json!({"path": "shop/checkout.py"}))
            }
            Some("second") => Reply::text(verdict("refuted")),
            _ => first.clone().filter(|_| request.number == 1).unwrap_or_else(|| Reply::error(402, "no credit")),
        });
        let repo = Repo::with_change("");
        let run = review_with_fallbacks(&repo, &model).env("ASSIZE_VERIFIER_MODEL", "broke").run();
        verifies(&repo, &run);
        run
    };
    review(None).passes();
    review(Some(read_cart().with_text(&verdict("confirmed")))).blocks();
}

#[test]
fn a_low_vote_outlasts_a_broken_stream_and_a_fallback() {
    let vote = |score: f64| json!({"score": score, "rationale": "So it is", "cites": ["S1"], "conditions": ["None"]});
    let repo = Repo::with_change("");
    let pack = repo.write_outside("pack.yml", "question: Ship it?\nsignals: [All tests pass.]\n");
    let (high, down) = (Reply::text(vote(0.9)), Reply::error(402, "no credit"));
    for (replies, is_go) in [
        (vec![down.clone(), high.clone()], true),
        (vec![Reply::text(vote(0.05)).unfinished(), high.clone()], false),
        (vec![read_cart().with_text(&vote(0.05).to_string()), down, high], false),
    ] {
        // The two members of the first phase approve.
        let model = Model::answering(move |request| match request.number.checked_sub(2) {
            Some(turn) => replies[turn.min(replies.len() - 1)].clone(),
            None => Reply::text(vote(0.9)),
        });
        let sit = repo.assize(&["council", &pack, "--format", "json"]).model(&model);
        assert_eq!(sit.env("ASSIZE_FALLBACK_MODELS", "second").run().json()["decision"] == "GO", is_go);
    }
}

#[test]
fn a_board_names_the_fallback_that_voted() {
    let vote = json!({"score": 0.9, "rationale": "Fine", "cites": ["S1"], "conditions": ["None"]});
    let model = Model::answering(move |request| match request.body["model"].as_str() {
        Some("second") => Reply::text(&vote),
        _ => Reply::error(402, "no credit"),
    });
    let repo = Repo::empty();
    let pack = repo.write_outside("pack.yml", "question: Ship it?\nsignals: [All tests pass.]\n");
    let sit = repo.assize(&["council", &pack, "--format", "json"]).model(&model);
    let record = sit.env("ASSIZE_FALLBACK_MODELS", "second").run().exits(0).json();
    assert!(record["votes"].as_array().unwrap().iter().all(|vote| vote["model"] == "second"));
    assert_has(&record["notes"].to_string(), "no credit");
}

#[test]
fn an_objection_in_a_stream_that_broke_off_is_not_lost_to_the_retry() {
    let objection = json!({"verdict": "request_changes", "issues": [issue("error", "Drops an item")]});
    let broken = |text: &str| Reply::text(text).unfinished();
    let repo = Repo::with_change("review: {verification: {enabled: false}}");
    let review = |replies: [Reply; 2]| repo.review().model(&Model::replying(replies)).run();
    let half = &objection.to_string()[..110];
    verifies(&repo, &review([broken(half), Reply::approve()]).inconclusive("model_parse_failure"));
    verifies(&repo, &review([broken(half), Reply::text(&objection)]).blocks());
    verifies(&repo, &review([broken(r#"{"verdict": "appr"#), Reply::approve()]).passes());
    review([broken("Line 2 drops an item, so each total is wrong"), Reply::approve()])
        .inconclusive("model_parse_failure");
    review([broken("{"), broken("{")]).inconclusive("provider_failure");
}

#[test]
fn a_round_of_thinking_alone_is_run_again_with_its_tools_and_never_repaired() {
    for text in ["", "<think>Let me see"] {
        let (repo, silent) = (Repo::with_change(""), Reply::text(text).with_finish_reason("length"));
        let model = Model::replying([silent.clone(), Reply::approve()]);
        verifies(&repo, &repo.review().model(&model).run().passes());
        assert_eq!(model.requests()[0].body, model.requests()[1].body);

        let model = Model::replying([silent.clone(), silent, Reply::approve()]);
        assert_has(&repo.review().model(&model).run().inconclusive("model_parse_failure").stdout, "REASONING_EFFORT");
    }
}

#[test]
fn reasoning_that_is_billed_again_closes_the_conversation_before_the_budget_is_gone() {
    const THINKING: usize = 6000;
    let model = Model::answering(|request| {
        let reply = if request.tools().is_empty() { Reply::approve() } else { read_cart() };
        reply.output_tokens(THINKING).input_tokens(request.body.to_string().len() / 4 + THINKING * request.number)
    });
    Repo::with_change("deliberation: {max_rounds: 20, max_cost_tokens: 80000}").review().model(&model).run().passes();
    let last = model.requests().pop().unwrap();
    assert!(last.number > 1 && last.tool_results().last().unwrap().contains("last round"));
}

#[test]
fn a_scanner_sees_no_header_and_no_key_command() {
    let repo = Repo::with_semgrep(true, "");
    repo.fake_semgrep(&[]).program("semgrep", r#"export -p > "$SANDBOX/seen"; cat "$SANDBOX/semgrep.json""#);
    let review = repo.review().env("ASSIZE_HEADERS", "x-gateway: Bearer gateway-word").env("GATEWAY", "gateway-word");
    review.env("ASSIZE_API_KEY_COMMAND", "echo gateway-word").run().passes();
    assert_lacks(&std::fs::read_to_string(repo.outside("seen")).unwrap(), "gateway-word");
}
