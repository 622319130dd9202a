//! Object ids and tree entries.

use std::collections::BTreeMap;
use std::fmt;

/// The SHA-1 or SHA-256 id of a git object.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId {
    bytes: [u8; 32],
    len: u8,
}

impl ObjectId {
    /// Parses a full id of 40 or 64 hex digits.
    pub fn from_hex(digits: impl AsRef<[u8]>) -> Option<Self> {
        let mut bytes = [0; 32];
        let raw = bytes.get_mut(..digits.as_ref().len() / 2)?;
        hex::decode_to_slice(digits, raw).ok()?;
        Self::from_raw(raw)
    }

    pub(crate) fn from_raw(raw: &[u8]) -> Option<Self> {
        if !matches!(raw.len(), 20 | 32) {
            return None;
        }
        let mut bytes = [0; 32];
        bytes[..raw.len()].copy_from_slice(raw);
        Some(Self { bytes, len: raw.len() as u8 })
    }

    /// The 20 or 32 bytes of the hash.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }

    /// Returns the id of the empty tree, which git knows without storing it.
    pub(crate) fn empty_tree(object_format: &[u8]) -> Option<Self> {
        match object_format {
            b"sha1" => Self::from_hex("4b825dc642cb6eb9a060e54bf8d69288fbee4904"),
            b"sha256" => Self::from_hex("6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"),
            _ => None,
        }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&hex::encode(self.as_bytes()))
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Formats ids one on each line, as input for a git command.
pub(crate) fn id_lines<'a>(ids: impl IntoIterator<Item = &'a ObjectId>) -> String {
    ids.into_iter().map(|id| format!("{id}\n")).collect()
}

/// The type of an [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    /// A pointer to another repository. Its id names a commit there, not a blob.
    Submodule,
}

/// A file, symlink or submodule in a tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub id: ObjectId,
    pub mode: Mode,
}

/// The entries of one folder, by name.
pub(crate) type Listing = BTreeMap<String, Node>;

/// What is at a path, in a tree or on one side of a diff.
#[derive(Clone)]
pub(crate) enum Node {
    Absent,
    Folder(ObjectId),
    Leaf(Entry),
}

impl Node {
    pub(crate) fn parse(octal_mode: &[u8], id: ObjectId) -> Option<Self> {
        let bits = u32::from_str_radix(str::from_utf8(octal_mode).ok()?, 8).ok()?;
        let mode = match bits & 0o170_000 {
            0 if bits == 0 => return Some(Self::Absent),
            0o040_000 => return Some(Self::Folder(id)),
            0o100_000 if bits & 0o100 == 0 => Mode::File,
            0o100_000 => Mode::Executable,
            0o120_000 => Mode::Symlink,
            0o160_000 => Mode::Submodule,
            _ => return None,
        };
        Some(Self::Leaf(Entry { id, mode }))
    }

    pub(crate) fn leaf(self) -> Option<Entry> {
        if let Self::Leaf(entry) = self { Some(entry) } else { None }
    }
}
