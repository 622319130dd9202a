//! Every way that the program ends. Each one first ends its child processes and removes its scratch files.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::Context;
use assize_core::Reason;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

pub const INCONCLUSIVE: u8 = 1;
pub const REFUSED: u8 = 2;

/// How long past `--timeout` the engine has to report by itself, with all that it knows.
const REPORTING_TIME: Duration = Duration::from_millis(1500);

/// Whoever takes this decides the exit code, so a signal cannot be overtaken by a pass.
static ENDING: Mutex<()> = Mutex::new(());

fn claim_the_end() -> MutexGuard<'static, ()> {
    ENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

#[allow(clippy::exit, reason = "this is the one place")]
pub fn now(code: u8) -> ! {
    let _ending = claim_the_end();
    assize_system::own_files::note_streams();
    assize_system::shut_down();
    std::process::exit(code.into())
}

/// Ends the program on Ctrl-C and its kin, with `code` or the shell's usual one of 128 plus the signal.
pub fn on_signal(code: Option<u8>) -> anyhow::Result<()> {
    // Once caught, a write past `ulimit -f` fails like one to a full disk, instead of killing us in mid-file.
    signal_hook::flag::register(SIGXFSZ, Arc::default()).context("cannot watch signals")?;
    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM]).context("cannot watch signals")?;
    std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        if code.is_some() {
            crate::output::error(&anyhow::anyhow!("stopped by signal {signal}, so nothing was checked"));
        }
        now(code.unwrap_or(128 + signal as u8))
    });
    Ok(())
}

/// Runs `work`, and gives up on it soon after `deadline` if it has not noticed by itself. A panic is a reason too.
pub fn bounded<T: Send + 'static>(
    deadline: Option<Instant>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Reason> {
    let Some(deadline) = deadline else {
        return std::panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| Reason::InternalError);
    };
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()).is_ok());
    let patience = (deadline + REPORTING_TIME).saturating_duration_since(Instant::now());
    receiver.recv_timeout(patience).map_err(|error| match error {
        mpsc::RecvTimeoutError::Timeout => Reason::Timeout,
        mpsc::RecvTimeoutError::Disconnected => Reason::InternalError,
    })
}

/// [`bounded`], for commands that have no record in which to say that they did not finish.
pub fn in_time<T, E>(deadline: Option<Instant>, work: impl FnOnce() -> Result<T, E> + Send + 'static) -> Result<T, E>
where
    T: Send + 'static,
    E: Send + 'static,
{
    bounded(deadline, work).unwrap_or_else(|reason| {
        crate::output::error(&anyhow::anyhow!("the command did not finish ({reason})"));
        now(INCONCLUSIVE)
    })
}
