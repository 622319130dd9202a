//! What `assize context-pack` puts in a pack, and what it refuses.

use super::{pack, paths, shop};
use crate::support::*;

#[test]
fn under_pressure_the_files_of_the_brief_stay_whole_and_the_rest_fall_by_steps() {
    let run = pack(&shop(), &["--budget", "1000"]).exits(0);
    let made = run.json();
    assert_eq!(paths(&made["layers"]["L2"]["files"]), ["src/refund.py"]);
    let kept: Vec<&str> =
        made["dropped"].as_array().unwrap().iter().map(|item| item["kept"].as_str().unwrap()).collect();
    assert!(kept.contains(&"signatures") && kept.contains(&"name") && !kept.contains(&"nothing"), "{kept:?}");
    assert!((800..=1000).contains(&made["estimatedTokens"].as_u64().unwrap()));
    assert_has(&run.stderr, "signatures");
}

#[test]
fn secrets_are_sealed_but_never_included_and_ignored_files_are_neither() {
    let repo = shop();
    repo.write(".env", "NOTE=keep-out\n")
        .write("bot.py", format!("BOT = '{}'\n", token()))
        .write(".gitignore", "build/\n")
        .write("build/out.py", "x = 1\n");
    for format in ["json", "markdown"] {
        let run = pack(&repo, &["--format", format]).exits(0);
        assert_has(&run.stdout, "BOT = ");
        ["keep-out", &token(), "out.py"].iter().for_each(|hidden| assert_lacks(&run.stdout, hidden));
    }
    assert!(paths(&pack(&repo, &[]).json()["layers"]["L7"]["manifest"]["files"]).contains(&".env"));
    pack(&repo, &["--attach", ".env"]).refuses(&[".env"]);
}

#[test]
fn history_and_attachments_fill_their_layers() {
    let reviewed = Repo::with_change("");
    let audit = reviewed
        .review()
        .model(&Model::replying([Reply::issues(&[issue("error", "A price is dropped")])]))
        .run()
        .audit();
    let repo = shop();
    let (history, log) =
        (repo.write_outside("audit.json", audit.to_string()), repo.write_outside("ci.log", "3 failed\n"));
    let layers = pack(&repo, &["--history", &history, "--attach", &log]).exits(0).json()["layers"].take();
    assert_eq!(layers["L5"]["history"][0]["decision"], "blocked");
    assert_has(&layers["L5"].to_string(), "A price is dropped");
    assert_eq!(layers["L6"]["attachments"][0]["text"], "3 failed\n");
    pack(&repo, &["--history", &log]).refuses(&["ci.log"]);
}

#[test]
fn a_named_file_comes_whole_and_otherwise_the_function_of_the_brief_does() {
    let repo = shop();
    let filler: String = (0..300).map(|n| format!("def route_{n}():\n    return {n}\n\n")).collect();
    repo.write("router.py", format!("{filler}def merge_headers(a, b):\n    return THE_BODY\n"));
    let layers = |more: &[&str]| {
        repo.assize(&["context-pack", ".", "--brief", "A header is listed twice"]).args(more).run().json()["layers"]
            .take()
    };
    assert_eq!(paths(&layers(&["router.py", "--budget", "3200"])["L2"]["files"]), ["router.py"]);
    let tight = layers(&["--budget", "600"]);
    assert_has(&tight["L4"].to_string(), "901 def merge_headers(a, b):\\n    return THE_BODY");
    assert!(paths(&tight["L3"]["relevantSnippets"]).is_empty());
}

#[test]
fn what_cannot_be_packed_is_refused_with_the_cause() {
    let repo = shop();
    pack(&repo, &["absent.py"]).refuses(&["absent.py"]);
    pack(&repo, &["--budget", "5"]).refuses(&["budget"]);
    pack(&repo, &["--retrieve", "x"]).refuses(&["--family"]);
    pack(&repo, &["--retrieve", "x", "--family", "nowhere"]).refuses(&["nowhere"]);
    pack(&repo, &["--created-at", "yesterday"]).refuses(&["yesterday"]);
}
