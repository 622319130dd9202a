//! Counts the parameters of a signature and the arguments of a call, from their text in any language.

use std::ops::RangeInclusive;

use assize_syntax::{identifiers, occurrences};

/// How many bytes of a list are read before giving up.
const MAX_LIST_BYTES: usize = 4000;

#[derive(Clone, Copy, PartialEq)]
enum ListKind {
    Arguments,
    /// In parameters, `<` and `>` are brackets around type arguments. In arguments they may be comparisons.
    Parameters,
}

/// Counts the arguments of a call, given the text after its name. Returns `None` if a spread hides the number.
pub(super) fn argument_count(after_name: &str) -> Option<usize> {
    let arguments = list_items(after_name, ListKind::Arguments)?;
    let is_spread = |item: &&str| item.starts_with("...") || item.starts_with('*') || item.ends_with("...");
    (!arguments.iter().any(is_spread)).then_some(arguments.len())
}

/// Returns the range of argument counts that the signature of `name` accepts.
pub(super) fn arity(signature: &str, name: &str) -> Option<RangeInclusive<usize>> {
    let (_, after_name) = occurrences(signature, name).next()?;
    let mut parameters = list_items(after_name, ListKind::Parameters)?;
    parameters.retain(|parameter| takes_argument(parameter));
    let min = parameters.iter().filter(|parameter| !is_optional(parameter)).count();
    let max = if parameters.iter().any(|parameter| is_variadic(parameter)) { usize::MAX } else { parameters.len() };
    Some(min..=max)
}

/// A receiver such as `self`, and a marker such as `*` or `void`, get no argument from the caller.
fn takes_argument(parameter: &str) -> bool {
    let name = parameter.split(':').next().and_then(|before_type| identifiers(before_type).next_back());
    !matches!(parameter, "*" | "/" | "void") && !matches!(name, Some("self" | "cls" | "this"))
}

fn is_variadic(parameter: &str) -> bool {
    parameter.contains("...") || parameter.starts_with('*') || parameter.starts_with("params ")
}

fn is_optional(parameter: &str) -> bool {
    let has_default = parameter.replace("=>", "").contains('=');
    has_default || parameter.contains("?:") || is_variadic(parameter)
}

/// Splits the first parenthesised list in `text` at its top-level commas.
fn list_items(text: &str, kind: ListKind) -> Option<Vec<&str>> {
    let open = text.bytes().take(MAX_LIST_BYTES).position(|byte| byte == b'(')?;
    // In a call, only type arguments or a macro's `!` may come between the name and the parenthesis.
    let before_list = text[..open].trim();
    if kind == ListKind::Arguments && !before_list.is_empty() && !before_list.ends_with(['>', '!']) {
        return None;
    }
    let mut items = Vec::new();
    let mut item_start = open + 1;
    let mut depth = 0_usize;
    let mut open_quote = None;
    let mut previous = b'(';
    for (offset, byte) in text.bytes().enumerate().skip(open + 1).take(MAX_LIST_BYTES) {
        if let Some(quote) = open_quote {
            if byte == quote && previous != b'\\' {
                open_quote = None;
            }
            previous = byte;
            continue;
        }
        match byte {
            // The lifetimes in `&'a` and `<'a>` do not open a string.
            b'\'' if matches!(previous, b'&' | b'<') => {}
            b'"' | b'\'' | b'`' => open_quote = Some(byte),
            b'(' | b'[' | b'{' => depth += 1,
            b'<' if kind == ListKind::Parameters => depth += 1,
            // The `>` of `->` and `=>` closes nothing.
            b'>' if kind == ListKind::Parameters && !matches!(previous, b'-' | b'=') => depth = depth.saturating_sub(1),
            b',' | b')' if depth == 0 => {
                let item = text[item_start..offset].trim();
                if !item.is_empty() {
                    items.push(item);
                }
                if byte == b')' {
                    return Some(items);
                }
                item_start = offset + 1;
            }
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = byte;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arity_allows_for_receivers_defaults_and_generics() {
        assert_eq!(arity("def f(self, a, *, b=(1, 2))", "f"), Some(1..=2));
        assert_eq!(arity("fn f<'a>(&'a mut self, a: Map<K, V>, b: impl Fn(u8) -> u8)", "f"), Some(2..=2));
        assert_eq!(arity("func (c *Cmd) f(a int, rest ...string) error", "f"), Some(1..=usize::MAX));
        assert_eq!(arity("const f = (a: () => void, b?: T) =>", "f"), Some(1..=2));
        assert_eq!(arity("class f", "f"), None);
    }

    #[test]
    fn arguments_are_counted_at_the_top_level() {
        assert_eq!(argument_count("(g(1, 2), \"é,\\\")\",\n [3, 4],\n)"), Some(3));
        assert_eq!(["()", "(*all)", "(1, ", " + g(1)"].map(argument_count), [Some(0), None, None, None]);
    }
}
