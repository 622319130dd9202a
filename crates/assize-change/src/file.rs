//! One changed file: its two versions, how they differ, and how the file is checked.

use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use assize_core::Redacted;
use assize_core::coverage::Skip;
use assize_core::finding::Side;
use assize_core::pack::SealedFile;
use assize_core::replay::SubmoduleCommits;
use assize_git::{ChangedFile, Edit, Mode};

use crate::notice::LargeMove;
use crate::treatment::Treatment;
use crate::version::Version;

/// The size limit for a file that is reviewed or scanned.
pub const MAX_TEXT_BYTES: u64 = 32 << 20;

/// A file that the change adds, edits, renames or deletes.
pub struct FileChange {
    pub git: ChangedFile,
    pub treatment: Treatment,
    /// The file's new name, if this is the deletion half of a rename that was split in two.
    pub moved_to: Option<String>,
    /// The text before the change. It is empty if the file is new, or was not read.
    pub old: Version,
    /// The text after the change. It is empty if the file is deleted, or was not read.
    pub new: Version,
    pub edits: Vec<Edit>,
    /// The lines that the change adds, as sorted, one-based, half-open ranges.
    pub added: Vec<Range<u32>>,
    /// The commits of the submodule, if the path is one on either side.
    pub(crate) submodule: Option<SubmoduleCommits>,
    /// The hash of the new version, if that is a binary key or key store which the change brings in.
    pub key_store_sha256: Option<String>,
    /// What the model gets in place of a file that it does not read.
    pub(crate) notice: Option<Box<Self>>,
    /// Of a notice: why the model does not read the file.
    pub(crate) withheld: Option<Skip>,
    /// Of a notice: the move that it stands for, if that has too many files to name each.
    pub(crate) large_move: Option<LargeMove>,
    /// Whether the model may get only a sample of the diff, should this be a large data file.
    pub(crate) may_be_sampled: bool,
    pub(crate) rendered_diff: OnceLock<RenderedDiff>,
    seal: OnceLock<SealedFile>,
}

/// A file's diff as the model reads it.
pub(crate) struct RenderedDiff {
    pub(crate) text: Redacted,
    pub(crate) is_sample: bool,
}

impl FileChange {
    /// Creates a changed file whose versions have not been read yet.
    pub(crate) fn new(git: ChangedFile, treatment: Treatment) -> Self {
        Self {
            git,
            treatment,
            moved_to: None,
            old: Version::default(),
            new: Version::default(),
            edits: Vec::new(),
            added: Vec::new(),
            submodule: None,
            key_store_sha256: None,
            notice: None,
            withheld: None,
            large_move: None,
            may_be_sampled: false,
            rendered_diff: OnceLock::new(),
            seal: OnceLock::new(),
        }
    }

    /// Creates a new file that is in no repository. Tests in other crates build changes from such files.
    pub fn added(path: &str, text: &str) -> Self {
        let git = ChangedFile { path: path.to_owned(), renamed_from: None, old: None, new: None };
        let mut file = Self { new: Version::new(path, text.to_owned()), ..Self::new(git, Treatment::Review) };
        file.set_edits(assize_git::diff_lines("", text));
        file
    }

    /// Whether the new version is a symbolic link.
    pub fn is_link(&self) -> bool {
        self.new_mode() == Some(Mode::Symlink)
    }

    pub fn is_deleted(&self) -> bool {
        self.git.new.is_none()
    }

    /// Returns the mode of the new version, or `None` if the file is deleted.
    pub(crate) fn new_mode(&self) -> Option<Mode> {
        self.git.new.as_ref().map(|entry| entry.mode)
    }

    pub fn path(&self) -> &str {
        &self.git.path
    }

    /// Returns the path of the old version, which differs from [`Self::path`] if the file was renamed.
    pub fn old_path(&self) -> &str {
        self.git.renamed_from.as_deref().unwrap_or(self.path())
    }

    pub fn version(&self, side: Side) -> &Version {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    /// Returns the new raw text, or the old one if the file is deleted. It is used to detect the file's language.
    pub fn latest_text(&self) -> &str {
        if self.is_deleted() { self.old.raw.text() } else { self.new.raw.text() }
    }

    /// Returns the numbers of added and removed lines.
    pub fn size(&self) -> (usize, usize) {
        self.edits.iter().fold((0, 0), |(added, removed), edit| (added + edit.new.len(), removed + edit.old.len()))
    }

    /// Whether the change adds every one of these one-based `lines`.
    pub fn adds(&self, lines: RangeInclusive<u32>) -> bool {
        let candidate = self.added.get(self.added.partition_point(|range| range.end <= *lines.start()));
        candidate.is_some_and(|range| range.contains(lines.start()) && range.contains(lines.end()))
    }

    /// Whether the change adds (on the new side) or removes (on the old side) any line from `first` to `last`.
    pub fn touches(&self, side: Side, first: u32, last: u32) -> bool {
        let first_candidate = self.edits.partition_point(|edit| lines_on(side, edit).end < first);
        self.edits[first_candidate..]
            .iter()
            .map(|edit| lines_on(side, edit))
            .take_while(|lines| lines.start < last)
            .any(|lines| !lines.is_empty())
    }

    /// Returns the lines that the change removes, as sorted, one-based, half-open ranges.
    pub fn removed(&self) -> Vec<Range<u32>> {
        one_based(self.edits.iter().map(|edit| &edit.old))
    }

    /// Returns the hash of the new version after redaction.
    pub fn seal(&self) -> &SealedFile {
        self.seal.get_or_init(|| SealedFile::of(self.path(), self.new.shown().text().as_bytes()))
    }

    pub(crate) fn set_edits(&mut self, edits: Vec<Edit>) {
        self.added = one_based(edits.iter().map(|edit| &edit.new));
        self.edits = edits;
    }
}

/// Returns the zero-based lines that `edit` covers on `side`.
pub(crate) fn lines_on(side: Side, edit: &Edit) -> Range<u32> {
    match side {
        Side::Old => edit.old.clone(),
        Side::New => edit.new.clone(),
    }
}

/// Converts zero-based ranges to one-based ranges, and drops the empty ones.
fn one_based<'r>(ranges: impl Iterator<Item = &'r Range<u32>>) -> Vec<Range<u32>> {
    ranges.filter(|range| !range.is_empty()).map(|range| range.start + 1..range.end + 1).collect()
}

/// Sorts `files` by path, and sets `moved_to` on each deletion that is half of a rename.
pub(crate) fn sort_and_link_renames(files: &mut [FileChange]) {
    files.sort_by(|a, b| a.path().cmp(b.path()));
    let renames: Vec<(String, String)> =
        files.iter().filter_map(|file| Some((file.git.renamed_from.clone()?, file.path().to_owned()))).collect();
    for (from, to) in renames {
        if let Ok(index) = files.binary_search_by(|file| file.path().cmp(&from))
            && files[index].is_deleted()
        {
            files[index].moved_to = Some(to);
        }
    }
}

/// Returns the file at `path`. `files` must be sorted by path.
pub(crate) fn find<'f>(files: &'f [FileChange], path: &str) -> Option<&'f FileChange> {
    files.binary_search_by(|file| file.path().cmp(path)).ok().map(|index| &files[index])
}
