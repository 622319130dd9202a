//! Which of the waivers that were given count, under a policy that says who may waive what.

use std::collections::HashSet;

use assize_config::Waivers;
use assize_core::gate::Rules;
use assize_core::overrule::Waiver;
use assize_core::{Finding, Reason, say};

use crate::input::Input;

impl Input {
    /// The gate's rules, with one waiver for each of `findings` and each reason that has one that counts.
    pub fn rules_for<'f>(&self, findings: impl IntoIterator<Item = &'f Finding>) -> Rules {
        let (findings, mut targets) = (Vec::from_iter(findings), HashSet::new());
        let allowed = self.waivers.iter().filter(|waiver| self.bar(waiver, &findings).is_none());
        Rules { waivers: allowed.filter(|waiver| targets.insert(&waiver.target)).cloned().collect(), ..self.rules() }
    }

    /// Why a waiver had no effect on the review that made `findings`.
    pub(crate) fn why_unused(&self, waiver: &Waiver, findings: &[Finding]) -> String {
        let (target, person) = (waiver.target.as_str(), waiver.by.as_str());
        match self.bar(waiver, &Vec::from_iter(findings)) {
            None => say!(self.locale(), "waiver-unused", target = target),
            Some((rule, Waivers { by, .. })) => {
                let (count, names) = (by.len(), by.join(", "));
                say!(
                    self.locale(),
                    "waiver-barred",
                    target = target,
                    by = person,
                    rule = rule,
                    count = count,
                    names = names
                )
            }
        }
    }

    /// The rule or reason that the waiver is about, and the setting that keeps its author from waiving that.
    fn bar<'a>(&'a self, waiver: &'a Waiver, findings: &[&'a Finding]) -> Option<(&'a str, &'a Waivers)> {
        let named = findings.iter().filter(|finding| finding.fingerprint == waiver.target);
        let reason = waiver.target.parse::<Reason>().ok();
        // What cut the built-in scan short leaves files unread, as partial coverage does.
        let unread = reason.filter(|_| reason == self.scans.built_in_failure()).map(|_| Reason::PartialCoverage);
        let reasons = reason.into_iter().chain(unread).map(|reason| reason.as_str());
        let mut rules = named.map(|finding| finding.rule.as_str()).chain(reasons);
        rules.find_map(|rule| Some((rule, self.config().bars(&waiver.by, rule)?)))
    }
}

pub(crate) fn one_for_each_target_and_person<'w>(waivers: impl Iterator<Item = &'w Waiver>) -> Vec<Waiver> {
    let mut given = HashSet::new();
    waivers.filter(|waiver| given.insert((&waiver.target, waiver.by.as_str()))).cloned().collect()
}
