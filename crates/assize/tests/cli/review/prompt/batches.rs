//! Changes too large for one prompt, the cache, and dry runs.

use serde_json::json;

use crate::support::*;

const PROMPT_BYTES: usize = 4000 * 4;

fn module(number: usize) -> String {
    (0..100).map(|line| format!("value_{number}_{line} = compute({line})\n")).collect()
}

fn large(more: &str) -> Repo {
    let repo = Repo::with_change(&format!("review: {{max_prompt_tokens: 4000{more}}}\n"));
    (0..12).for_each(|number| _ = repo.write(&format!("part{}/m{number}.py", number % 3), module(number)));
    repo.commit();
    repo
}

fn cached(repo: &Repo, model: &Model) -> Invocation {
    repo.review().model(model).env("XDG_CACHE_HOME", repo.outside("kept"))
}

#[test]
fn every_line_is_sent_once_however_large_the_file_or_long_the_line() {
    let (repo, model) = (large(""), Model::approving());
    repo.write("big.py", (20..30).map(module).collect::<String>());
    repo.write("min.js", (0..3000).map(|n| format!("f(\"w{n}\");")).collect::<String>()).commit();
    repo.review().model(&model).run().passes();
    let heard = model.received_text();
    assert!(
        (0..12)
            .chain(20..30)
            .flat_map(|number| [0, 57, 99].map(|line| format!("+value_{number}_{line} ")))
            .all(|line| heard.matches(&line).count() == 1)
    );
    assert!((0..3000).step_by(7).all(|n| heard.contains(&format!("f(\"w{n}\");"))));
    assert!(model.requests().iter().all(|request| request.text().len() <= PROMPT_BYTES));
}

#[test]
fn files_beyond_the_last_batch_are_unreviewed() {
    let run = large(", max_batches: 2").review().model(&Model::approving()).run().inconclusive("partial_coverage");
    assert_eq!(run.reviewed().len() + run.skipped("unreviewed").len(), 13);
    assert_has(&run.stdout, "max_batches");
}

#[test]
fn a_prompt_that_the_provider_finds_too_long_is_split() {
    let repo = Repo::with_change("");
    repo.write("a.py", module(1)).write("b.py", module(2)).write("c.py", module(3)).commit();
    let too_long = || Reply::error(400, "This model's maximum context length is 2048 tokens");
    let model =
        Model::answering(move |request| if request.text().len() > 7000 { too_long() } else { Reply::approve() });
    let audit = repo.review().model(&model).run().passes().audit();
    assert!(audit["batches"].as_array().unwrap().len() > 1);
    repo.assize(&["verify", &repo.write_outside("audit.json", audit.to_string())]).run().exits(0);
    repo.review().model(&Model::replying([too_long()])).run().inconclusive("provider_failure");
}

#[test]
fn a_breach_in_one_batch_silences_them_all() {
    let model = Model::answering(|request| match request.text().contains("+value_5_0 ") {
        true => Reply::call("read_file", json!({"path": CHANGED_FILE})),
        false => Reply::issues(&[issue("error", "PROSE")]),
    });
    let repo = large("");
    let run = repo.review().model(&model).run().inconclusive("deliberation_limit:max_rounds");
    assert_lacks(&run.everything(), "PROSE");
    repo.assize(&["verify", &repo.write_outside("audit.json", run.audit().to_string())]).run().exits(0);
}

#[test]
fn after_a_small_push_only_its_batch_is_paid_for() {
    let (repo, model) = (large(""), Model::approving());
    cached(&repo, &model).run().passes();
    let first = model.requests().len();
    repo.write("part1/m4.py", module(4) + "one_more = 1\n").commit();
    assert_has(&cached(&repo, &model).run().passes().stdout, "from the cache");
    assert_eq!(model.requests().len(), first + 1);
    cached(&repo, &model).args(&["--no-cache"]).run().passes();
    assert_eq!(model.requests().len(), 2 * first + 1);
}

#[test]
fn a_cached_answer_is_dropped_when_a_tool_result_changes() {
    let repo = Repo::with_change_over(&[("rates.txt", "low\n")]);
    let model = Model::answering(|request| match request.tool_results().first() {
        None => Reply::call("read_file", json!({"path": "rates.txt"})),
        Some(result) if result.contains("low") => Reply::approve(),
        Some(_) => Reply::issues(&[issue("error", "Too high")]),
    });
    cached(&repo, &model).run().passes();
    cached(&repo, &model).run().passes();
    assert_eq!(model.requests().len(), 2);
    repo.git(&["switch", "-q", "main"]);
    repo.write("rates.txt", "high\n").commit().git(&["rebase", "-q", "main", "topic"]);
    cached(&repo, &model).run().blocks();
}

#[test]
fn a_dry_run_shows_the_very_prompts_and_sends_nothing() {
    let (repo, model) = (large(""), Model::approving());
    let dry = || {
        repo.review().model(&model).env("ASSIZE_PRICE_INPUT", "2").env("ASSIZE_PRICE_OUTPUT", "8").args(&["--dry-run"])
    };
    let planned = dry().args(&["--format", "json"]).run().exits(0).json();
    assert_lacks(&dry().run().exits(0).stdout, "No issues found.");
    assert!(model.requests().is_empty() && planned["cost_usd"].as_f64().unwrap() > 0.0);
    repo.review().model(&model).run().passes();
    assert_eq!(planned["requests"].as_array().unwrap().len(), model.requests().len());
    planned["requests"]
        .as_array()
        .unwrap()
        .iter()
        .for_each(|request| assert_has(&model.received_text(), request["prompt"].as_str().unwrap()));
}
