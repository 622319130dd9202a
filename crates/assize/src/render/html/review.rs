//! What the page of an audit shows.

use assize_core::audit::Audit;
use assize_core::coverage::Skipped;
use assize_core::finding::{DiffLine, Judgement, Side, Status};
use assize_core::gate::Decision;
use assize_core::{Finding, say};
use serde_json::{Value, json};

use super::{board, effort, on_one_line};
use crate::render::findings::{self, Defect};
use crate::render::{earlier, words};

pub(super) fn page(audit: &Audit) -> Value {
    let locale = audit.language;
    let (tone, mark) = match audit.gate.decision {
        Decision::Pass => ("good", "✓"),
        Decision::Inconclusive => ("doubt", "?"),
        Decision::Waived => ("doubt", "!"),
        Decision::Blocked => ("bad", "✗"),
    };
    let mut defects = findings::defects(audit);
    defects.sort_by_key(|defect| !defect.finding.blocking);
    let remarks = audit.findings.iter().filter(|finding| finding.is_remark());
    defects.extend(remarks.map(|finding| Defect { finding, echoes: Vec::new() }));
    let coverage = &audit.coverage;
    let due = coverage.reviewed.len() + coverage.unreviewed.len();
    let blocking = audit.findings.iter().filter(|finding| finding.blocking).count();
    let mut tiles = vec![
        (say!(locale, "report-blocking"), format!("{blocking} / {}", audit.findings.len())),
        (say!(locale, "report-files-reviewed"), format!("{} / {due}", coverage.reviewed.len())),
    ];
    tiles.extend(effort::tiles(&audit.usage, locale));
    let mut remarks = vec![earlier::fixed(audit)];
    remarks.extend(words::advice(audit));
    remarks.push((say!(locale, "heading-notes"), audit.notes.iter().map(ToString::to_string).collect()));
    let mut facts = words::facts(audit);
    let origins = [("report-config", &audit.config.source), ("report-pack", &audit.pack)];
    facts
        .extend(origins.iter().filter(|row| !row.1.is_empty()).map(|(key, text)| (say!(locale, key), (*text).clone())));
    json!({
        "tone": tone,
        "mark": mark,
        "kind": say!(locale, "report-review"),
        "headline": words::headline(audit),
        "subject": words::change(audit),
        "tiles": tiles,
        "unchecked": words::unchecked(audit),
        "findings": defects.iter().map(|found| defect(audit, found)).collect::<Value>(),
        "remarks": remarks,
        "coverage": paths(audit),
        "batches": effort::batches(audit),
        "boards": audit.council.iter().map(|council| board::board(council, "report-council", true)).collect::<Value>(),
        "facts": facts,
    })
}

fn defect(audit: &Audit, Defect { finding, echoes }: &Defect<'_>) -> Value {
    let locale = audit.language;
    let confirmation = finding.verification.as_ref().filter(|second| second.verdict == Judgement::Confirmed);
    let mut notes =
        Vec::from_iter(confirmation.map(|second| (say!(locale, "label-verifier"), second.reason.to_string())));
    notes.extend(findings::notes(audit, finding, echoes));
    json!({
        "severity": finding.severity,
        "label": say!(locale, &format!("severity-{}", finding.severity)),
        "blocking": finding.blocking,
        "aside": finding.status != Status::Standing,
        "rule": on_one_line(&finding.rule),
        "place": format!("{}:{}", on_one_line(&finding.file), finding.line),
        "message": finding.message,
        "lines": lines(finding),
        "help": finding.help,
        "fix": finding.fix.as_deref().map(textwrap::dedent),
        "notes": notes,
        "standing": findings::dated_standing(audit, finding),
    })
}

/// The rows of the diff around a finding, or of its plain excerpt where the record has no diff.
fn lines(finding: &Finding) -> Vec<Value> {
    let Some(excerpt) = &finding.excerpt else { return Vec::new() };
    if excerpt.diff.is_empty() {
        let numbered = (u64::from(excerpt.start_line)..).zip(excerpt.text.lines());
        return numbered
            .map(|(number, text)| json!({"kind": "same", "new": number, "text": text, "hit": true}))
            .collect();
    }
    let (mut rows, mut last) = (Vec::new(), [None::<u32>; 2]);
    for DiffLine { old, new, text } in &excerpt.diff {
        let numbers = [*old, *new];
        let jumps = |(last, now): (&Option<u32>, Option<u32>)| last.zip(now).is_some_and(|(a, b)| b.abs_diff(a) > 1);
        if last.iter().zip(numbers).any(jumps) {
            rows.push(json!({"kind": "gap", "text": "⋯"}));
            last = [None; 2];
        }
        last = [old.or(last[0]), new.or(last[1])];
        let (kind, sign) = match numbers {
            [None, _] => ("added", "+"),
            [_, None] => ("removed", "−"),
            _ => ("same", ""),
        };
        let number = if finding.side == Side::Old { old } else { new };
        let hit = number.is_some_and(|number| (finding.line..=finding.end_line).contains(&number));
        rows.push(json!({"kind": kind, "sign": sign, "old": old, "new": new, "text": text, "hit": hit}));
    }
    rows
}

/// Every changed path, grouped by what became of it, with the gaps first.
fn paths(audit: &Audit) -> Vec<Value> {
    let coverage = &audit.coverage;
    let skipped = |list: &[Skipped]| list.iter().map(|it| (on_one_line(&it.path), it.reason.clone())).collect();
    let checks = |path: &String| audit.checked_by.get(path).map(|checks| checks.join(", ")).unwrap_or_default();
    let groups: [(_, _, Vec<_>); 3] = [
        ("report-unreviewed", "doubt", skipped(&coverage.unreviewed)),
        ("row-reviewed", "good", coverage.reviewed.iter().map(|path| (on_one_line(path), checks(path))).collect()),
        ("report-set-aside", "quiet", skipped(&coverage.ignored)),
    ];
    let all = groups.iter().map(|group| group.2.len() as u64).sum();
    let mut before = 0;
    let group = |(key, tone, paths): (_, _, Vec<_>)| {
        let start = effort::percent(before, all);
        let width = effort::percent(paths.len() as u64, all);
        before += paths.len() as u64;
        json!({"label": say!(audit.language, key), "tone": tone, "start": start, "width": width, "paths": paths})
    };
    groups.into_iter().filter(|group| !group.2.is_empty()).map(group).collect()
}
