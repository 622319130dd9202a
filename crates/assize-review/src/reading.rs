//! Having the change read: scanners first, then the model, batch by batch.

use assize_change::shown_path;
use assize_conversation::{ConversationResult, Effort, Failure, FirstPrompt, Lost, ModelClient};
use assize_core::audit::{Advice, BatchRecord};
use assize_core::finding::Detail;
use assize_core::{Finding, Problem, Reason, say};
use assize_system::parallel;

use crate::batches::{self, MIN_ROOM, Part};
use crate::checks::{Checklist, Unread};
use crate::input::Input;
use crate::memory::Recall;
use crate::opinion::{Opinion, Reviewing};
use crate::plan::{self, Pass, Plan};
use crate::{evidence, merge, places};

/// A batch that a provider finds too long is halved at most this many times.
const MAX_HALVINGS: usize = 5;

/// The model's part in a review, for the record. What counts in the gate is in the checklist.
#[derive(Default)]
pub(crate) struct Reading {
    pub(crate) problems: Vec<Problem>,
    pub(crate) pack: String,
    pub(crate) batches: Vec<BatchRecord>,
    pub(crate) advice: Advice,
    /// The model's findings, before any verifier has seen them.
    pub(crate) found: Vec<(Finding, Detail)>,
    pub(crate) offered: Vec<String>,
    pub(crate) effort: Effort,
}

impl Reading {
    pub(crate) fn breach(&self) -> Option<&Problem> {
        self.problems.iter().find(|problem| problem.reason.limit().is_some())
    }

    /// Notes a failure, and that it kept `paths` from being read.
    fn fail<'p>(&mut self, problem: Problem, paths: impl Iterator<Item = &'p str>, checklist: &mut Checklist<'_>) {
        paths.for_each(|path| checklist.not_read(path, Unread::Failed(problem.reason)));
        checklist.fail(problem.clone());
        self.problems.push(problem);
    }
}

/// With no model to ask, every scanner runs. `missing` says why that is not enough, if it is not.
pub(crate) fn without_model(input: &Input, missing: Option<&Problem>, checklist: &mut Checklist<'_>) -> Reading {
    input.scans.run_first(true);
    let mut reading = Reading { pack: evidence::seal_alone(input), ..Reading::default() };
    if let Some(problem) = missing.filter(|_| input.workspace.files_to_review().next().is_some()) {
        reading.fail(problem.clone(), input.workspace.files_to_review().map(|file| file.path()), checklist);
    }
    reading
}

/// One conversation about some parts of the change.
struct Heard<'i> {
    /// The number of the pass.
    pass: usize,
    parts: Vec<Part<'i>>,
    record: BatchRecord,
    talk: ConversationResult<Opinion>,
}

pub(crate) fn with_model<'i>(
    input: &'i Input,
    speaker: &ModelClient<'_>,
    recall: &'i Recall<'i>,
    checklist: &mut Checklist<'_>,
) -> Reading {
    let plan = Plan::new(input, recall, speaker.facts.window, speaker.facts.can_call_tools);
    for file in input.workspace.files_to_review().filter(|file| recall.was_read(file.path())) {
        plan.passes.iter().for_each(|pass| checklist.read(pass.number, file.path(), 0..file.diff().len()));
    }
    let jobs: Vec<_> =
        (1..).zip(&plan.batches).flat_map(|batch| plan.passes.iter().map(move |pass| (batch, pass))).collect();
    let heard = parallel::map(&jobs, input.config().review.concurrency.get() as usize, |((number, parts), pass)| {
        hear(input, speaker, pass, &number.to_string(), parts, u64::MAX)
    });
    let heard: Vec<Heard<'_>> = heard.into_iter().flatten().collect();

    let mut packs: Vec<&str> = heard.iter().map(|heard| heard.record.pack.as_str()).collect();
    packs.dedup();
    let mut reading = Reading { pack: plan::joint_id(&packs), ..Reading::default() };
    let opinions: Vec<Opinion> =
        heard.into_iter().filter_map(|heard| take_in(heard, input, &mut reading, checklist)).collect();

    if let Some((files, reason)) = &plan.left_over {
        files.iter().for_each(|file| checklist.not_read(file.path(), Unread::Skipped(*reason)));
        let detail = say!(input.locale(), &format!("beyond-{reason}"), most = input.config().review.max_batches.get());
        reading.fail(Problem::new(Reason::PartialCoverage, detail), std::iter::empty(), checklist);
    }
    if let Some(breach) = reading.breach() {
        // What the model found in the other batches is dropped with its prose, so they were not reviewed either.
        let read_now = input.workspace.files_to_review().filter(|file| !recall.was_read(file.path()));
        read_now.for_each(|file| checklist.not_read(file.path(), Unread::Failed(breach.reason)));
    } else {
        let (placed, advice): (Vec<_>, Vec<_>) =
            opinions.into_iter().map(|opinion| (opinion.placed, opinion.advice)).unzip();
        reading.found = places::settle(merge::findings(placed.concat()), input);
        reading.advice = merge::advice(advice);
    }
    reading
}

