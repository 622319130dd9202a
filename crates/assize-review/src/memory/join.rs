//! Joining what the model found now with what stands from earlier reviews.

use std::collections::BTreeSet;

use assize_core::finding::{Detail, Location, Side, Status};
use assize_core::gate::{Rules, would_block};
use assize_core::memory::{RememberedFinding, Reply};
use assize_core::{Finding, Redacted, say, short_hash};

use super::recall::Recall;
use crate::checks;
use crate::merge::are_alike;

/// Two quotes of one defect differ by no more lines than this.
const NEAR_LINES: u32 = 3;
const MAX_OTHER_REPORTS: usize = 2;
const BETWEEN_REPORTS: &str = "\n\n";

/// One of the model's findings, on its way to the verifier and the gate.
pub struct Case<'i> {
    pub finding: Finding,
    pub detail: Detail,
    pub(crate) hearing: Hearing,
    /// The code that refutes it.
    pub proof: Option<Location>,
    /// What people have said under it, and no verifier has answered before.
    pub replies: Vec<&'i Reply>,
    pub(super) earlier: Option<&'i RememberedFinding>,
    /// Whether its code has changed, and no model has said what became of it.
    pub(super) is_unsettled: bool,
}

/// What a verifier is still to say of a finding.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hearing {
    /// Any code can refute it.
    Open,
    /// It has stood, so only code that is new since then can.
    OnNewCode,
    /// Nothing: it has been heard, or there is nothing new.
    Over,
}

pub(crate) struct Joined<'i> {
    pub cases: Vec<Case<'i>>,
    /// The serious findings whose code is gone, each with whether this review found it fixed.
    pub(super) ended: Vec<(&'i RememberedFinding, bool)>,
}

impl<'i> Recall<'i> {
    /// `is_answered` says whether a model answered all that it was asked.
    pub fn join(&self, found: Vec<(Finding, Detail)>, is_answered: bool) -> Joined<'i> {
        let mut fresh: Vec<Case<'i>> = found.into_iter().map(|(finding, detail)| Case::new(finding, detail)).collect();
        let (mut cases, mut ended) = (Vec::new(), Vec::new());
        let (there, gone): (Vec<_>, Vec<_>) = self.findings.iter().partition(|(_, places)| !places.is_empty());
        let carried: Vec<Case<'i>> = there.into_iter().map(|(earlier, places)| self.carry(earlier, places)).collect();

        // The same words decide first, so that a second defect on the same lines cannot take the first one's place.
        let mut again: Vec<Option<Case<'i>>> = carried.iter().map(|_| None).collect();
        for needs_same_words in [true, false] {
            for (case, again) in carried.iter().zip(&mut again).filter(|(_, again)| again.is_none()) {
                let is_it = |new: &Case<'_>| self.is_same(case, new, needs_same_words);
                *again = fresh.iter().position(is_it).map(|index| fresh.remove(index));
            }
        }
        for (case, again) in carried.into_iter().zip(again) {
            let is_superseded = is_answered && !self.is_serious(&case.finding) && self.is_read_now(&case.finding.file);
            cases.extend(match again {
                Some(new) => Some(self.merge(case, new)),
                None => (!is_superseded).then_some(case),
            });
        }

