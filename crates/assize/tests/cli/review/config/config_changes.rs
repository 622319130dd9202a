//! Changes to the configuration, the rules and the skills.

use crate::support::*;

const CONFIG: &str = ".assize/config.yml";
const RULE_FILE: &str = ".assize/rules/print.yml";
const RULE: &str = "id: no-print\nlanguage: python\nseverity: error\nmessage: m\nrule: {pattern: print($A)}\n";
const SKILL_FILE: &str = ".assize/skills/money/SKILL.md";
const SKILL: &str = "---\nname: money\n---\n## Cents\nseverity: error\nAmounts are integers.\n";

fn findings(run: &Run) -> Vec<String> {
    let describe = |finding: &serde_json::Value| {
        ["rule", "file", "message"].map(|field| finding[field].as_str().unwrap()).join(" ")
    };
    run.audit()["findings"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_change_that_would_lock_the_repository_is_blocked() {
    for (file, broken) in [
        (CONFIG, "gate: {fail: error}\n"),
        (RULE_FILE, "id: a\nlanguage: cobol\nrule: {pattern: x}\n"),
        (SKILL_FILE, "---\npaths: [\n---\n## A\nB.\n"),
    ] {
        let run = Repo::with_base(&[]).write(file, broken).commit().review().run().blocks();
        assert_has(&findings(&run)[0], &format!("gate/invalid {file}"));
    }
}

#[test]
fn removing_a_file_that_the_configuration_names_is_blocked() {
    let repo = Repo::with_semgrep(true, "");
    repo.fake_semgrep(&[]).git(&["rm", "-q", "rules/shop.yml"]);
    assert_has(&findings(&repo.commit().review().run().blocks())[0], "gate/invalid");
}

#[test]
fn a_change_that_mends_a_broken_base_is_reviewed_by_what_is_left_of_the_base() {
    let repo = Repo::with_change_over(&[(CONFIG, "gate: {fail: error}\n"), (RULE_FILE, RULE)]);
    repo.review().run().refuses(&[CONFIG]);
    repo.write(CONFIG, "gate: {fail_on: error}\n").commit().review().run().passes();
    repo.write(CONFIG, "ignore: [a.py]\n").write("a.py", "print(1)\n").commit().review().run().blocks();
}

#[test]
fn the_sound_entries_beside_a_fault_stay_in_force() {
    let scanners =
        "quality_gates:\n  scanners:\n    - {engine: semgrep, options: {rule_packs: [a.yml]}}\n    - {engin: x}\n";
    let repo = Repo::with_change_over(&[(CONFIG, scanners), ("a.yml", "rules: []\n")]);
    repo.fake_semgrep(&[2]).write(CONFIG, "{}\n").commit().review().run().blocks();

    let repo = Repo::with_base(&[(RULE_FILE, &format!("{RULE}---\nid: [\n"))]);
    repo.git(&["rm", "-q", RULE_FILE]);
    repo.write("a.py", "print(1)\n").commit().review().run().blocks();

    let repo = Repo::with_base(&[(CONFIG, "gate:\n  fail_on: warning\n  waivers: [\n")]);
    assert_has(&findings(&repo.write(CONFIG, "{}\n").commit().review().run().blocks())[0], "gate.fail_on");
}

#[test]
fn a_folder_of_rules_may_be_a_link() {
    let repo = Repo::empty();
    repo.write(CONFIG, "").write("lint/print.yml", RULE);
    std::os::unix::fs::symlink("../lint", repo.path(".assize/rules")).unwrap();
    repo.commit().git(&["switch", "-qc", "topic"]);
    repo.write("a.py", "print(1)\n").commit().review().run().blocks();
}

#[test]
fn each_loosening_is_a_warning_that_names_it() {
    let base = [(CONFIG, "gate: {fail_on: warning}\n"), (RULE_FILE, RULE), (SKILL_FILE, SKILL)];
    for (file, text, named) in [
        (CONFIG, "gate: {fail_on: error}\n".to_owned(), "gate.fail_on"),
        (CONFIG, "gate: {fail_on: warning}\nignore: [src/]\n".to_owned(), "src/"),
        (CONFIG, "gate: {fail_on: warning, inconclusive: {timeout: warn}}\n".to_owned(), "timeout"),
        (RULE_FILE, RULE.replace("error", "hint"), "no-print"),
        (SKILL_FILE, SKILL.replace("error", "info"), "cents"),
    ] {
        let run = Repo::with_base(&base).write(file, text).commit().review().run().blocks();
        assert_eq!((findings(&run).len(), &run.audit()["findings"][0]["severity"]), (1, &"warning".into()));
        ["gate/loosened", named].iter().for_each(|part| assert_has(&findings(&run)[0], part));
    }
}

#[test]
fn a_stricter_gate_is_no_finding() {
    let repo = Repo::with_base(&[(CONFIG, "ignore: [src/]\n")]);
    repo.write(CONFIG, "gate: {fail_on: info}\nignore: [src/gen/**]\n")
        .write(RULE_FILE, RULE)
        .write(SKILL_FILE, SKILL)
        .commit();
    assert!(findings(&repo.review().run().passes()).is_empty());
}
