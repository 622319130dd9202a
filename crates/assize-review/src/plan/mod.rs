//! Stage 3: decides what the model will be sent.

mod batches;

use std::sync::Arc;

use assize_change::FileChange;
use assize_config::Profile;
use assize_conversation::prompt_budget;
use assize_conversation::tools::Toolbox;
use assize_core::coverage::Skip;
use assize_core::replay::ModelFacts;
pub(crate) use batches::group;

use crate::memory::Carryover;
use crate::prompt::{MIN_DIFF_BYTES, Part, PromptBuilder, PromptTemplate, diff_bytes_in, files_of};
use crate::scan::{ScanRun, Scanners};
use crate::tools;

/// The conversations to hold: one for each batch in each reading.
pub(crate) struct Plan<'a> {
    pub(crate) prompts: PromptBuilder<'a>,
    pub(crate) readings: Vec<Reading<'a>>,
    pub(crate) batches: Vec<Vec<Part<'a>>>,
    pub(crate) left_out: Option<LeftOut<'a>>,
    /// The most tokens in a prompt.
    budget: u64,
}

/// One reading of the whole change: the general review, or a profile's.
pub(crate) struct Reading<'a> {
    pub(crate) profile: Option<&'a Profile>,
    pub(crate) offers_tools: bool,
    pub(crate) template: PromptTemplate<'a>,
}

/// The files that no batch holds in full.
pub(crate) struct LeftOut<'a> {
    pub(crate) files: Vec<&'a FileChange>,
    pub(crate) reason: Skip,
}

/// Plans the readings, and cuts the files that no earlier review has read into batches that fit `model`.
pub(crate) fn plan<'a>(
    model: &ModelFacts,
    prompts: PromptBuilder<'a>,
    scanners: &Arc<Scanners>,
    scans: &[&'a ScanRun],
    carryover: &Carryover<'_>,
) -> Plan<'a> {
    let settings = prompts.settings;
    let workspace = &prompts.change.workspace;
    let guidance = &settings.setup.guidance;
    let budget = prompt_budget(settings.config(), model.window);

    let reading = |profile: Option<&'a Profile>, offers_tools: bool| {
        let toolbox = if offers_tools { tools::all(workspace, &settings.setup, scanners) } else { Toolbox::default() };
        // With tools, the model gets the findings of an optional scanner only by asking for it.
        let shown = scans.iter().filter(|run| !(offers_tools && run.is_optional));
        let scanner_findings = shown.flat_map(|run| run.outcome.findings()).collect();
        Reading { profile, offers_tools, template: prompts.template(profile, toolbox, scanner_findings, budget) }
    };
    let mut readings = Vec::new();
    if guidance.has_general_review {
        readings.push(reading(None, settings.offers_tools(model)));
    }
    for profile in &guidance.profiles {
        readings.push(reading(Some(profile), false));
    }

    // Every reading gets the same batches, so they have to fit beside the longest system prompt.
    let pack_tokens = readings.iter().map(|reading| reading.template.pack_tokens).min().unwrap_or(0);
    let mut files = batches::in_order(workspace);
    files.retain(|file| !carryover.was_read(file.path()));
    let (batches, left_out) =
        cut(files, diff_bytes_in(pack_tokens), settings.config().review.max_batches.get() as usize);
    Plan { prompts, readings, batches, left_out, budget }
}

impl<'a> Plan<'a> {
    /// The general review's template for a server that turns out to refuse tools. It shows the findings of all `scans`.
    pub(crate) fn template_without_tools(&self, scans: &[&'a ScanRun]) -> PromptTemplate<'a> {
        let scanner_findings = scans.iter().flat_map(|run| run.outcome.findings()).collect();
        self.prompts.template(None, Toolbox::default(), scanner_findings, self.budget)
    }
}

/// Cuts `files` into at most `max_batches` batches of at most `max_bytes` each.
fn cut(mut files: Vec<&FileChange>, max_bytes: usize, max_batches: usize) -> (Vec<Vec<Part<'_>>>, Option<LeftOut<'_>>) {
    if files.is_empty() {
        return (Vec::new(), None);
    }
    // Writing out a diff takes time, so that stops once all the batches together are full.
    let mut parts = Vec::new();
    let mut total_bytes = 0;
    for file in &files {
        if total_bytes > max_bytes.saturating_mul(max_batches) {
            break;
        }
        let part = Part::whole(file);
        total_bytes += part.size;
        parts.push(part);
    }
    if total_bytes <= max_bytes && parts.len() == files.len() {
        return (vec![parts], None);
    }
    if max_bytes < MIN_DIFF_BYTES {
        return (Vec::new(), Some(LeftOut { files, reason: Skip::PromptTooSmall }));
    }

    let not_written = files.split_off(parts.len());
    // Diffs get 85% of a batch. The rest is kept for context and for the names of the other files.
    let mut batches = group(parts, (max_bytes / 20 * 17).max(MIN_DIFF_BYTES), max_batches);
    let surplus = batches.split_off(max_batches.min(batches.len())).concat();
    let left_out = [files_of(&surplus), not_written].concat();
    if left_out.is_empty() {
        return (batches, None);
    }
    (batches, Some(LeftOut { files: left_out, reason: Skip::MaxBatches }))
}
