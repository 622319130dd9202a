//! Builds an outline in one pass over a syntax tree.
//!
//! The walk keeps the ancestors on its own stack, because tree-sitter finds a node's parent by descending from the root.

use tree_sitter::{Node, Tree};

use crate::languages::{Language, LanguageSpec};
use crate::nodes::{CallNodes, DefinitionNodes, Visit};
use crate::outline::{Call, Definition, DefinitionKind, Outline, line_number};
use crate::signature::{MAX_SIGNATURE_CHARS, one_line, signature};

/// How many wrappers around one definition are considered. `export declare const a` has three.
const MAX_WRAPPERS: usize = 4;
/// A character takes at most four bytes, so this is enough text for any signature.
const MAX_SIGNATURE_BYTES: usize = 4 * MAX_SIGNATURE_CHARS;

/// A node whose children are being visited.
struct Frame<'t> {
    node: Node<'t>,
    kind: &'t str,
    /// The node's first line, including the comments above it. A child that begins the same construct inherits it.
    /// It is `None` once a definition has taken it.
    start_line: Option<u32>,
    /// The byte at which a signature would start, which may be in a wrapper such as `export const`.
    signature_start: usize,
    /// The index of the innermost definition around the children.
    enclosing: Option<usize>,
    /// Whether the variables that the children declare are local.
    is_local: bool,
    skips_calls: bool,
    /// The first line of the comments and attributes that directly precede the next child.
    preamble_line: Option<u32>,
    previous_child_is_attribute: bool,
    previous_child_end_line: u32,
}

struct Walk<'t> {
    spec: &'static LanguageSpec,
    text: &'t str,
    collects_calls: bool,
    stack: Vec<Frame<'t>>,
    definitions: Vec<Definition>,
    calls: Vec<CallNodes<'t>>,
}

pub(crate) fn definitions_and_calls(language: Language, tree: &Tree, text: &str) -> Outline {
    Walk::new(language, text).run(tree)
}

pub(crate) fn definitions_only(language: Language, tree: &Tree, text: &str) -> Outline {
    Walk { collects_calls: false, ..Walk::new(language, text) }.run(tree)
}

impl<'t> Walk<'t> {
    fn new(language: Language, text: &'t str) -> Self {
        Self {
            spec: language.spec(),
            text,
            collects_calls: true,
            stack: Vec::new(),
            definitions: Vec::new(),
            calls: Vec::new(),
        }
    }

