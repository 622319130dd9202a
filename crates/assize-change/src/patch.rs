//! Converts uncommitted work to the form that a record stores, and rebuilds the changed files from that form.

use std::ops::Range;
use std::sync::Arc;

use assize_config::{Replacement, Replacements};
use assize_core::coverage::Skip;
use assize_core::replay::{Hunk, PatchedFile};
use assize_core::text::{Lines, decode};
use assize_git::{ChangedFile, Edit, Entry, GitError, Mode, ObjectId, Repository, diff_lines};

use crate::file::{self, FileChange, MAX_TEXT_BYTES};
use crate::path_rules::{PathClass, PathRules};
use crate::paths::{is_code, redacted_path};
use crate::treatment::Treatment;
use crate::version::Version;
use crate::{content, notice, read};

/// The name that a record uses for each file mode.
const MODES: [(&str, Mode); 3] = [("file", Mode::File), ("executable", Mode::Executable), ("symlink", Mode::Symlink)];

impl FileChange {
    /// Converts the file to its stored form. Text is included only if the model may read it, and is redacted.
    pub(crate) fn to_record(&self) -> PatchedFile {
        let mode = MODES.iter().find(|(_, mode)| self.new_mode() == Some(*mode));
        PatchedFile {
            path: redacted_path(self.path()),
            renamed_from: self.git.renamed_from.as_deref().map(redacted_path),
            has_old: self.git.old.is_some(),
            mode: mode.map(|(name, _)| (*name).to_owned()),
            skipped: self.treatment.reason().map(|reason| reason.to_string()),
            edits: self.edits.iter().map(|Edit { old, new }| [old.start, old.end, new.start, new.end]).collect(),
            hunks: if self.treatment == Treatment::Review { self.redacted_hunks() } else { Vec::new() },
            submodule: self.submodule.clone(),
        }
    }

    /// Returns the hunks that turn the redacted old text into the redacted new text.
    fn redacted_hunks(&self) -> Vec<Hunk> {
        let new = self.new.shown();
        let to_hunk = |edit: Edit| Hunk {
            old: [edit.old.start, edit.old.end],
            text: new.span(edit.new.start + 1, edit.new.end).to_owned(),
        };
        diff_lines(self.old.shown().text(), new.text()).into_iter().map(to_hunk).collect()
    }
}

/// The changed files of a record. Each has the treatment that the record claims, which has not been checked yet.
pub struct Rebuilt(Vec<FileChange>);

/// Rebuilds the changed files by applying a record's `patch` to the tree `base`.
pub fn rebuild(patch: &[PatchedFile], repository: &Repository, base: ObjectId) -> Result<Rebuilt, GitError> {
    patch.iter().map(|file| rebuild_file(file, repository, base)).collect::<Result<_, _>>().map(Rebuilt)
}

impl Rebuilt {
    pub(crate) fn changed_files(&self) -> Vec<ChangedFile> {
        self.0.iter().map(|file| file.git.clone()).collect()
    }

    /// Returns the replacements that apply this work to its base. A file whose text the record lacks is left out.
    pub fn replacements(&self) -> Replacements {
        let mut replacements = Replacement::by(&self.changed_files());
        for file in self.0.iter().filter(|file| !file.is_deleted() && !file.treatment.is_unchanged()) {
            if file.treatment == Treatment::Review {
                replacements.insert(file.path().to_owned(), Replacement::Text(file.new.raw.text().into()));
            } else {
                replacements.remove(file.path());
            }
        }
        replacements
    }

    /// Returns the files sorted by path. A file whose claimed treatment `rules` could not have given is marked as
    /// unchecked, so that an edited record cannot skip it.
    pub(crate) fn into_checked_files(
        self,
        rules: &PathRules,
        is_plain_rename: impl Fn(&str, &str) -> bool,
    ) -> Arc<[FileChange]> {
        let Self(mut files) = self;
        for file in &mut files {
            file.may_be_sampled = rules.may_omit_bulk(file.path());
            if !is_treatment_plausible(file, rules, &is_plain_rename) {
                file.treatment = Treatment::Unreviewable(Skip::Unchecked);
            }
        }
        file::sort_and_link_renames(&mut files);
        notice::attach(&mut files);
        files.into()
    }
}

/// Whether a real review under `rules` could have given `file` its treatment, judging without the file's content.
fn is_treatment_plausible(file: &FileChange, rules: &PathRules, is_plain_rename: impl Fn(&str, &str) -> bool) -> bool {
    let path = file.path();
    let is_renamed = file.git.renamed_from.is_some();
    match file.treatment {
        Treatment::Unreviewable(_) => true,
        Treatment::Ignore(Skip::Media) => content::has_media_extension(path),
        Treatment::Ignore(Skip::Excepted) => rules.accepted_hashes(path).next().is_some(),
        Treatment::Ignore(Skip::DeletedBinary) => file.is_deleted(),
        Treatment::Ignore(Skip::DeletedData) => file.is_deleted() && !is_code(path),
        // This is the addition half of a split rename, for a binary file that only moved.
        Treatment::Ignore(Skip::Rename) if file.git.old.is_none() => is_renamed && !is_code(path),
        Treatment::Ignore(Skip::Rename) if !is_plain_rename(file.old_path(), path) => false,
        // Earlier releases treated fewer files as secret. Neither of these treatments lets a file pass unread.
        Treatment::Review | Treatment::ScanOnly(Skip::SecretCode) if rules.class(path).is_secret() => true,
        Treatment::Review if rules.class(path) == PathClass::Lockfile => true,
        // Earlier releases treated no file as generated.
        Treatment::Review if rules.generated.contains(path) => true,
        // The record has no content that could show whether a secret file was only moved.
        Treatment::ScanOnly(Skip::SecretFile) if is_renamed => rules.class(path).is_secret(),
        treatment => treatment == read::treatment_by_path(&file.git, rules),
    }
}

