//! Tests of finding the base of a change.

use assize_git::{ChangeSpec, checkout};

use crate::sandbox::{Sandbox, since};

/// `work` is a clone of the bare `origin.git`, whose branches `develop` and `release` each add a file to `main`.
/// The sandbox's own repository is a colleague's, who pushes there.
fn cloned() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("printf 'work\\n*.git\\nother\\n' > .git/info/exclude
        for name in develop release; do git checkout -qb $name main; echo 1 > $name.py; save $name; done
        git checkout -q main; git clone -q --bare . origin.git; git clone -q origin.git work
        git remote add origin origin.git");
    sandbox
}

const MAIN_MOVES_ON: &str = "echo 1 > theirs; save theirs; git push -q origin main; cd work; git fetch -q";
const TWO_COMMITS: &str = "echo 1 > a; save a; echo 1 > b; save b";

fn auto(sandbox: &Sandbox, dir: &str) -> String {
    sandbox.changes(dir, &ChangeSpec::Auto).join(" ")
}

#[test]
fn a_trunk_is_found_or_the_review_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("git checkout -qb topic; {TWO_COMMITS}; git branch -m main develop"));
    assert_eq!(auto(&sandbox, ""), "a=1 b=1");
    sandbox.sh("git branch -m develop live");
    assert_eq!(auto(&sandbox, ""), "a=1 b=1");
    for script in ["git reflog expire --expire=all --all", "git checkout -q --detach", "echo 1 > c"] {
        sandbox.sh(script);
        assert!(sandbox.error_of("", &ChangeSpec::Auto).contains("--base REF"), "{script}");
    }
    sandbox.sh("git config init.defaultBranch live");
    assert_eq!(auto(&sandbox, ""), "a=1 b=1 c=1");
}

#[test]
fn the_first_branch_is_a_trunk_under_any_name() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("echo '*.git' > .git/info/exclude; git branch -m live; {TWO_COMMITS}"));
    assert_eq!(auto(&sandbox, ""), "b=1");
    sandbox.sh(
        "git init -q --bare origin.git; git remote add origin origin.git; git push -q origin live~2:refs/heads/live",
    );
    assert_eq!(auto(&sandbox, ""), "a=1 b=1");
    sandbox.sh("git remote remove origin; git checkout -qb topic; git branch -D live");
    assert!(sandbox.error_of("", &ChangeSpec::Auto).contains("no default branch"));
}

#[test]
fn the_branch_that_was_cloned_is_not_taken_for_the_default() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!(
        "git checkout -qb topic; {TWO_COMMITS}; git clone -q . whole; git clone -q --bare . bare.git
        git clone -q --single-branch . single; git clone -q --single-branch bare.git of-bare
        git clone -q -o company -b topic . renamed"
    ));
    assert_eq!(auto(&sandbox, "whole"), "a=1 b=1");
    assert_eq!(auto(&sandbox, "renamed"), "a=1 b=1");
    for clone in ["single", "of-bare"] {
        assert!(sandbox.error_of(clone, &ChangeSpec::Auto).contains("no default branch"), "{clone}");
    }
}

#[test]
fn a_branch_is_compared_with_what_it_started_from() {
    for start in ["--track origin/release", "--no-track origin/develop"] {
        let sandbox = cloned();
        sandbox.sh(&format!("cd work; git checkout -qb topic {start}; {TWO_COMMITS}"));
        assert_eq!(auto(&sandbox, "work"), "a=1 b=1", "{start}");
        sandbox.sh("cd work; git push -qu origin topic");
        assert_eq!(auto(&sandbox, "work"), "a=1 b=1", "{start}, pushed");
    }
    let sandbox = cloned();
    sandbox.sh(&format!(
        "cd work; git checkout -q release; git checkout -qb topic; {TWO_COMMITS}; git branch -u origin/release"
    ));
    assert_eq!(auto(&sandbox, "work"), "a=1 b=1");
}

