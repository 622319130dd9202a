//! The text of XML elements whose names say that it is secret.

use std::ops::Range;

use memchr::{memmem, memrchr2};

use super::names::{Name, is_among};
use super::{Form, Value, labels};
use crate::bytes::{run_end, trimmed};

/// Elements that an attribute or a neighbour names, as in `<string name="api_key">`.
const LABELLED: [&str; 8] = ["value", "string", "entry", "property", "prop", "param", "parameter", "setting"];
const CDATA_START: &[u8] = b"<![CDATA[";

pub(super) fn read<'t>(text: &'t str, take: &mut impl FnMut(Name<'t>, Value)) {
    let mut previous = 0;
    for end_tag in memmem::find_iter(text.as_bytes(), "</") {
        if let Some((name, value)) = closed_at(text, previous, end_tag) {
            take(name, Value::on_one_line(value, Form::Quoted));
        }
        previous = end_tag;
    }
}

/// The element that ends at `end_tag`, and that starts after the end tag at `previous`.
fn closed_at(text: &str, previous: usize, end_tag: usize) -> Option<(Name<'_>, Range<usize>)> {
    let name_start = end_tag + "</".len();
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte);
    let element = text[name_start..run_end(text.as_bytes(), name_start, in_name)].rsplit(':').next()?;
    let (open_end, value) = content(text.as_bytes(), previous..end_tag)?;
    if !is_among(element.as_bytes(), &LABELLED) {
        return Some((Name::of(element)?, value));
    }
    let before = &text[..open_end];
    Some((labels::name_between(before.strip_suffix(element).unwrap_or(before), "")?, value))
}

/// Where the `>` of the last start tag in `stretch` is, and the one line of text that follows it.
fn content(bytes: &[u8], stretch: Range<usize>) -> Option<(usize, Range<usize>)> {
    let stretch = trimmed(bytes, stretch);
    let written = &bytes[stretch.clone()];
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
    let open_end = stretch.start + before.trim_ascii_end().strip_suffix(b">")?.len();
    let value = trimmed(bytes, stretch.start + value.start..stretch.start + value.end);
    let is_one_line = !value.is_empty() && !bytes[value.clone()].iter().any(|byte| b"\r\n".contains(byte));
    is_one_line.then_some((open_end, value))
}
