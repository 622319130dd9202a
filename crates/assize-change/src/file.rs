//! One changed path: its two versions, how they differ, and how it is treated.

use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, OnceLock};

use assize_core::RedactedLines;
use assize_core::coverage::Skip;
use assize_core::finding::Side;
use assize_core::pack::SealedFile;
use assize_core::text::Lines;
use assize_git::{ChangedFile, Edit};
use assize_secrets::{Numbering, Syntax, hide_reported, without_numbers};

use crate::diff::Diff;
use crate::quote::Squeezed;

/// The largest file that is reviewed or scanned.
pub const MAX_TEXT_BYTES: u64 = 32 << 20;

/// What is done with a changed path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Review,
    ScanOnly(Skip),
    /// It has nothing to check.
    Ignore(Skip),
    /// It has to be checked, and cannot be.
    Impossible(Skip),
}

impl Treatment {
    /// The treatment that goes with a reason in a record.
    pub(crate) fn of(reason: Skip) -> Self {
        match reason {
            Skip::Lockfile | Skip::SecretFile | Skip::SecretCode | Skip::ScanOnly => Self::ScanOnly(reason),
            Skip::Ignore | Skip::Media | Skip::Rename | Skip::ModeChange | Skip::Submodule => Self::Ignore(reason),
            Skip::DeletedBinary | Skip::DeletedData | Skip::Excepted => Self::Ignore(reason),
            _ => Self::Impossible(reason),
        }
    }

    /// Why the model does not read the file, if it does not.
    pub fn reason(self) -> Option<Skip> {
        match self {
            Self::Review => None,
            Self::ScanOnly(reason) | Self::Ignore(reason) | Self::Impossible(reason) => Some(reason),
        }
    }

    pub fn is_scanned(self) -> bool {
        matches!(self, Self::Review | Self::ScanOnly(_))
    }

    /// Whether the content is what it was, so that the tools may read it from the tree.
    pub fn is_unchanged(self) -> bool {
        matches!(self, Self::Ignore(Skip::Rename | Skip::ModeChange))
    }
}

/// One version of a file. What is derived from it is worked out once, however many batches ask.
#[derive(Default)]
pub struct Version {
    /// For scanners, fingerprints and anchors only.
    pub raw: Arc<Lines>,
    syntax: Syntax,
    pub(crate) numbering: Arc<Numbering>,
    shown: OnceLock<RedactedLines>,
    squeezed: OnceLock<Squeezed>,
    hidden_forms: OnceLock<Vec<Version>>,
    bare_with_secrets: OnceLock<Vec<String>>,
    bare: OnceLock<Vec<String>>,
}

impl Version {
    pub fn new(path: &str, text: String) -> Self {
        Self { syntax: Syntax::of_file(path, &text), raw: Arc::new(Lines::new(text)), ..Self::default() }
    }

    /// A version that has no raw text.
    pub fn of_redacted(lines: RedactedLines) -> Self {
        Self { shown: lines.into(), ..Self::default() }
    }

    pub fn shown(&self) -> &RedactedLines {
        self.shown.get_or_init(|| RedactedLines::of(&self.raw, self.syntax, &self.numbering))
    }

    pub(crate) fn hides_any_of(&self, first_line: u32, last_line: u32) -> bool {
        self.shown().span(first_line, last_line) != self.raw.span(first_line, last_line)
    }

    /// The redacted lines of the file at `path`, without their comments, white space and the numbers of secrets.
    pub fn code_only(&self, path: &str) -> &[String] {
        if std::ptr::eq(&**self.shown(), &*self.raw) {
            return self.bare_with_secrets(path);
        }
        self.bare.get_or_init(|| assize_syntax::bare_lines(path, &without_numbers(self.shown().text())))
    }

    /// As [`Self::code_only`], of the raw text. For finding code again: what is hidden differs from one review to the next.
    pub(crate) fn bare_with_secrets(&self, path: &str) -> &[String] {
        self.bare_with_secrets.get_or_init(|| assize_syntax::bare_lines(path, self.raw.text()))
    }

    /// The text as a record's excerpt has it, and as releases up to 0.1.2 remembered it. Empty if nothing is hidden.
    pub(crate) fn hidden_forms(&self, path: &str) -> &[Self] {
        self.hidden_forms.get_or_init(|| {
            let forms =
                [without_numbers(self.shown().text()).into_owned(), hide_reported(self.raw.text(), self.syntax)];
            forms.into_iter().filter(|text| text != self.raw.text()).map(|text| Self::new(path, text)).collect()
        })
    }

    /// The redacted text, ready for finding quotes.
    pub fn squeezed(&self) -> &Squeezed {
        self.squeezed.get_or_init(|| Squeezed::new(self.shown()))
    }
}

