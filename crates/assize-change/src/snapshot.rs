//! The reviewed tree, as far as a model may see it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use assize_core::RedactedLines;
use assize_core::text::{self, Lines};
use assize_git::{Entry, GitError, Mode, ObjectId, Repository, TreeFile};
use assize_secrets::{Numbering, Syntax};

use crate::content::is_binary;
use crate::file::{self, FileChange, MAX_TEXT_BYTES, Treatment};
use crate::paths::{Class, PathRules};
use crate::search::Corpus;

/// Why a path cannot be read.
#[derive(Debug)]
pub enum Denied {
    /// The key of the message that explains it.
    Rule(&'static str),
    Git(GitError),
}

impl From<GitError> for Denied {
    fn from(error: GitError) -> Self {
        match error {
            GitError::TooLarge { .. } => Self::Rule("denied-too-large"),
            GitError::BadObject(_) => Self::Rule("denied-damaged"),
            other => Self::Git(other),
        }
    }
}

/// A tree, with ignored files, secret files and symbolic links taken out and every secret redacted.
pub struct Snapshot {
    pub repository: Arc<Repository>,
    pub tree: ObjectId,
    pub rules: PathRules,
    /// The numbers of the secrets in the change.
    pub numbering: Arc<Numbering>,
    listing: OnceLock<Vec<TreeFile>>,
    /// Changed files that are in no tree, laid over it when a review is repeated from its record.
    pub(crate) overlay: Arc<[FileChange]>,
    /// The old names of those that were renamed.
    pub(crate) moved_away: BTreeSet<String>,
    pub(crate) corpus: Mutex<Option<Corpus>>,
}

impl Snapshot {
    pub(crate) fn new(repository: Arc<Repository>, tree: ObjectId, rules: PathRules) -> Self {
        let (numbering, listing, overlay, moved_away, corpus) = Default::default();
        Self { repository, tree, rules, numbering, listing, overlay, moved_away, corpus }
    }

    /// Every file of the tree, whether a model may see it or not.
    pub(crate) fn listing(&self) -> Result<&[TreeFile], GitError> {
        if let Some(files) = self.listing.get() {
            return Ok(files);
        }
        let files = self.repository.files(self.tree, "")?;
        Ok(self.listing.get_or_init(|| files))
    }

    pub(crate) fn overlaid(self, overlay: &Arc<[FileChange]>) -> Self {
        let moved_away = overlay.iter().filter_map(|file| file.git.renamed_from.clone()).collect();
        Self { overlay: Arc::clone(overlay), moved_away, ..self }
    }

    /// The plain form of a path that a model gave, if the model may ask about it.
    pub fn admit<'p>(&self, path: &'p str) -> Result<&'p str, Denied> {
        if path.starts_with('/') || path.split('/').any(|part| part == "..") {
            return Err(Denied::Rule("denied-outside"));
        }
        let path = path.trim_start_matches("./").trim_end_matches('/');
        match self.rules.class(path) {
            Class::Ignored => Err(Denied::Rule("denied-ignored")),
            Class::Secret | Class::SecretCode => Err(Denied::Rule("denied-secret")),
            Class::Lockfile | Class::ScanOnly => Err(Denied::Rule("denied-scan-only")),
            // Another spelling of a path could slip past the patterns above.
            Class::Source if path.contains("//") || path.contains("/./") => Err(Denied::Rule("denied-outside")),
            Class::Source => Ok(if path == "." { "" } else { path }),
        }
    }

    /// Whether `path` is a secret file, be it ignored or not.
    pub fn has_secret_name(&self, path: &str) -> bool {
        self.rules.secrecy(path).is_some()
    }

    pub fn read(&self, path: &str) -> Result<RedactedLines, Denied> {
        Ok(self.redact(path, &self.read_raw(path)?))
    }

    pub(crate) fn redact(&self, path: &str, raw: &Arc<Lines>) -> RedactedLines {
        RedactedLines::of(raw, Syntax::of_file(path, raw.text()), &self.numbering)
    }

    /// The text with its secrets, for fingerprints only.
    pub fn read_raw(&self, path: &str) -> Result<Arc<Lines>, Denied> {
        let path = self.admit(path)?;
        let overlaid = file::find(&self.overlay, path);
        let entry = match overlaid {
            Some(file) => file.git.new.clone(),
            None => self.repository.entry(self.tree, path)?.filter(|_| !self.moved_away.contains(path)),
        };
        let entry = entry.ok_or(Denied::Rule("denied-missing"))?;
        match overlaid.filter(|file| !file.is_link()) {
            Some(file) if file.treatment == Treatment::Review => Ok(Arc::clone(&file.new.raw)),
            Some(file) if !file.treatment.is_unchanged() => Err(Denied::Rule("denied-binary")),
            _ => self.read_entry(path, &entry),
        }
    }

    /// The content of `entry`, whose `path` has been admitted.
    pub(crate) fn read_entry(&self, path: &str, entry: &Entry) -> Result<Arc<Lines>, Denied> {
        if matches!(entry.mode, Mode::Symlink | Mode::Submodule) {
            return Err(Denied::Rule("denied-link"));
        }
        let bytes = self.repository.blob(entry.id, MAX_TEXT_BYTES)?;
        if is_binary(path, &bytes) {
            return Err(Denied::Rule("denied-binary"));
        }
        Ok(Arc::new(Lines::new(text::decode(&bytes).into_owned())))
    }
}
