//! Builds the page of a review.

use assize_core::audit::Audit;
use assize_core::coverage::Skipped;
use assize_core::finding::{DiffLine, Judgement, Side, Status};
use assize_core::gate::Decision;
use assize_core::{Finding, say};
use serde_json::{Value, json};

use super::format::{on_one_line, percent, usage_tiles};
use super::{board, timeline};
use crate::change_summary::change_summary;
use crate::render::findings::{self, Defect};
use crate::render::proof::{ShownProof, fix_label};
use crate::render::wording::{Row, severity_name};
use crate::render::{earlier, facts, summary};

pub(super) fn page(audit: &Audit) -> Value {
    let (tone, mark) = match audit.gate.decision {
        Decision::Pass => ("good", "✓"),
        Decision::Inconclusive => ("doubt", "?"),
        Decision::Waived => ("doubt", "!"),
        Decision::Blocked => ("bad", "✗"),
    };
    let mut remarks = vec![earlier::fixed(audit)];
    remarks.extend(summary::advice(audit));
    remarks.push(summary::notes(audit));
    let boards: Value =
        audit.council.iter().map(|council| board::section_with_verdict(council, "report-council")).collect();
    json!({
        "tone": tone,
        "mark": mark,
        "kind": say!(audit.language, "report-review"),
        "headline": summary::headline(audit),
        "subject": change_summary(audit),
        "tiles": tiles(audit),
        "unchecked": summary::unchecked(audit),
        "findings": finding_cards(audit),
        "remarks": remarks,
        "coverage": coverage_groups(audit),
        "batches": timeline::batches(audit),
        "boards": boards,
        "facts": fact_rows(audit),
    })
}

fn tiles(audit: &Audit) -> Vec<Row> {
    let locale = audit.language;
    let blocking = audit.findings.iter().filter(|finding| finding.blocking).count();
    let reviewed = audit.coverage.reviewed.len();
    let to_review = reviewed + audit.coverage.unreviewed.len();
    let mut tiles = vec![
        (say!(locale, "report-blocking"), format!("{blocking} / {}", audit.findings.len())),
        (say!(locale, "report-files-reviewed"), format!("{reviewed} / {to_review}")),
    ];
    tiles.extend(usage_tiles(&audit.usage, locale));
    tiles
}

/// Returns the rows that every format shows, plus the source of the configuration and the id of the pack.
fn fact_rows(audit: &Audit) -> Vec<Row> {
    let mut rows = facts::rows(audit);
    for (label_key, value) in [("report-config", &audit.config.source), ("report-pack", &audit.pack)] {
        if !value.is_empty() {
            rows.push((say!(audit.language, label_key), value.clone()));
        }
    }
    rows
}

/// Returns a card for each blocking defect, then for each other defect, and then for each remark.
fn finding_cards(audit: &Audit) -> Vec<Value> {
    let mut defects = findings::defects(audit);
    defects.sort_by_key(|defect| !defect.finding.blocking);
    defects.extend(audit.findings.iter().filter(|finding| finding.is_remark()).map(Defect::single));
    defects.iter().map(|defect| finding_card(audit, defect)).collect()
}

fn finding_card(audit: &Audit, Defect { finding, duplicates }: &Defect<'_>) -> Value {
    let locale = audit.language;
    let mut notes = Vec::new();
    // The notes of every format give the reason for a lowered finding.
    if let Some(verification) = &finding.verification
        && verification.verdict == Judgement::Confirmed
        && finding.lowered_from.is_none()
    {
        notes.push((say!(locale, "label-verifier"), verification.reason.to_string()));
    }
    notes.extend(findings::notes(audit, finding, duplicates));
    json!({
        "severity": finding.severity,
        "label": severity_name(finding.severity, locale),
        "blocking": finding.blocking,
        "dimmed": finding.status != Status::Standing,
        "rule": on_one_line(&finding.rule),
        "location": format!("{}:{}", on_one_line(&finding.file), finding.line),
        "message": finding.message,
        "lines": code_lines(finding),
        "help": finding.help,
        "fix": finding.fix.as_deref().map(textwrap::dedent),
        "fix_label": fix_label(audit, finding),
        "proof": ShownProof::of(audit, finding).map(|proof| json!({
            "path": proof.path,
            "result": proof.result,
            "failure": proof.failure,
            "command": proof.command,
            "test": proof.test.trim_end(),
        })),
        "notes": notes,
        "status": findings::status_line_with_age(audit, finding),
    })
}

