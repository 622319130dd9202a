//! Stage 8: writes down what the review did and decided. The record is built here once, and nothing changes it later.

mod deliberation;
mod memory;
mod remembered;
mod replay;
mod subject;

use std::collections::BTreeMap;

use assize_core::audit::Audit;
use assize_core::finding::Detail;
use assize_core::gate::{Ruling, Verdict};
use assize_core::proof::TestOutcome;
use assize_core::record::can_be_opened;
use assize_core::say;
use assize_core::text::{clip, printable_line};
use memory::MemoryWriter;
pub(crate) use subject::SubjectLookup;

use crate::ask::Answers;
use crate::confirm::{BoardResult, Confirmed, TriedTests};
use crate::decide::Decided;
use crate::findings::outdated_fingerprints;
use crate::load::{GateRules, Loaded};
use crate::memory::Carryover;
use crate::notes::Notes;
use crate::plan::Plan;
use crate::reconcile::Reconciled;
use crate::reviewers::Reviewers;
use crate::scan::ScanRun;

const MAX_DETAIL_BYTES: usize = 400;

/// A finished review.
#[derive(Clone, Debug)]
pub struct Report {
    /// The gate's own word, which gives the exit code. The record only states it.
    pub verdict: Verdict,
    pub audit: Audit,
}

/// What the earlier stages returned.
pub(crate) struct StageResults<'s, 'a> {
    pub(crate) scans: Vec<&'a ScanRun>,
    pub(crate) carryover: &'s Carryover<'a>,
    pub(crate) plan: Option<&'s Plan<'a>>,
    pub(crate) answers: Answers<'a>,
    pub(crate) confirmed: Confirmed<'a>,
    pub(crate) vote: Option<BoardResult>,
    pub(crate) decided: Decided,
}

pub(crate) fn record(
    results: StageResults<'_, '_>,
    loaded: &Loaded,
    reviewers: &Reviewers<'_>,
    subject: SubjectLookup,
) -> Report {
    let StageResults { scans, carryover, plan, answers, confirmed, vote, decided } = results;
    let Loaded { change, settings, gate, options, notes, .. } = loaded;
    let Confirmed { model, calls: verifier_calls, tests } = confirmed;

    warn_of_unused_waivers(&decided.ruling, gate, carryover, &scans, notes);
    warn_of_skipped_rules(&scans, gate, notes);
    warn_of_unfinished_tests(&tests, gate, notes);
    warn_of_outdated_tests(&tests, gate, notes);
    let deliberation = deliberation::write(&answers, verifier_calls, settings);
    let fallbacks = warn_of_fallbacks(reviewers, notes);
    let usage = reviewers.total_usage(&fallbacks);
    let subject = subject.finish();

    // A scan of whole files has no change to continue or to replay.
    let mut remembered = memory::Remembered::default();
    let mut replay = None;
    if !change.is_whole_files {
        let writer = MemoryWriter { carryover, change, gate, model: &model, answers: &answers, decided: &decided };
        let has_model_read = plan.is_some() && change.has_files_to_review();
        remembered = writer.write(has_model_read || options.since.is_some(), &scans, &usage);
        let background = plan.map_or(options.background.as_slice(), |plan| plan.prompts.background());
        let has_breach = answers.breach().is_some();
        replay = Some(replay::write(change, settings, background, &scans, tests, reviewers, has_breach));
    }

    let Decided { ruling, coverage, checked_by } = decided;
    let verdict = ruling.verdict;
    let config = &settings.setup.loaded;
    let mut audit = Audit {
        language: settings.locale(),
        subject: Some(subject),
        change: change.for_record(),
        whole_files: change.is_whole_files,
        merging: change.merging.map(|id| id.to_string()),
        config: config.record.clone(),
        policy_matches: config.policy.iter().flat_map(|policy| policy.matches.clone()).collect(),
        scans: scans.iter().map(|run| run.record.clone()).collect(),
        checked_by,
        pack: answers.pack_id,
        batches: answers.batches.into_iter().map(|batch| batch.record).collect(),
        deliberation,
        details: details(&model),
        advice: model.advice,
        verifier: reviewers.own_verifier.as_ref().map(|client| client.facts.clone()),
        council: vote.and_then(|vote| vote.council),
        fallbacks,
        usage,
        usage_by_model: reviewers.usage_by_model(),
        since: options.since.clone(),
        carried: remembered.carried,
        read_earlier: remembered.read_earlier,
        heard: remembered.answered_replies,
        memory: remembered.memory,
        replay,
        notes: notes.for_record(),
        ..Audit::of(ruling, &gate.without_waivers(), coverage)
    };
    // A record has to open again. The replay is most of a large one, and no output needs it.
    if !can_be_opened(&audit) {
        notes.add(say!(settings.locale(), "replay-left-out"));
        audit.replay = None;
        audit.notes = notes.for_record();
    }
    Report { verdict, audit }
}

