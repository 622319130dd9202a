//! Turns a check's runs on the change and on the base into findings, or into the reason why they show nothing.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::finding::Side;
use assize_core::gate::Outcome;
use assize_core::{Finding, Origin, Problem, Reason, Redacted, Severity, say};
use assize_syntax::is_prose;

use super::comparison::{compare_tests, new_line, new_results};
use super::failure::{Cause, Failure};
use super::new_failure::NewFailure;
use super::runs::Runs;
use super::{Diagnostic, Reading};
use crate::Scan;
use crate::external::{UncheckedFiles, safe_summary, sort_and_dedup};

/// `base` is `None` if the base was not run: nothing needed comparing, or it has none of the files.
pub(super) fn judge(
    runs: &Runs<'_>,
    change: &Reading,
    base: Option<&Reading>,
    run_again: impl FnOnce() -> Reading,
) -> Scan {
    let mut verdict = Verdict::new(runs, change, base);
    if let Some(new_failure) = verdict.compare() {
        verdict.add_if_repeated(&new_failure, &run_again());
    }
    verdict.doubt_errors_without_dependencies();
    let checked = verdict.checked_paths();
    verdict.add_gaps();
    Scan::new(Outcome::new(sort_and_dedup(verdict.findings), verdict.problem), checked)
}

struct Verdict<'a> {
    runs: &'a Runs<'a>,
    change: &'a Reading,
    base: Option<&'a Reading>,
    findings: Vec<Finding>,
    problem: Option<Problem>,
}

impl<'a> Verdict<'a> {
    fn new(runs: &'a Runs<'a>, change: &'a Reading, base: Option<&'a Reading>) -> Self {
        Self { runs, change, base, findings: Vec::new(), problem: change.problem.clone() }
    }

