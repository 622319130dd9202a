//! Matches text against a pattern in which `*` stands for any text.

/// Whether `pattern` matches all of `text`. For example, `*db.*order` matches `app.db.where.order`.
#[inline]
pub fn matches_wildcard(pattern: &str, text: &str) -> bool {
    // Callers try long lists of patterns, and comparing the last byte rejects most of them cheaply.
    if !pattern.ends_with('*') && pattern.as_bytes().last() != text.as_bytes().last() {
        return false;
    }
    let Some((prefix, after_prefix)) = pattern.split_once('*') else { return pattern == text };
    let (middle, suffix) = after_prefix.rsplit_once('*').unwrap_or(("", after_prefix));
    let Some(mut rest) = text.strip_prefix(prefix).and_then(|text| text.strip_suffix(suffix)) else { return false };
    for piece in middle.split('*') {
        let Some((_, after_piece)) = rest.split_once(piece) else { return false };
        rest = after_piece;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_matches_any_text_and_the_other_parts_do_not_overlap() {
        for (pattern, text) in [("a", "a"), ("*", ""), ("a*", "ab"), ("*b", "ab"), ("a*b*c*d", "a-bc-d")] {
            assert!(matches_wildcard(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [("a", "ba"), ("a*", "ba"), ("ab*ba", "aba"), ("*b*c*", "cb")] {
            assert!(!matches_wildcard(pattern, text), "{pattern} {text}");
        }
    }
}
