//! Learns a project's secret values before any of its text is shown, so that each value is redacted wherever it occurs.
//!
//! For example, a password from `.env` is then also redacted in a test that happens to contain it.

use std::path::{Path, PathBuf};

use assize_core::text::decode;
use assize_git::{GitError, Mode, path_in_git, path_on_disk};
use assize_host::Host;
use assize_secrets::known::{self, Candidates, Program};
use assize_secrets::{Numbering, Syntax};
use assize_syntax::{Lexed, file_name, lex};
use assize_system::parallel;
use walkdir::WalkDir;

use crate::file::FileChange;
use crate::path_rules::PathRules;
use crate::paths::is_code;
use crate::secret_names::may_hold_secrets;
use crate::snapshot::Snapshot;
use crate::treatment::Treatment;

const MAX_SECRET_FILE_BYTES: u64 = 8 << 20;
/// An untracked folder may be a small `secrets/` or all of `node_modules/`, so only its top levels are searched.
const MAX_UNTRACKED_DEPTH: usize = 3;
const MAX_UNTRACKED_ENTRIES: usize = 200;
/// Starting another thread pays off only for this much text.
const BYTES_PER_THREAD: usize = 64 << 10;
/// The script that direnv runs when a shell enters its folder. It is reviewed as code, but it often sets secrets.
const DIRENV_FILE: &str = ".envrc";

/// The unredacted text of a file.
pub struct Text<'t> {
    pub path: &'t str,
    pub text: &'t str,
    /// Whether a model may read the file. Only the secrets in such files are numbered.
    pub is_shown: bool,
}

impl PathRules {
    /// Whether the file at `path` is searched for secret values even if the change does not touch it.
    fn is_source_of_secrets(&self, path: &str) -> bool {
        self.secret_class(path).is_some() || file_name(path) == DIRENV_FILE || may_hold_secrets(path)
    }

    /// Adds the possible secrets in one file to `candidates`.
    ///
    /// Returns, in order, the values that are recognizable as secrets by their format or by their variable's name.
    pub fn collect_secrets<'t>(&self, path: &str, text: &'t str, candidates: &mut Candidates) -> Vec<&'t str> {
        for login in assize_secrets::logins(path, text) {
            candidates.add_secret(&text[login.range]);
        }
        if file_name(path) == DIRENV_FILE {
            candidates.add_exports(text);
        } else if self.secret_class(path).is_some() && !is_code(path) && !text.contains('\0') {
            candidates.add_secret_file(text);
        } else if may_hold_secrets(path) {
            candidates.add_random_words(text);
        }
        candidates.add_found_in(text, Syntax::of_file(path, text))
    }
}

/// Learns `candidates` and the secrets in both versions of `files`, and numbers the secrets that a model will meet.
pub(crate) fn learn_in_change(
    snapshot: &Snapshot,
    files: &[FileChange],
    mut candidates: Candidates,
) -> Result<Numbering, GitError> {
    let texts: Vec<Text<'_>> =
        files.iter().flat_map(both_versions).filter(|version| !version.text.is_empty()).collect();
    let mut numbering = collect_and_number(&texts, &snapshot.rules, &mut candidates);
    remember_in_change(candidates, snapshot, files)?;
    number_known_values(&texts, &mut numbering);
    Ok(numbering)
}

