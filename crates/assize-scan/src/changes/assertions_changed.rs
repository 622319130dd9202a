//! Compares the assertions in the two versions of one test.

use std::collections::HashSet;

use super::assertions::Assertion;
use super::test_cases::TestCase;
use crate::names::is_listed;

/// Each lost assertion is compared with each gained one. A test with more pairs than this has been rewritten.
const MAX_COMPARISONS: usize = 10_000;
/// The words that may stand where an assertion was, and do nothing.
const FILLERS: &str = "True true pass _ print console log Log";

pub(super) struct AssertionChange<'c> {
    old: &'c TestCase,
    new: &'c TestCase,
    /// The old assertions whose code the test no longer has.
    lost: Vec<&'c Assertion>,
    /// The new assertions whose code the test did not have.
    pub gained: Vec<&'c Assertion>,
}

impl<'c> AssertionChange<'c> {
    pub fn new(old: &'c TestCase, new: &'c TestCase) -> Self {
        let mut lost = difference(&old.statements, &new.statements);
        let gained = difference(&new.statements, &old.statements);
        if lost.len() * gained.len() > MAX_COMPARISONS {
            lost.clear();
        }
        Self { old, new, lost, gained }
    }

    /// Returns a new assertion that takes the place of a stricter one about the same thing.
    pub fn weakened(&self) -> Option<&'c Assertion> {
        let is_weaker = |new: &Assertion, old: &Assertion| {
            // The stricter check may have been split in two, or have moved within the test.
            let as_strict =
                |test: &TestCase| test.statements.iter().filter(|other| other.strictness >= old.strictness).count();
            new.strictness.is_some()
                && new.strictness < old.strictness
                && has_no_other_subject(new, old)
                && !matches_same_fields(new, old)
                && as_strict(self.new) < as_strict(self.old)
        };
        self.gained.iter().copied().find(|new| self.lost.iter().any(|old| is_weaker(new, old)))
    }

    /// Returns the lost assertions that nothing replaces. A test that gains words was rewritten, and has none.
    pub fn dropped(&self) -> Vec<&'c Assertion> {
        let is_rewritten = self.new.words.difference(&self.old.words).any(|word| !is_listed(word, FILLERS));
        if is_rewritten || self.new.statements.len() >= self.old.statements.len() {
            return Vec::new();
        }
        let is_replaced = |old: &Assertion| self.gained.iter().any(|new| !new.subject.is_disjoint(&old.subject));
        self.lost.iter().copied().filter(|old| !is_replaced(old)).collect()
    }
}

fn difference<'c>(these: &'c [Assertion], those: &[Assertion]) -> Vec<&'c Assertion> {
    let known: HashSet<&str> = those.iter().map(|assertion| assertion.code.as_str()).collect();
    these.iter().filter(|assertion| !known.contains(assertion.code.as_str())).collect()
}

/// A new name with a capital is allowed, since it may be the type that is now expected.
fn has_no_other_subject(new: &Assertion, old: &Assertion) -> bool {
    !new.subject.is_disjoint(&old.subject)
        && new.subject.difference(&old.subject).all(|name| name.starts_with(char::is_uppercase))
}

/// `expect(a).toMatchObject({ b: 1 })` says as much as `expect(a.b).toBe(1)`.
fn matches_same_fields(new: &Assertion, old: &Assertion) -> bool {
    new.code.contains("toMatchObject") && new.subject.is_superset(&old.subject)
}
