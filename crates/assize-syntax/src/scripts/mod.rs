//! The code in a file, as what runs it would see it: unwrapped, and with plain line ends.

mod magics;
mod notebook;
mod tags;

use std::borrow::Cow;

use crate::FileType;
use crate::file_type::Wrapping;

/// A stretch of code in one language: a whole file, a script tag or a notebook's cell.
#[derive(Clone, Debug)]
pub struct Script<'t> {
    pub file_type: &'static FileType,
    pub text: Cow<'t, str>,
    /// Whether it may be just text, as a script inside another is.
    pub is_doubtful: bool,
    /// The line of the file that each of its lines is on. Empty if they are the same.
    file_lines: Vec<u32>,
    last_file_line: u32,
}

/// A wrapper whose code cannot be taken out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub line: u32,
}

/// The scripts of a file. It has none if its language is unknown.
pub fn scripts<'t>(path: &str, text: &'t str) -> Result<Vec<Script<'t>>, Unreadable> {
    let mut scripts = Vec::new();
    for file_type in FileType::of_file(path, text) {
        match file_type.wrapping {
            None => scripts.push(Script::whole(file_type, text)),
            Some(Wrapping::ScriptTags) => scripts.extend(tags::scripts(text)?),
            Some(Wrapping::Astro) => scripts.extend(tags::front_matter(text).into_iter().chain(tags::scripts(text)?)),
            Some(Wrapping::Notebook) => scripts.extend(notebook::cells(text)?),
        }
    }
    Ok(scripts)
}

impl<'t> Script<'t> {
    fn whole(file_type: &'static FileType, text: &'t str) -> Self {
        let is_alone = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
        if file_type.ends_lines_at_cr && memchr::memchr_iter(b'\r', text.as_bytes()).any(is_alone) {
            Self::of_pieces(file_type, (1..).zip(text.split_inclusive('\n')))
        } else {
            Self { file_type, text: text.into(), is_doubtful: false, file_lines: Vec::new(), last_file_line: u32::MAX }
        }
    }

    /// Joins pieces of text, each of which stands on one line of the file.
    fn of_pieces<'p>(file_type: &'static FileType, pieces: impl Iterator<Item = (u32, &'p str)>) -> Self {
        let (mut text, mut file_lines) = (String::new(), Vec::new());
        let mut last_file_line = 1;
        for (file_line, piece) in pieces {
            last_file_line = file_line;
            let piece = piece.replace("\r\n", "\n");
            let piece = if file_type.ends_lines_at_cr { piece.replace('\r', "\n") } else { piece };
            for part in piece.split_inclusive('\n') {
                if text.is_empty() || text.ends_with('\n') {
                    file_lines.push(file_line);
                }
                text.push_str(part);
            }
        }
        Self { file_type, text: text.into(), is_doubtful: false, file_lines, last_file_line }
    }

    /// Whether it is the file's own text, line for line.
    pub fn is_verbatim(&self) -> bool {
        matches!(self.text, Cow::Borrowed(_))
    }

    /// The line of the file, as git counts them, that one of its lines is on.
    pub fn file_line(&self, line: u32) -> u32 {
        let own = self.file_lines.get(line.saturating_sub(1) as usize);
        own.or(self.file_lines.last()).copied().unwrap_or(line)
    }

    /// No line of the file after this one is part of it.
    pub fn last_file_line(&self) -> u32 {
        self.last_file_line
    }
}

/// Gives the lines of offsets that are asked for in order.
struct LineCounter<'t> {
    text: &'t str,
    offset: usize,
    line: u32,
}

impl<'t> LineCounter<'t> {
    fn new(text: &'t str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    fn line_at(&mut self, offset: usize) -> u32 {
        let passed = self.text.as_bytes().get(self.offset..offset).unwrap_or_default();
        self.line += memchr::memchr_iter(b'\n', passed).count() as u32;
        self.offset = self.offset.max(offset);
        self.line
    }
}
