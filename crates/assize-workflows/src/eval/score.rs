//! Matches findings to labels by their position, and computes precision and recall.

use std::iter::Sum;

use assize_core::Finding;
use assize_core::finding::{Location, Side};
use serde::Serialize;

/// How many lines apart a finding and a label may be and still match.
pub const TOLERANCE_LINES: u32 = 3;

/// The lines, in one version of a file, on which a good review would comment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Label {
    pub file: String,
    pub side: Side,
    pub line: u32,
    pub end_line: u32,
}

impl Label {
    pub(super) fn matches(&self, finding: &Finding) -> bool {
        self.is_near(&Location::of(finding))
    }

    pub(super) fn is_near(&self, other: &Location) -> bool {
        let lines_are_near = other.line <= self.end_line.saturating_add(TOLERANCE_LINES)
            && self.line <= other.end_line.saturating_add(TOLERANCE_LINES);
        lines_are_near && self.side == other.side && self.file == other.file
    }
}

/// Counts, and the ratios that follow from them. A ratio whose denominator is 0 is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    pub labels: usize,
    pub predictions: usize,
    pub matched: usize,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
}

impl Score {
    pub(super) fn new(labels: usize, predictions: usize, matched: usize) -> Self {
        let ratio = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        let precision = ratio(matched, predictions);
        let recall = ratio(matched, labels);
        Self { labels, predictions, matched, precision, recall, f1: ratio(2 * matched, labels + predictions) }
    }
}

impl Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::new(0, 0, 0), |a, b| {
            Self::new(a.labels + b.labels, a.predictions + b.predictions, a.matched + b.matched)
        })
    }
}

/// Pairs as many labels and findings as possible, one to one, and returns those that are left over.
pub(super) fn unmatched(mut labels: Vec<Label>, mut findings: Vec<Finding>) -> (Vec<Label>, Vec<Finding>) {
    // For ranges, a greedy algorithm finds a maximum matching if both lists are sorted by their last line.
    labels.sort_by(|a, b| (&a.file, a.end_line).cmp(&(&b.file, b.end_line)));
    findings.sort_by(|a, b| (&a.file, a.end_line).cmp(&(&b.file, b.end_line)));
    remove_matches(&mut labels, &mut findings, Label::matches);
    (labels, findings)
}

/// Pairs each label, in order, with the first finding that `fits` it, and removes both from their lists.
pub(super) fn remove_matches(
    labels: &mut Vec<Label>,
    findings: &mut Vec<Finding>,
    fits: impl Fn(&Label, &Finding) -> bool,
) {
    for label in std::mem::take(labels) {
        if let Some(index) = findings.iter().position(|finding| fits(&label, finding)) {
            findings.remove(index);
        } else {
            labels.push(label);
        }
    }
}

#[cfg(test)]
mod tests {
    use assize_core::{Origin, Severity};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn label((line, end_line): (u32, u32)) -> Label {
        Label { file: "a.py".into(), side: Side::New, line, end_line }
    }

    fn finding(lines: (u32, u32)) -> Finding {
        Finding::new(Origin::Model, "model", Severity::Warning, "a.py", lines, "")
    }

    fn most_pairs(labels: &[Label], findings: &[Finding]) -> usize {
        let Some((first, rest)) = labels.split_first() else { return 0 };
        let paired = (0..findings.len()).filter(|at| first.matches(&findings[*at]));
        let counts = paired.map(|at| 1 + most_pairs(rest, &[&findings[..at], &findings[at + 1..]].concat()));
        counts.fold(most_pairs(rest, findings), usize::max)
    }

    #[test]
    fn a_match_needs_the_file_the_side_and_near_lines() {
        let held = [6, 7, 15, 16].map(|line| label((10, 12)).matches(&finding((line, line))));
        assert_eq!(held, [false, true, true, false]);
        assert!(!Label { side: Side::Old, ..label((1, 1)) }.matches(&finding((1, 1))));
        assert!(!Label { file: "b.py".into(), ..label((1, 1)) }.matches(&finding((1, 1))));
        assert!(label((1, u32::MAX)).matches(&finding((u32::MAX, u32::MAX))));
    }

    fn ranges() -> impl Strategy<Value = Vec<(u32, u32)>> {
        prop::collection::vec((1..40u32, 0..15u32).prop_map(|(line, more)| (line, line + more)), 0..6)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_other_pairing_matches_more(labels in ranges(), findings in ranges()) {
            let labels: Vec<_> = labels.into_iter().map(label).collect();
            let findings: Vec<_> = findings.into_iter().map(finding).collect();
            let (missed, extra) = unmatched(labels.clone(), findings.clone());
            let most = most_pairs(&labels, &findings);
            prop_assert_eq!((labels.len() - missed.len(), findings.len() - extra.len()), (most, most));
        }
    }
}
