//! Reports tests that a change deletes, skips or focuses, or whose assertions it drops or weakens.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use assize_core::finding::Side;
use assize_core::{Finding, Locale};
use assize_syntax::{is_test_path, outline};

use super::Changed;
use super::assertions::Assertion;
use super::assertions_changed::AssertionChange;
use super::test_cases::TestCase;
use crate::code::words;

const DELETED: &str = "code/test-deleted";
const SKIPPED: &str = "code/test-skipped";
const FOCUSED: &str = "code/test-focused";
const WITHOUT_ASSERTIONS: &str = "code/test-without-assertions";
const ASSERTION_WEAKENED: &str = "code/assertion-weakened";
const ASSERTION_DROPPED: &str = "code/assertion-dropped";

/// A new test that has this share of an old test's words counts as the same test, renamed or rewritten.
const MIN_SHARED_PERCENT: usize = 60;
/// Each removed test is compared with each new one. Above this many comparisons, tests are paired by name only.
const MAX_COMPARISONS: usize = 1_000_000;
/// A function whose name starts with one of these is assumed to assert.
const ASSERTING_PREFIXES: [&str; 4] = ["check", "verify", "expect", "ensure"];

#[derive(Clone, Copy)]
struct TestInFile<'c> {
    file: &'c Changed<'c>,
    test: &'c TestCase,
}

/// The two versions of one test.
struct TestPair<'c> {
    old: &'c TestCase,
    /// The file that had the old version.
    old_file: &'c Changed<'c>,
    new: TestInFile<'c>,
}

/// The tests of a change, as far as old and new versions have been paired.
#[derive(Default)]
struct Pairing<'c> {
    pairs: Vec<TestPair<'c>>,
    /// The old tests that have no new version.
    removed: Vec<TestInFile<'c>>,
    /// The new tests whose name no old test had.
    added: Vec<TestInFile<'c>>,
}

/// One rule that one test violates.
struct Violation<'c> {
    rule: &'static str,
    file: &'c Changed<'c>,
    test: &'c TestCase,
    side: Side,
    line: u32,
}

impl<'c> Violation<'c> {
    /// Violations with the same key share one finding.
    fn key(&self) -> (&'static str, &'c str, u32) {
        (self.rule, self.file.new.path, self.line)
    }
}

