//! Packing one batch for the reviewer.

use std::cmp::Reverse;

use assize_change::FileChange;
use assize_change::context::Room;
use assize_core::pack::{Attachment, Budget, BudgetSource, Entry, Pack, Packer, Precedent};
use assize_core::text::clip;
use assize_core::{Finding, Redacted, say};

use crate::batches::{Part, files_of};
use crate::checks::describe;
use crate::input::Input;

/// What a pack's brief and empty layers take.
pub(crate) const FRAME_BYTES: usize = 280;
const MAX_SCANNER_FINDINGS: usize = 30;
const MAX_OTHER_NAMES: usize = 60;
const MAX_COMMITS: usize = 12;
const MAX_MESSAGE_BYTES: usize = 600;
const MAX_BACKGROUND_BYTES: usize = 4000;
const MAX_INTENT_BYTES: usize = 4000;
/// The rest of the edited functions may take a quarter of the diff's size, or this much if that is more.
const MIN_FUNCTION_BYTES: usize = 12_000;
/// Other context may take as much, or this much.
const MIN_CONTEXT_BYTES: usize = 8000;
const CONTEXT_HEADING_BYTES: usize = 32;

/// The pack of one batch, with the `scanned` findings in its files, or `None` if its diffs do not fit in `tokens`.
///
/// Of the other changed files it holds only the names, so that an edit to them leaves this batch's answer in the cache.
pub(crate) fn pack(input: &Input, parts: &[Part<'_>], scanned: &[&Finding], tokens: u64) -> Option<Pack> {
    let own = files_of(parts);
    let is_own = |path: &str| own.binary_search_by_key(&path, |file| file.path()).is_ok();
    let mut packer = packer(input, tokens)?;
    for part in parts {
        packer.add(part.text(), 0).ok()?;
    }

    let scanned = scanned.iter().filter(|finding| is_own(&finding.file)).take(MAX_SCANNER_FINDINGS);
    let scanned: Vec<String> = scanned.map(|finding| describe(finding)).collect();
    let name = "Scanner findings (already counted; do not repeat them)".to_owned();
    packer.add_or_drop((!scanned.is_empty()).then(|| Attachment { name, text: Redacted::new(&scanned.join("\n")) }));

    let others: Vec<&FileChange> = input.workspace.files.iter().filter(|file| !is_own(file.path())).collect();
    let is_whole = others.iter().all(|file| file.treatment.reason().is_some());
    add_names(&mut packer, &own, others);
    let messages =
        input.messages(is_whole).iter().filter(|(_, paths)| is_whole || paths.iter().any(|path| is_own(path)));
    add_intent(&mut packer, messages.map(|(message, _)| message.as_str()), &input.told());
    add_context(&mut packer, input, parts);
    Some(packer.seal(own.iter().map(|file| file.seal().clone()).collect()))
}

/// The pack of a review that no model reads: the hashes of the files, and none of their text.
pub(crate) fn seal_alone(input: &Input) -> String {
    let seals = input.workspace.files_to_review().map(|file| file.seal().clone()).collect();
    packer(input, u64::MAX).map(|packer| packer.seal(seals).id).unwrap_or_default()
}

fn packer(input: &Input, tokens: u64) -> Option<Packer> {
    let brief = format!("The change touches {} file(s). You review the diffs below.", input.workspace.count());
    Packer::new(Redacted::new(&brief), Budget { tokens, source: BudgetSource::Default }).ok()
}

fn add_names(packer: &mut Packer, own: &[&FileChange], mut others: Vec<&FileChange>) {
    let entry = |file: &FileChange, note: String| Entry { path: file.path().to_owned(), lines: None, note: Some(note) };
    let sized = |file: &&FileChange| entry(file, format!("+{} -{}", file.size().0, file.size().1));
    let named = |file: &&FileChange| match file.treatment.reason() {
        Some(why) => entry(file, format!("not shown ({why})")),
        None => entry(file, "reviewed separately".to_owned()),
    };
    let near = own.first().map_or("", |file| file.path());
    others.sort_by_cached_key(|file| {
        Reverse(file.path().split('/').zip(near.split('/')).take_while(|(a, b)| a == b).count())
    });
    packer.add_within(others.iter().take(MAX_OTHER_NAMES).map(named).chain(own.iter().map(sized)), packer.room() / 3);
}

fn add_intent<'m>(packer: &mut Packer, messages: impl Iterator<Item = &'m str>, background: &[Attachment]) {
    let brief = |text: &str, most| Redacted::new(&clip(Redacted::prose(text).trim(), most));
    let intent = messages.take(MAX_COMMITS).map(|message| Precedent {
        source: "commit".to_owned(),
        subject: brief(message, MAX_MESSAGE_BYTES),
        decision: String::new(),
        points: Vec::new(),
    });
    packer.add_within(intent, (packer.room() / 4).min(MAX_INTENT_BYTES));
    let told =
        |told: &Attachment| Attachment { name: told.name.clone(), text: brief(&told.text, MAX_BACKGROUND_BYTES) };
    packer.add_within(background.iter().map(told), packer.room() / 3);
}

fn add_context(packer: &mut Packer, input: &Input, parts: &[Part<'_>]) {
    let diffs: usize = parts.iter().map(|part| part.bytes.len()).sum();
    let all = (packer.room() / 8 * 7).saturating_sub(CONTEXT_HEADING_BYTES);
    let room = Room { functions: (diffs / 4).max(MIN_FUNCTION_BYTES), others: (diffs / 4).max(MIN_CONTEXT_BYTES), all };
    let mut shown: Vec<_> = parts.iter().filter(|part| !part.file.is_sampled()).map(Part::shown).collect();
    shown.sort_by_key(|shown| shown.file.path());
    match input.context.gather(&shown, room) {
        Ok(snippets) => {
            // In the prompt each line gains a number, which the pack does not count.
            let numbering = snippets.iter().map(|snippet| 7 * snippet.text.lines().count()).sum::<usize>();
            packer.add_within(snippets, packer.room().saturating_sub(numbering));
        }
        // Context is a help, and the diff is reviewed whole without it.
        Err(error) => input.note(say!(input.locale(), "no-context", cause = error.to_string())),
    }
}
