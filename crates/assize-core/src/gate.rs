//! The gate: every rule that turns findings and failures into a verdict. Only this module can make a [`Pass`].
//!
//! The caller passes only those waivers whose authors may give them. The first line that applies gives the verdict:
//!
//! | when | verdict | exit code |
//! |---|---|---|
//! | a finding at or above `fail_on` stands, with no exception and no waiver | blocked | 3 |
//! | everything was checked, and nothing was waived | pass | 0 |
//! | every failure was waived | waived | 0 |
//! | every failure that is left may be tolerated, and the configuration says `warn` for it | tolerated | 0 |
//! | otherwise | inconclusive | 1 |

use std::collections::{BTreeMap, BTreeSet};

use crate::coverage::Coverage;
use crate::finding::Status;
use crate::overrule::{Date, Exception, Waiver};
use crate::{Finding, Problem, Reason, Redacted, Severity};

/// How one checker ended: a scanner, the model or a board.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Finished(Vec<Finding>),
    /// What it found before it failed still counts. That it found nothing more proves nothing.
    Unfinished {
        problem: Problem,
        findings: Vec<Finding>,
    },
}

impl Outcome {
    /// Finished, unless there is a `problem`.
    pub fn new(findings: Vec<Finding>, problem: Option<Problem>) -> Self {
        match problem {
            None => Self::Finished(findings),
            Some(problem) => Self::Unfinished { problem, findings },
        }
    }

    /// A checker that failed before it found anything.
    pub fn failed(problem: Problem) -> Self {
        Self::Unfinished { problem, findings: Vec::new() }
    }

    pub fn findings(&self) -> &[Finding] {
        let (Self::Finished(findings) | Self::Unfinished { findings, .. }) = self;
        findings
    }

    pub fn findings_mut(&mut self) -> &mut Vec<Finding> {
        let (Self::Finished(findings) | Self::Unfinished { findings, .. }) = self;
        findings
    }

    pub fn problem(&self) -> Option<&Problem> {
        match self {
            Self::Finished(_) => None,
            Self::Unfinished { problem, .. } => Some(problem),
        }
    }
}

/// What a review has checked, and how that went.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    pub outcomes: Vec<Outcome>,
    pub coverage: Coverage,
    /// The reasons of those failures that may hide an objection to the change. No configuration tolerates these:
    ///
    /// - the model objected, and its final answer dropped the objection;
    /// - a board member voted against, and the board then failed to decide;
    /// - the findings of an earlier review are lost;
    /// - a checker never reported.
    pub intolerable: BTreeSet<Reason>,
    /// Set if the review ran out of time or crashed. Nobody knows then what was left unchecked, so the failure can be
    /// neither tolerated nor waived.
    pub cut_short_by: Option<Problem>,
}

crate::named_enum! {
    /// What an inconclusive reason does to the exit code.
    #[derive(Default)]
    pub enum Handling as "handling" {
        #[default]
        Block = "block",
        Warn = "warn",
    }
}

/// What the configuration and the operator ask of the gate.
#[derive(Clone, Debug)]
pub struct Rules {
    /// The lowest severity that blocks.
    pub fail_on: Severity,
    /// A reason that is not in this map blocks.
    pub inconclusive: BTreeMap<Reason, Handling>,
    pub exceptions: Vec<Exception>,
    /// The day by which exceptions expire.
    pub today: Option<Date>,
    pub waivers: Vec<Waiver>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            fail_on: Severity::Error,
            inconclusive: BTreeMap::new(),
            exceptions: Vec::new(),
            today: None,
            waivers: Vec::new(),
        }
    }
}

/// Proof that every checker finished, every path is accounted for and nothing blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass(());

/// What the gate decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass(Pass),
    /// It would be a pass, but for findings or failures that a person has waived.
    Waived,
    /// Inconclusive, but only for reasons that the configuration sets to `warn`.
    Tolerated,
    Inconclusive,
    Blocked,
}

crate::named_enum! {
    /// A verdict as a record states it. Read from disk it is only a claim.
    pub enum Decision as "decision" {
        Pass = "pass",
        Blocked = "blocked",
        Inconclusive = "inconclusive",
        Waived = "waived",
    }
}

impl Verdict {
    pub fn decision(self) -> Decision {
        match self {
            Self::Pass(_) => Decision::Pass,
            Self::Tolerated | Self::Inconclusive => Decision::Inconclusive,
            Self::Blocked => Decision::Blocked,
            Self::Waived => Decision::Waived,
        }
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Self::Pass(_) | Self::Waived | Self::Tolerated => 0,
            Self::Inconclusive => 1,
            Self::Blocked => 3,
        }
    }
}

/// The verdict, with all that it rests on.
#[derive(Clone, Debug)]
pub struct Ruling {
    pub verdict: Verdict,
    /// Blocking ones first, then by severity and place.
    pub findings: Vec<Finding>,
    pub problems: Vec<Problem>,
    /// Why something was not checked.
    pub reasons: Vec<Reason>,
    /// Those of the reasons that the configuration tolerates.
    pub tolerated: Vec<Reason>,
    /// Those of the reasons that no configuration can tolerate in this review.
    pub intolerable: Vec<Reason>,
    /// The waivers that had an effect.
    pub waivers: Vec<Waiver>,
}

