//! Where each changed path ended up.

use serde::{Deserialize, Serialize};

/// Every changed path is in exactly one of these lists.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub reviewed: Vec<String>,
    /// Paths with nothing for a model to read.
    pub ignored: Vec<Skipped>,
    /// Paths that had to be reviewed and were not. Any entry makes the review inconclusive.
    pub unreviewed: Vec<Skipped>,
}

impl Coverage {
    /// Every changed path.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        let skipped = self.ignored.iter().chain(&self.unreviewed);
        self.reviewed.iter().chain(skipped.map(|skipped| &skipped.path))
    }

    /// The paths that a model has answered for, if the review had one: the reviewed ones, and the sampled data files.
    pub fn read_by_model(&self) -> impl Iterator<Item = &String> {
        let sampled = self.ignored.iter().filter(|skipped| skipped.reason == Skip::Sampled.as_str());
        self.reviewed.iter().chain(sampled.map(|skipped| &skipped.path))
    }
}

/// A path that was not reviewed, and the code that says why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl Skipped {
    pub fn new(path: &str, reason: impl ToString) -> Self {
        Self { path: path.to_owned(), reason: reason.to_string() }
    }
}

crate::named_enum! {
    /// Why the model did not read a path, other than a failure, which has a [`Reason`](crate::Reason).
    pub enum Skip as "reason" {
        Ignore = "ignore",
        Media = "media",
        Rename = "rename",
        ModeChange = "mode_change",
        Submodule = "submodule",
        DeletedBinary = "deleted_binary",
        DeletedData = "deleted_data",
        Lockfile = "lockfile",
        SecretFile = "secret_file",
        ScanOnly = "scan_only",
        Binary = "binary",
        TooLarge = "too_large",
        LfsPointer = "lfs_pointer",
        /// Code that is called secret by someone who may not keep code from the model.
        SecretCode = "secret_code",
        /// A link under a name of code, whose target would not be checked as that.
        LinkedCode = "linked_code",
        /// Text in UTF-32, or in UTF-16 with no byte order mark in front.
        Encoding = "encoding",
        MaxBatches = "max_batches",
        PromptTooSmall = "prompt_too_small",
        /// Nothing reported that it had checked the path.
        Unchecked = "unchecked",
        /// A large change to a data file, scanned whole. The model read a sample.
        Sampled = "sampled",
        /// A binary file that an exception accepts by its hash.
        Excepted = "excepted",
    }
}

crate::named_enum! {
    /// One of Assize's own checks of a path, as `checked_by` names it.
    pub enum Check as "check" {
        Secrets = "secrets",
        Rules = "rules",
        Model = "model",
    }
}
