//! Supports GitLab.

use serde_json::{Value, json};
use ureq::http::Method;

use super::gitlab_ci::{Pipeline, pull_number};
use super::rest::{self, items, line_number, text};
use crate::adapter::{Adapter, Check, ClosedPull, Comment, CommitStatus, NewThread};
use crate::body::CommentRules;
use crate::client::{ApiRules, Client, encode_segment};
use crate::diff::FileDiff;
use crate::error::{ForgeError, Result, none_on_status};
use crate::kind::{CiSpec, Kind, Site, Spec};
use crate::pull::{GitAccess, Pull, STATUS_NAME, StatusState};
use crate::variables::Lookup;

/// The access level of the Developer role, which is the lowest role that may push.
const DEVELOPER_LEVEL: u64 = 30;

impl Kind {
    pub const GITLAB: Self = Self(&SPEC);
}

static SPEC: Spec = Spec {
    name: "gitlab",
    aliases: &[],
    help: "gitlab",
    public_server: Some("https://gitlab.com"),
    has_nested_repos: true,
    api_root: |server| format!("{server}/api/v4"),
    pull_path: "/-/merge_requests/",
    comment_anchor: "#note_",
    token_variables: &["GITLAB_TOKEN"],
    other_secret_variables: &["CI_JOB_JWT", "CI_JOB_TOKEN", "GITLAB_API_TOKEN", "GITLAB_PRIVATE_TOKEN"],
    ci: CiSpec {
        markers: &["GITLAB_CI"],
        is_imitated: false,
        server: &["CI_SERVER_URL"],
        api_root: None,
        repository: &["CI_MERGE_REQUEST_PROJECT_PATH", "CI_PROJECT_PATH"],
        token: &[],
        user: &["GITLAB_USER_LOGIN"],
        pull_number,
    },
    api: ApiRules {
        auth_header: "private-token",
        auth_prefix: "",
        page_size_parameter: "per_page=100",
        read_permission: "the scope `read_api`",
        write_permission: |_| "the scope `api` and the Developer role",
    },
    comments: CommentRules { max_summary_bytes: 990_000, has_quick_actions: true, suggestion_tag },
    connect,
};

fn connect(client: Client, site: Site, lookup: Lookup<'_>) -> Box<dyn Adapter> {
    let project_url = format!("{}/projects/{}", site.api, encode_segment(&site.repo));
    Box::new(GitLab { client, site, project_url, pipeline: Pipeline::from_variables(lookup) })
}

/// A comment is attached to its last line. `suggestion:-A+B` replaces that line, A lines above it and B lines below it.
fn suggestion_tag((_, line): (u32, u32), (first, last): (u32, u32)) -> Option<String> {
    if !(first..=last).contains(&line) {
        return None;
    }
    Some(format!("suggestion:-{}+{}", line - first, last - line))
}

struct GitLab {
    client: Client,
    site: Site,
    /// The project's address in the API.
    project_url: String,
    pipeline: Option<Pipeline>,
}

impl GitLab {
    /// Returns the address of `path` under the merge request.
    fn url(&self, pull: &Pull, path: &str) -> String {
        format!("{}/merge_requests/{}/{path}", self.project_url, pull.number)
    }

    fn discussion_url(&self, pull: &Pull, comment: &Comment) -> String {
        self.url(pull, &format!("discussions/{}", encode_segment(&comment.thread_key)))
    }

    fn statuses_url(&self, commit: &str) -> String {
        format!("{}/repository/commits/{commit}/statuses", self.project_url)
    }

    fn graphql_url(&self) -> String {
        format!("{}/graphql", self.site.api.trim_end_matches("/v4"))
    }

    fn notes(&self, pull: &Pull) -> Result<Vec<Value>> {
        self.client.list(&self.url(pull, "notes?sort=asc&order_by=created_at"))
    }

    /// Returns this job's pipeline, if its result counts for the merge request.
    fn own_pipeline(&self, pull: &Pull) -> Option<&Pipeline> {
        self.pipeline.as_ref().filter(|pipeline| pipeline.merge_requests.contains(&pull.number))
    }

