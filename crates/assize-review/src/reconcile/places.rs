//! Turns an issue with several places into findings.
//!
//! One defect at several places is one finding, which the gate judges by its first place. A place that the gate would
//! judge more strictly than the first becomes a finding of its own.

use std::collections::BTreeSet;

use assize_change::Workspace;
use assize_core::finding::{Detail, Location, Status};
use assize_core::gate::{Rules, would_block};
use assize_core::{Finding, Origin};

use super::tracked::TrackedFinding;
use crate::ask::PlacedIssue;
use crate::findings::{by_place, identify};

/// The findings of `issues`, with fingerprints and excerpts.
///
/// `rules` hold no waivers, because a person who waives a finding means the whole defect.
pub(super) fn into_findings<'a>(
    mut issues: Vec<PlacedIssue>,
    workspace: &Workspace,
    rules: &Rules,
) -> Vec<TrackedFinding<'a>> {
    issues.sort_by(|a, b| by_place(&a.finding, &b.finding));
    // An exception may name a fingerprint, so the first places need theirs already.
    let first_places = identified(issues.iter().map(|issue| &issue.finding), workspace);

    let mut found: Vec<TrackedFinding<'a>> = Vec::new();
    for (PlacedIssue { finding, others, evidence, other_wordings }, first) in issues.into_iter().zip(first_places) {
        let is_excepted =
            first.status == Status::Standing && first.severity >= rules.fail_on && !would_block(rules, &first);
        let detail = Detail { evidence, ..Detail::default() };
        let tracked = |finding, detail| TrackedFinding {
            other_wordings: other_wordings.clone(),
            ..TrackedFinding::new(finding, detail)
        };
        let mut further_places = BTreeSet::new();
        for other in others {
            // An exception may cover the first place only, and a skill with its minimum severity may apply to another only.
            if is_excepted || other.origin == Origin::Skills && first.origin != Origin::Skills {
                found.push(tracked(other, detail.clone()));
            } else if other.status == Status::Standing && Location::of(&other) != Location::of(&first) {
                further_places.insert(Location::of(&other));
            }
        }
        found.push(tracked(finding, Detail { places: further_places.into_iter().collect(), ..detail }));
    }

    found.sort_by(|a, b| by_place(&a.finding, &b.finding));
    let findings = identified(found.iter().map(|found| &found.finding), workspace);
    findings.into_iter().zip(found).map(|(finding, found)| TrackedFinding { finding, ..found }).collect()
}

/// Copies of `findings` with fingerprints and excerpts. They are sorted by place already, so they keep their order.
fn identified<'f>(findings: impl Iterator<Item = &'f Finding>, workspace: &Workspace) -> Vec<Finding> {
    let mut findings: Vec<Finding> = findings.cloned().collect();
    identify(&mut findings, workspace);
    findings
}
