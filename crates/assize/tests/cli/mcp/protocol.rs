//! The JSON-RPC session: listing tools, bad messages, timeouts, progress and the size of results.

use std::io::BufRead;
use std::process::Command;
use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};

use super::{Client, leak, server};
use crate::support::*;

/// A model that answers nobody for as long as the sender lives.
fn silent_model() -> (Model, mpsc::Sender<()>) {
    let (release, held) = mpsc::channel();
    let held = Mutex::new(held);
    let model = Model::answering(move |_| {
        let _ = held.lock().unwrap().recv();
        Reply::approve()
    });
    (model, release)
}

#[test]
fn it_lists_closed_schemas_survives_bad_messages_and_ends_with_its_stdin() {
    let repo = Repo::empty();
    let mut client = Client::of(&repo);
    client.send("not json");
    assert_eq!(client.ask("tools/call", json!({"name": "run"}))["error"]["code"], -32602);
    let listed = client.ask("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    let names: Vec<_> = tools.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["review", "context_pack", "search", "council", "judge_plan"]);
    assert!(
        tools
            .iter()
            .all(|tool| tool["annotations"]["readOnlyHint"] == true && tool["annotations"]["destructiveHint"] == false)
    );
    for schema in tools.iter().map(|tool| &tool["inputSchema"]) {
        assert!(schema["type"] == "object" && schema["additionalProperties"] == false, "{schema}");
    }
    assert_eq!(client.hang_up(), Some(0));
    assert_eq!(repo.assize(&["mcp"]).run().exits(0).stdout, "");
}

#[test]
fn a_timeout_ends_the_call_and_not_the_server() {
    let (repo, (model, _release)) = (Repo::with_change(""), silent_model());
    let mut client = Client::start(server(&repo, Some(&model)).args(["--timeout", "0.3"]));
    let (audit, _) = client.call("review", json!({}));
    assert_eq!(audit["gate"]["decision"], "inconclusive");
    assert_has(&audit["gate"]["reasons"].to_string(), "timeout");
    assert_eq!(client.ask("ping", json!({}))["result"], json!({}));
}

#[test]
fn a_call_in_progress_holds_up_neither_other_calls_nor_the_end() {
    let (repo, (model, _release)) = (Repo::with_change(""), silent_model());
    let mut client = Client::start(&mut server(&repo, Some(&model)));
    client.send(json!({"jsonrpc": "2.0", "id": "slow", "method": "tools/call", "params": {"name": "review"}}));
    client.call("context_pack", json!({"paths": ["shop"], "brief": "totals"}));
    assert_eq!(client.hang_up(), Some(0));
}

#[test]
fn a_large_result_fits_a_client_in_both_forms() {
    let repo = Repo::with_base(&[]);
    for number in 0..1000 {
        let functions =
            (0..8).map(|inner| format!("def step_{number}_{inner}(order):\n    return order.total * {inner}\n"));
        repo.write(&format!("a/long/way/down/to/module_{number}.py"), functions.collect::<String>());
    }
    repo.write("refunds.py", format!("def refund(order):\n    return THE_BODY\n{}", leak()));
    let mut client = Client::of(&repo);
    let pack = client.call("context_pack", json!({"paths": ["."], "brief": "refund"}));
    let review = client.call("review", json!({}));
    for ((record, text), wanted) in [(pack, "THE_BODY"), (review, "secret/github-token")] {
        for form in [record.to_string(), text] {
            assert!(form.len() <= 64_000 && form.contains(wanted), "{} bytes, for {wanted}", form.len());
        }
        assert!(record["omitted"].is_object());
    }
}

#[test]
fn a_caller_that_asks_for_progress_hears_it_before_the_result() {
    let (model, release) = silent_model();
    let repo = Repo::with_change("");
    let mut client = Client::start(&mut server(&repo, Some(&model)));
    let params = json!({"name": "review", "_meta": {"progressToken": "mine"}});
    client.send(json!({"jsonrpc": "2.0", "id": "slow", "method": "tools/call", "params": params}));
    let mut messages = (&mut client.replies).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let waiting = messages.find(|message| message["params"]["message"].to_string().contains("waiting for")).unwrap();
    assert_eq!(waiting["params"]["progressToken"], "mine");
    drop(release);
    assert_eq!(messages.find(|message| message["id"] == "slow").unwrap()["result"]["isError"], false);
}

const PYTHON_CLIENT: &str = r#"
import asyncio, json, os, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

async def main():
    server = StdioServerParameters(command=sys.argv[1], args=["mcp"], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        results = [await session.list_tools()] + [await session.call_tool(*call) for call in json.loads(sys.argv[2])]
    print(json.dumps([result.model_dump(mode="json", by_alias=True) for result in results]))

asyncio.run(main())
"#;

#[test]
#[ignore = "needs the Python MCP client"]
fn the_official_client_can_call_every_tool() {
    let repo = Repo::with_change("");
    repo.write("client.py", leak()).commit();
    repo.assize(&["index", "shop", "--family", "code"]).env("XDG_CACHE_HOME", repo.outside("cache")).run().exits(0);
    let calls = json!([
        ["review", {"base": "main"}],
        ["context_pack", {"paths": ["shop"], "brief": "totals"}],
        ["search", {"query": "subtotal", "family": "code"}],
        ["council", {"question": "Ship?"}],
        ["review", {"waive": "all"}],
    ]);
    // The sandbox has a PATH of its own, and a virtual environment is lost through a link.
    let python = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output().unwrap();
    let mut client = repo.command(String::from_utf8(python.stdout).unwrap().trim());
    client.args(["-c", PYTHON_CLIENT, env!("CARGO_BIN_EXE_assize"), &calls.to_string()]);
    let output = client.env("XDG_CACHE_HOME", repo.outside("cache")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let [listed, review, pack, search, council, refused]: [Value; 6] = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(listed["tools"].as_array().unwrap().len(), 5);
    assert_eq!(review["structuredContent"]["gate"]["decision"], "blocked");
    assert_has(&pack["structuredContent"]["layers"].to_string(), ADDED_LINE);
    assert_eq!(search["structuredContent"]["hits"][0]["path"], CHANGED_FILE);
    assert_eq!(council["structuredContent"]["decision"], "NO_GO");
    assert_eq!(refused["isError"], true);
}
