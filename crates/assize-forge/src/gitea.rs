//! Gitea and Forgejo.

use serde_json::json;

use crate::adapter::{Comment, line};
use crate::diff::{self, DiffLines, FileDiff};
use crate::hub::{self, Dialect, Hub};
use crate::{Pull, Result};

pub(crate) static DIALECT: Dialect =
    Dialect { commit_id: "id", thread_family: "issues", own_login, checks, files, threads, add_thread };

fn own_login(hub: &Hub) -> Result<String> {
    Ok(hub::login(&hub.client.get(&format!("{}/user", hub.api))?))
}

fn checks(hub: &Hub, pull: &Pull) -> Result<Vec<(String, String)>> {
    hub.finished_statuses(pull, "status")
}

fn files(hub: &Hub, pull: &Pull) -> Result<Vec<FileDiff>> {
    Ok(diff::split(&hub.client.get_text(&format!("{}.diff", hub.pull_url(pull.number)))?))
}

fn threads(hub: &Hub, pull: &Pull) -> Result<Vec<Comment>> {
    let reviews = format!("{}/reviews", hub.pull_url(pull.number));
    let mut threads = Vec::new();
    for review in hub.client.list(&reviews)? {
        let Some(id) = review["id"].as_u64().filter(|_| review["comments_count"] != 0) else { continue };
        for json in hub.client.list(&format!("{reviews}/{id}/comments"))? {
            // A comment keeps the line number that it was written with, which later commits make stale.
            let line = line(&json["position"]).filter(|_| review["commit_id"] == pull.head);
            threads.push(Comment { lines: line.map(|line| (line, line)), ..hub::comment(&json) });
        }
    }
    Ok(threads)
}

fn add_thread(hub: &Hub, pull: &Pull, place: &DiffLines<'_>, body: &str) -> Result<()> {
    let side = if place.new.is_some() { "new_position" } else { "old_position" };
    let comment = json!({"path": place.file.path, "body": body, side: place.last});
    let review = json!({"event": "COMMENT", "commit_id": pull.head, "comments": [comment]});
    hub.client.create(&format!("{}/reviews", hub.pull_url(pull.number)), &review)
}
