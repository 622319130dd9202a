//! Splits code into words, strings and punctuation without a grammar, so that it also works on code that is rejected.
//!
//! The split is rough: a quote in a here-document or in the text of JSX misleads it.

use crate::file_type::FileType;
use crate::languages::Language;
use crate::words::is_word_char;

const QUOTES: [&str; 5] = ["\"\"\"", "'''", "\"", "'", "`"];
/// The operators whose `>` closes nothing.
const ARROWS: [&str; 2] = ["=>", "->"];
/// After one of these, a `/` starts a regular expression in JavaScript.
const BEFORE_REGEX: [&str; 10] = ["(", "[", ",", "=", ":", "!", "&", "|", "=>", "return"];

pub(super) struct Token<'t> {
    pub text: &'t str,
    pub start: usize,
    pub starts_line: bool,
    pub follows_blank: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_word_char)
    }

    pub fn is_string(&self) -> bool {
        self.text.starts_with(['"', '\'', '`'])
    }

    pub fn is_unclosed_quote(&self) -> bool {
        self.is_string() && self.text.len() == 1
    }

    /// How the token changes the number of open brackets.
    pub fn depth_change(&self) -> isize {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// Returns the index of the first token that ends after `offset`.
pub(super) fn index_at(tokens: &[Token<'_>], offset: usize) -> usize {
    tokens.partition_point(|token| token.end() <= offset)
}

/// Returns the tokens of a text, without its comments.
pub(super) fn split<'t>(text: &'t str, file_type: &FileType) -> Vec<Token<'t>> {
    let has_lifetimes = file_type.grammar() == Some(Language::Rust);
    let has_regexes = matches!(file_type.grammar(), Some(Language::JavaScript | Language::TypeScript | Language::Tsx));
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let mut start = 0;
    let mut starts_line = true;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        if first.is_whitespace() || first == '\u{feff}' {
            starts_line |= first == '\n';
            start += first.len_utf8();
        } else if let Some(length) = comment_length(rest, file_type) {
            start += length;
        } else {
            let is_regex =
                has_regexes && first == '/' && tokens.last().is_some_and(|last| BEFORE_REGEX.contains(&last.text));
            let length =
                if is_regex { regex_length(rest).unwrap_or(1) } else { token_length(rest, first, has_lifetimes) };
            let follows_blank = text[..start].ends_with([' ', '\t']);
            tokens.push(Token { text: &rest[..length], start, starts_line, follows_blank });
            starts_line = false;
            start += length;
        }
    }
    tokens
}

fn comment_length(rest: &str, file_type: &FileType) -> Option<usize> {
    if file_type.comments.line.iter().any(|marker| rest.starts_with(marker)) {
        return Some(rest.find('\n').unwrap_or(rest.len()));
    }
    let mut blocks = file_type.comments.block.iter().filter(|(open, _)| !QUOTES.contains(open));
    let (open, close) = blocks.find(|(open, _)| rest.starts_with(open))?;
    Some(rest[open.len()..].find(close).map_or(rest.len(), |end| open.len() + end + close.len()))
}

fn token_length(rest: &str, first: char, has_lifetimes: bool) -> usize {
    let word_end = |from: usize| rest[from..].find(|c| !is_word_char(c)).map_or(rest.len(), |end| from + end);
    if is_word_char(first) {
        return word_end(0);
    }
    if has_lifetimes && first == '\'' && word_end(1) > 1 && !rest[word_end(1)..].starts_with('\'') {
        return word_end(1);
    }
    if let Some(quote) = QUOTES.iter().find(|quote| rest.starts_with(*quote)) {
        return string_length(rest, quote).unwrap_or(1);
    }
    if first == '\\' || ARROWS.iter().any(|arrow| rest.starts_with(arrow)) {
        return rest.ceil_char_boundary(2);
    }
    first.len_utf8()
}

/// Returns `None` if the string is not closed.
fn string_length(rest: &str, quote: &str) -> Option<usize> {
    let may_span_lines = quote.len() > 1 || quote == "`";
    let bytes = rest.as_bytes();
    let mut at = quote.len();
    loop {
        match bytes.get(at)? {
            b'\\' => at += if bytes[at..].starts_with(b"\\\r\n") { 3 } else { 2 },
            b'\n' if !may_span_lines => return None,
            _ if bytes[at..].starts_with(quote.as_bytes()) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}

/// Returns `None` if the regular expression does not end soon, on its line.
fn regex_length(rest: &str) -> Option<usize> {
    const MAX_BYTES: usize = 500;
    let mut is_in_class = false;
    let mut bytes = rest.bytes().enumerate().take(MAX_BYTES).skip(1);
    loop {
        match bytes.next()? {
            (_, b'\n') => return None,
            (_, b'\\') => _ = bytes.next(),
            (_, b'[') => is_in_class = true,
            (_, b']') => is_in_class = false,
            (at, b'/') if !is_in_class => return Some(at + 1),
            _ => {}
        }
    }
}
