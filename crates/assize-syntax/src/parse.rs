//! Parsing within a budget of work that is proportional to the text.

use std::{cell::Cell, ops::ControlFlow};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::Language;

/// Longer text is outlined by the text heuristic.
pub const MAX_PARSED_BYTES: usize = 2 << 20;

/// Text is handed over in pieces, so that a lexer which keeps rescanning it is seen doing so.
const PIECE_BYTES: usize = 256;
const MAX_READS_PER_PIECE: usize = 64;
/// The parser reports once per hundred steps, so this allows four steps a byte.
const BYTES_PER_REPORT: usize = 25;
/// Room for error recovery in a short file.
const ALLOWANCE: usize = 2000;

/// The syntax tree, unless the text is too long or too costly.
pub(crate) fn parse(language: Language, text: &str) -> Option<Tree> {
    if text.len() > MAX_PARSED_BYTES {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).ok()?;
    let exhausted = Cell::new(false);
    let spend = |left: &mut usize| {
        *left = left.saturating_sub(1);
        exhausted.set(exhausted.get() || *left == 0);
        !exhausted.get()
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
    tree.filter(|_| !exhausted.get())
}
