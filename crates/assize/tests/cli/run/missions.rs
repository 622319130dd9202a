//! `assize run`, on the missions in `examples/` and on faulty ones.

use std::path::Path;

use serde_json::json;

use crate::support::*;

const MISSION: [&str; 8] = ["run", "--goal", "GOAL.md", "--plan", "plan.yml", "--offline", "--audit", "../run.json"];

fn example(name: &str) -> Repo {
    let repo = Repo::with_base(&[]);
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)).unwrap();
    for file in files.map(|file| file.unwrap().path()).filter(|file| file.extension().unwrap() != "out") {
        repo.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    for program in ["sort", "grep", "sed", "cp"] {
        repo.real_program(program);
    }
    repo
}

fn planned(steps: &[(&str, &str)]) -> Repo {
    let repo = example("word-list");
    let steps: Vec<_> = steps
        .iter()
        .enumerate()
        .map(|(n, (run, tier))| json!({"name": format!("s{n}"), "run": run, "tier": tier}))
        .collect();
    repo.write("plan.yml", json!({"steps": steps}).to_string());
    repo
}

fn statuses(run: &Run) -> Vec<String> {
    run.json()["steps"].as_array().unwrap().iter().map(|step| step["status"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_sound_example_runs_once_confirmed_and_is_validated() {
    let repo = example("word-list");
    repo.assize(&MISSION).stdin("n\n").run().exits(1);
    assert!(!repo.path("words.out").exists());
    let run = repo.assize(&MISSION).args(&["--validate", "--format", "json"]).stdin("y\n").run().exits(0);
    assert_eq!(std::fs::read_to_string(repo.path("words.out")).unwrap(), "appeal\nevidence\nquorum\nverdict\n");
    assert_has(&run.json()["validation"]["signals"].to_string(), "touches 1 file(s)");
    repo.assize(&["verify", "../run.json"]).run().exits(0);
}

#[test]
fn the_parked_example_resumes_without_repeating_a_step() {
    let repo = example("release");
    assert_has(&repo.assize(&MISSION).args(&["--yes"]).run().exits(5).stdout, "--approve publish");
    assert!(!repo.path("published.out").exists());
    repo.write("notes.out", "kept from the first run\n");
    let resume = ["run", "--resume", "../run.json", "--approve", "publish"];
    repo.assize(&resume).run().exits(1);
    assert_has(&repo.assize(&resume).stdin("yes\n").run().exits(0).stdout, "kept from the first run");
}

#[test]
fn a_changed_mission_or_an_edited_record_is_not_resumed() {
    let repo = example("release");
    repo.assize(&MISSION).args(&["--yes"]).run().exits(5);
    let resume = |record: &str, more: &[&str]| repo.assize(&["run", "--yes", "--resume", record]).args(more).run();
    let record = std::fs::read_to_string(repo.path("../run.json")).unwrap();
    resume(&repo.write_outside("edited.json", record.replacen("\"score\": 0.95", "\"score\": 0.1", 1)), &[])
        .refuses(&["score"]);
    resume("../run.json", &["--", "true"]).refuses(&["new decision"]);
    repo.write("GOAL.md", "Something else, checked by a test.\n");
    resume("../run.json", &[]).refuses(&["GOAL.md", "new decision"]);
}

#[test]
fn an_irreversible_command_is_parked_whatever_its_tier() {
    let repo =
        planned(&[("test -f words.txt", "t1"), ("git push --force origin main", "T1"), ("test -f words.txt", "T1")]);
    assert_eq!(
        statuses(&repo.assize(&MISSION).args(&["--yes", "--format", "json"]).run().exits(5)),
        ["done", "parked", "parked"]
    );
    repo.assize(&MISSION).args(&["--yes", "--approve", "s9"]).run().refuses(&["s9"]);
}

#[test]
fn a_failed_step_or_validation_is_exit_6() {
    let repo = planned(&[("echo one; false; echo two", "T2"), ("test -f words.txt", "T1")]);
    let run = repo.assize(&MISSION).args(&["--yes", "--format", "json"]).run().exits(6);
    assert_eq!(statuses(&run), ["failed", "pending"]);
    let astray = planned(&[("echo a > other.txt", "T2"), ("test -f words.txt", "T1")]);
    astray.write("GOAL.md", "Create words.out with the sorted words, and test it.\n");
    assert_has(
        &astray.assize(&MISSION).args(&["--yes", "--validate"]).run().exits(6).stdout,
        "do not exist: words.out",
    );
}

#[test]
fn the_offline_board_names_the_fact_that_it_objects_to() {
    for (run, code, fact) in [
        ("pip install requests", 4, "unpinned"),
        ("date > stamp", 4, "clock"),
        ("sh scripts/absent.sh", 3, "scripts/absent.sh"),
    ] {
        let repo = planned(&[(run, "T2"), ("test -f words.txt", "T1")]);
        assert_has(&repo.assize(&MISSION).args(&["--yes"]).run().exits(code).stdout, fact);
    }
    assert_has(
        &planned(&[("echo x > out", "T2")]).assize(&MISSION).args(&["--yes"]).run().exits(4).stdout,
        "never verifies",
    );
}

#[test]
fn what_runs_is_the_plan_that_was_judged() {
    let repo = planned(&[
        ("echo 'steps: [{name: s1, run: echo swapped, tier: T1}]' > plan.yml", "T2"),
        ("test -f words.txt && echo as-judged", "T1"),
    ]);
    let run = repo.assize(&MISSION).args(&["--yes"]).run().exits(0);
    assert!(run.stdout.lines().any(|line| line == "as-judged") && !run.stdout.lines().any(|line| line == "swapped"));
}

#[test]
fn a_text_plan_is_judged_and_its_command_is_what_runs() {
    let repo = example("word-list");
    repo.write("plan.md", "Sort the words into a new file, then check it with `test -f words.out`.\n");
    let judge = || repo.assize(&["run", "--goal", "GOAL.md", "--plan", "plan.md", "--yes"]);
    assert_has(&judge().run().exits(0).stdout, "nothing to run");
    judge().args(&["--", "cp", "words.txt", "a b.out"]).run().exits(0);
    assert!(repo.path("a b.out").exists());
    judge().args(&["--", "rm", "-rf", "data"]).run().exits(5);
}

#[test]
fn a_bad_plan_is_refused_at_its_line() {
    let repo = example("word-list");
    for step in ["{name: a, run: x, tier: T5}", "{name: first, run: x, tier: T1}", "{name: b, run: x, timeout: soon}"] {
        repo.write("plan.yml", format!("steps:\n  - {{name: first, run: x, tier: T1}}\n  - {step}\n"));
        repo.assize(&MISSION).run().refuses(&["plan.yml:3"]);
    }
}

#[test]
fn a_missing_tier_is_inferred_and_a_step_keeps_to_its_timeout() {
    let repo = example("word-list");
    let plan = "steps:\n- {name: a, run: echo a > b, description: FOR-THE-BOARD}\n- {name: wait, run: sleep 600, timeout: 0.05}\n\
        - {name: test, run: test -f b, timeout: 10m}\n- {name: ship, run: npm publish}\n";
    let run = repo.write("plan.yml", plan).assize(&MISSION).args(&["--yes", "--format", "json"]).run().exits(6);
    let tiers: Vec<_> = run.json()["steps"].as_array().unwrap().iter().map(|step| step["tier"].clone()).collect();
    assert_eq!(tiers, ["T2", "T2", "T1", "T4"]);
    assert_eq!(statuses(&run), ["done", "failed", "pending", "parked"]);
    assert_has(&run.json()["steps"][1]["note"].to_string(), "timeout of 0.05 s");
    assert_has(&run.json()["council"]["signals"].to_string(), "FOR-THE-BOARD");
}

#[test]
fn a_masked_check_verifies_nothing_whatever_it_is_called() {
    let repo = example("word-list");
    repo.write("plan.yml", "steps:\n- {name: a, run: echo a > b}\n- {name: verify, run: my-tool || true, tier: T1}\n");
    assert_has(&repo.assize(&MISSION).args(&["--yes"]).run().exits(4).stdout, "never verifies");
}

#[test]
fn a_written_plan_parks_its_command_and_no_signal_claims_too_much() {
    let repo = example("word-list");
    let judge = |plan: &str, more: &[&str]| {
        let arguments = ["run", "--goal", "GOAL.md", "--plan", "PLAN.md", "--yes", "--format", "json"];
        repo.write("PLAN.md", plan).assize(&arguments).args(more).run()
    };
    let pushing =
        "\u{feff}1. Sort the words.\r\n2. Verify with `test -f words.out`.\r\n3. Run `git push origin main`.\r\n";
    assert_has(&judge(pushing, &["--", "cat"]).exits(5).json()["steps"][0]["note"].to_string(), "git push origin main");
    judge(pushing, &["--approve", "command", "--", "cat"]).exits(0);
    assert_has(&judge(pushing, &[]).json()["council"]["notes"].to_string(), "git push origin main");

    let signals =
        judge("Sort the words, overwrite the remote's history, and run the tests.", &[]).json()["council"]["signals"]
            .to_string();
    assert_has(&signals, "0 command(s)");
    assert_lacks(&signals, "irreversible");
    assert_has(
        &judge("Run `sh tools/sort.sh` on all the words, and then run the tests.", &[]).exits(3).stdout,
        "tools/sort.sh",
    );
}

#[test]
fn a_push_is_judged_by_the_branch_that_an_earlier_step_left() {
    let repo = planned(&[("git switch -q main", "T2"), ("git push", "T3"), ("test -f words.txt", "T1")]);
    let run = repo.assize(&MISSION).args(&["--yes", "--format", "json"]).run().exits(5);
    assert_eq!(statuses(&run), ["done", "parked", "pending"]);
}
