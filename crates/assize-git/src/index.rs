//! Builds trees for staged and uncommitted work, in a temporary index and object folder.

use std::cell::LazyCell;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use assize_system::own_files::OwnFiles;
use assize_system::{Scratch, parallel};

use crate::command::{Call, Git, error_message, fields, split_once};
use crate::inner_work::InnerRepository;
use crate::reader::Reader;
use crate::repository::lock;
use crate::{GitError, ObjectId, Repository, listing, path};

/// A fake path that sorts last and exists on no disk. A list of staged or modified files without it was truncated.
const SENTINEL_PATH: &str = "\u{10ffff}\u{10ffff}assize-end";

/// A temporary index outside the repository. Git may write to it, and new objects go to a temporary folder too.
pub(crate) struct ScratchIndex<'a> {
    git: &'a Git,
    index: PathBuf,
    objects: PathBuf,
    real_objects: OsString,
    /// The tree whose `.gitattributes` apply. The base's attributes are used to undo a checkout's line endings and
    /// filters, because the change's own attributes could hide content.
    attributes: ObjectId,
}

impl ScratchIndex<'_> {
    pub fn call(&self, name: &'static str, arguments: &[&str]) -> Call {
        self.call_with(&[], name, arguments)
    }

    pub fn call_with(&self, settings: &[&str], name: &'static str, arguments: &[&str]) -> Call {
        self.git
            .call_with(&[&["core.looseCompression=0", "index.skipHash=true"], settings].concat(), name, arguments)
            .env("GIT_INDEX_FILE", &self.index)
            .env("GIT_OBJECT_DIRECTORY", &self.objects)
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &self.real_objects)
            .env("GIT_ATTR_SOURCE", self.attributes.to_string())
            .in_temp_folder()
    }

    pub fn write_tree(&self) -> Result<ObjectId, GitError> {
        // Without this flag, a partial clone would fetch every blob.
        let id = self.call("write-tree", &["--missing-ok"]).run(&[])?;
        ObjectId::from_hex(id.trim_ascii()).ok_or_else(|| GitError::garbled("write-tree"))
    }

    /// Runs `ls-files` and checks that its output is complete. The index must contain [`SENTINEL_PATH`].
    fn list(&self, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
        let listed = self.call("ls-files", &[&["-z", "-v"], arguments].concat()).output(&[])?;
        if !listing::is_complete(&listed) {
            return Err(GitError::failed("ls-files", error_message(&listed)));
        }
        let has_sentinel =
            listed.stdout.rsplit(|byte| *byte == 0).any(|record| record.ends_with(SENTINEL_PATH.as_bytes()));
        if listed.stdout.ends_with(b"\0") && has_sentinel {
            Ok(listed.stdout)
        } else {
            Err(GitError::garbled("ls-files"))
        }
    }

    fn update(&self, arguments: &[&str], input: &[u8]) -> Result<(), GitError> {
        if input.is_empty() { Ok(()) } else { self.call("update-index", arguments).run(input).map(drop) }
    }
}

/// The state of the work tree.
pub(crate) struct OnDisk {
    pub tree: ObjectId,
    /// See [`Change::inner_work`](crate::Change::inner_work).
    pub inner_work: Vec<String>,
}

