//! Tests of listing files.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use assize_index::walk;

use crate::Project;

fn listed(project: &Project, base: &str, paths: &[&str]) -> Vec<String> {
    let paths: Vec<PathBuf> = paths.iter().map(PathBuf::from).collect();
    walk(&project.at(base), &paths).unwrap().into_iter().map(|file| file.path).collect()
}

#[test]
fn a_folder_gives_what_git_lists() {
    let project = Project::new(&[
        (".gitignore", "*.txt\n"),
        ("repo/.git/info/exclude", "mine.rs\n"),
        ("repo/.gitignore", "\u{feff}*.log\r\n/src/built/\r\n"),
        ("repo/src/a/.gitignore", "!kept.log\n"),
        ("repo/src/a/kept.log", ""),
        ("repo/src/b/kept.log", ""),
        ("repo/src/built/out.rs", ""),
        ("repo/src/mine.rs", ""),
        ("repo/src/notes.txt", ""),
        ("repo/src/tracked.log", ""),
        ("repo/src/vendor/lib.rs", ""),
    ]);
    for arguments in [&["init", "-q"][..], &["add", "-f", "src/tracked.log"], &["init", "-q", "src/vendor"]] {
        assert!(Command::new("git").args(arguments).current_dir(project.at("repo")).status().unwrap().success());
    }
    let expected = ["src/a/.gitignore", "src/a/kept.log", "src/notes.txt", "src/tracked.log", "src/vendor/lib.rs"];
    assert_eq!(listed(&project, "repo", &["src/built"]), ["src/built/out.rs"]);
    assert_eq!(listed(&project, "repo", &["src"]), expected);
    assert_eq!(listed(&project, "repo", &["."])[1..], expected);
    assert_eq!(listed(&project, "repo", &["src/b/kept.log"]), ["src/b/kept.log"]);
}

#[test]
fn paths_are_normalised_sorted_and_given_once() {
    let project = Project::new(&[("in/a.rs", ""), ("in/a/b.rs", ""), ("in/Z.rs", ""), ("out/c.rs", "")]);
    symlink(project.at("out"), project.at("in/folder")).unwrap();
    symlink(project.at("out/c.rs"), project.at("in/file.rs")).unwrap();
    let paths = ["./a/../a.rs", ".", "a/", project.at("out").to_str().unwrap()].map(PathBuf::from);
    let files = walk(&project.at("in"), &paths).unwrap();
    let found: Vec<_> = files.iter().map(|file| (file.path.as_str(), file.named)).collect();
    assert_eq!(found, [("../out/c.rs", false), ("Z.rs", false), ("a.rs", true), ("a/b.rs", false)]);
}

#[test]
fn a_missing_path_is_named() {
    let error = walk(Project::new(&[]).root.path(), &["absent".into()]).unwrap_err();
    assert!(error.to_string().starts_with("cannot read absent: "), "{error}");
}
