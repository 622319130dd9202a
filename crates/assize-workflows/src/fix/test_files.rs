//! Adds the tests of proved findings to a patch, each as a new file.

use std::io::ErrorKind;
use std::path::Path;

use assize_core::proof::Test;
use assize_core::text::{clip, printable_line};
use assize_core::{Locale, say};
use assize_secrets::has_mark;
use assize_syntax::{Conventions, definitions, file_name, stem};

use super::{Fixes, read_work_tree_file, safe_patch};

const MAX_SHOWN_PATH_BYTES: usize = 300;
/// The words by which test runners know a test, when they end a file's name.
const TEST_SUFFIXES: [&str; 2] = ["_test", "_spec"];

/// A test that is in the patch or already on disk, and the path that it was given.
struct Added<'t> {
    path: String,
    test: &'t Test,
}

impl Fixes {
    pub(super) fn add_tests(&mut self, root: &Path, tests: &[&Test], locale: Locale) {
        let mut added: Vec<Added<'_>> = Vec::new();
        for &test in tests {
            if added.iter().any(|other| other.test == test) {
                continue;
            }
            let shown = printable_line(&clip(&test.path, MAX_SHOWN_PATH_BYTES));
            if read_work_tree_file(root, &test.path).as_deref() == Some(&test.content) {
                self.notes.push(say!(locale, "fix-test-present", path = shown));
                added.push(Added { path: test.path.clone(), test });
                continue;
            }
            match plan_file(root, test, &added) {
                Ok((path, patch)) => {
                    if path != test.path {
                        self.notes.push(say!(locale, "fix-test-renamed", path = shown, new = path.as_str()));
                    }
                    self.patch.push_str(&patch);
                    added.push(Added { path, test });
                }
                Err(message_key) => self.notes.push(say!(locale, message_key, path = shown)),
            }
        }
    }
}

/// Returns the path that a test gets, and its patch. The error is the key of the message that says why it is left out.
fn plan_file(root: &Path, test: &Test, added: &[Added<'_>]) -> Result<(String, String), &'static str> {
    // The record may come from anywhere, and hidden folders hold the settings of CI, of editors and of Assize.
    let is_hidden = test.path.split('/').any(|name| name.starts_with('.'));
    if !Test::is_plain_path(&test.path) || is_hidden {
        return Err("fix-test-bad-path");
    }
    if !can_create(root, &test.path) {
        return Err("fix-test-exists");
    }
    if added.iter().any(|other| redefines(test, other)) {
        return Err("fix-test-clashes");
    }
    let is_free = |path: &String| can_create(root, path) && !added.iter().any(|other| collide(path, &other.path));
    let numbered_paths = (2..added.len() + 10).map(|number| numbered(&test.path, number));
    let path = std::iter::once(test.path.clone()).chain(numbered_paths).find(is_free).ok_or("fix-test-clashes")?;

    if test.content.is_empty() || has_mark(&test.content) {
        return Err("fix-test-unsafe");
    }
    let patch = safe_patch(&path, None, &test.content).ok_or("fix-test-unsafe")?;
    Ok((path, patch))
}

/// Whether nothing is at `path`, and the way to it leads through no link, file or other repository.
fn can_create(root: &Path, path: &str) -> bool {
    let mut reached = root.to_owned();
    for name in path.split('/') {
        reached.push(name);
        match reached.symlink_metadata() {
            Ok(found) if found.is_dir() && !reached.join(".git").exists() => {}
            Ok(_) => return false,
            Err(error) => return error.kind() == ErrorKind::NotFound,
        }
    }
    false
}

/// Whether two files cannot both exist: their paths differ only in case, or one is a folder of the other.
fn collide(first: &str, second: &str) -> bool {
    first.split('/').zip(second.split('/')).all(|(a, b)| a.to_lowercase() == b.to_lowercase())
}

/// Whether both tests define one name where a folder is one scope, as in Go and Java. Neither would then compile.
fn redefines(test: &Test, other: &Added<'_>) -> bool {
    let is_same_folder = assize_syntax::folder(&test.path) == assize_syntax::folder(&other.path);
    if !is_same_folder || !Conventions::of_path(&test.path).shares_names_in_folder() {
        return false;
    }
    let names = |test: &Test| -> Vec<String> {
        let top_level = definitions(&test.path, &test.content).into_iter().filter(|found| found.parent.is_none());
        top_level.map(|found| found.name).collect()
    };
    let taken = names(other.test);
    names(test).iter().any(|name| taken.contains(name))
}

/// Puts `number` in a file's name where a test runner still finds it: `test_a_2.py`, `a_2_test.go`, `a_2.test.ts`.
fn numbered(path: &str, number: usize) -> String {
    let stem = stem(path);
    let subject = TEST_SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix)).unwrap_or(stem);
    let (before, after) = path.split_at(path.len() - file_name(path).len() + subject.len());
    format!("{before}_{number}{after}")
}
