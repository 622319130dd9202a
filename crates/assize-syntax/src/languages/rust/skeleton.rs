//! Removes the Rust code that cannot define anything, while every line keeps its number.
//!
//! Parsing takes most of an outline's time, and most code is in function bodies that define nothing.

/// A bracket that has been opened and not yet closed.
#[derive(Default)]
struct Bracket {
    /// The offset just after the opening bracket.
    content_start: usize,
    is_function_body: bool,
    /// Whether an item such as a function or a struct is declared anywhere inside the bracket.
    contains_item: bool,
    /// Whether a function's name has been seen directly inside the bracket, but not yet its body.
    expects_function_body: bool,
}

/// Empties each top-level import, and each function body that contains no item.
pub(super) fn skeleton(text: &str) -> String {
    let mut current = Bracket::default();
    let mut outer_brackets = Vec::new();
    let mut output = String::new();
    let mut copied_to = 0;
    let mut offset = 0;
    let mut previous = "";
    while let Some((start, token)) = next_token(text, offset) {
        offset = start + token.len();
        match token {
            "(" | "[" | "{" => {
                // Braces after `<` or `=` hold a constant among the generic arguments, as in `A<{ 1 }>`.
                let is_function_body = token == "{" && current.expects_function_body && !matches!(previous, "<" | "=");
                if is_function_body {
                    current.expects_function_body = false;
                }
                let opened = Bracket { content_start: offset, is_function_body, ..Bracket::default() };
                outer_brackets.push(std::mem::replace(&mut current, opened));
            }
            ")" | "]" | "}" => {
                let Some(outer) = outer_brackets.pop() else { break };
                let closed = std::mem::replace(&mut current, outer);
                current.contains_item |= closed.contains_item;
                if closed.is_function_body && !closed.contains_item {
                    output.push_str(&text[copied_to..closed.content_start]);
                    output.extend(line_breaks(&text[closed.content_start..start]));
                    copied_to = start;
                }
            }
            ";" => current.expects_function_body = false,
            "use" if outer_brackets.is_empty() && !current.expects_function_body => {
                let Some(length) = import_length(&text[offset..]) else { continue };
                output.push_str(&text[copied_to..offset]);
                output.extend(line_breaks(&text[offset..offset + length]));
                // The statement needs some name to stay valid.
                output.push_str(" a");
                offset += length;
                copied_to = offset;
            }
            "fn" | "struct" | "enum" | "union" | "trait" | "type" | "mod" | "impl" | "macro_rules" => {
                current.contains_item = true;
            }
            _ => current.expects_function_body |= previous == "fn",
        }
        previous = token;
    }
    output + &text[copied_to..]
}

fn line_breaks(text: &str) -> impl Iterator<Item = char> {
    std::iter::repeat_n('\n', memchr::memchr_iter(b'\n', text.as_bytes()).count())
}

/// Returns the length of the text before the next `;`, if that text consists only of paths.
fn import_length(rest: &str) -> Option<usize> {
    let length = rest.bytes().position(|byte| !byte.is_ascii_alphanumeric() && !b"_:{},* \r\n\t".contains(&byte))?;
    rest[length..].starts_with(';').then_some(length)
}

/// Returns the next word, literal or punctuation mark from `offset` on, with its start. Comments are skipped.
fn next_token(text: &str, mut offset: usize) -> Option<(usize, &str)> {
    loop {
        let rest = &text.as_bytes()[offset..];
        offset += match rest {
            [] => return None,
            [first, ..] if first.is_ascii_whitespace() => rest.len() - rest.trim_ascii_start().len(),
            [b'/', b'/', ..] => memchr::memchr(b'\n', rest)?,
            [b'/', b'*', ..] => block_comment_length(rest)?,
            _ => return Some((offset, &text[offset..offset + token_length(&text[offset..])?])),
        };
    }
}

/// Returns the length of the token at the start of `text`, or `None` if it is a literal that never ends.
fn token_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    match bytes {
        [b'"', ..] | [b'\'', b'\\', ..] => quoted_length(bytes),
        [b'\'', ..] => {
            let after_character = 1 + text[1..].chars().next()?.len_utf8();
            // Without a closing quote, this is the start of a lifetime.
            Some(if bytes.get(after_character) == Some(&b'\'') { after_character + 1 } else { 1 })
        }
        _ => {
            let is_word_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_' || !byte.is_ascii();
            let length = bytes.iter().take_while(is_word_byte).count().max(1);
            match &bytes[..length] {
                b"r" | b"br" | b"cr" => Some(length + raw_string_length(&bytes[length..])?),
                _ => Some(length),
            }
        }
    }
}

/// Returns the length of a `/* .. */` comment, which may contain other such comments.
fn block_comment_length(rest: &[u8]) -> Option<usize> {
    let mut depth = 1;
    let mut length = 2;
    while depth > 0 {
        match rest.get(length..length + 2)? {
            b"/*" => {
                depth += 1;
                length += 2;
            }
            b"*/" => {
                depth -= 1;
                length += 2;
            }
            _ => length += 1,
        }
    }
    Some(length)
}

/// Returns the length of a string or character literal, including its quotes.
fn quoted_length(rest: &[u8]) -> Option<usize> {
    let quote = rest[0];
    let mut offset = 1;
    loop {
        offset += memchr::memchr2(quote, b'\\', rest.get(offset..)?)?;
        if rest[offset] == quote {
            return Some(offset + 1);
        }
        // Skip the backslash and the character that it escapes.
        offset += 2;
    }
}

/// Returns the length of the `#".."#` after an `r`. It is 0 if no string follows, and `None` if the string never ends.
fn raw_string_length(rest: &[u8]) -> Option<usize> {
    let hashes = rest.iter().take_while(|byte| **byte == b'#').count();
    if rest.get(hashes) != Some(&b'"') {
        return Some(0);
    }
    let closer = [b"\"", &rest[..hashes]].concat();
    Some(hashes + 1 + memchr::memmem::find(&rest[hashes + 1..], &closer)? + closer.len())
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
            assert_eq!(skeleton(&text), expected, "{body}");
        }
        assert_eq!(skeleton("fn a() { 1; { fn b() { 2 } } }"), "fn a() { 1; { fn b() {} } }");
    }

    #[test]
    fn an_import_is_emptied_and_a_bound_of_the_same_word_is_not() {
        assert_eq!(skeleton("pub use a::{\nb, c};\nfn d() { use e; }"), "pub use\n a;\nfn d() {}");
        let bound = "fn a() -> impl Sized + use<> {}";
        assert_eq!(skeleton(bound), bound);
    }

    #[test]
    fn fuzz_every_line_keeps_its_number() {
        let seeds = ["fn a<'a>() { r#\"}\"#; '\\''; /* é */ \"\\\"\" }\n// b\n", "use a::{\nb};\nfn c() { d }"];
        assize_fuzz::run("skeleton", &seeds, |bytes| {
            let Ok(text) = str::from_utf8(bytes) else { return false };
            let short = skeleton(text);
            assert_eq!(short.matches('\n').count(), text.matches('\n').count());
            short != text
        });
    }
}
