//! The words around a secret's name. No list of forms is complete, so one that looks like a secret is hidden here too.

use std::ops::Range;

use super::strings::Strings;
use super::{Form, Value};
use crate::bytes::{line_end, run_end, text_before};
use crate::{Syntax, looks};

const REACH_BEFORE: usize = 80;
const REACH_AFTER: usize = 200;
/// A block such as `DBPassword:` has its type and description before its default.
const LINES_OF_A_BLOCK: usize = 4;

/// The words on the line of the name at `name`. If it opens a block or heads a column, those below it too.
pub(super) fn words(text: &str, name: &Range<usize>, syntax: Syntax) -> Vec<Value> {
    // Base64 may end in `PW` by chance.
    if !looks::is_made_of_words(&text[name.clone()]) {
        return Vec::new();
    }
    let before = text_before(text, name.start, REACH_BEFORE).rsplit('\n').next().unwrap_or_default();
    let start = name.start - before.len();
    let near = &text[start..text.floor_char_boundary(name.end + REACH_AFTER)];
    let bytes = near.as_bytes();

    let mut end = line_end(bytes, name.end - start);
    let is_last_word = !near[name.end - start..end].contains(char::is_alphanumeric);
    let is_passed_on = near[..end].trim_end().ends_with([')', ';', ',', '}', ']', '.', '>']);
    if is_last_word && !is_passed_on {
        for _ in 0..LINES_OF_A_BLOCK {
            end = line_end(bytes, run_end(bytes, end, |byte| b"\r\n".contains(&byte)));
        }
    }

    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_-+!@#$%^*~./".contains(&byte);
    let mut strings = Strings::default();
    let mut found = Vec::new();
    let mut at = 0;
    while at < end {
        let word = at..run_end(bytes, at, in_word);
        at = word.end + 1;
        let is_cut =
            word.end == bytes.len() && start + word.end < text.len() || word.start == 0 && before.len() >= REACH_BEFORE;
        let is_slot = bytes[..word.start].ends_with(b"{");
        let holds_name = word.contains(&(name.start - start));
        if word.is_empty() || is_cut || is_slot || holds_name || !may_be_secret(&near[word.clone()]) {
            continue;
        }
        if syntax != Syntax::Code || strings.around(bytes, word.start).is_some() {
            found.push(Value::on_one_line(start + word.start..start + word.end, Form::Nearby));
        }
    }
    found
}

/// A path, a host, a pinned action, a checksum and a flag are none, however random.
fn may_be_secret(word: &str) -> bool {
    let is_pinned = word.contains('/') && word.contains('@');
    let is_file = word.matches(['/', '.']).count() > 1 && word.contains('.');
    let is_checksum = word.starts_with("sha") && word.contains('-');
    !is_pinned && !is_file && !is_checksum && !word.starts_with(['-', '$', '/', '.'])
}
