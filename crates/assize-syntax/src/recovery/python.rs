//! Finds the statements that no version of Python accepts.

use tree_sitter::Tree;

use super::defects::operator_before;
use super::tokens::Token;
use crate::parse::visit;

/// The words that start a statement whose first line has a colon.
const HEADERS: [&str; 12] =
    ["async", "class", "def", "elif", "else", "except", "finally", "for", "if", "try", "while", "with"];
/// The keywords that no statement ends with.
const OPEN_ENDED: [&str; 11] = ["and", "as", "assert", "await", "del", "from", "import", "in", "is", "not", "or"];
/// The other words that may stand next to a value, in Python 2 or 3.
const OTHER_KEYWORDS: [&str; 12] =
    ["case", "exec", "global", "lambda", "lazy", "match", "nonlocal", "print", "raise", "return", "type", "yield"];
const FOREIGN_OPERATORS: [&str; 4] = ["&&", "||", "===", "!=="];
/// The endings of the kinds of node that can contain a block.
const BLOCK_PARENTS: [&str; 5] = ["statement", "definition", "clause", "block", "module"];

/// The grammar accepts an empty block, though Python does not.
pub(super) fn empty_block(tree: &Tree) -> Option<usize> {
    let mut first = None;
    visit(tree.root_node(), |node, _| {
        if node.kind() == "block" && node.child_count() == 0 {
            first.get_or_insert(node.start_byte());
        }
        BLOCK_PARENTS.iter().any(|ending| node.kind().ends_with(ending))
    });
    first
}

/// Returns the offset of a certain error. `rejected` holds the indexes of the tokens that the grammar rejected.
pub(super) fn broken_statement(tokens: &[Token<'_>], rejected: &[usize]) -> Option<usize> {
    let starts = statement_starts(tokens);
    for (number, &start) in starts.iter().enumerate() {
        let start_of = |number: usize| starts.get(number).copied().unwrap_or(tokens.len());
        let Some(&error) = rejected.get(rejected.partition_point(|index| *index < start)) else { break };
        // The grammar takes the next line for the rest of an unfinished statement, and so may fail only there.
        if error > start_of(number + 2) {
            continue;
        }
        let statement = &tokens[start..start_of(number + 1)];
        // An open bracket is reported by the check for every language.
        if statement.iter().map(Token::depth_change).sum::<isize>() != 0 {
            continue;
        }
        if let Some(token) = broken_header(statement).or_else(|| open_end(statement)) {
            return Some(token.start);
        }
        if let Some(token) = misplaced(statement, error - start) {
            return Some(token.start);
        }
    }
    None
}

fn statement_starts(tokens: &[Token<'_>]) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        if depth == 0 && token.starts_line && (index == 0 || !tokens[index - 1].text.starts_with('\\')) {
            starts.push(index);
        }
        depth += token.depth_change();
    }
    starts
}

/// Finds `def f()` with no colon, `def f:`, `else if a:` and `if a = b:`.
fn broken_header<'s, 't>(statement: &'s [Token<'t>]) -> Option<&'s Token<'t>> {
    let keyword = statement.first().filter(|first| HEADERS.contains(&first.text))?;
    let mut depth = 0;
    let outside_brackets = statement.iter().enumerate().filter(|(_, token)| {
        depth += token.depth_change();
        depth == 0
    });
    let mut has_assignment = false;
    for (index, token) in outside_brackets {
        has_assignment |= operator_before(statement, index).is_some_and(|operator| operator == "=")
            && (token.follows_blank || token.text != "=");
        if token.text == ":" {
            let is_broken = match keyword.text {
                "if" | "elif" | "while" => has_assignment,
                "else" | "try" | "finally" => index > 1,
                "def" => index <= 2,
                _ => false,
            };
            return is_broken.then_some(keyword);
        }
    }
    Some(keyword)
}

/// Finds `a = b +` and `from a import`.
fn open_end<'s, 't>(statement: &'s [Token<'t>]) -> Option<&'s Token<'t>> {
    let last = statement.last()?;
    (OPEN_ENDED.contains(&last.text) || operator_before(statement, statement.len()).is_some()).then_some(last)
}

/// Finds `a && b`, and two values with nothing between them, at the token `rejected`.
fn misplaced<'s, 't>(statement: &'s [Token<'t>], rejected: usize) -> Option<&'s Token<'t>> {
    let token = statement.get(rejected)?;
    let is_foreign = |end| operator_before(statement, end).is_some_and(|found| FOREIGN_OPERATORS.contains(&&*found));
    if (rejected + 1..=statement.len().min(rejected + 2)).any(is_foreign) {
        return Some(token);
    }
    // A statement's first word may be a keyword that is newer than the grammar.
    let previous = statement.get(rejected.checked_sub(1).filter(|index| *index > 0)?)?;
    let ends_value = is_value(previous) || previous.depth_change() < 0;
    let is_prefix = |next: &Token<'_>| next.is_string() && next.start == token.end();
    let starts_string = token.is_string() || statement.get(rejected + 1).is_some_and(is_prefix);
    let is_apart = previous.end() < token.start;
    (ends_value && is_value(token) && is_apart && !(previous.is_string() && starts_string)).then_some(token)
}

fn is_value(token: &Token<'_>) -> bool {
    let is_keyword = HEADERS.iter().chain(&OPEN_ENDED).chain(&OTHER_KEYWORDS).any(|word| *word == token.text);
    token.is_string() || (token.is_word() && !is_keyword)
}
