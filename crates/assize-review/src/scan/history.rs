//! Credentials that a change's commits hold, and its last tree does not: in their messages, or taken out again.

use std::collections::{HashMap, HashSet};

use assize_change::{MAX_MEDIA_BYTES, Workspace, is_media};
use assize_config::Config;
use assize_core::gate::Outcome;
use assize_core::text::{Lines, decode};
use assize_core::{Finding, Locale, Problem, Reason, Redacted, Severity, say};
use assize_git::{Change, GitError, ObjectId, Step};
use assize_secrets::known::Candidates;
use assize_secrets::{Syntax, detect};

use crate::findings::fingerprint_in;

/// The path of a finding in a commit's message.
const MESSAGE_PATH: &str = "COMMIT_EDITMSG";
const SHORT_ID: usize = 12;
const MAX_FINDINGS: usize = 1000;

/// A finding, and the credential that it is about.
type Leak = (Finding, String);

pub(super) fn scan(workspace: &Workspace, change: &Change, config: &Config) -> Outcome {
    let locale = config.review.language;
    let failure =
        |cause: String| Problem::new(Reason::ScannerInvalidOutput, say!(locale, "history-unread", cause = cause));
    let mut findings = match leaks(workspace, change, config) {
        Ok(findings) => findings,
        Err(GitError::TimedOut) => return Outcome::failed(Problem::new(Reason::Timeout, say!(locale, "out-of-time"))),
        Err(error) => return Outcome::failed(failure(error.to_string())),
    };
    if findings.len() <= MAX_FINDINGS {
        return Outcome::Finished(findings);
    }
    findings.truncate(MAX_FINDINGS);
    Outcome::Unfinished { problem: failure(say!(locale, "history-too-many", most = MAX_FINDINGS)), findings }
}

fn leaks(workspace: &Workspace, change: &Change, config: &Config) -> Result<Vec<Finding>, GitError> {
    let (steps, locale) = (workspace.snapshot.repository.steps(change)?, config.review.language);
    let mut candidates = Candidates::default();
    let mut leaks = in_files(workspace, &steps, locale, &mut candidates)?;
    for step in &steps {
        candidates.add_found_in(&step.message, Syntax::Prose);
    }
    workspace.remember_secrets(candidates)?;
    // How gravely each credential has been reported. What is still there is the ordinary scan's to report.
    let mut reported: HashMap<String, Option<Severity>> = HashMap::new();
    let mut is_news = |finding: &mut Finding, value: &str| {
        let (severity, known) = (config.severity_of(finding), reported.entry(value.to_owned()).or_default());
        finding.severity = severity.unwrap_or(finding.severity);
        std::mem::replace(known, severity.max(*known)) < severity
    };
    for file in workspace.files.iter().filter(|file| file.treatment.is_scanned() && !leaks.is_empty()) {
        let left = assize_scan::secrets_in_text(file.path(), &file.new.raw, locale);
        left.into_iter().for_each(|(mut finding, value, _)| _ = is_news(&mut finding, value));
    }
    for step in &steps {
        leaks.extend(in_text(step, MESSAGE_PATH, &Lines::new(step.message.clone()), "secret-in-message", locale));
    }
    let mut fingerprints = HashSet::new();
    leaks.retain_mut(|(finding, value)| is_news(finding, value) && fingerprints.insert(finding.fingerprint.clone()));
    Ok(leaks.into_iter().map(|(finding, _)| finding).collect())
}

/// Those that a commit wrote, and that were not in the files which the change found there.
///
/// All that the files hide is added to `candidates`, since the last tree may still have it without its name.
fn in_files(
    workspace: &Workspace,
    steps: &[Step],
    locale: Locale,
    candidates: &mut Candidates,
) -> Result<Vec<Leak>, GitError> {
    let is_last_version = |path: &str, id: ObjectId| {
        workspace.find(path).and_then(|file| file.git.new.as_ref()).is_some_and(|new| new.id == id)
    };
    let written = steps.iter().flat_map(|step| step.written.iter().map(move |(path, id)| (*id, (step, path))));
    let (ids, places): (Vec<_>, Vec<_>) =
        written.filter(|(id, (_, path))| !workspace.is_ignored(path) && !is_last_version(path, *id)).unzip();
    let mut found = Vec::new();
    for_each(workspace, &ids, |index, bytes| {
        let (step, path) = places[index];
        if !is_media(path, bytes) {
            let text = Lines::new(decode(bytes).into_owned());
            workspace.snapshot.rules.collect_secrets(path, text.text(), candidates);
            found.extend(in_text(step, path, &text, "secret-in-history", locale));
        }
    })?;

    let (mut seen, mut older, mut known) = (HashSet::new(), Vec::new(), HashSet::new());
    for step in steps.iter().filter(|_| !found.is_empty()) {
        older.extend(step.replaced.iter().filter(|id| seen.insert(**id)));
        seen.extend(step.written.iter().map(|(_, id)| *id));
    }
    for_each(workspace, &older, |_, bytes| {
        let text = decode(bytes);
        // The name that this version had is not known.
        let secrets = [Syntax::Code, Syntax::Settings].into_iter().flat_map(|syntax| detect(&text, syntax));
        known.extend(secrets.map(|secret| text[secret.range].to_owned()));
    })?;
    found.retain(|(_, value)| !known.contains(value));
    Ok(found)
}

fn for_each(workspace: &Workspace, ids: &[ObjectId], mut each: impl FnMut(usize, &[u8])) -> Result<(), GitError> {
    let mut failure = None;
    if !ids.is_empty() {
        workspace.snapshot.repository.for_each_blob(ids, MAX_MEDIA_BYTES, |index, blob| match blob {
            Ok(bytes) => each(index, &bytes),
            Err(error) => failure = Some(error),
        })?;
    }
    failure.map_or(Ok(()), Err)
}

/// The fingerprints are those that a review of the commit gives, so that a waiver from then still holds.
fn in_text(step: &Step, path: &str, text: &Lines, message: &str, locale: Locale) -> Vec<Leak> {
    let commit = step.id.to_string();
    let leak = |(finding, value, title): (Finding, &str, &str)| {
        let message = Redacted::new(&say!(locale, message, commit = &commit[..SHORT_ID], title = title));
        (Finding { message, ..finding }, value.to_owned())
    };
    let (mut findings, values): (Vec<_>, Vec<_>) =
        assize_scan::secrets_in_text(path, text, locale).into_iter().map(leak).unzip();
    fingerprint_in(&mut findings, text);
    findings.into_iter().zip(values).collect()
}