fn rebuild_file(record: &PatchedFile, repository: &Repository, base: ObjectId) -> Result<FileChange, GitError> {
    let treatment = match &record.skipped {
        Some(reason) => Treatment::for_reason(reason.parse().unwrap_or(Skip::Unchecked)),
        None => Treatment::Review,
    };
    let in_base = repository.entry(base, record.renamed_from.as_ref().unwrap_or(&record.path))?;
    let old = if record.has_old { in_base } else { None };
    let new_id = match &old {
        // With the old id, the model's tools can read unchanged content from git.
        Some(entry) if treatment.is_unchanged() => entry.id,
        // Git has no object for new content, so any id that differs from the old one will do.
        _ => base,
    };
    let mode = MODES.iter().find(|(name, _)| record.mode.as_deref() == Some(name));
    let new = mode.map(|(_, mode)| Entry { id: new_id, mode: *mode });
    let git = ChangedFile { path: record.path.clone(), renamed_from: record.renamed_from.clone(), old, new };

    let mut file = FileChange::new(git, treatment);
    file.submodule.clone_from(&record.submodule);
    let mut edits = recorded_edits(record);
    // For any other treatment the record has no text, and the edits only count towards the size of the change.
    if treatment == Treatment::Review {
        if let Some(entry) = &file.git.old {
            file.old = read_old_version(&record.path, entry, repository)?;
        }
        file.new = Version::new(&record.path, apply_hunks(&record.hunks, file.old.shown()));
        // Someone may have edited the record so that its edits hide a difference.
        if !cover_all_differences(&edits, file.old.shown(), file.new.shown()) {
            edits = diff_lines(file.old.shown().text(), file.new.shown().text());
        }
    }
    file.set_edits(edits);
    Ok(file)
}

/// Reads the old version from git. One that is not text is returned as empty, as it was in the original review.
fn read_old_version(path: &str, entry: &Entry, repository: &Repository) -> Result<Version, GitError> {
    let bytes = match repository.blob(entry.id, MAX_TEXT_BYTES) {
        Err(GitError::TooLarge { .. }) => return Ok(Version::default()),
        other => other?,
    };
    if content::is_binary(path, &bytes) || content::is_media(path, &bytes) || content::is_lfs_pointer(&bytes) {
        return Ok(Version::default());
    }
    Ok(Version::new(path, decode(&bytes).into_owned()))
}

fn apply_hunks(hunks: &[Hunk], old: &Lines) -> String {
    let mut text = String::new();
    let mut old_lines_done = 0;
    for hunk in hunks {
        let [start, end] = hunk.old;
        text.push_str(old.span(old_lines_done + 1, start));
        text.push_str(&hunk.text);
        old_lines_done = end.clamp(old_lines_done, old.count());
    }
    text + old.span(old_lines_done + 1, old.count())
}

/// Returns the edits that `record` lists, with line numbers capped at the most lines that a file can have.
fn recorded_edits(record: &PatchedFile) -> Vec<Edit> {
    const MAX_LINES: u32 = MAX_TEXT_BYTES as u32;
    let capped = |start: u32, end: u32| start.min(MAX_LINES)..end.min(MAX_LINES);
    let to_edit = |&[old_start, old_end, new_start, new_end]: &[u32; 4]| Edit {
        old: capped(old_start, old_end),
        new: capped(new_start, new_end),
    };
    record.edits.iter().map(to_edit).collect()
}

/// Whether `edits` are in order and in range, and `old` and `new` are identical everywhere outside them.
fn cover_all_differences(edits: &[Edit], old: &Lines, new: &Lines) -> bool {
    let is_valid = |lines: &Range<u32>, lines_done: u32, text: &Lines| {
        lines_done <= lines.start && lines.start <= lines.end && lines.end <= text.count()
    };
    // An empty edit at the end makes the loop compare the lines after the last real edit too.
    let at_end = Edit { old: old.count()..old.count(), new: new.count()..new.count() };
    let mut old_lines_done = 0;
    let mut new_lines_done = 0;
    for edit in edits.iter().chain([&at_end]) {
        if !is_valid(&edit.old, old_lines_done, old) || !is_valid(&edit.new, new_lines_done, new) {
            return false;
        }
        if old.span(old_lines_done + 1, edit.old.start) != new.span(new_lines_done + 1, edit.new.start) {
            return false;
        }
        old_lines_done = edit.old.end;
        new_lines_done = edit.new.end;
    }
    true
}
