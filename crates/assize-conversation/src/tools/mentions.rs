//! Finds the files that mention a symbol, for the tools that look up definitions and uses.

use assize_change::{LeftOut, Workspace};
use assize_core::RedactedLines;
use assize_git::GitError;
use assize_syntax::{Language, is_test_path};

use super::page::Page;

/// Parsing is the main cost of a look-up, so a very common name is looked up in the likeliest files only.
const MAX_FILES: usize = 150;

/// The files that mention a name.
#[derive(Default)]
pub(super) struct Mentions {
    /// The path and the content of each file, the likeliest first.
    pub(super) files: Vec<(String, RedactedLines)>,
    /// Whether more files mention the name than are listed.
    pub(super) has_more: bool,
}

/// Reads the files that pass `path_filter` and contain any of `names`. What is left out is named on `page`.
///
/// Source files come before other files, then other code before tests, then files named after one of the names.
pub(super) fn find_mentions(
    workspace: &Workspace,
    names: &[&str],
    path_filter: impl Fn(&str) -> bool + Sync,
    page: &mut Page,
) -> Result<Mentions, GitError> {
    let found = workspace.snapshot.files_containing(names, &path_filter, usize::MAX, |_| 0)?;
    page.name_left_out(workspace.snapshot.left_out(|path, why| why == LeftOut::Submodule || path_filter(path)));
    let mut paths: Vec<String> = found.hits.into_iter().map(|(path, _)| path).collect();
    let has_name_in_path = |path: &str| names.iter().any(|name| path.to_lowercase().contains(&name.to_lowercase()));
    paths.sort_by_cached_key(|path| (Language::of_path(path).is_none(), is_test_path(path), !has_name_in_path(path)));

    let has_more = paths.len() > MAX_FILES;
    let mut files = Vec::new();
    for path in paths.into_iter().take(MAX_FILES) {
        if let Some(lines) = page.read_search_hit(workspace, &path)? {
            files.push((path, lines));
        }
    }
    Ok(Mentions { files, has_more })
}
