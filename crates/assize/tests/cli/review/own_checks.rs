//! The team's own checks, run in the real sandbox.

use serde_json::{Value, json};

use crate::support::*;

const CHECK: &str =
    "quality_gates: {scanners: [{engine: command, name: own, options: {command: [check], files: ['*.py']}}]}\n";

/// A project whose check runs `script` unless the file `fine.cfg` is there. The change deletes that file.
fn failing(script: &str, config: &str) -> Repo {
    let config = format!("{CHECK}{config}");
    let files = [("a.py", "import b\n"), ("old/b.py", "b = 1\n"), (".env", "WORD=plum\n"), ("fine.cfg", "[on]\n")];
    let repo = Repo::with_base(&[&files[..], &[(".assize/config.yml", &config)]].concat());
    repo.git(&["rm", "-q", "fine.cfg"]);
    repo.commit().program("check", &format!("test -f fine.cfg && exit\n{script}\nexit 1"));
    repo
}

fn findings(audit: &Value) -> Vec<Value> {
    audit["findings"].as_array().unwrap().clone()
}

#[test]
fn a_result_in_an_unchanged_ignored_or_secret_file_is_recorded_shown_and_verified() {
    let script = "for f in a.py old/b.py .env; do echo \"$PWD/$f:1: error: <b> in $(cat $f)\"; done";
    let repo = failing(script, "ignore: [old]\n");
    let run = repo.review().run().blocks();
    let found = findings(&run.audit());
    assert_eq!(found.iter().map(|it| it["file"].as_str().unwrap()).collect::<Vec<_>>(), [".env", "a.py", "old/b.py"]);
    assert_eq!(found[1]["excerpt"]["text"], "import b");
    assert_lacks(&run.everything(), "plum");
    repo.assize(&["verify", "@last"]).run().exits(0);
    assert_has(&repo.assize(&["report", "@last"]).run().exits(0).stdout, "b.py");
    for format in ["markdown", "sarif"] {
        assert_has(&repo.review().args(&["--format", format]).run().exits(3).stdout, "old/b.py");
    }

    repo.program("check", "test -f fine.cfg || ! echo 'old/b.py:1: error: another'");
    assert_ne!(findings(&repo.review().run().blocks().audit())[0]["fingerprint"], found[2]["fingerprint"]);
}

#[test]
fn a_waiver_of_one_failure_covers_no_other() {
    let repo = failing("echo the first cause", "");
    let run = repo.review().run().blocks();
    assert_has(&run.stdout, "the first cause");
    let fingerprint = findings(&run.audit())[0]["fingerprint"].as_str().unwrap().to_owned();
    let waived = || repo.review().args(&["--waive", &fingerprint, "--because", "known"]).run();
    waived().decides("waived");
    repo.assize(&["verify", "@last"]).run().exits(0);
    repo.program("check", "test -f fine.cfg || ! echo the second cause");
    waived().blocks();
}

#[test]
fn a_check_that_cannot_run_says_why() {
    let repo = failing("absent-tool; exit", "");
    assert_has(&repo.review().run().inconclusive("scanner_unavailable").stdout, "absent-tool");
    std::fs::remove_file(repo.outside("bin/check")).unwrap();
    assert_has(&repo.review().run().inconclusive("scanner_unavailable").stdout, "needs `check`");
    repo.program("check", "sleep 60");
    let config = repo.write_outside("late.yml", CHECK.replace("name: own", "timeout_seconds: 1"));
    repo.review().args(&["--config", &config]).run().inconclusive("scanner_timeout");
}

#[test]
fn a_change_to_files_of_another_kind_starts_no_check() {
    let repo = Repo::with_base(&[(".assize/config.yml", CHECK)]);
    repo.write("README.md", "Words.\n").write("web/a.js", "f();\n").commit();
    repo.review().run().passes();
    repo.write("web/lint.config.js", "f();\n").commit();
    repo.review().run().inconclusive("scanner_unavailable");
}

#[test]
fn the_base_gets_the_old_names_and_only_given_files_count_as_checked() {
    let config = CHECK.replace("[check]", "[check, '{files}']");
    let repo = Repo::with_base(&[(".assize/config.yml", &config), ("old.py", "bad = 1\n")]);
    repo.git(&["mv", "old.py", "moved.py"]);
    repo.write("new.py", "fine = 1\n").write("a.js", "f();\n").commit();
    repo.program(
        "check",
        r#"for f; do case $(cat $f || exit 2) in bad*) echo "$f:1: error: bad in $f";; esac; done; exit 1"#,
    );
    let audit = repo.review().run().passes().audit();
    assert!(strings(&audit["checked_by"]["new.py"]).contains(&"own"));
    assert!(!strings(&audit["checked_by"]["a.js"]).contains(&"own"));
}

