//! Reads files with a size limit, and writes files atomically.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::registry;

/// An atomic write first fills a temporary file, the draft, and then renames it. The names of drafts start with this.
const DRAFT_PREFIX: &str = ".assize-";
const STDOUT: &str = "/dev/stdout";

/// Reads a file. Fails with [`io::ErrorKind::FileTooLarge`] if it has more than `max_bytes`.
pub fn read_at_most(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than the limit of {max_bytes} bytes"),
        ));
    }
    Ok(bytes)
}

/// Atomically replaces the file at `path` with `bytes`. A device or a pipe, such as `/dev/stdout`, is written directly.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match regular_file_at(path)? {
        Some(target) => replace(&target, bytes, permissions_for(&target)),
        // Reopening a redirected stdout would give a second file offset, and writes would overwrite each other.
        None if path == STDOUT => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        None => fs::OpenOptions::new().append(true).open(path)?.write_all(bytes),
    }
}

/// Atomically replaces the file at `path` with a file that only its owner can read.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, Permissions::from_mode(0o600))
}

fn replace(target: &Path, bytes: &[u8], permissions: Permissions) -> io::Result<()> {
    let _shutdown_guard = registry::lock_open()?;
    let mut draft = draft_beside(target, permissions)?;
    draft.write_all(bytes)?;
    draft.persist(target)?;
    Ok(())
}

/// Creates a folder, and its parents, that only the owner can enter. An existing folder is made private.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    make_private(path)
}

/// Removes all permissions of the group and of others from `path`.
pub fn make_private(path: &Path) -> io::Result<()> {
    let mode = fs::metadata(path)?.permissions().mode();
    if mode & 0o077 == 0 { Ok(()) } else { fs::set_permissions(path, Permissions::from_mode(mode & !0o077)) }
}

/// Checks that [`write_atomically`] could write to `path`, without leaving a file, so that a caller can fail early.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let Some(target) = regular_file_at(path)? else { return Ok(()) };
    let _shutdown_guard = registry::lock_open()?;
    draft_beside(&target, permissions_for(&target)).map(drop)
}

/// Returns the canonical path of the file that writing to `path` would replace or create, or `None` for a
/// device or a pipe.
///
/// The file's folder is created if it is missing.
pub fn regular_file_at(path: &Path) -> io::Result<Option<PathBuf>> {
    const MAX_LINKS: usize = 40;
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(metadata) if metadata.is_file() && path != STDOUT => return fs::canonicalize(path).map(Some),
        Ok(_) => return Ok(None),
        Err(_) => {}
    }
    // A symlink may point to a file that does not exist yet, which `canonicalize` cannot resolve.
    let mut target = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&target) else { break };
        target.pop();
        target.push(next);
    }
    let (folder, name) = target.parent().zip(target.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    fs::create_dir_all(folder)?;
    Ok(Some(fs::canonicalize(folder)?.join(name)))
}

/// Whether `path` is the temporary file of an atomic write. A process that is killed during a write leaves one behind.
pub fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()))
}

/// Returns the permissions of the existing file, or the default for a new file.
fn permissions_for(target: &Path) -> Permissions {
    fs::metadata(target).map_or(Permissions::from_mode(0o666), |metadata| metadata.permissions())
}

fn draft_beside(target: &Path, permissions: Permissions) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    tempfile::Builder::new().prefix(DRAFT_PREFIX).permissions(permissions).tempfile_in(folder)
}

/// Whether `file` is, or links to, a regular file that someone may run.
pub fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scratch;

    #[test]
    fn replaces_a_file_and_leaves_no_draft() {
        let scratch = Scratch::new().unwrap();
        let path = scratch.path().join("new/out.json");
        check_writable(&path).unwrap();
        assert!(!path.exists());
        write_atomically(&path, b"one").unwrap();
        write_atomically(&path, b"two").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"two");
        assert_eq!(fs::read_dir(scratch.path().join("new")).unwrap().count(), 1);
        assert!(check_writable(&path.join("below-a-file")).is_err());
        assert!(check_writable(scratch.path()).is_err());
    }
}
