//! The log on stderr, and a spinner when that is a terminal.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anstyle::Style;
use assize_core::Redacted;
use assize_core::text::printable_line;
use assize_host::Progress;
use indicatif::{ProgressBar, ProgressStyle};

static SPINNER: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn spinner() -> MutexGuard<'static, Option<ProgressBar>> {
    SPINNER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the spinner off the screen, before anything else is printed.
pub fn clear() {
    if let Some(spinner) = spinner().take() {
        spinner.finish_and_clear();
    }
}

pub struct Stderr {
    pub quiet: bool,
}

fn print(style: Style, text: &str) {
    let line = format!("{style}assize: {}{style:#}\n", printable_line(&Redacted::new(text)));
    // Nothing is lost to the result if the log cannot be written.
    let write = || drop(anstream::stderr().write_all(line.as_bytes()));
    spinner().as_ref().map_or_else(write, |spinner| spinner.suspend(write));
}

impl Progress for Stderr {
    fn status(&self, text: &str) {
        if self.quiet || !std::io::stderr().is_terminal() {
            return;
        }
        let mut spinner = spinner();
        let spinner = spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner:.cyan} {elapsed:.dim} {wide_msg}");
            let spinner =
                ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        });
        spinner.set_message(printable_line(text));
    }

    fn log(&self, text: &str) {
        if !self.quiet {
            print(Style::new().dimmed(), text);
        }
    }

    fn warn(&self, text: &str) {
        print(anstyle::AnsiColor::Yellow.on_default(), text);
    }
}
