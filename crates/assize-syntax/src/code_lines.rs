//! Separates the code of a file from its comments, strings and prose.

use std::borrow::Cow;
use std::ops::Range;

use tree_sitter::Tree;

use crate::file_type::{Comments, Content, FileType};
use crate::non_code::{NonCode, SpanKind};
use crate::parse;
use crate::scripts::{Script, scripts};

/// Replaces white space inside a string in [`bare_lines`], because there the white space is part of the code.
pub const SPACE_IN_STRING: char = '␣';
/// A line with fewer letters and digits, such as `if` or a brace, appears in any file and carries no information.
const MIN_ALPHANUMERICS: usize = 4;
/// A line without code punctuation counts as prose if it has this many plain words.
const MIN_PROSE_WORDS: usize = 4;

/// Returns the `wanted` lines that contain code, each with its number and without its comments.
///
/// A line that has only comments, strings, brackets or prose is left out.
pub fn code_lines(path: &str, text: &str, wanted: impl Fn(u32) -> bool) -> Vec<(u32, String)> {
    if FileType::of_file(path, text).is_empty() {
        return code_lines_of_script(text, None, Comments::ANY, &wanted);
    }
    let mut lines = Vec::new();
    for (script, tree) in parsed_scripts(path, text) {
        let is_wanted = |line| wanted(script.file_line(line));
        let found = code_lines_of_script(&script.text, tree.as_ref(), script.file_type.comments, &is_wanted);
        lines.extend(found.into_iter().map(|(line, code)| (script.file_line(line), code)));
    }
    lines
}

/// Like [`code_lines`], but also returns short lines, markup, and lines that hold only data or part of a string.
///
/// Comments, docstrings and sentences are still left out.
pub fn lines_with_values(path: &str, text: &str, wanted: impl Fn(u32) -> bool) -> Vec<(u32, String)> {
    let file_type = FileType::of_path(path).or_else(|| FileType::of_shebang(text));
    let non_code = match file_type {
        Some(file_type) if file_type.content != Content::Prose => {
            NonCode::find(text, parse_as(file_type, text).as_ref(), file_type.comments)
        }
        _ => NonCode::find(text, None, Comments::ANY),
    };
    let is_data = file_type.is_some_and(|file_type| file_type.content == Content::Data);
    let mut lines = Vec::new();
    let mut line_start = 0;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if wanted(number) {
            let (_, value) = strip_line(line, line_start, &non_code);
            let value = value.trim();
            let first_letter = line_start + line.len() - line.trim_start().len();
            let is_docstring = !is_data && non_code.is_in_lone_string(text, first_letter);
            // A string or a page may hold another language, with its own comments.
            let is_comment = ["//", "/*", "* ", "# ", "-- "].iter().any(|marker| value.starts_with(marker));
            if value.contains(char::is_alphanumeric) && !is_docstring && !is_comment && !is_sentence(value) {
                lines.push((number, value.to_owned()));
            }
        }
        line_start += line.len();
    }
    lines
}

/// A script, with the positions of its strings and comments.
pub struct Lexed<'t> {
    pub text: Cow<'t, str>,
    /// Byte ranges of `text`, in order.
    pub strings_and_comments: Vec<Range<usize>>,
    /// Whether a grammar parsed the script. Without a grammar, a multi-line string may be mistaken for code.
    pub is_exact: bool,
}

/// Finds the strings and comments in each script of a file. A prose file has no scripts.
pub fn lex<'t>(path: &str, text: &'t str) -> Vec<Lexed<'t>> {
    let mut lexed = Vec::new();
    for (script, tree) in parsed_scripts(path, text) {
        let non_code = NonCode::find(&script.text, tree.as_ref(), script.file_type.comments);
        let strings_and_comments = match &tree {
            Some(tree) => non_code.into_ranges_without_interpolations(tree),
            None => non_code.into_ranges(),
        };
        lexed.push(Lexed { text: script.text, strings_and_comments, is_exact: tree.is_some() });
    }
    lexed
}

