//! The report of an evaluation: the result of each case, and the totals.

use assize_core::audit::Audit;
use assize_core::finding::Status;
use assize_core::gate::Decision;
use assize_core::usage::UsageRecord;
use assize_core::{Finding, Locale, Problem, Reason, Redacted};
use serde::Serialize;

use super::cases::{Case, MinedKind};
use super::score::{self, Label, Score, TOLERANCE_LINES};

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
    /// The mined commits whose code is all still there.
    pub lasting: Tally,
    #[serde(flatten)]
    pub score: Score,
    pub usage: UsageRecord,
}

/// The results of the mined cases of one kind.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Tally {
    pub cases: usize,
    pub blocked: usize,
    /// The number of cases in which a finding matched a label.
    pub named: usize,
}

/// How the review of one case compares with its labels.
#[derive(Clone, Debug, Serialize)]
pub struct Measure {
    pub name: Redacted,
    /// The case's line in its file.
    pub line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mined: Option<MinedKind>,
    /// The decision is inconclusive whenever `reasons` is not empty, even if a finding blocks too.
    pub decision: Decision,
    pub reasons: Vec<Reason>,
    pub problems: Vec<Problem>,
    /// Whether the change was blocked although no blocking finding matches a label.
    pub false_block: bool,
    #[serde(flatten)]
    pub score: Score,
    pub usage: UsageRecord,
    /// The labels that no finding matched.
    pub missed: Vec<Label>,
    /// The predictions that matched no label.
    pub unmatched: Vec<Finding>,
}

impl Measure {
    pub(super) fn new(case: &Case, audit: Audit) -> Self {
        let Audit { gate, mut findings, problems, usage, .. } = audit.clone();
        let decision = if gate.reasons.is_empty() { gate.decision } else { Decision::Inconclusive };
        if decision == Decision::Inconclusive {
            findings.clear();
        }
        findings.retain(|finding| matches!(finding.status, Status::Standing | Status::Excepted | Status::Waived));

        // Besides its own lines, a finding may name other places that have the same defect.
        let matches_other_place =
            |label: &Label, finding: &Finding| audit.detail(finding).places.iter().any(|place| label.is_near(place));
        let is_labelled = |finding: &Finding| {
            case.labels.iter().any(|label| label.matches(finding) || matches_other_place(label, finding))
        };
        let has_correct_block = findings.iter().any(|finding| finding.blocking && is_labelled(finding));
        let false_block = decision == Decision::Blocked && !has_correct_block;

        let predictions = findings.len();
        let (mut missed, mut unmatched) = score::unmatched(case.labels.clone(), findings);
        score::remove_matches(&mut missed, &mut unmatched, matches_other_place);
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

impl Tally {
    fn of(cases: &[Measure], kind: MinedKind) -> Self {
        let cases: Vec<&Measure> = cases.iter().filter(|case| case.mined == Some(kind)).collect();
        Self {
            cases: cases.len(),
            blocked: cases.iter().filter(|case| case.decision == Decision::Blocked).count(),
            named: cases.iter().filter(|case| case.score.matched > 0).count(),
        }
    }
}

impl Evaluation {
    pub(super) fn new(language: Locale, cases: Vec<Measure>, usage: UsageRecord) -> Self {
        let count = |decision| cases.iter().filter(|case| case.decision == decision).count();
        let total = Total {
            cases: cases.len(),
            inconclusive: count(Decision::Inconclusive),
            blocks: count(Decision::Blocked),
            false_blocks: cases.iter().filter(|case| case.false_block).count(),
            regressions: Tally::of(&cases, MinedKind::Regression),
            lasting: Tally::of(&cases, MinedKind::Lasting),
            score: cases.iter().map(|case| case.score).sum(),
            usage,
        };
        let version = env!("CARGO_PKG_VERSION");
        Self { format: FORMAT, version, language, tolerance_lines: TOLERANCE_LINES, total, cases }
    }
}
