//! What an earlier review means for this one, worked out before any model is asked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use assize_change::anchor::FoundAnchor;
use assize_change::net::{self, NetEdits};
use assize_change::{FileChange, Workspace, shown_path};
use assize_core::finding::{Location, Side};
use assize_core::memory::{Anchor, Memory, RememberedFinding};
use assize_core::overrule::{Waiver, is_fingerprint};
use assize_core::text::{clip, one_line, printable_line};
use assize_core::{Finding, Redacted};
use assize_git::ObjectId;

use super::join::undecided;
use super::readings::{self, Dependence};
use crate::input::Input;
use crate::prompt::quoted;

/// If the base has changed more files than this, all is read again.
const MAX_MOVED_FILES: usize = 1000;
const MAX_TOLD_BYTES: usize = 600;
const TOLD_HEADING: &str = "\n# Earlier findings, whose code has since changed\n\
    Does the new code still have each defect? If so, report it as an issue. If you do not, it counts as fixed.\n";

pub(crate) struct Recall<'i> {
    pub(super) input: &'i Input,
    pub(super) memory: Option<&'i Memory>,
    pub(super) is_trusted: bool,
    /// Each earlier finding, with those of its places whose code is still there.
    pub(super) findings: Vec<(&'i RememberedFinding, Vec<Location>)>,
    model: Option<&'i str>,
    /// How the base has changed since, if it has and that can be read.
    moved: Option<Workspace>,
    dependences: OnceLock<BTreeMap<&'i str, Dependence>>,
    read_earlier: BTreeSet<&'i str>,
    news: OnceLock<Option<NetEdits>>,
}

impl<'i> Recall<'i> {
    /// `model` is the name of the one that reads, if any does.
    pub fn new(input: &'i Input, model: Option<&'i str>) -> Self {
        let memory = input.since.as_ref().and_then(|since| since.memory.as_ref());
        let is_trusted = input.since.as_ref().is_some_and(|since| since.is_trusted);
        let has_moved = memory.is_some_and(|memory| memory.base != input.change.base.map(|id| id.to_string()));
        let moved = memory.filter(|_| has_moved).and_then(|memory| moved_base(input, memory));
        let (findings, dependences, read_earlier, news) = Default::default();
        let mut recall = Self { input, memory, is_trusted, findings, model, moved, dependences, read_earlier, news };
        let Some(memory) = memory else { return recall };

        let follow = |remembered: &'i RememberedFinding| (remembered, recall.follow(remembered));
        let is_well_formed = |RememberedFinding { finding, .. }: &&RememberedFinding| {
            finding.is_from_model() && is_fingerprint(&finding.fingerprint)
        };
        recall.findings = memory.findings.iter().filter(is_well_formed).map(follow).collect();
        input.model_findings().extend(recall.standing());
        if is_trusted && (!has_moved || recall.moved.is_some()) {
            let asked_about: BTreeSet<&str> = recall.changed().map(|finding| recall.home(finding)).collect();
            let holds = |(path, now): &(&&str, &Dependence)| {
                let then = memory.paths.get(&shown_path(path)).and_then(Option::as_ref);
                then == Some(&now.digest) && !now.is_shaken && !asked_about.contains(**path)
            };
            recall.read_earlier = recall.dependences().iter().filter(holds).map(|(path, _)| *path).collect();
        }
        recall
    }

