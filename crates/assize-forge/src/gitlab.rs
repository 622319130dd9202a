//! GitLab.

use jiff::Timestamp;
use serde_json::{Value, json};
use ureq::http::Method;

use crate::adapter::{Adapter, Comment, earliest, line, text};
use crate::address::Site;
use crate::diff::{DiffLines, FileDiff};
use crate::error::unless;
use crate::http::{Client, segment};
use crate::{CONTEXT, ForgeError, Pull, Result, State};

const DEVELOPER: u64 = 30;

pub(crate) struct GitLab {
    client: Client,
    api: String,
    project: String,
}

impl GitLab {
    pub fn new(client: Client, site: &Site) -> Self {
        Self { client, api: site.api.clone(), project: format!("{}/projects/{}", site.api, segment(&site.repo)) }
    }

    fn url(&self, pull: &Pull, rest: &str) -> String {
        format!("{}/merge_requests/{}/{rest}", self.project, pull.number)
    }

    fn statuses(&self, pull: &Pull, query: &str) -> Result<Vec<Value>> {
        self.client.list(&format!("{}/repository/commits/{}/statuses{query}", self.project, pull.head))
    }
}

fn note(json: &Value) -> Comment {
    Comment::read(json, &json["author"], text(&json["author"]["username"]))
}

impl Adapter for GitLab {
    fn own_login(&self) -> Result<String> {
        Ok(text(&self.client.get(&format!("{}/user", self.api))?["username"]))
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        let json = self.client.get(&format!("{}/merge_requests/{number}", self.project))?;
        Ok(Pull {
            number,
            title: text(&json["title"]),
            body: text(&json["description"]),
            author: text(&json["author"]["username"]),
            base: text(&json["diff_refs"]["start_sha"]),
            base_ref: text(&json["target_branch"]),
            head: text(&json["sha"]),
            described: json,
        })
    }

    fn tip(&self, branch: &str) -> Result<Option<String>> {
        let url = format!("{}/repository/branches/{}", self.project, segment(branch));
        Ok(unless(&[404], self.client.get(&url))?.map(|branch| text(&branch["commit"]["id"])))
    }

    fn checks(&self, pull: &Pull) -> Result<Vec<(String, String)>> {
        let statuses = self.statuses(pull, "")?;
        let all = statuses.iter().map(|status| (text(&status["name"]), text(&status["status"])));
        Ok(all.filter(|(_, state)| matches!(state.as_str(), "success" | "failed" | "canceled" | "skipped")).collect())
    }

    fn first_status(&self, pull: &Pull) -> Result<Option<Timestamp>> {
        Ok(earliest(&self.statuses(pull, "?all=true")?, "name"))
    }

    fn set_status(&self, pull: &Pull, state: State, text: &str) -> Result<()> {
        let state = match state {
            State::Pending => "pending",
            State::Success => "success",
            State::Failure | State::Error => "failed",
        };
        let mut status = json!({"state": state, "name": CONTEXT, "description": text});
        // Otherwise GitLab may open a second pipeline, which the merge request does not look at.
        let pipeline = &pull.described["head_pipeline"];
        if pipeline["sha"] == pull.head && pipeline["project_id"] == pull.described["project_id"] {
            status["pipeline_id"] = pipeline["id"].clone();
            status["ref"] = pipeline["ref"].clone();
        }
        let is_repeat = |detail: &str| {
            let from = |state: &str| detail.contains(&format!("from :{state}"));
            detail.contains("Cannot transition status") && (from(state) || (state == "pending" && from("running")))
        };
        match self.client.set(&Method::POST, &format!("{}/statuses/{}", self.project, pull.head), &status) {
            Err(ForgeError::Refused { status: 400, detail, .. }) if is_repeat(&detail) => Ok(()),
            other => other,
        }
    }

    fn author_can_write(&self, comment: &Comment) -> Result<bool> {
        let url = format!("{}/members/all/{}", self.project, comment.author_id);
        let member = unless(&[403, 404], self.client.get(&url))?.unwrap_or_default();
        Ok(member["access_level"].as_u64().is_some_and(|level| level >= DEVELOPER))
    }

    fn files(&self, pull: &Pull) -> Result<Vec<FileDiff>> {
        let read = |file: &Value| FileDiff::new(text(&file["new_path"]), text(&file["old_path"]), text(&file["diff"]));
        Ok(self.client.list(&self.url(pull, "diffs"))?.iter().map(read).collect())
    }

    fn comments(&self, pull: &Pull) -> Result<Vec<Comment>> {
        let notes = self.client.list(&self.url(pull, "notes?sort=asc&order_by=created_at"))?;
        Ok(notes.iter().filter(|json| json["system"] != true).map(note).collect())
    }

    fn add_comment(&self, pull: &Pull, body: &str) -> Result<()> {
        self.client.create(&self.url(pull, "notes"), &json!({"body": body}))
    }

    fn edit_comment(&self, pull: &Pull, comment: &Comment, body: &str) -> Result<()> {
        self.client.set(&Method::PUT, &self.url(pull, &format!("notes/{}", comment.id)), &json!({"body": body}))
    }

    fn threads(&self, pull: &Pull) -> Result<Vec<Comment>> {
        let read = |discussion: &Value| {
            let first = &discussion["notes"][0];
            let position = &first["position"];
            // GitLab moves a position along with new commits for as long as it can.
            let line = line(&position["new_line"]).filter(|_| position["head_sha"] == pull.head);
            position.is_object().then(|| Comment {
                thread: text(&discussion["id"]),
                path: text(&position["new_path"]),
                lines: line.map(|line| (line, line)),
                ..note(first)
            })
        };
        Ok(self.client.list(&self.url(pull, "discussions"))?.iter().filter_map(read).collect())
    }

    fn add_thread(&self, pull: &Pull, place: &DiffLines<'_>, body: &str) -> Result<()> {
        let refs = &pull.described["diff_refs"];
        let mut position = json!({
            "position_type": "text",
            "base_sha": refs["base_sha"],
            "start_sha": refs["start_sha"],
            "head_sha": pull.head,
            "old_path": place.file.old_path,
            "new_path": place.file.path,
        });
        // An unchanged line needs both of its numbers, and a changed one must have only its own.
        for (name, line) in [("old_line", place.old), ("new_line", place.new)] {
            if let Some(line) = line {
                position[name] = line.into();
            }
        }
        self.client.create(&self.url(pull, "discussions"), &json!({"body": body, "position": position}))
    }

    fn edit_thread(&self, pull: &Pull, thread: &Comment, body: &str) -> Result<()> {
        let url = self.url(pull, &format!("discussions/{}/notes/{}", segment(&thread.thread), thread.id));
        self.client.set(&Method::PUT, &url, &json!({"body": body}))
    }

    fn fold_thread(&self, pull: &Pull, thread: &Comment, folded: bool) -> Result<()> {
        let url = self.url(pull, &format!("discussions/{}", segment(&thread.thread)));
        // 304 says that it is in that state already.
        unless(&[304], self.client.set(&Method::PUT, &url, &json!({"resolved": folded}))).map(drop)
    }
}
