//! Splits a script into units: its functions, its classes, and calls with a title such as `it("pays", …)`.
//!
//! Each unit has its own tokens, without comments and imports. The rules about tests and guards read these tokens, so
//! they work in the same way for every language.

use tree_sitter::Node;

use crate::code::{Code, MAX_DEPTH};
use crate::gap::Gap;

// The kinds of syntax node, across all grammars.
const FUNCTIONS: [&str; 6] = [
    "function_definition",
    "function_declaration",
    "method_declaration",
    "method_definition",
    "function_item",
    "method",
];
const CLASSES: [&str; 4] = ["class_definition", "class_declaration", "class", "mod_item"];
const CALLS: [&str; 4] = ["call_expression", "call", "method_invocation", "function_call_expression"];
const BLOCKS: [&str; 4] = ["block", "statement_block", "statement_list", "body_statement"];
/// These nodes precede the definition that they belong to, and are not its children.
const DECORATORS: [&str; 2] = ["decorator", "attribute_item"];

const MAX_NAME_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum UnitKind {
    File,
    Function,
    Class,
    /// A call such as `it("pays", …)` or `app.get("/pay", …)`.
    TitledCall,
}

pub(super) struct Token<'c> {
    pub text: &'c str,
    pub offset: usize,
    pub is_in_string: bool,
}

impl Token<'_> {
    /// Whether the token is a name or a keyword in the code.
    pub fn is_name(&self) -> bool {
        !self.is_in_string && self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

pub(super) struct Unit<'c> {
    pub kind: UnitKind,
    /// The name of a function or a class, or the title of a call.
    pub name: &'c str,
    /// The byte offset of the name.
    pub offset: usize,
    /// The index of the enclosing unit.
    pub parent: Option<usize>,
    /// The tokens before the name, including decorators.
    pub head: Vec<Token<'c>>,
    /// The tokens from the name on, except those of nested units.
    pub body: Vec<Token<'c>>,
    /// The source text of the first statement.
    pub first_statement: Option<&'c str>,
    /// The byte offset at which the unit ends.
    end: usize,
}

/// Joins tokens into one text, with strings emptied and with spaces only between words: `skip(reason="")`.
pub(super) fn compact(tokens: &[Token<'_>]) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut code = String::new();
    for token in tokens.iter().filter(|token| !token.is_in_string) {
        if code.ends_with(is_word) && token.text.starts_with(is_word) {
            code.push(' ');
        }
        code.push_str(token.text);
    }
    code
}

/// Returns a name without what differs between the habits of languages: `Verify_Token!` becomes `verifytoken`.
pub(super) fn plain_name(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '!', '?', ':', '$'], "")
}

/// Returns the units of a script. The file itself comes first, and each unit comes before those inside it.
pub(super) fn split<'c>(code: &'c Code<'_>) -> Result<Vec<Unit<'c>>, Gap> {
    let mut splitter = Splitter { text: code.text(), ..Splitter::default() };
    splitter.open_unit(UnitKind::File, "", 0, usize::MAX);
    assize_syntax::visit(code.tree()?.root_node(), |node, parent| splitter.visit(node, parent));
    if splitter.is_too_deep { Err(Gap::TooCostly) } else { Ok(splitter.units) }
}

#[derive(Default)]
struct Splitter<'c> {
    text: &'c str,
    units: Vec<Unit<'c>>,
    /// The indexes of the units that contain the current node, outermost first.
    enclosing: Vec<usize>,
    /// The tokens of decorators whose definition has not been reached yet.
    pending_decorators: Vec<Token<'c>>,
    /// The byte offset at which the latest decorator ends.
    decorators_end: usize,
    is_too_deep: bool,
}