    /// Adds the new results and the doubts. Returns a new failure, which has yet to be repeated.
    fn compare(&mut self) -> Option<NewFailure<'a>> {
        let is_failure_set_aside = self.add_new_results();
        self.compare_failure(self.change.failure.as_ref()?, is_failure_set_aside)
    }

    fn first_error(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.severity == Severity::Error)
    }

    /// Adds a finding for each new result. Returns whether a new error was set aside as excluded or suppressed.
    fn add_new_results(&mut self) -> bool {
        let Runs { changed, suppressions, job, .. } = self.runs;
        let results = &self.change.results;
        let are_warnings_fatal = self.change.failure.as_ref().is_some_and(|failure| failure.is_for_warnings(results));
        let mut has_set_aside = false;
        for result in new_results(changed, self.base.map_or(&[], |base| &base.results), results) {
            let path = result.path.as_str();
            let (first, last) = result.lines.unwrap_or((1, u32::MAX));
            let is_fatal = are_warnings_fatal && result.severity == Severity::Warning;
            let severity = if is_fatal { Severity::Error } else { result.severity };
            let is_suppressed = result.is_suppressed && suppressions.is_covered_by_base(changed, path, first, last);
            if is_suppressed || (job.is_excluded)(path) {
                has_set_aside |= severity == Severity::Error;
            } else if !changed.adds_any(path, first, last)
                && let Some(doubt) = self.why_base_says_nothing_of(path)
            {
                if severity > Severity::Info {
                    self.doubt("check-no-base", &doubt);
                }
            } else {
                self.findings.push(self.finding(result, severity));
            }
        }
        has_set_aside
    }

    /// Returns why the lack of a result on the base does not show that the base is free of it.
    fn why_base_says_nothing_of(&self, path: &str) -> Option<String> {
        let base = self.base?;
        if let Some(problem) = &base.problem {
            return Some(problem.detail.to_string());
        }
        let old = self.runs.changed.find(Side::New, path).and_then(|file| file.old.as_ref());
        let old_path = old.map_or(path, |old| &old.path);
        base.gaps.get(old_path).or(base.reach.stop_before(old_path)).cloned()
    }

    fn finding(&self, result: &Diagnostic, severity: Severity) -> Finding {
        let Runs { check, changed, suppressions, job } = self.runs;
        let path = result.path.as_str();
        let lines = result.lines.unwrap_or_else(|| {
            let line = changed.find(Side::New, path).map_or(1, |file| file.first_changed_line());
            (line, line)
        });
        let is_disarmed = result.is_suppressed || suppressions.has_new_about(path, lines.0);
        let help = if is_disarmed { Some(say!(job.locale, "check-new-suppression")) } else { result.help.clone() };
        let rule = format!("{}:{}", check.name, safe_summary(&result.rule));
        Finding {
            cwe: result.cwe,
            help: help.as_deref().map(Redacted::new),
            ..Finding::new(Origin::Scanner, &rule, severity, path, lines, &result.message)
        }
    }

    /// Returns a failure that is new, and doubts one that leaves the change unchecked.
    fn compare_failure(&mut self, failure: &'a Failure, is_set_aside: bool) -> Option<NewFailure<'a>> {
        let (runs, has_base) = (self.runs, self.base.is_some());
        let changed = &runs.changed;
        let has_new_errors = self.first_error().is_some();
        let old_failure = self.base.and_then(|base| base.failure.as_ref());
        let tests = compare_tests(changed, old_failure.map_or(&[], |old| &old.tests), &failure.tests);

        if let Some(problem) = self.base.and_then(|base| base.problem.as_ref()) {
            if !has_new_errors {
                self.doubt("check-no-base", &problem.detail);
            }
            return None;
        }
        // A runner that stops at the first failure on the base may never have come to a test that fails now.
        let is_base_partial = self.base.is_some_and(|base| base.reach.overall_stop().is_some());
        let got_as_far = tests.has_fixed_none && old_failure.is_some_and(|old| !old.tests.is_empty());
        if !tests.newly_failing.is_empty() && (!is_base_partial || got_as_far) {
            return Some(NewFailure { runs, failure, tests: tests.newly_failing, has_base });
        }
        if has_new_errors {
            return None;
        }
        if let Some(old_failure) = old_failure {
            let other_test = tests.newly_failing.first().copied().or(tests.failing_otherwise);
            if let Some(stop) = self.stop_before_a_changed_file() {
                let is_itemised = failure.is_itemised(&self.change.results);
                self.doubt(if is_itemised { "check-stops-early" } else { "check-fails-on-both" }, &stop);
            } else if let Some((name, cause)) = other_test {
                self.doubt("check-fails-otherwise", &format!("{name}: {}", cause.on_one_line()));
            } else if let Some(line) = new_line(changed, &old_failure.trouble, &failure.trouble) {
                self.doubt("check-fails-otherwise", line);
            } else if failure.status != old_failure.status && !self.has_fixed_results() && tests.has_fixed_none {
                self.doubt("check-fails-otherwise", &format!("{}, {}", failure.status, failure.cause.on_one_line()));
            }
        } else if is_set_aside && failure.trouble.is_empty() {
            if let Some(stop) = self.stop_before_a_changed_file() {
                self.doubt("check-stops-early", &stop);
            }
        } else if has_base || self.blames_a_given_file(&failure.cause) {
            return Some(NewFailure { runs, failure, tests: Vec::new(), has_base });
        } else {
            self.doubt("check-fails-on-new-files", &failure.cause.on_one_line());
        }
        None
    }

    /// Blocks for what fails twice. What fails once is a warning, and the second run has to stand on its own.
    fn add_if_repeated(&mut self, first: &NewFailure<'_>, again: &Reading) {
        let mut second = Verdict::new(self.runs, again, self.base);
        let second_failure = second.compare();
        if let Some(repeated) = second_failure.as_ref().and_then(|second| first.repeated_in(second)) {
            return self.findings.push(repeated.finding());
        }
        self.findings.push(first.warning());
        if let Some(other) = second_failure.map(|it| it.finding()).or(second.first_error().cloned()) {
            self.doubt("check-unsteady", &safe_summary(&other.message));
        }
        self.problem = self.problem.take().or(second.problem);
    }

    /// An import of a package that is not installed fails on the change alone, and no tool's words say so reliably.
    fn doubt_errors_without_dependencies(&mut self) {
        let Runs { check, job, .. } = self.runs;
        let (Some(list), Some(error)) = (job.uninstalled_dependencies, self.first_error()) else { return };
        let cause = safe_summary(&format!("{}:{}: {}", error.file, error.line, error.message.trim_end_matches('.')));
        let (name, list) = (check.name.as_str(), safe_summary(list));
        let detail = say!(job.locale, "check-uninstalled", name = name, list = list, cause = cause);
        self.problem = Some(Problem::new(Reason::ScannerInvalidOutput, detail));
        self.findings.retain(|finding| finding.severity < Severity::Error);
    }

    /// Some programs tell in their exit code which kinds of result they have.
    fn has_fixed_results(&self) -> bool {
        self.base.is_some_and(|base| base.results.len() > self.change.results.len())
    }

    fn stop_before_a_changed_file(&self) -> Option<String> {
        let paths = self.runs.job.changed.iter().filter_map(|file| file.new.as_deref().or(file.old.as_deref()));
        let reach = &self.change.reach;
        reach
            .overall_stop()
            .or_else(|| paths.filter(|path| !is_prose(path)).find_map(|path| reach.stop_before(path)))
            .cloned()
    }

    fn blames_a_given_file(&self, cause: &Cause) -> bool {
        let is_named = |path: &String| cause.lines.iter().any(|line| line.contains(path));
        cause.places.iter().any(|place| self.change.given.contains(&place.path))
            || self.change.given.iter().any(is_named)
    }

    fn doubt(&mut self, key: &str, cause: &str) {
        let Runs { check, job, .. } = self.runs;
        let cause =
            if cause.is_empty() { say!(job.locale, "check-silent") } else { cause.trim_end_matches('.').to_owned() };
        let detail = || say!(job.locale, key, name = check.name.as_str(), cause = cause);
        self.problem.get_or_insert_with(|| Problem::new(Reason::ScannerInvalidOutput, detail()));
    }

    fn add_gaps(&mut self) {
        let Runs { check, job, .. } = self.runs;
        let gaps: BTreeMap<&str, &String> =
            self.change.gaps.iter().map(|(path, cause)| (path.as_str(), cause)).collect();
        if !gaps.is_empty() {
            let UncheckedFiles { causes, exclude_entry } =
                UncheckedFiles::new(&gaps, |cause| safe_summary(cause), job.locale);
            let detail =
                say!(job.locale, "check-gaps", name = check.name.as_str(), causes = causes, entry = exclude_entry);
            self.problem.get_or_insert(Problem::new(Reason::ScannerInvalidOutput, detail));
        }
    }

    /// Returns the files that the program was given or has reported on. Nothing shows what else it has read.
    fn checked_paths(&self) -> BTreeSet<String> {
        let Reading { given, results, gaps, .. } = self.change;
        if self.problem.is_some() {
            return BTreeSet::new();
        }
        let mut paths = given.clone();
        paths.extend(results.iter().map(|result| result.path.clone()));
        paths.retain(|path| {
            let is_in_change = self.runs.changed.find(Side::New, path).is_some() && !(self.runs.job.is_excluded)(path);
            is_in_change && !gaps.contains_key(path) && self.change.reach.stop_before(path).is_none()
        });
        paths
    }
}
