//! Safe functions around the few system calls that need `unsafe`.

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::mount::{MountFlags, mount};
use rustix::net::{AddressFamily, SocketType, socket};
use rustix::thread::{UnshareFlags, unshare_unsafe};
use seccompiler::sock_filter;

const LANDLOCK_CREATE_RULESET_VERSION: libc::c_uint = 1;

fn checked(result: impl Into<i64>) -> io::Result<i64> {
    let result = result.into();
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

pub(super) fn landlock_version() -> io::Result<i32> {
    let no_rules = std::ptr::null::<libc::c_void>();
    // SAFETY: with this flag, the kernel reads no memory.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, no_rules, 0_usize, LANDLOCK_CREATE_RULESET_VERSION) };
    Ok(checked(version)? as i32)
}

/// The new namespace of processes is for the children that are started afterwards.
pub(super) fn enter_namespaces(with_own_network: bool) -> io::Result<()> {
    let mut flags = UnshareFlags::NEWUSER | UnshareFlags::NEWNS | UnshareFlags::NEWPID | UnshareFlags::NEWIPC;
    flags.set(UnshareFlags::NEWNET, with_own_network);
    // SAFETY: the danger is in unsharing the table of descriptors, which these flags leave alone.
    Ok(unsafe { unshare_unsafe(flags) }?)
}

pub(super) fn start_loopback() -> io::Result<()> {
    let socket = socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: all zeros are a valid `ifreq`.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    request.ifr_name[0] = b'l' as libc::c_char;
    request.ifr_name[1] = b'o' as libc::c_char;
    request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
    // SAFETY: this request reads one `ifreq`.
    checked(unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as libc::Ioctl, &request) }).map(drop)
}

/// Only a process inside a namespace can mount its `/proc`, and only until it starts a program.
pub(super) fn mount_proc_at_start(command: &mut Command) {
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(move || Ok(mount(c"proc", c"/proc", c"proc", flags, None)?)) };
}

/// A shell or a CI runner may have left files open to Assize. Landlock does not guard what is already open.
pub(super) fn close_inherited_files_at_exec() -> io::Result<()> {
    for entry in fs::read_dir("/proc/self/fd")? {
        if let Ok(descriptor @ 3..) = entry?.file_name().to_string_lossy().parse::<RawFd>() {
            // SAFETY: this only sets a flag, on a descriptor that is open.
            checked(unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) })?;
        }
    }
    Ok(())
}

pub(super) fn install_filter_with_listener(program: &[sock_filter]) -> io::Result<OwnedFd> {
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut().cast() };
    let install = |flags: libc::c_ulong| {
        // SAFETY: `program` points to its instructions, whose type has the kernel's layout. The kernel only reads them.
        checked(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) })
    };
    // The second flag keeps a signal from interrupting a call that is being answered. Linux has it from 5.19 on.
    let listener = install(libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
        .or_else(|_| install(libc::SECCOMP_FILTER_FLAG_NEW_LISTENER))?;
    // SAFETY: the kernel has just made this descriptor, and nothing else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(listener as RawFd) })
}

/// `address` is a `sockaddr` of any family.
pub(super) fn connect(socket: &OwnedFd, address: &[u8]) -> Result<(), Errno> {
    // SAFETY: the kernel only reads the bytes of `address`.
    let result = unsafe { libc::connect(socket.as_raw_fd(), address.as_ptr().cast(), address.len() as u32) };
    checked(result).map(drop).map_err(to_errno)
}

pub(super) fn bind_to_loopback_device(socket: &OwnedFd) -> Result<(), Errno> {
    let (level, option, name) = (libc::SOL_SOCKET, libc::SO_BINDTODEVICE, b"lo");
    // SAFETY: the kernel only reads the bytes of `name`.
    let result =
        unsafe { libc::setsockopt(socket.as_raw_fd(), level, option, name.as_ptr().cast(), name.len() as u32) };
    checked(result).map(drop).map_err(to_errno)
}

fn to_errno(error: io::Error) -> Errno {
    Errno::from_io_error(&error).unwrap_or(Errno::IO)
}

/// A system call that waits for the supervisor.
#[derive(Clone, Copy)]
pub(super) struct Request {
    id: u64,
    pub pid: u32,
    pub call: i32,
    pub arguments: [u64; 6],
}

#[derive(Clone, Copy)]
pub(super) enum Answer {
    /// The kernel makes the call.
    Proceed,
    /// The supervisor has made it.
    Done,
    Fail(Errno),
}

/// Waits for a request. Returns `None` when no process is left that could make one.
pub(super) fn next_request(listener: &OwnedFd) -> Option<Request> {
    loop {
        let mut waiting = [PollFd::new(listener, PollFlags::IN)];
        retry_on_intr(|| poll(&mut waiting, None)).ok()?;
        if !waiting[0].revents().contains(PollFlags::IN) {
            return None;
        }
        // SAFETY: all zeros are a valid `seccomp_notif`, and the kernel demands them.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request writes one `seccomp_notif`.
        let result = unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) };
        // It fails if the caller has been killed meanwhile.
        if result == 0 {
            return Some(Request { id: notice.id, pid: notice.pid, call: notice.data.nr, arguments: notice.data.args });
        }
    }
}

pub(super) fn answer(listener: &OwnedFd, request: &Request, answer: Answer) {
    let mut response = libc::seccomp_notif_resp { id: request.id, val: 0, error: 0, flags: 0 };
    match answer {
        Answer::Proceed => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Answer::Done => {}
        Answer::Fail(errno) => response.error = -errno.raw_os_error(),
    }
    // SAFETY: this request reads one `seccomp_notif_resp`. It fails only if the caller has been killed meanwhile.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
}
