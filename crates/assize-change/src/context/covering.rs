//! The tests of the functions that a change edits.

use assize_git::GitError;
use assize_syntax::is_test_path;

use super::changed::Changed;
use super::library::{Library, Mentions};
use super::source::Excerpt;
use super::{reading, source};

const MAX_FILES: usize = 12;
const MAX_NAMES_PER_FILE: usize = 3;
const MAX_TEST_FILES: usize = 3;
const MAX_SHOWN: usize = 4;
/// What a test expects usually follows the call.
const LINES_AFTER: u32 = 3;

/// A changed file and its edited functions.
pub(super) struct Subject<'b> {
    path: &'b str,
    names: Vec<&'b str>,
}

pub(super) fn subjects<'b>(batch: &'b [Changed<'_>]) -> Vec<Subject<'b>> {
    let subject = |changed: &'b Changed<'_>| {
        let names = changed.edited_functions().into_iter().map(|function| function.name.as_str());
        let names: Vec<&str> = names.filter(|name| !reading::is_common(name)).take(MAX_NAMES_PER_FILE).collect();
        (!names.is_empty()).then_some(Subject { path: changed.file.path(), names })
    };
    batch.iter().filter(|changed| !is_test_path(changed.file.path())).filter_map(subject).take(MAX_FILES).collect()
}

impl Subject<'_> {
    pub fn needles(&self) -> impl Iterator<Item = &str> {
        self.names.iter().copied()
    }

    /// Whether `path` is a test that is named after this file.
    pub fn is_tested_by(&self, path: &str) -> bool {
        let is_affix = |rest: &str| {
            let rest = rest.trim_matches(['_', '-']);
            ["", "test", "tests", "spec", "unittest"].iter().any(|affix| affix.eq_ignore_ascii_case(rest))
        };
        let theirs = source::stem(path);
        let is_named_after =
            |own: &str| theirs.strip_prefix(own).or_else(|| theirs.strip_suffix(own)).is_some_and(is_affix);
        let stem = source::stem(self.path);
        let module = source::module(self.path);
        let is_named =
            is_named_after(module) || is_named_after(stem) && source::folder(path) == source::folder(self.path);
        is_named && is_test_path(path) && source::are_related(self.path, path)
    }
}

/// One call of each edited function. Test files are long, so they are searched and not parsed.
pub(super) fn find(
    subjects: &[Subject<'_>],
    mentions: &Mentions<'_>,
    library: &mut Library<'_>,
) -> Result<Vec<Excerpt>, GitError> {
    let mut excerpts = Vec::new();
    for (subject, name) in subjects.iter().flat_map(|subject| subject.needles().map(move |name| (subject, name))) {
        let mut paths: Vec<&str> = mentions.of(name).filter(|path| subject.is_tested_by(path)).collect();
        paths.sort_by_cached_key(|path| source::distance(subject.path, path));
        let calls = |(_, line): &(u32, &str)| {
            reading::around(line, name).any(|(before, after)| {
                after.starts_with('(')
                    && !matches!(
                        before.split_whitespace().next_back(),
                        Some("def" | "fn" | "function" | "func" | "void")
                    )
            })
        };
        for path in paths.into_iter().take(MAX_TEST_FILES) {
            let Some(test) = library.open(path)? else { continue };
            if let Some((line, _)) = test.code_with(name).find(calls) {
                let filled = (line..=line + LINES_AFTER).take_while(|&next| !test.lines.line(next).trim().is_empty());
                excerpts.push(test.excerpt(line..=filled.last().unwrap_or(line), format!("tests {name}")));
                break;
            }
        }
        if excerpts.len() == MAX_SHOWN {
            break;
        }
    }
    Ok(excerpts)
}
