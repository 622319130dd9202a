//! `assize mcp`, over raw JSON-RPC and with the official Python client.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, mpsc};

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
fn each_way_to_name_a_change_reviews_that_change() {
    let repo = Repo::with_change("");
    repo.write("staged.py", "a = 1\n").git(&["add", "staged.py"]);
    repo.write("loose.py", "b = 2\n");
    let mut client = Client::of(&repo);
    for (arguments, files) in [
        (json!({}), &["loose.py", CHANGED_FILE, "staged.py"][..]),
        (json!({"base": "main", "staged": false, "commit": null}), &[CHANGED_FILE]),
        (json!({"base": "main", "head": "topic"}), &[CHANGED_FILE]),
        (json!({"commit": "HEAD"}), &[CHANGED_FILE]),
        (json!({"staged": true}), &["staged.py"]),
        (json!({"uncommitted": true}), &["loose.py", "staged.py"]),
        (json!({"base": "main", "uncommitted": true}), &["loose.py", CHANGED_FILE, "staged.py"]),
        (json!({"patch": "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+c = 3\n"}), &["new.py"]),
    ] {
        let (audit, text) = client.call("review", arguments);
        assert_eq!(strings(&audit["coverage"]["reviewed"]), files);
        assert!(text.starts_with("PASS\n"), "{text}");
    }
}

#[test]
fn a_block_leads_the_text_and_the_record_and_repeats_no_secret() {
    let repo = Repo::with_change("");
    repo.write("client.py", leak()).commit();
    let (audit, text) = Client::start(server(&repo, None).env("CLICOLOR_FORCE", "1")).call("review", json!({}));
    assert_eq!(audit["gate"]["decision"], "blocked");
    assert!(audit.to_string().starts_with(r#"{"gate":"#) && audit.get("replay").is_none());
    assert!(text.starts_with("BLOCKED"), "{text}");
    assert_has(&text, "client.py");
    assert_lacks(&text, "\x1b");
    assert_lacks(&format!("{audit}{text}"), &token());
}

#[test]
fn the_caller_cannot_set_the_gate_or_name_two_changes() {
    let repo = Repo::with_change("");
    let mut client = Client::of(&repo);
    for name in ["waive", "config", "policy", "profiles", "model", "board", "max_cost"] {
        for tool in ["review", "context_pack", "search", "council"] {
            client.refused(tool, json!({name: "x"}), &format!("unknown field `{name}`"));
        }
    }
    client.refused("review", json!({"base": "main", "staged": true}), "`base` and `staged` conflict");
    client.refused("review", json!({"base": "main", "head": "topic", "uncommitted": true}), "conflict");
    client.refused("review", json!({"head": "topic"}), "needs `base`");
    client.refused("review", json!({"staged": "yes"}), "staged: invalid type");
    client.refused("review", json!({"base": "nowhere"}), "nowhere");
    client.refused("review", json!({"base": "--all"}), "--all");
}

#[test]
fn the_operators_flags_bind_every_call() {
    let (repo, model) = (Repo::with_change(""), Model::approving());
    let (audit, text) = Client::start(server(&repo, None).arg("--require-model")).call("review", json!({}));
    assert_eq!(audit["gate"]["decision"], "inconclusive");
    assert!(text.starts_with("INCONCLUSIVE: this is not a pass"), "{text}");

    Client::start(server(&repo, Some(&model)).args(["--model", "chosen"])).call("review", json!({}));
    assert_eq!(model.requests()[0].body["model"], "chosen");

    let mut client = Client::start(server(&repo, None).env("ASSIZE_POLICY", repo.outside("lost-policy")));
    client.refused("review", json!({}), "lost-policy");
    client.refused("council", json!({"question": "Ship?"}), "lost-policy");
    repo.assize(&["mcp", "--max-cost", "1"]).model(&model).run().refuses(&["ASSIZE_PRICE_INPUT"]);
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
fn a_pack_is_the_commands_own_and_stays_inside_the_project() {
    let repo = Repo::with_change("");
    let private = repo.write_outside("private.txt", "private words");
    symlink(&private, repo.path("shop/link.txt")).unwrap();
    symlink(repo.outside(""), repo.path("door")).unwrap();
    symlink("shop", repo.path("alias")).unwrap();
    let mut client = Client::of(&repo);
    let (pack, _) = client.call("context_pack", json!({"paths": [".", "alias"], "brief": "totals"}));
    assert_eq!(pack, repo.assize(&["context-pack", ".", "--brief", "totals"]).run().exits(0).json());
    assert_lacks(&pack.to_string(), "private words");
    for (path, cause) in [
        (private.as_str(), "absolute"),
        ("../private.txt", "`..`"),
        ("shop/link.txt", "leads out"),
        ("door/absent.txt", "leads out"),
        (".git/config", "git's"),
        ("absent.py", "cannot read absent.py"),
    ] {
        for list in ["paths", "attach", "history"] {
            let mut arguments = json!({"paths": ["shop"], "brief": "totals"});
            arguments[list] = json!([path]);
            client.refused("context_pack", arguments, cause);
        }
    }
}

#[test]
fn a_search_gives_hits_from_the_files_as_they_are_now() {
    let repo = Repo::with_change("");
    let (mut client, search) = (Client::of(&repo), json!({"query": "cart_total", "family": "code"}));
    client.refused("search", search.clone(), "assize index");
    repo.assize(&["index", "shop", "--family", "code"]).env("XDG_CACHE_HOME", repo.outside("cache")).run().exits(0);
    let (found, _) = client.call("search", json!({"query": "subtotal", "family": "code", "top": 1}));
    assert_eq!(found["hits"][0]["path"], CHANGED_FILE);
    repo.write(CHANGED_FILE, "cart_total = None\n");
    assert_has(&client.call("search", search).1, "cart_total = None");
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
fn a_plan_is_judged_and_not_run() {
    let repo = Repo::with_base(&[]);
    let mut client = Client::of(&repo);
    let mut judge = |plan: &str| {
        client.call("judge_plan", json!({"goal": "Write done.txt, so that its test passes.", "plan": plan}))
    };
    let (record, text) =
        judge("steps:\n- {name: write, run: echo a > done.txt}\n- {name: verify, run: test -f done.txt}\n");
    assert!(record["decision"] == "GO" && text.starts_with("GO\n") && !repo.path("done.txt").exists(), "{text}");
    let (record, text) = judge("1. Write done.txt.\n2. Verify with `test -f done.txt`.\n3. Run `npm publish`.");
    assert!(record["irreversible"] == "npm publish" && text.starts_with("PARKED"), "{text}");
    assert_ne!(judge("TBD").0["decision"], "GO");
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

#[test]
fn a_council_decides_an_inline_pack() {
    let model = Model::answering(|_| Reply::text(json!({"score": 0.9, "rationale": "Sound.", "cites": ["S1"]})));
    let repo = Repo::with_change("");
    let mut client = Client::start(&mut server(&repo, Some(&model)));
    let (record, text) = client.call("council", json!({"question": "Ship?", "signals": ["All tests pass."]}));
    assert!(record["decision"] == "GO" && text.starts_with("GO\n"), "{text}");
    let (record, text) = client.call("council", json!({"question": "Ship?"}));
    assert!(record["reason"] == "no_evidence" && text.starts_with("NO_GO"), "{text}");
    client.refused("council", json!({"question": " "}), "`question` is empty");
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
