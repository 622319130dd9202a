//! Findings that the verifier proves with a test, and what becomes of them.

use serde_json::{Value, json};

use crate::support::*;

const TESTS: &str = "review: {tests: {command: [sh, '{file}']}}\n";
const SOUND: &str = "half() {\n  size=2\n  echo $(($1 / 2))\n}\n";
const BROKEN: &str = "half() {\n  size=2\n  echo $(($1 / 3))\n}\n";
const SHOWS_IT: &str = ". ./app.sh\n[ $(half 4) = 2 ] || { echo \"half of 4 is $(half 4)\"; exit 1; }\n";

fn repo(config: &str, base: Option<&str>) -> Repo {
    let mut files = vec![(".assize/config.yml", config), ("old_test.sh", "exit 0\n")];
    files.extend(base.map(|text| ("app.sh", text)));
    let repo = Repo::with_base(&files);
    repo.write("app.sh", BROKEN).commit();
    repo
}

fn thirds() -> Value {
    json!({"file": "app.sh", "line": 3, "severity": "error", "message": "It gives a third.", "quote": "echo $(($1 / 3))"})
}

fn verdict(verdict: &str, quote: &str) -> Reply {
    Reply::text(json!({"verdict": verdict, "reason": "I read the code.", "quote": quote}))
}

/// The verifier runs each of `tests` in a round of its own, and then gives `answer`.
fn proving(issue: Value, tests: &[(&str, &str)], answer: Reply) -> Model {
    let calls: Vec<Reply> = tests
        .iter()
        .map(|(path, content)| Reply::call("run_test", json!({"path": path, "content": content})))
        .collect();
    Model::answering(move |request| {
        if !request.is_verification() {
            return Reply::issues(std::slice::from_ref(&issue));
        }
        calls.get(request.tool_results().len()).unwrap_or(&answer).clone()
    })
}

fn confirming(test: &str) -> Model {
    proving(thirds(), &[("proof.sh", test)], verdict("confirmed", ""))
}

/// It reports nothing, and would refute any finding by `quote`.
fn convinced(quote: &str) -> Model {
    Model::finding(&[], Some(quote))
}

fn proof(run: &Run) -> Value {
    let audit = run.audit();
    audit["details"][audit["findings"][0]["fingerprint"].as_str().unwrap()]["proof"].clone()
}

