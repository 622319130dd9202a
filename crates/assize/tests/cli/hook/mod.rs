//! `assize hook`.

mod pre_tool;
mod stop;

use serde_json::{Value, json};

use crate::support::*;

fn hook(repo: &Repo, arguments: &[&str], mut event: Value) -> Invocation {
    event["session_id"] = json!("one");
    event["cwd"] = json!(repo.path(""));
    repo.assize(&["hook"]).args(arguments).dir(repo.outside("home")).stdin(&event.to_string())
}

fn shell(repo: &Repo, agent: &str, command: Value) -> Run {
    hook(repo, &["pre-tool", "--agent", agent], json!({"tool_name": "Bash", "tool_input": {"command": command}})).run()
}

#[track_caller]
fn passes(stop: Invocation) {
    assert_eq!(stop.run().exits(0).stdout, "");
}
