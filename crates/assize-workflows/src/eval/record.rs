//! The record of an evaluation.

use assize_core::audit::{Audit, UsageRecord};
use assize_core::finding::Status;
use assize_core::gate::Decision;
use assize_core::{Finding, Locale, Problem, Reason, Redacted};
use serde::Serialize;

use super::cases::{Case, Mined};
use super::score::{self, Place, Score, TOLERANCE_LINES};

const FORMAT: &str = "assize.eval/1";

/// How a model did on labelled changes.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    pub format: &'static str,
    pub version: &'static str,
    pub language: Locale,
    pub tolerance_lines: u32,
    pub total: Total,
    pub cases: Vec<Measure>,
}

/// The sums over all cases. Ratios come from the summed counts.
#[derive(Clone, Debug, Serialize)]
pub struct Total {
    pub cases: usize,
    pub inconclusive: usize,
    pub blocks: usize,
    pub false_blocks: usize,
    /// The mined commits that a later fix rewrote.
    pub regressions: Tally,
    /// The mined commits that lasted.
    pub lasting: Tally,
    #[serde(flatten)]
    pub score: Score,
    pub usage: UsageRecord,
}

/// What became of the cases of one kind.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Tally {
    pub cases: usize,
    pub blocked: usize,
    /// Those with a finding at a label.
    pub named: usize,
}

/// How the review of one case compares with its labels.
#[derive(Clone, Debug, Serialize)]
pub struct Measure {
    pub name: Redacted,
    /// The case's line in its file.
    pub line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mined: Option<Mined>,
    /// Inconclusive whenever there is a reason, even if a finding blocks too.
    pub decision: Decision,
    pub reasons: Vec<Reason>,
    pub problems: Vec<Problem>,
    /// Blocked, though no blocking finding is at a label.
    pub false_block: bool,
    #[serde(flatten)]
    pub score: Score,
    pub usage: UsageRecord,
    /// The labels that no finding matched.
    pub missed: Vec<Place>,
    /// The predictions that matched no label.
    pub unmatched: Vec<Finding>,
}

impl Measure {
    pub(super) fn new(case: &Case, audit: Audit) -> Self {
        let Audit { gate, mut findings, problems, usage, .. } = audit.clone();
        let decision = if gate.reasons.is_empty() { gate.decision } else { Decision::Inconclusive };
        findings.retain(|finding| {
            decision != Decision::Inconclusive
                && matches!(finding.status, Status::Standing | Status::Excepted | Status::Waived)
        });
        let is_also_at =
            |found: &Finding, label: &Place| audit.detail(found).places.iter().any(|place| label.is_near(place));
        let blocks_rightly = |found: &Finding| {
            found.blocking && case.labels.iter().any(|label| label.holds(found) || is_also_at(found, label))
        };
        let false_block = decision == Decision::Blocked && !findings.iter().any(blocks_rightly);
        let predictions = findings.len();
        let (mut missed, mut unmatched) = score::unmatched(case.labels.clone(), findings);
        score::pair_off(&mut missed, &mut unmatched, |label, found| is_also_at(found, label));
        Self {
            name: Redacted::new(&case.name()),
            line: case.line,
            mined: case.mined,
            decision,
            reasons: gate.reasons,
            problems,
            false_block,
            score: Score::new(case.labels.len(), predictions, predictions - unmatched.len()),
            usage,
            missed,
            unmatched,
        }
    }
}

impl Evaluation {
    pub(super) fn new(language: Locale, cases: Vec<Measure>, usage: UsageRecord) -> Self {
        let count = |decision| cases.iter().filter(|case| case.decision == decision).count();
        let tally = |kind| {
            let own = || cases.iter().filter(move |case| case.mined == Some(kind));
            Tally {
                cases: own().count(),
                blocked: own().filter(|case| case.decision == Decision::Blocked).count(),
                named: own().filter(|case| case.score.matched > 0).count(),
            }
        };
        let total = Total {
            cases: cases.len(),
            inconclusive: count(Decision::Inconclusive),
            blocks: count(Decision::Blocked),
            false_blocks: cases.iter().filter(|case| case.false_block).count(),
            regressions: tally(Mined::Regression),
            lasting: tally(Mined::Lasting),
            score: cases.iter().map(|case| case.score).sum(),
            usage,
        };
        let version = env!("CARGO_PKG_VERSION");
        Self { format: FORMAT, version, language, tolerance_lines: TOLERANCE_LINES, total, cases }
    }
}
