//! Which nodes are calls, and the name at the end of a path.

use tree_sitter::Node;

use crate::Language::{self, *};
use crate::definitions::{MAX_DESCENT, source};

/// A call: its name and the node that ends it.
pub(crate) struct Site<'t> {
    pub name: Node<'t>,
    pub last: Node<'t>,
}

pub(crate) fn collect<'t>(language: Language, node: Node<'t>, kind: &str, text: &str, sites: &mut Vec<Site<'t>>) {
    let field = |name| node.child_by_field_name(name);
    let callee = match (language, kind) {
        (Rust, "token_tree" | "token_repetition") => return in_macro_arguments(node, sites),
        (Rust, "macro_invocation") => field("macro"),
        (Rust, "struct_expression") => field("name"),
        (Python, "decorator") => node.named_child(0),
        (Ruby, "call") => match field("method") {
            Some(method) if source(method, text) == "new" => {
                sites.extend(field("receiver").and_then(last_segment).map(|name| Site { name, last: node }));
                Some(method)
            }
            method => method,
        },
        (Go, "composite_literal") | (Cpp, "new_expression") | (Java | CSharp, "object_creation_expression") => {
            field("type")
        }
        (Php, "object_creation_expression") => node.named_child(0),
        (Java, "method_reference") => node.children(&mut node.walk()).last(),
        (_, "call" | "call_expression" | "invocation_expression" | "function_call_expression") => field("function"),
        (_, "new_expression") => field("constructor"),
        (Java, "method_invocation")
        | (Php, "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression") => {
            field("name")
        }
        // A lower-case tag is HTML, not a component.
        (_, "jsx_opening_element" | "jsx_self_closing_element") => field("name")
            .filter(|name| name.kind() != "identifier" || !source(*name, text).starts_with(char::is_lowercase)),
        _ => return,
    };
    let last = field("arguments").filter(|_| language == Ruby).unwrap_or(node);
    sites.extend(callee.and_then(last_segment).map(|name| Site { name, last }));
}

/// The `c` of `a.b.c`, `a::b::c<T>` or `*c`.
pub(crate) fn last_segment(mut node: Node<'_>) -> Option<Node<'_>> {
    for _ in 0..MAX_DESCENT {
        let field = |name| node.child_by_field_name(name);
        node = match node.kind() {
            "identifier"
            | "type_identifier"
            | "field_identifier"
            | "property_identifier"
            | "namespace_identifier"
            | "private_property_identifier"
            | "constant"
            | "name"
            | "destructor_name"
            | "operator_name" => return Some(node),
            "field_expression" | "selector_expression" => field("field"),
            "member_expression" => field("property"),
            "attribute" => field("attribute"),
            "generic_function" => field("function"),
            "reference_type" | "generic_type_with_turbofish" => field("type"),
            "generic_type" | "generic_name" | "non_null_expression" | "await_expression" => node.named_child(0),
            "scoped_identifier"
            | "scoped_type_identifier"
            | "qualified_identifier"
            | "qualified_type"
            | "qualified_name"
            | "template_function"
            | "template_method"
            | "template_type"
            | "member_access_expression"
            | "member_binding_expression"
            | "conditional_access_expression"
            | "scope_resolution"
            | "dependent_name" => field("name").or_else(|| node.named_children(&mut node.walk()).last()),
            _ => None,
        }?;
    }
    None
}

/// The grammar leaves macro arguments as tokens, where a call is `name(..)`, `name::<T>(..)` or `name![..]`.
fn in_macro_arguments<'t>(tree: Node<'t>, sites: &mut Vec<Site<'t>>) {
    let mut name = None;
    let mut previous = "";
    let mut angles = 0_usize;
    for token in tree.children(&mut tree.walk()) {
        let kind = token.kind();
        match kind {
            "<" if angles > 0 || previous == "::" => angles += 1,
            ">" | ">>" if angles > 0 => angles = angles.saturating_sub(kind.len()),
            _ if angles > 0 => {}
            "identifier" => name = Some(token).filter(|_| !matches!(previous, "fn" | "struct")),
            "!" | "::" => {}
            "token_tree" if previous == "!" || token.child(0).is_some_and(|open| open.kind() == "(") => {
                sites.extend(name.take().map(|name| Site { name, last: token }));
            }
            _ => name = None,
        }
        previous = kind;
    }
}
