//! What carries over from the earlier review: its findings, and the files that need no second reading.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use assize_change::net::{self, NetEdits};
use assize_change::{FileChange, Workspace, redacted_path};
use assize_core::Finding;
use assize_core::finding::{Location, Side};
use assize_core::memory::{Anchor, EarlierReview, Memory, RememberedFinding, Reply};
use assize_core::overrule::{Waiver, is_fingerprint};
use assize_core::replay::ModelFacts;
use assize_git::ObjectId;

use super::digests::{self, FileDigest};
use crate::load::{GateRules, LoadedChange, Settings};

/// If the base has changed more files than this, every file is read again.
const MAX_FILES_CHANGED_IN_BASE: usize = 1000;

/// The earlier review, seen from this one. For a first review it is empty.
pub(crate) struct Carryover<'a> {
    pub(crate) memory: Option<&'a Memory>,
    /// Whether the memory is known not to be forged. If not, it may only make the gate stricter.
    pub(crate) is_trusted: bool,
    /// What people have written under the earlier findings.
    pub(crate) replies: &'a [Reply],
    pub(crate) findings: Vec<FollowedFinding<'a>>,
    change: &'a LoadedChange,
    settings: &'a Settings,
    gate: &'a GateRules,
    model: Option<&'a ModelFacts>,
    /// How the base has changed since the earlier review, if it has and that can be read.
    base_change: Option<Workspace>,
    read_earlier: BTreeSet<&'a str>,
    // These two are costly, so they are worked out when first needed.
    digests: OnceLock<BTreeMap<&'a str, FileDigest>>,
    new_edits: OnceLock<Option<NetEdits>>,
}

/// An earlier finding, and where its code is now.
pub(crate) struct FollowedFinding<'a> {
    pub(crate) earlier: &'a RememberedFinding,
    /// Those of its places whose code is still there, unchanged.
    pub(crate) places: Vec<Location>,
}

impl<'a> Carryover<'a> {
    pub(crate) fn new(
        since: Option<&'a EarlierReview>,
        change: &'a LoadedChange,
        settings: &'a Settings,
        gate: &'a GateRules,
        model: Option<&'a ModelFacts>,
    ) -> Self {
        let mut carryover = Self {
            memory: since.and_then(|since| since.memory.as_ref()),
            is_trusted: since.is_some_and(|since| since.is_trusted),
            replies: since.map(|since| since.replies.as_slice()).unwrap_or_default(),
            findings: Vec::new(),
            change,
            settings,
            gate,
            model,
            base_change: None,
            read_earlier: BTreeSet::new(),
            digests: OnceLock::new(),
            new_edits: OnceLock::new(),
        };
        let Some(memory) = carryover.memory else { return carryover };

        let has_new_base = memory.base != change.git.base.map(|id| id.to_string());
        if has_new_base {
            carryover.base_change = read_base_change(memory, change, settings);
        }
        for earlier in &memory.findings {
            if earlier.finding.is_from_model() && is_fingerprint(&earlier.finding.fingerprint) {
                let places = carryover.follow(earlier);
                carryover.findings.push(FollowedFinding { earlier, places });
            }
        }
        let is_base_known = !has_new_base || carryover.base_change.is_some();
        if carryover.is_trusted && is_base_known {
            carryover.read_earlier = carryover.unaffected_files(memory);
        }
        carryover
    }

    /// Where the code of an earlier finding is now.
    fn follow(&self, earlier: &RememberedFinding) -> Vec<Location> {
        let mut places = Vec::new();
        for anchor in earlier.places.iter().filter(|anchor| !self.has_left_the_change(anchor)) {
            let Some(found) = self.change.workspace.follow(anchor) else { continue };
            // A waiver must not pass to a copy of the code that was added after it was given.
            if found.is_certain || !self.gate.is_overridden(&earlier.finding) {
                places.push(found.place);
            }
        }
        places
    }

    /// Whether `anchor` is old code in a file that the change no longer touches. It counted only because of the change.
    fn has_left_the_change(&self, anchor: &Anchor) -> bool {
        let files = &self.change.workspace.files;
        if anchor.is_edited {
            return false;
        }
        if files.is_empty() {
            return true;
        }
        anchor.is_in_changed_file && !files.iter().any(|file| has_path(file, &anchor.file))
    }

