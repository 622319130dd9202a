//! Implements the adapter for GitHub and Gitea, whose APIs are mostly the same.
//! Each supplies a [`Dialect`] for the rest.

use serde_json::{Value, json};
use ureq::http::Method;

use super::rest::{self, text};
use crate::adapter::{Adapter, Check, ClosedPull, Comment, CommitStatus, MergeGroup, NewThread};
use crate::body;
use crate::client::{Client, encode_segment};
use crate::diff::{DiffPosition, FileDiff};
use crate::error::{ForgeError, Result, none_on_status};
use crate::kind::Site;
use crate::pull::{GitAccess, Pull, STATUS_NAME, StatusState};

/// The parts in which the two APIs differ. A function with the name of an [`Adapter`] method implements that method.
pub(super) struct Dialect {
    /// The JSON field that holds the id of a branch's commit.
    pub commit_id_field: &'static str,
    /// The collection under which an inline comment is edited: `issues` or `pulls`.
    pub inline_comment_collection: &'static str,
    /// Reads the login from the JSON of a user.
    pub login: fn(&Value) -> String,
    /// Returns the JSON fields that place a comment in a review.
    pub position_fields: fn(&DiffPosition<'_>) -> Value,
    /// Lists the users with write access, for a token that may not ask about one user. `None` if that fails too.
    pub writers: fn(&GitHubLike) -> Result<Option<Vec<String>>>,
    /// The query that leaves all that is costly out of a list of commits.
    pub commits_query: &'static str,
    /// Returns the query for the latest closed pull requests, of the given one's branch if the API can filter by that.
    pub closed_pulls_query: fn(&Pull) -> String,
    /// Lists the pushes to a pull request's branch, newest first.
    pub pushes: fn(&GitHubLike, &Pull) -> Result<Vec<Push>>,
    pub own_login: fn(&GitHubLike) -> Result<String>,
    pub finished_checks: fn(&GitHubLike, &Pull) -> Result<Vec<Check>>,
    pub files: fn(&GitHubLike, &Pull) -> Result<Vec<FileDiff>>,
    pub inline_comments: fn(&GitHubLike, &Pull) -> Result<Vec<Comment>>,
    pub add_reply: fn(&GitHubLike, &Pull, &Comment, &str) -> Result<()>,
}

/// One push to a branch.
pub(super) struct Push {
    /// The commits that the branch was at before and after it, as far as the forge says. The newer one comes first.
    pub heads: Vec<String>,
    pub login: String,
    /// Whether it came after the pull request was opened.
    pub is_in_pull: bool,
}

pub(super) struct GitHubLike {
    pub client: Client,
    pub site: Site,
    /// The repository's address in the API.
    pub repo_url: String,
    dialect: &'static Dialect,
    merge_group: Option<MergeGroup>,
}

impl GitHubLike {
    pub fn new(client: Client, site: Site, dialect: &'static Dialect, merge_group: Option<MergeGroup>) -> Self {
        let repo_url = format!("{}/repos/{}", site.api, site.repo);
        Self { client, site, repo_url, dialect, merge_group }
    }

    pub fn pull_url(&self, number: u64) -> String {
        format!("{}/pulls/{number}", self.repo_url)
    }

    pub fn read_comment(&self, json: &Value) -> Comment {
        rest::read_comment(json, &json["user"], (self.dialect.login)(&json["user"]))
    }

    /// Lists the head's current statuses that are not pending. `state_field` is the JSON field that holds the state.
    pub fn finished_statuses(&self, pull: &Pull, state_field: &str) -> Result<Vec<Check>> {
        let statuses = self.client.list_at(&format!("{}/commits/{}/status", self.repo_url, pull.head), "/statuses")?;
        let finished = statuses.iter().filter(|status| status[state_field] != "pending");
        Ok(finished
            .map(|status| Check { name: text(&status["context"]), conclusion: text(&status[state_field]) })
            .collect())
    }

    /// Posts inline comments as one review.
    pub fn add_review(&self, pull: &Pull, comments: &[Value]) -> Result<()> {
        let body = body::review(&pull.head);
        let review = json!({"event": "COMMENT", "commit_id": pull.head, "body": body, "comments": comments});
        self.client.create(&format!("{}/reviews", self.pull_url(pull.number)), &review)?;
        Ok(())
    }

    /// Returns the pull request's commits and the pushes that brought them, or that brought commits it no longer has.
    fn commits_and_pushes(&self, pull: &Pull) -> Result<(Vec<Value>, Vec<Push>)> {
        let commits =
            self.client.list(&format!("{}/commits{}", self.pull_url(pull.number), self.dialect.commits_query))?;
        let is_in_pull = |head: &String| commits.iter().any(|commit| commit["sha"] == *head);
        let mut pushes = (self.dialect.pushes)(self, pull)?;
        // A long-lived branch has had many pushes that have nothing to do with this pull request.
        pushes.retain(|push| push.is_in_pull || push.heads.first().is_some_and(is_in_pull));
        Ok((commits, pushes))
    }

    fn conversation_url(&self, pull: &Pull) -> String {
        format!("{}/issues/{}/comments", self.repo_url, pull.number)
    }

    /// Replaces a comment's text. `collection` is `issues` or `pulls`.
    fn edit(&self, collection: &str, comment: &Comment, body: &str) -> Result<()> {
        let url = format!("{}/{collection}/comments/{}", self.repo_url, comment.id);
        self.client.update(&Method::PATCH, &url, &json!({"body": body}))
    }
}

impl Adapter for GitHubLike {
    fn own_login(&self) -> Result<String> {
        (self.dialect.own_login)(self)
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        let json = self.client.get(&self.pull_url(number))?;
        Ok(Pull {
            number,
            title: text(&json["title"]),
            body: text(&json["body"]),
            author: (self.dialect.login)(&json["user"]),
            base: text(&json["base"]["sha"]),
            base_ref: text(&json["base"]["ref"]),
            head: text(&json["head"]["sha"]),
            is_open: rest::is_open(&json),
            is_merged: rest::is_merged(&json),
            page_url: json["html_url"].as_str().map(str::to_owned),
            json,
        })
    }

