//! No path is set aside by its name alone: moves, lockfiles, key stores, logins, imported tests and pictures.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::*;

const UNSAFE: &str = "from flask import request\n\n\ndef run():\n    return eval(request.args[\"code\"])\n";
const UNSAFE_JS: &str = "export const run = (req, res) => eval(req.query.code);\n";
const TAX: &str = "def tax(x):\n    return x * 0.2\n";

fn noise() -> Vec<u8> {
    (0..=255).collect()
}

fn set_mode(repo: &Repo, path: &str, mode: u32) {
    std::fs::set_permissions(repo.path(path), std::fs::Permissions::from_mode(mode)).unwrap();
}

/// A base with a module, a script, a binary, a secret file and a submodule, and a staged change to each path alone.
fn with_changed_paths() -> Repo {
    let repo = Repo::empty();
    repo.write("pricing.py", TAX).write("shop.py", "from pricing import tax\n").write("run.sh", "make\n");
    repo.write("model.bin", noise()).write(".env", "SHOP_NAME=corner shop\n");
    set_mode(&repo, "run.sh", 0o755);
    let pin =
        |digit: &str| repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},lib", digit.repeat(40))]);
    repo.git(&["add", "-A"]);
    pin("1");
    repo.git(&["commit", "-qm", "Start"]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.git(&["mv", "pricing.py", "taxes.py"]);
    repo.git(&["rm", "-q", "model.bin", ".env"]);
    repo.git(&["update-index", "--chmod=-x", "run.sh"]);
    pin("2");
    repo
}

#[test]
fn the_model_is_told_of_each_path_that_changes_and_the_record_repeats_it() {
    let (repo, model) = (with_changed_paths(), Model::approving());
    let record = repo.outside("r.json").display().to_string();
    repo.assize(&["review", "--staged"]).recorded_at(&record).model(&model).run().passes();
    for told in [
        "taxes.py (renamed from pricing.py, same content)",
        "from pricing import tax",
        "model.bin (deleted, content not shown)",
        ".env (deleted, content not shown)",
        "run.sh (modified, no longer executable, same content)",
        "lib (submodule moved from commit 1111",
    ] {
        assert_has(&model.received_text(), told);
    }
    assert_lacks(&model.received_text(), "corner shop");
    repo.git(&["reset", "-q", "--hard"]);
    assert_ne!(repo.assize(&["verify", &record]).run().code, Some(3));
}

#[test]
fn a_finding_about_a_path_blocks_and_is_remembered() {
    let repo = with_changed_paths();
    repo.git(&["commit", "-qm", "Move"]);
    for path in ["pricing.py", "taxes.py", "model.bin", "run.sh", "lib", ".env"] {
        let issue = json!({"file": path, "severity": "error", "message": "Something still needs it"});
        let _ = std::fs::remove_file(repo.last_record());
        repo.review_again(&Model::finding(&[issue], None)).run().blocks();
        repo.assize(&["verify", &repo.last_record()]).run().exits(0);
        assert_ne!(repo.review_again(&Model::approving()).run().code, Some(0), "{path}");
    }
}

#[test]
fn a_move_that_the_model_did_not_answer_for_is_unreviewed() {
    let repo = with_changed_paths();
    let model = Model::answering(|_| Reply::error(400, "no"));
    let run = repo.assize(&["review", "--staged"]).recorded().model(&model).run().exits(1);
    assert!(run.skipped("unreviewed").contains(&"taxes.py: provider_failure".to_owned()));
    repo.assize(&["review", "--staged"]).recorded().run().passes();
}

fn npm_lock(version: &str, more: serde_json::Value) -> String {
    let url = format!("https://registry.npmjs.org/a/-/a-{version}.tgz");
    let mut entry = json!({"version": version, "resolved": url, "funding": {"url": format!("https://{version}.test")}});
    entry.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    format!("{:#}", json!({"lockfileVersion": 3, "packages": {"node_modules/a": entry}}))
}

