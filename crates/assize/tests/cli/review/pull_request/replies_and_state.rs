//! Replies to findings on a pull request, and stored review state that its author may have forged.

use serde_json::json;

use crate::review::since::basics::{GUARD, MESSAGE, cart, missing};
use crate::review::since::edge_cases::at;
use crate::support::*;

const OLD_CODE: &str = "def cart_total(prices):";

struct Pull {
    repo: Repo,
    forge: Forge,
    fingerprint: String,
}

impl Pull {
    fn blocked() -> Self {
        let repo = Repo::with_change("");
        let forge = Forge::start(&repo, "nothing");
        let audit = forge.review(&repo, &Model::finding(&[issue("error", MESSAGE)], None)).run().blocks().audit();
        Self { repo, forge, fingerprint: audit["findings"][0]["fingerprint"].as_str().unwrap().to_owned() }
    }

    fn review(&self, model: &Model) -> Invocation {
        self.forge.push(&self.repo).review(&self.repo, model)
    }

    /// With a key that did not sign the first review's state.
    fn review_with_a_new_key(&self, model: &Model) -> Invocation {
        self.review(model).env("ASSIZE_STATE_KEY", "a-key-that-is-new-here")
    }

    fn waive(&self, review: Invocation) -> Run {
        review.args(&["--waive", &self.fingerprint, "--because", "known"]).run()
    }

    fn edit(&self, lines: &str) {
        self.repo.write(CHANGED_FILE, cart(lines)).commit();
    }
}

#[test]
fn a_reply_lets_old_code_refute_three_times_and_no_more() {
    let convinced = || Model::finding(&[], Some(OLD_CODE));
    for (earlier_replies, code) in [(0, 0), (2, 0), (3, 3)] {
        let pull = Pull::blocked();
        pull.review(&convinced()).run().blocks();
        for number in 0..earlier_replies {
            pull.forge.reply(CHANGED_FILE, 2, &format!("Look again, {number}."));
            pull.review(&missing()).run().blocks();
        }
        pull.forge.reply(CHANGED_FILE, 2, "The signature shows it.");
        pull.review(&convinced()).run().exits(code);
    }
}

#[test]
fn a_deleted_summary_is_inconclusive_until_the_finding_is_made_again_or_the_loss_is_waived() {
    let pull = Pull::blocked();
    pull.forge.delete_summary();
    for _ in 0..2 {
        pull.review(&missing()).run().inconclusive("memory_lost");
    }
    pull.edit(&format!("{ADDED_LINE}\n    log(subtotal)"));
    let audit = pull.review(&Model::finding(&[issue("error", MESSAGE)], None)).run().blocks().audit();
    assert_eq!(audit["gate"]["reasons"], json!([]));

    let pull = Pull::blocked();
    pull.forge.delete_summary();
    pull.review(&missing()).args(&["--waive", "memory_lost", "--because", "I read the thread"]).run().exits(0);
    pull.review(&missing()).run().passes();
}

#[test]
fn no_refutation_is_taken_from_a_doubted_state_or_handed_on() {
    let pull = Pull::blocked();
    pull.edit(&format!("{GUARD}\n    {ADDED_LINE}"));
    pull.review(&Model::finding(&[], Some(GUARD))).run().passes();
    let finding = &pull.review_with_a_new_key(&missing()).run().blocks().audit()["findings"][0];
    assert_eq!(finding["verification"]["verdict"], "confirmed");

    // What clears it under a doubted state has to be said once more under a signed one.
    let pull = Pull::blocked();
    pull.edit(&format!("{GUARD}\n    {ADDED_LINE}"));
    pull.review(&Model::finding(&[], Some(GUARD))).run().passes();
    pull.review_with_a_new_key(&Model::finding(&[], Some(GUARD))).run().passes();
    pull.review_with_a_new_key(&missing()).run().blocks();
}

#[test]
fn a_doubted_state_lends_no_waiver_to_another_finding() {
    let before = format!("{OLD_CODE}\n    {ADDED_LINE}");
    for (code, quote) in [(ADDED_LINE, before.as_str()), ("subtotal = sum(prices[2:])", "subtotal = sum(prices[2:])")] {
        let pull = Pull::blocked();
        pull.edit(code);
        pull.waive(pull.review_with_a_new_key(&Model::finding(&[at(2, quote, MESSAGE)], None))).blocks();
    }
    let pull = Pull::blocked();
    pull.waive(pull.review_with_a_new_key(&Model::finding(&[at(2, ADDED_LINE, MESSAGE)], None))).exits(0);
}

#[test]
fn what_a_doubted_state_calls_waived_stands_again_without_the_waiver_and_never_lends_it() {
    let pull = Pull::blocked();
    for _ in 0..2 {
        pull.waive(pull.review_with_a_new_key(&missing())).exits(0).decides("waived");
    }
    let wider = at(2, &format!("{OLD_CODE}\n    {ADDED_LINE}"), MESSAGE);
    pull.edit(&format!("{ADDED_LINE}\n    log(subtotal)"));
    pull.review_with_a_new_key(&Model::finding(&[wider], None)).run().blocks();

    let pull = Pull::blocked();
    pull.waive(pull.review_with_a_new_key(&missing())).exits(0);
    pull.review(&missing()).env("ASSIZE_STATE_KEY", "the-key-of-the-next-job").run().blocks();

    let pull = Pull::blocked();
    pull.review_with_a_new_key(&missing()).run().blocks();
    pull.review_with_a_new_key(&missing()).run().blocks();
}

#[test]
fn under_a_doubted_state_a_finding_takes_the_new_words_and_stays_as_grave() {
    let pull = Pull::blocked();
    let again = Model::finding(&[issue("error", "Crashes on a generator")], Some(OLD_CODE));
    let audit = pull.review_with_a_new_key(&again).run().blocks().audit();
    let message = audit["findings"][0]["message"].as_str().unwrap();
    assert!(message.starts_with("Crashes") && message.contains(MESSAGE), "{message}");
    assert_eq!(audit["carried"][0]["fingerprint"], pull.fingerprint);
    Pull::blocked().review_with_a_new_key(&Model::finding(&[issue("info", MESSAGE)], None)).run().blocks();
}
