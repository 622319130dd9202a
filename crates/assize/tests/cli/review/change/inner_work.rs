//! Work inside a submodule or a nested repository.

use crate::support::*;

fn uncommitted(repo: &Repo) -> Invocation {
    repo.assize(&["review", "--uncommitted"]).recorded()
}

#[track_caller]
fn names(repo: &Repo, path: &str) -> Run {
    let run = uncommitted(repo).run().inconclusive("partial_coverage");
    assert_eq!(run.skipped("unreviewed"), [format!("{path}: inner_work")]);
    run
}

#[test]
fn edits_new_files_and_new_commits_in_a_submodule_are_unreviewed() {
    let repo = Repo::with_submodule("");
    assert_has(&uncommitted(&repo).run().passes().stdout, "empty");
    for path in ["libs/core/rates.py", "libs/core/new.py"] {
        assert_has(&names(repo.write(path, "RATE = 2\n"), "libs/core").stdout, "assize -C PATH review");
        repo.assize(&["review"]).recorded_at(&repo.last_record()).run().exits(1);
        repo.assize(&["verify", &repo.last_record()]).run().exits(0);
        repo.git(&["-C", "libs/core", "add", "-A"]);
        repo.git(&["-C", "libs/core", "commit", "-qm", "Work"]);
        names(&repo, "libs/core");
    }
    repo.git(&["-C", "libs/core", "push", "-q", "origin", "HEAD:refs/heads/next"]);
    uncommitted(&repo).run().passes();
}

#[test]
fn a_nested_repository_is_unreviewed_but_a_linked_work_tree_is_not() {
    let repo = Repo::with_base(&[]);
    repo.git(&["worktree", "add", "-q", "trees/other"]);
    uncommitted(repo.write("trees/other/a.py", "a = 1\n")).run().passes();
    repo.write("inner/a.py", "a = 1\n").git(&["init", "-q", "inner"]);
    names(&repo, "inner");
}

#[test]
fn an_ignored_submodule_holds_nothing_back() {
    let repo = Repo::with_submodule("ignore: [libs/core]\n");
    let run = uncommitted(repo.write("libs/core/rates.py", "RATE = 2\n")).run().passes();
    assert_eq!(run.skipped("ignored"), ["libs/core: ignore"]);
}
