//! Sharing a budget out. Under pressure a file falls from whole to signatures to a name before it is dropped.

use assize_core::pack::{Attachment, FileText, Kept, Pack, Packer, Precedent, Snippet};
use assize_process::parallel;

use super::source::Source;

/// Files are parsed this many at a time, so that no more are parsed than the budget has room for.
const PARSE_GROUP: usize = 128;
/// No file's signatures fit in less.
const SMALLEST_SUMMARY: usize = 64;

/// What the caller asked for beside the files.
#[derive(Default)]
pub(super) struct Extras {
    pub(super) snippets: Vec<Snippet>,
    pub(super) attachments: Vec<Attachment>,
    pub(super) history: Vec<Precedent>,
}

#[derive(Clone, Copy, Default)]
struct Held {
    name: bool,
    signatures: bool,
    whole: bool,
}

/// Packs `sources`, which come most important first. Each kind of content first gets a share, and then what is left.
pub(super) fn fill(mut packer: Packer, sources: &[Source], extras: Extras) -> Pack {
    let attachments = packer.add_within(extras.attachments, packer.room() / 2);
    let snippets = packer.add_within(extras.snippets, packer.room() / 2);
    let history = packer.add_within(extras.history, packer.room() / 4);

    let mut files: Vec<(&Source, Held)> = sources.iter().map(|source| (source, Held::default())).collect();
    let half = |packer: &Packer| packer.room() / 2;
    add_names(half(&packer), &mut packer, &mut files);
    let reserve = half(&packer);
    for (source, held) in files.iter_mut().filter(|(_, held)| held.name) {
        let Some(whole) = source.whole(packer.room()) else { continue };
        held.whole = packer.add(whole, reserve).is_ok();
        if !held.whole {
            // Going on would fill this share with whichever files happen to be small.
            break;
        }
    }
    packer.add_or_drop(attachments);
    packer.add_or_drop(snippets);
    add_signatures(&mut packer, &mut files, false);
    packer.add_or_drop(history);
    add_names(0, &mut packer, &mut files);
    for (source, held) in files.iter_mut().filter(|(_, held)| held.name && !held.whole) {
        if source
            .whole(packer.room() + source.sealed.size_bytes.min(512) as usize)
            .is_some_and(|whole| packer.promote(whole).is_ok())
        {
            held.whole = true;
            held.signatures = false;
        }
    }
    add_signatures(&mut packer, &mut files, true);

    for (source, held) in files.iter().filter(|(source, held)| !held.whole && (source.text.is_ok() || !held.name)) {
        let kept = match held {
            Held { signatures: true, .. } => Kept::Signatures,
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

fn add_signatures(packer: &mut Packer, files: &mut [(&Source, Held)], of_whole_files: bool) {
    let mut due: Vec<_> = files.iter_mut().filter(|(_, held)| held.name && held.whole == of_whole_files).collect();
    for group in due.chunks_mut(PARSE_GROUP) {
        if packer.room() < SMALLEST_SUMMARY {
            return;
        }
        let summaries = parallel::map(group, parallel::cores(), |(source, _)| source.summary());
        for ((_, held), summary) in group.iter_mut().zip(summaries) {
            held.signatures = summary.is_some_and(|summary| packer.add(summary, 0).is_ok());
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
        fill(packer, &sources, Extras { attachments, ..Extras::default() })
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