    pub(super) fn dependences(&self) -> &BTreeMap<&'i str, Dependence> {
        let of = |model| readings::dependences(self.input, model, self.moved.as_ref());
        self.dependences.get_or_init(|| self.model.map(of).unwrap_or_default())
    }

    /// Where the finding's code is now.
    fn follow(&self, remembered: &RememberedFinding) -> Vec<Location> {
        let workspace = &self.input.workspace;
        // An older fault counted only because the change was there.
        let is_left_alone = |anchor: &&Anchor| {
            let is_changed =
                || workspace.files.iter().any(|file| [file.path(), file.old_path()].contains(&anchor.file.as_str()));
            !anchor.is_edited && (workspace.files.is_empty() || anchor.is_in_changed_file && !is_changed())
        };
        let anchors = remembered.places.iter().filter(|anchor| !is_left_alone(anchor));
        // A waiver must not land on a copy that came after it.
        let counts = |found: &FoundAnchor| found.is_certain || !self.is_overruled(&remembered.finding);
        anchors.filter_map(|anchor| workspace.follow(anchor)).filter(counts).map(|found| found.place).collect()
    }

    pub fn was_read(&self, path: &str) -> bool {
        self.read_earlier.contains(path)
    }

    /// Whether the waiver comes from an earlier review, or names one of its findings.
    pub(crate) fn has_waiver(&self, waiver: &Waiver) -> bool {
        self.memory.is_some_and(|memory| memory.waivers.contains(waiver))
            || self.findings.iter().any(|(earlier, _)| earlier.finding.fingerprint == waiver.target)
    }

    pub(super) fn is_serious(&self, finding: &Finding) -> bool {
        finding.severity >= self.input.config().gate.fail_on
    }

    /// Whether a finding stood in the last review, and could block.
    pub(super) fn is_open(&self, remembered: &RememberedFinding) -> bool {
        self.is_serious(&remembered.finding) && !remembered.is_fixed && remembered.proof.is_none()
    }

    /// The findings that stood in the last review, where their code is now.
    fn standing(&self) -> impl Iterator<Item = Finding> {
        let open = self.findings.iter().filter(|(earlier, _)| earlier.has_stood && self.is_open(earlier));
        open.filter_map(|(earlier, places)| {
            let Location { file, line, end_line, side, .. } = places.first()?.clone();
            Some(Finding { file, line, end_line, side, fix: None, fix_replaces: None, ..undecided(&earlier.finding) })
        })
    }

    /// The open findings whose code has changed, at any of their places.
    fn changed(&self) -> impl Iterator<Item = &'i Finding> {
        let open = self.findings.iter().filter(|(remembered, _)| self.is_open(remembered));
        let changed = open.filter(|(remembered, places)| places.len() < remembered.places.len().max(1));
        changed.map(|(remembered, _)| &remembered.finding)
    }

    /// The file that has to be read again for a changed finding: its own, else the likeliest heir.
    pub(super) fn home(&self, finding: &Finding) -> &'i str {
        let is_known = |path: &str| self.memory.is_some_and(|memory| memory.paths.contains_key(path));
        let rank = |file: &&FileChange| {
            let is_own = [file.path(), file.old_path()].contains(&finding.file.as_str());
            (!is_own, is_known(file.path()))
        };
        let heir = self.input.workspace.files_to_review().min_by_key(rank);
        heir.map_or("", FileChange::path)
    }

    /// What the model is told beside each batch, since the code may have gone into any file.
    pub fn told(&self) -> Redacted {
        let line = |finding: &Finding| {
            let code = finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
            let place = printable_line(&format!("{}:{}", finding.file, finding.line));
            let message = one_line(&finding.message);
            quoted(&format!(
                "{place}: {}\nThe code was: {}",
                clip(&message, MAX_TOLD_BYTES),
                clip(code, MAX_TOLD_BYTES / 2)
            ))
        };
        let lines: String = self.changed().map(line).collect();
        Redacted::new(&if lines.is_empty() { lines } else { format!("{TOLD_HEADING}{lines}") })
    }

    /// Runs the optional scanners that a model asked for earlier, as it may not ask again.
    pub(crate) fn run_scanners(&self) {
        for (index, scanner) in self.input.setup.scanners.iter().enumerate().filter(|(_, scanner)| !scanner.required) {
            if self.memory.is_some_and(|memory| memory.scanners.contains(&scanner.name)) {
                self.input.scans.run_outside(index, None);
            }
        }
    }

    /// The lines that have come since the earlier review, with the change or with its base. `None` if that is unknown.
    fn news(&self) -> Option<&NetEdits> {
        let since = || {
            let then = NetEdits::read(self.memory?.baseline.as_ref()?);
            let of_base = self.moved.as_ref().map(NetEdits::of).unwrap_or_default();
            Some(NetEdits::of(&self.input.workspace).plus(&of_base, 1).plus(&then, -1))
        };
        self.news.get_or_init(since).as_ref()
    }

    /// Whether a line of code, without its comment, is new since the earlier review.
    pub fn is_new(&self, line: &str) -> bool {
        self.news().is_none_or(|news| news.brings(line))
    }

    pub(super) fn has_new_code(&self) -> bool {
        let has_new_commit =
            || self.memory.is_some_and(|memory| memory.head != self.input.change.head.map(|id| id.to_string()));
        self.news().map_or_else(has_new_commit, NetEdits::brings_any)
    }

    /// The new lines among those that the change or its base adds, each with its file and number.
    pub(crate) fn new_lines(&self) -> impl Iterator<Item = (&FileChange, u32)> {
        let files =
            self.input.workspace.files_to_review().chain(self.moved.iter().flat_map(Workspace::files_to_review));
        files.flat_map(|file| {
            let lines = net::edited_code(file, Side::New).into_iter().filter(|(_, code)| self.is_new(code));
            lines.map(move |(number, _)| (file, number))
        })
    }
}

fn moved_base(input: &Input, memory: &Memory) -> Option<Workspace> {
    let repository = &input.workspace.snapshot.repository;
    let moved = repository.between(ObjectId::from_hex(memory.base.as_ref()?)?, input.change.base?).ok()?;
    (moved.files.len() <= MAX_MOVED_FILES)
        .then(|| Workspace::read(Arc::clone(repository), &moved, &input.setup, input.host.today).ok())?
}
