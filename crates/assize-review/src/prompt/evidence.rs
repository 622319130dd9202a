//! Packs one batch: its diffs, and then as much as fits of what helps to judge them.

use std::cmp::Reverse;
use std::sync::OnceLock;

use assize_change::context::ContextLimits;
use assize_change::{FileChange, Workspace};
use assize_core::pack::{Attachment, Budget, BudgetSource, Entry, Pack, Packer, Precedent};
use assize_core::text::clip;
use assize_core::{Finding, Locale, Redacted, say};

use super::parts::{Part, files_of};
use super::versions;
use crate::findings::describe;
use crate::load::LoadedChange;
use crate::notes::Notes;

/// What a pack's brief and empty layers take.
const FRAME_BYTES: usize = 280;
const MAX_SCANNER_FINDINGS: usize = 30;
const MAX_OTHER_NAMES: usize = 60;
const MAX_COMMITS_READ: usize = 200;
const MAX_COMMITS_SHOWN: usize = 12;
/// A message may take this much, or its share of the room for all if that is more.
const MIN_MESSAGE_BYTES: usize = 600;
const MAX_ALL_MESSAGES_BYTES: usize = 4000;
const MAX_BACKGROUND_BYTES: usize = 4000;
/// The rest of the edited functions may take a quarter of the diff's size, or this much if that is more.
const MIN_FUNCTION_BYTES: usize = 12_000;
/// Other context may take a quarter too, or this much if that is more.
const MIN_CONTEXT_BYTES: usize = 8000;
const CONTEXT_HEADING_BYTES: usize = 32;
/// In the prompt each line of context gains a number, which the pack does not count.
const LINE_NUMBER_BYTES: usize = 7;

/// Packs the batches of one change.
pub(super) struct EvidencePacker<'a> {
    change: &'a LoadedChange,
    pub(super) background: Vec<Attachment>,
    locale: Locale,
    notes: &'a Notes,
    // Each is read from git when first needed. A change that fits one batch needs no paths, which are slower to get.
    messages: OnceLock<Vec<String>>,
    messages_with_paths: OnceLock<Vec<(String, Vec<String>)>>,
}

impl<'a> EvidencePacker<'a> {
    pub(super) fn new(change: &'a LoadedChange, background: Vec<Attachment>, locale: Locale, notes: &'a Notes) -> Self {
        Self { change, background, locale, notes, messages: OnceLock::new(), messages_with_paths: OnceLock::new() }
    }