#[test]
fn an_earlier_branch_of_the_author_or_of_a_contributor_is_no_base() {
    for start in [
        "git push -q origin first; git checkout -qb topic origin/first",
        "git checkout -qb topic --track first",
        "git branch -m develop; git branch -dr origin/develop; git checkout -qb topic",
        "git remote add ada .; git fetch -q ada; git checkout -qb topic ada/first",
    ] {
        let sandbox = cloned();
        sandbox.sh(&format!("cd work; git checkout -qb first; echo 1 > a; save a; {start}; echo 1 > b; save b"));
        assert_eq!(auto(&sandbox, "work"), "a=1 b=1", "{start}");
    }
}

#[test]
fn a_branch_with_a_configuration_of_its_own_is_no_base() {
    let sandbox = cloned();
    let configure = |branch: &str| {
        sandbox.sh(&format!(
            "git checkout -q {branch}; mkdir .assize; echo {branch} > .assize/config.yml; save configure
            git push -q origin {branch}; cd work; git pull -q --rebase"
        ));
    };
    sandbox.sh("cd work; git checkout -qb topic origin/release; echo 1 > a; save a");
    configure("main");
    assert_eq!(auto(&sandbox, "work"), "a=1");
    configure("release");
    assert_eq!(auto(&sandbox, "work"), ".assize/config.yml=release a=1 release.py=1");
}

#[test]
fn a_merge_is_compared_with_the_branch_that_it_goes_into() {
    for (script, expected) in [
        ("git checkout -q --detach origin/main; merge origin/develop", "develop.py=1"),
        (
            "git checkout -q --detach; merge origin/develop; git update-ref refs/remotes/origin/main main",
            "develop.py=1",
        ),
        ("git checkout -q --detach origin/develop; merge origin/main", "theirs=1"),
        ("git pull -q; merge origin/develop; echo 1 > a; save a", "a=1 develop.py=1"),
    ] {
        let sandbox = cloned();
        sandbox.sh(&format!("merge() {{ git merge -q --no-ff --no-edit $1; }}; {MAIN_MOVES_ON}; {script}"));
        assert_eq!(auto(&sandbox, "work"), expected, "{script}");
    }
}

#[test]
fn a_pushed_copy_is_never_the_base() {
    for (start, target) in [("main", "topic"), ("main", "ada/topic"), ("origin/release", "release")] {
        let sandbox = cloned();
        sandbox.sh(&format!(
            "cd work; git checkout -qb topic {start}; {TWO_COMMITS}; git push -qu origin topic:{target}
            echo 1 > c; save c"
        ));
        assert!(auto(&sandbox, "work").starts_with("a=1 b=1 c=1"), "{target}");
    }
}

#[test]
fn a_stale_base_gives_way_to_its_remote_copy() {
    let sandbox = cloned();
    sandbox.sh(&format!("{MAIN_MOVES_ON}; git checkout -qb topic origin/main"));
    assert!(sandbox.changes("work", &ChangeSpec::Uncommitted { base: Some("main".into()) }).is_empty());
    let incoming = ChangeSpec::Range { base: "main".into(), head: Some("origin/main".into()) };
    assert_eq!(sandbox.changes("work", &incoming), ["theirs=1"]);

    sandbox.sh(&format!("cd work; {TWO_COMMITS}"));
    assert_eq!(sandbox.changes("work", &since("main")), ["a=1", "b=1"]);
    assert_eq!(sandbox.changes("work", &since("refs/heads/main")), ["a=1", "b=1", "theirs=1"]);

    // A fork is behind the project, and a contributor's `main` holds a part of the work.
    sandbox.sh(
        "cd work; git update-ref refs/remotes/upstream/main origin/main; git update-ref refs/remotes/origin/main main
        git update-ref refs/remotes/ada/main topic~",
    );
    assert_eq!(auto(&sandbox, "work"), "a=1 b=1");
}

