//! Tests of reading staged and uncommitted work.

use std::process::Command;

use assize_git::{ChangeSpec, Repository};

use crate::sandbox::{Sandbox, UNCOMMITTED};

#[test]
fn leaves_no_trace_whatever_the_settings() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo 1 > assumed; echo 1 > skipped; echo gone > gone; echo log > .gitignore; save more
        git config core.splitIndex true; echo staged > staged; git add staged
        git update-index --assume-unchanged assumed gone; git update-index --skip-worktree skipped
        echo 2 > assumed; echo 2 > skipped; rm gone; echo two > app.py; echo new > new; echo x > log
        mkdir -p .git/hooks; printf '#!/bin/sh\ntouch ran\n' > .git/hooks/post-index-change
        chmod +x .git/hooks/post-index-change; git config core.fsmonitor .git/hooks/post-index-change");
    let before = sandbox.snapshot();
    assert_eq!(sandbox.changes("", &ChangeSpec::Staged), ["staged=staged"]);
    let expected = ["app.py=two", "assumed=2", "-gone", "new=new", "skipped=2", "staged=staged"];
    assert_eq!(sandbox.changes("", &UNCOMMITTED), expected);
    assert!(before == sandbox.snapshot());
}

#[test]
fn only_the_attributes_of_the_base_count() {
    let sandbox = Sandbox::new();
    sandbox
        .sh(r"echo '*.txt eol=crlf' > .gitattributes; printf 'a\r\n' > a.txt; save text; touch -t 200101010000 a.txt");
    assert!(sandbox.changes("", &UNCOMMITTED).is_empty());
    if sandbox.git_has(41) {
        sandbox.sh("git config filter.hide.clean true; echo '$Id: code $' > app.py
            echo '*.py ident filter=hide -diff' >> .gitattributes");
        assert_eq!(sandbox.changes("", &UNCOMMITTED)[1], "app.py=$Id: code $");
    }
}

#[test]
fn a_sparse_checkout_deletes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir in out; echo 1 > in/a; echo 1 > out/b; save folders
        git sparse-checkout set --cone --sparse-index in; echo 2 > in/a; mkdir other; echo 3 > other/c");
    assert_eq!(sandbox.changes("", &UNCOMMITTED), ["in/a=2", "other/c=3"]);
}

#[test]
fn files_folders_and_links_may_trade_places() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir d e; echo d > d/f; echo e > e/f; save folders; rm -r d e app.py; ln -s app.py d; echo x > e
        mkdir app.py; echo y > app.py/f; git init -q nested; echo z > planned; git add -N planned");
    let expected = ["-app.py", "app.py/f=y", "d=app.py", "-d/f", "e=x", "-e/f", "-nested", "planned=z"];
    assert_eq!(sandbox.changes("", &UNCOMMITTED), expected);
}

#[test]
fn a_conflict_cannot_be_staged_but_is_read_from_disk() {
    let sandbox = Sandbox::new();
    sandbox.sh("git branch b; echo a > app.py; save a; git checkout -q b; echo b > app.py; save b
        git merge main || echo mended > app.py");
    assert!(sandbox.error_of("", &ChangeSpec::Staged).contains("\"app.py\" has an unresolved merge conflict"));
    assert_eq!(sandbox.changes("", &UNCOMMITTED), ["app.py=mended"]);
}

/// Runs itself again with the environment that git gives a hook.
#[test]
fn a_hook_sees_the_index_that_git_names() {
    if std::env::var_os("ASSIZE_TEST_IN_HOOK").is_some() {
        let change = Repository::discover(".".as_ref(), None).unwrap().change(&ChangeSpec::Staged).unwrap();
        assert_eq!(change.files.iter().map(|file| &file.path).collect::<Vec<_>>(), ["next"]);
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.sh("cp .git/index .git/next; echo 1 > next; GIT_INDEX_FILE=.git/next git add next");
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("a_hook_sees_the_index").current_dir(sandbox.path(""));
    command.envs([("ASSIZE_TEST_IN_HOOK", "1"), ("GIT_DIR", ".git"), ("GIT_INDEX_FILE", ".git/next")]);
    assert!(String::from_utf8(command.output().unwrap().stdout).unwrap().contains("ok. 1 passed"));
}
