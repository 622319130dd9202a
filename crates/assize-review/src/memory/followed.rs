//! Finds where each finding of the earlier review is now.

use assize_change::{FileChange, Workspace, net};
use assize_core::finding::{Location, Side};
use assize_core::memory::{Anchor, Memory, RememberedFinding};
use assize_core::proof::Proof;

use crate::load::GateRules;

/// The most edits that stand in for an objection without a place.
const MAX_STAND_INS: usize = 200;

/// An earlier finding, and where its code is now.
pub(crate) struct FollowedFinding<'a> {
    pub(crate) earlier: &'a RememberedFinding,
    /// Whether it is severe enough to block, and neither a fix nor a refutation that still holds has closed it.
    pub(crate) is_open: bool,
    /// Those of its places whose code is still there, unchanged.
    pub(crate) places: Vec<Location>,
    /// Those of its places whose code has been edited.
    pub(crate) edited: Vec<&'a Anchor>,
    /// The code that has replaced the `edited` places. For a finding with no place, the edits that it may be about.
    pub(crate) stand_ins: Vec<Location>,
    /// Whether its code is gone, and only its test can keep it open. Its stand-in is then just a place to show it at.
    pub(crate) is_kept_for_test: bool,
}

impl FollowedFinding<'_> {
    /// Whether nothing is left of the code that the finding was about.
    pub(crate) fn is_gone(&self) -> bool {
        self.places.is_empty() && self.stand_ins.is_empty()
    }
}

pub(super) struct Follower<'s> {
    pub(super) memory: &'s Memory,
    pub(super) is_trusted: bool,
    pub(super) runs_tests: bool,
    pub(super) workspace: &'s Workspace,
    pub(super) gate: &'s GateRules,
    /// Tells whether a line of code is new since the earlier review.
    pub(super) is_new: &'s dyn Fn(&str) -> bool,
}

impl Follower<'_> {
    pub(super) fn follow<'a>(&self, earlier: &'a RememberedFinding) -> FollowedFinding<'a> {
        let is_open = self.gate.is_serious(&earlier.finding) && !earlier.is_fixed && !self.is_still_refuted(earlier);
        let mut followed = FollowedFinding {
            earlier,
            is_open,
            places: Vec::new(),
            edited: Vec::new(),
            stand_ins: Vec::new(),
            is_kept_for_test: false,
        };
        for anchor in earlier.places.iter().filter(|anchor| !self.has_left_the_change(anchor)) {
            // A waiver must not pass to a copy of the code that was added after it was given.
            let found = self.workspace.follow(anchor);
            if let Some(found) = found.filter(|found| found.is_certain || !self.gate.is_overridden(&earlier.finding)) {
                followed.places.push(found.place);
            } else if is_open && let Some(stand_in) = self.follow_edited(anchor) {
                followed.edited.push(anchor);
                followed.stand_ins.push(stand_in);
            }
        }
        if is_open && earlier.places.is_empty() {
            followed.stand_ins =
                self.files_of_unplaced(earlier).into_iter().flat_map(edits).take(MAX_STAND_INS).collect();
        }
        // Taking the accused lines out does not bring back what worked on the base. The test has to say that.
        let has_worked_on_base = earlier.proof.as_ref().is_some_and(Proof::passed_on_base);
        if is_open && followed.is_gone() && has_worked_on_base && self.runs_tests {
            followed.is_kept_for_test = true;
            let own_file = self.workspace.files_to_review().filter(|file| has_path(file, &earlier.finding.file));
            followed.stand_ins = own_file.chain(self.workspace.files.iter()).flat_map(edits).take(1).collect();
        }
        followed
    }

    fn is_still_refuted(&self, earlier: &RememberedFinding) -> bool {
        let refutation = earlier.refutation.as_ref().and_then(|anchor| self.workspace.follow(anchor));
        self.is_trusted && refutation.is_some_and(|refutation| refutation.is_in_place)
    }

    /// Whether `anchor` is old code in a file that the change no longer touches. It counted only because of the change.
    fn has_left_the_change(&self, anchor: &Anchor) -> bool {
        let files = &self.workspace.files;
        if anchor.is_edited {
            return false;
        }
        if files.is_empty() {
            return true;
        }
        anchor.is_in_changed_file && !files.iter().any(|file| has_path(file, &anchor.file))
    }

    fn follow_edited(&self, anchor: &Anchor) -> Option<Location> {
        // In a file that has just joined the change, such as by a rename, old code may have a new place.
        self.workspace.follow_edited(anchor, &|file, code| !self.was_changed(file.path()) || (self.is_new)(code))
    }

    fn was_changed(&self, path: &str) -> bool {
        self.memory.paths.contains_key(&assize_change::redacted_path(path))
    }

    /// The changed files that a finding with no place may be about.
    fn files_of_unplaced(&self, earlier: &RememberedFinding) -> Vec<&FileChange> {
        let own_file = std::slice::from_ref(&earlier.finding.file);
        let named = if earlier.unplaced_in.is_empty() { own_file } else { &earlier.unplaced_in };
        // The model may have made the file's name up too.
        let is_about_any_file = !named.iter().any(|path| self.was_changed(path));
        let has_moved_code = |file: &FileChange| {
            !self.was_changed(file.path())
                && net::edited_code(file, Side::New).iter().any(|(_, code)| !(self.is_new)(code))
        };
        let may_be_meant = |file: &&FileChange| {
            is_about_any_file || named.iter().any(|path| has_path(file, path)) || has_moved_code(file)
        };
        self.workspace.files_to_review().filter(may_be_meant).collect()
    }
}

/// The places where the change edits `file`. If it has none, such as after a rename, its first line.
fn edits(file: &FileChange) -> Vec<Location> {
    let mut places = Vec::new();
    for edit in &file.edits {
        let (side, lines) = if edit.new.is_empty() { (Side::Old, &edit.old) } else { (Side::New, &edit.new) };
        places.push(Location::new(file.path(), side, (lines.start + 1, lines.end)));
    }
    if places.is_empty() {
        places.push(Location::new(file.path(), Side::New, (1, 1)));
    }
    places
}

/// Whether `path` is the file's name now, or was before a rename.
fn has_path(file: &FileChange, path: &str) -> bool {
    file.path() == path || file.old_path() == path
}
