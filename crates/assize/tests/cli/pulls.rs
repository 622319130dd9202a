//! `review --pr`, against a small Gitea on loopback. The adapters have their own tests.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::*;

/// Serves pull request 1 of `upstream`, and keeps what is written to it.
struct Forge {
    server: Arc<tiny_http::Server>,
    written: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Forge {
    fn of(upstream: &Repo, refuses: &'static str) -> Self {
        let (base, head) = (upstream.git(&["rev-parse", "main"]), upstream.git(&["rev-parse", "topic"]));
        upstream.git(&["update-ref", "refs/pull/1/head", &head]);
        let forge = Self { server: Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap()), written: Arc::default() };
        let (server, written) = (Arc::clone(&forge.server), Arc::clone(&forge.written));
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let path = request.url().split('?').next().unwrap().to_owned();
                let (status, body) = match request.method() {
                    tiny_http::Method::Get if !path.starts_with("/api/") => (404, json!({})),
                    tiny_http::Method::Get if path.ends_with("/pulls/1") => {
                        let (base, head) = (json!({"ref": "main", "sha": base}), json!({"ref": "topic", "sha": head}));
                        (
                            200,
                            json!({"number": 1, "title": "Skip the first price", "user": {"login": "author"}, "base": base, "head": head}),
                        )
                    }
                    tiny_http::Method::Get if path.ends_with("/user") => (200, json!({"login": "bot"})),
                    tiny_http::Method::Get if path.ends_with("/branches/main") => {
                        (200, json!({"commit": {"id": base}}))
                    }
                    tiny_http::Method::Get => (200, json!([])),
                    _ if path.contains(refuses) => (403, json!({"message": "read-only"})),
                    _ => {
                        written.lock().unwrap().push((path, serde_json::from_reader(request.as_reader()).unwrap()));
                        (201, json!({"id": 1}))
                    }
                };
                request.respond(tiny_http::Response::from_string(body.to_string()).with_status_code(status)).unwrap();
            }
        });
        forge
    }

    fn review(&self, repo: &Repo, model: &Model) -> Invocation {
        let invocation = repo
            .assize(&["review", "--pr", "1", "--publish", "--forge", "gitea", "--repo", "dev/shop"])
            .recorded()
            .model(model);
        invocation
            .env("ASSIZE_FORGE_URL", format!("http://{}", self.server.server_addr()))
            .env("ASSIZE_FORGE_TOKEN", "a-forge-token")
    }

    /// Each status that was set, as `state: text`.
    fn statuses(&self) -> Vec<String> {
        let written = self.written.lock().unwrap();
        let statuses = written.iter().filter(|(path, _)| path.contains("/statuses/"));
        statuses
            .map(|(_, body)| format!("{}: {}", body["state"].as_str().unwrap(), body["description"].as_str().unwrap()))
            .collect()
    }
}

impl Drop for Forge {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

#[test]
fn a_shallow_clone_fetches_the_pull_request_and_keeps_its_refs() {
    let upstream = Repo::with_change("");
    upstream.git(&["switch", "-q", "main"]);
    upstream.write("later.py", "x = 1\n").commit();
    let (forge, model, clone) = (Forge::of(&upstream, "nothing"), Model::approving(), upstream.outside("clone"));
    upstream.git(&[
        "clone",
        "-q",
        "--depth",
        "1",
        &format!("file://{}", upstream.path("").display()),
        clone.to_str().unwrap(),
    ]);
    let refs = || upstream.git(&["-C", clone.to_str().unwrap(), "for-each-ref"]);
    let before = refs();
    assert_eq!(forge.review(&upstream, &model).dir(&clone).run().passes().reviewed(), [CHANGED_FILE]);
    assert_eq!(refs(), before);
    assert_has(&model.heard(), "> Skip the first price");
    assert!(
        matches!(&forge.statuses()[..], [first, last] if first.starts_with("pending") && last.starts_with("success"))
    );
}

#[test]
fn a_pass_that_cannot_be_published_is_neither_exit_0_nor_a_success() {
    let repo = Repo::with_change("");
    let forge = Forge::of(&repo, "/comments");
    assert_lacks(&forge.review(&repo, &Model::approving()).run().exits(1).everything(), "a-forge-token");
    assert!(forge.statuses().last().unwrap().starts_with("error"));
    Forge::of(&repo, "/statuses/").review(&repo, &Model::approving()).run().exits(1);
}

#[test]
fn the_status_never_calls_unchecked_work_passed_and_is_never_left_pending() {
    let (repo, down) = (Repo::with_change("gate: {inconclusive: warn}\n"), Model::replying([Reply::error(401, "no")]));
    let forge = Forge::of(&repo, "nothing");
    forge.review(&repo, &down).run().exits(0);
    assert_has(forge.statuses().last().unwrap(), "success: Inconclusive (provider_failure)");

    let broken = Repo::with_change("gaet: {}\n");
    let forge = Forge::of(&broken, "nothing");
    forge.review(&broken, &down).run().exits(2);
    assert!(forge.statuses().last().unwrap().starts_with("error"));
}
