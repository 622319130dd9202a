//! Presents a script that is embedded in a file, such as a notebook cell or a `<script>` tag, as a file of its own.

use std::ops::Range;

use assize_core::Finding;
use assize_core::text::Lines;
use assize_syntax::{FileType, Script, scripts};

use crate::Target;

/// A script that can be scanned in place of the file that contains it.
pub(crate) struct Unwrapped<'a> {
    pub script: Script<'a>,
    file: Target<'a>,
    /// `None` if the script is the whole file, unchanged.
    extracted: Option<ExtractedText>,
}

/// The text of a script, and the added lines in the script's own numbering.
struct ExtractedText {
    text: Lines,
    added: Vec<Range<u32>>,
}

impl ExtractedText {
    fn new(file: Target<'_>, script: &Script<'_>) -> Self {
        let text = Lines::new(script.text.to_string());
        let mut added = Vec::new();
        for line in 1..=text.count() {
            // In a notebook, one line of code may be spread over several lines of the file.
            let first = script.file_line(line);
            let last = if line == text.count() { script.last_file_line() } else { script.file_line(line + 1) - 1 };
            if file.adds_any(first, last) {
                added.push(line..line + 1);
            }
        }
        Self { text, added }
    }
}

impl<'a> Unwrapped<'a> {
    pub fn new(file: Target<'a>, script: Script<'a>) -> Self {
        let extracted = if script.is_verbatim() { None } else { Some(ExtractedText::new(file, &script)) };
        Self { script, file, extracted }
    }

    /// Returns the whole file with its line ends converted to `\n`.
    ///
    /// Returns `None` unless the file has other line ends that its language honours, such as a lone `\r` in Python.
    pub fn with_normalized_line_ends(file: Target<'a>) -> Option<Self> {
        let text = file.text.text();
        let file_type = FileType::of_file(file.path, text).into_iter().find(|row| row.ends_lines_at_cr())?;
        let whole = scripts(file.path, text).ok()?.into_iter().find(|script| script.file_type == file_type)?;
        if whole.is_verbatim() { None } else { Some(Self::new(file, whole)) }
    }

    /// Returns the text of the whole file, and not only of the script.
    pub fn file_text(&self) -> &str {
        self.file.text.text()
    }

    pub fn target(&self) -> Target<'_> {
        match &self.extracted {
            Some(ExtractedText { text, added }) => Target { text, added, ..self.file },
            None => self.file,
        }
    }

    /// Converts a finding's lines from the numbering of [`Self::target`] to the numbering of the file.
    pub fn map_to_file_lines(&self, finding: &mut Finding) {
        finding.line = self.script.file_line(finding.line);
        finding.end_line = self.script.file_line(finding.end_line);
    }
}
