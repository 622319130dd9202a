//! What has to be checked, and what has been.
//!
//! Every path and every source starts as pending, and only a report of work done changes that. So a step that is
//! forgotten, skipped or lost makes a review inconclusive, and can never make it pass.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use assize_change::{FileChange, Treatment, shown_path};
use assize_core::coverage::{Check, Coverage, Skip, Skipped};
use assize_core::gate::{self, Outcome, Rules, Ruling};
use assize_core::{Finding, Locale, Problem, Reason, say};

use super::scans::ScanRun;

/// Something that has to report before the gate can pass.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Scanner(String),
    Model,
    Board,
}

/// Why a path that was due was not read.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unread {
    Skipped(Skip),
    Failed(Reason),
}

/// What has been done with one path.
#[derive(Default)]
struct Done {
    own_checks: BTreeSet<Check>,
    outside_scanners: Vec<String>,
    /// For each reading, the stretches of the diff that the model has answered for.
    read: BTreeMap<usize, Vec<Range<usize>>>,
    unread: Option<Unread>,
}

pub struct Checklist<'w> {
    files: &'w [FileChange],
    locale: Locale,
    /// How many times the model has to read each diff: once for each profile, and never if there is no model.
    readings: usize,
    paths: BTreeMap<&'w str, Done>,
    pending: BTreeSet<Source>,
    outcomes: Vec<Outcome>,
    /// Reasons that no configuration tolerates in this review.
    firm: BTreeSet<Reason>,
}

/// The gate's ruling, and what it rests on.
pub struct Decided {
    pub ruling: Ruling,
    pub coverage: Coverage,
    pub checked_by: BTreeMap<String, Vec<String>>,
}

/// Where a path ends.
#[derive(PartialEq)]
enum Ending {
    Ignored(Skip),
    Reviewed,
    Unreviewed(&'static str),
}

impl<'w> Checklist<'w> {
    pub fn new(files: &'w [FileChange], sources: BTreeSet<Source>, readings: usize, locale: Locale) -> Self {
        let paths = files.iter().map(|file| (file.path(), Done::default())).collect();
        Self { files, locale, readings, paths, pending: sources, outcomes: Vec::new(), firm: BTreeSet::new() }
    }

    /// The decision on a review that was cut short, with the outcomes that it had by then.
    pub(crate) fn aborted(problem: Problem, outcomes: Vec<Outcome>, rules: &Rules) -> Decided {
        let mut checklist = Self { outcomes, ..Self::new(&[], BTreeSet::new(), 0, Locale::default()) };
        checklist.fail_firmly(problem);
        // Nobody knows what was left unchecked, so that cannot be waived either.
        let mut rules = rules.clone();
        rules.waivers.retain(|waiver| waiver.target.parse::<Reason>().is_err());
        checklist.decide(&rules)
    }

    /// The ruling on outcomes and a coverage that a record states, for checking the decision that it states.
    pub fn recount(rules: &Rules, outcomes: Vec<Outcome>, coverage: &Coverage) -> Ruling {
        #[allow(clippy::disallowed_methods, reason = "this is the one way into the gate")]
        gate::decide(rules, outcomes, coverage)
    }

    pub fn scanned(&mut self, run: &ScanRun) {
        for (check, paths) in &run.own_checks {
            self.update(paths, |done| _ = done.own_checks.insert(*check));
        }
        self.update(&run.checked, |done| done.outside_scanners.push(run.record.name.clone()));
        if let Some(problem) = run.outcome.problem().filter(|_| !run.own_checks.is_empty()) {
            for done in self.paths.values_mut().filter(|done| !done.own_checks.contains(&Check::Secrets)) {
                done.unread.get_or_insert(Unread::Failed(problem.reason));
            }
        }
        self.report(&Source::Scanner(run.record.name.clone()), run.outcome.clone());
    }

    /// Notes that in one of its readings the model answered for these bytes of a file's diff.
    pub fn read(&mut self, reading: usize, path: &str, bytes: Range<usize>) {
        self.update([path], |done| done.read.entry(reading).or_default().push(bytes.clone()));
    }

    /// Notes why a path was not read. The first cause is the one that is shown.
    pub(crate) fn not_read(&mut self, path: &str, why: Unread) {
        self.update([path], |done| _ = done.unread.get_or_insert(why));
    }

    pub fn report(&mut self, source: &Source, outcome: Outcome) {
        self.pending.remove(source);
        self.outcomes.push(outcome);
    }

    pub fn fail(&mut self, problem: Problem) {
        self.outcomes.push(Outcome::failed(problem));
    }

    /// As [`Self::fail`], for a failure that hides an objection. Only a waiver sets it aside.
    pub(crate) fn fail_firmly(&mut self, problem: Problem) {
        self.firm.insert(problem.reason);
        self.fail(problem);
    }

    /// The findings so far.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.outcomes.iter().flat_map(Outcome::findings)
    }

    pub fn decide(mut self, rules: &Rules) -> Decided {
        for source in std::mem::take(&mut self.pending) {
            let detail = say!(self.locale, "never-reported", source = format!("{source:?}"));
            self.fail_firmly(Problem::new(Reason::InternalError, detail));
        }
        let (coverage, checked_by) = self.coverage();
        let mut rules = rules.clone();
        rules.inconclusive.retain(|reason, _| !self.firm.contains(reason));
        let mut ruling = Self::recount(&rules, self.outcomes, &coverage);
        ruling.findings.iter_mut().for_each(|finding| finding.file = shown_path(&finding.file));
        Decided { ruling, coverage, checked_by }
    }

