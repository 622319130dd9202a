//! What carries over from the earlier review: its findings, and the files that need no second reading.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use assize_change::context::RelatedCode;
use assize_change::net::NetEdits;
use assize_change::{FileChange, Workspace, redacted_path};
use assize_core::Finding;
use assize_core::memory::{EarlierReview, Memory, RememberedFinding, Reply};
use assize_core::overrule::{Waiver, is_fingerprint};
use assize_core::replay::ModelFacts;
use assize_git::ObjectId;

use super::digests::{self, FileDigest};
use super::followed::{FollowedFinding, Follower};
use crate::load::{GateRules, LoadedChange, Settings};

/// If the base has changed more files than this, every file is read again.
const MAX_FILES_CHANGED_IN_BASE: usize = 1000;

/// The earlier review, seen from this one. For a first review it is empty.
pub(crate) struct Carryover<'a> {
    pub(crate) memory: Option<&'a Memory>,
    /// Whether the memory is known not to be forged. If not, it may only make the gate stricter.
    pub(crate) is_trusted: bool,
    /// Whether the change is compared with another commit than in the earlier review.
    pub(crate) has_new_base: bool,
    /// What people have written under the earlier findings.
    pub(crate) replies: &'a [Reply],
    pub(crate) findings: Vec<FollowedFinding<'a>>,
    change: &'a LoadedChange,
    settings: &'a Settings,
    model: Option<&'a ModelFacts>,
    /// How the base has changed since the earlier review, if it has and that can be read.
    base_change: Option<Workspace>,
    read_earlier: BTreeSet<&'a str>,
    // These two are costly, so they are worked out when first needed.
    digests: OnceLock<BTreeMap<&'a str, FileDigest>>,
    new_edits: OnceLock<Option<NetEdits>>,
}

impl<'a> Carryover<'a> {
    pub(crate) fn new(
        since: Option<&'a EarlierReview>,
        change: &'a LoadedChange,
        settings: &'a Settings,
        gate: &GateRules,
        model: Option<&'a ModelFacts>,
    ) -> Self {
        let mut carryover = Self {
            memory: since.and_then(|since| since.memory.as_ref()),
            is_trusted: since.is_some_and(|since| since.is_trusted),
            has_new_base: false,
            replies: since.map(|since| since.replies.as_slice()).unwrap_or_default(),
            findings: Vec::new(),
            change,
            settings,
            model,
            base_change: None,
            read_earlier: BTreeSet::new(),
            digests: OnceLock::new(),
            new_edits: OnceLock::new(),
        };
        let Some(memory) = carryover.memory else { return carryover };

        carryover.has_new_base = memory.base != change.git.base.map(|id| id.to_string());
        if carryover.has_new_base {
            carryover.base_change = read_base_change(memory, change, settings);
        }
        let follower = Follower {
            memory,
            is_trusted: carryover.is_trusted,
            runs_tests: !settings.config().review.tests.command.is_empty(),
            workspace: &change.workspace,
            gate,
            is_new: &|code| carryover.is_new(code),
        };
        let of_model = memory.findings.iter().filter(|earlier| earlier.finding.is_from_model());
        let well_formed = of_model.filter(|earlier| is_fingerprint(&earlier.finding.fingerprint));
        carryover.findings = well_formed.map(|earlier| follower.follow(earlier)).collect();

        let is_base_known = !carryover.has_new_base || carryover.base_change.is_some();
        if carryover.is_trusted && is_base_known {
            carryover.read_earlier = carryover.unaffected_files(memory);
        }
        carryover
    }

    /// The files that were read in the earlier review, and on which nothing that has changed since has any bearing.
    fn unaffected_files(&self, memory: &Memory) -> BTreeSet<&'a str> {
        let mut unaffected = BTreeSet::new();
        for (path, now) in self.digests() {
            let then = memory.paths.get(&redacted_path(path)).and_then(Option::as_ref);
            if then == Some(&now.digest) && !now.is_affected_by_base {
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

    /// Where the code of `earlier`, which is one of the memory's findings, is now.
    pub(crate) fn followed(&self, earlier: &RememberedFinding) -> Option<&FollowedFinding<'a>> {
        self.findings.iter().find(|followed| std::ptr::eq(followed.earlier, earlier))
    }

    /// The findings that stood in the earlier review, and whose code is unchanged.
    pub(crate) fn standing_findings(&self) -> Vec<Finding> {
        let mut standing = Vec::new();
        for FollowedFinding { earlier, is_open, places, .. } in &self.findings {
            if let Some(place) = places.first()
                && earlier.has_stood
                && *is_open
            {
                standing.push(Finding { fix: None, fix_replaces: None, ..earlier.finding.undecided().moved_to(place) });
            }
        }
        standing
    }

    /// The open findings that have no unchanged code. The reviewer is told of them, since the defect may be anywhere now.
    pub(crate) fn changed_findings(&self) -> Vec<&'a Finding> {
        let changed = self.findings.iter().filter(|followed| followed.is_open && followed.places.is_empty());
        changed.map(|followed| &followed.earlier.finding).collect()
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

    /// The lines of `related` code that are new since the earlier review, in the change or in its base.
    pub(crate) fn new_lines(&self, related: &RelatedCode<'_>) -> Vec<(&FileChange, u32)> {
        let workspace = &self.change.workspace;
        let has_same_head =
            self.memory.is_some_and(|memory| memory.head == self.change.git.head.map(|id| id.to_string()));
        if !self.new_edits().map_or(!has_same_head, NetEdits::adds_any_line) {
            return Vec::new();
        }
        let of_base = self.base_change.iter().flat_map(Workspace::files_to_review);
        let only_of_base = of_base.filter(|file| workspace.find(file.path()).is_none());
        let mut lines = Vec::new();
        for file in workspace.files_to_review().chain(only_of_base) {
            let code = file.new.code_only(file.path());
            for line in related.lines_in(file.path()) {
                if code.get(line as usize - 1).is_some_and(|code| self.is_new_code(code)) {
                    lines.push((file, line));
                }
            }
        }
        lines
    }

    /// Whether `related` code has changed in a way that leaves no new line to quote: by a deletion, or a reordering.
    pub(crate) fn is_rearranged(&self, earlier: &RememberedFinding, related: &RelatedCode<'_>) -> bool {
        // An earlier release kept no hashes, so only the lines tell.
        let Some(then) = &earlier.related_blocks else {
            return self.new_edits().is_some_and(NetEdits::removes_any_line);
        };
        let now = related.edited_blocks();
        let mut changed = now.iter().filter(|block| !then.contains(&block.hash));
        now.len() < then.len() || changed.any(|block| !block.code.iter().any(|code| self.is_new_code(code)))
    }

    fn is_new_code(&self, code: &str) -> bool {
        code.contains(char::is_alphanumeric) && self.is_new(code)
    }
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
