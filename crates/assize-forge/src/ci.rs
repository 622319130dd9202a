//! What a CI job's variables say about the pull request that it runs for.

use assize_core::text::decode;
use serde_json::Value;

use crate::Kind;

const MAX_EVENT_BYTES: u64 = 32 << 20;
pub(crate) const GITLAB_REPOSITORY: [&str; 2] = ["CI_MERGE_REQUEST_PROJECT_PATH", "CI_PROJECT_PATH"];
pub(crate) const GITEA_REPOSITORY: [&str; 2] = ["FORGEJO_REPOSITORY", "GITHUB_REPOSITORY"];

pub(crate) type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The value of the first of these variables that has one.
pub(crate) fn first(lookup: Lookup<'_>, names: &[&str]) -> Option<String> {
    names.iter().filter_map(|name| lookup(name)).map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

pub(crate) fn kind(lookup: Lookup<'_>) -> Option<Kind> {
    // Gitea and Forgejo also set GitHub's variables.
    let signs = [
        ("GITLAB_CI", Kind::GitLab),
        ("GITEA_ACTIONS", Kind::Gitea),
        ("FORGEJO_ACTIONS", Kind::Gitea),
        ("GITHUB_ACTIONS", Kind::GitHub),
    ];
    let is_set = |name| first(lookup, &[name]).is_some_and(|value| value != "false");
    signs.into_iter().find(|(name, _)| is_set(name)).map(|(_, kind)| kind)
}

const SECRETS: [&str; 15] = [
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "ASSIZE_FORGE_TOKEN",
    "ASSIZE_STATE_KEY",
    "CI_JOB_JWT",
    "CI_JOB_TOKEN",
    "FORGEJO_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GH_TOKEN",
    "GITEA_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITHUB_TOKEN",
    "GITLAB_API_TOKEN",
    "GITLAB_PRIVATE_TOKEN",
    "GITLAB_TOKEN",
];

/// Whether a variable holds a forge's token, and so must be kept from child processes.
pub fn is_secret_variable(name: &str) -> bool {
    SECRETS.contains(&name)
}

/// The login of the person who started this CI job.
pub fn user_in_ci(lookup: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    ["GITHUB_TRIGGERING_ACTOR", "GITHUB_ACTOR", "GITLAB_USER_LOGIN"].into_iter().find_map(lookup)
}

/// The repository that this CI job runs for.
pub fn repository_in_ci(lookup: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    first(lookup, &[GITLAB_REPOSITORY, GITEA_REPOSITORY].concat())
}

/// The pull request that this CI job runs for.
pub fn pull_in_ci(lookup: &dyn Fn(&str) -> Option<String>) -> Option<u64> {
    let number = |value: &Value| value.as_u64().or_else(|| value.as_str()?.parse().ok());
    let from_event = || {
        let event = event(lookup)?;
        number(&event["pull_request"]["number"])
            .or_else(|| number(&event["issue"]["number"]).filter(|_| event["issue"]["pull_request"].is_object()))
            .or_else(|| number(&event["workflow_run"]["pull_requests"][0]["number"]))
            .or_else(|| Some(MergeGroup::of(&event)?.number))
    };
    let from_ref = || first(lookup, &["GITHUB_REF"])?.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok();
    // A review of one must not pass a pipeline that counts for several.
    let only = Pipeline::find(lookup).and_then(|pipeline| Some(<[u64; 1]>::try_from(pipeline.numbers).ok()?[0]));
    only.or_else(from_event).or_else(from_ref)
}

fn event(lookup: Lookup<'_>) -> Option<Value> {
    let path = first(lookup, &["FORGEJO_EVENT_PATH", "GITHUB_EVENT_PATH"])?;
    serde_json::from_str(&decode(&assize_system::read_at_most(path.as_ref(), MAX_EVENT_BYTES).ok()?)).ok()
}

/// A pull request as GitHub's merge queue would land it.
pub(crate) struct MergeGroup {
    pub number: u64,
    pub base: String,
    pub head: String,
}

impl MergeGroup {
    pub fn find(lookup: Lookup<'_>) -> Option<Self> {
        Self::of(&event(lookup)?)
    }

    fn of(event: &Value) -> Option<Self> {
        let field = |name: &str| event["merge_group"][name].as_str();
        let (_, name) = field("head_ref")?.rsplit_once("/pr-")?;
        let number = name.split('-').next()?.parse().ok()?;
        Some(Self { number, base: field("base_sha")?.to_owned(), head: field("head_sha")?.to_owned() })
    }
}

/// A GitLab pipeline, and the merge requests that it counts for.
pub(crate) struct Pipeline {
    pub numbers: Vec<u64>,
    /// The commit of the merge request that it runs for, if the variables say.
    pub commit: Option<String>,
}

impl Pipeline {
    pub fn find(lookup: Lookup<'_>) -> Option<Self> {
        let read = |name| first(lookup, &[name]);
        if let Some(number) = read("CI_MERGE_REQUEST_IID") {
            // In a merged-results pipeline, its own commit is a merge that is on no branch.
            let is_detached = read("CI_MERGE_REQUEST_EVENT_TYPE").is_some_and(|kind| kind == "detached");
            let commit = read(if is_detached { "CI_COMMIT_SHA" } else { "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA" });
            return Some(Self { numbers: vec![number.parse().ok()?], commit });
        }
        let open = read("CI_OPEN_MERGE_REQUESTS")?;
        let numbers =
            open.split(',').map(|name| name.rsplit_once('!')?.1.trim().parse().ok()).collect::<Option<_>>()?;
        Some(Self { numbers, commit: read("CI_COMMIT_SHA") })
    }
}
