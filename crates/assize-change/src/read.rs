//! Reads the changed files from git, and decides how each one can be checked.

use std::cell::LazyCell;

use assize_core::coverage::Skip;
use assize_core::finding::Side;
use assize_core::replay::SubmoduleCommits;
use assize_core::sha256_hex;
use assize_core::text::decode;
use assize_git::{ChangedFile, Edit, Entry, GitError, Mode, Repository, diff_lines};
use assize_host::files::link_target;
use assize_secrets::is_key_store;
use assize_syntax::{FileType, is_test_path};

use crate::file::{FileChange, MAX_TEXT_BYTES};
use crate::path_rules::{PathClass, PathRules};
use crate::paths::is_code;
use crate::renames::ChangedPath;
use crate::secret_names::is_secret;
use crate::treatment::Treatment;
use crate::version::Version;
use crate::{content, lockfiles};

/// The size limit for a file that is loaded to see whether it is a picture, a font or a document.
pub const MAX_MEDIA_BYTES: u64 = 128 << 20;
/// The limit on the text of one change, counting both versions of each file.
const MAX_CHANGE_BYTES: usize = 512 << 20;
/// Lines are limited too, because each line costs memory however short it is.
const MAX_CHANGE_LINES: usize = 10_000_000;
/// A larger deleted file that is not code is skipped, because its content tells a reviewer no more than its name.
const MAX_DELETED_DATA_BYTES: usize = 128 << 10;

/// How much more text may be loaded for this change.
struct TextBudget {
    bytes: usize,
    lines: usize,
}

impl TextBudget {
    /// Subtracts `content` from the budget if it fits, and returns whether it did.
    fn try_spend(&mut self, content: &[u8]) -> bool {
        let lines = memchr::memchr_iter(b'\n', content).count();
        let fits = content.len() as u64 <= MAX_TEXT_BYTES && content.len() <= self.bytes && lines <= self.lines;
        if fits {
            self.bytes -= content.len();
            self.lines -= lines;
        }
        fits
    }
}

/// A changed file whose versions are being loaded.
struct PendingFile {
    file: FileChange,
    /// See [`ChangedPath::is_only_moved`].
    is_only_moved: bool,
}

/// Loads both versions of each file that is reviewed or scanned, and computes its edits.
pub(crate) fn read_files(
    repository: &Repository,
    changed: Vec<ChangedPath>,
    rules: &PathRules,
) -> Result<Vec<FileChange>, GitError> {
    let mut pending = Vec::with_capacity(changed.len());
    for ChangedPath { git, is_only_moved } in changed {
        let submodule = submodule_commits(&git);
        let git = without_submodules(git);
        let treatment = treatment_by_path(&git, rules);
        let mut file = FileChange::new(git, treatment);
        file.submodule = submodule;
        pending.push(PendingFile { file, is_only_moved });
    }
    let mut budget = TextBudget { bytes: MAX_CHANGE_BYTES, lines: MAX_CHANGE_LINES };
    // The new side comes first, because it decides whether the old side is needed at all.
    for side in [Side::New, Side::Old] {
        load_side(repository, &mut pending, side, rules, &mut budget)?;
    }
    let mut files: Vec<FileChange> = pending.into_iter().map(|pending| pending.file).collect();
    for file in &mut files {
        file.set_edits(compute_edits(file));
        file.may_be_sampled = rules.may_omit_bulk(file.path());
        if lockfiles::needs_review(file, rules) {
            file.treatment = Treatment::Review;
        }
    }
    Ok(files)
}

/// Loads the version on `side` of each file that is still to be scanned.
fn load_side(
    repository: &Repository,
    pending: &mut [PendingFile],
    side: Side,
    rules: &PathRules,
    budget: &mut TextBudget,
) -> Result<(), GitError> {
    let (ids, mut to_load): (Vec<_>, Vec<_>) = pending
        .iter_mut()
        .filter(|pending| pending.file.treatment.is_scanned())
        .filter_map(|pending| Some((entry_on(side, &pending.file.git)?.id, pending)))
        .unzip();
    let mut outcome = Ok(());
    repository.for_each_blob(&ids, MAX_MEDIA_BYTES, |index, blob| {
        let PendingFile { file, is_only_moved } = &mut *to_load[index];
        match blob {
            Ok(bytes) => {
                if side == Side::New && !*is_only_moved {
                    file.key_store_sha256 = unaccepted_key_store(file, &bytes, rules);
                }
                set_version(file, side, Some(&bytes), rules, budget);
            }
            Err(GitError::TooLarge { .. }) => set_version(file, side, None, rules, budget),
            Err(error) => outcome = Err(error),
        }
        let is_unreadable = matches!(file.treatment.reason(), Some(Skip::Binary | Skip::LfsPointer | Skip::Encoding));
        if *is_only_moved && is_unreadable && !is_code(file.path()) {
            file.treatment = Treatment::Ignore(Skip::Rename);
        }
    })?;
    outcome
}

