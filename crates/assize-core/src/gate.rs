//! The decision. Only this module can make a [`Pass`].

use std::collections::{BTreeMap, BTreeSet};

use crate::coverage::Coverage;
use crate::finding::Status;
use crate::overrule::{Date, Exception, Waiver};
use crate::{Finding, Problem, Reason, Redacted, Severity};

/// How one source of evidence ended: a scanner, or the model on one batch.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Finished(Vec<Finding>),
    /// What it found before it failed still counts, but its silence does not.
    Unfinished {
        problem: Problem,
        findings: Vec<Finding>,
    },
}

impl Outcome {
    /// A source that gave nothing.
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

crate::named_enum! {
    /// What an inconclusive reason does to the exit code.
    #[derive(Default)]
    pub enum Handling as "handling" {
        #[default]
        Block = "block",
        Warn = "warn",
    }
}

/// What the gate is told to demand.
#[derive(Clone, Debug)]
pub struct Rules {
    /// The lowest severity that blocks.
    pub fail_on: Severity,
    /// Reasons that are not named block.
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

impl Rules {
    fn waiver(&self, target: &str) -> Option<&Waiver> {
        self.waivers.iter().find(|waiver| waiver.target == target)
    }

    /// Marks `finding` if an exception or a waiver sets it aside, or if an exception no longer does.
    fn overrule(&self, finding: &mut Finding) {
        let covering = self.exceptions.iter().filter(|exception| exception.covers(finding));
        let (holding, expired): (Vec<_>, Vec<_>) = covering.partition(|exception| exception.holds_on(self.today));
        if let Some(exception) = holding.first() {
            finding.status = Status::Excepted;
            finding.note = Some(Redacted::new(&exception.reason));
        } else if let Some(waiver) = self.waiver(&finding.fingerprint) {
            finding.status = Status::Waived;
            finding.note = Some(waiver.because.clone());
        } else {
            finding.exception_expired = expired.iter().filter_map(|exception| exception.expires).max();
        }
    }

    fn tolerates(&self, reason: Reason) -> bool {
        reason.limit().is_none() && self.inconclusive.get(&reason) == Some(&Handling::Warn)
    }
}

/// Proof that every source finished, every path is accounted for and nothing blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass(());

/// What the gate decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass(Pass),
    /// Nothing stands but what a person overruled.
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
    pub reasons: Vec<Reason>,
    /// The waivers that named something.
    pub waivers: Vec<Waiver>,
}

/// Decides from the outcome of every source and the fate of every path.
pub fn decide(rules: &Rules, outcomes: Vec<Outcome>, coverage: &Coverage) -> Ruling {
    let mut findings = Vec::new();
    let mut problems: Vec<Problem> = Vec::new();
    for mut outcome in outcomes {
        findings.append(outcome.findings_mut());
        problems.extend(outcome.problem().filter(|problem| !problems.contains(problem)).cloned());
    }
    let mut causes: BTreeSet<Reason> = problems.iter().map(|problem| problem.reason).collect();

    for finding in &mut findings {
        rules.overrule(finding);
        let serious = finding.severity >= rules.fail_on;
        finding.blocking = serious && finding.status == Status::Standing;
        if serious && finding.status == Status::Unverified {
            causes.insert(Reason::UnanchoredFinding);
        }
    }
    findings.sort_by(|a, b| {
        (b.blocking, b.severity, &a.file, a.line, a.origin, &a.rule)
            .cmp(&(a.blocking, a.severity, &b.file, b.line, b.origin, &b.rule))
    });

    // A path lost to a failure that is already a cause follows that cause, so tolerating an outage is enough.
    let explained = |reason: &str| causes.iter().any(|cause| cause.as_str() == reason);
    if coverage.unreviewed.iter().any(|skipped| !explained(&skipped.reason)) {
        causes.insert(Reason::PartialCoverage);
    }

    let is_used = |waiver: &&Waiver| {
        causes.iter().any(|cause| cause.as_str() == waiver.target)
            || findings.iter().any(|finding| finding.status == Status::Waived && finding.fingerprint == waiver.target)
    };
    let waivers: Vec<Waiver> = rules.waivers.iter().filter(is_used).cloned().collect();
    let standing: Vec<Reason> = causes.iter().copied().filter(|cause| rules.waiver(cause.as_str()).is_none()).collect();

    let verdict = if findings.iter().any(|finding| finding.blocking) {
        Verdict::Blocked
    } else if causes.is_empty() && waivers.is_empty() {
        Verdict::Pass(Pass(()))
    } else if standing.is_empty() {
        Verdict::Waived
    } else if standing.iter().all(|cause| rules.tolerates(*cause)) {
        Verdict::Tolerated
    } else {
        Verdict::Inconclusive
    };
    let mut reasons: Vec<Reason> = causes.into_iter().collect();
    if !coverage.unreviewed.is_empty() && !coverage.reviewed.is_empty() && !reasons.contains(&Reason::PartialCoverage) {
        reasons.push(Reason::PartialCoverage);
    }
    Ruling { verdict, findings, problems, reasons, waivers }
}

/// Whether the gate would block on `finding`.
#[allow(clippy::disallowed_methods, reason = "it asks about one finding, and decides no review")]
pub fn would_block(rules: &Rules, finding: &Finding) -> bool {
    decide(rules, vec![Outcome::Finished(vec![finding.clone()])], &Coverage::default()).verdict == Verdict::Blocked
}
