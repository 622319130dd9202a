//! `assize fix`: an audit's suggested fixes as a patch for the files on disk.

use std::collections::BTreeMap;
use std::path::Path;

use assize_core::audit::Audit;
use assize_core::finding::Status;
use assize_core::text::{Lines, is_active};
use assize_core::{Finding, Redacted, say};
use assize_git::Repository;
use assize_secrets::{Numbering, has_mark};
use diffy::DiffOptions;

use crate::config::Loaded;
use crate::files::{normalize, read_file};
use crate::workspace::{MAX_TEXT_BYTES, PathRules, known_secrets};
use crate::{Host, Record, Refusal};

/// A patch that `git apply` takes, and the fixes that are not in it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Fixes {
    pub patch: String,
    /// A sentence for each fix that was left out, or one that says that there is none.
    pub skipped: Vec<String>,
}

/// Reads the audit at `path`. Nothing on disk is changed.
pub fn fixes(host: &Host, path: &Path) -> Result<Fixes, Refusal> {
    let Record::Audit(audit) = Record::open(&host.dir.join(path))? else {
        return Err(Refusal::Usage(format!("{} is not the audit of a review", path.display())));
    };
    let repository = Repository::discover(&host.dir, host.deadline)?;
    let root = repository.work_tree().ok_or(assize_git::GitError::NoWorkTree)?;
    // A broken configuration is for a review to refuse, and mending it may be the fix.
    let rules = Loaded::on_disk(&host.dir).map(|loaded| PathRules::new(&loaded.config)).unwrap_or_default();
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
    let old = Lines::new(text);
    let mut chosen: Vec<(u32, u32, &str)> = Vec::new();
    for finding in findings {
        let fix = finding.fix.as_deref().unwrap_or_default();
        match locate(finding, &old) {
            _ if fix.contains(is_active) || has_mark(fix) => skip(finding, "fix-unsafe"),
            None => skip(finding, "fix-stale"),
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

    // The lines around a fix are printed too, so fewer are taken where they hold a secret.
    let patch = |context, old: &str, new: &str| {
        let mut options = DiffOptions::new();
        options
            .set_context_len(context)
            .set_original_filename(format!("a/{file}"))
            .set_modified_filename(format!("b/{file}"));
        options.create_patch(old, new).to_string()
    };
    let shown_old = Redacted::file(file, old.text(), &Numbering::default());
    let shown_new = Redacted::file(file, &new, &Numbering::default());
    let mut patches = [3, 1].into_iter().map(|context| (context, patch(context, old.text(), &new)));
    match patches.find(|(context, real)| {
        *real == patch(*context, &shown_old, &shown_new) && !real.contains(|c| is_active(c) && c != '\r')
    }) {
        Some((_, real)) => fixes.patch.push_str(&real),
        None => findings.iter().for_each(|finding| skip(finding, "fix-unsafe")),
    }
}

/// The lines of `finding` in the file as it is now: where they were, else the one place that they have moved to.
fn locate(finding: &Finding, lines: &Lines) -> Option<(u32, u32)> {
    let length = finding.end_line.checked_sub(finding.line)?;
    if finding.fix_fits(lines, finding.line) {
        return Some((finding.line, finding.end_line));
    }
    // Comparing the first line spares nearly all places the comparison of the rest.
    let first_line = finding.excerpt.as_ref()?.text.split('\n').next()?;
    let starts_alike = |first: &u32| lines.line(*first).trim_start_matches('\u{feff}') == first_line;
    let mut places = (1..=lines.count()).filter(starts_alike).filter(|first| finding.fix_fits(lines, *first));
    match (places.next(), places.next()) {
        (Some(first), None) => Some((first, first + length)),
        _ => None,
    }
}
