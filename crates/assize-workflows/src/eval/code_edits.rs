//! Finds the lines of product code that a past commit changed, ignoring tests, examples, comments, imports and spacing.

use std::collections::BTreeSet;
use std::ops::Range;

use assize_change::quote::squeeze;
use assize_core::text::decode;
use assize_git::{ChangedFile, Edit, Entry, GitError, Mode, PastCommit, Repository, diff_lines};
use assize_syntax::{Content, FileType, code_lines, is_import, is_test_path};

const MAX_FILE_BYTES: u64 = 1 << 20;
const NON_PRODUCT_FOLDERS: [&str; 6] = ["bench", "benches", "benchmarks", "doc", "docs", "examples"];

/// The largest commit that is analysed.
#[derive(Clone, Copy)]
pub(super) struct SizeLimit {
    /// The limit on changed files of any kind.
    pub(super) files: usize,
    /// The limit on added and removed lines in product code.
    pub(super) lines: usize,
}

/// The numbers of the lines of code that a commit removed from one file, and added to it.
pub(super) struct CodeEdit {
    pub(super) path: String,
    pub(super) old_path: String,
    pub(super) removed: Vec<u32>,
    pub(super) added: Vec<u32>,
}

/// Returns the edits of each file of product code. The list is empty if the commit exceeds `limit`.
pub(super) fn code_edits(
    repository: &Repository,
    commit: &PastCommit,
    limit: SizeLimit,
) -> Result<Vec<CodeEdit>, GitError> {
    let files = repository.files_of(commit)?;
    if files.len() > limit.files {
        return Ok(Vec::new());
    }
    let mut code_edits = Vec::new();
    let mut changed_lines = 0;
    for file in files.into_iter().filter(|file| is_product_code(&file.path)) {
        let (old_text, new_text) = match read_versions(repository, &file) {
            Err(GitError::TooLarge { .. }) => return Ok(Vec::new()),
            result => result?,
        };
        let edits = diff_lines(&old_text, &new_text);
        changed_lines += edits.iter().map(|edit| edit.old.len() + edit.new.len()).sum::<usize>();
        if changed_lines > limit.lines {
            return Ok(Vec::new());
        }
        let old_code = edited_code(&file.path, &old_text, &edits, |edit| &edit.old);
        let new_code = edited_code(&file.path, &new_text, &edits, |edit| &edit.new);
        code_edits.push(CodeEdit {
            old_path: file.renamed_from.unwrap_or_else(|| file.path.clone()),
            path: file.path,
            removed: lines_missing_from(&old_code, &new_code),
            added: lines_missing_from(&new_code, &old_code),
        });
    }
    Ok(code_edits)
}

fn is_product_code(path: &str) -> bool {
    let is_code = FileType::of_path(path).is_some_and(|file_type| file_type.content() == Content::Code);
    is_code && !is_test_path(path) && !path.split('/').any(|folder| NON_PRODUCT_FOLDERS.contains(&folder))
}

/// Reads the old and the new text of a file. A version that is missing, or is not a regular file, is empty.
fn read_versions(repository: &Repository, file: &ChangedFile) -> Result<(String, String), GitError> {
    let read = |entry: &Option<Entry>| match entry {
        Some(entry) if matches!(entry.mode, Mode::File | Mode::Executable) => {
            repository.blob(entry.id, MAX_FILE_BYTES).map(|bytes| decode(&bytes).into_owned())
        }
        _ => Ok(String::new()),
    };
    Ok((read(&file.old)?, read(&file.new)?))
}

/// Returns the number and the code, without white space, of each edited line in one version of a file.
fn edited_code(path: &str, text: &str, edits: &[Edit], side: fn(&Edit) -> &Range<u32>) -> Vec<(u32, String)> {
    let lines = code_lines(path, text, |line| edits.iter().any(|edit| side(edit).contains(&(line - 1))));
    let without_imports = lines.into_iter().filter(|(_, code)| !is_import(code));
    without_imports.map(|(line, code)| (line, squeeze(&code).collect())).collect()
}

/// Returns the numbers of the `lines` whose code is not in `other`. A line that both have was only moved or indented.
fn lines_missing_from(lines: &[(u32, String)], other: &[(u32, String)]) -> Vec<u32> {
    let other_code: BTreeSet<&String> = other.iter().map(|(_, code)| code).collect();
    lines.iter().filter(|(_, code)| !other_code.contains(code)).map(|(number, _)| *number).collect()
}
