//! Trees for staged and uncommitted work, built in a scratch index and object folder.

use std::cell::LazyCell;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use assize_system::own_files::OwnFiles;
use assize_system::{Scratch, parallel};

use crate::command::{Call, Git, complaint, fields, split_once};
use crate::reader::Reader;
use crate::repository::lock;
use crate::{GitError, ObjectId, Repository, listing, path};

/// An entry that sorts last and is on no disk, so it ends any whole list of staged or of modified files.
const LAST_ENTRY: &str = "\u{10ffff}\u{10ffff}assize-end";

/// An index that git may write, along with any new objects, outside the repository.
pub(crate) struct Draft<'a> {
    git: &'a Git,
    index: PathBuf,
    objects: PathBuf,
    real_objects: OsString,
    /// The tree whose `.gitattributes` count. A checkout's line endings and filters are undone by those of the base;
    /// the change's own could hide content.
    attributes: ObjectId,
}

impl Draft<'_> {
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
    }

    pub fn write_tree(&self) -> Result<ObjectId, GitError> {
        // Without the flag a partial clone would fetch every blob.
        let id = self.call("write-tree", &["--missing-ok"]).run(&[])?;
        ObjectId::from_hex(id.trim_ascii()).ok_or_else(|| GitError::garbled("write-tree"))
    }

    /// The output of `ls-files`, for an index that holds [`LAST_ENTRY`].
    fn list(&self, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
        let listed = self.call("ls-files", &[&["-z", "-v"], arguments].concat()).output(&[])?;
        if !listing::is_complete(&listed) {
            return Err(GitError::failed("ls-files", complaint(&listed)));
        }
        let has_the_end = listed.stdout.rsplit(|byte| *byte == 0).any(|record| record.ends_with(LAST_ENTRY.as_bytes()));
        if listed.stdout.ends_with(b"\0") && has_the_end {
            Ok(listed.stdout)
        } else {
            Err(GitError::garbled("ls-files"))
        }
    }

    fn update(&self, arguments: &[&str], input: &[u8]) -> Result<(), GitError> {
        if input.is_empty() { Ok(()) } else { self.call("update-index", arguments).run(input).map(drop) }
    }
}

