//! What has to be checked, and what has been.
//!
//! Every path and every checker starts as pending, and only a report of work done changes that. So a step that is
//! forgotten, skipped or lost makes a review inconclusive, and can never make it pass.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use assize_change::{FileChange, Treatment, redacted_path};
use assize_core::coverage::{Check, Coverage, Skip, Skipped};
use assize_core::gate::{Checks, Outcome, Rules, Ruling};
use assize_core::{Finding, Locale, Problem, Reason, say};

use crate::scan::ScanRun;

/// Something that has to report before the gate can pass.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Checker {
    Scanner(String),
    Model,
    Board,
}

pub(crate) struct Checklist<'a> {
    files: &'a [FileChange],
    locale: Locale,
    /// How many times the model has to read each diff. Zero if no model is due.
    readings: usize,
    paths: BTreeMap<&'a str, PathProgress>,
    pending: BTreeSet<Checker>,
    outcomes: Vec<Outcome>,
    intolerable: BTreeSet<Reason>,
}

/// What has been done with one path.
#[derive(Default)]
struct PathProgress {
    built_in_checks: BTreeSet<Check>,
    outside_scanners: Vec<String>,
    /// For each reading, the byte ranges of the diff that the model has answered for.
    read: BTreeMap<usize, Vec<Range<usize>>>,
    /// The code of the first thing that kept the path from being read.
    why_unread: Option<&'static str>,
}

/// The list of the coverage that a path ends up in.
#[derive(PartialEq)]
enum PathResult {
    Ignored(Skip),
    Reviewed,
    Unreviewed(&'static str),
}

/// The gate's ruling, and what it rests on.
pub(crate) struct Decided {
    pub(crate) ruling: Ruling,
    pub(crate) coverage: Coverage,
    /// For each reviewed path, the names of what checked it.
    pub(crate) checked_by: BTreeMap<String, Vec<String>>,
}

impl<'a> Checklist<'a> {
    pub(super) fn new(files: &'a [FileChange], checkers: BTreeSet<Checker>, readings: usize, locale: Locale) -> Self {
        let paths = files.iter().map(|file| (file.path(), PathProgress::default())).collect();
        Self { files, locale, readings, paths, pending: checkers, outcomes: Vec::new(), intolerable: BTreeSet::new() }
    }

    pub(super) fn files_to_review(&self) -> Vec<&'a FileChange> {
        self.files.iter().filter_map(FileChange::for_model).collect()
    }

    /// Enters a scanner's outcome. It vouches only for the paths that it names.
    pub(super) fn scanned(&mut self, run: &ScanRun) {
        for (check, paths) in &run.built_in_checks {
            for path in paths {
                if let Some(progress) = self.paths.get_mut(path.as_str()) {
                    progress.built_in_checks.insert(*check);
                }
            }
        }
        for path in &run.checked {
            if let Some(progress) = self.paths.get_mut(path.as_str()) {
                progress.outside_scanners.push(run.record.name.clone());
            }
        }
        // Every path needs the secret scan, so a failure of the built-in scan explains those that it did not reach.
        let is_built_in = !run.built_in_checks.is_empty();
        if is_built_in && let Some(problem) = run.outcome.problem() {
            for progress in self.paths.values_mut().filter(|progress| !progress.is_scanned()) {
                progress.why_unread.get_or_insert(problem.reason.as_str());
            }
        }
        self.report(&Checker::Scanner(run.record.name.clone()), run.outcome.clone());
    }

    /// Enters that in one `reading` the model answered for these bytes of a file's diff.
    pub(super) fn read(&mut self, reading: usize, path: &str, bytes: Range<usize>) {
        if let Some(progress) = self.paths.get_mut(path) {
            progress.read.entry(reading).or_default().push(bytes);
        }
    }

    /// Enters that an earlier review of the whole file still holds.
    pub(super) fn read_earlier(&mut self, file: &FileChange) {
        for reading in 0..self.readings {
            self.read(reading, file.path(), 0..file.diff().len());
        }
    }

    /// Enters why a path was not read. The first cause is the one that is shown.
    pub(super) fn not_read(&mut self, path: &str, why: &'static str) {
        if let Some(progress) = self.paths.get_mut(path) {
            progress.why_unread.get_or_insert(why);
        }
    }

    pub(super) fn report(&mut self, checker: &Checker, outcome: Outcome) {
        self.pending.remove(checker);
        self.outcomes.push(outcome);
    }

    pub(super) fn fail(&mut self, problem: Problem) {
        self.outcomes.push(Outcome::failed(problem));
    }

    /// Enters a failure that may hide an objection to the change. See [`Checks::intolerable`].
    pub(super) fn fail_intolerably(&mut self, problem: Problem) {
        self.intolerable.insert(problem.reason);
        self.fail(problem);
    }

