//! Lowers a syntax tree to a [`Program`], as the `syntax` table in the language's data file directs.
//!
//! Methods refer to the parts of a node by index. [`Role`] lists the parts of each role in order.

mod control;
mod definitions;
mod expressions;
mod macros;

use tree_sitter::Node;

use super::program::{Expr, ExprKind, Function, FunctionId, Program};
use super::spec::Spec;
use super::syntax_table::Role;
use crate::code::MAX_DEPTH;
use crate::gap::Gap;

pub(super) fn to_program(root: Node<'_>, text: &str, spec: &Spec) -> Result<Program, Gap> {
    let has_views = spec.inputs.views.iter().any(|word| text.contains(word));
    let mut lowering = Lowering {
        text,
        spec,
        program: Program { functions: vec![Function::empty(None)], has_views, ..Program::default() },
        current_function: 0,
        current_class: None,
        pending_decorators: Vec::new(),
        depth: 0,
        is_too_deep: false,
    };
    lowering.program.functions[0].body = lowering.lower(root);
    lowering.collect_fields(root);
    if lowering.is_too_deep { Err(Gap::TooCostly) } else { Ok(lowering.program) }
}

struct Lowering<'a> {
    text: &'a str,
    spec: &'a Spec,
    program: Program,
    current_function: FunctionId,
    /// The class whose members are being lowered. It is `None` inside a method.
    current_class: Option<String>,
    /// The decorators whose function has not been reached yet.
    pending_decorators: Vec<String>,
    depth: usize,
    is_too_deep: bool,
}

/// Makes an expression on the first line of `node`.
fn expr_at(node: Node<'_>, kind: ExprKind) -> Expr {
    Expr { line: node.start_position().row as u32 + 1, kind }
}

/// Makes the result of arithmetic or of a comparison, which is harmless whatever the operands are.
fn computed_number(node: Node<'_>) -> Expr {
    expr_at(node, ExprKind::Constant(String::new()))
}

fn is_this_or_class(name: &str) -> bool {
    name == "this" || name.starts_with(char::is_uppercase)
}

impl<'a> Lowering<'a> {
    fn role(&self, node: Node<'_>) -> Option<Role> {
        self.spec.syntax.get(node.kind()).map(|node_spec| node_spec.role)
    }

