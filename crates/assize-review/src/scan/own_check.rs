//! Runs one of the team's own programs in the sandbox, on the change and on its base.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Instant;

use assize_change::{FileChange, MAX_TEXT_BYTES, SandboxedCopy};
use assize_config::OutsideScanner;
use assize_core::finding::Side;
use assize_core::gate::Outcome;
use assize_core::{Problem, Reason, say};
use assize_git::{Entry, GitError, Mode, ObjectId};
use assize_sandbox::{Error, Limits};
use assize_scan::{ChangedPath, Check, CheckJob, Scan, Trees};
use assize_syntax::{Content, FileType, file_name, is_prose};
use assize_system::Output;

use super::run::ScanInput;

const MAX_OUTPUT_BYTES: u64 = 256 << 20;

pub(super) fn scan(check: &Check, scanner: &OutsideScanner, input: &ScanInput, deadline: Instant) -> Scan {
    let workspace = &input.workspace;
    let is_excluded = |path: &str| scanner.exclusion(path).is_some();
    let may_matter = |path: &str| !is_excluded(path) && (scanner.selects(path) || may_be_settings(path));
    if !workspace.files.iter().any(|file| may_matter(file.path())) {
        return Outcome::Finished(Vec::new()).into();
    }
    let mut trees = match SandboxedTrees::list(scanner, input, deadline) {
        Ok(trees) => trees,
        Err(error) => return Outcome::failed(git_problem(&error)).into(),
    };
    // The deletion that is half of a rename is left to the other half.
    let whole_changes = workspace.files.iter().filter(|file| file.moved_to.is_none());
    let changed: Vec<ChangedPath> = whole_changes.map(|file| trees.changed_path(file)).collect();
    let is_wanted = |path: &str| {
        // A picture is not for a linter, but a file that was only moved may be broken by that.
        let is_text =
            workspace.find(path).is_none_or(|file| file.treatment.is_scanned() || file.treatment.is_unchanged());
        is_text && scanner.selects(path) && !is_excluded(path) && !workspace.is_ignored(path)
    };
    let versions =
        workspace.files.iter().map(|file| (file.path(), file.git.new.as_ref().map(|new| new.id.to_string())));
    let change_id: String = versions.map(|(path, id)| format!("{path}\0{}\0", id.unwrap_or_default())).collect();
    let job = CheckJob {
        changed: &changed,
        is_wanted: &is_wanted,
        is_excluded: &is_excluded,
        has_new_settings: workspace.files.iter().any(|file| is_settings_of(scanner, file)),
        uninstalled_dependencies: workspace.uninstalled_dependencies(),
        change_id: &change_id,
        locale: input.locale(),
    };
    check.scan(&job, &mut trees)
}

/// Whether a file may steer a program that is not about files of its kind, as `pyproject.toml` steers mypy.
fn may_be_settings(path: &str) -> bool {
    let name = file_name(path);
    let is_code = FileType::of_path(path).is_some_and(|file_type| file_type.content() == Content::Code);
    let is_other_code = is_code && !name.starts_with('.') && !name.contains("config") && name.contains('.');
    !is_other_code && !is_prose(path)
}

/// Whether a file that the scanner is not given is named for it, as `ruff.toml` is, or has a section that is.
fn is_settings_of(scanner: &OutsideScanner, file: &FileChange) -> bool {
    if scanner.selects(file.path()) || !may_be_settings(file.path()) {
        return false;
    }
    let program = scanner.settings.options.command.first().map_or("", |program| file_name(program));
    let names_it = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphanumeric()).map(|word| word.strip_suffix("rc").unwrap_or(word));
        words.any(|word| word == program || word == scanner.name)
    };
    let mut lines = file.old.raw.text().lines().chain(file.new.raw.text().lines());
    names_it(file_name(file.path())) || lines.any(|line| line.starts_with('[') && names_it(line))
}

/// The regular files of one tree.
#[derive(Default)]
struct Listing {
    paths: BTreeSet<String>,
    ids: HashMap<String, ObjectId>,
}

impl Listing {
    fn add(&mut self, path: &str, entry: &Entry) {
        if matches!(entry.mode, Mode::File | Mode::Executable) {
            self.paths.insert(path.to_owned());
            self.ids.insert(path.to_owned(), entry.id);
        }
    }
}

