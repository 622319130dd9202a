//! Parsing and walking a file within a deadline and a budget of work that is proportional to its size.

use std::cell::Cell;
use std::ops::{ControlFlow, Range};

use ast_grep_config::RuleCore;
use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, Matcher, NodeMatch};
use ast_grep_language::SupportLang;
use tree_sitter::{ParseOptions, ParseState, Parser};

use super::Gap;
use crate::{Job, Target};

pub(super) const MAX_BYTES: usize = 8 << 20;
const MAX_DEPTH: usize = 4000;
/// The lexer gets the text in pieces, so that rescanning is counted too.
const PIECE_BYTES: usize = 256;
/// A unit of parsing is one piece read, or a hundred steps of the parser.
const BYTES_PER_UNIT: usize = 16;
const SPARE_UNITS: usize = 2000;
/// Rules read the nodes that they are tried on, so nested candidates are read again and again.
const REREADS: usize = 256;
const SPARE_REREAD_BYTES: usize = 4 << 20;

pub(super) type Match<'t> = NodeMatch<'t, StrDoc<SupportLang>>;

pub(super) struct Tree<'a> {
    root: AstGrep<StrDoc<SupportLang>>,
    target: Target<'a>,
}

impl<'a> Tree<'a> {
    pub fn parse(job: &Job<'_>, target: Target<'a>, lang: SupportLang) -> Result<Self, Gap> {
        let text = target.text.text();
        if text.len() > MAX_BYTES {
            return Err(Gap::TooLarge);
        }
        let mut parser = Parser::new();
        parser.set_language(&lang.get_ts_language()).map_err(|_| Gap::Unparsed { line: 1 })?;
        let units = Cell::new(SPARE_UNITS + text.len() / BYTES_PER_UNIT);
        let gap = Cell::new(None);
        let may_go_on = || {
            match units.get().checked_sub(1) {
                _ if job.is_overdue() => gap.set(Some(Gap::Overdue)),
                Some(left) => units.set(left),
                None => gap.set(Some(Gap::TooCostly)),
            }
            gap.get().is_none()
        };
        let mut read = |at: usize, _| {
            let piece = text.as_bytes().get(at..text.ceil_char_boundary(at + PIECE_BYTES));
            piece.filter(|_| may_go_on()).unwrap_or_default()
        };
        let mut progress =
            |_: &ParseState| if may_go_on() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let tree =
            parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
        match (tree, gap.get()) {
            (Some(tree), None) => Ok(Self { root: AstGrep::doc(StrDoc { src: text.to_owned(), lang, tree }), target }),
            (_, gap) => Err(gap.unwrap_or(Gap::TooCostly)),
        }
    }

    /// The first and last line of a range of bytes.
    pub fn lines(&self, bytes: Range<usize>) -> (u32, u32) {
        let last = bytes.end.saturating_sub(1).max(bytes.start);
        (self.target.text.line_at(bytes.start), self.target.text.line_at(last))
    }

    /// Whether the parser left the token at `offset` outside any construct, where no rule can see it.
    pub fn is_unparsed(&self, offset: usize) -> bool {
        let root = self.root.root().get_inner_node();
        root.has_error()
            && root.descendant_for_byte_range(offset, offset + 1).is_some_and(|token| {
                let is_comment = token.is_extra() && !token.is_error();
                token.is_error() || (!is_comment && token.parent().is_some_and(|parent| parent.is_error()))
            })
    }

    /// Reports, with its matcher's index, each match that touches an added line.
    pub fn search<'t>(
        &'t self,
        job: &Job<'_>,
        matchers: &[&RuleCore],
        mut report: impl FnMut(usize, Match<'t>),
    ) -> Result<(), Gap> {
        let kinds: Vec<_> = matchers.iter().map(|matcher| matcher.potential_kinds()).collect();
        let mut budgets = vec![SPARE_REREAD_BYTES + self.target.text.text().len() * REREADS; matchers.len()];
        let mut cursor = self.root.root().get_inner_node().walk();
        let mut depth = 0;
        loop {
            let node = cursor.node();
            let (first, last) = self.lines(node.byte_range());
            if self.target.adds_any(first, last) {
                for (index, ((matcher, kinds), budget)) in matchers.iter().zip(&kinds).zip(&mut budgets).enumerate() {
                    if kinds.as_ref().is_some_and(|kinds| !kinds.contains(node.kind_id().into())) {
                        continue;
                    }
                    if job.is_overdue() {
                        return Err(Gap::Overdue);
                    }
                    *budget = budget.checked_sub(node.byte_range().len()).ok_or(Gap::TooCostly)?;
                    if let Some(found) = matcher.match_node(self.root.adopt(node)) {
                        report(index, found);
                    }
                }
                if cursor.goto_first_child() {
                    depth += 1;
                    if depth > MAX_DEPTH {
                        return Err(Gap::TooCostly);
                    }
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(());
                }
                depth -= 1;
            }
        }
    }
}