fn entry_on(side: Side, git: &ChangedFile) -> Option<&Entry> {
    match side {
        Side::Old => git.old.as_ref(),
        Side::New => git.new.as_ref(),
    }
}

fn submodule_commits(git: &ChangedFile) -> Option<SubmoduleCommits> {
    let commit =
        |side| entry_on(side, git).filter(|entry| entry.mode == Mode::Submodule).map(|entry| entry.id.to_string());
    let commits = SubmoduleCommits { old: commit(Side::Old), new: commit(Side::New) };
    (commits.old.is_some() || commits.new.is_some()).then_some(commits)
}

/// Treats a submodule as no file at all, so that a file that replaces one is added, and a file that it replaces is
/// deleted.
fn without_submodules(mut git: ChangedFile) -> ChangedFile {
    git.old.take_if(|entry| entry.mode == Mode::Submodule);
    git.new.take_if(|entry| entry.mode == Mode::Submodule);
    git
}

/// Whether a symbolic link became a regular file, or a regular file became a link.
fn has_type_changed(git: &ChangedFile) -> bool {
    let (Some(old), Some(new)) = (&git.old, &git.new) else { return false };
    (old.mode == Mode::Symlink) != (new.mode == Mode::Symlink)
}

/// Decides a file's treatment from its path and its git entries, without reading its content.
pub(crate) fn treatment_by_path(git: &ChangedFile, rules: &PathRules) -> Treatment {
    let reason = match (rules.class(&git.path), &git.old, &git.new) {
        (PathClass::Ignored, ..) => Skip::Ignore,
        (_, None, None) => Skip::Submodule,
        (_, Some(old), Some(new)) if old.id == new.id && !has_type_changed(git) => {
            if git.renamed_from.is_some() {
                Skip::Rename
            } else {
                Skip::ModeChange
            }
        }
        (PathClass::Secret, ..) => Skip::SecretFile,
        (PathClass::SecretCode, ..) => Skip::SecretCode,
        (PathClass::Lockfile, ..) => Skip::Lockfile,
        (PathClass::ScanOnly, ..) => Skip::ScanOnly,
        (PathClass::Source, ..) => return Treatment::Review,
    };
    Treatment::for_reason(reason)
}

/// Stores `bytes` as the text of one side, or changes the file's treatment if they cannot be read as text.
///
/// `bytes` is `None` if the content was too large to load.
fn set_version(file: &mut FileChange, side: Side, bytes: Option<&[u8]>, rules: &PathRules, budget: &mut TextBudget) {
    if side == Side::New
        && let Some(bytes) = bytes
        && let Some(reason) = disguised_code(file, bytes, rules)
    {
        file.treatment = Treatment::for_reason(reason);
    }
    let content = bytes.unwrap_or_default();
    let mut reason = reason_not_text(file, bytes, rules);
    if reason.is_none() && !budget.try_spend(content) {
        reason = Some(Skip::TooLarge);
    }
    let Some(reason) = reason else {
        let text = decode(content).into_owned();
        match side {
            Side::New => file.new = Version::new(file.path(), text),
            Side::Old => file.old = Version::new(file.old_path(), text),
        }
        return;
    };
    if side == Side::New && matches!(reason, Skip::Binary | Skip::LfsPointer) && has_exception(file, content, rules) {
        file.treatment = Treatment::for_reason(Skip::Excepted);
    } else if side == Side::New || file.is_deleted() {
        file.treatment = Treatment::for_reason(reason);
    } else if reason == Skip::TooLarge && is_code(file.path()) {
        // The model would not see which code was removed.
        file.treatment = Treatment::Unreviewable(Skip::TooLarge);
    }
    // In any other case the old text stays empty, so all of the new text counts as added.
}

/// Whether an exception accepts this binary content by its hash.
fn has_exception(file: &FileChange, bytes: &[u8], rules: &PathRules) -> bool {
    let hash = LazyCell::new(|| content::lfs_sha256(bytes).unwrap_or_else(|| sha256_hex(bytes)));
    rules.accepted_hashes(file.path()).any(|accepted| accepted.eq_ignore_ascii_case(&hash))
}

/// Returns the hash of `bytes` if they are a binary key or key store that no exception accepts.
fn unaccepted_key_store(file: &FileChange, bytes: &[u8], rules: &PathRules) -> Option<String> {
    (is_key_store(file.path(), bytes) && !has_exception(file, bytes, rules)).then(|| sha256_hex(bytes))
}

