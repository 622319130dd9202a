//! The types and helpers with which the files under `languages/` read syntax trees.

use tree_sitter::Node;

use crate::outline::DefinitionKind;

/// How many nested nodes are unwrapped to reach a name or a value. The limit keeps deeply nested code at linear cost.
pub(crate) const MAX_UNWRAP_DEPTH: usize = 16;

/// The nodes of a definition.
pub(crate) struct DefinitionNodes<'t> {
    pub kind: DefinitionKind,
    pub name: Node<'t>,
    /// The signature ends where this node starts.
    pub body: Option<Node<'t>>,
}

impl<'t> DefinitionNodes<'t> {
    pub fn constant(name: Node<'t>) -> Self {
        Self { kind: DefinitionKind::Constant, name, body: None }
    }
}

/// The nodes of a call.
pub(crate) struct CallNodes<'t> {
    pub name: Node<'t>,
    /// The call ends on the last line of this node.
    pub end: Node<'t>,
}

impl<'t> CallNodes<'t> {
    /// Names a call after the last segment of its callee. Returns `None` if the callee has no name, as in `f()()`.
    pub fn new(callee: Option<Node<'t>>, end: Node<'t>) -> Option<Self> {
        Some(Self { name: last_segment(callee?)?, end })
    }
}

/// The node that the tree walk is at, and what the walk knows about its position.
pub(crate) struct Visit<'t> {
    pub node: Node<'t>,
    /// The node's kind in its grammar, such as `function_item`.
    pub kind: &'t str,
    pub parent: Option<Node<'t>>,
    /// Whether a variable that is declared here is local.
    pub is_local: bool,
    /// The kind of the innermost definition around the node.
    pub enclosing: Option<DefinitionKind>,
    /// The whole source text.
    pub text: &'t str,
}

impl<'t> Visit<'t> {
    /// Returns the child of the visited node that has this field name.
    pub fn field(&self, name: &str) -> Option<Node<'t>> {
        field(self.node, name)
    }

    /// Reads the visited node as a definition with the usual fields `name` and `body`.
    pub fn definition(&self, kind: DefinitionKind) -> Option<DefinitionNodes<'t>> {
        Some(DefinitionNodes { kind, name: self.field("name")?, body: self.field("body") })
    }

    /// Returns the source text of any node.
    pub fn text_of(&self, node: Node) -> &'t str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// Whether `word` appears in the visited node before `name`, as `static` does in `static int N`.
    pub fn has_modifier(&self, name: Node, word: &str) -> bool {
        let modifiers = self.text.get(self.node.start_byte()..name.start_byte()).unwrap_or_default();
        modifiers.split_whitespace().any(|modifier| modifier == word)
    }
}

pub(crate) fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

pub(crate) fn child_of_kind<'t>(node: Node<'t>, kinds: &[&str]) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| kinds.contains(&child.kind()))
}

/// Returns the `c` of `a.b.c` or `a::b::c<T>`. Grammars share most of these node kinds, so one list serves them all.
pub(crate) fn last_segment(mut node: Node<'_>) -> Option<Node<'_>> {
    for _ in 0..MAX_UNWRAP_DEPTH {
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
