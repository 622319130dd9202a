//! Learning a project's secret values before any of its text is shown, so that each is hidden wherever it stands.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assize_core::text::decode;
use assize_git::{GitError, Mode, path_in_git};
use assize_host::Host;
use assize_secrets::known::{self, Candidates, Program};
use assize_secrets::{Numbering, Syntax};
use assize_syntax::{Lexed, file_name, lex};
use assize_system::parallel;
use walkdir::WalkDir;

use crate::file::{self, FileChange, Treatment};
use crate::secret_names::may_hold_secrets;
use crate::{PathRules, Snapshot, Workspace};

const MAX_SECRET_FILE_BYTES: u64 = 8 << 20;
/// A folder that git does not track may be `secrets/`, or all of `node_modules/`. Only its top is looked at.
const UNTRACKED_DEPTH: usize = 3;
const UNTRACKED_ENTRIES: usize = 200;
/// Less text than this is searched sooner than a thread pays off.
const BYTES_PER_THREAD: usize = 64 << 10;
/// A script that a shell runs on entering its folder. It is reviewed as code, and it sets secrets.
const DIRENV_FILE: &str = ".envrc";

impl PathRules {
    fn holds_secrets(&self, path: &str) -> bool {
        self.secrecy(path).is_some() || file_name(path) == DIRENV_FILE || may_hold_secrets(path)
    }

    /// Adds the secrets of one file to `candidates`. Gives those that their look or their name gives away, in order.
    pub fn collect_secrets<'t>(&self, path: &str, text: &'t str, candidates: &mut Candidates) -> Vec<&'t str> {
        if file_name(path) == DIRENV_FILE {
            candidates.add_exports(text);
        } else if self.secrecy(path).is_some() && !super::paths::is_code(path) && !text.contains('\0') {
            candidates.add_secret_file(text);
        } else if may_hold_secrets(path) {
            candidates.add_random_words(text);
        }
        candidates.add_found_in(text, Syntax::of_file(path, text))
    }
}

impl Workspace {
    /// Hides `candidates` everywhere from now on, but for those that the project uses as a path or as code.
    pub fn remember_secrets(&self, candidates: Candidates) -> Result<(), GitError> {
        remember_in_change(candidates, &self.snapshot, &self.files)
    }

    pub(crate) fn knowing_secret_files(self) -> Result<Self, GitError> {
        self.remember_secrets(in_secret_files(&self.snapshot)?)?;
        Ok(self)
    }
}

/// The workspace of `files`, once their secrets are known and numbered.
pub(crate) fn open_workspace(
    mut snapshot: Snapshot,
    mut files: Vec<FileChange>,
    mut candidates: Candidates,
) -> Result<Workspace, GitError> {
    files.sort_by(|a, b| a.path().cmp(b.path()));
    let versions = files.iter().flat_map(|file| {
        let is_shown = file.treatment == Treatment::Review;
        [(file.old_path(), &file.old), (file.path(), &file.new)].map(|(path, version)| Text {
            path,
            text: version.raw.text(),
            is_shown,
        })
    });
    let texts: Vec<Text<'_>> = versions.filter(|version| !version.text.is_empty()).collect();
    let mut numbering = collect(&texts, &snapshot.rules, &mut candidates);
    remember_in_change(candidates, &snapshot, &files)?;
    number_known(&texts, &mut numbering);

    snapshot.numbering = Arc::new(numbering);
    for file in &mut files {
        file.old.numbering = Arc::clone(&snapshot.numbering);
        file.new.numbering = Arc::clone(&snapshot.numbering);
    }
    Ok(Workspace { snapshot: Arc::new(snapshot), files: file::in_order(files) })
}

/// A file's text, with its secrets.
pub struct Text<'t> {
    pub path: &'t str,
    pub text: &'t str,
    /// Whether a model may read it.
    pub is_shown: bool,
}

