//! A change that has been read, with all that judges it.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use assize_change::context::Context;
use assize_change::{Rebuilt, Workspace, folders_above};
use assize_config::{Commit, Config, Instructions, Overrides, Replacement, Setup, instructions_in};
use assize_conversation::ConversationSettings;
use assize_core::gate::{Rules, would_block};
use assize_core::memory::EarlierReview;
use assize_core::overrule::Waiver;
use assize_core::pack::Attachment;
use assize_core::subject::Subject;
use assize_core::{Finding, Locale, say};
use assize_git::{Change, ChangeKind, ChangedFile, GitError, Mode, ObjectId, Repository};
use assize_host::{Host, Refusal};
use assize_system::own_files::OwnFiles;
use walkdir::WalkDir;

use crate::checks::{GateChange, RecordedScans, Scans};
use crate::options::Options;
use crate::waivers::one_for_each_target_and_person;
use crate::{memory, packages};

const MAX_COMMITS: usize = 200;

/// A commit's message, and the paths that it touches where those are needed.
type Message = (String, Vec<String>);

/// A change, and where its files come from.
pub struct Files {
    pub repository: Arc<Repository>,
    pub change: Change,
    /// Work that is in no commit, as a record has it.
    pub rebuilt: Option<Rebuilt>,
    pub recorded: Option<RecordedScans>,
}

pub struct Input {
    pub host: Host,
    pub setup: Arc<Setup>,
    pub change: Change,
    pub workspace: Workspace,
    pub scans: Arc<Scans>,
    pub(crate) context: Context,
    /// By folder, for those above a file that the model reads.
    pub(crate) folder_instructions: BTreeMap<String, Vec<Instructions>>,
    pub(crate) requires_model: bool,
    pub(crate) waivers: Vec<Waiver>,
    /// The operator's own, which the next review keeps.
    pub(crate) lasting_waivers: Vec<Waiver>,
    pub(crate) background: Vec<Attachment>,
    /// A record has no lockfile's text, so it keeps this with the background.
    packages: OnceLock<Option<Attachment>>,
    /// Whether files are checked whole, so that there is no change to repeat or to remember.
    pub(crate) is_whole: bool,
    /// The commit that is being merged, if the change is what the staged merge adds.
    pub merging: Option<ObjectId>,
    pub(crate) since: Option<EarlierReview>,
    /// The branch under review, where it tells one change from another.
    pub(crate) branch: Option<String>,
    pull_request: Option<u64>,
    author: Option<String>,
    notes: Mutex<Vec<String>>,
    model_findings: Mutex<Vec<Finding>>,
    messages: [OnceLock<Vec<Message>>; 2],
}

impl Input {
    /// Reads the change that `options` name.
    pub(crate) fn open(host: &Host, options: &Options) -> Result<Self, Refusal> {
        let mut repository = match Repository::discover(&host.dir, host.deadline) {
            Err(GitError::NotARepository { .. }) if !options.whole_files.is_empty() => {
                Repository::around(&host.dir, host.deadline)
            }
            found => found,
        }?;
        let mut change = match options.whole_files.as_slice() {
            [] => repository.change(&options.change)?,
            paths => files_as_new(&mut repository, paths)?,
        };
        let merging = (change.kind == ChangeKind::Staged).then(|| repository.merging()).transpose()?.flatten();
        if let Some(other) = merging {
            change = repository.beyond_merge(change, other)?;
        }
        let config = options.config.as_deref();
        let policy = options.policy.as_deref();
        let overrides = Overrides::read(host, config, policy, repository.work_tree())?;
        let files = Files { repository: Arc::new(repository), change, rebuilt: None, recorded: None };
        let mut input = Self { merging, ..Self::new(host, options, files, &overrides, None)? };
        if let Some(since) = options.since.as_ref().filter(|_| options.checks_since) {
            input.branch = input.change.head.and_then(|head| input.workspace.snapshot.repository.branch_at(head));
            since.memory.iter().try_for_each(|memory| memory::ensure_related(&input, memory))?;
        }
        Ok(input)
    }

