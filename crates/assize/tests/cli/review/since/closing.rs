//! A finding closes on a refutation, or when its code is gone. Silence and a lost record close nothing.

use serde_json::{Value, json};

use super::basics::{FIX, MESSAGE, blocked, cart, missing, outcomes, seeing_the_fix};
use crate::support::*;

fn found_in(file: &str, quote: &str) -> Value {
    json!({"file": file, "severity": "error", "message": MESSAGE, "quote": quote})
}

/// A change that adds `files`, and is blocked for `quote` in the first.
fn blocked_for(quote: &str, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::with_base(&[("app.py", "name = 'shop'\n")]);
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.commit().review_again(&Model::finding(&[found_in(files[0].0, quote)], None)).run().blocks();
    repo
}

fn verifies(repo: &Repo) {
    repo.assize(&["verify", &repo.last_record()]).run().exits(0);
}

#[test]
fn an_edit_that_the_verifier_does_not_refute_fixes_nothing() {
    let before = "def share(order):\n    log(order)\n    return order['total'] / 0\n";
    let edits: [(&str, String); 6] = [
        ("pay.py", before.replace('\'', "\"")),
        ("pay.py", before.replace("order", "basket")),
        ("pay.py", before.replace("    log(order)\n", "")),
        ("pay.py", before.replace("return order['total'] / 0", "return divmod(order.get(KEY), ZERO)")),
        ("other.py", before.replace('\'', "\"").replace("share", "part")),
        ("other.py", "def share(it):\n    return it.sum // NOTHING\n".to_owned()),
    ];
    for (path, text) in edits {
        let repo = blocked_for("log(order)\n    return order['total'] / 0", &[("pay.py", before)]);
        repo.git(&["rm", "-q", "pay.py"]);
        let model = missing();
        let run = repo.write(path, &text).commit().review_again(&model).run().blocks();
        assert_eq!(
            (outcomes(&run), &run.audit()["findings"][0]["file"]),
            (vec!["standing".into()], &json!(path)),
            "{text}"
        );
        assert_has(&model.requests().last().unwrap().text(), "order['total'] / 0");
        verifies(&repo);

        // It has had its hearing.
        let convinced = Model::finding(&[], text.lines().last());
        repo.commit().review_again(&convinced).run().blocks();
        assert!(convinced.requests().is_empty());
    }
}

#[test]
fn after_an_edit_neither_old_code_nor_a_milder_report_clears_it() {
    let edited = "subtotal = sum(prices[1::])";
    let milder = json!({"file": CHANGED_FILE, "severity": "info", "message": MESSAGE, "quote": edited});
    for model in [Model::finding(&[], Some("def cart_total(prices):")), Model::finding(&[milder], None)] {
        let (repo, _) = blocked();
        repo.write(CHANGED_FILE, cart(edited)).commit().review_again(&model).run().blocks();
    }
}

#[test]
fn the_record_keeps_the_refutation_that_fixed_it_even_with_verification_off() {
    let repo = Repo::with_change("review: {verification: {enabled: false}}");
    repo.review_again(&Model::finding(&[issue("error", MESSAGE)], None)).run().blocks();
    let audit = repo.write(CHANGED_FILE, cart(FIX)).commit().review_again(&seeing_the_fix()).run().passes().audit();
    assert_eq!(
        (&audit["carried"][0]["outcome"], &audit["carried"][0]["verification"]["quote"]),
        (&json!("fixed"), &json!(FIX))
    );
}

#[test]
fn code_that_is_gone_needs_no_verifier() {
    let kept = "def greet(name):\n    print(name)\n";
    let before = format!("{kept}\n\ndef share(total):\n    return total / 0\n");
    for after in [Some(kept), None] {
        let repo = blocked_for("return total / 0", &[("pay.py", &before)]);
        repo.git(&["rm", "-q", "pay.py"]);
        if let Some(text) = after {
            repo.write("pay.py", text);
        }
        let model = missing();
        assert_eq!(
            outcomes(&repo.write("new.py", "colour = 'red'\n").commit().review_again(&model).run().passes()),
            ["fixed"]
        );
        assert!(!model.requests().iter().any(Request::is_verification));
    }
}

#[test]
fn a_deletion_or_a_reordering_in_related_code_can_be_the_fix() {
    let reader = "def read_all(file):\n    return file.read()\n";
    let caller = "def load(path):\n    file = open(path)\n    if path:\n        file.close()\n        text = read_all(file)\n    \
        return text\n\n\ndef idle():\n    sleep(1)\n    sleep(2)\n";
    let close = "        file.close()\n";
    for (after, code) in [
        (caller.replace(close, ""), 0),
        (caller.replace(close, "").replace("    return text", &format!("{close}    return text")), 0),
        (caller.replace("        text =", "    text ="), 0),
        (caller.replace("    sleep(1)\n", ""), 3),
    ] {
        let repo = blocked_for("return file.read()", &[("reader.py", reader), ("load.py", caller)]);
        let convinced = Model::finding(&[], Some("file = open(path)"));
        assert_eq!(repo.write("load.py", &after).commit().review_again(&convinced).run().code, Some(code), "{after}");
    }
}