    fn run(mut self, tree: &'t Tree) -> Outline {
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            if node.is_named()
                && let Some(frame) = self.visit(node)
                && cursor.goto_first_child()
            {
                self.stack.push(frame);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return self.finish();
                }
                self.stack.pop();
            }
        }
    }

    /// Records what the node defines or calls, and returns its frame if it has children to visit.
    fn visit(&mut self, node: Node<'t>) -> Option<Frame<'t>> {
        let kind = node.kind();
        let start_line = self.track_start_line(node, kind);
        if node.child_count() == 0 || kind.ends_with("comment") {
            return None;
        }
        let mut frame = self.new_frame(node, kind, start_line);
        let visit = Visit {
            node,
            kind,
            parent: self.stack.last().map(|parent| parent.node),
            is_local: frame.is_local,
            enclosing: frame.enclosing.and_then(|index| self.definitions.get(index)).map(|found| found.kind),
            text: self.text,
        };
        if self.collects_calls && !frame.skips_calls {
            (self.spec.collect_calls)(&visit, &mut self.calls);
        }
        match (self.spec.find_definition)(&visit) {
            Some(found) if !found.name.byte_range().is_empty() => {
                self.add_definition(&found, &frame, visit.enclosing);
                frame.enclosing = Some(self.definitions.len() - 1);
                frame.start_line = None;
                frame.is_local =
                    !matches!(found.kind, DefinitionKind::Type | DefinitionKind::Impl | DefinitionKind::Module);
                self.take_wrapper_start_lines();
            }
            _ => frame.is_local |= self.spec.local_scope_kinds.contains(&kind),
        }
        Some(frame)
    }

    fn new_frame(&self, node: Node<'t>, kind: &'t str, start_line: u32) -> Frame<'t> {
        let mut frame = Frame {
            node,
            kind,
            start_line: Some(start_line),
            signature_start: node.start_byte(),
            enclosing: None,
            is_local: false,
            skips_calls: self.spec.kinds_without_calls.contains(&kind),
            preamble_line: None,
            previous_child_is_attribute: false,
            previous_child_end_line: 0,
        };
        let Some(parent) = self.stack.last() else { return frame };
        frame.enclosing = parent.enclosing;
        frame.is_local = parent.is_local;
        frame.skips_calls |= parent.skips_calls;
        if !is_body_without_bracket(node, kind) {
            frame.previous_child_end_line = first_line(node);
        }
        let is_wrapped = self.spec.keyword_wrapper_kinds.contains(&parent.kind) && parent.start_line.is_some();
        if is_wrapped && first_line(parent.node) == first_line(node) {
            frame.signature_start = parent.signature_start;
        }
        frame
    }

    /// In `const a = 1, b = 2`, only the first definition gets the keywords and the comments above them.
    fn take_wrapper_start_lines(&mut self) {
        let wrapper_kinds = self.spec.keyword_wrapper_kinds;
        let wrappers = self.stack.iter_mut().rev().take_while(|frame| wrapper_kinds.contains(&frame.kind));
        for wrapper in wrappers.take(MAX_WRAPPERS) {
            wrapper.start_line = None;
        }
    }

    /// Returns the line on which a node starts, including the comments and attributes directly above it.
    ///
    /// Must be called for every child in order, because it records each child in the parent's frame.
    fn track_start_line(&mut self, node: Node<'t>, kind: &str) -> u32 {
        let own_line = first_line(node);
        let Some(parent) = self.stack.last_mut() else { return own_line };

        // A blank line detaches a comment from the node below it, but it does not detach an attribute.
        let is_attached = own_line <= parent.previous_child_end_line + 1 || parent.previous_child_is_attribute;
        let preamble_line = if is_attached { parent.preamble_line } else { None };

        let is_attribute = self.spec.attribute_kinds.contains(&kind);
        // An inner doc comment (`//!`) describes the parent, and a comment after code describes that code.
        let is_leading_comment = kind.ends_with("comment")
            && node.child_by_field_name("inner").is_none()
            && (preamble_line.is_some() || own_line > parent.previous_child_end_line);
        parent.preamble_line =
            if is_attribute || is_leading_comment { Some(preamble_line.unwrap_or(own_line)) } else { None };
        parent.previous_child_is_attribute = is_attribute;
        parent.previous_child_end_line = last_line(node);

        let continues_parent =
            first_line(parent.node) == own_line || self.spec.multi_line_wrapper_kinds.contains(&parent.kind);
        let inherited_line = if continues_parent { parent.start_line } else { None };
        let start_line = inherited_line.unwrap_or(own_line).min(preamble_line.unwrap_or(own_line));

        // `Outline::enclosing` does a binary search by start line, so start lines must never decrease.
        let previous_start_line = self.definitions.last().map_or(0, |last| last.start_line);
        start_line.max(previous_start_line).min(own_line)
    }

    fn add_definition(&mut self, found: &DefinitionNodes<'t>, frame: &Frame<'t>, enclosing: Option<DefinitionKind>) {
        let node = frame.node;
        let code_start = self.start_after_annotations(node);
        let signature_start = if code_start > node.start_byte() { code_start } else { frame.signature_start };
        let (signature_end, signature_end_line) = self.signature_end(node, found);
        let name_line = first_line(found.name);
        self.definitions.push(Definition {
            name: self.name(found.name),
            kind: found.kind.inside(enclosing),
            parent: frame.enclosing,
            start_line: frame.start_line.unwrap_or(first_line(node)),
            name_line,
            signature_end_line: signature_end_line.max(name_line),
            end_line: last_line(node).max(name_line),
            signature: signature(self.text.get(signature_start..signature_end).unwrap_or_default()),
        });
    }

    /// Returns the first byte after the annotations that some grammars put inside a definition's node.
    fn start_after_annotations(&self, node: Node) -> usize {
        let is_code = |child: &Node| !child.is_extra() && !self.spec.annotation_kinds.contains(&child.kind());
        let first = node.children(&mut node.walk()).filter(is_code).find_map(|child| match child.kind() {
            // A list of modifiers may mix annotations and keywords, as in `@Override public`.
            "modifiers" => child.children(&mut child.walk()).find(is_code),
            _ => Some(child),
        });
        first.unwrap_or(node).start_byte()
    }

    /// Returns the byte and the line at which a definition's signature ends.
    fn signature_end(&self, node: Node, found: &DefinitionNodes) -> (usize, u32) {
        if let Some(body) = found.body {
            return end_before_body(node, body);
        }
        if matches!(found.kind, DefinitionKind::Function | DefinitionKind::Method | DefinitionKind::Type) {
            return (node.end_byte(), last_line(node));
        }
        // The value of a constant may be very long, so its signature stops at the end of the name's line.
        let rest = self.text.get(found.name.end_byte()..node.end_byte()).unwrap_or_default();
        let length = rest.bytes().take(MAX_SIGNATURE_BYTES).take_while(|&byte| byte != b'\n').count();
        (self.text.floor_char_boundary(found.name.end_byte() + length), first_line(found.name))
    }

    fn name(&self, node: Node<'t>) -> String {
        one_line(self.text.get(node.byte_range()).unwrap_or_default().trim_matches(['"', '\'']))
    }

    fn finish(mut self) -> Outline {
        self.calls.sort_by_key(|call| call.name.start_byte());
        let calls = self.calls.iter().map(|call| Call {
            name: self.name(call.name),
            line: first_line(call.name),
            end_line: last_line(call.end).max(first_line(call.name)),
        });
        let calls = calls.filter(|call| !call.name.is_empty()).collect();
        Outline { definitions: self.definitions, calls, parsed: true }
    }
}

/// Whether the node is a body without an opening bracket, as in Python. Such a body starts on its first child's line.
fn is_body_without_bracket(node: Node, kind: &str) -> bool {
    matches!(kind, "block" | "body_statement") && node.child(0).is_some_and(|first| first.is_named())
}

/// Returns the byte and the line at which the last token before `body` ends. Comments do not count as tokens.
fn end_before_body(definition: Node, body: Node) -> (usize, u32) {
    let mut last_before_body = None;
    let mut next_parent = Some(definition);
    while let Some(parent) = next_parent.take() {
        for child in parent.children(&mut parent.walk()) {
            if child.end_byte() > body.start_byte() {
                // The body is deeper inside this child, unless they start at the same byte.
                if child.start_byte() < body.start_byte() {
                    next_parent = Some(child);
                }
                break;
            }
            if !child.is_extra() {
                last_before_body = Some(child);
            }
        }
    }
    match last_before_body {
        Some(last) => (last.end_byte(), last_line(last)),
        None => (body.start_byte(), first_line(body)),
    }
}

fn first_line(node: Node) -> u32 {
    line_number(node.start_position().row)
}

fn last_line(node: Node) -> u32 {
    let end = node.end_position();
    // A node that includes its line ending stops at column 0 of the next line, and that line is not part of the node.
    let row = if end.column == 0 { end.row.saturating_sub(1) } else { end.row };
    line_number(row).max(first_line(node))
}