    /// Of `options`, only what is neither the change nor the configuration is used.
    ///
    /// A `setup` that was read earlier stays in force.
    pub fn new(
        host: &Host,
        options: &Options,
        files: Files,
        overrides: &Overrides,
        setup: Option<Arc<Setup>>,
    ) -> Result<Self, Refusal> {
        let Files { repository, change, rebuilt, recorded } = files;
        let base = Commit::new(&repository, change.trusted);
        let replacements = rebuilt.as_ref().map_or_else(|| Replacement::by(&change.files), Rebuilt::replacements);
        let gate = GateChange { base: &base, replacements: &replacements, overrides };
        let setup = setup.map_or_else(|| gate.setup(&options.profiles).map(Arc::new), Ok)?;
        let config = setup.config();
        if !options.waivers.is_empty() && !config.gate.waivers {
            return Err(Refusal::Usage("the configuration forbids waivers (gate.waivers: false)".to_owned()));
        }
        let is_whole = !options.whole_files.is_empty();
        let gate_findings = gate.findings(config.review.language)?;
        let workspace = match rebuilt {
            Some(rebuilt) => Workspace::rebuilt(repository, &change, &setup, host.today, rebuilt)?,
            None if options.whole_files.is_empty() => Workspace::read(repository, &change, &setup, host.today)?,
            None => Workspace::read(repository, &change, &setup, host.today)?.accepting_binaries(),
        };
        let scans = Scans::new(host, &setup, &workspace, (!is_whole).then_some(&change), gate_findings, recorded);
        // The commits may hold secrets that the last tree has without their names, so they come before all text.
        scans.history();
        let options = &options.redacted_again()?;
        let offered = options.offered_waivers.iter().filter(|_| config.gate.waivers);
        let earlier = options.since.iter().filter(|since| since.is_trusted && config.gate.waivers);
        let earlier = earlier.flat_map(|since| &since.memory).flat_map(|memory| &memory.waivers);
        let lasting_waivers = one_for_each_target_and_person(options.waivers.iter().chain(earlier));
        let folders = workspace.files_to_review().flat_map(|file| folders_above(file.path()));
        let of_policy = setup.loaded.policy.as_ref().is_some_and(|policy| policy.layer.config.review.require_model);
        let is_demanded = if options.no_model { of_policy } else { config.review.require_model };
        let input = Self {
            host: host.clone(),
            scans: Arc::new(scans),
            context: Context::new(&workspace),
            folder_instructions: instructions_in(&base, folders.collect())?,
            requires_model: options.require_model || is_demanded && !is_whole,
            packages: OnceLock::new(),
            is_whole,
            merging: None,
            waivers: one_for_each_target_and_person(lasting_waivers.iter().chain(offered)),
            lasting_waivers,
            since: options.since.clone(),
            branch: None,
            pull_request: options.pull_request,
            author: options.author.clone(),
            background: options.background.clone(),
            notes: Mutex::default(),
            model_findings: Mutex::default(),
            messages: Default::default(),
            setup: Arc::clone(&setup),
            change,
            workspace,
        };
        setup.loaded.notes.iter().chain(&options.notes).for_each(|note| input.note(note.clone()));
        if !config.gate.waivers && !options.offered_waivers.is_empty() {
            input.note(say!(input.locale(), "waivers-forbidden"));
        }
        if options.no_model && !is_whole {
            input.note(say!(input.locale(), if of_policy { "no-model-overruled" } else { "no-model" }));
        }
        Ok(input)
    }

    pub(crate) fn subject(&self) -> Subject {
        let (change, repository) = (&self.change, &self.workspace.snapshot.repository);
        let in_git = || match change.head.filter(|_| self.is_committed()) {
            Some(head) => repository.author_of(head),
            None => repository.user(),
        };
        let mut subject = self.host.subject_by(self.author.clone().or_else(in_git));
        subject.pull_request = self.pull_request;
        subject.base_tree = Some(change.old_tree.to_string());
        subject.head_tree = Some(change.new_tree.to_string());
        subject.change_sha256 = Some(change.sha256());
        subject
    }

