//! Source text as one short line.

/// A longer signature or name is cut and ends in `…`.
pub const MAX_SIGNATURE_CHARS: usize = 300;

/// Folds whitespace and drops the punctuation that opens a body.
pub(crate) fn signature(text: &str) -> String {
    fold(text.trim_end().trim_end_matches(['{', ':', ';', '=', ' ']))
}

/// Folds whitespace and caps the length.
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::new();
    let mut length = 0;
    for letter in text.trim().chars() {
        if letter.is_whitespace() && folded.ends_with(' ') {
            continue;
        }
        if length == MAX_SIGNATURE_CHARS {
            folded.pop();
            folded.push('…');
            break;
        }
        folded.push(if letter.is_whitespace() { ' ' } else { letter });
        length += 1;
    }
    folded
}
