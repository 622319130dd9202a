//! Reads JSON as models write it: mixed with prose, and with trailing commas, comments or raw line breaks in strings.
//!
//! Nothing is guessed. An object that is cut off stays broken, because its missing end could hold an objection.

use serde::de::DeserializeOwned;
use serde_json::Value;
pub use serde_json_lenient::Error;

/// The search stops after this many `{` that look like an object and fail to parse.
///
/// Each failed attempt may read to the end of the text, so without a limit the work would be quadratic.
pub const MAX_FALSE_STARTS: usize = 64;

/// A part of a text: a JSON object, or the text between two objects.
pub enum Piece<'t> {
    Object(&'t str),
    Text(&'t str),
}

/// Whether `text` starts with a brace and a quoted key or a comment, unlike `{name}` in a sentence.
pub fn starts_like_an_object(text: &str) -> bool {
    text.strip_prefix('{')
        .is_some_and(|inside| ["\"", "//", "/*"].iter().any(|start| inside.trim_start().starts_with(start)))
}

/// Parses the JSON value that `text` starts with. Also returns the length of its source.
pub fn parse_start<T: DeserializeOwned>(text: &str) -> Result<(T, usize), Error> {
    // The options allow invalid Unicode escapes, line breaks, other control characters, `\v` and `\x41` in strings.
    let parser =
        serde_json_lenient::Deserializer::from_slice_with_options(text.as_bytes(), true, true, true, true, true);
    let mut values = parser.into_iter();
    let value = values.next().unwrap_or_else(|| Err(serde::de::Error::custom("there is no value")))?;
    Ok((value, values.byte_offset()))
}

/// Returns the text of each comment in the source of a JSON value. A parser drops them, but they are the model's words too.
pub fn comments(source: &str) -> Vec<&str> {
    let mut comments = Vec::new();
    let mut is_in_string = false;
    let mut rest = source.chars();
    while let Some(c) = rest.next() {
        match c {
            '"' => is_in_string = !is_in_string,
            '\\' => _ = rest.next(),
            '/' if !is_in_string => {
                let end = if rest.next() == Some('*') { "*/" } else { "\n" };
                let (comment, after) = rest.as_str().split_once(end).unwrap_or((rest.as_str(), ""));
                comments.push(comment);
                rest = after.chars();
            }
            _ => {}
        }
    }
    comments
}

/// Splits `text` into its JSON objects and the text between them. A valid object inside a broken one is found too.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut last_object_end = 0;
    let mut false_starts = 0;
    for (start, _) in text.match_indices('{') {
        if false_starts > MAX_FALSE_STARTS {
            break;
        }
        let rest = &text[start..];
        if start < last_object_end || !starts_like_an_object(rest) {
            continue;
        }
        if let Ok((_, length)) = parse_start::<Value>(rest) {
            pieces.push(Piece::Text(&text[last_object_end..start]));
            pieces.push(Piece::Object(&rest[..length]));
            last_object_end = start + length;
        } else {
            false_starts += 1;
        }
    }
    pieces.push(Piece::Text(&text[last_object_end..]));
    pieces
}
