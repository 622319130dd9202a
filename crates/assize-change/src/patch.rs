//! Uncommitted work as a record keeps it, and the way back.

use std::sync::Arc;

use assize_config::{Replacement, Replacements};
use assize_core::coverage::Skip;
use assize_core::replay::{Hunk, PatchedFile};
use assize_core::text::decode;
use assize_git::{ChangedFile, Edit, Entry, GitError, Mode, ObjectId, Repository, diff_lines};

use crate::file::{self, FileChange, MAX_TEXT_BYTES, Treatment, Version};
use crate::paths::{PathRules, is_code, shown_path};
use crate::{content, read};

const MODES: [(&str, Mode); 3] = [("file", Mode::File), ("executable", Mode::Executable), ("symlink", Mode::Symlink)];

impl FileChange {
    pub(crate) fn to_record(&self) -> PatchedFile {
        let mut hunks = Vec::new();
        if self.treatment == Treatment::Review {
            let (old, new) = (self.old.shown(), self.new.shown());
            let hunk = |Edit { old, new: lines }| Hunk {
                old: [old.start, old.end],
                text: new.span(lines.start + 1, lines.end).to_owned(),
            };
            hunks.extend(diff_lines(old.text(), new.text()).into_iter().map(hunk));
        }
        let mode = MODES.iter().find(|(_, mode)| self.git.new.as_ref().is_some_and(|entry| entry.mode == *mode));
        PatchedFile {
            path: shown_path(self.path()),
            renamed_from: self.git.renamed_from.as_deref().map(shown_path),
            has_old: self.git.old.is_some(),
            mode: mode.map(|(name, _)| (*name).to_owned()),
            skipped: self.treatment.reason().map(|reason| reason.to_string()),
            edits: self.edits.iter().map(|Edit { old, new }| [old.start, old.end, new.start, new.end]).collect(),
            hunks,
        }
    }
}

/// The changed files of a record, treated as the record says.
pub struct Rebuilt(Vec<FileChange>);

/// Rebuilds them on the tree `base`.
pub fn rebuild(patch: &[PatchedFile], repository: &Repository, base: ObjectId) -> Result<Rebuilt, GitError> {
    patch.iter().map(|file| rebuild_file(file, repository, base)).collect::<Result<_, _>>().map(Rebuilt)
}

impl Rebuilt {
    pub(crate) fn changed(&self) -> Vec<ChangedFile> {
        self.0.iter().map(|file| file.git.clone()).collect()
    }

    /// What the work does to each path, where the record shows it.
    pub fn replacements(&self) -> Replacements {
        let mut replacements = Replacement::by(&self.changed());
        for file in self.0.iter().filter(|file| file.git.new.is_some() && !file.treatment.is_unchanged()) {
            match file.treatment {
                Treatment::Review => {
                    replacements.insert(file.path().to_owned(), Replacement::Text(file.new.raw.text().into()))
                }
                _ => replacements.remove(file.path()),
            };
        }
        replacements
    }

    /// The files, with each treatment that `rules` could not have given marked as unchecked.
    pub(crate) fn under(
        mut self,
        rules: &PathRules,
        is_plain_rename: impl Fn(&str, &str) -> bool,
    ) -> Arc<[FileChange]> {
        for file in &mut self.0 {
            file.may_be_sampled = rules.may_spare(file.path());
            let (path, is_deleted) = (file.path(), file.git.new.is_none());
            let is_possible = match file.treatment {
                Treatment::Impossible(_) => true,
                Treatment::Ignore(Skip::Media) => content::has_media_name(path),
                Treatment::Ignore(Skip::Excepted) => rules.accepted_at(path).next().is_some(),
                Treatment::Ignore(Skip::DeletedBinary) => is_deleted,
                Treatment::Ignore(Skip::DeletedData) => is_deleted && !is_code(path),
                Treatment::Ignore(Skip::Rename) if file.git.old.is_none() => {
                    file.git.renamed_from.is_some() && !is_code(path)
                }
                Treatment::Ignore(Skip::Rename) if !is_plain_rename(file.old_path(), path) => false,
                // An earlier release knew fewer files as secret. Neither of these passes a file unread.
                Treatment::Review | Treatment::ScanOnly(Skip::SecretCode) if rules.class(path).is_secret() => true,
                // Nor did it know any as generated.
                Treatment::Review if rules.generated.contains(path) => true,
                // The record has no content to show that a secret file only moved.
                Treatment::ScanOnly(Skip::SecretFile) if file.git.renamed_from.is_some() => {
                    rules.class(path).is_secret()
                }
                treatment => treatment == read::by_name(&file.git, rules),
            };
            if !is_possible {
                file.treatment = Treatment::Impossible(Skip::Unchecked);
            }
        }
        file::in_order(self.0)
    }
}

