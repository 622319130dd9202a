//! The files that a command writes: none is lost, none is stale, and none is reviewed.

use std::fs;
use std::sync::mpsc;

use serde_json::Value;

use crate::support::*;

fn read_json(path: &str) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn one_file_for_two_outputs_is_refused_however_it_is_spelt() {
    let repo = Repo::with_change("");
    std::os::unix::fs::symlink("out.json", repo.path("link.json")).unwrap();
    for other in ["out.json", "./shop/../out.json", "link.json"] {
        repo.assize(&["review", "--audit", "out.json", "--sarif", other]).run().refuses(&["--audit", "--sarif"]);
        assert!(!repo.path("out.json").exists());
    }
    let redirected = fs::File::create(repo.path("out.json")).unwrap();
    repo.assize(&["review", "--audit", "out.json"]).stdout(redirected).run().refuses(&["stdout"]);
    repo.assize(&["review", "--audit", "/dev/null", "--sarif", "/dev/null"]).run().exits(0);

    let both = repo.assize(&["review", "--sarif", "/dev/stdout"]).run().exits(0).stdout;
    assert!(both.starts_with('{') && both.contains("No issues found"), "{both}");
}

#[test]
fn an_output_does_not_replace_an_input() {
    let repo = Repo::with_change("");
    let input = repo.write_outside("input.yml", "question: Ship?\n");
    repo.assize(&["council", &input, "--audit", &input]).run().refuses(&["the same file"]);
    repo.assize(&["review", "--config", &input, "--sarif", &input]).run().refuses(&["--config"]);
    repo.assize(&["run", "--goal", &input, "--plan", &input, "--audit", &input]).run().refuses(&["--goal"]);
    assert_eq!(fs::read_to_string(input).unwrap(), "question: Ship?\n");
}

#[test]
fn a_record_in_the_work_tree_is_not_reviewed_until_someone_edits_it() {
    let repo = Repo::with_change("");
    repo.assize(&["review", "--audit", "audit.json", "--sarif", "out/review.sarif"]).run().exits(0);
    repo.assize(&["report", "audit.json", "-o", "report.html"]).run().exits(0);
    let redirected = fs::File::create(repo.path("printed.json")).unwrap();
    repo.assize(&["review", "--format", "json"]).stdout(redirected).run().exits(0);
    assert_eq!(read_json(repo.path("printed.json").to_str().unwrap())["change"]["kind"], "range");
    assert_eq!(repo.assize(&["review"]).recorded().run().passes().reviewed(), [CHANGED_FILE]);

    let record = fs::read_to_string(repo.path("audit.json")).unwrap();
    repo.write("audit.json", record.replacen('{', &format!("{{\"a\": \"{}\",", token()), 1));
    repo.assize(&["review"]).recorded().run().blocks();
}

#[test]
fn an_interrupted_review_leaves_no_earlier_pass_and_keeps_the_memory() {
    for signal in ["INT", "KILL"] {
        let repo = Repo::with_change("");
        let sarif = repo.outside("review.sarif").display().to_string();
        repo.review_again(&Model::finding(&[issue("error", "Drops an item")], None))
            .args(&["--sarif", &sarif])
            .run()
            .blocks();

        let (release, released) = mpsc::channel::<()>();
        let released = std::sync::Mutex::new(released);
        let stalling = Model::answering(move |_| {
            let _ = released.lock().unwrap().recv();
            Reply::approve()
        });
        let running =
            repo.write("new.py", "a = 1\n").commit().review_again(&stalling).args(&["--sarif", &sarif]).spawn();
        wait_for("the request", || stalling.requests().pop());
        running.signal(signal);
        running.wait().decides("inconclusive");
        assert_eq!(read_json(&sarif)["runs"][0]["invocations"][0]["executionSuccessful"], false);

        repo.review_again(&Model::approving()).run().blocks();
        drop(release);
    }
}

#[test]
fn a_refused_review_leaves_the_earlier_record_as_it_was() {
    let repo = Repo::with_change("");
    let record = repo.outside("audit.json").display().to_string();
    repo.assize(&["review", "--audit", &record]).run().exits(0);
    let before = fs::read(&record).unwrap();
    repo.assize(&["review", "--base", "absent", "--audit", &record]).run().refuses(&["absent"]);
    assert_eq!(fs::read(&record).unwrap(), before);
}

/// A repository on its default branch, so that a review takes the last commit, which adds a token.
fn leaked_on_main() -> Repo {
    let repo = Repo::empty();
    repo.write("a.py", "a = 1\n").commit().assize(&["review", "--audit", "last.json"]).run().exits(0);
    repo.commit().write("ci.py", format!("a = '{}'\n", token())).commit();
    repo
}

#[test]
fn no_output_stands_in_for_the_last_commit() {
    for command in ["--audit last.json", "> r.txt 2>&1", "--format markdown >> r.md", "--format json | cat > r.json"] {
        let repo = leaked_on_main();
        for _ in 0..2 {
            let script = format!("\"$0\" review {command}");
            repo.command("sh").args(["-c", &script, env!("CARGO_BIN_EXE_assize")]).output().unwrap();
            repo.assize(&["review"]).recorded().run().blocks();
        }
        let entries = repo.assize(&["log", "--format", "json", "-n", "4"]).run().json();
        assert!(entries.as_array().unwrap().iter().all(|entry| entry["decision"] == "blocked"), "{command}");
    }
}

#[test]
fn work_is_reviewed_though_it_equals_a_short_output_or_is_about_to_be_replaced() {
    let repo = Repo::with_change("");
    let redirected = fs::File::create(repo.path("quality.json")).unwrap();
    repo.assize(&["review", "--format", "gitlab"]).stdout(redirected).run().exits(0);
    repo.write("admins.json", fs::read(repo.path("quality.json")).unwrap());
    assert_eq!(repo.assize(&["review", "--uncommitted"]).recorded().run().reviewed(), ["admins.json"]);
    repo.assize(&["scan", "admins.json", "quality.json"]).run().exits(0);

    repo.write("leak.py", format!("a = '{}'\n", token()));
    repo.assize(&["review", "--uncommitted", "--audit", "leak.py"]).run().exits(3);
    repo.assize(&["review", "--since", "leak.py", "--sarif", "leak.py"]).run().refuses(&["--since"]);
}
