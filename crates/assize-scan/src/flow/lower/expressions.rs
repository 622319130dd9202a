//! Lowers collections, calls, operators and assignments.

use tree_sitter::Node;

use super::{Lowering, computed_number, expr_at};
use crate::flow::program::{ANY_KEY, Call, Expr, ExprKind, Item};
use crate::flow::syntax_table::{Operator, Role};

impl Lowering<'_> {
    pub(super) fn lower_items(&mut self, nodes: &[Node<'_>]) -> Vec<Item> {
        nodes.iter().map(|node| self.lower_item(*node)).collect()
    }

    fn lower_item(&mut self, mut node: Node<'_>) -> Item {
        if self.role(node) == Some(Role::Inner) {
            node = self.part(node, 0).unwrap_or(node);
        }
        let (key, value) = match self.role(node) {
            Some(Role::Pair) => (Some(self.part_text(node, 0).trim_matches(['"', '\''])), *self.lower_part(node, 1)),
            Some(Role::Shorthand) => (Some(self.text_of(node)), self.lower(node)),
            Some(Role::Spread) => (Some(ANY_KEY), self.lower(node)),
            Some(Role::Function) => (self.part(node, 0).map(|name| self.text_of(name)), self.lower(node)),
            _ => (None, self.lower(node)),
        };
        Item { key: key.map(str::to_owned), value }
    }

    pub(super) fn lower_call(&mut self, node: Node<'_>) -> ExprKind {
        let has_separate_receiver = self.part(node, 2).is_some();
        let callee = if has_separate_receiver {
            expr_at(node, ExprKind::Member(self.lower_part(node, 2), self.part_text(node, 0).to_owned()))
        } else {
            *self.lower_part(node, 0)
        };
        if let ExprKind::Name(name) | ExprKind::Member(_, name) = &callee.kind {
            self.program.called.insert(name.clone());
        }
        let arguments = match self.part(node, 1) {
            None => Vec::new(),
            Some(list) if self.role(list) == Some(Role::Items) => self.lower_items(&self.children(list)),
            Some(list) if self.role(list) == Some(Role::Tokens) => self.lower_tokens(list),
            // The tag of a tagged template gets the values apart from the text, and binds or escapes them.
            Some(template) if self.role(template) == Some(Role::Template) && !is_string_raw(&callee) => {
                return ExprKind::Sequence(vec![callee, self.lower(template), expr_at(node, ExprKind::Unknown)]);
            }
            Some(only) => vec![self.lower_item(only)],
        };
        // In `new Handler() { … }`, lowering the class body adds its methods to the program.
        if let Some(body) = self.children(node).pop().filter(|last| self.role(*last) == Some(Role::Members)) {
            self.lower(body);
        }
        ExprKind::Call(Box::new(Call { callee, arguments, last_line: node.end_position().row as u32 + 1 }))
    }

    pub(super) fn lower_binary(&mut self, node: Node<'_>) -> ExprKind {
        let left = self.lower_part(node, 0);
        let right = self.lower_part(node, 2);
        let not = |kind| ExprKind::Not(Box::new(expr_at(node, kind)));
        match self.spec.operators.get(self.part_text(node, 1)) {
            Some(Operator::Join) => ExprKind::Join(vec![*left, *right]),
            Some(Operator::Format) => ExprKind::Format(left, right),
            Some(Operator::And) => ExprKind::And(left, right),
            Some(Operator::Or) => ExprKind::Or(left, right),
            Some(Operator::Equal) => ExprKind::Equal(left, right),
            Some(Operator::Unequal) => not(ExprKind::Equal(left, right)),
            Some(Operator::In) => contains_call(node, right, *left),
            Some(Operator::NotIn) => not(contains_call(node, right, *left)),
            Some(Operator::Same) => ExprKind::Sequence(vec![*right, *left]),
            Some(Operator::Found) if tests_search_result(&left, &right) => {
                ExprKind::Sequence(vec![*right, expr_at(node, not(ExprKind::Not(left)))])
            }
            Some(Operator::NotFound) if tests_search_result(&left, &right) => {
                ExprKind::Sequence(vec![*right, expr_at(node, ExprKind::Not(left))])
            }
            _ => ExprKind::Sequence(vec![*left, *right, computed_number(node)]),
        }
    }

    pub(super) fn lower_unary(&mut self, node: Node<'_>) -> ExprKind {
        let operator = self.part(node, 0).map_or("not", |word| self.text_of(word));
        let operand = self.lower_part(node, 1);
        match self.spec.operators.get(&format!("{operator}_")) {
            Some(Operator::Not) => ExprKind::Not(operand),
            Some(Operator::Call) => call_with(expr_at(node, ExprKind::Name(operator.to_owned())), *operand),
            Some(_) => operand.kind,
            // A signed number, such as `-1`.
            None if matches!(operand.kind, ExprKind::Constant(_)) => ExprKind::Constant(self.text_of(node).to_owned()),
            None => ExprKind::Sequence(vec![*operand, computed_number(node)]),
        }
    }

    pub(super) fn lower_assignment(&mut self, node: Node<'_>) -> ExprKind {
        let target = self.lower_part(node, 0);
        let mut value = self.lower_part(node, 1);
        // `a += b` becomes `a = a + b`.
        if let Some(operator) = self.part_text(node, 2).strip_suffix('=').filter(|operator| !operator.is_empty()) {
            let old_value = self.lower_part(node, 0);
            let kind = match self.spec.operators.get(operator) {
                Some(Operator::Join) => ExprKind::Join(vec![*old_value, *value]),
                Some(Operator::Format) => ExprKind::Format(old_value, value),
                Some(Operator::Or | Operator::And) => ExprKind::Or(old_value, value),
                _ => ExprKind::Sequence(vec![*value, computed_number(node)]),
            };
            value = Box::new(expr_at(node, kind));
        }
        self.count_assignment(&target);
        ExprKind::Assign { target, value, is_local: false }
    }

    pub(super) fn lower_declaration(&mut self, node: Node<'_>, declared_type: &str) -> ExprKind {
        // Any pending decorators belong to this field, and not to the next function.
        self.pending_decorators.clear();
        let target = self.lower_part(node, 0);
        let mut value = self.lower_part(node, 1);
        // Go's `var names []string` is an empty list.
        if declared_type.starts_with("[]") && self.part(node, 1).is_none() {
            value.kind = ExprKind::Items(Vec::new());
        }
        if !declared_type.is_empty() {
            value = Box::new(expr_at(node, ExprKind::Typed(declared_type.to_owned(), value)));
        }
        self.count_assignment(&target);
        ExprKind::Assign { target, value, is_local: true }
    }

    fn count_assignment(&mut self, target: &Expr) {
        match &target.kind {
            ExprKind::Name(name) | ExprKind::Member(_, name) => {
                *self.program.assignments.entry(name.clone()).or_default() += 1;
            }
            ExprKind::Items(targets) => {
                for item in targets {
                    self.count_assignment(&item.value);
                }
            }
            _ => {}
        }
    }

    /// Lowers declarations that share a type, such as `String a = x, b = y`.
    pub(super) fn lower_declarations(&mut self, node: Node<'_>) -> ExprKind {
        let declared_type = self.part_text(node, 0);
        let declarations = self.parts(node, 1).into_iter();
        ExprKind::Sequence(declarations.map(|one| expr_at(one, self.lower_declaration(one, declared_type))).collect())
    }
}

fn is_string_raw(callee: &Expr) -> bool {
    matches!(&callee.kind, ExprKind::Member(object, member) if object.name() == Some("String") && member == "raw")
}

fn is_member(expr: &Expr, name: &str) -> bool {
    matches!(&expr.kind, ExprKind::Member(_, member) if member == name)
}

/// Whether a comparison tests a call's result or a length against 0 or -1, as `list.indexOf(x) > -1` does.
fn tests_search_result(left: &Expr, right: &Expr) -> bool {
    let is_count = matches!(left.kind, ExprKind::Call(_)) || is_member(left, "length");
    is_count && matches!(&right.kind, ExprKind::Constant(limit) if ["0", "-1"].contains(&limit.as_str()))
}

/// Makes `collection.contains(item)`.
fn contains_call(node: Node<'_>, collection: Box<Expr>, item: Expr) -> ExprKind {
    call_with(expr_at(node, ExprKind::Member(collection, "contains".to_owned())), item)
}

/// Makes `callee(argument)`.
fn call_with(callee: Expr, argument: Expr) -> ExprKind {
    let last_line = callee.line;
    ExprKind::Call(Box::new(Call { callee, arguments: vec![Item { key: None, value: argument }], last_line }))
}