impl Repository {
    /// An empty draft.
    pub(crate) fn draft(&mut self, attributes: ObjectId) -> Result<Draft<'_>, GitError> {
        let scratch = self.scratch.take().map_or_else(|| self.start_scratch(), Ok)?;
        let folder = self.scratch.insert(scratch).path();
        let (index, objects) = (folder.join("index"), folder.join("objects"));
        if index.exists() {
            fs::remove_file(&index).map_err(GitError::file(&index))?;
        }
        Ok(Draft { git: &self.git, index, objects, real_objects: quoted(&self.objects), attributes })
    }

    /// Readers see scratch objects as an alternate, so that what they must fetch still lands in the repository.
    fn start_scratch(&mut self) -> Result<Scratch, GitError> {
        let scratch = Scratch::new().map_err(GitError::file("the temporary folder (TMPDIR)"))?;
        let objects = scratch.path().join("objects");
        assize_system::create_folders(objects.join("pack")).map_err(GitError::file(&objects))?;
        self.git.environment.push(("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(&objects).into()));
        *lock(&self.readers) = vec![Reader::start(&self.git)?];
        Ok(scratch)
    }

    fn draft_from_index(&mut self, attributes: ObjectId) -> Result<(Draft<'_>, PathBuf), GitError> {
        let root = self.work_tree().ok_or(GitError::NoWorkTree)?.to_owned();
        let real = self.index.clone();
        let draft = self.draft(attributes)?;
        copy_index(&real, &draft.index).map_err(GitError::file(real))?;
        Ok((draft, root))
    }

    pub(crate) fn staged_tree(&mut self) -> Result<ObjectId, GitError> {
        let (draft, _) = self.draft_from_index(self.empty_tree)?;
        draft.write_tree().or_else(|error| {
            let unmerged = draft.call("ls-files", &["-z", "--unmerged"]).run(&[])?;
            let first = fields(&unmerged, 0).find_map(|record| split_once(record, b'\t'));
            Err(first.map_or(error, |(_, name)| GitError::Conflict(path::escape(name))))
        })
    }

    /// The work tree as it would be committed, without the records that Assize itself wrote there.
    ///
    /// A file in conflict counts as it stands on disk.
    pub(crate) fn tree_on_disk(&mut self, attributes: ObjectId) -> Result<ObjectId, GitError> {
        let placeholder = self.empty_tree;
        let (draft, root) = self.draft_from_index(attributes)?;
        draft.update(&["-z", "--index-info"], format!("100644 {placeholder}\t{LAST_ENTRY}\0").as_bytes())?;
        // Each looks at every file, and neither uses a second core.
        let questions: [&[&str]; 2] = [&["--stage", "--others", "--exclude-standard"], &["--modified"]];
        let mut updates = Updates::default();
        let own_files = LazyCell::new(OwnFiles::load);
        for listed in parallel::map(&questions, questions.len(), |arguments| draft.list(arguments)) {
            for record in fields(&listed?, 0) {
                let new_or_modified = record.strip_prefix(b"? ").or_else(|| record.strip_prefix(b"C "));
                if new_or_modified.is_some_and(|name| own_files.contains(&root.join(OsStr::from_bytes(name)))) {
                    continue;
                }
                updates.consider(record, &root, placeholder).ok_or_else(|| GitError::garbled("ls-files"))?;
            }
        }
        draft.update(&["-z", "--index-info"], &updates.entries)?;
        let paths = [updates.tracked, updates.untracked].concat();
        draft.update(&["--add", "--remove", "--replace", "-z", "--stdin"], &paths)?;
        draft.write_tree()
    }

    pub(crate) fn tree_without(&mut self, tree: ObjectId, paths: &[String]) -> Result<ObjectId, GitError> {
        let placeholder = self.empty_tree;
        let draft = self.draft(placeholder)?;
        draft.call("read-tree", &[&tree.to_string()]).run(&[])?;
        let mut updates = Updates::default();
        for name in paths {
            updates.set(format!("0 {placeholder}").as_bytes(), path::path_on_disk(name).as_os_str().as_bytes());
        }
        draft.update(&["-z", "--index-info"], &updates.entries)?;
        draft.write_tree()
    }
}

/// Input for `git update-index`.
#[derive(Default)]
struct Updates {
    /// Entries to set outright, which clears their flags.
    entries: Vec<u8>,
    /// Paths to read from disk. These go first, as one may have to make room for an untracked one.
    tracked: Vec<u8>,
    untracked: Vec<u8>,
}

impl Updates {
    fn consider(&mut self, record: &[u8], root: &Path, placeholder: ObjectId) -> Option<()> {
        let (&[tag], rest) = split_once(record, b' ')? else { return None };
        if tag == b'?' {
            match rest.strip_suffix(b"/") {
                // A nested repository may have no commit to point at, yet should show in the change.
                Some(nested) => self.set(format!("160000 {placeholder}").as_bytes(), nested),
                None => self.untracked.extend(rest.iter().chain(&[0])),
            }
            return Some(());
        }
        // A modified entry that git assumes unchanged is also in the other list, with its stage.
        if matches!(tag, b'H' | b'c') {
            return Some(());
        }
        let (about, name) = if tag == b'C' { (&[][..], rest) } else { split_once(rest, b'\t')? };
        let relative = Path::new(OsStr::from_bytes(name));
        let skipped = tag.eq_ignore_ascii_case(&b'S');
        if skipped && root.join(relative).symlink_metadata().is_err() {
            // Outside a sparse checkout, not deleted.
            return Some(());
        }
        let mut folders = relative.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        if folders.any(|folder| root.join(folder).is_symlink()) {
            self.set(format!("0 {placeholder}").as_bytes(), name);
            return Some(());
        }
        // A lower-case tag marks an entry that git assumes unchanged.
        if skipped || tag.is_ascii_lowercase() {
            self.set(about, name);
        }
        self.tracked.extend(name.iter().chain(&[0]));
        Some(())
    }

    fn set(&mut self, about: &[u8], name: &[u8]) {
        self.entries.extend([about, b"\t", name, b"\0"].concat());
    }
}

/// Keeps the time stamp: git needs it to spot a file that was edited in the instant it was staged.
fn copy_index(from: &Path, to: &Path) -> io::Result<()> {
    let mut real = match File::open(from) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    let mut copy = File::create(to)?;
    io::copy(&mut real, &mut copy)?;
    copy.set_modified(real.metadata()?.modified()?)
}

/// A path as one item of git's colon-separated list of alternates.
fn quoted(path: &Path) -> OsString {
    let escaped = path.as_os_str().as_bytes().iter().flat_map(|&byte| {
        let backslash = matches!(byte, b'"' | b'\\').then_some(b'\\');
        backslash.into_iter().chain([byte])
    });
    OsString::from_vec([b'"'].into_iter().chain(escaped).chain([b'"']).collect())
}
