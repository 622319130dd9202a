//! Answers the system calls that are harmless inside the sandbox and harmful outside, which a filter cannot tell apart.
//!
//! Landlock does not guard a file's mode or times. The supervisor sets those itself, on a file that it has opened and
//! checked, since the caller could swap the path after a check.

use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::thread;

use libc::c_long;
use rustix::fs::{AtFlags, CWD, Mode, Timespec, Timestamps, chmod, utimensat};
use rustix::io::Errno;

use super::caller::Caller;
use super::processes;
use super::raw::{self, Answer, Request};
use super::sockets::Sockets;

const IOPRIO_WHO_PROCESS: i32 = 1;
const PRIO_PROCESS: i32 = 0;

/// Answers requests until the last process of the sandbox has ended.
pub(super) fn serve(listener: &OwnedFd, writable: &[PathBuf], sockets: &Sockets) {
    let reply = |request: Request| {
        let caller = Caller { pid: request.pid, writable };
        raw::answer(listener, &request, answer(&request, &caller, sockets).unwrap_or_else(Answer::Fail));
    };
    thread::scope(|scope| {
        while let Some(request) = raw::next_request(listener) {
            // `connect` can wait for a server that has a request of its own.
            if c_long::from(request.call) != libc::SYS_connect {
                reply(request);
            } else if thread::Builder::new().spawn_scoped(scope, move || reply(request)).is_err() {
                raw::answer(listener, &request, Answer::Fail(Errno::NOMEM));
            }
        }
    });
}

fn answer(request: &Request, caller: &Caller<'_>, sockets: &Sockets) -> Result<Answer, Errno> {
    let [first, second, third, fourth, ..] = request.arguments;
    // An `int` fills only the lower half of its register.
    let (first_int, second_int) = (first as i32, second as i32);
    let open = |folder, path, flags| caller.open(folder, caller.read_path(path)?, flags);
    match c_long::from(request.call) {
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => set_mode(caller, &open(libc::AT_FDCWD, first, 0)?, second),
        libc::SYS_fchmod => set_mode(caller, &caller.open_descriptor(first_int)?, second),
        libc::SYS_fchmodat => set_mode(caller, &open(first_int, second, 0)?, third),
        libc::SYS_utimensat if second == 0 => set_times(caller, &caller.open_descriptor(first_int)?, third),
        libc::SYS_utimensat => set_times(caller, &open(first_int, second, fourth as i32)?, third),
        libc::SYS_listen => sockets.listen(&caller.borrow_socket(first_int)?, second_int),
        libc::SYS_connect => sockets.connect(caller, &caller.borrow_socket(first_int)?, second, third as u32),
        libc::SYS_kill if first_int < 0 => allow_if(processes::has_descendant_in_group(first_int.wrapping_neg())),
        libc::SYS_setpriority if first_int == PRIO_PROCESS => allow_on_own_process(second_int),
        libc::SYS_ioprio_set if first_int == IOPRIO_WHO_PROCESS => allow_on_own_process(second_int),
        libc::SYS_setpriority | libc::SYS_ioprio_set => Err(Errno::PERM),
        _ => allow_on_own_process(first_int),
    }
}

fn set_mode(caller: &Caller<'_>, file: &OwnedFd, mode: u64) -> Result<Answer, Errno> {
    // Never with the bits that would run a program as its owner.
    chmod(caller.if_writable(file)?, Mode::from_raw_mode(mode as u32 & 0o1777))?;
    Ok(Answer::Done)
}

fn set_times(caller: &Caller<'_>, file: &OwnedFd, address: u64) -> Result<Answer, Errno> {
    let mut numbers = [0, libc::UTIME_NOW, 0, libc::UTIME_NOW];
    if address != 0 {
        let mut bytes = [[0; 8]; 4];
        caller.read(address, bytes.as_flattened_mut())?;
        numbers = bytes.map(i64::from_ne_bytes);
    }
    let times = Timestamps {
        last_access: Timespec { tv_sec: numbers[0], tv_nsec: numbers[1] },
        last_modification: Timespec { tv_sec: numbers[2], tv_nsec: numbers[3] },
    };
    utimensat(CWD, caller.if_writable(file)?, &times, AtFlags::empty())?;
    Ok(Answer::Done)
}

/// A process id is in a register, so the caller cannot swap it after the check. 0 stands for the caller itself.
fn allow_on_own_process(pid: i32) -> Result<Answer, Errno> {
    allow_if(pid == 0 || processes::is_descendant(pid).unwrap_or(false))
}

/// To the sandbox, an outside process does not exist.
fn allow_if(is_inside: bool) -> Result<Answer, Errno> {
    if is_inside { Ok(Answer::Proceed) } else { Err(Errno::SRCH) }
}
