//! Describes the test that proves a finding, in plain text for all formats to share.

use assize_core::audit::Audit;
use assize_core::proof::{Proof, TestOutcome, TestRun, TestedCode};
use assize_core::test_output::failure_lines;
use assize_core::text::{clip, one_line, printable, printable_line};
use assize_core::{Finding, Locale, Redacted, say};

/// The most of a test that is shown where it cannot be folded.
pub const MAX_UNFOLDED_TEST_BYTES: usize = 1000;
/// Less of a test than this is not worth showing.
const MIN_TEST_BYTES: usize = 200;
const MAX_PATH_BYTES: usize = 300;
const MAX_COMMAND_BYTES: usize = 600;
const MAX_CAUSE_BYTES: usize = 300;

/// What a reader needs to know of a proof. Every text is untrusted, and all but `test` are short.
pub struct ShownProof<'a> {
    locale: Locale,
    pub path: String,
    /// What the runs showed, to follow the path: "fails on the change, and passes on the base."
    pub result: String,
    /// The few lines of output that say what failed.
    pub failure: String,
    /// The command as it is typed in a shell.
    pub command: String,
    pub test: &'a str,
}

impl<'a> ShownProof<'a> {
    /// Returns `None` unless a test proves `finding`.
    pub fn of(audit: &'a Audit, finding: &Finding) -> Option<Self> {
        let proof = proof_of(audit, finding)?;
        let failure = last_failure(&proof.reruns).or(last_failure(&proof.runs));
        let command: Vec<String> = proof.command.iter().map(Redacted::to_string).collect();
        Some(Self {
            locale: audit.language,
            path: clip(&printable_line(&proof.test.path), MAX_PATH_BYTES).into_owned(),
            result: result(proof, audit.language),
            failure: failure.map(|run| failure_lines(&run.output, &proof.test.path)).unwrap_or_default(),
            command: clip(&printable_line(&assize_syntax::shell::quote(&command)), MAX_COMMAND_BYTES).into_owned(),
            test: &proof.test.content,
        })
    }

    /// Returns the path and the result as one sentence.
    pub fn sentence(&self) -> String {
        format!("{} {}", self.path, self.result)
    }

    /// Returns the lines of the test that fit in `max_bytes`, and a note if there are more.
    pub fn clipped_test(&self, max_bytes: usize) -> (String, Option<String>) {
        let test = printable(self.test.trim_end());
        if test.len() <= max_bytes {
            return (test, None);
        }
        let start = if max_bytes < MIN_TEST_BYTES { "" } else { &test[..test.floor_char_boundary(max_bytes)] };
        let whole_lines = start.rsplit_once('\n').map_or("", |(lines, _)| lines);
        let left_out = test.lines().count() - whole_lines.lines().count();
        (whole_lines.to_owned(), Some(say!(self.locale, "proof-clipped", count = left_out)))
    }

    /// Returns the labelled parts: the result with the failure, the command, and up to `max_test_bytes` of the test.
    pub fn rows(&self, max_test_bytes: usize) -> [(String, String); 3] {
        let (test, note) = self.clipped_test(max_test_bytes);
        let test = format!("{test}\n{}", note.unwrap_or_default());
        [
            (say!(self.locale, "label-proof"), format!("{}\n{}", self.sentence(), self.failure).trim_end().to_owned()),
            (say!(self.locale, "label-repeat"), self.command.clone()),
            (say!(self.locale, "label-test"), test.trim_matches('\n').to_owned()),
        ]
    }

    /// Returns all the parts as one text, for formats that have no layout.
    pub fn plain(&self) -> String {
        let [(proof_label, proof), (repeat_label, command), (test_label, test)] = self.rows(MAX_UNFOLDED_TEST_BYTES);
        format!("{proof_label}: {proof}\n{repeat_label}: {command}\n{test_label}:\n{test}")
    }
}

/// Returns the proof of `finding`. A test that proves nothing is not shown.
pub fn proof_of<'a>(audit: &'a Audit, finding: &Finding) -> Option<&'a Proof> {
    audit.detail(finding).proof.as_ref().filter(|proof| proof.is_proved())
}

/// Whether `finding` has a suggested fix that makes its test pass.
pub fn is_fix_tested(audit: &Audit, finding: &Finding) -> bool {
    finding.fix.is_some() && proof_of(audit, finding).is_some_and(Proof::is_fix_tested)
}

/// Returns "fix" or "tested fix".
pub fn fix_label(audit: &Audit, finding: &Finding) -> String {
    say!(audit.language, if is_fix_tested(audit, finding) { "label-tested-fix" } else { "label-fix" })
}

/// Returns what a finding's status line says of its proof.
pub fn status_parts(audit: &Audit, finding: &Finding) -> Vec<String> {
    let Some(proof) = proof_of(audit, finding) else { return Vec::new() };
    let could_not_run = unfinished(proof).is_some_and(|run| run.on == TestedCode::Change);
    let mut parts = vec![say!(audit.language, if could_not_run { "proof-status-not-run" } else { "proof-status" })];
    if is_fix_tested(audit, finding) {
        parts.push(fix_label(audit, finding));
    }
    parts
}

/// Divides `bytes` evenly among the tests of a review, so that they cannot crowd the findings out of a comment.
pub fn share_of_each_test(audit: &Audit, bytes: usize) -> usize {
    bytes / audit.findings.iter().filter(|finding| proof_of(audit, finding).is_some()).count().max(1)
}

fn last_failure(runs: &[TestRun]) -> Option<&TestRun> {
    runs.iter().rfind(|run| run.on == TestedCode::Change && run.outcome == TestOutcome::Failed)
}

/// Returns the run of this review that could not repeat an earlier review's proof.
fn unfinished(proof: &Proof) -> Option<&TestRun> {
    proof.reruns.iter().find(|run| run.outcome == TestOutcome::Unfinished)
}

/// Says where the test failed and passed, and why it could not be run again, if so.
fn result(proof: &Proof, locale: Locale) -> String {
    let passed_with_fix = proof.runs.iter().any(|run| run.on == TestedCode::Fix && run.outcome == TestOutcome::Passed);
    let control = match (proof.passed_on_base(), passed_with_fix) {
        (true, true) => say!(locale, "proof-on-both"),
        (true, false) => say!(locale, "proof-on-base"),
        (false, _) => say!(locale, "proof-with-fix"),
    };
    let key = if proof.reruns.is_empty() {
        "proof-fails"
    } else if proof.passes_now() {
        "proof-passes-now"
    } else if last_failure(&proof.reruns).is_some() {
        "proof-still-fails"
    } else {
        "proof-failed-earlier"
    };
    let result = say!(locale, key, control = control);
    let Some(run) = unfinished(proof) else { return result };
    let cause = clip(&one_line(&anstream::adapter::strip_str(&run.output).to_string()), MAX_CAUSE_BYTES).into_owned();
    format!("{result} {}", say!(locale, "proof-not-run", on = run.on.as_str(), cause = cause))
}
