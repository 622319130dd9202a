//! Helpers for what the APIs of GitHub, GitLab and Gitea have in common. A forge with another shape need not use them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde_json::Value;

use crate::adapter::{ClosedPull, Comment, CommitStatus};
use crate::kind::Site;
use crate::pull::{GitAccess, Pull, StatusState};

/// Returns a JSON string's text, or an empty string for any other value.
pub(super) fn text(json: &Value) -> String {
    json.as_str().unwrap_or_default().to_owned()
}

/// Returns the items of a JSON array, or none for any other value.
pub(super) fn items(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// Reads a line number. Forges use null or zero for "no line".
pub(super) fn line_number(json: &Value) -> Option<u32> {
    json.as_u64()?.try_into().ok().filter(|line| *line > 0)
}

pub(super) fn timestamp(json: &Value) -> Option<Timestamp> {
    json.as_str()?.parse().ok()
}

/// Whether the JSON of a pull request says that it is open.
pub(super) fn is_open(pull: &Value) -> bool {
    matches!(pull["state"].as_str(), Some("open" | "opened"))
}

/// Reads those of `pulls` that are no longer open, newest first. `number_field` is the JSON field of their number.
pub(super) fn closed_pulls<'j>(pulls: impl Iterator<Item = &'j Value>, number_field: &str) -> Vec<ClosedPull> {
    let read = |json: &Value| Some(ClosedPull { number: json[number_field].as_u64()?, is_merged: is_merged(json) });
    let mut closed: Vec<ClosedPull> = pulls.filter(|json| !is_open(json)).filter_map(read).collect();
    closed.sort_by_key(|closed| std::cmp::Reverse(closed.number));
    closed
}

/// Whether the JSON of a pull request says that it was merged.
pub(super) fn is_merged(pull: &Value) -> bool {
    pull["merged_at"].is_string() || pull["state"] == "merged"
}

/// Reads the fields of a comment that these APIs name alike. `user` is the JSON of its author.
pub(super) fn read_comment(json: &Value, user: &Value, login: String) -> Comment {
    Comment {
        id: json["id"].as_u64().unwrap_or_default(),
        author: login,
        author_id: user["id"].as_u64().unwrap_or_default(),
        // Gitea gives its own users, such as that of Actions, a negative id.
        is_by_bot: user["type"] == "Bot" || user["id"].as_i64().is_some_and(|id| id < 0),
        body: text(&json["body"]),
        created: timestamp(&json["created_at"]),
        updated: timestamp(&json["updated_at"]),
        path: text(&json["path"]),
        ..Comment::default()
    }
}

/// Reads the name of a commit status, and its state in the forge's own words.
pub(super) fn status_name_and_state(json: &Value) -> (String, String) {
    let name = json.get("context").unwrap_or(&json["name"]);
    let state = json.get("state").unwrap_or(&json["status"]);
    (text(name), text(state))
}

pub(super) fn read_status(json: &Value) -> CommitStatus {
    let (name, state) = status_name_and_state(json);
    CommitStatus {
        id: json["id"].as_u64().unwrap_or_default(),
        name,
        state: match state.as_str() {
            "success" => StatusState::Success,
            "pending" => StatusState::Pending,
            _ => StatusState::Failure,
        },
        description: text(&json["description"]),
        link: text(&json["target_url"]),
        created: timestamp(&json["created_at"]),
    }
}

/// Describes a fetch of `refs/{namespace}/NUMBER/head` and the base branch, with the token as the password of `user`.
pub(super) fn git_access(site: &Site, pull: &Pull, user: &str, namespace: &str) -> GitAccess {
    let header = |token| format!("Authorization: Basic {}", STANDARD.encode(format!("{user}:{token}")));
    GitAccess {
        url: format!("{}/{}.git", site.server, site.repo),
        header: site.token.as_ref().map(header),
        refs: vec![format!("refs/{namespace}/{}/head", pull.number), format!("refs/heads/{}", pull.base_ref)],
    }
}
