//! Repeating a review from the repository and the recorded answers, and comparing the two records field by field.

use std::collections::{BTreeSet, HashMap};

use assize_core::audit::Audit;
use assize_core::{Finding, say};
use assize_review::{Interim, Reviewers};
use serde_json::{Value, json};

use super::result::Verification;
use super::subject::Subject;

/// These come from the clock, the price list or the operator's disk, or are compared in another way. `*` is each item.
const NOT_RECOMPUTED: [&str; 20] = [
    "subject/repository",
    "subject/pull_request",
    "subject/author",
    "subject/time",
    "findings",
    "notes",
    "gate/day",
    "config/sha256",
    "config/policy/source",
    "scans/*/duration_ms",
    "deliberation/calls/*/duration_ms",
    "usage/calls",
    "usage/cost_usd",
    "usage/scripted",
    "usage_by_model",
    "memory/branch",
    "memory/spent",
    "memory/waivers",
    "replay/transcripts/*/turns",
    "replay/hid_known_secrets",
];
/// A difference in one of these is named as a whole, not by its keys.
const WHOLE_FIELDS: [&str; 4] = ["policy_matches", "checked_by", "details", "memory"];
/// A conversation that failed, or whose words were withheld, cannot be played to its end.
const NOT_AFTER_A_FAILURE: [&str; 11] = [
    "batches/*/rounds",
    "batches/*/cached",
    "batches/*/spent_tokens",
    "batches/*/read_bytes",
    "deliberation/rounds",
    "deliberation/calls",
    "deliberation/requested",
    "deliberation/not_requested",
    "usage/input_tokens",
    "usage/cached_tokens",
    "usage/output_tokens",
];

pub(super) fn check(subject: &Subject<'_>, result: &mut Verification) {
    let (saved, again) = (subject.saved, repeat(subject));
    let has_failure =
        subject.recorded.transcripts.iter().any(|transcript| transcript.withheld || transcript.problem.is_some());
    let left_out = NOT_RECOMPUTED.into_iter().chain(NOT_AFTER_A_FAILURE.into_iter().filter(|_| has_failure));
    // The trees of uncommitted work hold files that the record does not.
    let has_trees = saved.subject.is_some() && subject.recorded.patch.is_none();
    let left_out = left_out.chain((!has_trees).then_some("subject"));
    let left_out: Vec<&str> = left_out.collect();
    let [stated, actual] = [saved, &again].map(|record| {
        let mut fields = json!(record);
        left_out.iter().for_each(|path| remove(&mut fields, path));
        fields
    });

    if saved.gate.reason != again.gate.reason || saved.gate.decision != again.gate.decision {
        let [stated, actual] = [&saved.gate, &again.gate].map(|gate| format!("{}: {}", gate.decision, gate.reason));
        result.differ(say!(result.language, "replay-gate", stated = stated, actual = actual));
    }
    result.findings_differ("replay-missing", unmatched(&again.findings, &saved.findings));
    result.findings_differ("replay-extra", unmatched(&saved.findings, &again.findings));
    if result.differences.is_empty() && saved.findings != again.findings {
        result.field_differs("findings");
    }
    differing("", &stated, &actual).iter().for_each(|field| result.field_differs(field));
    if saved.council.as_ref().is_some_and(|council| !council.misstated().is_empty()) {
        result.field_differs("council");
    }
}

/// Runs the review's pipeline again, with the recorded answers in the place of the models.
fn repeat(Subject { saved, recorded, loaded, .. }: &Subject<'_>) -> Audit {
    let reviewers = Reviewers::recorded(saved, recorded, &loaded.settings);
    assize_review::check(loaded, &reviewers, &Interim::default()).audit
}

/// Those of `these` that are not among `those`, field for field.
fn unmatched<'f>(these: &'f [Finding], those: &'f [Finding]) -> impl Iterator<Item = &'f Finding> {
    let known: HashMap<&str, &Finding> = those.iter().map(|finding| (finding.fingerprint.as_str(), finding)).collect();
    these.iter().filter(move |finding| known.get(finding.fingerprint.as_str()) != Some(finding))
}

fn remove(value: &mut Value, path: &str) {
    match path.split_once('/') {
        Some(("*", rest)) => value.as_array_mut().into_iter().flatten().for_each(|item| remove(item, rest)),
        Some((key, rest)) => value.get_mut(key).into_iter().for_each(|field| remove(field, rest)),
        None => _ = value.as_object_mut().and_then(|fields| fields.shift_remove(path)),
    }
}

/// The names, two levels deep, of the fields in which two records differ.
fn differing(prefix: &str, stated: &Value, actual: &Value) -> Vec<String> {
    let keys = [stated, actual].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
    let mut found = Vec::new();
    for key in keys.collect::<BTreeSet<_>>().into_iter().filter(|key| stated[key] != actual[key]) {
        let has_fields = prefix.is_empty()
            && !WHOLE_FIELDS.contains(&key.as_str())
            && stated[key].is_object()
            && actual[key].is_object();
        match has_fields {
            true => found.extend(differing(&format!("{key}."), &stated[key], &actual[key])),
            false => found.push(format!("{prefix}{key}")),
        }
    }
    found
}
