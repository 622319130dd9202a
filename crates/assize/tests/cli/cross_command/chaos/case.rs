//! Running one case, and looking for what it left behind.

use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;
use std::{fmt, fs};

use serde_json::Value;

use super::stage::Stage;
use super::wire::{Fault, Script, Server, Target};
use crate::support::Repo;

/// Only a hang or a leak takes this long.
const PATIENCE: Duration = Duration::from_secs(40);
/// Outlasts [`PATIENCE`], yet ends by itself if it is leaked.
pub const STALL: &str = "sleep 60";

/// All that goes wrong in a case. Shell code finds the case's folder in `$CASE`.
#[derive(Debug, Default)]
pub struct Faults {
    pub target: Target,
    pub replies: Vec<Fault>,
    /// Runs instead of the scanner or the model's program, whose good output is the file `$REPORT`.
    pub program: Option<String>,
    /// Takes the place of the case's input.
    pub input: Option<Vec<u8>>,
    /// Runs instead of the git call of this number.
    pub git: Option<(usize, String)>,
    /// Runs in the shell that then becomes Assize. It may move `$AUDIT` and `$SARIF`; descriptor 8 is a closed pipe.
    pub before: String,
    pub signal: Option<(&'static str, Duration)>,
    /// Whether a fault is only ended by `--timeout`.
    pub needs_timeout: bool,
}

pub struct Case<'a> {
    pub repo: &'a Repo,
    pub arguments: Vec<String>,
    pub script: Script,
    pub environment: Vec<(&'static str, &'static str)>,
    /// A hook's event, or the record for `--since` if that is the last argument.
    pub input: String,
    /// The main fault's name in the tally.
    pub fault: String,
    pub faults: Faults,
}

pub struct Outcome {
    pub status: ExitStatus,
    /// Whether whoever ran it would go on as if all were well.
    pub passed: bool,
    /// Both streams.
    pub output: String,
    /// Whether a fault was reached, rather than overtaken by a timeout or by the end of the run.
    pub struck: bool,
    /// Each broken promise, other than the exit code.
    pub mess: Vec<String>,
}

impl<'a> Case<'a> {
    pub fn new(repo: &'a Repo, script: Script, arguments: &[&str]) -> Self {
        let arguments = arguments.iter().map(|&argument| argument.to_owned()).collect();
        let (input, fault) = Default::default();
        Self { repo, arguments, script, environment: Vec::new(), input, fault, faults: Faults::default() }
    }

    pub fn review(repo: &'a Repo, script: Script) -> Self {
        Self::new(repo, script, &["review", "--base", "main"])
    }

    pub fn without_faults(self) -> Self {
        Self { faults: Faults::default(), ..self }
    }

    pub fn run(&self, stage: &Stage) -> Outcome {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let server = Server::start(self.script, self.faults.target, self.faults.replies.clone());
        let mut command = self.command(stage, folder);
        if !self.environment.iter().any(|(name, _)| *name == "ASSIZE_PROVIDER") {
            command.envs(server.environment());
        }

        // Every descendant inherits this socket as descriptor 9, so it ends only when the last of them has.
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        command.stdout(OwnedFd::from(theirs.try_clone().unwrap())).stderr(OwnedFd::from(theirs));
        let mut child = command.stdin(std::io::pipe().unwrap().1).spawn().unwrap();
        drop(command);
        if let Some((signal, delay)) = self.faults.signal {
            std::thread::sleep(delay);
            Command::new("sh").args(["-c", &format!("kill -s {signal} {}", child.id())]).status().unwrap();
        }
        let (mut output, mut mess) = (Vec::new(), Vec::new());
        ours.set_read_timeout(Some(PATIENCE)).unwrap();
        if ours.read_to_end(&mut output).is_err() {
            mess.push(if child.try_wait().unwrap().is_some() { "a leaked process" } else { "a hang" }.to_owned());
            child.kill().unwrap();
        }
        let (status, output) = (child.wait().unwrap(), String::from_utf8_lossy(&output).into_owned());

        if ["panicked at", "internal_error", "overflowed its stack"].iter().any(|sign| output.contains(sign)) {
            mess.push("a panic".into());
        }
        if status.code().is_none() && self.faults.signal.is_none() {
            mess.push(format!("a crash, {status}"));
        }
        mess.extend(self.leftovers(folder));
        let interrupted = self.faults.signal.is_some() && status.code().is_none_or(|code| code > 128);
        let is_in_sandbox = self.faults.program.is_some() && std::ptr::eq(self.repo, &stage.sarif);
        let is_certain = !self.faults.before.is_empty() || self.faults.input.is_some() || is_in_sandbox;
        let struck = server.struck() || folder.join("struck").exists() || is_certain || interrupted;
        Outcome { status, passed: self.passed(status, &output), output, struck, mess }
    }

