//! Parses code of which the grammar rejects some part, and says exactly which parts were left out.
//!
//! A grammar always lags behind its language, so a rejected file may be valid. Tree-sitter's own recovery can garble
//! all that follows the first error. Here, each error is instead repaired by the smallest edit that lets the parser go
//! on, such as blanking one word. No edit moves a byte, so the tree fits the original text.

mod defects;
mod preprocessor;
mod probe;
mod python;
mod repairs;
mod tokens;

use std::collections::HashMap;
use std::ops::Range;
use std::time::Instant;

use tree_sitter::Tree;

use crate::file_type::FileType;
use crate::languages::Language;
use crate::parse::{ParseError, parse_with, visit};
use probe::Probe;
use repairs::{Repair, Shape};
use tokens::Token;

/// A repair works if the parser then accepts this many tokens after it.
const TOKENS_TO_ACCEPT: usize = 3;
/// After a repair that gets the parser this far, no better one is looked for.
const TOKENS_TO_BE_SURE: usize = 24;
/// A cheap repair that was the best this often is tried first, and taken if it works. A file repeats its gaps.
const USES_TO_TRUST: usize = 5;
const MAX_REPAIRS: usize = 2000;

/// A syntax tree, and what it does not cover.
pub struct Parsed {
    pub tree: Tree,
    /// The byte ranges whose code is missing from the tree, or may be garbled in it. They are in order.
    pub unread: Vec<Range<usize>>,
    file_type: &'static FileType,
    errors: Errors,
}

/// Where the grammar rejected the text.
#[derive(Default)]
struct Errors {
    /// The offset of each error, in order.
    offsets: Vec<usize>,
    /// The offsets of the errors that a `;` in that very place repaired.
    unseparated: Vec<usize>,
    /// Whether the last error was not repaired.
    is_stuck: bool,
}

impl Parsed {
    /// Parses `text` within work budgets that are proportional to its length.
    pub fn new(
        grammar: &tree_sitter::Language,
        file_type: &'static FileType,
        text: &str,
        deadline: Option<Instant>,
    ) -> Result<Self, ParseError> {
        // Valid C may have one opening bracket in each branch of an `#if`, which no repair evens out.
        if matches!(file_type.grammar(), Some(Language::C | Language::Cpp)) {
            let tree = parse_with(grammar, &preprocessor::blank(text, &tokens::split(text, file_type)), deadline)?;
            return Ok(Self { unread: stray_tokens(&tree), tree, file_type, errors: Errors::default() });
        }
        match parse_with(grammar, text, deadline) {
            Ok(tree) if !tree.root_node().has_error() => {
                return Ok(Self { tree, unread: Vec::new(), file_type, errors: Errors::default() });
            }
            Err(ParseError::Overdue) => return Err(ParseError::Overdue),
            // Tree-sitter's recovery may be what used up the budget.
            _ => {}
        }
        let mut repairer = Repairer {
            probe: Probe::new(grammar, text, deadline)?,
            tokens: tokens::split(text, file_type),
            blanked: Vec::new(),
            uses: HashMap::new(),
            errors: Errors::default(),
        };
        if repairer.repair_all() == Err(ParseError::Overdue) {
            return Err(ParseError::Overdue);
        }
        let Repairer { probe, mut blanked, errors, .. } = repairer;
        let tree = parse_with(grammar, &probe.text(), deadline)?;
        if tree.root_node().has_error() {
            let stuck_at = if errors.is_stuck { errors.offsets.last().copied() } else { None };
            let first_stray = stray_tokens(&tree).first().map(|stray| stray.start);
            blanked.push(stuck_at.into_iter().chain(first_stray).min().unwrap_or(0)..text.len());
        }
        Ok(Self { tree, unread: merged(blanked), file_type, errors })
    }
}

struct Repairer<'t> {
    probe: Probe,
    /// The tokens that have not been blanked.
    tokens: Vec<Token<'t>>,
    blanked: Vec<Range<usize>>,
    /// How often each shape of cheap repair was made.
    uses: HashMap<Shape<'t>, usize>,
    errors: Errors,
}

impl Repairer<'_> {
    /// Repairs the errors from first to last, and stops at one that no repair helps.
    fn repair_all(&mut self) -> Result<(), ParseError> {
        let mut next_error = self.probe.first_error()?;
        while let Some(offset) = next_error {
            self.errors.offsets.push(offset);
            self.errors.is_stuck = true;
            if self.errors.offsets.len() > MAX_REPAIRS {
                return Err(ParseError::TooCostly);
            }
            next_error = self.repair(offset)?;
            if next_error == Some(offset) {
                return Ok(());
            }
            self.errors.is_stuck = false;
        }
        Ok(())
    }

    /// Makes the best repair, and returns the next error. If no repair works, that is the same error.
    fn repair(&mut self, error: usize) -> Result<Option<usize>, ParseError> {
        self.probe.remember_prefix(error)?;
        let rejected = tokens::index_at(&self.tokens, error);
        let Some((repair, next_error)) = self.best_repair(rejected)? else { return Ok(Some(error)) };
        if matches!(repair, Repair::Separate(index) if index == rejected) {
            self.errors.unseparated.push(error);
        }
        if repair.is_cheap(&self.tokens) {
            *self.uses.entry(repair.shape(&self.tokens)).or_default() += 1;
        }
        let (bytes, filler) = repair.edit(&self.tokens);
        self.probe.fill(bytes, filler);
        if let Repair::Blank(blanked) = repair {
            if !repairs::are_type_arguments(&self.tokens[blanked.clone()]) {
                self.blanked.push(repairs::lost_bytes(&self.tokens, blanked.clone()));
            }
            self.tokens.drain(blanked);
        }
        Ok(next_error)
    }

    /// Returns the cheapest repair that works, or a cheap one that gets much further, with the error after it.
    fn best_repair(&mut self, rejected: usize) -> Result<Option<(Repair, Option<usize>)>, ParseError> {
        let mut best = None;
        let is_trusted =
            |repair: &Repair| self.uses.get(&repair.shape(&self.tokens)).is_some_and(|uses| *uses >= USES_TO_TRUST);
        let mut candidates = repairs::candidates(&self.tokens, rejected);
        candidates.sort_by_cached_key(|repair| !is_trusted(repair));
        for repair in candidates {
            if best.is_some() && !repair.is_cheap(&self.tokens) {
                break;
            }
            let (bytes, filler) = repair.edit(&self.tokens);
            let replaced = self.probe.fill(bytes.clone(), filler);
            let next_error = self.probe.first_error();
            self.probe.restore(bytes, &replaced);

            let next_error = next_error?;
            let reached = next_error.map_or(usize::MAX, |next| tokens::index_at(&self.tokens, next));
            let accepted = reached.saturating_sub(repair.end().max(rejected + 1));
            if accepted >= TOKENS_TO_BE_SURE || (accepted >= TOKENS_TO_ACCEPT && is_trusted(&repair)) {
                return Ok(Some((repair, next_error)));
            }
            if accepted >= TOKENS_TO_ACCEPT {
                best.get_or_insert((repair, next_error));
            }
        }
        Ok(best)
    }
}

/// Returns the byte ranges of the tokens that fit into no construct, in order.
fn stray_tokens(tree: &Tree) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    visit(tree.root_node(), |node, parent| {
        // An extra node is a comment, which is valid anywhere.
        let is_code_in_error = !node.is_extra() && parent.is_some_and(|parent| parent.is_error());
        if (node.is_error() || is_code_in_error) && node.child_count() == 0 {
            ranges.push(node.byte_range());
        }
        node.has_error()
    });
    ranges
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}
