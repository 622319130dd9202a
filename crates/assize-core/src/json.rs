//! Finds the JSON objects in a text that mixes them with prose.

use serde::de::IgnoredAny;

/// The search stops after this many `{` that look like an object and fail to parse.
///
/// Each failed attempt may read to the end of the text, so without a limit the work would be quadratic.
pub const MAX_FALSE_STARTS: usize = 64;

/// A part of a text: a well-formed JSON object, or the text between two objects.
pub enum Piece<'t> {
    Object(&'t str),
    Text(&'t str),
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
        if start < last_object_end || !rest[1..].trim_start().starts_with('"') {
            continue;
        }
        let mut objects = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        if let Some(Ok(_)) = objects.next() {
            pieces.push(Piece::Text(&text[last_object_end..start]));
            pieces.push(Piece::Object(&rest[..objects.byte_offset()]));
            last_object_end = start + objects.byte_offset();
        } else {
            false_starts += 1;
        }
    }
    pieces.push(Piece::Text(&text[last_object_end..]));
    pieces
}