/// Learns the secrets in `texts` and in the secret files of the project at `root`, and numbers the ones in `texts`.
pub fn learn_on_disk(host: &Host, root: &Path, rules: &PathRules, texts: &[Text<'_>]) -> Result<Numbering, GitError> {
    let paths = assize_git::tracked_and_untracked(root, host.deadline)?;
    let mut candidates = read_from_disk(root, &paths, rules);
    let mut numbering = collect_and_number(texts, rules, &mut candidates);
    remember(candidates, paths.iter().map(String::as_str), texts);
    number_known_values(texts, &mut numbering);
    Ok(numbering)
}

fn both_versions(file: &FileChange) -> [Text<'_>; 2] {
    let is_shown = file.treatment == Treatment::Review;
    [
        Text { path: file.old_path(), text: file.old.raw.text(), is_shown },
        Text { path: file.path(), text: file.new.raw.text(), is_shown },
    ]
}

/// Collects the values in the secret files of the reviewed tree and of the work tree.
///
/// The work tree is needed because git usually ignores such files.
pub(crate) fn in_secret_files(snapshot: &Snapshot) -> Result<Candidates, GitError> {
    let (in_tree, on_disk) = parallel::both(|| read_from_tree(snapshot), || read_from_work_tree(snapshot));
    let in_tree = in_tree?;
    let mut candidates = on_disk?;
    // The change itself may have planted a value in the tree, in order to have code redacted.
    candidates.distrust(&in_tree);
    candidates.append(in_tree);
    Ok(candidates)
}

fn read_from_tree(snapshot: &Snapshot) -> Result<Candidates, GitError> {
    let files: Vec<_> = snapshot
        .all_files()?
        .iter()
        .filter(|file| matches!(file.entry.mode, Mode::File | Mode::Executable))
        .filter(|file| snapshot.rules.is_source_of_secrets(&file.path))
        .collect();
    let mut candidates = Candidates::default();
    if !files.is_empty() {
        let ids: Vec<_> = files.iter().map(|file| file.entry.id).collect();
        snapshot.repository.for_each_blob(&ids, MAX_SECRET_FILE_BYTES, |index, blob| {
            if let Ok(bytes) = blob {
                snapshot.rules.collect_secrets(&files[index].path, &decode(&bytes), &mut candidates);
            }
        })?;
    }
    Ok(candidates)
}

fn read_from_work_tree(snapshot: &Snapshot) -> Result<Candidates, GitError> {
    let Some(root) = snapshot.repository.work_tree() else { return Ok(Candidates::default()) };
    Ok(read_from_disk(root, &snapshot.repository.tracked_and_untracked()?, &snapshot.rules))
}

/// Collects the values in the secret files among `paths`, which are relative to `root`. A folder ends in a slash.
fn read_from_disk(root: &Path, paths: &[String], rules: &PathRules) -> Candidates {
    let mut locations: Vec<PathBuf> = Vec::new();
    for path in paths {
        if path.ends_with('/') {
            let walk = WalkDir::new(root.join(path_on_disk(path))).max_depth(MAX_UNTRACKED_DEPTH);
            locations.extend(walk.into_iter().take(MAX_UNTRACKED_ENTRIES).flatten().map(walkdir::DirEntry::into_path));
        } else if rules.is_source_of_secrets(path) {
            locations.push(root.join(path_on_disk(path)));
        }
    }
    let mut candidates = Candidates::default();
    for location in locations {
        let path = path_in_git(location.strip_prefix(root).unwrap_or(&location));
        // An unreadable file is skipped: neither this process nor a program that it starts could leak its content.
        if rules.is_source_of_secrets(&path)
            && location.is_file()
            && let Ok(bytes) = assize_system::read_at_most(&location, MAX_SECRET_FILE_BYTES)
        {
            let text = decode(&bytes);
            for value in rules.collect_secrets(&path, &text, &mut candidates) {
                candidates.trust(value);
            }
        }
    }
    candidates
}

/// Adds the possible secrets in `texts` to `candidates`, and numbers the recognizable ones that a model will meet.
fn collect_and_number(texts: &[Text<'_>], rules: &PathRules, candidates: &mut Candidates) -> Numbering {
    let results = parallel::map(texts, threads_for(texts), |file| {
        let mut in_file = Candidates::default();
        let recognized = rules.collect_secrets(file.path, file.text, &mut in_file);
        (recognized, in_file)
    });
    let mut numbering = Numbering::default();
    for (file, (recognized, in_file)) in texts.iter().zip(results) {
        candidates.append(in_file);
        if file.is_shown {
            for value in recognized {
                numbering.add(value);
            }
        }
    }
    numbering
}

/// Numbers the remembered secrets that occur in the texts that a model may read.
fn number_known_values(texts: &[Text<'_>], numbering: &mut Numbering) {
    for file in texts.iter().filter(|file| file.is_shown) {
        numbering.add_known_in(file.text);
    }
}

/// Remembers `candidates`, except for the values that are a path in the tree or code in a reviewed file.
pub(crate) fn remember_in_change(
    candidates: Candidates,
    snapshot: &Snapshot,
    files: &[FileChange],
) -> Result<(), GitError> {
    let tree_paths = snapshot.all_files()?.iter().map(|file| file.path.as_str());
    let paths = tree_paths.chain(files.iter().map(FileChange::old_path));
    let reviewed: Vec<Text<'_>> = files.iter().flat_map(both_versions).filter(|version| version.is_shown).collect();
    remember(candidates, paths, &reviewed);
    Ok(())
}

/// Makes `candidates` known secrets, except for the values that name one of `paths` or are code in one of `texts`.
///
/// Redacting such a value would hide code from the model.
fn remember<'t>(mut candidates: Candidates, paths: impl Iterator<Item = &'t str>, texts: &[Text<'_>]) {
    candidates.drop_names_of(paths);
    if let Some(suspects) = candidates.suspects() {
        let used_as_code = parallel::map(texts, threads_for(texts), |Text { path, text, .. }| {
            suspects.code_in(path, text, || lex_programs(path, text))
        });
        for value in used_as_code.iter().flatten() {
            candidates.drop_as_code(value);
        }
    }
    known::remember(candidates);
}

/// Finds the strings and comments in each script of a file.
fn lex_programs(path: &str, text: &str) -> Vec<Program> {
    let to_program = |Lexed { text, strings_and_comments, is_exact }| Program {
        text: text.into_owned(),
        strings_and_comments,
        is_exact,
    };
    lex(path, text).into_iter().map(to_program).collect()
}

fn threads_for(texts: &[Text<'_>]) -> usize {
    let bytes: usize = texts.iter().map(|file| file.text.len()).sum();
    (bytes / BYTES_PER_THREAD).min(parallel::cores())
}
