//! Tells what a change causes from what its base already had.

use std::collections::HashMap;
use std::sync::LazyLock;

use assize_core::finding::Side;
use regex::Regex;

use super::Diagnostic;
use super::failure::Cause;
use crate::changed::{Changed, Item, Pairing, words};
use crate::counts::Counts;
use crate::regex;

/// What differs between two runs of the same code: addresses, ids, temporary files, times and the numbers of lines.
static OF_ONE_RUN: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x-u) \b0x[0-9a-fA-F]+ | \b[0-9a-f]{8}[0-9a-f-]*\b | /tmp/[!-~]+ | \b[0-9.]+\ ?[mn]?s(?:ec[a-z]*)?\b
        | :[0-9]+ | \blines?\ [0-9]+ | \([0-9]+\)\ panicked",
    )
});
static NUMBER: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)\b[0-9][\w.]*"));

/// Returns `text` without what differs between two runs of the same code.
pub(super) fn repeatable(text: &str) -> String {
    OF_ONE_RUN.replace_all(text, "").into_owned()
}

/// Returns what is left of a message after lines have moved, counts have changed and files have been renamed.
fn essence(changed: &Changed, message: &str) -> String {
    changed.lasting_words(&NUMBER.replace_all(&repeatable(message), ""))
}

/// Returns the results of `new` that `old` does not have. Each old result excuses only one.
pub(super) fn new_results<'r>(changed: &Changed, old: &[Diagnostic], new: &'r [Diagnostic]) -> Vec<&'r Diagnostic> {
    let (old_items, new_items) = (items(changed, Side::Old, old), items(changed, Side::New, new));
    let is_no_worse = |from: usize, to: usize| {
        old[from].severity >= new[to].severity && (new[to].is_suppressed || !old[from].is_suppressed)
    };
    let mut pairing = Pairing::of_same_code(&old_items, &new_items, is_no_worse);
    // An edited line may be wrong in a new way under the same message. So what the result is about has to be still there.
    pairing.pair_edited(|from, to| {
        let (before, after) = (&old[from], &new[to]);
        let is_about_the_same = old_items[from].common_words(&new_items[to]).is_some_and(|common| {
            let points_at_the_same = after.word.is_some() && before.word == after.word;
            points_at_the_same || after.is_suppressed || words(&after.message).any(|word| common.contains(word))
        });
        is_no_worse(from, to) && (is_about_the_same || old_items[from].shares_code_with(&new_items[to]))
    });
    new.iter().zip(pairing.partners).filter(|(_, partner)| partner.is_none()).map(|(result, _)| result).collect()
}

fn items<'a>(changed: &'a Changed, side: Side, results: &'a [Diagnostic]) -> Vec<Item<'a, (&'a str, String)>> {
    let item = |it: &'a Diagnostic| {
        changed.item(side, &it.path, it.line(), it.line(), (&*it.rule, essence(changed, &it.message)))
    };
    results.iter().map(item).collect()
}

pub(super) type FailedTest = (String, Cause);

/// How the tests that fail on the change compare with those that fail on the base.
pub(super) struct TestComparison<'t> {
    pub newly_failing: Vec<&'t FailedTest>,
    /// A test that fails on both sides, but not for the same cause.
    pub failing_otherwise: Option<&'t FailedTest>,
    /// Whether every test that fails on the base still fails.
    pub has_fixed_none: bool,
}

pub(super) fn compare_tests<'t>(changed: &Changed, old: &[FailedTest], new: &'t [FailedTest]) -> TestComparison<'t> {
    let gist = |cause: &Cause| essence(changed, &cause.on_one_line());
    let mut old_causes: HashMap<String, Vec<String>> = HashMap::new();
    for (name, cause) in old {
        old_causes.entry(changed.lasting_words(name)).or_default().push(gist(cause));
    }
    let mut newly_failing = Vec::new();
    let mut failing_otherwise = None;
    for test @ (name, cause) in new {
        let causes = old_causes.entry(changed.lasting_words(name)).or_default();
        if let Some(position) = causes.iter().position(|old_cause| *old_cause == gist(cause)) {
            causes.swap_remove(position);
        } else if causes.pop().is_some() {
            failing_otherwise.get_or_insert(test);
        } else {
            newly_failing.push(test);
        }
    }
    TestComparison { newly_failing, failing_otherwise, has_fixed_none: old_causes.values().all(Vec::is_empty) }
}

/// Returns the first of the `new` lines that `old` does not have.
pub(super) fn new_line<'l>(changed: &Changed, old: &[String], new: &'l [String]) -> Option<&'l String> {
    let mut known: Counts<String> = old.iter().map(|line| essence(changed, line)).collect();
    new.iter().find(|line| !known.take(&essence(changed, line)))
}