    fn add_thread(&self, pull: &Pull, NewThread { position, body }: &NewThread<'_>) -> Result<()> {
        let refs = &pull.json["diff_refs"];
        let mut fields = json!({
            "position_type": "text",
            "base_sha": refs["base_sha"],
            "start_sha": refs["start_sha"],
            "head_sha": pull.head,
            "old_path": position.file.old_path,
            "new_path": position.file.path,
        });
        // An unchanged line needs both of its numbers, and an added or removed line must have only its own.
        if let Some(line) = position.old_line {
            fields["old_line"] = line.into();
        }
        if let Some(line) = position.new_line {
            fields["new_line"] = line.into();
        }
        self.client.create(&self.url(pull, "discussions"), &json!({"body": body, "position": fields}))?;
        Ok(())
    }
}

/// Returns the merge request's latest pipeline if a status can join it, which needs the same commit and project.
fn joinable_pipeline(pull: &Pull) -> Option<&Value> {
    let pipeline = pull.json.get("head_pipeline")?;
    let is_joinable = pipeline["sha"] == pull.head && pipeline["project_id"] == pull.json["project_id"];
    is_joinable.then_some(pipeline)
}

/// Whether GitLab refused to set a status only because it is already in that state, or has moved on to running.
fn is_already_in_state(refusal: &str, state: &str) -> bool {
    if !refusal.contains("Cannot transition status") {
        return false;
    }
    if state == "pending" && refusal.contains("from :running") {
        return true;
    }
    refusal.contains(&format!("from :{state}"))
}

fn read_note(json: &Value) -> Comment {
    rest::read_comment(json, &json["author"], text(&json["author"]["username"]))
}

impl Adapter for GitLab {
    fn own_login(&self) -> Result<String> {
        Ok(text(&self.client.get(&format!("{}/user", self.site.api))?["username"]))
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        let json = self.client.get(&format!("{}/merge_requests/{number}", self.project_url))?;
        Ok(Pull {
            number,
            title: text(&json["title"]),
            body: text(&json["description"]),
            author: text(&json["author"]["username"]),
            base: text(&json["diff_refs"]["start_sha"]),
            base_ref: text(&json["target_branch"]),
            head: text(&json["sha"]),
            is_open: rest::is_open(&json),
            is_merged: rest::is_merged(&json),
            page_url: json["web_url"].as_str().map(str::to_owned),
            json,
        })
    }

    fn branch_tip(&self, branch: &str) -> Result<Option<String>> {
        let url = format!("{}/repository/branches/{}", self.project_url, encode_segment(branch));
        Ok(none_on_status(&[404], self.client.get(&url))?.map(|branch| text(&branch["commit"]["id"])))
    }

    fn git_access(&self, pull: &Pull) -> GitAccess {
        rest::git_access(&self.site, pull, "oauth2", "merge-requests")
    }

    fn check_job_commit(&self, pull: &Pull) -> Result<()> {
        if let Some(Pipeline { commit: Some(commit), .. }) = self.own_pipeline(pull)
            && *commit != pull.head
        {
            return Err(ForgeError::Settings(format!(
                "this pipeline runs for {commit}, but the merge request is at another commit; run its latest pipeline"
            )));
        }
        Ok(())
    }

    fn finished_checks(&self, pull: &Pull) -> Result<Vec<Check>> {
        let mut checks = Vec::new();
        for status in self.client.list(&self.statuses_url(&pull.head))? {
            let (name, conclusion) = rest::status_name_and_state(&status);
            if matches!(conclusion.as_str(), "success" | "failed" | "canceled" | "skipped") {
                checks.push(Check { name, conclusion });
            }
        }
        Ok(checks)
    }

    fn statuses(&self, commit: &str) -> Result<Vec<CommitStatus>> {
        let statuses = self.client.list(&format!("{}?all=true", self.statuses_url(commit)))?;
        Ok(statuses.iter().map(rest::read_status).collect())
    }

