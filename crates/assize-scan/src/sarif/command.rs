//! The command lines of a SARIF program.

use std::io::{self, ErrorKind};
use std::process::Command;

use assize_core::{Locale, Problem, Reason, say};
use assize_system::{Limits, Output, RunError, run};

use super::SarifProgram;
use super::places::Tree;
use crate::Job;
use crate::outside::{Files, MAX_OUTPUT_BYTES};

const FILES: &str = "{files}";
/// Below the least that Linux allows for arguments and environment together, which is 128 KiB.
const MAX_BATCH_BYTES: usize = 96 << 10;
/// An argument's pointer, its terminator and a possible `./`.
const ARGUMENT_OVERHEAD: usize = 11;

impl SarifProgram {
    /// The files of each run.
    pub(super) fn batches<'a>(&self, files: &Files<'a>) -> Vec<Vec<&'a str>> {
        let uses = self.command.iter().filter(|argument| *argument == FILES).count();
        let (mut batches, mut bytes) = (Vec::<Vec<_>>::new(), 0);
        for &path in files.keys() {
            let size = (path.len() + ARGUMENT_OVERHEAD) * uses;
            bytes += size;
            match batches.last_mut() {
                Some(batch) if bytes <= MAX_BATCH_BYTES => batch.push(path),
                _ => {
                    batches.push(vec![path]);
                    bytes = size;
                }
            }
        }
        batches
    }

    pub(super) fn execute(&self, batch: &[&str], tree: &Tree, job: &Job<'_>) -> Result<Output, Problem> {
        let (name, locale) = (self.name.as_str(), job.locale);
        let Some((program, arguments)) = self.command.split_first() else {
            return Err(Problem::new(Reason::ScannerUnavailable, say!(locale, "sarif-no-command", name = name)));
        };
        // Platforms differ on which working folder a relative program is looked for in.
        let mut command = Command::new(if program.contains('/') { tree.root().join(program) } else { program.into() });
        command.env_clear().envs(job.environment.iter().map(|(name, value)| (name, value)));
        command.current_dir(tree.root()).env("PWD", tree.root());
        for argument in arguments {
            match argument.as_str() {
                FILES => command.args(batch.iter().map(|path| as_argument(path))),
                _ => command.arg(argument),
            };
        }
        run(command, &[], Limits { deadline: job.deadline, max_output: MAX_OUTPUT_BYTES }).map_err(
            |error| match error {
                RunError::Spawn(cause) if cause.kind() == ErrorKind::NotFound => {
                    let detail = say!(locale, "sarif-missing", name = name, program = program.as_str());
                    Problem::new(Reason::ScannerUnavailable, detail)
                }
                RunError::Spawn(cause) => self.not_started(&cause, locale),
                RunError::TimedOut => Problem::new(Reason::ScannerTimeout, say!(locale, "sarif-timeout", name = name)),
                RunError::TooMuchOutput(_) | RunError::Io(_) => {
                    let detail = say!(locale, "sarif-no-report", name = name, cause = error.to_string());
                    Problem::new(Reason::ScannerInvalidOutput, detail)
                }
            },
        )
    }

    pub(super) fn not_started(&self, cause: &io::Error, locale: Locale) -> Problem {
        let detail = say!(locale, "sarif-not-started", name = self.name.as_str(), cause = cause.to_string());
        Problem::new(Reason::ScannerUnavailable, detail)
    }
}

/// Keeps a name from being read as an option, or as a file of further arguments.
fn as_argument(path: &str) -> String {
    if path.starts_with(['-', '@', '+']) { format!("./{path}") } else { path.to_owned() }
}