fn runs(runs: &Value) -> String {
    let describe = |run: &Value| format!("{} {}", run["on"].as_str().unwrap(), run["outcome"].as_str().unwrap());
    runs.as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn verify(repo: &Repo, flags: &[&str]) -> Run {
    repo.assize(&["verify", &repo.last_record()]).args(flags).run()
}

fn proved(base: Option<&str>) -> Repo {
    let repo = repo(TESTS, base);
    let mut issue = thirds();
    issue["fix"] = "echo $(($1 / 2))".into();
    let model = proving(issue, &[("proof.sh", SHOWS_IT)], verdict("confirmed", ""));
    assert_eq!(proof(&repo.review_again(&model).run().blocks())["status"], "proved");
    repo
}

#[test]
fn a_test_that_fails_twice_and_passes_on_the_base_proves_a_finding() {
    let (repo, model) = (repo(TESTS, Some(SOUND)), confirming(SHOWS_IT));
    let proof = proof(&repo.review_again(&model).run().blocks());
    assert_eq!(proof["status"], "proved");
    assert_eq!(runs(&proof["runs"]), "change failed, base passed, change failed");
    assert_eq!((&proof["test"]["content"], &proof["command"]), (&json!(SHOWS_IT), &json!(["sh", "proof.sh"])));
    assert_has(&model.received_text(), "half of 4 is 1");
    assert!(!model.requests()[0].tools().contains(&"run_test"));
    assert_eq!(repo.git(&["status", "--short"]), "");

    assert_has(&verify(&repo, &[]).exits(0).stdout, "--run-tests");
    assert_lacks(&verify(&repo, &["--run-tests"]).exits(0).stdout, "--run-tests");
}

#[test]
fn in_new_code_the_suggested_fix_is_the_control() {
    for (fix, status) in [("echo $(($1 / 2))", "proved"), ("echo $(($1 / 4))", "not_proved")] {
        let mut issue = thirds();
        issue["fix"] = fix.into();
        let model = proving(issue, &[("proof.sh", SHOWS_IT)], verdict("confirmed", ""));
        assert_eq!(proof(&repo(TESTS, None).review_again(&model).run().blocks())["status"], status);
    }
}

#[test]
fn a_test_that_tells_nothing_apart_proves_nothing_and_clears_nothing() {
    let fails_only_once = "[ -e \"$GOCACHE\" ] && exit 0; : > \"$GOCACHE\"; exit 1";
    let cases = [
        ("exit 0", "change passed"),
        ("exit 1", "change failed, base failed"),
        ("no-such-program", "change unfinished"),
        (fails_only_once, "change failed, base passed, change passed"),
    ];
    for (test, expected) in cases {
        let repo = repo(TESTS, Some(SOUND));
        let proof = proof(&repo.review_again(&confirming(test)).run().blocks());
        assert_eq!((proof["status"].as_str(), runs(&proof["runs"]).as_str()), (Some("not_proved"), expected));
        verify(&repo, &[]).exits(0);
    }
}

#[test]
fn the_failure_of_another_test_proves_nothing() {
    let whole_suite = "review: {tests: {command: [sh, -ec, 'for test in {dir}/*_test.sh; do sh $test; done']}}\n";
    let repo = Repo::with_base(&[(".assize/config.yml", whole_suite), ("app.sh", SOUND), ("old_test.sh", SHOWS_IT)]);
    let model = proving(thirds(), &[("new_test.sh", "exit 0")], verdict("confirmed", ""));
    let proof = proof(&repo.write("app.sh", BROKEN).commit().review_again(&model).run().blocks());
    assert_eq!(proof["status"], "not_proved");
    assert_has(&runs(&proof["runs"]), "change_without_test failed");
}

#[test]
fn a_test_is_a_new_file_with_a_plain_name_and_no_secret() {
    let with_secret = format!("KEY={}", token());
    let tests = [
        ("app.sh", "exit 1"),
        ("old_test.sh", "exit 1"),
        ("../outside.sh", "exit 1"),
        ("a;b.sh", "exit 1"),
        ("-x.sh", "exit 1"),
        ("proof.sh", with_secret.as_str()),
    ];
    let repo = repo(TESTS, Some(SOUND));
    repo.git(&["rm", "-q", "old_test.sh"]);
    let run = repo.commit().review_again(&proving(thirds(), &tests, verdict("confirmed", ""))).run().blocks();
    assert_eq!(run.call_statuses(), ["refused"; 6]);
    assert_eq!(proof(&run), Value::Null);
    verify(&repo, &[]).exits(0);
}

#[test]
fn a_test_gets_no_secret_file_and_its_output_is_redacted() {
    let settings = format!("KEY = '{}'\n", token());
    let files =
        [(".assize/config.yml", TESTS), ("app.sh", SOUND), (".env", "WORD=walnut\n"), ("settings.py", &settings)];
    let repo = Repo::with_base(&files);
    repo.real_program("tr");
    let model = confirming("cat settings.py; tr a-z A-Z < .env; exit 1");
    let run = repo.write("app.sh", BROKEN).commit().review_again(&model).run().blocks();
    assert_has(&model.received_text(), "> KEY = ");
    for secret in [token().as_str(), "WALNUT"] {
        assert_lacks(&(model.received_text() + &run.everything()), secret);
    }
}

#[test]
fn a_test_gets_no_ignored_file() {
    let config = format!("{TESTS}ignore: [customers/]\nscan_only: [generated/]\n");
    let files = [("app.sh", SOUND), ("customers/list.csv", "walnut\n"), ("generated/table.sh", "hazel\n")];
    let repo = Repo::with_base(&[[(".assize/config.yml", config.as_str())].as_slice(), &files].concat());
    let model = confirming("cat customers/* generated/*; exit 1");
    repo.write("app.sh", BROKEN).commit().review_again(&model).run().blocks();
    assert_has(&model.received_text(), "> hazel");
    assert_lacks(&model.received_text(), "walnut");
}

#[test]
fn neither_a_refutation_nor_a_later_test_takes_a_proof_back() {
    let model = proving(thirds(), &[("proof.sh", SHOWS_IT), ("proof.sh", "exit 0")], verdict("refuted", "size=2"));
    let repo = repo(TESTS, Some(SOUND));
    let run = repo.review_again(&model).run().blocks();
    assert_eq!(proof(&run)["status"], "proved");
    assert_has(run.audit()["findings"][0]["verification"]["reason"].as_str().unwrap(), "I read the code.");
    verify(&repo, &[]).exits(0);

    let without_proof = proving(thirds(), &[("proof.sh", "exit 0")], verdict("refuted", "size=2"));
    self::repo(TESTS, Some(SOUND)).review_again(&without_proof).run().passes();
}

#[test]
fn a_proved_finding_stands_while_its_test_fails() {
    let rewritten = "half() {\n  size=3\n  echo $(($1 / size))\n}\n";
    let edits = [("app.sh", rewritten), ("app.sh", "half() {\n  size=2\n}\n"), ("proof.sh", "exit 0\n")];
    for (path, text) in edits {
        let repo = proved(Some(SOUND));
        let model = convinced("echo $(($1 / size))");
        let run = repo.write(path, text).commit().review_again(&model).run().blocks();
        assert!(runs(&proof(&run)["reruns"]).starts_with("change failed"), "{text}");
        assert!(!model.requests().iter().any(Request::is_verification));
        verify(&repo, &["--run-tests"]).exits(0);

        // The test is remembered for as long as it takes.
        repo.write("app.sh", SOUND.replace("/ 2", ">> 1")).commit().review_again(&Model::approving()).run().passes();
    }
}

#[test]
fn a_proved_finding_is_fixed_when_its_test_passes() {
    let fixed_elsewhere = BROKEN.replace("size=2", "set -- $(($1 * 3 / 2))");
    for text in [SOUND.replace("/ 2", ">> 1"), fixed_elsewhere] {
        let repo = proved(None);
        // This verifier would uphold the finding.
        let run = repo.write("app.sh", &text).commit().review_again(&Model::finding(&[], None)).run().passes();
        assert_eq!(run.audit()["carried"][0]["outcome"], "fixed");
        verify(&repo, &[]).exits(0);
        verify(&repo, &["--run-tests"]).exits(0);

        repo.write("notes.md", "Words.\n").commit().review_again(&Model::approving()).run().passes();
        repo.write("app.sh", BROKEN).commit().review_again(&Model::approving()).run().blocks();
    }
}

#[test]
fn new_code_that_is_taken_out_again_needs_no_test() {
    let repo = proved(None);
    repo.git(&["rm", "-q", "app.sh"]);
    repo.write("notes.md", "Words.\n").commit().review_again(&Model::approving()).run().passes();
}

#[test]
fn a_test_that_cannot_be_run_again_clears_nothing() {
    let repo = proved(Some(SOUND));
    repo.write("app.sh", SOUND.replace("/ 2", ">> 1")).commit();
    let review = repo.review_again(&convinced("echo $(($1 >> 1))")).env("ASSIZE_SANDBOX_COMMAND", "no-such-wrapper");
    let run = review.run().blocks();
    assert_has(&run.stderr, "could not be run");
    assert_has(&run.stderr, "ASSIZE_SANDBOX_COMMAND");
}

/// Edits the record's copies of each proof. The memory's copy has no `reruns`.
fn forge(repo: &Repo, edit: impl Fn(&mut Value)) {
    fn visit(value: &mut Value, edit: &dyn Fn(&mut Value)) {
        match value {
            Value::Object(fields) if fields.contains_key("runs") => edit(value),
            Value::Object(fields) => fields.values_mut().for_each(|field| visit(field, edit)),
            Value::Array(items) => items.iter_mut().for_each(|item| visit(item, edit)),
            _ => {}
        }
    }
    let mut audit: Value = serde_json::from_slice(&std::fs::read(repo.last_record()).unwrap()).unwrap();
    visit(&mut audit, &edit);
    std::fs::write(repo.last_record(), audit.to_string()).unwrap();
}

#[test]
fn a_forged_run_is_found_out_only_by_running_the_test() {
    let repo = proved(Some(SOUND));
    // This wrapper passes the test without running it, as an edited record would.
    let wrapper = "sh -c 'read -r word rest < proof.sh; [ $word = . ]'";
    let review = repo.write("notes.md", "Words.\n").commit().review_again(&Model::approving());
    assert_eq!(review.env("ASSIZE_SANDBOX_COMMAND", wrapper).run().audit()["carried"][0]["outcome"], "fixed");
    verify(&repo, &[]).exits(0);
    assert_has(&verify(&repo, &["--run-tests"]).exits(3).stdout, "proof.sh");

    forge(&repo, |proof| {
        if proof.get("reruns").is_some() {
            proof["status"] = "not_proved".into();
            proof["runs"] = json!([]);
        }
    });
    assert_has(&verify(&repo, &["--run-tests"]).exits(3).stdout, "proof.sh");
}

#[test]
fn a_record_has_to_show_the_command_that_ran() {
    let repo = proved(Some(SOUND));
    forge(&repo, |proof| proof["command"] = json!(["another", "command"]));
    assert_has(&verify(&repo, &["--run-tests"]).exits(3).stdout, "proof.sh");
}

#[test]
fn a_recorded_run_that_did_not_finish_does_not_spoil_the_record() {
    let mut issue = thirds();
    issue["fix"] = "echo $(($1 / 2))".into();
    let test = format!("[ -e app.sh ] || exit 127\n{SHOWS_IT}");
    let repo = repo(TESTS, None);
    let run = repo.review_again(&proving(issue, &[("proof.sh", &test)], verdict("confirmed", ""))).run().blocks();
    assert_eq!(runs(&proof(&run)["runs"]), "change failed, base unfinished, fix passed, change failed");
    verify(&repo, &["--run-tests"]).exits(0);

    let review = repo.write("app.sh", SOUND).commit().review_again(&Model::approving());
    review.env("ASSIZE_SANDBOX_COMMAND", "no-such-wrapper").run().blocks();
    verify(&repo, &["--run-tests"]).exits(0);
}

#[test]
fn a_mended_test_takes_the_place_of_one_that_failed_for_another_reason() {
    let repo = repo(TESTS, Some(SOUND));
    repo.git(&["rm", "-q", "old_test.sh"]);
    let tests = [("proof.sh", "[ -e old_test.sh ]"), ("proof.sh", SHOWS_IT)];
    let run = repo.commit().review_again(&proving(thirds(), &tests, verdict("confirmed", ""))).run().blocks();
    assert_eq!(proof(&run)["test"]["content"], SHOWS_IT);
    repo.write("app.sh", SOUND.replace("/ 2", ">> 1")).commit().review_again(&Model::approving()).run().passes();
}

#[test]
fn a_passing_test_does_not_clear_the_same_defect_in_other_code() {
    let repo = proved(Some(SOUND));
    repo.write("app.sh", SOUND.replace("/ 2", ">> 1")).write("other.sh", "middle() {\n  echo $(($2 / 3))\n}\n");
    let mut copy = thirds();
    (copy["file"], copy["line"], copy["quote"]) = ("other.sh".into(), 2.into(), "echo $(($2 / 3))".into());
    let run = repo.commit().review_again(&Model::finding(&[copy], None)).run().blocks();
    assert_eq!(run.audit()["findings"][0]["file"], "other.sh");
}

#[test]
fn a_revert_closes_a_finding_that_its_test_cannot_close() {
    let repo = proved(Some(SOUND));
    let mut second = thirds();
    second["message"] = "Odd numbers are rounded the wrong way.".into();
    repo.write("app.sh", format!("{BROKEN}limit=9\n")).commit();
    repo.review_again(&Model::finding(&[second], None)).run().blocks();
    repo.write("app.sh", SOUND).write("other.sh", "limit=9\n").commit();
    repo.review_again(&Model::finding(&[], None)).run().passes();
}

#[test]
fn a_test_that_fails_on_a_newer_base_too_decides_nothing() {
    for (name, exit_code) in [("halve", 0), ("half", 3)] {
        let repo = proved(Some(SOUND));
        repo.git(&["checkout", "-q", "main"]);
        repo.write("app.sh", SOUND.replace("half", name)).write("notes.md", "Words.\n").commit();
        repo.git(&["checkout", "-q", "-B", "topic"]);
        let shift = if exit_code == 0 { ">> 1" } else { ">> 2" };
        repo.write("app.sh", SOUND.replace("half", name).replace("/ 2", shift)).commit();
        let run = repo.review_again(&convinced(&format!("echo $(($1 {shift}))"))).run().exits(exit_code);
        assert_eq!(run.stderr.contains("proves nothing any more"), exit_code == 0);
        verify(&repo, &["--run-tests"]).exits(0);
    }
}

#[test]
fn a_test_that_the_command_no_longer_runs_clears_nothing() {
    let config = "review: {tests: {command: [sh, suite.sh, '{file}']}}\n";
    let repo = Repo::with_base(&[(".assize/config.yml", config), ("app.sh", SOUND), ("suite.sh", "sh $1\n")]);
    let run = repo.write("app.sh", BROKEN).commit().review_again(&confirming(SHOWS_IT)).run().blocks();
    assert_eq!(proof(&run)["status"], "proved");
    let run = repo.write("suite.sh", "echo skipped\n").commit().review_again(&Model::finding(&[], None)).run().blocks();
    assert_has(&run.stderr, "proves nothing any more");
    verify(&repo, &["--run-tests"]).exits(0);
}

#[test]
fn the_base_is_no_control_if_the_change_adds_a_secret_file() {
    let repo = repo(TESTS, Some(SOUND));
    repo.write(".env.test", "PARTS=2\n").write("app.sh", format!("{BROKEN}. ./.env.test\n")).commit();
    let run = repo.review_again(&confirming(". ./app.sh\n")).run().blocks();
    let audit = run.audit();
    let proofs: Vec<_> = audit["details"].as_object().unwrap().values().map(|detail| &detail["proof"]).collect();
    assert_eq!(runs(&proofs[0]["runs"]), "change failed");
}

#[test]
fn a_change_cannot_turn_tests_on_for_itself() {
    let (repo, model) = (repo("{}\n", Some(SOUND)), Model::finding(&[thirds()], None));
    repo.write(".assize/config.yml", TESTS).commit().review().model(&model).run().blocks();
    assert!(model.requests().iter().any(Request::is_verification));
    assert!(!model.requests().iter().any(|request| request.tools().contains(&"run_test")));
}

#[test]
fn the_base_is_no_control_unless_the_changes_dependencies_are_installed() {
    for (checked_out, status) in [("topic", "proved"), ("main", "not_proved")] {
        let repo = repo(TESTS, Some(SOUND));
        repo.write("requirements-dev.txt", "halves==2\n").commit().git(&["checkout", "-q", checked_out]);
        let run = repo.review().args(&["--head", "topic"]).model(&confirming(SHOWS_IT)).run().blocks();
        assert_eq!(proof(&run)["status"], status);
    }
}

#[test]
fn a_control_that_cannot_be_repeated_does_not_refute_the_record() {
    let repo = repo(TESTS, Some(SOUND));
    repo.write("requirements-dev.txt", "halves==2\n").commit().review_again(&confirming(SHOWS_IT)).run().blocks();
    repo.git(&["checkout", "-q", "main"]);
    assert_has(&verify(&repo, &["--run-tests"]).exits(1).stdout, "install its dependencies");
}
