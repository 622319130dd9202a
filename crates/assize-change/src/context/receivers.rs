//! The type of a variable, as far as the text of its declaration tells.

use super::reading::{self, is_word};
use super::source::Source;

/// Types whose methods are mostly those of the type inside.
const WRAPPERS: [&str; 10] = ["Arc", "Box", "Option", "Optional", "Rc", "dyn", "impl", "mut", "readonly", "typing"];
/// How many of a variable's lines are read.
const MAX_LINES: usize = 200;

/// A type's name, and the package that it is reached through.
#[derive(Debug, PartialEq)]
pub(super) struct TypeName<'s> {
    pub package: Option<&'s str>,
    pub name: &'s str,
}

/// The type that `variable` has at `line`. A field may be declared anywhere, and another variable only above it.
pub(super) fn type_of<'s>(source: &'s Source, variable: &str, line: u32, is_field: bool) -> Option<TypeName<'s>> {
    let is_in_scope = |number: u32| match source.function_at(number) {
        Some(function) if !is_field => number <= line && line <= function.end_line,
        _ => true,
    };
    let mut lines: Vec<(u32, &str)> = source.code_with(variable).filter(|(number, _)| is_in_scope(*number)).collect();
    lines.sort_by_key(|(number, _)| (*number > line, number.abs_diff(line)));
    let is_go = source.path.ends_with(".go");
    let declared = |(_, text): (u32, &'s str)| {
        let text = &text[..text.floor_char_boundary(1000)];
        reading::around(text, variable).find_map(|(before, after)| declared(before, after, is_go))
    };
    lines.into_iter().take(MAX_LINES).find_map(declared)
}

/// The type in a declaration, given the text on either side of the variable.
fn declared<'s>(before: &'s str, after: &'s str, is_go: bool) -> Option<TypeName<'s>> {
    let (lead, rest) = (before.trim_end(), after.trim_start().trim_start_matches(['?', '!']));
    let value =
        rest.strip_prefix(":=").or_else(|| rest.strip_prefix('=')).filter(|value| !value.starts_with(['=', '>']));
    if is_go {
        let may_declare = lead.is_empty() || lead.ends_with(['(', ',']) || lead.ends_with("var");
        return match value {
            Some(value) => constructed(value, true),
            None => named(rest).filter(|_| may_declare && after.starts_with([' ', '\t'])),
        };
    }
    let in_front = || {
        let bare = lead.trim_end_matches(['*', '&', '?', ' ']);
        let bare = if bare.ends_with('>') { bare.rsplit_once('<')?.0 } else { bare };
        let name = &bare[bare.trim_end_matches(is_word).len()..];
        (is_type(name) && rest.starts_with(['=', ';', ',', ')'])).then_some(TypeName { package: None, name })
    };
    match rest.strip_prefix(':').filter(|annotation| !annotation.starts_with(':') && value.is_none()) {
        Some(annotation) => {
            constructed(annotation, false).or_else(|| named(annotation).filter(|found| is_type(found.name)))
        }
        None => in_front().or_else(|| constructed(value?, false)),
    }
}

fn is_type(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !matches!(name, "None" | "True" | "False" | "Some" | "Ok")
}

/// The parts of the path that `text` starts with, and the text after it.
fn path(text: &str) -> (Vec<&str>, &str) {
    let text = text.trim_start_matches([' ', '\t', '*', '&', '"']);
    let rest = text.trim_start_matches(|letter| is_word(letter) || letter == '.' || letter == ':');
    (reading::words(&text[..text.len() - rest.len()]).collect(), rest)
}

/// The type that an annotation starts with.
fn named(mut text: &str) -> Option<TypeName<'_>> {
    loop {
        let (mut parts, rest) = path(text);
        let name = parts.pop()?;
        if !WRAPPERS.contains(&name) {
            return Some(TypeName { package: parts.pop(), name });
        }
        text = rest.trim_start_matches(['<', '[']);
    }
}

/// The `T` of `T()`, `new T()`, `T::new()`, `T.new`, `&T{}` or `NewT()`.
fn constructed(value: &str, is_go: bool) -> Option<TypeName<'_>> {
    let value = value.trim_start().trim_start_matches("await ");
    let (mut parts, rest) = path(value.strip_prefix("new ").unwrap_or(value));
    let is_built = rest.trim_start().starts_with('{') || value.starts_with("new ");
    if is_go {
        let last = parts.pop()?;
        let name = if is_built { last } else { last.strip_prefix("New").or_else(|| last.strip_prefix("new"))? };
        return (!name.is_empty()).then(|| TypeName { package: parts.pop(), name });
    }
    let is_called = rest.starts_with('(') || is_built || parts.last() == Some(&"new");
    // Another function of a type may give anything.
    parts.pop_if(|last| matches!(*last, "new" | "default" | "create" | "getInstance"));
    let name = parts.pop().filter(|name| is_called && is_type(name) && !WRAPPERS.contains(name))?;
    Some(TypeName { package: parts.pop(), name })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str, is_go: bool) -> Option<(Option<&str>, &str)> {
        let found = reading::around(line, "c").find_map(|(before, after)| declared(before, after, is_go));
        found.map(|found| (found.package, found.name))
    }

    #[test]
    fn declarations_name_the_type() {
        let others = ["def f(c: Cart):", "c = Cart(1)", "const c = new Cart", "let c = Cart::new();", "c = Cart.new"];
        let more = ["fn f(c: &mut Arc<Cart>)", "private c?: Cart;", "final Cart<T> c = make();", "void f(Cart *c)"];
        for line in others.into_iter().chain(more) {
            assert_eq!(read(line, false), Some((None, "Cart")), "{line}");
        }
        for line in ["func (s *S) f(c *shop.Cart) {", "c := shop.NewCart()", "c = &shop.Cart{}", "\tc shop.Cart"] {
            assert_eq!(read(line, true), Some((Some("shop"), "Cart")), "{line}");
        }
    }

    #[test]
    fn uses_name_no_type() {
        for line in ["c = load()", "c = None", "if c == Cart():", "f({c: other})", "c = Cart.count()", "return c"] {
            assert_eq!(read(line, false), None, "{line}");
        }
        assert_eq!(["c := Load()", "f(c, x)", "c.Close()"].map(|line| read(line, true)), [None; 3]);
    }
}
