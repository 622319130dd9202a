//! The seccomp filters. They close what Landlock leaves open: sockets, the attributes of files, and other processes.

use std::error::Error;
use std::os::fd::OwnedFd;

use libc::c_long;
use seccompiler::{BpfProgram, SeccompAction, SeccompCmpOp, apply_filter, sock_filter};

use super::calls::{Calls, has_bits, is, is_not};
use super::{Job, raw};

/// `fchmodat2`. This call and all later ones are unknown to the filters, so they look unknown to the kernel too.
/// The range also covers the x32 numbers, which are aliases of calls that are denied.
const FIRST_UNKNOWN_CALL: u32 = 452;

/// They reach what is shared by all of a user's processes, or parts of the kernel that no test needs.
const FORBIDDEN: &[c_long] = &[
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    libc::SYS_bpf,
    libc::SYS_fanotify_init,
    libc::SYS_perf_event_open,
    libc::SYS_setns,
    libc::SYS_syslog,
    libc::SYS_unshare,
    libc::SYS_userfaultfd,
];

/// Without namespaces, these objects are the whole machine's.
const SHARED_OBJECTS: &[c_long] = &[
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_msgctl,
    libc::SYS_msgget,
    libc::SYS_msgrcv,
    libc::SYS_msgsnd,
    libc::SYS_semctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_shmget,
];

/// A filter cannot see what these do. Programs fall back to older calls when they are missing.
const OPAQUE: &[c_long] = &[libc::SYS_clone3, libc::SYS_io_uring_setup, libc::SYS_openat2];

const EXTENDED_ATTRIBUTES: &[c_long] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
];

/// Their first argument is a process or a thread, or 0 for the caller.
const ABOUT_A_PROCESS: &[c_long] = &[
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
];

const SIGNALS: &[c_long] =
    &[libc::SYS_kill, libc::SYS_tkill, libc::SYS_tgkill, libc::SYS_rt_sigqueueinfo, libc::SYS_rt_tgsigqueueinfo];

/// The requests of `ioctl` that change a file which is open only for reading: `FS_IOC_SETFLAGS`, `FS_IOC_SETVERSION`,
/// `FS_IOC_FSSETXATTR`, `FS_IOC_ENABLE_VERITY` and `FS_IOC_SET_ENCRYPTION_POLICY`.
const FILE_FLAG_REQUESTS: [u32; 5] = [0x4008_6602, 0x4008_7602, 0x401c_5820, 0x4080_6685, 0x800c_6613];
/// `FIOSETOWN` and `SIOCSPGRP` of `ioctl`, and `F_SETOWN` and `F_SETOWN_EX` of `fcntl`, have a file signal any process.
const SET_OWNER_REQUESTS: [u32; 2] = [0x8901, 0x8902];
const SET_OWNER_COMMANDS: [u32; 2] = [8, 15];

/// Returns the descriptor on which the supervisor gets the calls that it has to judge.
pub(super) fn install(job: &Job) -> Result<Option<OwnedFd>, Box<dyn Error>> {
    // `seccompiler` has no action that asks a supervisor, so another action holds its place.
    let mut program = supervised(job).compile(SeccompAction::Log)?;
    for instruction in &mut program {
        if *instruction == returning(libc::SECCOMP_RET_LOG) {
            *instruction = returning(libc::SECCOMP_RET_USER_NOTIF);
        }
    }
    let listener = raw::install_filter_with_listener(&program).ok();
    let mut job = job.clone();
    // A process can have only one supervisor, and some container runtimes are one. The calls then simply fail.
    if listener.is_none() {
        job.can_borrow_sockets = false;
        supervised(&job).end_with(libc::EPERM)?;
    }

    apply_filter(&unknown_calls())?;
    forbidden(&job).end_with(libc::EPERM)?;
    missing(&job).end_with(libc::ENOSYS)?;
    Calls::of(EXTENDED_ATTRIBUTES).end_with(libc::EOPNOTSUPP)?;
    // Every file in the sandbox has the one owner anyway. `cp -p` and `tar` would stop at an error.
    changes_of_owner().end_with(0)?;
    Ok(listener)
}

fn returning(action: u32) -> sock_filter {
    sock_filter { code: (libc::BPF_RET | libc::BPF_K) as u16, jt: 0, jf: 0, k: action }
}

/// `seccompiler` cannot match a range of calls.
fn unknown_calls() -> BpfProgram {
    let load_number = sock_filter { code: (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS) as u16, jt: 0, jf: 0, k: 0 };
    let skip_next_if_known =
        sock_filter { code: (libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K) as u16, jt: 0, jf: 1, k: FIRST_UNKNOWN_CALL };
    let fail = returning(libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned());
    vec![load_number, skip_next_if_known, fail, returning(libc::SECCOMP_RET_ALLOW)]
}

