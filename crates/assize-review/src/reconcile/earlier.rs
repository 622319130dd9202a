//! Matches the model's new findings with those of the earlier review.
//!
//! A finding that is made again keeps its fingerprint, and with it its waiver, its thread and its refutation. So a match
//! must never let those pass to a different defect.

use std::collections::BTreeSet;

use assize_change::Workspace;
use assize_core::finding::{Detail, Location, Side, Status};
use assize_core::memory::{RememberedFinding, Reply};
use assize_core::{Finding, Redacted, say, short_hash};

use super::tracked::{GoneFinding, NeededCheck, TrackedFinding};
use crate::findings::{are_alike, identify};
use crate::load::GateRules;
use crate::memory::{Carryover, FollowedFinding};
use crate::notes::Notes;

/// Two quotes of one defect differ by no more lines than this.
const NEAR_LINES: u32 = 3;
/// How many other wordings a finding's message keeps after its own.
const MAX_OTHER_REPORTS: usize = 2;
const BETWEEN_REPORTS: &str = "\n\n";

pub(super) struct Matcher<'s, 'a> {
    pub(super) carryover: &'s Carryover<'a>,
    pub(super) workspace: &'s Workspace,
    pub(super) gate: &'s GateRules,
    pub(super) notes: &'s Notes,
}

/// What two findings on overlapping lines need to count as one.
#[derive(Clone, Copy)]
enum MatchBy {
    Wording,
    Lines,
}