        for (earlier, _) in gone.into_iter().filter(|(earlier, _)| self.is_serious(&earlier.finding)) {
            let is_open = self.is_open(earlier);
            match fresh.iter().position(|new| is_open && self.is_still_there(&earlier.finding, &new.finding)) {
                Some(index) => cases.push(fresh.remove(index).continuing(earlier)),
                None if is_open && !is_answered => {
                    self.input.note(say!(self.input.locale(), "unsettled"));
                    cases.push(Case::unsettled(earlier));
                }
                None => ended.push((*earlier, is_open)),
            }
        }
        cases.append(&mut fresh);
        tell_apart(&mut cases, &ended);
        cases.iter_mut().for_each(|case| self.attach_replies(case));
        Joined { cases, ended }
    }

    fn is_read_now(&self, path: &str) -> bool {
        !self.is_trusted || self.input.workspace.find(path).is_some() && !self.was_read(path)
    }

    /// An earlier finding at the `places` that still have its code.
    fn carry(&self, earlier: &'i RememberedFinding, places: &[Location]) -> Case<'i> {
        let Location { file, line, end_line, side, .. } = places[0].clone();
        let mut finding = Finding { file, line, end_line, side, excerpt: None, ..undecided(&earlier.finding) };
        checks::identify(std::slice::from_mut(&mut finding), &self.input.workspace);
        if finding.fix.is_some() && !self.still_fits(&earlier.finding, &finding) {
            (finding.fix, finding.fix_replaces) = (None, None);
        }
        let mut detail = Detail { places: places[1..].to_vec(), ..Detail::default() };
        let follow = |anchor| self.input.workspace.follow(anchor);
        detail.evidence = earlier.evidence.iter().filter_map(follow).map(|found| found.place).collect();
        detail.verifier_failed = earlier.verifier_failed;

        // A guard that has moved may no longer guard this code.
        let proof = earlier.proof.as_ref().filter(|_| self.is_trusted).and_then(follow);
        let is_disputed = earlier.is_disputed || earlier.proof.is_some() && !self.is_trusted;
        let has_moved_proof = proof.as_ref().is_some_and(|found| !found.is_in_place);
        let proof = proof.filter(|found| found.is_in_place).map(|found| found.place);
        let has_lost_evidence = detail.evidence.len() < earlier.evidence.len();
        let hearing = match proof {
            Some(_) => Hearing::Over,
            None if !earlier.has_stood || has_lost_evidence || has_moved_proof || is_disputed => Hearing::Open,
            None if self.has_new_code() => Hearing::OnNewCode,
            None => Hearing::Over,
        };
        if proof.is_some() {
            finding.status = Status::Refuted;
            finding.note = finding.verification.as_ref().map(|verification| verification.reason.clone());
        } else if earlier.proof.is_some() || is_disputed {
            finding.verification = None;
        }
        Case { hearing, proof, earlier: Some(earlier), ..Case::new(finding, detail) }
    }

    /// Whether the earlier fix replaces the same lines where the finding is `now`. It would undo a new comment among them.
    fn still_fits(&self, earlier: &Finding, now: &Finding) -> bool {
        let is_as_long = now.end_line - now.line == earlier.end_line.saturating_sub(earlier.line);
        is_as_long && self.input.workspace.snapshot.read(&now.file).is_ok_and(|text| earlier.fix_fits(&text, now.line))
    }

    /// Whether a waiver or an exception would set the finding aside.
    pub(super) fn is_overruled(&self, finding: &Finding) -> bool {
        let rules = self.input.rules_for([finding]);
        !would_block(&Rules { fail_on: finding.severity, ..rules }, &undecided(finding))
    }

    /// Whether a state that nobody vouches for would lend the new finding a waiver that it does not have by itself.
    fn is_barred(&self, earlier: &Finding, new: &Finding) -> bool {
        let lent = || Finding { fingerprint: earlier.fingerprint.clone(), ..new.clone() };
        !self.is_trusted && earlier.fingerprint != new.fingerprint && self.is_overruled(&lent())
    }

    fn is_same(&self, carried: &Case<'_>, new: &Case<'_>, needs_same_words: bool) -> bool {
        let (earlier, place) = (&carried.finding, Location::of(&new.finding));
        let known: Vec<Location> = [Location::of(earlier)].into_iter().chain(carried.detail.places.clone()).collect();
        let Some(own) = known.iter().find(|known| overlap(known, &place)) else { return false };
        if new.finding.status != Status::Standing || self.is_barred(earlier, &new.finding) {
            return false;
        }
        // What was waived or refuted must not speak for another rule, or for code that came after it.
        let adds_new_code = |place: &Location| self.has_new_code_at(place, &known);
        let is_set_aside = earlier.status == Status::Refuted || self.is_overruled(earlier);
        if is_set_aside && (earlier.rule != new.finding.rule || new.detail.places.iter().any(adds_new_code)) {
            return false;
        }
        if needs_same_words {
            return says(earlier, &new.finding.message);
        }
        let is_near = own.line.abs_diff(place.line) + own.end_line.abs_diff(place.end_line) <= NEAR_LINES;
        is_near && !adds_new_code(&place) && (earlier.status != Status::Refuted || !self.is_trusted)
    }

    fn has_new_code_at(&self, place: &Location, known: &[Location]) -> bool {
        let Some(file) = self.input.workspace.find(&place.file).filter(|_| place.side == Side::New) else {
            return false;
        };
        let is_known =
            |line| known.iter().any(|known| overlap(known, &Location::new(&place.file, Side::New, (line, line))));
        let is_new = |line: u32| {
            file.new
                .code_only(file.path())
                .get(line as usize - 1)
                .is_some_and(|code| !code.is_empty() && self.is_new(code))
        };
        (place.line..=place.end_line).any(|line| !is_known(line) && is_new(line))
    }

    /// A finding that the model has made again. It keeps its first words, unless they cannot be relied on.
    fn merge(&self, mut carried: Case<'i>, new: Case<'i>) -> Case<'i> {
        let is_serious = self.is_serious(&carried.finding);
        if self.is_trusted && is_serious && new.finding.severity <= carried.finding.severity {
            let own = Location::of(&carried.finding);
            let is_unknown =
                |place: &Location| [&own].into_iter().chain(&carried.detail.places).all(|known| !overlap(known, place));
            let more: Vec<Location> = new.detail.places.into_iter().filter(is_unknown).collect();
            carried.detail.places.extend(more);
            self.add_report(&mut carried.finding, &new.finding);
            return carried;
        }
        let stands = is_serious && carried.finding.status == Status::Standing;
        if stands && !self.is_serious(&new.finding) {
            return carried;
        }
        let mut merged = Case { earlier: carried.earlier, ..new };
        if stands {
            self.add_report(&mut merged.finding, &carried.finding);
            merged.hearing = carried.hearing;
            merged.finding.verification = carried.finding.verification;
        }
        merged.finding.fingerprint = carried.finding.fingerprint;
        merged
    }

    /// Other words for the same lines may be another defect, so the verifier and whoever waives have to see them too.
    fn add_report(&self, finding: &mut Finding, other: &Finding) {
        let also = say!(self.input.locale(), "also-reported");
        if !self.is_serious(other) || says(finding, &other.message) {
            return;
        }
        // The newest words always stay, in the place of the last ones.
        let last = finding.message.match_indices(&also).nth(MAX_OTHER_REPORTS - 1).map(|(at, _)| at);
        let kept = finding.message[..last.unwrap_or(finding.message.len())].trim_end();
        finding.message = Redacted::new(&format!("{kept}{BETWEEN_REPORTS}{also} {}", other.message));
    }

    /// Whether a new finding says that an earlier one, whose code has changed, is not fixed.
    fn is_still_there(&self, earlier: &Finding, new: &Finding) -> bool {
        let is_near = new.file == earlier.file && earlier.line.abs_diff(new.line) <= NEAR_LINES;
        let is_alike = (new.file == earlier.file || new.file == self.home(earlier)) && says(earlier, &new.message);
        // It takes more to pass a waiver on.
        let is_it =
            if self.is_overruled(earlier) { is_near && is_alike } else { is_alike || is_near && self.is_serious(new) };
        is_it && new.status == Status::Standing && !self.is_barred(earlier, new)
    }

    fn attach_replies(&self, case: &mut Case<'i>) {
        let mut heard = case.earlier.map(|earlier| earlier.heard.clone()).unwrap_or_default();
        let replies = self.input.since.iter().flat_map(|since| &since.replies);
        for reply in replies.filter(|reply| reply.fingerprint == case.finding.fingerprint) {
            let may_be_heard =
                case.finding.status == Status::Standing && !case.is_unsettled && !self.is_overruled(&case.finding);
            if may_be_heard && heard.len() < Reply::MAX_HEARD && heard.insert(reply.id()) {
                case.replies.push(reply);
                case.hearing = Hearing::Open;
            }
        }
    }
}

