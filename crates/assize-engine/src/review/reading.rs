//! Having the change read: scanners first, then the model if there is one.

use assize_core::audit::{Advice, UsageRecord};
use assize_core::gate::Outcome;
use assize_core::text::estimate_tokens;
use assize_core::{Problem, Reason, say};
use assize_model::{Availability, Ledger, Model, ModelError};

use super::{Case, batch, identity, prompt};
use crate::change::Fate;
use crate::deliberation::{self, Conversation, Halt, Minutes, Terms};
use crate::tools::Toolbox;

/// The model's part in a review.
#[derive(Default)]
pub(super) struct Reading {
    /// None if no model had to read anything.
    pub(super) outcome: Option<Outcome>,
    pub(super) advice: Advice,
    pub(super) offered: Vec<String>,
    pub(super) minutes: Minutes,
    pub(super) usage: UsageRecord,
}

pub(super) fn read(case: &Case<'_>, availability: &Availability, ledger: &Ledger) -> Reading {
    let locale = case.config.review.language;
    let has_source = case.workspace.files.iter().any(|file| file.fate == Fate::Review);
    let missing = |detail| Some(Outcome::failed(Problem::new(Reason::ModelUnavailable, detail)));
    let mut reading = match availability {
        Availability::Ready(model) if has_source => ask(case, model.as_ref(), ledger),
        _ => {
            case.scans.run_first(true);
            let outcome = match availability {
                Availability::Withheld(cause) if has_source => missing(cause.clone()),
                _ if has_source && case.config.review.require_model => missing(say!(locale, "model-required")),
                _ => None,
            };
            Reading { outcome, ..Reading::default() }
        }
    };
    if let Availability::Ready(model) = availability {
        let usage = ledger.usage();
        reading.usage = UsageRecord {
            model: model.name().to_owned(),
            scripted: model.is_scripted(),
            calls: ledger.calls(),
            input_tokens: usage.input_tokens,
            cached_tokens: usage.cached_tokens,
            output_tokens: usage.output_tokens,
            cost_usd: ledger.cost_usd(),
        };
    }
    reading
}

fn ask(case: &Case<'_>, model: &dyn Model, ledger: &Ledger) -> Reading {
    let Case { host, config, workspace, scans, .. } = case;
    let locale = config.review.language;
    let window = model.context_tokens().map(|tokens| tokens - model.max_output_tokens().min(tokens / 4));
    let budget = config.review.max_prompt_tokens.get().min(window.unwrap_or(u64::MAX));
    let mut with_tools = config.deliberation.enabled && model.can_call_tools();
    loop {
        scans.run_first(!with_tools);
        let toolbox =
            Toolbox::new(if with_tools { [scans.tools(), workspace.tools(None)].concat() } else { Vec::new() });
        let system = prompt::system(case, &toolbox);
        let question = prompt::question(&workspace.files, scans.findings_before_model(!with_tools));
        let tokens = estimate_tokens(system.len() + question.len()) + deliberation::declaration_tokens(&toolbox);
        if tokens > budget {
            let problem =
                Problem::new(Reason::PartialCoverage, say!(locale, "too-large", tokens = tokens, budget = budget));
            return Reading { outcome: Some(Outcome::failed(problem)), ..Reading::default() };
        }
        let terms = Terms {
            host,
            locale,
            limits: &config.deliberation,
            toolbox: &toolbox,
            ask: &|request| ledger.complete(model, request),
            speaker: model.name(),
            window,
            changed_lines: workspace.files.iter().map(|file| file.size().0 + file.size().1).sum(),
        };
        let mut conversation = Conversation::new(terms, system, question);
        let (outcome, advice) = match batch::consult(case, &mut conversation) {
            Err(Halt::Model(ModelError::ToolsUnsupported)) if with_tools => {
                with_tools = false;
                continue;
            }
            Err(halt) => (Outcome::failed(halt.into_problem(locale)), Advice::default()),
            Ok(mut opinion) => {
                identity::identify(&mut opinion.findings, workspace);
                (Outcome::Finished(opinion.findings), opinion.advice)
            }
        };
        let (offered, minutes) = (toolbox.names(), conversation.minutes);
        return Reading { outcome: Some(outcome), advice, offered, minutes, usage: UsageRecord::default() };
    }
}
