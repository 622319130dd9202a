//! Runs a program while showing its output live, and keeps the end of that output.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Instant;

use crate::child::spawn;
use crate::run::PIPE_GRACE;

/// The writer to which stdout or stderr is copied.
pub type Sink = Box<dyn Write + Send>;
/// The latest bytes of a stream, shared with the thread that reads the stream.
type Tail = Arc<Mutex<VecDeque<u8>>>;

/// The result of [`tee`].
#[derive(Debug)]
pub struct TeeOutput {
    pub status: ExitStatus,
    pub timed_out: bool,
    /// The last bytes of stdout, and the last bytes of stderr.
    pub ends: [Vec<u8>; 2],
}

/// Runs `command`, copies its stdout and stderr to `sinks`, and keeps the last `tail_bytes` of each stream.
pub fn tee(
    mut command: Command,
    deadline: Option<Instant>,
    sinks: [Sink; 2],
    tail_bytes: usize,
) -> io::Result<TeeOutput> {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = spawn(command, deadline)?;
    // Nothing is sent on this channel. It disconnects when both copying threads have dropped their senders.
    let (running, all_finished) = mpsc::channel();
    let [stdout_sink, stderr_sink] = sinks;
    let stdout_tail = copy_in_background(child.stdout.take(), stdout_sink, tail_bytes, running.clone())?;
    let stderr_tail = copy_in_background(child.stderr.take(), stderr_sink, tail_bytes, running)?;
    let status = child.wait()?;
    let _ = all_finished.recv_timeout(PIPE_GRACE);
    let ends = [stdout_tail, stderr_tail]
        .map(|tail| tail.lock().unwrap_or_else(PoisonError::into_inner).iter().copied().collect());
    Ok(TeeOutput { status, timed_out: child.timed_out(), ends })
}

/// Copies `pipe` to `sink` on a new thread, which drops `running` when the pipe has closed.
fn copy_in_background(
    pipe: Option<impl Read + Send + 'static>,
    mut sink: Sink,
    tail_bytes: usize,
    running: mpsc::Sender<()>,
) -> io::Result<Tail> {
    let mut pipe = pipe.ok_or_else(|| io::Error::other("no pipe"))?;
    let tail = Tail::default();
    let shared_tail = Arc::clone(&tail);
    std::thread::Builder::new().spawn(move || {
        let _running = running;
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            let chunk = &buffer[..count];
            append_to_tail(&shared_tail, chunk, tail_bytes);
            // A closed sink must not make the program fail, so the pipe is still drained.
            let _ = sink.write_all(chunk).and_then(|()| sink.flush());
        }
        // A sink may write buffered output when it is dropped, and that has to happen before the caller continues.
        drop(sink);
    })?;
    Ok(tail)
}

fn append_to_tail(tail: &Tail, chunk: &[u8], max_bytes: usize) {
    let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
    tail.extend(chunk);
    let excess = tail.len().saturating_sub(max_bytes);
    tail.drain(..excess);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_each_stream_is_kept() {
        let mut command = Command::new("sh");
        command.args(["-c", "yes | head -c 300000; echo last; echo oops >&2; exit 3"]);
        let output = tee(command, None, [Box::new(io::sink()), Box::new(io::sink())], 7).unwrap();
        assert_eq!((output.status.code(), output.ends), (Some(3), [b"y\nlast\n".to_vec(), b"oops\n".to_vec()]));
    }
}
