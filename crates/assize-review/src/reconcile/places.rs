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

    let mut found: Vec<(Finding, Detail)> = Vec::new();
    for (PlacedIssue { finding, others, evidence }, first) in issues.into_iter().zip(first_places) {
        let is_excepted =
            first.status == Status::Standing && first.severity >= rules.fail_on && !would_block(rules, &first);
        let detail = Detail { evidence, ..Detail::default() };
        let mut further_places = BTreeSet::new();
        for other in others {
            // An exception may cover the first place only, and a skill with its minimum severity may apply to another only.
            if is_excepted || other.origin == Origin::Skills && first.origin != Origin::Skills {
                found.push((other, detail.clone()));
            } else if other.status == Status::Standing && Location::of(&other) != Location::of(&first) {
                further_places.insert(Location::of(&other));
            }
        }
        found.push((finding, Detail { places: further_places.into_iter().collect(), ..detail }));
    }

    found.sort_by(|(a, _), (b, _)| by_place(a, b));
    let findings = identified(found.iter().map(|(finding, _)| finding), workspace);
    findings.into_iter().zip(found).map(|(finding, (_, detail))| TrackedFinding::new(finding, detail)).collect()
}

/// Copies of `findings` with fingerprints and excerpts. They are sorted by place already, so they keep their order.
fn identified<'f>(findings: impl Iterator<Item = &'f Finding>, workspace: &Workspace) -> Vec<Finding> {
    let mut findings: Vec<Finding> = findings.cloned().collect();
    identify(&mut findings, workspace);
    findings
}
