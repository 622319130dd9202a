//! The format of the index file: a header, one record for each source file, and a checksum.

use std::borrow::Cow;
use std::ffi::OsString;

use serde::{Deserialize, Serialize};

/// Raise the version number with any change to the records, to chunking, to terms or to the hiding of secrets.
const HEADER: &[u8] = concat!("assize.index/4 ", env!("CARGO_PKG_VERSION"), "\n").as_bytes();

/// The index stores nothing that is computed across files, so a refreshed index equals a newly built one.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Index<'a> {
    pub model: Option<Model>,
    /// The files and folders that were given to the last refresh.
    pub roots: Vec<OsString>,
    /// Sorted by path.
    #[serde(borrow)]
    pub files: Vec<FileRecord<'a>>,
}

/// The embedder that made the embeddings.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Model {
    pub spec: String,
    pub identity: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileRecord<'a> {
    pub path: &'a str,
    /// `None` if the file was so new that another edit could have left the same stamp.
    pub stamp: Option<Stamp>,
    pub sha256: [u8; 32],
    /// Empty for a file that is not text.
    #[serde(borrow)]
    pub chunks: Vec<Chunk<'a>>,
}

impl FileRecord<'_> {
    pub fn has_text(&self) -> bool {
        !self.chunks.is_empty()
    }
}

/// The metadata that changes whenever a file does. Times are in nanoseconds.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub size: u64,
    pub inode: u64,
    pub modified: i128,
    pub changed: i128,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Chunk<'a> {
    pub start_line: u32,
    pub end_line: u32,
    /// The number of terms.
    pub length: u32,
    /// Whether the chunk is part of a test module, in a file that also has other code.
    pub is_test: bool,
    #[serde(borrow)]
    pub terms: Cow<'a, [u8]>,
    #[serde(borrow)]
    pub embedding: Cow<'a, [u8]>,
}

impl<'a> Index<'a> {
    /// Parses an index file. The error completes the sentence "the index ...".
    pub fn decode(bytes: &'a [u8]) -> Result<Self, &'static str> {
        const DAMAGED: &str = "is damaged";
        let rest = bytes.strip_prefix(HEADER).ok_or("is from another version of Assize, or damaged")?;
        let (body, checksum) = rest.split_last_chunk().ok_or(DAMAGED)?;
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return Err(DAMAGED);
        }
        postcard::from_bytes(body).map_err(|_| DAMAGED)
    }

    pub fn encode(&self) -> std::io::Result<Vec<u8>> {
        let mut bytes = postcard::to_extend(self, HEADER.to_vec()).map_err(std::io::Error::other)?;
        bytes.extend(crc32fast::hash(&bytes[HEADER.len()..]).to_le_bytes());
        Ok(bytes)
    }

    pub fn file(&self, path: &str) -> Option<&FileRecord<'a>> {
        self.files.get(self.files.binary_search_by_key(&path, |file| file.path).ok()?)
    }
}
