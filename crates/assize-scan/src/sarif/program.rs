//! Runs a SARIF program on the changed files, in batches that fit on a command line.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;

use assize_core::gate::Outcome;
use assize_core::text::decode;
use assize_core::{Locale, Problem, Reason, say};
use assize_system::{Limits, Output, RunError, run};

use super::locations::TreeCopy;
use super::log::Log;
use super::reader::LogReader;
use crate::external::{MAX_OUTPUT_BYTES, TargetsByPath, last_stderr_line, safe_summary};
use crate::{Job, Scan};

const FILES_PLACEHOLDER: &str = "{files}";
/// This is below the smallest limit that Linux has for arguments and environment together, which is 128 KiB.
const MAX_BATCH_BYTES: usize = 96 << 10;
/// What an argument takes besides its text: its pointer, its terminator and a possible `./`.
const ARGUMENT_OVERHEAD_BYTES: usize = 11;

/// A scanner that prints SARIF 2.1.0 on stdout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SarifProgram {
    /// The prefix of the scanner's rule ids, which have the form `<name>:<ruleId>`.
    pub name: String,
    /// The program and its arguments. An argument `{files}` stands for the changed files.
    pub command: Vec<String>,
    /// The exit codes of a complete scan. An empty list means only 0.
    pub ok_exit_codes: Vec<i32>,
}

impl SarifProgram {
    /// Runs the program in `tree`, which is a scratch copy of the reviewed tree.
    ///
    /// The program is not started unless some target has added lines and is a regular file in the copy.
    pub fn scan(&self, job: &Job<'_>, tree: &Path) -> Scan {
        let targets = job.targets_with_additions();
        if targets.is_empty() {
            return Outcome::Finished(Vec::new()).into();
        }
        let tree = match TreeCopy::open(tree) {
            Ok(tree) => tree,
            Err(error) => return Outcome::failed(self.not_started(&error, job.locale)).into(),
        };
        let present = targets.into_iter().filter(|target| tree.has_file(target.path));
        let files: TargetsByPath<'_> = present.map(|target| (target.path, target)).collect();
        let mut reader = LogReader::new(&self.name, &tree, &files, job.locale);
        for batch in self.batches(&files) {
            match self.execute(&batch, &tree, job) {
                Ok(output) => self.read_output(&output, &mut reader, job.locale),
                Err(problem) => {
                    reader.fail(problem);
                    break;
                }
            }
        }
        let checked = reader.checked_paths();
        Scan::new(reader.into_outcome(), checked)
    }

    /// Splits the paths into batches, one for each run. A command without `{files}` runs only once.
    fn batches<'a>(&self, files: &TargetsByPath<'a>) -> Vec<Vec<&'a str>> {
        let placeholders = self.command.iter().filter(|argument| *argument == FILES_PLACEHOLDER).count();
        let mut batches: Vec<Vec<&str>> = Vec::new();
        let mut batch_bytes = 0;
        for &path in files.keys() {
            let size = (path.len() + ARGUMENT_OVERHEAD_BYTES) * placeholders;
            batch_bytes += size;
            match batches.last_mut() {
                Some(batch) if batch_bytes <= MAX_BATCH_BYTES => batch.push(path),
                _ => {
                    batches.push(vec![path]);
                    batch_bytes = size;
                }
            }
        }
        batches
    }

    fn execute(&self, batch: &[&str], tree: &TreeCopy, job: &Job<'_>) -> Result<Output, Problem> {
        let Some((program, arguments)) = self.command.split_first() else {
            let detail = say!(job.locale, "sarif-no-command", name = self.name.as_str());
            return Err(Problem::new(Reason::ScannerUnavailable, detail));
        };
        // Platforms disagree on whether a relative program is found from the parent's or the child's working folder.
        let mut command = Command::new(if program.contains('/') { tree.root().join(program) } else { program.into() });
        command.env_clear().envs(job.environment.iter().map(|(name, value)| (name, value)));
        command.current_dir(tree.root()).env("PWD", tree.root());
        for argument in arguments {
            if argument == FILES_PLACEHOLDER {
                command.args(batch.iter().map(|path| path_argument(path)));
            } else {
                command.arg(argument);
            }
        }
        let limits = Limits { deadline: job.deadline, max_output: MAX_OUTPUT_BYTES };
        run(command, &[], limits).map_err(|error| self.run_problem(error, program, job.locale))
    }

    fn run_problem(&self, error: RunError, program: &str, locale: Locale) -> Problem {
        let name = self.name.as_str();
        match error {
            RunError::Spawn(cause) if cause.kind() == ErrorKind::NotFound => {
                Problem::new(Reason::ScannerUnavailable, say!(locale, "sarif-missing", name = name, program = program))
            }
            RunError::Spawn(cause) => self.not_started(&cause, locale),
            RunError::TimedOut => Problem::new(Reason::ScannerTimeout, say!(locale, "sarif-timeout", name = name)),
            RunError::TooMuchOutput(_) | RunError::Io(_) => {
                let detail = say!(locale, "sarif-no-report", name = name, cause = error.to_string());
                Problem::new(Reason::ScannerInvalidOutput, detail)
            }
        }
    }

    fn not_started(&self, cause: &io::Error, locale: Locale) -> Problem {
        let detail = say!(locale, "sarif-not-started", name = self.name.as_str(), cause = cause.to_string());
        Problem::new(Reason::ScannerUnavailable, detail)
    }

    /// Gives one run's log to `reader`, and fails the scan if the exit code is bad or the log cannot be parsed.
    pub(super) fn read_output(&self, output: &Output, reader: &mut LogReader<'_>, locale: Locale) {
        let name = self.name.as_str();
        let text = decode(&output.stdout);
        let log = serde_json::from_str::<Log>(&text);
        // A failure that the log reports explains a bad exit code, and has been recorded with more detail.
        let log_reports_failure = match &log {
            Ok(log) => reader.add_log(log),
            Err(_) => false,
        };
        if !log_reports_failure && !self.has_ok_exit_code(output) {
            let status = output.status.to_string();
            let cause =
                last_stderr_line(output).map_or_else(|| say!(locale, "sarif-silent"), |line| safe_summary(&line));
            reader.fail_as_invalid(match output.status.code() {
                Some(_) => say!(locale, "sarif-exit", name = name, status = status, cause = cause),
                None => say!(locale, "sarif-failed", name = name, cause = format!("{status}, {cause}")),
            });
        } else if let Err(error) = log {
            let mut cause =
                if text.trim().is_empty() { say!(locale, "sarif-empty") } else { safe_summary(&error.to_string()) };
            if let Some(line) = last_stderr_line(output) {
                cause += &format!(" ({})", safe_summary(&line));
            }
            reader.fail_as_invalid(say!(locale, "sarif-no-report", name = name, cause = cause));
        }
    }

    fn has_ok_exit_code(&self, output: &Output) -> bool {
        let accepted = if self.ok_exit_codes.is_empty() { &[0] } else { self.ok_exit_codes.as_slice() };
        output.status.code().is_some_and(|code| accepted.contains(&code))
    }
}

/// Keeps a file's name from being read as an option, or as a file of further arguments.
fn path_argument(path: &str) -> String {
    if path.starts_with(['-', '@', '+']) { format!("./{path}") } else { path.to_owned() }
}
