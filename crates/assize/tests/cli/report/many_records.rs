//! `assize report` on many records.

use serde_json::{Value, json};

use super::one_record::{HOSTILE, browse};
use crate::support::*;

/// In the folder `month`: a defect that is found twice and then fixed, a waived secret, and an outage.
fn month(repo: &Repo) -> String {
    let save = |day: u8, name: &str, mut audit: Value| {
        audit["subject"]["time"] = json!(format!("2026-03-{day:02}T10:00:00Z"));
        audit["subject"]["repository"] = json!(name);
        repo.write_outside(&format!("month/{name}/{day}.json"), audit.to_string());
    };
    let finding = || Model::replying([Reply::issues(&[issue("error", "The first price is dropped.")])]);
    let priced = |review: Invocation| review.env("ASSIZE_PRICE_INPUT", "1000").env("ASSIZE_PRICE_OUTPUT", "1000");
    let first = repo.assize(&["review", "--base", "main"]).recorded_at(&repo.last_record());
    let blocked = priced(first.model(&finding())).run().blocks().audit();
    save(2, "acme/shop", blocked.clone());
    save(3, "acme/shop", blocked);
    repo.write(CHANGED_FILE, "def cart_total(prices):\n    return sum(prices)\n").commit();
    save(4, "acme/shop", repo.review_again(&Model::finding(&[], Some("return sum(prices)"))).run().passes().audit());

    repo.write("a.py", format!("t = \"{}\"\n", token())).commit();
    let leak = repo.review().run().blocks().audit();
    let waive = ["--waive", leak["findings"][0]["fingerprint"].as_str().unwrap(), "--because", HOSTILE];
    let waived = repo.review().args(&waive).env("GITHUB_ACTOR", "ada").run().exits(0).audit();
    save(9, "acme/site", waived.clone());
    save(10, "acme/site", waived);
    save(
        31,
        "acme/site",
        repo.review().args(&waive).args(&["--require-model"]).env("GITHUB_ACTOR", "ada").run().exits(1).audit(),
    );
    repo.outside("month").display().to_string()
}