/// Returns every line without its comments and white space. White space in a string becomes [`SPACE_IN_STRING`].
pub fn bare_lines(path: &str, text: &str) -> Vec<String> {
    let non_code = match FileType::of_path(path).or_else(|| FileType::of_shebang(text)) {
        Some(file_type) if file_type.content != Content::Prose => {
            NonCode::find(text, parse_as(file_type, text).as_ref(), file_type.comments)
        }
        _ => NonCode::default(),
    };
    let mut lines = Vec::new();
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let trimmed_start = line_start + line.len() - line.trim_start().len();
        let mut bare = String::new();
        for (offset, c) in line.trim().char_indices() {
            match non_code.kind_at(trimmed_start + offset) {
                Some(SpanKind::Comment) => {}
                Some(SpanKind::String) if c.is_whitespace() => bare.push(SPACE_IN_STRING),
                None if c.is_whitespace() => {}
                _ => bare.push(c),
            }
        }
        lines.push(bare);
        line_start += line.len();
    }
    lines
}

fn parse_as(file_type: &FileType, text: &str) -> Option<Tree> {
    parse::within_limits(file_type.grammar()?, text)
}

/// Returns the scripts of a file that are certainly code, each with its syntax tree if it can be parsed.
fn parsed_scripts<'t>(path: &str, text: &'t str) -> impl Iterator<Item = (Script<'t>, Option<Tree>)> + use<'t> {
    let is_code = |script: &Script<'_>| script.file_type.content != Content::Prose && !script.is_doubtful;
    scripts(path, text).unwrap_or_default().into_iter().filter(is_code).map(|script| {
        let tree = parse_as(script.file_type, &script.text);
        (script, tree)
    })
}

fn code_lines_of_script(
    text: &str,
    tree: Option<&Tree>,
    comments: Comments,
    wanted: &dyn Fn(u32) -> bool,
) -> Vec<(u32, String)> {
    let non_code = NonCode::find(text, tree, comments);
    let mut lines = Vec::new();
    let mut line_start = 0;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if wanted(number) {
            let (code, code_and_strings) = strip_line(line, line_start, &non_code);
            // Without a syntax tree, the line may be part of a comment or string that was not recognised.
            let is_prose = is_sentence(&code) || (tree.is_none() && is_mostly_words(&code));
            if !is_prose && code.chars().filter(|c| c.is_alphanumeric()).count() >= MIN_ALPHANUMERICS {
                lines.push((number, code_and_strings.trim().to_owned()));
            }
        }
        line_start += line.len();
    }
    lines
}

/// Returns a line without its comments and strings, and the same line without only its comments.
fn strip_line(line: &str, line_start: usize, non_code: &NonCode) -> (String, String) {
    let mut code = String::new();
    let mut code_and_strings = String::new();
    for (offset, c) in line.char_indices() {
        match non_code.kind_at(line_start + offset) {
            Some(SpanKind::Comment) => {}
            Some(SpanKind::String) => code_and_strings.push(c),
            None => {
                code.push(c);
                code_and_strings.push(c);
            }
        }
    }
    (code, code_and_strings)
}

/// Whether a line consists only of words, starts with a capital letter and ends with `.` or `!`.
fn is_sentence(line: &str) -> bool {
    let line = line.trim();
    let is_word = |word: &str| word.trim_matches(|c| "(),.:;!".contains(c)).chars().all(char::is_alphanumeric);
    line.starts_with(char::is_uppercase) && line.ends_with(['.', '!']) && line.split_whitespace().all(is_word)
}

fn is_mostly_words(line: &str) -> bool {
    let is_word = |word: &&str| word.trim_end_matches([',', '.', ':', '!']).chars().all(char::is_alphabetic);
    let has_code_punctuation = line.contains(['(', '{', '[', '=', ';', '$', '|']);
    !has_code_punctuation && line.split_whitespace().filter(is_word).count() >= MIN_PROSE_WORDS
}
