//! The rules that the gate is given: the configuration's, with those waivers that their authors may give.

use std::collections::HashSet;
use std::sync::Arc;

use assize_config::{Setup, Waivers};
use assize_core::gate::{Handling, Outcome, Rules, would_block};
use assize_core::overrule::{Date, Waiver};
use assize_core::{Finding, Locale, Reason, Severity, say};

use crate::options::Options;

/// What the gate demands of this review.
pub struct GateRules {
    setup: Arc<Setup>,
    /// The day by which exceptions expire.
    today: Option<Date>,
    /// Every waiver that was given. A policy may still keep its author from waiving that rule.
    pub(crate) waivers: Vec<Waiver>,
    /// The operator's own waivers, which the next review keeps.
    pub(crate) lasting_waivers: Vec<Waiver>,
}

/// Why a waiver does not count.
struct Ban<'a> {
    /// The rule or the inconclusive reason that the waiver is about.
    rule: &'a str,
    /// The policy's list of those who may waive it.
    allowed: &'a Waivers,
}

impl GateRules {
    pub(super) fn new(setup: Arc<Setup>, today: Option<Date>, options: &Options) -> Self {
        let mut lasting = options.waivers.clone();
        let mut offered: &[Waiver] = &[];
        if setup.config().gate.waivers {
            offered = &options.offered_waivers;
            if let Some(since) = &options.since
                && since.is_trusted
                && let Some(memory) = &since.memory
            {
                lasting.extend_from_slice(&memory.waivers);
            }
        }
        let lasting_waivers = without_repeats(lasting.iter());
        // Remembered ones come last, because `assize verify` offers those that counted, in their order.
        let waivers = without_repeats(options.waivers.iter().chain(offered).chain(&lasting_waivers));
        Self { setup, today, waivers, lasting_waivers }
    }

    pub(crate) fn locale(&self) -> Locale {
        self.setup.config().review.language
    }

    /// The lowest severity that blocks.
    pub(crate) fn fail_on(&self) -> Severity {
        self.setup.config().gate.fail_on
    }

    /// Whether the finding is severe enough to block, whatever its status, exceptions and waivers say.
    pub(crate) fn is_serious(&self, finding: &Finding) -> bool {
        finding.severity >= self.fail_on()
    }

    /// Whether the gate would block on `finding`.
    pub fn blocks(&self, finding: &Finding) -> bool {
        would_block(&self.with_waivers([finding], None), finding)
    }

    /// Whether a checker's `outcome` rules exit 0 out, whatever the other checkers report.
    pub(crate) fn is_stopped_by(&self, outcome: &Outcome) -> bool {
        let is_final = |reason: Reason| {
            let is_tolerated = self.without_waivers().inconclusive.get(&reason) == Some(&Handling::Warn);
            !is_tolerated && !self.waivers.iter().any(|waiver| waiver.target == reason.as_str())
        };
        outcome.problem().is_some_and(|problem| is_final(problem.reason))
            || outcome.findings().iter().any(|finding| self.blocks(finding))
    }

    /// Whether a waiver or an exception would set `finding` aside, if it were severe enough to block.
    pub(crate) fn is_overridden(&self, finding: &Finding) -> bool {
        let rules = Rules { fail_on: finding.severity, ..self.with_waivers([finding], None) };
        !would_block(&rules, &finding.undecided())
    }

    pub(crate) fn without_waivers(&self) -> Rules {
        self.setup.config().gate_rules(self.today)
    }

    /// The rules, with the first allowed waiver for each target.
    ///
    /// `findings` tells which rule a waived fingerprint is of. `built_in_failure` is why the built-in scan did not
    /// finish, if it did not.
    pub fn with_waivers<'f>(
        &self,
        findings: impl IntoIterator<Item = &'f Finding>,
        built_in_failure: Option<Reason>,
    ) -> Rules {
        let findings = Vec::from_iter(findings);
        let mut rules = self.without_waivers();
        let mut targets = HashSet::new();
        for waiver in &self.waivers {
            if self.ban_on(waiver, &findings, built_in_failure).is_none() && targets.insert(&waiver.target) {
                rules.waivers.push(waiver.clone());
            }
        }
        rules
    }

    /// Tells the operator why `waiver` had no effect on the review that made `findings`.
    pub(crate) fn why_unused(&self, waiver: &Waiver, findings: &[Finding], built_in_failure: Option<Reason>) -> String {
        let target = waiver.target.as_str();
        let Some(Ban { rule, allowed }) = self.ban_on(waiver, &Vec::from_iter(findings), built_in_failure) else {
            return say!(self.locale(), "waiver-unused", target = target);
        };
        say!(
            self.locale(),
            "waiver-barred",
            target = target,
            by = waiver.by.as_str(),
            rule = rule,
            count = allowed.by.len(),
            names = allowed.by.join(", ")
        )
    }

    fn ban_on<'a>(
        &'a self,
        waiver: &Waiver,
        findings: &[&'a Finding],
        built_in_failure: Option<Reason>,
    ) -> Option<Ban<'a>> {
        let waived = findings.iter().filter(|finding| finding.fingerprint == waiver.target);
        let mut rules: Vec<&str> = waived.map(|finding| finding.rule.as_str()).collect();
        if let Ok(reason) = waiver.target.parse::<Reason>() {
            rules.push(reason.as_str());
            // A failure of the built-in scan leaves files unread, so waiving it also waives partial coverage.
            if built_in_failure == Some(reason) {
                rules.push(Reason::PartialCoverage.as_str());
            }
        }
        rules
            .into_iter()
            .find_map(|rule| Some(Ban { rule, allowed: self.setup.config().waiver_restriction(&waiver.by, rule)? }))
    }
}

/// Keeps the first waiver for each target and person.
fn without_repeats<'w>(waivers: impl Iterator<Item = &'w Waiver>) -> Vec<Waiver> {
    let mut given = HashSet::new();
    waivers.filter(|waiver| given.insert((&waiver.target, waiver.by.as_str()))).cloned().collect()
}
