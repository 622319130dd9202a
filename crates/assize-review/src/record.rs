//! Writing down what a review did and decided.

use assize_change::shown_path;
use assize_conversation::{ModelClient, UsedFallback};
use assize_core::audit::{Audit, ChangeKind, ChangeRecord, Deliberation, LimitsRecord};
use assize_core::council::Council;
use assize_core::finding::Detail;
use assize_core::gate::{Rules, Ruling, Verdict};
use assize_core::overrule::Waiver;
use assize_core::replay::Replay;
use assize_core::text::clip;
use assize_core::{Reason, Redacted, say};

use crate::checks::{Decided, ScanRun};
use crate::input::Input;
use crate::memory::{Joined, Recall};
use crate::reading::Reading;
use crate::reviewer::Reviewer;

const MAX_LISTED_BYTES: usize = 400;

/// A finished review.
#[derive(Clone, Debug)]
pub struct Report {
    pub verdict: Verdict,
    pub audit: Audit,
}

impl Report {
    pub(crate) fn of(Decided { ruling, coverage, checked_by }: Decided, rules: &Rules) -> Self {
        Self { verdict: ruling.verdict, audit: Audit { checked_by, ..Audit::of(ruling, rules, coverage) } }
    }
}

/// Whether a review failed only for reasons that no edit of the change would remove.
pub fn is_outage(audit: &Audit) -> bool {
    use Reason::*;
    let is_external = |reason: &Reason| {
        matches!(
            reason,
            ModelUnavailable | ProviderFailure | CostLimit | Timeout | PromptTruncated | NoQuorum | NoContrarian
        ) || matches!(reason, SastUnavailable | SastTimeout | ScannerUnavailable | ScannerTimeout)
    };
    // What the model did not read is then only the outage's doing.
    let is_explained = |reason: &Reason| is_external(reason) || *reason == PartialCoverage;
    let reasons = &audit.gate.reasons;
    audit.gate.exit_code == 1 && reasons.iter().any(is_external) && reasons.iter().all(is_explained)
}

pub(crate) fn write(
    input: &Input,
    decided: Decided,
    reading: Reading,
    reviewer: &Reviewer<'_>,
    council: Option<Council>,
    (recall, joined): (&Recall<'_>, &Joined<'_>),
) -> Report {
    let Ruling { waivers, findings, .. } = &decided.ruling;
    let is_spent =
        |waiver: &Waiver| waivers.iter().any(|used| used.target == waiver.target) || recall.has_waiver(waiver);
    for unused in input.waivers.iter().filter(|waiver| !is_spent(waiver)) {
        input.note(input.why_unused(unused, findings));
    }
    for ScanRun { skipped_rules, record, .. } in input.scans.done().filter(|run| !run.skipped_rules.is_empty()) {
        let rules = Vec::from_iter(skipped_rules.iter().map(String::as_str)).join(", ");
        let (name, count, rules) = (record.name.as_str(), skipped_rules.len(), clip(&rules, MAX_LISTED_BYTES));
        input.note(say!(input.locale(), "rules-skipped", name = name, count = count, rules = rules.as_ref()));
    }
    let mut report = Report::of(decided, &input.rules());
    report.audit = Audit {
        language: input.locale(),
        change: change(input),
        config: input.setup.loaded.record.clone(),
        scans: input.scans.done().map(|run| run.record.clone()).collect(),
        deliberation: deliberation(input, &reading),
        replay: (!input.is_whole).then(|| replay(input, reviewer, reading.breach().is_some())),
        pack: reading.pack,
        batches: reading.batches,
        advice: reading.advice,
        council,
        ..report.audit
    };
    let detailed = joined.cases.iter().filter(|case| case.detail != Detail::default());
    report.audit.details = detailed.map(|case| (case.finding.fingerprint.clone(), case.detail.clone())).collect();
    report.audit.merging = input.merging.map(|id| id.to_string());
    report.audit.policy_matches = input.setup.loaded.policy.iter().flat_map(|policy| policy.matches.clone()).collect();
    report.audit.whole_files = input.is_whole;
    if !input.is_whole {
        recall.write(joined, &mut report.audit);
    }
    if let Reviewer::Model(models) = reviewer {
        report.audit.verifier = models.own_verifier.as_ref().map(|speaker| speaker.facts.clone());
        for UsedFallback { model, note } in models.speakers().flat_map(ModelClient::used_fallbacks) {
            if !report.audit.fallbacks.contains(&model) {
                report.audit.fallbacks.push(model);
                input.note(note);
            }
        }
    }
    if !assize_core::record::can_be_opened(&report.audit) {
        report.audit.replay = None;
        input.note(say!(input.locale(), "replay-left-out"));
    }
    if let Some(replay) = &mut report.audit.replay {
        replay.hid_known_secrets = assize_secrets::known::was_used();
    }
    report.audit.notes = input.notes().iter().map(|note| Redacted::new(note)).collect();
    report
}

/// What it takes to repeat the review. After a breach, that is without the model's words.
fn replay(input: &Input, reviewer: &Reviewer<'_>, is_breached: bool) -> Replay {
    let scan = |run: &ScanRun| {
        let mut outcome = run.outcome.clone();
        outcome.findings_mut().iter_mut().for_each(|finding| finding.file = shown_path(&finding.file));
        (run.record.name.clone(), outcome)
    };
    let mut replay = Replay {
        trusted: input.change.trusted.map(|id| id.to_string()),
        config: input.setup.loaded.operators_text.as_deref().map(Redacted::new),
        patch: (!input.is_committed()).then(|| input.workspace.to_patch()),
        background: if matches!(reviewer, Reviewer::Model(_)) { input.told() } else { input.background.clone() },
        scans: input.scans.done().map(scan).collect(),
        ..Replay::default()
    };
    match reviewer {
        Reviewer::Model(models) => {
            replay.model = Some(models.reviewer.facts.clone());
            replay.transcripts = models.speakers().flat_map(|speaker| speaker.transcripts(is_breached)).collect();
        }
        Reviewer::Absent(missing) => replay.model_missing.clone_from(missing),
    }
    replay
}

fn deliberation(input: &Input, reading: &Reading) -> Deliberation {
    // One reason stands for all of the model's failures: a breach, if there is one.
    let failure = reading.breach().or(reading.problems.first()).map(|problem| problem.reason);
    let calls = reading.effort.calls.clone();
    let was_called = |tool: &String| calls.iter().any(|call| call.tool.as_str() == tool);
    let (requested, not_requested): (Vec<_>, Vec<_>) = reading.offered.iter().cloned().partition(was_called);
    let outcome = failure.map_or(if reading.batches.is_empty() { "skipped" } else { "answered" }, Reason::as_str);
    if !reading.offered.is_empty() {
        input.host.progress.log(&say!(
            input.locale(),
            "log-deliberation",
            offered = reading.offered.join(", "),
            requested = requested.join(", "),
            unrequested = not_requested.join(", "),
            rounds = reading.effort.rounds,
            outcome = outcome,
        ));
    }
    let limits = &input.config().deliberation;
    Deliberation {
        profiles: input.setup.guidance.profiles.iter().map(|profile| profile.name.clone()).collect(),
        offered: reading.offered.clone(),
        requested,
        not_requested,
        rounds: reading.effort.rounds,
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

pub(crate) fn change(input: &Input) -> ChangeRecord {
    let (change, (added_lines, removed_lines)) = (&input.change, input.workspace.size());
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
        base_ref: change.base_ref.as_deref().map(shown_path),
        files: input.workspace.count(),
        added_lines,
        removed_lines,
    }
}
