//! Old lines that a change turns into code, as when a notebook's cell or a script tag gets another type.

use std::ops::Range;

use assize_syntax::scripts;

use super::file::{FileChange, Version};

impl FileChange {
    /// The lines that are new as code: the added ones, and old ones that were in no script before.
    pub(crate) fn newly_run(&self) -> Vec<Range<u32>> {
        let now = if self.old.raw.count() > 0 { wrapped_lines(self.path(), &self.new) } else { Vec::new() };
        if now.is_empty() {
            return self.added.clone();
        }
        let (runs, added) = (marks(&self.new, &now), marks(&self.new, &self.added));
        let ran = marks(&self.old, &wrapped_lines(self.path(), &self.old));
        let mut kept_ran = ran.into_iter().zip(marks(&self.old, &self.removed())).filter(|(_, is_removed)| !is_removed);
        let mut is_new = |index: usize| added[index] || kept_ran.next().is_none_or(|(ran, _)| !ran) && runs[index];
        (0..self.new.raw.count()).filter(|index| is_new(*index as usize)).map(|index| index + 1..index + 2).collect()
    }
}

/// The lines of each script that is not simply the whole file.
fn wrapped_lines(path: &str, version: &Version) -> Vec<Range<u32>> {
    let found = scripts(path, version.raw.text()).unwrap_or_default();
    let wrapped = found.iter().filter(|script| !script.is_verbatim() && !script.text.is_empty());
    wrapped.map(|script| script.file_line(1)..script.last_file_line() + 1).collect()
}

/// For each line, counted from 0, whether one of the one-based `ranges` holds it.
fn marks(version: &Version, ranges: &[Range<u32>]) -> Vec<bool> {
    let mut marks = vec![false; version.raw.count() as usize];
    for range in ranges {
        marks.iter_mut().skip(range.start.saturating_sub(1) as usize).take(range.len()).for_each(|mark| *mark = true);
    }
    marks
}
