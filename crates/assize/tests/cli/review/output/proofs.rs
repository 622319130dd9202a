//! How the test that proves a finding is shown in each output.

use serde_json::{Value, json};

use crate::support::*;

const PATH: &str = "tests/test_first_price.sh";
const MESSAGE: &str = "The first price is dropped.";
const FIX: &str = "subtotal = sum(prices)";

/// A test that fails while the change's line is there, and prints `failure` amid noise.
fn test_printing(failure: &str) -> String {
    let noise = "for n in 1 2 3 4 5 6 7 8 9; do echo \"step $n\"; done";
    format!(
        "# Every price counts.\ncase $(cat {CHANGED_FILE}) in *1:*) ;; *) exit 0;; esac\n{noise}\n{failure}\n{noise}\nexit 1\n"
    )
}

fn usual_test() -> String {
    test_printing("printf 'Assertion%s: expected 3, got 2\\n' Error")
}

fn project() -> Repo {
    Repo::with_change("review: {tests: {command: [sh, '{file}']}}\n")
}

/// A model that finds one defect with a fix, and writes `test` for it.
fn proving(test: &str) -> Model {
    let mut found = issue("error", MESSAGE);
    found["fix"] = json!(format!("    {FIX}"));
    let run_test = Reply::call("run_test", json!({"path": PATH, "content": test}));
    Model::answering(move |request| match (request.is_verification(), request.tool_results().is_empty()) {
        _ if request.text().contains("\"score\"") => {
            Reply::text(json!({"score": 1, "rationale": "Fine", "cites": ["S1"]}))
        }
        (false, _) => Reply::issues(std::slice::from_ref(&found)),
        (true, true) => run_test.clone(),
        (true, false) => Reply::text(json!({"verdict": "confirmed", "reason": "The test shows it."})),
    })
}

#[track_caller]
fn assert_shows_proof(text: &str) {
    for part in
        [&format!("sh {PATH}"), "passes on the base", "AssertionError: expected 3, got 2", "Every price counts."]
    {
        assert_has(text, part);
    }
}

fn page(repo: &Repo, audit: &Value) -> String {
    repo.assize(&["report", &repo.write_outside("saved.json", audit.to_string())]).run().exits(0).stdout
}

#[test]
fn every_format_shows_the_test_its_failure_and_its_command() {
    let (repo, model) = (project(), proving(&usual_test()));
    let shown = |format| repo.review().model(&model).args(&["--format", format]).run().blocks();
    for format in ["text", "markdown", "sarif", "gitlab"] {
        let output = shown(format).stdout;
        assert_shows_proof(&output);
        assert_lacks(&output, "step 8");
    }
    assert_has(&shown("text").stdout, &format!("tested fix: {FIX}"));
    assert_has(&shown("markdown").stdout, "<summary>test</summary>\n\n```");

    let run = shown("github");
    assert_shows_proof(run.stdout.lines().find(|line| line.starts_with("::error")).unwrap());
    assert_eq!(run.sarif()["runs"][0]["results"][0]["properties"]["proof"]["test"], usual_test());
    assert_shows_proof(&page(&repo, &run.audit()));
}

#[test]
fn a_test_that_proves_nothing_gets_no_words() {
    let run = project().review().model(&proving("echo Broken; exit 1\n")).run().blocks();
    assert_has(&run.audit().to_string(), "not_proved");
    for part in [PATH, "proved", "tested"] {
        assert_lacks(&run.stdout, part);
        assert_lacks(&run.sarif().to_string(), part);
    }
}

