//! A fake Gitea server on loopback.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Method, Response, Server};

use super::{Invocation, Model, Repo};

/// A server for pull request 1. It stores the statuses and comments that are posted to it.
pub struct Forge {
    server: Arc<Server>,
    pull: Arc<Mutex<Pull>>,
}

#[derive(Default)]
struct Pull {
    base: String,
    head: String,
    diff: String,
    statuses: Vec<Value>,
    comments: Vec<Value>,
    diff_comments: Vec<Value>,
}

impl Pull {
    fn read(&self, path: &str) -> String {
        if path.ends_with("/pulls/1.diff") {
            return self.diff.clone();
        }
        let answer = if path.ends_with("/pulls/1") {
            json!({
                "number": 1, "title": "Skip the first price", "user": {"login": "author"},
                "base": {"ref": "main", "sha": self.base}, "head": {"ref": "topic", "sha": self.head},
            })
        } else if path.ends_with("/user") {
            json!({"login": "bot"})
        } else if path.ends_with("/branches/main") {
            json!({"commit": {"id": self.base}})
        } else if path.ends_with("/issues/1/comments") {
            json!(self.comments)
        } else if path.ends_with("/reviews") {
            json!([{"id": 1, "commit_id": self.head}])
        } else if path.ends_with("/reviews/1/comments") {
            json!(self.diff_comments)
        } else {
            json!([])
        };
        answer.to_string()
    }

    fn write(&mut self, path: &str, body: Value) {
        if path.contains("/statuses/") {
            self.statuses.push(body);
        } else if path.ends_with("/issues/1/comments") {
            self.comments.push(json!({"id": self.next_id(), "user": {"login": "bot"}, "body": body["body"]}));
        } else if let Some((_, id)) = path.split_once("/issues/comments/") {
            let mut all = self.comments.iter_mut().chain(&mut self.diff_comments);
            all.find(|comment| comment["id"] == id.parse::<u64>().unwrap()).unwrap()["body"] = body["body"].clone();
        } else {
            for comment in body["comments"].as_array().into_iter().flatten() {
                self.add_to_diff("bot", comment);
            }
        }
    }

    fn add_to_diff(&mut self, login: &str, comment: &Value) {
        self.diff_comments.push(json!({
            "id": self.next_id(), "user": {"login": login},
            "path": comment["path"], "position": comment["new_position"], "body": comment["body"],
        }));
    }

    fn next_id(&self) -> u64 {
        let ids = self.comments.iter().chain(&self.diff_comments).filter_map(|comment| comment["id"].as_u64());
        ids.max().unwrap_or(0) + 1
    }
}

impl Forge {
    /// Starts a server whose pull request merges `topic` of `upstream` into `main`.
    /// A write to any URL path that contains `read_only_path` gets a 403.
    pub fn start(upstream: &Repo, read_only_path: &'static str) -> Self {
        let forge = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), pull: Arc::default() };
        forge.push(upstream);
        let (server, pull) = (Arc::clone(&forge.server), Arc::clone(&forge.pull));
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let path = request.url().split('?').next().unwrap().to_owned();
                let (status, body) = match request.method() {
                    Method::Get if !path.starts_with("/api/") => (404, "{}".to_owned()),
                    Method::Get => (200, pull.lock().unwrap().read(&path)),
                    _ if path.contains(read_only_path) => (403, json!({"message": "read-only"}).to_string()),
                    _ => {
                        pull.lock().unwrap().write(&path, serde_json::from_reader(request.as_reader()).unwrap());
                        (201, json!({"id": 1}).to_string())
                    }
                };
                request.respond(Response::from_string(body).with_status_code(status)).unwrap();
            }
        });
        forge
    }

    /// Updates the pull request to the current `main` and `topic` of `upstream`.
    pub fn push(&self, upstream: &Repo) -> &Self {
        let mut pull = self.pull.lock().unwrap();
        pull.base = upstream.git(&["rev-parse", "main"]);
        pull.head = upstream.git(&["rev-parse", "topic"]);
        pull.diff = upstream.git(&["diff", "main...topic"]) + "\n";
        upstream.git(&["update-ref", "refs/pull/1/head", &pull.head]);
        self
    }

    pub fn delete_summary(&self) {
        self.pull.lock().unwrap().comments.clear();
    }

    /// Adds a comment by the author of the pull request on a line of the diff.
    pub fn reply(&self, path: &str, line: u32, text: &str) {
        self.pull.lock().unwrap().add_to_diff("author", &json!({"path": path, "new_position": line, "body": text}));
    }

    /// Prepares `assize review --pr 1 --publish` against this server.
    pub fn review(&self, repo: &Repo, model: &Model) -> Invocation {
        let flags = ["review", "--pr", "1", "--publish", "--forge", "gitea", "--repo", "dev/shop"];
        let url = format!("http://{}", self.server.server_addr());
        repo.assize(&flags)
            .recorded()
            .model(model)
            .env("ASSIZE_FORGE_URL", url)
            .env("ASSIZE_FORGE_TOKEN", "a-forge-token")
    }

    /// The text of each comment on the pull request, and then of each on its diff.
    pub fn comments(&self) -> Vec<String> {
        let pull = self.pull.lock().unwrap();
        let all = pull.comments.iter().chain(&pull.diff_comments);
        all.map(|comment| comment["body"].as_str().unwrap().to_owned()).collect()
    }

    /// Each status that was set, as `state: text`.
    pub fn statuses(&self) -> Vec<String> {
        let line =
            |body: &Value| format!("{}: {}", body["state"].as_str().unwrap(), body["description"].as_str().unwrap());
        self.pull.lock().unwrap().statuses.iter().map(line).collect()
    }
}

impl Drop for Forge {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
