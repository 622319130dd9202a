//! Locates code that a model quoted, ignoring white space and any line numbers or signs that it copied from the diff.

use std::ops::Range;

use assize_core::finding::Side;
use assize_core::text::{Lines, escape_controls};

/// A quote with this many matches is so common that further matches make no difference.
const MAX_MATCHES: usize = 10_000;
/// A match on a longer line is not mapped back to its exact columns.
const MAX_LINE_BYTES: usize = 2000;

/// A text with its white space removed, which can map an offset back to a line.
pub struct Squeezed {
    text: String,
    /// The offset in `text` at which each line starts.
    line_starts: Vec<usize>,
}

/// One place where a quote occurs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuoteMatch {
    pub line: u32,
    pub end_line: u32,
    /// Where the quote starts in its first line and ends in its last line, in bytes and not counting white space.
    columns: Range<usize>,
}

/// Returns the characters of `text` that are not white space.
pub fn squeeze(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| !character.is_whitespace())
}

/// Yields each offset at which `needle` occurs in `text`, including overlapping matches. `needle` must not be empty.
pub(crate) fn overlapping_matches(text: &str, needle: &str) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text.get(from..)?.find(needle)?;
        from = text.ceil_char_boundary(start + 1);
        Some(start)
    })
}

impl Squeezed {
    pub fn new(lines: &Lines) -> Self {
        let mut text = String::new();
        let mut line_starts = Vec::new();
        for number in 1..=lines.count() {
            line_starts.push(text.len());
            // The model saw control characters spelled out, so it quotes them that way.
            text.extend(squeeze(&escape_controls(lines.line(number))));
        }
        Self { text, line_starts }
    }

    /// Finds each place where `needle` occurs without starting or ending inside a word.
    ///
    /// `needle` must have no white space, and `lines` must be the text that this value was built from.
    pub fn find(&self, needle: &str, lines: &Lines) -> Vec<QuoteMatch> {
        if needle.is_empty() {
            return Vec::new();
        }
        // Overlapping matches count: in a run of `}` lines, every adjacent pair matches `}}`.
        overlapping_matches(&self.text, needle)
            .take(MAX_MATCHES)
            .map(|start| self.match_at(start..start + needle.len()))
            .filter(|found| !found.splits_a_word(needle, lines))
            .collect()
    }

    fn match_at(&self, bytes: Range<usize>) -> QuoteMatch {
        let line_index = |offset: usize| self.line_starts.partition_point(|start| *start <= offset) - 1;
        let first = line_index(bytes.start);
        let last = line_index(bytes.end - 1);
        QuoteMatch {
            line: first as u32 + 1,
            end_line: last as u32 + 1,
            columns: bytes.start - self.line_starts[first]..bytes.end - self.line_starts[last],
        }
    }
}

impl QuoteMatch {
    /// Returns the text before the quote on its first line, and the text after it on its last line.
    ///
    /// Returns `None` if one of those lines is very long or has control characters.
    pub fn surroundings<'l>(&self, lines: &'l Lines) -> Option<(&'l str, &'l str)> {
        let first_line = lines.line(self.line);
        let last_line = lines.line(self.end_line);
        let first = char_positions(first_line)?.find(|position| position.squeezed.start == self.columns.start)?;
        let last = char_positions(last_line)?.find(|position| position.squeezed.end == self.columns.end)?;
        Some((&first_line[..first.original.start], &last_line[last.original.end..]))
    }

    /// Whether this match of `needle` starts or ends in the middle of a word.
    fn splits_a_word(&self, needle: &str, lines: &Lines) -> bool {
        let Some((before, after)) = self.surroundings(lines) else { return false };
        joins_into_word(before, needle) || joins_into_word(needle, after)
    }
}

/// Whether `left` ends, and `right` starts, with a character that can be part of an identifier.
fn joins_into_word(left: &str, right: &str) -> bool {
    let is_word_char = |c: char| c.is_alphanumeric() || c == '_';
    left.ends_with(is_word_char) && right.starts_with(is_word_char)
}

/// The bytes that one character occupies in a line, with and without the line's white space.
struct CharPosition {
    original: Range<usize>,
    squeezed: Range<usize>,
}

/// Returns the position of each character that is not white space, or `None` if the line cannot be mapped.
fn char_positions(line: &str) -> Option<impl Iterator<Item = CharPosition>> {
    if line.len() > MAX_LINE_BYTES || escape_controls(line) != line {
        return None;
    }
    let mut squeezed_offset = 0;
    Some(line.char_indices().filter(|(_, c)| !c.is_whitespace()).map(move |(offset, c)| {
        let squeezed = squeezed_offset..squeezed_offset + c.len_utf8();
        squeezed_offset = squeezed.end;
        CharPosition { original: offset..offset + c.len_utf8(), squeezed }
    }))
}

