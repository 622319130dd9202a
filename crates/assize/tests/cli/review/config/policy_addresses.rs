//! A policy's entry is applied or asked about, however the repository's address is written.

use crate::support::*;

/// A change that passes, unless a strict entry applies.
fn cloned_from(address: &str) -> Repo {
    let repo = Repo::with_base(&[]);
    repo.write("a.py", "eval(x)\n").commit().git(&["remote", "add", "origin", address]);
    repo
}

fn under(repo: &Repo, pattern: &str) -> Invocation {
    repo.review_under(&format!("repositories: [{{match: '*'}}, {{match: '{pattern}', gate: {{fail_on: warning}}}}]"))
}

#[test]
fn an_address_that_gives_the_name_gets_its_entry() {
    for address in [
        "https://ada:pw@example.invalid:8443/Acme/Billing.GIT/",
        "ssh://git@example.invalid:7999/acme/billing.git",
        "example.invalid:/acme/billing",
        "https://example.invalid/acme/bill%69ng",
    ] {
        under(&cloned_from(address), "acme/billing").run().blocks();
    }
    under(&cloned_from("https://example.invalid/~ada/billing"), "%7Eada/*").run().blocks();
}

#[test]
fn an_address_that_holds_more_or_less_than_the_name_is_refused_until_the_name_is_given() {
    for (address, pattern, name) in [
        ("https://example.invalid/acme/Pay/_git/billing", "acme/pay/billing", "acme/Pay/billing"),
        ("git@ssh.example.invalid:v3/acme/Pay/billing", "acme/*", "acme/Pay/billing"),
        ("https://acme.example.invalid/_git/billing", "acme/billing/billing", "acme/billing/billing"),
        ("https://example.invalid/scm/pay/billing.git", "{ops/site,pay/billing}", "pay/billing"),
        ("https://example.invalid/tools/git/acme/billing", "acme/bill*", "acme/billing"),
        ("git@example.invalid:~acme/billing", "acme/billing", "acme/billing"),
    ] {
        let repo = cloned_from(address);
        under(&repo, pattern).run().refuses(&["may be meant", "--repo"]);
        under(&repo, pattern).args(&["--repo", address]).run().refuses(&["may be meant"]);
        under(&repo, pattern).args(&["--repo", name]).run().blocks();
    }
}

#[test]
fn an_entry_for_another_repository_asks_nothing() {
    for (address, pattern) in [
        ("acme/pay/api", "acme/pay/site"),
        ("acme/pay/api", "ops/*"),
        ("acme/api", "*/acme"),
        ("ada/acme", "acme/*"),
        ("acme/site", "{acme/api,ops/site}"),
    ] {
        under(&cloned_from(&format!("https://example.invalid/{address}")), pattern).run().passes();
    }
}

#[test]
fn every_remote_and_every_rewritten_address_counts() {
    let fork = cloned_from("https://example.invalid/ada/billing");
    fork.git(&["remote", "add", "upstream", "https://example.invalid/acme/billing"]);
    under(&fork, "acme/*").run().refuses(&["may be meant"]);
    fork.git(&["remote", "remove", "origin"]);
    under(&fork, "acme/*").run().refuses(&["--repo"]);

    let rewritten = cloned_from("https://short.invalid/team/billing");
    rewritten.git(&["config", "url.https://example.invalid/acme/.insteadOf", "https://short.invalid/team/"]);
    under(&rewritten, "acme/billing").run().refuses(&["may be meant"]);
}

#[test]
fn an_entry_written_as_another_address_of_the_repository_is_refused() {
    let repo = cloned_from("x");
    let review = under(&repo, "https://example.invalid/acme/Pay/_git/billing");
    review.args(&["--repo", "acme/Pay/billing"]).run().refuses(&["write `match` as a name"]);
}
