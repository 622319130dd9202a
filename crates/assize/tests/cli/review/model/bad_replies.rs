//! Models and servers that misbehave.

use serde_json::json;

use crate::support::*;

fn review(replies: impl Into<Vec<Reply>>) -> (Run, Vec<Request>) {
    let model = Model::replying(replies);
    (Repo::with_change("").review().model(&model).run(), model.requests())
}

#[test]
fn wrapping_around_an_answer_needs_no_repair() {
    let answer = json!({"verdict": "comment", "issues": [issue("Medium", "The first price is dropped")]});
    for text in [format!("Here it is:\n```json\n{answer}\n```"), format!("<think>maybe {{}}</think>{answer}")] {
        let (run, requests) = review([Reply::text(text)]);
        assert_eq!(run.passes().audit()["findings"][0]["severity"], "warning");
        assert_eq!(requests.len(), 1);
    }
}

#[test]
fn an_unusable_answer_gets_exactly_one_repair() {
    for unusable in [
        Reply::text("Fine by me."),
        Reply::text(""),
        Reply::text(json!({"verdict": "comment", "issues": []})),
        Reply::text(json!({"verdict": "request_changes", "issues": []})),
        Reply::approve().with_finish_reason("length"),
        Reply::approve().with_finish_reason("content_filter"),
    ] {
        let (run, requests) = review([unusable]);
        run.inconclusive("model_parse_failure");
        assert_eq!(requests.len(), 2);
    }
}

#[test]
fn a_loose_form_costs_no_repair() {
    let found = issue("error", "The first price is dropped");
    let two_lines =
        json!({"issues": [found]}).to_string().replace(ADDED_LINE, &format!("{ADDED_LINE}\n\treturn subtotal"));
    for (text, code) in [
        (r#"{"verdict": "approve", "summary": "Tidy.",}"#.to_owned(), 0),
        (json!({"verdict": "approve", "findings": [found]}).to_string().replace("message", "description"), 3),
        (two_lines, 3),
        ("Here it is:\n```json\n{ // a/b\n\"decision\": \"approve\", \"findings\": []}\n```".to_owned(), 0),
        ("\u{feff}{\"verdict\": \"approve\"}".to_owned(), 0),
    ] {
        let repo = Repo::with_change("");
        let model = Model::replying([Reply::text(&text)]);
        let audit = repo.review().model(&model).run().exits(code).audit();
        assert_eq!(model.requests().iter().filter(|request| !request.is_verification()).count(), 1, "{text}");
        repo.assize(&["verify", &repo.write_outside("audit.json", audit.to_string())]).run().exits(0);
    }
}

#[test]
fn a_comment_that_lists_nothing_is_settled_only_by_a_repair_that_drops_nothing() {
    let comment = |summary| Reply::text(json!({"verdict": "comment", "summary": summary, "issues": []}));
    review([comment("Looks fine."), Reply::approve()]).0.passes();
    review([comment("The first price is dropped."), Reply::approve()]).0.inconclusive("model_parse_failure");
}

#[test]
fn an_objection_in_a_comment_of_the_json_counts() {
    let found = issue("error", "The first price is dropped");
    for comment in ["// Do not merge.\n".to_owned(), format!("/* {found} */")] {
        let text = format!(r#"{{"verdict": "approve", "issues": [{comment}]}}"#);
        review([Reply::text(text), Reply::approve()]).0.inconclusive("model_parse_failure");
    }
}

#[test]
fn a_repaired_answer_counts() {
    review([Reply::text("Fine by me."), Reply::approve()]).0.passes();
    review([Reply::text("Not fine."), Reply::issues(&[issue("error", "The first price is dropped")])]).0.blocks();
}

#[test]
fn a_repair_cannot_withdraw_an_objection() {
    let whole = json!({"verdict": "comment", "issues": [issue("error", "The first price is dropped")]}).to_string();
    for first in [
        Reply::text(json!({"verdict": "request_changes", "issues": []})),
        Reply::text(&whole[..whole.len() - 2]).with_finish_reason("length"),
    ] {
        review([first, Reply::approve()]).0.inconclusive("model_parse_failure");
    }
}

#[test]
fn the_gate_counts_findings_and_not_the_verdict() {
    let answer = |verdict, severity| Reply::text(json!({"verdict": verdict, "issues": [issue(severity, "Dropped")]}));
    review([answer("approve", "critical")]).0.blocks();
    review([answer("request_changes", "low")]).0.passes();
}

#[test]
fn a_prompt_that_the_server_cut_is_not_trusted() {
    review([Reply::approve().input_tokens(40)]).0.inconclusive("prompt_truncated");
}

#[test]
fn only_passing_errors_are_retried() {
    review([Reply::error(429, "slow down"), Reply::error(502, "gateway"), Reply::approve()]).0.passes();
    let (run, requests) = review([Reply::error(503, "overloaded")]);
    run.inconclusive("provider_failure");
    assert!((2..=8).contains(&requests.len()));
    let (run, requests) = review([Reply::error(404, "no such model"), Reply::approve()]);
    assert_has(&run.inconclusive("provider_failure").stdout, "404");
    assert_eq!(requests.len(), 1);
}

#[test]
fn a_key_that_the_server_echoes_is_not_shown() {
    let key = "plain".repeat(4);
    let model = Model::replying([Reply::error(401, &format!("{key} is unknown"))]);
    let run = Repo::with_change("").review().model(&model).env("ASSIZE_API_KEY", &key).run();
    assert_eq!(model.requests()[0].authorization, Some(format!("Bearer {key}")));
    assert_lacks(&run.inconclusive("provider_failure").everything(), &key);
}

#[test]
fn a_missing_model_is_inconclusive_only_when_one_was_meant() {
    let repo = Repo::with_change("");
    assert_has(&repo.review().run().passes().stdout, "Scanners only");
    repo.review().args(&["--require-model"]).run().inconclusive("model_unavailable");
    for withheld in ["ASSIZE_API_KEY", "LLM_API_KEY", "ASSIZE_MODEL"] {
        repo.review().env(withheld, "").run().inconclusive("model_unavailable");
    }
    Repo::with_change("review: {require_model: true}").review().run().inconclusive("model_unavailable");
}

#[test]
fn warn_exits_zero_for_its_reason_alone_and_is_no_pass() {
    let repo = Repo::with_change("gate: {inconclusive: {provider_failure: warn}}");
    let run = repo.review().model(&Model::replying([Reply::error(403, "no")])).run().exits(0).decides("inconclusive");
    assert_has(&run.stdout, "provider_failure");
    assert_lacks(&run.stdout, "No issues found");
    repo.review().model(&Model::replying([Reply::text("Hm.")])).run().inconclusive("model_parse_failure");
}
