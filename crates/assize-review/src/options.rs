//! The options of a review.

use std::path::PathBuf;

use assize_core::Redacted;
use assize_core::memory::{EarlierReview, Memory};
use assize_core::overrule::Waiver;
use assize_core::pack::Attachment;
use assize_git::ChangeSpec;
use assize_host::{Host, Refusal};
use assize_model::Availability;

/// The options of one review, as the operator gave them.
#[derive(Clone, Debug)]
pub struct Options {
    pub change: ChangeSpec,
    /// Files and folders to check in full instead of `change`. Checking them needs no model.
    /// The paths are relative to the repository's root, and the empty path is the root itself.
    pub whole_files: Vec<String>,
    /// A configuration file that replaces the repository's.
    pub config: Option<PathBuf>,
    /// The folder of a central policy.
    pub policy: Option<PathBuf>,
    /// Review profiles that replace those in the configuration.
    pub profiles: Vec<String>,
    /// The operator's own waivers.
    pub waivers: Vec<Waiver>,
    /// Waivers that other people wrote, such as in comments.
    /// If waivers are forbidden, these are ignored without an error.
    pub offered_waivers: Vec<Waiver>,
    pub require_model: bool,
    /// Reviews without a model, even if the repository requires one. It cannot override a policy that requires one.
    pub no_model: bool,
    pub max_cost_usd: Option<f64>,
    /// If set, a board also votes on the change.
    pub council: Option<assize_council::Options>,
    /// A file that tells the board what the change is for.
    pub goal: Option<PathBuf>,
    /// Extra text that the model is given as data, such as a pull request's description.
    pub background: Vec<Attachment>,
    /// An earlier review of the same change to continue from.
    pub since: Option<EarlierReview>,
    /// Whether to refuse `since` if it is about a different change. A pull request's own earlier review needs no check.
    pub checks_since: bool,
    /// Notes about what the caller could not get, such as a forge's CI checks. Each is shown, and kept in the record.
    pub notes: Vec<String>,
    /// The number of the pull request, for the record.
    pub pull_request: Option<u64>,
    /// The change's author, for the record. By default the author is read from git.
    pub author: Option<String>,
}

impl Options {
    pub(crate) fn connect_model(&self, host: &Host) -> Result<Availability, Refusal> {
        if self.no_model {
            return Ok(Availability::NotConfigured);
        }
        Ok(host.models.connect()?)
    }

    pub(crate) fn checks_whole_files(&self) -> bool {
        !self.whole_files.is_empty()
    }

    /// Returns the memory of the earlier review, if this review continues from one.
    pub fn earlier_memory(&self) -> Option<&Memory> {
        self.since.as_ref()?.memory.as_ref()
    }

    /// Returns a copy with its texts redacted again, because the caller redacted them before the change's
    /// secrets were known.
    pub(crate) fn redacted_again(&self) -> Result<Self, Refusal> {
        let texts = (&self.waivers, &self.offered_waivers, &self.background, &self.since);
        let (waivers, offered_waivers, background, since) = Redacted::again(&texts)
            .map_err(|error| Refusal::Usage(format!("the earlier review is damaged: {error}")))?;
        Ok(Self { waivers, offered_waivers, background, since, ..self.clone() })
    }

    pub fn new(change: ChangeSpec) -> Self {
        Self {
            change,
            whole_files: Vec::new(),
            config: None,
            policy: None,
            profiles: Vec::new(),
            waivers: Vec::new(),
            offered_waivers: Vec::new(),
            require_model: false,
            no_model: false,
            max_cost_usd: None,
            council: None,
            goal: None,
            background: Vec::new(),
            since: None,
            checks_since: false,
            notes: Vec::new(),
            pull_request: None,
            author: None,
        }
    }
}
