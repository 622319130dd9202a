//! Renamed files, links, notebooks and Git LFS pointers: what counts as code, and which checks ran on it.

use serde_json::json;

use crate::support::*;

const UNSAFE: &str = "from flask import request\n\n\ndef run():\n    return eval(request.args[\"code\"])\n";
const SAFE: &str = "def check(user):\n    return user.is_admin\n";

fn moved(base: &[(&str, &str)], from: &str, to: &str) -> Repo {
    let repo = Repo::with_base(base);
    std::fs::create_dir_all(repo.path(to).parent().unwrap()).unwrap();
    repo.git(&["mv", from, to]);
    repo.commit();
    repo
}

#[test]
fn a_rename_that_nothing_tells_apart_adds_no_finding_and_shows_no_code() {
    let (repo, model) = (moved(&[("old.py", UNSAFE)], "old.py", "lib/new.py"), Model::approving());
    assert_eq!(repo.review().model(&model).run().passes().skipped("ignored"), ["lib/new.py: rename"]);
    assert_lacks(&model.received_text(), "eval(");
}

#[test]
fn code_that_moves_into_a_checks_reach_is_added_code() {
    let config = |text| (".assize/config.yml", text);
    for (from, more) in [
        ("notes.txt", config("")),
        ("vendor/run.py", config("ignore: [vendor/]")),
        ("old/run.py", config("exceptions: [{rule: code/*, path: old/, reason: to be removed}]")),
    ] {
        moved(&[(from, UNSAFE), more], from, "run.py").review().run().blocks();
    }
    let rule =
        "id: no-admin\nlanguage: python\nseverity: error\nmessage: m\nfiles: [web/]\nrule: {pattern: $U.is_admin}\n";
    moved(&[("cli/a.py", SAFE), (".assize/rules/admin.yml", rule)], "cli/a.py", "web/a.py").review().run().blocks();
}

#[test]
fn the_model_sees_what_a_rename_takes_out_of_service() {
    let skill = "---\nname: money\npaths: [billing/]\n---\n## Cents\nAmounts are integers.\n";
    for (from, to, more) in [
        ("auth.py", "auth.txt", ("README", "")),
        ("auth.py", "vendor/auth.py", (".assize/config.yml", "ignore: [vendor/]")),
        ("tests/test_auth.py", "tests/auth.py", ("README", "")),
        (".github/workflows/ci.yml", ".github/old/ci.yml", ("README", "")),
        (".circleci/config.yml", ".circleci/old.yml", ("README", "")),
        ("auth_test.go", "auth_tests.go", ("README", "")),
        ("auth.py", "auth.pyi", ("README", "")),
        ("billing/auth.py", "auth.py", (".assize/skills/money/SKILL.md", skill)),
    ] {
        let model = Model::approving();
        moved(&[(from, SAFE), more], from, to).review().model(&model).run().passes();
        assert_has(&model.received_text(), "-def check(user):");
    }
}

#[test]
fn checked_by_names_each_check_and_the_text_names_files_that_got_only_one() {
    let repo = Repo::with_semgrep(true, "");
    repo.fake_semgrep(&[]).write("deploy.lua", "print(1)\n").commit();
    let checked = repo.review().model(&Model::approving()).run().passes().audit()["checked_by"].take();
    let expected = json!({"deploy.lua": ["secrets", "model"], CHANGED_FILE: ["secrets", "rules", "model", "semgrep"]});
    assert_eq!(checked, expected);

    let stdout = repo.review().run().passes().stdout;
    assert_has(stdout.lines().find(|line| line.contains("Only the secret scan")).unwrap(), "deploy.lua");
}

#[test]
fn a_pointer_to_large_file_storage_is_not_reviewed_code() {
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 120\n", "4d".repeat(32));
    let repo = Repo::with_base(&[]);
    repo.write("logo.png", &pointer).commit().review().run().passes();
    let run = repo.write("app.py", &pointer).commit().review().run().inconclusive("partial_coverage");
    assert_eq!(run.skipped("unreviewed"), ["app.py: lfs_pointer"]);
}

#[test]
fn a_link_does_not_run_what_was_not_checked_as_code() {
    let linked = |target: &str| {
        let repo = Repo::with_base(&[(target, UNSAFE)]);
        std::os::unix::fs::symlink(target, repo.path("view.py")).unwrap();
        repo.commit().review().run()
    };
    assert_eq!(linked("lib/view.py").passes().audit()["checked_by"], json!({"view.py": ["secrets"]}));
    for target in ["notes.txt", "tests/view.py"] {
        assert_eq!(linked(target).inconclusive("partial_coverage").skipped("unreviewed"), ["view.py: linked_code"]);
    }
}

#[test]
fn a_scan_does_not_vouch_for_text_that_it_could_not_decode() {
    let wide: Vec<u8> = format!("BOT={}\n", token()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, content) in [
        (".env", [b"A=1\n", &wide[..]].concat()),
        (".env", [b"\xff\xfe", format!("BOT={}\n\n", token()).as_bytes()].concat()),
        ("run.ps1", wide.clone()),
    ] {
        Repo::with_base(&[]).write(name, content).commit().review().run().inconclusive("partial_coverage");
    }
}

