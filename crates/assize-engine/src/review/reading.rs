//! Having the change read: scanners first, then the model if there is one.

use assize_core::audit::Advice;
use assize_core::text::estimate_tokens;
use assize_core::{Finding, Problem, Reason, say};
use assize_model::{Availability, Ledger, Model, ModelError};

use super::batch::{self, Opinion};
use super::{Case, evidence, identity, merge, prompt};
use crate::change::Fate;
use crate::deliberation::{self, Conversation, Halt, Minutes, Terms};
use crate::guidance::Named;
use crate::parallel;
use crate::tools::Toolbox;

/// The model's part in a review.
#[derive(Default)]
pub(super) struct Reading {
    /// One for each conversation that failed; for the others, their findings together.
    pub(super) problems: Vec<Problem>,
    pub(super) findings: Vec<Finding>,
    pub(super) pack: String,
    pub(super) was_asked: bool,
    pub(super) advice: Advice,
    pub(super) offered: Vec<String>,
    pub(super) minutes: Minutes,
}

pub(super) fn read(case: &Case<'_>, availability: &Availability, ledger: &Ledger) -> Reading {
    let locale = case.config.review.language;
    let has_source = case.workspace.files.iter().any(|file| file.fate == Fate::Review);
    let missing = |detail| vec![Problem::new(Reason::ModelUnavailable, detail)];
    match availability {
        Availability::Ready(model) if has_source => ask(case, model.as_ref(), ledger),
        _ => {
            case.scans.run_first(true);
            let problems = match availability {
                Availability::Withheld(cause) if has_source => {
                    missing(say!(locale, "model-withheld", variable = cause.as_str()))
                }
                _ if has_source && case.config.review.require_model => missing(say!(locale, "model-required")),
                _ => Vec::new(),
            };
            let pack = evidence::pack(&case.workspace.files, case.scans.findings_before_model(true), u64::MAX);
            Reading { problems, pack: pack.map(|pack| pack.id).unwrap_or_default(), ..Reading::default() }
        }
    }
}

fn ask(case: &Case<'_>, model: &dyn Model, ledger: &Ledger) -> Reading {
    let Case { config, workspace, scans, guidance, .. } = case;
    let profiles: Vec<Option<&Named>> =
        if guidance.profiles.is_empty() { vec![None] } else { guidance.profiles.iter().map(Some).collect() };
    let mut with_tools = config.deliberation.enabled && model.can_call_tools() && guidance.profiles.is_empty();
    let (toolbox, passes) = loop {
        scans.run_first(!with_tools);
        let toolbox = Toolbox::new(if with_tools {
            [scans.tools(), workspace.tools(guidance.tool())].concat()
        } else {
            Vec::new()
        });
        let passes = parallel::map(&profiles, profiles.len(), |profile| pass(case, model, ledger, &toolbox, *profile));
        if !with_tools
            || !passes.iter().any(|(result, ..)| matches!(result, Err(Halt::Model(ModelError::ToolsUnsupported))))
        {
            break (toolbox, passes);
        }
        with_tools = false;
    };

    let mut reading = Reading { was_asked: true, offered: toolbox.names(), ..Reading::default() };
    let (mut findings, mut advice) = (Vec::new(), Vec::new());
    for (result, minutes, pack) in passes {
        reading.pack = pack;
        reading.minutes.rounds += minutes.rounds;
        reading.minutes.calls.extend(minutes.calls);
        match result {
            Ok(opinion) => (findings.extend(opinion.findings), advice.push(opinion.advice)).0,
            Err(halt) => reading.problems.push(halt.into_problem(config.review.language)),
        }
    }
    if reading.problems.iter().all(|problem| problem.reason.limit().is_none()) {
        (reading.findings, reading.advice) = (merge::findings(findings), merge::advice(advice));
        identity::identify(&mut reading.findings, workspace);
    }
    reading
}

fn pass(
    case: &Case<'_>,
    model: &dyn Model,
    ledger: &Ledger,
    toolbox: &Toolbox,
    profile: Option<&Named>,
) -> (Result<Opinion, Halt>, Minutes, String) {
    let Case { host, config, workspace, scans, .. } = case;
    let locale = config.review.language;
    let (window, budget) = (deliberation::window(model), deliberation::prompt_budget(config, Some(model)));
    let system = prompt::system(case, toolbox, profile, budget);
    let room = budget.saturating_sub(estimate_tokens(system.len()) + deliberation::declaration_tokens(toolbox));
    let Some(pack) = evidence::pack(&workspace.files, scans.findings_before_model(toolbox.specs().is_empty()), room)
    else {
        let problem = Problem::new(Reason::PartialCoverage, say!(locale, "too-large", budget = budget));
        return (Err(Halt::Problem(problem)), Minutes::default(), String::new());
    };
    let terms = Terms {
        host,
        locale,
        limits: &config.deliberation,
        toolbox,
        ask: &|request| ledger.complete(model, request),
        speaker: model.name(),
        window,
        changed_lines: workspace.files.iter().map(|file| file.size().0 + file.size().1).sum(),
    };
    let mut conversation = Conversation::new(terms, system, prompt::question(&pack));
    (batch::consult(case, &mut conversation), conversation.minutes, pack.id)
}
