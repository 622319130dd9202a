//! Lowers the arguments of a Rust macro such as `format!`, which the grammar leaves as a list of tokens.

use tree_sitter::Node;

use super::{Lowering, expr_at};
use crate::flow::program::{Call, Expr, ExprKind, Item};
use crate::flow::syntax_table::Role;

/// A longer argument is code of the macro's own language, and is left unknown.
const MAX_ARGUMENT_TOKENS: usize = 32;

impl Lowering<'_> {
    pub(super) fn lower_tokens(&mut self, list: Node<'_>) -> Vec<Item> {
        let tokens: Vec<_> = list.children(&mut list.walk()).filter(|token| !token.is_extra()).collect();
        let inside_brackets = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
        let mut items = Vec::new();
        for argument in inside_brackets.split(|token| token.kind() == ",") {
            let (key, value) = match argument {
                [] => continue,
                [name, equals, value @ ..] if equals.kind() == "=" => (Some(self.text_of(*name).to_owned()), value),
                value => (None, value),
            };
            let value = self.lower_argument(value).unwrap_or_else(|| expr_at(list, ExprKind::Unknown));
            items.push(Item { key, value });
        }
        items
    }

    /// Reads an argument as a chain of members and calls, such as `user.name.trim()`. Operators are ignored.
    fn lower_argument(&mut self, tokens: &[Node<'_>]) -> Option<Expr> {
        if tokens.len() > MAX_ARGUMENT_TOKENS {
            return None;
        }
        let mut words = tokens.to_vec();
        words.retain(|token| token.is_named() && self.role(*token) != Some(Role::Skip));
        let (first, rest) = words.split_first()?;
        let mut chain = self.lower(*first);
        for token in rest {
            let line = chain.line;
            let kind = match (self.role(*token), self.lower(*token).kind) {
                (Some(Role::Name), ExprKind::Name(name)) => ExprKind::Member(Box::new(chain), name),
                (Some(Role::Tokens), ExprKind::Items(arguments)) => {
                    let last_line = token.end_position().row as u32 + 1;
                    ExprKind::Call(Box::new(Call { callee: chain, arguments, last_line }))
                }
                _ => continue,
            };
            chain = Expr { line, kind };
        }
        Some(chain)
    }
}