/// Returns the needles to search for on `side`, from the most literal reading of `quote` to the least.
///
/// These are the quote as it is, without line numbers, without diff signs, and without both. None has white space.
pub fn interpretations(quote: &str, side: Side) -> [String; 4] {
    let lines = code_lines(quote);
    let unnumbered: Vec<&str> = lines.iter().map(|line| strip_line_number(line)).collect();
    [
        squeeze(quote).collect(),
        unnumbered.iter().flat_map(|line| squeeze(line)).collect(),
        lines.iter().filter_map(|line| strip_sign(line, side)).flat_map(squeeze).collect(),
        unnumbered.iter().filter_map(|line| strip_sign(line, side)).flat_map(squeeze).collect(),
    ]
}

/// Returns the lines of `quote` without Markdown fences and hunk headings.
fn code_lines(quote: &str) -> Vec<&str> {
    // What follows an opening fence on the same line is the name of a language.
    let has_opening_fence = quote.starts_with("```") && quote.contains('\n');
    quote
        .trim_matches('`')
        .lines()
        .filter(|line| !["```", "@@"].iter().any(|marker| line.trim_start().starts_with(marker)))
        .skip(usize::from(has_opening_fence))
        .collect()
}

/// Removes a leading line number such as `12`, `12:`, `12 |` or `L12→`.
fn strip_line_number(line: &str) -> &str {
    let line = line.trim_start();
    let rest = line.strip_prefix('L').unwrap_or(line).trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = line.trim_start_matches('L').len() > rest.len();
    if is_numbered { rest.trim_start().strip_prefix([':', '|', '→']).unwrap_or(rest) } else { line }
}

/// Removes a leading `+`, `-` or `>`. Returns `None` if the sign puts the line on the other side of the diff.
fn strip_sign(line: &str, side: Side) -> Option<&str> {
    let other_sign = if side == Side::New { '-' } else { '+' };
    let line = line.trim_start();
    if line.starts_with(other_sign) {
        return None;
    }
    Some(line.strip_prefix(['+', '-', '>']).unwrap_or(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "def f(a):\n    total = a +\\\n        1\n\n    subtotal = a\n    return total\n";

    fn lines_of(quote: &str) -> Vec<(u32, u32)> {
        let lines = Lines::new(CODE.to_owned());
        let found = interpretations(quote, Side::New).map(|needle| Squeezed::new(&lines).find(&needle, &lines));
        found
            .iter()
            .find(|spots| !spots.is_empty())
            .into_iter()
            .flatten()
            .map(|spot| (spot.line, spot.end_line))
            .collect()
    }

    #[test]
    fn spacing_signs_numbers_and_fences_do_not_matter() {
        for quote in [
            "subtotal=a\r\n\treturn  total",
            "+    subtotal = a\n-    return a\n+    return total",
            "5 +    subtotal = a\n6      return total",
            "5: subtotal = a\n6 | return total",
            "```python\nsubtotal = a\nreturn total\n```",
        ] {
            assert_eq!(lines_of(quote), [(5, 6)], "{quote}");
        }
    }

    #[test]
    fn a_quote_is_never_part_of_a_word_and_never_empty() {
        assert_eq!(lines_of("total = a"), [(2, 2)]);
        assert!(lines_of(" \n").is_empty() && lines_of("return tot").is_empty());
    }
}

#[cfg(test)]
mod fuzz {
    use assize_core::text::decode;

    use super::*;

    #[test]
    fn a_spot_holds_the_quote() {
        // A quote, `§`, and the code.
        let seeds = [
            "```py\n2 +  é = a\n3 | return é\n```§def f(a):\r\n\té = a\r\n\r\n\treturn é\r\n",
            "L1→ }\n> }§}\n}\n }",
            "-b()\n+c(\u{a0}1)§a = '\u{202e}'; b()\nc(1) // 🦀\n",
        ];
        assize_fuzz::run("quote", &seeds, |bytes| {
            let text = decode(bytes);
            let Some((quote, code)) = text.split_once('§') else { return false };
            let lines = Lines::new(code.to_owned());
            let squeezed = Squeezed::new(&lines);
            let mut is_found = false;
            for needle in [Side::New, Side::Old].into_iter().flat_map(|side| interpretations(quote, side)) {
                for spot in squeezed.find(&needle, &lines) {
                    assert!(1 <= spot.line && spot.line <= spot.end_line && spot.end_line <= lines.count());
                    let shown = (spot.line..=spot.end_line).map(|number| escape_controls(lines.line(number)));
                    let shown: String = squeeze(&shown.collect::<String>()).collect();
                    assert!(shown.contains(&needle));
                    if let Some((before, after)) = spot.surroundings(&lines) {
                        assert_eq!(squeeze(&[before, &needle, after].concat()).collect::<String>(), shown);
                    }
                    is_found = true;
                }
            }
            is_found
        });
    }
}
