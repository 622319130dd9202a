//! Runs the binary, and makes assertions about its exit code, output and records.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::{Model, strings, wait_for};

/// A builder for one run of the binary. Each run gets an empty cache, unless `XDG_CACHE_HOME` is set with [`Self::env`].
pub struct Invocation {
    command: Command,
    folder: PathBuf,
}

impl Invocation {
    pub(super) fn new(mut command: Command, sandbox: &Path) -> Self {
        let folder = tempfile::Builder::new().prefix("run").tempdir_in(sandbox).unwrap().keep();
        fs::create_dir(folder.join("records")).unwrap();
        command.env("XDG_CACHE_HOME", folder.join("cache"));
        command.stdout(File::create(folder.join("stdout")).unwrap());
        command.stderr(File::create(folder.join("stderr")).unwrap());
        Self { command, folder }
    }

    pub fn args(mut self, arguments: &[&str]) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn stdin(mut self, content: &str) -> Self {
        fs::write(self.folder.join("stdin"), content).unwrap();
        self.command.stdin(File::open(self.folder.join("stdin")).unwrap());
        self
    }

    pub fn stdout(mut self, target: impl Into<Stdio>) -> Self {
        self.command.stdout(target);
        self
    }

    /// Asks for the audit and SARIF files that [`Run::audit`] and [`Run::sarif`] read.
    pub fn recorded(mut self) -> Self {
        self.command.arg("--audit").arg(self.folder.join("records/audit.json"));
        self.command.arg("--sarif").arg(self.folder.join("records/review.sarif"));
        self
    }

    /// Writes the audit to `path`, so that a later run can read it. [`Run::audit`] still works.
    pub fn recorded_at(mut self, path: &str) -> Self {
        self.command.args(["--audit", path]);
        std::os::unix::fs::symlink(path, self.folder.join("records/audit.json")).unwrap();
        self
    }

    pub fn model(self, model: &Model) -> Self {
        self.env("ASSIZE_BASE_URL", model.url()).env("ASSIZE_MODEL", "scripted-model")
    }

    /// Scripts the model through a fixture file whose `assize_fixture` key has the value `fixture`.
    pub fn fixture(self, fixture: &Value) -> Self {
        let file = self.folder.join("fixture.json");
        fs::write(&file, serde_json::json!({"assize_fixture": fixture}).to_string()).unwrap();
        self.env("ASSIZE_LLM_FIXTURE", file)
    }

    pub fn spawn(mut self) -> Running {
        Running { child: self.command.spawn().unwrap(), folder: self.folder }
    }

    pub fn run(self) -> Run {
        self.spawn().wait()
    }
}

/// A running `assize` process. Dropping this value kills the process.
pub struct Running {
    child: Child,
    folder: PathBuf,
}

impl Running {
    /// Sends the signal of this name, such as `INT`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn wait(mut self) -> Run {
        let status = wait_for("assize to end", || self.child.try_wait().unwrap());
        let read = |name| fs::read_to_string(self.folder.join(name)).unwrap();
        let records = fs::read_dir(self.folder.join("records")).unwrap().map(|entry| entry.unwrap().path());
        let records = records.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
        Run { code: status.code(), stdout: read("stdout"), stderr: read("stderr"), records }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A finished run.
pub struct Run {
    /// The exit code, or `None` if a signal ended the process.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// The path and content of each record file that the run wrote.
    pub records: Vec<(PathBuf, String)>,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts exit 0 and the decision `pass`.
    #[track_caller]
    pub fn passes(self) -> Self {
        self.exits(0).decides("pass")
    }

    /// Asserts exit 3 and the decision `blocked`.
    #[track_caller]
    pub fn blocks(self) -> Self {
        self.exits(3).decides("blocked")
    }

    /// Asserts exit 1 for `reason`, and that no output calls the change clean.
    #[track_caller]
    pub fn inconclusive(self, reason: &str) -> Self {
        let run = self.ends_inconclusive(reason);
        assert_eq!(run.sarif()["runs"][0]["invocations"][0]["executionSuccessful"], false);
        super::assert_lacks(&run.stdout, "No issues found");
        run
    }

    /// Asserts exit 2, an error message that contains each of `parts`, and that nothing else was written.
    #[track_caller]
    pub fn refuses(self, parts: &[&str]) -> Self {
        let run = self.exits(2);
        for part in parts {
            super::assert_has(&run.stderr, part);
        }
        assert!(run.stdout.is_empty() && run.records.is_empty(), "a refusal wrote: {}", run.everything());
        run
    }

    #[track_caller]
    pub fn decides(self, decision: &str) -> Self {
        assert_eq!(self.audit()["gate"]["decision"], decision, "{}", self.stdout);
        self
    }

    /// Parses stdout as JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn audit(&self) -> Value {
        self.record("audit.json")
    }

    /// Like [`Self::inconclusive`], for a run that writes no SARIF.
    pub fn ends_inconclusive(self, reason: &str) -> Self {
        let run = self.exits(1).decides("inconclusive");
        assert!(run.reasons().iter().any(|listed| listed == reason), "{reason} is not the reason:\n{}", run.stdout);
        run
    }

    pub fn sarif(&self) -> Value {
        self.record("review.sarif")
    }

    fn record(&self, name: &str) -> Value {
        let found = self.records.iter().find(|(path, _)| path.ends_with(name));
        serde_json::from_str(&found.unwrap_or_else(|| panic!("no {name} was written:\n{}", self.stderr)).1).unwrap()
    }

    pub fn reasons(&self) -> Vec<String> {
        strings(&self.audit()["gate"]["reasons"]).into_iter().map(str::to_owned).collect()
    }

    pub fn reviewed(&self) -> Vec<String> {
        strings(&self.audit()["coverage"]["reviewed"]).into_iter().map(str::to_owned).collect()
    }

    /// The coverage's `ignored` or `unreviewed` list, as `path: reason`.
    pub fn skipped(&self, list: &str) -> Vec<String> {
        let entry =
            |entry: &Value| format!("{}: {}", entry["path"].as_str().unwrap(), entry["reason"].as_str().unwrap());
        self.audit()["coverage"][list].as_array().unwrap().iter().map(entry).collect()
    }

    /// The status of each tool call in the audit.
    pub fn call_statuses(&self) -> Vec<String> {
        let status = |call: &Value| call["status"].as_str().unwrap().to_owned();
        self.audit()["deliberation"]["calls"].as_array().unwrap().iter().map(status).collect()
    }

    /// All output of the run as one text: stdout, stderr and the records.
    pub fn everything(&self) -> String {
        let records = self.records.iter().map(|(_, content)| content.as_str());
        [self.stdout.as_str(), &self.stderr].into_iter().chain(records).collect::<Vec<_>>().join("\n")
    }
}
