//! Shortens source text to one line, for the signatures and names in an outline.

/// A longer signature or name is truncated and ends in `…`.
pub const MAX_SIGNATURE_CHARS: usize = 300;

/// Returns the head of a definition as one line, without the punctuation that opens its body.
pub(crate) fn signature(text: &str) -> String {
    one_line(text.trim_end().trim_end_matches(['{', ':', ';', '=', ' ']))
}

/// Replaces each run of white space with one space, and truncates the result to [`MAX_SIGNATURE_CHARS`].
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::new();
    let mut length = 0;
    for c in text.trim().chars() {
        if c.is_whitespace() && line.ends_with(' ') {
            continue;
        }
        if length == MAX_SIGNATURE_CHARS {
            line.pop();
            line.push('…');
            break;
        }
        line.push(if c.is_whitespace() { ' ' } else { c });
        length += 1;
    }
    line
}
