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
