//! `assize completions`.

use crate::support::*;

#[test]
fn completions_know_the_flags() {
    assert_has(&Repo::empty().assize(&["completions", "bash"]).run().exits(0).stdout, "--uncommitted");
}
