//! A child process in its own process group.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use crate::registry;

/// A running program. It dies, with all that it started, when dropped, at its deadline or on [`crate::shut_down`].
#[derive(Debug)]
pub struct Child {
    /// Present if the command asked for a pipe.
    pub stdin: Option<ChildStdin>,
    /// Present if the command asked for a pipe.
    pub stdout: Option<ChildStdout>,
    /// Present if the command asked for a pipe.
    pub stderr: Option<ChildStderr>,
    process: std::process::Child,
    group: Pid,
    status: Option<ExitStatus>,
    timed_out: Arc<AtomicBool>,
    watch: Option<mpsc::Sender<()>>,
}

static WITHHELD: OnceLock<Vec<OsString>> = OnceLock::new();

/// Keeps these variables from every program that is started. Only the first call counts.
pub fn withhold(names: Vec<OsString>) {
    // A child could otherwise read them from /proc.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
    WITHHELD.get_or_init(|| names);
}

/// Starts `command` with the standard streams that it was given.
pub fn spawn(mut command: Command, deadline: Option<Instant>) -> io::Result<Child> {
    for name in WITHHELD.get().into_iter().flatten() {
        command.env_remove(name);
    }
    let mut registry = registry::lock_open()?;
    let mut process = command.process_group(0).spawn()?;
    let group = Pid::from_child(&process);
    registry.groups.push(group);
    drop(registry);

    let mut child = Child {
        stdin: process.stdin.take(),
        stdout: process.stdout.take(),
        stderr: process.stderr.take(),
        process,
        group,
        status: None,
        timed_out: Arc::default(),
        watch: None,
    };
    if let Some(deadline) = deadline {
        let (watch, ended) = mpsc::channel();
        let timed_out = Arc::clone(&child.timed_out);
        std::thread::Builder::new().spawn(move || {
            if ended.recv_timeout(deadline.saturating_duration_since(Instant::now())) == Err(RecvTimeoutError::Timeout)
            {
                timed_out.store(true, Ordering::SeqCst);
                kill_if_registered(group);
            }
        })?;
        child.watch = Some(watch);
    }
    Ok(child)
}

/// A group leaves the registry before its leader is reaped, so a registered id cannot belong to anyone else.
pub(crate) fn kill_if_registered(group: Pid) {
    if registry::lock().groups.contains(&group) {
        registry::kill(group);
    }
}

impl Child {
    /// Waits for the program to exit, then kills whatever it left running.
    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        self.stdin = None;
        let exited = retry_on_intr(|| waitid(WaitId::Pid(self.group), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
        self.watch = None;
        self.kill();
        registry::lock().groups.retain(|group| *group != self.group);
        exited?;
        Ok(*self.status.insert(self.process.wait()?))
    }

    /// Kills the program and all that it started.
    pub fn kill(&self) {
        if self.status.is_none() {
            kill_if_registered(self.group);
        }
    }

    /// Whether the deadline killed it.
    pub fn timed_out(&self) -> bool {
        self.timed_out.load(Ordering::SeqCst)
    }

    pub(crate) fn group(&self) -> Pid {
        self.group
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        let _ = self.wait();
    }
}
