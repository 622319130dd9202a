//! Pull requests on GitHub, GitLab, Gitea and Forgejo. The crate publishes a record and decides nothing.

mod adapter;
mod address;
mod body;
mod ci;
mod diff;
mod discussion;
mod error;
mod gitea;
mod github;
mod gitlab;
mod http;
mod hub;
mod publish;
mod state;
mod status;
mod waivers;

use std::sync::OnceLock;
use std::time::Instant;

use assize_core::Finding;
use assize_core::audit::Audit;
use assize_core::memory::Memory;
use assize_core::text::one_line;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use adapter::Adapter;
pub use address::Address;
use address::Site;
use ci::{MergeGroup, Pipeline};
pub use ci::{is_secret_variable, pull_in_ci, repository_in_ci, user_in_ci};
pub use discussion::Discussion;
pub use error::ForgeError;
pub use state::Doubt;
use state::Signer;
pub use waivers::{Flaw, Offers, Refused};

/// The name of the commit status.
pub const CONTEXT: &str = "assize/gate";

type Result<T, E = ForgeError> = std::result::Result<T, E>;

assize_core::named_enum! {
    /// The API that a server speaks.
    pub enum Kind as "forge" {
        GitHub = "github",
        GitLab = "gitlab",
        Gitea = "gitea" | "forgejo",
    }
}

/// A pull request, or a merge request.
#[derive(Clone, Debug)]
pub struct Pull {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub author: String,
    /// The commit at the tip of the base branch; for a closed pull, the base that the forge recorded.
    pub base: String,
    pub base_ref: String,
    /// The commit under review.
    pub head: String,
    /// The forge's own description, for what only one adapter needs.
    described: serde_json::Value,
}

impl Pull {
    fn is_open(&self) -> bool {
        matches!(self.described["state"].as_str(), Some("open" | "opened"))
    }
}

/// What git needs to fetch a pull's commits.
pub struct GitAccess {
    /// The base repository on the configured server, without credentials.
    pub url: String,
    /// A whole `Authorization` header. It holds the token.
    pub header: Option<String>,
    /// The pull's head, then the base branch.
    pub refs: Vec<String>,
}

/// The state of the commit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Pending,
    Success,
    Failure,
    Error,
}

/// A record, and the words to publish it in.
pub struct Publication<'a> {
    pub audit: &'a Audit,
    /// Renders the summary, given the findings that have no inline comment.
    pub summary: &'a dyn Fn(&[&Finding]) -> String,
    /// Renders a finding as escaped Markdown, without its fix.
    pub inline: &'a dyn Fn(&Finding) -> String,
    /// A short line such as "Resolved."
    pub resolved: &'a str,
}

/// What a review that remembers publishes besides.
#[derive(Default)]
pub struct FollowUp<'a> {
    /// Kept with the summary. Without one, the state that is there stays.
    pub memory: Option<&'a Memory>,
    pub answers: Vec<Answer>,
}

/// What to say under a finding that people have replied to.
pub struct Answer {
    pub fingerprint: String,
    /// The ids of the replies that were examined. An answer to none is given once in a thread.
    pub replies: Vec<String>,
    /// Escaped Markdown.
    pub text: String,
}

impl Answer {
    pub fn new(fingerprint: &str, replies: Vec<String>, text: String) -> Self {
        Self { fingerprint: fingerprint.to_owned(), replies, text }
    }
}

/// What a publication changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Published {
    /// Inline comments that are new or were reopened.
    pub added: usize,
    pub resolved: usize,
    pub in_summary: usize,
    /// Nothing was written, because a newer run owns the comments.
    pub head_moved: bool,
}

/// One repository on one server.
pub struct Forge {
    site: Site,
    adapter: Box<dyn Adapter>,
    signer: Signer,
    own_login: OnceLock<String>,
    /// The pull's number and the comment's id, once a summary is published.
    summary: OnceLock<(u64, u64)>,
    merge_group: Option<MergeGroup>,
    pipeline: Option<Pipeline>,
}

impl Forge {
    /// The repository, as `OWNER/NAME`.
    pub fn repository(&self) -> &str {
        &self.site.repo
    }

