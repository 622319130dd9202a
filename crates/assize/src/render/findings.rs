//! Describes findings in plain text, for all formats to share.

use std::collections::BTreeMap;

use assize_core::audit::Audit;
use assize_core::finding::{Judgement, Side, Status};
use assize_core::text::one_line;
use assize_core::{Finding, Locale, Origin, say};

use super::wording::{Row, Section};
use super::{earlier, proof};

/// One problem as the user sees it. Several sources, such as a scanner and the model, may have reported it.
pub struct Defect<'a> {
    /// The finding that comes first in the record, which is the most serious one.
    pub finding: &'a Finding,
    /// The findings of other sources on the same line.
    pub duplicates: Vec<&'a Finding>,
}

impl<'a> Defect<'a> {
    /// Returns a defect with no duplicates.
    pub fn single(finding: &'a Finding) -> Self {
        Self { finding, duplicates: Vec::new() }
    }
}

/// Returns the findings that are not remarks. Findings of different sources on the same line become one defect.
///
/// This grouping is only for display: the record keeps the findings apart.
pub fn defects(audit: &Audit) -> Vec<Defect<'_>> {
    let mut defects: Vec<Defect<'_>> = Vec::new();
    let mut first_on_line = BTreeMap::new();
    for finding in audit.findings.iter().filter(|finding| !finding.is_remark()) {
        // For the first finding on a line, this index is past the end of `defects`.
        let index = *first_on_line.entry((&finding.file, finding.side, finding.line)).or_insert(defects.len());
        // A duplicate is shown in one line, which has no room for a test.
        let can_be_duplicate = finding.excerpt.is_some() && proof::proof_of(audit, finding).is_none();
        match defects.get_mut(index) {
            Some(first) if can_be_duplicate && source(first.finding) != source(finding) => {
                first.duplicates.push(finding);
            }
            _ => defects.push(Defect::single(finding)),
        }
    }
    defects
}

/// Identifies who reported `finding`. An external scanner is named by the prefix of the rule, as in `semgrep:RULE`.
fn source(finding: &Finding) -> (Origin, Option<&str>) {
    (finding.origin, finding.rule.split_once(':').map(|(scanner, _)| scanner))
}

/// Whether `finding` still applies: it has not been refuted, waived or covered by an exception.
pub fn is_open(finding: &Finding) -> bool {
    matches!(finding.status, Status::Standing | Status::Unverified)
}

/// Lists the remarks, one on each line, under a heading that counts them.
pub fn remarks(audit: &Audit) -> Section {
    let remarks = audit.findings.iter().filter(|finding| finding.is_remark());
    let lines: Vec<String> = remarks.map(|finding| remark_line(audit, finding)).collect();
    (say!(audit.language, "heading-remarks", count = lines.len()), lines)
}

fn remark_line(audit: &Audit, finding: &Finding) -> String {
    let others = other_locations(audit, finding).map(|locations| format!(", {locations}")).unwrap_or_default();
    // The usual remark is the model's, still stands, and is about new code. It needs no rule and no status.
    let is_usual = finding.origin == Origin::Model && finding.status == Status::Standing && finding.side == Side::New;
    let text = if is_usual { finding.message.to_string() } else { short_form(audit, finding) };
    let proved = proof::ShownProof::of(audit, finding).map(|proof| format!(" ({})", proof.sentence()));
    format!("{}:{}{others}: {}{}", finding.file, finding.line, one_line(&text), proved.unwrap_or_default())
}

/// Lists the other locations of the same defect as `file:line`, if it has any.
fn other_locations(audit: &Audit, finding: &Finding) -> Option<String> {
    let locations: Vec<String> =
        audit.detail(finding).places.iter().map(|location| format!("{}:{}", location.file, location.line)).collect();
    if locations.is_empty() { None } else { Some(locations.join(", ")) }
}

/// Returns the rows that go under a finding: its other locations, why the verifier was uncertain or found it minor, and its duplicates.
pub fn notes(audit: &Audit, finding: &Finding, duplicates: &[&Finding]) -> Vec<Row> {
    let locale = audit.language;
    let mut rows = Vec::new();
    if let Some(locations) = other_locations(audit, finding) {
        rows.push((say!(locale, "label-places"), locations));
    }
    if let Some(verification) = &finding.verification
        && (verification.verdict == Judgement::Uncertain || finding.lowered_from.is_some())
        && !verification.reason.is_empty()
    {
        rows.push((say!(locale, "label-verifier"), verification.reason.to_string()));
    }
    for duplicate in duplicates {
        rows.push((say!(locale, "label-also"), short_form(audit, duplicate)));
    }
    rows
}

/// Returns `confirmed`, `refuted`, `uncertain` or `failed`, or `None` if no verifier was asked about `finding`.
pub fn verifier_outcome(audit: &Audit, finding: &Finding) -> Option<&'static str> {
    let verdict = finding.verification.as_ref()?.verdict;
    Some(if audit.detail(finding).verifier_failed { "failed" } else { verdict.as_str() })
}

/// Says who meets a confirmed defect and what it does, and whether that made it a warning.
pub fn weighing(finding: &Finding, locale: Locale) -> Option<String> {
    let verification = finding.verification.as_ref()?;
    let reach = say!(locale, &format!("reach-{}", verification.reach?));
    let harm = say!(locale, &format!("harm-{}", verification.harm?));
    let key = if finding.lowered_from.is_some() { "weighed-as-warning" } else { "weighed" };
    Some(say!(locale, key, reach = reach, harm = harm))
}

/// Describes a finding without its code, as `rule: message (status line)`.
fn short_form(audit: &Audit, finding: &Finding) -> String {
    format!("{}: {} ({})", finding.rule, finding.message, status_line(audit, finding))
}

/// Returns the [`status_line`]. If there was an earlier review, the line starts by saying whether the finding is new.
pub fn status_line_with_age(audit: &Audit, finding: &Finding) -> String {
    let status = status_line(audit, finding);
    match earlier::age(audit, finding) {
        Some(age) => format!("{age} · {status}"),
        None => status,
    }
}

/// Says whether a finding blocks, who reported it and what the verifier said, and ends with its fingerprint.
pub fn status_line(audit: &Audit, finding: &Finding) -> String {
    let locale = audit.language;
    let note = finding.note.as_deref().unwrap_or_default();
    let status = match finding.status {
        Status::Standing if finding.blocking => say!(locale, "status-blocking"),
        Status::Standing => say!(locale, "status-not-blocking"),
        Status::Unverified => say!(locale, "status-unverified"),
        Status::Excepted => say!(locale, "status-excepted", note = note),
        Status::Refuted => say!(locale, "status-refuted", note = note),
        Status::Waived => say!(locale, "status-waived", note = note),
    };
    let mut parts = vec![status, say!(locale, "origin", origin = finding.origin.as_str())];
    if finding.side == Side::Old {
        parts.push(say!(locale, "removed-line"));
    }
    // The status of a refuted finding already gives the verifier's outcome.
    if finding.status != Status::Refuted
        && let Some(outcome) = verifier_outcome(audit, finding)
    {
        parts.push(say!(locale, &format!("verifier-{outcome}")));
    }
    parts.extend(weighing(finding, locale));
    parts.extend(proof::status_parts(audit, finding));
    if let Some(day) = finding.exception_expired {
        parts.push(say!(locale, "exception-expired", day = day.to_string()));
    }
    if let Some(cwe) = finding.cwe {
        parts.push(format!("CWE-{cwe}"));
    }
    parts.push(finding.fingerprint.clone());
    parts.join(" · ")
}
