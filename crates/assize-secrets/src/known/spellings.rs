//! How a value is written in a URL, in XML and in a dump. The search itself reads through escapes and longer base64.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// RFC 3986, which most libraries follow.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// Python's `quote`.
const IN_PATH: &AsciiSet = &RESERVED.remove(b'/');
/// JavaScript's `encodeURIComponent`.
const IN_COMPONENT: &AsciiSet = &RESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');
/// HTML forms.
const IN_FORM: &AsciiSet = &RESERVED.remove(b'*').add(b'~');

pub(super) fn of(value: &str) -> Vec<String> {
    let mut spellings = vec![value.to_owned(), BASE64_STANDARD_NO_PAD.encode(value), hex::encode(value)];
    if value.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return spellings;
    }
    for set in [NON_ALPHANUMERIC, RESERVED, IN_PATH, IN_COMPONENT, IN_FORM] {
        let encoded = utf8_percent_encode(value, set).to_string();
        spellings.extend([with_small_hex_digits(&encoded), encoded.replace("%20", "+"), encoded]);
    }
    // A password that was found in a URL is used without its escapes elsewhere.
    spellings.extend(
        percent_decode_str(value).decode_utf8().ok().filter(|plain| !plain.contains(['\n', '\r'])).map(String::from),
    );
    let in_xml = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    for apostrophe in ["'", "&#39;", "&#x27;", "&apos;"] {
        spellings.push(in_xml.replace('"', "&quot;").replace('\'', apostrophe));
    }
    spellings.push(in_xml);
    // So is one that was found in a string.
    spellings.push(value.replace("\\\"", "\"").replace("\\'", "'").replace("\\/", "/").replace("\\\\", "\\"));
    spellings.sort();
    spellings.dedup();
    spellings
}

fn with_small_hex_digits(encoded: &str) -> String {
    let mut pieces = encoded.split('%');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| format!("{text}%{}{}", piece[..2].to_ascii_lowercase(), &piece[2..]))
}
