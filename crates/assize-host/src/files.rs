//! Reading the files that the operator names.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use assize_core::mission::JudgedFile;
use assize_core::record::{MAX_RECORD_BYTES, Record};
use assize_core::sha256_hex;
use assize_core::text::decode;
use assize_core::yaml::{FileError, MAX_FILE_BYTES};

use crate::Refusal;

/// Reads a file that the operator named, refusing one above `most` bytes without loading it.
pub fn read_file(path: &Path, most: u64) -> Result<Vec<u8>, Refusal> {
    assize_system::read_at_most(path, most).map_err(|cause| match cause.kind() {
        ErrorKind::FileTooLarge => {
            Refusal::Usage(format!("{} is larger than the limit of {most} bytes", path.display()))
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

/// The absolute form of a path that exists, with its links resolved.
pub fn real_path(path: &Path) -> Result<PathBuf, Refusal> {
    path.canonicalize().map_err(|cause| Refusal::Unreadable { path: path.display().to_string(), cause })
}

/// A relative path without `.` and `..`, or `None` if it is absolute or climbs out.
pub fn normalize(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    (!path.starts_with('/')).then(|| parts.join("/"))
}

/// Where a symbolic link at `link` leads, or `None` if that is outside the repository.
pub fn link_target(link: &str, content: &[u8]) -> Option<String> {
    let written = Some(decode(content)).filter(|written| !written.starts_with('/'))?;
    normalize(&format!("{link}/../{written}"))
}

/// A goal or a plan.
pub struct Document {
    pub judged: JudgedFile,
    pub text: String,
}

impl Document {
    /// A byte order mark and line endings change neither the text nor its hash.
    pub fn read(dir: &Path, path: &Path) -> Result<Self, Refusal> {
        Self::new(path.display().to_string(), &read_file(&dir.join(path), MAX_FILE_BYTES)?)
    }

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
