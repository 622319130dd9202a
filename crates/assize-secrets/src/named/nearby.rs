//! Collects the words around a secret's name.
//!
//! No list of assignment forms is complete, so any nearby word that looks like a secret is hidden too.

use std::ops::Range;

use super::strings::StringFinder;
use super::value::{Form, Value};
use crate::bytes::{line_end, run_end, text_before};
use crate::{Syntax, looks};

const MAX_BYTES_BEFORE: usize = 80;
const MAX_BYTES_AFTER: usize = 200;
/// A block such as `DBPassword:` has its type and description before its default.
const MAX_BLOCK_LINES: usize = 4;

/// Returns the words on the line of `name`. If the name opens a block or heads a column, the next lines count too.
pub(super) fn words(text: &str, name: &Range<usize>, syntax: Syntax) -> Vec<Value> {
    // Base64 may end in `PW` by chance.
    if !looks::is_made_of_words(&text[name.clone()]) {
        return Vec::new();
    }
    let before = text_before(text, name.start, MAX_BYTES_BEFORE).rsplit('\n').next().unwrap_or_default();
    let start = name.start - before.len();
    let window = &text[start..text.floor_char_boundary(name.end + MAX_BYTES_AFTER)];
    let bytes = window.as_bytes();

    let mut end = line_end(bytes, name.end - start);
    let is_last_word = !window[name.end - start..end].contains(char::is_alphanumeric);
    let ends_statement = window[..end].trim_end().ends_with([')', ';', ',', '}', ']', '.', '>']);
    if is_last_word && !ends_statement {
        for _ in 0..MAX_BLOCK_LINES {
            end = line_end(bytes, run_end(bytes, end, |byte| b"\r\n".contains(&byte)));
        }
    }

    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_-+!@#$%^*~./".contains(&byte);
    let mut strings = StringFinder::default();
    let mut found = Vec::new();
    let mut at = 0;
    while at < end {
        let word = at..run_end(bytes, at, in_word);
        at = word.end + 1;
        let is_cut_at_end = word.end == bytes.len() && start + word.end < text.len();
        let is_cut_at_start = word.start == 0 && before.len() >= MAX_BYTES_BEFORE;
        let is_cut = is_cut_at_start || is_cut_at_end;
        let is_interpolated = bytes[..word.start].ends_with(b"{");
        let contains_name = word.contains(&(name.start - start));
        if word.is_empty() || is_cut || is_interpolated || contains_name || !may_be_secret(&window[word.clone()]) {
            continue;
        }
        if syntax != Syntax::Code || strings.around(bytes, word.start).is_some() {
            found.push(Value::on_one_line(start + word.start..start + word.end, Form::Nearby));
        }
    }
    found
}

/// Rules out paths, hosts, pinned actions, checksums and flags, however random they look.
fn may_be_secret(word: &str) -> bool {
    let is_pinned = word.contains('/') && word.contains('@');
    let is_file = word.matches(['/', '.']).count() > 1 && word.contains('.');
    let is_checksum = word.starts_with("sha") && word.contains('-');
    !is_pinned && !is_file && !is_checksum && !word.starts_with(['-', '$', '/', '.'])
}
