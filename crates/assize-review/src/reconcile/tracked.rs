//! A finding of the model, with what the verifier and the next review need to know about it.

use assize_change::context::{Claim, Context, RelatedCode};
use assize_core::finding::{Detail, Location, Verification};
use assize_core::memory::{Anchor, RememberedFinding, Reply};
use assize_core::{Finding, Redacted};

/// One of the model's findings, new or carried over, on its way to the verifier and the gate.
pub(crate) struct TrackedFinding<'a> {
    pub(crate) finding: Finding,
    pub(crate) detail: Detail,
    /// The messages of like reports that were merged into it. One may name a graver harm, so the verifier sees them.
    pub(crate) other_wordings: Vec<Redacted>,
    pub(crate) needed_check: NeededCheck,
    /// The code that refutes it.
    pub(crate) refutation: Option<Location>,
    /// What people have written under it, and no verifier has answered in an earlier review.
    pub(crate) replies: Vec<&'a Reply>,
    /// The finding of the earlier review that it continues.
    pub(crate) earlier: Option<&'a RememberedFinding>,
    pub(crate) position: Position,
    /// The code that has replaced its edited places or, if it has no place, the edits that it may be about.
    pub(crate) stand_ins: Vec<Location>,
    /// Its edited places. They are kept for as long as it also has an unchanged one.
    pub(crate) edited: Vec<&'a Anchor>,
}

/// How a finding is tied to today's code.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Position {
    /// It accuses lines that are there.
    Placed,
    /// All the lines that it accused have been edited since. It is shown at the first of its stand-ins.
    Edited,
    /// An earlier review made it, and could not tie it to any lines.
    Unplaced,
}

/// What a verifier still has to check about a finding.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NeededCheck {
    /// Whether any code refutes it.
    Full,
    /// Whether code that is new since the earlier review refutes it. It has stood against the rest.
    NewCodeOnly,
    /// Nothing: it has been checked, and nothing is new since.
    None,
}

/// An earlier finding that is no longer reported. It is remembered in case its code comes back.
pub(crate) struct GoneFinding<'a> {
    pub(crate) earlier: &'a RememberedFinding,
    /// False if it had been fixed or refuted before this review.
    pub(crate) is_newly_fixed: bool,
    /// The refutation that shows it to be fixed. Without one, its code is gone.
    pub(crate) verification: Option<Verification>,
}

impl TrackedFinding<'_> {
    pub(crate) fn new(finding: Finding, detail: Detail) -> Self {
        Self {
            finding,
            detail,
            other_wordings: Vec::new(),
            needed_check: NeededCheck::Full,
            refutation: None,
            replies: Vec::new(),
            earlier: None,
            position: Position::Placed,
            stand_ins: Vec::new(),
            edited: Vec::new(),
        }
    }

    /// The lines that the finding accuses: its own place, and then its further ones.
    pub(crate) fn places(&self) -> Vec<Location> {
        if self.position != Position::Placed {
            return Vec::new();
        }
        [&[Location::of(&self.finding)], self.detail.places.as_slice()].concat()
    }

    /// All the places where a verifier has to look.
    pub(crate) fn places_to_check(&self) -> Vec<Location> {
        [self.places(), self.stand_ins.clone()].concat()
    }

    /// The code that can refute or fix the finding.
    pub(crate) fn related_code<'c>(&self, context: &'c Context) -> RelatedCode<'c> {
        let places = self.places_to_check();
        context.related_to(&Claim { text: &self.finding.message, places: &places, evidence: &self.detail.evidence })
    }

    /// A hash of each edited function that bears on the finding.
    pub(crate) fn related_blocks(&self, context: &Context) -> Vec<String> {
        self.related_code(context).edited_blocks().into_iter().map(|block| block.hash).collect()
    }

    /// The ids of the replies that a verifier has answered in this review.
    pub(crate) fn answered_replies(&self) -> Vec<String> {
        if self.needed_check != NeededCheck::None {
            return Vec::new();
        }
        self.replies.iter().map(|reply| reply.id()).collect()
    }
}
