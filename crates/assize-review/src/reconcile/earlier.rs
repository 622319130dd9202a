//! Matches the model's new findings with those of the earlier review.
//!
//! A finding that is made again keeps its fingerprint, and with it its waiver, its thread and its refutation. So a match
//! must never let those pass to a different defect.

use std::collections::BTreeSet;

use assize_core::finding::{Location, Side, Status};
use assize_core::memory::Reply;
use assize_core::{Finding, Origin, Redacted, say, short_hash};

use super::carry::carry;
use super::tracked::{GoneFinding, NeededCheck, TrackedFinding};
use crate::findings::are_alike;
use crate::load::{GateRules, LoadedChange};
use crate::memory::{Carryover, FollowedFinding};

/// Two quotes of one defect differ by no more lines than this.
const NEAR_LINES: u32 = 3;
/// How many other wordings a finding's message keeps after its own.
const MAX_OTHER_REPORTS: usize = 2;
const BETWEEN_REPORTS: &str = "\n\n";

pub(super) struct Matcher<'s, 'a> {
    pub(super) carryover: &'s Carryover<'a>,
    pub(super) change: &'s LoadedChange,
    pub(super) gate: &'s GateRules,
}

/// What two findings on overlapping lines need to count as one.
#[derive(Clone, Copy)]
enum MatchBy {
    Wording,
    Lines,
}