    pub(super) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.outcomes.iter().flat_map(Outcome::findings)
    }

    pub(super) fn decide(mut self, rules: &Rules) -> Decided {
        for checker in std::mem::take(&mut self.pending) {
            let detail = say!(self.locale, "never-reported", source = format!("{checker:?}"));
            self.fail_intolerably(Problem::new(Reason::InternalError, detail));
        }
        let (coverage, checked_by) = self.coverage();
        let checks = Checks {
            outcomes: self.outcomes,
            coverage: coverage.clone(),
            intolerable: self.intolerable,
            cut_short_by: None,
        };
        Decided { ruling: super::ask_gate(rules, checks), coverage, checked_by }
    }

    fn result_of(&self, file: &FileChange) -> PathResult {
        let progress = &self.paths[file.path()];
        let is_model_due = self.readings > 0;
        if let Some(notice) = file.for_model().filter(|shown| shown.is_notice())
            && !progress.is_read(self.readings, notice)
        {
            return PathResult::Unreviewed(progress.why_unread.unwrap_or(Skip::Unchecked.as_str()));
        }
        match file.treatment {
            Treatment::Ignore(reason) => PathResult::Ignored(reason),
            Treatment::Unreviewable(reason) => PathResult::Unreviewed(reason.as_str()),
            Treatment::ScanOnly(reason @ Skip::SecretCode) if is_model_due => PathResult::Unreviewed(reason.as_str()),
            Treatment::ScanOnly(reason) if progress.is_scanned() => PathResult::Ignored(reason),
            Treatment::Review if progress.is_complete(self.readings, file) => {
                if is_model_due && file.is_sampled() {
                    PathResult::Ignored(Skip::Sampled)
                } else {
                    PathResult::Reviewed
                }
            }
            Treatment::ScanOnly(_) | Treatment::Review => {
                PathResult::Unreviewed(progress.why_unread.unwrap_or(Skip::Unchecked.as_str()))
            }
        }
    }

    fn coverage(&self) -> (Coverage, BTreeMap<String, Vec<String>>) {
        let results: BTreeMap<&str, PathResult> =
            self.files.iter().map(|file| (file.path(), self.result_of(file))).collect();
        let mut coverage = Coverage::default();
        let mut checked_by = BTreeMap::new();
        for file in self.files {
            let result = &results[file.path()];
            // A rename is listed by its new name. Its old name is listed too only where that tells something more.
            if let Some(new_name) = &file.moved_to
                && (matches!(result, PathResult::Ignored(_)) || *result == results[new_name.as_str()])
            {
                continue;
            }
            let path = redacted_path(file.path());
            match result {
                PathResult::Ignored(reason) => coverage.ignored.push(Skipped::new(&path, reason)),
                PathResult::Unreviewed(reason) => coverage.unreviewed.push(Skipped::new(&path, reason)),
                PathResult::Reviewed => {
                    checked_by.insert(path.clone(), self.names_of_checks(&self.paths[file.path()]));
                    coverage.reviewed.push(path);
                }
            }
        }
        (coverage, checked_by)
    }

    fn names_of_checks(&self, progress: &PathProgress) -> Vec<String> {
        let mut names: Vec<String> = progress.built_in_checks.iter().map(Check::to_string).collect();
        if self.readings > 0 {
            names.push(Check::Model.to_string());
        }
        names.extend_from_slice(&progress.outside_scanners);
        names
    }
}

impl PathProgress {
    fn is_scanned(&self) -> bool {
        self.built_in_checks.contains(&Check::Secrets)
    }

    /// Whether the secret scan and each of the `readings` have covered all of `file`, and nothing has failed on it.
    fn is_complete(&self, readings: usize, file: &FileChange) -> bool {
        self.why_unread.is_none() && self.is_scanned() && self.is_read(readings, file)
    }

    /// Whether each of the `readings` has covered all of `file`.
    fn is_read(&self, readings: usize, file: &FileChange) -> bool {
        // Even an empty diff needs a range, to show that it was sent.
        let is_read = |reading| self.read.get(&reading).is_some_and(|ranges| leave_no_gap(ranges, file.diff().len()));
        (0..readings).all(is_read)
    }
}

