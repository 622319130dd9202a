//! Finding a repository and reading its objects.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use assize_system::Scratch;

use crate::command::{Git, complaint, fields};
use crate::reader::{Header, Kind, Reader};
use crate::tree::Listing;
use crate::{GitError, ObjectId};

const IDLE_READERS: usize = 4;
/// Two batches of requests fit the smallest pipe, so writing never waits on a git that waits on us.
const BATCH: usize = 30;
/// From this many blobs on, a process of their own is faster than the pool.
const BULK: usize = 1000;
/// The limit for one commit or one folder's listing.
const MAX_METADATA_BYTES: u64 = 256 << 20;

/// An open repository, to be shared between threads.
pub struct Repository {
    pub(crate) git: Git,
    pub(crate) objects: PathBuf,
    pub(crate) index: PathBuf,
    pub(crate) shallow_file: PathBuf,
    pub(crate) empty_tree: ObjectId,
    pub(crate) listings: Mutex<HashMap<ObjectId, Arc<Listing>>>,
    pub(crate) readers: Mutex<Vec<Reader>>,
    /// Holds the index and objects of work that is in no commit.
    pub(crate) scratch: Option<Scratch>,
    work_tree: Option<PathBuf>,
    /// Holds the whole of a repository that was made around a plain folder.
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

    /// A repository with no commit whose work tree is `folder`. Nothing is written there.
    pub fn around(folder: &Path, deadline: Option<Instant>) -> Result<Self, GitError> {
        let home = Scratch::new().map_err(GitError::file("the temporary folder (TMPDIR)"))?;
        let folder = folder.canonicalize().map_err(GitError::file(folder))?;
        let environment = vec![("GIT_DIR", home.path().to_owned()), ("GIT_WORK_TREE", folder.clone())];
        let git = Git { dir: folder, environment, deadline };
        git.call("init", &["--quiet", "--template="]).run(&[])?;
        Ok(Self { _home: Some(home), ..Self::open(git)? })
    }

    pub(crate) fn open(mut git: Git) -> Result<Self, GitError> {
        let dir = git.dir.clone();
        // Started first, so that it gets ready while the layout is looked up.
        let reader = Reader::start(&git)?;
        let questions = "--path-format=absolute --git-dir --git-common-dir --git-path objects --git-path index \
                         --show-object-format --is-inside-work-tree --show-toplevel";
        let output = git.call("rev-parse", &questions.split(' ').collect::<Vec<_>>()).output(&[])?;
        let answers: Vec<_> = fields(&output.stdout, b'\n').collect();
        let path = |bytes| PathBuf::from(OsStr::from_bytes(bytes));
        let refusal = |cause| GitError::NotARepository { dir: dir.clone(), cause };
        let (git_dir, common, objects, index, format, work_tree) = match (output.status.code(), &answers[..]) {
            (Some(0), &[git_dir, common, objects, index, format, _, top]) => {
                (git_dir, common, objects, index, format, Some(path(top)))
            }
            // Without a work tree git fails on the last question alone.
            (Some(128), &[git_dir, common, objects, index, format, b"false"]) => {
                (git_dir, common, objects, index, format, None)
            }
            (Some(0), _) => return Err(refusal("git is older than 2.31, or the path holds a line break".to_owned())),
            _ => return Err(refusal(complaint(&output))),
        };

        // A hook's variables may be relative to the folder that we are about to leave.
        git.dir = work_tree.clone().unwrap_or_else(|| path(git_dir));
        git.environment = vec![("GIT_DIR", path(git_dir)), ("GIT_OBJECT_DIRECTORY", path(objects))];
        git.environment.extend(work_tree.clone().map(|top| ("GIT_WORK_TREE", top)));
        Ok(Self {
            git,
            objects: path(objects),
            index: path(index),
            shallow_file: path(common).join("shallow"),
            empty_tree: ObjectId::empty_tree(format).ok_or_else(|| refusal("its hash function is unknown".into()))?,
            listings: Mutex::default(),
            readers: Mutex::new(vec![reader]),
            scratch: None,
            work_tree,
            _home: None,
        })
    }

