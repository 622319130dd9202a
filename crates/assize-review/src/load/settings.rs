//! The settings that a review runs under.

use std::collections::BTreeMap;
use std::sync::Arc;

use assize_change::{Workspace, folders_above};
use assize_config::{BUILT_IN, Commit, Config, Instructions, Setup, instructions_in};
use assize_conversation::ConversationSettings;
use assize_core::Locale;
use assize_core::replay::ModelFacts;
use assize_host::{Host, Refusal};

use crate::options::Options;

/// How the change is to be reviewed: the operator's environment, and the team's configuration and guidance.
pub struct Settings {
    pub host: Host,
    pub setup: Arc<Setup>,
    /// The instruction files, such as `AGENTS.md`, of each folder above a file that the model reads.
    pub(crate) folder_instructions: BTreeMap<String, Vec<Instructions>>,
    /// Whether a review without a model is inconclusive.
    pub(crate) requires_model: bool,
}

impl Settings {
    pub(super) fn read(
        host: &Host,
        setup: Arc<Setup>,
        options: &Options,
        base: &Commit,
        workspace: &Workspace,
    ) -> Result<Self, Refusal> {
        let folders = workspace.files_to_review().flat_map(|file| folders_above(file.path()));
        Ok(Self {
            host: host.clone(),
            folder_instructions: instructions_in(base, folders.collect())?,
            requires_model: requires_model(&setup, options),
            setup,
        })
    }

    pub fn config(&self) -> &Config {
        self.setup.config()
    }

    pub fn locale(&self) -> Locale {
        self.config().review.language
    }

    /// Whether the general review offers tools to `model`. A profile never does.
    pub(crate) fn offers_tools(&self, model: &ModelFacts) -> bool {
        self.config().deliberation.enabled && model.can_call_tools
    }

    /// Whether every reading of the change offers tools to `model`.
    pub(crate) fn always_offers_tools(&self, model: &ModelFacts) -> bool {
        self.offers_tools(model) && self.setup.guidance.profiles.is_empty()
    }

    /// The names of the scanners that have to report. Without a model to ask for them, the optional ones do too.
    pub fn due_scanners(&self, has_model: bool) -> Vec<&str> {
        let outside = self.setup.scanners.iter().filter(|scanner| scanner.required || !has_model);
        [BUILT_IN].into_iter().chain(outside.map(|scanner| scanner.name.as_str())).collect()
    }

    /// How often the model reads each file: once for the general review, and once for each profile.
    pub(crate) fn readings(&self) -> usize {
        let guidance = &self.setup.guidance;
        usize::from(guidance.has_general_review) + guidance.profiles.len()
    }

    /// The settings of one conversation with `model` about the change in `workspace`.
    pub(crate) fn conversation<'a>(&'a self, model: &'a ModelFacts, workspace: &Workspace) -> ConversationSettings<'a> {
        let (added, removed) = workspace.size();
        ConversationSettings {
            host: &self.host,
            locale: self.locale(),
            limits: &self.config().deliberation,
            display_name: &model.name,
            changed_lines: added + removed,
        }
    }
}

fn requires_model(setup: &Setup, options: &Options) -> bool {
    if options.require_model {
        return true;
    }
    if options.checks_whole_files() {
        return false;
    }
    // `--no-model` overrides the repository's configuration, but not a policy.
    if options.no_model { policy_requires_model(setup) } else { setup.config().review.require_model }
}

pub(super) fn policy_requires_model(setup: &Setup) -> bool {
    setup.loaded.policy.as_ref().is_some_and(|policy| policy.layer.config.review.require_model)
}
