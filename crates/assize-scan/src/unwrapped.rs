//! A file's script, ready to be scanned in the file's place.

use std::ops::Range;

use assize_core::Finding;
use assize_core::text::Lines;
use assize_syntax::{FileType, Script, scripts};

use crate::Target;

pub(crate) struct Unwrapped<'a> {
    pub script: Script<'a>,
    file: Target<'a>,
    /// The script's own lines, and those of them that are added. None if they are the file's.
    own: Option<(Lines, Vec<Range<u32>>)>,
}

impl<'a> Unwrapped<'a> {
    pub fn new(file: Target<'a>, script: Script<'a>) -> Self {
        let own = (!script.is_verbatim()).then(|| {
            let lines = Lines::new(script.text.to_string());
            // In a notebook one line of code may be spread over several lines of the file.
            let is_added = |line: &u32| {
                let first = script.file_line(*line);
                let last =
                    if *line == lines.count() { script.last_file_line() } else { script.file_line(line + 1) - 1 };
                file.adds_any(first, last)
            };
            let added = (1..=lines.count()).filter(is_added).map(|line| line..line + 1).collect();
            (lines, added)
        });
        Self { script, file, own }
    }

    /// The whole file with plain line ends, if it has others that its language obeys.
    pub fn with_plain_line_ends(file: Target<'a>) -> Option<Self> {
        let text = file.text.text();
        let own_type = FileType::of_file(file.path, text).into_iter().find(|row| row.ends_lines_at_cr())?;
        let whole = scripts(file.path, text).ok()?.into_iter().find(|script| script.file_type == own_type)?;
        (!whole.is_verbatim()).then(|| Self::new(file, whole))
    }

    pub fn target(&self) -> Target<'_> {
        self.own.as_ref().map_or(self.file, |(text, added)| Target { path: self.file.path, text, added })
    }

    /// Turns the lines of a finding in [`Self::target`] into those of the file.
    pub fn place(&self, finding: &mut Finding) {
        finding.line = self.script.file_line(finding.line);
        finding.end_line = self.script.file_line(finding.end_line);
    }
}
