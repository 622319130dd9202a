//! A failure that the base does not have and that no result explains, and the one finding that reports it.

use std::collections::{BTreeMap, HashSet};

use assize_core::finding::Side;
use assize_core::{Finding, Origin, Redacted, Severity, say, short_hash};
use assize_syntax::is_prose;

use super::comparison::{FailedTest, repeatable};
use super::failure::{Cause, Failure};
use super::runs::Runs;
use crate::external::safe_summary;

const FAILED_RULE: &str = "failed";
const MAX_TESTS_SHOWN: usize = 3;

pub(super) struct NewFailure<'a> {
    pub runs: &'a Runs<'a>,
    pub failure: &'a Failure,
    /// The tests that do not fail on the base. With none, it is the command as a whole that fails.
    pub tests: Vec<&'a FailedTest>,
    pub has_base: bool,
}

impl NewFailure<'_> {
    /// Returns the part of this failure that a second run has too.
    pub(super) fn repeated_in(&self, second: &NewFailure<'_>) -> Option<Self> {
        let failing_again: HashSet<&String> = second.tests.iter().map(|(name, _)| name).collect();
        let tests: Vec<_> = self.tests.iter().copied().filter(|(name, _)| failing_again.contains(name)).collect();
        (self.tests.is_empty() || !tests.is_empty()).then_some(Self { tests, ..*self })
    }

    pub(super) fn finding(&self) -> Finding {
        if self.tests.is_empty() { self.finding_of_command() } else { self.finding_of_tests() }
    }

    /// Reports the failure as one that a second run did not have.
    pub(super) fn warning(&self) -> Finding {
        let finding = self.finding();
        let message = format!("{} {}", say!(self.runs.job.locale, "check-only-once"), finding.message.as_str());
        Finding { severity: Severity::Warning, message: Redacted::new(&message), ..finding }
    }

    fn finding_of_tests(&self) -> Finding {
        let tests = &self.tests;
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

    fn finding_of_command(&self) -> Finding {
        let failure = self.failure;
        let Runs { check, job, .. } = self.runs;
        let key = if self.has_base { "check-fails-now" } else { "check-fails" };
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
}
