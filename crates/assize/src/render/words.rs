//! What the terminal and Markdown views both say, as plain text.

use std::collections::BTreeMap;

use assize_core::audit::{Audit, ChangeKind, UsageRecord};
use assize_core::coverage::{Check, Skip, Skipped};
use assize_core::gate::Decision;
use assize_core::{Locale, Redacted, say};

const MAX_NAMED_PATHS: usize = 8;

/// A heading and its items.
pub type Section = (String, Vec<String>);

/// The verdict, in one line.
pub fn headline(audit: &Audit) -> String {
    let (locale, gate) = (audit.language, &audit.gate);
    let reasons = gate.reasons.iter().map(|reason| reason.as_str()).collect::<Vec<_>>().join(", ");
    let blocking = audit.findings.iter().filter(|finding| finding.blocking).count();
    let verdict = match gate.decision {
        Decision::Pass if audit.change.files == 0 => return say!(locale, "verdict-empty"),
        Decision::Pass if audit.findings.is_empty() => say!(locale, "verdict-clean"),
        Decision::Pass => say!(locale, "verdict-pass", count = audit.findings.len()),
        Decision::Waived => say!(locale, "verdict-waived", count = gate.waivers.len()),
        Decision::Blocked => say!(locale, "verdict-blocked", count = blocking),
        Decision::Inconclusive if gate.exit_code == 0 => say!(locale, "verdict-tolerated", reasons = reasons),
        Decision::Inconclusive => say!(locale, "verdict-inconclusive", reasons = reasons),
    };
    if audit.usage.scripted {
        format!("{verdict} {}", say!(locale, "verdict-scripted"))
    } else if audit.usage.model.is_empty() && audit.deliberation.outcome == "skipped" {
        format!("{verdict} {}", say!(locale, "verdict-scanners-only"))
    } else if !audit.fallbacks.is_empty() {
        format!("{verdict} {}", say!(locale, "verdict-fallback", models = audit.fallbacks.join(", ")))
    } else {
        verdict
    }
}

/// Keeps a script that looks for the words of a clean pass from finding them in a model's prose or in quoted code.
pub fn without_clean_claim(text: &str) -> String {
    let claims = Locale::ALL.iter().map(|locale| say!(*locale, "no-issues").trim_end_matches('.').to_owned());
    claims.fold(text.to_owned(), |text, claim| text.replace(&claim, &claim.replace(' ', "\u{a0}")))
}

/// Which change was reviewed, and its size.
pub fn change(audit: &Audit) -> Option<String> {
    let (locale, change) = (audit.language, &audit.change);
    let short = |id: &Option<String>| id.as_deref().unwrap_or_default().chars().take(8).collect::<String>();
    let base = change.base_ref.clone().unwrap_or_else(|| short(&change.base));
    let what = match change.kind {
        _ if audit.whole_files => say!(locale, "change-whole-files"),
        ChangeKind::Range if change.head.is_none() => return None,
        ChangeKind::Range => say!(locale, "change-range", head = short(&change.head), base = base),
        ChangeKind::Commit => say!(locale, "change-commit", head = short(&change.head)),
        ChangeKind::Staged => say!(locale, "change-staged"),
        ChangeKind::Uncommitted if change.base == change.head => say!(locale, "change-uncommitted"),
        ChangeKind::Uncommitted => say!(locale, "change-branch-and-uncommitted", base = base),
        ChangeKind::Patch => say!(locale, "change-patch"),
    };
    let files = say!(locale, "files", count = change.files);
    Some(format!("{what} · {files}, +{} -{}", change.added_lines, change.removed_lines))
}

/// All that had to be checked and was not.
pub fn unchecked(audit: &Audit) -> Section {
    let locale = audit.language;
    let problems = audit.problems.iter().map(|problem| format!("{}: {}", problem.reason, problem.detail));
    let paths = by_reason(&audit.coverage.unreviewed).into_iter().map(|(reason, paths)| {
        let paths = name_some(&paths, locale);
        match reason.parse() {
            Ok(
                skip @ (Skip::Binary
                | Skip::TooLarge
                | Skip::LfsPointer
                | Skip::SecretCode
                | Skip::LinkedCode
                | Skip::Encoding),
            ) => {
                say!(locale, &format!("unreviewed-{}", skip.as_str().replace('_', "-")), paths = paths)
            }
            _ => say!(locale, "unreviewed", paths = paths, reason = reason),
        }
    });
    let is_opaque =
        |path: &Skipped| matches!(path.reason.parse(), Ok(Skip::Binary | Skip::LfsPointer | Skip::TooLarge));
    let is_up_to_a_policy = audit.config.policy.is_some() && audit.coverage.unreviewed.iter().any(is_opaque);
    let whose = is_up_to_a_policy.then(|| say!(locale, "unreviewed-under-policy"));
    (say!(locale, "heading-unchecked"), problems.chain(paths).chain(whose).collect())
}

/// The model's remarks, each kind under its heading.
pub fn advice(audit: &Audit) -> Vec<Section> {
    let (locale, advice) = (audit.language, &audit.advice);
    let plain = |items: &[Redacted]| items.iter().filter(|item| !item.is_empty()).map(Redacted::to_string).collect();
    let suggestions = advice.suggestions.iter().map(|suggestion| match suggestion.description.is_empty() {
        true => suggestion.title.to_string(),
        false => format!("{}: {}", suggestion.title, suggestion.description),
    });
    vec![
        (say!(locale, "heading-summary"), plain(std::slice::from_ref(&advice.summary))),
        (say!(locale, "heading-suggestions"), suggestions.collect()),
        (say!(locale, "heading-test-plan"), plain(&advice.test_plan)),
        (say!(locale, "heading-ci"), plain(&advice.ci_analysis)),
        (say!(locale, "heading-limitations"), plain(&advice.limitations)),
    ]
}

