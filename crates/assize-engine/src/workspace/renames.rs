//! Renames that change how a file is treated. Each is a deletion plus an addition.

use std::cell::LazyCell;

use assize_core::globs::Glob;
use assize_git::ChangedFile;
use assize_syntax::{FileType, extension, file_name, is_test_path};

use super::paths::{Class, PathRules, automatic_place, is_code};
use crate::config::{OutsideScanner, Setup};

/// A changed path, before it is read.
pub(super) struct Changed {
    pub(super) git: ChangedFile,
    /// Whether it is the addition of a rename, with its bytes and its role unchanged. Only rules can tell it apart.
    pub(super) is_only_moved: bool,
}

/// The changed paths with such renames split in two, and the path rules with moved secret files added.
pub(super) fn sort_out(files: &[ChangedFile], setup: &Setup) -> (Vec<Changed>, PathRules) {
    let rules = path_rules(files, setup);
    let patterns = LazyCell::new(|| patterns(setup));
    let mut changed = Vec::with_capacity(files.len());
    for file in files {
        let Some(from) =
            file.renamed_from.as_deref().filter(|from| !is_plain(from, &file.path, &rules, setup, &patterns))
        else {
            changed.push(Changed { git: file.clone(), is_only_moved: false });
            continue;
        };
        let is_only_moved = file.old == file.new && has_same_role(from, &file.path, &rules);
        let deletion = ChangedFile { path: from.to_owned(), renamed_from: None, old: file.old.clone(), new: None };
        changed.push(Changed { git: deletion, is_only_moved });
        changed.push(Changed { git: ChangedFile { old: None, ..file.clone() }, is_only_moved });
    }
    (changed, rules)
}

pub(super) fn path_rules(files: &[ChangedFile], setup: &Setup) -> PathRules {
    let mut rules = PathRules::new(setup.config());
    for (from, to) in files.iter().filter_map(|file| Some((file.renamed_from.as_deref()?, file.path.as_str()))) {
        if stays_secret(from, to, &rules) {
            rules.inherit(to.to_owned(), rules.class(from));
        }
    }
    rules
}

/// A secret file is as secret under another name, unless that name makes it code that it was not.
fn stays_secret(from: &str, to: &str, rules: &PathRules) -> bool {
    let becomes_code = is_code(to) && (!is_code(from) || FileType::of_path(from) != FileType::of_path(to));
    rules.class(from).is_secret() && rules.class(to) == Class::Source && !becomes_code
}

/// Whether the same things would run, obey and hide the file under both names.
fn has_same_role(from: &str, to: &str, rules: &PathRules) -> bool {
    let language = |path| FileType::of_path(path).ok_or_else(|| extension(path));
    // Runners find a test by its name, even inside a folder of tests.
    let is_named_test = |path| is_test_path(file_name(path));
    rules.class(from) == rules.class(to)
        && language(from) == language(to)
        && automatic_place(from) == automatic_place(to)
        && is_named_test(from) == is_named_test(to)
}

/// Whether nothing tells the two names apart. `patterns` are those of [`patterns`].
pub(super) fn is_plain(from: &str, to: &str, rules: &PathRules, setup: &Setup, patterns: &[Glob]) -> bool {
    has_same_role(from, to, rules)
        && assize_scan::treats_alike(from, to, &setup.rules)
        && patterns.iter().all(|pattern| pattern.matches(from) == pattern.matches(to))
}

/// Every pattern by which a skill, an exception or an outside scanner chooses files.
pub(super) fn patterns(setup: &Setup) -> Vec<Glob> {
    let of_skills = setup.guidance.skills.iter().flat_map(|skill| skill.paths.iter().cloned());
    let of_exceptions = setup.config().exceptions.iter().filter_map(|exception| exception.path.clone());
    of_skills.chain(of_exceptions).chain(setup.scanners.iter().flat_map(OutsideScanner::path_patterns)).collect()
}
