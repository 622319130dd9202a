//! Finds the text of XML elements that have a secret's name, such as `<password>`.

use std::ops::Range;

use memchr::{memmem, memrchr2};

use super::labels;
use super::names::{Name, is_one_of};
use super::value::{Form, Value};
use crate::bytes::{run_end, trimmed};

/// These elements get their name from an attribute or a sibling, as in `<string name="api_key">`.
const GENERIC_ELEMENTS: [&str; 8] = ["value", "string", "entry", "property", "prop", "param", "parameter", "setting"];
const CDATA_START: &[u8] = b"<![CDATA[";

pub(super) fn read<'t>(text: &'t str, on_value: &mut impl FnMut(Name<'t>, Value)) {
    let mut previous = 0;
    for end_tag in memmem::find_iter(text.as_bytes(), "</") {
        if let Some((name, value)) = element_ending_at(text, previous, end_tag) {
            on_value(name, Value::on_one_line(value, Form::Quoted));
        }
        previous = end_tag;
    }
}

/// Returns the name and text of the element that ends at `end_tag`. It must start after the end tag at `previous`.
fn element_ending_at(text: &str, previous: usize, end_tag: usize) -> Option<(Name<'_>, Range<usize>)> {
    let name_start = end_tag + "</".len();
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte);
    let element = text[name_start..run_end(text.as_bytes(), name_start, in_name)].rsplit(':').next()?;
    let (open_end, value) = content(text.as_bytes(), previous..end_tag)?;
    if !is_one_of(element.as_bytes(), &GENERIC_ELEMENTS) {
        return Some((Name::of(element)?, value));
    }
    let before = &text[..open_end];
    Some((labels::name_between(before.strip_suffix(element).unwrap_or(before), "")?, value))
}

/// Returns the offset of the `>` of the last start tag in `region`, and the single line of text after that tag.
fn content(bytes: &[u8], region: Range<usize>) -> Option<(usize, Range<usize>)> {
    let region = trimmed(bytes, region);
    let written = &bytes[region.clone()];
    let (before, value) = match written.strip_suffix(b"]]>") {
        Some(inner) => {
            let start = memmem::rfind(inner, CDATA_START)?;
            (&written[..start], start + CDATA_START.len()..inner.len())
        }
        None => {
            let start = memrchr2(b'<', b'>', written)? + 1;
            (&written[..start], start..written.len())
        }
    };
    let open_end = region.start + before.trim_ascii_end().strip_suffix(b">")?.len();
    let value = trimmed(bytes, region.start + value.start..region.start + value.end);
    let is_one_line = !value.is_empty() && !bytes[value.clone()].iter().any(|byte| b"\r\n".contains(byte));
    is_one_line.then_some((open_end, value))
}
