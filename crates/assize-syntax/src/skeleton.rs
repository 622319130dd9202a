//! Source text without the code that can define nothing. Parsing is most of an outline's cost, and most code is such.
//!
//! Every line keeps its number.

use std::borrow::Cow;

use crate::Language;

/// The words with which Rust defines something inside a function.
const RUST_ITEMS: [&str; 9] = ["fn", "struct", "enum", "union", "trait", "type", "mod", "impl", "macro_rules"];

pub(crate) fn skeleton(language: Language, text: &str) -> Cow<'_, str> {
    match language {
        Language::Rust => without_plain_bodies(text).into(),
        Language::JavaScript => without_plain_calls(text).into(),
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

/// Empties each Rust function that holds no item.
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
                    kept.extend(text[closed.inside..start].matches('\n'));
                    copied = start;
                }
            }
            ";" => current.awaits_body = false,
            _ => {
                current.holds_item |= RUST_ITEMS.contains(&token);
                current.awaits_body |= previous == "fn";
            }
        }
        previous = token;
    }
    kept + &text[copied..]
}

/// The next word, literal or mark from `at` on, with its start. Comments are passed over.
fn rust_token(text: &str, mut at: usize) -> Option<(usize, &str)> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    loop {
        let rest = &text.as_bytes()[at..];
        let (length, is_token) = match rest {
            [] => return None,
            [space, ..] if space.is_ascii_whitespace() => (1, false),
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

/// Shortens each line of JavaScript that is one whole statement, and only calls something.
fn without_plain_calls(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut is_value = false;
    for line in text.split_inclusive('\n') {
        let code = line.trim_ascii();
        kept.push_str(if !is_value && line.ends_with('\n') && is_plain_call(code) { "_;\n" } else { line });
        is_value = code.ends_with('=');
    }
    kept
}

fn is_plain_call(code: &str) -> bool {
    let Some((callee, arguments)) = code.strip_suffix(");").and_then(|call| call.split_once('(')) else { return false };
    let is_path = callee.starts_with(char::is_alphabetic)
        && callee.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(&byte));
    // These could define something, or start or end a comment or a template.
    let is_doubtful = |byte: u8| b"{}`/=;".contains(&byte);
    let depth = |depth: usize, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        _ => (!is_doubtful(byte)).then_some(depth),
    };
    is_path && arguments.bytes().try_fold(0, depth) == Some(0)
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
    fn only_a_whole_plain_call_of_javascript_goes() {
        assert_eq!(without_plain_calls("  a.b(c(1), 'd');\r\n"), "_;\n");
        for text in ["a(() => 1);\n", "a(b));\n", ".a(b);\n", "a(b */ c);\n", "let a =\nrequire('b');\n", "a(`b);\n"] {
            assert_eq!(without_plain_calls(text), text);
        }
    }

    #[test]
    fn fuzz_every_line_keeps_its_number() {
        let seeds = ["fn a<'a>() { r#\"}\"#; '\\''; /* é */ \"\\\"\" }\n// b\n", "a.b(c, 'd');\nlet e =\nf();\n"];
        assize_fuzz::run("skeleton", &seeds, |bytes| {
            let Ok(text) = str::from_utf8(bytes) else { return false };
            let shortened = [without_plain_bodies(text), without_plain_calls(text)];
            assert!(shortened.iter().all(|short| short.matches('\n').count() == text.matches('\n').count()));
            shortened.iter().any(|short| short != text)
        });
    }
}
