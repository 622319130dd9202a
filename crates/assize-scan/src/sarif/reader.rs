//! Collects the results in a program's SARIF logs, and the files that the logs show were not checked.

use std::collections::{BTreeSet, HashMap};

use assize_core::text::decode;
use assize_core::{Locale, Problem, Reason, Severity, say};
use assize_system::Output;

use super::locations::{Extent, file_at, full_uri};
use super::log::{Invocation, Location, Log, Report, Run};
use super::message::safe_message;
use super::rules::{ResolvedRule, RuleIndex};
use crate::check::{Diagnostic, Reading, Tree};
use crate::external::{last_stderr_line, safe_summary};

/// Adds what one run of a program reports to a [`Reading`].
pub(crate) struct LogReader<'a, 't> {
    scanner_name: &'a str,
    tree: &'a Tree<'t>,
    /// The files that the program has to check.
    files: &'a BTreeSet<String>,
    locale: Locale,
    reading: &'a mut Reading,
    /// A cache of the repository's path for each URI.
    paths_by_uri: HashMap<String, Option<&'t str>>,
    /// How many failures the program itself has reported.
    reported_failures: usize,
}

impl<'a, 't> LogReader<'a, 't> {
    pub(crate) fn new(
        scanner_name: &'a str,
        tree: &'a Tree<'t>,
        files: &'a BTreeSet<String>,
        locale: Locale,
        reading: &'a mut Reading,
    ) -> Self {
        Self { scanner_name, tree, files, locale, reading, paths_by_uri: HashMap::new(), reported_failures: 0 }
    }

    /// Reads the output of a program that has to print a log, and fails the scan if it has not or did not finish.
    pub(crate) fn add_output(&mut self, output: &Output, has_ok_exit_code: bool) {
        let (name, locale) = (self.scanner_name, self.locale);
        let text = decode(&output.stdout);
        let log = serde_json::from_str::<Log>(&text);
        if let Ok(log) = &log {
            self.add_log(log);
        }
        let last_words = || last_stderr_line(output).map(|line| safe_summary(&self.tree.strip_root(&line)));
        // A failure that the log reports explains a bad exit code, and has been recorded with more detail.
        if self.reported_failures == 0 && !has_ok_exit_code {
            let status = output.status.to_string();
            let cause = last_words().unwrap_or_else(|| say!(locale, "check-silent"));
            self.fail_as_invalid(match output.status.code() {
                Some(_) => say!(locale, "sarif-exit", name = name, status = status, cause = cause),
                None => say!(locale, "sarif-failed", name = name, cause = format!("{status}, {cause}")),
            });
        } else if let Err(error) = log {
            let mut cause =
                if text.trim().is_empty() { say!(locale, "sarif-empty") } else { safe_summary(&error.to_string()) };
            if let Some(line) = last_words() {
                cause += &format!(" ({line})");
            }
            self.fail_as_unusable(cause);
        }
    }

    /// Reads `stdout` if it is a log, and returns whether it is.
    pub(crate) fn add_if_log(&mut self, stdout: &[u8]) -> bool {
        serde_json::from_str::<Log>(&decode(stdout)).map(|log| self.add_log(&log)).is_ok()
    }

    fn fail_as_invalid(&mut self, detail: String) {
        self.reading.fail(Problem::new(Reason::ScannerInvalidOutput, detail));
    }

    fn fail_as_unusable(&mut self, cause: String) {
        self.fail_as_invalid(say!(self.locale, "sarif-no-report", name = self.scanner_name, cause = cause));
    }

    fn add_log(&mut self, log: &Log) {
        if log.runs.is_empty() {
            self.fail_as_unusable(say!(self.locale, "sarif-no-runs"));
        }
        for run in &log.runs {
            let rules = RuleIndex::of(run);
            for invocation in &run.invocations {
                self.add_invocation(invocation, run, &rules);
            }
            let Some(results) = &run.results else {
                self.fail_as_unusable(say!(self.locale, "sarif-no-results"));
                continue;
            };
            for result in results.iter().filter(|result| is_current_problem(result)) {
                self.add_result(result, run, &rules);
            }
        }
    }

