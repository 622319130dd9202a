//! Gitea and Forgejo.

use jiff::Timestamp;
use serde_json::json;

use crate::adapter::{Adapter, Comment, line};
use crate::address::Site;
use crate::diff::{self, FileDiff, Place};
use crate::http::Client;
use crate::hub::{self, Hub};
use crate::{Pull, Result, State};

pub(crate) struct Gitea(Hub);

impl Gitea {
    pub fn new(client: Client, site: &Site) -> Self {
        Self(Hub::new(client, site))
    }
}

impl Adapter for Gitea {
    fn own_login(&self) -> Result<String> {
        Ok(hub::login(&self.0.client.get(&format!("{}/user", self.0.api))?))
    }

    fn tip(&self, branch: &str) -> Result<Option<String>> {
        self.0.tip(branch, "id")
    }

    fn checks(&self, pull: &Pull) -> Result<Vec<(String, String)>> {
        self.0.finished_statuses(pull, "status")
    }

    fn files(&self, pull: &Pull) -> Result<Vec<FileDiff>> {
        Ok(diff::split(&self.0.client.get_text(&format!("{}.diff", self.0.pull_url(pull.number)))?))
    }

    fn threads(&self, pull: &Pull) -> Result<Vec<Comment>> {
        let reviews = format!("{}/reviews", self.0.pull_url(pull.number));
        let mut threads = Vec::new();
        for review in self.0.client.list(&reviews)? {
            let Some(id) = review["id"].as_u64().filter(|_| review["comments_count"] != 0) else { continue };
            for json in self.0.client.list(&format!("{reviews}/{id}/comments"))? {
                // A comment keeps the line number that it was written with, which later commits make stale.
                let line = line(&json["position"]).filter(|_| review["commit_id"] == pull.head);
                threads.push(Comment { lines: line.map(|line| (line, line)), ..hub::comment(&json) });
            }
        }
        Ok(threads)
    }

    fn add_thread(&self, pull: &Pull, place: &Place<'_>, body: &str) -> Result<()> {
        let side = if place.new.is_some() { "new_position" } else { "old_position" };
        let comment = json!({"path": place.file.path, "body": body, side: place.last});
        let review = json!({"event": "COMMENT", "commit_id": pull.head, "comments": [comment]});
        self.0.client.create(&format!("{}/reviews", self.0.pull_url(pull.number)), &review)
    }

    fn edit_thread(&self, _pull: &Pull, thread: &Comment, body: &str) -> Result<()> {
        self.0.edit("issues", thread, body)
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        self.0.pull(number)
    }

    fn first_status(&self, pull: &Pull) -> Result<Option<Timestamp>> {
        self.0.first_status(pull)
    }

    fn set_status(&self, pull: &Pull, state: State, text: &str) -> Result<()> {
        self.0.set_status(pull, state, text)
    }

    fn author_can_write(&self, comment: &Comment) -> Result<bool> {
        self.0.author_can_write(comment)
    }

    fn comments(&self, pull: &Pull) -> Result<Vec<Comment>> {
        self.0.comments(pull)
    }

    fn add_comment(&self, pull: &Pull, body: &str) -> Result<()> {
        self.0.add_comment(pull, body)
    }

    fn edit_comment(&self, _pull: &Pull, comment: &Comment, body: &str) -> Result<()> {
        self.0.edit("issues", comment, body)
    }
}
