//! Files that are read under a limit, and written whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::registry;

const DRAFT_PREFIX: &str = ".assize-";
const STDOUT: &str = "/dev/stdout";

/// Reads a file, unless it has more than `most` bytes: that is [`io::ErrorKind::FileTooLarge`].
pub fn read_at_most(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(most.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than the limit of {most} bytes"),
        ));
    }
    Ok(bytes)
}

/// Replaces `path` with `bytes` in one step. A device or a pipe, such as `/dev/stdout`, is written to instead.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match regular_file_at(path)? {
        Some(target) => replace(&target, bytes, usual_permissions(&target)),
        // Opened anew, a redirected stdout would have a position of its own, and the two would overwrite each other.
        None if path == STDOUT => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        None => fs::OpenOptions::new().append(true).open(path)?.write_all(bytes),
    }
}

/// Replaces the file at `path` in one step, with one that only its owner can read.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, Permissions::from_mode(0o600))
}

fn replace(target: &Path, bytes: &[u8], permissions: Permissions) -> io::Result<()> {
    let _no_shut_down_meanwhile = registry::lock_open()?;
    let mut draft = draft_beside(target, permissions)?;
    draft.write_all(bytes)?;
    draft.persist(target)?;
    Ok(())
}

/// Makes a folder, with its parents, that only its owner can enter. One that is there already is made so.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    close_to_others(path)
}

/// Takes away all rights to `path` but its owner's.
pub fn close_to_others(path: &Path) -> io::Result<()> {
    let mode = fs::metadata(path)?.permissions().mode();
    if mode & 0o077 == 0 { Ok(()) } else { fs::set_permissions(path, Permissions::from_mode(mode & !0o077)) }
}

/// Fails as [`write_whole`] would for a bad place, and leaves no file: lets a caller refuse before doing costly work.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let Some(target) = regular_file_at(path)? else { return Ok(()) };
    let _no_shut_down_meanwhile = registry::lock_open()?;
    draft_beside(&target, usual_permissions(&target)).map(drop)
}

/// The one name of the regular file that writing to `path` would replace or make, or `None` for a device or a pipe.
///
/// Its folder is made if need be.
pub fn regular_file_at(path: &Path) -> io::Result<Option<PathBuf>> {
    const MAX_LINKS: usize = 40;
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if found.is_file() && path != STDOUT => return fs::canonicalize(path).map(Some),
        Ok(_) => return Ok(None),
        Err(_) => {}
    }
    // A link may lead to a file that is not there yet.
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

/// Whether a file is the draft of a write. One that nobody is writing was left by a program that was killed.
pub fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()))
}

fn usual_permissions(target: &Path) -> Permissions {
    fs::metadata(target).map_or(Permissions::from_mode(0o666), |found| found.permissions())
}

fn draft_beside(target: &Path, permissions: Permissions) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    tempfile::Builder::new().prefix(DRAFT_PREFIX).permissions(permissions).tempfile_in(folder)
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
        write_whole(&path, b"one").unwrap();
        write_whole(&path, b"two").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"two");
        assert_eq!(fs::read_dir(scratch.path().join("new")).unwrap().count(), 1);
        assert!(check_writable(&path.join("below-a-file")).is_err());
        assert!(check_writable(scratch.path()).is_err());
    }
}
