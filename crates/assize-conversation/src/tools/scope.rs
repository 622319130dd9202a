//! The files that a search covers: one file, a folder, a glob, or the whole tree if the path is empty.

use assize_change::LeftOut;
use globset::{Glob, GlobMatcher};

const GLOB_SIGNS: [char; 4] = ['*', '?', '[', '{'];

pub(super) struct Scope<'p> {
    /// This is also taken literally, because a folder may be called `[id]`.
    path: &'p str,
    glob: Option<GlobMatcher>,
}

impl<'p> Scope<'p> {
    pub(super) fn new(path: &'p str) -> Self {
        let glob = if path.contains(GLOB_SIGNS) { Glob::new(path).ok() } else { None };
        Self { path, glob: glob.map(|glob| glob.compile_matcher()) }
    }

    /// Whether the scope names `file`, or a folder above it.
    pub(super) fn contains(&self, file: &str) -> bool {
        if self.path.is_empty() || is_at_or_under(file, self.path) {
            return true;
        }
        let Some(glob) = &self.glob else { return false };
        glob.is_match(file) || file.match_indices('/').any(|(end, _)| glob.is_match(&file[..end]))
    }

    /// Whether the scope names `path`, which was left out, or may name a file inside it.
    pub(super) fn reaches(&self, path: &str, why: LeftOut) -> bool {
        let fixed_start = self.path.split(GLOB_SIGNS).next().unwrap_or_default();
        let may_match_inside = why == LeftOut::Submodule && self.glob.is_some() && path.starts_with(fixed_start);
        may_match_inside || self.contains(path) || is_at_or_under(self.path, path)
    }
}

fn is_at_or_under(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
