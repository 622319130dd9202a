//! Sharing a budget out. Under pressure a file falls from whole to its functions that matter, to signatures, to a name.

use std::collections::BTreeSet;

use assize_core::pack::{Attachment, FileText, Kept, Pack, Packer, Precedent, Snippet, json_bytes};
use assize_syntax::{Content, FileType};
use assize_system::parallel;

use crate::rank;
use crate::source::Source;

/// Functions are chosen among those of this many files at least, and of more for a large budget.
const MIN_SEARCHED_FILES: usize = 48;
const BYTES_PER_SEARCHED_FILE: usize = 2048;
/// Files are parsed this many at a time, so that no more are parsed than the budget has room for.
const PARSE_GROUP: usize = 128;
/// No file's signatures fit in less.
const SMALLEST_SUMMARY: usize = 64;

/// What the caller asked for beside the files.
#[derive(Default)]
pub(crate) struct Extras {
    pub(crate) snippets: Vec<Snippet>,
    pub(crate) attachments: Vec<Attachment>,
    pub(crate) history: Vec<Precedent>,
}

#[derive(Default)]
struct Held {
    name: bool,
    /// The positions of the parts that are shown in full.
    functions: BTreeSet<usize>,
    signatures: bool,
    whole: bool,
}

/// Packs `sources`, which come most important first. Each kind of content first gets a share, and then what is left.
pub(crate) fn fill(mut packer: Packer, brief: &str, sources: &[Source], extras: Extras) -> Pack {
    let mut files: Vec<(&Source, Held)> = sources.iter().map(|source| (source, Held::default())).collect();
    let named = sources.iter().take_while(|source| source.named).count();
    add_names(packer.room() / 2, &mut packer, &mut files[..named]);
    add_whole(&mut packer, &mut files[..named]);

    let attachments = packer.add_within(extras.attachments, packer.room() / 2);
    let snippets = packer.add_within(extras.snippets, packer.room() / 2);
    let history = packer.add_within(extras.history, packer.room() / 4);

    let is_roomy =
        sources[named..].iter().flat_map(|source| &source.text).map(String::len).sum::<usize>() < packer.room() / 2;
    add_names(packer.room() / 8 * if is_roomy { 4 } else { 7 }, &mut packer, &mut files);
    let reserve = if is_roomy { 0 } else { packer.room() / 5 * 4 };
    for (source, held) in files[named..].iter_mut().filter(|(_, held)| held.name) {
        let Some(whole) = source.whole(usize::MAX) else { continue };
        held.whole = packer.add(whole, reserve).is_ok();
        if !held.whole {
            // Going on would fill this share with whichever files happen to be small.
            break;
        }
    }
    packer.add_or_drop(attachments);
    packer.add_or_drop(snippets);
    add_functions(&mut packer, brief, &mut files);
    add_signatures(&mut packer, &mut files, false);
    packer.add_or_drop(history);
    add_names(0, &mut packer, &mut files);
    add_whole(&mut packer, &mut files);
    add_signatures(&mut packer, &mut files, true);

    for (source, held) in files.iter().filter(|(source, held)| !held.whole && (source.text.is_ok() || !held.name)) {
        let kept = match held {
            Held { signatures, functions, .. } if *signatures || !functions.is_empty() => Kept::Signatures,
            Held { name: true, .. } => Kept::Name,
            _ => Kept::Nothing,
        };
        packer.note_dropped::<FileText>(source.sealed.path.clone(), kept);
    }
    packer.seal(sources.iter().map(|source| source.sealed.clone()).collect())
}

fn add_names(reserve: usize, packer: &mut Packer, files: &mut [(&Source, Held)]) {
    for (source, held) in files.iter_mut().filter(|(_, held)| !held.name) {
        held.name = packer.add(source.entry(), reserve).is_ok();
    }
}

fn add_whole(packer: &mut Packer, files: &mut [(&Source, Held)]) {
    for (source, held) in files.iter_mut().filter(|(_, held)| held.name && !held.whole) {
        let has_summary = held.signatures || !held.functions.is_empty();
        let room = if has_summary { usize::MAX } else { packer.room() };
        if source.whole(room).is_some_and(|whole| packer.promote(whole).is_ok()) {
            *held = Held { name: true, whole: true, ..Held::default() };
        }
    }
}

/// Spends four fifths of the room on the functions that the brief is most about.
fn add_functions(packer: &mut Packer, brief: &str, files: &mut [(&Source, Held)]) {
    let searched = MIN_SEARCHED_FILES.max(packer.room() / BYTES_PER_SEARCHED_FILE);
    let may_have_functions = |source: &Source| {
        source.named || FileType::of_path(&source.sealed.path).is_some_and(|kind| kind.content() == Content::Code)
    };
    let candidates = files.iter_mut().filter(|(source, held)| held.name && !held.whole && may_have_functions(source));
    let (sources, mut held): (Vec<&Source>, Vec<&mut Held>) =
        candidates.take(searched).map(|(source, held)| (*source, held)).unzip();
    let mut room = packer.room() / 5 * 4;
    for (file, position) in rank::functions(&sources, brief) {
        let frame =
            if held[file].functions.is_empty() { sources[file].sealed.path.len() + SMALLEST_SUMMARY } else { 0 };
        let body = &sources[file].parts()[position].body;
        let could_fit = body.as_ref().is_some_and(|body| body.len() < room);
        if let Some(left) = could_fit.then(|| room.checked_sub(json_bytes(body) + 1 + frame)).flatten() {
            room = left;
            held[file].functions.insert(position);
        }
    }
    for (source, held) in sources.iter().zip(held) {
        if source.summary(&held.functions, false).is_none_or(|summary| packer.add(summary, 0).is_err()) {
            held.functions.clear();
        }
    }
}

fn add_signatures(packer: &mut Packer, files: &mut [(&Source, Held)], of_whole_files: bool) {
    let mut due: Vec<_> = files.iter_mut().filter(|(_, held)| held.name && held.whole == of_whole_files).collect();
    for group in due.chunks_mut(PARSE_GROUP) {
        if packer.room() < SMALLEST_SUMMARY {
            return;
        }
        let summaries = parallel::map(group, parallel::cores(), |(source, held)| source.summary(&held.functions, true));
        for ((_, held), summary) in group.iter_mut().zip(summaries) {
            held.signatures = summary.is_some_and(|summary| packer.replace_summary(summary).is_ok());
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
        let source = |(path, text): &(String, String)| {
            Source::new(SealedFile::of(path, text.as_bytes()), false, Ok(text.clone()))
        };
        let mut sources: Vec<Source> = files.iter().map(source).collect();
        super::super::rank::sort(&mut sources, "a brief");
        let packer = Packer::new(Redacted::new("a brief"), Budget { tokens, source: BudgetSource::Flag }).unwrap();
        let attachments = vec![Attachment { name: "log".into(), text: Redacted::new(&"a line\n".repeat(20)) }];
        fill(packer, "a brief", &sources, Extras { attachments, ..Extras::default() })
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
