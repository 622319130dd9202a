//! Finds the lines that still name a path which the change renames or deletes.

use assize_git::GitError;
use assize_syntax::{ModulePath, file_name, loaded_modules};

use super::changed::ChangedPart;
use super::loader::{Loader, Mentions};
use super::module_match::{ModuleMatch, match_module};
use super::paths::{are_related_languages, module_name};
use super::source::{Excerpt, ParsedFile};

/// Each path is one more search of every file. The model's tools can look for the others.
const MAX_PATHS: usize = 40;
const MAX_FILES_READ_PER_PATH: usize = 200;
const MAX_LINES_PER_PATH: usize = 5;

pub(super) struct LostPath<'p> {
    old: &'p str,
    new: Option<&'p str>,
}

pub(super) fn in_batch<'p>(parts: &[ChangedPart<'p>]) -> Vec<LostPath<'p>> {
    let lost = parts.iter().filter_map(|ChangedPart { file, .. }| {
        let old = file.lost_path()?;
        let new = if old == file.path() { file.moved_to.as_deref() } else { Some(file.path()) };
        Some(LostPath { old, new })
    });
    lost.take(MAX_PATHS).collect()
}

impl<'p> LostPath<'p> {
    /// The word that every use of the path contains.
    pub fn search_term(&self) -> &'p str {
        let name = module_name(self.old);
        if name.is_empty() { file_name(self.old) } else { name }
    }

    /// Whether `line` imports the old path or spells it out, in a way that does not fit the new path too.
    fn is_named_in(&self, source: &ParsedFile, line: &str) -> bool {
        let is_same_name = self.new.is_some_and(|new| file_name(new) == file_name(self.old));
        let spelling = if is_same_name { self.old } else { file_name(self.old) };
        let spells_new = self.new.is_some_and(|new| line.contains(if is_same_name { new } else { file_name(new) }));
        if line.contains(spelling) && !spells_new {
            return true;
        }
        let is = |module: &ModulePath, path| match_module(module, path) == Some(ModuleMatch::Exact);
        let is_lost = |module: &ModulePath| is(module, self.old) && !self.new.is_some_and(|new| is(module, new));
        are_related_languages(self.old, &source.path) && loaded_modules(&source.path, line).iter().any(is_lost)
    }
}

pub(super) fn find(
    paths: &[LostPath<'_>],
    mentions: &Mentions<'_>,
    loader: &mut Loader<'_>,
) -> Result<Vec<Excerpt>, GitError> {
    let mut excerpts = Vec::new();
    for lost in paths {
        let limit = excerpts.len() + MAX_LINES_PER_PATH;
        let mut files: Vec<&str> = mentions.files_with(lost.search_term()).collect();
        files.sort_by_key(|path| !are_related_languages(lost.old, path));
        for path in files.into_iter().take(MAX_FILES_READ_PER_PATH) {
            let Some(source) = loader.open(path)? else { continue };
            let first_use =
                source.code_lines_with(lost.search_term()).find(|(_, line)| lost.is_named_in(&source, line));
            if let Some((number, _)) = first_use {
                excerpts.push(source.excerpt(number..=number, format!("may still use {}", file_name(lost.old))));
            }
            if excerpts.len() == limit {
                break;
            }
        }
    }
    Ok(excerpts)
}
