//! Opens a repository, and reads single objects from it through a pool of `git cat-file` processes.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use assize_system::Scratch;

use crate::command::{Git, error_message, fields};
use crate::object::Listing;
use crate::reader::{Header, Reader};
use crate::{GitError, ObjectId};

const MAX_IDLE_READERS: usize = 4;
/// The size limit for one commit, tag or tree object.
const MAX_METADATA_BYTES: u64 = 256 << 20;

/// An open repository. It can be shared between threads.
pub struct Repository {
    pub(crate) git: Git,
    /// The object folder, usually `.git/objects`.
    pub(crate) objects: PathBuf,
    /// The index file. In a hook, git may name another one than `.git/index`.
    pub(crate) index: PathBuf,
    /// The file that lists the boundary commits of a shallow clone.
    pub(crate) shallow_file: PathBuf,
    pub(crate) empty_tree: ObjectId,
    /// A cache of parsed tree objects.
    pub(crate) listings: Mutex<HashMap<ObjectId, Arc<Listing>>>,
    /// The pool of idle readers.
    pub(crate) readers: Mutex<Vec<Reader>>,
    /// The temporary folder for the index and objects of uncommitted work.
    pub(crate) scratch: Option<Scratch>,
    work_tree: Option<PathBuf>,
    /// The temporary git directory of a repository that [`Self::around`] created.
    _home: Option<Scratch>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Repository {
    /// Opens the repository that git would use in `dir`. Every git process is killed at `deadline`.
    pub fn discover(dir: &Path, deadline: Option<Instant>) -> Result<Self, GitError> {
        let dir = if dir.as_os_str().is_empty() { Path::new(".") } else { dir };
        Self::open(Git::at(dir, deadline))
    }

    /// Creates an empty, temporary repository whose work tree is `folder`. Nothing is written to `folder`.
    pub fn temporary_for(folder: &Path, deadline: Option<Instant>) -> Result<Self, GitError> {
        let home = Scratch::new().map_err(GitError::TempFolder)?;
        let folder = folder.canonicalize().map_err(GitError::file(folder))?;
        let environment = vec![("GIT_DIR", home.path().to_owned()), ("GIT_WORK_TREE", folder.clone())];
        let git = Git { dir: folder, environment, deadline };
        git.call("init", &["--quiet", "--template="]).in_temp_folder().run(&[])?;
        Ok(Self { _home: Some(home), ..Self::open(git)? })
    }

    pub(crate) fn open(mut git: Git) -> Result<Self, GitError> {
        let dir = git.dir.clone();
        // The reader is started first, so that it starts up while `rev-parse` runs.
        let reader = Reader::start(&git)?;
        let arguments = "--path-format=absolute --git-dir --git-common-dir --git-path objects --git-path index \
                         --show-object-format --is-inside-work-tree --show-toplevel";
        let output = git.call("rev-parse", &arguments.split(' ').collect::<Vec<_>>()).output(&[])?;
        let lines: Vec<_> = fields(&output.stdout, b'\n').collect();
        let path = |bytes| PathBuf::from(OsStr::from_bytes(bytes));
        let not_a_repository = |cause| GitError::NotARepository { dir: dir.clone(), cause };
        let (git_dir, common, objects, index, format, work_tree) = match (output.status.code(), &lines[..]) {
            (Some(0), &[git_dir, common, objects, index, format, _, top]) => {
                (git_dir, common, objects, index, format, Some(path(top)))
            }
            // Without a work tree, git fails only on the last option, `--show-toplevel`.
            (Some(128), &[git_dir, common, objects, index, format, b"false"]) => {
                (git_dir, common, objects, index, format, None)
            }
            (Some(0), _) => {
                return Err(not_a_repository("git is older than 2.31, or the path holds a line break".to_owned()));
            }
            _ => return Err(not_a_repository(error_message(&output))),
        };

        // In a hook, git's variables may be relative to the original folder, so absolute paths replace them.
        git.dir = work_tree.clone().unwrap_or_else(|| path(git_dir));
        git.environment = vec![("GIT_DIR", path(git_dir)), ("GIT_OBJECT_DIRECTORY", path(objects))];
        if let Some(top) = &work_tree {
            git.environment.push(("GIT_WORK_TREE", top.clone()));
        }
        Ok(Self {
            git,
            objects: path(objects),
            index: path(index),
            shallow_file: path(common).join("shallow"),
            empty_tree: ObjectId::empty_tree(format)
                .ok_or_else(|| not_a_repository("its hash function is unknown".into()))?,
            listings: Mutex::default(),
            readers: Mutex::new(vec![reader]),
            scratch: None,
            work_tree,
            _home: None,
        })
    }

    /// Returns the root of the checkout, or `None` in a bare repository.
    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// Returns the folder that all work trees share, usually `.git`.
    pub fn git_folder(&self) -> &Path {
        self.shallow_file.parent().unwrap_or(&self.objects)
    }

    /// Returns `Name <email>` from git's settings, or just the name or the email if only one is set.
    pub fn user(&self) -> Option<String> {
        self.git.user()
    }

    /// Reads a commit, tag or tree, by any name that git understands.
    pub(crate) fn metadata(&self, name: &str) -> Result<Option<(Header, Vec<u8>)>, GitError> {
        if name.contains(['\n', '\r', '\0']) { Ok(None) } else { self.object(name, MAX_METADATA_BYTES) }
    }

    pub(crate) fn object(&self, name: &str, limit: u64) -> Result<Option<(Header, Vec<u8>)>, GitError> {
        self.with_reader(|reader| {
            reader.request(&format!("{name}\n"))?;
            match reader.header()? {
                None => Ok(None),
                Some(Header { size, .. }) if size > limit => Err(GitError::TooLarge { size, limit }),
                Some(header) => reader.content(&header).map(|content| Some((header, content))),
            }
        })
    }

    /// Runs `work` with a pooled reader. After an error the reader may be in the middle of an answer, so it is dropped.
    pub(crate) fn with_reader<T>(&self, work: impl FnOnce(&mut Reader) -> Result<T, GitError>) -> Result<T, GitError> {
        let idle = lock(&self.readers).pop();
        let mut reader = match idle {
            Some(reader) => reader,
            None => Reader::start(&self.git)?,
        };
        let result = work(&mut reader)?;
        let mut readers = lock(&self.readers);
        if readers.len() < MAX_IDLE_READERS {
            readers.push(reader);
        }
        Ok(result)
    }
}
