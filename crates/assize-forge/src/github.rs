//! GitHub and GitHub Enterprise.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::adapter::{Adapter, Comment, line, text};
use crate::address::Site;
use crate::diff::{FileDiff, Place};
use crate::error::unless;
use crate::http::Client;
use crate::hub::{self, Hub};
use crate::{Pull, Result, State};

pub(crate) struct GitHub(Hub);

impl GitHub {
    pub fn new(client: Client, site: &Site) -> Self {
        Self(Hub::new(client, site))
    }
}

impl Adapter for GitHub {
    fn own_login(&self) -> Result<String> {
        let Hub { client, api, .. } = &self.0;
        if let Some(user) = unless(&[403], client.get(&format!("{api}/user")))? {
            return Ok(hub::login(&user));
        }
        // The token of an app or of Actions has no /user, but GraphQL names its bot.
        let url = format!("{}/graphql", api.strip_suffix("/v3").unwrap_or(api));
        let reply = unless(&[403, 404], client.query(&url, &json!({"query": "{viewer{login}}"})))?.unwrap_or_default();
        let name = reply["data"]["viewer"]["login"].as_str().unwrap_or("github-actions");
        Ok(format!("{}[bot]", name.trim_end_matches("[bot]")))
    }

    fn tip(&self, branch: &str) -> Result<Option<String>> {
        self.0.tip(branch, "sha")
    }

    fn checks(&self, pull: &Pull) -> Result<Vec<(String, String)>> {
        let url = format!("{}/commits/{}/check-runs", self.0.repo, pull.head);
        let runs = self.0.client.list_at(&url, "/check_runs")?;
        let finished = runs.iter().filter(|run| run["status"] == "completed");
        let runs = finished.map(|run| (text(&run["name"]), text(&run["conclusion"])));
        Ok(runs.chain(self.0.finished_statuses(pull, "state")?).collect())
    }

    fn files(&self, pull: &Pull) -> Result<Vec<FileDiff>> {
        let files = self.0.client.list(&format!("{}/files", self.0.pull_url(pull.number)))?;
        let read = |file: &Value| {
            FileDiff::new(text(&file["filename"]), text(&file["previous_filename"]), text(&file["patch"]))
        };
        Ok(files.iter().map(read).collect())
    }

    fn threads(&self, pull: &Pull) -> Result<Vec<Comment>> {
        let comments = self.0.client.list(&format!("{}/comments", self.0.pull_url(pull.number)))?;
        let read = |json: &Value| {
            let last = line(&json["line"]).filter(|_| json["side"] != "LEFT");
            Comment { lines: last.map(|last| (line(&json["start_line"]).unwrap_or(last), last)), ..hub::comment(json) }
        };
        Ok(comments.iter().filter(|json| json["in_reply_to_id"].is_null()).map(read).collect())
    }

    fn add_thread(&self, pull: &Pull, place: &Place<'_>, body: &str) -> Result<()> {
        let side = if place.new.is_some() { "RIGHT" } else { "LEFT" };
        let mut comment =
            json!({"body": body, "commit_id": pull.head, "path": place.file.path, "side": side, "line": place.last});
        if place.first < place.last {
            comment["start_line"] = place.first.into();
            comment["start_side"] = side.into();
        }
        self.0.client.create(&format!("{}/comments", self.0.pull_url(pull.number)), &comment)
    }

    fn edit_thread(&self, _pull: &Pull, thread: &Comment, body: &str) -> Result<()> {
        self.0.edit("pulls", thread, body)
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