/// What was checked, by whom and at what cost, as labelled rows.
pub fn facts(audit: &Audit) -> Vec<(String, String)> {
    let locale = audit.language;
    let mut rows = Vec::new();
    let got_only_secrets =
        |path: &&str| audit.checked_by.get(*path).is_some_and(|checks| *checks == [Check::Secrets.as_str()]);
    let (barely, reviewed): (Vec<_>, Vec<_>) =
        audit.coverage.reviewed.iter().map(String::as_str).partition(got_only_secrets);
    for (label, paths) in [("row-reviewed", reviewed), ("row-secrets-only", barely)] {
        rows.extend((!paths.is_empty()).then(|| (say!(locale, label), name_some(&paths, locale))));
    }
    for (reason, paths) in by_reason(&audit.coverage.ignored) {
        let label = match reason.parse() {
            Ok(Skip::Lockfile | Skip::SecretFile | Skip::SecretCode | Skip::ScanOnly) => "row-scanned-only",
            Ok(Skip::Sampled) => "row-sampled",
            _ => "row-ignored",
        };
        let why = if label == "row-sampled" { say!(locale, "sampled") } else { reason.to_owned() };
        rows.push((say!(locale, label), format!("{} ({why})", name_some(&paths, locale))));
    }
    let scans = audit.scans.iter().map(|scan| match scan.reason {
        Some(reason) => format!("{} ({reason})", scan.name),
        None => scan.name.clone(),
    });
    let unasked = audit.deliberation.not_requested.iter().filter_map(|tool| tool.strip_prefix("scanner_"));
    let scans: Vec<String> = scans.chain(unasked.map(|name| say!(locale, "scanner-unasked", name = name))).collect();
    rows.extend((!scans.is_empty()).then(|| (say!(locale, "row-scanners"), scans.join(", "))));
    for scan in &audit.scans {
        for (reason, paths) in by_reason(&scan.excluded) {
            rows.push((
                say!(locale, "row-excluded"),
                format!("{}: {} ({reason})", scan.name, name_some(&paths, locale)),
            ));
        }
    }
    if let Some(policy) = &audit.config.policy {
        let name = audit.subject.as_ref().and_then(|subject| subject.repository.as_deref());
        let name = name.map(|name| say!(locale, "policy-for", repository = name));
        let parts = [std::slice::from_ref(&policy.source), name.as_slice(), &audit.policy_matches].concat();
        rows.push((say!(locale, "row-policy"), parts.join(" · ")));
    }
    for waiver in &audit.gate.waivers {
        rows.push((say!(locale, "row-waived"), format!("{} · {} · {}", waiver.target, waiver.by, waiver.because)));
    }
    if !audit.usage.model.is_empty() {
        if !audit.deliberation.profiles.is_empty() {
            rows.push((say!(locale, "row-profiles"), audit.deliberation.profiles.join(", ")));
        }
        let rounds = audit.deliberation.rounds;
        let calls = audit.deliberation.calls.len();
        let mut effort = say!(locale, "model-effort", rounds = rounds, calls = calls);
        let batches = audit.batches.len();
        let cached = audit.batches.iter().filter(|batch| batch.cached).count();
        effort.extend((batches > 1).then(|| format!(" · {}", say!(locale, "model-batches", count = batches))));
        effort.extend((cached > 0).then(|| format!(" · {}", say!(locale, "model-cached", count = cached))));
        rows.push((say!(locale, "row-model"), format!("{} · {effort}", audit.usage.model)));
        rows.extend(audit.verifier.as_ref().map(|model| (say!(locale, "row-verifier"), model.name.clone())));
        rows.push((say!(locale, "row-tokens"), usage(&audit.usage, locale)));
        for share in &audit.usage_by_model {
            rows.push((say!(locale, "row-tokens"), format!("{}: {}", share.model, usage(share, locale))));
        }
    }
    rows.extend(super::earlier::facts(audit));
    rows
}

/// Tokens and cost.
pub fn usage(usage: &UsageRecord, locale: Locale) -> String {
    let tokens =
        say!(locale, "tokens", input = usage.input_tokens, cached = usage.cached_tokens, output = usage.output_tokens);
    format!("{tokens} · {}", cost(usage.cost_usd, locale))
}

pub fn cost(usd: Option<f64>, locale: Locale) -> String {
    usd.map_or_else(|| say!(locale, "cost-unknown"), |cost| format!("US${cost:.4}"))
}

pub fn by_reason(skipped: &[Skipped]) -> BTreeMap<&str, Vec<&str>> {
    let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    skipped.iter().for_each(|entry| groups.entry(&entry.reason).or_default().push(&entry.path));
    groups
}

pub fn name_some(paths: &[&str], locale: Locale) -> String {
    let named = paths[..paths.len().min(MAX_NAMED_PATHS)].join(", ").replace('\n', "\\n");
    match paths.len().saturating_sub(MAX_NAMED_PATHS) {
        0 => named,
        more => say!(locale, "and-more", paths = named, count = more),
    }
}