fn rebuild_file(record: &PatchedFile, repository: &Repository, base: ObjectId) -> Result<FileChange, GitError> {
    let treatment = match &record.skipped {
        Some(reason) => Treatment::of(reason.parse().unwrap_or(Skip::Unchecked)),
        None => Treatment::Review,
    };
    let old = repository.entry(base, record.renamed_from.as_ref().unwrap_or(&record.path))?.filter(|_| record.has_old);
    // New content is in no object, so any other id stands for it. The old id lets the tools read unchanged content.
    let id = old.as_ref().filter(|_| treatment.is_unchanged()).map_or(base, |entry| entry.id);
    let mode = MODES.iter().find(|(name, _)| record.mode.as_deref() == Some(name));
    let new = mode.map(|(_, mode)| Entry { id, mode: *mode });
    let git = ChangedFile { path: record.path.clone(), renamed_from: record.renamed_from.clone(), old, new };
    let mut file = FileChange::new(git, treatment);
    if treatment == Treatment::Review {
        file.old = file
            .git
            .old
            .as_ref()
            .map(|entry| old_version(&record.path, entry, repository))
            .transpose()?
            .unwrap_or_default();
        file.new = Version::new(&record.path, apply(&record.hunks, &file.old));
    }
    file.set_edits(edits(record, &file));
    Ok(file)
}

/// An old version that was not text was compared as empty.
fn old_version(path: &str, entry: &Entry, repository: &Repository) -> Result<Version, GitError> {
    let is_text = |bytes: &[u8]| {
        !(content::is_binary(path, bytes) || content::is_media(path, bytes) || content::is_lfs_pointer(bytes))
    };
    match repository.blob(entry.id, MAX_TEXT_BYTES) {
        Ok(bytes) if is_text(&bytes) => Ok(Version::new(path, decode(&bytes).into_owned())),
        Ok(_) | Err(GitError::TooLarge { .. }) => Ok(Version::default()),
        Err(error) => Err(error),
    }
}

fn apply(hunks: &[Hunk], old: &Version) -> String {
    let (before, mut text, mut copied) = (old.shown(), String::new(), 0);
    for Hunk { old: [start, end], text: lines } in hunks {
        text.extend([before.span(copied + 1, *start), lines]);
        copied = (*end).clamp(copied, before.count());
    }
    text + before.span(copied + 1, before.count())
}

/// The recorded edits, if they account for every difference between the texts. An edited record's may not.
fn edits(record: &PatchedFile, file: &FileChange) -> Vec<Edit> {
    let lines = |start: u32, end: u32| start.min(MAX_TEXT_BYTES as u32)..end.min(MAX_TEXT_BYTES as u32);
    let edits: Vec<Edit> =
        record.edits.iter().map(|&[a, b, c, d]| Edit { old: lines(a, b), new: lines(c, d) }).collect();
    if file.treatment != Treatment::Review {
        // Its text is not in the record, and its edits only count towards the size of the change.
        return edits;
    }
    let (old, new) = (file.old.shown(), file.new.shown());
    let end = Edit { old: old.count()..old.count(), new: new.count()..new.count() };
    let mut at = (0, 0);
    let fits = |edit: &Edit| {
        let is_in_order = at.0 <= edit.old.start
            && edit.old.start <= edit.old.end
            && at.1 <= edit.new.start
            && edit.new.start <= edit.new.end;
        let is_inside = edit.old.end <= old.count() && edit.new.end <= new.count();
        let fits = is_in_order && is_inside && old.span(at.0 + 1, edit.old.start) == new.span(at.1 + 1, edit.new.start);
        at = (edit.old.end, edit.new.end);
        fits
    };
    if edits.iter().chain([&end]).all(fits) { edits } else { diff_lines(old.text(), new.text()) }
}
