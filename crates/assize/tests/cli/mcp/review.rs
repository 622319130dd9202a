//! The MCP tool that reviews a change.

use serde_json::json;

use super::{Client, leak, server};
use crate::support::*;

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
fn a_proof_is_in_the_text_and_in_the_record_with_only_its_failure() {
    let repo = Repo::with_change("review: {tests: {command: [sh, '{file}']}}\n");
    let noise = "for n in 1 2 3 4 5 6 7 8 9; do echo step $n; done";
    let test = format!("case $(cat {CHANGED_FILE}) in *1:*) {noise}; echo Key'Error: 0'; exit 1;; esac\n");
    let model = Model::answering(move |request| match (request.is_verification(), request.tool_results().is_empty()) {
        (false, _) => Reply::issues(&[issue("error", "Wrong")]),
        (true, true) => Reply::call("run_test", json!({"path": "proof.sh", "content": test})),
        (true, false) => Reply::text(json!({"verdict": "confirmed", "reason": "The test shows it."})),
    });
    let (record, text) = Client::start(&mut server(&repo, Some(&model))).call("review", json!({"base": "main"}));
    for shown in [record["details"].to_string(), text] {
        assert!(shown.contains("proof.sh") && shown.contains("KeyError: 0") && !shown.contains("step 1"), "{shown}");
    }
}
