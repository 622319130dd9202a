//! Reads the arguments of a system call that waits for the supervisor: the caller's memory, files and sockets.

use std::ffi::CStr;
use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use procfs::process::Process;
use rustix::fs::{Mode, OFlags, open, openat};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};

pub(super) struct Caller<'a> {
    /// The id of the thread that made the call.
    pub pid: u32,
    pub writable: &'a [PathBuf],
}

impl Caller<'_> {
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Errno> {
        self.memory()?.read_exact_at(bytes, address).map_err(|_| Errno::FAULT)
    }

    pub fn read_path(&self, address: u64) -> Result<Vec<u8>, Errno> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        let length = self.memory()?.read_at(&mut bytes, address).map_err(|_| Errno::FAULT)?;
        Ok(CStr::from_bytes_until_nul(&bytes[..length]).map_err(|_| Errno::NAMETOOLONG)?.to_bytes().to_vec())
    }

    /// Opens what the caller means by `path`, relative to its descriptor `folder`.
    pub fn open(&self, folder: i32, mut path: Vec<u8>, flags: i32) -> Result<OwnedFd, Errno> {
        if let Some(rest) = path.strip_prefix(b"/proc/self/") {
            path = [self.in_proc("").as_bytes(), rest].concat();
        }
        let start = self.open_descriptor(if path.starts_with(b"/") { libc::AT_FDCWD } else { folder })?;
        if path.is_empty() && flags & libc::AT_EMPTY_PATH != 0 {
            return Ok(start);
        }
        let no_follow = if flags & libc::AT_SYMLINK_NOFOLLOW == 0 { OFlags::empty() } else { OFlags::NOFOLLOW };
        openat(start, path, OFlags::PATH | OFlags::CLOEXEC | no_follow, Mode::empty())
    }

    pub fn open_descriptor(&self, descriptor: i32) -> Result<OwnedFd, Errno> {
        let name = if descriptor == libc::AT_FDCWD { "cwd".to_owned() } else { format!("fd/{descriptor}") };
        open(self.in_proc(&name), OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).map_err(|_| Errno::BADF)
    }

    /// Returns a path that leads to the very file that is open, if that is inside the sandbox.
    pub fn if_writable(&self, file: &OwnedFd) -> Result<String, Errno> {
        let link = format!("/proc/self/fd/{}", file.as_raw_fd());
        let real = fs::read_link(&link).map_err(|_| Errno::PERM)?;
        if self.writable.iter().any(|folder| real.starts_with(folder)) { Ok(link) } else { Err(Errno::PERM) }
    }

    /// A socket cannot be opened again through `/proc`, so this copies the descriptor.
    pub fn borrow_socket(&self, descriptor: i32) -> Result<OwnedFd, Errno> {
        let status = Process::new(self.pid.cast_signed()).and_then(|thread| thread.status());
        let process = status.ok().and_then(|status| Pid::from_raw(status.tgid)).ok_or(Errno::SRCH)?;
        pidfd_getfd(pidfd_open(process, PidfdFlags::empty())?, descriptor, PidfdGetfdFlags::empty())
    }

    fn memory(&self) -> Result<File, Errno> {
        File::open(self.in_proc("mem")).map_err(|_| Errno::PERM)
    }

    fn in_proc(&self, name: &str) -> String {
        format!("/proc/{}/{name}", self.pid)
    }
}

/// A container's own filter may forbid it.
pub(super) fn can_borrow_sockets() -> bool {
    let copy = |own: OwnedFd| pidfd_getfd(&own, own.as_raw_fd(), PidfdGetfdFlags::empty());
    pidfd_open(getpid(), PidfdFlags::empty()).and_then(copy).is_ok()
}
