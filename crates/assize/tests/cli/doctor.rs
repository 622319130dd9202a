//! `assize doctor`.

use serde_json::json;

use crate::support::*;

#[test]
fn the_doctor_names_what_is_wrong_with_one_call() {
    let (repo, model) = (Repo::with_change(""), Model::replying([Reply::call("ping", json!({"word": "ready"}))]));
    assert_has(&repo.assize(&["doctor"]).model(&model).run().exits(0).stdout, "calls tools");
    assert_eq!(model.requests().len(), 1);
    assert_has(&repo.assize(&["doctor"]).model(&Model::approving()).run().exits(0).stdout, "did not call");
    assert_has(
        &repo.assize(&["doctor"]).model(&Model::replying([Reply::error(401, "bad key")])).run().exits(1).stdout,
        "401",
    );

    repo.write(
        ".assize/config.yml",
        "quality_gates: {scanners: [{engine: sarif, name: lint, options: {command: [absent]}}]}\n",
    );
    let run = repo.assize(&["doctor"]).run().exits(1);
    ["once it is committed", "absent is not installed"].iter().for_each(|part| assert_has(&run.stdout, part));
    repo.write(".assize/config.yml", "gates: {}\n");
    assert_has(&repo.assize(&["doctor"]).run().exits(1).stdout, "config.yml:1");
}

#[test]
fn the_doctor_says_what_confines_a_command() {
    let repo = Repo::with_change("review: {tests: {command: [/bin/sh, '{file}']}}\n");
    let doctor = || repo.assize(&["doctor"]);
    if cfg!(target_os = "linux") {
        assert_has(&doctor().env("ASSIZE_SANDBOX_MEMORY_MB", "321").run().exits(0).stdout, "321 MiB");
    }
    assert_has(&doctor().env("ASSIZE_SANDBOX_COMMAND", "/usr/bin/env").run().exits(0).stdout, "`/usr/bin/env`");
    assert_has(&doctor().env("ASSIZE_SANDBOX_COMMAND", "no-such-wrapper").run().exits(1).stdout, "no-such-wrapper");
    doctor().env("ASSIZE_SANDBOX_PROCESSES", "many").run().refuses(&["ASSIZE_SANDBOX_PROCESSES"]);
}
