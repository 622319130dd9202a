//! Turns a check's runs on the change and on the base into findings, or into the reason why they show nothing.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::finding::Side;
use assize_core::gate::Outcome;
use assize_core::{Finding, Origin, Problem, Reason, Redacted, Severity, say, short_hash};
use assize_syntax::is_prose;

use super::comparison::{compare_tests, new_line, new_results, repeatable};
use super::failure::{Cause, Failure};
use super::runs::Runs;
use super::{Diagnostic, Reading};
use crate::Scan;
use crate::external::{UncheckedFiles, safe_summary, sort_and_dedup};

/// The rule of the finding about a command that failed.
const FAILED_RULE: &str = "failed";
const MAX_TESTS_SHOWN: usize = 3;

/// `base` is `None` if the base was not run: nothing needed comparing, or it has none of the files.
pub(super) fn judge(runs: &Runs<'_>, change: &Reading, base: Option<&Reading>) -> Scan {
    let mut verdict = Verdict { runs, change, base, findings: Vec::new(), problem: change.problem.clone() };
    let is_failure_set_aside = verdict.add_new_results();
    if let Some(failure) = &change.failure {
        verdict.add_failure(failure, is_failure_set_aside);
    }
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

impl Verdict<'_> {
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

    /// Blocks for a failure that is new, and doubts one that leaves the change unchecked.
    fn add_failure(&mut self, failure: &Failure, is_set_aside: bool) {
        let Runs { changed, .. } = self.runs;
        let has_new_errors = self.findings.iter().any(|finding| finding.severity == Severity::Error);
        let old_failure = self.base.and_then(|base| base.failure.as_ref());
        let tests = compare_tests(changed, old_failure.map_or(&[], |old| &old.tests), &failure.tests);

        if let Some(problem) = self.base.and_then(|base| base.problem.as_ref()) {
            if !has_new_errors {
                self.doubt("check-no-base", &problem.detail);
            }
            return;
        }
        // A runner that stops at the first failure on the base may never have come to a test that fails now.
        let is_base_partial = self.base.is_some_and(|base| base.reach.overall_stop().is_some());
        let got_as_far = tests.has_fixed_none && old_failure.is_some_and(|old| !old.tests.is_empty());
        if !tests.newly_failing.is_empty() && (!is_base_partial || got_as_far) {
            return self.findings.push(self.finding_of_tests(&tests.newly_failing));
        }
        if has_new_errors {
            return;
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
        } else if self.base.is_some() || self.blames_a_given_file(&failure.cause) {
            self.findings.push(self.finding_of_command(failure));
        } else {
            self.doubt("check-fails-on-new-files", &failure.cause.on_one_line());
        }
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

    fn finding_of_tests(&self, tests: &[&(String, Cause)]) -> Finding {
        let Runs { check, job, .. } = self.runs;
        // Runners work in parallel, so the order of the tests means nothing.
        let sorted: BTreeMap<&String, &Cause> = tests.iter().map(|(name, cause)| (name, cause)).collect();
        let mut message = say!(job.locale, "check-tests-fail", name = check.name.as_str(), count = tests.len());
        for (name, cause) in sorted.iter().take(MAX_TESTS_SHOWN) {
            let name = safe_summary(name);
            message += &if cause.lines.is_empty() {
                format!("\n{name}")
            } else {
                format!("\n{name}: {}", cause.on_one_line())
            };
        }
        if tests.len() > MAX_TESTS_SHOWN {
            message += &format!("\n{}", say!(job.locale, "check-more", count = tests.len() - MAX_TESTS_SHOWN));
        }
        let identity = sorted.iter().map(|(name, cause)| format!("{name}\n{}", self.identity(cause)));
        let first_cause = sorted.values().next().copied();
        self.finding_of_failure(&message, first_cause, &identity.collect::<String>())
    }

    fn finding_of_command(&self, failure: &Failure) -> Finding {
        let Runs { check, job, .. } = self.runs;
        let key = if self.base.is_some() { "check-fails-now" } else { "check-fails" };
        let heading = say!(job.locale, key, name = check.name.as_str(), status = failure.status.to_string());
        let mut lines = failure.cause.lines.clone();
        if lines.is_empty() {
            lines.push(say!(job.locale, "check-silent"));
        }
        let message = format!("{heading}\n{}", lines.join("\n"));
        self.finding_of_failure(&message, Some(&failure.cause), &self.identity(&failure.cause))
    }

    /// Describes a failure so that no other has the same description.
    fn identity(&self, cause: &Cause) -> String {
        let code: Vec<&str> = cause.places.iter().map(|place| place.code.as_str()).collect();
        // Words such as "failed" fit any failure, so without a place it is accepted for this very change only.
        let subject = if code.is_empty() { self.runs.job.change_id.to_owned() } else { code.join("\n") };
        format!("{}\n{subject}\n", repeatable(&cause.on_one_line()))
    }

    /// Places a failure on a changed file that its output mentions, or else on any that it does, or else on the change.
    fn finding_of_failure(&self, message: &str, cause: Option<&Cause>, identity: &str) -> Finding {
        let Runs { check, changed, job, .. } = self.runs;
        let places = cause.map_or(&[][..], |cause| &cause.places);
        let in_changed_file = places.iter().rfind(|place| changed.find(Side::New, &place.path).is_some());
        let mentioned = in_changed_file.or(places.last()).map(|place| (Side::New, place.path.as_str(), place.line));
        let of_change = changed.files.iter().filter_map(|file| match (&file.new, &file.old) {
            (Some(new), _) => Some((Side::New, new.path.as_str(), file.first_changed_line())),
            (None, old) => Some((Side::Old, old.as_ref()?.path.as_str(), 1)),
        });
        let unlikeliness = |(side, path, _): &(Side, &str, u32)| (!(job.is_wanted)(path), is_prose(path), *side);
        let (side, path, line) =
            mentioned.or_else(|| of_change.min_by_key(unlikeliness)).unwrap_or((Side::New, ".", 1));
        let rule = format!("{}:{FAILED_RULE}", check.name);
        Finding {
            side,
            fingerprint: short_hash(format!("{rule}\0{identity}")),
            ..Finding::new(Origin::Scanner, &rule, Severity::Error, path, (line, line), message)
        }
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
