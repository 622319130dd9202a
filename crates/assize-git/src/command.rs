//! Runs git in such a way that the user's settings cannot alter what it reports.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use assize_system::{Limits, Output, RunError};

use crate::GitError;

const MAX_OUTPUT: u64 = 1 << 30;

/// These override the user's settings in every call.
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
const NONEXISTENT_PATH: &str = "/dev/null/none";

/// The variables by which git tells a hook about its repository, besides `GIT_DIR` and `GIT_WORK_TREE`.
const HOOK_VARIABLES: [&str; 4] =
    ["GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"];

/// The folder, environment and deadline with which git runs.
#[derive(Debug)]
pub(crate) struct Git {
    pub dir: PathBuf,
    pub environment: Vec<(&'static str, PathBuf)>,
    pub deadline: Option<Instant>,
}

/// A git command that is ready to run.
pub(crate) struct Call {
    pub command: Command,
    name: &'static str,
    deadline: Option<Instant>,
    writes_to_temp_folder: bool,
}

impl Git {
    pub fn at(dir: &Path, deadline: Option<Instant>) -> Self {
        Self { dir: dir.to_owned(), environment: Vec::new(), deadline }
    }

    /// Runs git on the checkout at `root`, whatever repository the environment names.
    pub fn of_checkout(root: &Path) -> Self {
        let environment = vec![("GIT_DIR", root.join(".git")), ("GIT_WORK_TREE", root.to_owned())];
        Self { dir: root.to_owned(), environment, deadline: None }
    }

    pub fn call(&self, name: &'static str, arguments: &[&str]) -> Call {
        self.call_with(&[], name, arguments)
    }

    /// Prepares `git NAME ARGUMENTS`, with each of `settings` passed through `-c`.
    pub fn call_with(&self, settings: &[&str], name: &'static str, arguments: &[&str]) -> Call {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.dir);
        command.args(SETTINGS.iter().chain(settings).flat_map(|setting| ["-c", setting])).arg(name).args(arguments);
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0"), ("LC_ALL", "C")]);
        command
            .envs([("GIT_NO_REPLACE_OBJECTS", "1"), ("GIT_GRAFT_FILE", NONEXISTENT_PATH)])
            .env_remove("GIT_ATTR_SOURCE");
        command.envs(self.environment.iter().map(|(name, value)| (name, value)));
        Call { command, name, deadline: self.deadline, writes_to_temp_folder: false }
    }

    /// Returns the URL of the remote `origin` as it is written in the settings.
    pub fn origin(&self) -> Option<String> {
        // If the remote has several URLs, git fetches from the first.
        let urls = self.call("config", &["-z", "--get-all", "remote.origin.url"]).run(&[]).ok()?;
        fields(&urls, 0).next().map(|url| text(url.trim_ascii()))
    }

    /// Returns `Name <email>` from the settings, or just the name or the email if only one is set.
    pub fn user(&self) -> Option<String> {
        let settings = self.call("config", &["-z", "--get-regexp", r"^user\.(name|email)$"]).run(&[]).ok()?;
        let settings: HashMap<_, _> = fields(&settings, 0).filter_map(|setting| split_once(setting, b'\n')).collect();
        let get = |key: &str| settings.get(key.as_bytes()).filter(|value| !value.is_empty()).map(|value| text(value));
        match (get("user.name"), get("user.email")) {
            (Some(name), Some(email)) => Some(format!("{name} <{email}>")),
            (name, email) => name.or(email),
        }
    }
}

impl Call {
    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Keeps a hook's index and objects from a command that runs in another repository.
    pub fn outside_any_hook(mut self) -> Self {
        for name in HOOK_VARIABLES {
            self.command.env_remove(name);
        }
        self
    }

    /// Marks a command that writes only to the temporary folder, so that a lack of space is blamed on that folder.
    pub fn in_temp_folder(self) -> Self {
        Self { writes_to_temp_folder: true, ..self }
    }

    /// Runs the command and returns its output, whatever the exit status. A full temporary folder is an error.
    pub fn output(self, input: &[u8]) -> Result<Output, GitError> {
        let limits = Limits { deadline: self.deadline, max_output: MAX_OUTPUT };
        let output = assize_system::run(self.command, input, limits).map_err(|error| match error {
            RunError::TimedOut => GitError::TimedOut,
            RunError::Spawn(cause) => GitError::Unavailable(cause),
            other => GitError::failed(self.name, other),
        })?;
        if self.writes_to_temp_folder && !output.status.success() && says_out_of_space(&output.stderr) {
            return Err(GitError::TempFolder(assize_system::in_temp_folder(io::ErrorKind::StorageFull.into())));
        }
        Ok(output)
    }

    /// Runs the command and returns its stdout. A failing exit status is an error.
    pub fn run(self, input: &[u8]) -> Result<Vec<u8>, GitError> {
        let name = self.name;
        let output = self.output(input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(GitError::failed(name, error_message(&output))) }
    }
}

fn says_out_of_space(stderr: &[u8]) -> bool {
    let message = text(stderr).to_lowercase();
    ["no space left on device", "out of diskspace", "quota exceeded"].iter().any(|words| message.contains(words))
}

/// Returns git's error message, or its exit status if it printed none.
pub(crate) fn error_message(output: &Output) -> String {
    summarize_stderr(&output.stderr).unwrap_or_else(|| output.status.to_string())
}

/// Joins the first lines of git's stderr into one, without hints and without prefixes such as `fatal: `.
pub(crate) fn summarize_stderr(stderr: &[u8]) -> Option<String> {
    let text = text(stderr);
    let lines = text.lines().map(|line| line.trim_start_matches("fatal: ").trim_start_matches("error: ").trim());
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with("hint:")).take(6).collect();
    (!lines.is_empty()).then(|| lines.join("; "))
}

pub(crate) fn text(bytes: &[u8]) -> String {
    assize_core::text::decode(bytes).into_owned()
}

/// Splits `bytes` at `separator`, and drops the empty pieces.
pub(crate) fn fields(bytes: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    bytes.split(move |byte| *byte == separator).filter(|field| !field.is_empty())
}

pub(crate) fn split_once(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    memchr::memchr(separator, bytes).map(|at| (&bytes[..at], &bytes[at + 1..]))
}