fn details(model: &Reconciled<'_>) -> BTreeMap<String, Detail> {
    let detailed = model.tracked.iter().filter(|tracked| tracked.detail != Detail::default());
    detailed.map(|tracked| (tracked.finding.fingerprint.clone(), tracked.detail.clone())).collect()
}

fn warn_of_unused_waivers(
    ruling: &Ruling,
    gate: &GateRules,
    carryover: &Carryover<'_>,
    scans: &[&ScanRun],
    notes: &Notes,
) {
    let outdated = outdated_fingerprints(&ruling.findings, gate);
    for message in outdated.values() {
        notes.add(message.clone());
    }
    for waiver in gate.waivers.iter().filter(|waiver| !outdated.contains_key(&waiver.target)) {
        let is_used = ruling.waivers.iter().any(|used| used.target == waiver.target);
        // A waiver from an earlier review is expected to outlive its finding.
        if !is_used && !carryover.has_waiver(waiver) {
            notes.add(gate.why_unused(waiver, &ruling.findings, ScanRun::built_in_failure(scans)));
        }
    }
}

fn warn_of_skipped_rules(scans: &[&ScanRun], gate: &GateRules, notes: &Notes) {
    for run in scans.iter().filter(|run| !run.skipped_rules.is_empty()) {
        let rules: Vec<&str> = run.skipped_rules.iter().map(String::as_str).collect();
        let listed = clip(&rules.join(", "), MAX_DETAIL_BYTES).into_owned();
        notes.add(say!(
            gate.locale(),
            "rules-skipped",
            name = run.record.name.as_str(),
            count = rules.len(),
            rules = listed
        ));
    }
}

/// A test command that never works would otherwise go unnoticed, since its findings simply stay unproved.
fn warn_of_unfinished_tests(tests: &TriedTests, gate: &GateRules, notes: &Notes) {
    let first_runs = tests.values().filter_map(|tried| tried.last()?.latest_runs().first());
    for run in first_runs.filter(|run| run.outcome == TestOutcome::Unfinished) {
        let cause = printable_line(&clip(run.output.lines().last().unwrap_or_default(), MAX_DETAIL_BYTES));
        notes.add(say!(gate.locale(), "test-not-run", cause = cause));
    }
}

fn warn_of_outdated_tests(tests: &TriedTests, gate: &GateRules, notes: &Notes) {
    for proof in tests.values().flatten().filter(|proof| proof.is_outdated()) {
        notes.add(say!(gate.locale(), "test-outdated", path = proof.test.path.as_str()));
    }
}

/// Returns the names of the fallback models that were asked.
fn warn_of_fallbacks(reviewers: &Reviewers<'_>, notes: &Notes) -> Vec<String> {
    let mut names = Vec::new();
    for fallback in reviewers.clients().flat_map(|client| client.used_fallbacks()) {
        if !names.contains(&fallback.model) {
            names.push(fallback.model);
            notes.add(fallback.note);
        }
    }
    names
}
