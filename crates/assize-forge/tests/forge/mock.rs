//! A mock forge that stores what it is sent, and lists two items on each page.

use std::sync::{Arc, Mutex, MutexGuard};

use assize_forge::{Forge, Kind};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

pub const KINDS: [Kind; 2] = [Kind::GITHUB, Kind::GITLAB];

pub fn token() -> String {
    "t0k".repeat(8)
}

#[derive(Default)]
pub struct Stored {
    pub head: String,
    pub comments: Vec<Value>,
    pub threads: Vec<Value>,
    pub statuses: Vec<Value>,
    /// Each request's method, its address below the API's root, and its body.
    pub requests: Vec<(String, String, Value)>,
    /// Failures to inject: a method and part of a path to match, then the status and message to answer with.
    /// Each is used once.
    pub faults: Vec<(&'static str, &'static str, u16, String)>,
    pub moves_head: bool,
    pub is_actions: bool,
    /// Fields to override: first for every pull request, then for pull request 2 only.
    pub pull_overrides: [serde_json::Map<String, Value>; 2],
    pub edited_by: Value,
    /// Who wrote the pull request's commit, and who pushed it.
    pub contributors: [&'static str; 2],
    clock: i64,
}

pub struct Mock {
    pub forge: Forge,
    pub url: String,
    stored: Arc<Mutex<Stored>>,
    server: Arc<Server>,
}

impl Mock {
    pub fn start(kind: Kind) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let stored = Arc::new(Mutex::new(Stored { head: "a".repeat(40), ..Stored::default() }));
        let (listener, shared) = (server.clone(), stored.clone());
        std::thread::spawn(move || {
            for mut request in listener.incoming_requests() {
                let body = serde_json::from_reader(request.as_reader()).unwrap_or(Value::Null);
                let (method, url) = (request.method().to_string(), request.url());
                let url = url.trim_start_matches("/api/v3").trim_start_matches("/api/v4").to_owned();
                let mut stored = shared.lock().unwrap();
                stored.requests.push((method.clone(), url.clone(), body.clone()));
                let (status, mut reply) = stored.answer(&method, url.split('?').next().unwrap(), body);
                let mut header = "Retry-After: 0";
                if status != 429 && !reply.to_string().contains("rate limit") {
                    header = "Content-Type: application/json";
                }
                if let (Some(items), Some((_, page))) = (reply.as_array(), url.rsplit_once("&page=")) {
                    let page: usize = page.parse().unwrap();
                    if items.len() > page * 2 {
                        header = "Link: <http://elsewhere.invalid/>; rel=\"next\"";
                    }
                    reply = items.iter().skip(page * 2 - 2).take(2).cloned().collect();
                }
                let response = Response::from_string(reply.to_string()).with_status_code(status);
                request.respond(response.with_header(header.parse::<Header>().unwrap())).unwrap();
            }
        });
        let url = format!("http://{}", server.server_addr());
        Self { forge: crate::connect(kind, &url, &token()), url, stored, server }
    }

