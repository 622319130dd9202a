//! Brings a finding of the earlier review into this one, and decides what a verifier has to check about it.

use assize_change::Workspace;
use assize_core::Finding;
use assize_core::finding::{Detail, Status};
use assize_core::memory::RememberedFinding;

use super::tracked::{NeededCheck, Position, TrackedFinding};
use crate::findings::identify;
use crate::load::{GateRules, LoadedChange};
use crate::memory::{Carryover, FollowedFinding};

/// An earlier finding, where its code is now. That code must not be [gone](FollowedFinding::is_gone).
pub(super) fn carry<'a>(
    followed: &FollowedFinding<'a>,
    carryover: &Carryover<'a>,
    change: &LoadedChange,
    gate: &GateRules,
) -> TrackedFinding<'a> {
    let earlier = followed.earlier;
    let workspace = &change.workspace;
    let position = match (followed.places.is_empty(), earlier.places.is_empty()) {
        (false, _) => Position::Placed,
        (true, false) => Position::Edited,
        (true, true) => Position::Unplaced,
    };
    let evidence = earlier.evidence.iter().filter_map(|anchor| workspace.follow(anchor));
    let detail = Detail {
        places: followed.places.iter().skip(1).cloned().collect(),
        evidence: evidence.map(|found| found.place).collect(),
        verifier_failed: earlier.verifier_failed,
        proof: None,
    };
    let mut carried = TrackedFinding {
        earlier: Some(earlier),
        position,
        stand_ins: followed.stand_ins.clone(),
        edited: followed.edited.clone(),
        ..TrackedFinding::new(moved(followed, position, workspace, gate), detail)
    };

    let refutation = match &earlier.refutation {
        Some(anchor) if carryover.is_trusted => workspace.follow(anchor),
        _ => None,
    };
    // A refutation holds while the code that it quoted is in place. A guard that has moved may no longer guard.
    if let Some(refutation) = refutation.as_ref().filter(|refutation| refutation.is_in_place) {
        carried.finding.status = Status::Refuted;
        carried.finding.note = carried.finding.verification.as_ref().map(|verification| verification.reason.clone());
        carried.needed_check = NeededCheck::None;
        carried.refutation = Some(refutation.place.clone());
        return carried;
    }

    let has_moved_refutation = refutation.is_some();
    let is_disputed = earlier.is_disputed || earlier.refutation.is_some() && !carryover.is_trusted;
    let has_lost_evidence = carried.detail.evidence.len() < earlier.evidence.len();
    if earlier.has_stood && !has_lost_evidence && !has_moved_refutation && !is_disputed {
        carried.needed_check = check_after_standing(&carried, earlier, carryover, change);
    }
    // A weighing holds while the code that bears on it is the same. A new caller can make a rare trigger common.
    if earlier.finding.lowered_from.is_some() && !gate.is_serious(&earlier.finding) {
        let holds = carryover.is_trusted && earlier.related_blocks == Some(carried.related_blocks(&change.context));
        carried.needed_check = if holds { NeededCheck::None } else { NeededCheck::Full };
    }
    if earlier.refutation.is_some() || is_disputed {
        carried.finding.verification = None;
    }
    carried
}

/// A finding that has stood is checked again only for what has changed. Otherwise trying again would clear it in the end.
fn check_after_standing(
    carried: &TrackedFinding<'_>,
    earlier: &RememberedFinding,
    carryover: &Carryover<'_>,
    change: &LoadedChange,
) -> NeededCheck {
    let related = carried.related_code(&change.context);
    if carryover.is_rearranged(earlier, &related) {
        return NeededCheck::Full;
    }
    if !carryover.new_lines(&related).is_empty() {
        return NeededCheck::NewCodeOnly;
    }
    if carried.position == Position::Edited { NeededCheck::Full } else { NeededCheck::None }
}

/// The earlier finding, with the place, the excerpt and the fix that suit today's code.
fn moved(followed: &FollowedFinding<'_>, position: Position, workspace: &Workspace, gate: &GateRules) -> Finding {
    let earlier = &followed.earlier.finding;
    let mut finding = Finding { excerpt: None, fix: None, fix_replaces: None, ..earlier.undecided() };
    match position {
        Position::Placed => {
            finding = finding.moved_to(&followed.places[0]);
            if fix_still_fits(earlier, &finding, workspace) {
                finding.fix.clone_from(&earlier.fix);
                finding.fix_replaces.clone_from(&earlier.fix_replaces);
            }
        }
        Position::Edited => {
            finding = Finding { verification: None, ..finding.moved_to(&followed.stand_ins[0]) };
            // A person accepted the lines as they were, so the edited ones get a fingerprint of their own.
            if gate.is_overridden(earlier) {
                finding.fingerprint.clear();
            }
        }
        Position::Unplaced if followed.earlier.unplaced_in.is_empty() => return finding,
        Position::Unplaced => return Finding { status: Status::Unverified, ..finding },
    }
    identify(std::slice::from_mut(&mut finding), workspace);
    finding
}

/// Whether the earlier fix would replace the very same lines `now`. Otherwise it could undo a new comment among them.
fn fix_still_fits(earlier: &Finding, now: &Finding, workspace: &Workspace) -> bool {
    let is_as_long = now.end_line - now.line == earlier.end_line.saturating_sub(earlier.line);
    earlier.fix.is_some()
        && is_as_long
        && workspace.snapshot.read(&now.file).is_ok_and(|text| earlier.fix_fits(&text, now.line))
}