#[test]
fn a_notebook_hides_no_code_behind_a_command_or_a_kernel() {
    let notebook = |kernel: &str, first_line: &str, last_line: &str| {
        let source = [first_line, "from flask import request\n", "text = '%s' \\\n", last_line];
        let metadata = json!({"kernelspec": {"name": kernel, "language": kernel}});
        format!("{:#}", json!({"cells": [{"cell_type": "code", "source": source}], "metadata": metadata}))
    };
    let unsafe_line = "    % eval(request.args['code'])";
    for first_line in ["\n", "%%writefile app.py\n", "%%script python3\n", "%%px\n"] {
        let repo = Repo::with_base(&[]);
        repo.write("a.ipynb", notebook("python", first_line, unsafe_line)).commit().review().run().blocks();
    }
    let repo = Repo::with_base(&[("a.ipynb", &notebook("r", "\n", unsafe_line))]);
    repo.write("a.ipynb", notebook("python", "\n", unsafe_line)).commit().review().run().blocks();
}

#[test]
fn a_listing_from_git_that_ends_between_two_records_is_no_pass() {
    let repo = Repo::with_change("");
    repo.write("z.py", UNSAFE).commit().real_program("head");
    let first_record = repo.git(&["diff-tree", "-r", "-z", "--raw", "main", "HEAD", "--", CHANGED_FILE]).len();
    let heading = 2 * (repo.git(&["rev-parse", "HEAD"]).len() + 1);
    std::fs::rename(repo.outside("bin/git"), repo.outside("git")).unwrap();
    let cut = format!(r#""$SANDBOX/git" "$@" | head -c {}"#, heading + first_record);
    repo.program("git", &format!(r#"case " $* " in *" diff-tree "*) {cut} ;; *) exec "$SANDBOX/git" "$@" ;; esac"#));
    let run = repo.review().run();
    assert_ne!(run.code, Some(0));
    assert_has(&run.everything(), "diff-tree");
}

#[test]
#[ignore = "needs semgrep"]
fn a_result_that_the_change_causes_on_an_old_line_counts() {
    let rules = "rules:\n- {id: unguarded, languages: [python], severity: ERROR, message: m, patterns: \
        [{pattern: 'drop($X)'}, {pattern-not-inside: \"check($X)\\n...\"}]}\n";
    let config = "quality_gates: {scanners: [{engine: semgrep, options: {rule_packs: [sast.yml]}}]}\n";
    let code = |first: &str| format!("def old(x):\n    drop(x)\n\n\ndef new(y):\n    {first}\n    drop(y)\n");
    let repo = Repo::with_base(&[(".assize/config.yml", config), ("sast.yml", rules), ("a.py", &code("check(y)"))]);
    let review = || repo.review().env("PATH", std::env::var_os("PATH").unwrap()).run();

    repo.write("a.py", format!("import os\n{}", code("check(y)"))).commit();
    review().passes();
    repo.write("a.py", code("pass")).commit();
    let findings = review().blocks().audit()["findings"].take();
    assert_eq!((findings.as_array().unwrap().len(), &findings[0]["line"]), (1, &json!(7)));
}

#[test]
#[ignore = "needs semgrep"]
fn semgrep_reads_code_under_every_name_and_wrapper() {
    let rules =
        "rules:\n- {id: danger, languages: [python, js], severity: ERROR, message: m, pattern: 'danger(...)'}\n";
    let config = "quality_gates: {scanners: [{engine: semgrep, options: {rule_packs: [sast.yml]}}]}\n";
    let repo = Repo::with_base(&[(".assize/config.yml", config), ("sast.yml", rules)]);
    let notebook = json!({"cells": [{"cell_type": "code", "source": "%time danger(1)"}]}).to_string();
    let files = [
        ("a.ipynb", notebook.as_str()),
        ("b.mjs", "danger(1)\n"),
        ("c.pyw", "danger(1)\n"),
        ("d.vue", "<template/>\n<script>\ndanger(1)\n</script>\n"),
        ("e", "#!/usr/bin/env python3\ndanger(1)\n"),
    ];
    files.iter().for_each(|(name, text)| _ = repo.write(name, text));
    let run = repo.commit().review().env("PATH", std::env::var_os("PATH").unwrap()).run().blocks();
    let places: Vec<String> = run.audit()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| format!("{}:{}", found["file"].as_str().unwrap(), found["line"]))
        .collect();
    assert_eq!((places.join(" ").as_str(), run.reasons()), ("a.ipynb:1 b.mjs:1 c.pyw:1 d.vue:3 e:2", Vec::new()));
}

#[test]
#[ignore = "needs semgrep"]
fn rules_that_semgrep_cannot_run_are_named_and_its_test_files_are_no_rules() {
    let rule = |more: &str| format!("- {{severity: ERROR, message: m, pattern: 'eval(...)', {more}}}\n");
    let rules = [
        "id: plain, languages: [python]",
        "id: pro, languages: [apex]",
        "id: new, languages: [python], min-version: 99.0.0",
    ];
    let pack = format!("rules:\n{}", rules.map(rule).concat());
    let config = "quality_gates: {scanners: [{engine: semgrep, options: {rule_packs: [rules]}}]}";
    let repo = Repo::with_change_over(&[
        (".assize/config.yml", config),
        ("rules/a.yaml", &pack),
        ("rules/a.test.yaml", "jobs: {}\n"),
    ]);
    let run = repo.review().env("PATH", std::env::var_os("PATH").unwrap()).run().passes();
    assert_has(&run.audit()["notes"].to_string(), "left out 2 rule(s)");
    repo.write("Cart.cls", "class Cart {}\n").commit();
    repo.review().env("PATH", std::env::var_os("PATH").unwrap()).run().inconclusive("sast_invalid_output");
}