/// Learns the secrets of `texts` and of the secret files in the project at `root`, and numbers those in `texts`.
pub fn learn_on_disk(host: &Host, root: &Path, rules: &PathRules, texts: &[Text<'_>]) -> Result<Numbering, GitError> {
    let paths = assize_git::tracked_and_untracked(root, host.deadline)?;
    let mut candidates = read_from_disk(root, &paths, rules);
    let mut numbering = collect(texts, rules, &mut candidates);
    let named_texts: Vec<_> = texts.iter().map(|file| (file.path, file.text)).collect();
    remember(candidates, paths.iter().map(String::as_str), &named_texts);
    number_known(texts, &mut numbering);
    Ok(numbering)
}

/// The values in the secret files of the reviewed tree, and in those on disk, which git mostly ignores.
pub(crate) fn in_secret_files(snapshot: &Snapshot) -> Result<Candidates, GitError> {
    let on_disk = || match snapshot.repository.work_tree() {
        Some(root) => Ok(read_from_disk(root, &snapshot.repository.tracked_and_untracked()?, &snapshot.rules)),
        None => Ok(Candidates::default()),
    };
    let (in_tree, on_disk) = parallel::both(|| read_from_tree(snapshot), on_disk);
    let (in_tree, mut candidates) = (in_tree?, on_disk?);
    // A file that is in the tree may have come with the change.
    candidates.doubt(&in_tree);
    candidates.append(in_tree);
    Ok(candidates)
}

fn read_from_tree(snapshot: &Snapshot) -> Result<Candidates, GitError> {
    let is_regular = |mode| matches!(mode, Mode::File | Mode::Executable);
    let listed = snapshot.listing()?.iter();
    let files: Vec<_> =
        listed.filter(|file| is_regular(file.entry.mode) && snapshot.rules.holds_secrets(&file.path)).collect();
    let mut candidates = Candidates::default();
    if !files.is_empty() {
        let ids: Vec<_> = files.iter().map(|file| file.entry.id).collect();
        snapshot.repository.for_each_blob(&ids, MAX_SECRET_FILE_BYTES, |index, blob| {
            if let Ok(bytes) = blob {
                snapshot.rules.collect_secrets(&files[index].path, &decode(&bytes), &mut candidates);
            }
        })?;
    }
    Ok(candidates)
}

/// `paths` count from `root`, and a folder among them ends in a slash.
fn read_from_disk(root: &Path, paths: &[String], rules: &PathRules) -> Candidates {
    let mut places: Vec<PathBuf> = Vec::new();
    for path in paths {
        if path.ends_with('/') {
            let top = WalkDir::new(root.join(assize_git::path_on_disk(path))).max_depth(UNTRACKED_DEPTH);
            places.extend(top.into_iter().take(UNTRACKED_ENTRIES).flatten().map(walkdir::DirEntry::into_path));
        } else if rules.holds_secrets(path) {
            places.push(root.join(assize_git::path_on_disk(path)));
        }
    }
    let mut candidates = Candidates::default();
    for place in places {
        let path = path_in_git(place.strip_prefix(root).unwrap_or(&place));
        // A file that we may not read can be shown neither by us nor by a program that we start.
        if rules.holds_secrets(&path)
            && place.is_file()
            && let Ok(bytes) = assize_system::read_at_most(&place, MAX_SECRET_FILE_BYTES)
        {
            let text = decode(&bytes);
            for named in rules.collect_secrets(&path, &text, &mut candidates) {
                candidates.vouch_for(named);
            }
        }
    }
    candidates
}

/// Adds the secrets of `texts` to `candidates`, and numbers those that a model would meet.
fn collect(texts: &[Text<'_>], rules: &PathRules, candidates: &mut Candidates) -> Numbering {
    let bytes: usize = texts.iter().map(|file| file.text.len()).sum();
    let found = parallel::map(texts, threads_for(bytes), |file| {
        let mut own = Candidates::default();
        (rules.collect_secrets(file.path, file.text, &mut own), own)
    });
    let mut numbering = Numbering::default();
    for (file, (values, own)) in texts.iter().zip(found) {
        candidates.append(own);
        if file.is_shown {
            values.into_iter().for_each(|value| numbering.add(value));
        }
    }
    numbering
}

fn number_known(texts: &[Text<'_>], numbering: &mut Numbering) {
    for file in texts.iter().filter(|file| file.is_shown) {
        numbering.add_known_in(file.text);
    }
}

fn remember_in_change(candidates: Candidates, snapshot: &Snapshot, files: &[FileChange]) -> Result<(), GitError> {
    let paths = snapshot.listing()?.iter().map(|file| file.path.as_str()).chain(files.iter().map(FileChange::old_path));
    let reviewed = files.iter().filter(|file| file.treatment == Treatment::Review);
    let texts = reviewed.flat_map(|file| [(file.old_path(), file.old.raw.text()), (file.path(), file.new.raw.text())]);
    remember(candidates, paths, &texts.collect::<Vec<_>>());
    Ok(())
}

/// `texts` each have a path and a text.
fn remember<'t>(mut candidates: Candidates, paths: impl Iterator<Item = &'t str>, texts: &[(&str, &str)]) {
    candidates.drop_names_of(paths);
    if let Some(suspects) = candidates.suspects() {
        let threads = threads_for(texts.iter().map(|(_, text)| text.len()).sum());
        let code = parallel::map(texts, threads, |(path, text)| suspects.code_in(path, text, || programs(path, text)));
        code.iter().flatten().for_each(|value| candidates.drop_as_code(value));
    }
    known::remember(candidates);
}

fn programs(path: &str, text: &str) -> Vec<Program> {
    let program = |Lexed { text, strings_and_comments, is_exact }| Program {
        text: text.into_owned(),
        strings_and_comments,
        is_exact,
    };
    lex(path, text).into_iter().map(program).collect()
}

fn threads_for(bytes: usize) -> usize {
    (bytes / BYTES_PER_THREAD).min(parallel::cores())
}