    fn text_of(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    /// Returns the named children, except comments and nodes whose role is `skip`.
    fn children<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let is_relevant = |child: &Node<'_>| {
            let is_comment = child.is_extra() && !child.is_error();
            !is_comment && self.role(*child) != Some(Role::Skip)
        };
        node.named_children(&mut node.walk()).filter(is_relevant).collect()
    }

    /// Returns all the nodes that make up a node's part number `index`.
    fn parts<'t>(&self, node: Node<'t>, index: usize) -> Vec<Node<'t>> {
        let Some(part) = self.spec.syntax.get(node.kind()).and_then(|node_spec| node_spec.parts.get(index)) else {
            return Vec::new();
        };
        for alternative in part.split('|') {
            let found = match alternative.parse::<usize>() {
                Ok(number) => Vec::from_iter(self.children(node).get(number).copied()),
                Err(_) => node
                    .children_by_field_name(alternative, &mut node.walk())
                    .filter(|part| part.kind() != ",")
                    .collect(),
            };
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    fn part<'t>(&self, node: Node<'t>, index: usize) -> Option<Node<'t>> {
        self.parts(node, index).first().copied()
    }

    /// Returns the source text of a part, or an empty string if the part is missing.
    fn part_text(&self, node: Node<'_>, index: usize) -> &'a str {
        self.part(node, index).map_or("", |part| self.text_of(part))
    }

    fn lower_part(&mut self, node: Node<'_>, index: usize) -> Box<Expr> {
        Box::new(match self.parts(node, index).as_slice() {
            [] => expr_at(node, ExprKind::Unknown),
            [only] => self.lower(*only),
            several => expr_at(node, ExprKind::Items(self.lower_items(several))),
        })
    }

    fn lower_all(&mut self, nodes: &[Node<'_>]) -> Vec<Expr> {
        nodes.iter().map(|node| self.lower(*node)).collect()
    }

    fn lower_children(&mut self, node: Node<'_>) -> ExprKind {
        ExprKind::Sequence(self.lower_all(&self.children(node)))
    }

    fn lower(&mut self, node: Node<'_>) -> Expr {
        self.is_too_deep |= self.depth > MAX_DEPTH;
        if self.is_too_deep {
            return expr_at(node, ExprKind::Unknown);
        }
        self.depth += 1;
        let lowered = match self.role(node) {
            Some(Role::Inner) if let Some(inner) = self.part(node, 0) => self.lower(inner),
            Some(role) => expr_at(node, self.lower_role(node, role)),
            None => expr_at(node, self.lower_children(node)),
        };
        self.depth -= 1;
        lowered
    }

    fn lower_role(&mut self, node: Node<'_>, role: Role) -> ExprKind {
        match role {
            Role::Skip | Role::Inner | Role::Parameter | Role::Alias => ExprKind::Unknown,
            Role::Name | Role::Shorthand => ExprKind::Name(self.text_of(node).to_owned()),
            Role::Text => ExprKind::Text(self.text_of(node).to_owned()),
            Role::Constant => ExprKind::Constant(self.text_of(node).to_owned()),
            Role::Template => ExprKind::Join(self.lower_all(&self.children(node))),
            Role::Member => ExprKind::Member(self.lower_part(node, 0), self.part_text(node, 1).to_owned()),
            Role::Index => ExprKind::Index(self.lower_part(node, 0), self.lower_part(node, 1)),
            Role::Call => self.lower_call(node),
            Role::Several if self.children(node).len() == 1 => self.lower(self.children(node)[0]).kind,
            Role::Items | Role::Several => ExprKind::Items(self.lower_items(&self.children(node))),
            Role::Tokens => ExprKind::Items(self.lower_tokens(node)),
            Role::Reference if is_this_or_class(self.part_text(node, 0)) => {
                ExprKind::Member(self.lower_part(node, 0), self.part_text(node, 1).to_owned())
            }
            // A test such as `anyMatch(name::equals)` is a test of `name`.
            Role::Reference => self.lower_part(node, 0).kind,
            Role::Pair => ExprKind::Items(self.lower_items(&[node])),
            Role::Binary => self.lower_binary(node),
            Role::Unary => self.lower_unary(node),
            Role::Typed => ExprKind::Typed(self.part_text(node, 0).to_owned(), self.lower_part(node, 1)),
            Role::Assign => self.lower_assignment(node),
            Role::Declare => self.lower_declaration(node, self.part_text(node, 2)),
            Role::Declarations => self.lower_declarations(node),
            Role::If => self.lower_if(node),
            Role::Loop => self.lower_loop(node),
            Role::Each => self.lower_loop_variable(node),
            Role::Range => self.lower_range(node),
            Role::Comprehension => self.lower_comprehension(node),
            Role::Switch => self.lower_switch(node),
            Role::Try => self.lower_try(node),
            Role::Assume => ExprKind::Assume(self.lower_part(node, 0)),
            Role::Return => ExprKind::Return(Box::new(expr_at(node, self.lower_children(node)))),
            Role::Raise => {
                ExprKind::Sequence(vec![expr_at(node, self.lower_children(node)), expr_at(node, ExprKind::Raise)])
            }
            Role::Break => ExprKind::Break,
            Role::Function => self.lower_function(node),
            Role::Class | Role::Members => self.lower_class(node),
            Role::Import => self.lower_import(node),
            Role::Decorator => {
                self.pending_decorators.push(self.text_of(node).to_owned());
                ExprKind::Unknown
            }
            Role::Spread | Role::Case | Role::Catch | Role::Decorators => self.lower_children(node),
        }
    }
}
