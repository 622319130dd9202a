//! Checks an audit whose prompts cannot be rebuilt: its decision has to follow from the scans and answers
//! that it holds.

use std::collections::BTreeSet;

use assize_change::redacted_path;
use assize_config::BUILT_IN;
use assize_core::audit::{ConfigRecord, GateRecord};
use assize_core::finding::Status;
use assize_core::gate::{Checks, Outcome, Rules, Ruling};
use assize_core::{Finding, Reason, say};

use super::reloaded::ReloadedReview;
use super::result::Verification;
use super::{answers, coverage};

pub(super) fn check(review: &ReloadedReview<'_>, result: &mut Verification) {
    let audit = review.audit;
    let checks = [
        ("change", has_same_change(review)),
        ("config", has_same_config(review)),
        ("replay.transcripts", answers::agree_with_audit(review)),
        ("council", audit.council.as_ref().is_none_or(|council| council.misstated().is_empty())),
    ];
    for (field, is_consistent) in checks {
        if !is_consistent {
            result.add_differing_field(field);
        }
    }
    check_by_todays_rules(review, result);
    if audit.gate.exit_code == 0 && answers::has_dropped_objection(review) {
        result.add_doubt(say!(result.language, "rests-on-withdrawal"));
    }
    result.unrepeated.push(say!(result.language, "unrepeated-prompts", version = audit.version.as_str()));
}

/// Checks what depends on the release: which files and scanners were due, and how a policy is merged.
///
/// An earlier release may have had other rules for these, so a difference does not show its record to be wrong.
fn check_by_todays_rules(review: &ReloadedReview<'_>, result: &mut Verification) {
    let mut by_todays_rules = Verification::new(result.language, String::new());
    if !coverage::is_plausible(review) {
        by_todays_rules.add_differing_field("coverage");
    }
    if !coverage::has_every_required_scan(review) {
        by_todays_rules.add_differing_field("replay.scans");
    }
    let has_policy = review.audit.config.policy.is_some();
    check_decision(review, if has_policy { &mut by_todays_rules } else { result });

    for difference in by_todays_rules.differences {
        if review.is_of_earlier_release() {
            result.add_doubt(say!(result.language, "differs-today", difference = difference));
        } else {
            result.add_difference(difference);
        }
    }
}

fn has_same_change(review: &ReloadedReview<'_>) -> bool {
    let stated = &review.audit.change;
    let actual = &review.loaded.change;
    stated.base == actual.git.base.map(|id| id.to_string())
        && stated.head == actual.git.head.map(|id| id.to_string())
        && stated.files == actual.workspace.count()
}

fn has_same_config(review: &ReloadedReview<'_>) -> bool {
    let stated = &review.audit.config;
    let actual = &review.loaded.settings.setup.loaded.record;
    let policy_hash = |config: &ConfigRecord| config.policy.as_ref().map(|policy| policy.sha256.clone());
    stated.source == actual.source && policy_hash(stated) == policy_hash(actual)
}

/// Puts the recorded findings and failures through the gate again, and compares the ruling with the record.
fn check_decision(review: &ReloadedReview<'_>, result: &mut Verification) {
    let ReloadedReview { audit, recorded, loaded, .. } = review;
    let gate = &audit.gate;
    let outcomes = recorded_outcomes(review);
    let recorded_failure = recorded.scans.get(BUILT_IN).and_then(Outcome::problem).map(|problem| problem.reason);
    let built_in_failure = loaded.scanners.built_in_failure().or(recorded_failure);
    let waivers = loaded.gate.with_waivers(outcomes.iter().flat_map(Outcome::findings), built_in_failure).waivers;
    let rules = Rules { waivers, ..loaded.settings.config().gate_rules(loaded.settings.host.today) };
    let checks = Checks {
        outcomes,
        coverage: audit.coverage.clone(),
        intolerable: intolerable_reasons(gate),
        cut_short_by: None,
    };
    let ruling = assize_review::recount(&rules, checks);

    let decision = ruling.verdict.decision();
    if gate.decision != decision {
        let difference =
            say!(result.language, "replay-gate", stated = gate.decision.as_str(), actual = decision.as_str());
        result.add_difference(difference);
    } else if gate.fail_on != rules.fail_on || !states_ruling(gate, &ruling) {
        result.add_differing_field("gate");
    }
    result.add_differing_findings("replay-missing", findings_not_in(&ruling.findings, &audit.findings));
    result.add_differing_findings("replay-extra", findings_not_in(&audit.findings, &ruling.findings));
}

/// Whether the record has the ruling's exit code and reasons.
fn states_ruling(gate: &GateRecord, ruling: &Ruling) -> bool {
    let has_same_tolerance = match &gate.intolerable {
        Some(intolerable) => *intolerable == ruling.intolerable && gate.tolerated == ruling.tolerated,
        // Records before 0.1.3 have neither list.
        None => gate.tolerated.is_empty(),
    };
    gate.exit_code == ruling.verdict.exit_code() && gate.reasons == ruling.reasons && has_same_tolerance
}

/// Rebuilds the gate's input from the recorded scans, the model's findings, the failures and the board's vote.
fn recorded_outcomes(review: &ReloadedReview<'_>) -> Vec<Outcome> {
    let ReloadedReview { audit, recorded, loaded, .. } = review;
    let problems = recorded.scans.values().filter_map(Outcome::problem).chain(&audit.problems);
    let mut outcomes: Vec<Outcome> = problems.cloned().map(Outcome::failed).collect();

    let from_scanners = recorded.scans.values().flat_map(Outcome::findings);
    let from_model = audit.findings.iter().filter(|finding| finding.is_from_model());
    outcomes.push(Outcome::Finished(from_scanners.chain(from_model).map(before_the_gate).collect()));

    if let Some(council) = &audit.council {
        outcomes.push(assize_review::board_outcome(council, &loaded.change.workspace, loaded.settings.locale()));
    }
    outcomes
}

/// Resets a finding's status to what it was before the gate. Only a model's finding can be unverified or refuted then.
fn before_the_gate(finding: &Finding) -> Finding {
    let keeps_status = finding.is_from_model() && matches!(finding.status, Status::Unverified | Status::Refuted);
    let status = if keeps_status { finding.status } else { Status::Standing };
    Finding { status, ..finding.clone() }
}

/// Returns the reasons that the record calls intolerable. They can only make the gate stricter, so they are trusted.
fn intolerable_reasons(gate: &GateRecord) -> BTreeSet<Reason> {
    match &gate.intolerable {
        Some(reasons) => reasons.iter().copied().collect(),
        // Records before 0.1.3 have no such list. In them, only the exit code shows that something was not tolerated.
        None if gate.exit_code == 1 => gate.reasons.iter().copied().collect(),
        None => BTreeSet::new(),
    }
}

/// Returns the `findings` that `others` lacks, comparing only what identifies a finding and what the gate made of it.
fn findings_not_in<'f>(findings: &'f [Finding], others: &[Finding]) -> impl Iterator<Item = &'f Finding> {
    let key = |finding: &Finding| {
        let identity = (finding.fingerprint.clone(), finding.rule.clone());
        let content = (redacted_path(&finding.file), finding.line, finding.message.to_string());
        (identity, content, finding.severity, finding.status, finding.blocking)
    };
    let known: BTreeSet<_> = others.iter().map(key).collect();
    findings.iter().filter(move |finding| !known.contains(&key(finding)))
}