#[test]
fn new_settings_are_tried_on_the_unchanged_files() {
    let config = CHECK.replace("[check]", "[check, '{files}']");
    let repo = Repo::with_base(&[(".assize/config.yml", &config), ("a.py", "a = 1\n"), ("setup.cfg", "[other]\n")]);
    repo.program("check", r#"case $(cat setup.cfg) in *strict*) echo "$1:1: error: lax"; exit 1;; esac"#);
    repo.write("setup.cfg", "[other]\nstrict = 1\n").commit().review().run().passes();
    let run = repo.write("setup.cfg", "[tool.check]\nstrict = 1\n").commit().review().run().blocks();
    assert_eq!(findings(&run.audit())[0]["file"], "a.py");
}

#[test]
fn a_pull_request_shows_a_result_outside_its_diff_until_that_is_mended() {
    let repo = failing("echo 'a.py:1: error: outside the diff'", "");
    let forge = Forge::start(&repo, "nothing");
    for _ in 0..2 {
        forge.review(&repo, &Model::approving()).run().blocks();
        assert!(forge.statuses().last().unwrap().starts_with("failure"));
    }
    repo.write("fine.cfg", "[off]\n").commit();
    forge.push(&repo).review(&repo, &Model::approving()).run().passes();
}

#[test]
fn an_error_is_in_doubt_while_the_dependencies_of_the_change_are_not_installed() {
    let repo = failing("echo 'a.py:1: error: no module b'", "");
    repo.write("requirements.txt", "b\n").commit().review().run().blocks();
    repo.git(&["branch", "proposed"]);
    repo.git(&["checkout", "-q", "--detach", "main"]);
    let run = repo.assize(&["review", "--base", "main", "--head", "proposed"]).run().exits(1);
    for words in ["requirements.txt", "a.py:1", "install"] {
        assert_has(&run.stdout, words);
    }
}

#[test]
fn a_check_that_mends_the_change_is_no_pass() {
    let repo = Repo::with_base(&[(".assize/config.yml", CHECK)]);
    repo.write("a.py", "import os\n").commit().program("check", "echo > a.py");
    assert_has(&repo.review().run().inconclusive("scanner_invalid_output").stdout, "--no-fix");
}

#[test]
fn giving_a_check_the_network_loosens_the_gate() {
    let repo = Repo::with_base(&[(".assize/config.yml", CHECK)]);
    repo.write(".assize/config.yml", CHECK.replace("files:", "network: true, files:")).commit();
    assert_has(&repo.program("check", "exit 0").review().run().everything(), "own.network");
}

#[test]
fn semgrep_honours_only_the_comments_that_the_base_had() {
    let rules = "rules: [{id: r, languages: [python], severity: ERROR, message: m, pattern: f()}]\n";
    let config = "quality_gates: {scanners: [{engine: semgrep, options: {rule_packs: [r.yml]}}]}\n";
    let old = "a(x)  # nosemgrep\nb(x)  # nosemgrep: other\nc(x)\n";
    let repo = Repo::with_base(&[(".assize/config.yml", config), ("r.yml", rules), (CHANGED_FILE, old)]);
    repo.write(CHANGED_FILE, "a(x, 1)  # nosemgrep\nb(x, 1)  # nosemgrep: other\nc(x)  # nosemgrep\n").commit();
    let found = findings(&repo.fake_semgrep(&[1, 2, 3]).review().run().blocks().audit());
    assert_eq!(found.iter().map(|finding| &finding["line"]).collect::<Vec<_>>(), [&json!(2), &json!(3)]);
}

#[test]
fn a_nosemgrep_comment_moves_with_its_code_out_of_a_deleted_file() {
    let rules = "rules: [{id: r, languages: [python], severity: ERROR, message: m, pattern: f()}]\n";
    let config = "quality_gates: {scanners: [{engine: semgrep, options: {rule_packs: [r.yml]}}]}\n";
    let (moved, rest) = ("first(x)  # nosemgrep\n", "other()\n".repeat(20));
    let files = [(".assize/config.yml", config), ("r.yml", rules), ("gone.py", moved), (CHANGED_FILE, &rest)];
    let repo = Repo::with_base(&files);
    repo.git(&["rm", "-q", "gone.py"]);
    repo.write(CHANGED_FILE, format!("{moved}second(x)  # nosemgrep\n{rest}")).commit();
    let found = findings(&repo.fake_semgrep(&[1, 2]).review().run().blocks().audit());
    assert_eq!(found.iter().map(|finding| &finding["line"]).collect::<Vec<_>>(), [&json!(2)]);
}
