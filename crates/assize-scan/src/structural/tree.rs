//! Searches a syntax tree for matches, within the deadline and a work limit that is proportional to the file's size.

use std::ops::Range;

use ast_grep_config::RuleCore;
use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{AstGrep, Matcher, NodeMatch};
use ast_grep_language::SupportLang;

use crate::code::{Code, MAX_DEPTH};
use crate::gap::Gap;
use crate::{Job, Target};

/// A rule reads the text of each node that it is tried on, so nested nodes are read many times. Each rule may read the
/// file this many times over, plus [`EXTRA_READ_BYTES`].
const MAX_READS_PER_BYTE: usize = 256;
const EXTRA_READ_BYTES: usize = 4 << 20;

pub(super) type Match<'t> = NodeMatch<'t, StrDoc<SupportLang>>;

pub(super) struct SyntaxTree<'a> {
    root: AstGrep<StrDoc<SupportLang>>,
    target: Target<'a>,
}

impl<'a> SyntaxTree<'a> {
    pub fn of(code: &'a Code<'_>) -> Result<Self, Gap> {
        let tree = code.tree()?.clone();
        Ok(Self {
            root: AstGrep::doc(StrDoc { src: code.text().to_owned(), lang: code.language, tree }),
            target: code.target(),
        })
    }

    /// Returns the first and last line of a range of bytes.
    pub fn lines(&self, bytes: Range<usize>) -> (u32, u32) {
        let last = bytes.end.saturating_sub(1).max(bytes.start);
        (self.target.text.line_at(bytes.start), self.target.text.line_at(last))
    }

    /// Calls `report` with the matcher's index and the match, for each match that touches an added line.
    pub fn search<'t>(
        &'t self,
        job: &Job<'_>,
        matchers: &[&RuleCore],
        mut report: impl FnMut(usize, Match<'t>),
    ) -> Result<(), Gap> {
        let kinds: Vec<_> = matchers.iter().map(|matcher| matcher.potential_kinds()).collect();
        let mut budgets = vec![EXTRA_READ_BYTES + self.target.text.text().len() * MAX_READS_PER_BYTE; matchers.len()];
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
