//! `assize review --dry-run`: what would be sent, and what it would cost.

use assize_change::redacted_path;
use assize_core::coverage::Skipped;
use assize_core::replay::ModelFacts;
use assize_core::text::estimate_tokens;
use assize_core::{Locale, Redacted};
use assize_host::{Host, Refusal};
use assize_model::{Availability, Usage};
use serde::Serialize;

use crate::load::{self, Loaded};
use crate::memory::Carryover;
use crate::options::Options;
use crate::plan::{self, Plan};
use crate::prompt::{PromptBuilder, files_of};
use crate::scan;

/// The first request of each conversation. Nothing was checked, so it holds no decision.
#[derive(Clone, Debug, Serialize)]
pub struct Preview {
    pub language: Locale,
    pub model: Option<String>,
    pub tools: Vec<String>,
    pub requests: Vec<PlannedRequest>,
    /// The changed paths that no request would hold.
    pub unsent: Vec<Skipped>,
    pub input_tokens: u64,
    /// The price of these requests' input, if prices are known.
    pub cost_usd: Option<f64>,
    /// The same, with the longest answer to each. Rounds of tool calls and verifiers come on top.
    pub cost_with_answers_usd: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlannedRequest {
    pub batch: usize,
    pub profile: Option<String>,
    pub files: Vec<String>,
    pub input_tokens: u64,
    pub system: Redacted,
    pub prompt: Redacted,
}

/// Runs the stages `load`, `scan` and `plan`, and stops before the first model call.
pub fn preview(host: &Host, options: &Options) -> Result<Preview, Refusal> {
    let ledger = host.models.ledger(options.max_cost_usd)?;
    let model = match options.connect_model(host)? {
        Availability::Ready(model) => Some(model),
        Availability::NotConfigured | Availability::Withheld(_) => None,
    };
    // With no model, the preview is of one that can call tools and has no limit of its own.
    let facts = ModelFacts {
        name: model.as_ref().map_or("", |model| model.name()).to_owned(),
        window: model.as_deref().and_then(assize_conversation::input_window),
        can_call_tools: model.as_ref().is_none_or(|model| model.can_call_tools()),
    };

    let Loaded { change, settings, gate, scanners, options, notes } = &load::load(host, options)?;
    let carryover = Carryover::new(options.since.as_ref(), change, settings, gate, model.is_some().then_some(&facts));
    let scans = scan::scan(scanners, !settings.always_offers_tools(&facts), None);
    let prompts = PromptBuilder::new(change, settings, &options.background, &carryover.changed_findings(), notes);
    let plan = plan::plan(&facts, prompts, scanners, &scans, &carryover);

    let requests = first_requests(&plan);
    let input_tokens = requests.iter().map(|request| request.input_tokens).sum();
    let answer_tokens =
        model.as_ref().map_or(0, |model| model.max_output_tokens()).saturating_mul(requests.len() as u64);
    let price = |output_tokens| ledger.price_for(&facts.name, Usage { input_tokens, cached_tokens: 0, output_tokens });
    Ok(Preview {
        language: settings.locale(),
        model: model.as_ref().map(|model| model.name().to_owned()),
        tools: plan.readings.iter().flat_map(|reading| reading.template.toolbox.names()).collect(),
        requests,
        unsent: unsent(&plan),
        input_tokens,
        cost_usd: price(0),
        cost_with_answers_usd: price(answer_tokens),
    })
}

fn first_requests(plan: &Plan<'_>) -> Vec<PlannedRequest> {
    let mut requests = Vec::new();
    for (batch, parts) in (1..).zip(&plan.batches) {
        for reading in &plan.readings {
            let Some((prompt, _)) = plan.prompts.prompt(&reading.template, &format!("{batch}"), parts, u64::MAX) else {
                continue;
            };
            let text_tokens = estimate_tokens(prompt.system.len() + prompt.question.len());
            requests.push(PlannedRequest {
                batch,
                profile: reading.profile.map(|profile| profile.name.clone()),
                files: files_of(parts).iter().map(|file| redacted_path(file.path())).collect(),
                input_tokens: text_tokens + prompt.toolbox.declaration_tokens(),
                system: prompt.system,
                prompt: prompt.question,
            });
        }
    }
    requests
}

/// The paths that are not for a model, and then those that did not fit.
fn unsent(plan: &Plan<'_>) -> Vec<Skipped> {
    let mut unsent = Vec::new();
    for file in plan.prompts.change.workspace.files.iter() {
        if let Some(reason) = file.treatment.reason()
            && file.for_model().is_none()
        {
            unsent.push(Skipped::new(&redacted_path(file.path()), reason));
        }
    }
    if let Some(left_out) = &plan.left_out {
        unsent.extend(left_out.files.iter().map(|file| Skipped::new(&redacted_path(file.path()), left_out.reason)));
    }
    unsent
}
