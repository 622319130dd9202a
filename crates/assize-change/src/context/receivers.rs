//! Finds the type of the variable that a method is called on, from the nearest declaration of that variable.

use std::collections::BTreeSet;

use assize_syntax::{Conventions, TypeName, identifiers, is_import, occurrences};

use super::heuristics::{qualifier, searchable_part};
use super::source::ParsedFile;

/// How many of the lines that mention a variable are checked for its declaration.
const MAX_LINES: usize = 200;

/// Returns the type that `variable` has at `line`.
///
/// A field may be declared anywhere in the file. Any other variable must be declared outside all functions, or earlier
/// in a function that contains `line`.
pub(super) fn type_of<'s>(source: &'s ParsedFile, variable: &str, line: u32, is_field: bool) -> Option<TypeName<'s>> {
    let is_in_scope = |number: u32| match source.function_at(number) {
        Some(function) if !is_field => number <= line && line <= function.end_line,
        _ => true,
    };
    let mut lines: Vec<(u32, &str)> =
        source.code_lines_with(variable).filter(|(number, _)| is_in_scope(*number)).collect();
    // The lines above come first, and the nearest line is first within each group.
    lines.sort_by_key(|(number, _)| (*number > line, number.abs_diff(line)));
    let conventions = Conventions::of_exact_extension(&source.path);
    lines.into_iter().take(MAX_LINES).find_map(|(_, text)| declared_on_line(text, variable, conventions))
}

/// Guesses, without parsing, which variables of a file hold a given type or module.
pub(super) struct Holders<'s> {
    /// The name of the type or module, in lower case.
    container: String,
    /// The words on the lines that name it, such as `app` in `app = new Server()`.
    neighbours: BTreeSet<&'s str>,
}

impl<'s> Holders<'s> {
    pub fn new(source: &'s ParsedFile, container: &str) -> Self {
        let lines = source.code_lines_with(container).map(|(_, line)| searchable_part(line));
        let declarations = lines.filter(|line| !is_import(line.trim_start())).take(MAX_LINES);
        Self { container: container.to_lowercase(), neighbours: declarations.flat_map(identifiers).collect() }
    }

    /// Whether the receiver that ends `before`, the text before a method's name, may be one.
    pub fn include_receiver(&self, before: &str) -> bool {
        match qualifier(before) {
            None => false,
            Some("") => before.to_lowercase().contains(&self.container),
            Some(receiver) => {
                let word = receiver.to_lowercase().replace('_', "");
                let is_named_alike =
                    word.contains(&self.container) || (word.len() > 2 && self.container.ends_with(&word));
                is_named_alike || self.neighbours.contains(receiver)
            }
        }
    }
}

fn declared_on_line<'t>(line: &'t str, variable: &str, conventions: &Conventions) -> Option<TypeName<'t>> {
    occurrences(searchable_part(line), variable).find_map(|(before, after)| (conventions.declared_type)(before, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<'t>(line: &'t str, path: &str) -> Option<(Option<&'t str>, &'t str)> {
        let found = declared_on_line(line, "c", Conventions::of_path(path));
        found.map(|found| (found.package, found.name))
    }

    #[test]
    fn declarations_name_the_type() {
        let others = ["def f(c: Cart):", "c = Cart(1)", "const c = new Cart", "let c = Cart::new();", "c = Cart.new"];
        let more = ["fn f(c: &mut Arc<Cart>)", "private c?: Cart;", "final Cart<T> c = make();", "void f(Cart *c)"];
        for line in others.into_iter().chain(more) {
            assert_eq!(read(line, "a.py"), Some((None, "Cart")), "{line}");
        }
        for line in ["func (s *S) f(c *shop.Cart) {", "c := shop.NewCart()", "c = &shop.Cart{}", "\tc shop.Cart"] {
            assert_eq!(read(line, "a.go"), Some((Some("shop"), "Cart")), "{line}");
        }
    }

    #[test]
    fn uses_name_no_type() {
        for line in ["c = load()", "c = None", "if c == Cart():", "f({c: other})", "c = Cart.count()", "return c"] {
            assert_eq!(read(line, "a.py"), None, "{line}");
        }
        assert_eq!(["c := Load()", "f(c, x)", "c.Close()"].map(|line| read(line, "a.go")), [None; 3]);
    }
}
