//! Whole-word search.

use memchr::{memchr, memchr_iter, memmem::Finder, memrchr};

use crate::outline::line_of;

/// Each line that holds `name` as a whole word: its one-based number and its text without the line ending.
pub fn uses<'t>(text: &'t str, name: &str) -> impl Iterator<Item = (u32, &'t str)> + use<'t> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let bytes = text.as_bytes();
    let finder = (!name.is_empty() && !name.contains('\n')).then(|| Finder::new(name).into_owned());
    let starts_word = name.starts_with(is_word);
    let ends_word = name.ends_with(is_word);
    let (mut from, mut counted, mut row) = (0, 0, 0);
    std::iter::from_fn(move || {
        let finder = finder.as_ref()?;
        loop {
            let start = from + finder.find(bytes.get(from..)?)?;
            from = start + finder.needle().len();
            if starts_word && text[..start].ends_with(is_word) || ends_word && text[from..].starts_with(is_word) {
                continue;
            }
            row += memchr_iter(b'\n', &bytes[counted..start]).count();
            counted = start;
            let line_start = memrchr(b'\n', &bytes[..start]).map_or(0, |at| at + 1);
            from = memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |at| from + at);
            return Some((line_of(row), text[line_start..from].trim_end_matches('\r')));
        }
    })
}

pub(crate) fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
