//! Describes in plain text how a review relates to the earlier reviews of the same change (`--since`).

use assize_core::audit::Audit;
use assize_core::finding::Status;
use assize_core::memory::{CarriedFinding, CarriedOutcome};
use assize_core::text::one_line;
use assize_core::{Finding, Origin, say};

use super::wording::{self, Row, Section};

/// Says whether `finding` is new or was reported before. Returns `None` in a first review.
pub fn age(audit: &Audit, finding: &Finding) -> Option<String> {
    // A board votes from scratch in each review, so its findings are neither new nor old.
    if !has_earlier_review(audit) || finding.origin == Origin::Council {
        return None;
    }
    Some(say!(audit.language, if was_reported_before(audit, finding) { "age-earlier" } else { "age-new" }))
}

/// Counts the findings that are new, still standing and fixed. Returns `None` in a first review.
pub fn progress(audit: &Audit) -> Option<String> {
    if !has_earlier_review(audit) {
        return None;
    }
    let standing = audit.findings.iter().filter(|finding| finding.status == Status::Standing && !finding.is_remark());
    let (old, new): (Vec<_>, Vec<_>) = standing.partition(|finding| was_reported_before(audit, finding));
    let fixed = fixed_findings(audit).count();
    Some(say!(audit.language, "progress", new = new.len(), standing = old.len(), fixed = fixed))
}

/// Lists the earlier findings that have been fixed.
pub fn fixed(audit: &Audit) -> Section {
    let lines = fixed_findings(audit).map(|finding| one_line(&format!("{}: {}", finding.file, finding.message)));
    (say!(audit.language, "heading-fixed"), lines.collect())
}

/// Returns rows for the files that were not read again, and for the usage of all reviews of the change together.
pub fn rows(audit: &Audit) -> Vec<Row> {
    let locale = audit.language;
    let mut rows = Vec::new();
    if !audit.read_earlier.is_empty() {
        let paths: Vec<&str> = audit.read_earlier.iter().map(String::as_str).collect();
        rows.push((say!(locale, "row-read-earlier"), wording::list_paths(&paths, locale)));
    }
    if let Some(total) = audit.memory.as_ref().map(|memory| &memory.spent)
        && total.reviews > 1
        && total.input_tokens > 0
    {
        let reviews = say!(locale, "reviews", count = total.reviews);
        let tokens = say!(locale, "tokens", input = total.input_tokens, cached = 0, output = total.output_tokens);
        let cost = wording::cost(total.cost_usd, locale);
        rows.push((say!(locale, "row-so-far"), format!("{reviews} · {tokens} · {cost}")));
    }
    rows
}

fn has_earlier_review(audit: &Audit) -> bool {
    audit.since.as_ref().is_some_and(|since| since.memory.is_some())
}

fn was_reported_before(audit: &Audit, finding: &Finding) -> bool {
    audit.carried.iter().any(|carried| carried.fingerprint == finding.fingerprint)
}

fn fixed_findings(audit: &Audit) -> impl Iterator<Item = &CarriedFinding> {
    audit.carried.iter().filter(|carried| carried.outcome == CarriedOutcome::Fixed)
}
