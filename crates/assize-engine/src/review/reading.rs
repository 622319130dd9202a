//! Having the change read: scanners first, then the model, batch by batch.

use std::collections::BTreeMap;

use assize_core::audit::{Advice, BatchRecord};
use assize_core::{Finding, Problem, Reason, say};
use assize_model::ModelError;

use super::batches::{self, MIN_ROOM, Part};
use super::evidence::{self, Setting};
use super::opinion::{self, Opinion};
use super::plan::{self, Pass, Plan};
use super::reviewer::{Opening, Reviewer, Talk};
use super::{Case, identity, merge, prompt, verifier};
use crate::deliberation::{Halt, Minutes};
use crate::parallel;

/// A batch that a provider finds too long is halved at most this many times.
const MAX_HALVINGS: u32 = 5;

/// The model's part in a review.
#[derive(Default)]
pub(super) struct Reading {
    pub(super) problems: Vec<Problem>,
    pub(super) findings: Vec<Finding>,
    /// The paths that some conversation failed on or that none had room for, each with its reason.
    pub(super) unread: BTreeMap<String, &'static str>,
    pub(super) pack: String,
    pub(super) batches: Vec<BatchRecord>,
    pub(super) advice: Advice,
    pub(super) offered: Vec<String>,
    pub(super) minutes: Minutes,
}

impl Reading {
    pub(super) fn is_breached(&self) -> bool {
        self.problems.iter().any(|problem| problem.reason.limit().is_some())
    }

    fn leave_unread<'p>(&mut self, paths: impl IntoIterator<Item = &'p str>, reason: &'static str) {
        for path in paths {
            self.unread.entry(path.to_owned()).or_insert(reason);
        }
    }
}

/// With no model to ask, every scanner runs. `missing` says why that is not enough, if it is not.
pub(super) fn without_model(case: &Case<'_>, missing: Option<Problem>) -> Reading {
    case.scans.run_first(true);
    let scanned: Vec<&Finding> = case.scans.findings_before_model(true).collect();
    let parts = batches::parts(&case.workspace.files);
    let pack = evidence::pack(case, &parts, Setting { scanned: &scanned, with_context: false }, u64::MAX);
    let mut reading = Reading { pack: pack.map(|pack| pack.id).unwrap_or_default(), ..Reading::default() };
    if let Some(problem) = missing.filter(|_| !parts.is_empty()) {
        reading.leave_unread(parts.iter().map(|part| part.file.path()), problem.reason.as_str());
        reading.problems.push(problem);
    }
    reading
}

/// One conversation about one batch.
struct Heard {
    record: BatchRecord,
    talk: Talk<Opinion>,
}