    /// Works out the server, the repository and the token. Sends no request.
    pub fn connect(
        address: Address,
        lookup: &dyn Fn(&str) -> Option<String>,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let site = Site::find(address, lookup)?;
        let client = http::Client::new(&site, lookup, deadline)?;
        let adapter: Box<dyn Adapter> = match site.kind {
            Kind::GitHub => Box::new(hub::Hub::new(client, &site, &github::DIALECT)),
            Kind::GitLab => Box::new(gitlab::GitLab::new(client, &site)),
            Kind::Gitea => Box::new(hub::Hub::new(client, &site, &gitea::DIALECT)),
        };
        let merge_group = (site.kind == Kind::GitHub).then(|| MergeGroup::find(lookup)).flatten();
        let pipeline = (site.kind == Kind::GitLab).then(|| Pipeline::find(lookup)).flatten();
        let signer = Signer::new(&site, lookup)?;
        Ok(Self { site, adapter, signer, own_login: OnceLock::new(), summary: OnceLock::new(), merge_group, pipeline })
    }

    /// Reads a pull request.
    pub fn pull(&self, number: u64) -> Result<Pull> {
        let mut pull = self.adapter.pull(number)?;
        // These go on to git's command line, and into refspecs.
        let is_odd = |c: char| c.is_control() || " :*?[\\^~".contains(c);
        if pull.base_ref.is_empty() || pull.base_ref.contains(is_odd) || pull.base_ref.contains("..") {
            return Err(self.malformed(number, "base branch"));
        }
        // The base that a forge records with an open pull lags behind the branch.
        if pull.is_open()
            && let Some(tip) = self.adapter.tip(&pull.base_ref)?
        {
            pull.base = tip;
        }
        // The job's result counts for its own commit, so it must not come from a review of another.
        if let Some(commit) = self.own_pipeline(&pull).and_then(|pipeline| pipeline.commit.as_ref())
            && *commit != pull.head
        {
            return Err(ForgeError::Settings(format!(
                "this pipeline runs for {commit}, but the merge request is at another commit; run its latest pipeline"
            )));
        }
        self.with_commits(pull)
    }

    /// The pull as a merge queue would land it, if this CI job runs for that.
    pub fn queued(&self, pull: &Pull) -> Result<Option<Pull>> {
        let group = self.merge_group.as_ref().filter(|group| group.number == pull.number);
        let queued = group.map(|group| Pull { base: group.base.clone(), head: group.head.clone(), ..pull.clone() });
        queued.map(|pull| self.with_commits(pull)).transpose()
    }

    fn with_commits(&self, pull: Pull) -> Result<Pull> {
        let is_commit = |id: &str| matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_commit(&pull.base) || !is_commit(&pull.head) {
            return Err(self.malformed(pull.number, "base and head commits"));
        }
        Ok(pull)
    }

    fn own_pipeline(&self, pull: &Pull) -> Option<&Pipeline> {
        self.pipeline.as_ref().filter(|pipeline| pipeline.numbers.contains(&pull.number))
    }

    /// The other checks that have finished on the head, as sorted `name: conclusion` lines.
    pub fn finished_checks(&self, pull: &Pull) -> Result<Vec<String>> {
        let mut checks = self.adapter.checks(pull)?;
        checks.retain(|(name, _)| name != CONTEXT);
        let mut lines: Vec<_> = checks.iter().map(|(name, end)| one_line(&format!("{name}: {end}"))).collect();
        lines.sort();
        lines.dedup();
        Ok(lines)
    }

    /// Where and how git can fetch the pull's commits.
    pub fn git_access(&self, pull: &Pull) -> GitAccess {
        let (user, pulls) = match self.site.kind {
            Kind::GitLab => ("oauth2", "merge-requests"),
            Kind::GitHub | Kind::Gitea => ("x-access-token", "pull"),
        };
        let header = |token| format!("Authorization: Basic {}", STANDARD.encode(format!("{user}:{token}")));
        GitAccess {
            url: format!("{}/{}.git", self.site.server, self.site.repo),
            header: self.site.token.as_ref().map(header),
            refs: vec![format!("refs/{pulls}/{}/head", pull.number), format!("refs/heads/{}", pull.base_ref)],
        }
    }

    fn own_login(&self) -> Result<&str> {
        if let Some(login) = self.own_login.get() {
            return Ok(login);
        }
        let login = self.adapter.own_login()?;
        if login.is_empty() {
            return Err(ForgeError::Reply(format!("{} did not name the token's user", self.site.server)));
        }
        Ok(self.own_login.get_or_init(|| login))
    }

    fn malformed(&self, number: u64, part: &str) -> ForgeError {
        let Site { server, repo, .. } = &self.site;
        ForgeError::Reply(format!("{server} named no valid {part} for pull request {number} of {repo}"))
    }
}
