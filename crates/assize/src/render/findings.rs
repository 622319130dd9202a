//! What every view says of a finding, as plain text.

use std::collections::BTreeMap;

use assize_core::audit::Audit;
use assize_core::finding::{Judgement, Side, Status};
use assize_core::text::one_line;
use assize_core::{Finding, Origin, say};

use super::words::Section;

/// One defect as it is shown: its weightiest finding, and what other sources found at the same place.
pub struct Defect<'a> {
    pub finding: &'a Finding,
    pub echoes: Vec<&'a Finding>,
}

/// The findings but for remarks, with those of different sources on one line shown as one. The record keeps them apart.
pub fn defects(audit: &Audit) -> Vec<Defect<'_>> {
    let source =
        |finding: &Finding| (finding.origin, finding.rule.split_once(':').map(|(scanner, _)| scanner.to_owned()));
    let mut defects: Vec<Defect<'_>> = Vec::new();
    let mut first_at = BTreeMap::new();
    for finding in audit.findings.iter().filter(|finding| !finding.is_remark()) {
        let first = *first_at.entry((&finding.file, finding.side, finding.line)).or_insert(defects.len());
        match defects.get_mut(first).filter(|defect| source(defect.finding) != source(finding)) {
            Some(defect) if finding.excerpt.is_some() => defect.echoes.push(finding),
            _ => defects.push(Defect { finding, echoes: Vec::new() }),
        }
    }
    defects
}

/// The remarks, each on one line, under a heading that counts them.
pub fn remarks(audit: &Audit) -> Section {
    let line = |finding: &Finding| {
        let others = other_places(audit, finding).map(|places| format!(", {places}")).unwrap_or_default();
        // Most need no more than their words.
        let is_plain =
            finding.origin == Origin::Model && finding.status == Status::Standing && finding.side == Side::New;
        let words = if is_plain { finding.message.to_string() } else { echo(audit, finding) };
        format!("{}:{}{others}: {}", finding.file, finding.line, one_line(&words))
    };
    let lines: Vec<String> = audit.findings.iter().filter(|finding| finding.is_remark()).map(line).collect();
    (say!(audit.language, "heading-remarks", count = lines.len()), lines)
}

fn other_places(audit: &Audit, finding: &Finding) -> Option<String> {
    let places = audit.detail(finding).places.iter().map(|place| format!("{}:{}", place.file, place.line));
    Some(places.collect::<Vec<_>>().join(", ")).filter(|places| !places.is_empty())
}

/// What else a reader needs to know, as labelled rows: a finding's other places, a verifier's doubt, and its `echoes`.
pub fn notes(audit: &Audit, finding: &Finding, echoes: &[&Finding]) -> Vec<(String, String)> {
    let doubt = finding.verification.as_ref().filter(|second| second.verdict == Judgement::Uncertain);
    let doubt = doubt.map(|second| second.reason.to_string()).filter(|reason| !reason.is_empty());
    let echoes = echoes.iter().map(|other| ("label-also", Some(echo(audit, other))));
    let rows = [("label-places", other_places(audit, finding)), ("label-verifier", doubt)].into_iter().chain(echoes);
    rows.filter_map(|(label, text)| Some((say!(audit.language, label), text?))).collect()
}

/// `confirmed`, `refuted`, `uncertain` or `failed`, if a verifier was asked.
pub fn verifier_outcome(audit: &Audit, finding: &Finding) -> Option<&'static str> {
    let verdict = finding.verification.as_ref()?.verdict;
    Some(if audit.detail(finding).verifier_failed { "failed" } else { verdict.as_str() })
}

/// A finding that is shown under another, on one line.
fn echo(audit: &Audit, finding: &Finding) -> String {
    format!("{}: {} ({})", finding.rule, finding.message, standing(audit, finding))
}

/// How a finding stands, and whether it is new.
pub fn dated_standing(audit: &Audit, finding: &Finding) -> String {
    let parts = super::earlier::age(audit, finding).into_iter().chain([standing(audit, finding)]);
    parts.collect::<Vec<_>>().join(" · ")
}

/// Where a finding came from, whether it counts, and its fingerprint.
pub fn standing(audit: &Audit, finding: &Finding) -> String {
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
    parts.extend((finding.side == Side::Old).then(|| say!(locale, "removed-line")));
    let outcome = verifier_outcome(audit, finding).filter(|_| finding.status != Status::Refuted);
    parts.extend(outcome.map(|outcome| say!(locale, &format!("verifier-{outcome}"))));
    parts.extend(finding.exception_expired.map(|day| say!(locale, "exception-expired", day = day.to_string())));
    parts.extend(finding.cwe.map(|cwe| format!("CWE-{cwe}")));
    parts.push(finding.fingerprint.clone());
    parts.join(" · ")
}