    /// The files that were read in the earlier review, and on which nothing that has changed since has any bearing.
    fn unaffected_files(&self, memory: &Memory) -> BTreeSet<&'a str> {
        let to_reread: BTreeSet<&str> =
            self.changed_findings().into_iter().map(|finding| self.file_to_reread(finding)).collect();
        let mut unaffected = BTreeSet::new();
        for (path, now) in self.digests() {
            let then = memory.paths.get(&redacted_path(path)).and_then(Option::as_ref);
            if then == Some(&now.digest) && !now.is_affected_by_base && !to_reread.contains(path) {
                unaffected.insert(*path);
            }
        }
        unaffected
    }

    fn digests(&self) -> &BTreeMap<&'a str, FileDigest> {
        self.digests.get_or_init(|| match self.model {
            Some(model) => digests::of_files(self.change, self.settings, &model.name, self.base_change.as_ref()),
            None => BTreeMap::new(),
        })
    }

    /// The hash of all that the model's review of the file depends on. None if no model reads it.
    pub(crate) fn digest(&self, path: &str) -> Option<&str> {
        Some(&self.digests().get(path)?.digest)
    }

    /// Whether the earlier review of the file still holds, so that the model need not read it again.
    pub(crate) fn was_read(&self, path: &str) -> bool {
        self.read_earlier.contains(path)
    }

    /// Whether the waiver comes from the earlier review, or names one of its findings.
    pub(crate) fn has_waiver(&self, waiver: &Waiver) -> bool {
        self.memory.is_some_and(|memory| memory.waivers.contains(waiver))
            || self.findings.iter().any(|followed| followed.earlier.finding.fingerprint == waiver.target)
    }

    /// Whether a finding is severe enough to block, and was neither fixed nor refuted in the earlier review.
    pub(crate) fn is_open(&self, earlier: &RememberedFinding) -> bool {
        self.gate.is_serious(&earlier.finding) && !earlier.is_fixed && earlier.proof.is_none()
    }

    /// The findings that stood in the earlier review, where their code is now.
    pub(crate) fn standing_findings(&self) -> Vec<Finding> {
        let mut standing = Vec::new();
        for FollowedFinding { earlier, places } in &self.findings {
            if let Some(place) = places.first()
                && earlier.has_stood
                && self.is_open(earlier)
            {
                standing.push(Finding { fix: None, fix_replaces: None, ..earlier.finding.undecided().moved_to(place) });
            }
        }
        standing
    }

    /// The open findings whose code has changed, at any of their places.
    pub(crate) fn changed_findings(&self) -> Vec<&'a Finding> {
        let mut changed = Vec::new();
        for FollowedFinding { earlier, places } in &self.findings {
            let has_lost_a_place = places.is_empty() || places.len() < earlier.places.len();
            if has_lost_a_place && self.is_open(earlier) {
                changed.push(&earlier.finding);
            }
        }
        changed
    }

    /// The file to read again for a changed finding: its own, else one that is new in the change, else any.
    pub(crate) fn file_to_reread(&self, finding: &Finding) -> &'a str {
        let best = self.change.workspace.files_to_review().min_by_key(|file| {
            let is_another_file = !has_path(file, &finding.file);
            let was_in_the_change = self.memory.is_some_and(|memory| memory.paths.contains_key(file.path()));
            (is_another_file, was_in_the_change)
        });
        best.map_or("", FileChange::path)
    }

    /// The lines that the change or its base has added and removed since the earlier review. None if that is unknown.
    fn new_edits(&self) -> Option<&NetEdits> {
        let new_edits = self.new_edits.get_or_init(|| {
            let then = NetEdits::read(self.memory?.baseline.as_ref()?);
            let of_base = self.base_change.as_ref().map(NetEdits::of).unwrap_or_default();
            Some(NetEdits::of(&self.change.workspace).plus(&of_base, 1).plus(&then, -1))
        });
        new_edits.as_ref()
    }

    /// Whether a line of code, without its comment, is new since the earlier review. If that is unknown, it is.
    pub(crate) fn is_new(&self, line: &str) -> bool {
        self.new_edits().is_none_or(|edits| edits.adds_line(line))
    }

    pub(crate) fn has_new_code(&self) -> bool {
        match self.new_edits() {
            Some(edits) => edits.adds_any_line(),
            None => self.memory.is_some_and(|memory| memory.head != self.change.git.head.map(|id| id.to_string())),
        }
    }

    /// The lines that the change or its base adds and that are new since the earlier review, by file and number.
    pub(crate) fn new_lines(&self) -> Vec<(&FileChange, u32)> {
        let of_base = self.base_change.iter().flat_map(Workspace::files_to_review);
        let mut lines = Vec::new();
        for file in self.change.workspace.files_to_review().chain(of_base) {
            for (number, code) in net::edited_code(file, Side::New) {
                if self.is_new(code) {
                    lines.push((file, number));
                }
            }
        }
        lines
    }
}

/// Whether `path` is the file's name now, or was before a rename.
fn has_path(file: &FileChange, path: &str) -> bool {
    file.path() == path || file.old_path() == path
}

/// The change from the earlier review's base to this one's. None if it cannot be read, or is too large.
fn read_base_change(memory: &Memory, change: &LoadedChange, settings: &Settings) -> Option<Workspace> {
    let repository = change.repository();
    let earlier_base = ObjectId::from_hex(memory.base.as_ref()?)?;
    let base_change = repository.between(earlier_base, change.git.base?).ok()?;
    if base_change.files.len() > MAX_FILES_CHANGED_IN_BASE {
        return None;
    }
    Workspace::read(Arc::clone(repository), &base_change, &settings.setup, settings.host.today).ok()
}
