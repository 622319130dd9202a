//! The MCP tools for packs, search, plans and councils.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{Client, server};
use crate::support::*;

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
