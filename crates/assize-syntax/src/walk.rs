//! One pass over a syntax tree. Ancestors live on a stack, because asking a node for its parent costs a descent.

use tree_sitter::{Node, Tree};

use crate::definitions::{self, Found, Surroundings};
use crate::outline::line_of;
use crate::signature::{fold, signature};
use crate::{Call, Definition, Kind, Language, Outline, calls};

/// A node whose children are being visited.
struct Frame<'t> {
    node: Node<'t>,
    kind: &'t str,
    /// The first line with the comments above, for a child that begins the same construct.
    start_line: Option<u32>,
    /// Where the signature begins, which may be in a wrapper such as `export const`.
    head: usize,
    scope: Option<usize>,
    local: bool,
    in_attribute: bool,
    /// The first line of the comments and attributes just seen among the children.
    lead: Option<u32>,
    after_attribute: bool,
    previous_end_line: u32,
}

struct Walk<'t> {
    language: Language,
    text: &'t str,
    with_calls: bool,
    stack: Vec<Frame<'t>>,
    outline: Outline,
    calls: Vec<calls::Site<'t>>,
}

pub(crate) fn outline(language: Language, tree: &Tree, text: &str, with_calls: bool) -> Outline {
    let outline = Outline { parsed: true, ..Outline::default() };
    let mut walk = Walk { language, text, with_calls, stack: Vec::new(), outline, calls: Vec::new() };
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if node.is_named()
            && let Some(frame) = walk.visit(node)
            && cursor.goto_first_child()
        {
            walk.stack.push(frame);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return walk.finish();
            }
            walk.stack.pop();
        }
    }
}

impl<'t> Walk<'t> {
    /// Records what the node defines or calls, and returns its frame if it has children to visit.
    fn visit(&mut self, node: Node<'t>) -> Option<Frame<'t>> {
        let kind = node.kind();
        let start_line = self.start_line(node, kind);
        if node.child_count() == 0 || kind.ends_with("comment") {
            return None;
        }
        let parent = self.stack.last();
        let joined = parent.filter(|parent| is_wrapper(parent.kind) && parent.start_line.is_some());
        let mut frame = Frame {
            node,
            kind,
            start_line: Some(start_line),
            head: joined
                .filter(|parent| parent.node.start_position().row == node.start_position().row)
                .map_or(node.start_byte(), |parent| parent.head),
            scope: parent.and_then(|parent| parent.scope),
            local: parent.is_some_and(|parent| parent.local),
            in_attribute: kind == "attribute_item" || parent.is_some_and(|parent| parent.in_attribute),
            lead: None,
            after_attribute: false,
            previous_end_line: if parent.is_some() && !is_bare_body(node, kind) { line(node) } else { 0 },
        };
        let place = Surroundings {
            parent: parent.map(|parent| parent.node),
            local: frame.local,
            owner: frame.scope.and_then(|index| self.outline.definitions.get(index)).map(|owner| owner.kind),
        };
        if self.with_calls && !frame.in_attribute {
            calls::collect(self.language, node, kind, self.text, &mut self.calls);
        }
        if let Some(found) = definitions::find(self.language, node, kind, &place, self.text)
            && !found.name.byte_range().is_empty()
        {
            self.define(&found, &frame, place.owner);
            frame.scope = Some(self.outline.definitions.len() - 1);
            frame.start_line = None;
            frame.local = !matches!(found.kind, Kind::Type | Kind::Impl | Kind::Module);
            // In `const a = 1, b = 2` the keywords and comments go to the first name.
            for wrapper in self.stack.iter_mut().rev().take_while(|parent| is_wrapper(parent.kind)).take(4) {
                wrapper.start_line = None;
            }
        } else {
            frame.local |= definitions::hides_names(self.language, kind);
        }
        Some(frame)
    }

    /// Where a node begins, counting the comments and attributes directly above it.
    fn start_line(&mut self, node: Node<'t>, kind: &str) -> u32 {
        let own = line(node);
        let Some(parent) = self.stack.last_mut() else { return own };
        let adjacent = own <= parent.previous_end_line + 1 || parent.after_attribute;
        let lead = parent.lead.take().filter(|_| adjacent);
        let attribute = matches!(kind, "attribute_item" | "decorator");
        let comment = kind.ends_with("comment") && node.child_by_field_name("inner").is_none();
        if attribute || comment && (lead.is_some() || own > parent.previous_end_line) {
            parent.lead = lead.or(Some(own));
        }
        parent.after_attribute = attribute;
        parent.previous_end_line = end_line(node);
        let continues = line(parent.node) == own
            || matches!(parent.kind, "decorated_definition" | "template_declaration" | "export_statement");
        let start = parent.start_line.filter(|_| continues).unwrap_or(own).min(lead.unwrap_or(own));
        // `enclosing` searches by start line, so starts never go backwards.
        start.max(self.outline.definitions.last().map_or(0, |last| last.start_line)).min(own)
    }

    fn define(&mut self, found: &Found<'t>, frame: &Frame<'t>, owner: Option<Kind>) {
        let node = frame.node;
        let head = match after_attributes(node) {
            start if start > node.start_byte() => start,
            _ => frame.head,
        };
        let (end, signature_end_line) = match found.body {
            Some(body) => before_body(node, body),
            None if matches!(found.kind, Kind::Function | Kind::Method | Kind::Type) => {
                (node.end_byte(), end_line(node))
            }
            None => {
                let rest = self.text.get(found.name.end_byte()..node.end_byte()).unwrap_or_default();
                let length =
                    rest.bytes().take(4 * crate::MAX_SIGNATURE_CHARS).take_while(|&byte| byte != b'\n').count();
                (self.text.floor_char_boundary(found.name.end_byte() + length), line(found.name))
            }
        };
        self.outline.definitions.push(Definition {
            name: self.name(found.name),
            kind: found.kind.inside(owner),
            parent: frame.scope,
            start_line: frame.start_line.unwrap_or(line(node)),
            name_line: line(found.name),
            signature_end_line: signature_end_line.max(line(found.name)),
            end_line: end_line(node).max(line(found.name)),
            signature: signature(self.text.get(head..end).unwrap_or_default()),
        });
    }

    fn name(&self, node: Node<'t>) -> String {
        fold(definitions::source(node, self.text).trim_matches(['"', '\'']))
    }

    fn finish(mut self) -> Outline {
        self.calls.sort_by_key(|site| site.name.start_byte());
        let call = |site: &calls::Site<'t>| Call {
            name: self.name(site.name),
            line: line(site.name),
            end_line: end_line(site.last).max(line(site.name)),
        };
        self.outline.calls = self.calls.iter().map(call).filter(|call| !call.name.is_empty()).collect();
        self.outline
    }
}

