//! Lowers branches, loops and exception handlers.

use tree_sitter::Node;

use super::{Lowering, computed_number, expr_at};
use crate::flow::program::{ANY_KEY, ExprKind, Item};
use crate::flow::syntax_table::Role;

/// The variable that holds the subject of a `switch`. No program can have a variable of this name.
const SUBJECT: &str = "<subject>";

impl Lowering<'_> {
    pub(super) fn lower_if(&mut self, node: Node<'_>) -> ExprKind {
        let initializer = self.lower_part(node, 3);
        let mut arms = vec![(*self.lower_part(node, 0), *self.lower_part(node, 1))];
        let mut otherwise = expr_at(node, ExprKind::Unknown);
        for alternative in self.parts(node, 2) {
            let is_elif = alternative.kind() != node.kind() && self.role(alternative) == Some(Role::If);
            if is_elif {
                arms.push((*self.lower_part(alternative, 0), *self.lower_part(alternative, 1)));
            } else {
                otherwise = self.lower(alternative);
            }
        }
        ExprKind::Sequence(vec![*initializer, expr_at(node, ExprKind::If(arms, Box::new(otherwise)))])
    }

    /// Lowers the head of `for x in items` to an assignment of any one item to `x`.
    pub(super) fn lower_loop_variable(&mut self, node: Node<'_>) -> ExprKind {
        let value = Box::new(expr_at(node, ExprKind::Element(self.lower_part(node, 1))));
        ExprKind::Assign { target: self.lower_part(node, 0), value, is_local: true }
    }

    /// Lowers `key, item := range items`, in which the second variable gets the whole element.
    pub(super) fn lower_range(&mut self, node: Node<'_>) -> ExprKind {
        let mut assignment = self.lower_loop_variable(node);
        if let ExprKind::Assign { target, .. } = &mut assignment
            && let ExprKind::Items(targets) = &mut target.kind
            && let [key, item] = targets.as_mut_slice()
        {
            key.key = Some("key".to_owned());
            item.key = Some(ANY_KEY.to_owned());
        }
        assignment
    }

    pub(super) fn lower_loop(&mut self, node: Node<'_>) -> ExprKind {
        let head = [self.part(node, 0), self.part(node, 1)];
        let mut rest = self.children(node);
        rest.retain(|child| !head.contains(&Some(*child)));
        let mut body = vec![expr_at(node, self.lower_loop_variable(node))];
        body.extend(self.lower_all(&rest));
        ExprKind::Loop { body: Box::new(expr_at(node, ExprKind::Sequence(body))), may_be_skipped: true }
    }

    /// A comprehension becomes a branch, so that what its filter shows about the items does not hold afterwards.
    pub(super) fn lower_comprehension(&mut self, node: Node<'_>) -> ExprKind {
        // The `for` and `if` clauses follow the item's expression in the source, but run before it.
        let mut body = self.lower_all(self.children(node).get(1..).unwrap_or_default());
        body.push(expr_at(node, ExprKind::Items(vec![Item { key: None, value: *self.lower_part(node, 0) }])));
        let arm = (expr_at(node, ExprKind::Unknown), expr_at(node, ExprKind::Sequence(body)));
        ExprKind::If(vec![arm], Box::new(expr_at(node, ExprKind::Items(Vec::new()))))
    }

    /// A `switch` becomes an `if` with one arm for each case. It is wrapped in a loop, so that `break` can leave it.
    pub(super) fn lower_switch(&mut self, node: Node<'_>) -> ExprKind {
        let subject_variable = || Box::new(expr_at(node, ExprKind::Name(SUBJECT.to_owned())));
        let subject = self.part(node, 0);
        let body = self.part(node, 1).unwrap_or(node);
        let (mut cases, mut initializers): (Vec<_>, Vec<_>) =
            self.children(body).into_iter().partition(|child| self.role(*child) == Some(Role::Case));
        initializers.retain(|child| Some(*child) != subject);
        let mut sequence = self.lower_all(&initializers);
        let value = self.lower_part(node, 0);
        sequence.push(expr_at(node, ExprKind::Assign { target: subject_variable(), value, is_local: true }));

        let is_default =
            |case: &mut Node<'_>| ["default", "case _"].iter().any(|word| self.text_of(*case).starts_with(word));
        let otherwise = match cases.extract_if(.., is_default).last() {
            Some(default) => self.lower(default),
            None => computed_number(node),
        };
        let mut arms = Vec::new();
        for case in cases {
            let condition = match self.children(case).first() {
                // Without a subject, as in Go's `switch { case a > b: … }`, each case has its own condition.
                Some(condition) if subject.is_none() => self.lower(*condition),
                // Otherwise the subject equals some constant, whose value does not matter.
                _ => expr_at(case, ExprKind::Equal(subject_variable(), Box::new(computed_number(case)))),
            };
            arms.push((condition, self.lower(case)));
        }
        let choice = expr_at(node, ExprKind::If(arms, Box::new(otherwise)));
        sequence.push(expr_at(node, ExprKind::Loop { body: Box::new(choice), may_be_skipped: false }));
        ExprKind::Sequence(sequence)
    }

    /// The `else` and `finally` clauses run after the body and the handlers.
    pub(super) fn lower_try(&mut self, node: Node<'_>) -> ExprKind {
        let children = self.children(node);
        let is_handler = |child: &Node<'_>| self.role(*child) == Some(Role::Catch);
        let (body, rest) = children.split_at(children.iter().position(is_handler).unwrap_or(children.len()));
        let (handlers, after): (Vec<_>, Vec<_>) = rest.iter().copied().partition(is_handler);
        let body = Box::new(expr_at(node, ExprKind::Sequence(self.lower_all(body))));
        let mut sequence = vec![expr_at(node, ExprKind::Try(body, self.lower_all(&handlers)))];
        sequence.extend(self.lower_all(&after));
        ExprKind::Sequence(sequence)
    }
}
