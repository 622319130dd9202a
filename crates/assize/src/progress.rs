//! Shows progress on stderr: log lines and warnings, and a spinner if stderr is a terminal.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anstyle::Style;
use assize_core::Redacted;
use assize_core::text::printable_line;
use assize_host::Progress;
use indicatif::{ProgressBar, ProgressStyle};

/// The spinner that is on the screen now, if there is one.
static SPINNER: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Reports progress on stderr.
pub struct StderrProgress {
    /// Whether to print only warnings.
    pub quiet: bool,
}

impl Progress for StderrProgress {
    fn status(&self, text: &str) {
        if self.quiet || !std::io::stderr().is_terminal() {
            return;
        }
        lock_spinner().get_or_insert_with(start_spinner).set_message(printable_line(text));
    }

    fn log(&self, text: &str) {
        if !self.quiet {
            print_line(Style::new().dimmed(), text);
        }
    }

    fn warn(&self, text: &str) {
        print_line(anstyle::AnsiColor::Yellow.on_default(), text);
    }
}

/// Takes the spinner off the screen. Call this before printing anything else.
pub fn clear() {
    if let Some(spinner) = lock_spinner().take() {
        spinner.finish_and_clear();
    }
}

fn lock_spinner() -> MutexGuard<'static, Option<ProgressBar>> {
    SPINNER.lock().unwrap_or_else(PoisonError::into_inner)
}

fn start_spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner:.cyan} {elapsed:.dim} {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

/// Prints one line above the spinner, with secrets redacted.
fn print_line(style: Style, text: &str) {
    let line = format!("{style}assize: {}{style:#}\n", printable_line(&Redacted::new(text)));
    let write = || {
        // A failed write is ignored, because the result of a command does not depend on its log.
        let _ = anstream::stderr().write_all(line.as_bytes());
    };
    match lock_spinner().as_ref() {
        Some(spinner) => spinner.suspend(write),
        None => write(),
    }
}
