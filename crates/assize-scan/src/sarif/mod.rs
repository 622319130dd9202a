//! Any program that prints SARIF, run in a copy of the reviewed tree.

mod command;
#[cfg(test)]
mod fuzz;
mod log;
mod message;
mod places;
mod reading;
mod rules;

use std::path::Path;

use assize_core::gate::Outcome;
use assize_core::text::decode;
use assize_core::{Locale, Problem, Reason, say};
use assize_system::Output;

use crate::outside::{Files, brief, last_words};
use crate::{Job, Scan};
use log::Log;
use places::Tree;
use reading::Reading;

/// A scanner that prints SARIF 2.1.0 on stdout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SarifProgram {
    /// Its rules are called `<name>:<ruleId>`.
    pub name: String,
    /// The program and its arguments. An argument `{files}` stands for the changed files.
    pub command: Vec<String>,
    /// The exit codes of a complete scan. An empty list means 0 alone.
    pub ok_exit_codes: Vec<i32>,
}

impl SarifProgram {
    /// Runs the program in `tree`, a scratch copy of the reviewed tree. It is not started unless some target has added
    /// lines and is a regular file there.
    pub fn scan(&self, job: &Job<'_>, tree: &Path) -> Scan {
        let targets = job.targets_with_additions();
        if targets.is_empty() {
            return Outcome::Finished(Vec::new()).into();
        }
        let tree = match Tree::open(tree) {
            Ok(tree) => tree,
            Err(error) => return Outcome::failed(self.not_started(&error, job.locale)).into(),
        };
        let present = targets.into_iter().filter(|target| tree.has_file(target.path));
        let files: Files<'_> = present.map(|target| (target.path, target)).collect();
        let mut reading = Reading::new(&self.name, &tree, &files, job.locale);
        for batch in self.batches(&files) {
            match self.execute(&batch, &tree, job) {
                Ok(output) => self.read(&output, &mut reading, job.locale),
                Err(problem) => {
                    reading.fail(problem);
                    break;
                }
            }
        }
        let checked = reading.checked();
        Scan::new(reading.outcome(), checked)
    }

    fn read(&self, output: &Output, reading: &mut Reading<'_>, locale: Locale) {
        let text = decode(&output.stdout);
        let log = serde_json::from_str::<Log>(&text);
        let explained = log.as_ref().is_ok_and(|log| reading.add(log));
        let accepted = if self.ok_exit_codes.is_empty() { &[0] } else { self.ok_exit_codes.as_slice() };
        let name = self.name.as_str();
        let detail = if !explained && !output.status.code().is_some_and(|code| accepted.contains(&code)) {
            let status = output.status.to_string();
            let cause = last_words(output).map_or_else(|| say!(locale, "sarif-silent"), |words| brief(&words));
            match output.status.code() {
                Some(_) => say!(locale, "sarif-exit", name = name, status = status, cause = cause),
                None => say!(locale, "sarif-failed", name = name, cause = format!("{status}, {cause}")),
            }
        } else if let Err(error) = log {
            let cause = if text.trim().is_empty() { say!(locale, "sarif-empty") } else { brief(&error.to_string()) };
            let words = last_words(output).map(|words| format!(" ({})", brief(&words))).unwrap_or_default();
            say!(locale, "sarif-no-report", name = name, cause = cause + &words)
        } else {
            return;
        };
        reading.fail(Problem::new(Reason::ScannerInvalidOutput, detail));
    }
}
