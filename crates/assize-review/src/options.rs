//! What the operator asks of a review.

use std::path::PathBuf;

use assize_core::Redacted;
use assize_core::memory::{EarlierReview, Memory};
use assize_core::overrule::Waiver;
use assize_core::pack::Attachment;
use assize_git::ChangeSpec;
use assize_host::{Host, Refusal};
use assize_model::Availability;

/// What the operator asks of one review.
#[derive(Clone, Debug)]
pub struct Options {
    pub change: ChangeSpec,
    /// Files and folders from the repository's root, which is the empty path, to check whole instead of `change`.
    /// They need no model.
    pub whole_files: Vec<String>,
    /// A configuration file that replaces the repository's.
    pub config: Option<PathBuf>,
    /// The folder of a central policy.
    pub policy: Option<PathBuf>,
    /// Profiles that replace the configuration's.
    pub profiles: Vec<String>,
    pub waivers: Vec<Waiver>,
    /// Waivers that others wrote, such as in comments. Where waivers are forbidden these are dropped, not refused.
    pub offered_waivers: Vec<Waiver>,
    pub require_model: bool,
    /// Leaves the model out, even where the repository requires one. A policy that does so still holds.
    pub no_model: bool,
    pub max_cost_usd: Option<f64>,
    /// Has a board judge the change too.
    pub council: Option<assize_council::Options>,
    /// What the change is for, for the board.
    pub goal: Option<PathBuf>,
    /// What else the model is told, as data: a pull request's description, say.
    pub background: Vec<Attachment>,
    /// An earlier review of the same change to go on from.
    pub since: Option<EarlierReview>,
    /// Whether to refuse `since` if it is about another change. A pull request's own needs no such check.
    pub checks_since: bool,
    /// What the caller had to do without, such as a forge's checks. Each is shown, and kept in the record.
    pub notes: Vec<String>,
    /// The number of the pull request, for the record.
    pub pull_request: Option<u64>,
    /// Whose change it is, for the record. Without one, git tells.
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

    /// The memory of the earlier review, if this review continues one.
    pub fn earlier_memory(&self) -> Option<&Memory> {
        self.since.as_ref()?.memory.as_ref()
    }

    /// A copy whose texts are redacted again. The caller redacted them before the secrets of the change were known.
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