/// Whether `ranges` cover everything from 0 to `length`.
fn leave_no_gap(ranges: &[Range<usize>], length: usize) -> bool {
    let mut ranges = ranges.to_vec();
    ranges.sort_by_key(|range| range.start);
    let mut end = 0;
    for range in ranges {
        if range.start > end {
            return false;
        }
        end = end.max(range.end);
    }
    end >= length
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use assize_core::Origin;
    use assize_core::gate::{Decision, Handling};

    use super::*;

    fn scanner() -> Checker {
        Checker::Scanner("built-in".to_owned())
    }

    fn scan_of(paths: &[&str]) -> ScanRun {
        let paths = paths.iter().map(|path| (*path).to_owned()).collect();
        let run = ScanRun::new("built-in", Origin::Analysis, Outcome::Finished(Vec::new()), Instant::now());
        ScanRun { built_in_checks: vec![(Check::Secrets, paths)], ..run }
    }

    /// The decision on one file that needs two readings, after every step but the one numbered `left_out`.
    fn decide_without(left_out: usize, rules: &Rules) -> Decided {
        let files = [FileChange::added("a.py", "one = 1\ntwo = 2\n")];
        let length = files[0].diff().len();
        let mut checklist = Checklist::new(&files, [scanner(), Checker::Model].into(), 2, Locale::English);
        let steps: [&dyn Fn(&mut Checklist<'_>); 5] = [
            &|checklist| checklist.scanned(&scan_of(&["a.py"])),
            &|checklist| checklist.read(0, "a.py", 0..length),
            &|checklist| checklist.read(1, "a.py", 9..length),
            &|checklist| checklist.read(1, "a.py", 0..9),
            &|checklist| checklist.report(&Checker::Model, Outcome::Finished(Vec::new())),
        ];
        steps.iter().enumerate().filter(|(number, _)| *number != left_out).for_each(|(_, step)| step(&mut checklist));
        checklist.decide(rules)
    }

    #[test]
    fn leaving_out_any_step_is_no_pass() {
        let whole = decide_without(usize::MAX, &Rules::default());
        assert_eq!(whole.ruling.verdict.decision(), Decision::Pass);
        assert_eq!(whole.checked_by["a.py"], ["secrets", "model"]);
        for left_out in 0..5 {
            assert_eq!(decide_without(left_out, &Rules::default()).ruling.verdict.exit_code(), 1, "{left_out}");
        }
    }

    #[test]
    fn a_source_that_never_reported_is_not_tolerated() {
        let inconclusive = Reason::ALL.iter().map(|reason| (*reason, Handling::Warn)).collect();
        assert_eq!(decide_without(4, &Rules { inconclusive, ..Rules::default() }).ruling.verdict.exit_code(), 1);
    }

    #[test]
    fn a_finished_scan_vouches_only_for_the_paths_that_it_names() {
        let files = [FileChange::added("a.py", "a = 1\n"), FileChange::added("b.py", "b = 1\n")];
        let mut checklist = Checklist::new(&files, [scanner()].into(), 0, Locale::English);
        checklist.scanned(&scan_of(&["a.py"]));
        assert_eq!(checklist.decide(&Rules::default()).coverage.unreviewed, [Skipped::new("b.py", "unchecked")]);
    }

    /// The paths that are not reviewed, each with its reason, after these scans and with no model.
    fn unreviewed(files: &[FileChange], scans: &[ScanRun]) -> Vec<Skipped> {
        let mut checklist = Checklist::new(files, [scanner()].into(), 0, Locale::English);
        scans.iter().for_each(|scan| checklist.scanned(scan));
        checklist.decide(&Rules::default()).coverage.unreviewed
    }

    #[test]
    fn a_file_that_is_kept_from_the_model_still_needs_its_scan() {
        for reason in [Skip::Lockfile, Skip::SecretCode] {
            let mut files = [FileChange::added("a.py", "a = 1\n")];
            files[0].treatment = Treatment::ScanOnly(reason);
            assert_eq!(unreviewed(&files, &[scan_of(&[])]), [Skipped::new("a.py", "unchecked")]);
            assert_eq!(unreviewed(&files, &[scan_of(&["a.py"])]), []);
        }
    }

    #[test]
    fn only_a_failure_of_the_built_in_scan_explains_a_file_that_it_left_out() {
        let files = [FileChange::added("a.py", "a = 1\n"), FileChange::added("b.py", "b = 1\n")];
        let failed = || ScanRun { outcome: Outcome::failed(Problem::new(Reason::Timeout, "")), ..scan_of(&["a.py"]) };
        assert_eq!(unreviewed(&files, &[failed()]), [Skipped::new("b.py", "timeout")]);
        let outside = ScanRun { built_in_checks: Vec::new(), ..failed() };
        assert_eq!(unreviewed(&files, &[scan_of(&["a.py"]), outside]), [Skipped::new("b.py", "unchecked")]);
    }

    #[test]
    fn the_old_half_of_a_rename_is_listed_if_it_alone_went_unread() {
        let mut files = [FileChange::added("new.py", "a = 1\n"), FileChange::added("old.py", "a = 1\n")];
        files[1].moved_to = Some("new.py".into());
        assert_eq!(unreviewed(&files, &[scan_of(&["new.py"])]), [Skipped::new("old.py", "unchecked")]);
        assert_eq!(unreviewed(&files, &[scan_of(&[])]), [Skipped::new("new.py", "unchecked")]);
    }
}
