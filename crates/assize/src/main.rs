//! The `assize` command: the only crate that prints, reads the environment or exits.

mod commands;
mod environment;
mod exit;
mod log;
mod output;
mod output_files;
mod overview;
mod progress;
mod render;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, Parser};

assize_core::catalog!();

const EXIT_CODES: &str = "\
Exit codes:
  0  pass, or GO
  1  inconclusive: something that had to be checked was not
  2  bad usage, configuration or input
  3  blocked by a finding, or NO_GO
  4  PIVOT
  5  GO, but a step is parked
  6  GO, but a step, a check or the validation failed";

/// A gate for code changes and agents' plans: what was not checked never passes.
#[derive(Parser)]
#[command(version, after_help = EXIT_CODES, max_term_width = 110)]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: commands::Command,
}

#[derive(Args)]
#[command(next_help_heading = "Every command")]
struct Global {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    dir: Vec<PathBuf>,
    /// The repository's name, instead of the CI's or origin's: for a policy, the record and the forge
    #[arg(long, value_name = "OWNER/NAME", global = true, value_parser = repository)]
    repo: Option<String>,
    /// Stop after SECONDS, as inconclusive
    #[arg(long, value_name = "SECONDS", global = true, value_parser = seconds)]
    timeout: Option<Duration>,
    /// Print only the result, warnings and errors
    #[arg(short, long, global = true)]
    quiet: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= f64::from(u32::MAX));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds above 0")
}

fn repository(text: &str) -> Result<String, &'static str> {
    assize_core::subject::repository_name(text).ok_or("the repository is malformed; pass --repo OWNER/NAME")
}

fn main() {
    let started = Instant::now();
    let Cli { global, command } = Cli::parse();
    // An agent takes any other code of a hook for leave to go on.
    let crash_code = matches!(command, commands::Command::Hook(_)).then_some(exit::REFUSED);
    let ran = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        environment::remember_secrets();
        environment::withhold_signing_key();
        exit::on_signal(crash_code)?;
        assize_system::remove_abandoned();
        let host = environment::host(&global, global.timeout.map(|timeout| started + timeout))?;
        if command.prints_a_report() {
            assize_system::own_files::claim_streams(output::may_be_reviewed);
        }
        command.run(host, &global)
    }));
    exit::now(match ran {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => {
            output::error(&error);
            exit::REFUSED
        }
        Err(_) => crash_code.unwrap_or(exit::INCONCLUSIVE),
    })
}
