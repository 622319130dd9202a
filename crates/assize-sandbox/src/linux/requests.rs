//! Answers the system calls that are harmless inside the sandbox and harmful outside, which a filter cannot tell apart.
//!
//! Landlock does not guard a file's mode or times. The supervisor sets those itself, on a file that it has opened and
//! checked, since the caller could swap the path after a check.

use std::ffi::CStr;
use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use libc::c_long;
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, chmod, open, openat, utimensat};
use rustix::io::Errno;

use super::processes;
use super::raw::{self, Answer, Request};

const IOPRIO_WHO_PROCESS: i32 = 1;
const PRIO_PROCESS: i32 = 0;

/// Answers requests until the last process of the sandbox has ended.
pub(super) fn serve(listener: &OwnedFd, writable: &[PathBuf]) {
    while let Some(request) = raw::next_request(listener) {
        let answer = Caller { request: &request, writable }.answer().unwrap_or_else(Answer::Fail);
        raw::answer(listener, &request, answer);
    }
}

struct Caller<'a> {
    request: &'a Request,
    writable: &'a [PathBuf],
}

impl Caller<'_> {
    fn answer(&self) -> Result<Answer, Errno> {
        let [first, second, third, fourth, ..] = self.request.arguments;
        // An `int` fills only the lower half of its register.
        let (first_int, second_int) = (first as i32, second as i32);
        match c_long::from(self.request.call) {
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => self.set_mode(&self.open(libc::AT_FDCWD, first, 0)?, second),
            libc::SYS_fchmod => self.set_mode(&self.open_descriptor(first_int)?, second),
            libc::SYS_fchmodat => self.set_mode(&self.open(first_int, second, 0)?, third),
            libc::SYS_utimensat if second == 0 => self.set_times(&self.open_descriptor(first_int)?, third),
            libc::SYS_utimensat => self.set_times(&self.open(first_int, second, fourth as i32)?, third),
            libc::SYS_kill if first_int < 0 => allow_if(processes::has_descendant_in_group(first_int.wrapping_neg())),
            libc::SYS_setpriority if first_int == PRIO_PROCESS => allow_on_own_process(second_int),
            libc::SYS_ioprio_set if first_int == IOPRIO_WHO_PROCESS => allow_on_own_process(second_int),
            libc::SYS_setpriority | libc::SYS_ioprio_set => Err(Errno::PERM),
            _ => allow_on_own_process(first_int),
        }
    }

    fn set_mode(&self, file: &OwnedFd, mode: u64) -> Result<Answer, Errno> {
        // Never with the bits that would run a program as its owner.
        chmod(self.if_writable(file)?, Mode::from_raw_mode(mode as u32 & 0o1777))?;
        Ok(Answer::Done)
    }

    fn set_times(&self, file: &OwnedFd, address: u64) -> Result<Answer, Errno> {
        let mut numbers = [0, libc::UTIME_NOW, 0, libc::UTIME_NOW];
        if address != 0 {
            let mut bytes = [[0; 8]; 4];
            self.memory()?.read_exact_at(bytes.as_flattened_mut(), address).map_err(|_| Errno::FAULT)?;
            numbers = bytes.map(i64::from_ne_bytes);
        }
        let times = Timestamps {
            last_access: Timespec { tv_sec: numbers[0], tv_nsec: numbers[1] },
            last_modification: Timespec { tv_sec: numbers[2], tv_nsec: numbers[3] },
        };
        utimensat(CWD, self.if_writable(file)?, &times, AtFlags::empty())?;
        Ok(Answer::Done)
    }

    /// Returns a path that leads to the very file that is open, if that is inside the sandbox.
    fn if_writable(&self, file: &OwnedFd) -> Result<String, Errno> {
        let link = format!("/proc/self/fd/{}", file.as_raw_fd());
        let real = fs::read_link(&link).map_err(|_| Errno::PERM)?;
        if self.writable.iter().any(|folder| real.starts_with(folder)) { Ok(link) } else { Err(Errno::PERM) }
    }

    /// Opens what the caller means by the path at `address`, relative to its descriptor `folder`.
    fn open(&self, folder: i32, address: u64, flags: i32) -> Result<OwnedFd, Errno> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        let length = self.memory()?.read_at(&mut bytes, address).map_err(|_| Errno::FAULT)?;
        let mut path =
            CStr::from_bytes_until_nul(&bytes[..length]).map_err(|_| Errno::NAMETOOLONG)?.to_bytes().to_vec();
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

    fn open_descriptor(&self, descriptor: i32) -> Result<OwnedFd, Errno> {
        let name = if descriptor == libc::AT_FDCWD { "cwd".to_owned() } else { format!("fd/{descriptor}") };
        open(self.in_proc(&name), OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).map_err(|_| Errno::BADF)
    }

    fn memory(&self) -> Result<File, Errno> {
        File::open(self.in_proc("mem")).map_err(|_| Errno::PERM)
    }

    fn in_proc(&self, name: &str) -> String {
        format!("/proc/{}/{name}", self.request.pid)
    }
}

/// A process id is in a register, so the caller cannot swap it after the check. 0 stands for the caller itself.
fn allow_on_own_process(pid: i32) -> Result<Answer, Errno> {
    allow_if(pid == 0 || processes::is_descendant(pid).unwrap_or(false))
}

/// To the sandbox, an outside process does not exist.
fn allow_if(is_inside: bool) -> Result<Answer, Errno> {
    if is_inside { Ok(Answer::Proceed) } else { Err(Errno::SRCH) }
}
