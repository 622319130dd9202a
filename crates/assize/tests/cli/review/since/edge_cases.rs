//! The edges of `review --since`: which finding is which, what is read again, and which record belongs to the change.

use serde_json::{Value, json};

use super::basics::{FIX, GUARD, MESSAGE, blocked, cart, missing, outcomes, seeing_the_fix};
use crate::support::*;

const OTHER_WORDS: &str = "Crashes on a generator";

pub fn at(line: u32, quote: &str, message: &str) -> Value {
    json!({"file": CHANGED_FILE, "line": line, "severity": "error", "message": message, "quote": quote})
}

fn reporting(issue: Value) -> Model {
    Model::finding(&[issue], None)
}

fn waived() -> Repo {
    let (repo, fingerprint) = blocked();
    repo.review_again(&missing()).args(&["--waive", &fingerprint, "--because", "known"]).run().exits(0);
    repo
}

/// Edits the changed file below its function, so that it is read again.
fn touched(repo: &Repo) -> &Repo {
    let text = std::fs::read_to_string(repo.path(CHANGED_FILE)).unwrap();
    repo.write(CHANGED_FILE, format!("{text}LENGTH = {}\n", text.len())).commit()
}

fn severities(run: &Run) -> Vec<String> {
    let audit = run.audit();
    audit["findings"].as_array().unwrap().iter().map(|found| found["severity"].as_str().unwrap().into()).collect()
}

fn move_the_base(repo: &Repo, path: &str, content: &str) {
    repo.git(&["switch", "-q", "main"]);
    repo.write(path, content).commit().git(&["rebase", "-q", "main", "topic"]);
}

#[test]
fn a_record_that_cannot_be_opened_is_no_first_review() {
    let repo = Repo::with_change("");
    let below_a_file = repo.write_outside("file", "") + "/last.json";
    repo.review().args(&["--since", &below_a_file]).run().refuses(&["last.json"]);
}