    fn earlier_heads(&self, pull: &Pull) -> Result<Vec<String>> {
        let versions = self.client.get(&self.url(pull, "versions"))?;
        Ok(items(&versions).iter().map(|version| text(&version["head_commit_sha"])).collect())
    }

    fn contributors(&self, pull: &Pull) -> Result<Vec<String>> {
        // A push leaves a note such as "added 2 commits" in the name of whoever made it.
        let is_push = |note: &&Value| {
            let body = text(&note["body"]);
            let words: Vec<&str> = body.split_whitespace().take(3).collect();
            note["system"] == true && matches!(words[..], ["added", _, "commit" | "commits"])
        };
        let mut logins: Vec<String> =
            self.notes(pull)?.iter().filter(is_push).map(|note| read_note(note).author).collect();

        // Only GraphQL says which users a commit's addresses belong to.
        let query = "query($path: ID!, $iid: String!) {project(fullPath: $path) {mergeRequest(iid: $iid) \
            {committers {nodes {username}} commitsWithoutMergeCommits {nodes {author {username}}}}}}";
        let variables = json!({"path": self.site.repo, "iid": pull.number.to_string()});
        let response = self.client.query(&self.graphql_url(), &json!({"query": query, "variables": variables}))?;
        let found = &response["data"]["project"]["mergeRequest"];
        if !found.is_object() {
            return Err(ForgeError::BadResponse(format!("{} did not name the commits' authors", self.graphql_url())));
        }
        let authors = items(&found["commitsWithoutMergeCommits"]["nodes"]).iter().map(|commit| &commit["author"]);
        logins.extend(authors.chain(items(&found["committers"]["nodes"])).map(|user| text(&user["username"])));
        Ok(logins)
    }

    fn closed_pulls(&self, pull: &Pull) -> Result<Vec<ClosedPull>> {
        let branch = encode_segment(&text(&pull.json["source_branch"]));
        let listed =
            self.client.get(&format!("{}/merge_requests?state=all&source_branch={branch}", self.project_url))?;
        let of_project =
            items(&listed).iter().filter(|json| json["source_project_id"] == pull.json["source_project_id"]);
        Ok(rest::closed_pulls(of_project, "iid"))
    }

    fn uses_status(&self, pull: &Pull) -> bool {
        // Inside the merge request's own pipeline, this job's result is the gate.
        if self.own_pipeline(pull).is_some() {
            return false;
        }
        if joinable_pipeline(pull).is_some() {
            return true;
        }
        // A status counts only in the merge request's pipeline, and cannot join that of a merged result or of a fork.
        let pipeline = &pull.json["head_pipeline"];
        let is_merged_result =
            pipeline["sha"] != pull.head && text(&pipeline["ref"]).starts_with("refs/merge-requests/");
        let is_fork = pull.json.get("source_project_id").is_some_and(|source| *source != pull.json["project_id"]);
        !is_merged_result && !is_fork
    }

    fn set_status(&self, pull: &Pull, state: StatusState, description: &str, link: &str) -> Result<()> {
        let state = match state {
            StatusState::Pending => "pending",
            StatusState::Success => "success",
            StatusState::Failure | StatusState::Error => "failed",
        };
        let mut status = json!({"state": state, "name": STATUS_NAME, "description": description, "target_url": link});
        // Without these fields GitLab may open a second pipeline, which the merge request ignores.
        if let Some(pipeline) = joinable_pipeline(pull) {
            status["pipeline_id"] = pipeline["id"].clone();
            status["ref"] = pipeline["ref"].clone();
        }
        match self.client.update(&Method::POST, &format!("{}/statuses/{}", self.project_url, pull.head), &status) {
            Err(ForgeError::Refused { status: 400, detail, .. }) if is_already_in_state(&detail, state) => Ok(()),
            other => other,
        }
    }