fn forbidden(job: &Job) -> Calls {
    let mut calls = Calls::of(FORBIDDEN);
    calls.when(libc::SYS_clone, [has_bits(0, libc::CLONE_NEWUSER, libc::CLONE_NEWUSER)]);
    for request in FILE_FLAG_REQUESTS {
        calls.when(libc::SYS_ioctl, [(1, SeccompCmpOp::Eq, request)]);
    }
    forbid_sockets(job, &mut calls);
    if !job.has_namespaces {
        calls.always(SHARED_OBJECTS);
    }
    if !job.has_scopes() {
        for request in SET_OWNER_REQUESTS {
            calls.when(libc::SYS_ioctl, [(1, SeccompCmpOp::Eq, request)]);
        }
        for command in SET_OWNER_COMMANDS {
            calls.when(libc::SYS_fcntl, [(1, SeccompCmpOp::Eq, command)]);
        }
    }
    // Before its third version, Landlock lets a file that may only be read be truncated.
    if job.landlock_version < 3 {
        calls.always(&[libc::SYS_truncate]);
        // Neither of these two access modes asks Landlock for the right to write.
        for access in [libc::O_RDONLY, libc::O_ACCMODE] {
            let truncates = |position| [has_bits(position, libc::O_ACCMODE | libc::O_TRUNC, access | libc::O_TRUNC)];
            calls.when(libc::SYS_openat, truncates(2));
            #[cfg(target_arch = "x86_64")]
            calls.when(libc::SYS_open, truncates(1));
        }
    }
    calls
}

fn forbid_sockets(job: &Job, calls: &mut Calls) {
    let mut families = Vec::new();
    // In a namespace of its own, the command reaches only itself.
    if job.plan.network || job.has_namespaces {
        families.extend([libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK]);
    } else if job.supervises_sockets() {
        families.extend([libc::AF_INET, libc::AF_INET6]);
        forbid_all_but_tcp(calls);
    }
    if job.guards_socket_files() || job.supervises_sockets() {
        families.push(libc::AF_UNIX);
    }
    if !job.guards_socket_files() {
        forbid_all_but_streams(calls, libc::AF_UNIX);
        // One end of a pair of datagram sockets can send to any other. A raw one is the same kind.
        for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
            calls.when(libc::SYS_socketpair, [has_bits(1, 0xf, kind)]);
        }
    }
    calls.when(libc::SYS_socketpair, [is_not(0, libc::AF_UNIX)]);
    if families.is_empty() {
        calls.always(&[libc::SYS_socket]);
    } else {
        calls.when(libc::SYS_socket, families.iter().map(|family| is_not(0, *family)));
    }
}

fn forbid_all_but_streams(calls: &mut Calls, family: i32) {
    // The kind is in the lowest four bits, and `SOCK_STREAM` is 1.
    for bit in [2, 4, 8] {
        calls.when(libc::SYS_socket, [is(0, family), has_bits(1, bit, bit)]);
    }
}

fn forbid_all_but_tcp(calls: &mut Calls) {
    for family in [libc::AF_INET, libc::AF_INET6] {
        forbid_all_but_streams(calls, family);
        calls.when(libc::SYS_socket, [is(0, family), is_not(2, 0), is_not(2, libc::IPPROTO_TCP)]);
    }
    // TCP Fast Open connects by sending, which the supervisor would not see.
    for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
        calls.when(call, [has_bits(flags, libc::MSG_FASTOPEN, libc::MSG_FASTOPEN)]);
    }
    calls.when(libc::SYS_setsockopt, [is(1, libc::IPPROTO_TCP), is(2, libc::TCP_FASTOPEN_CONNECT)]);
}

fn missing(job: &Job) -> Calls {
    let mut calls = Calls::of(OPAQUE);
    // C libraries and runtimes have long used `utimensat` in their place.
    #[cfg(target_arch = "x86_64")]
    calls.always(&[libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat]);
    if !job.has_scopes() {
        calls.always(&[libc::SYS_pidfd_send_signal]);
    }
    calls
}

fn changes_of_owner() -> Calls {
    let mut calls = Calls::default();
    calls.always(&[libc::SYS_fchown, libc::SYS_fchownat]);
    #[cfg(target_arch = "x86_64")]
    calls.always(&[libc::SYS_chown, libc::SYS_lchown]);
    calls
}

/// The calls that `requests.rs` answers.
fn supervised(job: &Job) -> Calls {
    let mut calls = Calls::of(&[libc::SYS_fchmod, libc::SYS_fchmodat, libc::SYS_utimensat]);
    #[cfg(target_arch = "x86_64")]
    calls.always(&[libc::SYS_chmod]);
    calls.always(&[libc::SYS_setpriority, libc::SYS_ioprio_set]);
    for call in ABOUT_A_PROCESS {
        calls.when(*call, [is_not(0, 0)]);
    }
    if !job.has_scopes() {
        calls.always(SIGNALS);
    }
    if job.supervises_sockets() {
        calls.always(&[libc::SYS_connect, libc::SYS_listen]);
    }
    calls
}
