//! Runs a review again from the repository and the recorded answers, and compares the two audits field by field.

use std::collections::{BTreeSet, HashMap};

use assize_core::audit::Audit;
use assize_core::{Finding, say};
use assize_review::{Interim, Reviewers};
use serde_json::{Value, json};

use super::reloaded::ReloadedReview;
use super::result::Verification;

/// The fields that the comparison skips. A `*` in a path stands for every item of a list.
///
/// They come from the clock, the price list or the operator's disk, or they are compared in another way.
const NOT_RECOMPUTED: [&str; 21] = [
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
    "replay/series",
    "replay/hid_known_secrets",
];
/// The fields whose differences are reported as a whole, rather than key by key.
const WHOLE_FIELDS: [&str; 4] = ["policy_matches", "checked_by", "details", "memory"];
/// The fields that are also skipped if a conversation failed or was withheld, because it cannot be replayed to its end.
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

pub(super) fn check(review: &ReloadedReview<'_>, result: &mut Verification) {
    let saved = review.audit;
    let replayed = replay(review);

    if saved.gate.reason != replayed.gate.reason || saved.gate.decision != replayed.gate.decision {
        let [stated, actual] = [&saved.gate, &replayed.gate].map(|gate| format!("{}: {}", gate.decision, gate.reason));
        result.add_difference(say!(result.language, "replay-gate", stated = stated, actual = actual));
    }
    result.add_differing_findings("replay-missing", findings_not_in(&replayed.findings, &saved.findings));
    result.add_differing_findings("replay-extra", findings_not_in(&saved.findings, &replayed.findings));
    if result.differences.is_empty() && saved.findings != replayed.findings {
        result.add_differing_field("findings");
    }

    let skipped = skipped_fields(review);
    for field in differing_fields("", &json_without(saved, &skipped), &json_without(&replayed, &skipped)) {
        result.add_differing_field(&field);
    }
    if saved.council.as_ref().is_some_and(|council| !council.misstated().is_empty()) {
        result.add_differing_field("council");
    }
}

/// Runs the review's pipeline again, with the recorded answers in place of the models.
fn replay(ReloadedReview { audit, recorded, loaded, .. }: &ReloadedReview<'_>) -> Audit {
    let reviewers = Reviewers::recorded(audit, recorded, &loaded.settings);
    assize_review::check(loaded, &reviewers, &Interim::default()).audit
}

/// Returns the `findings` that have no exact copy in `others`.
fn findings_not_in<'f>(findings: &'f [Finding], others: &'f [Finding]) -> impl Iterator<Item = &'f Finding> {
    let known: HashMap<&str, &Finding> = others.iter().map(|finding| (finding.fingerprint.as_str(), finding)).collect();
    findings.iter().filter(move |finding| known.get(finding.fingerprint.as_str()) != Some(finding))
}

/// Lists the paths of the fields that cannot be compared for this review.
fn skipped_fields(review: &ReloadedReview<'_>) -> Vec<&'static str> {
    let mut skipped = NOT_RECOMPUTED.to_vec();
    if review.recorded.transcripts.iter().any(|transcript| transcript.withheld || transcript.problem.is_some()) {
        skipped.extend(NOT_AFTER_A_FAILURE);
    }
    // The subject names git trees, and the trees of uncommitted work hold files that the record lacks.
    if review.audit.subject.is_none() || review.recorded.patch.is_some() {
        skipped.push("subject");
    }
    skipped
}

fn json_without(audit: &Audit, paths: &[&str]) -> Value {
    let mut json = json!(audit);
    for path in paths {
        remove(&mut json, path);
    }
    json
}

/// Removes the field at `path`, such as `scans/*/duration_ms`, if `value` has it.
fn remove(value: &mut Value, path: &str) {
    match (path.split_once('/'), value) {
        (Some(("*", rest)), Value::Array(items)) => {
            for item in items {
                remove(item, rest);
            }
        }
        (Some(("*", _)), _) => {}
        (Some((key, rest)), Value::Object(fields)) => {
            if let Some(field) = fields.get_mut(key) {
                remove(field, rest);
            }
        }
        (None, Value::Object(fields)) => {
            fields.shift_remove(path);
        }
        _ => {}
    }
}

/// Names the fields in which two records differ, at most two levels deep, such as `gate.reason`.
fn differing_fields(prefix: &str, stated: &Value, actual: &Value) -> Vec<String> {
    let objects = [stated, actual].into_iter().filter_map(Value::as_object);
    let keys: BTreeSet<&String> = objects.flat_map(|fields| fields.keys()).collect();
    let mut names = Vec::new();
    for key in keys {
        if stated[key] == actual[key] {
            continue;
        }
        let are_objects = stated[key].is_object() && actual[key].is_object();
        if prefix.is_empty() && are_objects && !WHOLE_FIELDS.contains(&key.as_str()) {
            names.extend(differing_fields(&format!("{key}."), &stated[key], &actual[key]));
        } else {
            names.push(format!("{prefix}{key}"));
        }
    }
    names
}
