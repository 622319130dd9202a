//! Reading the changed files from git, and deciding what can be done with each.

use std::cell::LazyCell;

use assize_core::coverage::Skip;
use assize_core::finding::Side;
use assize_core::sha256_hex;
use assize_core::text::decode;
use assize_git::{ChangedFile, Edit, Entry, GitError, Mode, Repository, diff_lines};
use assize_host::files::link_target;
use assize_syntax::{FileType, is_test_path};

use crate::content;
use crate::file::{FileChange, MAX_TEXT_BYTES, Treatment, Version};
use crate::paths::{Class, PathRules, is_code, may_be_opaque};
use crate::renames::Changed;

/// The largest file that is looked at to see whether it is a picture, a font or a document.
pub const MAX_MEDIA_BYTES: u64 = 128 << 20;
/// The most that one change may hold, both versions together. A line costs memory however short it is.
const MAX_CHANGE_BYTES: usize = 512 << 20;
const MAX_CHANGE_LINES: usize = 10_000_000;
/// A deleted file above this size that is not code says nothing that its name does not.
const MAX_DELETED_DATA_BYTES: usize = 128 << 10;

/// What is left of the limits on one change.
struct Room {
    bytes: usize,
    lines: usize,
}

impl Room {
    fn take(&mut self, content: &[u8]) -> bool {
        let lines = memchr::memchr_iter(b'\n', content).count();
        let fits = content.len() as u64 <= MAX_TEXT_BYTES && content.len() <= self.bytes && lines <= self.lines;
        if fits {
            self.bytes -= content.len();
            self.lines -= lines;
        }
        fits
    }
}

pub(crate) fn files(
    repository: &Repository,
    changed: Vec<Changed>,
    rules: &PathRules,
) -> Result<Vec<FileChange>, GitError> {
    let unread = |Changed { git, is_only_moved }| {
        let git = without_submodules(git);
        let treatment = by_name(&git, rules);
        (FileChange::new(git, treatment), is_only_moved)
    };
    let mut files: Vec<(FileChange, bool)> = changed.into_iter().map(unread).collect();
    let mut room = Room { bytes: MAX_CHANGE_BYTES, lines: MAX_CHANGE_LINES };
    for side in [Side::New, Side::Old] {
        let due = files.iter_mut().filter(|(file, _)| file.treatment.is_scanned());
        let (ids, mut due): (Vec<_>, Vec<_>) = due.filter_map(|due| Some((entry(&due.0.git, side)?.id, due))).unzip();
        let mut failure = None;
        repository.for_each_blob(&ids, MAX_MEDIA_BYTES, |index, blob| {
            let (file, is_only_moved) = &mut *due[index];
            match blob {
                Ok(bytes) => take_in(file, side, Some(&bytes), rules, &mut room),
                Err(GitError::TooLarge { .. }) => take_in(file, side, None, rules, &mut room),
                Err(error) => failure = Some(error),
            }
            let is_opaque = matches!(file.treatment.reason(), Some(Skip::Binary | Skip::LfsPointer | Skip::Encoding));
            if *is_only_moved && is_opaque && !is_code(file.path()) {
                file.treatment = Treatment::Ignore(Skip::Rename);
            }
        })?;
        failure.map_or(Ok(()), Err)?;
    }
    for (file, _) in &mut files {
        file.set_edits(edits(file));
        file.may_be_sampled = rules.may_spare(file.path());
    }
    Ok(files.into_iter().map(|(file, _)| file).collect())
}

fn entry(git: &ChangedFile, side: Side) -> Option<&Entry> {
    if side == Side::New { git.new.as_ref() } else { git.old.as_ref() }
}

/// What replaces a submodule is new code, and what a submodule replaces is removed code.
fn without_submodules(mut git: ChangedFile) -> ChangedFile {
    git.old.take_if(|entry| entry.mode == Mode::Submodule);
    git.new.take_if(|entry| entry.mode == Mode::Submodule);
    git
}

/// Whether a link became a file, or a file a link.
fn is_retyped(git: &ChangedFile) -> bool {
    let is_link = |entry: &Entry| entry.mode == Mode::Symlink;
    git.old.as_ref().zip(git.new.as_ref()).is_some_and(|(old, new)| is_link(old) != is_link(new))
}

/// The treatment of a path, as far as its content has no say.
pub(crate) fn by_name(git: &ChangedFile, rules: &PathRules) -> Treatment {
    let reason = match (rules.class(&git.path), &git.old, &git.new) {
        (Class::Ignored, ..) => Skip::Ignore,
        (_, None, None) => Skip::Submodule,
        (_, Some(old), Some(new)) if old.id == new.id && !is_retyped(git) => {
            if git.renamed_from.is_some() {
                Skip::Rename
            } else {
                Skip::ModeChange
            }
        }
        (Class::Secret, ..) => Skip::SecretFile,
        (Class::SecretCode, ..) => Skip::SecretCode,
        (Class::Lockfile, ..) => Skip::Lockfile,
        (Class::ScanOnly, ..) => Skip::ScanOnly,
        (Class::Source, ..) => return Treatment::Review,
    };
    Treatment::of(reason)
}

