//! Divides a pack's budget among the files and the other content.
//!
//! As space runs out, a file is reduced from its whole text to its most relevant functions, then to its signatures,
//! and then to its name.

use std::collections::BTreeSet;

use assize_core::pack::{Attachment, FileText, Kept, Pack, Packer, Precedent, Snippet, json_bytes};
use assize_syntax::{Content, FileType};
use assize_system::parallel;

use crate::file::{PackFile, text_bytes};
use crate::rank::{self, FunctionIndex};

/// Functions are chosen from at least this many of the top-ranked files.
const MIN_SEARCHED_FILES: usize = 48;
/// With a large budget, one file is searched for functions for every this many free bytes.
const BYTES_PER_SEARCHED_FILE: usize = 2048;
/// Files are parsed in groups of this size, so that parsing stops soon after the budget is full.
const PARSE_GROUP_SIZE: usize = 128;
/// No summary of a file takes less space than this.
const MIN_SUMMARY_BYTES: usize = 64;

/// The content that the caller asked for besides the files.
#[derive(Default)]
pub(crate) struct Extras {
    pub(crate) snippets: Vec<Snippet>,
    pub(crate) attachments: Vec<Attachment>,
    pub(crate) history: Vec<Precedent>,
}

/// A file, and how much of it is in the pack so far.
struct Slot<'f> {
    file: &'f PackFile,
    has_name: bool,
    /// The indexes of the file's parts that are shown in full.
    functions: BTreeSet<usize>,
    has_signatures: bool,
    has_whole_text: bool,
}

impl<'f> Slot<'f> {
    fn new(file: &'f PackFile) -> Self {
        Self { file, has_name: false, functions: BTreeSet::new(), has_signatures: false, has_whole_text: false }
    }

    fn has_summary(&self) -> bool {
        self.has_signatures || !self.functions.is_empty()
    }

    /// Returns what is left of a file that was cut to fit the budget, or `None` if nothing was cut.
    fn remainder(&self) -> Option<Kept> {
        // A file with no text, such as a binary, is complete once its name is listed.
        if self.has_whole_text || (self.has_name && self.file.text.is_err()) {
            None
        } else if self.has_summary() {
            Some(Kept::Signatures)
        } else if self.has_name {
            Some(Kept::Name)
        } else {
            Some(Kept::Nothing)
        }
    }
}

/// Packs `files`, which must be sorted with the most important first.
///
/// Each kind of content first gets a limited share of the budget, and later competes for what is left.
pub(crate) fn fill(mut packer: Packer, brief: &str, files: &[PackFile], extras: Extras) -> Pack {
    let mut slots: Vec<Slot<'_>> = files.iter().map(Slot::new).collect();

    // The files that the caller named come before everything else.
    let named_count = files.iter().take_while(|file| file.is_named).count();
    let reserve = packer.free_bytes() / 2;
    add_names(&mut packer, &mut slots[..named_count], reserve);
    add_whole_files(&mut packer, &mut slots[..named_count]);

    let attachments_left = packer.add_within(extras.attachments, packer.free_bytes() / 2);
    let snippets_left = packer.add_within(extras.snippets, packer.free_bytes() / 2);
    let history_left = packer.add_within(extras.history, packer.free_bytes() / 4);

    // If the other files do not fit easily, most of the space is saved for their functions and signatures.
    let fits_easily = text_bytes(&files[named_count..]) < packer.free_bytes() / 2;
    let reserve = if fits_easily { packer.free_bytes() / 8 * 4 } else { packer.free_bytes() / 8 * 7 };
    add_names(&mut packer, &mut slots, reserve);
    let reserve = if fits_easily { 0 } else { packer.free_bytes() / 5 * 4 };
    add_top_whole_files(&mut packer, &mut slots[named_count..], reserve);

    packer.add_or_drop(attachments_left);
    packer.add_or_drop(snippets_left);
    add_functions(&mut packer, &mut slots, brief);
    add_signatures(&mut packer, slots.iter_mut().filter(|slot| !slot.has_whole_text));
    packer.add_or_drop(history_left);

    // Any space that is still free goes to more names, more whole files, and the signatures of the whole files.
    add_names(&mut packer, &mut slots, 0);
    add_whole_files(&mut packer, &mut slots);
    add_signatures(&mut packer, slots.iter_mut().filter(|slot| slot.has_whole_text));

    for slot in &slots {
        if let Some(remainder) = slot.remainder() {
            packer.note_dropped::<FileText>(slot.file.path().to_owned(), remainder);
        }
    }
    packer.seal(files.iter().map(|file| file.sealed.clone()).collect())
}

