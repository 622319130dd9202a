//! Ends the process: after a command returns, on a signal, or on a timeout.
//!
//! Each of these goes through [`now`], which kills child processes and removes scratch files first.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use assize_core::Reason;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

use crate::{exit_code, output};

/// How long after `--timeout` a command may still finish by itself, and so report all that it has found.
const GRACE_PERIOD: Duration = Duration::from_millis(1500);

/// The first thread to take this lock decides the exit code.
///
/// Without the lock, the main thread could exit with a pass while the signal handler is still cleaning up.
static EXIT_LOCK: Mutex<()> = Mutex::new(());

/// Cleans up, and exits with `code`.
#[allow(clippy::exit, reason = "this is the only function that exits")]
pub fn now(code: u8) -> ! {
    let _guard = EXIT_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
    assize_system::own_files::record_streams();
    assize_system::shut_down();
    std::process::exit(code.into())
}

/// Starts a thread that ends the process on SIGINT (Ctrl-C), SIGTERM, SIGHUP or SIGQUIT.
///
/// The exit code is `code` if given, and otherwise 128 plus the signal's number, as in a shell.
pub fn on_signal(code: Option<u8>) -> anyhow::Result<()> {
    // SIGXFSZ would kill the process halfway through a file that exceeds `ulimit -f`. With the signal caught, the
    // write fails with an ordinary error, as it does on a full disk.
    signal_hook::flag::register(SIGXFSZ, Arc::default()).context("cannot watch signals")?;
    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM]).context("cannot watch signals")?;
    std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        if code.is_some() {
            output::error(&anyhow!("stopped by signal {signal}, so nothing was checked"));
        }
        now(code.unwrap_or(128 + signal as u8))
    });
    Ok(())
}

/// Runs `work` and returns its result, or the reason why there is none.
///
/// The reason is [`Reason::InternalError`] if `work` panics, and [`Reason::Timeout`] if `work` is still running
/// [`GRACE_PERIOD`] after `deadline`. Work that times out is not stopped: its thread is left running.
pub fn run_with_deadline<T: Send + 'static>(
    deadline: Option<Instant>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Reason> {
    let Some(deadline) = deadline else {
        return std::panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| Reason::InternalError);
    };
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()).is_ok());
    let timeout = (deadline + GRACE_PERIOD).saturating_duration_since(Instant::now());
    receiver.recv_timeout(timeout).map_err(|error| match error {
        mpsc::RecvTimeoutError::Timeout => Reason::Timeout,
        mpsc::RecvTimeoutError::Disconnected => Reason::InternalError,
    })
}

/// Runs `work` and returns its result. If `work` panics or times out, this prints an error and exits as inconclusive.
///
/// A command that can write the failure into a record calls [`run_with_deadline`] instead.
pub fn run_or_exit<T, E>(
    deadline: Option<Instant>,
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Result<T, E>
where
    T: Send + 'static,
    E: Send + 'static,
{
    match run_with_deadline(deadline, work) {
        Ok(result) => result,
        Err(reason) => {
            output::error(&anyhow!("the command did not finish ({reason})"));
            now(exit_code::INCONCLUSIVE)
        }
    }
}
