//! Parsing within a deadline, and a budget of work that is proportional to the text.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::Language;

/// Longer text is outlined by the text heuristic.
pub const MAX_PARSED_BYTES: usize = 2 << 20;

/// Text is handed over in pieces, so that a lexer which keeps rescanning it is seen doing so.
const PIECE_BYTES: usize = 256;
const MAX_READS_PER_PIECE: usize = 64;
/// The parser reports once per hundred steps, so this allows six steps a byte.
const BYTES_PER_REPORT: usize = 16;
/// Room for error recovery in a short file.
const ALLOWANCE: usize = 2000;

/// Why there is no syntax tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GaveUp {
    Overdue,
    TooCostly,
}

/// The syntax tree. The budget counts steps, so without a deadline the result is the same on every machine.
pub fn parse(language: Language, text: &str, deadline: Option<Instant>) -> Result<Tree, GaveUp> {
    parse_with(&language.grammar(), text, deadline)
}

/// As [`parse`], for a grammar that is not a [`Language`].
pub fn parse_with(grammar: &tree_sitter::Language, text: &str, deadline: Option<Instant>) -> Result<Tree, GaveUp> {
    let mut parser = Parser::new();
    parser.set_language(grammar).map_err(|_| GaveUp::TooCostly)?;
    let gave_up = Cell::new(None);
    let spend = |left: &mut usize| {
        *left = left.saturating_sub(1);
        if *left == 0 {
            gave_up.set(Some(GaveUp::TooCostly));
        } else if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            gave_up.set(Some(GaveUp::Overdue));
        }
        gave_up.get().is_none()
    };
    let mut reads = ALLOWANCE + text.len() / PIECE_BYTES * MAX_READS_PER_PIECE;
    let mut reports = ALLOWANCE + text.len() / BYTES_PER_REPORT;
    let mut read = |at: usize, _| {
        let end = text.ceil_char_boundary(at + PIECE_BYTES);
        if spend(&mut reads) { text.as_bytes().get(at..end).unwrap_or_default() } else { &[] }
    };
    let mut progress =
        |_: &ParseState| if spend(&mut reports) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
    match gave_up.get() {
        Some(cause) => Err(cause),
        None => tree.ok_or(GaveUp::TooCostly),
    }
}

/// The syntax tree, unless the text is too long or too costly.
pub(crate) fn if_cheap(language: Language, text: &str) -> Option<Tree> {
    (text.len() <= MAX_PARSED_BYTES).then(|| parse(language, text, None).ok())?
}

/// Visits the nodes in the order of the text. `enter` gets each with its parent, and says whether to look inside.
pub fn visit<'t>(root: Node<'t>, mut enter: impl FnMut(Node<'t>, Option<Node<'t>>) -> bool) {
    let (mut cursor, mut parents) = (root.walk(), Vec::new());
    loop {
        let node = cursor.node();
        if enter(node, parents.last().copied()) && cursor.goto_first_child() {
            parents.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            parents.pop();
        }
    }
}
