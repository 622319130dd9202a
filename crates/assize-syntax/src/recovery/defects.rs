//! Finds the syntax errors that no newer version of a language would accept either, such as a bracket left open.
//!
//! That the grammar rejects some code proves nothing, so each of these needs a second sign.

use super::tokens::{self, Token};
use super::{Parsed, python};
use crate::languages::Language::{Go, Java, JavaScript, Php, Python, Rust, Tsx, TypeScript};

const BRACKETS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];
/// The operators that need a value after them.
const OPERATORS: [&str; 11] = ["=", "+=", "-=", "==", "!=", "===", "!==", "&&", "||", "+", "-"];
const MAX_OPERATOR_BYTES: usize = 3;

impl Parsed {
    /// Returns the offset of a certain error in `text`, which is what was parsed. `old_text` is its earlier version.
    pub fn defect(&self, text: &str, old_text: &str) -> Option<usize> {
        let language = self.file_type.grammar();
        let is_python = language == Some(Python);
        if self.errors.offsets.is_empty() {
            return if is_python { python::empty_block(&self.tree) } else { None };
        }
        let tokens = tokens::split(text, self.file_type);
        let rejected: Vec<usize> = self.errors.offsets.iter().map(|error| tokens::index_at(&tokens, *error)).collect();
        if is_python && let Some(offset) = python::broken_statement(&tokens, &rejected) {
            return Some(offset);
        }
        let is_rust = language == Some(Rust);
        if let Some(offset) = rejected.iter().find_map(|index| missing_value(&tokens, *index, is_rust)) {
            return Some(offset);
        }
        if matches!(language, Some(Java | Php | Rust))
            && let Some(offset) = self.errors.unseparated.iter().find_map(|error| missing_semicolon(&tokens, *error))
        {
            return Some(offset);
        }
        // A repair keeps brackets and quotes paired as they are. So if all errors were repaired, these are in order.
        if !self.errors.is_stuck {
            return None;
        }
        let stuck = *rejected.last()?;
        let has_one_line_strings = matches!(language, Some(Go | Java | JavaScript | Python | Tsx | TypeScript));
        // In the text of JSX, a quote is an ordinary character.
        let may_be_jsx = matches!(language, Some(JavaScript | Tsx)) && text.contains("</");
        if has_one_line_strings
            && !may_be_jsx
            && let Some(offset) = unclosed_quote(&tokens, stuck)
        {
            return Some(offset);
        }
        // Counting characters is a check on the rough tokens, and the old text makes up for brackets in strings.
        if bracket_surplus(text) != bracket_surplus(old_text)
            && let Some(offset) = unpaired_bracket(&tokens)
        {
            return Some(offset);
        }
        let ends_too_early = rejected == [tokens.len()];
        if ends_too_early { tokens.last().map(|last| last.start) } else { None }
    }
}

/// Returns the operator that ends just before the token `end`, if it follows a blank and needs a value.
pub(super) fn operator_before(tokens: &[Token<'_>], end: usize) -> Option<String> {
    let start = (end.saturating_sub(MAX_OPERATOR_BYTES)..end).rfind(|index| tokens[*index].follows_blank)?;
    let operator: String = tokens[start..end].iter().map(|token| token.text).collect();
    OPERATORS.contains(&operator.as_str()).then_some(operator)
}

/// Finds `a = ;`, `f(a + )`, `a = = b` and `f(a,, b)`, where the token `rejected` stands in place of the value.
fn missing_value(tokens: &[Token<'_>], rejected: usize, is_rust: bool) -> Option<usize> {
    let [previous, next] = tokens.get(rejected.checked_sub(1)?..=rejected)? else { return None };
    let is_end = [";", ",", ")", "]", "}"].contains(&next.text) || (next.text == "=" && next.follows_blank);
    // Rust's bounds may end in `+`.
    let needs_value = operator_before(tokens, rejected).is_some_and(|operator| !(is_rust && operator == "+"));
    ((needs_value && is_end) || (previous.text == "," && next.text == ",")).then_some(previous.start)
}

/// Finds a line that ends in a call or a literal, where a `;` was all that the parser needed at `error`.
fn missing_semicolon(tokens: &[Token<'_>], error: usize) -> Option<usize> {
    let last = &tokens[tokens::index_at(tokens, error).checked_sub(1)?];
    let ends_value = last.text == ")" || last.is_string() || last.text.starts_with(|c: char| c.is_ascii_digit());
    ends_value.then_some(last.start)
}

/// Finds a quote that is not closed, on the line of the last token that the grammar accepted or of the next.
fn unclosed_quote(tokens: &[Token<'_>], rejected: usize) -> Option<usize> {
    let line_start = tokens[..rejected].iter().rposition(|token| token.starts_line).unwrap_or(0);
    let near = &tokens[line_start..tokens.len().min(rejected + 1)];
    near.iter().find(|token| token.is_unclosed_quote()).map(|token| token.start)
}

/// For each kind of bracket, returns how many more are opened than closed.
fn bracket_surplus(text: &str) -> [isize; 3] {
    BRACKETS.map(|(open, close)| text.matches(open).count() as isize - text.matches(close).count() as isize)
}

fn unpaired_bracket(tokens: &[Token<'_>]) -> Option<usize> {
    let mut open: Vec<&Token<'_>> = Vec::new();
    for token in tokens {
        if token.depth_change() > 0 {
            open.push(token);
        } else if token.depth_change() < 0 && open.pop().is_none_or(|last| !BRACKETS.contains(&(last.text, token.text)))
        {
            return Some(token.start);
        }
    }
    open.last().map(|token| token.start)
}