#[test]
fn a_push_has_its_own_commits_only() {
    let push = |branch: &str| ChangeSpec::Push { branch: branch.into(), before: "before".into(), head: "HEAD".into() };
    for update in ["rebase -q", "merge -q --no-edit"] {
        let sandbox = cloned();
        sandbox.sh("cd work; git checkout -qb topic; echo 1 > a; save a; git tag before; echo 1 > b; save b");
        sandbox.sh(MAIN_MOVES_ON);
        assert_eq!(sandbox.changes("work", &push("topic")), ["b=1"]);
        sandbox.sh(&format!("cd work; git {update} origin/main"));
        assert_eq!(sandbox.changes("work", &push("topic")), ["a=1", "b=1"], "{update}");
        // To another remote's `main`, all of it is new.
        assert!(sandbox.changes("work", &push("main")).contains(&"theirs=1".to_owned()));
    }
}

#[test]
fn a_push_after_a_rebase_leaves_out_the_branch_that_it_started_from() {
    let sandbox = cloned();
    sandbox.sh("cd work; git checkout -qb topic origin/release; echo 1 > a; save a; git push -qu origin topic");
    sandbox.sh("git checkout -q release; echo 1 > theirs; save theirs; git push -q origin release
        cd work; git pull -q --rebase origin release");
    let push = ChangeSpec::Push { branch: "topic".into(), before: "origin/topic".into(), head: "HEAD".into() };
    assert_eq!(sandbox.changes("work", &push), ["a=1"]);
}

#[test]
fn an_agents_work_is_what_it_made_even_after_a_rebase_and_a_push() {
    let sandbox = cloned();
    let work = sandbox.path("work");
    let (start, moves) = (checkout::current_commit(&work, None), checkout::reflog_len(&work, None).unwrap());
    sandbox.sh("cd work; echo 1 > a; save a");
    sandbox.sh(&format!("{MAIN_MOVES_ON}; git pull -q --rebase; git push -q"));
    let made = checkout::commits_made_after(moves, &work, None).unwrap();
    let base = sandbox.open("work").base_of_work(None, &made, start).unwrap().unwrap();
    assert_eq!(sandbox.changes("work", &since(&base.to_string())), ["a=1"]);
}

#[test]
fn a_shallow_merge_base_counts_only_if_no_later_one_can_be_hidden() {
    let sandbox = Sandbox::new();
    sandbox.sh("git branch slow; echo 1 > check; save check; git branch topic
        for n in 1 2 3 4 5 6; do echo $n > news; save news; done; git branch recent
        git checkout -q slow; echo 1 > slow; save slow; git checkout -q main; git merge -q --no-edit slow
        git checkout -q topic; git rm -q check; save remove
        git checkout -q recent; echo 1 > a; save a
        git clone -q --no-local --depth 4 --no-single-branch . shallow");
    let branch = |name: &str| ChangeSpec::Range { base: "origin/main".into(), head: Some(format!("origin/{name}")) };
    assert!(sandbox.error_of("shallow", &branch("topic")).contains("git fetch --unshallow"));
    assert_eq!(sandbox.changes("shallow", &branch("recent")), ["a=1"]);

    let remote = assize_git::Remote { url: "origin", header: None, refs: &[] };
    let ids = sandbox.sh("git rev-parse main topic");
    let (base, head) = ids.trim().split_once('\n').unwrap();
    sandbox.open("shallow").fetch_range(base, head, remote).unwrap();
    assert_eq!(sandbox.changes("shallow", &branch("topic")), ["-check"]);
}

#[test]
fn a_shallow_clone_has_to_hold_every_commit_of_the_change() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!(
        "git checkout -qb topic; {TWO_COMMITS}; git checkout -q main; echo 1 > theirs; save theirs
        git checkout -q topic; git merge -q --no-edit main; git clone -q --no-local --depth 2 --no-single-branch . shallow"
    ));
    assert!(sandbox.error_of("shallow", &since("origin/main")).contains("is missing in this shallow clone"));

    sandbox.sh("git checkout -q main; git merge -q --no-ff --no-edit topic
        git clone -q --no-local --depth 2 . merged; git clone -q --no-local --depth 9 . deep");
    let merge = ChangeSpec::Commit("HEAD".into());
    assert!(sandbox.error_of("merged", &merge).contains("is missing in this shallow clone"));
    assert!(sandbox.changes("deep", &merge).contains(&"a=1".to_owned()));
}
