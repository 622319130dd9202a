//! Finds identifiers in text, without parsing it.

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter, memrchr};

use crate::outline::line_number;

/// Whether a character can be part of an identifier.
#[inline]
pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Returns the words of a text that do not start with a digit.
pub fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| word.starts_with(|first: char| !first.is_numeric()))
}

/// Returns the text before and the text after each place where `name` occurs as a whole word.
pub fn occurrences<'t>(text: &'t str, name: &str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let sides = text.match_indices(name).map(|(at, name)| (&text[..at], &text[at + name.len()..]));
    sides.filter(|(before, after)| !before.ends_with(is_word_char) && !after.starts_with(is_word_char))
}

/// Returns each line that contains `name` as a whole word: its one-based number, and its text without the line ending.
pub fn uses<'t>(text: &'t str, name: &str) -> impl Iterator<Item = (u32, &'t str)> + use<'t> {
    let text = without_bom(text);
    let bytes = text.as_bytes();
    let can_match = !name.is_empty() && !name.contains('\n');
    let finder = can_match.then(|| Finder::new(name).into_owned());
    let starts_with_word = name.starts_with(is_word_char);
    let ends_with_word = name.ends_with(is_word_char);

    let mut search_from = 0;
    let mut row = 0;
    let mut rows_counted_to = 0;
    std::iter::from_fn(move || {
        let finder = finder.as_ref()?;
        loop {
            let start = search_from + finder.find(bytes.get(search_from..)?)?;
            let end = start + finder.needle().len();
            let continues_left = starts_with_word && text[..start].ends_with(is_word_char);
            let continues_right = ends_with_word && text[end..].starts_with(is_word_char);
            if continues_left || continues_right {
                search_from = end;
                continue;
            }
            row += memchr_iter(b'\n', &bytes[rows_counted_to..start]).count();
            rows_counted_to = start;
            let line_start = memrchr(b'\n', &bytes[..start]).map_or(0, |at| at + 1);
            let line_end = memchr(b'\n', &bytes[end..]).map_or(bytes.len(), |at| end + at);
            search_from = line_end;
            return Some((line_number(row), text[line_start..line_end].trim_end_matches('\r')));
        }
    })
}

/// Returns the word at the very end of a text, which may be empty.
pub(crate) fn trailing_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word_char).len()..]
}

/// Removes a leading byte order mark.
pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
