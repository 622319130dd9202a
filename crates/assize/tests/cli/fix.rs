//! `assize fix`.

use serde_json::json;

use crate::support::*;

#[test]
fn fixes_apply_whatever_the_files_name_and_line_ends_and_after_lines_moved() {
    let fix = |file: &str, quote: &str, fix: &str| json!({"file": file, "severity": "warning", "message": fix, "quote": quote, "fix": fix});
    let repo = Repo::with_change("");
    let secret = format!("KEY = '{}'\n", token());
    repo.write("ação final.py", "\u{feff}a = 1\r\nb = 2\r\nc = 3")
        .write("near.py", format!("{secret}x = 1\ny = 2\nz = 3\n"))
        .write("old.py", "k = 1\n")
        .commit();
    let issues = [
        fix("ação final.py", "a = 1", "a = 10"),
        fix("ação final.py", "c = 3", "c = 30\nd = 4"),
        fix("near.py", "y = 2", "y = 20"),
        fix("old.py", "k = 1", "k = 2"),
    ];
    let audit = repo.write_outside(
        "saved.json",
        repo.review().model(&Model::replying([Reply::issues(&issues)])).run().audit().to_string(),
    );
    repo.write("near.py", format!("# moved\n{secret}x = 1\ny = 2\nz = 3\n")).write("old.py", "rewritten = 1\n");

    let run = repo.assize(&["fix", &audit]).run().exits(0);
    assert_has(&run.stderr, "old.py:1");
    assert_lacks(&run.stdout, &token());
    repo.git(&["apply", &repo.write_outside("fixes.patch", &run.stdout)]);
    let read = |path| std::fs::read_to_string(repo.path(path)).unwrap();
    assert_eq!(read("ação final.py"), "\u{feff}a = 10\r\nb = 2\r\nc = 30\r\nd = 4");
    assert_has(&read("near.py"), "y = 20\n");
}

#[test]
fn a_fix_undoes_no_later_edit_in_any_of_its_lines() {
    let code: String = (1..=12).map(|number| format!("a{number} = {number} / 0\n")).collect();
    let found = json!({"file": "long.py", "severity": "error", "message": "Zero", "quote": code, "fix": code.replace("/ 0", "/ 2")});
    let edits = [
        code.replace("a11 =", "mine ="),
        code.replace("a11 =", "# mine\na11 ="),
        code.replace("12 / 0", "12 / 0 # mine"),
    ];
    for edited in edits {
        let repo = Repo::with_base(&[]);
        repo.write("long.py", &code)
            .commit()
            .review_again(&Model::finding(std::slice::from_ref(&found), None))
            .run()
            .blocks();
        let fix = |record: &str| repo.assize(&["fix", record]).run().exits(0);
        assert_has(&fix(&repo.last_record()).stdout, "+a12 = 12 / 2");

        // A record from before `fix_replaces` has only the first lines to go by.
        let record = std::fs::read_to_string(repo.last_record()).unwrap();
        let older = repo.write_outside("older.json", record.replace("fix_replaces", "unknown"));
        repo.write("long.py", edited);
        for record in [repo.last_record(), older] {
            let run = fix(&record);
            assert!(run.stdout.is_empty() && run.stderr.contains("long.py:1"), "{}", run.everything());
        }
        repo.commit().review_again(&Model::approving()).run();
        assert_eq!(fix(&repo.last_record()).stdout, "");
    }
}

#[test]
fn a_fix_goes_to_its_own_function_and_to_no_copy() {
    let function = |name: &str, result: &str| format!("def {name}(user):\n    return {result}\n\n");
    let repo = Repo::with_base(&[]);
    let found = json!({"file": "a.py", "line": 3, "severity": "error", "message": "Never", "quote": "return False", "fix": "return True"});
    let login = "password = 'test'\n";
    repo.write("a.py", [login, &function("can_read", "False"), &function("can_delete", "True")].concat()).commit();
    repo.review_again(&Model::finding(&[found], None)).run().blocks();
    let patch_for = |functions: &[String]| {
        repo.write("a.py", functions.concat()).assize(&["fix", &repo.last_record()]).run().exits(0).stdout
    };
    assert_eq!(patch_for(&[login.into(), function("can_read", "user.active"), function("can_delete", "False")]), "");
    let moved = patch_for(&[function("is_admin", "False"), login.into(), function("can_read", "False")]);
    assert_has(&moved, " def can_read(user):\n-    return False\n+    return True\n");
}

