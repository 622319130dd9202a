//! A change that has been read, with all that judges it.

use std::sync::{Arc, OnceLock};

use assize_core::Redacted;
use assize_core::audit::ConfigRecord;
use assize_core::gate::Rules;
use assize_core::overrule::Waiver;
use assize_core::pack::Attachment;
use assize_core::replay::Replay;
use assize_git::{Change, ChangeKind, Repository};

use super::Options;
use super::scans::Scans;
use crate::change::{self, Fate, PathRules};
use crate::config::{Config, Document, Loaded};
use crate::guidance::Guidance;
use crate::snapshot::Snapshot;
use crate::tools::Workspace;
use crate::{Host, Refusal};

const MAX_COMMITS: usize = 200;

/// A commit's message, and the paths that it touches where those are needed.
type Message = (String, Vec<String>);

pub(super) struct Case<'a> {
    pub(super) host: &'a Host,
    pub(super) config: Config,
    pub(super) config_record: ConfigRecord,
    /// The text of the operator's configuration file.
    pub(super) operators_config: Option<Redacted>,
    pub(super) notes: Vec<String>,
    pub(super) guidance: Guidance,
    pub(super) waivers: Vec<Waiver>,
    pub(super) background: &'a [Attachment],
    pub(super) change: Change,
    pub(super) changed_lines: usize,
    pub(super) workspace: Workspace,
    pub(super) scans: Arc<Scans>,
    messages: [OnceLock<Vec<Message>>; 2],
}

impl<'a> Case<'a> {
    /// Reads the change and its configuration. With `replay`, what is in no commit comes from there.
    pub(super) fn open(
        host: &'a Host,
        options: &'a Options,
        repository: Repository,
        change: Change,
        replay: Option<&Replay>,
    ) -> Result<Self, Refusal> {
        let repository = Arc::new(repository);
        let operators = match (&options.config, replay.and_then(|replay| replay.config.as_ref())) {
            (Some(path), Some(text)) => Some(Document::new(path, text.as_bytes().to_vec())),
            (Some(path), None) => Some(Document::at(&host.dir, path)?),
            (None, _) => None,
        };
        let operators_config = operators.as_ref().map(Document::redacted);
        let policy = options.policy.as_ref().map(|path| host.dir.join(path));
        let loaded = Loaded::for_change(&repository, change.trusted, operators, policy.as_deref())?;
        if !options.waivers.is_empty() && !loaded.config.gate.waivers {
            return Err(Refusal::Usage("the configuration forbids waivers (gate.waivers: false)".to_owned()));
        }
        let guidance = Guidance::read(&loaded, &options.profiles)?;
        let rules = PathRules::new(&loaded.config);
        let (files, snapshot) = match replay.and_then(|replay| replay.patch.as_ref()) {
            Some(patch) => {
                let files = change::rebuild(patch, &repository, change.old_tree)?;
                (Arc::clone(&files), Snapshot::new(Arc::clone(&repository), change.old_tree, rules).overlaid(files))
            }
            None => (
                change::read(&repository, &change.files, &rules)?,
                Snapshot::new(Arc::clone(&repository), change.new_tree, rules),
            ),
        };
        let changed_lines = files.iter().map(|file| file.size().0 + file.size().1).sum();
        let workspace = Workspace { snapshot: Arc::new(snapshot), files };
        let scans = Arc::new(Scans::new(host, &loaded, &workspace)?);
        let Loaded { mut config, record: config_record, notes, .. } = loaded;
        config.review.require_model |= options.require_model;
        let offered = options.offered_waivers.iter().filter(|_| config.gate.waivers);
        let waivers = options.waivers.iter().chain(offered).cloned().collect();
        let (background, messages) = (&options.background, Default::default());
        Ok(Self {
            host,
            config,
            config_record,
            operators_config,
            notes,
            guidance,
            waivers,
            background,
            change,
            changed_lines,
            workspace,
            scans,
            messages,
        })
    }

    /// Whether there is anything for a model to read.
    pub(super) fn has_source(&self) -> bool {
        self.workspace.files.iter().any(|file| file.fate == Fate::Review)
    }

    pub(super) fn is_committed(&self) -> bool {
        matches!(self.change.kind, ChangeKind::Range | ChangeKind::Commit)
    }

    pub(super) fn offers_tools(&self, model_can_call_them: bool) -> bool {
        self.config.deliberation.enabled && model_can_call_them && self.guidance.profiles.is_empty()
    }

    pub(super) fn rules(&self) -> Rules {
        Rules {
            fail_on: self.config.gate.fail_on,
            inconclusive: self.config.gate.inconclusive.clone(),
            exceptions: self.config.exceptions.clone(),
            today: self.host.today,
            waivers: self.waivers.clone(),
        }
    }

    /// The change's commit messages, newest first. A batch that holds the whole change needs no paths to choose by.
    pub(super) fn messages(&self, is_whole: bool) -> &[Message] {
        let repository = &self.workspace.snapshot.repository;
        // They are only the stated intent, so the review goes on without them.
        self.messages[usize::from(is_whole)].get_or_init(|| match is_whole {
            true => repository
                .messages(&self.change, MAX_COMMITS)
                .into_iter()
                .flatten()
                .map(|message| (message, Vec::new()))
                .collect(),
            false => repository.messages_with_paths(&self.change, MAX_COMMITS).unwrap_or_default(),
        })
    }
}
