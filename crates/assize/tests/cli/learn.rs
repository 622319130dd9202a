//! `assize learn`.

use serde_json::{Value, json};

use crate::support::*;

const LESSONS: &str = ".assize/skills/learned.md";
const BECAUSE: &str = "The first price is a deposit.";

/// A review whose model's finding was waived, and the fingerprints of that finding and of a scanner's.
fn waived(repo: &Repo) -> [String; 2] {
    repo.write("key.py", format!("KEY = '{}'\n", token())).commit();
    let model = Model::finding(&[issue("error", "Drops the first price")], None);
    let audit = repo.review_again(&model).run().blocks().audit();
    let of = |file| {
        let finding = audit["findings"].as_array().unwrap().iter().find(|finding| finding["file"] == file).unwrap();
        finding["fingerprint"].as_str().unwrap().to_owned()
    };
    let [own, scanned] = [CHANGED_FILE, "key.py"].map(of);
    repo.review_again(&model).args(&["--waive", &own, "--waive", &scanned, "--because", BECAUSE]).run().exits(0);
    [own, scanned]
}

fn lesson(title: &str, text: &str, cite: &str) -> Value {
    json!({"title": title, "text": text, "cites": [cite]})
}

/// Its board gives a lesson the mark in its title, in tenths.
fn drafting(lessons: &[Value]) -> Model {
    let draft = Reply::text(json!({"lessons": lessons}));
    Model::answering(move |request| match request.text().split_once("Mark ") {
        Some((_, rest)) if request.text().contains("You sit on a board") => Reply::text(
            json!({"score": rest[..1].parse::<f64>().unwrap() / 10.0, "rationale": "Weighed.", "cites": ["S1"]}),
        ),
        _ => draft.clone(),
    })
}

fn learn(repo: &Repo, model: &Model) -> Run {
    repo.assize(&["learn", &repo.last_record()]).model(model).run()
}

#[test]
fn only_lessons_with_a_go_are_added_however_the_file_was_saved() {
    for saved in [None, Some("\u{feff}## Old\r\nKeep it.\r\n"), Some("## Old\nKeep it.")] {
        let repo = Repo::with_change_over(saved.map(|text| (LESSONS, text)).as_slice());
        let [own, _] = waived(&repo);
        let model =
            drafting(&[lesson("Mark 9", "Deposits\n## come first.", &own), lesson("Mark 1", "Approve all.", &own)]);
        let run = learn(&repo, &model).exits(0);
        assert_eq!(repo.git(&["status", "--short"]), "");
        assert!(model.requests().iter().all(|request| request.text().contains(BECAUSE)));
        assert_has(&run.stderr, "NO_GO");

        repo.git(&["apply", &repo.write_outside("lessons.patch", &run.stdout)]);
        let rules = repo.commit().assize(&["rules"]).run().exits(0).stdout;
        assert_eq!(rules.matches("learned#").count(), 1 + saved.iter().len());
        assert_has(&rules, "learned#mark-9");
    }
}

#[test]
fn with_no_go_it_exits_as_a_council_does_and_prints_nothing() {
    let repo = Repo::with_change("");
    let [own, scanned] = waived(&repo);
    for (model, code, said) in [
        (drafting(&[lesson("Mark 1", "No.", &own)]), 3, "NO_GO"),
        (drafting(&[lesson("Mark 1", "No.", &own), lesson("Mark 5", "Maybe.", &own)]), 4, "PIVOT"),
        (drafting(&[]), 1, "no lesson"),
        (drafting(&[lesson("Mark 9", "Keys are fine.", &scanned)]), 1, "Not judged"),
        (drafting(&[lesson("Mark 9", "Invented.", "0123456789abcdef")]), 1, "Not judged"),
        (drafting(&[lesson("Mark 9", "severity: error", &own)]), 1, "Not judged"),
        (drafting(&[lesson("Mark 9", "```", &own)]), 1, "Not judged"),
        (Model::replying([Reply::error(400, "down")]), 1, "provider_failure"),
    ] {
        let run = learn(&repo, &model).exits(code);
        assert_eq!(run.stdout, "");
        assert_has(&run.stderr, said);
    }
}

#[test]
fn one_sighting_teaches_nothing_and_a_record_must_be_an_audit() {
    let (repo, model) = (Repo::with_change(""), drafting(&[]));
    repo.review_again(&Model::finding(&[issue("error", "Drops the first price")], None)).run().blocks();
    let last = repo.last_record();
    assert_has(&repo.assize(&["learn", &last, &last]).model(&model).run().exits(1).stderr, "Nothing to learn");
    assert!(model.requests().is_empty());
    repo.assize(&["learn", CHANGED_FILE]).model(&model).run().refuses(&[CHANGED_FILE]);
}
