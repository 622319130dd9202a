//! `assize fix`: an audit's suggested fixes as a patch for the files on disk.

mod locate;

use std::collections::BTreeMap;
use std::path::Path;

use assize_change::{MAX_TEXT_BYTES, PathRules, known_secrets};
use assize_config::LoadedConfig;
use assize_core::audit::Audit;
use assize_core::finding::Status;
use assize_core::text::{Lines, is_active};
use assize_core::{Finding, Record, Redacted, say};
use assize_git::Repository;
use assize_host::files::{normalize, read_file, read_record};
use assize_host::{Host, Refusal};
use assize_secrets::known::is_distinctive;
use assize_secrets::{Numbering, Syntax, has_mark, values};
use diffy::DiffOptions;
use locate::locate;

/// A patch that `git apply` takes, and the fixes that are not in it.
#[derive(Clone, Debug, Default)]
pub struct Fixes {
    pub patch: String,
    /// A sentence for each fix that was left out, or one that says that there is none.
    pub skipped: Vec<String>,
}

/// Reads the audit at `path`. Nothing on disk is changed.
pub fn fixes(host: &Host, path: &Path) -> Result<Fixes, Refusal> {
    let Record::Audit(audit) = read_record(&host.dir.join(path))? else {
        return Err(Refusal::Usage(format!("{} is not the audit of a review", path.display())));
    };
    let repository = Repository::discover(&host.dir, host.deadline)?;
    let root = repository.work_tree().ok_or(assize_git::GitError::NoWorkTree)?;
    // A broken configuration is for a review to refuse, and mending it may be the fix.
    let rules = LoadedConfig::on_disk(&host.dir).map(|loaded| PathRules::new(&loaded.config)).unwrap_or_default();
    known_secrets::learn_on_disk(host, root, &rules, &[])?;
    let mut by_file: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in audit.findings.iter().filter(|finding| finding.fix.is_some() && finding.status == Status::Standing) {
        by_file.entry(&finding.file).or_default().push(finding);
    }
    let mut fixes = Fixes::default();
    fixes.skipped.extend(by_file.is_empty().then(|| say!(audit.language, "fix-none")));
    for (file, findings) in by_file {
        // The record may come from anywhere, so its paths are kept inside the work tree.
        let place = normalize(file)
            .map(|file| root.join(file))
            .filter(|place| place.symlink_metadata().is_ok_and(|found| found.is_file()));
        let text = place.and_then(|place| String::from_utf8(read_file(&place, MAX_TEXT_BYTES).ok()?).ok());
        mend(&audit, file, text.unwrap_or_default(), &findings, &mut fixes);
    }
    Ok(fixes)
}

fn mend(audit: &Audit, file: &str, text: String, findings: &[&Finding], fixes: &mut Fixes) {
    let mut skip = |finding: &Finding, why| {
        fixes.skipped.push(say!(audit.language, why, place = format!("{file}:{}", finding.line)))
    };
    let shown = Lines::new(Redacted::file(file, &text, &Numbering::default()).into_string());
    let old = Lines::new(text);
    let mut chosen: Vec<(u32, u32, &str)> = Vec::new();
    for finding in findings {
        let fix = finding.fix.as_deref().unwrap_or_default();
        match locate(finding, &shown) {
            _ if fix.contains(is_active) || has_mark(fix) => skip(finding, "fix-unsafe"),
            None => skip(finding, "fix-stale"),
            // Nothing tells whether the hidden value is still the one that was reviewed.
            Some((first, last)) if shown.span(first, last) != old.span(first, last) => skip(finding, "fix-unsafe"),
            Some((first, last)) if chosen.iter().any(|(start, end, _)| first <= *end && *start <= last) => {
                skip(finding, "fix-overlaps")
            }
            Some((first, last)) => chosen.push((first, last, fix)),
        }
    }
    if chosen.is_empty() {
        return;
    }
    chosen.sort_unstable();
    let (mut new, mut copied) = (String::new(), 0);
    for (first, last, fix) in chosen {
        let replaced = old.span(first, last);
        let ending = &replaced[replaced.trim_end_matches(['\r', '\n']).len()..];
        let mark = if replaced.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let fix = if old.span(1, 1).ends_with("\r\n") { fix.replace('\n', "\r\n") } else { fix.to_owned() };
        new.extend([old.span(copied + 1, first - 1), mark, &fix, ending]);
        copied = last;
    }
    new.push_str(old.span(copied + 1, old.count()));

    // The lines around a fix are printed too, so fewer are taken where they hold a secret. A word like `test` is none.
    let mut secrets = values(old.text(), Syntax::of_file(file, old.text()));
    secrets.retain(|value| is_distinctive(value));
    let patch = |context| {
        let mut options = DiffOptions::new();
        options
            .set_context_len(context)
            .set_original_filename(format!("a/{file}"))
            .set_modified_filename(format!("b/{file}"));
        options.create_patch(old.text(), &new).to_string()
    };
    let is_safe = |patch: &String| {
        !secrets.iter().any(|secret| patch.contains(secret)) && !patch.contains(|c| is_active(c) && c != '\r')
    };
    match [3, 1].into_iter().map(patch).find(is_safe) {
        Some(patch) => fixes.patch.push_str(&patch),
        None => findings.iter().for_each(|finding| skip(finding, "fix-unsafe")),
    }
}
