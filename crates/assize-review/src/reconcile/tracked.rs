//! A finding of the model, with what the verifier and the next review need to know about it.

use assize_core::Finding;
use assize_core::finding::{Detail, Location};
use assize_core::memory::{RememberedFinding, Reply};

/// One of the model's findings, new or carried over, on its way to the verifier and the gate.
pub(crate) struct TrackedFinding<'a> {
    pub(crate) finding: Finding,
    pub(crate) detail: Detail,
    pub(crate) needed_check: NeededCheck,
    /// The code that refutes it.
    pub(crate) proof: Option<Location>,
    /// What people have written under it, and no verifier has answered in an earlier review.
    pub(crate) replies: Vec<&'a Reply>,
    /// The finding of the earlier review that it continues.
    pub(crate) earlier: Option<&'a RememberedFinding>,
    /// Whether its code has changed, and no model has said whether the defect is still there.
    pub(crate) is_unsettled: bool,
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

/// An earlier finding whose code is gone. It is remembered in case the code comes back.
pub(crate) struct GoneFinding<'a> {
    pub(crate) earlier: &'a RememberedFinding,
    /// False if it had been fixed or refuted before this review.
    pub(crate) is_newly_fixed: bool,
}

impl TrackedFinding<'_> {
    pub(crate) fn new(finding: Finding, detail: Detail) -> Self {
        Self {
            finding,
            detail,
            needed_check: NeededCheck::Full,
            proof: None,
            replies: Vec::new(),
            earlier: None,
            is_unsettled: false,
        }
    }

    /// The finding's own place, and then its further ones.
    pub(crate) fn places(&self) -> Vec<Location> {
        [&[Location::of(&self.finding)], self.detail.places.as_slice()].concat()
    }

    /// The ids of the replies that a verifier has answered in this review.
    pub(crate) fn answered_replies(&self) -> Vec<String> {
        if self.needed_check != NeededCheck::None {
            return Vec::new();
        }
        self.replies.iter().map(|reply| reply.id()).collect()
    }
}
