//! Packing one batch for the reviewer.

use assize_core::pack::{Attachment, Budget, BudgetSource, Entry, Pack, Packer, Precedent, SealedFile};
use assize_core::text::clip;
use assize_core::{Finding, Redacted, say};

use super::batches::Part;
use super::scans::describe;
use super::{Case, context};
use crate::change::FileChange;

/// What a pack's brief and empty layers take.
pub(super) const FRAME_BYTES: usize = 280;
const MAX_SCANNER_FINDINGS: usize = 30;
const MAX_OTHER_NAMES: usize = 60;
const MAX_COMMITS: usize = 12;
const MAX_MESSAGE_BYTES: usize = 600;
const MAX_BACKGROUND_BYTES: usize = 4000;
/// Context may add half of the diff's own size, or this much if that is more.
const MIN_CONTEXT_BYTES: usize = 8000;
const CONTEXT_HEADING_BYTES: usize = 32;

/// What is packed beside the diffs.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) scanned: &'a [&'a Finding],
    /// False when no model will read the pack, so that choosing context would be wasted.
    pub(super) with_context: bool,
}

/// The files that `parts` come from, each once.
pub(super) fn files_of<'c>(parts: &[Part<'c>]) -> Vec<&'c FileChange> {
    let mut files: Vec<&FileChange> = parts.iter().map(|part| part.file).collect();
    files.sort_by_key(|file| file.path());
    files.dedup_by_key(|file| file.path());
    files
}

/// The pack of one batch, or `None` if its diffs do not fit in `tokens`.
///
/// Of the other changed files it holds only the names, so that an edit to them leaves this batch's answer in the cache.
pub(super) fn pack(case: &Case<'_>, parts: &[Part<'_>], setting: Setting<'_>, tokens: u64) -> Option<Pack> {
    let (all, own) = (&case.workspace.files, files_of(parts));
    let is_own = |path: &str| own.binary_search_by_key(&path, |file| file.path()).is_ok();
    let brief = Redacted::new(&format!("The change touches {} file(s). You review the diffs below.", all.len()));
    let mut packer = Packer::new(brief, Budget { tokens, source: BudgetSource::Default }).ok()?;
    for part in parts {
        packer.add(part.diff.clone(), 0).ok()?;
    }

    let scanned = setting.scanned.iter().filter(|finding| is_own(&finding.file)).take(MAX_SCANNER_FINDINGS);
    let scanned: Vec<String> = scanned.map(|finding| describe(finding)).collect();
    let name = "Scanner findings (already counted; do not repeat them)".to_owned();
    packer.add_or_drop((!scanned.is_empty()).then(|| Attachment { name, text: Redacted::new(&scanned.join("\n")) }));

    let entry = |file: &FileChange, note: String| Entry { path: file.path().to_owned(), lines: None, note: Some(note) };
    let sized = |file: &&FileChange| entry(file, format!("+{} -{}", file.size().0, file.size().1));
    let mut others: Vec<&FileChange> = all.iter().filter(|file| !is_own(file.path())).collect();
    let near = own.first().map_or("", |file| file.path());
    others.sort_by_key(|file| {
        std::cmp::Reverse(file.path().split('/').zip(near.split('/')).take_while(|(a, b)| a == b).count())
    });
    let named = |file: &&FileChange| {
        entry(file, file.fate.reason().map_or("reviewed separately".to_owned(), |why| format!("not shown ({why})")))
    };
    packer.add_within(others.iter().take(MAX_OTHER_NAMES).map(named).chain(own.iter().map(sized)), packer.room() / 3);

    if setting.with_context {
        let is_whole = others.iter().all(|file| file.fate.reason().is_some());
        let messages =
            case.messages(is_whole).iter().filter(|(_, paths)| is_whole || paths.iter().any(|path| is_own(path)));
        let brief = |text: &str, most| Redacted::new(&clip(Redacted::new(text).trim(), most));
        let intent = messages.take(MAX_COMMITS).map(|(message, _)| Precedent {
            source: "commit".to_owned(),
            subject: brief(message, MAX_MESSAGE_BYTES),
            decision: String::new(),
            points: Vec::new(),
        });
        packer.add_within(intent, (packer.room() / 4).min(MIN_CONTEXT_BYTES / 2));
        let background = case
            .background
            .iter()
            .map(|told| Attachment { name: told.name.clone(), text: brief(&told.text, MAX_BACKGROUND_BYTES) });
        packer.add_within(background, packer.room() / 3);

        let most = (parts.iter().map(|part| part.diff.text.len()).sum::<usize>() / 2)
            .max(MIN_CONTEXT_BYTES)
            .min(packer.room() * 7 / 8);
        // Context is a help, and the diff is reviewed whole without it.
        match context::gather(&case.workspace, &own, most.saturating_sub(CONTEXT_HEADING_BYTES)) {
            Ok(snippets) => {
                // In the prompt each line gains a number, which the pack does not count.
                let numbering = snippets.iter().map(|snippet| 7 * snippet.text.lines().count()).sum::<usize>();
                packer.add_within(snippets, packer.room().saturating_sub(numbering));
            }
            Err(error) => {
                case.host.progress.warn(&say!(case.config.review.language, "no-context", cause = error.to_string()))
            }
        }
    }
    Some(packer.seal(own.iter().map(|file| SealedFile::of(file.path(), file.new.shown().text().as_bytes())).collect()))
}
