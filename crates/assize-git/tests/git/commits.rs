//! Tests of resolving ranges and commits to changes.

use assize_git::{ChangeKind, ChangeSpec, GitError, Repository};

use crate::sandbox::{Sandbox, UNCOMMITTED, last_commit, since};

#[test]
fn a_range_starts_at_the_merge_base_and_trusts_the_tip() {
    let sandbox = Sandbox::new();
    sandbox.sh("seq 50 > long; save long; git branch topic; echo x > later; save later; git tag -am v v1
        git checkout -q topic; git mv long moved; echo 51 >> moved; save move; git rm -q app.py; save remove
        git config diff.renames false; git config diff.renameLimit 1; git replace HEAD main");
    let mut repository = sandbox.open("");
    let change = repository.change(&since("v1")).unwrap();
    let names: Vec<_> = change.files.iter().map(|file| (&*file.path, file.renamed_from.as_deref())).collect();
    assert_eq!(names, [("app.py", None), ("moved", Some("long"))]);
    let ids = format!("{}\n{}\n", change.base.unwrap(), change.trusted.unwrap());
    assert_eq!(ids, sandbox.sh("git rev-parse main~ main"));
    assert_eq!(repository.messages(&change, 9).unwrap(), ["remove", "move"]);
    assert_eq!(repository.messages(&change, 1).unwrap(), ["remove"]);
}

#[test]
fn auto_takes_the_branch_and_the_disk_else_the_last_commit() {
    let sandbox = Sandbox::new();
    let chosen = |script| {
        sandbox.sh(script);
        let change = sandbox.open("").change(&ChangeSpec::Auto).unwrap();
        (change.kind, change.base_ref, change.files.len())
    };
    assert_eq!(chosen(":"), (ChangeKind::Commit, None, 1));
    assert_eq!(chosen("git checkout -qb topic; echo b > b; save b"), (ChangeKind::Range, Some("main".into()), 1));
    assert_eq!(chosen("echo c > c"), (ChangeKind::Uncommitted, Some("main".into()), 2));
    let remote = "cd .git; git update-ref refs/remotes/origin/dev topic; git update-ref refs/remotes/origin/main main
        git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev";
    assert_eq!(chosen(remote), (ChangeKind::Uncommitted, Some("origin/dev".into()), 1));
}

#[test]
fn bad_names_are_refused_with_a_way_out() {
    let sandbox = Sandbox::new();
    for name in ["nope", "--output=x", "", "main\nmain", "HEAD:app.py"] {
        assert!(sandbox.error_of("", &since(name)).contains("git fetch"), "{name}");
    }
    sandbox.sh("git update-ref refs/heads/-x HEAD; echo two > app.py; save two");
    assert_eq!(sandbox.changes("", &since("-x")), ["app.py=two"]);
    sandbox.sh("git checkout -q --orphan apart; save apart");
    assert!(sandbox.error_of("", &since("main")).contains("unrelated"));
    assert!(matches!(Repository::discover(&sandbox.path("none"), None), Err(GitError::NotARepository { .. })));
}

#[test]
fn a_shallow_boundary_is_not_a_root() {
    let sandbox = Sandbox::new();
    sandbox.sh("git checkout -qb topic; echo 2 > b; save b; echo 3 > b; save c
        git clone -q --no-local --depth 1 --no-single-branch . shallow");
    assert!(sandbox.error_of("shallow", &last_commit()).contains("git fetch --deepen"));
    assert!(sandbox.error_of("shallow", &since("origin/main")).contains("git fetch --unshallow"));
}

#[test]
fn other_layouts_work() {
    for (option, minor) in [("--object-format=sha256", 29), ("--ref-format=reftable", 45)] {
        let sandbox = Sandbox::empty();
        if !sandbox.git_has(minor) {
            continue;
        }
        sandbox.sh(&format!("git init -qb main {option}; echo 1 > a"));
        assert_eq!(sandbox.changes("", &ChangeSpec::Auto), ["a=1"]);
        assert!(sandbox.changes("", &ChangeSpec::Staged).is_empty());
        assert!(sandbox.error_of("", &last_commit()).contains("no commit yet"));
        sandbox
            .sh("save a; git clone -q --bare . bare; git worktree add -q linked; mkdir linked/sub; echo 2 > linked/a");
        assert_eq!(sandbox.changes("bare", &ChangeSpec::Auto), ["a=1"]);
        assert!(sandbox.error_of("bare", &UNCOMMITTED).contains("no work tree"));
        assert_eq!(sandbox.changes("linked/sub", &UNCOMMITTED), ["a=2"]);
    }
}

#[test]
fn renames_with_edits_are_found_among_any_number_of_files() {
    let sandbox = Sandbox::new();
    let write = |name: &str, number: usize, last_line: &str| {
        let content = format!("import os\nfirst_{number} = 'one'\nsecond_{number} = 'two'\n{last_line}\n");
        std::fs::write(sandbox.path(&format!("{name}_{number}.py")), content).unwrap();
    };
    (0..2002).for_each(|number| write("old", number, "a = 1"));
    sandbox.sh("save old; rm old_*");
    (1..2003).for_each(|number| write("new", number, "a = 2"));
    sandbox.sh("save new");
    let files = sandbox.open("").change(&last_commit()).unwrap().files;
    let (renamed, others): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.renamed_from.is_some());
    assert!(renamed.iter().all(|file| file.renamed_from == Some(file.path.replace("new", "old"))));
    assert_eq!(others.iter().map(|file| &file.path).collect::<Vec<_>>(), ["new_2002.py", "old_0.py"]);
}
