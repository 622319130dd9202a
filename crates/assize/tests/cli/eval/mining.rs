//! `assize eval --mine`.

use serde_json::{Value, json};

use crate::support::*;

fn commit(repo: &Repo, path: &str, content: &str, subject: &str) -> String {
    repo.write(path, content).commit().git(&["commit", "-q", "--amend", "-m", subject]);
    repo.git(&["rev-parse", "HEAD"])
}

/// A history, the commit in it that lasted, and the one that a fix rewrote after its file had moved and grown.
fn history() -> (Repo, String, String) {
    let half = |lead: &str, divisor: u32| format!("{lead}def half(value):\n    return value / {divisor}\n");
    let repo = Repo::with_base(&[("app.py", &half("", 2))]);
    let lasted = commit(&repo, "sound.py", "# Twice\ndef double(value):\n    return value * 2\n", "Add double");
    commit(&repo, "replaced.py", "limit = first()\n", "Add a limit");
    let cause = commit(&repo, "app.py", &half("", 0), "Speed up half");
    repo.git(&["mv", "app.py", "maths.py"]);
    commit(&repo, "replaced.py", "limit = second()\n", "Fix a typo");
    commit(&repo, "maths.py", &half("# Sums\n\n", 0), "Explain");
    commit(&repo, "sound.py", "# Two times\ndef double(value):\n\treturn value * 2\n", "Fix the layout");
    commit(&repo, "maths.py", &half("# Sums\n\n", 2), "fix(maths): crash in half");
    (repo, lasted, cause)
}

fn cases(run: &Run) -> Vec<Value> {
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_regression_is_labelled_with_the_lines_as_it_wrote_them() {
    let (repo, lasted, cause) = history();
    let run = repo.assize(&["eval", "--mine"]).run().exits(0);
    assert_has(&run.stderr, "noisy");
    let cases = cases(&run);
    let label = &cases[0]["comments"][0];
    assert_eq!(
        json!([cases[0]["head"], label["path"], label["from_line"], label["to_line"]]),
        json!([cause, "app.py", 2, 2])
    );
    let kinds: Vec<Value> = cases.iter().map(|case| json!([case["mined"], case["subject"]])).collect();
    assert_eq!(
        json!(kinds),
        json!([["regression", "Speed up half"], ["lasting", "Fix a typo"], ["lasting", "Add double"]])
    );
    assert_eq!(json!([cases[2]["head"], cases[2]["comments"]]), json!([lasted, []]));
}

#[test]
fn eval_counts_the_blocks_of_each_kind() {
    let (repo, ..) = history();
    let file = repo.write_outside("cases.jsonl", repo.assize(&["eval", "--mine"]).run().exits(0).stdout);
    let model = Model::answering(|request| match request.text().contains("+    return value / 0") {
        true => {
            Reply::issues(&[json!({"file": "app.py", "severity": "error", "message": "Zero", "quote": "value / 0"})])
        }
        false => Reply::approve(),
    });
    let run = repo.assize(&["eval", &file]).dir(repo.outside("")).model(&model).run().exits(0);
    ["1 of 1 blocked, 1 with a finding", "0 of 2 blocked", "noisy"]
        .iter()
        .for_each(|part| assert_has(&run.stdout, part));
    let total = &repo.assize(&["eval", &file, "--format", "json"]).model(&model).run().exits(0).json()["total"];
    assert_eq!(total["regressions"], json!({"cases": 1, "blocked": 1, "named": 1}));
}

#[test]
fn a_short_or_shallow_history_gives_what_it_has() {
    assert_eq!(Repo::with_base(&[("a.py", "a = 1\n")]).assize(&["eval", "--mine"]).run().exits(0).stdout, "");
    Repo::empty().assize(&["eval", "--mine"]).run().refuses(&["no commit"]);
    let (repo, ..) = history();
    let (source, clone) = (format!("file://{}", repo.path("").display()), repo.outside("clone"));
    repo.git(&["clone", "-q", "--depth=3", &source, clone.to_str().unwrap()]);
    assert_eq!(cases(&repo.assize(&["eval", "--mine"]).dir(&clone).run().exits(0)), [0; 0]);
    assert_eq!(cases(&repo.assize(&["eval", "--mine", "--limit", "1"]).run().exits(0)).len(), 2);
    repo.assize(&["eval", "--mine", "cases.jsonl"]).run().exits(2);
}
