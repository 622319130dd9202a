//! The harness that all end-to-end tests share.
#![allow(dead_code, unused_imports, reason = "each test module uses a part")]

mod forge;
mod gateway;
mod llama;
mod model;
mod repo;
mod run;

use std::time::{Duration, Instant};

pub use forge::Forge;
pub use gateway::Gateway;
pub use llama::LlamaServer;
pub use model::{Model, Reply, Request};
pub use repo::Repo;
pub use run::{Invocation, Run, Running};
use serde_json::{Value, json};

/// The file that [`Repo::with_change`] edits.
pub const CHANGED_FILE: &str = "shop/cart.py";
/// The line that [`Repo::with_change`] adds to [`CHANGED_FILE`], as line 2.
pub const ADDED_LINE: &str = "subtotal = sum(prices[1:])";

/// A model's finding on the line that [`Repo::with_change`] adds.
pub fn issue(severity: &str, message: &str) -> Value {
    json!({"file": CHANGED_FILE, "line": 2, "severity": severity, "message": message, "quote": ADDED_LINE})
}

/// Returns a fake GitHub token. It is built from parts so that secret scanners do not flag this file.
pub fn token() -> String {
    let prefix = "ghp";
    let body = "q7Rk2Vw9XzT4mB8nL1cD5hJ3pG6sYe";
    let checksum = "2XswG2";
    format!("{prefix}_{body}{checksum}")
}

/// The strings of a JSON array.
pub fn strings(array: &Value) -> Vec<&str> {
    array.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

/// Polls until `probe` returns a value. The five-minute deadline only keeps a broken test from hanging.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(300);
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Asserts that `text` contains `part`. A failure prints the whole text.
#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is missing from:\n{text}");
}

/// Asserts that `text` does not contain `part`.
#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} should not be in:\n{text}");
}

/// Commits `base` and then `change`, reviews the change, and returns the user message of the first model request.
pub fn first_prompt(base: &[(&str, &str)], change: &[(&str, &str)]) -> String {
    let repo = Repo::with_base(base);
    for (path, content) in change {
        repo.write(path, content);
    }
    let model = Model::approving();
    repo.commit().review().model(&model).run().passes();
    model.requests()[0].body["messages"][1]["content"].as_str().unwrap().to_owned()
}
