//! A review that runs out of time keeps what it has found, and a block still wins.

use std::sync::{Mutex, mpsc};

use assize_core::Reason;
use assize_git::ChangeSpec;
use assize_host::Host;
use assize_model::Settings;
use assize_review::{Interim, Options, review};

use crate::support::*;

#[test]
fn a_leaked_token_blocks_when_a_scanner_outlasts_the_time() {
    let repo = Repo::with_semgrep(true, "");
    repo.program("semgrep", "sleep 600").write("ci.py", format!("a = '{}'\n", token())).commit();
    let run = repo.review().args(&["--timeout", "5"]).run().blocks();
    assert_eq!(run.audit()["findings"][0]["rule"], "secret/github-token");
}

#[test]
fn a_review_that_is_given_up_reports_its_findings_and_remembers_them() {
    let repo = Repo::with_change("");
    repo.write("ci.py", format!("a = '{}'\n", token())).commit();
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let model = Model::answering(move |request| {
        if request.is_verification() {
            let _ = released.lock().unwrap().recv();
        }
        Reply::issues(&[issue("error", "Drops an item")])
    });

    let mut host = Host::new(repo.path(""));
    let variable = |name: &str| match name {
        "ASSIZE_BASE_URL" => Some(model.url()),
        "ASSIZE_MODEL" => Some("scripted-model".to_owned()),
        _ => None,
    };
    host.models = Settings::from_variables(variable).unwrap();
    let (options, interim) = (Options::new(ChangeSpec::Range { base: "main".into(), head: None }), Interim::default());
    assert_eq!(interim.report(Reason::Timeout).verdict.exit_code(), 1);
    let record = std::thread::scope(|scope| {
        scope.spawn(|| review(&host, &options, &interim));
        wait_for("the verifier", || model.requests().into_iter().find(Request::is_verification));
        let record = interim.report(Reason::Timeout).audit;
        drop(release);
        record
    });
    let rules: Vec<&str> = record.findings.iter().filter(|it| it.blocking).map(|it| it.rule.as_str()).collect();
    assert_eq!((record.gate.exit_code, rules), (3, vec!["secret/github-token", "model"]));

    std::fs::write(repo.last_record(), serde_json::to_string(&record).unwrap()).unwrap();
    let next = repo.review_again(&Model::approving()).run().blocks();
    assert_has(&next.stdout, "Drops an item");
}
