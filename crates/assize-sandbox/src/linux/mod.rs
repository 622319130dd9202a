//! The built-in sandbox. It needs no privilege, and no program but Assize's own.
//!
//! Assize starts itself three times over, because each stage changes its process for good:
//!
//! 1. `launcher` enters new namespaces, where the system allows that.
//! 2. `supervisor` enforces the limits, answers the system calls that a filter cannot judge, and kills what is left.
//! 3. `confined` gives up its rights through Landlock and seccomp, and becomes the command.

mod caller;
mod calls;
mod confined;
mod filter;
mod launcher;
mod processes;
#[allow(unsafe_code, reason = "these system calls have no safe wrapper in our dependencies")]
mod raw;
mod requests;
mod sockets;
mod supervisor;

use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use procfs::Current;
use serde::{Deserialize, Serialize};

use crate::plan::Plan;
use crate::{Confinement, Error, Limits, Output, Settings};

/// The first argument of every stage.
const STAGE_FLAG: &str = "--sandbox-stage";
/// This works even after an upgrade has replaced the file. And `pkill assize` spares the supervisor, which cleans up.
const OWN_PROGRAM: &str = "/proc/self/exe";
const JOB_FILE: &str = "job.json";
const ENDING_FILE: &str = "ending.json";
/// The newest version of Landlock whose rights this code knows.
const NEWEST_LANDLOCK: i32 = 9;
/// How long after the deadline the supervisor may take to kill everything.
const GRACE_PERIOD: Duration = Duration::from_secs(5);
const MIN_PROCESSES: u64 = 1024;
const PROCESSES_PER_CORE: u64 = 128;

/// What the stages are told.
#[derive(Clone, Serialize, Deserialize)]
struct Job {
    plan: Plan,
    assize_pid: u32,
    stage_program: PathBuf,
    /// The folder of this job's file, and of the ending's.
    control_folder: PathBuf,
    has_namespaces: bool,
    can_borrow_sockets: bool,
    landlock_version: i32,
    time: Duration,
    max_memory_mb: u64,
    max_processes: u64,
}

/// What the stages report. It goes through a file that the command cannot write, so it cannot be forged.
#[derive(Serialize, Deserialize)]
enum Ending {
    /// The command ended by itself, with this wait status.
    Exited(i32),
    NotFound,
    NotStarted(String),
    TimedOut,
    TooMuchMemory,
    TooManyProcesses,
    /// Assize has stopped waiting, or the supervisor got a signal.
    Stopped,
    NoNamespaces,
    Unavailable(String),
}

impl Job {
    fn stage(&self, name: &str) -> Command {
        let mut command = Command::new(&self.stage_program);
        command.args([STAGE_FLAG, name]).arg(self.control_folder.join(JOB_FILE)).env_clear().current_dir("/");
        command
    }

    fn report(&self, ending: &Ending) -> io::Result<()> {
        fs::write(self.control_folder.join(ENDING_FILE), serde_json::to_vec(ending)?)
    }

    fn writable(&self) -> Vec<PathBuf> {
        let mut writable = self.plan.writable.clone();
        if self.has_namespaces {
            writable.extend(["/dev/shm", "/dev/pts", "/dev/ptmx"].map(PathBuf::from));
        }
        writable
    }

    /// Whether Landlock keeps signals and abstract sockets inside the sandbox.
    fn has_scopes(&self) -> bool {
        self.landlock_version >= 6
    }

    /// Whether Landlock keeps a command from the socket files of Docker, D-Bus or an SSH agent.
    fn guards_socket_files(&self) -> bool {
        self.landlock_version >= 9
    }

    /// Whether the command's own servers depend on `sockets.rs`.
    fn supervises_sockets(&self) -> bool {
        let kernel_is_enough = self.has_namespaces && self.guards_socket_files();
        self.can_borrow_sockets && !self.plan.network && !kernel_is_enough
    }
}