    fn branch_tip(&self, branch: &str) -> Result<Option<String>> {
        let url = format!("{}/branches/{}", self.repo_url, encode_segment(branch));
        let branch = none_on_status(&[404], self.client.get(&url))?;
        Ok(branch.map(|branch| text(&branch["commit"][self.dialect.commit_id_field])))
    }

    fn git_access(&self, pull: &Pull) -> GitAccess {
        rest::git_access(&self.site, pull, "x-access-token", "pull")
    }

    fn merge_group(&self) -> Option<&MergeGroup> {
        self.merge_group.as_ref()
    }

    fn finished_checks(&self, pull: &Pull) -> Result<Vec<Check>> {
        (self.dialect.finished_checks)(self, pull)
    }

    fn statuses(&self, commit: &str) -> Result<Vec<CommitStatus>> {
        let statuses = self.client.list(&format!("{}/commits/{commit}/statuses", self.repo_url))?;
        Ok(statuses.iter().map(rest::read_status).collect())
    }

    fn earlier_heads(&self, pull: &Pull) -> Result<Vec<String>> {
        let (mut commits, pushes) = self.commits_and_pushes(pull)?;
        // GitHub lists the oldest commit first, and Gitea the newest.
        if commits.last().is_some_and(|commit| commit["sha"] == pull.head) {
            commits.reverse();
        }
        let pushed = pushes.into_iter().flat_map(|push| push.heads);
        Ok(pushed.chain(commits.iter().map(|commit| text(&commit["sha"]))).collect())
    }

    fn contributors(&self, pull: &Pull) -> Result<Vec<String>> {
        let (commits, pushes) = self.commits_and_pushes(pull)?;
        let users = commits.iter().flat_map(|commit| [&commit["author"], &commit["committer"]]);
        Ok(users.map(self.dialect.login).chain(pushes.into_iter().map(|push| push.login)).collect())
    }

    fn closed_pulls(&self, pull: &Pull) -> Result<Vec<ClosedPull>> {
        let branch_of = |json: &Value| (json["head"]["label"].clone(), json["head"]["repo"]["id"].clone());
        let listed =
            self.client.get(&format!("{}/pulls?{}", self.repo_url, (self.dialect.closed_pulls_query)(pull)))?;
        let of_branch = rest::items(&listed).iter().filter(|json| branch_of(json) == branch_of(&pull.json));
        Ok(rest::closed_pulls(of_branch, "number"))
    }

    fn set_status(&self, pull: &Pull, state: StatusState, description: &str, link: &str) -> Result<()> {
        let state = match state {
            StatusState::Pending => "pending",
            StatusState::Success => "success",
            StatusState::Failure => "failure",
            StatusState::Error => "error",
        };
        let status = json!({"state": state, "context": STATUS_NAME, "description": description, "target_url": link});
        self.client.update(&Method::POST, &format!("{}/statuses/{}", self.repo_url, pull.head), &status)
    }

    fn author_can_write(&self, comment: &Comment) -> Result<Option<bool>> {
        let url = format!("{}/collaborators/{}/permission", self.repo_url, encode_segment(&comment.author));
        // A refusal must not be an error, or any stranger's comment could stop the review.
        match self.client.get(&url) {
            Ok(access) => {
                Ok(Some(matches!(access["permission"].as_str(), Some("write" | "maintain" | "admin" | "owner"))))
            }
            Err(ForgeError::Refused { status: 404, .. }) => Ok(Some(false)),
            Err(ForgeError::Refused { status: 403, .. }) => {
                let writers = (self.dialect.writers)(self)?;
                Ok(writers.map(|writers| writers.contains(&comment.author)))
            }
            Err(error) => Err(error),
        }
    }

    fn files(&self, pull: &Pull) -> Result<Vec<FileDiff>> {
        (self.dialect.files)(self, pull)
    }

    fn comments(&self, pull: &Pull) -> Result<Vec<Comment>> {
        let comments = self.client.list(&self.conversation_url(pull))?;
        Ok(comments.iter().map(|json| self.read_comment(json)).collect())
    }

    fn add_comment(&self, pull: &Pull, body: &str) -> Result<Option<u64>> {
        self.client.create(&self.conversation_url(pull), &json!({"body": body}))
    }

    fn edit_comment(&self, _pull: &Pull, comment: &Comment, body: &str) -> Result<()> {
        self.edit("issues", comment, body)
    }

    fn inline_comments(&self, pull: &Pull) -> Result<Vec<Comment>> {
        (self.dialect.inline_comments)(self, pull)
    }

    fn can_batch_threads(&self) -> bool {
        true
    }

    fn add_threads(&self, pull: &Pull, threads: &[&NewThread<'_>]) -> Result<()> {
        let mut comments = Vec::new();
        for NewThread { position, body } in threads {
            let mut comment = (self.dialect.position_fields)(position);
            comment["path"] = position.file.path.as_str().into();
            comment["body"] = body.as_str().into();
            comments.push(comment);
        }
        self.add_review(pull, &comments)
    }

    fn edit_inline_comment(&self, _pull: &Pull, comment: &Comment, body: &str) -> Result<()> {
        self.edit(self.dialect.inline_comment_collection, comment, body)
    }

    fn add_reply(&self, pull: &Pull, first: &Comment, body: &str) -> Result<()> {
        (self.dialect.add_reply)(self, pull, first, body)
    }
}
