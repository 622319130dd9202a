//! Joining what the model said in several conversations.

use std::collections::BTreeSet;

use assize_core::audit::Advice;
use assize_core::{Finding, Redacted};

use crate::places::Placed;

/// `found` without repeats: of those at one place that say much the same, the one that weighs most is kept.
///
/// It takes over the others' places and evidence.
pub(crate) fn findings(mut found: Vec<Placed>) -> Vec<Placed> {
    found.sort_by(|Placed { finding: a, .. }, Placed { finding: b, .. }| {
        (&a.file, a.side, a.line, a.status, b.severity).cmp(&(&b.file, b.side, b.line, b.status, a.severity))
    });
    let mut kept: Vec<Placed> = Vec::new();
    for Placed { finding, others, evidence } in found {
        let is_here =
            |other: &Finding| (&other.file, other.side, other.line) == (&finding.file, finding.side, finding.line);
        let covers = |other: &Finding| {
            other.rule == finding.rule
                && other.severity >= finding.severity
                && are_alike(&other.message, &finding.message)
        };
        match kept.iter_mut().rev().take_while(|known| is_here(&known.finding)).find(|known| covers(&known.finding)) {
            Some(known) => {
                extend(&mut known.others, others);
                extend(&mut known.evidence, evidence);
            }
            None => kept.push(Placed { finding, others, evidence }),
        }
    }
    kept
}

fn extend<T: PartialEq>(into: &mut Vec<T>, items: Vec<T>) {
    for item in items {
        if !into.contains(&item) {
            into.push(item);
        }
    }
}

pub(crate) fn are_alike(a: &str, b: &str) -> bool {
    let words = |text: &str| text.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect::<BTreeSet<_>>();
    let (a, b) = (words(a), words(b));
    2 * a.intersection(&b).count() >= a.union(&b).count()
}

/// All the remarks, each once, under the sternest verdict.
pub(crate) fn advice(all: Vec<Advice>) -> Advice {
    let (mut joined, mut summaries) = (Advice::default(), Vec::new());
    for advice in all {
        // As text, approve < comment < request_changes.
        joined.verdict = joined.verdict.max(advice.verdict);
        extend(&mut summaries, vec![advice.summary.into_string()]);
        extend(&mut joined.suggestions, advice.suggestions);
        extend(&mut joined.strengths, advice.strengths);
        extend(&mut joined.test_plan, advice.test_plan);
        extend(&mut joined.limitations, advice.limitations);
        extend(&mut joined.ci_analysis, advice.ci_analysis);
    }
    Advice { summary: Redacted::new(summaries.join("\n").trim()), ..joined }
}
