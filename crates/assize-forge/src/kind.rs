//! Defines the description that each forge gives of itself. The operations on its API are in [`Adapter`].

use std::fmt;

use crate::adapter::Adapter;
use crate::body::CommentRules;
use crate::client::{ApiRules, Client};
use crate::variables::Lookup;

/// A kind of forge, such as GitHub. The `forges` folder defines one constant for each kind.
#[derive(Clone, Copy)]
pub struct Kind(pub(crate) &'static Spec);

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.0.name == other.0.name
    }
}

impl fmt::Debug for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.0.name)
    }
}

/// Everything about a kind of forge that is known without sending a request.
pub(crate) struct Spec {
    /// The value of `--forge`.
    pub name: &'static str,
    /// Other accepted values of `--forge`.
    pub aliases: &'static [&'static str],
    /// How the help for `--forge` lists this forge.
    pub help: &'static str,
    /// The forge's hosted service, such as `https://github.com`. The token may go there even if only `origin` names it.
    pub public_server: Option<&'static str>,
    /// Whether a repository's path may have more than two parts, as in `group/subgroup/name`.
    pub has_nested_repos: bool,
    /// Returns the root of the API, given the root of the web pages.
    pub api_root: fn(server: &str) -> String,
    /// What comes between the repository's path and the number in the address of a pull request's page.
    pub pull_path: &'static str,
    /// What comes between the address of that page and a comment's id in a link to the comment.
    pub comment_anchor: &'static str,
    /// The variables that may hold the token, in order of preference. `ASSIZE_FORGE_TOKEN` overrides them.
    pub token_variables: &'static [&'static str],
    /// The forge's other secret variables. Like the tokens, they are redacted and kept from child processes.
    pub other_secret_variables: &'static [&'static str],
    pub ci: CiSpec,
    pub api: ApiRules,
    pub comments: CommentRules,
    /// Creates the adapter, without sending a request.
    pub connect: fn(Client, Site, Lookup<'_>) -> Box<dyn Adapter>,
}

/// The environment variables of a forge's own CI. Each list is in order of preference.
pub(crate) struct CiSpec {
    /// The job runs in this CI if one of these variables has a value other than `false`.
    pub markers: &'static [&'static str],
    /// Whether other CI systems also set these variables for compatibility. If so, the others are checked first.
    pub is_imitated: bool,
    /// The variables that hold the root of the web pages.
    pub server: &'static [&'static str],
    /// The variable that holds the root of the API, if there is one.
    pub api_root: Option<&'static str>,
    /// The variables that hold the repository's path.
    pub repository: &'static [&'static str],
    /// The variables that hold a token only inside this CI. They are tried after [`Spec::token_variables`].
    pub token: &'static [&'static str],
    /// The variables that hold the login of the person who started the job.
    pub user: &'static [&'static str],
    /// Returns the number of the pull request that the job runs for.
    pub pull_number: fn(Lookup<'_>) -> Option<u64>,
}

/// One repository on one server, and the token for it.
#[derive(Clone)]
pub(crate) struct Site {
    pub kind: Kind,
    /// The root of the web pages, without a trailing slash.
    pub server: String,
    /// The root of the API, without a trailing slash.
    pub api: String,
    /// The repository's path, such as `OWNER/NAME`.
    pub repo: String,
    pub token: Option<String>,
}
