//! Finding JSON objects in prose.

use serde::de::IgnoredAny;

/// Each failed start is parsed up to its fault, so the count has to be bounded for the work to be linear.
pub const MAX_FALSE_STARTS: usize = 64;

/// A stretch of a text.
pub enum Piece<'t> {
    Object(&'t str),
    Text(&'t str),
}

/// `text` as its whole JSON objects, and what lies between them. An object inside a broken one is found too.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut copied, mut false_starts) = (Vec::new(), 0, 0);
    for (start, _) in text.match_indices('{') {
        let rest = &text[start..];
        if start < copied || !rest[1..].trim_start().starts_with('"') || false_starts > MAX_FALSE_STARTS {
            continue;
        }
        let mut objects = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        if let Some(Ok(_)) = objects.next() {
            pieces.extend([Piece::Text(&text[copied..start]), Piece::Object(&rest[..objects.byte_offset()])]);
            copied = start + objects.byte_offset();
        } else {
            false_starts += 1;
        }
    }
    pieces.push(Piece::Text(&text[copied..]));
    pieces
}