    /// What the model is told besides the change, as data.
    pub(crate) fn told(&self) -> Vec<Attachment> {
        let packages = self.packages.get_or_init(|| packages::added_and_upgraded(&self.workspace));
        let is_missing =
            |list: &&Attachment| !self.background.iter().any(|told| told.name == list.name && told.text == list.text);
        self.background.iter().chain(packages.iter().filter(is_missing)).cloned().collect()
    }

    pub fn config(&self) -> &Config {
        self.setup.config()
    }

    pub fn locale(&self) -> Locale {
        self.config().review.language
    }

    pub(crate) fn is_committed(&self) -> bool {
        matches!(self.change.kind, ChangeKind::Range | ChangeKind::Commit)
    }

    /// The gate's rules, without any waiver.
    pub(crate) fn rules(&self) -> Rules {
        self.config().gate_rules(self.host.today)
    }

    pub fn blocks(&self, finding: &Finding) -> bool {
        would_block(&self.rules_for([finding]), finding)
    }

    /// What a conversation with `speaker` runs under.
    pub(crate) fn setting<'s>(&'s self, speaker: &'s str) -> ConversationSettings<'s> {
        let (added, removed) = self.workspace.size();
        ConversationSettings {
            host: &self.host,
            locale: self.locale(),
            limits: &self.config().deliberation,
            speaker,
            changed_lines: added + removed,
        }
    }

    /// Tells the operator something once, and keeps it for the record.
    pub(crate) fn note(&self, note: String) {
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        if !notes.contains(&note) {
            self.host.progress.warn(&note);
            notes.push(note);
        }
    }

    /// What the model has found so far, in case the review is cut short.
    pub(crate) fn model_findings(&self) -> MutexGuard<'_, Vec<Finding>> {
        self.model_findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The change's commit messages, newest first. A batch that holds the whole change needs no paths to choose by.
    pub(crate) fn messages(&self, is_whole: bool) -> &[Message] {
        let repository = &self.workspace.snapshot.repository;
        self.messages[usize::from(is_whole)].get_or_init(|| {
            let without_paths =
                |messages: Vec<String>| messages.into_iter().map(|message| (message, Vec::new())).collect();
            let read = match is_whole {
                true => repository.messages(&self.change, MAX_COMMITS).map(without_paths),
                false => repository.messages_with_paths(&self.change, MAX_COMMITS),
            };
            // They are only the stated intent, so the review goes on without them.
            read.inspect_err(|error| self.note(say!(self.locale(), "no-messages", cause = error.to_string())))
                .unwrap_or_default()
        })
    }
}

fn files_as_new(repository: &mut Repository, paths: &[String]) -> Result<Change, Refusal> {
    let change = repository.files_as_new(paths)?;
    let is_readable = |file: &&ChangedFile| file.new.as_ref().is_some_and(|entry| entry.mode != Mode::Submodule);
    let found =
        change.files.iter().filter(is_readable).flat_map(|file| folders_above(&file.path).chain([file.path.as_str()]));
    let found: HashSet<&str> = found.map(|path| path.trim_end_matches('/')).collect();
    // As in `scan *`, which also names the folder that the last scan's report went to.
    let holds_own_file = |path: &str| {
        let own_files = OwnFiles::load();
        let files = repository.work_tree().into_iter().flat_map(|root| WalkDir::new(root.join(path)));
        files.flatten().any(|file| own_files.contains(file.path()))
    };
    match paths.iter().find(|path| !path.is_empty() && !found.contains(path.as_str()) && !holds_own_file(path)) {
        Some(path) => Err(Refusal::Usage(format!(
            "{path:?} cannot be checked: it is not there, or holds no file that git would list; scan a submodule from inside"
        ))),
        None => Ok(change),
    }
}
