//! Runs tree-sitter with a deadline and a work budget, so that hostile text cannot stall a review.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::languages::Language;

/// Longer text is not parsed. Its outline comes from the text heuristic.
pub const MAX_PARSED_BYTES: usize = 2 << 20;

/// The parser gets the text in chunks of this size. Counting its reads catches a lexer that keeps rescanning the text.
pub(crate) const CHUNK_BYTES: usize = 256;
const MAX_READS_PER_CHUNK: usize = 64;
/// The parser reports progress every hundred steps, so this allows about six steps for each byte.
const BYTES_PER_PROGRESS_REPORT: usize = 16;
/// Extra reads and progress reports for every file, so that a short file can afford error recovery.
const BASE_BUDGET: usize = 2000;

/// Why parsing produced no syntax tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseError {
    /// The deadline passed.
    Overdue,
    /// The work budget ran out.
    TooCostly,
}

/// Parses `text` within a work budget that is proportional to its length.
///
/// The budget counts steps, so without a deadline the result is the same on every machine.
pub(crate) fn parse_with(
    grammar: &tree_sitter::Language,
    text: &str,
    deadline: Option<Instant>,
) -> Result<Tree, ParseError> {
    let mut parser = Parser::new();
    parser.set_language(grammar).map_err(|_| ParseError::TooCostly)?;

    let gave_up = Cell::new(None);
    // Takes one unit from a budget, and returns whether parsing may continue.
    let spend = |budget: &mut usize| {
        *budget = budget.saturating_sub(1);
        if *budget == 0 {
            gave_up.set(Some(ParseError::TooCostly));
        } else if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            gave_up.set(Some(ParseError::Overdue));
        }
        gave_up.get().is_none()
    };

    let mut reads_left = BASE_BUDGET + text.len() / CHUNK_BYTES * MAX_READS_PER_CHUNK;
    let mut read_chunk = |start: usize, _| {
        let end = text.ceil_char_boundary(start + CHUNK_BYTES);
        if spend(&mut reads_left) { text.as_bytes().get(start..end).unwrap_or_default() } else { &[] }
    };
    let mut reports_left = BASE_BUDGET + text.len() / BYTES_PER_PROGRESS_REPORT;
    let mut on_progress =
        |_: &ParseState| if spend(&mut reports_left) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };

    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let tree = parser.parse_with_options(&mut read_chunk, None, Some(options));
    match gave_up.get() {
        Some(cause) => Err(cause),
        None => tree.ok_or(ParseError::TooCostly),
    }
}

/// Parses `text`, unless it is longer than [`MAX_PARSED_BYTES`] or exhausts the work budget.
pub(crate) fn within_limits(language: Language, text: &str) -> Option<Tree> {
    if text.len() > MAX_PARSED_BYTES {
        return None;
    }
    parse_with(&(language.spec().grammar)(), text, None).ok()
}

/// Visits the nodes in source order. `enter` gets each node with its parent, and returns whether to visit its children.
pub fn visit<'t>(root: Node<'t>, mut enter: impl FnMut(Node<'t>, Option<Node<'t>>) -> bool) {
    let mut cursor = root.walk();
    let mut parents = Vec::new();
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
