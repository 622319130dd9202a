//! Starts a child process in its own process group, so that it can be killed together with its descendants.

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

/// A running program.
///
/// The program and its descendants are killed when this value is dropped, at the deadline, or by [`crate::shut_down`].
#[derive(Debug)]
pub struct Child {
    /// The program's stdin, if the command asked for a pipe.
    pub stdin: Option<ChildStdin>,
    /// The program's stdout, if the command asked for a pipe.
    pub stdout: Option<ChildStdout>,
    /// The program's stderr, if the command asked for a pipe.
    pub stderr: Option<ChildStderr>,
    process: std::process::Child,
    group: Pid,
    status: Option<ExitStatus>,
    timed_out: Arc<AtomicBool>,
    /// Dropping this sender stops the thread that enforces the deadline.
    deadline_timer: Option<mpsc::Sender<()>>,
}

static WITHHELD_VARIABLES: OnceLock<Vec<OsString>> = OnceLock::new();

/// Removes the named environment variables from every program started later. Only the first call has an effect.
pub fn withhold_variables(names: Vec<OsString>) {
    // A child could otherwise read the variables from this process's entry in /proc.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
    WITHHELD_VARIABLES.get_or_init(|| names);
}

/// Starts `command`, and kills it at `deadline`. The caller sets up stdin, stdout and stderr on the command.
pub fn spawn(mut command: Command, deadline: Option<Instant>) -> io::Result<Child> {
    for name in WITHHELD_VARIABLES.get().into_iter().flatten() {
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
        deadline_timer: None,
    };
    if let Some(deadline) = deadline {
        child.deadline_timer = Some(start_deadline_timer(group, deadline, Arc::clone(&child.timed_out))?);
    }
    Ok(child)
}

/// Starts a thread that sets `timed_out` and kills `group` at `deadline`, unless the returned sender is dropped first.
fn start_deadline_timer(group: Pid, deadline: Instant, timed_out: Arc<AtomicBool>) -> io::Result<mpsc::Sender<()>> {
    let (cancel, cancelled) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let time_left = deadline.saturating_duration_since(Instant::now());
        if cancelled.recv_timeout(time_left) == Err(RecvTimeoutError::Timeout) {
            timed_out.store(true, Ordering::SeqCst);
            kill_if_registered(group);
        }
    })?;
    Ok(cancel)
}

/// Kills a process group unless it has already ended.
///
/// A group is unregistered before its leader is reaped, so a registered id has not been reused by another process.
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
        // NOWAIT leaves the leader unreaped, so the id of its group stays reserved until the group has been killed.
        let exited = retry_on_intr(|| waitid(WaitId::Pid(self.group), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
        self.deadline_timer = None;
        self.kill();
        registry::lock().groups.retain(|group| *group != self.group);
        exited?;
        Ok(*self.status.insert(self.process.wait()?))
    }

    /// Kills the program and its descendants.
    pub fn kill(&self) {
        if self.status.is_none() {
            kill_if_registered(self.group);
        }
    }

    /// Whether the program was killed because it reached its deadline.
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