impl<'i> Case<'i> {
    pub fn new(finding: Finding, detail: Detail) -> Self {
        let (proof, replies, earlier) = Default::default();
        Self { finding, detail, hearing: Hearing::Open, proof, replies, earlier, is_unsettled: false }
    }

    fn continuing(mut self, earlier: &'i RememberedFinding) -> Self {
        self.finding.fingerprint.clone_from(&earlier.finding.fingerprint);
        Self { earlier: Some(earlier), ..self }
    }

    /// What was not checked is not fixed.
    fn unsettled(earlier: &'i RememberedFinding) -> Self {
        let finding = Finding { excerpt: None, fix: None, fix_replaces: None, ..undecided(&earlier.finding) };
        Self {
            hearing: Hearing::Over,
            earlier: Some(earlier),
            is_unsettled: true,
            ..Self::new(finding, Detail::default())
        }
    }
}

/// The finding before any gate or verifier has set it aside.
pub(super) fn undecided(finding: &Finding) -> Finding {
    Finding { status: Status::Standing, blocking: false, note: None, exception_expired: None, ..finding.clone() }
}

fn says(finding: &Finding, message: &str) -> bool {
    finding.message.contains(message)
        || are_alike(&finding.message, message)
        || finding.message.split(BETWEEN_REPORTS).any(|report| are_alike(report, message))
}

fn overlap(a: &Location, b: &Location) -> bool {
    a.file == b.file && a.side == b.side && a.line <= b.end_line && b.line <= a.end_line
}

/// Another defect on the same first line would get an earlier finding's fingerprint, and with it its waiver.
fn tell_apart(cases: &mut [Case<'_>], ended: &[(&RememberedFinding, bool)]) {
    let mut taken: BTreeSet<String> = ended.iter().map(|(earlier, _)| earlier.finding.fingerprint.clone()).collect();
    for Case { finding, .. } in cases {
        while !taken.insert(finding.fingerprint.clone()) {
            finding.fingerprint = short_hash(&finding.fingerprint);
        }
    }
}
