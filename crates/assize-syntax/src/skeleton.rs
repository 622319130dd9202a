//! Source text without the code that can define nothing. Parsing is most of an outline's cost, and most code is such.
//!
//! Every line keeps its number.

use std::borrow::Cow;

use crate::Language;

pub(crate) fn skeleton(language: Language, text: &str) -> Cow<'_, str> {
    match language {
        Language::Rust => without_plain_bodies(text).into(),
        _ => text.into(),
    }
}

/// An open bracket.
struct Group {
    inside: usize,
    is_body: bool,
    holds_item: bool,
    /// Whether a function's name has been seen directly in it, and not yet its body.
    awaits_body: bool,
}

/// Empties each Rust function that holds no item, and each import.
fn without_plain_bodies(text: &str) -> String {
    let group = |inside, is_body| Group { inside, is_body, holds_item: false, awaits_body: false };
    let (mut current, mut outer) = (group(0, false), Vec::new());
    let (mut kept, mut copied) = (String::new(), 0);
    let (mut at, mut previous) = (0, "");
    while let Some((start, token)) = rust_token(text, at) {
        at = start + token.len();
        match token {
            "(" | "[" | "{" => {
                // Braces after these are a constant among the generic arguments.
                let is_body = token == "{" && current.awaits_body && !matches!(previous, "<" | "=");
                current.awaits_body &= !is_body;
                outer.push(std::mem::replace(&mut current, group(at, is_body)));
            }
            ")" | "]" | "}" => {
                let Some(around) = outer.pop() else { break };
                let closed = std::mem::replace(&mut current, around);
                current.holds_item |= closed.holds_item;
                if closed.is_body && !closed.holds_item {
                    kept.push_str(&text[copied..closed.inside]);
                    kept.extend(line_breaks(&text[closed.inside..start]));
                    copied = start;
                }
            }
            ";" => current.awaits_body = false,
            "use" if outer.is_empty() && !current.awaits_body => {
                let Some(length) = import_length(&text[at..]) else { continue };
                kept.push_str(&text[copied..at]);
                kept.extend(line_breaks(&text[at..at + length]));
                kept.push_str(" a");
                at += length;
                copied = at;
            }
            "fn" | "struct" | "enum" | "union" | "trait" | "type" | "mod" | "impl" | "macro_rules" => {
                current.holds_item = true;
            }
            _ => current.awaits_body |= previous == "fn",
        }
        previous = token;
    }
    kept + &text[copied..]
}

fn line_breaks(text: &str) -> impl Iterator<Item = char> {
    std::iter::repeat_n('\n', memchr::memchr_iter(b'\n', text.as_bytes()).count())
}

/// How much comes before the `;`, if all of it is paths.
fn import_length(rest: &str) -> Option<usize> {
    let length = rest.bytes().position(|byte| !byte.is_ascii_alphanumeric() && !b"_:{},* \r\n\t".contains(&byte))?;
    rest[length..].starts_with(';').then_some(length)
}

/// The next word, literal or mark from `at` on, with its start. Comments are passed over.
fn rust_token(text: &str, mut at: usize) -> Option<(usize, &str)> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    loop {
        let rest = &text.as_bytes()[at..];
        let (length, is_token) = match rest {
            [] => return None,
            [space, ..] if space.is_ascii_whitespace() => (rest.len() - rest.trim_ascii_start().len(), false),
            [b'/', b'/', ..] => (memchr::memchr(b'\n', rest)?, false),
            [b'/', b'*', ..] => (nested_comment(rest)?, false),
            [b'"', ..] | [b'\'', b'\\', ..] => (quoted(rest)?, true),
            // Without a closing quote it is a lifetime.
            [b'\'', ..] => {
                let after = 1 + text[at + 1..].chars().next()?.len_utf8();
                (if rest.get(after) == Some(&b'\'') { after + 1 } else { 1 }, true)
            }
            _ => {
                let word = rest.iter().take_while(|byte| is_word(byte)).count().max(1);
                let is_prefix = matches!(&rest[..word], b"r" | b"br" | b"cr");
                (word + if is_prefix { raw_string(&rest[word..])? } else { 0 }, true)
            }
        };
        if is_token {
            return Some((at, &text[at..at + length]));
        }
        at += length;
    }
}

fn nested_comment(rest: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match rest.get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

fn quoted(rest: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(rest[0], b'\\', rest.get(at..)?)?;
        if rest[at] == rest[0] {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The length of what follows the `r`: 0 if it is no string, and `None` if it never ends.
fn raw_string(rest: &[u8]) -> Option<usize> {
    let hashes = rest.iter().take_while(|byte| **byte == b'#').count();
    if rest.get(hashes) != Some(&b'"') {
        return Some(0);
    }
    let end = [b"\"", &rest[..hashes]].concat();
    Some(hashes + 1 + memchr::memmem::find(&rest[hashes + 1..], &end)? + end.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rust_body_goes_whatever_its_literals_and_comments_hold() {
        let bodies = [r#""}\"""#, "'}'", r"'\''", "'é'", r##"br#"}"fn"#"##, "/* /* } */ fn */", "x::<'a>({ r#fn_ })"];
        for body in bodies {
            let text =
                format!("fn a<'a>(b: [u8; 2]) -> A<{{ 1 }}> {{ {body} // }}\n}}\nfn c();\nconst D: E = E {{ f }};");
            let expected = "fn a<'a>(b: [u8; 2]) -> A<{ 1 }> {\n}\nfn c();\nconst D: E = E { f };";
            assert_eq!(without_plain_bodies(&text), expected, "{body}");
        }
        assert_eq!(without_plain_bodies("fn a() { 1; { fn b() { 2 } } }"), "fn a() { 1; { fn b() {} } }");
    }

    #[test]
    fn an_import_is_emptied_and_a_bound_of_the_same_word_is_not() {
        assert_eq!(without_plain_bodies("pub use a::{\nb, c};\nfn d() { use e; }"), "pub use\n a;\nfn d() {}");
        let bound = "fn a() -> impl Sized + use<> {}";
        assert_eq!(without_plain_bodies(bound), bound);
    }

    #[test]
    fn fuzz_every_line_keeps_its_number() {
        let seeds = ["fn a<'a>() { r#\"}\"#; '\\''; /* é */ \"\\\"\" }\n// b\n", "use a::{\nb};\nfn c() { d }"];
        assize_fuzz::run("skeleton", &seeds, |bytes| {
            let Ok(text) = str::from_utf8(bytes) else { return false };
            let short = without_plain_bodies(text);
            assert_eq!(short.matches('\n').count(), text.matches('\n').count());
            short != text
        });
    }
}