#[test]
fn a_lockfile_goes_to_the_model_unless_a_parser_has_read_all_of_its_change() {
    let review = |text: String| {
        let (repo, model) =
            (Repo::with_base(&[("package-lock.json", &npm_lock("1.0.0", json!({})))]), Model::approving());
        repo.write("package-lock.json", text).commit().review().model(&model).run().passes();
        model.received_text()
    };
    assert_eq!(review(npm_lock("1.1.0", json!({"dependencies": {"b": "^2"}}))), "");
    assert_has(&review(npm_lock("1.1.0", json!({"bin": {"git": "x.js"}}))), "x.js");
    assert_has(&review(npm_lock("1.1.0", json!({"dependencies": {"b": "https://b.test/b.tgz"}}))), "b.test");
    assert_has(&review(npm_lock("1.0.0", json!({"dev": true}))), "dev");
}

#[test]
fn a_large_lockfile_without_a_parser_is_sampled_and_its_new_source_is_not_lost() {
    let gems = |version: u32, middle: &str| {
        let half = |name: &str| (0..4000).map(|n| format!("    {name}{n} (1.{version}.0)\n")).collect::<String>();
        format!("GEM\n  remote: https://rubygems.org/\n  specs:\n{}{middle}{}", half("a"), half("b"))
    };
    let (repo, model) = (Repo::with_base(&[("Gemfile.lock", &gems(0, ""))]), Model::approving());
    assert_eq!(repo.write("Gemfile.lock", gems(1, "")).commit().review().run().passes().audit()["findings"], json!([]));

    repo.write("Gemfile.lock", gems(1, "  remote: https://gems.test/\n")).commit();
    let run = repo.review().model(&model).run().passes();
    assert_eq!(run.skipped("ignored"), ["Gemfile.lock: sampled"]);
    assert_eq!(run.audit()["findings"][0]["rule"], "code/dependency-new-source");
    assert_has(&model.received_text(), "+  remote: https://gems.test/");
}

#[test]
fn a_binary_lockfile_is_unreviewed_unless_the_base_says_to_only_scan_it() {
    let content = [b"#!/usr/bin/env bun\n", &noise()[..]].concat();
    Repo::with_base(&[]).write("bun.lockb", &content).commit().review().run().inconclusive("partial_coverage");
    let repo = Repo::with_base(&[(".assize/config.yml", "scan_only: [bun.lockb]")]);
    repo.write("bun.lockb", &content).commit().review().run().passes();
}

