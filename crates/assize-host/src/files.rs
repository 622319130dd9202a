//! Reads the files that the operator names, and resolves paths and symbolic links.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use assize_core::mission::JudgedFile;
use assize_core::record::{MAX_RECORD_BYTES, Record};
use assize_core::sha256_hex;
use assize_core::text::decode;
use assize_core::yaml::{FileError, MAX_FILE_BYTES};

use crate::refusal::Refusal;

/// Reads a file that the operator named. A file larger than `max_bytes` is refused without being loaded.
pub fn read_file(path: &Path, max_bytes: u64) -> Result<Vec<u8>, Refusal> {
    assize_system::read_at_most(path, max_bytes).map_err(|cause| match cause.kind() {
        ErrorKind::FileTooLarge => {
            Refusal::Usage(format!("{} is larger than the limit of {max_bytes} bytes", path.display()))
        }
        _ => Refusal::Unreadable { path: path.display().to_string(), cause },
    })
}

/// Reads a saved record.
pub fn read_record(path: &Path) -> Result<Record, Refusal> {
    let (record, _) = read_record_with_json(path)?;
    Ok(record)
}

/// Reads a saved record, and also returns its JSON exactly as it was saved.
pub fn read_record_with_json(path: &Path) -> Result<(Record, serde_json::Value), Refusal> {
    let bytes = read_file(path, MAX_RECORD_BYTES)?;
    Record::parse(&bytes).map_err(|cause| Refusal::Usage(format!("{}: {cause}", path.display())))
}

/// Returns the absolute form of an existing path, with its symbolic links resolved.
pub fn real_path(path: &Path) -> Result<PathBuf, Refusal> {
    path.canonicalize().map_err(|cause| Refusal::Unreadable { path: path.display().to_string(), cause })
}

/// Removes `.` and `..` from a relative path: `a/./b/../c` becomes `a/c`.
///
/// Returns `None` if the path is absolute, or if `..` leads above the folder that it starts in.
pub fn normalize(path: &str) -> Option<String> {
    if path.starts_with('/') {
        return None;
    }
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// Returns the path that the symbolic link at `link` points to, or `None` if the target is outside the repository.
///
/// `content` is the blob that git stores for the link.
pub fn link_target(link: &str, content: &[u8]) -> Option<String> {
    let target = decode(content);
    if target.starts_with('/') {
        return None;
    }
    normalize(&format!("{link}/../{target}"))
}

/// A text file that a command judges, such as a goal or a plan. A byte order mark and the style of line endings
/// affect neither its text nor its hash.
pub struct Document {
    /// The file's path and hash, for the record.
    pub judged: JudgedFile,
    pub text: String,
}

impl Document {
    /// Reads the document at `path`, which is relative to `dir`.
    pub fn read(dir: &Path, path: &Path) -> Result<Self, Refusal> {
        Self::new(path.display().to_string(), &read_file(&dir.join(path), MAX_FILE_BYTES)?)
    }

    /// Creates a document from the bytes of a file. An empty or oversized file is refused.
    pub fn new(path: String, content: &[u8]) -> Result<Self, Refusal> {
        if content.len() as u64 > MAX_FILE_BYTES {
            return Err(Refusal::Usage(format!("{path} is larger than the limit of {MAX_FILE_BYTES} bytes")));
        }
        let text = decode(content).replace("\r\n", "\n");
        if text.trim().is_empty() {
            return Err(FileError { file: path, line: 1, message: "the file is empty".to_owned() }.into());
        }
        Ok(Self { judged: JudgedFile { path, sha256: sha256_hex(&text) }, text })
    }
}
