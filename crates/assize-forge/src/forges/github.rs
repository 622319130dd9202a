//! Supports GitHub and GitHub Enterprise.

use serde_json::{Value, json};

use super::actions;
use super::github_like::{Dialect, GitHubLike, Push};
use super::rest::{items, line_number, text, timestamp};
use crate::adapter::{Adapter, Check, Comment};
use crate::body::CommentRules;
use crate::client::{ApiRules, Client, encode_segment};
use crate::diff::{DiffPosition, FileDiff};
use crate::error::{Result, none_on_status};
use crate::kind::{CiSpec, Kind, Site, Spec};
use crate::pull::Pull;
use crate::variables::Lookup;

impl Kind {
    pub const GITHUB: Self = Self(&SPEC);
}

static SPEC: Spec = Spec {
    name: "github",
    aliases: &[],
    help: "github",
    public_server: Some("https://github.com"),
    has_nested_repos: false,
    api_root,
    pull_path: "/pull/",
    comment_anchor: "#issuecomment-",
    token_variables: &["GITHUB_TOKEN", "GH_TOKEN"],
    other_secret_variables: &[
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
        "ACTIONS_RUNTIME_TOKEN",
        "GH_ENTERPRISE_TOKEN",
        "GITHUB_ENTERPRISE_TOKEN",
    ],
    ci: CiSpec {
        markers: &["GITHUB_ACTIONS"],
        is_imitated: true,
        server: &["GITHUB_SERVER_URL"],
        api_root: Some("GITHUB_API_URL"),
        repository: &["GITHUB_REPOSITORY"],
        token: &[],
        user: &["GITHUB_TRIGGERING_ACTOR", "GITHUB_ACTOR"],
        pull_number: actions::pull_number,
    },
    api: ApiRules {
        auth_header: "authorization",
        auth_prefix: "Bearer ",
        page_size_parameter: "per_page=100",
        read_permission: "read permission for `contents`, `pull-requests`, `statuses` and `checks`",
        write_permission,
    },
    comments: CommentRules {
        // GitHub accepts 65,536 characters.
        max_summary_bytes: 64_000,
        has_quick_actions: false,
        suggestion_tag,
    },
    connect,
};

static DIALECT: Dialect = Dialect {
    commit_id_field: "sha",
    inline_comment_collection: "pulls",
    login,
    position_fields,
    writers: |_| Ok(None),
    commits_query: "",
    closed_pulls_query: |pull| format!("state=closed&head={}", encode_segment(&text(&pull.json["head"]["label"]))),
    pushes,
    own_login,
    finished_checks,
    files,
    inline_comments,
    add_reply,
};

fn connect(client: Client, site: Site, lookup: Lookup<'_>) -> Box<dyn Adapter> {
    Box::new(GitHubLike::new(client, site, &DIALECT, actions::merge_group(lookup)))
}

fn api_root(server: &str) -> String {
    match server.strip_prefix("https://") {
        Some(host) if host == "github.com" || host.ends_with(".ghe.com") => format!("https://api.{host}"),
        _ => format!("{server}/api/v3"),
    }
}

fn write_permission(url: &str) -> &'static str {
    if url.contains("/statuses/") {
        "the permission `statuses: write`"
    } else {
        "the permission `pull-requests: write`"
    }
}

/// A suggestion replaces the lines that its comment is on, so those must be exactly the lines to fix.
fn suggestion_tag(comment_lines: (u32, u32), fix_lines: (u32, u32)) -> Option<String> {
    if comment_lines == fix_lines { Some("suggestion".to_owned()) } else { None }
}

fn login(user: &Value) -> String {
    text(&user["login"])
}

fn position_fields(position: &DiffPosition<'_>) -> Value {
    let side = if position.new_line.is_some() { "RIGHT" } else { "LEFT" };
    let mut fields = json!({"side": side, "line": position.last});
    if position.first < position.last {
        fields["start_line"] = position.first.into();
        fields["start_side"] = side.into();
    }
    fields
}

