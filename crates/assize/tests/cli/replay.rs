//! `assize verify AUDIT`.

use serde_json::{Value, json};

use crate::support::*;

fn verify(repo: &Repo, audit: &Value) -> Run {
    repo.assize(&["verify", &repo.write_outside("saved.json", audit.to_string())]).run()
}

#[test]
fn any_edit_that_matters_is_noticed() {
    let repo = Repo::with_change("");
    let model = Model::replying([
        Reply::call("find_symbol", json!({"name": "subtotal"})),
        Reply::issues(&[issue("error", "Dropped")]),
    ]);
    let audit = repo.review().model(&model).run().blocks().audit();
    repo.write("later.py", "x = 1\n").commit();
    verify(&repo, &audit).exits(0);
    for (pointer, value) in [
        ("/gate/decision", json!("pass")),
        ("/findings", json!([])),
        ("/findings/0/severity", json!("info")),
        ("/pack", json!("ctxp_0000000000000000")),
        ("/coverage/reviewed", json!([])),
        ("/replay/transcripts", json!([])),
        ("/change/head", json!(repo.git(&["rev-parse", "HEAD"]))),
    ] {
        let mut edited = audit.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        assert_has(&verify(&repo, &edited).exits(3).stdout, "Does not hold");
    }
}

#[test]
fn uncommitted_work_replays_from_its_redacted_patch_after_it_is_gone() {
    let keys = format!("A = 1\nOLD = '{}'\nB = 2\n", token());
    let repo =
        Repo::with_base(&[("keys.py", &keys), ("moved.py", "def moved():\n    return 1\n"), ("gone.py", "x = 1\n")]);
    repo.git(&["mv", "moved.py", "there.py"]);
    repo.git(&["rm", "-q", "gone.py"]);
    repo.write("keys.py", keys.replace("B = 2", &format!("NEW = '{}'\r\nB = moved()", token())))
        .write(".env", "NOTE=keep-out\n")
        .write("tool.bin", (0..=255).collect::<Vec<u8>>());
    let found = json!({"file": "keys.py", "severity": "warning", "message": "Odd", "quote": "B = moved()"});
    let model = Model::replying([Reply::call("search_text", json!({"query": "moved"})), Reply::issues(&[found])]);
    let run = repo.assize(&["review", "--uncommitted"]).recorded().model(&model).run().blocks();
    [token().as_str(), "keep-out"].iter().for_each(|secret| assert_lacks(&run.everything(), secret));
    repo.git(&["reset", "-q", "--hard"]);
    repo.git(&["clean", "-qf"]);
    verify(&repo, &run.audit()).exits(0);
}

#[test]
fn work_before_the_first_commit_replays() {
    let repo = Repo::empty();
    repo.write("a.py", "x = 1\n");
    let audit = repo.assize(&["review"]).recorded().model(&Model::approving()).run().passes().audit();
    verify(repo.commit(), &audit).exits(0);
}

#[test]
fn scans_failures_waivers_and_the_operators_file_come_from_the_record() {
    let repo = Repo::with_semgrep(true, "");
    let scanned = repo.fake_semgrep(&[2]).review().run().blocks().audit();
    verify(repo.program("semgrep", "exit 2"), &scanned).exits(0);

    let config = repo.write_outside("strict.yml", "gate: {fail_on: info}\n");
    let down = Model::replying([Reply::error(401, "no")]);
    let waived = repo
        .review()
        .model(&down)
        .args(&["--config", &config, "--waive", "provider_failure", "--because", "outage"])
        .run()
        .decides("waived");
    std::fs::remove_file(config).unwrap();
    verify(&repo, &waived.audit()).exits(0);
}

#[test]
fn an_exception_is_judged_by_the_recorded_day() {
    let repo = Repo::with_change("exceptions: [{rule: secret/*, path: bot.py, reason: r, expires: 2999-01-01}]\n");
    repo.write("bot.py", format!("BOT = '{}'\n", token())).commit();
    let mut audit = repo.review().run().passes().audit();
    verify(&repo, &audit).exits(0);
    audit["gate"]["day"] = json!("2999-01-02");
    verify(&repo, &audit).exits(3);
}
