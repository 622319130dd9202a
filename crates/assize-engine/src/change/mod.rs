//! A change with its files read, compared and sorted by how they are treated.

mod around;
mod content;
mod diff;
mod patch;
mod paths;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use assize_core::Redacted;
use assize_core::finding::Side;
use assize_core::text::{self, Lines};
use assize_git::{ChangedFile, Edit, Entry, GitError, Mode, Repository, diff_lines};

pub(crate) use content::is_binary;
pub(crate) use patch::rebuild;
pub(crate) use paths::{Class, PathRules, is_secret};

/// The largest file that is reviewed or scanned.
pub(crate) const MAX_TEXT_BYTES: u64 = 32 << 20;
/// The largest file that is looked at to see whether it is a picture, a font or a document.
const MAX_MEDIA_BYTES: u64 = 128 << 20;
/// The most text that one change may hold, both versions together.
const MAX_CHANGE_BYTES: usize = 512 << 20;

/// What is done with a changed path. The text is its reason in the coverage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Review,
    ScanOnly(&'static str),
    Ignored(&'static str),
    Unreviewed(&'static str),
}

impl Fate {
    /// Every fate but [`Self::Review`].
    const SKIPPING: [Self; 11] = [
        Self::ScanOnly("lockfile"),
        Self::ScanOnly("scan_only"),
        Self::ScanOnly("secret_file"),
        Self::Ignored("deleted_binary"),
        Self::Ignored("ignore"),
        Self::Ignored("media"),
        Self::Ignored("mode_change"),
        Self::Ignored("rename"),
        Self::Ignored("submodule"),
        Self::Unreviewed("binary"),
        Self::Unreviewed("too_large"),
    ];

    /// Why the model does not read the file, if it does not.
    pub(crate) fn reason(self) -> Option<&'static str> {
        match self {
            Self::Review => None,
            Self::ScanOnly(reason) | Self::Ignored(reason) | Self::Unreviewed(reason) => Some(reason),
        }
    }
}

/// One version of a file.
#[derive(Default)]
pub(crate) struct Version {
    /// For scanners and fingerprints only.
    pub(crate) raw: Lines,
    redacted: OnceLock<Lines>,
    /// The redacted text, ready for finding quotes.
    pub(crate) squeezed: OnceLock<crate::review::Squeezed>,
}

impl Version {
    fn new(bytes: &[u8]) -> Self {
        Self { raw: Lines::new(text::decode(bytes).into_owned()), ..Self::default() }
    }

    pub(crate) fn of_redacted(lines: Lines) -> Self {
        Self { redacted: lines.into(), ..Self::default() }
    }

    /// Redacted as a whole, so that a hunk from the middle of a key is still known for what it is.
    pub(crate) fn shown(&self) -> &Lines {
        self.redacted.get_or_init(|| Lines::new(Redacted::new(self.raw.text()).into_string()))
    }
}

/// One changed path.
pub(crate) struct FileChange {
    pub(crate) git: ChangedFile,
    pub(crate) fate: Fate,
    pub(crate) old: Version,
    pub(crate) new: Version,
    pub(crate) edits: Vec<Edit>,
    /// The lines that the change adds: one-based, half-open and sorted.
    pub(crate) added: Vec<Range<u32>>,
}

impl FileChange {
    pub(crate) fn path(&self) -> &str {
        &self.git.path
    }

    pub(crate) fn version(&self, side: Side) -> &Version {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    pub(crate) fn is_scanned(&self) -> bool {
        matches!(self.fate, Fate::Review | Fate::ScanOnly(_)) && self.git.new.is_some()
    }

    /// The numbers of added and removed lines.
    pub(crate) fn size(&self) -> (usize, usize) {
        self.edits.iter().fold((0, 0), |(added, removed), edit| (added + edit.new.len(), removed + edit.old.len()))
    }

    fn set_edits(&mut self, edits: Vec<Edit>) {
        let adding = edits.iter().filter(|edit| !edit.new.is_empty());
        self.added = adding.map(|edit| edit.new.start + 1..edit.new.end + 1).collect();
        self.edits = edits;
    }

    fn unread(mut git: ChangedFile, rules: &PathRules) -> Self {
        let retreated = git.renamed_from.as_deref().is_some_and(|from| !rules.treats_alike(from, &git.path));
        let is = |entry: &Option<Entry>, mode: Mode| entry.as_ref().is_some_and(|entry| entry.mode == mode);
        let retyped = git.new.is_some() && is(&git.old, Mode::Symlink) != is(&git.new, Mode::Symlink);
        if retreated || retyped {
            git.old = None;
        }
        // What replaces a submodule is new code, and what a submodule replaces is removed code.
        git.old.take_if(|entry| entry.mode == Mode::Submodule);
        git.new.take_if(|entry| entry.mode == Mode::Submodule);
        let fate = match (rules.class(&git.path), &git.old, &git.new) {
            (Class::Ignored, ..) => Fate::Ignored("ignore"),
            (_, None, None) => Fate::Ignored("submodule"),
            (_, Some(old), Some(new)) if old.id == new.id => {
                Fate::Ignored(if git.renamed_from.is_some() { "rename" } else { "mode_change" })
            }
            (Class::Secret, ..) => Fate::ScanOnly("secret_file"),
            (Class::Lockfile, ..) => Fate::ScanOnly("lockfile"),
            (Class::ScanOnly, ..) => Fate::ScanOnly("scan_only"),
            (Class::Source, ..) => Fate::Review,
        };
        Self { git, fate, old: Version::default(), new: Version::default(), edits: Vec::new(), added: Vec::new() }
    }

    /// Takes in one version. The new one comes first, and decides the file's fate unless the file is deleted.
    fn absorb(&mut self, side: Side, bytes: Option<&[u8]>) {
        let deciding = side == Side::New || self.git.new.is_none();
        let executable = self.git.new.as_ref().is_some_and(|entry| entry.mode == Mode::Executable);
        let obstacle = match bytes {
            None => Some(Fate::Unreviewed("too_large")),
            Some(bytes) if !executable && content::is_media(self.path(), bytes) => Some(Fate::Ignored("media")),
            Some(bytes) if self.fate == Fate::Review && is_binary(self.path(), bytes) => {
                Some(if side == Side::New { Fate::Unreviewed("binary") } else { Fate::Ignored("deleted_binary") })
            }
            Some(bytes) if bytes.len() as u64 > MAX_TEXT_BYTES => Some(Fate::Unreviewed("too_large")),
            Some(_) => None,
        };
        match (obstacle, side) {
            (Some(fate), _) if deciding => self.fate = fate,
            // With no old text to compare, all of the new text counts as added.
            (Some(_), _) => {}
            (None, Side::New) => self.new = Version::new(bytes.unwrap_or_default()),
            (None, Side::Old) => self.old = Version::new(bytes.unwrap_or_default()),
        }
    }
}

/// Reads both versions of every changed file that is reviewed or scanned.
pub(crate) fn read(
    repository: &Repository,
    changed: &[ChangedFile],
    rules: &PathRules,
) -> Result<Arc<[FileChange]>, GitError> {
    let mut files: Vec<FileChange> = changed.iter().map(|file| FileChange::unread(file.clone(), rules)).collect();
    let mut held = 0;
    for side in [Side::New, Side::Old] {
        let wanted = files.iter_mut().filter(|file| matches!(file.fate, Fate::Review | Fate::ScanOnly(_)));
        let (ids, mut wanted): (Vec<_>, Vec<_>) = wanted
            .filter_map(|file| Some((if side == Side::New { &file.git.new } else { &file.git.old }.as_ref()?.id, file)))
            .unzip();
        let mut failure = None;
        repository.for_each_blob(&ids, MAX_MEDIA_BYTES, |index, blob| {
            let file = &mut wanted[index];
            match blob {
                Ok(bytes) if held + bytes.len() <= MAX_CHANGE_BYTES => file.absorb(side, Some(&bytes)),
                Ok(_) | Err(GitError::TooLarge { .. }) => file.absorb(side, None),
                Err(error) => failure = Some(error),
            }
            held += file.version(side).raw.text().len();
        })?;
        failure.map_or(Ok(()), Err)?;
    }
    for file in &mut files {
        file.set_edits(diff_lines(file.old.raw.text(), file.new.raw.text()));
    }
    Ok(files.into())
}

/// The changed file at `path`, among files that are sorted by path.
pub(crate) fn find<'f>(files: &'f [FileChange], path: &str) -> Option<&'f FileChange> {
    files.binary_search_by(|file| file.path().cmp(path)).ok().map(|index| &files[index])
}
