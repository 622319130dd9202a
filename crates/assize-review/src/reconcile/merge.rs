//! Merges what the model said in several conversations.

use assize_core::audit::Advice;
use assize_core::{Finding, Redacted};

use crate::ask::PlacedIssue;
use crate::findings::are_alike;

/// Of issues at one place that say much the same, keeps the most severe. It takes over the others' places and evidence.
pub(super) fn without_repeats(mut issues: Vec<PlacedIssue>) -> Vec<PlacedIssue> {
    issues.sort_by(|PlacedIssue { finding: a, .. }, PlacedIssue { finding: b, .. }| {
        (&a.file, a.side, a.line, a.status, b.severity).cmp(&(&b.file, b.side, b.line, b.status, a.severity))
    });
    let mut kept: Vec<PlacedIssue> = Vec::new();
    for issue in issues {
        let mut at_same_place = kept.iter_mut().rev().take_while(|known| start_alike(&known.finding, &issue.finding));
        match at_same_place.find(|known| covers(&known.finding, &issue.finding)) {
            Some(known) => {
                if issue.finding.message != known.finding.message {
                    add_missing(&mut known.other_wordings, vec![issue.finding.message]);
                }
                add_missing(&mut known.others, issue.others);
                add_missing(&mut known.evidence, issue.evidence);
            }
            None => kept.push(issue),
        }
    }
    kept
}

fn start_alike(a: &Finding, b: &Finding) -> bool {
    a.file == b.file && a.side == b.side && a.line == b.line
}

/// Whether `known` says all that `other` does, at least as severely.
fn covers(known: &Finding, other: &Finding) -> bool {
    known.rule == other.rule && known.severity >= other.severity && are_alike(&known.message, &other.message)
}

fn add_missing<T: PartialEq>(list: &mut Vec<T>, items: Vec<T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// All the remarks, each once, under the strictest verdict.
pub(super) fn advice(all: impl Iterator<Item = Advice>) -> Advice {
    let mut merged = Advice::default();
    let mut summaries = Vec::new();
    for advice in all {
        // The alphabet has them in the right order: approve < comment < request_changes.
        merged.verdict = merged.verdict.max(advice.verdict);
        add_missing(&mut summaries, vec![advice.summary.into_string()]);
        add_missing(&mut merged.suggestions, advice.suggestions);
        add_missing(&mut merged.strengths, advice.strengths);
        add_missing(&mut merged.test_plan, advice.test_plan);
        add_missing(&mut merged.limitations, advice.limitations);
        add_missing(&mut merged.ci_analysis, advice.ci_analysis);
    }
    Advice { summary: Redacted::new(summaries.join("\n").trim()), ..merged }
}