/// Lists each file in the table of contents, as long as `reserve` bytes stay free.
fn add_names(packer: &mut Packer, slots: &mut [Slot<'_>], reserve: usize) {
    for slot in slots.iter_mut().filter(|slot| !slot.has_name) {
        slot.has_name = packer.add(slot.file.entry(), reserve).is_ok();
    }
}

/// Adds whole files in order of rank, and stops at the first one that would leave less than `reserve` bytes free.
///
/// Continuing after that would fill the space with whichever files happen to be small.
fn add_top_whole_files(packer: &mut Packer, slots: &mut [Slot<'_>], reserve: usize) {
    for slot in slots.iter_mut().filter(|slot| slot.has_name) {
        let Some(whole) = slot.file.whole(usize::MAX) else { continue };
        if packer.add(whole, reserve).is_err() {
            return;
        }
        slot.has_whole_text = true;
    }
}

/// Adds the whole text of every listed file that fits. The text replaces the file's summary, if it has one.
fn add_whole_files(packer: &mut Packer, slots: &mut [Slot<'_>]) {
    for slot in slots.iter_mut().filter(|slot| slot.has_name && !slot.has_whole_text) {
        // Replacing a summary frees space, so such a file may fit even if it is larger than the free space.
        let max_bytes = if slot.has_summary() { usize::MAX } else { packer.free_bytes() };
        if let Some(whole) = slot.file.whole(max_bytes)
            && packer.replace_summary(whole).is_ok()
        {
            *slot = Slot { has_name: true, has_whole_text: true, ..Slot::new(slot.file) };
        }
    }
}

/// Spends up to four fifths of the free space on the functions that are most relevant to the brief.
fn add_functions(packer: &mut Packer, slots: &mut [Slot<'_>], brief: &str) {
    let max_files = MIN_SEARCHED_FILES.max(packer.free_bytes() / BYTES_PER_SEARCHED_FILE);
    let mut candidates: Vec<&mut Slot<'_>> = slots
        .iter_mut()
        .filter(|slot| slot.has_name && !slot.has_whole_text && may_have_functions(slot.file))
        .take(max_files)
        .collect();
    let files: Vec<&PackFile> = candidates.iter().map(|slot| slot.file).collect();

    let mut bytes_left = packer.free_bytes() / 5 * 4;
    for FunctionIndex { file, part } in rank::functions(&files, brief) {
        let slot = &mut *candidates[file];
        // The plain length rules out a large function before the slower measuring of its JSON.
        let Some(body) = slot.file.parts()[part].body.as_ref().filter(|body| body.len() < bytes_left) else { continue };
        let summary_overhead = if slot.functions.is_empty() { slot.file.path().len() + MIN_SUMMARY_BYTES } else { 0 };
        let cost = json_bytes(body) + ",".len() + summary_overhead;
        if cost <= bytes_left {
            bytes_left -= cost;
            slot.functions.insert(part);
        }
    }
    for slot in candidates {
        if let Some(summary) = slot.file.summary(&slot.functions, false)
            && packer.add(summary, 0).is_err()
        {
            slot.functions.clear();
        }
    }
}

fn may_have_functions(file: &PackFile) -> bool {
    file.is_named || FileType::of_path(file.path()).is_some_and(|file_type| file_type.content() == Content::Code)
}

/// Adds the signatures of each listed file for which they fit, and keeps the functions that are already shown in full.
fn add_signatures<'s, 'f: 's>(packer: &mut Packer, slots: impl Iterator<Item = &'s mut Slot<'f>>) {
    let mut listed: Vec<_> = slots.filter(|slot| slot.has_name).collect();
    for group in listed.chunks_mut(PARSE_GROUP_SIZE) {
        if packer.free_bytes() < MIN_SUMMARY_BYTES {
            return;
        }
        let summaries = parallel::map(group, parallel::cores(), |slot| slot.file.summary(&slot.functions, true));
        for (slot, summary) in group.iter_mut().zip(summaries) {
            slot.has_signatures = summary.is_some_and(|summary| packer.replace_summary(summary).is_ok());
        }
    }
}

#[cfg(test)]
mod tests {
    use assize_core::Redacted;
    use assize_core::pack::{Budget, BudgetSource, SealedFile, json_bytes};
    use proptest::collection::btree_map;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    type Files = Vec<(String, String)>;

    fn files() -> impl Strategy<Value = Files> {
        let text = "(def [a-zé]{1,6}\\(\\):\n  return \"[a-z\\\\\t ]{0,30}\"\n){1,12}";
        btree_map("[a-c]{1,2}/[a-zç]{1,5}\\.(py|md)", text, 1..10).prop_map(|files| files.into_iter().collect())
    }

    fn pack(files: &Files, tokens: u64) -> Pack {
        let to_pack_file = |(path, text): &(String, String)| {
            PackFile::new(SealedFile::of(path, text.as_bytes()), false, Ok(text.clone()))
        };
        let mut pack_files: Vec<PackFile> = files.iter().map(to_pack_file).collect();
        rank::sort(&mut pack_files, "a brief");
        let packer = Packer::new(Redacted::new("a brief"), Budget { tokens, source: BudgetSource::Flag }).unwrap();
        let attachments = vec![Attachment { name: "log".into(), text: Redacted::new(&"a line\n".repeat(20)) }];
        fill(packer, "a brief", &pack_files, Extras { attachments, ..Extras::default() })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn order_never_matters((files, shuffled) in files().prop_flat_map(|f| (Just(f.clone()), Just(f).prop_shuffle())), tokens in 50..1500u64) {
            prop_assert_eq!(serde_json::json!(pack(&files, tokens)).to_string(), serde_json::json!(pack(&shuffled, tokens)).to_string());
        }

        #[test]
        fn any_changed_byte_changes_the_ids(files in files(), which: prop::sample::Index, at: prop::sample::Index, tokens in 50..1500u64) {
            let mut edited = files.clone();
            let text = &mut which.get_mut(&mut edited).1;
            let at = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(at..text.ceil_char_boundary(at + 1), "#");
            let (before, after) = (pack(&files, tokens), pack(&edited, tokens));
            prop_assert!(before.id != after.id && before.layers.l7.manifest.id != after.layers.l7.manifest.id);
        }

        #[test]
        fn the_budget_holds_and_every_loss_is_listed(files in files(), tokens in 50..1500u64) {
            let pack = pack(&files, tokens);
            let mut layers = serde_json::json!(pack.layers);
            layers.as_object_mut().unwrap().shift_remove("L7");
            prop_assert_eq!(pack.estimated_tokens, json_bytes(&layers).div_ceil(4) as u64);
            prop_assert!(pack.estimated_tokens <= tokens);
            let lost = pack.dropped.iter().filter(|dropped| dropped.layer == "L2").count();
            prop_assert_eq!(pack.layers.l2.files.len() + lost, files.len());
        }
    }
}
