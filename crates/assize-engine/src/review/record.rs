//! Putting the outcomes through the gate, and writing down what happened.

use assize_core::audit::{Audit, ChangeKind, ChangeRecord, ConfigRecord, Deliberation};
use assize_core::council::Council;
use assize_core::coverage::{Coverage, Skipped};
use assize_core::gate::{self, Outcome, Rules, Ruling};
use assize_core::{Locale, Problem, Reason, Redacted, say};

use super::reading::Reading;
use super::{Case, Report, hearing};
use crate::change::Fate;

impl Report {
    /// The report of a review that ran out of time, or crashed, before it had anything to say.
    pub fn aborted(reason: Reason) -> Self {
        let detail = say!(Locale::default(), if reason == Reason::Timeout { "out-of-time" } else { "crashed" });
        let problem = Problem::new(reason, detail);
        let (rules, coverage) = (Rules::default(), Coverage::default());
        let ruling = gate::decide(&rules, vec![Outcome::failed(problem)], &coverage);
        Self { verdict: ruling.verdict, audit: Audit::of(ruling, &rules, coverage) }
    }
}

fn rules(case: &Case<'_>) -> Rules {
    Rules {
        fail_on: case.config.gate.fail_on,
        inconclusive: case.config.gate.inconclusive.clone(),
        exceptions: case.config.exceptions.clone(),
        today: case.host.today,
        waivers: case.waivers.to_vec(),
    }
}

/// The reason that stands for all of the model's failures: a breach, if there is one.
fn failure(reading: &Reading) -> Option<Reason> {
    reading.problems.iter().map(|problem| problem.reason).max_by_key(|reason| reason.limit().is_some())
}

/// Puts every source's outcome through the gate.
pub(super) fn rule(case: &Case<'_>, reading: &Reading, council: Option<&Council>) -> Ruling {
    let mut outcomes: Vec<Outcome> = case.scans.done().map(|(outcome, _)| outcome.clone()).collect();
    outcomes.push(Outcome::Finished(reading.findings.clone()));
    outcomes.extend(reading.problems.iter().cloned().map(Outcome::failed));
    outcomes.extend(council.map(|council| hearing::outcome(case, council)));
    gate::decide(&rules(case), outcomes, &coverage(case, failure(reading)))
}

pub(super) fn conclude(
    case: &Case<'_>,
    reading: Reading,
    council: Option<Council>,
    config: ConfigRecord,
    notes: &[String],
) -> Report {
    let ruling = rule(case, &reading, council.as_ref());
    let (rules, coverage) = (rules(case), coverage(case, failure(&reading)));
    let deliberation = deliberation(case, &reading, failure(&reading));
    let scans = case.scans.done().map(|(_, record)| record.clone()).collect();
    let verdict = ruling.verdict;
    let mut notes = notes.to_vec();
    for unused in case.waivers.iter().filter(|waiver| !ruling.waivers.contains(waiver)) {
        notes.push(say!(case.config.review.language, "waiver-unused", target = unused.target.as_str()));
        notes.last().into_iter().for_each(|note| case.host.progress.warn(note));
    }
    let audit = Audit {
        language: case.config.review.language,
        change: change(case),
        pack: reading.pack,
        config,
        scans,
        deliberation,
        advice: reading.advice,
        council,
        notes: notes.iter().map(|note| Redacted::new(note)).collect(),
        ..Audit::of(ruling, &rules, coverage)
    };
    Report { verdict, audit }
}

fn coverage(case: &Case<'_>, failure: Option<Reason>) -> Coverage {
    let mut coverage = Coverage::default();
    for file in case.workspace.files.iter() {
        match (file.fate, failure) {
            (Fate::Review, None) => coverage.reviewed.push(file.path().to_owned()),
            (Fate::Review, Some(reason)) => coverage.unreviewed.push(Skipped::new(file.path(), reason)),
            (Fate::Unreviewed(why), _) => coverage.unreviewed.push(Skipped::new(file.path(), why)),
            (Fate::Ignored(why) | Fate::ScanOnly(why), _) => coverage.ignored.push(Skipped::new(file.path(), why)),
        }
    }
    coverage
}

fn deliberation(case: &Case<'_>, reading: &Reading, failure: Option<Reason>) -> Deliberation {
    let calls = reading.minutes.calls.clone();
    let was_called = |tool: &String| calls.iter().any(|call| call.tool.as_str() == tool);
    let (requested, not_requested): (Vec<_>, Vec<_>) = reading.offered.iter().cloned().partition(was_called);
    let outcome = failure.map_or(if reading.was_asked { "answered" } else { "skipped" }, Reason::as_str);
    if !reading.offered.is_empty() {
        case.host.progress.log(&say!(
            case.config.review.language,
            "log-deliberation",
            offered = reading.offered.join(", "),
            requested = requested.join(", "),
            unrequested = not_requested.join(", "),
            rounds = reading.minutes.rounds,
            outcome = outcome,
        ));
    }
    Deliberation {
        profiles: case.guidance.profiles.iter().map(|profile| profile.name.clone()).collect(),
        offered: reading.offered.clone(),
        requested,
        not_requested,
        rounds: reading.minutes.rounds,
        outcome: outcome.to_owned(),
        limit: failure.and_then(Reason::limit).map(str::to_owned),
        calls,
    }
}

fn change(case: &Case<'_>) -> ChangeRecord {
    let (change, files) = (&case.change, &case.workspace.files);
    ChangeRecord {
        kind: match change.kind {
            assize_git::ChangeKind::Range => ChangeKind::Range,
            assize_git::ChangeKind::Commit => ChangeKind::Commit,
            assize_git::ChangeKind::Staged => ChangeKind::Staged,
            assize_git::ChangeKind::Uncommitted => ChangeKind::Uncommitted,
            assize_git::ChangeKind::Patch => ChangeKind::Patch,
        },
        base: change.base.map(|id| id.to_string()),
        head: change.head.map(|id| id.to_string()),
        base_ref: change.base_ref.clone(),
        files: files.len(),
        added_lines: files.iter().map(|file| file.size().0).sum(),
        removed_lines: files.iter().map(|file| file.size().1).sum(),
    }
}
