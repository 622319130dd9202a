//! The parts of a review that are about the whole change, as plain text: the verdict, the gaps and the model's advice.

use assize_core::audit::Audit;
use assize_core::coverage::{Skip, Skipped};
use assize_core::gate::Decision;
use assize_core::{Locale, Redacted, say};

use super::wording::{Section, group_by_reason, list_paths};

/// Returns the verdict in one line, such as "Blocked by 1 finding."
pub fn headline(audit: &Audit) -> String {
    let locale = audit.language;
    let gate = &audit.gate;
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
    match model_caveat(audit) {
        Some(caveat) => format!("{verdict} {caveat}"),
        None => verdict,
    }
}

/// Returns a warning if the configured model did not do the review: a script, the scanners alone or a fallback did.
fn model_caveat(audit: &Audit) -> Option<String> {
    let locale = audit.language;
    if audit.usage.scripted {
        Some(say!(locale, "verdict-scripted"))
    } else if audit.usage.model.is_empty() && audit.deliberation.outcome == "skipped" {
        Some(say!(locale, "verdict-scanners-only"))
    } else if !audit.fallbacks.is_empty() {
        Some(say!(locale, "verdict-fallback", models = audit.fallbacks.join(", ")))
    } else {
        None
    }
}

/// Lists everything that had to be checked and was not: the review's problems, and the files that it did not read.
pub fn unchecked(audit: &Audit) -> Section {
    let locale = audit.language;
    let unreviewed = &audit.coverage.unreviewed;
    let mut items: Vec<String> =
        audit.problems.iter().map(|problem| format!("{}: {}", problem.reason, problem.detail)).collect();
    for (reason, paths) in group_by_reason(unreviewed) {
        items.push(unreviewed_files(reason, &paths, locale));
    }
    if audit.config.policy.is_some() && unreviewed.iter().any(is_unreadable) {
        items.push(say!(locale, "unreviewed-under-policy"));
    }
    (say!(locale, "heading-unchecked"), items)
}

/// Says why `paths` were not reviewed. Some reasons have a message of their own, and the others share a general one.
fn unreviewed_files(reason: &str, paths: &[&str], locale: Locale) -> String {
    let paths = list_paths(paths, locale);
    match reason.parse() {
        Ok(
            skip @ (Skip::Binary
            | Skip::TooLarge
            | Skip::LfsPointer
            | Skip::SecretCode
            | Skip::LinkedCode
            | Skip::InnerWork
            | Skip::Encoding),
        ) => say!(locale, &format!("unreviewed-{}", skip.as_str().replace('_', "-")), paths = paths),
        _ => say!(locale, "unreviewed", paths = paths, reason = reason),
    }
}

fn is_unreadable(file: &Skipped) -> bool {
    matches!(file.reason.parse(), Ok(Skip::Binary | Skip::LfsPointer | Skip::TooLarge))
}

/// Returns the model's comments on the change as a whole, with one section for each kind.
pub fn advice(audit: &Audit) -> Vec<Section> {
    let locale = audit.language;
    let advice = &audit.advice;
    let suggestions = advice.suggestions.iter().map(|suggestion| {
        if suggestion.description.is_empty() {
            suggestion.title.to_string()
        } else {
            format!("{}: {}", suggestion.title, suggestion.description)
        }
    });
    vec![
        (say!(locale, "heading-summary"), non_empty(std::slice::from_ref(&advice.summary))),
        (say!(locale, "heading-suggestions"), suggestions.collect()),
        (say!(locale, "heading-test-plan"), non_empty(&advice.test_plan)),
        (say!(locale, "heading-ci"), non_empty(&advice.ci_analysis)),
        (say!(locale, "heading-limitations"), non_empty(&advice.limitations)),
    ]
}

fn non_empty(items: &[Redacted]) -> Vec<String> {
    items.iter().filter(|item| !item.is_empty()).map(Redacted::to_string).collect()
}

/// Lists the notes and warnings that the review recorded.
pub fn notes(audit: &Audit) -> Section {
    (say!(audit.language, "heading-notes"), audit.notes.iter().map(ToString::to_string).collect())
}
