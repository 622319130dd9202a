//! Putting the outcomes through the gate, and writing down what happened.

use assize_core::audit::{Audit, ChangeKind, ChangeRecord, Deliberation, LimitsRecord};
use assize_core::council::Council;
use assize_core::coverage::{Coverage, Skipped};
use assize_core::gate::{self, Outcome, Rules, Ruling};
use assize_core::replay::Replay;
use assize_core::{Locale, Problem, Reason, Redacted, say};

use super::reading::Reading;
use super::{Case, Report, hearing};
use crate::change::{Fate, FileChange};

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

/// Puts every source's outcome through the gate.
pub(super) fn rule(case: &Case<'_>, reading: &Reading, council: Option<&Council>) -> Ruling {
    let mut outcomes: Vec<Outcome> = case.scans.done().map(|(outcome, _)| outcome.clone()).collect();
    outcomes.push(Outcome::Finished(reading.findings.clone()));
    outcomes.extend(reading.problems.iter().cloned().map(Outcome::failed));
    outcomes.extend(council.map(|council| hearing::outcome(case, council)));
    gate::decide(&case.rules(), outcomes, &coverage(case, reading))
}

pub(super) fn conclude(case: &Case<'_>, reading: Reading, council: Option<Council>) -> Report {
    let ruling = rule(case, &reading, council.as_ref());
    let (verdict, coverage) = (ruling.verdict, coverage(case, &reading));
    let mut notes = case.notes.clone();
    for unused in case.waivers.iter().filter(|waiver| !ruling.waivers.contains(waiver)) {
        let note = say!(case.config.review.language, "waiver-unused", target = unused.target.as_str());
        case.host.progress.warn(&note);
        notes.push(note);
    }
    let audit = Audit {
        language: case.config.review.language,
        change: change(case),
        config: case.config_record.clone(),
        scans: case.scans.done().map(|(_, record)| record.clone()).collect(),
        deliberation: deliberation(case, &reading),
        pack: reading.pack,
        batches: reading.batches,
        advice: reading.advice,
        council,
        notes: notes.iter().map(|note| Redacted::new(note)).collect(),
        ..Audit::of(ruling, &case.rules(), coverage)
    };
    Report { verdict, audit }
}

/// What it takes to repeat the review, but for the model's part.
pub(super) fn replay(case: &Case<'_>) -> Replay {
    Replay {
        trusted: case.change.trusted.map(|id| id.to_string()),
        config: case.operators_config.clone(),
        patch: (!case.is_committed()).then(|| case.workspace.files.iter().map(FileChange::to_record).collect()),
        background: case.background.to_vec(),
        scans: case.scans.done().map(|(outcome, record)| (record.name.clone(), outcome.clone())).collect(),
        ..Replay::default()
    }
}

fn coverage(case: &Case<'_>, reading: &Reading) -> Coverage {
    let mut coverage = Coverage::default();
    for file in case.workspace.files.iter() {
        match (file.fate, reading.unread.get(file.path())) {
            (Fate::Review, None) => coverage.reviewed.push(file.path().to_owned()),
            (Fate::Review, Some(&why)) | (Fate::Unreviewed(why), _) => {
                coverage.unreviewed.push(Skipped::new(file.path(), why))
            }
            (Fate::Ignored(why) | Fate::ScanOnly(why), _) => coverage.ignored.push(Skipped::new(file.path(), why)),
        }
    }
    coverage
}

fn deliberation(case: &Case<'_>, reading: &Reading) -> Deliberation {
    // One reason stands for all of the model's failures: a breach, if there is one.
    let failure = reading.problems.iter().map(|problem| problem.reason).max_by_key(|reason| reason.limit().is_some());
    let calls = reading.minutes.calls.clone();
    let was_called = |tool: &String| calls.iter().any(|call| call.tool.as_str() == tool);
    let (requested, not_requested): (Vec<_>, Vec<_>) = reading.offered.iter().cloned().partition(was_called);
    let outcome = failure.map_or(if reading.batches.is_empty() { "skipped" } else { "answered" }, Reason::as_str);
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
    let limits = &case.config.deliberation;
    Deliberation {
        profiles: case.guidance.profiles.iter().map(|profile| profile.name.clone()).collect(),
        offered: reading.offered.clone(),
        requested,
        not_requested,
        rounds: reading.minutes.rounds,
        outcome: outcome.to_owned(),
        limit: failure.and_then(Reason::limit).map(str::to_owned),
        limits: Some(LimitsRecord {
            max_rounds: limits.max_rounds.get(),
            max_cost_tokens: limits.max_cost_tokens.get(),
            per_tool_timeout_seconds: limits.per_tool_timeout_seconds.get(),
            max_read_bytes: limits.max_read_bytes.get(),
        }),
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
