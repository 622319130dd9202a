//! Finds the comments and strings in source text, from a syntax tree or else from their delimiters.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use crate::file_type::Comments;
use crate::parse::visit;

/// A node is a string if its kind contains one of these words.
const STRING_KIND_WORDS: [&str; 5] = ["string", "heredoc", "nowdoc", "text", "uninterpreted"];
/// The nodes that hold code inside a string.
const INTERPOLATION_KINDS: [&str; 3] = ["interpolation", "template_substitution", "command_substitution"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SpanKind {
    Comment,
    /// A string, or text that the parser could not read as code.
    String,
}

/// The byte ranges of a text that are not code, in order.
#[derive(Default)]
pub(crate) struct NonCode {
    spans: Vec<(Range<usize>, SpanKind)>,
}

impl NonCode {
    /// Uses the syntax tree if there is one, and otherwise searches for the delimiters in `comments`.
    pub fn find(text: &str, tree: Option<&Tree>, comments: Comments) -> Self {
        let spans = match tree {
            Some(tree) => spans_in_tree(tree, text),
            None => spans_by_delimiters(text, comments),
        };
        Self { spans }
    }

    /// Returns what the byte at `offset` is part of, or `None` if it is code.
    pub fn kind_at(&self, offset: usize) -> Option<SpanKind> {
        let (range, kind) = self.spans.get(self.spans.partition_point(|(range, _)| range.end <= offset))?;
        range.contains(&offset).then_some(*kind)
    }

    /// Whether the byte at `offset` is in a string that is a statement of its own, such as a docstring.
    pub fn is_in_lone_string(&self, text: &str, offset: usize) -> bool {
        let Some((range, _)) = self.spans.get(self.spans.partition_point(|(range, _)| range.end <= offset)) else {
            return false;
        };
        let Some((before, string)) = text.split_at_checked(range.start) else { return false };
        let starts_a_line = before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
        let continues_an_expression = before.trim_end().ends_with(['(', '[', '{', ',', '=', '+', '.', '\\', '"', '\'']);
        range.contains(&offset) && string.starts_with(['"', '\'']) && starts_a_line && !continues_an_expression
    }

    pub fn into_ranges(self) -> Vec<Range<usize>> {
        self.spans.into_iter().map(|(range, _)| range).collect()
    }

    /// Returns the ranges of the comments. Without a grammar, a string in triple quotes has been taken for one.
    pub fn into_comments(self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let is_comment = |(range, kind): &(Range<usize>, SpanKind)| {
            *kind == SpanKind::Comment && text.get(range.clone()).is_some_and(|span| !span.starts_with(['"', '\'']))
        };
        self.spans.into_iter().filter(is_comment).map(|(range, _)| range)
    }

    /// Returns the ranges without the code that is interpolated into strings, as in `"$(date)"` and `f"{name}"`.
    pub fn into_ranges_without_interpolations(self, tree: &Tree) -> Vec<Range<usize>> {
        let mut interpolations = Vec::new();
        visit(tree.root_node(), |node, _| {
            let is_interpolation =
                INTERPOLATION_KINDS.contains(&node.kind()) && self.kind_at(node.start_byte()) == Some(SpanKind::String);
            if is_interpolation {
                interpolations.push(node.byte_range());
            }
            !is_interpolation
        });
        let mut interpolations = interpolations.into_iter().peekable();
        let mut ranges = Vec::new();
        for (mut range, _) in self.spans {
            while let Some(code) = interpolations.next_if(|code| code.end <= range.end) {
                ranges.push(range.start..code.start);
                range.start = code.end;
            }
            ranges.push(range);
        }
        ranges
    }
}

fn spans_in_tree(tree: &Tree, text: &str) -> Vec<(Range<usize>, SpanKind)> {
    let mut spans = Vec::new();
    visit(tree.root_node(), |node, parent| {
        let Some(kind) = span_kind(node, parent, text) else { return true };
        spans.push((node.byte_range(), kind));
        false
    });
    spans
}

/// Classifies a node by the naming habits that tree-sitter grammars share. Returns `None` for code.
fn span_kind(node: Node, parent: Option<Node>, text: &str) -> Option<SpanKind> {
    let kind = node.kind();
    if kind.contains("comment") || kind == "hash_bang_line" {
        return Some(SpanKind::Comment);
    }
    // The code under `#if 0` is commented out, but its `#else` and `#elif` branches are not.
    if parent.is_some_and(|parent| is_if_zero(parent, text)) && !kind.starts_with("preproc_el") {
        return Some(SpanKind::Comment);
    }
    if node.is_named() && STRING_KIND_WORDS.iter().any(|word| kind.contains(word)) {
        return Some(SpanKind::String);
    }
    let is_in_error = node.is_error() || parent.is_some_and(|parent| parent.is_error());
    if is_in_error && node.child_count() == 0 { Some(SpanKind::String) } else { None }
}

fn is_if_zero(node: Node, text: &str) -> bool {
    node.kind() == "preproc_if"
        && node.child_by_field_name("condition").and_then(|condition| text.get(condition.byte_range())) == Some("0")
}

fn spans_by_delimiters(text: &str, comments: Comments) -> Vec<(Range<usize>, SpanKind)> {
    let mut spans = Vec::new();
    let mut offset = 0;
    while let Some(c) = text[offset..].chars().next() {
        match leading_span(&text[offset..], c, comments) {
            Some((length, kind)) => {
                spans.push((offset..offset + length, kind));
                offset += length;
            }
            None => offset += c.len_utf8(),
        }
    }
    spans
}

/// Returns the length and the kind of the comment or string at the start of `rest`, whose first character is `first`.
fn leading_span(rest: &str, first: char, comments: Comments) -> Option<(usize, SpanKind)> {
    if let Some((open, close)) = comments.block.iter().find(|(open, _)| rest.starts_with(open)) {
        let length = rest[open.len()..].find(close).map_or(rest.len(), |end| open.len() + end + close.len());
        return Some((length, SpanKind::Comment));
    }
    if comments.line.iter().any(|marker| rest.starts_with(marker)) {
        return Some((rest.find('\n').unwrap_or(rest.len()), SpanKind::Comment));
    }
    if first == '"' || first == '\'' {
        // A string ends with its line at the latest, so that a stray apostrophe does not hide the rest of the file.
        let length = rest[1..].find([first, '\n']).map_or(rest.len(), |end| end + 2);
        return Some((length, SpanKind::String));
    }
    None
}
