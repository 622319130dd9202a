//! The part of an audit that lets `assize verify` repeat the review with no model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::gate::Outcome;
use crate::pack::Attachment;
use crate::proof::Proof;
use crate::{Problem, Redacted};

/// The inputs of a review that cannot be read again from the repository.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replay {
    /// The commit that the configuration was read from.
    pub trusted: Option<String>,
    /// The text of the operator's `--config`.
    pub config: Option<Redacted>,
    /// For uncommitted work, how each changed file differs from the base.
    pub patch: Option<Vec<PatchedFile>>,
    /// The steps of a series of patches, which `patch` is the sum of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<Vec<SeriesStep>>,
    /// What the model was told besides the change, such as a pull request's description.
    pub background: Vec<Attachment>,
    /// The result of each scanner, by the scanner's name.
    pub scans: BTreeMap<String, Outcome>,
    pub model: Option<ModelFacts>,
    /// Why no model was available, if the review needed one.
    pub model_missing: Option<Problem>,
    pub transcripts: Vec<Transcript>,
    /// Every test that was run, by its finding's fingerprint.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tests: BTreeMap<String, Vec<Proof>>,
    /// Whether a value was hidden only because it was a known secret on that machine. Another machine may not know it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hid_known_secrets: bool,
}

impl Replay {
    /// The tests that proved a finding, here or in an earlier review, each with the finding's fingerprint.
    pub fn decisive_tests(&self) -> impl Iterator<Item = (&String, &Proof)> {
        let all =
            self.tests.iter().flat_map(|(fingerprint, proofs)| proofs.iter().map(move |proof| (fingerprint, proof)));
        all.filter(|(_, proof)| proof.is_proved() || proof.is_rerun())
    }
}

/// One patch of a series. The versions of files are git's object ids, so the record holds none of their text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeriesStep {
    /// The commit that the patch names.
    pub id: Option<String>,
    /// A hash of its edits, which the commit that is made of it has too.
    pub mark: String,
    pub message: Redacted,
    /// The paths and versions that it writes, apart from those that the series ends with.
    pub written: Vec<(String, String)>,
    /// The versions that it replaces or deletes.
    pub replaced: Vec<String>,
}

/// The properties of a model that affect the prompts it is sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelFacts {
    pub name: String,
    /// The most input tokens that the model accepts, if that is known.
    pub window: Option<u64>,
    pub can_call_tools: bool,
}

/// The model's side of one conversation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    pub id: String,
    /// Each reply or error in order, redacted.
    pub turns: Vec<serde_json::Value>,
    /// Why the conversation failed, if it did.
    pub problem: Option<Problem>,
    /// Whether the replies were removed from `turns`, leaving only errors, because the review exceeded a
    /// deliberation limit.
    pub withheld: bool,
}

/// One changed file of uncommitted work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PatchedFile {
    pub path: String,
    pub renamed_from: Option<String>,
    /// Whether the file has an old version to be compared with.
    pub has_old: bool,
    /// The file's mode: `file`, `executable` or `symlink`. `None` if the file is deleted.
    pub mode: Option<String>,
    /// The skip reason in the coverage, if the model was not meant to read the file. Its content is then not stored.
    pub skipped: Option<String>,
    /// The lines that changed, as `[old start, old end, new start, new end]`.
    /// Lines count from 0, and ends are exclusive.
    pub edits: Vec<[u32; 4]>,
    /// The replacements that turn the redacted old text into the redacted new text.
    pub hunks: Vec<Hunk>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submodule: Option<SubmoduleCommits>,
}

/// The commits that a submodule is at before and after a change. `None` means that there is no submodule on that side.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubmoduleCommits {
    pub old: Option<String>,
    pub new: Option<String>,
}

/// A replacement for the old lines `old[0]..old[1]`, counted from 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hunk {
    pub old: [u32; 2],
    /// The new lines. They were cut from a text that was redacted as a whole.
    pub text: String,
}