    fn update(&mut self, paths: impl IntoIterator<Item = impl AsRef<str>>, change: impl Fn(&mut Done)) {
        for path in paths {
            self.paths.get_mut(path.as_ref()).map(&change);
        }
    }

    fn ending(&self, file: &FileChange) -> Ending {
        let done = &self.paths[file.path()];
        let is_scanned = done.own_checks.contains(&Check::Secrets);
        let is_read = || (0..self.readings).all(|reading| covers(done.read.get(&reading), || file.diff().len()));
        match (file.treatment, done.unread) {
            (Treatment::Ignore(reason), _) => Ending::Ignored(reason),
            (Treatment::Impossible(reason), _) => Ending::Unreviewed(reason.as_str()),
            (Treatment::ScanOnly(Skip::SecretCode), _) if self.readings > 0 => {
                Ending::Unreviewed(Skip::SecretCode.as_str())
            }
            (Treatment::ScanOnly(reason), _) if is_scanned => Ending::Ignored(reason),
            (Treatment::Review, None) if is_scanned && is_read() => match self.readings > 0 && file.is_sampled() {
                true => Ending::Ignored(Skip::Sampled),
                false => Ending::Reviewed,
            },
            (_, Some(Unread::Failed(reason))) => Ending::Unreviewed(reason.as_str()),
            (_, Some(Unread::Skipped(reason))) => Ending::Unreviewed(reason.as_str()),
            (_, None) => Ending::Unreviewed(Skip::Unchecked.as_str()),
        }
    }

    /// A rename is listed by its new name. Its deletion is listed too where that says more.
    fn coverage(&self) -> (Coverage, BTreeMap<String, Vec<String>>) {
        let endings: BTreeMap<&str, Ending> = self.files.iter().map(|file| (file.path(), self.ending(file))).collect();
        let mut coverage = Coverage::default();
        let mut checked_by = BTreeMap::new();
        for file in self.files {
            let (ending, path) = (&endings[file.path()], shown_path(file.path()));
            let says_no_more = |to: &String| matches!(ending, Ending::Ignored(_)) || *ending == endings[to.as_str()];
            if file.moved_to.as_ref().is_some_and(says_no_more) {
                continue;
            }
            match ending {
                Ending::Ignored(reason) => coverage.ignored.push(Skipped::new(&path, reason)),
                Ending::Unreviewed(reason) => coverage.unreviewed.push(Skipped::new(&path, reason)),
                Ending::Reviewed => {
                    checked_by.insert(path.clone(), self.checks_of(&self.paths[file.path()]));
                    coverage.reviewed.push(path);
                }
            }
        }
        (coverage, checked_by)
    }

    fn checks_of(&self, done: &Done) -> Vec<String> {
        let own = done.own_checks.iter().copied().chain((self.readings > 0).then_some(Check::Model));
        own.map(|check| check.to_string()).chain(done.outside_scanners.iter().cloned()).collect()
    }
}

/// Whether the stretches leave no gap from 0 to `length`. Even an empty diff needs one, to show that it was sent.
fn covers(stretches: Option<&Vec<Range<usize>>>, length: impl FnOnce() -> usize) -> bool {
    let Some(mut stretches) = stretches.cloned() else { return false };
    stretches.sort_by_key(|stretch| stretch.start);
    let end = stretches.iter().try_fold(0, |end, stretch| (stretch.start <= end).then_some(stretch.end.max(end)));
    end.is_some_and(|end| end >= length())
}

#[cfg(test)]
mod tests {
    use assize_core::Origin;
    use assize_core::audit::ScanRecord;
    use assize_core::gate::{Decision, Handling};

    use super::*;

    fn scanner() -> Source {
        Source::Scanner("built-in".to_owned())
    }

    fn scan_of(paths: &[&str]) -> ScanRun {
        let record = ScanRecord {
            name: "built-in".into(),
            origin: Origin::Analysis,
            reason: None,
            findings: 0,
            excluded: Vec::new(),
            duration_ms: 0,
        };
        let own_checks = vec![(Check::Secrets, paths.iter().map(|path| (*path).to_owned()).collect())];
        ScanRun {
            outcome: Outcome::Finished(Vec::new()),
            own_checks,
            checked: BTreeSet::new(),
            skipped_rules: BTreeSet::new(),
            record,
        }
    }

    /// The decision on one file that needs two readings, after every step but the one numbered `left_out`.
    fn decide_without(left_out: usize, rules: &Rules) -> Decided {
        let files = [FileChange::added("a.py", "one = 1\ntwo = 2\n")];
        let length = files[0].diff().len();
        let mut checklist = Checklist::new(&files, [scanner(), Source::Model].into(), 2, Locale::English);
        let steps: [&dyn Fn(&mut Checklist<'_>); 5] = [
            &|checklist| checklist.scanned(&scan_of(&["a.py"])),
            &|checklist| checklist.read(0, "a.py", 0..length),
            &|checklist| checklist.read(1, "a.py", 9..length),
            &|checklist| checklist.read(1, "a.py", 0..9),
            &|checklist| checklist.report(&Source::Model, Outcome::Finished(Vec::new())),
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
        let outside = ScanRun { own_checks: Vec::new(), ..failed() };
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
