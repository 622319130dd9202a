//! The lines of code that a past commit really changed: no tests, examples, comments, imports or white space.

use std::collections::BTreeSet;
use std::ops::Range;

use assize_change::context::is_import;
use assize_change::quote::squeeze;
use assize_core::text::decode;
use assize_git::{ChangedFile, Edit, Entry, GitError, Mode, PastCommit, Repository, diff_lines};
use assize_syntax::{Content, FileType, code_lines, is_test_path};

const MAX_FILE_BYTES: u64 = 1 << 20;
const OTHER_FOLDERS: [&str; 6] = ["bench", "benches", "benchmarks", "doc", "docs", "examples"];

/// The most files that a commit may touch, and the most lines that it may change in its code.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) files: usize,
    pub(super) lines: usize,
}

/// One file's changed lines, by their numbers.
pub(super) struct CodeEdit {
    pub(super) path: String,
    pub(super) old_path: String,
    pub(super) removed: Vec<u32>,
    pub(super) added: Vec<u32>,
}

/// `None` if the commit is larger than `most`.
pub(super) fn code_edits(
    repository: &Repository,
    commit: &PastCommit,
    most: Size,
) -> Result<Option<Vec<CodeEdit>>, GitError> {
    let files = repository.files_of(commit)?;
    if files.len() > most.files {
        return Ok(None);
    }
    let read = |entry: &Option<Entry>| match entry
        .as_ref()
        .filter(|entry| matches!(entry.mode, Mode::File | Mode::Executable))
    {
        Some(entry) => repository.blob(entry.id, MAX_FILE_BYTES).map(|bytes| decode(&bytes).into_owned()),
        None => Ok(String::new()),
    };
    let (mut found, mut size) = (Vec::new(), 0);
    for ChangedFile { path, renamed_from, old, new } in files.into_iter().filter(|file| is_product_code(&file.path)) {
        let (old, new) = match read(&old).and_then(|old| Ok((old, read(&new)?))) {
            Err(GitError::TooLarge { .. }) => return Ok(None),
            other => other?,
        };
        let edits = diff_lines(&old, &new);
        size += edits.iter().map(|edit| edit.old.len() + edit.new.len()).sum::<usize>();
        if size > most.lines {
            return Ok(None);
        }
        let before = changed_code(&path, &old, &edits, |edit| &edit.old);
        let after = changed_code(&path, &new, &edits, |edit| &edit.new);
        let (removed, added) = (not_in(&before, &after), not_in(&after, &before));
        found.push(CodeEdit { old_path: renamed_from.unwrap_or_else(|| path.clone()), path, removed, added });
    }
    Ok(Some(found))
}

fn is_product_code(path: &str) -> bool {
    let is_aside = path.split('/').any(|folder| OTHER_FOLDERS.contains(&folder));
    FileType::of_path(path).is_some_and(|row| row.content() == Content::Code) && !is_test_path(path) && !is_aside
}

/// The edited lines of one version that hold code, each without its white space.
fn changed_code(path: &str, text: &str, edits: &[Edit], side: fn(&Edit) -> &Range<u32>) -> Vec<(u32, String)> {
    let lines = code_lines(path, text, |line| edits.iter().any(|edit| side(edit).contains(&(line - 1))));
    let code = lines.into_iter().filter(|(_, code)| !is_import(code));
    code.map(|(line, code)| (line, squeeze(&code).collect())).collect()
}

/// A line that both sides have was only moved or indented.
fn not_in(these: &[(u32, String)], those: &[(u32, String)]) -> Vec<u32> {
    let known: BTreeSet<&String> = those.iter().map(|(_, code)| code).collect();
    these.iter().filter(|(_, code)| !known.contains(code)).map(|(line, _)| *line).collect()
}
