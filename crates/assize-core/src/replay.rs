//! What an audit keeps so that the review can be repeated with no model and no outside scanner.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::gate::Outcome;
use crate::pack::Attachment;
use crate::{Problem, Redacted};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replay {
    /// The commit that configuration was read from.
    pub trusted: Option<String>,
    /// The text of the operator's `--config`.
    pub config: Option<Redacted>,
    /// For work that is in no commit: each changed file, against the base.
    pub patch: Option<Vec<PatchedFile>>,
    /// What else the model was told, such as a pull request's description.
    pub background: Vec<Attachment>,
    /// By the scanner's name.
    pub scans: BTreeMap<String, Outcome>,
    pub model: Option<ModelFacts>,
    /// Why there was no model where one was needed.
    pub model_missing: Option<Problem>,
    pub transcripts: Vec<Transcript>,
    /// Whether a value was hidden only because it was known to be secret. Another machine may not know it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hid_known_secrets: bool,
}

/// What shapes a model's prompts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelFacts {
    pub name: String,
    /// The input tokens that its window takes.
    pub window: Option<u64>,
    pub can_call_tools: bool,
}

/// The model's side of one conversation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    pub id: String,
    /// Each reply or error, redacted.
    pub turns: Vec<serde_json::Value>,
    /// How it failed, if it did.
    pub problem: Option<Problem>,
    /// Whether its turns were left out, because a limit was breached in this review.
    pub withheld: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PatchedFile {
    pub path: String,
    pub renamed_from: Option<String>,
    /// Whether it is compared with an old version.
    pub has_old: bool,
    /// `file`, `executable` or `symlink`; none if it is deleted.
    pub mode: Option<String>,
    /// Its reason in the coverage, if it was not for the model to read. Then none of its content is here.
    pub skipped: Option<String>,
    /// The lines that changed, as `[old start, old end, new start, new end]`, counted from 0 with the ends left out.
    pub edits: Vec<[u32; 4]>,
    /// What turns the redacted old text into the redacted new one.
    pub hunks: Vec<Hunk>,
}

/// Replaces the old lines `old[0]..old[1]`, counted from 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hunk {
    pub old: [u32; 2],
    /// Cut from a text that was redacted whole.
    pub text: String,
}