impl Repository {
    /// Returns an empty temporary index. The `.gitattributes` of the tree `attributes` apply to it.
    pub(crate) fn scratch_index(&mut self, attributes: ObjectId) -> Result<ScratchIndex<'_>, GitError> {
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => self.start_scratch()?,
        };
        let folder = self.scratch.insert(scratch).path();
        let index = folder.join("index");
        let objects = folder.join("objects");
        if index.exists() {
            fs::remove_file(&index).map_err(GitError::file(&index))?;
        }
        Ok(ScratchIndex { git: &self.git, index, objects, real_objects: quoted(&self.objects), attributes })
    }

    /// Creates the temporary folder. Readers see its objects as an alternate, so that any object which they have to
    /// fetch is still stored in the repository.
    fn start_scratch(&mut self) -> Result<Scratch, GitError> {
        let scratch = Scratch::new().map_err(GitError::TempFolder)?;
        let objects = scratch.path().join("objects");
        assize_system::create_folders(objects.join("pack")).map_err(GitError::file(&objects))?;
        self.git.environment.push(("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(&objects).into()));
        *lock(&self.readers) = vec![Reader::start(&self.git)?];
        Ok(scratch)
    }

    /// Returns a temporary copy of the real index, and the root of the work tree.
    fn copy_of_index(&mut self, attributes: ObjectId) -> Result<(ScratchIndex<'_>, PathBuf), GitError> {
        let root = self.work_tree().ok_or(GitError::NoWorkTree)?.to_owned();
        let real = self.index.clone();
        let scratch_index = self.scratch_index(attributes)?;
        copy_index(&real, &scratch_index.index).map_err(GitError::file(real))?;
        Ok((scratch_index, root))
    }

    pub(crate) fn staged_tree(&mut self) -> Result<ObjectId, GitError> {
        let (scratch_index, _) = self.copy_of_index(self.empty_tree)?;
        scratch_index.write_tree().or_else(|error| {
            let unmerged = scratch_index.call("ls-files", &["-z", "--unmerged"]).run(&[])?;
            let first = fields(&unmerged, 0).find_map(|record| split_once(record, b'\t'));
            Err(first.map_or(error, |(_, name)| GitError::Conflict(path::escape(name))))
        })
    }

    /// Reads the work tree. A repository inside it that has work of its own gets an id that stands for that work.
    pub(crate) fn on_disk(&mut self, attributes: ObjectId) -> Result<OnDisk, GitError> {
        let (mut tree, inner) = self.tree_on_disk(attributes)?;
        let inner_work = self.find_inner_work(tree, &inner)?;
        if !inner_work.is_empty() {
            let pointers = inner_work.iter().map(|(path, id)| (format!("160000 {id}"), path));
            tree = self.tree_with(tree, pointers)?;
        }
        Ok(OnDisk { tree, inner_work: inner_work.into_iter().map(|(path, _)| path).collect() })
    }

    /// Builds the tree that committing the whole work tree would give, without the records that Assize wrote there.
    ///
    /// A file with a merge conflict is taken as it is on disk. The repositories inside the tree are returned too.
    pub(crate) fn tree_on_disk(&mut self, attributes: ObjectId) -> Result<(ObjectId, Vec<InnerRepository>), GitError> {
        let placeholder = self.empty_tree;
        let (scratch_index, root) = self.copy_of_index(attributes)?;
        scratch_index.update(&["-z", "--index-info"], format!("100644 {placeholder}\t{SENTINEL_PATH}\0").as_bytes())?;
        // The two listings run in parallel, because each checks every file and uses only one core.
        let argument_lists: [&[&str]; 2] = [&["--stage", "--others", "--exclude-standard"], &["--modified"]];
        let mut updates = Updates::default();
        let own_files = LazyCell::new(OwnFiles::load);
        for listed in parallel::map(&argument_lists, argument_lists.len(), |arguments| scratch_index.list(arguments)) {
            for record in fields(&listed?, 0) {
                let new_or_modified = record.strip_prefix(b"? ").or_else(|| record.strip_prefix(b"C "));
                if new_or_modified.is_some_and(|name| own_files.contains(&root.join(OsStr::from_bytes(name)))) {
                    continue;
                }
                updates.add_record(record, &root, placeholder).ok_or_else(|| GitError::garbled("ls-files"))?;
            }
        }
        scratch_index.update(&["-z", "--index-info"], &updates.entries)?;
        let paths = [updates.tracked, updates.untracked].concat();
        scratch_index.update(&["--add", "--remove", "--replace", "-z", "--stdin"], &paths)?;
        Ok((scratch_index.write_tree()?, updates.inner))
    }

    /// Builds a copy of `tree` from which `paths` are removed.
    pub(crate) fn tree_without(&mut self, tree: ObjectId, paths: &[String]) -> Result<ObjectId, GitError> {
        let absent = format!("0 {}", self.empty_tree);
        self.tree_with(tree, paths.iter().map(|path| (absent.clone(), path)))
    }

    /// Builds a copy of `tree` with `entries`. Each is `MODE ID` and a path.
    fn tree_with<'p>(
        &mut self,
        tree: ObjectId,
        entries: impl Iterator<Item = (String, &'p String)>,
    ) -> Result<ObjectId, GitError> {
        let scratch_index = self.scratch_index(self.empty_tree)?;
        scratch_index.call("read-tree", &[&tree.to_string()]).run(&[])?;
        let mut updates = Updates::default();
        for (mode_and_id, name) in entries {
            updates.set(mode_and_id.as_bytes(), path::path_on_disk(name).as_os_str().as_bytes());
        }
        scratch_index.update(&["-z", "--index-info"], &updates.entries)?;
        scratch_index.write_tree()
    }
}

/// Input for `git update-index`.
#[derive(Default)]
struct Updates {
    /// Entries to set directly, which clears their flags.
    entries: Vec<u8>,
    /// Paths to read from disk. They go before `untracked`, since an untracked file may replace one of them.
    tracked: Vec<u8>,
    untracked: Vec<u8>,
    /// The submodules and nested repositories that were met.
    inner: Vec<InnerRepository>,
}

impl Updates {
    /// Handles one record of `ls-files -v`. Returns `None` if the record is malformed.
    ///
    /// The record's tag is `?` for untracked, `H` for tracked, `C` for modified, `S` for skip-worktree and `M` for
    /// unmerged.
    fn add_record(&mut self, record: &[u8], root: &Path, placeholder: ObjectId) -> Option<()> {
        let (&[tag], rest) = split_once(record, b' ')? else { return None };
        if tag == b'?' {
            match rest.strip_suffix(b"/") {
                // A nested repository may have no commit to point at, but should still show in the change.
                Some(nested) => {
                    self.set(format!("160000 {placeholder}").as_bytes(), nested);
                    self.inner.push(InnerRepository { path: path::escape(nested), is_tracked: false });
                }
                None => self.untracked.extend(rest.iter().chain(&[0])),
            }
            return Some(());
        }
        if !tag.eq_ignore_ascii_case(&b'C') && rest.starts_with(b"160000 ") {
            self.inner.push(InnerRepository { path: path::escape(split_once(rest, b'\t')?.1), is_tracked: true });
        }
        // `H` needs no update. A `c` entry is also in the `--stage` listing, and is handled there.
        if matches!(tag, b'H' | b'c') {
            return Some(());
        }
        let (mode_and_id, name) = if tag == b'C' { (&[][..], rest) } else { split_once(rest, b'\t')? };
        let relative = Path::new(OsStr::from_bytes(name));
        let is_skip_worktree = tag.eq_ignore_ascii_case(&b'S');
        if is_skip_worktree && root.join(relative).symlink_metadata().is_err() {
            // The file is outside a sparse checkout, and was not deleted.
            return Some(());
        }
        let mut folders = relative.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        if folders.any(|folder| root.join(folder).is_symlink()) {
            // A symlink has replaced one of the file's folders, so the file is gone. Mode 0 removes its entry.
            self.set(format!("0 {placeholder}").as_bytes(), name);
            return Some(());
        }
        // A lower-case tag marks an entry that git assumes unchanged.
        if is_skip_worktree || tag.is_ascii_lowercase() {
            self.set(mode_and_id, name);
        }
        self.tracked.extend(name.iter().chain(&[0]));
        Some(())
    }

    fn set(&mut self, mode_and_id: &[u8], name: &[u8]) {
        self.entries.extend([mode_and_id, b"\t", name, b"\0"].concat());
    }
}

/// Copies the index with its timestamp, which git needs to notice a file that was edited just as it was staged.
fn copy_index(from: &Path, to: &Path) -> io::Result<()> {
    let mut real = match File::open(from) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    let mut copy = File::create(to)?;
    io::copy(&mut real, &mut copy)?;
    copy.set_modified(real.metadata()?.modified()?)
}

/// Quotes a path for use in git's colon-separated list of alternates.
fn quoted(path: &Path) -> OsString {
    let mut quoted = vec![b'"'];
    for &byte in path.as_os_str().as_bytes() {
        if matches!(byte, b'"' | b'\\') {
            quoted.push(b'\\');
        }
        quoted.push(byte);
    }
    quoted.push(b'"');
    OsString::from_vec(quoted)
}
