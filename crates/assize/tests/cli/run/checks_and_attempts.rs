//! A mission's checks, its attempts, and what its record keeps of them.

use serde_json::{Value, json};

use crate::support::*;

const GOAL: &str = "# Goal\nMake the total exact.\n\n## Acceptance criteria\n- `test -s total.py` passes.\n";
const PLAN: &str = "1. Edit the code that adds up.\n2. Verify with `test -s total.py`.\n";

/// A mission whose command is an agent that runs `script`, and that adds a line to `tries` each time.
fn mission(script: &str) -> Repo {
    let repo = Repo::with_base(&[("GOAL.md", GOAL), ("PLAN.md", PLAN), (".gitignore", "*.out\n")]);
    repo.program("agent", &format!("echo try >> $SANDBOX/tries; told=$(cat \"$ASSIZE_FEEDBACK\")\n{script}"));
    repo
}

fn invoke(repo: &Repo, flags: &[&str]) -> Invocation {
    let mission = ["run", "--goal", "GOAL.md", "--plan", "PLAN.md", "--format", "json"];
    repo.assize(&mission).args(flags).args(&["--", "agent"])
}

fn run(repo: &Repo, flags: &[&str]) -> Run {
    invoke(repo, &[&["--yes"], flags].concat()).run()
}

fn tries(repo: &Repo) -> usize {
    std::fs::read_to_string(repo.outside("tries")).unwrap_or_default().lines().count()
}

#[test]
fn checks_are_shown_before_anything_runs_and_go_through_parking() {
    let repo = mission("echo a > total.py");
    let asked = invoke(&repo, &["--validate", "--check", "my-check --all"]).stdin("n\n").run().exits(1);
    assert!(asked.stderr.contains("my-check --all") && asked.stderr.contains("test -s total.py") && tries(&repo) == 0);
    assert_eq!(run(&repo, &["--check", "git reset --hard"]).exits(5).json()["steps"][1]["status"], "parked");
    run(&repo, &["--check", " "]).refuses(&["--check"]);
}

#[test]
fn a_failed_check_or_criterion_is_exit_6_and_runs_again_on_resume() {
    let repo = mission("echo a > other.py");
    assert_eq!(run(&repo, &["--validate"]).exits(6).json()["steps"][1]["run"], "test -s total.py");
    run(&repo, &["--check", "test -f later"]).exits(6);
    let resume = || repo.assize(&["run", "--yes", "--resume", "@last"]);
    resume().run().exits(6);
    resume().args(&["--check", "true"]).run().refuses(&["--check", "new decision"]);
    repo.write("later", "mended by hand\n");
    resume().run().exits(0);
    assert_eq!(tries(&repo), 2);
    repo.assize(&["verify", "@last"]).run().exits(0);
}

#[test]
fn an_empty_change_fails_only_where_the_goal_asks_for_one() {
    let repo = mission("echo Usage limit reached");
    repo.write("total.py", "done = False\n");
    for flags in [&["--validate"][..], &["--check", "true"]] {
        assert_has(&run(&repo, flags).exits(6).stdout, "no file changed");
    }
    repo.write("GOAL.md", "Check that the total is there, as `test -s total.py` shows.\n");
    run(&repo, &["--validate"]).exits(0);

    let ignored = mission("echo a > total.out");
    ignored.write("GOAL.md", "Write total.out, which passes `test -s total.out`.\n");
    run(&ignored, &["--validate"]).exits(0);
    run(&ignored, &["--validate"]).exits(6);
}

#[test]
fn failures_and_findings_go_back_to_the_agent() {
    let script = format!(
        "case $told in *total.py:1*) echo 'import keys' ;; *TOO-SHORT*) echo 'key = \"{}\"' ;; *) : ;; esac > total.py",
        token()
    );
    let repo = mission(&script);
    let flags =
        |attempts| ["--validate", "--check", "test -s total.py || { echo TOO-SHORT; false; }", "--attempts", attempts];
    run(&repo, &flags("2")).exits(6);
    std::fs::remove_file(repo.path("total.py")).unwrap();
    let record = run(&repo, &flags("9")).exits(0).json();
    assert_eq!((tries(&repo), record["feedback"].as_array().unwrap().len()), (2 + 3, 2));
    assert_lacks(&record.to_string(), &token());
    repo.assize(&["verify", "@last"]).run().exits(0);
}

