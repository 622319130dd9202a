//! Describes a pull request and its commit status in terms that fit every forge.

/// The name of the commit status that Assize sets.
pub const STATUS_NAME: &str = "assize/gate";

/// A pull request, which GitLab calls a merge request.
#[derive(Clone, Debug)]
pub struct Pull {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub author: String,
    /// The commit at the tip of the base branch. For a closed pull request, the base commit that the forge recorded.
    pub base: String,
    /// The name of the base branch.
    pub base_ref: String,
    /// The commit under review.
    pub head: String,
    pub(crate) is_open: bool,
    pub(crate) is_merged: bool,
    /// The address of the pull request's web page, if the forge gave one.
    pub(crate) page_url: Option<String>,
    /// The forge's own JSON for the pull request, for fields that only its adapter needs.
    pub(crate) json: serde_json::Value,
}

/// What git needs to fetch a pull request's commits.
pub struct GitAccess {
    /// The address of the base repository on the configured server, without credentials.
    pub url: String,
    /// A complete `Authorization` header, which contains the token.
    pub header: Option<String>,
    /// The ref of the pull request's head, then the ref of the base branch.
    pub refs: Vec<String>,
}

/// The state of a commit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusState {
    Pending,
    Success,
    Failure,
    Error,
}
