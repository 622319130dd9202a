//! Running a program whose output is shown live, and keeping the end of it.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Instant;

use crate::child::spawn;
use crate::run::PIPE_GRACE;

/// Where one stream is shown.
pub type Sink = Box<dyn Write + Send>;
type End = Arc<Mutex<VecDeque<u8>>>;

/// How a program ended.
#[derive(Debug)]
pub struct Teed {
    pub status: ExitStatus,
    pub timed_out: bool,
    /// The last bytes of stdout, and of stderr.
    pub ends: [Vec<u8>; 2],
}

/// Runs `command` with its stdout and stderr copied to `sinks`, and keeps the last `kept` bytes of each.
pub fn tee(mut command: Command, deadline: Option<Instant>, sinks: [Sink; 2], kept: usize) -> io::Result<Teed> {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = spawn(command, deadline)?;
    let (open, all_closed) = mpsc::channel();
    let [out, err] = sinks;
    let ends = [copy(child.stdout.take(), out, kept, open.clone())?, copy(child.stderr.take(), err, kept, open)?];
    let status = child.wait()?;
    let _ = all_closed.recv_timeout(PIPE_GRACE);
    let ends = ends.map(|end| end.lock().unwrap_or_else(PoisonError::into_inner).iter().copied().collect());
    Ok(Teed { status, timed_out: child.timed_out(), ends })
}

/// `open` is dropped when the pipe closes.
fn copy(
    pipe: Option<impl Read + Send + 'static>,
    mut sink: Sink,
    kept: usize,
    open: mpsc::Sender<()>,
) -> io::Result<End> {
    let mut pipe = pipe.ok_or_else(|| io::Error::other("no pipe"))?;
    let end = End::default();
    let shared = Arc::clone(&end);
    std::thread::Builder::new().spawn(move || {
        let _open = open;
        let mut piece = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut piece) {
            let mut end = shared.lock().unwrap_or_else(PoisonError::into_inner);
            end.extend(&piece[..count]);
            let excess = end.len().saturating_sub(kept);
            end.drain(..excess);
            drop(end);
            // A reader that has gone must not fail the program.
            let _ = sink.write_all(&piece[..count]).and_then(|()| sink.flush());
        }
        // A sink may write what it has held back when it is dropped, and that has to happen before the caller goes on.
        drop(sink);
    })?;
    Ok(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_each_stream_is_kept() {
        let mut command = Command::new("sh");
        command.args(["-c", "yes | head -c 300000; echo last; echo oops >&2; exit 3"]);
        let teed = tee(command, None, [Box::new(io::sink()), Box::new(io::sink())], 7).unwrap();
        assert_eq!((teed.status.code(), teed.ends), (Some(3), [b"y\nlast\n".to_vec(), b"oops\n".to_vec()]));
    }
}
