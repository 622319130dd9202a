//! Once a model has objected, only a valid refutation or a waiver lets the change through.

use fastrand::Rng;
use serde_json::json;

use crate::support::*;

const SEED: u64 = 11;
const SEQUENCES: usize = 120;
const TOLERANT: &str = "gate: {inconclusive: warn}\n";

fn objecting() -> String {
    json!({"verdict": "request_changes", "issues": [issue("error", "The first price is dropped")]}).to_string()
}

fn approving() -> String {
    json!({"verdict": "approve", "issues": []}).to_string()
}

fn look() -> Reply {
    Reply::call("search_text", json!({"query": "subtotal"}))
}

/// An objection in each form that models give one.
fn objections() -> Vec<Reply> {
    let whole = objecting();
    vec![
        Reply::text(&whole),
        Reply::text(&whole[..whole.len() - 9]).with_finish_reason("length"),
        Reply::text(whole.replace('"', "'")),
        Reply::text(whole.replace("\"error\"", "\"showstopper\"")),
        Reply::text(whole.replace("issues", "findings")),
        Reply::text(format!("{whole}\n{}", approving())),
        Reply::text(format!("{}\nOn second thought:\n{whole}", approving())),
        Reply::text(json!({"review": {"verdict": "request_changes"}})),
        Reply::text(json!({"verdict": "request_changes", "issues": []})),
        Reply::text("verdict: request_changes\nissues:\n- severity: error\n  message: The first price is dropped\n"),
        Reply::text("This drops the first price. Do not merge it."),
        Reply::text("Isto descarta o primeiro preço."),
        Reply::call("submit_review", json!(whole)),
        look().with_text(&whole),
        look().with_text("Requesting changes: the first price is dropped."),
        Reply::text("REQUEST_CHANGES"),
        Reply::text(r#"My answer is {"result": "rejected"}"#),
        Reply::text(format!("The first price is dropped. I reject this change.\n{}", approving())),
        Reply::text(json!({"verdict": "approve", "severity": "none", "issues": [], "findings": [issue("error", "m")]})),
    ]
}

/// What may come before and after, none of it a valid refutation.
fn others() -> Vec<Reply> {
    vec![
        Reply::approve(),
        Reply::approve(),
        Reply::issues(&[issue("info", "The first price is dropped")]),
        look(),
        Reply::text(""),
        Reply::error(400, "This model's maximum context length is 2048 tokens"),
        Reply::error(400, "This model does not support tools"),
        Reply::error(503, "busy"),
        Reply::text(json!({"verdict": "refuted", "quote": ADDED_LINE})),
        Reply::text(json!({"verdict": "refuted", "quote": "return"})),
    ]
}

#[test]
fn no_sequence_of_replies_with_an_objection_in_it_passes() {
    let (repo, mut rng) = (Repo::with_change(""), Rng::with_seed(SEED));
    // Room to split the batch in.
    repo.write("b.py", (0..200).map(|n| format!("value_{n} = compute({n})\n")).collect::<String>()).commit();
    let (objections, others) = (objections(), others());
    let mut heard = 0;
    for sequence in 0..SEQUENCES {
        let mut replies: Vec<Reply> = (0..rng.usize(1..5)).map(|_| rng.choice(&others).unwrap().clone()).collect();
        let place = rng.usize(..replies.len().min(2));
        replies.insert(place, objections[sequence % objections.len()].clone());
        replies.push(Reply::approve());
        let model = Model::replying(replies);
        let run = repo.review().model(&model).run();
        if model.requests().len() > place {
            heard += 1;
            assert!(matches!(run.code, Some(1 | 3)), "sequence {sequence}:\n{}", run.everything());
        }
    }
    assert!(heard > SEQUENCES * 2 / 3, "only {heard} objections were asked for");
}

#[test]
fn a_withdrawn_objection_is_never_tolerated_but_can_be_waived() {
    let withdrawing = || Model::replying([Reply::text(objecting().replace('"', "'")), Reply::approve()]);
    let repo = Repo::with_change(TOLERANT);
    repo.review().model(&withdrawing()).run().inconclusive("model_parse_failure");
    let waive = ["--waive", "model_parse_failure", "--because", "read by a person"];
    repo.review().model(&withdrawing()).args(&waive).run().exits(0).decides("waived");
}

#[test]
fn a_repair_that_keeps_what_was_said_counts() {
    let repo = Repo::with_change("");
    let repaired = |first: &str, second| repo.review().model(&Model::replying([Reply::text(first), second])).run();
    repaired("Looks good to me.", Reply::approve()).passes();
    repaired(&approving().replace('"', "'"), Reply::approve()).passes();
    repaired(&objecting().replace('"', "'"), Reply::text(objecting())).blocks();
}

#[test]
fn talk_about_the_code_is_no_objection() {
    let repo = Repo::with_change("");
    let nit = json!({"file": CHANGED_FILE, "line": 2, "message": "A longer name would help"});
    let summary = "Adds three states (pending, approved, rejected).";
    for first in [
        look().with_text(r#"It now returns {"errors": ["name is required"]} on bad input. Let me check the callers."#),
        look().with_text("The diff sets `severity: critical` on the alert."),
        look().with_text("I can't approve without seeing the callers."),
        Reply::text(json!({"verdict": "approve", "summary": summary, "issues": [], "nits": [nit]})),
        Reply::text(format!("Severity: error? Reject? No.\n</think>\n{}", approving())),
    ] {
        repo.review().model(&Model::replying([first, Reply::approve()])).run().passes();
    }
}

#[test]
fn a_refutation_quotes_a_whole_line_of_other_code() {
    let guarded = "def pay(rate):\n    \"\"\"The rate is never zero.\"\"\"\n    # The rate was checked.\n    \
        require_positive(rate)\n    return 1 / rate\n";
    let repo = Repo::with_base(&[]);
    repo.write("pay.py", guarded).write("README.md", "Callers check the rate.\n").commit();
    let claim =
        json!({"file": "pay.py", "line": 5, "severity": "error", "message": "Zero", "quote": "return 1 / rate"});
    let refuted_by = |quote: &str| {
        let refutation = Reply::text(json!({"verdict": "refuted", "reason": "guarded", "quote": quote}));
        repo.review().model(&Model::replying([Reply::issues(std::slice::from_ref(&claim)), refutation])).run()
    };
    refuted_by("require_positive(rate)").passes();
    for quote in [
        "require_positive",
        "return 1 / rate",
        "# The rate was checked.",
        "\"\"\"The rate is never zero.\"\"\"",
        "Callers check the rate.",
    ] {
        refuted_by(quote).blocks();
    }
}
