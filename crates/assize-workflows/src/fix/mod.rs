//! `assize fix`: turns the fixes that a review suggested, and the tests that it wrote, into a patch for the files on disk.

mod locate;
mod test_files;

use std::collections::BTreeMap;
use std::path::Path;

use assize_change::{MAX_TEXT_BYTES, PathRules, known_secrets};
use assize_config::LoadedConfig;
use assize_core::finding::Status;
use assize_core::text::{Lines, Replacement, is_active};
use assize_core::{Finding, Locale, Record, Redacted, say};
use assize_git::Repository;
use assize_host::files::{normalize, read_file, read_record};
use assize_host::{Host, Refusal};
use assize_secrets::known::is_distinctive;
use assize_secrets::{Numbering, Syntax, has_mark, values};
use diffy::DiffOptions;
use locate::locate;

/// A patch that `git apply` accepts, and what the user should know of it.
#[derive(Clone, Debug, Default)]
pub struct Fixes {
    pub patch: String,
    /// A sentence for each fix or test that was left out, or one that says that the review has none.
    pub notes: Vec<String>,
}

/// Builds the patch for the review whose record is at `path`. It changes nothing on disk.
pub fn fixes(host: &Host, path: &Path, with_tests: bool) -> Result<Fixes, Refusal> {
    let Record::Audit(audit) = read_record(&host.dir.join(path))? else {
        return Err(Refusal::Usage(format!("{} is not the audit of a review", path.display())));
    };
    let repository = Repository::discover(&host.dir, host.deadline)?;
    let root = repository.work_tree().ok_or(assize_git::GitError::NoWorkTree)?;
    // An invalid configuration is no error here, because the fix may be what corrects it.
    let rules = LoadedConfig::on_disk(&host.dir).map(|loaded| PathRules::new(&loaded.config)).unwrap_or_default();
    known_secrets::learn_on_disk(host, root, &rules, &[])?;

    let standing = || audit.findings.iter().filter(|finding| finding.status == Status::Standing);
    let mut by_file: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in standing().filter(|finding| finding.fix.is_some()) {
        by_file.entry(&finding.file).or_default().push(finding);
    }
    let mut fixes = Fixes::default();
    if by_file.is_empty() {
        fixes.notes.push(say!(audit.language, "fix-none"));
    }
    for (file, findings) in by_file {
        // An unreadable file is treated as empty, so that its fixes are reported as stale.
        let text = read_work_tree_file(root, file).unwrap_or_default();
        fixes.add_file(file, text, &findings, audit.language);
    }

    let proofs = standing().filter_map(|finding| audit.detail(finding).proof.as_ref());
    let tests: Vec<_> = proofs.filter(|proof| proof.is_proved()).map(|proof| &proof.test).collect();
    match (with_tests, tests.len()) {
        (true, 0) => fixes.notes.push(say!(audit.language, "fix-no-tests")),
        (true, _) => fixes.add_tests(root, &tests, audit.language),
        (false, 0) => {}
        (false, count) => fixes.notes.push(say!(audit.language, "fix-has-tests", count = count)),
    }
    Ok(fixes)
}

/// Reads a regular file inside the work tree. The record may come from anywhere, so its paths are not trusted.
fn read_work_tree_file(root: &Path, file: &str) -> Option<String> {
    let path = root.join(normalize(file)?);
    if !path.symlink_metadata().ok()?.is_file() {
        return None;
    }
    String::from_utf8(read_file(&path, MAX_TEXT_BYTES).ok()?).ok()
}

impl Fixes {
    /// Adds the fixes of one file, whose current content is `text`.
    fn add_file(&mut self, file: &str, text: String, findings: &[&Finding], locale: Locale) {
        let skip_message = |finding: &Finding, key| say!(locale, key, place = format!("{file}:{}", finding.line));
        let redacted = Lines::new(Redacted::file(file, &text, &Numbering::default()).into_string());
        let original = Lines::new(text);

        let mut replacements = Vec::new();
        for finding in findings {
            match plan_replacement(finding, &original, &redacted, &replacements) {
                Ok(replacement) => replacements.push(replacement),
                Err(message_key) => self.notes.push(skip_message(finding, message_key)),
            }
        }
        if replacements.is_empty() {
            return;
        }
        replacements.sort_unstable();
        match safe_patch(file, Some(original.text()), &original.replacing(&replacements)) {
            Some(patch) => self.patch.push_str(&patch),
            None => self.notes.extend(findings.iter().map(|finding| skip_message(finding, "fix-unsafe"))),
        }
    }
}

/// Finds the lines that a finding's fix replaces. The error is the key of the message that says why it is left out.
fn plan_replacement<'f>(
    finding: &'f Finding,
    original: &Lines,
    redacted: &Lines,
    accepted: &[Replacement<'_>],
) -> Result<Replacement<'f>, &'static str> {
    let text = finding.fix.as_deref().unwrap_or_default();
    if text.contains(is_active) || has_mark(text) {
        return Err("fix-unsafe");
    }
    let (first, last) = locate(finding, redacted).ok_or("fix-stale")?;
    // If the lines hold a secret, there is no way to tell whether it is still the value that was reviewed.
    if redacted.span(first, last) != original.span(first, last) {
        return Err("fix-unsafe");
    }
    if accepted.iter().any(|other| first <= other.last && other.first <= last) {
        return Err("fix-overlaps");
    }
    Ok(Replacement { first, last, text })
}

/// Renders the diff of a file, which is new if it has no `old` text.
/// It returns `None` if the diff would show a secret or a control character.
fn safe_patch(file: &str, old: Option<&str>, new: &str) -> Option<String> {
    let old_name = if old.is_some() { format!("a/{file}") } else { "/dev/null".to_owned() };
    let old = old.unwrap_or_default();
    let mut secrets = values(old, Syntax::of_file(file, old));
    // A common word such as `test` is not treated as a secret.
    secrets.retain(|value| is_distinctive(value));
    // A secret may be in the context lines only, so a shorter context is tried before giving up.
    for context_lines in [3, 1] {
        let patch = DiffOptions::new()
            .set_context_len(context_lines)
            .set_original_filename(old_name.clone())
            .set_modified_filename(format!("b/{file}"))
            .create_patch(old, new)
            .to_string();
        let shows_secret = secrets.iter().any(|secret| patch.contains(secret));
        if !shows_secret && !patch.contains(|c| is_active(c) && c != '\r') {
            return Some(patch);
        }
    }
    None
}
