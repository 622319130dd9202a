//! Finds the syntax errors that no newer version of a language would accept either, such as a bracket left open.
//!
//! That the grammar rejects some code proves nothing, so each of these needs a second sign.

use super::Parsed;
use super::tokens::{self, Token};
use crate::languages::Language::{Go, Java, JavaScript, Python, Tsx, TypeScript};
use crate::parse::visit;

const BRACKETS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];
/// The words that start a Python statement whose first line has a colon.
const PYTHON_HEADERS: [&str; 12] =
    ["async", "class", "def", "elif", "else", "except", "finally", "for", "if", "try", "while", "with"];
/// The endings of the kinds of Python node that can contain a block.
const PYTHON_BLOCK_PARENTS: [&str; 5] = ["statement", "definition", "clause", "block", "module"];

impl Parsed {
    /// Returns the offset of a certain error in `text`, which is what was parsed. `old_text` is its earlier version.
    pub fn defect(&self, text: &str, old_text: &str) -> Option<usize> {
        let is_python = self.file_type.grammar() == Some(Python);
        if self.errors.offsets.is_empty() {
            return if is_python { self.empty_block() } else { None };
        }
        let tokens = tokens::split(text, self.file_type);
        let rejected: Vec<usize> = self.errors.offsets.iter().map(|error| tokens::index_at(&tokens, *error)).collect();
        if is_python && let Some(offset) = header_without_colon(&tokens, &rejected) {
            return Some(offset);
        }
        if let Some(offset) = rejected.iter().find_map(|index| assignment_without_value(&tokens, *index)) {
            return Some(offset);
        }
        // A repair keeps brackets and quotes paired as they are. So if all errors were repaired, these are in order.
        if !self.errors.is_stuck {
            return None;
        }
        let stuck = *rejected.last()?;
        let has_one_line_strings =
            matches!(self.file_type.grammar(), Some(Go | Java | JavaScript | Python | Tsx | TypeScript));
        if has_one_line_strings && let Some(offset) = unclosed_quote(&tokens, stuck) {
            return Some(offset);
        }
        // Counting characters is a check on the rough tokens, and the old text makes up for brackets in strings.
        if bracket_surplus(text) != bracket_surplus(old_text)
            && let Some(offset) = unpaired_bracket(&tokens)
        {
            return Some(offset);
        }
        let ends_too_early = rejected == [tokens.len()];
        tokens.last().filter(|_| ends_too_early).map(|last| last.start)
    }

    /// Python's grammar accepts an empty block, though Python does not.
    fn empty_block(&self) -> Option<usize> {
        let mut first = None;
        visit(self.tree.root_node(), |node, _| {
            if node.kind() == "block" && node.child_count() == 0 {
                first.get_or_insert(node.start_byte());
            }
            PYTHON_BLOCK_PARENTS.iter().any(|ending| node.kind().ends_with(ending))
        });
        first
    }
}

/// Finds a Python statement such as `def f()` that has no colon, and whose end the grammar rejected.
fn header_without_colon(tokens: &[Token<'_>], rejected: &[usize]) -> Option<usize> {
    let mut depth = 0;
    let mut header = None;
    for (index, token) in tokens.iter().enumerate() {
        if depth == 0 && token.starts_line && (index == 0 || !tokens[index - 1].text.starts_with('\\')) {
            if header.is_some() && rejected.binary_search(&index).is_ok() {
                return header;
            }
            header = PYTHON_HEADERS.contains(&token.text).then_some(token.start);
        }
        if depth == 0 && token.text == ":" {
            header = None;
        }
        depth += token.depth_change();
    }
    None
}

/// Finds `a = ;` or `a = = b`, where the token `rejected` is the one after the first `=`.
fn assignment_without_value(tokens: &[Token<'_>], rejected: usize) -> Option<usize> {
    let [equals, next] = tokens.get(rejected.checked_sub(1)?..=rejected)? else { return None };
    let is_missing = next.text == ";" || (next.text == "=" && next.follows_blank);
    (equals.text == "=" && equals.follows_blank && is_missing).then_some(equals.start)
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
