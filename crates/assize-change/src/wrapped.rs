//! Old lines that a change turns into code, as when a notebook's cell or a script tag gets another type.

use std::ops::Range;

use assize_syntax::scripts;

use crate::file::{FileChange, Version};

impl FileChange {
    /// The lines that are new as code: the added ones, and old ones that were in no script of their language before.
    pub fn newly_run(&self) -> Vec<Range<u32>> {
        let now = if self.old.raw.count() > 0 { wrapped_lines(self.path(), &self.new) } else { Vec::new() };
        if now.is_empty() {
            return self.added.clone();
        }
        let plain = |ranges: &[Range<u32>]| ranges.iter().map(|range| (range.clone(), ())).collect::<Vec<_>>();
        let runs = marks(&self.new, now);
        let added = marks(&self.new, plain(&self.added));
        let ran = marks(&self.old, wrapped_lines(self.path(), &self.old));
        let removed = marks(&self.old, plain(&self.removed()));
        let mut kept_ran = ran.into_iter().zip(removed).filter(|(_, removed)| removed.is_none()).map(|(ran, _)| ran);
        let mut is_new =
            |index: usize| added[index].is_some() || kept_ran.next().flatten() != runs[index] && runs[index].is_some();
        (0..self.new.raw.count()).filter(|index| is_new(*index as usize)).map(|index| index + 1..index + 2).collect()
    }
}

/// The lines and the language of each script that is not simply the whole file.
fn wrapped_lines(path: &str, version: &Version) -> Vec<(Range<u32>, &'static str)> {
    let found = scripts(path, version.raw.text()).unwrap_or_default();
    let wrapped = found.iter().filter(|script| !script.is_verbatim() && !script.text.is_empty());
    wrapped.map(|script| (script.file_line(1)..script.last_file_line() + 1, script.file_type.name())).collect()
}

/// For each line, counted from 0, the mark of the last of the one-based `ranges` that holds it.
fn marks<T: Copy>(version: &Version, ranges: Vec<(Range<u32>, T)>) -> Vec<Option<T>> {
    let mut marks = vec![None; version.raw.count() as usize];
    for (range, mark) in ranges {
        let lines = marks.iter_mut().skip(range.start.saturating_sub(1) as usize).take(range.len());
        lines.for_each(|line| *line = Some(mark));
    }
    marks
}
