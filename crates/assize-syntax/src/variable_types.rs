//! Guesses the type of a variable from the text of its declaration, in the forms that most languages share.

use crate::words::{identifiers, is_word_char, trailing_word};

/// Words to skip in a type annotation, because the methods of `Arc<Cart>` or `mut Cart` are mostly those of `Cart`.
const WRAPPERS: [&str; 10] = ["Arc", "Box", "Option", "Optional", "Rc", "dyn", "impl", "mut", "readonly", "typing"];

/// The name of a type as the code writes it: `Cart` or `shop.Cart`.
#[derive(Debug, PartialEq)]
pub struct TypeName<'t> {
    pub package: Option<&'t str>,
    pub name: &'t str,
}

/// Reads the type in `c: Cart`, `Cart c = ...` or `c = Cart()`, given the text before and after the variable's name.
pub(crate) fn declared_type<'t>(before: &'t str, after: &'t str) -> Option<TypeName<'t>> {
    let rest = after_name(after);
    let value = assigned_value(rest);
    if value.is_none()
        && let Some(annotation) = rest.strip_prefix(':')
        && !annotation.starts_with(':')
    {
        return constructed_type(annotation)
            .or_else(|| annotated_type(annotation).filter(|found| looks_like_type(found.name)));
    }
    leading_type(before, rest).or_else(|| constructed_type(value?))
}

/// Skips the white space after a variable's name, and the `?` or `!` of `c?: Cart`.
pub(crate) fn after_name(after: &str) -> &str {
    after.trim_start().trim_start_matches(['?', '!'])
}

/// Returns the text after a leading `=` or `:=`. A leading `==` or `=>` is not an assignment.
pub(crate) fn assigned_value(rest: &str) -> Option<&str> {
    rest.strip_prefix(":=").or_else(|| rest.strip_prefix('=')).filter(|value| !value.starts_with(['=', '>']))
}

/// Reads the type that comes before the variable, as in `Cart<T> c;` or `f(Cart *c)`.
fn leading_type<'t>(before: &'t str, rest: &str) -> Option<TypeName<'t>> {
    let mut before = before.trim_end().trim_end_matches(['*', '&', '?', ' ']);
    if before.ends_with('>') {
        before = before.rsplit_once('<')?.0;
    }
    let name = trailing_word(before);
    let is_declaration = looks_like_type(name) && rest.starts_with(['=', ';', ',', ')']);
    is_declaration.then_some(TypeName { package: None, name })
}

fn looks_like_type(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !matches!(name, "None" | "True" | "False" | "Some" | "Ok")
}

/// Splits `text` into the parts of the path at its start, such as `a.b` or `a::b`, and the text after that path.
fn split_path(text: &str) -> (Vec<&str>, &str) {
    let text = text.trim_start_matches([' ', '\t', '*', '&', '"']);
    let rest = text.trim_start_matches(|c| is_word_char(c) || c == '.' || c == ':');
    (identifiers(&text[..text.len() - rest.len()]).collect(), rest)
}

/// Reads the type at the start of an annotation, looking through wrappers such as `Option<..>`.
pub(crate) fn annotated_type(mut text: &str) -> Option<TypeName<'_>> {
    loop {
        let (mut parts, rest) = split_path(text);
        let name = parts.pop()?;
        if !WRAPPERS.contains(&name) {
            return Some(TypeName { package: parts.pop(), name });
        }
        text = rest.trim_start_matches(['<', '[']);
    }
}

/// The start of an expression that may construct a value.
pub(crate) struct Construction<'t> {
    /// The parts of the leading path, such as `shop` and `Cart`.
    pub parts: Vec<&'t str>,
    /// Whether the expression has the form `T { .. }` or `new T`.
    pub is_literal: bool,
    /// Whether parentheses follow the path.
    pub is_call: bool,
}

impl<'t> Construction<'t> {
    pub fn read(value: &'t str) -> Self {
        let value = value.trim_start().trim_start_matches("await ");
        let (parts, rest) = split_path(value.strip_prefix("new ").unwrap_or(value));
        let is_literal = rest.trim_start().starts_with('{') || value.starts_with("new ");
        Self { parts, is_literal, is_call: rest.starts_with('(') }
    }
}

/// Reads the `T` of `T()`, `new T()`, `T::new()`, `T.new` or `T { .. }`.
fn constructed_type(value: &str) -> Option<TypeName<'_>> {
    let Construction { mut parts, is_literal, is_call } = Construction::read(value);
    if !is_call && !is_literal && parts.last() != Some(&"new") {
        return None;
    }
    // Only these functions are assumed to return their own type. `Cart.count()` could return anything.
    parts.pop_if(|last| matches!(*last, "new" | "default" | "create" | "getInstance"));
    let name = parts.pop().filter(|name| looks_like_type(name) && !WRAPPERS.contains(name))?;
    Some(TypeName { package: parts.pop(), name })
}