pub(crate) fn run(
    plan: Plan,
    settings: &Settings,
    control_folder: &Path,
    limits: Limits,
) -> Result<(Output, Confinement), Error> {
    let landlock_version = raw::landlock_version().map_err(|error| {
        Error::Unavailable(format!("this system has no Landlock, which needs Linux 5.13 ({error})"))
    })?;
    let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
    let mut job = Job {
        plan,
        assize_pid: std::process::id(),
        stage_program: settings.stage_program.clone().unwrap_or_else(|| OWN_PROGRAM.into()),
        control_folder: control_folder.canonicalize()?,
        has_namespaces: true,
        can_borrow_sockets: caller::can_borrow_sockets(),
        landlock_version: landlock_version.min(settings.max_landlock_version.unwrap_or(NEWEST_LANDLOCK)),
        time: Duration::ZERO,
        max_memory_mb: settings.max_memory_mb.map_or_else(half_of_memory_mb, Ok)?,
        max_processes: settings.max_processes.unwrap_or(MIN_PROCESSES.max(cores * PROCESSES_PER_CORE)),
    };
    let (mut output, mut ending) = launch(&mut job, limits)?;
    if matches!(ending, Ending::NoNamespaces) {
        job.has_namespaces = false;
        (output, ending) = launch(&mut job, limits)?;
    }

    let has_loopback = job.has_namespaces || job.can_borrow_sockets;
    let Job { landlock_version, has_namespaces, max_memory_mb, max_processes, .. } = job;
    let program = job.plan.program.to_string_lossy();
    match ending {
        Ending::Exited(status) => {
            let confinement =
                Confinement::Kernel { landlock_version, has_namespaces, has_loopback, max_memory_mb, max_processes };
            Ok((Output { status: ExitStatus::from_raw(status), ..output }, confinement))
        }
        Ending::NotFound => Err(Error::NotFound(program.into_owned())),
        Ending::NotStarted(cause) => Err(Error::NotStarted(format!("{program}: {cause}"))),
        Ending::TimedOut => Err(Error::TimedOut),
        Ending::TooMuchMemory => Err(Error::TooMuchMemory(max_memory_mb)),
        Ending::TooManyProcesses => Err(Error::TooManyProcesses(max_processes)),
        Ending::Stopped | Ending::NoNamespaces => Err(io::Error::other("it was stopped from outside").into()),
        Ending::Unavailable(cause) => Err(Error::Unavailable(cause)),
    }
}

fn half_of_memory_mb() -> io::Result<u64> {
    Ok((procfs::Meminfo::current().map_err(io::Error::other)?.mem_total / 2) >> 20)
}

/// Starts the first stage, and waits for the last to end.
fn launch(job: &mut Job, limits: Limits) -> Result<(Output, Ending), Error> {
    job.time = limits.deadline.saturating_duration_since(Instant::now());
    let ending_file = job.control_folder.join(ENDING_FILE);
    fs::write(&ending_file, "")?;
    fs::write(job.control_folder.join(JOB_FILE), serde_json::to_vec(job).map_err(io::Error::from)?)?;

    let limits =
        assize_system::Limits { deadline: Some(limits.deadline + GRACE_PERIOD), max_output: limits.max_output };
    let output = assize_system::run_with_whole_stderr(job.stage("launcher"), limits)?;
    match serde_json::from_slice(&fs::read(ending_file)?) {
        Ok(ending) => Ok((output, ending)),
        Err(_) => Err(io::Error::other(format!("its supervisor ended without a report ({})", output.status)).into()),
    }
}

/// If this process was started as a stage of the sandbox, runs the stage and returns the code to exit with.
///
/// `main` has to call this first: a process with threads cannot enter a namespace.
pub fn run_stage() -> Option<u8> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let [flag, stage, job_file] = arguments.as_slice() else { return None };
    if flag != STAGE_FLAG {
        return None;
    }
    let run = || {
        let job: Job = serde_json::from_slice(&fs::read(job_file)?)?;
        match stage.to_str() {
            Some("launcher") => launcher::main(&job),
            Some("supervisor") => supervisor::main(&job),
            _ => confined::main(&job),
        }
    };
    Some(u8::from(run().is_err()))
}
