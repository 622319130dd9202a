//! Uncommitted work as a record keeps it, and the way back.

use std::sync::Arc;

use assize_core::replay::{Hunk, PatchedFile};
use assize_core::text::Lines;
use assize_git::{ChangedFile, Edit, Entry, GitError, Mode, ObjectId, Repository, diff_lines};

use super::{Fate, FileChange, MAX_TEXT_BYTES, Version};

const MODES: [(&str, Mode); 3] = [("file", Mode::File), ("executable", Mode::Executable), ("symlink", Mode::Symlink)];

impl FileChange {
    pub(crate) fn to_record(&self) -> PatchedFile {
        let mut hunks = Vec::new();
        if self.fate == Fate::Review {
            let (old, new) = (self.old.shown(), self.new.shown());
            let hunk = |Edit { old, new: lines }| Hunk {
                old: [old.start, old.end],
                text: new.span(lines.start + 1, lines.end).to_owned(),
            };
            hunks.extend(diff_lines(old.text(), new.text()).into_iter().map(hunk));
        }
        let mode = MODES.iter().find(|(_, mode)| self.git.new.as_ref().is_some_and(|entry| entry.mode == *mode));
        PatchedFile {
            path: self.path().to_owned(),
            renamed_from: self.git.renamed_from.clone(),
            has_old: self.git.old.is_some(),
            mode: mode.map(|(name, _)| (*name).to_owned()),
            skipped: self.fate.reason().map(str::to_owned),
            edits: self.edits.iter().map(|Edit { old, new }| [old.start, old.end, new.start, new.end]).collect(),
            hunks,
        }
    }

    fn from_record(record: &PatchedFile, repository: &Repository, base: ObjectId) -> Result<Self, GitError> {
        // A reason that is unknown here cannot count as reviewed.
        let known = |reason: &String| Fate::SKIPPING.into_iter().find(|fate| fate.reason() == Some(reason));
        let fate =
            record.skipped.as_ref().map_or(Fate::Review, |reason| known(reason).unwrap_or(Fate::Unreviewed("unknown")));
        let old =
            repository.entry(base, record.renamed_from.as_ref().unwrap_or(&record.path))?.filter(|_| record.has_old);
        let mode = MODES.iter().find(|(name, _)| record.mode.as_deref() == Some(name));
        // The new content is in no object. Where it is the old content, the old id lets the tools read it.
        let new = mode.map(|(_, mode)| Entry { id: old.as_ref().map_or(base, |entry| entry.id), mode: *mode });
        let old_text = match &old {
            Some(entry) if fate == Fate::Review => {
                Version::of_old(&record.path, repository.blob(entry.id, MAX_TEXT_BYTES))?
            }
            _ => Version::default(),
        };
        let (before, mut text, mut copied) = (old_text.shown(), String::new(), 0);
        for Hunk { old: [start, end], text: lines } in &record.hunks {
            text.extend([before.span(copied + 1, *start), lines]);
            copied = (*end).clamp(copied, before.count());
        }
        text.push_str(before.span(copied + 1, before.count()));
        let new_text = Version { raw: Lines::new(text.clone()), ..Version::of_redacted(Lines::new(text)) };

        let git = ChangedFile { path: record.path.clone(), renamed_from: record.renamed_from.clone(), old, new };
        let mut file = Self { git, fate, old: old_text, new: new_text, edits: Vec::new(), added: Vec::new() };
        // The record may have been edited, so its numbers are kept in order and inside the texts.
        let (mut floor, counts) = ([0, 0], [file.old.raw.count(), file.new.raw.count()]);
        let edits = record.edits.iter().map(|[a, b, c, d]| {
            let [old, new] = [(0, a, b), (1, c, d)].map(|(side, start, end)| {
                let start = (*start).clamp(floor[side], counts[side]);
                floor[side] = (*end).clamp(start, counts[side]);
                start..floor[side]
            });
            Edit { old, new }
        });
        file.set_edits(edits.collect());
        Ok(file)
    }
}

impl Version {
    /// An old version that was not text was compared as empty.
    fn of_old(path: &str, blob: Result<Vec<u8>, GitError>) -> Result<Self, GitError> {
        match blob {
            Ok(bytes) if !super::is_binary(path, &bytes) && !super::content::is_media(path, &bytes) => {
                Ok(Self::new(&bytes))
            }
            Ok(_) | Err(GitError::TooLarge { .. }) => Ok(Self::default()),
            Err(error) => Err(error),
        }
    }
}

/// The changed files of a record, rebuilt on the tree `base`.
pub(crate) fn rebuild(
    patch: &[PatchedFile],
    repository: &Repository,
    base: ObjectId,
) -> Result<Arc<[FileChange]>, GitError> {
    let mut files: Vec<FileChange> =
        patch.iter().map(|file| FileChange::from_record(file, repository, base)).collect::<Result<_, _>>()?;
    files.sort_by(|a, b| a.path().cmp(b.path()));
    Ok(files.into())
}