/// Enters one conversation in the checklist and the record, and gives its answer.
fn take_in(heard: Heard<'_>, input: &Input, reading: &mut Reading, checklist: &mut Checklist<'_>) -> Option<Opinion> {
    let Heard { pass, parts, mut record, talk } = heard;
    let failure = talk.failure.map(|failure| failure.into_problem(input.locale()));
    let withdrawal = talk.lost.map(|_| match &failure {
        Some(problem) if problem.reason == Reason::ModelParseFailure => problem.clone(),
        _ => Problem::new(Reason::ModelParseFailure, say!(input.locale(), "answer-withdrawn")),
    });
    // After a breach the record holds none of the model's words, so nothing may be derived from them.
    let withdrawal = withdrawal.filter(|_| failure.as_ref().is_none_or(|problem| problem.reason.limit().is_none()));
    if let Some(problem) = withdrawal.as_ref().filter(|_| talk.lost == Some(Lost::Objection)) {
        checklist.fail_firmly(problem.clone());
    }
    let problems: Vec<Problem> = failure.into_iter().chain(withdrawal).collect();
    if talk.answer.is_some() && problems.is_empty() {
        parts.iter().for_each(|part| checklist.read(pass, part.file.path(), part.bytes.clone()));
    }
    record.outcome = problems.first().map_or("answered", |problem| problem.reason.as_str()).to_owned();
    for problem in problems {
        reading.fail(problem, parts.iter().map(|part| part.file.path()), checklist);
    }

    reading.effort.rounds += talk.effort.rounds;
    reading.effort.calls.extend(talk.effort.calls);
    if reading.offered.is_empty() {
        reading.offered = talk.offered;
    }
    reading.batches.push(record);
    talk.answer
}

/// Has one batch read: in one conversation or, if that is too long, in several of at most `most_tokens` each.
fn hear<'i>(
    input: &'i Input,
    speaker: &ModelClient<'_>,
    pass: &Pass<'i>,
    id: &str,
    parts: &[Part<'i>],
    most_tokens: u64,
) -> Vec<Heard<'i>> {
    let (mut pack_id, mut used) = (String::new(), batches::tokens(parts));
    let mut talk =
        speaker.ask(input.setting(&speaker.facts.name), &Reviewing(input), pass.offers_tools, |with_tools| {
            let way = pass.way(with_tools);
            let pack =
                evidence::pack(input, parts, &way.scanned, way.tokens.min(most_tokens)).ok_or(Failure::NoRoom)?;
            let question = pass.question(&pack);
            pack_id = pack.id;
            used = pack.estimated_tokens;
            Ok(FirstPrompt {
                id: format!("batch {id} ({})", way.name),
                toolbox: way.toolbox.clone(),
                system: way.system(input, parts),
                question,
            })
        });

    // The halves start afresh, so an objection that was made before the split would be lost.
    let may_split = talk.lost.is_none() && talk.failure.as_ref().is_some_and(Failure::is_too_long);
    let room = plan::room_in(used / 2);
    if may_split && room >= MIN_ROOM && id.matches('.').count() < MAX_HALVINGS {
        input.host.progress.log(&say!(input.locale(), "log-split", batch = id));
        let halves = (1..).zip(batches::group(parts.to_vec(), room, 0));
        return halves
            .flat_map(|(number, half)| hear(input, speaker, pass, &format!("{id}.{number}"), &half, used / 2 + 1))
            .collect();
    }

    let placed = talk.answer.iter().flat_map(|opinion| &opinion.placed);
    input.model_findings().extend(placed.map(|placed| placed.finding.clone()));
    let profile = pass.profile.map(|profile| profile.name.clone());
    for call in &mut talk.effort.calls {
        call.batch = Some(id.to_owned());
        call.profile = profile.clone();
    }
    let record = BatchRecord {
        id: id.to_owned(),
        profile,
        pack: pack_id,
        files: batches::files_of(parts).iter().map(|file| shown_path(file.path())).collect(),
        outcome: String::new(),
        rounds: talk.effort.rounds,
        cached: talk.was_cached,
        spent_tokens: talk.effort.spent_tokens,
        read_bytes: talk.effort.read_bytes,
    };
    vec![Heard { pass: pass.number, parts: parts.to_vec(), record, talk }]
}
