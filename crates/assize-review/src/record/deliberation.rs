//! The part of the record that says which tools the model was offered, and what it did with them.

use assize_core::audit::{Deliberation, LimitsRecord};
use assize_core::usage::CallRecord;
use assize_core::{Reason, say};

use crate::ask::Answers;
use crate::load::Settings;

/// Sums up all conversations, and writes one line about them to the log.
pub(super) fn write(answers: &Answers<'_>, verifier_calls: Vec<CallRecord>, settings: &Settings) -> Deliberation {
    let batches = &answers.batches;
    let calls: Vec<CallRecord> = batches.iter().flat_map(|batch| batch.calls.clone()).chain(verifier_calls).collect();
    let rounds: u32 = batches.iter().map(|batch| batch.record.rounds).sum();
    let with_tools = batches.iter().find(|batch| !batch.offered_tools.is_empty());
    let offered = with_tools.map(|batch| batch.offered_tools.clone()).unwrap_or_default();
    let (requested, not_requested): (Vec<String>, Vec<String>) =
        offered.iter().cloned().partition(|tool| calls.iter().any(|call| call.tool.as_str() == tool));

    // One reason stands for all of the model's failures: a breach if there is one, else the first.
    let failure = answers.breach().or(answers.problems().next()).map(|problem| problem.reason);
    let outcome = match failure {
        Some(reason) => reason.as_str(),
        None if batches.is_empty() => "skipped",
        None => "answered",
    };
    if !offered.is_empty() {
        settings.host.progress.log(&say!(
            settings.locale(),
            "log-deliberation",
            offered = offered.join(", "),
            requested = requested.join(", "),
            unrequested = not_requested.join(", "),
            rounds = rounds,
            outcome = outcome,
        ));
    }

    let limits = &settings.config().deliberation;
    Deliberation {
        profiles: settings.setup.guidance.profiles.iter().map(|profile| profile.name.clone()).collect(),
        offered,
        requested,
        not_requested,
        rounds,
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
