//! `review --since`: findings stand until they are fixed, and only what is new is read.

use serde_json::{Value, json};

use crate::support::*;

pub const MESSAGE: &str = "The first price is left out of the total";
pub const GUARD: &str = "prices = [0, *prices]";

pub fn cart(lines: &str) -> String {
    format!("def cart_total(prices):\n    {lines}\n    return subtotal\n")
}

pub fn missing() -> Model {
    Model::finding(&[], None)
}

/// The line that mends the defect.
pub const FIX: &str = "subtotal = sum(prices[0:])";

/// A model that reports nothing, and as a verifier quotes the fix.
pub fn seeing_the_fix() -> Model {
    Model::finding(&[], Some(FIX))
}

/// A change that has been blocked once, and the finding's fingerprint.
pub fn blocked() -> (Repo, String) {
    let repo = Repo::with_change("");
    let audit = repo.review_again(&Model::finding(&[issue("error", MESSAGE)], None)).run().blocks().audit();
    (repo, audit["findings"][0]["fingerprint"].as_str().unwrap().to_owned())
}

pub fn outcomes(run: &Run) -> Vec<String> {
    let audit = run.audit();
    audit["carried"].as_array().unwrap().iter().map(|carried| carried["outcome"].as_str().unwrap().into()).collect()
}

fn verifies(repo: &Repo) {
    repo.assize(&["verify", &repo.last_record()]).run().exits(0);
}

#[test]
fn a_finding_follows_its_code_through_moves_renames_and_comments() {
    let (repo, fingerprint) = blocked();
    let moved = format!("import os\n\n\n{}", cart("subtotal  =  sum( prices[1:] )  # reviewed"));
    let steps: [&dyn Fn(); 4] = [
        &|| {},
        &|| _ = repo.write(CHANGED_FILE, &moved),
        &|| _ = repo.write(CHANGED_FILE, moved.replace('\n', "\r\n")),
        &|| _ = repo.git(&["mv", CHANGED_FILE, "shop/basket.py"]),
    ];
    for step in steps {
        step();
        let audit = repo.commit().review_again(&missing()).run().blocks().audit();
        assert_eq!(
            (&audit["findings"][0]["fingerprint"], &audit["carried"][0]["outcome"]),
            (&json!(fingerprint), &json!("standing"))
        );
        verifies(&repo);
    }
}

#[test]
fn a_fix_is_checked_by_the_model_and_its_revert_blocks_again() {
    let (repo, _) = blocked();
    repo.write(CHANGED_FILE, cart(FIX)).commit();
    repo.review_again(&Model::replying([Reply::error(400, "down")])).run().exits(3);
    let model = seeing_the_fix();
    assert_eq!(outcomes(&repo.review_again(&model).run().passes()), ["fixed"]);
    assert_has(&model.received_text(), MESSAGE);
    verifies(&repo);
    repo.write(CHANGED_FILE, cart(ADDED_LINE)).commit().review_again(&missing()).run().blocks();
}

#[test]
fn only_new_code_refutes_and_only_while_it_is_there() {
    let (repo, _) = blocked();
    repo.write("shop/tax.py", "RATE = 2\n").commit();
    repo.review_again(&Model::finding(&[], Some("return subtotal"))).run().blocks();
    repo.write(CHANGED_FILE, cart(&format!("{GUARD}\n    {ADDED_LINE}"))).commit();
    assert_eq!(outcomes(&repo.review_again(&Model::finding(&[], Some(GUARD))).run().passes()), ["refuted"]);
    verifies(&repo);
    repo.write(CHANGED_FILE, cart(ADDED_LINE)).commit().review_again(&missing()).run().blocks();
}

#[test]
fn a_waiver_follows_its_defect_and_no_other() {
    let (repo, fingerprint) = blocked();
    repo.review_again(&missing()).args(&["--waive", &fingerprint, "--because", "known"]).run().exits(0);
    let mut requoted = issue("error", "Skips an item");
    requoted["quote"] = format!("{ADDED_LINE}\n    return subtotal").into();
    repo.write(CHANGED_FILE, format!("TAX = 2\n{}", cart(ADDED_LINE))).commit();
    assert_eq!(
        repo.review_again(&Model::finding(&[requoted], None)).run().exits(0).audit()["gate"]["decision"],
        "waived"
    );

    repo.write(CHANGED_FILE, cart(&format!("{ADDED_LINE}\n    subtotal /= 0"))).commit();
    let beside = json!({"file": CHANGED_FILE, "line": 3, "severity": "error", "message": "Divides by zero", "quote": "subtotal /= 0"});
    repo.review_again(&Model::finding(&[beside], None)).run().blocks();
}

