//! Which changed paths were reviewed, and why the others were not.

use serde::{Deserialize, Serialize};

/// What happened to each changed path. Every path is in exactly one of the three lists.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub reviewed: Vec<String>,
    /// The paths that need no review by a model, such as images and lockfiles.
    pub ignored: Vec<Skipped>,
    /// The paths that had to be reviewed and were not. Any entry makes the review inconclusive.
    pub unreviewed: Vec<Skipped>,
}

impl Coverage {
    /// Iterates over every changed path.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        let skipped = self.ignored.iter().chain(&self.unreviewed);
        self.reviewed.iter().chain(skipped.map(|skipped| &skipped.path))
    }

    /// Iterates over the paths that a model read, if the review had one: the reviewed paths and the sampled data files.
    pub fn read_by_model(&self) -> impl Iterator<Item = &String> {
        let sampled = self.ignored.iter().filter(|skipped| skipped.reason == Skip::Sampled.as_str());
        self.reviewed.iter().chain(sampled.map(|skipped| &skipped.path))
    }
}

/// A path that was not reviewed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    /// The code of a [`Skip`] or of a [`Reason`](crate::Reason).
    pub reason: String,
}

impl Skipped {
    pub fn new(path: &str, reason: impl ToString) -> Self {
        Self { path: path.to_owned(), reason: reason.to_string() }
    }
}

crate::named_enum! {
    /// Why the model was not given a path. A failure of the model has a [`Reason`](crate::Reason) instead.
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
        /// Source code that is marked as secret by a configuration that has no right to keep code from the model.
        SecretCode = "secret_code",
        /// A symbolic link that is named like source code, and whose target would not be checked as code.
        LinkedCode = "linked_code",
        /// Text in UTF-32, or in UTF-16 without a byte order mark.
        Encoding = "encoding",
        /// A submodule or nested repository with uncommitted work or new commits inside it.
        InnerWork = "inner_work",
        MaxBatches = "max_batches",
        PromptTooSmall = "prompt_too_small",
        /// No checker reported that it had checked the path.
        Unchecked = "unchecked",
        /// A large change to a data file. The scanners read all of it, and the model read a sample.
        Sampled = "sampled",
        /// A binary file that an exception accepts by its hash.
        Excepted = "excepted",
    }
}

crate::named_enum! {
    /// One of Assize's own checks, by the name that an audit's `checked_by` lists it under.
    pub enum Check as "check" {
        Secrets = "secrets",
        Rules = "rules",
        Model = "model",
    }
}