/// Detects a new version that is code, but whose name would let it escape the checks that such code gets.
fn disguised_code(file: &FileChange, bytes: &[u8], rules: &PathRules) -> Option<Skip> {
    let path = file.path();
    match file.new_mode()? {
        Mode::Executable if file.treatment.reason() == Some(Skip::SecretFile) => {
            (bytes.starts_with(b"#!") && !rules.is_declared_secret(path)).then_some(Skip::SecretCode)
        }
        Mode::Symlink => {
            let file_type = FileType::of_path(path).filter(|file_type| file_type.grammar().is_some())?;
            let target = link_target(path, bytes)?;
            if is_target_checked_alike(path, file_type, &target, rules) { None } else { Some(Skip::LinkedCode) }
        }
        _ => None,
    }
}

/// Whether the file at `target` gets the same checks as code of `link_type` would get at the path `link`.
fn is_target_checked_alike(link: &str, link_type: &FileType, target: &str, rules: &PathRules) -> bool {
    if !FileType::of_path(target).is_some_and(|target_type| target_type.is_related_to(link_type)) {
        return false;
    }
    if rules.class(target) != rules.class(link) && !rules.generated.contains(link) {
        return false;
    }
    is_test_path(link) || !is_test_path(target)
}

/// Returns why the content is not read as text, or `None` if it is. `bytes` is `None` if it was too large to load.
fn reason_not_text(file: &FileChange, bytes: Option<&[u8]>, rules: &PathRules) -> Option<Skip> {
    let path = file.path();
    let is_deleted_non_code = || file.is_deleted() && !is_code(path);
    let Some(bytes) = bytes else {
        return Some(if is_deleted_non_code() { Skip::DeletedData } else { Skip::TooLarge });
    };
    let is_pointer = content::is_lfs_pointer(bytes);
    // Some file systems set the run bit on every file. It matters only if there may be something to run.
    let is_executable = file.new_mode() == Some(Mode::Executable);
    if is_pointer && content::has_media_extension(path) && !is_executable {
        return Some(Skip::Media);
    }
    if content::is_media(path, bytes) && !(is_executable && content::has_command(bytes)) {
        return Some(Skip::Media);
    }
    if is_pointer {
        return Some(if is_deleted_non_code() { Skip::DeletedBinary } else { Skip::LfsPointer });
    }
    // Bun's binary lockfile starts like a script.
    let is_binary_lockfile = assize_scan::is_lockfile(path) && bytes.contains(&0) && !content::has_utf16_bom(bytes);
    if is_binary_lockfile || content::is_binary(path, bytes) {
        if is_scanned_despite_binary(file, bytes, rules) {
            return None;
        }
        return Some(if file.is_deleted() { Skip::DeletedBinary } else { Skip::Binary });
    }
    if !file.is_deleted() && content::has_unmarked_wide_text(bytes) {
        return Some(Skip::Encoding);
    }
    let is_deleted_data = bytes.len() > MAX_DELETED_DATA_BYTES && is_deleted_non_code() && !bytes.starts_with(b"#!");
    is_deleted_data.then_some(Skip::DeletedData)
}

/// Whether a binary file is expected to be binary and is scanned as it is, as a key store is.
fn is_scanned_despite_binary(file: &FileChange, bytes: &[u8], rules: &PathRules) -> bool {
    // After a byte order mark the content is decoded as UTF-16, so the scanners would see meaningless characters.
    if file.treatment == Treatment::Review || content::has_utf16_bom(bytes) {
        return false;
    }
    if rules.is_declared_scan_only(file.path()) {
        return true;
    }
    is_secret(file.path()) && !content::is_program_or_archive(bytes)
}

/// Diffs the two versions. Text that now runs as something else counts as entirely new, however little of it changed.
fn compute_edits(file: &FileChange) -> Vec<Edit> {
    let old = &file.old.raw;
    let new = &file.new.raw;
    if old.count() > 0 && (has_type_changed(&file.git) || has_new_interpreter(file)) {
        return vec![Edit { old: 0..old.count(), new: 0..new.count() }];
    }
    diff_lines(old.text(), new.text())
}

/// Whether the new shebang names a language that neither the old shebang nor the file's name did.
fn has_new_interpreter(file: &FileChange) -> bool {
    let by_shebang = |version: &Version| FileType::of_shebang(version.raw.text()).and_then(FileType::grammar);
    let by_name = FileType::of_path(file.path()).and_then(FileType::grammar);
    let language = by_shebang(&file.new);
    language.is_some() && language != by_shebang(&file.old) && language != by_name
}
