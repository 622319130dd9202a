//! Stage 2: starts the command, holds it to its limits, and kills all that it started.

use std::io::{self, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustix::io::retry_on_intr;
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use rustix::process::{Pid, WaitOptions, getpid, set_child_subreaper, wait};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::sockets::Sockets;
use super::{Ending, Job, processes, requests};

/// The shortest time between two measurements.
const MIN_INTERVAL: Duration = Duration::from_millis(20);

pub(super) fn main(job: &Job) -> io::Result<()> {
    let ending = supervise(job).unwrap_or_else(|error| Ending::Unavailable(format!("its supervisor failed ({error})")));
    job.report(&ending)
}

fn supervise(job: &Job) -> io::Result<Ending> {
    // A process whose parent exits becomes our child, so even a daemon stays our descendant.
    set_child_subreaper(Some(getpid()))?;
    let must_stop = watch_for_stop()?;

    let (channel, their_end) = UnixStream::pair()?;
    let command = Pid::from_child(&job.stage("confined").stdin(OwnedFd::from(their_end)).spawn()?);
    let (sender, statuses) = mpsc::channel();
    thread::Builder::new().spawn(move || reap_children(command, &sender))?;

    let ending = match await_start(job, channel) {
        Ok(Some(failure)) => Ok(failure),
        Ok(None) => watch(job, &statuses, &must_stop),
        Err(error) => Err(error),
    };
    // The channel disconnects when no child is left.
    while statuses.recv_timeout(Duration::from_millis(1)) != Err(RecvTimeoutError::Disconnected) {
        processes::kill_descendants();
    }
    ending
}

/// Returns a flag that is set on a signal, and when the launcher has ended.
fn watch_for_stop() -> io::Result<Arc<AtomicBool>> {
    let must_stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&must_stop))?;
    }
    let flag = Arc::clone(&must_stop);
    thread::Builder::new().spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        flag.store(true, Ordering::SeqCst);
    })?;
    Ok(must_stop)
}

/// Sends the wait status of `command`, and returns when there are no more children.
fn reap_children(command: Pid, statuses: &Sender<i32>) {
    // `__WALL` includes the children that were cloned to send no SIGCHLD.
    let every_kind = WaitOptions::from_bits_retain(libc::__WALL.cast_unsigned());
    while let Ok(Some((pid, status))) = retry_on_intr(|| wait(every_kind)) {
        if pid == command {
            let _ = statuses.send(status.as_raw());
        }
    }
}

/// Takes over the filter's requests from the last stage, and returns that stage's failure if it has one.
fn await_start(job: &Job, mut channel: UnixStream) -> io::Result<Option<Ending>> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    if recvmsg(&channel, &mut [IoSliceMut::new(&mut [0])], &mut attached, RecvFlags::CMSG_CLOEXEC)?.bytes == 0 {
        return Err(io::Error::other("the last stage did not start"));
    }
    if let Some(RecvAncillaryMessage::ScmRights(mut descriptors)) = attached.drain().next()
        && let Some(listener) = descriptors.next()
    {
        let (writable, sockets) = (job.writable(), Sockets::new(job.has_namespaces));
        thread::Builder::new().spawn(move || requests::serve(&listener, &writable, &sockets))?;
    }
    // The channel closes without a word when the command has started.
    let mut failure = Vec::new();
    channel.read_to_end(&mut failure)?;
    if failure.is_empty() { Ok(None) } else { Ok(Some(serde_json::from_slice(&failure)?)) }
}

/// Waits until the command exits, or passes a limit.
fn watch(job: &Job, statuses: &Receiver<i32>, must_stop: &AtomicBool) -> io::Result<Ending> {
    let started = Instant::now();
    let mut interval = MIN_INTERVAL;
    loop {
        match statuses.recv_timeout(interval) {
            Ok(status) => return Ok(Ending::Exited(status)),
            Err(RecvTimeoutError::Disconnected) => return Err(io::Error::other("the command was lost")),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if must_stop.load(Ordering::SeqCst) {
            return Ok(Ending::Stopped);
        }
        if started.elapsed() >= job.time {
            return Ok(Ending::TimedOut);
        }
        let measuring = Instant::now();
        let usage = processes::usage().map_err(io::Error::other)?;
        if usage.threads > job.max_processes {
            return Ok(Ending::TooManyProcesses);
        }
        if usage.memory_kb >> 10 > job.max_memory_mb {
            return Ok(Ending::TooMuchMemory);
        }
        // On a machine with many processes, measuring must not take a core away from the command.
        interval = (measuring.elapsed() * 5).clamp(MIN_INTERVAL, MIN_INTERVAL * 10);
    }
}
