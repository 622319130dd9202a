//! Tests of reading and exporting objects.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::time::Instant;

use assize_git::{ChangeSpec, GitError, ObjectId, Repository, path_on_disk};

use crate::sandbox::{Sandbox, last_commit};

#[test]
fn a_partial_clone_fetches_once_and_blobs_come_in_order() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir d; for n in $(seq 100 299); do echo $n > d/$n; done; save many
        git config uploadpack.allowFilter true; git clone -q --no-local --bare --filter=blob:none . partial");
    let mut repository = sandbox.open("partial");
    let change = repository.change(&last_commit()).unwrap();
    let ids: Vec<_> = repository.files(change.new_tree, "d").unwrap().iter().map(|file| file.entry.id).collect();
    let read_all = || {
        let mut blobs = Vec::new();
        repository.for_each_blob(&ids, 9, |at, blob| blobs.push((at, blob.unwrap()))).unwrap();
        assert_eq!(blobs, (0..200).map(|at| (at, format!("{}\n", at + 100).into_bytes())).collect::<Vec<_>>());
    };
    read_all();
    std::thread::scope(|scope| {
        scope.spawn(read_all);
        read_all();
    });
    assert_eq!(sandbox.sh("ls partial/objects/pack/*.pack").lines().count(), 2);
}

#[test]
fn large_missing_and_damaged_objects_are_errors() {
    let sandbox = Sandbox::new();
    sandbox.sh("seq 90000 > big; mkdir d; echo 1 > d/f; save big");
    let mut repository = sandbox.open("");
    let head = repository.change(&last_commit()).unwrap().head.unwrap();
    let [big, small] = ["big", "app.py"].map(|path| repository.entry(head, path).unwrap().unwrap().id);
    assert!(matches!(repository.blob(big, 9), Err(GitError::TooLarge { limit: 9, .. })));
    let mut read = Vec::new();
    let ids = [big, ObjectId::from_hex("1".repeat(40)).unwrap(), small];
    repository.for_each_blob(&ids, 9, |_, blob| read.push(blob.ok())).unwrap();
    assert_eq!(read, [None, None, Some(b"one\n".to_vec())]);
    for absent in ["none", "d", "app.py/below", ""] {
        assert_eq!(repository.entry(head, absent).unwrap(), None);
    }
    sandbox.sh("stored() { git rev-parse HEAD:$1 | sed 's|..|.git/objects/&/|'; }
        rm -f $(stored d); big=$(stored big); head -c 9000 $big > cut; mv -f cut $big");
    assert!(repository.entry(head, "d/f").is_err());
    assert!(repository.for_each_blob(&[big, small], u64::MAX, |_, _| panic!("a short blob")).is_err());
    assert_eq!(repository.blob(small, 9).unwrap(), b"one\n");
}

#[test]
fn a_deadline_ends_a_stalled_git() {
    let sandbox = Sandbox::new();
    sandbox.sh("rm .git/config; mkfifo .git/config");
    assert!(matches!(Repository::discover(&sandbox.path(""), Some(Instant::now())), Err(GitError::TimedOut)));
}

#[test]
fn odd_names_stay_apart() {
    let sandbox = Sandbox::new();
    sandbox.sh(r#"for name in 'a\377' 'a\357\277\275ff' 'a\nb'; do
        git update-index --add --cacheinfo 100644 $(git rev-parse HEAD:app.py) "$(printf "$name")"; done"#);
    let changes = sandbox.changes("", &ChangeSpec::Staged);
    let names: Vec<_> = changes.iter().map(|change| path_on_disk(change.trim_end_matches("=one"))).collect();
    let names: Vec<_> = names.iter().map(|name| name.as_os_str().as_bytes()).collect();
    assert_eq!(names, [&b"a\nb"[..], b"a\xef\xbf\xbdff", b"a\xff"]);
}

#[test]
fn export_writes_raw_files_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo '* export-ignore eol=crlf' > .gitattributes; ln -s app.py link; mkdir d; echo 1 > d/f; save more");
    let mut repository = sandbox.open("");
    let tree = repository.change(&last_commit()).unwrap().new_tree;
    repository.export(tree, None, &sandbox.path("all")).unwrap();
    repository.export(tree, Some(&["d", "d/f", "link", "none"]), &sandbox.path("some")).unwrap();
    assert_eq!(
        sandbox.sh("find all some ! -type d | LC_ALL=C sort"),
        "all/.gitattributes\nall/app.py\nall/d/f\nsome/d/f\n"
    );
    assert_eq!(fs::read(sandbox.path("all/app.py")).unwrap(), b"one\n");
    for name in ["..", ".GIT"] {
        let bad = sandbox.sh(&format!(r"printf '040000 tree {tree}\t{name}\n' | git mktree"));
        let refused = repository.export(ObjectId::from_hex(bad.trim()).unwrap(), None, &sandbox.path("bad"));
        assert!(matches!(refused, Err(GitError::UnsafePath(_))));
    }
}

#[test]
fn the_user_comes_from_the_settings() {
    let sandbox = Sandbox::new();
    sandbox.sh("git config user.name 'Ana B'; git config user.email ana@example.com");
    assert_eq!(sandbox.open("").user().unwrap(), "Ana B <ana@example.com>");
}
