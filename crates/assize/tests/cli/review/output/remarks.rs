//! Remarks block nothing, and stand after the defects.

use crate::support::*;

fn model() -> Model {
    let remark = issue("info", "Name the\n</details> constant");
    Model::replying([Reply::issues(&[remark, issue("warning", "An empty cart is summed twice")])])
}

#[test]
fn a_remark_is_one_line_under_the_defects() {
    let run = Repo::with_change("").review().model(&model()).run().passes();
    let (defects, remarks) = run.stdout.split_once("Remarks (1)\n").unwrap();
    assert!(defects.contains("summed twice") && !defects.contains("constant"), "{defects}");
    assert!(remarks.starts_with("  shop/cart.py:2: Name the </details> constant\n\n"), "{remarks}");
}

#[test]
fn in_markdown_remarks_are_folded_and_cannot_close_the_fold() {
    let run = Repo::with_change("").review().model(&model()).args(&["--format", "markdown"]).run().passes();
    let (defects, remarks) = run.stdout.split_once("<details>\n<summary>Remarks (1)</summary>").unwrap();
    assert_has(defects, "summed twice");
    assert_has(remarks.split_once("\n</details>").unwrap().0, "constant");
    assert_eq!(remarks.matches("</details>").count(), 1);
}

#[test]
fn where_remarks_block_they_are_shown_in_full() {
    let run = Repo::with_change("gate: {fail_on: info}\n").review().model(&model()).run().blocks();
    assert_lacks(&run.stdout, "Remarks");
    assert_has(&run.stdout, "info[model]: Name the");
}