/// Takes in one version, or none if it is too large to load. The new one comes first.
fn take_in(file: &mut FileChange, side: Side, bytes: Option<&[u8]>, rules: &PathRules, room: &mut Room) {
    let is_deleted = file.git.new.is_none();
    let disguise = bytes.filter(|_| side == Side::New).and_then(|bytes| disguise(file, bytes, rules));
    file.treatment = disguise.map_or(file.treatment, Treatment::of);
    let obstacle = obstacle(file, bytes, rules)
        .or_else(|| (!bytes.is_some_and(|bytes| room.take(bytes))).then_some(Skip::TooLarge));
    let version = |path: &str| Version::new(path, decode(bytes.unwrap_or_default()).into_owned());
    match (obstacle, side) {
        (None, Side::New) => file.new = version(file.path()),
        (None, Side::Old) => file.old = version(file.old_path()),
        (Some(Skip::Binary | Skip::LfsPointer), Side::New) if is_accepted(file, bytes.unwrap_or_default(), rules) => {
            file.treatment = Treatment::of(Skip::Excepted)
        }
        (Some(reason), _) if side == Side::New || is_deleted => file.treatment = Treatment::of(reason),
        // The model would not see what was removed.
        (Some(Skip::TooLarge), _) if is_code(file.path()) => file.treatment = Treatment::Impossible(Skip::TooLarge),
        // With no old text to compare, all of the new text counts as added.
        (Some(_), _) => {}
    }
}

fn is_accepted(file: &FileChange, bytes: &[u8], rules: &PathRules) -> bool {
    let hash = LazyCell::new(|| content::lfs_sha256(bytes).unwrap_or_else(|| sha256_hex(bytes)));
    rules.accepted_at(file.path()).any(|accepted| accepted.eq_ignore_ascii_case(&hash))
}

/// How the new version is code that its name would keep from being checked, if it is.
fn disguise(file: &FileChange, bytes: &[u8], rules: &PathRules) -> Option<Skip> {
    let path = file.path();
    match file.git.new.as_ref()?.mode {
        Mode::Executable if file.treatment.reason() == Some(Skip::SecretFile) => {
            (bytes.starts_with(b"#!") && !rules.is_declared_secret(path)).then_some(Skip::SecretCode)
        }
        Mode::Symlink => {
            let row = FileType::of_path(path).filter(|row| row.grammar().is_some())?;
            let target = link_target(path, bytes)?;
            let is_checked_alike = FileType::of_path(&target).is_some_and(|other| other.is_related_to(row))
                && (rules.class(&target) == rules.class(path) || rules.generated.contains(path))
                && (is_test_path(path) || !is_test_path(&target));
            (!is_checked_alike).then_some(Skip::LinkedCode)
        }
        _ => None,
    }
}

/// Why the content is not read as text, if it is not.
fn obstacle(file: &FileChange, bytes: Option<&[u8]>, rules: &PathRules) -> Option<Skip> {
    let (path, is_deleted) = (file.path(), file.git.new.is_none());
    let is_data = || is_deleted && !is_code(path) && !bytes.is_some_and(|bytes| bytes.starts_with(b"#!"));
    let Some(bytes) = bytes else { return Some(if is_data() { Skip::DeletedData } else { Skip::TooLarge }) };
    let may_be_media = !file.git.new.as_ref().is_some_and(|entry| entry.mode == Mode::Executable);
    let is_pointer = content::is_lfs_pointer(bytes);
    if may_be_media && (content::is_media(path, bytes) || is_pointer && content::has_media_name(path)) {
        Some(Skip::Media)
    } else if is_pointer {
        Some(if is_deleted && !is_code(path) { Skip::DeletedBinary } else { Skip::LfsPointer })
    } else if content::is_binary(path, bytes) {
        // A key store is binary and is scanned as it is. After a byte order mark, the scan would see only glyphs.
        let is_due = rules.is_declared_opaque(path) || may_be_opaque(path) && !content::is_program_or_archive(bytes);
        let is_scanned_as_is = file.treatment != Treatment::Review && is_due && !content::has_wide_mark(bytes);
        (!is_scanned_as_is).then_some(if is_deleted { Skip::DeletedBinary } else { Skip::Binary })
    } else if !is_deleted && content::has_unmarked_wide_text(bytes) {
        Some(Skip::Encoding)
    } else {
        (bytes.len() > MAX_DELETED_DATA_BYTES && is_data()).then_some(Skip::DeletedData)
    }
}

/// How the versions differ. Text that now runs as something else is all new, however little of it changed.
fn edits(file: &FileChange) -> Vec<Edit> {
    let (old, new) = (&file.old.raw, &file.new.raw);
    let run_as = |text| FileType::of_shebang(text).and_then(FileType::grammar);
    let own = FileType::of_path(file.path()).and_then(FileType::grammar);
    let is_run_anew = run_as(new.text()).is_some_and(|now| Some(now) != run_as(old.text()) && Some(now) != own);
    if old.count() > 0 && (is_retyped(&file.git) || is_run_anew) {
        return vec![Edit { old: 0..old.count(), new: 0..new.count() }];
    }
    diff_lines(old.text(), new.text())
}
