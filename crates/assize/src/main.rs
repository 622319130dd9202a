//! The `assize` command. This is the only crate that prints, reads the environment or exits.
//!
//! [`main`] parses the command line and calls [`run`], which prepares the process and runs one of the [`commands`].
//! The command returns one of the codes in [`exit_code`], and [`exit::now`] ends the process with that code.

mod change_summary;
mod commands;
mod environment;
mod exit;
mod exit_code;
mod global_flags;
mod log;
mod output;
mod output_files;
mod overview;
mod progress;
mod render;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use clap::Parser;

use crate::commands::Cli;

// Loads the translated messages in `locales/`, which `say!` looks up.
assize_core::catalog!();

fn main() {
    if let Some(code) = assize_sandbox::run_stage() {
        exit::now(code);
    }
    let started = Instant::now();
    let cli = Cli::parse();
    // Agents treat any exit code of a hook except 2 as permission to continue, so a hook that crashes must exit with 2.
    let crash_code = if cli.command.is_hook() { Some(exit_code::REFUSED) } else { None };

    let code = match catch_unwind(AssertUnwindSafe(|| run(cli, started, crash_code))) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => {
            output::error(&error);
            exit_code::REFUSED
        }
        Err(_panic) => crash_code.unwrap_or(exit_code::INCONCLUSIVE),
    };
    exit::now(code)
}

/// Prepares the process, runs the command, and returns the command's exit code.
///
/// If `crash_code` is set, a signal such as Ctrl-C ends the process with that code.
fn run(Cli { global, command }: Cli, started: Instant, crash_code: Option<u8>) -> anyhow::Result<u8> {
    environment::register_secrets();
    environment::withhold_signing_key();
    exit::on_signal(crash_code)?;
    assize_system::remove_abandoned();

    let deadline = global.timeout.map(|timeout| started + timeout);
    environment::change_directory(&global.dir)?;
    let host = environment::host(&global, deadline)?;
    if command.prints_a_report() {
        // After `assize review > review.txt`, a review must not treat `review.txt` as part of the change.
        assize_system::own_files::claim_streams(output::may_be_reviewed);
    }
    command.run(host, &global)
}
