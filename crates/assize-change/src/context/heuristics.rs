//! Guesses about names and lines of code in any language, made without parsing. Each is evidence, not proof.

use assize_syntax::{identifiers, is_word_char, occurrences};

/// Only this much of a line is searched for a name.
const MAX_SEARCHED_LINE_BYTES: usize = 1000;
/// How many occurrences of a name on one line are checked for a call, and how many for a definition.
const MAX_USES_PER_LINE: usize = 8;
const MAX_DEFINITIONS_PER_LINE: usize = 4;

/// Names that standard libraries and most projects define, so that finding one proves nothing.
const COMMON_NAMES: &str = "add all and any append apply assert bind build call clear clone close collect contains \
    copy count create default delete dict each equals err error Error expect extend filter find first fmt for format \
    from get has hashCode index init insert int into is_empty isEmpty items iter join keys last len length list log \
    main map match max min name new next None not Ok Err open parse path pop print push put read remove replace reset \
    run self send set size Some sort split start str string String test the then this to_owned to_string toString type \
    unwrap update value values with write";

/// Whether a name is so short or so widely used that a match is probably a coincidence.
pub(super) fn is_common(name: &str) -> bool {
    name.len() < 3 || COMMON_NAMES.split(' ').any(|common| common == name)
}

/// Whether a name consists of several words, like `charge_card`, and is therefore unlikely to name two things.
pub(super) fn is_distinctive(name: &str) -> bool {
    let inner = name.trim_matches('_');
    let is_camel_case = inner.chars().zip(inner.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    name.len() >= 6 && (inner.contains('_') || is_camel_case) && !is_common(name)
}

pub(super) fn is_comment(line: &str) -> bool {
    ["//", "/*", "* ", "# "].iter().any(|marker| line.trim_start().starts_with(marker))
}

/// Truncates a very long line, such as minified code, so that searching it stays cheap.
pub(super) fn searchable_part(line: &str) -> &str {
    &line[..line.floor_char_boundary(MAX_SEARCHED_LINE_BYTES)]
}

/// Returns the text before the first call of `name` on a line, or else before its first use of any kind.
pub(super) fn text_before_use<'t>(line: &'t str, name: &str) -> Option<&'t str> {
    let (before, _) =
        occurrences(line, name).take(MAX_USES_PER_LINE).min_by_key(|(_, after)| !after.starts_with('('))?;
    Some(before)
}

/// Returns what a name is accessed through, given the text before the name: `Some("a")` for `a.`, `a::` or `a->`, and
/// `Some("")` for `a().`. Returns `None` for an unqualified name.
pub(super) fn qualifier(before: &str) -> Option<&str> {
    let rest = [".", "::", "->"].iter().find_map(|operator| before.strip_suffix(operator))?;
    // `...name` is a spread and `..name` is a range.
    if rest.ends_with('.') {
        return None;
    }
    Some(&rest[rest.trim_end_matches(is_word_char).len()..])
}

/// Whether a line looks enough like a definition of `name` to make its file worth parsing.
pub(super) fn may_define(line: &str, name: &str) -> bool {
    let mut candidates = occurrences(line, name).take(MAX_DEFINITIONS_PER_LINE);
    candidates.any(|(before, after)| looks_like_definition(before.trim_end(), after))
}

fn looks_like_definition(before: &str, after: &str) -> bool {
    if after.contains("= function") {
        return true;
    }
    if before.is_empty() {
        // Without a keyword or a type before the name, only the rest of the line tells `pay(a) {` from `pay(a);`.
        return after.trim_end().ends_with(['{', '(']) || after.trim_start().starts_with(['=', ':', '<']);
    }
    let previous_word = identifiers(before).next_back().unwrap_or_default();
    let is_in_expression = before.contains('=')
        || before.ends_with(['.', '(', ',', '!', '{', '|', '+', '?'])
        || matches!(previous_word, "return" | "new" | "await" | "import" | "if" | "in" | "use" | "throw");
    !is_in_expression
}

/// The name that a line sets, as in `RATE = 2` or `"rate": 2`.
pub(super) fn assigned_name(line: &str) -> Option<&str> {
    let (target, _) = searchable_part(line).split_once(['=', ':'])?;
    if target.contains('(') { None } else { identifiers(target).next_back() }
}

/// The field that a line sets, as in `self.rate = 2` or `@rate = 2`.
pub(super) fn assigned_field(line: &str) -> Option<&str> {
    let name = assigned_name(line)?;
    let (before, _) = line.split_once(name)?;
    before.ends_with(['.', '>', '@']).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_qualifier_is_the_word_before_the_dot() {
        assert_eq!(
            ["x = pay.", "Cart::", "a().", "[...", "x = "].map(qualifier),
            [Some("pay"), Some("Cart"), Some(""), None, None]
        );
    }

    #[test]
    fn definitions_are_told_from_calls() {
        let defining = ["def pay(a):", "  pay(a) {", "static int pay(int a)", "func (c *C) pay() {", "pay = 3"];
        assert!(defining.iter().all(|line| may_define(line, "pay")));
        assert!(!["  pay(a);", "x = pay(a)", "return pay(a)", "c.pay(1)"].iter().any(|line| may_define(line, "pay")));
    }
}
