//! `assize eval`.

use serde_json::{Value, json};

use crate::support::{CHANGED_FILE, Invocation, Model, Reply, Repo, assert_has, assert_lacks, issue};

fn comment(valid: bool, path: &str, line: u32) -> Value {
    json!({"valid": valid, "path": path, "side": "right", "from_line": line, "to_line": line, "note": "A defect"})
}

fn case(repo: &Repo, comments: &[Value]) -> Value {
    let [base, head] = ["main", "topic"].map(|name| repo.git(&["rev-parse", name]));
    json!({"repository": "acme/shop", "pull": 7, "base": base, "head": head, "comments": comments})
}

fn labelled(repo: &Repo) -> Value {
    case(repo, &[comment(true, CHANGED_FILE, 2)])
}

fn with(mut case: Value, key: &str, value: &str) -> Value {
    case[key] = value.into();
    case
}

fn eval_text(repo: &Repo, text: &str) -> Invocation {
    repo.assize(&["eval", &repo.write_outside("cases.jsonl", text)])
}

fn eval(repo: &Repo, cases: &[Value]) -> Invocation {
    eval_text(repo, &cases.iter().map(|case| format!("{case}\n")).collect::<String>())
}

/// Reports `issues`, and as the verifier gives `verdict` on each.
fn reviewer(issues: &[Value], verdict: &str) -> Model {
    let issues = issues.to_vec();
    let check = json!({"verdict": verdict, "reason": "The code shows it", "quote": "return subtotal"});
    Model::answering(move |request| match request.text().contains("refuted") {
        true => Reply::text(&check),
        false => Reply::issues(&issues),
    })
}

fn counts(score: &Value) -> [u64; 3] {
    ["labels", "predictions", "matched"].map(|key| score[key].as_u64().unwrap())
}

#[test]
fn findings_are_matched_one_to_one_against_valid_comments() {
    let repo = Repo::with_change("");
    let twice = case(&repo, &[comment(true, CHANGED_FILE, 2), comment(true, CHANGED_FILE, 3)]);
    let elsewhere = case(&repo, &[comment(false, CHANGED_FILE, 2), comment(true, CHANGED_FILE, 6)]);
    let model = reviewer(&[issue("error", "The first price is dropped")], "confirmed");
    let cases = [twice, elsewhere];
    let record = eval(&repo, &cases).args(&["--format", "json"]).model(&model).run().exits(0).json();
    assert_eq!([counts(&record["cases"][0]), counts(&record["cases"][1])], [[2, 1, 1], [1, 1, 0]]);
    let total = &record["total"];
    assert_eq!(["precision", "recall", "f1"].map(|key| total[key].as_f64().unwrap()), [0.5, 1.0 / 3.0, 0.4]);
    assert_eq!([&total["blocks"], &total["false_blocks"]], [2, 1]);
    assert_eq!(record["cases"][1]["missed"][0]["line"], 6);

    let text = eval(&repo, &cases).model(&model).run().exits(0).stdout;
    assert_has(&text, "Measured 2 cases. Precision 0.500, recall 0.333, F1 0.400.");
    assert_has(&text, "acme/shop#7  false block");
}

#[test]
fn refuted_and_unverified_findings_are_not_predictions() {
    let repo = Repo::with_change("");
    let invented = with(issue("warning", "This is not in the code"), "quote", "total = nothing(at, all)");
    let model = reviewer(&[issue("error", "The first price is dropped"), invented], "refuted");
    let record = eval(&repo, &[labelled(&repo)]).args(&["--format", "json"]).model(&model).run().exits(0).json();
    assert_eq!(counts(&record["total"]), [1, 0, 0]);
    assert_eq!(record["total"]["precision"], Value::Null);
}

