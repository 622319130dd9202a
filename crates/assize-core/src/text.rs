//! Decodes text, indexes its lines, and makes untrusted text safe to print.

use std::borrow::Cow;

/// Decodes `bytes` as UTF-8, or as UTF-16 if a byte order mark says so.
///
/// The byte order mark is dropped, and invalid bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Estimates the tokens in a text of `bytes` bytes: a quarter of them, rounded up, and at least one.
pub fn estimate_tokens(bytes: usize) -> u64 {
    (bytes as u64).div_ceil(4).max(1)
}

/// Shortens `text` to at most `max_bytes`, and appends an ellipsis if anything was cut.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(max_bytes)]).into()
}

/// Trims `text`, and replaces each run of white space with one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a character can reorder the text around it on screen.
pub fn is_bidi_control(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether a terminal or a log viewer would act on a character rather than show it.
pub fn is_active(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || is_bidi_control(character)
        || matches!(character, '\u{2028}' | '\u{2029}')
}

/// Replaces each [active](is_active) character with a visible escape, such as `\u{1b}`.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let spelled = |c: char| if is_active(c) { c.escape_unicode().to_string() } else { c.to_string() };
    text.chars().map(spelled).collect::<String>().into()
}

/// Makes `text` safe to print: escapes control characters, and breaks up anything that a CI runner takes for a command.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for line in escape_controls(&text.replace("\r\n", "\n")).split_inclusive('\n') {
        // GitHub Actions takes a line that starts with `::` for a command.
        if line.trim_start().starts_with("::") {
            shown.push('·');
        }
        shown.push_str(line);
    }
    // CI runners recognise these commands anywhere in a line.
    shown.replace("##[", "## [").replace("##vso[", "## vso[").replace("##teamcity[", "## teamcity[")
}

/// Makes `text` [safe to print](printable) on a single line, by also escaping newlines and tabs. Use it for paths.
pub fn printable_line(text: &str) -> String {
    printable(&text.replace('\n', "\\n").replace('\t', "\\t"))
}

/// A text with an index of its lines. Lines end at `\n` and are numbered from 1, as in git and in editors.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    text: String,
    /// The byte offset at which each line starts.
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: String) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let starts = std::iter::once(0).chain(after_breaks).filter(|start| *start < text.len()).collect();
        Self { text, starts }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the number of lines. A last line without a newline counts too.
    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    /// Returns a line without its line ending, or an empty string if there is no such line.
    pub fn line(&self, number: u32) -> &str {
        let line = self.span(number, number);
        let line = line.strip_suffix('\n').unwrap_or(line);
        line.strip_suffix('\r').unwrap_or(line)
    }

    /// Returns the lines `first..=last` with their line endings. Lines that do not exist are left out.
    pub fn span(&self, first: u32, last: u32) -> &str {
        let start_of = |index: u32| self.starts.get(index as usize).copied().unwrap_or(self.text.len());
        self.text.get(start_of(first.saturating_sub(1))..start_of(last)).unwrap_or_default()
    }

    /// Returns the number of the line that contains the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.starts.partition_point(|start| *start <= offset).max(1) as u32
    }

    /// Applies sorted replacements, and keeps the text's line endings and its byte order mark.
    pub fn replacing(&self, replacements: &[Replacement<'_>]) -> String {
        let uses_crlf = self.span(1, 1).ends_with("\r\n");
        let mut result = String::new();
        let mut next_line = 1;
        for &Replacement { first, last, text } in replacements {
            let replaced = self.span(first, last);
            result.push_str(self.span(next_line, first.saturating_sub(1)));
            if replaced.starts_with('\u{feff}') {
                result.push('\u{feff}');
            }
            if uses_crlf {
                result.push_str(&text.replace('\n', "\r\n"));
            } else {
                result.push_str(text);
            }
            let line_ending = &replaced[replaced.trim_end_matches(['\r', '\n']).len()..];
            result.push_str(line_ending);
            next_line = last.saturating_add(1);
        }
        result.push_str(self.span(next_line, self.count()));
        result
    }
}

/// New text for the lines `first..=last`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Replacement<'t> {
    pub first: u32,
    pub last: u32,
    pub text: &'t str,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printable_text_cannot_drive_a_terminal_or_a_runner() {
        assert_eq!(printable("a\x1b[2J\r\n  ::error::x\r##[group]"), "a\\u{1b}[2J\n·  ::error::x\\u{d}## [group]");
        assert_eq!(printable_line("a\n::b"), "a\\n::b");
    }

    #[test]
    fn lines_are_numbered_from_one() {
        let lines = Lines::new("a\r\n\nc".into());
        assert_eq!((lines.count(), lines.line(0), lines.line(1), lines.line(3), lines.line(4)), (3, "", "a", "c", ""));
        assert_eq!((lines.line_at(0), lines.line_at(3), lines.line_at(4), lines.span(2, 9)), (1, 2, 3, "\nc"));
    }
}
