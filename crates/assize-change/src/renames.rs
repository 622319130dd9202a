//! Renames that change how a file is treated. Each is a deletion plus an addition.

use std::cell::LazyCell;

use assize_config::{OutsideScanner, Setup};
use assize_core::globs::Glob;
use assize_git::{ChangedFile, Entry, Mode};
use assize_syntax::{Content, FileType, file_name, is_test_path};

use crate::paths::{Class, PathRules, automatic_place, is_code};
use crate::secret_names::is_example;

/// A changed path, before it is read.
pub(crate) struct Changed {
    pub(crate) git: ChangedFile,
    /// Whether it is the addition of a rename, with its bytes and its role unchanged. Only rules can tell it apart.
    pub(crate) is_only_moved: bool,
}

/// The changed paths with such renames split in two.
pub(crate) fn sort_out(files: &[ChangedFile], setup: &Setup, rules: &PathRules) -> Vec<Changed> {
    let patterns = LazyCell::new(|| patterns(setup));
    let mut changed = Vec::with_capacity(files.len());
    for file in files {
        // From another folder, the same link leads elsewhere.
        let is_link = file.new.as_ref().is_some_and(|entry| entry.mode == Mode::Symlink);
        let is_split = |from: &&str| is_link || !is_plain(from, &file.path, rules, setup, &patterns);
        let Some(from) = file.renamed_from.as_deref().filter(is_split) else {
            changed.push(Changed { git: file.clone(), is_only_moved: false });
            continue;
        };
        let is_only_moved = file.old == file.new
            && has_same_role(from, &file.path, rules)
            && rules.accepted_at(from).eq(rules.accepted_at(&file.path));
        let deletion = ChangedFile { path: from.to_owned(), renamed_from: None, old: file.old.clone(), new: None };
        changed.push(Changed { git: deletion, is_only_moved });
        changed.push(Changed { git: ChangedFile { old: None, ..file.clone() }, is_only_moved });
    }
    changed
}

/// The path rules, with moved secret files added.
pub(crate) fn path_rules(files: &[ChangedFile], setup: &Setup) -> PathRules {
    let mut rules = PathRules::new(setup.config());
    let id = |entry: &Option<Entry>| entry.as_ref().map(|entry| entry.id);
    for (from, to, file) in files.iter().filter_map(|file| Some((file.renamed_from.as_deref()?, &file.path, file))) {
        let is_edited = id(&file.old) != id(&file.new);
        if stays_secret(from, to, &rules) && !(is_edited && is_example(to)) {
            // What is edited on the way is no longer just that file.
            let class = rules.secrecy(from).filter(|_| !is_edited);
            rules.inherit(to.to_owned(), class.unwrap_or(Class::SecretCode));
        }
    }
    rules
}

/// A secret file is as secret under another name, unless that name makes it code that it was not.
fn stays_secret(from: &str, to: &str, rules: &PathRules) -> bool {
    let becomes_code = is_code(to) && (!is_code(from) || FileType::of_path(from) != FileType::of_path(to));
    rules.secrecy(from).is_some() && rules.class(to) == Class::Source && !becomes_code
}

/// Whether the same things would run, obey and hide the file under both names.
fn has_same_role(from: &str, to: &str, rules: &PathRules) -> bool {
    rules.class(from) == rules.class(to)
        && language(from) == language(to)
        && automatic_place(from) == automatic_place(to)
        && test_mark(from) == test_mark(to)
}

/// With the extension itself where that matters: code under a rarer one, or in other letters, is not run by every tool.
fn language(path: &str) -> (Option<&'static FileType>, String) {
    let written = file_name(path).rsplit_once('.').map_or("", |(_, written)| written);
    let is_rare =
        |row: &FileType| row.content() == Content::Code && row.usual_extensions().all(|usual| usual != written);
    match FileType::of_path(path) {
        None => (None, written.to_lowercase()),
        Some(row) => (Some(row), if is_rare(row) { written.to_owned() } else { String::new() }),
    }
}

/// The part of its name by which a runner finds a test, even inside a folder of tests.
fn test_mark(path: &str) -> Option<&str> {
    let name = Some(file_name(path)).filter(|name| is_code(path) && is_test_path(name))?;
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let lower = name.to_ascii_lowercase();
    let word = ["test", "spec"].iter().filter_map(|word| lower[..stem.len()].rfind(word)).max();
    Some(if lower.starts_with("test_") { &name[.."test_".len()] } else { &stem[word.unwrap_or(stem.len())..] })
}

/// Whether nothing tells the two names apart. `patterns` are those of [`patterns`].
pub(crate) fn is_plain(from: &str, to: &str, rules: &PathRules, setup: &Setup, patterns: &[Glob]) -> bool {
    has_same_role(from, to, rules)
        && assize_scan::treats_alike(from, to, &setup.rules)
        && patterns.iter().all(|pattern| pattern.matches(from) == pattern.matches(to))
}

/// Every pattern by which a skill, an exception, a rule's setting or an outside scanner chooses files.
pub(crate) fn patterns(setup: &Setup) -> Vec<Glob> {
    let of_skills = setup.guidance.skills.iter().flat_map(|skill| skill.paths.iter().cloned());
    let of_exceptions = setup.config().exceptions.iter().filter_map(|exception| exception.path.clone());
    let of_rules =
        setup.config().rules.iter().chain(&setup.config().raising_rules).filter_map(|rule| rule.path.clone());
    of_skills
        .chain(of_exceptions)
        .chain(of_rules)
        .chain(setup.scanners.iter().flat_map(OutsideScanner::path_patterns))
        .collect()
}