    pub fn is_hook(&self) -> bool {
        self.arguments[0] == "hook"
    }

    /// An agent goes on after any code of a hook but 2, unless the answer objects.
    fn passed(&self, status: ExitStatus, output: &str) -> bool {
        let objects = [r#""block""#, r#""deny""#, "DID NOT PASS"].iter().any(|sign| output.contains(sign));
        if self.is_hook() { status.code().is_some_and(|code| code != 2) && !objects } else { status.success() }
    }

    fn command(&self, stage: &Stage, folder: &Path) -> Command {
        let Faults { program, input, git, before, replies, needs_timeout, .. } = &self.faults;
        for name in ["tmp", "records"] {
            fs::create_dir(folder.join(name)).unwrap();
        }
        let mut path = vec![folder.to_owned(), stage.props.outside("bin")];
        if let Some(script) = program {
            fs::write(folder.join("program-fault"), script).unwrap();
        }
        fs::write(folder.join("input"), input.as_deref().unwrap_or(self.input.as_bytes())).unwrap();
        if let Some((call, script)) = git {
            fs::write(folder.join(format!("git-fault-{call}")), script).unwrap();
            path.insert(1, stage.props.outside("wrapped"));
        }
        let ending = match self.arguments[0].as_str() {
            "hook" => r#"< "$CASE/input""#,
            "review" if !self.input.is_empty() => r#""$CASE/input" --audit "$AUDIT""#,
            "review" => r#"--audit "$AUDIT" --sarif "$SARIF""#,
            _ => r#"--audit "$AUDIT""#,
        };
        let launch = format!(
            "exec 9>&2 8>&0 < /dev/null; ulimit -c 0; AUDIT=$CASE/records/audit.json SARIF=$CASE/records/review.sarif
            {before}
            exec \"$0\" \"$@\" {ending}"
        );
        let mut command = self.repo.command("/bin/sh");
        command.args(["-c", &launch]).arg(&stage.binary).args(&self.arguments);
        command.env("PATH", std::env::join_paths(path).unwrap()).env("CASE", folder);
        command.env("TMPDIR", folder.join("tmp")).env("XDG_CACHE_HOME", folder.join("cache"));
        command.env("XDG_STATE_HOME", folder.join("state")).envs(self.environment.iter().copied());
        if *needs_timeout {
            command.args(["--timeout", "0.95"]);
        }
        if replies.iter().any(Fault::never_ends) {
            command.env("ASSIZE_REQUEST_TIMEOUT", "0.3");
        }
        command
    }

    fn leftovers(&self, folder: &Path) -> Vec<String> {
        let mut mess: Vec<_> = entries(&folder.join("tmp")).iter().map(|path| format!("scratch: {path:?}")).collect();
        // A record that says "pass" is true when all that failed was delivering it.
        let may_pass = !self.script.objects() && !self.faults.before.is_empty();
        for path in ["records", "cache", "state"].iter().flat_map(|name| entries(&folder.join(name))) {
            if path.file_name().unwrap().as_encoded_bytes().starts_with(b".assize-") {
                mess.push(format!("a draft: {path:?}"));
            } else if path.starts_with(folder.join("records")) {
                match serde_json::from_slice::<Value>(&fs::read(&path).unwrap()) {
                    Err(_) => mess.push(format!("half written: {path:?}")),
                    Ok(record) if self.is_faulty() && !may_pass && approves(&record) => {
                        mess.push(format!("a pass on record: {path:?}"));
                    }
                    Ok(_) => {}
                }
            }
        }
        mess
    }

    fn is_faulty(&self) -> bool {
        self.script.objects() || !self.faults.replies.is_empty() || self.faults.program.is_some()
    }
}

impl fmt::Display for Case<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "assize {}; {:?}; {:?}", self.arguments.join(" "), self.script, self.faults)
    }
}

fn approves(record: &Value) -> bool {
    record["gate"]["decision"] == "pass" || record["decision"] == "GO"
}

/// Every file and folder below `folder`.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let found = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    found.flat_map(|path| [entries(&path), vec![path]].concat()).collect()
}