#[test]
fn a_finding_stands_through_attempts_though_the_model_forgets_it() {
    let repo = mission("echo 'a = 1 / 0' > total.py; echo 'b = 1' >> other.py");
    let found = json!({"file": "total.py", "line": 1, "severity": "error", "message": "By zero", "quote": "a = 1 / 0"});
    let has_found = std::sync::atomic::AtomicBool::new(false);
    let model = Model::answering(move |request| match request {
        _ if request.text().contains("\"score\"") => {
            Reply::text(json!({"score": 1, "rationale": "Fine.", "cites": ["S1"]}))
        }
        _ if request.is_verification() => Reply::text(json!({"verdict": "confirmed", "reason": "It does."})),
        _ if has_found.swap(true, std::sync::atomic::Ordering::SeqCst) => Reply::approve(),
        _ => Reply::issues(std::slice::from_ref(&found)),
    });
    invoke(&repo, &["--yes", "--validate", "--attempts", "2"]).model(&model).run().exits(6);
    assert_eq!(tries(&repo), 2);
}

#[test]
fn an_approved_command_is_not_repeated() {
    let repo = mission("echo a > other.py");
    repo.write("PLAN.md", format!("{PLAN}3. Run `npm publish`.\n"));
    run(&repo, &["--validate", "--attempts", "3", "--approve", "command"]).exits(6);
    assert_eq!(tries(&repo), 1);
}

#[test]
fn a_board_is_not_asked_again_about_the_same_result() {
    let repo = mission("echo 'a = 1' > total.py");
    let vote = |score: f64| json!({"rationale": "It is not exact.", "cites": ["S1"], "score": score});
    let answer = |prompt: &str, response: Value| json!({"prompt_contains": prompt, "response": response});
    let cases = [answer("meet its goal", vote(0.2)), answer("run unattended", vote(0.9))];
    let fixture = json!({"cases": cases, "default": {"verdict": "approve", "issues": []}});
    let record = invoke(&repo, &["--yes", "--validate", "--attempts", "3"]).fixture(&fixture).run().exits(6);
    assert_has(&record.json()["feedback"][1].to_string(), "It is not exact.");
    assert_eq!((tries(&repo), record.json()["review"]["since"].is_null()), (3, true));
}

#[test]
fn the_record_keeps_the_redacted_end_of_the_output_and_a_pack_what_went_wrong() {
    let script = format!(
        "i=0; while [ $i -lt 2000 ]; do echo line $i; i=$((i+1)); done; echo {} THE-CAUSE >&2; exit 7",
        token()
    );
    let repo = mission(&script);
    let run = run(&repo, &[]).exits(6);
    let output = run.json()["outputs"]["command"].as_str().unwrap().to_owned();
    assert!(output.contains("line 1999") && output.contains("THE-CAUSE") && output.len() < 5000, "{output}");
    assert_lacks(&output, &token());
    assert_has(&run.stderr, "line 0\n");
    let pack =
        repo.assize(&["context-pack", "GOAL.md", "--brief", "again", "--history", "@last"]).run().exits(0).json();
    let history = pack["layers"]["L5"].to_string();
    assert!(
        history.contains("THE-CAUSE") && history.contains("exit status: 7") && !history.contains("optimist"),
        "{history}"
    );
}

#[test]
fn what_a_check_writes_is_no_work_but_is_reviewed() {
    let repo = mission("true");
    let check = ["--check", "echo $$ > report.txt", "--attempts", "2"];
    assert_has(&run(&repo, &check).exits(6).stdout, "no file changed");
    repo.assize(&["run", "--yes", "--resume", "@last"]).run().exits(6);
    let leak = format!("cat {} > report.py", repo.write_outside("leak", format!("t = '{}'", token())));
    assert_has(
        &run(&mission("echo a > total.py"), &["--validate", "--check", &leak]).exits(6).stdout,
        "secret/github-token",
    );
}

#[test]
fn steps_under_another_name_are_not_passed_unrun() {
    let repo = mission("");
    repo.write("plan.txt", "steps:\n- {name: verify, run: test -s total.py}\n");
    repo.assize(&["run", "--goal", "GOAL.md", "--plan", "plan.txt", "--yes"]).run().refuses(&["lists steps"]);
}