#[test]
fn one_cap_covers_all_cases_and_an_inconclusive_case_misses_its_labels() {
    let repo = Repo::with_change("gate: {inconclusive: warn}");
    let model = Model::replying([Reply::issues(&[issue("warning", "A price is dropped")]).output_tokens(1000)]);
    let run = eval(&repo, &vec![labelled(&repo); 3]).args(&["--max-cost", "2.5", "--no-cache", "--format", "json"]);
    let run = run.env("ASSIZE_PRICE_INPUT", "0").env("ASSIZE_PRICE_OUTPUT", "1000");
    let record = run.env("ASSIZE_MAX_OUTPUT_TOKENS", "1000").model(&model).run().exits(1).json();
    assert_eq!(model.requests().len(), 2);
    assert_eq!(record["cases"][2]["reasons"], json!(["cost_limit"]));
    assert_eq!(counts(&record["total"]), [3, 2, 2]);
    assert_eq!(record["total"]["usage"]["cost_usd"], 2.0);
}

#[test]
fn a_repository_is_found_by_path_or_under_repos() {
    let (repo, model) = (Repo::with_change(""), Model::approving());
    for clone in ["../clones/acme/shop", "../clones/store"] {
        repo.git(&["clone", "-q", "--bare", ".", clone]);
    }
    repo.write_outside("home/config.yml", "review: {language: pt-BR}");
    let cases = ["acme/shop", "acme/store", "repo", "../repo"].map(|name| with(labelled(&repo), "repository", name));
    let run = eval(&repo, &cases).dir(repo.outside("home")).args(&["--repos", "../clones", "--config", "config.yml"]);
    assert_has(&run.model(&model).run().exits(0).stdout, "4 casos medidos. Precisão -, revocação 0.000");
}

#[test]
fn what_is_missing_is_refused_before_any_call() {
    let (repo, model) = (Repo::with_change(""), Model::approving());
    let good = labelled(&repo);
    let unfetched = with(good.clone(), "head", &"1".repeat(40));
    let refuses = |bad: Value, parts: &[&str]| eval(&repo, &[good.clone(), bad]).model(&model).run().refuses(parts);
    refuses(unfetched.clone(), &["cases.jsonl:2", "git clone https://github.com/acme/shop repos/acme/shop"]);
    refuses(with(unfetched.clone(), "repository", "repo"), &["cases.jsonl:2", "has no commit", "fetch origin"]);
    refuses(with(with(good.clone(), "base", "main"), "head", "topic"), &["no clone of acme/shop"]);
    refuses(with(unfetched, "repository", "my shop"), &["git clone URL 'my shop'"]);
    eval(&repo, &[good]).run().refuses(&["none is configured", "ASSIZE_MODEL"]);
    assert!(model.requests().is_empty());
}

#[test]
fn a_bad_line_is_refused_by_its_number() {
    let (repo, model) = (Repo::with_change(""), Model::approving());
    let good = labelled(&repo).to_string();
    for (bad, cause) in [
        ("{".to_owned(), "one whole case"),
        (good.replace("\"head\"", "\"tip\""), "`head`"),
        (good.replace("right", "rihgt"), "rihgt"),
        (good.replace("\"to_line\":2", "\"to_line\":1"), "before its from_line"),
    ] {
        eval_text(&repo, &format!("{good}\n\n{bad}\n")).model(&model).run().refuses(&["cases.jsonl:3", cause]);
    }
    eval_text(&repo, "\n").model(&model).run().refuses(&["no case"]);
    assert!(model.requests().is_empty());
}

#[test]
fn a_saved_file_is_read_up_to_the_limit_and_a_scripted_model_is_labelled() {
    let repo = Repo::with_change("");
    let (good, absent) = (labelled(&repo), with(labelled(&repo), "head", "gone"));
    let saved = format!("\u{feff}{}\r\n\r\n{absent}\r\n", good.to_string().replace("right", "RIGHT"));
    let fixture = json!({"default": {"verdict": "comment", "issues": [issue("warning", "A price is dropped")]}});
    let text = eval_text(&repo, &saved).args(&["--limit", "1"]).fixture(&fixture).run().exits(0).stdout;
    assert_has(&text, "Measured 1 case. Precision 1.000, recall 1.000, F1 1.000. (Scripted model");
    assert_lacks(&text, "Not measured");
}
