//! The verifier weighs a confirmed finding, and code decides whether it blocks.

use serde_json::{Value, json};

use crate::support::*;

const MESSAGE: &str = "The first price is left out.";

fn confirmed(reach: &str, harm: &str) -> Value {
    json!({"verdict": "confirmed", "reason": "Only an empty cart has none.", "reach": reach, "harm": harm, "quote": ""})
}

fn weighing(issue: Value, answer: impl ToString) -> Model {
    let answer = Reply::text(answer);
    Model::answering(move |request| {
        if request.is_verification() { answer.clone() } else { Reply::issues(std::slice::from_ref(&issue)) }
    })
}

fn minor() -> Model {
    weighing(issue("error", MESSAGE), confirmed("rare", "failure"))
}

#[test]
fn only_slight_harm_and_a_rare_failure_become_warnings() {
    let uncertain = json!({"verdict": "uncertain", "reach": "rare", "harm": "slight"});
    let cases = [
        (confirmed("rare", "failure"), 0),
        (confirmed("Common", " SLIGHT"), 0),
        (confirmed("common", "failure"), 3),
        (confirmed("rare", "data"), 3),
        (confirmed("rare", "security"), 3),
        (confirmed("", "slight"), 3),
        (confirmed("rare", "slight|security"), 3),
        (uncertain, 3),
    ];
    for (answer, code) in cases {
        let repo = Repo::with_change("");
        let run = repo.review_again(&weighing(issue("error", MESSAGE), &answer)).run().exits(code);
        assert_eq!(run.audit()["findings"][0]["severity"], if code == 0 { "warning" } else { "error" }, "{answer}");
        repo.assize(&["verify", &repo.last_record()]).run().exits(0);
    }
}

#[test]
fn the_record_and_the_output_give_the_reason() {
    let run = Repo::with_change("").review().model(&minor()).run().passes();
    let finding = &run.audit()["findings"][0];
    assert_eq!((&finding["lowered_from"], &finding["verification"]["reach"]), (&json!("error"), &json!("rare")));
    assert_has(&run.stdout, "Only an empty cart has none.");
    assert_has(
        &run.stdout.split_whitespace().collect::<Vec<_>>().join(" "),
        "lowered to a warning: a failure, on a rare trigger",
    );
}

#[test]
fn a_team_can_keep_it_blocking() {
    Repo::with_change("gate: {fail_on: warning}").review().model(&minor()).run().blocks();

    let mut cited = issue("warning", MESSAGE);
    cited["rule"] = "money#sums".into();
    for (floor, code) in [("error", 3), ("warning", 0)] {
        let skill = format!("## Sums\nseverity: {floor}\nAdd every price.\n");
        let repo = Repo::with_change_over(&[(".assize/skills/money.md", &skill)]);
        repo.review().model(&weighing(cited.clone(), confirmed("rare", "slight"))).run().exits(code);
    }
}

#[test]
fn a_graver_word_in_the_same_conversation_is_not_taken_back() {
    let model = Model::answering(|request| match (request.is_verification(), request.tool_results().len()) {
        (false, _) => Reply::issues(&[issue("error", MESSAGE)]),
        (true, 0) => {
            Reply::call("read_file", json!({"path": CHANGED_FILE})).with_text(&confirmed("rare", "data").to_string())
        }
        (true, _) => Reply::text(confirmed("rare", "slight")),
    });
    Repo::with_change("").review().model(&model).run().blocks();
}

#[test]
fn a_finding_that_has_blocked_is_not_lowered_by_another_push() {
    let repo = Repo::with_change("");
    repo.review_again(&weighing(issue("error", MESSAGE), confirmed("common", "failure"))).run().blocks();
    let text = std::fs::read_to_string(repo.path(CHANGED_FILE)).unwrap();
    let model = minor();
    repo.write(CHANGED_FILE, text.replace(ADDED_LINE, &format!("{ADDED_LINE}\n    log(subtotal)"))).commit();
    repo.review_again(&model).run().blocks();
    assert!(model.requests().iter().any(Request::is_verification));
}

#[test]
fn a_lowered_finding_stays_a_warning_on_the_next_push() {
    let repo = Repo::with_change("");
    repo.review_again(&minor()).run().passes();
    let run = repo.write("notes.md", "Words.\n").commit().review_again(&Model::approving()).run().passes();
    assert_eq!(run.audit()["findings"][0]["lowered_from"], "error");
    repo.assize(&["verify", &repo.last_record()]).run().exits(0);
}

#[test]
fn the_most_harmful_finding_comes_first() {
    let repo = Repo::with_base(&[("app.py", "name = 'shop'\n")]);
    let harms = ["slight", "failure", "data", "security"];
    for (index, harm) in harms.iter().enumerate() {
        repo.write(&format!("{index}.py"), format!("kind = 'HARM_{harm}'\n"));
    }
    let model = Model::answering(move |request| {
        let found = |(index, harm)| json!({"file": format!("{index}.py"), "line": 1, "severity": "error", "message": format!("It is {harm}.")});
        match harms.iter().find(|harm| request.is_verification() && request.text().contains(&format!("It is {harm}.")))
        {
            Some(harm) => Reply::text(confirmed("common", harm)),
            None => Reply::issues(&harms.iter().enumerate().map(found).collect::<Vec<_>>()),
        }
    });
    let audit = repo.commit().review().model(&model).run().blocks().audit();
    let files: Vec<&Value> = audit["findings"].as_array().unwrap().iter().map(|finding| &finding["file"]).collect();
    assert_eq!(files, ["3.py", "2.py", "1.py", "0.py"]);
}
