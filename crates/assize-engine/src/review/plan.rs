//! Deciding what the model will be sent.

use assize_core::pack::Pack;
use assize_core::text::estimate_tokens;
use assize_core::{Finding, Redacted, short_hash};

use super::batches::{self, MIN_ROOM, Part};
use super::evidence::{self, FRAME_BYTES, Setting};
use super::{Case, prompt};
use crate::deliberation;
use crate::tools::Toolbox;

/// One way to read every batch: the plain review, or a profile.
pub(super) struct Pass {
    pub(super) profile: Option<String>,
    pub(super) system: Redacted,
}

pub(super) struct Plan<'c> {
    case: &'c Case<'c>,
    pub(super) toolbox: Toolbox,
    pub(super) passes: Vec<Pass>,
    pub(super) batches: Vec<Vec<Part<'c>>>,
    /// What no batch has room for, and its reason in the coverage.
    pub(super) left_over: (Vec<Part<'c>>, &'static str),
    /// The tokens of a pack.
    pub(super) tokens: u64,
    scanned: Vec<&'c Finding>,
}

impl<'c> Plan<'c> {
    /// Runs the scanners that come before the model, and cuts the change to fit its `window`.
    pub(super) fn new(case: &'c Case<'c>, window: Option<u64>, with_tools: bool) -> Self {
        let Case { config, workspace, scans, guidance, .. } = case;
        scans.run_first(!with_tools);
        let toolbox = Toolbox::new(if with_tools {
            [scans.tools(), workspace.tools(guidance.tool())].concat()
        } else {
            Vec::new()
        });
        let budget = config.review.max_prompt_tokens.get().min(window.unwrap_or(u64::MAX));
        let profiles = guidance.profiles.iter().map(Some).chain(guidance.profiles.is_empty().then_some(None));
        let pass = |profile: Option<_>| Pass {
            system: prompt::system(case, &toolbox, profile, budget),
            profile: profile.map(|named| named.name.clone()),
        };
        let passes: Vec<Pass> = profiles.map(pass).collect();
        let longest = passes.iter().map(|pass| pass.system.len()).max().unwrap_or(0);
        let tokens = budget.saturating_sub(
            estimate_tokens(longest + prompt::HEADING_BYTES) + deliberation::declaration_tokens(&toolbox),
        );

        let parts = batches::parts(&workspace.files);
        let (room, most) = (room_in(tokens), config.review.max_batches.get() as usize);
        let (batches, left_over) = if batches::size(&parts) <= room {
            (vec![parts], (Vec::new(), ""))
        } else if room < MIN_ROOM {
            (Vec::new(), (parts, "prompt_too_small"))
        } else {
            // The rest is kept for context and the names of the other files.
            let mut batches = batches::group(parts, (room * 17 / 20).max(MIN_ROOM), most);
            let beyond = batches.split_off(most.min(batches.len())).concat();
            (batches, (beyond, "max_batches"))
        };
        Self {
            case,
            toolbox,
            passes,
            batches,
            left_over,
            tokens,
            scanned: scans.findings_before_model(!with_tools).collect(),
        }
    }

    pub(super) fn pack(&self, parts: &[Part<'_>], tokens: u64) -> Option<Pack> {
        evidence::pack(self.case, parts, Setting { scanned: &self.scanned, with_context: true }, tokens)
    }
}

/// The bytes of diffs that a pack of `tokens` takes.
pub(super) fn room_in(tokens: u64) -> usize {
    usize::try_from(tokens.saturating_mul(4)).unwrap_or(usize::MAX).saturating_sub(FRAME_BYTES)
}

/// The id of the one pack, or an id that stands for several.
pub(super) fn joint_id(ids: &[&str]) -> String {
    match ids {
        [only] => (*only).to_owned(),
        several => format!("ctxp_{}", short_hash(several.concat())),
    }
}
