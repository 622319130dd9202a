//! Locating a model's findings by their quotes, and verifying the findings that would block.

use serde_json::{Value, json};

use crate::support::*;

const BEFORE: &str = "def pay(user, sum):\n    check(user)\n    log(sum)\n    send(sum)\n";
const AFTER: &str = "def pay(user, sum):\n    log(sum)\n    fee = sum / rate\n    send(sum)\n    log(sum)\n";

fn repo() -> Repo {
    let repo = Repo::with_base(&[("pay.py", BEFORE), ("shop.py", "def buy():\n    pay(me, 5)\n")]);
    repo.git(&["switch", "-q", "-C", "topic"]);
    repo.write("pay.py", AFTER).commit();
    repo
}

fn claim(file: &str, line: u32, quote: &str) -> Value {
    json!({"file": file, "line": line, "severity": "error", "message": "It breaks", "quote": quote})
}

fn place_of(issue: Value) -> String {
    let finding =
        repo().review().model(&Model::replying([Reply::issues(&[issue])])).run().blocks().audit()["findings"][0].take();
    format!("{}:{} {}", finding["file"].as_str().unwrap(), finding["line"], finding["side"].as_str().unwrap())
}

#[test]
fn the_quote_decides_the_place() {
    assert_eq!(place_of(claim("pay.py", 90, "3 +  fee=sum/rate")), "pay.py:3 new");
    assert_eq!(place_of(claim("wrong.py", 1, "fee = sum / rate")), "pay.py:3 new");
    assert_eq!(place_of(claim("b/pay.py", 6, "log(sum)")), "pay.py:5 new");
    assert_eq!(place_of(claim("pay.py", 1, "log(sum)")), "pay.py:2 new");
    assert_eq!(place_of(claim("pay.py", 4, "-    check(user)")), "pay.py:2 old");
    assert_eq!(place_of(claim("shop.py", 1, "pay(me, 5)")), "shop.py:2 new");
}

#[test]
fn a_fix_becomes_whole_lines() {
    let mut issue = claim("pay.py", 3, "sum / rate");
    issue["fix"] = json!("sum / max(rate, 1)");
    let run = repo().review().model(&Model::replying([Reply::issues(&[issue])])).run().blocks();
    assert_eq!(run.audit()["findings"][0]["fix"], "    fee = sum / max(rate, 1)");
}

#[test]
fn an_unplaced_objection_can_be_mended_but_not_withdrawn() {
    let invented = || Reply::issues(&[claim("pay.py", 2, "refund(user)")]);
    repo()
        .review()
        .model(&Model::replying([invented(), Reply::issues(&[claim("pay.py", 2, "send(sum)")])]))
        .run()
        .blocks();
    repo().review().model(&Model::replying([invented(), Reply::approve()])).run().inconclusive("unanchored_finding");
}

#[test]
fn only_a_refutation_that_quotes_present_code_clears_a_finding() {
    let refuting = |quote: &str| Reply::text(json!({"verdict": "refuted", "reason": "guarded", "quote": quote}));
    let after = |verdict: Reply| {
        repo().review().model(&Model::replying([Reply::issues(&[claim("pay.py", 3, "sum / rate")]), verdict])).run()
    };
    assert_eq!(after(refuting("def pay(user, sum):")).passes().audit()["findings"][0]["status"], "refuted");
    let doubt = Reply::text(json!({"verdict": "uncertain", "quote": "send(sum)"}));
    for verdict in [
        refuting("if rate:"),
        refuting("check(user)"),
        refuting(")"),
        refuting("send(sum)").with_finish_reason("length"),
        doubt,
        Reply::error(401, "no"),
    ] {
        after(verdict).blocks();
    }
}

#[test]
fn findings_beyond_the_verifiers_calls_stand() {
    let repo = repo();
    let config = repo.write_outside("one.yml", "review: {verification: {max_calls: 1}}\n");
    let issues = Reply::issues(&[claim("pay.py", 3, "sum / rate"), claim("pay.py", 4, "send(sum)")]);
    let model = Model::replying([issues, Reply::text(json!({"verdict": "refuted", "quote": "def pay(user, sum):"}))]);
    repo.review().model(&model).args(&["--config", &config]).run().blocks();
    assert_eq!(model.requests().len(), 2);
}
