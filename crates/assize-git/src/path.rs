//! Converts between git's paths, which are bytes, and this crate's paths, which are text. No bytes are lost.
//!
//! A byte that is not valid UTF-8 is written as U+FFFD and two hex digits. The bytes of a real U+FFFD are written the
//! same way, which keeps the encoding unambiguous.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

const ESCAPE: char = char::REPLACEMENT_CHARACTER;

pub(crate) fn escape(path: &[u8]) -> String {
    let mut text = String::with_capacity(path.len());
    for chunk in path.utf8_chunks() {
        text.push_str(&chunk.valid().replace(ESCAPE, "\u{fffd}ef\u{fffd}bf\u{fffd}bd"));
        text.extend(chunk.invalid().iter().map(|byte| format!("{ESCAPE}{byte:02x}")));
    }
    text
}

/// Converts a path in the repository to the text form that this crate uses.
pub fn path_in_git(path: &Path) -> String {
    escape(path.as_os_str().as_bytes())
}

/// Converts a path from this crate to its real name on disk. The two differ only if the name had to be escaped.
pub fn path_on_disk(path: &str) -> PathBuf {
    let mut parts = path.split(ESCAPE);
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let escaped = part.split_at_checked(2).and_then(|(digits, rest)| Some((hex::decode(digits).ok()?, rest)));
        let (first, rest) = escaped.unwrap_or_else(|| (ESCAPE.to_string().into_bytes(), part));
        bytes.extend(first);
        bytes.extend(rest.bytes());
    }
    OsString::from_vec(bytes).into()
}