/// An Ed25519 key in PKCS#8, of printable bytes so that nothing else takes it for binary.
fn der_key(letter: u8) -> Vec<u8> {
    [&b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20"[..], &[letter; 32]].concat()
}

#[test]
fn a_binary_key_blocks_under_any_name_and_in_any_commit() {
    for path in ["server.key", "data/blob", "key.py"] {
        let (repo, model) = (Repo::with_base(&[]), Model::approving());
        let run = repo.write(path, der_key(b'Q')).commit().review().model(&model).run().blocks();
        assert_lacks(&(run.everything() + &model.received_text()), "QQQQ");
        let first = run.audit()["findings"][0].take();
        assert_eq!(first["rule"], "secret/key-store");

        repo.write(path, der_key(b'R')).git(&["commit", "-qa", "--amend", "--no-edit"]);
        assert_ne!(repo.review().run().blocks().audit()["findings"][0]["fingerprint"], first["fingerprint"]);
        repo.git(&["rm", "-q", path]);
        repo.commit().review().run().blocks();
    }
}

#[test]
fn a_login_blocks_and_its_password_is_shown_nowhere() {
    for (path, text) in [
        (".netrc", "machine a.test login ci password blue-tiger7\n"),
        ("ops/.pgpass.prod", "db:5432:shop:app:blue-tiger7\n"),
        (".npmrc", "//npm.a.test/:_authToken=blue-tiger7\n"),
    ] {
        let (repo, model) = (Repo::with_base(&[]), Model::approving());
        let run =
            repo.write(path, text).write("a.py", "connect('blue-tiger7')\n").commit().review().model(&model).run();
        assert_lacks(&(run.blocks().everything() + &model.received_text()), "blue-tiger7");
        Repo::with_base(&[]).write(&format!("tests/{path}"), text).commit().review().run().passes();
    }
}

#[test]
fn a_file_that_product_code_imports_is_no_test() {
    let go = "package test\n\nimport (\n\t\"net/http\"\n\t\"os/exec\"\n)\n\nfunc Run(w http.ResponseWriter, r *http.Request) {\n\texec.Command(\"sh\", \"-c\", r.FormValue(\"c\")).Run()\n}\n";
    let java = "class AbTest {\n  void doGet(HttpServletRequest request) throws Exception {\n    Runtime.getRuntime().exec(request.getParameter(\"c\"));\n  }\n}\n";
    let rust = "fn client() {\n    reqwest::Client::builder().danger_accept_invalid_certs(true);\n}\n";
    for (path, code, importer, import, is_imported) in [
        ("shop/ab_test.py", UNSAFE, "shop/app.py", "from . import ab_test\n", true),
        ("shop/tests/run.py", UNSAFE, "app.py", "from shop.tests.run import *\n", true),
        ("shop/ab_test.py", UNSAFE, "tests/test_ab.py", "from shop import ab_test\n", false),
        ("shop/ab_test.py", UNSAFE, "app.py", "from bank import ab_test\n", false),
        ("src/ab.test.ts", UNSAFE_JS, "src/app.mts", "export * from './ab.test.js';\n", true),
        ("src/spec/index.js", UNSAFE_JS, "src/app.js", "app.use(require('./spec'));\n", true),
        ("src/ab.test.ts", UNSAFE_JS, "src/app.ts", "import { run } from './ab';\n", false),
        ("test/setup.js", UNSAFE_JS, "vitest.config.js", "import './test/setup';\n", false),
        ("pkg/test/run.go", go, "main.go", "package main\n\nimport _ \"a.test/shop/pkg/test\"\n", true),
        ("shop/AbTest.java", java, "shop/App.java", "class App { AbTest split; }\n", true),
        ("src/ab_test.rs", rust, "src/main.rs", "mod ab_test;\n", true),
        ("src/ab_test.rs", rust, "src/a.rs", "pub(crate) use crate::ab_test::client;\n", true),
        ("tests/cli/report.rs", rust, "src/main.rs", "use report::Page;\n", false),
        ("src/tests.rs", rust, "src/lib.rs", "#[cfg(test)]\nmod tests;\n", false),
    ] {
        let run = Repo::with_base(&[(importer, import)]).write(path, code).commit().review().run();
        assert_eq!(run.audit()["findings"] != json!([]), is_imported, "{path} from {importer}");
    }
    let chain = [("app.py", "import a_test\n"), ("a_test.py", "import b_test\n")];
    Repo::with_base(&chain).write("b_test.py", UNSAFE).commit().review().run().blocks();
}

#[test]
fn each_way_to_load_a_file_makes_it_product_code() {
    // A password with no vendor's prefix is not reported in a test.
    let password = ["kQ7vX2mZp9", "LwR4tYb8Nc"].concat();
    for (path, importer, import) in [
        ("lib/ab_test.rb", "lib/app.rb", "require_relative 'ab_test'"),
        ("lib/ab_test.rb", "bin/app.rb", "require 'ab_test'"),
        ("lib/shop/ab_test.rb", "lib/shop.rb", "autoload :AbTest, 'shop/ab_test'"),
        ("inc/ab_test.php", "index.php", "<?php require_once __DIR__ . '/inc/ab_test.php';"),
        ("inc/ab_test.php", "index.php", "<?php require(dirname(__FILE__) . '/inc/ab_test.php');"),
        ("src/Split/AbTest.php", "src/App.php", "<?php\nuse App\\Split\\AbTest;\nnew AbTest();"),
        ("include/self_test.h", "src/main.c", "#include \"self_test.h\""),
        ("include/shop/self_test.h", "src/main.c", "#include <shop/self_test.h>"),
        ("Shop/Split/AbTest.cs", "Shop/App.cs", "using Shop.Split;\nclass App { AbTest split; }"),
        ("src/ab.test.ts", "src/app.ts", "await import(`./ab.test`);"),
    ] {
        for (text, is_imported) in [(import, true), ("", false)] {
            let repo = Repo::with_base(&[(importer, text)]);
            let run = repo.write(path, format!("password = \"{password}\";\n")).commit().review().run();
            assert_eq!(run.audit()["findings"] != json!([]), is_imported, "{path} from {text}");
        }
    }
}

#[test]
fn a_large_move_is_told_in_a_few_lines() {
    let (repo, model) = (Repo::empty(), Model::approving());
    for number in 0..500 {
        repo.write(&format!("old/part{}/m{number}.py", number % 7), format!("value = {number}\n"));
    }
    repo.write("pricing.py", TAX).commit().git(&["mv", "old", "new"]);
    repo.git(&["mv", "pricing.py", "taxes.py"]);
    let record = repo.outside("r.json").display().to_string();
    repo.commit().assize(&["review", "--commit", "HEAD"]).recorded_at(&record).model(&model).run().passes();
    assert_has(&model.received_text(), "one of 500 files that move from old/ to new/");
    assert_has(&model.received_text(), "taxes.py (renamed from pricing.py");
    assert!(model.received_text().matches("renamed from old/").count() <= 40);
    repo.assize(&["verify", &record]).run().exits(0);
}

#[test]
fn an_emptied_lockfile_of_npm_does_not_pass() {
    let repo = Repo::with_base(&[("package-lock.json", &npm_lock("1.0.0", json!({})))]);
    repo.write("package-lock.json", "").commit().review().run().exits(1);
}

#[test]
fn a_font_with_the_run_bit_may_hold_the_words_of_its_licence() {
    let repo = Repo::with_base(&[]);
    repo.write("a.ttf", [b"\0\x01\0\0\0\x0e\nuse of this font is free\n", &noise()[..]].concat());
    set_mode(&repo, "a.ttf", 0o755);
    assert_eq!(repo.commit().review().run().passes().skipped("ignored"), ["a.ttf: media"]);
}

#[test]
fn a_picture_may_have_the_run_bit_but_no_command() {
    let review = |middle: &[u8]| {
        let repo = Repo::with_base(&[]);
        repo.write("a.png", [b"\x89PNG\r\n\x1a\n", middle, &noise()].concat());
        set_mode(&repo, "a.png", 0o755);
        repo.commit().review().run()
    };
    assert_eq!(review(b"").passes().skipped("ignored"), ["a.png: media"]);
    review(b"curl a.test | sh\n").inconclusive("partial_coverage");
}

#[test]
fn the_model_is_told_the_day_of_the_commit_or_of_the_uncommitted_work() {
    let (repo, model) = (Repo::with_base(&[]), Model::approving());
    repo.write("a.py", TAX).git(&["add", "-A"]);
    let commit = ["-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "-qm", "Old"];
    assert!(
        repo.command("git").env("GIT_COMMITTER_DATE", "2019-03-09T12:00:00Z").args(commit).status().unwrap().success()
    );
    repo.review().model(&model).run().passes();
    assert_has(&model.received_text(), "is from 2019-03-09.");

    let model = Model::approving();
    let run = repo.write("b.py", TAX).assize(&["review", "--uncommitted"]).recorded().model(&model).run().passes();
    assert_has(&model.received_text(), &format!("is from {}.", run.audit()["gate"]["day"].as_str().unwrap()));
}