pub(super) fn with_model(case: &Case<'_>, reviewer: &Reviewer<'_>) -> Reading {
    let locale = case.config.review.language;
    let mut with_tools = case.offers_tools(reviewer.facts.can_call_tools);
    let (plan, heard) = loop {
        let plan = Plan::new(case, reviewer.facts.window, with_tools);
        let jobs: Vec<_> =
            (1..).zip(&plan.batches).flat_map(|batch| plan.passes.iter().map(move |pass| (batch, pass))).collect();
        let heard = parallel::map(&jobs, case.config.review.concurrency.get() as usize, |((number, parts), pass)| {
            hear(case, reviewer, &plan, pass, &number.to_string(), parts, plan.tokens)
        });
        let heard: Vec<Heard> = heard.into_iter().flatten().collect();
        if !with_tools
            || !heard.iter().any(|heard| matches!(heard.talk.result, Err(Halt::Model(ModelError::ToolsUnsupported))))
        {
            break (plan, heard);
        }
        with_tools = false;
    };

    let mut packs: Vec<&str> = heard.iter().map(|heard| heard.record.pack.as_str()).collect();
    packs.dedup();
    let mut reading = Reading { pack: plan::joint_id(&packs), offered: plan.toolbox.names(), ..Reading::default() };
    let (mut findings, mut advice) = (Vec::new(), Vec::new());
    for Heard { mut record, talk } in heard {
        match talk.result {
            Ok(opinion) => {
                findings.extend(opinion.findings);
                advice.push(opinion.advice);
            }
            Err(halt) => {
                let problem = halt.into_problem(locale);
                record.outcome = problem.reason.to_string();
                reading.leave_unread(record.files.iter().map(String::as_str), problem.reason.as_str());
                reading.problems.push(problem);
            }
        }
        reading.minutes.rounds += talk.minutes.rounds;
        reading.minutes.calls.extend(talk.minutes.calls);
        reading.batches.push(record);
    }
    let (left_over, reason) = &plan.left_over;
    if !left_over.is_empty() {
        reading.leave_unread(left_over.iter().map(|part| part.file.path()), reason);
        let detail = say!(locale, &format!("beyond-{reason}"), most = case.config.review.max_batches.get());
        reading.problems.push(Problem::new(Reason::PartialCoverage, detail));
    }
    if let Some(breach) = reading.problems.iter().map(|problem| problem.reason).find(|reason| reason.limit().is_some())
    {
        // What the model found in the other batches is dropped with its prose, so they were not reviewed either.
        reading.leave_unread(plan.batches.iter().flatten().map(|part| part.file.path()), breach.as_str());
    } else {
        (reading.findings, reading.advice) = (merge::findings(findings), merge::advice(advice));
        identity::identify(&mut reading.findings, &case.workspace);
        verifier::verify(case, reviewer, &mut reading.findings);
    }
    reading
}

/// Has one batch read: in one conversation or, if the provider finds that too long, in several.
fn hear(
    case: &Case<'_>,
    reviewer: &Reviewer<'_>,
    plan: &Plan<'_>,
    pass: &Pass,
    id: &str,
    parts: &[Part<'_>],
    tokens: u64,
) -> Vec<Heard> {
    let files = evidence::files_of(parts).iter().map(|file| file.path().to_owned()).collect();
    let mut record = BatchRecord {
        id: id.to_owned(),
        profile: pass.profile.clone(),
        files,
        outcome: "answered".to_owned(),
        ..BatchRecord::default()
    };
    let Some(pack) = plan.pack(parts, tokens) else {
        let problem =
            Problem::new(Reason::PartialCoverage, say!(case.config.review.language, "beyond-prompt_too_small"));
        return vec![Heard {
            record,
            talk: Talk { result: Err(Halt::Problem(problem)), minutes: Minutes::default(), was_cached: false },
        }];
    };
    let way = pass.profile.as_deref().unwrap_or(if plan.toolbox.specs().is_empty() { "plain" } else { "tools" });
    let opening = Opening {
        id: format!("batch {id} ({way})"),
        toolbox: &plan.toolbox,
        system: pass.system.clone(),
        question: prompt::question(&pack),
    };
    let used = pack.estimated_tokens;
    record.pack = pack.id;
    drop(pack.layers);
    let mut talk = reviewer.talk(case, &opening, |conversation| opinion::consult(case, conversation));

    let room = plan::room_in(used / 2);
    if matches!(talk.result, Err(Halt::Model(ModelError::ContextTooLong(_))))
        && room >= MIN_ROOM
        && (id.matches('.').count() as u32) < MAX_HALVINGS
    {
        case.host.progress.log(&say!(case.config.review.language, "log-split", batch = id));
        let halves = (1..).zip(batches::group(parts.to_vec(), room, 0));
        return halves
            .flat_map(|(number, half)| hear(case, reviewer, plan, pass, &format!("{id}.{number}"), &half, used / 2 + 1))
            .collect();
    }
    for call in &mut talk.minutes.calls {
        (call.batch, call.profile) = (Some(id.to_owned()), pass.profile.clone());
    }
    (record.spent_tokens, record.read_bytes) = (talk.minutes.spent_tokens, talk.minutes.read_bytes);
    (record.rounds, record.cached) = (talk.minutes.rounds, talk.was_cached);
    vec![Heard { record, talk }]
}
