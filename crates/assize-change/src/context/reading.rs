//! What can be told from the text of code, in any language, without parsing it. All of it is evidence, not proof.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// How far an argument list is followed.
const MAX_LIST_BYTES: usize = 4000;
/// How many lines one import statement may take.
const MAX_IMPORT_LINES: usize = 100;

/// Names that standard libraries and most projects define, so that a match says nothing.
const COMMON: &str = "add all and any append apply assert bind build call clear clone close collect contains copy \
    count create default delete dict each equals err error Error expect extend filter find first fmt for format from \
    get has hashCode index init insert int into is_empty isEmpty items iter join keys last len length list log main \
    map match max min name new next None not Ok Err open parse path pop print push put read remove replace reset run \
    self send set size Some sort split start str string String test the then this to_owned to_string toString type \
    unwrap update value values with write";

pub(super) fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter| !is_word(letter)).filter(|word| word.starts_with(|first: char| !first.is_numeric()))
}

pub(super) fn is_common(name: &str) -> bool {
    name.len() < 3 || COMMON.split(' ').any(|common| common == name)
}

/// Whether a name is made of several words, and so unlikely to be used for two things.
pub(super) fn is_distinctive(name: &str) -> bool {
    let inner = name.trim_matches('_');
    let has_hump = inner.chars().zip(inner.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    name.len() >= 6 && (inner.contains('_') || has_hump) && !is_common(name)
}

pub(super) fn is_comment(line: &str) -> bool {
    ["//", "/*", "* ", "# "].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// The text before and after each whole-word `name` in `text`.
pub(super) fn around<'t>(text: &'t str, name: &str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let parts = text.match_indices(name).map(|(at, name)| (&text[..at], &text[at + name.len()..]));
    parts.filter(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word))
}

/// What a name is reached through, given the text before it: `Some("a")` for `a.`, and `Some("")` for `a().`.
pub(super) fn qualifier(before: &str) -> Option<&str> {
    let rest =
        [".", "::", "->"].iter().find_map(|mark| before.strip_suffix(mark)).filter(|rest| !rest.ends_with('.'))?;
    Some(&rest[rest.trim_end_matches(is_word).len()..])
}

/// Whether a line looks enough like a definition of `name` for its file to be parsed.
pub(super) fn may_define(line: &str, name: &str) -> bool {
    around(line, name).take(4).any(|(before, after)| {
        let lead = before.trim_end();
        let previous = words(lead).next_back().unwrap_or_default();
        let is_expression = lead.ends_with(['.', '=', '(', ',', '!', '{', '|', '+', '?'])
            || matches!(previous, "return" | "new" | "await" | "import" | "if" | "in" | "use" | "throw");
        let opens = after.trim_end().ends_with(['{', '(']) || after.trim_start().starts_with(['=', ':', '<']);
        !is_expression && !lead.contains('=') && (!lead.is_empty() || opens) || after.contains("= function")
    })
}

/// The `T` of Go's `func (t *T) name()`.
pub(super) fn receiver_type(signature: &str) -> Option<&str> {
    words(signature.strip_prefix("func (")?.split([')', '[']).next()?).next_back()
}

/// Whether a line starts an import statement.
pub fn is_import(line: &str) -> bool {
    const OPENERS: [&str; 9] =
        ["import ", "from ", "use ", "pub use ", "pub use ", "mod ", "using ", "#include", "require"];
    OPENERS.iter().any(|opener| line.starts_with(opener)) || line.contains("= require(")
}

/// A file's import statements, each with the lines that its brackets span.
pub(super) fn import_statements(text: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    let mut lines_left = 0;
    for line in text.lines().map(str::trim).filter(|line| line.len() < 1000) {
        let opens = is_import(line);
        match found.last_mut() {
            _ if opens => found.push(line.to_owned()),
            Some(statement) if lines_left > 0 => statement.extend(["\n", line]),
            _ => {}
        }
        if opens {
            lines_left = if line.ends_with(['{', '(']) && !line.starts_with("mod ") { MAX_IMPORT_LINES } else { 0 };
        } else if line.starts_with(['}', ')']) && !line.ends_with(',') {
            lines_left = 0;
        } else {
            lines_left = lines_left.saturating_sub(1);
        }
    }
    found
}

/// The words of a file's import statements. A hyphenated one is there as written and in parts, and a wildcard as `*`.
pub(super) fn imported_words(text: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for statement in import_statements(text) {
        let pieces = statement.split(|letter| !is_word(letter) && letter != '-');
        found.extend(words(&statement).chain(pieces.filter(|piece| piece.contains('-'))).map(str::to_owned));
        found.extend(statement.trim_end_matches(';').ends_with('*').then(|| "*".to_owned()));
    }
    found
}

/// The items of the parenthesised list that `text` starts with, perhaps after type arguments.
fn list(text: &str, is_signature: bool) -> Option<Vec<&str>> {
    let open = text.bytes().take(MAX_LIST_BYTES).position(|byte| byte == b'(')?;
    let lead = text[..open].trim();
    if !is_signature && !lead.is_empty() && !lead.ends_with(['>', '!']) {
        return None;
    }
    let mut items = Vec::new();
    let mut start = open + 1;
    let mut depth = 0_usize;
    let mut quote = None;
    let mut previous = b'(';
    for (at, byte) in text.bytes().enumerate().skip(start).take(MAX_LIST_BYTES) {
        match byte {
            _ if quote.is_some() => quote = quote.filter(|&mark| mark != byte || previous == b'\\'),
            // In Rust, `&'a` and `<'a>` open no string.
            b'\'' if matches!(previous, b'&' | b'<') => {}
            b'"' | b'\'' | b'`' => quote = Some(byte),
            b'(' | b'[' | b'{' => depth += 1,
            b'<' if is_signature => depth += 1,
            b'>' if is_signature && !matches!(previous, b'-' | b'=') => depth = depth.saturating_sub(1),
            b',' | b')' if depth == 0 => {
                items.extend(Some(text[start..at].trim()).filter(|item| !item.is_empty()));
                start = at + 1;
                if byte == b')' {
                    return Some(items);
                }
            }
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = byte;
    }
    None
}

/// The number of arguments of a call, given the text after its name.
pub(super) fn argument_count(after: &str) -> Option<usize> {
    let arguments = list(after, false)?;
    let is_spread = |item: &&str| item.starts_with("...") || item.starts_with('*') || item.ends_with("...");
    (!arguments.iter().any(is_spread)).then_some(arguments.len())
}

/// How many arguments a signature takes.
pub(super) fn arity(signature: &str, name: &str) -> Option<RangeInclusive<usize>> {
    let mut parameters = list(around(signature, name).next()?.1, true)?;
    parameters.retain(|item| {
        let own = item.split(':').next().and_then(|head| words(head).next_back());
        !matches!(*item, "*" | "/" | "void") && !matches!(own, Some("self" | "cls" | "this"))
    });
    let is_rest = |item: &&str| item.contains("...") || item.starts_with('*') || item.starts_with("params ");
    let is_optional = |item: &&str| is_rest(item) || item.contains("?:") || item.replace("=>", "").contains('=');
    let least = parameters.iter().filter(|item| !is_optional(item)).count();
    Some(least..=if parameters.iter().any(is_rest) { usize::MAX } else { parameters.len() })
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

    #[test]
    fn imports_are_followed_over_lines() {
        let found = imported_words("import {\n  pay,\n} from './credit-card'\nconst other = 1\n");
        assert!(found.contains("pay") && found.contains("credit-card") && !found.contains("other"));
    }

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