struct SandboxedTrees<'a> {
    scanner: &'a OutsideScanner,
    input: &'a ScanInput,
    deadline: Instant,
    old: Listing,
    new: Listing,
    /// It is made for the first run, since a check that has nothing to read needs no sandbox.
    copy: Option<SandboxedCopy>,
}

impl<'a> SandboxedTrees<'a> {
    fn list(scanner: &'a OutsideScanner, input: &'a ScanInput, deadline: Instant) -> Result<Self, GitError> {
        let workspace = &input.workspace;
        let (mut old, mut new) = (Listing::default(), Listing::default());
        for file in workspace.snapshot.repository.files(workspace.snapshot.tree, "")? {
            new.add(&file.path, &file.entry);
            if workspace.find(&file.path).is_none() {
                old.add(&file.path, &file.entry);
            }
        }
        for file in workspace.files.iter() {
            if let Some(entry) = &file.git.old {
                old.add(file.old_path(), entry);
            }
        }
        Ok(Self { scanner, input, deadline, old, new, copy: None })
    }

    fn changed_path(&self, file: &FileChange) -> ChangedPath {
        ChangedPath { old: self.old.paths.get(file.old_path()).cloned(), new: self.new.paths.get(file.path()).cloned() }
    }

    fn listing(&self, side: Side) -> &Listing {
        if side == Side::Old { &self.old } else { &self.new }
    }

    fn copy(&self) -> Result<&SandboxedCopy, Problem> {
        self.copy.as_ref().ok_or_else(|| Problem::new(Reason::InternalError, "no tree is checked out"))
    }

    fn problem(&self, error: &Error) -> Problem {
        let (locale, name) = (self.input.locale(), self.scanner.name.as_str());
        let reason = match error {
            Error::TimedOut => return Problem::new(Reason::ScannerTimeout, say!(locale, "check-timeout", name = name)),
            Error::NotFound(_) => {
                let program = self.scanner.settings.options.command.first().map_or("", String::as_str);
                let detail = say!(locale, "check-missing", name = name, program = program);
                return Problem::new(Reason::ScannerUnavailable, detail);
            }
            Error::TooMuchOutput(_) => Reason::ScannerInvalidOutput,
            _ => Reason::ScannerUnavailable,
        };
        Problem::new(reason, say!(locale, "check-not-run", name = name, cause = error.to_string()))
    }
}

fn git_problem(error: &GitError) -> Problem {
    Problem::new(Reason::RepositoryFailure, error.to_string())
}

impl Trees for SandboxedTrees<'_> {
    fn files(&self, side: Side) -> &BTreeSet<String> {
        &self.listing(side).paths
    }

    fn read(&self, side: Side, path: &str) -> Result<Vec<u8>, Problem> {
        let Some(id) = self.listing(side).ids.get(path) else { return Ok(Vec::new()) };
        match self.input.workspace.snapshot.repository.blob(*id, MAX_TEXT_BYTES) {
            // Such a file is no source code, or makes the review inconclusive by its size.
            Err(GitError::TooLarge { .. }) => Ok(Vec::new()),
            read => read.map_err(|error| git_problem(&error)),
        }
    }

    fn check_out(&mut self, side: Side) -> Result<PathBuf, Problem> {
        let made = self.copy.take().map_or_else(|| SandboxedCopy::new(&self.input.host, &self.input.workspace), Ok);
        let mut copy = made.map_err(|error| self.problem(&error))?;
        copy.check_out(side).map_err(|error| self.problem(&error))?;
        Ok(self.copy.insert(copy).root().to_owned())
    }

    fn read_copy(&self, path: &str) -> Option<Vec<u8>> {
        self.copy.as_ref()?.read(path)
    }

    fn write(&self, path: &str, content: &[u8]) -> Result<(), Problem> {
        self.copy()?.write(path, content).map_err(|error| self.problem(&error))
    }

    fn run(&self, command: &[String]) -> Result<Output, Problem> {
        let network = self.scanner.settings.options.network;
        let limits = Limits { deadline: self.deadline, max_output: MAX_OUTPUT_BYTES, network };
        let output = self.copy()?.run(command, limits).map_err(|error| self.problem(&error))?;
        Ok(Output { status: output.status, stdout: output.stdout, stderr: output.stderr })
    }
}
