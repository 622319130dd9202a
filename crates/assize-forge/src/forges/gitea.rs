//! Supports Gitea and Forgejo.

use serde_json::{Value, json};

use super::actions;
use super::github_like::{Dialect, GitHubLike, Push};
use super::rest::{items, line_number, text};
use crate::adapter::{Check, Comment};
use crate::body::CommentRules;
use crate::client::ApiRules;
use crate::diff::{self, DiffPosition, FileDiff};
use crate::error::{Result, none_on_status};
use crate::kind::{CiSpec, Kind, Spec};
use crate::pull::Pull;

/// Gitea and Forgejo give the user of an Actions token different logins, but the same id.
const ACTIONS_USER_ID: i64 = -2;
const ACTIONS_LOGIN: &str = "gitea-actions";

impl Kind {
    pub const GITEA: Self = Self(&SPEC);
}

static SPEC: Spec = Spec {
    name: "gitea",
    aliases: &["forgejo"],
    help: "gitea (Forgejo too)",
    public_server: None,
    has_nested_repos: false,
    api_root: |server| format!("{server}/api/v1"),
    pull_path: "/pulls/",
    comment_anchor: "#issuecomment-",
    token_variables: &["GITEA_TOKEN", "FORGEJO_TOKEN"],
    other_secret_variables: &[],
    ci: CiSpec {
        markers: &["GITEA_ACTIONS", "FORGEJO_ACTIONS"],
        is_imitated: false,
        server: &["FORGEJO_SERVER_URL", "GITHUB_SERVER_URL"],
        api_root: None,
        repository: &["FORGEJO_REPOSITORY", "GITHUB_REPOSITORY"],
        token: &["GITHUB_TOKEN"],
        user: &["GITHUB_TRIGGERING_ACTOR", "GITHUB_ACTOR"],
        pull_number: actions::pull_number,
    },
    api: ApiRules {
        auth_header: "authorization",
        auth_prefix: "token ",
        page_size_parameter: "limit=50",
        read_permission: "the scopes `read:repository`, `read:issue` and `read:user`",
        write_permission: |_| "the scopes `write:repository` and `write:issue`",
    },
    comments: CommentRules {
        // On MySQL, Gitea may be limited to 65,536 bytes.
        max_summary_bytes: 64_000,
        has_quick_actions: false,
        suggestion_tag: |_, _| None,
    },
    connect: |client, site, _| Box::new(GitHubLike::new(client, site, &DIALECT, None)),
};

static DIALECT: Dialect = Dialect {
    commit_id_field: "id",
    inline_comment_collection: "issues",
    login,
    position_fields,
    writers,
    commits_query: "?verification=false&files=false",
    closed_pulls_query: |_| "state=closed&sort=recentupdate&limit=50".to_owned(),
    pushes,
    own_login,
    finished_checks,
    files,
    inline_comments,
    add_reply,
};

fn login(user: &Value) -> String {
    if user["id"] == ACTIONS_USER_ID { ACTIONS_LOGIN.to_owned() } else { text(&user["login"]) }
}

fn position_fields(position: &DiffPosition<'_>) -> Value {
    let side = if position.new_line.is_some() { "new_position" } else { "old_position" };
    json!({side: position.last})
}

/// Gitea shows a user's permission only to admins, but anyone may list the possible assignees.
///
/// In a repository that a person owns, the assignees are exactly the writers. In an organisation's repository they
/// include readers, so the list is of no use. The owner is on the list only if it is a person.
fn writers(forge: &GitHubLike) -> Result<Option<Vec<String>>> {
    let url = format!("{}/assignees", forge.repo_url);
    let assignees = none_on_status(&[403, 404], forge.client.list(&url))?.unwrap_or_default();
    let logins: Vec<String> = assignees.iter().map(login).collect();
    let owner = forge.site.repo.split('/').next().unwrap_or_default();
    let is_owned_by_person = logins.iter().any(|login| login.eq_ignore_ascii_case(owner));
    Ok(is_owned_by_person.then_some(logins))
}

/// Reads the pushes from the timeline, where the text of each is JSON that lists its commits, oldest first.
fn pushes(forge: &GitHubLike, pull: &Pull) -> Result<Vec<Push>> {
    // Without a page's number the timeline comes whole. With one, the reply does not say whether more follows.
    let timeline = forge.client.get(&format!("{}/issues/{}/timeline", forge.repo_url, pull.number))?;
    let mut pushes = Vec::new();
    for event in items(&timeline).iter().rev().filter(|event| event["type"] == "pull_push") {
        let push: Value = serde_json::from_str(&text(&event["body"])).unwrap_or_default();
        // A force push lists the old head and the new one.
        let count = if push["is_force_push"] == true { 2 } else { 1 };
        let heads = items(&push["commit_ids"]).iter().rev().take(count).map(text).collect();
        pushes.push(Push { heads, login: login(&event["user"]), is_in_pull: true });
    }
    Ok(pushes)
}

fn own_login(forge: &GitHubLike) -> Result<String> {
    Ok(login(&forge.client.get(&format!("{}/user", forge.site.api))?))
}

fn finished_checks(forge: &GitHubLike, pull: &Pull) -> Result<Vec<Check>> {
    forge.finished_statuses(pull, "status")
}

fn files(forge: &GitHubLike, pull: &Pull) -> Result<Vec<FileDiff>> {
    let diff = forge.client.get_text(&format!("{}.diff", forge.pull_url(pull.number)))?;
    Ok(diff::parse_git_diff(&diff))
}

fn inline_comments(forge: &GitHubLike, pull: &Pull) -> Result<Vec<Comment>> {
    let reviews_url = format!("{}/reviews", forge.pull_url(pull.number));
    let mut comments = Vec::new();
    for review in forge.client.list(&reviews_url)? {
        // An admin's token also sees other people's draft reviews.
        if review["comments_count"] == 0 || review["state"] == "PENDING" {
            continue;
        }
        let Some(review_id) = review["id"].as_u64() else { continue };
        for json in forge.client.list(&format!("{reviews_url}/{review_id}/comments"))? {
            // A comment keeps the line number that it was written with, which is stale after a later commit.
            let line = if review["commit_id"] == pull.head { line_number(&json["position"]) } else { None };
            // Gitea has no thread ids. All the comments at one position form a thread.
            let position = json!({"path": json["path"], "new_position": json["position"], "old_position": json["original_position"]});
            comments.push(Comment {
                lines: line.map(|line| (line, line)),
                thread_key: position.to_string(),
                ..forge.read_comment(&json)
            });
        }
    }
    comments.sort_by_key(|comment| comment.id);
    Ok(comments)
}

/// A reply is a new review comment at the same position, which the thread's key holds as JSON.
fn add_reply(forge: &GitHubLike, pull: &Pull, first: &Comment, body: &str) -> Result<()> {
    let mut comment: Value = serde_json::from_str(&first.thread_key).unwrap_or_default();
    comment["body"] = body.into();
    forge.add_review(pull, &[comment])
}
