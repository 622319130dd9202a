//! `assize report` on one record.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

pub const HOSTILE: &str = "\"'></td></pre></style><script>document.title='ran'</script><img src=x onerror=alert(1)>{{ 7*7 }}\u{202e}\u{200f}\u{1b}[2J";

fn report(repo: &Repo, record: &Value) -> Invocation {
    repo.assize(&["report", &repo.write_outside("saved.json", record.to_string())])
}

fn reviewed(repo: &Repo) -> Value {
    let model = Model::replying([
        Reply::call("read_file", json!({"path": CHANGED_FILE})).output_tokens(1200),
        Reply::issues(&[issue("error", "The first price is dropped.")]),
    ]);
    repo.review().model(&model).run().blocks().audit()
}

fn council(repo: &Repo, rationale: &str) -> Value {
    let vote = Reply::text(json!({"score": 0.9, "rationale": rationale, "cites": ["S1"]}));
    let model = Model::answering(move |_| vote.clone());
    let matter = repo.write_outside("matter.yml", "question: Ship it?\nsignals: [All tests pass.]\n");
    repo.assize(&["council", &matter, "--format", "json"]).model(&model).run().exits(0).json()
}

/// An audit with hostile text wherever a model, a path or the code can put it.
fn hostile(repo: &Repo) -> Value {
    let mut audit = reviewed(repo);
    audit["council"] = council(repo, HOSTILE);
    for pointer in [
        "/findings/0/message",
        "/findings/0/file",
        "/findings/0/rule",
        "/findings/0/excerpt/diff/0/text",
        "/coverage/reviewed/0",
        "/deliberation/calls/0/arguments",
        "/batches/0/outcome",
        "/council/votes/0/member",
        "/version",
    ] {
        *audit.pointer_mut(pointer).unwrap() = json!(HOSTILE);
    }
    audit["advice"]["summary"] = json!("No issues found.");
    audit
}

#[track_caller]
fn assert_inert(page: &str) {
    for part in ["<script", "<img", "\u{202e}", "\u{200f}", "\u{1b}", "No issues found"] {
        assert_lacks(page, part);
    }
    assert!(page.matches(r"{{ 7*7 }}\u{202e}\u{200f}\u{1b}[2J").count() >= 12, "{page}");
}

#[test]
fn the_page_gives_the_verdict_the_diff_and_the_budgets_from_the_record_alone() {
    let audit = reviewed(&Repo::with_change("deliberation: {max_rounds: 5}\n"));
    assert!(audit["batches"][0]["spent_tokens"].as_u64().unwrap() >= 1200);
    assert!(audit["batches"][0]["read_bytes"].as_u64().unwrap() > 0);
    let elsewhere = Repo::empty();
    let page = report(&elsewhere, &audit).run().exits(0).stdout;
    for part in ["<h1>Blocked by 1 finding.", "added hit", ADDED_LINE, "read_file", "<b>2</b> <span class=\"dim\">/ 5<"]
    {
        assert_has(&page, part);
    }
    assert_eq!(report(&elsewhere, &audit).args(&["-o", "page.html"]).run().exits(0).stdout, "");
    assert_eq!(fs::read_to_string(elsewhere.path("page.html")).unwrap(), page);
}

#[test]
fn the_recorded_diff_is_redacted_and_replays_for_uncommitted_work() {
    let before = format!("KEY = '{}'\na = 1\nb = 2\nc = 3\ngone = 4\n", token());
    let repo = Repo::with_base(&[("job.py", &before)]);
    repo.write("job.py", before.replace("b = 2", "b = 20\nb += 1").replace("gone = 4\n", ""));
    let found = json!({"file": "job.py", "line": 3, "severity": "error", "message": "Too big", "quote": "b = 20"});
    let model = Model::replying([Reply::issues(&[found])]);
    let audit = repo.assize(&["review"]).recorded().model(&model).run().blocks().audit();
    let diff = audit["findings"][0]["excerpt"]["diff"].as_array().unwrap();
    let numbers: Value = diff.iter().map(|line| json!([line["old"], line["new"]])).collect();
    assert_eq!(numbers, json!([[1, 1], [2, 2], [3, null], [null, 3], [null, 4], [4, 5], [5, null]]));
    assert_lacks(&audit.to_string(), &token());
    repo.write("job.py", &before);
    repo.assize(&["verify", &repo.write_outside("saved.json", audit.to_string())]).run().exits(0);
}

