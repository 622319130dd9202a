//! Where configuration comes from, and how a bad one is refused.

use crate::support::*;

const CONFIG: &str = ".assize/config.yml";

fn warning() -> Model {
    Model::replying([Reply::issues(&[issue("warning", "The first price is dropped")])])
}

#[test]
fn only_the_operator_can_loosen_the_gate() {
    let (repo, model) = (Repo::with_change("gate: {fail_on: warning}\n"), warning());
    repo.write(CONFIG, "gate: {fail_on: error}\n").commit();
    let run = repo.review().model(&model).run().blocks();
    assert_has(&run.stderr, "--config");
    assert_has(run.audit()["config"]["source"].as_str().unwrap(), &repo.git(&["rev-parse", "--short", "main"]));
    assert_eq!(run.audit()["config"]["sha256"], assize_core::sha256_hex("gate: {fail_on: warning}\n"));
    repo.review().model(&model).args(&["--config", CONFIG]).run().passes();
}

#[test]
fn work_cannot_ignore_itself_however_it_is_named() {
    let repo = Repo::with_base(&[]);
    repo.write(CONFIG, "ignore: ['**']\n").write("bot.py", format!("BOT = '{}'\n", token())).git(&["add", "-A"]);
    for flag in ["--staged", "--uncommitted"] {
        repo.assize(&["review", flag]).recorded().run().blocks();
    }
    repo.commit().assize(&["review", "--commit", "HEAD"]).recorded().run().blocks();
}

#[test]
fn the_tip_of_the_base_rules_an_older_branch() {
    let repo = Repo::with_change("");
    repo.git(&["switch", "-q", "main"]);
    repo.write(CONFIG, "gate: {fail_on: info}\n").commit().git(&["switch", "-q", "topic"]);
    repo.review().model(&warning()).run().blocks();
}

#[test]
fn a_mistake_is_refused_with_its_place_and_the_nearest_name() {
    let model = Model::approving();
    for (config, line, hint) in [
        ("review:\n  language: en\ngates: {}\n", 3, "`gate`"),
        ("deliberation:\n  max_round: 3\n", 2, "`max_rounds`"),
        ("# strict\n\ngate:\n  fail_on: warnign\n", 4, "`warning`"),
        ("gate:\n  fail_on: info\n  fail_on: error\n", 3, "fail_on"),
        ("deliberation:\n  max_rounds: 0\n", 2, "0"),
    ] {
        Repo::with_change(config).review().model(&model).run().refuses(&[&format!("{CONFIG}:{line}"), hint]);
    }
    Repo::with_change("").review().model(&model).args(&["--config", "absent.yml"]).run().refuses(&["absent.yml"]);
    assert!(model.requests().is_empty());
}

#[test]
fn the_way_a_file_is_saved_makes_no_difference() {
    for (path, config) in [
        (CONFIG, "\u{feff}gate:\r\n\r\n  fail_on: WARNING\r\n"),
        (CONFIG, "---\nreview:\ndeliberation:\nquality_gates:\n  scanners:\nignore:\ngate:\n  fail_on: Medium"),
        (".assize/config.yaml", "gate: {fail_on: [critical, medium]}"),
        (".aurumcode/config.yml", "gate: {fail_on: warning}"),
    ] {
        let run = Repo::with_change_over(&[(path, config)]).review().model(&warning()).run().blocks();
        assert_eq!(run.audit()["gate"]["fail_on"], "warning", "{config}");
    }
}

#[test]
fn a_file_of_comments_means_the_defaults() {
    let run = Repo::with_change("# nothing yet\n").review().model(&warning()).run().passes();
    assert_eq!(run.audit()["gate"]["fail_on"], "error");
}