#[test]
fn a_file_is_read_again_only_if_it_or_what_it_depends_on_has_changed() {
    let repo = Repo::with_base(&[("rates.py", "def rate(day):\n    return 1\n")]);
    repo.write("bill.py", "from rates import rate\n\ndef bill(day):\n    return rate(day) * 7001\n");
    repo.write("other.py", "lonely = 7002\n").commit().review_again(&missing()).run().passes();
    let read_earlier = |flags: &[&str]| {
        let audit = repo.commit().review_again(&missing()).args(flags).run().passes().audit();
        audit.get("read_earlier").map(|paths| strings(paths).join(" ")).unwrap_or_default()
    };
    let model = missing();
    repo.commit().review_again(&model).run().passes();
    assert!(model.requests().is_empty());

    repo.write("rates.py", "def rate(day):\n    return None\n");
    assert_eq!(read_earlier(&[]), "other.py");
    verifies(&repo);
    for (path, content, join, expected) in [
        ("notes.py", "x = 1\n", "rebase", "bill.py other.py rates.py"),
        ("more.py", "y = 1\n", "merge", "bill.py other.py rates.py"),
    ] {
        repo.git(&["switch", "-q", "main"]);
        repo.write(path, content).commit().git(&["switch", "-q", "topic"]);
        repo.git(&[join, "-q", "main"]);
        assert_eq!(read_earlier(&[]), expected);
    }
    assert_eq!(read_earlier(&["--profiles", "security"]), "");
}

#[test]
fn what_was_not_read_conclusively_is_read_the_next_time() {
    let repo = Repo::with_change("");
    repo.review_again(&Model::replying([Reply::text("Hmm.")])).run().exits(1);
    let model = missing();
    repo.review_again(&model).run().passes();
    assert_has(&model.received_text(), ADDED_LINE);
}

#[test]
fn a_review_that_is_cut_short_or_has_no_model_hands_the_findings_on() {
    let (repo, _) = blocked();
    repo.review_again(&missing()).args(&["--timeout", "0.000001"]).run().exits(1);
    let last = repo.last_record();
    repo.assize(&["review", "--base", "main", "--since", &last]).recorded_at(&last).run().blocks();
    repo.review_again(&missing()).run().blocks();
}

#[test]
fn a_record_of_another_change_is_refused() {
    let (repo, _) = blocked();
    repo.git(&["switch", "-qc", "other", "main"]);
    repo.write("else.py", "x = 1\n").commit();
    repo.review().args(&["--since", &repo.last_record()]).run().refuses(&["another change"]);
}

#[test]
fn verify_notices_a_carried_finding_that_was_taken_out() {
    let (repo, _) = blocked();
    let mut audit = repo.commit().review_again(&missing()).run().blocks().audit();
    audit["carried"] = Value::Array(Vec::new());
    repo.assize(&["verify", &repo.write_outside("forged.json", audit.to_string())]).run().exits(3);
}

#[test]
fn the_output_tells_new_from_standing_and_fixed() {
    let (repo, _) = blocked();
    repo.write("key.py", "KEY = eval(request.args['key'])\n").commit().review_again(&missing()).run().blocks();
    repo.write("key.py", "KEY = None\n").write("run.py", "import os\nos.system(input())\n").commit();
    let found = json!({"file": "run.py", "line": 2, "severity": "error", "message": "Runs input", "quote": "os.system(input())"});
    let text =
        repo.review().args(&["--since", &repo.last_record()]).model(&Model::finding(&[found], None)).run().stdout;
    for part in [
        "1 standing, 1 fixed",
        "found earlier · blocking",
        "new · blocking",
        "Fixed\n  key.py",
        "Read earlier",
        "3 reviews",
    ] {
        assert_has(&text, part);
    }
}

#[test]
fn the_reason_of_an_exception_reaches_the_model() {
    let config =
        "exceptions:\n  - {rule: model/*, path: shop/**, reason: The first price is a deposit., expires: 2999-01-01}\n";
    let model = missing();
    Repo::with_change(config).review().model(&model).run().passes();
    assert_has(&model.received_text(), "The first price is a deposit.");
}

