//! `review --pr`, against a small Gitea on loopback. The adapters have their own tests.

use crate::support::*;

#[test]
fn a_shallow_clone_fetches_the_pull_request_and_keeps_its_refs() {
    let upstream = Repo::with_change("");
    upstream.git(&["switch", "-q", "main"]);
    upstream.write("later.py", "x = 1\n").commit();
    let (forge, model, clone) = (Forge::start(&upstream, "nothing"), Model::approving(), upstream.outside("clone"));
    upstream.git(&[
        "clone",
        "-q",
        "--depth",
        "1",
        &format!("file://{}", upstream.path("").display()),
        clone.to_str().unwrap(),
    ]);
    let refs = || upstream.git(&["-C", clone.to_str().unwrap(), "for-each-ref"]);
    let before = refs();
    assert_eq!(forge.review(&upstream, &model).dir(&clone).run().passes().reviewed(), [CHANGED_FILE]);
    assert_eq!(refs(), before);
    assert_has(&model.received_text(), "> Skip the first price");
    assert!(
        matches!(&forge.statuses()[..], [first, last] if first.starts_with("pending") && last.starts_with("success"))
    );
}

#[test]
fn a_pass_that_cannot_be_published_is_neither_exit_0_nor_a_success() {
    let repo = Repo::with_change("");
    let forge = Forge::start(&repo, "/comments");
    assert_lacks(&forge.review(&repo, &Model::approving()).run().exits(1).everything(), "a-forge-token");
    assert!(forge.statuses().last().unwrap().starts_with("error"));
    Forge::start(&repo, "/statuses/").review(&repo, &Model::approving()).run().exits(1);
}

#[test]
fn the_status_never_calls_unchecked_work_passed_and_is_never_left_pending() {
    let (repo, down) = (Repo::with_change("gate: {inconclusive: warn}\n"), Model::replying([Reply::error(401, "no")]));
    let forge = Forge::start(&repo, "nothing");
    forge.review(&repo, &down).run().exits(0);
    assert_has(forge.statuses().last().unwrap(), "success: Inconclusive (provider_failure)");

    let broken = Repo::with_change("gaet: {}\n");
    let forge = Forge::start(&broken, "nothing");
    forge.review(&broken, &down).run().exits(2);
    assert!(forge.statuses().last().unwrap().starts_with("error"));
}