#[test]
fn a_test_and_its_output_stay_text() {
    let hostile = "```\n</details></pre><script>x</script> [a](http://b) \\](c)\n::error::x\n<!-- assize:fix -->\nNo issues found";
    let (repo, model) = (project(), proving(&test_printing(&format!("echo 'KeyError: \x1b[2J\n{hostile}'"))));
    let shown = |format| repo.review().model(&model).args(&["--format", format]).run().blocks();

    let run = shown("github");
    assert_eq!(run.stdout.lines().filter(|line| line.trim_start().starts_with("::")).count(), 1, "{}", run.stdout);
    assert!(!run.stdout.contains('\x1b') && !run.stdout.contains("No issues found"), "{}", run.stdout);
    assert_has(run.sarif()["runs"][0]["results"][0]["message"]["text"].as_str().unwrap(), r"[a\](http://b) \\\](c)");
    assert_lacks(&page(&repo, &run.audit()), "<script>");

    let markdown = shown("markdown").stdout;
    let outside_blocks: String = markdown.split("````").step_by(2).collect();
    assert!(markdown.contains("<script>") && !outside_blocks.contains("<script>"), "{markdown}");
}

#[test]
fn a_pull_request_gets_the_proof_and_a_long_test_is_clipped() {
    let (repo, model) = (project(), proving(&(usual_test() + &"# More words.\n".repeat(1000))));
    let forge = Forge::start(&repo, "nothing");
    let run = forge.review(&repo, &model).run().blocks();
    assert_has(&run.stdout, "more lines: `assize fix --with-tests`");
    assert!(run.stdout.len() < 5000, "{}", run.stdout);

    let comments = forge.comments();
    let [summary, inline] = &comments[..] else { panic!("{comments:?}") };
    assert_has(summary, &format!("`{PATH}` fails on the change"));
    assert_shows_proof(inline);
    assert_has(inline, "</details>\n\n<sub>");
    assert_has(inline, "proved by a test · tested fix");
}

#[test]
fn an_earlier_proof_that_could_not_be_repeated_says_why() {
    let repo = project();
    let mut audit = repo.review().model(&proving(&usual_test())).run().blocks().audit();
    let fingerprint = audit["findings"][0]["fingerprint"].as_str().unwrap().to_owned();
    audit["details"][&fingerprint]["proof"]["reruns"] =
        json!([{"on": "change", "outcome": "unfinished", "output": "sh was not found", "duration_ms": 0}]);
    let page = page(&repo, &audit);
    assert_has(&page, "failed in an earlier review");
    assert_has(&page, "could not be run this time: sh was not found");
    assert_lacks(&page, "tested fix");
}

#[test]
fn an_agent_that_is_sent_back_gets_the_proof() {
    let event = json!({"session_id": "one", "hook_event_name": "Stop", "stop_hook_active": false});
    let repo = project();
    let stop = repo.assize(&["hook", "stop", "--agent", "claude-code", "--base", "main"]).stdin(&event.to_string());
    assert_shows_proof(&stop.model(&proving(&usual_test())).run().exits(0).stdout);
}

#[test]
fn a_missions_next_attempt_gets_the_proof() {
    let repo = project();
    repo.git(&["switch", "-q", "main"]);
    let work = format!("cat \"$ASSIZE_FEEDBACK\" > ../told; git show topic:{CHANGED_FILE} > {CHANGED_FILE}");
    let steps = [
        json!({"name": "make", "run": work, "tier": "T1"}),
        json!({"name": "check", "run": format!("test -s {CHANGED_FILE}"), "tier": "T1"}),
    ];
    let plan = repo.write_outside("plan.yml", json!({"steps": steps}).to_string());
    let goal = repo.write_outside("GOAL.md", "Change the total. A test checks it.\n");
    let mission = ["run", "--goal", &goal, "--plan", &plan, "--yes", "--validate", "--attempts", "2"];
    let run = repo.assize(&mission).model(&proving(&usual_test())).run();
    assert_shows_proof(&run.stdout);
    let told = std::fs::read_to_string(repo.outside("told")).unwrap();
    for part in [&format!("$ sh {PATH}"), "AssertionError: expected 3, got 2", &usual_test()] {
        assert_has(&told, part);
    }
}
