//! Lists the ways in which a value may be encoded in a URL, in XML or in a hex dump.
//!
//! Backslash escapes and longer base64 need no entry here, because the search decodes them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// The characters that RFC 3986 escapes. Most libraries follow it.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// The characters that Python's `quote` escapes.
const IN_PATH: &AsciiSet = &RESERVED.remove(b'/');
/// The characters that JavaScript's `encodeURIComponent` escapes.
const IN_COMPONENT: &AsciiSet = &RESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');
/// The characters that HTML forms escape.
const IN_FORM: &AsciiSet = &RESERVED.remove(b'*').add(b'~');

/// Returns `value` and its encoded forms.
pub(super) fn of(value: &str) -> Vec<String> {
    let mut spellings = vec![value.to_owned(), BASE64_STANDARD_NO_PAD.encode(value), hex::encode(value)];
    if value.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return spellings;
    }
    for set in [NON_ALPHANUMERIC, RESERVED, IN_PATH, IN_COMPONENT, IN_FORM] {
        let encoded = utf8_percent_encode(value, set).to_string();
        spellings.extend([with_lowercase_escapes(&encoded), encoded.replace("%20", "+"), encoded]);
    }
    // A password that was found in a URL is used without its escapes elsewhere.
    if let Ok(decoded) = percent_decode_str(value).decode_utf8()
        && !decoded.contains(['\n', '\r'])
    {
        spellings.push(decoded.into_owned());
    }
    let in_xml = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    for apostrophe in ["'", "&#39;", "&#x27;", "&apos;"] {
        spellings.push(in_xml.replace('"', "&quot;").replace('\'', apostrophe));
    }
    spellings.push(in_xml);
    // A password that was found in a string literal is also used without its escapes elsewhere.
    spellings.push(value.replace("\\\"", "\"").replace("\\'", "'").replace("\\/", "/").replace("\\\\", "\\"));
    spellings.sort();
    spellings.dedup();
    spellings
}

fn with_lowercase_escapes(encoded: &str) -> String {
    let mut pieces = encoded.split('%');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| format!("{text}%{}{}", piece[..2].to_ascii_lowercase(), &piece[2..]))
}
