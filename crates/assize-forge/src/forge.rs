//! Connects to a repository on a forge, and reads its pull requests.

use std::sync::OnceLock;
use std::time::Instant;

use assize_core::text::one_line;

use crate::adapter::Adapter;
use crate::address::{self, Address};
use crate::body::CommentRules;
use crate::client::Client;
use crate::error::{ForgeError, Result};
use crate::kind::Site;
use crate::pull::{GitAccess, Pull, STATUS_NAME};
use crate::receipt::Receipt;
use crate::state::StateSigner;

/// A connection to one repository on one server.
pub struct Forge {
    pub(crate) site: Site,
    pub(crate) adapter: Box<dyn Adapter>,
    pub(crate) signer: StateSigner,
    /// The summary comment, once this run has published it. The commit status links to it.
    pub(crate) published_summary: OnceLock<PublishedSummary>,
    own_login: OnceLock<String>,
}

pub(crate) struct PublishedSummary {
    pub pull_number: u64,
    pub comment_id: u64,
    /// Set if this run stored a state in it.
    pub receipt: Option<Receipt>,
}

impl Forge {
    /// Works out the server, the repository and the token. Sends no request.
    pub fn connect(
        address: Address,
        lookup: &dyn Fn(&str) -> Option<String>,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let site = address::resolve(address, lookup)?;
        let spec = site.kind.0;
        let client = Client::new(&site.api, &spec.api, site.token.clone(), lookup, deadline)?;
        let adapter = (spec.connect)(client, site.clone(), lookup);
        let signer = StateSigner::new(&site, lookup)?;
        Ok(Self { site, adapter, signer, published_summary: OnceLock::new(), own_login: OnceLock::new() })
    }

    /// Returns the repository's path, such as `OWNER/NAME`.
    pub fn repository(&self) -> &str {
        &self.site.repo
    }

    /// Reads a pull request.
    pub fn pull(&self, number: u64) -> Result<Pull> {
        let mut pull = self.adapter.pull(number)?;
        if !is_safe_branch_name(&pull.base_ref) {
            return Err(self.malformed(number, "base branch"));
        }
        // The base commit that a forge records for an open pull request lags behind the branch.
        if pull.is_open
            && let Some(tip) = self.adapter.branch_tip(&pull.base_ref)?
        {
            pull.base = tip;
        }
        // A job's result counts for the job's own commit, so it must not come from a review of another commit.
        self.adapter.check_job_commit(&pull)?;
        self.check_commit_ids(&pull)?;
        Ok(pull)
    }

    /// Returns the pull request with the commits that a merge queue would land, if this CI job runs for
    /// that queue entry.
    pub fn queued(&self, pull: &Pull) -> Result<Option<Pull>> {
        let Some(group) = self.adapter.merge_group().filter(|group| group.number == pull.number) else {
            return Ok(None);
        };
        let queued = Pull { base: group.base.clone(), head: group.head.clone(), ..pull.clone() };
        self.check_commit_ids(&queued)?;
        Ok(Some(queued))
    }

    /// Lists the checks other than Assize's own that have finished on the head, as sorted `name: conclusion` lines.
    pub fn finished_checks(&self, pull: &Pull) -> Result<Vec<String>> {
        let checks = self.adapter.finished_checks(pull)?;
        let others = checks.iter().filter(|check| check.name != STATUS_NAME);
        let mut lines: Vec<_> =
            others.map(|check| one_line(&format!("{}: {}", check.name, check.conclusion))).collect();
        lines.sort();
        lines.dedup();
        Ok(lines)
    }

    /// Returns where and how git can fetch the pull request's commits.
    pub fn git_access(&self, pull: &Pull) -> GitAccess {
        self.adapter.git_access(pull)
    }

    pub(crate) fn comment_rules(&self) -> &'static CommentRules {
        &self.site.kind.0.comments
    }

    /// Returns the login that the token posts under. The forge is asked only once.
    pub(crate) fn own_login(&self) -> Result<&str> {
        if let Some(login) = self.own_login.get() {
            return Ok(login);
        }
        let login = self.adapter.own_login()?;
        if login.is_empty() {
            return Err(ForgeError::BadResponse(format!("{} did not name the token's user", self.site.server)));
        }
        Ok(self.own_login.get_or_init(|| login))
    }

    fn check_commit_ids(&self, pull: &Pull) -> Result<()> {
        if !is_commit_id(&pull.base) || !is_commit_id(&pull.head) {
            return Err(self.malformed(pull.number, "base and head commits"));
        }
        Ok(())
    }

    fn malformed(&self, number: u64, part: &str) -> ForgeError {
        let Site { server, repo, .. } = &self.site;
        ForgeError::BadResponse(format!("{server} named no valid {part} for pull request {number} of {repo}"))
    }
}

/// Whether `name` can be put on git's command line and into a refspec without changing their meaning.
fn is_safe_branch_name(name: &str) -> bool {
    let is_special = |c: char| c.is_control() || " :*?[\\^~".contains(c);
    !name.is_empty() && !name.contains(is_special) && !name.contains("..")
}

/// Whether `id` is a complete SHA-1 or SHA-256 commit id.
pub(crate) fn is_commit_id(id: &str) -> bool {
    matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}
