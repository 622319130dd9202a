//! One defect at several places. It is one finding, unless that would let its first place speak for the others.

use std::collections::BTreeSet;

use assize_core::Finding;
use assize_core::finding::{Detail, Location, Status};
use assize_core::gate::would_block;

use crate::checks;
use crate::input::Input;

/// An issue of the model, at each of its places.
#[derive(Clone)]
pub(crate) struct Placed {
    pub(crate) finding: Finding,
    pub(crate) others: Vec<Finding>,
    pub(crate) evidence: Vec<Location>,
}

/// The findings with their fingerprints and excerpts, each beside its detail.
pub(crate) fn settle(mut placed: Vec<Placed>, input: &Input) -> Vec<(Finding, Detail)> {
    placed.sort_by(|a, b| checks::by_place(&a.finding, &b.finding));
    // An exception may name a fingerprint. A waiver is a person's word on the whole defect.
    let firsts = identified(placed.iter().map(|placed| &placed.finding), input);
    let rules = input.rules();
    let mut found = Vec::new();
    for (Placed { finding, others, evidence }, first) in placed.into_iter().zip(firsts) {
        let is_excepted =
            first.status == Status::Standing && first.severity >= rules.fail_on && !would_block(&rules, &first);
        // A rule's floor, too, may hold at one place only.
        let (apart, mut along): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|other| is_excepted || other.severity > first.severity);
        along.retain(|other| other.status == Status::Standing && Location::of(other) != Location::of(&first));
        let mut detail = Detail { evidence, ..Detail::default() };
        found.extend(apart.into_iter().map(|other| (other, detail.clone())));
        detail.places = along.iter().map(Location::of).collect::<BTreeSet<_>>().into_iter().collect();
        found.push((finding, detail));
    }
    found.sort_by(|(a, _), (b, _)| checks::by_place(a, b));
    let findings = identified(found.iter().map(|(finding, _)| finding), input);
    findings.into_iter().zip(found.into_iter().map(|(_, detail)| detail)).collect()
}

/// `findings` are sorted by place already, so they keep their order.
fn identified<'f>(findings: impl Iterator<Item = &'f Finding>, input: &Input) -> Vec<Finding> {
    let mut findings: Vec<Finding> = findings.cloned().collect();
    checks::identify(&mut findings, &input.workspace);
    findings
}
