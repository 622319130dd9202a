//! The part of GitHub's API that Gitea shares.

use jiff::Timestamp;
use serde_json::{Value, json};
use ureq::http::Method;

use crate::adapter::{Comment, earliest, text};
use crate::address::Site;
use crate::error::unless;
use crate::http::{Client, segment};
use crate::{CONTEXT, Pull, Result, State};

/// Gitea and Forgejo each have their own name for the user of an Actions token, but the same id.
const GITEA_ACTIONS_ID: i64 = -2;
const GITEA_ACTIONS: &str = "gitea-actions";

pub(crate) struct Hub {
    pub client: Client,
    pub api: String,
    /// The repository's address in the API.
    pub repo: String,
}

pub(crate) fn login(user: &Value) -> String {
    if user["id"] == GITEA_ACTIONS_ID { GITEA_ACTIONS.to_owned() } else { text(&user["login"]) }
}

pub(crate) fn comment(json: &Value) -> Comment {
    Comment::read(json, &json["user"], login(&json["user"]))
}

impl Hub {
    pub fn new(client: Client, site: &Site) -> Self {
        Self { client, api: site.api.clone(), repo: format!("{}/repos/{}", site.api, site.repo) }
    }

    pub fn pull_url(&self, number: u64) -> String {
        format!("{}/pulls/{number}", self.repo)
    }

    pub fn pull(&self, number: u64) -> Result<Pull> {
        let json = self.client.get(&self.pull_url(number))?;
        Ok(Pull {
            number,
            title: text(&json["title"]),
            body: text(&json["body"]),
            author: login(&json["user"]),
            base: text(&json["base"]["sha"]),
            base_ref: text(&json["base"]["ref"]),
            head: text(&json["head"]["sha"]),
            described: json,
        })
    }

    /// `field` is the forge's name for a commit's id.
    pub fn tip(&self, branch: &str, field: &str) -> Result<Option<String>> {
        let branch = unless(&[404], self.client.get(&format!("{}/branches/{}", self.repo, segment(branch))))?;
        Ok(branch.map(|branch| text(&branch["commit"][field])))
    }

    /// `field` is the forge's name for a status's state.
    pub fn finished_statuses(&self, pull: &Pull, field: &str) -> Result<Vec<(String, String)>> {
        let statuses = self.client.list_at(&format!("{}/commits/{}/status", self.repo, pull.head), "/statuses")?;
        let finished = statuses.iter().filter(|status| status[field] != "pending");
        Ok(finished.map(|status| (text(&status["context"]), text(&status[field]))).collect())
    }

    pub fn first_status(&self, pull: &Pull) -> Result<Option<Timestamp>> {
        Ok(earliest(&self.client.list(&format!("{}/commits/{}/statuses", self.repo, pull.head))?, "context"))
    }

    pub fn set_status(&self, pull: &Pull, state: State, text: &str) -> Result<()> {
        let state = match state {
            State::Pending => "pending",
            State::Success => "success",
            State::Failure => "failure",
            State::Error => "error",
        };
        let status = json!({"state": state, "context": CONTEXT, "description": text});
        self.client.set(&Method::POST, &format!("{}/statuses/{}", self.repo, pull.head), &status)
    }

    /// A refusal counts as no: otherwise any stranger's comment could stop the review.
    pub fn author_can_write(&self, comment: &Comment) -> Result<bool> {
        let url = format!("{}/collaborators/{}/permission", self.repo, segment(&comment.author));
        let access = unless(&[403, 404], self.client.get(&url))?.unwrap_or_default();
        Ok(matches!(access["permission"].as_str(), Some("write" | "maintain" | "admin" | "owner")))
    }

    pub fn comments(&self, pull: &Pull) -> Result<Vec<Comment>> {
        Ok(self.client.list(&format!("{}/issues/{}/comments", self.repo, pull.number))?.iter().map(comment).collect())
    }

    pub fn add_comment(&self, pull: &Pull, body: &str) -> Result<()> {
        self.client.create(&format!("{}/issues/{}/comments", self.repo, pull.number), &json!({"body": body}))
    }

    /// `family` is `issues` or `pulls`.
    pub fn edit(&self, family: &str, comment: &Comment, body: &str) -> Result<()> {
        let url = format!("{}/{family}/comments/{}", self.repo, comment.id);
        self.client.set(&Method::PATCH, &url, &json!({"body": body}))
    }
}