    /// The root of the checkout; `None` in a bare repository.
    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// `Name <email>` from git's settings, or the half that is set.
    pub fn user(&self) -> Option<String> {
        self.git.user()
    }

    /// A blob's bytes. One over `max_bytes` is refused without being loaded.
    pub fn blob(&self, id: ObjectId, max_bytes: u64) -> Result<Vec<u8>, GitError> {
        match self.object(&id.to_string(), max_bytes)? {
            Some((Header { kind: Kind::Blob, .. }, content)) => Ok(content),
            _ => Err(GitError::BadObject(id)),
        }
    }

    /// Hands each blob to `each` in order, with its position in `ids`.
    ///
    /// A blob that is too large or missing is an error for `each`; a git that fails ends the whole call.
    pub fn for_each_blob(
        &self,
        ids: &[ObjectId],
        max_bytes: u64,
        mut each: impl FnMut(usize, Result<Vec<u8>, GitError>),
    ) -> Result<(), GitError> {
        self.fetch_missing(ids)?;
        let mut deliver = |reader: &mut Reader, position: usize, id: &ObjectId| {
            let blob = match reader.header()? {
                None => Err(GitError::BadObject(*id)),
                Some(header) if header.id != *id => return Err(GitError::garbled("cat-file")),
                Some(header) if header.kind != Kind::Blob => {
                    reader.skip(&header)?;
                    Err(GitError::BadObject(*id))
                }
                Some(header) if header.size > max_bytes => {
                    reader.skip(&header)?;
                    Err(GitError::TooLarge { size: header.size, limit: max_bytes })
                }
                Some(header) => Ok(reader.content(&header)?),
            };
            each(position, blob);
            Ok(())
        };
        if ids.len() >= BULK {
            let mut reader = Reader::for_all(&self.git, name_lines(ids))?;
            return ids.iter().enumerate().try_for_each(|(position, id)| deliver(&mut reader, position, id));
        }
        let mut requests = ids.chunks(BATCH).map(name_lines);
        self.with_reader(|reader| {
            reader.request(&requests.next().unwrap_or_default())?;
            for (position, id) in ids.iter().enumerate() {
                if position % BATCH == 0 {
                    reader.request(&requests.next().unwrap_or_default())?;
                }
                deliver(reader, position, id)?;
            }
            Ok(())
        })
    }

    /// A commit, tag or tree, by any name that git understands.
    pub(crate) fn metadata(&self, name: &str) -> Result<Option<(Header, Vec<u8>)>, GitError> {
        if name.contains(['\n', '\r', '\0']) { Ok(None) } else { self.object(name, MAX_METADATA_BYTES) }
    }

    fn object(&self, name: &str, limit: u64) -> Result<Option<(Header, Vec<u8>)>, GitError> {
        self.with_reader(|reader| {
            reader.request(&format!("{name}\n"))?;
            match reader.header()? {
                None => Ok(None),
                Some(Header { size, .. }) if size > limit => Err(GitError::TooLarge { size, limit }),
                Some(header) => reader.content(&header).map(|content| Some((header, content))),
            }
        })
    }

    /// Lends a reader. After an error it may be in the middle of an answer, so it is not used again.
    fn with_reader<T>(&self, work: impl FnOnce(&mut Reader) -> Result<T, GitError>) -> Result<T, GitError> {
        let idle = lock(&self.readers).pop();
        let mut reader = idle.map_or_else(|| Reader::start(&self.git), Ok)?;
        let result = work(&mut reader)?;
        let mut readers = lock(&self.readers);
        if readers.len() < IDLE_READERS {
            readers.push(reader);
        }
        Ok(result)
    }
}

pub(crate) fn name_lines<'a>(ids: impl IntoIterator<Item = &'a ObjectId>) -> String {
    ids.into_iter().map(|id| format!("{id}\n")).collect()
}