impl<'a> Matcher<'_, 'a> {
    /// Joins `new` with the earlier findings. `is_answered` says whether a model answered all that it was asked.
    pub(super) fn join(
        &self,
        mut new: Vec<TrackedFinding<'a>>,
        is_answered: bool,
    ) -> (Vec<TrackedFinding<'a>>, Vec<GoneFinding<'a>>) {
        let (unchanged, changed): (Vec<&FollowedFinding<'a>>, Vec<_>) =
            self.carryover.findings.iter().partition(|followed| !followed.places.is_empty());
        let mut tracked = self.join_unchanged(&unchanged, &mut new, is_answered);

        let mut gone = Vec::new();
        for earlier in changed.into_iter().map(|followed| followed.earlier) {
            if !self.gate.is_serious(&earlier.finding) {
                continue;
            }
            if !self.carryover.is_open(earlier) {
                gone.push(GoneFinding { earlier, is_newly_fixed: false });
            } else if let Some(index) = new.iter().position(|new| self.is_still_there(&earlier.finding, &new.finding)) {
                let mut continued = new.remove(index);
                continued.finding.fingerprint.clone_from(&earlier.finding.fingerprint);
                continued.earlier = Some(earlier);
                tracked.push(continued);
            } else if is_answered {
                gone.push(GoneFinding { earlier, is_newly_fixed: true });
            } else {
                self.notes.add(say!(self.gate.locale(), "unsettled"));
                tracked.push(unsettled(earlier));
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

    /// Whether a finding goes away when the model does not repeat it: it cannot block, and its file was read again.
    fn may_lapse(&self, finding: &Finding) -> bool {
        if self.gate.is_serious(finding) {
            return false;
        }
        if !self.carryover.is_trusted {
            return true;
        }
        self.workspace.find(&finding.file).is_some() && !self.carryover.was_read(&finding.file)
    }

    /// An earlier finding, at the places that still have its code.
    fn carry(&self, followed: &FollowedFinding<'a>) -> TrackedFinding<'a> {
        let earlier = followed.earlier;
        let is_trusted = self.carryover.is_trusted;
        let mut finding = Finding { excerpt: None, ..earlier.finding.undecided().moved_to(&followed.places[0]) };
        identify(std::slice::from_mut(&mut finding), self.workspace);
        if finding.fix.is_some() && !self.fix_still_fits(&earlier.finding, &finding) {
            finding.fix = None;
            finding.fix_replaces = None;
        }
        let evidence = earlier.evidence.iter().filter_map(|anchor| self.workspace.follow(anchor));
        let detail = Detail {
            places: followed.places[1..].to_vec(),
            evidence: evidence.map(|found| found.place).collect(),
            verifier_failed: earlier.verifier_failed,
        };

        let proof = match &earlier.proof {
            Some(anchor) if is_trusted => self.workspace.follow(anchor),
            _ => None,
        };
        // A refutation holds while the code that it quoted is in place. A guard that has moved may no longer guard.
        if let Some(proof) = proof.as_ref().filter(|proof| proof.is_in_place) {
            finding.status = Status::Refuted;
            finding.note = finding.verification.as_ref().map(|verification| verification.reason.clone());
            return TrackedFinding {
                needed_check: NeededCheck::None,
                proof: Some(proof.place.clone()),
                earlier: Some(earlier),
                ..TrackedFinding::new(finding, detail)
            };
        }

        let has_moved_proof = proof.is_some();
        let is_disputed = earlier.is_disputed || earlier.proof.is_some() && !is_trusted;
        let has_lost_evidence = detail.evidence.len() < earlier.evidence.len();
        let needed_check = if !earlier.has_stood || has_lost_evidence || has_moved_proof || is_disputed {
            NeededCheck::Full
        } else if self.carryover.has_new_code() {
            NeededCheck::NewCodeOnly
        } else {
            NeededCheck::None
        };
        if earlier.proof.is_some() || is_disputed {
            finding.verification = None;
        }
        TrackedFinding { needed_check, earlier: Some(earlier), ..TrackedFinding::new(finding, detail) }
    }

    /// Whether the earlier fix would replace the very same lines `now`. Otherwise it could undo a new comment among them.
    fn fix_still_fits(&self, earlier: &Finding, now: &Finding) -> bool {
        let is_as_long = now.end_line - now.line == earlier.end_line.saturating_sub(earlier.line);
        is_as_long && self.workspace.snapshot.read(&now.file).is_ok_and(|text| earlier.fix_fits(&text, now.line))
    }

    /// Whether matching would give `new` a waiver or an exception on the word of a memory that may be forged.
    fn would_borrow_override(&self, earlier: &Finding, new: &Finding) -> bool {
        if self.carryover.is_trusted || earlier.fingerprint == new.fingerprint {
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
        if new.finding.status != Status::Standing || self.would_borrow_override(earlier, &new.finding) {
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
        let Some(file) = self.workspace.find(&place.file) else { return false };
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
        let mut merged = TrackedFinding { earlier: carried.earlier, ..repeat };
        if stands {
            self.add_report(&mut merged.finding, &carried.finding);
            merged.needed_check = carried.needed_check;
            merged.finding.verification = carried.finding.verification;
        }
        merged.finding.fingerprint = carried.finding.fingerprint;
        merged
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

    /// Whether `new` says that an `earlier` finding, whose code has changed, is not fixed.
    fn is_still_there(&self, earlier: &Finding, new: &Finding) -> bool {
        if new.status != Status::Standing || self.would_borrow_override(earlier, new) {
            return false;
        }
        let is_same_file = new.file == earlier.file;
        let is_near = is_same_file && earlier.line.abs_diff(new.line) <= NEAR_LINES;
        let is_in_its_file = is_same_file || new.file == self.carryover.file_to_reread(earlier);
        let is_worded_alike = is_in_its_file && already_says(earlier, &new.message);
        // It takes both to pass a waiver or an exception on.
        if self.gate.is_overridden(earlier) {
            return is_near && is_worded_alike;
        }
        is_worded_alike || is_near && self.gate.is_serious(new)
    }

    /// Gives a finding the replies that have not been answered yet. Any such reply has it verified again in full.
    fn attach_replies(&self, tracked: &mut TrackedFinding<'a>) {
        let finding = &tracked.finding;
        let replies: Vec<&'a Reply> =
            self.carryover.replies.iter().filter(|reply| reply.fingerprint == finding.fingerprint).collect();
        if replies.is_empty()
            || finding.status != Status::Standing
            || tracked.is_unsettled
            || self.gate.is_overridden(finding)
        {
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

/// An earlier finding whose code has changed, and about which no model has answered. It stands, since it was not checked.
fn unsettled(earlier: &RememberedFinding) -> TrackedFinding<'_> {
    let finding = Finding { excerpt: None, fix: None, fix_replaces: None, ..earlier.finding.undecided() };
    TrackedFinding {
        needed_check: NeededCheck::None,
        earlier: Some(earlier),
        is_unsettled: true,
        ..TrackedFinding::new(finding, Detail::default())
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
