//! `assize review --dry-run`: what would be sent, and what it would cost.

use assize_core::coverage::Skipped;
use assize_core::text::estimate_tokens;
use assize_core::{Locale, Redacted};
use assize_model::{Availability, Ledger, Usage};
use serde::Serialize;

use super::plan::Plan;
use super::{Options, evidence, prompt};
use crate::deliberation::{self, declaration_tokens};
use crate::{Host, Refusal};

/// The first request of each conversation. Nothing was checked, so it holds no decision.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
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
#[non_exhaustive]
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
    let ledger = Ledger::new(host.models.prices(), options.max_cost_usd)?;
    let model = match host.models.connect()? {
        Availability::Ready(model) => Some(model),
        _ => None,
    };
    let case = super::open(host, options)?;
    let with_tools = case.offers_tools(model.as_ref().is_none_or(|model| model.can_call_tools()));
    let plan = Plan::new(&case, model.as_deref().and_then(deliberation::window), with_tools);
    let mut unsent: Vec<Skipped> =
        case.workspace.files.iter().filter_map(|file| Some(Skipped::new(file.path(), file.fate.reason()?))).collect();
    unsent.extend(evidence::files_of(&plan.left_over.0).iter().map(|file| Skipped::new(file.path(), plan.left_over.1)));

    let mut requests = Vec::new();
    for (batch, parts) in (1..).zip(&plan.batches).filter(|(_, parts)| !parts.is_empty()) {
        let Some(question) = plan.pack(parts, plan.tokens).as_ref().map(prompt::question) else { continue };
        requests.extend(plan.passes.iter().map(|pass| PlannedRequest {
            batch,
            profile: pass.profile.clone(),
            files: evidence::files_of(parts).iter().map(|file| file.path().to_owned()).collect(),
            input_tokens: estimate_tokens(pass.system.len() + question.len()) + declaration_tokens(&plan.toolbox),
            system: pass.system.clone(),
            prompt: question.clone(),
        }));
    }
    let input_tokens = requests.iter().map(|request| request.input_tokens).sum();
    let answers = model.as_ref().map_or(0, |model| model.max_output_tokens()).saturating_mul(requests.len() as u64);
    let price = |output_tokens| ledger.price(Usage { input_tokens, cached_tokens: 0, output_tokens });
    Ok(Preview {
        language: case.config.review.language,
        model: model.as_ref().map(|model| model.name().to_owned()),
        tools: plan.toolbox.names(),
        requests,
        unsent,
        input_tokens,
        cost_usd: price(0),
        cost_with_answers_usd: price(answers),
    })
}