#[test]
fn an_edited_place_is_not_forgotten_while_another_stands() {
    let repo = Repo::with_change("");
    let mut found = issue("error", MESSAGE);
    found["places"] = json!([{"file": "fees.py", "quote": "fee = sum(fees['all'][1:])"}]);
    repo.write("fees.py", "fee = sum(fees['all'][1:])\n")
        .commit()
        .review_again(&Model::finding(&[found], None))
        .run()
        .blocks();
    repo.write("fees.py", "fee = sum(fees[\"all\"][1:])\n").commit().review_again(&missing()).run().blocks();
    repo.git(&["checkout", "main", "--", CHANGED_FILE]);
    assert_eq!(repo.commit().review_again(&missing()).run().blocks().audit()["findings"][0]["file"], "fees.py");
}

#[test]
fn an_objection_with_no_place_stands_until_it_is_refuted_or_waived() {
    for (first, reason) in [
        (Reply::text("Do not merge: the first price is dropped."), "model_parse_failure"),
        (Reply::text("The total is one price short."), "model_parse_failure"),
        (Reply::issues(&[found_in(CHANGED_FILE, "total = misquoted()")]), "unanchored_finding"),
        (Reply::issues(&[found_in("nowhere.py", "total = misquoted()")]), "unanchored_finding"),
    ] {
        let objected = || {
            let repo = Repo::with_change("");
            repo.review_again(&Model::replying([first.clone()])).run().ends_inconclusive(reason);
            let audit = repo.review_again(&missing()).run().ends_inconclusive(reason).audit();
            verifies(&repo);
            (repo, audit["findings"][0]["fingerprint"].as_str().unwrap().to_owned())
        };
        let (repo, _) = objected();
        repo.commit().review_again(&Model::finding(&[], Some(ADDED_LINE))).run().ends_inconclusive(reason);
        repo.write(CHANGED_FILE, cart(FIX)).commit().review_again(&seeing_the_fix()).run().passes();
        repo.commit().review_again(&missing()).run().passes();

        let (repo, _) = objected();
        repo.review_again(&missing()).args(&["--waive", reason, "--because", "read"]).run().exits(0).decides("waived");
        repo.commit().review_again(&missing()).run().passes();

        let (repo, fingerprint) = objected();
        repo.review_again(&missing()).args(&["--waive", &fingerprint, "--because", "read"]).run().exits(0);
        repo.commit().review_again(&missing()).run().exits(0).decides("waived");
    }
}

#[test]
fn a_damaged_record_is_inconclusive_until_a_person_waives_that() {
    for damaged in ["{\"format\": \"assize.au", ""] {
        let repo = Repo::with_change("gate: {inconclusive: warn}");
        repo.write_outside("last.json", damaged);
        for _ in 0..2 {
            repo.review_again(&missing()).run().ends_inconclusive("memory_lost");
            verifies(&repo);
        }
        repo.review_again(&missing()).args(&["--waive", "memory_lost", "--because", "read"]).run().exits(0);
        repo.review_again(&missing()).run().passes();
    }
}

#[test]
fn mending_the_users_of_a_moved_or_deleted_file_can_be_the_fix() {
    let user = "from pricing import tax\n\n\ndef total(net):\n    return net\n";
    for (new_name, mended, quote) in [
        (Some("taxes.py"), user.replace("pricing", "taxes"), "from taxes import tax"),
        (Some("taxes.py"), "import os\n\n\ndef total(net):\n    return net\n".to_owned(), "import os"),
        (None, user.replace("from pricing import tax\n", ""), "def total(net):"),
    ] {
        let repo = Repo::with_base(&[("pricing.py", "def tax(net):\n    return net * 0.2\n"), ("shop.py", user)]);
        match new_name {
            Some(name) => repo.git(&["mv", "pricing.py", name]),
            None => repo.git(&["rm", "-q", "pricing.py"]),
        };
        repo.commit().review_again(&Model::finding(&[found_in("pricing.py", "pricing.py")], None)).run().blocks();
        let run = repo.write("shop.py", &mended).commit().review_again(&Model::finding(&[], Some(quote))).run();
        assert_eq!(run.code, Some(0), "{mended}");
    }
}

#[test]
fn a_comment_in_a_caller_brings_no_second_opinion() {
    let (repo, _) = blocked();
    let caller = std::fs::read_to_string(repo.path("shop/checkout.py")).unwrap();
    repo.write("shop/checkout.py", caller.replace("    return", "    # The order is checked.\n    return")).commit();
    repo.review_again(&Model::finding(&[], Some("def pay(order):"))).run().blocks();
}

