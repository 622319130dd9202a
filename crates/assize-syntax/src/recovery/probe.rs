//! Finds the first place where a grammar rejects a text, again and again as the text is edited.
//!
//! A finished tree does not show that place, because recovery may wrap earlier code in the error. Only the parser's
//! log does, so this reads the log.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tree_sitter::{InputEdit, LogType, ParseOptions, ParseState, Parser, Point, Tree};

use crate::parse::{CHUNK_BYTES, ParseError};

/// The work budget counts lines of the log. Parsing a text once takes about three for each byte.
const BASE_BUDGET: usize = 4 << 20;
const BUDGET_PER_BYTE: usize = 400;
const MAX_BUDGET: usize = 30 << 20;

/// What the log has told so far.
#[derive(Default)]
struct Progress {
    budget: usize,
    /// The end of the last token that was accepted.
    accepted: Point,
    has_failed: bool,
}

impl Progress {
    fn note(&mut self, kind: LogType, message: &str) {
        self.budget = self.budget.saturating_sub(1);
        if kind == LogType::Lex || self.has_failed {
            return;
        }
        // The parser follows several readings at once, and resumes a failed one only when all have failed.
        if message.starts_with("resume version") {
            self.has_failed = true;
        } else if let Some(point) = logged_position(message) {
            self.accepted = self.accepted.max(point);
        }
    }
}

fn logged_position(message: &str) -> Option<Point> {
    let (_, position) = message.strip_prefix("process version")?.split_once("row:")?;
    let (row, column) = position.split_once(", col:")?;
    Some(Point::new(row.parse().ok()?, column.parse().ok()?))
}

fn lock(progress: &Mutex<Progress>) -> MutexGuard<'_, Progress> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Probe {
    parser: Parser,
    progress: Arc<Mutex<Progress>>,
    deadline: Option<Instant>,
    text: Vec<u8>,
    line_starts: Vec<usize>,
    /// The tree of the text's start, with the offset at which it was cut. It spares each try from parsing that again.
    prefix: Option<(Tree, usize)>,
    /// The text differs from that of `prefix` from this offset on.
    edited_from: usize,
}

impl Probe {
    pub fn new(grammar: &tree_sitter::Language, text: &str, deadline: Option<Instant>) -> Result<Self, ParseError> {
        let budget = MAX_BUDGET.min(BASE_BUDGET + text.len() * BUDGET_PER_BYTE);
        let progress = Arc::new(Mutex::new(Progress { budget, ..Progress::default() }));
        let mut parser = Parser::new();
        parser.set_language(grammar).map_err(|_| ParseError::TooCostly)?;
        let shared = Arc::clone(&progress);
        parser.set_logger(Some(Box::new(move |kind, message| lock(&shared).note(kind, message))));
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let line_starts = std::iter::once(0).chain(after_breaks).collect();
        Ok(Self { parser, progress, deadline, text: text.into(), line_starts, prefix: None, edited_from: 0 })
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.text)
    }

    /// Overwrites some bytes, except line breaks, and returns what they were.
    pub fn fill(&mut self, bytes: Range<usize>, filler: u8) -> Vec<u8> {
        self.edited_from = bytes.start;
        let replaced = self.text[bytes.clone()].to_vec();
        for byte in self.text[bytes].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = filler;
        }
        replaced
    }

    pub fn restore(&mut self, bytes: Range<usize>, replaced: &[u8]) {
        self.text[bytes].copy_from_slice(replaced);
    }

    /// Returns the offset up to which the grammar accepts the text, or `None` if it accepts all of it.
    pub fn first_error(&mut self) -> Result<Option<usize>, ParseError> {
        self.parse(self.text.len(), true)?;
        let Progress { accepted, has_failed, .. } = *lock(&self.progress);
        let offset = self.line_starts.get(accepted.row).map_or(self.text.len(), |start| start + accepted.column);
        Ok(has_failed.then_some(offset.min(self.text.len())))
    }

    /// Keeps the tree of the text before `end`, which the grammar is known to accept.
    pub fn remember_prefix(&mut self, end: usize) -> Result<(), ParseError> {
        self.prefix = self.parse(end, false)?.map(|tree| (tree, end));
        Ok(())
    }

    fn parse(&mut self, end: usize, stop_at_error: bool) -> Result<Option<Tree>, ParseError> {
        let old_tree = self.reusable_tree(end);
        let Self { parser, progress, deadline, text, .. } = self;
        let budget = lock(progress).budget;
        *lock(progress) = Progress { budget, ..Progress::default() };

        let is_overdue = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let should_stop = || {
            let progress = lock(progress);
            progress.budget == 0 || (stop_at_error && progress.has_failed) || is_overdue()
        };
        let mut read_chunk = |start: usize, _| {
            if should_stop() { &[] } else { text.get(start..end.min(start + CHUNK_BYTES)).unwrap_or_default() }
        };
        let mut on_progress =
            |_: &ParseState| if should_stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let tree = parser.parse_with_options(&mut read_chunk, old_tree.as_ref(), Some(options));
        parser.reset();

        if is_overdue() {
            return Err(ParseError::Overdue);
        }
        if lock(progress).budget == 0 { Err(ParseError::TooCostly) } else { Ok(tree) }
    }

    /// Returns the prefix's tree, told that all from the latest edit to `end` is new.
    fn reusable_tree(&self, end: usize) -> Option<Tree> {
        let (mut tree, cut) = self.prefix.clone()?;
        let start = self.edited_from.min(cut).min(end);
        tree.edit(&InputEdit {
            start_byte: start,
            old_end_byte: cut,
            new_end_byte: end,
            start_position: self.point(start),
            old_end_position: self.point(cut),
            new_end_position: self.point(end),
        });
        Some(tree)
    }

    fn point(&self, offset: usize) -> Point {
        let row = self.line_starts.partition_point(|start| *start <= offset) - 1;
        Point::new(row, offset - self.line_starts[row])
    }
}
