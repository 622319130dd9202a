//! Runs a program to completion, with a deadline and a limit on its output.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::child::{kill_if_registered, spawn};

/// This many bytes are kept from the start of stderr, and as many from its end.
const KEPT_STDERR_BYTES: usize = 64 << 10;
/// How long to wait for a pipe to close after the program has exited.
/// A daemon that left the process group can keep it open.
pub(crate) const PIPE_GRACE: Duration = Duration::from_secs(5);

/// The limits for one call to [`run`].
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The time at which the program is killed.
    pub deadline: Option<Instant>,
    /// The maximum number of bytes that the program may print on stdout.
    pub max_output: u64,
}

/// What a program printed, and how it ended.
#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    /// From [`run`], only the start and the end, which are enough to explain a failure.
    pub stderr: Vec<u8>,
}

/// The ways in which [`run`] can fail.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("could not be started: {0}")]
    Spawn(io::Error),
    #[error("ran out of time")]
    TimedOut,
    #[error("printed more than {0} bytes")]
    TooMuchOutput(u64),
    #[error("could not be read: {0}")]
    Io(#[from] io::Error),
}

/// Runs `command` with `input` on its stdin.
pub fn run(command: Command, input: &[u8], limits: Limits) -> Result<Output, RunError> {
    run_keeping(Stderr::StartAndEnd, command, input, limits)
}

/// Runs a program whose results may be on stderr. That has the same limit as stdout.
pub fn run_with_whole_stderr(command: Command, limits: Limits) -> Result<Output, RunError> {
    run_keeping(Stderr::Whole, command, &[], limits)
}

#[derive(PartialEq)]
enum Stderr {
    StartAndEnd,
    Whole,
}

fn run_keeping(kept: Stderr, mut command: Command, input: &[u8], limits: Limits) -> Result<Output, RunError> {
    command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = spawn(command, limits.deadline).map_err(RunError::Spawn)?;
    if let Some(mut stdin) = child.stdin.take() {
        let input = input.to_vec();
        // A write error is ignored: if the program stops reading, its exit status says why.
        std::thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    }
    let group = child.group();
    let read_up_to_limit = move |pipe: &mut dyn Read, bytes: &mut Vec<u8>| {
        let count = pipe.take(limits.max_output.saturating_add(1)).read_to_end(bytes)?;
        if count as u64 > limits.max_output {
            kill_if_registered(group);
        }
        Ok(())
    };
    let stdout = read_in_background(child.stdout.take(), read_up_to_limit)?;
    let stderr = match kept {
        Stderr::StartAndEnd => read_in_background(child.stderr.take(), read_start_and_end)?,
        Stderr::Whole => read_in_background(child.stderr.take(), read_up_to_limit)?,
    };

    let status = child.wait()?;
    if child.timed_out() {
        return Err(RunError::TimedOut);
    }
    let stdout = receive(stdout)?;
    if stdout.len() as u64 > limits.max_output {
        return Err(RunError::TooMuchOutput(limits.max_output));
    }
    let stderr = receive(stderr)?;
    if kept == Stderr::Whole && stderr.len() as u64 > limits.max_output {
        return Err(RunError::TooMuchOutput(limits.max_output));
    }
    Ok(Output { status, stdout, stderr })
}

/// Reads `pipe` to its end, and keeps only the first and the last [`KEPT_STDERR_BYTES`].
fn read_start_and_end(pipe: &mut dyn Read, bytes: &mut Vec<u8>) -> io::Result<()> {
    while pipe.take(KEPT_STDERR_BYTES as u64).read_to_end(bytes)? > 0 {
        let tail_start = bytes.len().saturating_sub(KEPT_STDERR_BYTES);
        let head_end = KEPT_STDERR_BYTES.min(tail_start);
        bytes.drain(head_end..tail_start);
    }
    Ok(())
}

/// Waits for the result of [`read_in_background`] after the program has exited.
fn receive(reader: Receiver<io::Result<Vec<u8>>>) -> io::Result<Vec<u8>> {
    reader
        .recv_timeout(PIPE_GRACE)
        .map_err(|_| io::Error::other("a process that it left behind keeps its output open"))?
}

/// Calls `read` with the pipe on a new thread. The returned channel delivers the bytes.
fn read_in_background(
    pipe: Option<impl Read + Send + 'static>,
    read: impl FnOnce(&mut dyn Read, &mut Vec<u8>) -> io::Result<()> + Send + 'static,
) -> io::Result<Receiver<io::Result<Vec<u8>>>> {
    let mut pipe = pipe.ok_or_else(|| io::Error::other("no pipe"))?;
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        let _ = sender.send(read(&mut pipe, &mut bytes).map(|()| bytes));
    })?;
    Ok(receiver)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, input: &[u8], millis: u64) -> Result<Output, RunError> {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run(command, input, Limits { deadline: Some(Instant::now() + Duration::from_millis(millis)), max_output: 1000 })
    }

    #[test]
    fn passes_input_and_collects_both_streams() {
        let output = shell("cat; echo oops >&2; exit 4", b"hello", 60_000).unwrap();
        assert_eq!(
            (output.status.code(), &output.stdout[..], &output.stderr[..]),
            (Some(4), &b"hello"[..], &b"oops\n"[..])
        );
    }

    #[test]
    fn a_stalled_program_is_killed() {
        assert!(matches!(shell("sleep 600", b"", 50), Err(RunError::TimedOut)));
    }

    #[test]
    fn endless_output_is_refused() {
        assert!(matches!(shell("yes", b"", 60_000), Err(RunError::TooMuchOutput(1000))));
    }

    #[test]
    fn a_background_job_does_not_hold_the_run_open() {
        assert_eq!(shell("sleep 600 & echo done", b"", 60_000).unwrap().stdout, b"done\n");
    }
}
