//! A piece of code from a file, with the mapping from its lines back to the file's lines.

use std::borrow::Cow;

use crate::file_type::FileType;

/// A piece of code in one language: a whole file, a `<script>` tag or a notebook's cell.
#[derive(Clone, Debug)]
pub struct Script<'t> {
    pub file_type: &'static FileType,
    pub text: Cow<'t, str>,
    /// Whether the script may be plain text that never runs, such as a `<script>` tag inside another script's string.
    pub is_doubtful: bool,
    /// The file's line number for each line of the script. It is empty if the numbers are the same.
    file_lines: Vec<u32>,
    last_file_line: u32,
}

/// The error for a file whose embedded code cannot be extracted, such as a notebook with invalid JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub line: u32,
}

impl<'t> Script<'t> {
    pub(super) fn whole_file(file_type: &'static FileType, text: &'t str) -> Self {
        if file_type.ends_lines_at_cr && has_lone_carriage_return(text.as_bytes()) {
            Self::from_pieces(file_type, (1..).zip(text.split_inclusive('\n')))
        } else {
            Self { file_type, text: text.into(), is_doubtful: false, file_lines: Vec::new(), last_file_line: u32::MAX }
        }
    }

    /// Joins pieces of text into a script. Each piece comes with the number of the file's line that it is on.
    pub(super) fn from_pieces<'p>(file_type: &'static FileType, pieces: impl Iterator<Item = (u32, &'p str)>) -> Self {
        let mut text = String::new();
        let mut file_lines = Vec::new();
        let mut last_file_line = 1;
        for (file_line, piece) in pieces {
            last_file_line = file_line;
            let mut piece = piece.replace("\r\n", "\n");
            if file_type.ends_lines_at_cr {
                piece = piece.replace('\r', "\n");
            }
            for part in piece.split_inclusive('\n') {
                if text.is_empty() || text.ends_with('\n') {
                    file_lines.push(file_line);
                }
                text.push_str(part);
            }
        }
        Self { file_type, text: text.into(), is_doubtful: false, file_lines, last_file_line }
    }

    /// Whether the script is exactly the text of its file.
    pub fn is_verbatim(&self) -> bool {
        matches!(self.text, Cow::Borrowed(_))
    }

    /// Converts a line number of the script to the line number of the file, as git counts lines.
    pub fn file_line(&self, line: u32) -> u32 {
        let mapped = self.file_lines.get(line.saturating_sub(1) as usize);
        mapped.or(self.file_lines.last()).copied().unwrap_or(line)
    }

    /// Returns an upper bound for the lines of the file that the script covers.
    pub fn last_file_line(&self) -> u32 {
        self.last_file_line
    }
}

fn has_lone_carriage_return(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n'))
}

/// Converts byte offsets to line numbers in one pass over a text. The offsets must be given in increasing order.
pub(super) struct LineCounter<'t> {
    text: &'t str,
    offset: usize,
    line: u32,
}

impl<'t> LineCounter<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub fn line_at(&mut self, offset: usize) -> u32 {
        let skipped = self.text.as_bytes().get(self.offset..offset).unwrap_or_default();
        self.line += memchr::memchr_iter(b'\n', skipped).count() as u32;
        self.offset = self.offset.max(offset);
        self.line
    }
}
