//! An evidence pack: the context for a model, in eight layers that fit a token budget.
//!
//! | layer | content |
//! |---|---|
//! | L0 | the brief, which states the task |
//! | L1 | a table of contents |
//! | L2 | whole files or, in a review, diffs |
//! | L3 | relevant snippets |
//! | L4 | the signatures in files that are not included whole |
//! | L5 | earlier decisions or, in a review, commit messages |
//! | L6 | attachments |
//! | L7 | the seal: the hash of every source file, so that a later edit can be detected |

mod packer;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Redacted, short_hash};
pub use packer::{BudgetTooSmall, Item, Packer};

/// The value of [`Pack::format`].
pub const FORMAT: &str = "assize.pack/1";

/// A finished pack, as it is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pack {
    pub format: String,
    /// A hash of all the layers.
    pub id: String,
    /// The time that the caller gave, if any. It does not affect any id.
    pub created_at: Option<String>,
    /// The size of the layers without the seal. It never exceeds the budget.
    pub estimated_tokens: u64,
    pub dropped: Vec<Dropped>,
    pub budget: Budget,
    pub layers: Layers,
}

crate::named_enum! {
    /// The setting that a pack's budget came from.
    pub enum BudgetSource as "budget source" {
        Flag = "flag",
        PerModel = "perModel",
        PerRole = "perRole",
        Default = "default",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    pub tokens: u64,
    pub source: BudgetSource,
}

crate::named_enum! {
    /// How much the pack still holds of an item that did not fit.
    pub enum Kept as "remainder" {
        Signatures = "signatures",
        Name = "name",
        Nothing = "nothing",
    }
}

/// An item that did not fit the budget.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Dropped {
    /// The layer that the item would have been in, such as `L2`.
    pub layer: String,
    pub path: String,
    pub kept: Kept,
}

/// Declares the struct for a layer, which is saved as a JSON object with one key.
macro_rules! layer {
    ($name:ident { $field:ident: $content:ty }) => {
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            pub $field: $content,
        }
    };
}

layer!(Brief { brief: Redacted });
layer!(Contents { outline: Vec<Entry> });
layer!(KeyFiles { files: Vec<FileText> });
layer!(Retrieved { relevant_snippets: Vec<Snippet> });
layer!(Summaries { summaries: Vec<Summary> });
layer!(History { history: Vec<Precedent> });
layer!(Attachments { attachments: Vec<Attachment> });
layer!(Seal { manifest: Manifest });

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct Layers {
    pub l0: Brief,
    pub l1: Contents,
    pub l2: KeyFiles,
    pub l3: Retrieved,
    pub l4: Summaries,
    pub l5: History,
    pub l6: Attachments,
    pub l7: Seal,
}

/// A line of the table of contents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<u64>,
    /// Why the file's content is not in the pack, or how the file changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A whole file or, in a review, its diff.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileText {
    pub path: String,
    /// In a review, how the file changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    pub text: Redacted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snippet {
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
    pub text: Redacted,
    /// In a review, how the snippet relates to the change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// A file's signatures, each as `LINE TEXT`. A function that the brief is about is included whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub path: String,
    pub signatures: Vec<Redacted>,
}

/// An earlier decision or, in a review, the message of one of its commits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Precedent {
    pub source: String,
    pub subject: Redacted,
    pub decision: String,
    /// The findings or the votes that led to the decision.
    pub points: Vec<Redacted>,
}

/// A named text that comes with the code, such as a pull request's description.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    pub text: Redacted,
}

/// The list of every source file with its hash, whether or not the file's content fitted in the pack.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub id: String,
    pub files: Vec<SealedFile>,
}

/// The hash and the size of one source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SealedFile {
    pub path: String,
    pub sha256: String,
    pub size_bytes: u64,
    pub line_count: u64,
}

impl SealedFile {
    pub fn of(path: &str, bytes: &[u8]) -> Self {
        let mut sealer = Sealer::default();
        sealer.update(bytes);
        sealer.finish(path)
    }
}

/// Computes the [`SealedFile`] of a file that is read in chunks.
#[derive(Default)]
pub struct Sealer {
    hash: sha2::Sha256,
    size_bytes: u64,
    newlines: u64,
    /// Whether the bytes so far end without a newline.
    is_mid_line: bool,
}

impl Sealer {
    pub fn update(&mut self, bytes: &[u8]) {
        sha2::Digest::update(&mut self.hash, bytes);
        self.size_bytes += bytes.len() as u64;
        self.newlines += memchr::memchr_iter(b'\n', bytes).count() as u64;
        if let Some(last) = bytes.last() {
            self.is_mid_line = *last != b'\n';
        }
    }

    pub fn finish(self, path: &str) -> SealedFile {
        let sha256 = hex::encode(sha2::Digest::finalize(self.hash));
        let line_count = self.newlines + u64::from(self.is_mid_line);
        SealedFile { path: path.to_owned(), sha256, size_bytes: self.size_bytes, line_count }
    }
}

impl Manifest {
    pub fn new(mut files: Vec<SealedFile>) -> Self {
        files.sort();
        files.dedup();
        let pairs: Vec<String> =
            files.iter().map(|file| json!({"path": file.path, "sha256": file.sha256}).to_string()).collect();
        Self { id: format!("ctxm_{}", short_hash(format!("[{}]", pairs.join(",")))), files }
    }
}

/// Computes the id of a pack from its layers.
/// Keys are sorted first, so reformatting a saved pack does not change its id.
pub fn id_of(mut layers: Value) -> String {
    layers.sort_all_objects();
    format!("ctxp_{}", short_hash(layers.to_string()))
}

/// Returns the length of `value` as compact JSON.
pub fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