    /// The pack of one batch, or None if its diffs do not fit in `tokens`.
    ///
    /// Of the other changed files it holds only the names, so an edit to them leaves this batch's answer in the cache.
    pub(super) fn pack(&self, parts: &[Part<'_>], scanner_findings: &[&Finding], tokens: u64) -> Option<Pack> {
        let workspace = &self.change.workspace;
        let files = files_of(parts);
        let is_in_batch = |path: &str| files.binary_search_by_key(&path, |file| file.path()).is_ok();
        let others: Vec<&FileChange> = workspace.files.iter().filter(|file| !is_in_batch(file.path())).collect();
        let is_whole_change = others.iter().all(|file| file.for_model().is_none());

        let mut packer = empty_packer(workspace, tokens)?;
        for part in parts {
            packer.add(part.text(), 0).ok()?;
        }
        add_scanner_findings(&mut packer, scanner_findings.iter().copied().filter(|found| is_in_batch(&found.file)));
        add_file_names(&mut packer, &files, others);
        let messages = if is_whole_change { self.all_messages() } else { self.messages_about(is_in_batch) };
        add_commit_messages(&mut packer, &messages);
        add_background(&mut packer, &self.background, &files);
        self.add_context(&mut packer, parts);
        Some(packer.seal(files.iter().map(|file| file.seal().clone()).collect()))
    }

    /// The change's commit messages, newest first.
    fn all_messages(&self) -> Vec<&str> {
        let read = || self.or_warn(self.change.repository().messages(&self.change.git, MAX_COMMITS_READ));
        self.messages.get_or_init(read).iter().map(String::as_str).collect()
    }

    /// The messages of the commits that touch a path in the batch, newest first.
    fn messages_about(&self, is_in_batch: impl Fn(&str) -> bool) -> Vec<&str> {
        let read = || self.or_warn(self.change.repository().messages_with_paths(&self.change.git, MAX_COMMITS_READ));
        let commits = self.messages_with_paths.get_or_init(read).iter();
        let touching = commits.filter(|(_, paths)| paths.iter().any(|path| is_in_batch(path)));
        touching.map(|(message, _)| message.as_str()).collect()
    }

    /// Commit messages are only the stated intent, so the review goes on without them.
    fn or_warn<T>(&self, messages: Result<Vec<T>, assize_git::GitError>) -> Vec<T> {
        messages.unwrap_or_else(|error| {
            self.notes.add(say!(self.locale, "no-messages", cause = error.to_string()));
            Vec::new()
        })
    }

    /// Adds the rest of the edited functions, their callers, and the definitions that they use.
    fn add_context(&self, packer: &mut Packer, parts: &[Part<'_>]) {
        let diff_bytes: usize = parts.iter().map(|part| part.bytes.len()).sum();
        let room = ContextLimits {
            functions: (diff_bytes / 4).max(MIN_FUNCTION_BYTES),
            others: (diff_bytes / 4).max(MIN_CONTEXT_BYTES),
            all: (packer.free_bytes() / 8 * 7).saturating_sub(CONTEXT_HEADING_BYTES),
        };
        let mut shown: Vec<_> = parts.iter().filter(|part| !part.file.is_sampled()).map(Part::shown).collect();
        shown.sort_by_key(|shown| shown.file.path());
        match self.change.context.gather(&shown, room) {
            Ok(snippets) => {
                let lines: usize = snippets.iter().map(|snippet| snippet.text.lines().count()).sum();
                packer.add_within(snippets, packer.free_bytes().saturating_sub(lines * LINE_NUMBER_BYTES));
            }
            // Context only helps. The whole diff is still reviewed without it.
            Err(error) => self.notes.add(say!(self.locale, "no-context", cause = error.to_string())),
        }
    }
}

/// How many bytes of diffs fit in a pack of `tokens`.
pub(crate) fn diff_bytes_in(tokens: u64) -> usize {
    usize::try_from(tokens.saturating_mul(4)).unwrap_or(usize::MAX).saturating_sub(FRAME_BYTES)
}

/// The pack id of a review that no model reads. That pack holds the hashes of the files, and none of their text.
pub(crate) fn pack_id_without_model(workspace: &Workspace) -> String {
    let seals = workspace.files_to_review().map(|file| file.seal().clone()).collect();
    empty_packer(workspace, u64::MAX).map(|packer| packer.seal(seals).id).unwrap_or_default()
}

fn empty_packer(workspace: &Workspace, tokens: u64) -> Option<Packer> {
    let brief = format!("The change touches {} file(s). You review the diffs below.", workspace.count());
    Packer::new(Redacted::new(&brief), Budget { tokens, source: BudgetSource::Default }).ok()
}

fn add_scanner_findings<'f>(packer: &mut Packer, findings: impl Iterator<Item = &'f Finding>) {
    let lines: Vec<String> = findings.take(MAX_SCANNER_FINDINGS).map(describe).collect();
    if !lines.is_empty() {
        let name = "Scanner findings (already counted; do not repeat them)".to_owned();
        packer.add_or_drop([Attachment { name, text: Redacted::new(&lines.join("\n")) }]);
    }
}

/// Lists the `others` of the change, those in the nearest folders first, and then the batch's own `files`.
fn add_file_names(packer: &mut Packer, files: &[&FileChange], mut others: Vec<&FileChange>) {
    let first = files.first().map_or("", |file| file.path());
    others.sort_by_cached_key(|file| {
        let shared_folders = file.path().split('/').zip(first.split('/')).take_while(|(a, b)| a == b).count();
        Reverse(shared_folders)
    });
    let entry = |file: &FileChange, note: String| Entry { path: file.path().to_owned(), lines: None, note: Some(note) };
    let mut entries = Vec::new();
    for file in others.into_iter().take(MAX_OTHER_NAMES) {
        entries.push(match file.treatment.reason() {
            Some(why) if file.for_model().is_none() => entry(file, format!("not shown ({why})")),
            _ => entry(file, "reviewed separately".to_owned()),
        });
    }
    // A notice's heading says all that there is to say of it.
    for file in files.iter().filter(|file| !file.is_notice()) {
        let (added, removed) = file.size();
        entries.push(entry(file, format!("+{added} -{removed}")));
    }
    packer.add_within(entries, packer.free_bytes() / 3);
}

fn add_commit_messages(packer: &mut Packer, messages: &[&str]) {
    let room = (packer.free_bytes() / 4).min(MAX_ALL_MESSAGES_BYTES);
    let messages = &messages[..messages.len().min(MAX_COMMITS_SHOWN)];
    // A quarter of the room is for what the pack adds to each text.
    let mut bytes_left = room / 4 * 3;
    let mut commits = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        let subject = shortened(message, (bytes_left / (messages.len() - index)).max(MIN_MESSAGE_BYTES));
        bytes_left = bytes_left.saturating_sub(subject.len());
        commits.push(Precedent { source: "commit".to_owned(), subject, decision: String::new(), points: Vec::new() });
    }
    packer.add_within(commits, room);
}

fn add_background(packer: &mut Packer, background: &[Attachment], files: &[&FileChange]) {
    let attachments = background.iter().filter_map(|given| {
        if given.name == versions::NAME {
            return versions::select(given, files);
        }
        Some(Attachment { name: given.name.clone(), text: shortened(&given.text, MAX_BACKGROUND_BYTES) })
    });
    packer.add_within(attachments, packer.free_bytes() / 3);
}

/// Cuts a long text after a sentence, or else after a line.
///
/// The text is redacted before it is cut, because half of a secret is not recognised.
fn shortened(prose: &str, max_bytes: usize) -> Redacted {
    let redacted = Redacted::prose(prose);
    let text = redacted.trim();
    if text.len() <= max_bytes {
        return Redacted::new(text);
    }
    let fitting = &text[..text.floor_char_boundary(max_bytes)];
    let last_of = |marks: &[&str]| {
        let end = marks.iter().filter_map(|mark| fitting.rfind(mark)).max()?;
        (end > max_bytes / 3).then_some(end + 1)
    };
    match last_of(&[". ", ".\n", ".\r", "!\n", "?\n", "\n\n", "\n- ", "\n* "]).or_else(|| last_of(&["\n"])) {
        Some(end) => Redacted::new(&format!("{}\n…", fitting[..end].trim_end())),
        None => Redacted::new(&clip(text, max_bytes)),
    }
}
