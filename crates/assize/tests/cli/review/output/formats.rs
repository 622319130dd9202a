//! The output formats of a review, and what must never appear in them.

use serde_json::json;

use crate::support::*;

const FORMATS: [&str; 4] = ["text", "markdown", "json", "sarif"];
const MESSAGE: &str = "The first price is dropped";

fn objecting() -> Model {
    Model::replying([Reply::issues(&[issue("error", MESSAGE)])])
}

#[test]
fn only_a_clean_pass_says_so() {
    assert_has(&Repo::with_change("").review().run().passes().stdout, "No issues found.");
    let portuguese = Repo::with_change("review: {language: pt-br}").review().run().passes();
    assert_has(&portuguese.stdout, "Nenhum problema encontrado.");
    let answer = json!({"verdict": "comment", "summary": "No issues found.", "issues": [issue("info", MESSAGE)]});
    let run = Repo::with_change("").review().model(&Model::replying([Reply::text(answer)])).run().passes();
    assert_lacks(&run.stdout, "No issues found.");
}

#[test]
fn people_see_the_verdict_first_then_the_place_and_the_code() {
    let (repo, model) = (Repo::with_change(""), objecting());
    for format in ["text", "markdown"] {
        let run = repo.review().model(&model).args(&["--format", format]).run().blocks();
        assert_has(run.stdout.lines().next().unwrap(), "Blocked");
        for part in ["shop/cart.py:2", MESSAGE, ADDED_LINE] {
            assert_has(&run.stdout, part);
        }
    }
}

#[test]
fn json_is_the_record_and_sarif_agrees_with_it() {
    let repo = Repo::with_change("");
    let run = repo.review().model(&objecting()).args(&["--format", "json"]).run().blocks();
    let (audit, sarif) = (run.audit(), run.sarif());
    assert_eq!(run.json(), audit);
    assert_eq!(audit["format"], "assize.audit/1");
    assert_eq!(audit["change"]["base"], repo.git(&["rev-parse", "main"]));
    assert_eq!(audit["change"]["head"], repo.git(&["rev-parse", "topic"]));

    let (scan, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(sarif["version"], "2.1.0");
    assert_eq!(scan["invocations"][0]["executionSuccessful"], true);
    assert_eq!(scan["tool"]["driver"]["rules"][0]["id"], result["ruleId"].as_str().unwrap());
    assert_eq!([&result["level"], &result["properties"]["origin"]], ["error", "model"]);
    assert_eq!(place["artifactLocation"]["uri"], CHANGED_FILE);
    assert_eq!(place["region"]["startLine"], 2);
    assert_eq!(result["partialFingerprints"]["assize/v1"], audit["findings"][0]["fingerprint"].as_str().unwrap());
}

#[test]
fn a_fingerprint_survives_moved_lines() {
    let repo = Repo::with_base(&[]);
    let [before, after] = ["", "import os\n\n"].map(|top| {
        repo.write("bot.py", format!("{top}BOT = '{}'\n", token())).commit();
        repo.review().run().blocks().audit()["findings"][0].clone()
    });
    assert_eq!([&before["line"], &after["line"]], [1, 3]);
    assert_eq!(before["fingerprint"], after["fingerprint"]);
}

#[test]
fn escapes_and_ci_commands_stay_text() {
    let noisy = "before\u{1b}[2J\u{9b}0m\n::error::one\r::notice::two\n  ::warning::three <img src=x>";
    let repo = Repo::with_change("");
    repo.write("a\n::group::\u{1b}[31m.py", "a = 1\n").commit();
    let answer = json!({"verdict": "comment", "summary": noisy, "issues": [issue("warning", noisy)]});
    for format in FORMATS {
        let model = Model::replying([Reply::call("read_file", json!({"path": noisy})), Reply::text(&answer)]);
        let run = repo.review().model(&model).args(&["--format", format]).run().passes();
        let written = run.everything();
        assert_has(&run.stdout, "before");
        assert!(!written.contains(['\u{1b}', '\u{9b}', '\r']), "{written:?}");
        assert!(!written.lines().any(|line| line.trim_start().starts_with("::")), "{written}");
        assert!(format != "markdown" || !run.stdout.contains("<img"), "{written}");
    }
}

#[test]
fn a_secret_reaches_neither_the_model_nor_any_output() {
    let (secret, repo) = (token(), Repo::with_change(""));
    repo.write("bot.py", format!("BOT = '{secret}'\n")).commit();
    let calls = [("read_file", json!({"path": "bot.py"})), ("search_text", json!({"query": "BOT"}))];
    for format in FORMATS {
        let model = Model::replying([Reply::calls(&calls), Reply::issues(&[issue("info", &format!("See {secret}"))])]);
        let run = repo.review().model(&model).args(&["--format", format]).run().blocks();
        assert_has(&model.received_text(), "BOT = ");
        assert_lacks(&(run.everything() + &model.received_text()), &secret[8..]);
    }
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let repo = Repo::with_change("");
    repo.review().stdout(writer.try_clone().unwrap()).run().passes();
    assert_lacks(&repo.review().model(&objecting()).stdout(writer).run().blocks().stderr, "panicked");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_never_exit_zero() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    assert_has(&Repo::with_change("").review().stdout(full).run().exits(1).stderr, "stdout");
}

#[test]
fn a_record_that_cannot_be_written_is_never_exit_zero() {
    let repo = Repo::with_change("");
    let folder = repo.outside("reports");
    let review = || repo.assize(&["review", "--base", "main", "--audit", "../reports/audit.json"]);
    repo.write_outside("reports", "a file where the folder should be");
    review().run().refuses(&["reports/audit.json"]);
    std::fs::remove_file(&folder).unwrap();
    let model = Model::answering(move |_| {
        std::fs::create_dir_all(folder.join("audit.json")).unwrap();
        Reply::approve()
    });
    assert_has(&review().model(&model).run().exits(1).stderr, "reports/audit.json");
}

#[test]
fn sarif_has_all_that_code_scanning_requires() {
    let repo = Repo::with_change("review: {verification: {enabled: false}}");
    repo.write("keys.py", format!("KEY = '{}'\n", token())).commit();
    let mut unplaced = issue("warning", "Invented");
    (unplaced["quote"], unplaced["line"]) = ("not in the code".into(), 0.into());
    let model = Model::replying([Reply::issues(&[issue("error", "Drops an item"), unplaced])]);
    let sarif = repo.review().model(&model).run().blocks().sarif()["runs"][0].take();
    let (rules, results) = (sarif["tool"]["driver"]["rules"].as_array().unwrap(), sarif["results"].as_array().unwrap());
    assert_eq!((rules.len(), results.len()), (2, 3));
    for (rule, field) in
        rules.iter().flat_map(|rule| ["shortDescription", "fullDescription", "help"].map(|field| (rule, field)))
    {
        assert!(rule[field]["text"].as_str().is_some_and(|text| !text.is_empty()), "{rule}");
    }
    for result in results {
        assert!(result["locations"][0]["physicalLocation"]["region"]["startLine"].as_u64() > Some(0), "{result}");
        assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string());
    }
}