    /// Records the failures that an invocation reports.
    fn add_invocation(&mut self, invocation: &Invocation, run: &Run, rules: &RuleIndex<'_>) {
        let failures_before = self.reported_failures;
        let mut cause_in_other_file = None;
        let notifications =
            invocation.tool_execution_notifications.iter().chain(&invocation.tool_configuration_notifications);
        for notification in notifications {
            let Some(message) = rules.error_message(notification) else { continue };
            let cause = safe_summary(&self.tree.strip_root(&message));
            if notification.locations.is_empty() {
                self.record_scan_failure(&cause);
            }
            for location in &notification.locations {
                match self.resolve(location, run) {
                    Some(path) if self.files.contains(path) && self.tree.is_changed(path) => {
                        self.record_file_failure(path, &cause)
                    }
                    Some(_) => cause_in_other_file = Some(cause.clone()),
                    None => self.record_scan_failure(&cause),
                }
            }
        }
        if invocation.execution_successful == Some(false) && self.reported_failures == failures_before {
            let cause = cause_in_other_file.or(invocation.exit_code_description.as_deref().map(safe_summary));
            self.record_scan_failure(cause.as_deref().unwrap_or("`executionSuccessful: false`"));
        }
    }

    fn record_file_failure(&mut self, path: &str, cause: &str) {
        self.reported_failures += 1;
        self.reading.gaps.entry(path.to_owned()).or_insert_with(|| cause.to_owned());
    }

    fn record_scan_failure(&mut self, cause: &str) {
        self.reported_failures += 1;
        self.fail_as_invalid(say!(self.locale, "sarif-failed", name = self.scanner_name, cause = cause));
    }

    /// Adds a result once for each of its locations.
    fn add_result(&mut self, result: &Report, run: &Run, rules: &RuleIndex<'_>) {
        let rule = rules.rule_of(result);
        let id = rule.id.unwrap_or("unnamed");
        let severity = rules.severity(result, &rule);
        let mut has_valid_location = false;
        for location in &result.locations {
            let Some(path) = self.resolve(location, run) else { continue };
            let text = self.tree.text(path);
            let region = &location.physical_location.region;
            let (lines, code) = match region.extent(&text) {
                Extent::Lines(first, last) => (Some((first, last)), text.span(first, last)),
                Extent::WholeFile => (None, text.text()),
                Extent::PastTheEnd => continue,
            };
            has_valid_location = true;
            let column = region.start_column.and_then(|column| u32::try_from(column).ok());
            let diagnostic = Diagnostic {
                column,
                word: lines.zip(column).and_then(|((line, _), column)| self.tree.word_at(path, line, column)),
                cwe: rule.cwes(result).first().copied(),
                help: rule.help().map(safe_summary),
                is_suppressed: is_suppressed_in_source(result),
                ..Diagnostic::new(path, lines, id, severity, self.message(result, &rule, code))
            };
            self.reading.results.push(diagnostic);
        }
        // An error that cannot be located might be about the change, so it must not be dropped silently.
        if !has_valid_location && severity == Severity::Error && self.reading.problem.is_none() {
            let cause = safe_summary(&format!("{id}: {}", self.message(result, &rule, "")));
            self.fail_as_invalid(say!(self.locale, "sarif-unplaced", name = self.scanner_name, cause = cause));
        }
    }

    /// Returns the message of a result about `code`, ready to be shown.
    fn message(&self, result: &Report, rule: &ResolvedRule<'_>, code: &str) -> String {
        safe_message(&self.tree.strip_root(&rule.message_text(&result.message)), code, &rule.cwes(result))
    }

    /// Returns the file of the tree that a location refers to.
    fn resolve(&mut self, location: &Location, run: &Run) -> Option<&'t str> {
        let uri = full_uri(&location.physical_location.artifact_location, run)?;
        *self.paths_by_uri.entry(uri).or_insert_with_key(|uri| file_at(self.tree, uri))
    }
}

/// SARIF also has results for checks that passed or did not apply, and for problems that have been fixed.
fn is_current_problem(result: &Report) -> bool {
    !is(&result.kind, "pass") && !is(&result.kind, "notApplicable") && !is(&result.baseline_state, "absent")
}

fn is_suppressed_in_source(result: &Report) -> bool {
    result.suppressions.iter().any(|it| is(&it.kind, "inSource") && (it.status.is_none() || is(&it.status, "accepted")))
}

fn is(value: &Option<String>, word: &str) -> bool {
    value.as_deref().is_some_and(|value| value.eq_ignore_ascii_case(word))
}