/// Decides a review.
pub fn decide(rules: &Rules, checks: Checks) -> Ruling {
    let Checks { mut outcomes, coverage, mut intolerable, cut_short_by } = checks;
    let may_waive_reasons = cut_short_by.is_none();
    if let Some(problem) = cut_short_by {
        intolerable.insert(problem.reason);
        outcomes.push(Outcome::failed(problem));
    }
    let (mut findings, problems) = take_apart(outcomes);
    for finding in &mut findings {
        judge(finding, rules);
    }
    findings.sort_by(|a, b| {
        (b.gravity(), &a.file, a.line, a.origin, &a.rule).cmp(&(a.gravity(), &b.file, b.line, b.origin, &b.rule))
    });

    let reasons = reasons(&problems, &findings, &coverage, rules.fail_on);
    let has_effect = |waiver: &&Waiver| {
        let waives_a_reason = may_waive_reasons && reasons.iter().any(|reason| reason.as_str() == waiver.target);
        waives_a_reason
            || findings.iter().any(|finding| finding.status == Status::Waived && finding.fingerprint == waiver.target)
    };
    let waivers: Vec<Waiver> = rules.waivers.iter().filter(has_effect).cloned().collect();
    let is_waived = |reason: &Reason| waivers.iter().any(|waiver| waiver.target == reason.as_str());

    // A model that went past a deliberation limit may have objected too, and its words are not shown.
    let (intolerable, tolerable): (Vec<Reason>, Vec<Reason>) =
        reasons.iter().partition(|reason| intolerable.contains(reason) || reason.limit().is_some());
    let tolerated: Vec<Reason> =
        tolerable.into_iter().filter(|reason| rules.inconclusive.get(reason) == Some(&Handling::Warn)).collect();

    let verdict = if findings.iter().any(|finding| finding.blocking) {
        Verdict::Blocked
    } else if reasons.is_empty() && waivers.is_empty() {
        Verdict::Pass(Pass(()))
    } else if reasons.iter().all(is_waived) {
        Verdict::Waived
    } else if reasons.iter().all(|reason| is_waived(reason) || tolerated.contains(reason)) {
        Verdict::Tolerated
    } else {
        Verdict::Inconclusive
    };
    Ruling {
        verdict,
        findings,
        problems,
        reasons: reasons_to_show(reasons, &coverage),
        tolerated,
        intolerable,
        waivers,
    }
}

/// Whether the gate would block on `finding`.
pub fn would_block(rules: &Rules, finding: &Finding) -> bool {
    let mut finding = finding.clone();
    judge(&mut finding, rules);
    finding.blocking
}

/// All the findings, and each problem once.
fn take_apart(outcomes: Vec<Outcome>) -> (Vec<Finding>, Vec<Problem>) {
    let mut findings = Vec::new();
    let mut problems = Vec::new();
    for mut outcome in outcomes {
        findings.append(outcome.findings_mut());
        if let Some(problem) = outcome.problem()
            && !problems.contains(problem)
        {
            problems.push(problem.clone());
        }
    }
    (findings, problems)
}

/// Applies the exceptions and the waivers to `finding`, and sets whether it blocks.
fn judge(finding: &mut Finding, rules: &Rules) {
    let covering = rules.exceptions.iter().filter(|exception| exception.covers(finding));
    let (holding, expired): (Vec<_>, Vec<_>) = covering.partition(|exception| exception.is_in_force_on(rules.today));
    if let Some(exception) = holding.first() {
        finding.status = Status::Excepted;
        finding.note = Some(Redacted::new(&exception.reason));
    } else if let Some(waiver) = rules.waivers.iter().find(|waiver| waiver.target == finding.fingerprint) {
        finding.status = Status::Waived;
        finding.note = Some(waiver.because.clone());
    } else {
        finding.exception_expired = expired.iter().filter_map(|exception| exception.expires).max();
    }
    finding.blocking = finding.severity >= rules.fail_on && finding.status == Status::Standing;
}

/// Every reason why the review is not conclusive.
fn reasons(problems: &[Problem], findings: &[Finding], coverage: &Coverage, fail_on: Severity) -> BTreeSet<Reason> {
    let mut reasons: BTreeSet<Reason> = problems.iter().map(|problem| problem.reason).collect();
    // The model named a serious defect at a place that does not exist. It can neither block nor be ignored.
    for finding in findings.iter().filter(|finding| finding.severity >= fail_on && finding.status == Status::Unverified)
    {
        reasons.insert(finding.reason_if_unverified());
    }
    // A path that went unread because of one of these failures adds no reason, so tolerating an outage is enough.
    let is_explained = |why: &str| reasons.iter().any(|reason| reason.as_str() == why);
    if coverage.unreviewed.iter().any(|skipped| !is_explained(&skipped.reason)) {
        reasons.insert(Reason::PartialCoverage);
    }
    reasons
}

/// A reader is also told when only a part of the change was read, even if a failure explains the rest.
fn reasons_to_show(reasons: BTreeSet<Reason>, coverage: &Coverage) -> Vec<Reason> {
    let mut shown: Vec<Reason> = reasons.into_iter().collect();
    let is_partial = !coverage.unreviewed.is_empty() && !coverage.reviewed.is_empty();
    if is_partial && !shown.contains(&Reason::PartialCoverage) {
        shown.push(Reason::PartialCoverage);
    }
    shown
}
