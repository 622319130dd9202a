//! `assize run --validate` goes through the review's gate.

use serde_json::json;

use crate::support::*;

const RULE: &str = "id: no-print\nlanguage: python\nseverity: error\nmessage: m\nrule: {pattern: print($A)}\n";

/// A mission whose one step runs `command`, in a repository that holds `files`.
fn mission(files: &[(&str, &str)], command: &str, tier: &str) -> Repo {
    let steps = [
        json!({"name": "make", "run": command, "tier": tier}),
        json!({"name": "check", "run": "test -f app.py", "tier": "T1"}),
    ];
    let plan = json!({"steps": steps}).to_string();
    Repo::with_base(&[&[("GOAL.md", "Create app.py. A test checks it.\n"), ("plan.yml", &plan)], files].concat())
}

fn run(repo: &Repo) -> Invocation {
    repo.assize(&["run", "--goal", "GOAL.md", "--plan", "plan.yml", "--yes", "--audit", "../run.json"])
}

fn validate(repo: &Repo) -> Invocation {
    run(repo).args(&["--validate"])
}

/// Votes 1 on every board, and gives `review` as the reviewer.
fn eager(review: Reply) -> Model {
    Model::answering(move |request| match request.text().contains("\"score\"") {
        true => Reply::text(json!({"score": 1, "rationale": "fine", "cites": ["S1"]})),
        false => review.clone(),
    })
}

#[test]
fn no_board_outvotes_the_teams_rule_even_if_a_step_removes_it() {
    let repo = mission(&[(".assize/rules/a.yml", RULE)], "echo 'print(1)' > app.py; : > .assize/rules/a.yml", "T2");
    assert_has(&validate(&repo).model(&eager(Reply::approve())).run().exits(6).stdout, "no-print");
    repo.assize(&["verify", "../run.json"]).run().exits(0);
    let page = repo.outside("run.html");
    repo.assize(&["report", "../run.json", "--output", page.to_str().unwrap()]).run().exits(0);
    assert_has(&std::fs::read_to_string(page).unwrap(), "no-print");
}

#[test]
fn the_policy_judges_the_result() {
    let repo = mission(&[], "echo 'print(1)' > app.py", "T2");
    repo.write_outside("central/.assize/config.yml", "");
    repo.write_outside("central/.assize/rules/a.yml", RULE);
    validate(&repo).args(&["--offline"]).env("ASSIZE_POLICY", repo.outside("central")).run().exits(6);
}

#[test]
fn the_result_passes_only_if_the_reviewer_read_it_and_had_no_objection() {
    let found = json!({"file": "app.py", "line": 1, "severity": "error", "message": "Wrong", "quote": "total = 1"});
    for (review, code) in [(Reply::approve(), 0), (Reply::issues(&[found]), 6), (Reply::error(401, "no"), 6)] {
        validate(&mission(&[], "echo 'total = 1' > app.py", "T2")).model(&eager(review)).run().exits(code);
    }
}

#[test]
fn an_offline_go_is_not_resumed_where_a_model_is_required() {
    let repo = mission(&[], "echo 'total = 1' > app.py", "T4");
    run(&repo).args(&["--offline"]).run().exits(5);
    let resume = || repo.assize(&["run", "--resume", "../run.json", "--approve", "make", "--yes"]);
    resume().args(&["--require-model"]).run().refuses(&["model is required"]);
    assert!(!repo.path("app.py").exists());
    resume().run().exits(0);
}

#[test]
fn a_resumed_mission_is_judged_under_the_policy_that_it_began_with() {
    let repo = mission(&[], "echo 'print(1)' > app.py", "T4");
    repo.write_outside("central/.assize/config.yml", "");
    repo.write_outside("central/.assize/rules/a.yml", RULE);
    let model = eager(Reply::approve());
    validate(&repo).model(&model).args(&["--policy", "../central"]).run().exits(5);
    let resume = || repo.assize(&["run", "--resume", "../run.json", "--approve", "make", "--yes"]).model(&model);
    repo.write_outside("central/.assize/rules/a.yml", RULE.replace("error", "off"));
    resume().run().refuses(&["began under"]);
    repo.write_outside("central/.assize/rules/a.yml", RULE);
    assert_has(&resume().run().exits(6).stdout, "no-print");
}

#[test]
fn only_a_review_that_an_outage_stopped_is_done_again() {
    let found = json!({"file": "app.py", "line": 1, "severity": "error", "message": "Wrong", "quote": "total = 1"});
    for (first, code) in [(Reply::error(401, "no"), 0), (Reply::issues(&[found]), 6)] {
        let repo = mission(&[], "echo 'total = 1' > app.py", "T2");
        validate(&repo).model(&eager(first)).run().exits(6);
        repo.assize(&["run", "--resume", "../run.json", "--yes"]).model(&eager(Reply::approve())).run().exits(code);
    }
}

#[test]
fn a_validated_mission_verifies_only_with_its_review() {
    let repo = mission(&[], "echo 'x = 1' > app.py", "T2");
    repo.write("earlier.py", "y = 1\n");
    validate(&repo).model(&eager(Reply::approve())).run().exits(0);
    let mut record: serde_json::Value =
        serde_json::from_slice(&std::fs::read(repo.outside("run.json")).unwrap()).unwrap();
    let verify = |record: &serde_json::Value| {
        repo.assize(&["verify", &repo.write_outside("saved.json", record.to_string())]).run()
    };
    assert_lacks(&verify(&record).exits(0).stdout, "redacted patch");

    let mut misstated = record.clone();
    misstated["council"]["decision"] = json!("NO_GO");
    assert_eq!(verify(&misstated).exits(3).stdout.matches("`decision`").count(), 1);

    record["review"].take();
    record["settings"].take();
    assert_has(&verify(&record).exits(1).stdout, "no review of its result");
}

#[test]
fn what_a_step_only_pulled_is_not_the_missions_work() {
    let pull = "git merge -q main; echo 'total = 1' > app.py";
    let commit_to_main =
        "git switch -q main; git add -A; git -c user.name=A -c user.email=a@b commit -qm x; git switch -q topic";
    let own_leak = format!("echo 'print(2)' > own.py; {commit_to_main}; {pull}");
    for (command, code) in [(pull, 0), (&own_leak, 6)] {
        let repo = mission(&[(".assize/rules/a.yml", RULE)], command, "T2");
        repo.git(&["switch", "-q", "main"]);
        repo.write("theirs.py", "print(1)\n").commit().git(&["switch", "-q", "topic"]);
        let run = validate(&repo).model(&eager(Reply::approve())).run().exits(code);
        assert_eq!(run.stdout.contains("no-print"), code == 6, "{}", run.stdout);
        repo.assize(&["verify", "../run.json"]).run().exits(0);
    }
}
