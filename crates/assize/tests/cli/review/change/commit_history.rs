//! Credentials in the commits of a range, and merges in progress.

use crate::support::*;

fn leak() -> String {
    format!("KEY = '{}'\n", token())
}

#[test]
fn a_key_that_a_later_commit_removes_is_named_with_its_commit_and_keeps_its_fingerprint() {
    let repo = Repo::with_change("");
    let first = repo.write("key.py", leak()).commit().review().run().blocks().audit();
    let commit = repo.git(&["rev-parse", "--short=12", "HEAD"]);
    let run = repo.write("key.py", "KEY = None\n").commit().review().run().blocks();
    assert_has(&run.stdout, &format!("Commit {} added a credential", commit.trim()));
    assert_lacks(&run.everything(), &token());
    assert_eq!(run.audit()["findings"][0]["fingerprint"], first["findings"][0]["fingerprint"]);
}

#[test]
fn a_key_is_found_in_a_deleted_file_in_a_message_and_under_uncommitted_work() {
    let deleted = Repo::with_change("");
    deleted.write("key.py", leak()).commit().git(&["rm", "-q", "key.py"]);
    deleted.assize(&["review", "--base", "main", "--uncommitted"]).recorded().run().blocks();
    deleted.commit().review().run().blocks();

    let undone = Repo::with_base(&[("a.py", "a = 1\n")]);
    undone.write("a.py", leak()).commit().write("a.py", "a = 1\n").commit().assize(&["review"]).run().exits(3);

    let told = Repo::with_change("");
    told.git(&["commit", "-q", "--amend", "-m", &format!("Use {}", token())]);
    let run = told.review().run().blocks();
    assert_has(&run.stdout, "The message of commit");
    assert_lacks(&run.everything(), &token());
}

#[test]
fn a_key_that_only_a_merge_commit_holds_is_found() {
    let repo = Repo::with_change("");
    repo.git(&["switch", "-qc", "side", "main"]);
    repo.write("side.py", "a = 1\n").commit().git(&["switch", "-q", "topic"]);
    repo.git(&["merge", "-q", "--no-commit", "side"]);
    repo.write("side.py", leak()).commit().write("side.py", "a = 1\n").commit().review().run().blocks();
}

#[test]
fn a_key_that_the_base_had_or_that_is_still_there_is_not_reported_again() {
    let repo = Repo::with_base(&[("old.py", &leak())]);
    repo.git(&["mv", "old.py", "moved.py"]);
    repo.commit()
        .write("moved.py", leak() + "a = 1\n")
        .commit()
        .write("moved.py", "a = 1\n")
        .commit()
        .review()
        .run()
        .passes();

    let kept = Repo::with_change("");
    kept.write("key.py", leak()).commit().write("key.py", leak() + "a = 1\n").commit();
    assert_eq!(kept.review().run().blocks().audit()["findings"].as_array().unwrap().len(), 1);
}

#[test]
fn a_key_does_not_escape_through_a_folder_that_is_left_alone() {
    for config in ["ignore: [v/**]", "rules: [{rule: secret/*, path: v/**, severity: off}]"] {
        let repo = Repo::with_change(config);
        repo.write("v/a.py", leak()).commit().write("a.py", leak()).commit().write("a.py", "").commit();
        assert_eq!(repo.review().run().blocks().audit()["findings"][0]["file"], "a.py");
    }
}

/// `topic` and `main` have both edited the first line of `a.py`, and `main` has added a key to it.
fn in_conflict() -> Repo {
    let repo = Repo::with_base(&[("a.py", "a = 1\n\n\n\n")]);
    repo.write("a.py", "a = 2\n\n\n\n").commit().git(&["switch", "-q", "main"]);
    repo.write("a.py", format!("a = 3\n\n\n\n{}", leak()))
        .write("b.py", leak())
        .commit()
        .git(&["switch", "-q", "topic"]);
    assert!(
        !repo
            .command("git")
            .args(["-c", "user.name=a", "-c", "user.email=a@b", "merge", "-q", "main"])
            .output()
            .unwrap()
            .stdout
            .is_empty()
    );
    repo
}

#[test]
fn a_staged_merge_is_judged_by_what_it_adds_itself() {
    let repo = in_conflict();
    let staged = || {
        repo.git(&["add", "-A"]);
        repo.assize(&["review", "--staged"]).recorded().run()
    };
    assert_has(&staged().blocks().stdout, "conflict-marker");
    repo.write("a.py", format!("a = 5\n\n\n\n{}", leak()));
    assert_eq!(staged().passes().reviewed(), ["a.py"]);
    repo.write("c.py", leak());
    assert_eq!(staged().blocks().audit()["findings"][0]["file"], "c.py");
}

