//! `assize review --dry-run`: what would be sent, and what it would cost.

use assize_change::shown_path;
use assize_core::coverage::Skipped;
use assize_core::text::estimate_tokens;
use assize_core::{Locale, Redacted};
use assize_host::{Host, Refusal};
use assize_model::{Availability, Usage};
use serde::Serialize;

use crate::input::Input;
use crate::memory::Recall;
use crate::options::Options;
use crate::plan::Plan;
use crate::{batches, evidence};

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

/// Does all that a review does before the first model call, scanners included, and stops there.
pub fn preview(host: &Host, options: &Options) -> Result<Preview, Refusal> {
    let ledger = host.models.ledger(options.max_cost_usd)?;
    let model = match options.model(host)? {
        Availability::Ready(model) => Some(model),
        _ => None,
    };
    let input = Input::open(host, options)?;
    let can_call_tools = model.as_ref().is_none_or(|model| model.can_call_tools());
    let recall = Recall::new(&input, model.as_ref().map(|model| model.name()));
    let plan = Plan::new(&input, &recall, model.as_deref().and_then(assize_conversation::window), can_call_tools);
    let kept_back = input.workspace.files.iter().filter_map(|file| Some((file, file.treatment.reason()?)));
    let left_over = plan.left_over.iter().flat_map(|(files, reason)| files.iter().map(|file| (*file, *reason)));
    let unsent =
        kept_back.chain(left_over).map(|(file, reason)| Skipped::new(&shown_path(file.path()), reason)).collect();

    let mut requests = Vec::new();
    for (batch, parts) in (1..).zip(&plan.batches) {
        requests.extend(plan.passes.iter().filter_map(|pass| {
            let way = pass.first_way();
            let question = pass.question(&evidence::pack(&input, parts, &way.scanned, way.tokens)?);
            let system = way.system(&input, parts);
            Some(PlannedRequest {
                batch,
                profile: pass.profile.map(|profile| profile.name.clone()),
                files: batches::files_of(parts).iter().map(|file| shown_path(file.path())).collect(),
                input_tokens: estimate_tokens(system.len() + question.len()) + way.toolbox.declaration_tokens(),
                system,
                prompt: question,
            })
        }));
    }
    let input_tokens = requests.iter().map(|request| request.input_tokens).sum();
    let answers = model.as_ref().map_or(0, |model| model.max_output_tokens()).saturating_mul(requests.len() as u64);
    let name = model.as_ref().map_or("", |model| model.name());
    let price = |output_tokens| ledger.price_for(name, Usage { input_tokens, cached_tokens: 0, output_tokens });
    Ok(Preview {
        language: input.locale(),
        model: model.as_ref().map(|model| model.name().to_owned()),
        tools: plan.passes.iter().flat_map(|pass| pass.first_way().toolbox.names()).collect(),
        requests,
        unsent,
        input_tokens,
        cost_usd: price(0),
        cost_with_answers_usd: price(answers),
    })
}
