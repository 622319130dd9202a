//! Checks the tests that proved a review's findings. A model wrote them, so they run only if the operator asks.

use assize_core::say;
use assize_review::{Repetition, repeat_tests};

use super::options::VerifyOptions;
use super::reloaded::ReloadedReview;
use super::result::Verification;

pub(super) fn check(review: &ReloadedReview<'_>, options: &VerifyOptions, result: &mut Verification) {
    let locale = result.language;
    if review.recorded.decisive_tests().next().is_none() || result.is_refuted() {
        return;
    }
    if !options.run_tests {
        result.unrepeated.push(say!(locale, "unrepeated-tests"));
        return;
    }
    let not_run = |name: &str, cause: String| say!(locale, "test-not-run-again", name = name, cause = cause);
    if review.is_rebuilt {
        result.add_doubt(not_run("review.tests.command", say!(locale, "work-gone")));
        return;
    }
    for (path, repetition) in repeat_tests(review.audit, &review.loaded) {
        match repetition {
            Repetition::Same => {}
            Repetition::Different => result.add_difference(say!(locale, "test-differs", path = path)),
            Repetition::Unfinished(cause) => result.add_doubt(not_run(&path, cause)),
        }
    }
}
