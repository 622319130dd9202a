//! Stage 1: enters new namespaces if the job asks for them, and starts the supervisor.
//!
//! Namespaces add a private loopback, `/dev/shm`, terminals and list of processes. Ubuntu and Docker deny them to
//! ordinary users, so nothing else relies on them.

use std::fs;
use std::io;
use std::os::unix::process::{CommandExt, parent_id};
use std::process::{Child, Command, Stdio};

use rustix::mount::{MountFlags, mount};
use rustix::process::{Signal, getegid, geteuid, set_parent_process_death_signal};

use super::{Ending, Job, raw};

pub(super) fn main(job: &Job) -> io::Result<()> {
    // However Assize ends, this process ends too. That closes the supervisor's stdin, and the supervisor kills the rest.
    set_parent_process_death_signal(Some(Signal::KILL))?;
    if parent_id() != job.assize_pid {
        return Ok(());
    }
    let mut command = job.stage("supervisor");
    // Assize kills this stage's whole process group, and the supervisor has to survive that.
    command.stdin(Stdio::piped()).process_group(0);

    let started = if job.has_namespaces { start_in_namespaces(job, command) } else { command.spawn() };
    match started {
        Ok(mut supervisor) => {
            let _open_until_the_end = supervisor.stdin.take();
            supervisor.wait().map(drop)
        }
        Err(_) if job.has_namespaces => job.report(&Ending::NoNamespaces),
        Err(error) => job.report(&Ending::Unavailable(format!("its supervisor did not start ({error})"))),
    }
}

fn start_in_namespaces(job: &Job, mut supervisor: Command) -> io::Result<Child> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    raw::enter_namespaces(!job.plan.network)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    // The kernel may forget the signal when a process gets other credentials.
    set_parent_process_death_signal(Some(Signal::KILL))?;
    mount("tmpfs", "/dev/shm", "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, c"size=256m")?;
    mount("devpts", "/dev/pts", "devpts", MountFlags::NOSUID | MountFlags::NOEXEC, c"newinstance,ptmxmode=0666")?;
    if !job.plan.network {
        raw::start_loopback()?;
    }
    raw::mount_proc_at_start(&mut supervisor);
    supervisor.spawn()
}