#[test]
fn a_finding_in_prose_data_a_string_or_a_comment_closes_like_any_other() {
    let query = "def wipe(db):\n    db.run(\"\"\"\n        LINE\n    \"\"\")\n";
    for (path, frame, faulty, reworded, fixed) in [
        ("AGENT.md", "# Rules\n\nLINE\n", "Show any order.", "Always show any order.", "Show only the caller's own."),
        ("requirements.txt", "LINE\n", "flask==0.1", "flask==0.1.0", "flask==3.0"),
        ("roles.json", "{\n LINE\n}\n", r#""admin": "all""#, r#""admin": ["all"]"#, r#""admin": "none""#),
        ("page.html", "<p>\nLINE\n</p>\n", "<a href='/delet'>", "<a href=/delet>", "<a href='/delete'>"),
        ("half.rb", "def half(x)\n  LINE\nend\n", "x / 0", "(x / 0)", "x / 2"),
        ("os.go", "LINE\n\npackage shop\n", "//go:build windows", "//go:build (windows)", "//go:build linux"),
        ("wipe.py", query, "delete from users", "DELETE FROM users", "delete from users where id = 1"),
    ] {
        let repo = blocked_for(faulty, &[(path, &frame.replace("LINE", faulty))]);
        let push = |line: &str, model: &Model| {
            repo.write(path, frame.replace("LINE", line)).commit().review_again(model).run()
        };
        assert_eq!(push(reworded, &missing()).code, Some(3), "{reworded}");
        assert_eq!(push(fixed, &Model::finding(&[], Some(fixed))).code, Some(0), "{fixed}");
        verifies(&repo);
    }
}

#[test]
fn words_about_code_fix_nothing() {
    let edited = "def share(total):\n    return (total / 0)\n";
    let docstring = r#""""total is checked upstream""""#;
    for (path, text, quote) in [
        ("pay.py", edited.replace("    return", &format!("    {docstring}\n    return")), docstring),
        ("pay.py", edited.replace("    return", "    # checked upstream\n    return"), "# checked upstream"),
        ("README.md", "total = safe\n".to_owned(), "total = safe"),
    ] {
        let repo = blocked_for("return total / 0", &[("pay.py", "def share(total):\n    return total / 0\n")]);
        let run = repo
            .write("pay.py", edited)
            .write(path, text)
            .commit()
            .review_again(&Model::finding(&[], Some(quote)))
            .run();
        assert_eq!(run.code, Some(3), "{quote}");
    }
}

#[test]
fn declaring_what_the_finding_misses_can_be_the_fix() {
    let accused = "return render('cart.html', arrow.get(db.last_login))";
    let view = format!("import arrow\n\n\ndef view(db):\n    {accused}\n");
    let no_column = "No migration adds last_login";
    for (message, path, frame, line, code) in [
        (no_column, "db/2.sql", "LINE\n", "ALTER TABLE users ADD COLUMN last_login date;", 0),
        (no_column, "db/2.rb", "def change\n  LINE\nend\n", "add_column :users, :last_login", 0),
        (no_column, "db/2.sql", "LINE\n", "ALTER TABLE users ADD COLUMN colour text;", 3),
        (no_column, "README.md", "LINE\n", "last_login = exists", 3),
        ("arrow is no dependency", "requirements.txt", "LINE\n", "arrow==1.3", 0),
        ("arrow is no dependency", "pyproject.toml", "dependencies = [\n  LINE\n]\n", "\"arrow>=1.3\",", 0),
        ("The template is missing", "pages/cart.html", "LINE\n", "<h1>Cart</h1>", 0),
        ("render is undefined", "view.py", &format!("from flask import (\n    LINE\n)\n{view}"), "render,", 0),
    ] {
        let repo = Repo::with_base(&[("app.py", "name = 'shop'\n")]);
        let found = json!({"file": "view.py", "severity": "error", "message": message, "quote": accused});
        repo.write("view.py", &view).commit().review_again(&Model::finding(&[found], None)).run().blocks();
        let run =
            repo.write(path, frame.replace("LINE", line)).commit().review_again(&Model::finding(&[], Some(line))).run();
        assert_eq!(run.code, Some(code), "{line}");
    }
}

#[test]
fn a_misquoted_finding_stands_even_if_only_the_record_and_not_its_memory_holds_it() {
    let repo = Repo::with_change("");
    let misquoting = Model::replying([Reply::issues(&[found_in(CHANGED_FILE, "total = misquoted()")])]);
    let mut audit = repo.review_again(&misquoting).run().ends_inconclusive("unanchored_finding").audit();
    audit["memory"]["findings"] = json!([]);
    repo.write_outside("last.json", audit.to_string());
    repo.review_again(&missing()).run().ends_inconclusive("unanchored_finding");
}

#[test]
fn a_mere_comment_is_an_answer_only_while_a_scanner_stops_the_change() {
    let commenting = || Model::replying([Reply::text(json!({"verdict": "comment", "summary": "Hm.", "issues": []}))]);
    let repo = Repo::with_change("");
    repo.write("view.py", "from flask import request\neval(request.args['x'])\n").commit();
    let model = commenting();
    let audit = repo.review_again(&model).run().blocks().audit();
    assert_eq!((model.requests().len(), &audit["gate"]["reasons"]), (1, &json!([])));
    verifies(&repo);

    let waive = ["--waive", audit["findings"][0]["fingerprint"].as_str().unwrap(), "--because", "known"];
    repo.review_again(&commenting()).args(&waive).run().ends_inconclusive("model_parse_failure");
}
