//! Runs one of the team's own programs on the change, and on the base if need be, and keeps what the change causes.
//!
//! The engines `sarif` and `command` differ only in how the program's output is read.

mod comparison;
mod failure;
#[cfg(test)]
mod fuzz;
mod new_failure;
mod reach;
mod reading;
mod runs;
mod steps;
mod text;
mod tree;
mod verdict;

use std::collections::BTreeSet;
use std::path::PathBuf;

use assize_core::finding::Side;
use assize_core::gate::Outcome;
use assize_core::{Locale, Problem};
use assize_system::Output;

use crate::Scan;
pub(crate) use reading::{Diagnostic, Reading};
use runs::Runs;
pub(crate) use tree::Tree;

/// The argument that stands for the changed files.
const FILES_PLACEHOLDER: &str = "{files}";

/// What a check has to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// SARIF 2.1.0 on stdout. Its exit code only says whether it finished.
    Sarif,
    /// Anything. Its exit code says whether it passed.
    Any,
}

/// A linter, a type checker, a test suite or another program of the team's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    /// The prefix of the check's rule ids, which have the form `<name>:<rule>`.
    pub name: String,
    /// The program and its arguments. An argument `{files}` stands for the changed files.
    pub command: Vec<String>,
    pub ok_exit_codes: Vec<i32>,
    pub format: Format,
}

/// The trees before and after a change, and a scratch copy in which a program can run on either.
pub trait Trees {
    /// Returns the paths of a tree's regular files.
    fn files(&self, side: Side) -> &BTreeSet<String>;
    /// Reads one of those files. A program may have altered the copy, so the content must not come from there.
    fn read(&self, side: Side, path: &str) -> Result<Vec<u8>, Problem>;
    /// Makes the copy a fresh one of `side`, and returns its root.
    fn check_out(&mut self, side: Side) -> Result<PathBuf, Problem>;
    /// Reads a file as the copy has it now.
    fn read_copy(&self, path: &str) -> Option<Vec<u8>>;
    /// Replaces a file of the copy.
    fn write(&self, path: &str, content: &[u8]) -> Result<(), Problem>;
    /// Runs a program in the root of the copy.
    fn run(&self, command: &[String]) -> Result<Output, Problem>;
}

/// A changed file's path before and after the change, where it is a regular file.
#[derive(Clone, Debug)]
pub struct ChangedPath {
    pub old: Option<String>,
    pub new: Option<String>,
}

/// The change that a check is run on.
pub struct CheckJob<'a> {
    pub changed: &'a [ChangedPath],
    /// Says whether a path may be given to the program.
    pub is_wanted: &'a dyn Fn(&str) -> bool,
    /// Says whether the results in a path are dropped.
    pub is_excluded: &'a dyn Fn(&str) -> bool,
    /// Whether the change edits the program's settings. `{files}` then stands for the unchanged files too.
    pub has_new_settings: bool,
    /// A list of dependencies that the change edits, if what is installed is not from that version of it.
    pub uninstalled_dependencies: Option<&'a str>,
    /// Identifies the content of the change.
    pub change_id: &'a str,
    pub locale: Locale,
}

impl Check {
    /// Whether the command has `{files}`. Without it, the program itself chooses what it reads.
    fn takes_files(&self) -> bool {
        self.command.iter().any(|argument| argument == FILES_PLACEHOLDER)
    }

    /// Runs the check. A command with `{files}` is not started if there is no file to give it.
    pub fn scan(&self, job: &CheckJob<'_>, trees: &mut dyn Trees) -> Scan {
        let runs = match Runs::prepare(self, job, trees) {
            Ok(runs) => runs,
            Err(problem) => return Outcome::failed(problem).into(),
        };
        let change = runs.on_change(trees);
        let base = if change.needs_comparing() { runs.on_base(trees, &change) } else { None };
        verdict::judge(&runs, &change, base.as_ref(), || runs.on_change(trees))
    }
}