/// Returns the lines of the diff around a finding. If the record has no diff, returns the lines of the excerpt.
fn code_lines(finding: &Finding) -> Vec<Value> {
    let Some(excerpt) = &finding.excerpt else { return Vec::new() };
    if !excerpt.diff.is_empty() {
        return diff_lines(finding, &excerpt.diff);
    }
    (u64::from(excerpt.start_line)..)
        .zip(excerpt.text.lines())
        .map(|(number, text)| json!({"kind": "same", "new": number, "text": text, "in_finding": true}))
        .collect()
}

/// Returns a row for each line of `diff`, and a `⋯` row wherever the line numbers jump.
fn diff_lines(finding: &Finding, diff: &[DiffLine]) -> Vec<Value> {
    let mut rows = Vec::new();
    let mut previous_old = None;
    let mut previous_new = None;
    for DiffLine { old, new, text } in diff {
        if skips_lines(previous_old, *old) || skips_lines(previous_new, *new) {
            rows.push(json!({"kind": "gap", "text": "⋯"}));
            previous_old = None;
            previous_new = None;
        }
        previous_old = old.or(previous_old);
        previous_new = new.or(previous_new);

        let (kind, sign) = match (old, new) {
            (None, _) => ("added", "+"),
            (_, None) => ("removed", "−"),
            _ => ("same", ""),
        };
        let number = if finding.side == Side::Old { old } else { new };
        let in_finding = number.is_some_and(|number| (finding.line..=finding.end_line).contains(&number));
        rows.push(json!({"kind": kind, "sign": sign, "old": old, "new": new, "text": text, "in_finding": in_finding}));
    }
    rows
}

fn skips_lines(previous: Option<u32>, current: Option<u32>) -> bool {
    previous.zip(current).is_some_and(|(previous, current)| current.abs_diff(previous) > 1)
}

/// Groups the changed paths into unreviewed, reviewed and ignored, in that order. Each group is a segment of one bar.
fn coverage_groups(audit: &Audit) -> Vec<Value> {
    let groups = [
        ("report-unreviewed", "doubt", paths_with_reasons(&audit.coverage.unreviewed)),
        ("row-reviewed", "good", reviewed_paths_with_checks(audit)),
        ("report-set-aside", "quiet", paths_with_reasons(&audit.coverage.ignored)),
    ];
    let total = groups.iter().map(|(_, _, paths)| paths.len() as u64).sum();
    let mut segments = Vec::new();
    let mut paths_before = 0;
    for (label_key, tone, paths) in groups {
        if paths.is_empty() {
            continue;
        }
        let count = paths.len() as u64;
        segments.push(json!({
            "label": say!(audit.language, label_key),
            "tone": tone,
            "start": percent(paths_before, total),
            "width": percent(count, total),
            "paths": paths,
        }));
        paths_before += count;
    }
    segments
}

fn paths_with_reasons(files: &[Skipped]) -> Vec<Row> {
    files.iter().map(|file| (on_one_line(&file.path), file.reason.clone())).collect()
}

fn reviewed_paths_with_checks(audit: &Audit) -> Vec<Row> {
    let checks_of = |path: &String| audit.checked_by.get(path).map(|checks| checks.join(", ")).unwrap_or_default();
    audit.coverage.reviewed.iter().map(|path| (on_one_line(path), checks_of(path))).collect()
}