#[test]
fn a_record_belongs_to_the_same_work_and_to_no_other() {
    let rewritten = cart("subtotal = sum(prices[2:])");
    let start_again = |repo: &Repo, branch: &str, path: &str, content: &str| {
        repo.git(&["switch", "-qC", branch, "main"]);
        repo.write(path, content).git(&["add", "."]);
        repo.git(&["commit", "-qm", "Again"]);
    };
    type Edit<'a> = &'a dyn Fn(&Repo);
    let cases: [(Edit<'_>, i32); 8] = [
        (&|repo| start_again(repo, "topic", CHANGED_FILE, &rewritten), 3),
        (&|repo| start_again(repo, "topic", "moved.py", &cart(ADDED_LINE)), 3),
        (&|repo| start_again(repo, "topic", "else.py", "x = 1\n"), 2),
        (&|repo| start_again(repo, "other", CHANGED_FILE, &cart(ADDED_LINE)), 3),
        (&|repo| start_again(repo, "other", CHANGED_FILE, &rewritten), 2),
        (&|repo| _ = repo.git(&["switch", "-qc", "renamed"]), 3),
        (&|repo| _ = repo.git(&["reset", "-q", "--hard", "main"]), 0),
        (
            &|repo| {
                repo.git(&["branch", "-f", "main", "topic"]);
                start_again(repo, "next", "else.py", "x = 1\n");
            },
            2,
        ),
    ];
    for (number, (change, code)) in cases.into_iter().enumerate() {
        let (repo, _) = blocked();
        change(&repo);
        assert_eq!(repo.review_again(&missing()).run().code, Some(code), "case {number}");
    }
}

#[test]
fn an_amend_that_renames_the_only_file_is_the_same_change() {
    let repo = Repo::with_base(&[("app.py", "name = 'site'\n")]);
    repo.write("first.py", "x = 1\n").commit().review_again(&missing()).run().passes();
    repo.git(&["mv", "first.py", "second.py"]);
    repo.git(&["commit", "-q", "--amend", "--no-edit"]);
    let model = missing();
    repo.review_again(&model).run().passes();
    assert_has(&model.received_text(), "second.py");
}

#[test]
fn a_record_of_another_repository_is_refused_though_it_names_the_same_file() {
    let (other, _) = blocked();
    let repo = Repo::with_base(&[("app.py", "name = 'site'\n")]);
    repo.write(CHANGED_FILE, "x = 1\n").commit();
    repo.review().args(&["--since", &other.last_record()]).run().refuses(&["another change"]);
}

#[test]
fn a_lesser_finding_lasts_until_its_file_is_read_and_may_become_grave() {
    let repo = Repo::with_change("");
    let warning = || reporting(issue("warning", MESSAGE));
    repo.review_again(&warning()).run().exits(0);
    repo.write("else.py", "x = 1\n").commit();
    assert_eq!(severities(&repo.review_again(&missing()).run()), ["warning"]);
    assert!(severities(&touched(&repo).review_again(&missing()).run()).is_empty());

    touched(&repo).review_again(&warning()).run().exits(0);
    let run = touched(&repo).review_again(&reporting(issue("error", MESSAGE))).run().blocks();
    assert_eq!((severities(&run), outcomes(&run)), (vec!["error".into()], vec!["standing".into()]));
}

#[test]
fn a_finding_that_is_copied_still_stands() {
    let (repo, _) = blocked();
    repo.write(CHANGED_FILE, cart(&format!("log()\n    {ADDED_LINE}\n    log()")).repeat(3)).commit();
    repo.review_again(&missing()).run().blocks();
}

#[test]
fn a_finding_on_an_old_line_stands_as_long_as_its_file_is_changed() {
    let repo = Repo::with_change("");
    repo.review_again(&reporting(at(3, "return subtotal", MESSAGE))).run().blocks();
    touched(&repo).review_again(&missing()).run().blocks();
    repo.git(&["checkout", "main", "--", CHANGED_FILE]);
    repo.write("else.py", "x = 1\n").commit().review_again(&missing()).run().passes();
}

#[test]
fn a_finding_in_a_caller_stands_though_the_caller_never_changes() {
    let repo = Repo::with_change("");
    let mut found = at(4, "return cart_total(order)", MESSAGE);
    found["file"] = "shop/checkout.py".into();
    found["evidence"] = json!([{"file": CHANGED_FILE, "quote": ADDED_LINE}]);
    repo.review_again(&reporting(found)).run().blocks();
    repo.write("shop/checkout.py", std::fs::read_to_string(repo.path("shop/checkout.py")).unwrap() + "TAX = 1\n");
    repo.commit().review_again(&missing()).run().blocks();
    repo.git(&["checkout", "main", "--", "shop/checkout.py"]);
    repo.commit().review_again(&missing()).run().blocks();

    // With its evidence gone, any code may refute it.
    repo.write(CHANGED_FILE, cart("subtotal = sum(prices[0:])")).commit();
    repo.review_again(&Model::finding(&[], Some("def pay(order):"))).run().passes();
}

#[test]
fn a_waiver_covers_no_other_place_and_no_later_code() {
    let later = format!("{}fee = sum(fees[1:])\n", cart(ADDED_LINE));
    let mut in_two_places = issue("error", MESSAGE);
    in_two_places["places"] = json!([{"file": CHANGED_FILE, "quote": "fee = sum(fees[1:])"}]);
    let longer = cart(&format!("{ADDED_LINE}\n    subtotal /= 0"));
    for (text, found) in
        [(later, in_two_places), (longer, at(2, &format!("{ADDED_LINE}\n    subtotal /= 0"), OTHER_WORDS))]
    {
        let repo = waived();
        repo.write(CHANGED_FILE, text).commit().review_again(&reporting(found)).run().blocks();
    }
}

#[test]
fn a_waiver_covers_no_wide_report_in_other_words() {
    let body = format!("{ADDED_LINE}\n    a = 1\n    b = 2\n    c = 3\n    d = 4");
    for (message, code) in [(OTHER_WORDS, 3), (MESSAGE, 0), ("The first price is left out of the sum", 0)] {
        let repo = Repo::with_change("");
        repo.write(CHANGED_FILE, cart(&body)).commit();
        let audit = repo.review_again(&reporting(issue("error", MESSAGE))).run().blocks().audit();
        let waive = ["--waive", audit["findings"][0]["fingerprint"].as_str().unwrap(), "--because", "known"];
        touched(&repo).review_again(&reporting(at(2, &body, message))).args(&waive).run().exits(code);
    }
}

#[test]
fn an_edited_defect_needs_a_new_waiver() {
    let edited = "subtotal = sum(prices[2:])";
    for model in [reporting(at(2, edited, MESSAGE)), reporting(at(2, edited, OTHER_WORDS)), missing()] {
        let repo = waived();
        repo.write(CHANGED_FILE, cart(edited)).commit();
        let audit = repo.review_again(&model).run().blocks().audit();
        let waive = ["--waive", audit["findings"][0]["fingerprint"].as_str().unwrap(), "--because", "still known"];
        repo.review_again(&missing()).args(&waive).run().exits(0);
        repo.review_again(&missing()).run().exits(0);
    }
    let (repo, mut elsewhere) = (waived(), at(2, edited, MESSAGE));
    elsewhere["file"] = "else.py".into();
    repo.write(CHANGED_FILE, cart("subtotal = sum(prices[0:])")).write("else.py", cart(edited)).commit();
    repo.review_again(&reporting(elsewhere)).run().blocks();
}

#[test]
fn an_edited_defect_that_is_reported_again_stands_and_another_is_new() {
    let (edited, far) = ("subtotal = sum(prices[2:])", "fee = 1 / 0");
    for (found, count) in [(at(2, edited, OTHER_WORDS), 1), (at(24, far, MESSAGE), 1), (at(24, far, OTHER_WORDS), 2)] {
        let (repo, _) = blocked();
        repo.write(CHANGED_FILE, format!("{}{}{far}\n", cart(edited), "\n".repeat(20))).commit();
        let run = repo.review_again(&reporting(found)).run().blocks();
        assert_eq!((outcomes(&run), severities(&run).len()), (vec!["standing".into()], count));
    }
}

#[test]
fn a_refutation_lasts_and_speaks_for_no_other_defect() {
    let refuted = || {
        let (repo, _) = blocked();
        repo.write(CHANGED_FILE, cart(&format!("{GUARD}\n    {ADDED_LINE}"))).commit();
        repo.review_again(&Model::finding(&[], Some(GUARD))).run().passes();
        repo
    };
    let repo = refuted();
    for _ in 0..2 {
        touched(&repo).review_again(&reporting(at(3, ADDED_LINE, MESSAGE))).run().passes();
    }
    touched(&repo).review_again(&reporting(at(3, ADDED_LINE, OTHER_WORDS))).run().blocks();

    let (repo, mut in_two_places) = (refuted(), at(3, ADDED_LINE, MESSAGE));
    in_two_places["places"] = json!([{"file": "else.py", "quote": "fee = sum(fees[1:])"}]);
    repo.write("else.py", "fee = sum(fees[1:])\n");
    touched(&repo).review_again(&reporting(in_two_places)).run().blocks();
}

#[test]
fn code_that_a_verifier_has_seen_is_no_longer_new() {
    let (repo, _) = blocked();
    let caller = format!("def pay(prices):\n    {GUARD}\n    return cart_total(prices)\n");
    repo.write("guard.py", &caller).commit();
    let model = missing();
    repo.review_again(&model).run().blocks();
    assert_has(&model.requests().iter().find(|request| request.is_verification()).unwrap().text(), GUARD);
    let idle = missing();
    repo.commit().review_again(&idle).run().blocks();
    assert!(idle.requests().is_empty());
    repo.write("guard.py", caller.replace("    return", "    log(prices)\n    return")).commit();
    repo.review_again(&Model::finding(&[], Some(GUARD))).run().blocks();
}

#[test]
fn a_fix_is_counted_once_and_asked_about_once() {
    let (repo, _) = blocked();
    repo.write(CHANGED_FILE, cart(FIX)).commit().review_again(&seeing_the_fix()).run().passes();
    let model = missing();
    assert!(repo.commit().review_again(&model).run().passes().audit()["carried"].as_array().is_none_or(Vec::is_empty));
    assert!(model.requests().is_empty());
}

#[test]
fn a_file_is_read_again_if_the_base_changes_what_it_uses() {
    let repo = Repo::with_base(&[("rates.py", "def rate(day):\n    return 1\n")]);
    repo.write("bill.py", "from rates import rate\n\ndef bill(day):\n    return rate(day) * 7001\n").commit();
    repo.review_again(&missing()).run().passes();
    move_the_base(&repo, "rates.py", "def rate(day):\n    return None\n");
    let model = missing();
    repo.review_again(&model).run().passes();
    assert_has(&model.received_text(), "rate(day) * 7001");
}

#[test]
fn an_objection_with_no_place_is_not_taken_for_an_earlier_finding() {
    let repo = waived();
    let run = touched(&repo).review_again(&reporting(at(2, "this is not in the file", MESSAGE))).run();
    assert_eq!(run.exits(1).reasons(), ["unanchored_finding"]);
}

#[test]
fn a_scanner_that_a_model_once_asked_for_runs_again() {
    let repo = Repo::with_semgrep(false, "");
    repo.fake_semgrep(&[2]);
    repo.review_again(&Model::replying([Reply::call("scanner_semgrep", json!({})), Reply::approve()])).run().blocks();
    repo.commit().review_again(&missing()).run().blocks();
}

#[test]
fn a_scanners_finding_is_fixed_only_by_a_review_that_finished() {
    let repo = Repo::with_change("");
    repo.write("a.py", "eval(x)\n").commit().review_again(&missing()).run().exits(0);
    repo.write("a.py", "x = 1\n").write("tool.bin", b"\0\x01\x02\x03");
    assert!(
        repo.commit().review_again(&missing()).run().exits(1).audit()["carried"].as_array().is_none_or(Vec::is_empty)
    );
    repo.git(&["rm", "-q", "tool.bin"]);
    repo.write("b.py", "eval(y)\n").commit();
    assert_eq!(outcomes(&repo.review_again(&missing()).run().exits(0)), ["fixed"]);
}

#[test]
fn once_its_guard_is_gone_old_code_cannot_refute_a_finding() {
    let (repo, _) = blocked();
    repo.write(CHANGED_FILE, cart(&format!("{GUARD}\n    {ADDED_LINE}"))).commit();
    repo.review_again(&Model::finding(&[], Some(GUARD))).run().passes();
    repo.write(CHANGED_FILE, cart(ADDED_LINE)).commit();
    repo.review_again(&Model::finding(&[], Some("def cart_total(prices):"))).run().blocks();
}

#[test]
fn a_place_that_is_reported_later_has_to_be_fixed_too() {
    let ((repo, _), mut in_two_places) = (blocked(), issue("error", MESSAGE));
    in_two_places["places"] = json!([{"file": "else.py", "quote": "fee = sum(fees[1:])"}]);
    repo.write("else.py", "fee = sum(fees[1:])\n");
    touched(&repo).review_again(&reporting(in_two_places)).run().blocks();
    repo.write(CHANGED_FILE, cart(FIX)).commit().review_again(&missing()).run().blocks();
}

#[test]
fn running_again_from_a_record_with_no_memory_gives_no_second_hearing() {
    let (repo, _) = blocked();
    let mut audit = repo.review_again(&missing()).run().blocks().audit();
    audit["memory"].take();
    repo.write_outside("last.json", audit.to_string());
    repo.review_again(&Model::finding(&[], Some("def cart_total(prices):"))).run().blocks();
}