/// Reads the latest hundred pushes from the activity of the repository that the branch is in.
fn pushes(forge: &GitHubLike, pull: &Pull) -> Result<Vec<Push>> {
    let head = &pull.json["head"];
    // A deleted fork has no activity left.
    let Some((owner, name)) = head["repo"]["full_name"].as_str().and_then(|repo| repo.split_once('/')) else {
        return Ok(Vec::new());
    };
    let repo = format!("{}/{}", encode_segment(owner), encode_segment(name));
    let url =
        format!("{}/repos/{repo}/activity?per_page=100&ref={}", forge.site.api, encode_segment(&text(&head["ref"])));
    // The token may not read a private fork, and older servers have no such list.
    let activity = none_on_status(&[403, 404], forge.client.get(&url))?.unwrap_or_default();
    let read = |json: &Value| Push {
        heads: vec![text(&json["after"])],
        login: login(&json["actor"]),
        is_in_pull: timestamp(&json["timestamp"]) >= timestamp(&pull.json["created_at"]),
    };
    Ok(items(&activity).iter().filter(|json| json["activity_type"] != "branch_deletion").map(read).collect())
}

fn own_login(forge: &GitHubLike) -> Result<String> {
    let api = &forge.site.api;
    if let Some(user) = none_on_status(&[403], forge.client.get(&format!("{api}/user")))? {
        return Ok(login(&user));
    }
    // The token of an app or of Actions may not read /user, but GraphQL names its bot.
    let url = format!("{}/graphql", api.strip_suffix("/v3").unwrap_or(api));
    let query = json!({"query": "{viewer{login}}"});
    let response = none_on_status(&[403, 404], forge.client.query(&url, &query))?.unwrap_or_default();
    let name = response["data"]["viewer"]["login"].as_str().unwrap_or("github-actions");
    Ok(format!("{}[bot]", name.trim_end_matches("[bot]")))
}

fn finished_checks(forge: &GitHubLike, pull: &Pull) -> Result<Vec<Check>> {
    let url = format!("{}/commits/{}/check-runs", forge.repo_url, pull.head);
    let mut checks = Vec::new();
    for run in forge.client.list_at(&url, "/check_runs")? {
        if run["status"] == "completed" {
            checks.push(Check { name: text(&run["name"]), conclusion: text(&run["conclusion"]) });
        }
    }
    checks.extend(forge.finished_statuses(pull, "state")?);
    Ok(checks)
}

fn files(forge: &GitHubLike, pull: &Pull) -> Result<Vec<FileDiff>> {
    let files = forge.client.list(&format!("{}/files", forge.pull_url(pull.number)))?;
    let read =
        |file: &Value| FileDiff::new(text(&file["filename"]), text(&file["previous_filename"]), text(&file["patch"]));
    Ok(files.iter().map(read).collect())
}

fn inline_comments(forge: &GitHubLike, pull: &Pull) -> Result<Vec<Comment>> {
    let mut comments = Vec::new();
    for json in forge.client.list(&format!("{}/comments", forge.pull_url(pull.number)))? {
        let comment = forge.read_comment(&json);
        let parent_id = json["in_reply_to_id"].as_u64();
        comments.push(Comment {
            lines: lines_in_head(&json),
            is_reply: parent_id.is_some(),
            thread_key: parent_id.unwrap_or(comment.id).to_string(),
            ..comment
        });
    }
    Ok(comments)
}

fn lines_in_head(comment: &Value) -> Option<(u32, u32)> {
    if comment["side"] == "LEFT" {
        return None;
    }
    let last = line_number(&comment["line"])?;
    Some((line_number(&comment["start_line"]).unwrap_or(last), last))
}

fn add_reply(forge: &GitHubLike, pull: &Pull, first: &Comment, body: &str) -> Result<()> {
    let url = format!("{}/comments/{}/replies", forge.pull_url(pull.number), first.id);
    forge.client.create(&url, &json!({"body": body}))?;
    Ok(())
}