impl<'c> Splitter<'c> {
    /// Handles one node, and returns whether its children should be visited.
    fn visit(&mut self, node: Node<'_>, parent: Option<Node<'_>>) -> bool {
        let text = self.text;
        let kind = node.kind();
        let start = node.start_byte();
        self.enclosing.truncate(self.enclosing.partition_point(|outer| self.units[*outer].end > start));
        let current = self.enclosing.last().copied().unwrap_or_default();
        self.is_too_deep |= self.enclosing.len() > MAX_DEPTH;
        if self.is_too_deep || is_comment_or_import(kind) {
            return false;
        }
        let is_in_block = node.is_named() && parent.is_some_and(|parent| BLOCKS.contains(&parent.kind()));
        // A statement that starts with a quote is a docstring.
        if is_in_block && !BLOCKS.contains(&kind) && !text[start..].starts_with(['"', '\'']) {
            self.units[current].first_statement.get_or_insert(text[node.byte_range()].trim());
        }
        if DECORATORS.contains(&kind) && start >= self.units[current].offset {
            self.decorators_end = self.decorators_end.max(node.end_byte());
        } else if start >= self.decorators_end
            && let Some((unit_kind, name)) = unit_start(node, text)
        {
            let title = text[name.byte_range()].trim_matches(['"', '\'', '`']);
            self.open_unit(unit_kind, title, name.start_byte(), node.end_byte());
        } else if node.child_count() == 0 || kind == "string_content" {
            let is_in_string = kind.ends_with("_content") || kind.ends_with("_fragment") || kind == "escape_sequence";
            self.add_token(current, Token { text: &text[node.byte_range()], offset: start, is_in_string });
            return false;
        }
        true
    }

    fn open_unit(&mut self, kind: UnitKind, name: &'c str, offset: usize, end: usize) {
        let parent = self.enclosing.last().copied();
        self.enclosing.push(self.units.len());
        self.units.push(Unit {
            kind,
            name: &name[..name.floor_char_boundary(MAX_NAME_BYTES)],
            offset,
            parent,
            head: std::mem::take(&mut self.pending_decorators),
            body: Vec::new(),
            first_statement: None,
            end,
        });
    }

    fn add_token(&mut self, unit: usize, token: Token<'c>) {
        if token.offset < self.decorators_end {
            self.pending_decorators.push(token);
            return;
        }
        let unit = &mut self.units[unit];
        // Any pending decorators belong to something that is not a unit, such as a field.
        unit.body.append(&mut self.pending_decorators);
        if token.offset < unit.offset {
            unit.head.push(token);
        } else {
            unit.body.push(token);
        }
    }
}

fn is_comment_or_import(kind: &str) -> bool {
    kind.contains("comment") || kind.contains("import") || kind.starts_with("use_") || kind == "using_directive"
}

/// If `node` is a unit, returns the unit's kind and the node of its name.
fn unit_start<'t>(node: Node<'t>, text: &str) -> Option<(UnitKind, Node<'t>)> {
    if !node.is_named() {
        return None;
    }
    match node.kind() {
        kind if FUNCTIONS.contains(&kind) => Some((UnitKind::Function, name_node(node)?)),
        kind if CLASSES.contains(&kind) => Some((UnitKind::Class, name_node(node)?)),
        kind if CALLS.contains(&kind) => Some((UnitKind::TitledCall, call_title(node, text)?)),
        "variable_declarator" if node.child_by_field_name("value")?.kind() == "arrow_function" => {
            Some((UnitKind::Function, name_node(node)?))
        }
        _ => None,
    }
}

fn name_node(definition: Node<'_>) -> Option<Node<'_>> {
    let is_name = |child: &Node<'_>| ["simple_identifier", "type_identifier"].contains(&child.kind());
    definition.child_by_field_name("name").or_else(|| definition.named_children(&mut definition.walk()).find(is_name))
}

/// Returns the first argument of a call, if it is the title of a test or a group, or the path of a route.
fn call_title<'t>(call: Node<'t>, text: &str) -> Option<Node<'t>> {
    let arguments = call.child_by_field_name("arguments")?;
    let title = unwrap_argument(arguments.named_child(0)?);
    let is_string = title.kind().contains("string");
    let has_more_arguments = arguments.named_child_count() > 1;
    let is_function = |argument: Node<'t>| unwrap_argument(argument).kind().contains("func");

    let has_body =
        call.child_by_field_name("block").is_some() || arguments.named_children(&mut arguments.walk()).any(is_function);
    if has_body {
        // The title may also be a variable, or a class as in Ruby's `describe Order do`.
        let is_other_title = !is_function(title) && (has_more_arguments || title.kind() == "constant");
        return (is_string || is_other_title).then_some(title);
    }
    // Middleware that `use` mounts guards the routes of the surrounding code, so it stays in the surrounding unit.
    let mounts_middleware = text[..arguments.start_byte()].ends_with(".use");
    let is_path = is_string && text[title.byte_range()].get(1..2) == Some("/");
    (is_path && has_more_arguments && !mounts_middleware).then_some(title)
}

/// Some grammars, such as PHP's, wrap each argument in a node of its own.
fn unwrap_argument(argument: Node<'_>) -> Node<'_> {
    if argument.kind() == "argument" { argument.named_child(0).unwrap_or(argument) } else { argument }
}
