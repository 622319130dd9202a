//! `assize mcp`, over raw JSON-RPC and with the official Python client.

mod other_tools;
mod protocol;
mod review;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

fn server(repo: &Repo, model: Option<&Model>) -> Command {
    let mut command = repo.command(env!("CARGO_BIN_EXE_assize"));
    command.arg("mcp").env("XDG_CACHE_HOME", repo.outside("cache"));
    if let Some(model) = model {
        command.env("ASSIZE_BASE_URL", model.url()).env("ASSIZE_MODEL", "scripted-model");
    }
    command
}

impl Client {
    fn start(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut client = Self { replies: BufReader::new(server.stdout.take().unwrap()), server, last_id: 0 };
        let who = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": who});
        assert_eq!(client.ask("initialize", hello)["result"]["serverInfo"]["name"], "assize");
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn of(repo: &Repo) -> Self {
        Self::start(&mut server(repo, None))
    }

    fn send(&mut self, message: impl std::fmt::Display) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    /// The very next line must be the reply, so anything else on stdout fails the test.
    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(reply["id"], self.last_id, "{reply}");
        reply
    }

    /// The record and the text.
    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> (Value, String) {
        let result = &self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["result"];
        assert_eq!(result["isError"], false, "{result}");
        (result["structuredContent"].clone(), result["content"][0]["text"].as_str().unwrap().to_owned())
    }

    #[track_caller]
    fn refused(&mut self, tool: &str, arguments: Value, cause: &str) {
        let result = &self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["result"];
        assert!(result["isError"] == true && result["structuredContent"].is_null(), "{result}");
        assert_has(result["content"][0]["text"].as_str().unwrap(), cause);
    }

    fn hang_up(&mut self) -> Option<i32> {
        self.server.stdin.take();
        wait_for("the server to end", || self.server.try_wait().unwrap()).code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn leak() -> String {
    format!("TOKEN = \"{}\"\n", token())
}
