//! Deciding what the model will be sent.

use std::sync::OnceLock;

use assize_change::FileChange;
use assize_config::Profile;
use assize_conversation::prompt_budget;
use assize_conversation::tools::Toolbox;
use assize_core::coverage::Skip;
use assize_core::pack::Pack;
use assize_core::text::estimate_tokens;
use assize_core::{Finding, Redacted, short_hash};

use crate::batches::{self, MIN_ROOM, Part};
use crate::evidence::FRAME_BYTES;
use crate::input::Input;
use crate::memory::Recall;
use crate::{instructions, prompt, tools};

/// One reading of every batch: the general review, or a profile's.
pub(crate) struct Pass<'i> {
    input: &'i Input,
    recall: &'i Recall<'i>,
    pub(crate) number: usize,
    pub(crate) profile: Option<&'i Profile>,
    pub(crate) offers_tools: bool,
    budget: u64,
    /// Without tools, and with them.
    ways: [OnceLock<Way<'i>>; 2],
}

/// What a pass's prompts have in common.
pub(crate) struct Way<'i> {
    pub(crate) name: String,
    pub(crate) toolbox: Toolbox,
    system: Redacted,
    budget: u64,
    /// The tokens that are left for a pack.
    pub(crate) tokens: u64,
    /// The findings of the scanners that ran first.
    pub(crate) scanned: Vec<&'i Finding>,
}

impl Way<'_> {
    /// The system prompt for one batch.
    pub(crate) fn system(&self, input: &Input, parts: &[Part<'_>]) -> Redacted {
        let mut system = self.system.clone();
        system.push(&Redacted::instructions(&instructions::of_folders(input, &batches::files_of(parts), self.budget)));
        system
    }
}

impl<'i> Pass<'i> {
    /// Runs the scanners that come before the model. Without tools that is all of them, since it can ask for none.
    pub(crate) fn way(&self, with_tools: bool) -> &Way<'i> {
        self.ways[usize::from(with_tools)].get_or_init(|| {
            let scanned = self.input.scans.run_first(!with_tools);
            let toolbox = if with_tools { tools::all(self.input) } else { Toolbox::default() };
            let system = prompt::system(self.input, &toolbox, self.profile, self.budget);
            let told = self.recall.told();
            let bytes = system.len()
                + told.len()
                + instructions::most_of_folders(self.input, self.budget)
                + prompt::HEADING_BYTES;
            let frame = estimate_tokens(bytes) + toolbox.declaration_tokens();
            let name = match self.profile {
                Some(profile) => format!("profile {}", profile.name),
                None => if with_tools { "tools" } else { "plain" }.to_owned(),
            };
            Way { name, toolbox, system, budget: self.budget, tokens: self.budget.saturating_sub(frame), scanned }
        })
    }

    /// What the model is asked about a batch, given its pack.
    pub(crate) fn question(&self, pack: &Pack) -> Redacted {
        let mut question = prompt::question(self.input, pack);
        question.push(&self.recall.told());
        question
    }

    /// The way that is tried first.
    pub(crate) fn first_way(&self) -> &Way<'i> {
        self.way(self.offers_tools)
    }
}

pub(crate) struct Plan<'i> {
    pub(crate) passes: Vec<Pass<'i>>,
    pub(crate) batches: Vec<Vec<Part<'i>>>,
    /// The files that no batch has all of, and their reason in the coverage.
    pub(crate) left_over: Option<(Vec<&'i FileChange>, Skip)>,
}

impl<'i> Plan<'i> {
    /// Cuts the change to fit a model's `window`.
    pub(crate) fn new(input: &'i Input, recall: &'i Recall<'i>, window: Option<u64>, can_call_tools: bool) -> Self {
        let (config, guidance) = (input.config(), &input.setup.guidance);
        let profiles =
            guidance.has_general_review.then_some(None).into_iter().chain(guidance.profiles.iter().map(Some));
        let pass = |(number, profile): (usize, Option<&'i Profile>)| Pass {
            input,
            recall,
            number,
            profile,
            offers_tools: config.deliberation.enabled && can_call_tools && profile.is_none(),
            budget: prompt_budget(config, window),
            ways: Default::default(),
        };
        let passes: Vec<Pass<'i>> = profiles.enumerate().map(pass).collect();
        let room = room_in(passes.iter().map(|pass| pass.first_way().tokens).min().unwrap_or(0));
        let mut due = batches::in_order(&input.workspace);
        due.retain(|file| !recall.was_read(file.path()));
        let (batches, left_over, reason) = cut(due, room, config.review.max_batches.get() as usize);
        Self { passes, batches, left_over: (!left_over.is_empty()).then_some((left_over, reason)) }
    }
}

/// At most `most` batches of `room` bytes, the files that do not fit in them, and why not.
fn cut(mut files: Vec<&FileChange>, room: usize, most: usize) -> (Vec<Vec<Part<'_>>>, Vec<&FileChange>, Skip) {
    // A diff is written out only while there could be room for it.
    let mut size = 0;
    let could_fit =
        |file| (size <= room.saturating_mul(most)).then(|| Part::whole(file)).inspect(|part| size += part.size);
    let parts: Vec<Part<'_>> = files.iter().copied().map_while(could_fit).collect();
    if size <= room && parts.len() == files.len() {
        return (Vec::from_iter((!parts.is_empty()).then_some(parts)), Vec::new(), Skip::MaxBatches);
    } else if room < MIN_ROOM {
        return (Vec::new(), files, Skip::PromptTooSmall);
    }
    let unwritten = files.split_off(parts.len());
    // The rest of the room is kept for context and the names of the other files.
    let mut batches = batches::group(parts, (room / 20 * 17).max(MIN_ROOM), most);
    let beyond = batches.split_off(most.min(batches.len())).concat();
    (batches, [batches::files_of(&beyond), unwritten].concat(), Skip::MaxBatches)
}

/// The bytes of diffs that a pack of `tokens` takes.
pub(crate) fn room_in(tokens: u64) -> usize {
    usize::try_from(tokens.saturating_mul(4)).unwrap_or(usize::MAX).saturating_sub(FRAME_BYTES)
}

/// The id of the one pack, or an id that stands for several.
pub(crate) fn joint_id(ids: &[&str]) -> String {
    match ids {
        [only] => (*only).to_owned(),
        several => format!("ctxp_{}", short_hash(several.concat())),
    }
}