    fn author_can_write(&self, comment: &Comment) -> Result<Option<bool>> {
        match self.client.get(&format!("{}/members/all/{}", self.project_url, comment.author_id)) {
            Ok(member) => Ok(Some(member["access_level"].as_u64().is_some_and(|level| level >= DEVELOPER_LEVEL))),
            Err(ForgeError::Refused { status: 404, .. }) => Ok(Some(false)),
            Err(ForgeError::Refused { status: 403, .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Adding an emoji or resolving the thread also updates a note. Only GraphQL says whether its text was edited.
    fn is_unedited(&self, comment: &Comment) -> Result<bool> {
        let query = format!(r#"{{note(id: "gid://gitlab/Note/{}") {{lastEditedBy {{id}}}}}}"#, comment.id);
        let response = self.client.query(&self.graphql_url(), &json!({"query": query}));
        let response = none_on_status(&[400, 401, 403, 404], response)?.unwrap_or_default();
        Ok(response["errors"].is_null() && response.pointer("/data/note/lastEditedBy") == Some(&Value::Null))
    }

    fn files(&self, pull: &Pull) -> Result<Vec<FileDiff>> {
        let read = |file: &Value| FileDiff::new(text(&file["new_path"]), text(&file["old_path"]), text(&file["diff"]));
        Ok(self.client.list(&self.url(pull, "diffs"))?.iter().map(read).collect())
    }

    fn comments(&self, pull: &Pull) -> Result<Vec<Comment>> {
        Ok(self.notes(pull)?.iter().filter(|note| note["system"] != true).map(read_note).collect())
    }

    fn add_comment(&self, pull: &Pull, body: &str) -> Result<Option<u64>> {
        self.client.create(&self.url(pull, "notes"), &json!({"body": body}))
    }

    fn edit_comment(&self, pull: &Pull, comment: &Comment, body: &str) -> Result<()> {
        self.client.update(&Method::PUT, &self.url(pull, &format!("notes/{}", comment.id)), &json!({"body": body}))
    }

    fn inline_comments(&self, pull: &Pull) -> Result<Vec<Comment>> {
        let mut comments = Vec::new();
        for discussion in self.client.list(&self.url(pull, "discussions"))? {
            let Some(notes) = discussion["notes"].as_array() else { continue };
            let position = &discussion["notes"][0]["position"];
            if !position.is_object() {
                continue;
            }
            // GitLab moves a position along with new commits for as long as it can.
            let line = if position["head_sha"] == pull.head { line_number(&position["new_line"]) } else { None };
            for (index, note) in notes.iter().enumerate().filter(|(_, note)| note["system"] != true) {
                comments.push(Comment {
                    thread_key: text(&discussion["id"]),
                    is_reply: index > 0,
                    path: text(&position["new_path"]),
                    lines: line.map(|line| (line, line)),
                    ..read_note(note)
                });
            }
        }
        Ok(comments)
    }

    fn can_batch_threads(&self) -> bool {
        false
    }

    fn add_threads(&self, pull: &Pull, threads: &[&NewThread<'_>]) -> Result<()> {
        for thread in threads {
            self.add_thread(pull, thread)?;
        }
        Ok(())
    }

    fn edit_inline_comment(&self, pull: &Pull, comment: &Comment, body: &str) -> Result<()> {
        let url = format!("{}/notes/{}", self.discussion_url(pull, comment), comment.id);
        self.client.update(&Method::PUT, &url, &json!({"body": body}))
    }

    fn add_reply(&self, pull: &Pull, first: &Comment, body: &str) -> Result<()> {
        self.client.create(&format!("{}/notes", self.discussion_url(pull, first)), &json!({"body": body}))?;
        Ok(())
    }

    fn set_resolved(&self, pull: &Pull, first: &Comment, resolved: bool) -> Result<()> {
        let result =
            self.client.update(&Method::PUT, &self.discussion_url(pull, first), &json!({"resolved": resolved}));
        // GitLab answers 304 if the thread is already in that state.
        none_on_status(&[304], result)?;
        Ok(())
    }
}
