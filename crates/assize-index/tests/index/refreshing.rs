//! Tests of keeping an index up to date.

use std::fs::{self, File};

use assize_index::{Family, IndexError, MAX_FILE_BYTES, walk};

use crate::Project;

const FILES: [(&str, &str); 3] = [
    ("a.py", "def charge(invoice):\n    return invoice.total\n"),
    ("b.py", "def refund(invoice):\n    return -charge(invoice)\n"),
    ("c.py", "def archive(invoice):\n    pass\n"),
];

#[test]
fn a_refreshed_index_answers_as_a_fresh_one() {
    let project = Project::indexed(&FILES);
    assert_eq!(project.refresh("main").read, 0);
    project.write("a.py", "def charge(invoice, card):\n    card.pay(invoice)\n");
    project.write("d.py", "invoice = None\n");
    fs::remove_file(project.at("c.py")).unwrap();
    let refreshed = project.refresh("main");
    assert_eq!((refreshed.files, refreshed.read, refreshed.removed), (3, 2, 1));
    project.refresh("fresh");
    assert_eq!(project.search("charge invoice"), project.try_search("fresh", "charge invoice", None).unwrap());
    assert_eq!(project.try_refresh("main", "b.py", None).unwrap().removed, 2);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = Project::indexed(&[("a.txt", "apple")]);
    let modified = fs::metadata(project.at("a.txt")).unwrap().modified().unwrap();
    project.write("a.txt", "lemon");
    File::options().write(true).open(project.at("a.txt")).unwrap().set_modified(modified).unwrap();
    project.refresh("main");
    assert_eq!(project.paths("lemon"), ["a.txt"]);
}

#[test]
fn changed_and_vanished_files_are_reported_instead_of_quoted() {
    let project = Project::indexed(&FILES);
    project.write("a.py", "other\n");
    fs::remove_file(project.at("b.py")).unwrap();
    assert_eq!(project.paths("invoice"), ["c.py"]);
    assert_eq!(project.search("invoice").stale, ["a.py", "b.py"]);
}

#[test]
fn a_damaged_index_is_refused_and_rebuilt() {
    let project = Project::indexed(&FILES);
    let before = project.search("invoice");
    let stored = walk(project.cache.path(), &[".".into()]).unwrap();
    let file = &stored.iter().find(|file| file.path.ends_with("/index")).unwrap().location;
    let sound = fs::read(file).unwrap();
    for at in (0..sound.len()).step_by(7) {
        let mut flipped = sound.clone();
        flipped[at] ^= 1;
        for damaged in [&flipped[..], &sound[..at]] {
            fs::write(file, damaged).unwrap();
            assert!(matches!(project.try_search("main", "invoice", None), Err(IndexError::Unusable { .. })));
        }
    }
    assert_eq!(project.refresh("main").read, 3);
    assert_eq!(project.search("invoice"), before);
}

#[test]
fn refreshes_at_the_same_time_do_the_work_once() {
    let project = Project::new(&FILES);
    let read = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| project.refresh("main").read)).map(|thread| thread.join().unwrap())
    });
    assert_eq!(read.iter().sum::<usize>(), 3);
}

#[test]
fn a_failed_refresh_leaves_the_index() {
    let project = Project::indexed(&FILES);
    assert!(project.try_refresh("main", "absent", None).is_err());
    assert!(project.try_refresh("main", "a.py", project.at("no-model").to_str()).is_err());
    assert_eq!(project.paths("invoice").len(), 3);
}

#[test]
fn a_family_is_never_a_path_or_a_guess() {
    let project = Project::indexed(&FILES);
    for name in ["", "..", "../main", "a/b", "/tmp", "-x"] {
        assert!(matches!(Family::new(project.cache.path(), project.root.path(), name), Err(IndexError::BadName(_))));
    }
    let error = project.try_search("mian", "invoice", None).unwrap_err().to_string();
    assert!(error.contains("has: main") && error.contains("assize index PATH... --family mian"), "{error}");
}

#[test]
fn secrets_and_what_is_not_source_stay_out() {
    let token = format!("ghp_{}", "x7Kq9Zr2Lm4Vb8Nc1Td6Wf3Yh5Jp0Sg7Ua2E");
    let project =
        Project::new(&[("a.py", &format!("deploy = '{token}'\n")), (".env", "deploy"), ("b.bin", "deploy\0")]);
    project.write("huge.txt", "deploy\n".repeat(MAX_FILE_BYTES as usize / 7 + 1));
    assert_eq!(project.refresh("main").files, 1);
    assert!(!project.search("deploy").hits[0].text.as_str().contains(&token));
    assert!(project.paths(&token[4..]).is_empty());
}