impl<'a> Matcher<'_, 'a> {
    /// Joins `new` with the earlier findings. `is_answered` says whether a model answered all that it was asked.
    ///
    /// That the model no longer reports a finding which could block never closes it.
    pub(super) fn join(
        &self,
        mut new: Vec<TrackedFinding<'a>>,
        is_answered: bool,
    ) -> (Vec<TrackedFinding<'a>>, Vec<GoneFinding<'a>>) {
        let (unchanged, changed): (Vec<&FollowedFinding<'a>>, Vec<_>) =
            self.carryover.findings.iter().partition(|followed| !followed.places.is_empty());
        let mut tracked = self.join_unchanged(&unchanged, &mut new, is_answered);

        let mut gone = Vec::new();
        for followed in changed.into_iter().filter(|followed| self.gate.is_serious(&followed.earlier.finding)) {
            let earlier = followed.earlier;
            if !followed.is_open {
                gone.push(GoneFinding { earlier, is_newly_fixed: false, verification: None });
            } else if let Some(index) = new.iter().position(|new| self.is_reported_again(followed, &new.finding)) {
                tracked.push(self.continue_at(new.remove(index), followed));
            } else if followed.is_gone() {
                // The reviewer is told of it once more, until it has read whatever came instead.
                gone.push(GoneFinding { earlier, is_newly_fixed: is_answered, verification: None });
            } else {
                let says_the_same = |new: &Finding| already_says(&earlier.finding, &new.message);
                // A milder report, or one that has no place, adds nothing to it.
                new.retain(|new| self.can_continue(&new.finding) || !says_the_same(&new.finding));
                tracked.push(self.carry(followed));
            }
        }

        tracked.append(&mut new);
        make_fingerprints_unique(&mut tracked, &gone);
        for finding in &mut tracked {
            self.attach_replies(finding);
        }
        (tracked, gone)
    }

    /// Carries over the earlier findings whose code is still there. One that was made again is taken out of `new`.
    fn join_unchanged(
        &self,
        unchanged: &[&FollowedFinding<'a>],
        new: &mut Vec<TrackedFinding<'a>>,
        is_answered: bool,
    ) -> Vec<TrackedFinding<'a>> {
        let mut pairs: Vec<(TrackedFinding<'a>, Option<TrackedFinding<'a>>)> =
            unchanged.iter().map(|followed| (self.carry(followed), None)).collect();
        // Wording goes first, so that a second defect on the same lines cannot take the first one's place.
        for by in [MatchBy::Wording, MatchBy::Lines] {
            for (carried, repeat) in &mut pairs {
                if repeat.is_none() {
                    *repeat = new.iter().position(|new| self.is_same(carried, new, by)).map(|index| new.remove(index));
                }
            }
        }
        let mut tracked = Vec::new();
        for (carried, repeat) in pairs {
            match repeat {
                Some(repeat) => tracked.push(self.merge(carried, repeat)),
                None if is_answered && self.may_lapse(&carried.finding) => {}
                None => tracked.push(carried),
            }
        }
        tracked
    }

    fn carry(&self, followed: &FollowedFinding<'a>) -> TrackedFinding<'a> {
        carry(followed, self.carryover, self.change, self.gate)
    }

    /// Whether a finding goes away when the model does not repeat it: it cannot block, and its file was read again.
    fn may_lapse(&self, finding: &Finding) -> bool {
        if self.gate.is_serious(finding) {
            return false;
        }
        if !self.carryover.is_trusted {
            return true;
        }
        // It is a confirmed defect, and a later push may make it worse.
        if finding.lowered_from.is_some() {
            return false;
        }
        self.change.workspace.find(&finding.file).is_some() && !self.carryover.was_read(&finding.file)
    }

    /// Whether matching would give `new` a waiver or an exception on the word of a memory that may be forged.
    fn would_borrow_override(&self, carried: &TrackedFinding<'_>, new: &Finding) -> bool {
        let is_vouched_for = self.carryover.is_trusted && !carried.earlier.is_some_and(|earlier| earlier.is_unvouched);
        let earlier = &carried.finding;
        if is_vouched_for || earlier.fingerprint == new.fingerprint {
            return false;
        }
        self.gate.is_overridden(&Finding { fingerprint: earlier.fingerprint.clone(), ..new.clone() })
    }

    /// Whether `new` reports the same defect as a finding that was `carried` over.
    fn is_same(&self, carried: &TrackedFinding<'_>, new: &TrackedFinding<'_>, by: MatchBy) -> bool {
        let earlier = &carried.finding;
        let known_places = carried.places();
        let place = Location::of(&new.finding);
        let Some(known) = known_places.iter().find(|known| known.overlaps(&place)) else { return false };
        if new.finding.status != Status::Standing || self.would_borrow_override(carried, &new.finding) {
            return false;
        }

        // What was waived or refuted must not speak for another rule, or for code that came after it.
        let has_new_code = |place: &Location| self.has_new_code_at(place, &known_places);
        let is_set_aside = earlier.status == Status::Refuted || self.gate.is_overridden(earlier);
        if is_set_aside && (earlier.rule != new.finding.rule || new.detail.places.iter().any(has_new_code)) {
            return false;
        }
        match by {
            MatchBy::Wording => already_says(earlier, &new.finding.message),
            MatchBy::Lines => {
                let distance = known.line.abs_diff(place.line) + known.end_line.abs_diff(place.end_line);
                let is_refuted_for_good = earlier.status == Status::Refuted && self.carryover.is_trusted;
                distance <= NEAR_LINES && !has_new_code(&place) && !is_refuted_for_good
            }
        }
    }

    /// Whether `place` holds a line of code that is new since the earlier review, outside the `known` places.
    fn has_new_code_at(&self, place: &Location, known: &[Location]) -> bool {
        if place.side != Side::New {
            return false;
        }
        let Some(file) = self.change.workspace.find(&place.file) else { return false };
        (place.line..=place.end_line).any(|line| {
            let here = Location::new(&place.file, Side::New, (line, line));
            if known.iter().any(|known| known.overlaps(&here)) {
                return false;
            }
            let code = file.new.code_only(file.path()).get(line as usize - 1);
            code.is_some_and(|code| !code.is_empty() && self.carryover.is_new(code))
        })
    }

    /// Makes one finding of a `carried` one and its `repeat`. The first wording stays, unless it cannot be relied on.
    fn merge(&self, mut carried: TrackedFinding<'a>, repeat: TrackedFinding<'a>) -> TrackedFinding<'a> {
        if self.is_weighed_already(&carried, &repeat) {
            return carried;
        }
        let is_serious = self.gate.is_serious(&carried.finding);
        if self.carryover.is_trusted && is_serious && repeat.finding.severity <= carried.finding.severity {
            let known = carried.places();
            let places = repeat.detail.places.into_iter();
            carried.detail.places.extend(places.filter(|place| !known.iter().any(|known| known.overlaps(place))));
            self.add_report(&mut carried.finding, &repeat.finding);
            return carried;
        }

        let stands = is_serious && carried.finding.status == Status::Standing;
        if stands && !self.gate.is_serious(&repeat.finding) {
            return carried;
        }
        let mut merged =
            TrackedFinding { earlier: carried.earlier, stand_ins: carried.stand_ins, edited: carried.edited, ..repeat };
        if stands {
            self.add_report(&mut merged.finding, &carried.finding);
            merged.needed_check = carried.needed_check;
            merged.finding.verification = carried.finding.verification;
        }
        merged.finding.fingerprint = carried.finding.fingerprint;
        merged
    }

    /// Whether `repeat` adds nothing to a lowered finding. Other words may name another harm, and a skill has a floor.
    fn is_weighed_already(&self, carried: &TrackedFinding<'_>, repeat: &TrackedFinding<'_>) -> bool {
        carried.finding.lowered_from.is_some()
            && carried.needed_check == NeededCheck::None
            && !self.carryover.has_new_base
            && repeat.finding.origin == Origin::Model
            && repeat.finding.message == carried.finding.message
            && repeat.other_wordings.is_empty()
            && repeat.places() == carried.places()
    }

    /// Appends the message of `other`. Other words may mean another defect, so the verifier and whoever waives see both.
    fn add_report(&self, finding: &mut Finding, other: &Finding) {
        if !self.gate.is_serious(other) || already_says(finding, &other.message) {
            return;
        }
        let also = say!(self.gate.locale(), "also-reported");
        // At the limit, the new report takes the place of the last one.
        let last_report = finding.message.match_indices(&also).nth(MAX_OTHER_REPORTS - 1);
        let end = last_report.map_or(finding.message.len(), |(at, _)| at);
        let kept = finding.message[..end].trim_end();
        finding.message = Redacted::new(&format!("{kept}{BETWEEN_REPORTS}{also} {}", other.message));
    }

    /// Whether `new` has a place, and is severe enough to take over from an earlier finding that could block.
    fn can_continue(&self, new: &Finding) -> bool {
        new.status == Status::Standing && self.gate.is_serious(new)
    }

    /// Whether `new` reports the defect of an earlier finding that has no unchanged code.
    fn is_reported_again(&self, followed: &FollowedFinding<'_>, new: &Finding) -> bool {
        let earlier = &followed.earlier.finding;
        let is_at_stand_in = followed.stand_ins.iter().any(|place| place.overlaps(&Location::of(new)));
        let is_edited_place = is_at_stand_in && !followed.edited.is_empty();
        self.can_continue(new) && (is_edited_place || already_says(earlier, &new.message))
    }

    /// Makes `new` the continuation of an earlier finding that has no unchanged code.
    fn continue_at(&self, mut new: TrackedFinding<'a>, followed: &FollowedFinding<'a>) -> TrackedFinding<'a> {
        let earlier = &followed.earlier.finding;
        // A person accepted the lines as they were, so these keep their own fingerprint.
        if !self.gate.is_overridden(earlier) {
            new.finding.fingerprint.clone_from(&earlier.fingerprint);
        }
        self.add_report(&mut new.finding, earlier);
        let places = new.places();
        for (anchor, stand_in) in followed.edited.iter().zip(&followed.stand_ins) {
            if !places.iter().any(|place| place.overlaps(stand_in)) {
                new.edited.push(anchor);
                new.stand_ins.push(stand_in.clone());
            }
        }
        TrackedFinding { earlier: Some(followed.earlier), ..new }
    }

    /// Gives a finding the replies that have not been answered yet. Any such reply has it verified again in full.
    fn attach_replies(&self, tracked: &mut TrackedFinding<'a>) {
        let finding = &tracked.finding;
        let replies: Vec<&'a Reply> =
            self.carryover.replies.iter().filter(|reply| reply.fingerprint == finding.fingerprint).collect();
        if replies.is_empty() || finding.status != Status::Standing || self.gate.is_overridden(finding) {
            return;
        }
        let mut answered = tracked.earlier.map(|earlier| earlier.heard.clone()).unwrap_or_default();
        for reply in replies {
            if answered.len() < Reply::MAX_ANSWERED && answered.insert(reply.id()) {
                tracked.replies.push(reply);
                tracked.needed_check = NeededCheck::Full;
            }
        }
    }
}

/// Whether the finding's message, or one of the reports in it, says much the same as `message`.
fn already_says(finding: &Finding, message: &str) -> bool {
    finding.message.contains(message)
        || are_alike(&finding.message, message)
        || finding.message.split(BETWEEN_REPORTS).any(|report| are_alike(report, message))
}

/// Another defect on the same first line would otherwise get an earlier finding's fingerprint, and with it its waiver.
fn make_fingerprints_unique(tracked: &mut [TrackedFinding<'_>], gone: &[GoneFinding<'_>]) {
    let mut taken: BTreeSet<String> = gone.iter().map(|gone| gone.earlier.finding.fingerprint.clone()).collect();
    for TrackedFinding { finding, .. } in tracked {
        while !taken.insert(finding.fingerprint.clone()) {
            finding.fingerprint = short_hash(&finding.fingerprint);
        }
    }
}