pub(super) fn check(files: &[Changed<'_>], locale: Locale) -> Vec<Finding> {
    let mut pairing = Pairing::default();
    for file in files {
        pairing.removed.extend(file.facts.old.tests.iter().map(|test| TestInFile { file, test }));
        pairing.added.extend(file.facts.new.tests.iter().map(|test| TestInFile { file, test }));
    }
    pairing.pair_by(|found| (found.file.new.path, &found.test.group, &found.test.name));
    pairing.pair_by(|found| (found.file.new.path, "", &found.test.name));
    pairing.pair_by(|found| ("", "", &found.test.name));
    pairing.pair_by_similarity();
    let definitions = LazyCell::new(|| removed_definitions(files));
    let is_gone = |name: &String| definitions.contains(name);
    pairing.forget_obsolete_tests(&is_gone);

    let mut violations = pairing.violations();
    violations.extend(pairing.assertion_violations(&is_gone));
    violations.sort_by_key(|violation| (violation.key(), violation.test.line));
    violations.dedup_by_key(|violation| (violation.key(), violation.test.line));
    let mut findings = Vec::new();
    for group in violations.chunk_by(|a, b| a.key() == b.key()) {
        let names: Vec<String> = group.iter().map(|violation| format!("`{}`", violation.test.name)).collect();
        let first = &group[0];
        findings.push(first.file.finding(first.rule, &names.join(", "), first.side, first.line, locale));
    }
    findings
}

impl<'c> Pairing<'c> {
    /// Pairs the removed and added tests that have the same `key`, in order.
    fn pair_by(&mut self, key: fn(TestInFile<'c>) -> (&'c str, &'c str, &'c str)) {
        // The indexes are in reverse order, so that `pop` takes the earliest test.
        let mut unpaired: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, added) in self.added.iter().enumerate().rev() {
            unpaired.entry(key(*added)).or_default().push(index);
        }
        let mut added: Vec<Option<TestInFile<'c>>> = self.added.iter().copied().map(Some).collect();
        for old in std::mem::take(&mut self.removed) {
            let index = unpaired.get_mut(&key(old)).and_then(Vec::pop);
            match index.and_then(|index| added[index].take()) {
                Some(new) => self.pairs.push(TestPair { old: old.test, old_file: old.file, new }),
                None => self.removed.push(old),
            }
        }
        self.added = added.into_iter().flatten().collect();
    }

    /// Pairs each removed test with the test that has most of its words.
    fn pair_by_similarity(&mut self) {
        // A test that grew is a candidate too, because several tests may have been merged into it.
        let mut candidates = self.added.clone();
        for TestPair { old, new, .. } in &self.pairs {
            if new.test.assertions > old.assertions || new.test.words.len() > old.words.len() + 2 {
                candidates.push(*new);
            }
        }
        if self.removed.len() * candidates.len() > MAX_COMPARISONS {
            return;
        }
        for old in std::mem::take(&mut self.removed) {
            let shared_words = |new: &&TestInFile<'_>| old.test.words.intersection(&new.test.words).count();
            match candidates.iter().max_by_key(shared_words) {
                Some(new) if shared_words(&new) * 100 >= old.test.words.len() * MIN_SHARED_PERCENT => {
                    self.pairs.push(TestPair { old: old.test, old_file: old.file, new: *new });
                }
                _ => self.removed.push(old),
            }
        }
    }

    /// Drops the removed tests that were already skipped, or that tested code which the change removes.
    fn forget_obsolete_tests(&mut self, is_gone: &dyn Fn(&String) -> bool) {
        self.removed.retain(|old| old.test.skipped_at.is_none() && !old.test.words.iter().any(is_gone));
    }

    /// Compares the assertions of the tests that keep their names and still run.
    fn assertion_violations(&self, is_gone: &dyn Fn(&String) -> bool) -> Vec<Violation<'c>> {
        let changes: Vec<_> = self.pairs.iter().map(|pair| AssertionChange::new(pair.old, pair.new.test)).collect();
        let in_added_tests = self.added.iter().flat_map(|added| &added.test.statements);
        let all_gained = changes.iter().flat_map(|change| change.gained.iter().copied()).chain(in_added_tests);
        let gained_code: HashSet<&str> = all_gained.map(|assertion| assertion.code.as_str()).collect();
        let is_missed =
            |lost: &&Assertion| !gained_code.contains(lost.code.as_str()) && !lost.subject.iter().any(is_gone);

        let mut violations = Vec::new();
        for (&TestPair { old, old_file, new: TestInFile { file, test } }, change) in self.pairs.iter().zip(&changes) {
            if old.name != test.name || test.skipped_at.is_some() || test.assertions == 0 {
                continue;
            }
            if let Some(weaker) = change.weakened() {
                violations.push(Violation { rule: ASSERTION_WEAKENED, file, test, side: Side::New, line: weaker.line });
            } else if let Some(lost) = change.dropped().into_iter().find(is_missed) {
                let line = lost.line;
                violations.push(Violation {
                    rule: ASSERTION_DROPPED,
                    file: old_file,
                    test: old,
                    side: Side::Old,
                    line,
                });
            }
        }
        // A file gets one finding for each of these rules, at its first violation.
        let mut first_lines = HashMap::new();
        for violation in &mut violations {
            violation.line = *first_lines.entry((violation.rule, violation.file.new.path)).or_insert(violation.line);
        }
        violations
    }

    fn violations(&self) -> Vec<Violation<'c>> {
        let mut violations = Vec::new();
        // All the deleted tests of a file are reported together, at the first of them.
        for same_file in self.removed.chunk_by(|a, b| a.file.new.path == b.file.new.path) {
            let line = same_file[0].test.line;
            for &TestInFile { file, test } in same_file {
                violations.push(Violation { rule: DELETED, file, test, side: Side::Old, line });
            }
        }
        let mut report = |rule, TestInFile { file, test }, line| {
            violations.push(Violation { rule, file, test, side: Side::New, line });
        };
        for &TestPair { old, new, .. } in &self.pairs {
            if let (None, Some(line)) = (old.skipped_at, new.test.skipped_at) {
                report(SKIPPED, new, line);
            }
            if let (None, Some(line)) = (old.focused_at, new.test.focused_at) {
                report(FOCUSED, new, line);
            }
            if new.test.skipped_at.is_none() && lost_all_assertions(old, new.test) {
                report(WITHOUT_ASSERTIONS, new, new.test.line);
            }
        }
        for &new in &self.added {
            if let Some(line) = new.test.focused_at {
                report(FOCUSED, new, line);
            }
        }
        violations
    }
}

fn lost_all_assertions(old: &TestCase, new: &TestCase) -> bool {
    if old.assertions == 0 || new.assertions > 0 {
        return false;
    }
    // The assertions may have moved to a helper in another file.
    let is_helper =
        |word: &String| ASSERTING_PREFIXES.iter().any(|prefix| word.trim_start_matches('_').starts_with(prefix));
    !new.words.difference(&old.words).any(is_helper)
}

/// Returns the names that the non-test files of the change used to define and no longer mention.
fn removed_definitions(files: &[Changed<'_>]) -> HashSet<String> {
    let program_files: Vec<_> = files.iter().filter(|file| !is_test_path(file.new.path)).collect();
    let mut removed = HashSet::new();
    for old in program_files.iter().filter_map(|file| file.old) {
        // In an old version, the "added" lines are those that the change removes.
        if old.has_added_lines() {
            let definitions = outline(old.path, old.text.text()).definitions;
            removed.extend(definitions.into_iter().map(|definition| definition.name));
        }
    }
    for word in program_files.iter().flat_map(|file| words(file.new.text.text())) {
        removed.remove(word);
    }
    removed
}