#[test]
fn a_record_without_diff_or_limits_is_shown_in_its_language() {
    let repo = Repo::with_change("");
    let mut audit = reviewed(&repo);
    audit["findings"][0]["excerpt"].as_object_mut().unwrap().remove("diff").unwrap();
    audit["deliberation"].as_object_mut().unwrap().remove("limits").unwrap();
    audit["language"] = json!("pt-BR");
    let page = report(&repo, &audit).run().exits(0).stdout;
    ["lang=\"pt-BR\"", "Cobertura", ADDED_LINE].iter().for_each(|part| assert_has(&page, part));
}

#[test]
fn councils_and_missions_have_pages() {
    let repo = Repo::with_change("");
    let page = report(&repo, &council(&repo, "Well tested.")).run().exits(0).stdout;
    ["<h1>GO: mean score 0.900", "contrarian", "Well tested."].iter().for_each(|part| assert_has(&page, part));
    repo.write("GOAL.md", "# Greet\n").write("plan.yml", "steps: [{name: greet, run: echo hello, tier: T1}]\n");
    let run = repo.assize(&["run", "--goal", "GOAL.md", "--plan", "plan.yml", "--offline", "--format", "json"]);
    let page = report(&repo, &run.stdin("n\n").run().json()).run().exits(0).stdout;
    ["Nothing ran", "<pre>echo hello</pre>", "pending"].iter().for_each(|part| assert_has(&page, part));
}

#[test]
fn a_refusal_writes_nothing_and_keeps_the_record() {
    let repo = Repo::with_change("");
    report(&repo, &json!({"a": 1})).args(&["-o", "page.html"]).run().refuses(&["saved.json", "format"]);
    assert!(!repo.path("page.html").exists());
    let record = repo.write_outside("kept.json", reviewed(&repo).to_string());
    repo.assize(&["report", &record, "-o", &record]).run().refuses(&["name the same file"]);
    repo.assize(&["verify", &record]).run().exits(0);
}

#[test]
fn hostile_text_stays_text() {
    let repo = Repo::with_change("");
    assert_inert(&report(&repo, &hostile(&repo)).run().exits(0).stdout);
}

/// The document as Chromium built it, and what Chromium logged.
pub fn browse(page: &str, flags: &[&str]) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    fs::write(&file, page).unwrap();
    let is_root = fs::metadata(&file).unwrap().uid() == 0;
    let output = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update", "--enable-logging=stderr"])
        .args(flags)
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .args(["--dump-dom", &format!("file://{}", file.display())])
        .output()
        .expect("chromium is not on PATH");
    let [dom, log] = [&output.stdout, &output.stderr].map(|bytes| assize_core::text::decode(bytes).into_owned());
    assert!(output.status.success(), "{log}");
    (dom, log)
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_accepts_the_style_and_runs_nothing() {
    let repo = Repo::with_change("");
    let page = report(&repo, &hostile(&repo)).run().exits(0).stdout;
    let (dom, log) = browse(&page, &[]);
    assert_inert(&dom);
    assert_lacks(&log, "Content Security Policy");
    // Were the escaping ever to fail, the policy would still hold.
    let (dom, log) = browse(&page.replace("</main>", "<script>document.title = 'ran'</script></main>"), &[]);
    assert_has(&dom, "<title>Blocked by");
    assert_has(&log, "Content Security Policy");
}
