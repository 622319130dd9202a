//! `assize verify` on a pack, and the pack id in the record of a review.

use super::{pack, shop};
use crate::support::*;

#[test]
fn verify_names_each_file_that_differs_and_notices_an_edited_pack() {
    let repo = shop();
    let text = pack(&repo, &[]).exits(0).stdout;
    let resaved = repo.write_outside("pack.json", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    repo.assize(&["verify", &resaved]).run().exits(0);
    let edited = repo.write_outside("edited.json", text.replace("total * 7", "total * 8"));
    assert_has(&repo.assize(&["verify", &edited]).run().exits(3).stdout, "edited");
    repo.write("src/stock.py", "");
    std::fs::remove_file(repo.path("src/billing.py")).unwrap();
    let run = repo.assize(&["verify", &resaved]).run().exits(3);
    assert_has(&run.stdout, "src/stock.py has changed");
    assert_has(&run.stdout, "src/billing.py is missing");
}

#[test]
fn a_review_names_its_pack() {
    let repo = Repo::with_change("");
    let id = || repo.review().model(&Model::approving()).run().passes().audit()["pack"].as_str().unwrap().to_owned();
    let first = id();
    assert!(first.starts_with("ctxp_") && first == id());
    repo.write("more.py", "x = 1\n").commit();
    assert_ne!(first, id());
}
