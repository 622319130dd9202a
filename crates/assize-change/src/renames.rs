//! Finds the renames that change how a file is run or checked, and splits each into a deletion and an addition.
//!
//! For example, renaming `notes.txt` to `deploy.sh` makes its content run, so that content must be reviewed as new.

use std::cell::LazyCell;

use assize_config::{OutsideScanner, Setup};
use assize_core::globs::Glob;
use assize_git::{ChangedFile, Entry, Mode};
use assize_syntax::{Content, FileType, file_name, is_test_path};

use crate::path_rules::{PathClass, PathRules};
use crate::paths::{auto_load_location, is_code};
use crate::secret_names::is_example;

/// A changed path whose content has not been read yet.
pub(crate) struct ChangedPath {
    pub(crate) git: ChangedFile,
    /// Whether this is half of a split rename that keeps the file's bytes and its role. Such a rename is split only
    /// because other rules or patterns apply to the new path.
    pub(crate) is_only_moved: bool,
}

/// Returns `files` with each rename that is not [plain](is_plain) split into a deletion and an addition.
pub(crate) fn split_significant(files: &[ChangedFile], setup: &Setup, rules: &PathRules) -> Vec<ChangedPath> {
    let patterns = LazyCell::new(|| selecting_patterns(setup));
    let mut changed = Vec::with_capacity(files.len());
    for file in files {
        // A moved symbolic link is always split, because from another folder it points to another file.
        let is_link = file.new.as_ref().is_some_and(|entry| entry.mode == Mode::Symlink);
        if let Some(from) = &file.renamed_from
            && (is_link || !is_plain(from, &file.path, rules, setup, &patterns))
        {
            let is_only_moved = file.old == file.new
                && has_same_role(from, &file.path, rules)
                && rules.accepted_hashes(from).eq(rules.accepted_hashes(&file.path));
            let deletion = ChangedFile { path: from.clone(), renamed_from: None, old: file.old.clone(), new: None };
            let addition = ChangedFile { old: None, ..file.clone() };
            changed.push(ChangedPath { git: deletion, is_only_moved });
            changed.push(ChangedPath { git: addition, is_only_moved });
        } else {
            changed.push(ChangedPath { git: file.clone(), is_only_moved: false });
        }
    }
    changed
}

/// Updates `rules` so that a secret file that is renamed stays hidden from the model under its new name.
pub(crate) fn keep_renamed_files_secret(files: &[ChangedFile], rules: &mut PathRules) {
    let id = |entry: &Option<Entry>| entry.as_ref().map(|entry| entry.id);
    for file in files {
        let Some(from) = &file.renamed_from else { continue };
        let Some(old_class) = rules.secret_class(from) else { continue };
        let to = &file.path;
        if rules.class(to) != PathClass::Source || becomes_code(from, to) {
            continue;
        }
        if id(&file.old) == id(&file.new) {
            rules.inherited.insert(to.clone(), old_class);
        } else if !is_example(to) {
            // The edit could have added anything, so the file stays hidden but counts as unreviewed.
            rules.inherited.insert(to.clone(), PathClass::SecretCode);
        }
    }
}

/// Whether the rename makes the file code, or code of another type.
fn becomes_code(from: &str, to: &str) -> bool {
    is_code(to) && (!is_code(from) || FileType::of_path(from) != FileType::of_path(to))
}

/// Whether a rename changes nothing about how the file is run or checked. `patterns` come from [`selecting_patterns`].
pub(crate) fn is_plain(from: &str, to: &str, rules: &PathRules, setup: &Setup, patterns: &[Glob]) -> bool {
    has_same_role(from, to, rules)
        && assize_scan::treats_alike(from, to, &setup.rules)
        && patterns.iter().all(|pattern| pattern.matches(from) == pattern.matches(to))
}

/// Returns every pattern that a skill, an exception, a rule setting or an outside scanner uses to select files.
pub(crate) fn selecting_patterns(setup: &Setup) -> Vec<Glob> {
    let config = setup.config();
    let mut patterns = Vec::new();
    patterns.extend(setup.guidance.skills.iter().flat_map(|skill| skill.paths.iter().cloned()));
    patterns.extend(config.exceptions.iter().filter_map(|exception| exception.path.clone()));
    patterns.extend(config.rules.iter().chain(&config.raising_rules).filter_map(|rule| rule.path.clone()));
    patterns.extend(setup.scanners.iter().flat_map(OutsideScanner::path_patterns));
    patterns
}

/// Whether the file is classified, run and loaded in the same way under both names.
fn has_same_role(from: &str, to: &str, rules: &PathRules) -> bool {
    rules.class(from) == rules.class(to)
        && language_key(from) == language_key(to)
        && auto_load_location(from) == auto_load_location(to)
        && test_marker(from) == test_marker(to)
}

/// Returns the file's type, and also its extension if the type alone does not determine how the file is run.
///
/// Not every tool runs code that has a rare extension, or an extension in another letter case.
fn language_key(path: &str) -> (Option<&'static FileType>, String) {
    let extension = file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension);
    let Some(file_type) = FileType::of_path(path) else { return (None, extension.to_lowercase()) };
    let is_unusual =
        file_type.content() == Content::Code && file_type.usual_extensions().all(|usual| usual != extension);
    (Some(file_type), if is_unusual { extension.to_owned() } else { String::new() })
}

/// Returns the part of the file's name by which a test runner finds it, such as `test_` or `spec`.
///
/// Runners need this marker even inside a folder of tests, so a rename that changes it can turn a test off.
fn test_marker(path: &str) -> Option<&str> {
    let name = file_name(path);
    if !is_code(path) || !is_test_path(name) {
        return None;
    }
    let lowercase = name.to_ascii_lowercase();
    if lowercase.starts_with("test_") {
        return Some(&name[.."test_".len()]);
    }
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let start = ["test", "spec"].iter().filter_map(|word| lowercase[..stem.len()].rfind(word)).max();
    Some(&stem[start.unwrap_or(stem.len())..])
}