/// Nodes that hold the leading keywords of a definition below them.
fn is_wrapper(kind: &str) -> bool {
    matches!(
        kind,
        "export_statement"
            | "ambient_declaration"
            | "lexical_declaration"
            | "variable_declaration"
            | "type_declaration"
            | "const_declaration"
            | "var_declaration"
            | "field_declaration"
            | "constant_declaration"
            | "template_declaration"
    )
}

/// A body without an opening bracket, whose first line is that of its first child.
fn is_bare_body(node: Node, kind: &str) -> bool {
    matches!(kind, "block" | "body_statement") && node.child(0).is_some_and(|first| first.is_named())
}

/// The first byte after the annotations that some grammars put inside a definition.
fn after_attributes(node: Node) -> usize {
    let is_code = |child: &Node| {
        !child.is_extra()
            && !matches!(child.kind(), "decorator" | "attribute_list" | "annotation" | "marker_annotation")
    };
    let first = node.children(&mut node.walk()).filter(is_code).find_map(|child| match child.kind() {
        "modifiers" => child.children(&mut child.walk()).find(is_code),
        _ => Some(child),
    });
    first.unwrap_or(node).start_byte()
}

/// The byte and line at which the last token before a body ends.
fn before_body(node: Node, body: Node) -> (usize, u32) {
    let mut last = None;
    let mut holder = Some(node);
    while let Some(parent) = holder.take() {
        for child in parent.children(&mut parent.walk()) {
            if child.end_byte() > body.start_byte() {
                holder = Some(child).filter(|child| child.start_byte() < body.start_byte());
                break;
            }
            if !child.is_extra() {
                last = Some(child);
            }
        }
    }
    last.map_or((body.start_byte(), line(body)), |last| (last.end_byte(), end_line(last)))
}

fn line(node: Node) -> u32 {
    line_of(node.start_position().row)
}

/// A node that includes its line ending does not reach the next line.
fn end_line(node: Node) -> u32 {
    let end = node.end_position();
    line_of(end.row.saturating_sub(usize::from(end.column == 0))).max(line(node))
}
