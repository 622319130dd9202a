//! Running git so that the user's settings cannot alter what it reports.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use assize_system::{Limits, Output, RunError};

use crate::GitError;

const MAX_OUTPUT: u64 = 1 << 30;

const SETTINGS: &[&str] = &[
    "apply.ignoreWhitespace=no",
    "core.checkStat=default",
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.trustctime=true",
    "core.untrackedCache=false",
    "core.useReplaceRefs=false",
    "core.warnAmbiguousRefs=false",
    "fetch.writeCommitGraph=false",
    "gc.auto=0",
    "index.sparse=false",
    "maintenance.auto=false",
];

/// A path at which no file can exist.
const NOWHERE: &str = "/dev/null/none";

/// Where and until when git runs.
#[derive(Debug)]
pub(crate) struct Git {
    pub dir: PathBuf,
    pub environment: Vec<(&'static str, PathBuf)>,
    pub deadline: Option<Instant>,
}

/// One invocation.
pub(crate) struct Call {
    pub command: Command,
    name: &'static str,
    deadline: Option<Instant>,
}

impl Git {
    pub fn at(dir: &Path, deadline: Option<Instant>) -> Self {
        Self { dir: dir.to_owned(), environment: Vec::new(), deadline }
    }

    /// For the checkout whose root is `root`, whatever repository the environment names.
    pub fn of_checkout(root: &Path) -> Self {
        let environment = vec![("GIT_DIR", root.join(".git")), ("GIT_WORK_TREE", root.to_owned())];
        Self { dir: root.to_owned(), environment, deadline: None }
    }

    pub fn call(&self, name: &'static str, arguments: &[&str]) -> Call {
        self.call_with(&[], name, arguments)
    }

    pub fn call_with(&self, settings: &[&str], name: &'static str, arguments: &[&str]) -> Call {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.dir);
        command.args(SETTINGS.iter().chain(settings).flat_map(|setting| ["-c", setting])).arg(name).args(arguments);
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0"), ("LC_ALL", "C")]);
        command.envs([("GIT_NO_REPLACE_OBJECTS", "1"), ("GIT_GRAFT_FILE", NOWHERE)]).env_remove("GIT_ATTR_SOURCE");
        command.envs(self.environment.iter().map(|(name, value)| (name, value)));
        Call { command, name, deadline: self.deadline }
    }
}

impl Call {
    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Runs to the end, whatever the exit status.
    pub fn output(self, input: &[u8]) -> Result<Output, GitError> {
        let limits = Limits { deadline: self.deadline, max_output: MAX_OUTPUT };
        assize_system::run(self.command, input, limits).map_err(|error| match error {
            RunError::TimedOut => GitError::TimedOut,
            RunError::Spawn(cause) => GitError::Unavailable(cause),
            other => GitError::failed(self.name, other),
        })
    }

    /// The stdout of a run that must succeed.
    pub fn run(self, input: &[u8]) -> Result<Vec<u8>, GitError> {
        let name = self.name;
        let output = self.output(input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(GitError::failed(name, complaint(&output))) }
    }
}

/// Why git says that it failed.
pub(crate) fn complaint(output: &Output) -> String {
    one_line(&output.stderr).unwrap_or_else(|| output.status.to_string())
}

pub(crate) fn one_line(stderr: &[u8]) -> Option<String> {
    let text = text(stderr);
    let lines = text.lines().map(|line| line.trim_start_matches("fatal: ").trim_start_matches("error: ").trim());
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with("hint:")).take(6).collect();
    (!lines.is_empty()).then(|| lines.join("; "))
}

pub(crate) fn text(bytes: &[u8]) -> String {
    assize_core::text::decode(bytes).into_owned()
}

/// The non-empty pieces between separators.
pub(crate) fn fields(bytes: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    bytes.split(move |byte| *byte == separator).filter(|field| !field.is_empty())
}

pub(crate) fn split_once(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    memchr::memchr(separator, bytes).map(|at| (&bytes[..at], &bytes[at + 1..]))
}
