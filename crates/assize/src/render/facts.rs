//! The table at the end of a review: which files were checked, by which scanners and models, and at what cost.

use assize_core::audit::Audit;
use assize_core::coverage::{Check, Skip};
use assize_core::say;

use super::earlier;
use super::wording::{Row, group_by_reason, list_paths, usage};

pub fn rows(audit: &Audit) -> Vec<Row> {
    let mut rows = reviewed_rows(audit);
    rows.extend(ignored_rows(audit));
    rows.extend(scanner_rows(audit));
    rows.extend(policy_row(audit));
    rows.extend(waiver_rows(audit));
    rows.extend(model_rows(audit));
    rows.extend(earlier::rows(audit));
    rows
}

/// Lists the reviewed files. Files that were only scanned for secrets get a row of their own.
fn reviewed_rows(audit: &Audit) -> Vec<Row> {
    let locale = audit.language;
    let had_only_secret_scan =
        |path: &&str| audit.checked_by.get(*path).is_some_and(|checks| *checks == [Check::Secrets.as_str()]);
    let (secrets_only, reviewed): (Vec<_>, Vec<_>) =
        audit.coverage.reviewed.iter().map(String::as_str).partition(had_only_secret_scan);
    let mut rows = Vec::new();
    for (label, paths) in [("row-reviewed", reviewed), ("row-secrets-only", secrets_only)] {
        if !paths.is_empty() {
            rows.push((say!(locale, label), list_paths(&paths, locale)));
        }
    }
    rows
}

/// Lists the files that were deliberately kept from the model, in whole or in part, with one row for each reason.
fn ignored_rows(audit: &Audit) -> Vec<Row> {
    let locale = audit.language;
    let mut rows = Vec::new();
    for (reason, paths) in group_by_reason(&audit.coverage.ignored) {
        let (label, explanation) = match reason.parse() {
            Ok(Skip::Lockfile | Skip::SecretFile | Skip::SecretCode | Skip::ScanOnly) => {
                ("row-scanned-only", reason.to_owned())
            }
            Ok(Skip::Sampled) => ("row-sampled", say!(locale, "sampled")),
            _ => ("row-ignored", reason.to_owned()),
        };
        rows.push((say!(locale, label), format!("{} ({explanation})", list_paths(&paths, locale))));
    }
    rows
}

/// Lists the scanners, including optional ones that the model did not ask for, and the files that each one left out.
fn scanner_rows(audit: &Audit) -> Vec<Row> {
    let locale = audit.language;
    let mut scanners = Vec::new();
    for scan in &audit.scans {
        scanners.push(match scan.reason {
            Some(reason) => format!("{} ({reason})", scan.name),
            None => scan.name.clone(),
        });
    }
    for name in audit.deliberation.not_requested.iter().filter_map(|tool| tool.strip_prefix("scanner_")) {
        scanners.push(say!(locale, "scanner-unasked", name = name));
    }

    let mut rows = Vec::new();
    if !scanners.is_empty() {
        rows.push((say!(locale, "row-scanners"), scanners.join(", ")));
    }
    for scan in &audit.scans {
        for (reason, paths) in group_by_reason(&scan.excluded) {
            let paths = list_paths(&paths, locale);
            rows.push((say!(locale, "row-excluded"), format!("{}: {paths} ({reason})", scan.name)));
        }
    }
    rows
}

/// Names the central policy, the repository that it was applied to, and the policy's entries that matched.
fn policy_row(audit: &Audit) -> Option<Row> {
    let locale = audit.language;
    let policy = audit.config.policy.as_ref()?;
    let mut parts = vec![policy.source.clone()];
    if let Some(repository) = audit.subject.as_ref().and_then(|subject| subject.repository.as_deref()) {
        parts.push(say!(locale, "policy-for", repository = repository));
    }
    parts.extend_from_slice(&audit.policy_matches);
    Some((say!(locale, "row-policy"), parts.join(" · ")))
}

fn waiver_rows(audit: &Audit) -> impl Iterator<Item = Row> {
    audit.gate.waivers.iter().map(|waiver| {
        (say!(audit.language, "row-waived"), format!("{} · {} · {}", waiver.target, waiver.by, waiver.because))
    })
}

/// Lists the profiles, the models and their usage. A review without a model has none of these rows.
fn model_rows(audit: &Audit) -> Vec<Row> {
    let locale = audit.language;
    let mut rows = Vec::new();
    if audit.usage.model.is_empty() {
        return rows;
    }
    if !audit.deliberation.profiles.is_empty() {
        rows.push((say!(locale, "row-profiles"), audit.deliberation.profiles.join(", ")));
    }
    rows.push((say!(locale, "row-model"), model_activity(audit)));
    if let Some(verifier) = &audit.verifier {
        rows.push((say!(locale, "row-verifier"), verifier.name.clone()));
    }
    rows.push((say!(locale, "row-tokens"), usage(&audit.usage, locale)));
    for model_usage in &audit.usage_by_model {
        rows.push((say!(locale, "row-tokens"), format!("{}: {}", model_usage.model, usage(model_usage, locale))));
    }
    rows
}

/// Names the model, and counts its rounds, tool calls, batches and cached answers.
fn model_activity(audit: &Audit) -> String {
    let locale = audit.language;
    let deliberation = &audit.deliberation;
    let mut parts = vec![
        audit.usage.model.clone(),
        say!(locale, "model-effort", rounds = deliberation.rounds, calls = deliberation.calls.len()),
    ];
    if audit.batches.len() > 1 {
        parts.push(say!(locale, "model-batches", count = audit.batches.len()));
    }
    let cached = audit.batches.iter().filter(|batch| batch.cached).count();
    if cached > 0 {
        parts.push(say!(locale, "model-cached", count = cached));
    }
    parts.join(" · ")
}
