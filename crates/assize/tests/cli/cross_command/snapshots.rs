//! Each output format, whole. After a change that is meant, `INSTA_UPDATE=always` writes them anew.

use serde_json::json;

use crate::support::*;

/// What differs from run to run, and the style sheet, which the browser tests cover.
const VARYING: [(&str, &str); 8] = [
    (r"(?s)<style>.*?</style>", "<style>…</style>"),
    (r"sha256-[A-Za-z0-9+/=&#;]+", "[hash]"),
    (r"\b([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{12}|[0-9a-f]{7,8})\b", "[hash]"),
    (r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?(\.\d+)?Z?)?", "[time]"),
    (r#"(_ms": )\d+"#, "${1}0"),
    (r"\b\d+(\.\d+)? m?s\b", "[duration]"),
    (r"\b0\.\d+\.\d+\b", "[version]"),
    (r"(?m)[ \t]+$", ""),
];

#[track_caller]
fn snapshot(name: &str, output: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_filters(VARYING.to_vec());
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, output));
}

/// A defect that the model finds, a warning of a rule, and a file that nothing can read.
fn review(repo: &Repo) -> Invocation {
    let mut defect = issue("error", "The first price is left out of the total.");
    defect["fix"] = json!("subtotal = sum(prices)");
    let confirmed = json!({"verdict": "confirmed", "reason": "The slice starts at 1."});
    let cases = [json!({"prompt_contains": "left out of the total", "response": confirmed})];
    let answer = json!({"verdict": "request_changes", "summary": "The total is wrong.", "issues": [defect]});
    repo.assize(&["review", "--base", "main"]).fixture(&json!({"cases": cases, "default": answer}))
}

fn shop() -> Repo {
    let repo = Repo::with_change("");
    repo.write("shop/debug.py", "breakpoint()\n").write("shop/rates.bin", [0, 1, 2, 3, 4, 0xff]).commit();
    repo
}

#[test]
fn a_review_in_each_format() {
    let repo = shop();
    for format in ["text", "json", "markdown", "sarif", "github", "gitlab"] {
        snapshot(&format!("review-{format}"), &review(&repo).args(&["--format", format]).run().exits(3).stdout);
    }
}

#[test]
fn the_pages_of_one_record_and_of_many() {
    let repo = shop();
    let mut audit = review(&repo).args(&["--format", "json"]).run().exits(3).json();
    let records = ["02", "03"].map(|day| {
        audit["subject"]["time"] = json!(format!("2026-03-{day}T10:00:00Z"));
        repo.write_outside(&format!("{day}.json"), audit.to_string())
    });
    snapshot("report-html", &repo.assize(&["report", &records[0]]).run().exits(0).stdout);
    snapshot("overview-html", &repo.assize(&["report", &records[0], &records[1]]).run().exits(0).stdout);
}

#[test]
fn a_council_in_each_format() {
    let repo = Repo::empty();
    repo.write("question.yml", "question: Ship on Friday?\nsignals: [All tests pass., The rollback is untried.]\n");
    let vote = json!({"score": 0.5, "rationale": "Not without a way back.", "cites": ["S2"], "conditions": ["Try the rollback."]});
    for format in ["text", "json", "markdown"] {
        let council = repo.assize(&["council", "question.yml", "--format", format]).fixture(&json!({"default": vote}));
        snapshot(&format!("council-{format}"), &council.run().exits(4).stdout);
    }
}

#[test]
fn a_pack_in_each_format() {
    let repo = Repo::with_change("");
    for format in ["json", "markdown"] {
        let pack = repo.assize(&["context-pack", "shop", "--brief", "Check the total", "--format", format]);
        snapshot(&format!("pack-{format}"), &pack.run().exits(0).stdout);
    }
}
