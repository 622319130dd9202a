//! Reads files from the reviewed tree, and refuses the ones that a model may not see.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use assize_core::RedactedLines;
use assize_core::text::{self, Lines};
use assize_git::{Entry, GitError, Mode, ObjectId, Repository, TreeFile};
use assize_secrets::{Numbering, Syntax};

use crate::content::is_binary;
use crate::corpus::Corpus;
use crate::file::{self, FileChange, MAX_TEXT_BYTES};
use crate::path_rules::{PathClass, PathRules};
use crate::treatment::Treatment;

/// The reason why a path cannot be read.
#[derive(Debug)]
pub enum Denied {
    /// The read is refused. The value is the key of the message that tells the model why, such as `denied-secret`.
    Rule(&'static str),
    /// Git failed.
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

/// A git tree as a model may see it: without ignored files, secret files or symbolic links, and with secrets redacted.
pub struct Snapshot {
    pub repository: Arc<Repository>,
    pub tree: ObjectId,
    pub rules: PathRules,
    /// The numbers that tell the change's redacted secrets apart.
    pub numbering: Arc<Numbering>,
    all_files: OnceLock<Vec<TreeFile>>,
    /// Uncommitted files that take the place of the tree's when a review is repeated from its record.
    pub(crate) overlay: Arc<[FileChange]>,
    /// The old paths of the renamed files in `overlay`.
    pub(crate) moved_away: BTreeSet<String>,
    /// The searchable files. They are listed on the first search.
    pub(crate) corpus: Mutex<Option<Corpus>>,
}

impl Snapshot {
    pub(crate) fn new(repository: Arc<Repository>, tree: ObjectId, rules: PathRules) -> Self {
        Self {
            repository,
            tree,
            rules,
            numbering: Arc::default(),
            all_files: OnceLock::new(),
            overlay: Arc::default(),
            moved_away: BTreeSet::new(),
            corpus: Mutex::new(None),
        }
    }

    /// Lays `overlay`, which must be sorted by path, over the tree.
    pub(crate) fn with_overlay(self, overlay: &Arc<[FileChange]>) -> Self {
        let moved_away = overlay.iter().filter_map(|file| file.git.renamed_from.clone()).collect();
        Self { overlay: Arc::clone(overlay), moved_away, ..self }
    }

    /// Returns every file in the tree, including those that a model may not see. The list is cached.
    pub(crate) fn all_files(&self) -> Result<&[TreeFile], GitError> {
        if let Some(files) = self.all_files.get() {
            return Ok(files);
        }
        let files = self.repository.files(self.tree, "")?;
        Ok(self.all_files.get_or_init(|| files))
    }

    /// Checks that a model may access `path`, and returns the path without a leading `./` or a trailing slash.
    pub fn check_access<'p>(&self, path: &'p str) -> Result<&'p str, Denied> {
        if path.starts_with('/') || path.split('/').any(|part| part == "..") {
            return Err(Denied::Rule("denied-outside"));
        }
        let path = path.trim_start_matches("./").trim_end_matches('/');
        match self.rules.class(path) {
            PathClass::Ignored => Err(Denied::Rule("denied-ignored")),
            PathClass::Secret | PathClass::SecretCode => Err(Denied::Rule("denied-secret")),
            PathClass::Lockfile | PathClass::ScanOnly => Err(Denied::Rule("denied-scan-only")),
            // An unusual spelling of a path could bypass the patterns that the classes above depend on.
            PathClass::Source if path.contains("//") || path.contains("/./") => Err(Denied::Rule("denied-outside")),
            PathClass::Source => Ok(if path == "." { "" } else { path }),
        }
    }

    /// Whether `path` is a secret file, even if it is also ignored.
    pub fn has_secret_name(&self, path: &str) -> bool {
        self.rules.secret_class(path).is_some()
    }

    /// Reads the file at `path`, with its secrets redacted.
    pub fn read(&self, path: &str) -> Result<RedactedLines, Denied> {
        Ok(self.redact(path, &self.read_raw(path)?))
    }

    pub(crate) fn redact(&self, path: &str, raw: &Arc<Lines>) -> RedactedLines {
        RedactedLines::of(raw, Syntax::of_file(path, raw.text()), &self.numbering)
    }

    /// Reads the file at `path` without redacting it. Only fingerprints and anchors may use the result.
    pub fn read_raw(&self, path: &str) -> Result<Arc<Lines>, Denied> {
        let path = self.check_access(path)?;
        if let Some(file) = file::find(&self.overlay, path) {
            return self.read_from_overlay(file);
        }
        match self.repository.entry(self.tree, path)? {
            Some(entry) if !self.moved_away.contains(path) => self.read_entry(path, &entry),
            _ if self.is_behind_a_link(path)? => Err(Denied::Rule("denied-behind-link")),
            _ => Err(Denied::Rule("denied-missing")),
        }
    }

    /// Whether a folder above `path` is a submodule or a symbolic link, so that a checkout may well have the file.
    fn is_behind_a_link(&self, path: &str) -> Result<bool, GitError> {
        for (end, _) in path.match_indices('/') {
            if let Some(entry) = self.repository.entry(self.tree, &path[..end])? {
                return Ok(matches!(entry.mode, Mode::Submodule | Mode::Symlink));
            }
        }
        Ok(false)
    }

    fn read_from_overlay(&self, file: &FileChange) -> Result<Arc<Lines>, Denied> {
        let entry = file.git.new.as_ref().ok_or(Denied::Rule("denied-missing"))?;
        if file.is_link() || file.treatment.is_unchanged() {
            self.read_entry(file.path(), entry)
        } else if file.treatment == Treatment::Review {
            Ok(Arc::clone(&file.new.raw))
        } else {
            Err(Denied::Rule("denied-binary"))
        }
    }

    /// Reads the unredacted content of `entry`. The caller must have passed `path` through [`Self::check_access`].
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
