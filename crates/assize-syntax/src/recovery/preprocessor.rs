//! Blanks the uses of C's preprocessor that would make its grammar miss a call. No byte moves.

use super::tokens::Token;

/// Returns the text without the macros that are statements, and without the `#if` lines inside parentheses.
pub(super) fn blank(text: &str, tokens: &[Token<'_>]) -> String {
    let macros = tokens.windows(4).filter_map(statement_macro);
    let mut bytes = text.as_bytes().to_vec();
    for token in macros.chain(conditions_in_parentheses(tokens)) {
        for byte in bytes[token.start..token.end()].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Finds a line such as `Py_BEGIN_ALLOW_THREADS` before a call. The grammar would read the two as a declaration.
fn statement_macro<'s, 't>(tokens: &'s [Token<'t>]) -> Option<&'s Token<'t>> {
    let [previous, name, callee, parenthesis] = tokens else { return None };
    let is_alone = [";", "{", "}"].contains(&previous.text) && name.starts_line && callee.starts_line;
    let is_in_capitals = name.text.split_once('_').is_some_and(|(_, rest)| !rest.contains(char::is_lowercase));
    let is_macro = name.is_word() && name.follows_blank && is_in_capitals;
    (is_alone && is_macro && callee.is_word() && parenthesis.text == "(").then_some(name)
}

/// Returns the tokens of each `#if` that stands inside parentheses, and those of its `#else` and `#endif`.
fn conditions_in_parentheses<'s, 't>(tokens: &'s [Token<'t>]) -> Vec<&'s Token<'t>> {
    let mut found = Vec::new();
    let mut depth = 0_usize;
    // For each open `#if`, whether it is inside parentheses.
    let mut open = Vec::new();
    for line in tokens.chunk_by(|token, next| !next.starts_line || token.text.starts_with('\\')) {
        if let [hash, directive, ..] = line
            && hash.text == "#"
        {
            if directive.text.starts_with("if") {
                open.push(depth > 0);
            }
            if open.last() == Some(&true) {
                found.extend(line);
            }
            if directive.text == "endif" {
                open.pop();
            }
            continue;
        }
        for token in line {
            depth = match token.text {
                "(" => depth + 1,
                ")" => depth.saturating_sub(1),
                // Each branch of an `#if` may open a parenthesis that is closed only once.
                ";" | "{" | "}" => 0,
                _ => depth,
            };
        }
    }
    found
}