/// Saves the record of a review with one proved finding for each of `tests`. Only the first finding has a fix.
fn record_with_tests(repo: &Repo, tests: &[(&str, &str)]) -> String {
    let mut found = issue("error", "Wrong");
    found["fix"] = json!("    subtotal = sum(prices)");
    let mut audit = repo.review().model(&Model::finding(&[found], None)).run().blocks().audit();
    let mut finding = audit["findings"].as_array_mut().unwrap().remove(0);
    for (number, (path, content)) in tests.iter().enumerate() {
        finding["fingerprint"] = json!(number.to_string());
        audit["findings"].as_array_mut().unwrap().push(finding.clone());
        finding["fix"] = json!(null);
        let proof = json!({"status": "proved", "test": {"path": path, "content": content}, "command": [], "runs": []});
        audit["details"][number.to_string()] = json!({"proof": proof});
    }
    repo.write_outside("saved.json", audit.to_string())
}

#[test]
fn tests_are_added_when_asked_for_even_if_they_share_a_path() {
    let repo = Repo::with_change("");
    let go_test = |name: &str, body: &str| format!("package a\n\nfunc {name}(t *testing.T) {{ {body} }}\n");
    let (one, two, again) = (go_test("TestOne", ""), go_test("TestTwo", ""), go_test("TestOne", "t.Fail()"));
    let tests = [
        ("tests/test_proof.py", "assert 1\n"),
        ("tests/test_proof.py", "assert 1\n"),
        ("tests/test_proof.py", "assert 2"),
        ("new-folder/ação.test.ts", "--- a\r\n+++ b\r\n"),
        ("a/proof_test.go", &one),
        ("a/proof_test.go", &two),
        ("a/other_test.go", &again),
    ];
    let record = record_with_tests(&repo, &tests);
    let plain = repo.assize(&["fix", &record]).run().exits(0);
    assert_has(&plain.stderr, "--with-tests");
    assert_lacks(&plain.stdout, "test_proof");

    let run = repo.assize(&["fix", "--with-tests", &record]).run().exits(0);
    assert_has(&run.stderr, "a/other_test.go: it clashes");
    repo.git(&["apply", &repo.write_outside("fixes.patch", &run.stdout)]);
    let read = |path| std::fs::read_to_string(repo.path(path)).unwrap();
    assert_has(&read(CHANGED_FILE), "sum(prices)");
    assert_eq!([read("tests/test_proof.py"), read("tests/test_proof_2.py")], ["assert 1\n", "assert 2"]);
    assert_eq!([read(tests[3].0), read("a/proof_2_test.go")], [tests[3].1, &two]);
    assert_eq!(repo.git(&["status", "--porcelain", "-uall"]).lines().count(), 6);
    assert_eq!(repo.assize(&["fix", "--with-tests", &record]).run().exits(0).stdout, "");
}

#[test]
fn a_test_replaces_nothing_and_stays_in_the_repository() {
    let repo = Repo::with_change("");
    let paths = [
        "tests/test_cart.py",
        "tests/test_cart.py/a.py",
        "tests",
        "link/a.py",
        "../a.py",
        "/a.py",
        ".git/hooks/pre-commit",
        "GIT~1/config",
        ".github/workflows/a.yml",
        "a\n+++ b/c.py",
        "",
    ];
    let secret = format!("KEY = '{}'\n", token());
    let mut tests = paths.map(|path| (path, "assert 1\n")).to_vec();
    tests.extend([("secret.py", secret.as_str()), ("escape.py", "\x1b[2J\n"), ("empty.py", "")]);
    let record = record_with_tests(&repo, &tests);
    std::os::unix::fs::symlink(repo.outside("home"), repo.path("link")).unwrap();

    let run = repo.assize(&["fix", "--with-tests", &record]).run().exits(0);
    assert_eq!(run.stderr.matches("left out the test").count(), tests.len(), "{}", run.stderr);
    assert_eq!(run.stdout, repo.assize(&["fix", &record]).run().stdout);
}