pub struct FileChange {
    pub git: ChangedFile,
    pub treatment: Treatment,
    /// The new name, if this is the deletion that is half of a rename.
    pub moved_to: Option<String>,
    pub old: Version,
    pub new: Version,
    pub edits: Vec<Edit>,
    /// The lines that the change adds: one-based, half-open and sorted.
    pub added: Vec<Range<u32>>,
    pub(crate) may_be_sampled: bool,
    pub(crate) diff: OnceLock<Diff>,
    seal: OnceLock<SealedFile>,
}

impl FileChange {
    /// A path whose versions have not been read yet.
    pub(crate) fn new(git: ChangedFile, treatment: Treatment) -> Self {
        let (old, new, edits, added, diff, seal) = Default::default();
        Self { git, treatment, moved_to: None, old, new, edits, added, may_be_sampled: false, diff, seal }
    }

    pub fn is_link(&self) -> bool {
        self.git.new.as_ref().is_some_and(|entry| entry.mode == assize_git::Mode::Symlink)
    }

    pub fn path(&self) -> &str {
        &self.git.path
    }

    /// The name that the old version has.
    pub fn old_path(&self) -> &str {
        self.git.renamed_from.as_deref().unwrap_or(self.path())
    }

    pub fn version(&self, side: Side) -> &Version {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    /// The new text, or the old one of a deleted file: what tells its language.
    pub fn latest_text(&self) -> &str {
        if self.git.new.is_some() { self.new.raw.text() } else { self.old.raw.text() }
    }

    /// The numbers of added and removed lines.
    pub fn size(&self) -> (usize, usize) {
        self.edits.iter().fold((0, 0), |(added, removed), edit| (added + edit.new.len(), removed + edit.old.len()))
    }

    /// Whether the change adds all of these lines.
    pub fn adds(&self, lines: RangeInclusive<u32>) -> bool {
        let next = self.added.get(self.added.partition_point(|range| range.end <= *lines.start()));
        next.is_some_and(|range| range.contains(lines.start()) && range.contains(lines.end()))
    }

    /// Whether the change adds, or on the old side removes, any of the lines from `first` to `last`.
    pub fn touches(&self, side: Side, first: u32, last: u32) -> bool {
        let range = |edit: &Edit| if side == Side::New { edit.new.clone() } else { edit.old.clone() };
        let later = &self.edits[self.edits.partition_point(|edit| range(edit).end < first)..];
        later.iter().map(range).take_while(|lines| lines.start < last).any(|lines| !lines.is_empty())
    }

    /// The lines that the change removes, in the form of [`Self::added`].
    pub fn removed(&self) -> Vec<Range<u32>> {
        one_based(self.edits.iter().map(|edit| &edit.old))
    }

    /// The hash of the new version, as a model may see it.
    pub fn seal(&self) -> &SealedFile {
        self.seal.get_or_init(|| SealedFile::of(self.path(), self.new.shown().text().as_bytes()))
    }

    pub(crate) fn set_edits(&mut self, edits: Vec<Edit>) {
        self.added = one_based(edits.iter().map(|edit| &edit.new));
        self.edits = edits;
    }
}

fn one_based<'r>(ranges: impl Iterator<Item = &'r Range<u32>>) -> Vec<Range<u32>> {
    ranges.filter(|range| !range.is_empty()).map(|range| range.start + 1..range.end + 1).collect()
}

/// Sorts the files by path, and tells each deletion that is half of a rename where its file went.
pub(crate) fn in_order(mut files: Vec<FileChange>) -> Arc<[FileChange]> {
    files.sort_by(|a, b| a.path().cmp(b.path()));
    let renames = files.iter().filter_map(|file| Some((file.git.renamed_from.clone()?, file.path().to_owned())));
    for (from, to) in renames.collect::<Vec<_>>() {
        if let Ok(index) = files.binary_search_by(|file| file.path().cmp(&from)) {
            files[index].moved_to = Some(to).filter(|_| files[index].git.new.is_none());
        }
    }
    files.into()
}

/// The changed file at `path`, among files that are sorted by path.
pub(crate) fn find<'f>(files: &'f [FileChange], path: &str) -> Option<&'f FileChange> {
    files.binary_search_by(|file| file.path().cmp(path)).ok().map(|index| &files[index])
}

impl FileChange {
    /// A new file that is in no repository. Tests build changes from these.
    pub fn added(path: &str, text: &str) -> Self {
        let git = ChangedFile { path: path.to_owned(), renamed_from: None, old: None, new: None };
        let mut file = Self { new: Version::new(path, text.to_owned()), ..Self::new(git, Treatment::Review) };
        file.set_edits(assize_git::diff_lines("", text));
        file
    }
}