#[test]
fn the_record_of_a_merge_verifies_before_and_after_the_commit() {
    let (repo, model) = (in_conflict(), Model::approving());
    let record = repo.outside("merge.json").display().to_string();
    repo.write("a.py", "a = 5\n").git(&["add", "-A"]);
    repo.assize(&["review", "--staged"]).recorded_at(&record).model(&model).run().passes();
    repo.assize(&["verify", &record]).run().exits(0);
    repo.commit().assize(&["verify", &record]).run().exits(0);
}

/// A branch that adds a key, renames its file and takes the key out, with `main` checked out.
fn with_a_key_in_between() -> Repo {
    let repo = Repo::with_base(&[("a.py", "a = 1\n")]);
    repo.write("a.py", format!("a = 1\n{}", leak())).commit().git(&["mv", "a.py", "b.py"]);
    repo.commit().write("b.py", "a = 2\n").commit().git(&["switch", "-q", "main"]);
    repo
}

fn review_patch(repo: &Repo, patch: &str) -> Run {
    repo.assize(&["review", "--patch", "-"]).recorded().stdin(&format!("{patch}\n")).run()
}

#[test]
fn a_series_of_patches_is_scanned_as_its_commits_are() {
    let repo = with_a_key_in_between();
    let of_range = repo.review().args(&["--head", "topic"]).run().blocks().audit();
    let joined = |options: &[&str]| {
        let diff = |commit| repo.git(&[&["show", "--format=", commit], options].concat());
        ["topic~2", "topic~1", "topic"].map(diff).join("\n")
    };
    let mails = repo.git(&["format-patch", "--stdout", "main..topic"]);
    for series in [
        mails.replace('\n', "\r\n"),
        mails,
        repo.git(&["log", "-p", "main..topic"]),
        repo.git(&["log", "-p", "--reverse", "--stat", "-U0", "main..topic"]),
        joined(&[]),
        joined(&["--no-prefix"]),
        joined(&["--no-renames"]),
    ] {
        let run = review_patch(&repo, &series).blocks();
        assert_eq!(run.audit()["findings"][0]["fingerprint"], of_range["findings"][0]["fingerprint"], "{series}");
        assert_lacks(&run.everything(), &token());
        repo.assize(&["verify", &repo.write_outside("saved.json", run.audit().to_string())]).run().exits(0);
    }
}

#[test]
fn the_message_of_a_patch_is_scanned_and_a_sound_series_passes() {
    let repo = Repo::with_base(&[("a.py", &leak())]);
    repo.write("a.py", format!("{}a = 1\n", leak())).commit().write("a.py", "a = 2\n").commit();
    repo.git(&["switch", "-q", "main"]);
    let mails = || repo.git(&["format-patch", "--stdout", "main..topic"]);
    let audit = review_patch(&repo, &mails()).passes().audit();
    repo.assize(&["verify", &repo.write_outside("saved.json", audit.to_string())]).run().exits(0);

    repo.git(&["switch", "-q", "topic"]);
    repo.git(&["commit", "-q", "--amend", "-m", &format!("Configuração com {}", token())]);
    repo.git(&["switch", "-q", "main"]);
    let as_saved_by_a_mail_program =
        repo.git(&["format-patch", "--stdout", "-1", "topic~1"]).replacen("From ", &format!("X-Note: {} ", token()), 1);
    for series in
        [mails(), as_saved_by_a_mail_program, repo.git(&["log", "-p", "--oneline", "--reverse", "main..topic"])]
    {
        let run = review_patch(&repo, &series).blocks();
        assert_eq!(run.audit()["findings"][0]["file"], "COMMIT_EDITMSG");
        assert_lacks(&run.everything(), &token());
    }
}

#[test]
fn a_series_verifies_once_git_has_the_versions_in_between() {
    let author = Repo::with_base(&[("a.py", "a = 1\n")]);
    author.write("a.py", "a = 2\n").commit().write("a.py", "a = 3\n").commit();
    let mails = author.git(&["format-patch", "--stdout", "main..topic"]);
    let first_mail = author.git(&["format-patch", "--stdout", "-1", "topic~1"]);

    let repo = Repo::with_base(&[("a.py", "a = 1\n")]);
    let saved = |name, patch| repo.write_outside(name, review_patch(&repo, patch).passes().audit().to_string());
    let (of_one, of_both) = (saved("one.json", &first_mail), saved("both.json", &mails));
    repo.assize(&["verify", &of_one]).run().exits(0);
    assert_has(&repo.assize(&["verify", &of_both]).run().exits(1).stdout, "git am");
    repo.git(&["am", &repo.write_outside("series.mbox", format!("{mails}\n"))]);
    repo.assize(&["verify", &of_both]).run().exits(0);
}
