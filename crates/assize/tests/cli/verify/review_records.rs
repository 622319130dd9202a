//! `assize verify` on the record of a review.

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
    // Without that file, only the record says that the base's scanner was not due.
    verify(&repo, &waived.audit()).exits(1);
    verify(repo.fake_semgrep(&[]), &waived.audit()).exits(0);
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

/// The pointer of each number, string and flag in `value`.
fn leaves(value: &Value, at: &str) -> Vec<String> {
    let inside = |(key, value): (String, &Value)| leaves(value, &format!("{at}/{}", key.replace('/', "~1")));
    match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).flat_map(inside).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(n, item)| (n.to_string(), item)).flat_map(inside).collect()
        }
        Value::Null => Vec::new(),
        _ => vec![at.to_owned()],
    }
}

#[test]
fn every_field_that_can_be_recomputed_is_compared() {
    let repo = Repo::with_change("");
    let audit = repo.review().model(&Model::replying([Reply::issues(&[issue("warning", "Odd")])])).run().audit();
    let sections = ["gate", "findings", "coverage", "checked_by", "batches", "deliberation", "advice"];
    let pointers = sections.iter().flat_map(|section| leaves(&audit[section], &format!("/{section}")));
    for pointer in pointers.filter(|pointer| pointer != "/gate/day") {
        let mut edited = audit.clone();
        let field = edited.pointer_mut(&pointer).unwrap();
        *field = match &*field {
            Value::Bool(flag) => json!(!flag),
            Value::String(text) => json!(format!("{text}x")),
            number => json!(number.as_u64().unwrap() + 1),
        };
        assert_ne!(verify(&repo, &edited).code, Some(0), "{pointer}");
    }
}

#[test]
fn a_pass_that_rests_on_the_records_own_configuration_is_not_confirmed() {
    let repo = Repo::with_change("");
    repo.write("bot.py", format!("BOT = '{}'\n", token())).commit();
    let config = repo.write_outside("loose.yml", "ignore: [bot.py]\n");
    let audit = repo.review().args(&["--config", &config]).run().passes().audit();
    verify(&repo, &audit).exits(0);
    std::fs::remove_file(config).unwrap();
    assert_has(&verify(&repo, &audit).exits(1).stdout, "bot.py");
}

#[test]
fn a_pass_of_another_change_does_not_verify_under_any_version() {
    let repo = Repo::with_change("");
    let mut audit = repo.review().run().passes().audit();
    repo.write(CHANGED_FILE, format!("BOT = '{}'\n", token())).commit();
    audit["change"]["head"] = json!(repo.git(&["rev-parse", "HEAD"]));
    for (version, code, said) in [
        (env!("CARGO_PKG_VERSION"), 3, "lacks"),
        ("0.1.0", 1, "today's rules block"),
        ("latest", 1, "not know"),
        ("99.0.0", 1, "not know"),
    ] {
        audit["version"] = json!(version);
        assert_has(&verify(&repo, &audit).exits(code).stdout, said);
    }
}

/// The repository of which the first release wrote `records/replayable-1.json`. Fixed dates make the same commits.
fn first_release_repo() -> Repo {
    let repo = Repo::empty();
    let commit = || {
        repo.git(&["add", "-A"]);
        let mut git = repo.command("git");
        for role in ["AUTHOR", "COMMITTER"] {
            let who = [("NAME", "Test"), ("EMAIL", "test@example.invalid"), ("DATE", "2026-01-01T00:00:00Z")];
            git.envs(who.map(|(field, value)| (format!("GIT_{role}_{field}"), value)));
        }
        assert!(git.args(["commit", "-qm", "Work"]).status().unwrap().success());
    };
    repo.write("a.py", "total = 0\n");
    commit();
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("a.py", "total = eval(text)\n").write(".assize/config.yml", "ignore: [vendor/]\n");
    commit();
    repo
}

#[test]
fn a_record_of_the_first_release_verifies_and_says_what_was_not_repeated() {
    let (repo, audit) =
        (first_release_repo(), serde_json::from_str(include_str!("../records/replayable-1.json")).unwrap());
    let stdout = verify(&repo, &audit).exits(0).stdout;
    ["0.1.0", "gate/loosened"].iter().for_each(|part| assert_has(&stdout, part));
}

#[test]
fn calling_a_record_the_first_releases_clears_no_objection() {
    let repo = Repo::with_change("");
    let confirmed =
        Reply::text(json!({"verdict": "confirmed", "reason": "It cannot be refuted.", "quote": ADDED_LINE}));
    let model = Model::replying([Reply::issues(&[issue("error", "Dropped")]), confirmed]);
    let mut audit = repo.review().model(&model).run().blocks().audit();
    audit["version"] = json!("0.1.0");
    verify(&repo, &audit).exits(0);
    audit["gate"] = repo.review().run().passes().audit()["gate"].take();
    (audit["findings"][0]["status"], audit["findings"][0]["blocking"]) = (json!("refuted"), json!(false));
    verify(&repo, &audit).exits(1);
}

#[test]
fn work_that_is_gone_verifies_when_the_model_accused_a_line_with_a_secret() {
    let repo = Repo::with_base(&[]);
    repo.write("bot.py", format!("BOT = '{}'\n", token()));
    let found = json!({"file": "bot.py", "line": 1, "severity": "error", "message": "In the source", "quote": "BOT ="});
    let model = Model::replying([Reply::issues(&[found])]);
    let audit = repo.assize(&["review", "--uncommitted"]).recorded().model(&model).run().blocks().audit();
    repo.git(&["clean", "-qf"]);
    verify(&repo, &audit).exits(0);
}

#[test]
fn a_base_whose_configuration_git_cannot_read_confirms_nothing() {
    let repo = Repo::with_change("gate: {fail_on: info}\n");
    let config = repo.write_outside("own.yml", "gate: {fail_on: error}\n");
    let audit = repo.review().args(&["--config", &config]).run().passes().audit();
    std::fs::remove_file(config).unwrap();
    verify(&repo, &audit).exits(0);

    let blob = repo.git(&["rev-parse", "main:.assize/config.yml"]);
    std::fs::remove_file(repo.path(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]))).unwrap();
    verify(&repo, &audit).refuses(&[&blob]);
}
