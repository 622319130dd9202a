//! Matching findings to labels by where they are.

use std::iter::Sum;

use assize_core::Finding;
use assize_core::finding::{Location, Side};
use serde::Serialize;

/// How many lines apart a finding and a label may be and still match.
pub const TOLERANCE_LINES: u32 = 3;

/// Some lines of one version of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    pub file: String,
    pub side: Side,
    pub line: u32,
    pub end_line: u32,
}

impl Place {
    pub(super) fn holds(&self, finding: &Finding) -> bool {
        self.is_near(&Location::of(finding))
    }

    pub(super) fn is_near(&self, other: &Location) -> bool {
        other.line <= self.end_line.saturating_add(TOLERANCE_LINES)
            && self.line <= other.end_line.saturating_add(TOLERANCE_LINES)
            && (self.side, &self.file) == (other.side, &other.file)
    }
}

/// Counts, and the ratios that follow from them. A ratio of nothing is `None`.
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

/// Pairs as many labels and findings as can be, one to one, and gives what is left of each.
pub(super) fn unmatched(mut labels: Vec<Place>, mut findings: Vec<Finding>) -> (Vec<Place>, Vec<Finding>) {
    // For ranges, greed finds the largest matching if each side is taken in the order in which it ends.
    labels.sort_by(|a, b| (&a.file, a.end_line).cmp(&(&b.file, b.end_line)));
    findings.sort_by(|a, b| (&a.file, a.end_line).cmp(&(&b.file, b.end_line)));
    pair_off(&mut labels, &mut findings, Place::holds);
    (labels, findings)
}

/// Takes out each label in turn, with the first finding that `fits` it.
pub(super) fn pair_off(labels: &mut Vec<Place>, findings: &mut Vec<Finding>, fits: impl Fn(&Place, &Finding) -> bool) {
    labels.retain(|label| findings.iter().position(|found| fits(label, found)).map(|at| findings.remove(at)).is_none());
}

#[cfg(test)]
mod tests {
    use assize_core::{Origin, Severity};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn label((line, end_line): (u32, u32)) -> Place {
        Place { file: "a.py".into(), side: Side::New, line, end_line }
    }

    fn finding(lines: (u32, u32)) -> Finding {
        Finding::new(Origin::Model, "model", Severity::Warning, "a.py", lines, "")
    }

    fn most_pairs(labels: &[Place], findings: &[Finding]) -> usize {
        let Some((first, rest)) = labels.split_first() else { return 0 };
        let paired = (0..findings.len()).filter(|at| first.holds(&findings[*at]));
        let counts = paired.map(|at| 1 + most_pairs(rest, &[&findings[..at], &findings[at + 1..]].concat()));
        counts.fold(most_pairs(rest, findings), usize::max)
    }

    #[test]
    fn a_match_needs_the_file_the_side_and_near_lines() {
        let held = [6, 7, 15, 16].map(|line| label((10, 12)).holds(&finding((line, line))));
        assert_eq!(held, [false, true, true, false]);
        assert!(!Place { side: Side::Old, ..label((1, 1)) }.holds(&finding((1, 1))));
        assert!(!Place { file: "b.py".into(), ..label((1, 1)) }.holds(&finding((1, 1))));
        assert!(label((1, u32::MAX)).holds(&finding((u32::MAX, u32::MAX))));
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
