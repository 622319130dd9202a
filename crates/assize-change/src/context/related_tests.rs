//! Finds the tests of the functions that a change edits.

use std::sync::Arc;

use assize_git::GitError;
use assize_syntax::{folder, is_test_path, occurrences, stem};

use super::changed::ChangedPart;
use super::heuristics::{is_common, is_distinctive, qualifier};
use super::loader::{Loader, Mentions};
use super::paths::{are_related_languages, folder_distance, module_name};
use super::receivers::Holders;
use super::source::{Excerpt, ParsedFile};

const MAX_CHANGED_FILES: usize = 12;
const MAX_NAMES_PER_FILE: usize = 3;
const MAX_TEST_FILES_PER_NAME: usize = 3;
const MAX_EXCERPTS: usize = 4;
/// How many lines after a call are shown. A test's assertion usually follows the call.
const LINES_AFTER_CALL: u32 = 3;
/// What a test file may add before or after the name of the file that it tests.
const TEST_AFFIXES: [&str; 5] = ["", "test", "tests", "spec", "unittest"];

/// The names of the edited functions in one changed file.
pub(super) struct EditedFunctions<'b> {
    path: &'b str,
    /// Each name, with the type that it is a method of.
    names: Vec<(&'b str, Option<&'b str>)>,
}

/// Returns the edited functions whose tests should be shown. Test files and common names are skipped.
pub(super) fn edited_functions<'b>(batch: &'b [ChangedPart<'_>]) -> Vec<EditedFunctions<'b>> {
    let parts = batch.iter().filter(|part| !is_test_path(part.file.path()));
    parts.filter_map(EditedFunctions::of).take(MAX_CHANGED_FILES).collect()
}

impl<'b> EditedFunctions<'b> {
    fn of(part: &'b ChangedPart<'_>) -> Option<Self> {
        let names =
            part.edited_functions().into_iter().map(|function| (function.name.as_str(), part.source.owner(function)));
        let names: Vec<_> = names.filter(|(name, _)| !is_common(name)).take(MAX_NAMES_PER_FILE).collect();
        (!names.is_empty()).then_some(Self { path: part.file.path(), names })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(name, _)| *name)
    }

    /// Whether `path` is a test file that is named after the changed file, as `test_pay.py` is named after `pay.py`.
    pub fn may_be_tested_by(&self, path: &str) -> bool {
        let is_named_after_module = is_named_after(path, module_name(self.path));
        // A file name such as `index` is not unique, so it only counts within the same folder.
        let is_named_after_file = is_named_after(path, stem(self.path)) && folder(path) == folder(self.path);
        (is_named_after_module || is_named_after_file) && is_test_path(path) && are_related_languages(self.path, path)
    }
}

fn is_named_after(test_path: &str, name: &str) -> bool {
    let test_name = stem(test_path);
    let Some(affix) = test_name.strip_prefix(name).or_else(|| test_name.strip_suffix(name)) else { return false };
    TEST_AFFIXES.iter().any(|known| known.eq_ignore_ascii_case(affix.trim_matches(['_', '-'])))
}

/// Returns one call from a test for each edited function.
pub(super) fn find(
    edited: &[EditedFunctions<'_>],
    mentions: &Mentions<'_>,
    loader: &mut Loader<'_>,
) -> Result<Vec<Excerpt>, GitError> {
    let mut excerpts = Vec::new();
    for functions in edited {
        for &(name, owner) in &functions.names {
            let mut paths: Vec<&str> =
                mentions.files_with(name).filter(|path| functions.may_be_tested_by(path)).collect();
            paths.sort_by_cached_key(|path| folder_distance(functions.path, path));
            for path in paths.into_iter().take(MAX_TEST_FILES_PER_NAME) {
                if let Some(excerpt) =
                    loader.open(path)?.and_then(|test| first_call(&test, name, owner, module_name(functions.path)))
                {
                    excerpts.push(excerpt);
                    break;
                }
            }
            if excerpts.len() == MAX_EXCERPTS {
                return Ok(excerpts);
            }
        }
    }
    Ok(excerpts)
}

/// Returns the first call of `name`, with the next few lines up to a blank line. Test files are long, so the text is
/// searched instead of parsed.
fn first_call(test: &Arc<ParsedFile>, name: &str, owner: Option<&str>, module: &str) -> Option<Excerpt> {
    let holders = Holders::new(test, owner.unwrap_or(module));
    // A plain word such as `post` is also the name of other things, as in `client.post(..)`.
    let is_meant = |before: &str| match qualifier(before) {
        _ if is_distinctive(name) => true,
        None => owner.is_none() || owner == Some(name),
        Some(receiver) => receiver == module || holders.include_receiver(before),
    };
    let (first, _) = test.code_lines_with(name).find(|(_, line)| calls(line, name, is_meant))?;
    let last = (first..=first + LINES_AFTER_CALL).take_while(|&line| !test.lines.line(line).trim().is_empty()).last();
    Some(test.excerpt(first..=last.unwrap_or(first), format!("tests {name}")))
}

fn calls(line: &str, name: &str, is_meant: impl Fn(&str) -> bool) -> bool {
    occurrences(line, name).any(|(before, after)| {
        let previous_word = before.split_whitespace().next_back();
        let is_definition = matches!(previous_word, Some("def" | "fn" | "function" | "func" | "void"));
        after.starts_with('(') && !is_definition && is_meant(before)
    })
}
