//! Finds credentials in a change's commits that its final tree does not show: in commit messages, or added
//! and then removed.

use std::collections::{HashMap, HashSet};

use assize_change::{MAX_MEDIA_BYTES, Workspace, is_media};
use assize_config::Config;
use assize_core::gate::Outcome;
use assize_core::text::{Lines, decode};
use assize_core::{Finding, Locale, Problem, Reason, Redacted, Severity, say, sha256_hex};
use assize_git::{Change, ChangeCommit, GitError, ObjectId};
use assize_secrets::known::Candidates;
use assize_secrets::{KEY_STORE, Syntax, detect, is_key_store};

use crate::findings::fingerprint_in;

/// The path that a finding in a commit message is reported under.
const MESSAGE_PATH: &str = "COMMIT_EDITMSG";
const SHORT_ID_DIGITS: usize = 12;
const MAX_FINDINGS: usize = 1000;

/// A finding, with the credential that it is about.
struct Leak {
    finding: Finding,
    secret: String,
}

pub(super) fn scan(workspace: &Workspace, change: &Change, config: &Config) -> Outcome {
    let locale = config.review.language;
    let failure =
        |cause: String| Problem::new(Reason::ScannerInvalidOutput, say!(locale, "history-unread", cause = cause));
    let mut findings = match find_leaks(workspace, change, config) {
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

fn find_leaks(workspace: &Workspace, change: &Change, config: &Config) -> Result<Vec<Finding>, GitError> {
    let locale = config.review.language;
    let commits = workspace.snapshot.repository.commits_of(change)?;
    let mut candidates = Candidates::default();
    let mut leaks = leaks_in_files(workspace, &commits, locale, &mut candidates)?;
    if !leaks.is_empty() {
        let preexisting = secrets_before_the_change(workspace, &commits)?;
        leaks.retain(|leak| !preexisting.contains(&leak.secret));
    }
    for commit in &commits {
        candidates.add_found_in(&commit.message, Syntax::Prose);
    }
    workspace.remember_secrets(candidates)?;

    // A credential that is still in the final tree is reported by the normal scan, so it counts as reported here.
    let mut reported = ReportedSecrets::default();
    if !leaks.is_empty() {
        for file in workspace.files.iter().filter(|file| file.treatment.is_scanned()) {
            for (finding, secret, _) in assize_scan::secrets_in_text(file.path(), &file.new.raw, locale) {
                if let Some(severity) = config.severity_of(&finding) {
                    reported.insert(secret, severity);
                }
            }
        }
    }
    for (index, commit) in commits.iter().enumerate() {
        let message = Lines::new(commit.message.clone());
        leaks.extend(leaks_in_text(&name_of(&commits, index), MESSAGE_PATH, &message, "secret-in-message", locale));
    }

    let mut findings = Vec::new();
    let mut fingerprints = HashSet::new();
    for Leak { finding, secret } in leaks {
        // A rule that the configuration turns off has no severity.
        let Some(severity) = config.severity_of(&finding) else { continue };
        if reported.insert(&secret, severity) && fingerprints.insert(finding.fingerprint.clone()) {
            findings.push(Finding { severity, ..finding });
        }
    }
    Ok(findings)
}

/// The highest severity at which each credential has been reported.
#[derive(Default)]
struct ReportedSecrets(HashMap<String, Severity>);

impl ReportedSecrets {
    /// Records a report. Returns false if `secret` was already reported at this severity or a higher one.
    fn insert(&mut self, secret: &str, severity: Severity) -> bool {
        if self.0.get(secret).is_some_and(|reported| *reported >= severity) {
            return false;
        }
        self.0.insert(secret.to_owned(), severity);
        true
    }
}

/// Finds the credentials in every version of a file that one of `commits` wrote, except for the final version.
///
/// Also adds those versions' secrets to `candidates`, because the final tree may still have a value without the name
/// that shows it to be a secret.
fn leaks_in_files(
    workspace: &Workspace,
    commits: &[ChangeCommit],
    locale: Locale,
    candidates: &mut Candidates,
) -> Result<Vec<Leak>, GitError> {
    let mut blob_ids = Vec::new();
    let mut origins = Vec::new();
    for (index, commit) in commits.iter().enumerate() {
        for (path, id) in &commit.written {
            if !workspace.is_ignored(path) && !is_final_version(workspace, path, *id) {
                blob_ids.push(*id);
                origins.push((index, path));
            }
        }
    }
    let mut leaks = Vec::new();
    for_each_blob(workspace, &blob_ids, |index, bytes| {
        let (commit, path) = origins[index];
        if is_key_store(path, bytes) {
            leaks.push(leaked_key_store(&name_of(commits, commit), path, bytes, locale));
        } else if !is_media(path, bytes) {
            let text = Lines::new(decode(bytes).into_owned());
            workspace.snapshot.rules.collect_secrets(path, text.text(), candidates);
            leaks.extend(leaks_in_text(&name_of(commits, commit), path, &text, "secret-in-history", locale));
        }
    })?;
    Ok(leaks)
}

/// Names a commit by its id. A patch that has none is named by its place in the series, as `2/5`.
fn name_of(commits: &[ChangeCommit], index: usize) -> String {
    match commits[index].id {
        Some(id) => format!("{id:.SHORT_ID_DIGITS$}"),
        None => format!("{}/{}", index + 1, commits.len()),
    }
}

fn leaked_key_store(commit: &str, path: &str, bytes: &[u8], locale: Locale) -> Leak {
    let sha256 = sha256_hex(bytes);
    let message = say!(locale, "secret-in-history", commit = commit, title = KEY_STORE.title);
    let finding = Finding { message: Redacted::new(&message), ..assize_scan::key_store(path, &sha256, locale) };
    Leak { finding, secret: sha256 }
}

pub(crate) fn is_final_version(workspace: &Workspace, path: &str, id: ObjectId) -> bool {
    workspace.find(path).and_then(|file| file.git.new.as_ref()).is_some_and(|new| new.id == id)
}

/// Collects the credentials that the files edited by `commits` had before the change. The change did not leak those.
fn secrets_before_the_change(workspace: &Workspace, commits: &[ChangeCommit]) -> Result<HashSet<String>, GitError> {
    // A blob is from before the change if a commit replaces it, and no earlier commit wrote it.
    let mut seen = HashSet::new();
    let mut original_blobs = Vec::new();
    for commit in commits {
        for id in &commit.replaced {
            if seen.insert(*id) {
                original_blobs.push(*id);
            }
        }
        seen.extend(commit.written.iter().map(|(_, id)| *id));
    }
    let mut secrets = HashSet::new();
    for_each_blob(workspace, &original_blobs, |_, bytes| {
        // A key store is known by its hash.
        secrets.insert(sha256_hex(bytes));
        let text = decode(bytes);
        // The blob's file name is not known, so both syntaxes are tried.
        for syntax in [Syntax::Code, Syntax::Settings] {
            for secret in detect(&text, syntax) {
                secrets.insert(text[secret.range].to_owned());
            }
        }
    })?;
    Ok(secrets)
}

/// Calls `visit` with the index and the content of each blob. Fails at the end if any blob could not be read.
fn for_each_blob(workspace: &Workspace, ids: &[ObjectId], mut visit: impl FnMut(usize, &[u8])) -> Result<(), GitError> {
    if ids.is_empty() {
        return Ok(());
    }
    let mut result = Ok(());
    workspace.snapshot.repository.for_each_blob(ids, MAX_MEDIA_BYTES, |index, blob| match blob {
        Ok(bytes) => visit(index, &bytes),
        Err(error) => result = Err(error),
    })?;
    result
}

/// Finds the credentials in one `text` of `commit`, and gives each finding the message `message_key`.
///
/// The fingerprints are those that a review of that commit would give, so that a waiver from such a review
/// still applies.
fn leaks_in_text(commit: &str, path: &str, text: &Lines, message_key: &str, locale: Locale) -> Vec<Leak> {
    let mut findings = Vec::new();
    let mut secrets = Vec::new();
    for (finding, secret, title) in assize_scan::secrets_in_text(path, text, locale) {
        let message = say!(locale, message_key, commit = commit, title = title);
        findings.push(Finding { message: Redacted::new(&message), ..finding });
        secrets.push(secret.to_owned());
    }
    fingerprint_in(&mut findings, path, text, None);
    findings.into_iter().zip(secrets).map(|(finding, secret)| Leak { finding, secret }).collect()
}