#[test]
fn wrapping_the_lines_around_a_finding_or_dropping_its_extension_fixes_nothing() {
    let wrapped = |call: &str| {
        format!(
            "#!/usr/bin/env python\ndef total(prices):\n    {call}\n    return send(\n        prices[1:],\n        tax)\n"
        )
    };
    let repo = Repo::with_base(&[("app.py", "name = 'shop'\n")]);
    let found = json!({"file": "t.py", "line": 5, "severity": "error", "message": MESSAGE, "quote": "prices[1:],"});
    repo.write("t.py", wrapped("log(prices, 1)")).commit().review_again(&Model::finding(&[found], None)).run().blocks();
    for text in [
        wrapped("log(prices,\n        1)"),
        wrapped("log(prices, 1)").replace("(\n        ", "(").replace(",\n       ", ","),
    ] {
        repo.write("t.py", text).commit().review_again(&missing()).run().blocks();
    }
    repo.git(&["mv", "t.py", "total"]);
    repo.commit().review_again(&missing()).run().blocks();
}

#[test]
fn another_report_on_the_same_lines_is_not_lost() {
    let (repo, _) = blocked();
    repo.write(CHANGED_FILE, format!("TAX = 2\n{}", cart(ADDED_LINE))).commit();
    let model = Model::finding(&[issue("error", "Crashes on a generator")], None);
    let message = repo.review_again(&model).run().blocks().audit()["findings"][0]["message"].to_string();
    assert!(message.contains(MESSAGE) && message.contains("generator"), "{message}");
}

#[test]
fn a_waiver_does_not_pass_to_a_new_copy_or_to_a_like_defect_far_away() {
    let again = |quote: &str, line: u32| {
        Model::finding(
            &[json!({"file": CHANGED_FILE, "line": line, "severity": "error", "message": MESSAGE, "quote": quote})],
            None,
        )
    };
    let copied = format!(
        "def other(prices):\n    {ADDED_LINE}\n    pay(subtotal)\n\n\n{}",
        cart(&format!("log()\n    {ADDED_LINE}"))
    );
    let far = format!("{}{}fee = sum(fees[1:])\n", cart("subtotal = sum(prices)"), "\n".repeat(20));
    for (text, model) in [(copied, again(ADDED_LINE, 2)), (far, again("fee = sum(fees[1:])", 24))] {
        let (repo, fingerprint) = blocked();
        repo.review_again(&missing()).args(&["--waive", &fingerprint, "--because", "known"]).run().exits(0);
        repo.write(CHANGED_FILE, text).commit().review_again(&model).run().blocks();
    }
}

#[test]
fn a_refutation_ends_when_its_guard_moves_away() {
    let (repo, _) = blocked();
    repo.write(CHANGED_FILE, cart(&format!("{GUARD}\n    {ADDED_LINE}"))).commit();
    repo.review_again(&Model::finding(&[], Some(GUARD))).run().passes();
    repo.write(CHANGED_FILE, cart(ADDED_LINE)).write("far.py", format!("def unused(prices):\n    {GUARD}\n")).commit();
    repo.review_again(&missing()).run().blocks();
}

#[test]
fn a_memory_that_has_lost_its_findings_is_set_aside() {
    let (repo, _) = blocked();
    let mut audit = repo.review_again(&missing()).run().blocks().audit();
    audit["memory"]["findings"] = json!([]);
    repo.write_outside("last.json", audit.to_string());
    assert_has(&repo.review_again(&missing()).run().blocks().audit()["notes"].to_string(), "does not match");
}

#[test]
fn renaming_a_module_or_editing_data_has_its_users_read_again() {
    let repo = Repo::with_base(&[("rates.py", "RATE = 1\n"), ("tax-rates.json", "{}\n")]);
    repo.write("bill.py", "import rates\n").write("load.py", "open('tax-rates.json')\n");
    repo.commit().review_again(&missing()).run().passes();
    repo.git(&["mv", "rates.py", "prices.py"]);
    let model = missing();
    repo.write("tax-rates.json", "[]\n").commit().review_again(&model).run().passes();
    for read in ["import rates", "open('tax-rates.json')"] {
        assert_has(&model.received_text(), read);
    }
}