/// The words of the section with this id.
fn section(page: &str, id: &str) -> String {
    let html = page.split(&format!("<section id=\"{id}\">")).nth(1).unwrap().split("</section>").next().unwrap();
    let text: Vec<&str> = html.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect();
    text.join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_folder_of_records_adds_up() {
    let repo = Repo::with_change("");
    let page = repo.assize(&["report", &month(&repo)]).run().exits(0).stdout;
    assert_has(&page, "<h1>6 reviews, 2 blocked</h1>");
    assert_has(&page, "2026-03-02 – 2026-03-31 · 2 repositories");
    assert_eq!(page.matches("<g>").count(), 30);
    assert_has(&section(&page, "decisions"), "Passed 1 Waived 2 Inconclusive 1 Blocked 2");
    assert_has(&section(&page, "caught"), "secret/github-token 1");
    assert_has(&section(&page, "caught"), "acme/shop 3 reviews, 2 blocked 1");
    assert_has(&section(&page, "fixed"), "shop/cart.py acme/shop · 2026-03-04 The first price is dropped.");
    assert_eq!(section(&page, "waivers").matches("ada secret/github-token · a.py acme/site · 2026-03-09").count(), 1);
    assert_has(&section(&page, "inconclusive"), "model_unavailable 1");
    assert_has(&section(&page, "cost"), "≥ US$");
    assert_lacks(&page, "<script");
}

#[test]
fn what_cannot_be_read_is_named_and_a_copy_counts_once() {
    let repo = Repo::with_change("");
    let audit = repo.review().run().passes().audit();
    let first = repo.write_outside("all/first.json", audit.to_string());
    repo.write_outside("all/deep/COPY.JSON", format!("\u{feff}{audit:#}").replace('\n', "\r\n"));
    repo.write_outside("all/proof.json", r#"{"payloadType": "", "payload": "", "signatures": []}"#);
    repo.write_outside("all/review.sarif", "{}");
    let folder = repo.outside("all").display().to_string();
    let page = repo.assize(&["report", &folder, &first]).run().exits(0).stdout;
    assert_has(&page, "<h1>1 review, 0 blocked</h1>");
    ["not counted again: 1", "proof.json", "review.sarif"]
        .iter()
        .for_each(|part| assert_has(&section(&page, "notes"), part));

    repo.write_outside("all/cut.json", &audit.to_string()[..100]);
    let run = repo.assize(&["report", &folder, "missing.json"]).run().exits(1);
    for name in ["cut.json", "missing.json"] {
        assert_has(&run.stderr, name);
        assert_has(&section(&run.stdout, "unchecked"), name);
    }
    repo.assize(&["report", &folder, "-o", &first]).run().refuses(&["would replace the record"]);
    repo.assize(&["report", "shop"]).run().refuses(&["there is no record"]);
}

#[test]
fn reviews_of_one_second_are_no_copies_and_a_name_has_no_letter_case() {
    let repo = Repo::with_change("");
    let mut audit = repo.review().run().passes().audit();
    for (number, name) in ["acme/pay", "acme/pay", "Acme/Pay"].into_iter().enumerate() {
        audit["subject"]["repository"] = json!(name);
        audit["scans"][0]["duration_ms"] = json!(number);
        repo.write_outside(&format!("all/{number}.json"), audit.to_string());
    }
    let page = repo.assize(&["report", &repo.outside("all").display().to_string()]).run().exits(0).stdout;
    assert_has(&page, "<h1>3 reviews, 0 blocked</h1>");
    assert_eq!(section(&page, "caught").to_lowercase().matches("acme/pay").count(), 1);
}

#[test]
fn a_resumed_mission_counts_once() {
    let repo = Repo::empty();
    let mut run: Value = serde_json::from_str(include_str!("../records/run-1.json")).unwrap();
    run["council"]["usage"] = json!({"model": "m", "scripted": false, "calls": 3, "input_tokens": 9, "cached_tokens": 0, "output_tokens": 9, "cost_usd": 0.6});
    for (day, outcome) in [(1, "parked"), (2, "completed")] {
        run["subject"] = json!({"time": format!("2026-03-0{day}T10:00:00Z")});
        run["outcome"] = json!(outcome);
        repo.write_outside(&format!("all/{day}.json"), run.to_string());
    }
    let page = repo.assize(&["report", &repo.outside("all").display().to_string()]).run().exits(0).stdout;
    assert_has(&section(&page, "cost"), "0.60");
    assert_lacks(&section(&page, "cost"), "1.20");
    assert_has(&section(&page, "boards"), "completed 1");
    assert_lacks(&section(&page, "boards"), "parked");
}

#[test]
fn a_secret_whose_line_is_edited_is_not_fixed() {
    let repo = Repo::with_change("");
    let review = |name: &str| {
        repo.write("a.py", format!("{name} = \"{}\"\n", token())).git(&["add", "."]);
        repo.git(&["commit", "-q", "--amend", "--no-edit"]);
        repo.review_again(&Model::approving()).run().blocks().audit()
    };
    review("t");
    let audit = review("tok");
    assert_eq!(audit["carried"].as_array().unwrap().len(), 1);
    assert_eq!(audit["carried"][0]["outcome"], "standing");
}

#[test]
fn the_records_of_the_first_release_are_counted_without_a_time() {
    let records = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/records/");
    let [audit, council, run] = ["audit-1.json", "council-1.json", "run-1.json"].map(|name| format!("{records}{name}"));
    let page = Repo::empty().assize(&["report", &audit, &council, &run]).run().exits(0).stdout;
    assert_has(&section(&page, "notes"), "name no time");
    assert_has(&section(&page, "boards"), "Mission");
}

#[test]
#[ignore = "needs chromium"]
fn the_page_fits_a_phone_and_follows_the_colour_scheme() {
    let repo = Repo::with_change("");
    let page = repo.assize(&["report", &month(&repo)]).run().exits(0).stdout;
    assert_lacks(&browse(&page, &[]).1, "Content Security Policy");

    // A frame can be narrower than the browser's smallest window.
    let framed = format!(
        "<iframe width=360 srcdoc=\"{}\" onload=\"{MEASURE}\"></iframe>",
        page.replace('&', "&amp;").replace('"', "&quot;")
    );
    for (scheme, background) in [(1, "rgb(247, 246, 243)"), (0, "rgb(17, 20, 24)")] {
        let (dom, _) = browse(&framed, &[&format!("--blink-settings=preferredColorScheme={scheme}")]);
        assert_has(&dom, &format!("<title>0 too wide, 6 bars, {background}</title>"));
    }
}

const MEASURE: &str = "const page = this.contentDocument, all = query => [...page.querySelectorAll(query)];
    const wide = all('body *').filter(it => it.getBoundingClientRect().right > 360);
    const bars = all('.columns rect').filter(it => it.getBoundingClientRect().height > 10);
    document.title = `${wide.length} too wide, ${bars.length} bars, ${getComputedStyle(page.body).backgroundColor}`";