    pub fn stored(&self) -> MutexGuard<'_, Stored> {
        self.stored.lock().unwrap()
    }

    pub fn writes(&self) -> usize {
        self.stored().requests.iter().filter(|(method, url, _)| method != "GET" && !url.contains("graphql")).count()
    }

    pub fn thread(&self, index: usize) -> String {
        self.stored().threads[index]["body"].as_str().unwrap().to_owned()
    }

    /// Adds a reply to the first thread.
    pub fn reply(&self, login: &str, body: &str) {
        let mut stored = self.stored();
        let reply = json!({"body": body, "in_reply_to_id": stored.threads[0]["id"]});
        let reply = stored.stamp(login, reply);
        stored.threads.push(reply);
    }

    pub fn say(&self, login: &str, body: &str) {
        let mut stored = self.stored();
        let comment = stored.stamp(login, json!({"body": body}));
        stored.comments.push(comment);
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Stored {
    /// Adds the id, the author and the times that a forge would add to a new item.
    fn stamp(&mut self, login: &str, mut item: Value) -> Value {
        self.clock += 10;
        let user = json!({"login": login, "username": login, "id": if login == "lead" { 7 } else { 8 }});
        let now = json!(jiff::Timestamp::from_second(self.clock).unwrap().to_string());
        item["id"] = self.clock.into();
        item["user"] = user.clone();
        item["author"] = user;
        item["created_at"] = now.clone();
        item["updated_at"] = now;
        item
    }

    fn answer(&mut self, method: &str, path: &str, body: Value) -> (u16, Value) {
        if let Some(index) = self.faults.iter().position(|fault| fault.0 == method && path.contains(fault.1)) {
            let (.., status, message) = self.faults.remove(index);
            return (status, json!({"message": message}));
        }
        let item = self.stamp(if self.is_actions { "github-actions[bot]" } else { "bot" }, body.clone());
        let patch = format!("@@ -1,3 +1,41 @@\n keep\n-old\n{} keep\n", "+new\n".repeat(39));
        let rest = path.trim_start_matches("/repos/dev/shop").trim_start_matches("/projects/dev%2Fshop");
        let reply = match (method, &rest.split('/').skip(1).collect::<Vec<_>>()[..]) {
            ("GET", ["user"]) if self.is_actions => return (403, json!({"message": "Not accessible by integration"})),
            ("GET", ["user"]) => item["user"].clone(),
            ("POST", ["api", "graphql"]) => {
                let commits = json!({"nodes": [{"author": {"username": self.contributors[0]}}]});
                let project = json!({"mergeRequest": {"commitsWithoutMergeCommits": commits}});
                json!({"data": {"viewer": item["user"], "note": {"lastEditedBy": self.edited_by}, "project": project}})
            }
            ("GET", ["pulls" | "merge_requests", number]) => {
                let (head, base) = (self.head.clone(), "b".repeat(40));
                if self.moves_head {
                    self.head = "d".repeat(40);
                }
                let mut pull = json!({"title": "Halve", "state": "open", "user": {"login": "dev"}, "author": {"username": "dev"},
                    "head": {"sha": head, "ref": "topic", "label": "dev:topic", "repo": {"full_name": "dev/shop"}}, "sha": head, "base": {"sha": base, "ref": "main"}, "target_branch": "main",
                    "diff_refs": {"base_sha": base, "start_sha": base}});
                let changes = self.pull_overrides.iter().take(number.parse().unwrap()).flatten();
                for (name, value) in changes {
                    pull[name] = value.clone();
                }
                pull
            }
            ("GET", [.., "branches", "main"]) => json!({"commit": {"sha": "c".repeat(40), "id": "c".repeat(40)}}),
            ("GET", ["pulls", "1", "files"]) => json!([{"filename": "app.py", "patch": patch}]),
            ("GET", [_, "1", "diffs"]) => json!([{"new_path": "app.py", "old_path": "app.py", "diff": patch}]),
            ("GET", ["issues", "1", "comments"]) => json!(self.comments),
            ("GET", [_, "1", "notes"]) => {
                let push =
                    json!({"system": true, "body": "added 1 commit\n", "author": {"username": self.contributors[1]}});
                self.comments.iter().cloned().chain([push]).collect()
            }
            ("GET", ["pulls", "1", "commits"]) => {
                json!([{"sha": self.head, "author": {"login": self.contributors[0]}}])
            }
            ("GET", ["activity"]) => json!([{"after": "a".repeat(40), "actor": {"login": self.contributors[1]}}]),
            ("GET", [_, "1", "versions"]) => json!([{"head_commit_sha": "a".repeat(40)}]),
            ("GET", ["pulls" | "merge_requests"]) => json!([]),
            ("GET", ["pulls", "1", "comments"]) => json!(self.threads),
            ("GET", [_, "1", "discussions"]) => {
                let notes = |id: &Value| {
                    Value::from_iter(
                        self.threads
                            .iter()
                            .filter(|note| [&note["id"], &note["in_reply_to_id"]].contains(&id))
                            .cloned(),
                    )
                };
                let firsts = self.threads.iter().filter(|note| note["in_reply_to_id"].is_null());
                firsts.map(|first| json!({"id": first["id"].to_string(), "notes": notes(&first["id"])})).collect()
            }
            ("GET", [.., "commits", head, "statuses"]) => {
                self.statuses.iter().filter(|status| status["sha"] == *head).cloned().collect()
            }
            ("GET", ["commits", _, "status"]) => json!({"statuses": self.statuses}),
            ("GET", ["commits", _, "check-runs"]) => json!({"check_runs": [{"name": "slow", "status": "queued"}]}),
            ("GET", ["collaborators", who, "permission"]) => {
                json!({"permission": if *who == "guest" { "read" } else { "write" }})
            }
            ("GET", ["members", "all", "7"]) => json!({"access_level": 30}),
            ("POST", ["issues", "1", "comments"] | [_, "1", "notes"]) => self.comments.push_mut(item).clone(),
            ("POST", [_, "1", "discussions"]) => self.threads.push_mut(item).clone(),
            ("POST", ["pulls", "1", "comments", id, "replies"] | [_, "1", "discussions", id, "notes"]) => {
                let reply = self.threads.push_mut(item);
                reply["in_reply_to_id"] = id.parse().unwrap();
                reply.clone()
            }
            ("POST", ["pulls", "1", "reviews"]) => {
                for comment in body["comments"].as_array().unwrap() {
                    let thread = self.stamp(item["user"]["login"].as_str().unwrap(), comment.clone());
                    self.threads.push(thread);
                }
                item
            }
            ("POST", ["statuses", head]) => {
                let status = self.statuses.push_mut(item);
                status["sha"] = json!(head);
                status["status"] = body["state"].clone();
                status.clone()
            }
            ("PATCH" | "PUT", [.., id]) => {
                let mut all = self.comments.iter_mut().chain(&mut self.threads);
                let edited = all.find(|item| item["id"].as_u64() == id.parse().ok()).unwrap();
                edited.as_object_mut().unwrap().extend(body.as_object().unwrap().clone());
                edited["updated_at"] = item["updated_at"].clone();
                edited.clone()
            }
            _ => return (404, json!({"message": "Not Found"})),
        };
        (200, reply)
    }
}
