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
fn the_gitlab_report_gives_the_reason() {
    let run = Repo::with_change("")
        .assize(&["review", "--base", "main", "--format", "gitlab"])
        .model(&minor())
        .run()
        .exits(0);
    assert_has(&run.stdout, "lowered to a warning: a failure, on a rare trigger · Only an empty cart has none.");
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

#[test]
fn earlier_doubt_and_a_graver_word_in_any_shape_are_not_taken_back() {
    let said_first = [
        json!({"verdict": "uncertain"}),
        json!({"verdict": "confirmed", "harm": ["data"]}),
        json!({"verdict": "confirmed", "harm": "failure, security"}),
    ];
    for first in said_first {
        let model = Model::answering(move |request| match (request.is_verification(), request.tool_results().len()) {
            (false, _) => Reply::issues(&[issue("error", MESSAGE)]),
            (true, 0) => Reply::call("read_file", json!({"path": CHANGED_FILE})).with_text(&first.to_string()),
            (true, _) => Reply::text(confirmed("rare", "slight")),
        });
        Repo::with_change("").review().model(&model).run().blocks();
    }
}

#[test]
fn the_verifier_weighs_every_report_that_was_merged() {
    let model = Model::answering(|request| {
        if !request.is_verification() {
            return Reply::issues(&[
                issue("error", MESSAGE),
                issue("error", "The first price is left out, and erased."),
            ]);
        }
        Reply::text(confirmed("rare", if request.text().contains("and erased") { "data" } else { "failure" }))
    });
    let audit = Repo::with_change("").review().model(&model).run().blocks().audit();
    assert_eq!(audit["findings"].as_array().unwrap().len(), 1);
}

fn division(last_line: &str) -> String {
    format!("def halve(x):\n    return x / 0\n\n\ndef other():\n    {last_line}\n")
}

fn by_zero() -> Value {
    json!({"file": "app.py", "line": 2, "severity": "error", "message": "It divides by zero.", "quote": "return x / 0"})
}

fn with_lowered_division() -> Repo {
    let repo = Repo::with_base(&[("app.py", &division("return 1").replace("/ 0", "/ 2"))]);
    repo.write("app.py", division("return 1")).commit();
    repo.review_again(&weighing(by_zero(), confirmed("rare", "failure"))).run().passes();
    repo
}

#[test]
fn the_same_report_on_the_same_code_is_not_weighed_again() {
    let repo = with_lowered_division();
    let model = weighing(by_zero(), confirmed("common", "failure"));
    repo.write("app.py", division("return 11")).commit().review_again(&model).run().passes();
    assert!(!model.requests().iter().any(Request::is_verification));
    repo.assize(&["verify", &repo.last_record()]).run().exits(0);
}

#[test]
fn a_new_caller_has_a_lowered_finding_weighed_again() {
    let doubt = json!({"verdict": "uncertain"});
    for (answer, code) in [(confirmed("common", "failure"), 3), (confirmed("rare", "failure"), 0), (doubt, 0)] {
        let repo = with_lowered_division();
        let model = Model::answering(
            move |request| {
                if request.is_verification() { Reply::text(&answer) } else { Reply::issues(&[]) }
            },
        );
        repo.write("main.py", "from app import halve\n\n\ndef main():\n    print(halve(4))\n").commit();
        let run = repo.review_again(&model).run().exits(code);
        assert_eq!(run.audit()["findings"][0]["severity"], if code == 0 { "warning" } else { "error" });
        repo.assize(&["verify", &repo.last_record()]).run().exits(0);
    }
}

#[test]
fn a_reply_that_shows_graver_harm_makes_a_lowered_finding_block() {
    let doubt = json!({"verdict": "uncertain"});
    for (answer, code) in [(confirmed("rare", "security"), 3), (doubt, 0)] {
        let repo = Repo::with_change("");
        let forge = Forge::start(&repo, "nothing");
        let review = |model: &Model| forge.review(&repo, model).env("ASSIZE_STATE_KEY", "a-key-that-signs-the-state");
        review(&minor()).run().passes();
        forge.reply(CHANGED_FILE, 2, "Anyone can get an item for free.");
        let model = weighing(issue("error", MESSAGE), answer);
        review(&model).run().exits(code);
        assert!(model.requests().iter().any(Request::is_verification));
    }
}
