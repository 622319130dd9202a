//! Stage 3: gives up every right that the command must not have, and becomes the command.

use std::error::Error;
use std::fs;
use std::io::{self, ErrorKind, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope, path_beneath_rules,
};
use procfs::{Current, LoadAverage};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::{Resource, Rlimit, Signal, getrlimit, set_parent_process_death_signal, setrlimit, setsid};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::{Ending, Job, filter, raw};

const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
const MAX_FILE_BYTES: u64 = 4 << 30;

pub(super) fn main(job: &Job) -> io::Result<()> {
    // This copy closes when the command starts, which is how the supervisor learns of that.
    let channel = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let failure = match confine(job) {
        Ok(listener) => {
            hand_over(&channel, listener)?;
            become_command(job)
        }
        Err(error) => {
            hand_over(&channel, None)?;
            Ending::Unavailable(error.to_string())
        }
    };
    Ok(serde_json::to_writer(channel, &failure)?)
}

/// Returns the descriptor on which the filter's requests arrive, if there is one.
fn confine(job: &Job) -> Result<Option<OwnedFd>, Box<dyn Error>> {
    setsid()?;
    set_parent_process_death_signal(Some(Signal::KILL))?;
    raw::close_inherited_files_at_exec()?;
    limit_resources(job)?;
    restrict_files(job)?;
    // Landlock has set `no_new_privs`, so not even root gets these back by starting a program.
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    filter::install(job)
}

fn limit_resources(job: &Job) -> Result<(), Box<dyn Error>> {
    // The supervisor counts processes only now and then. This limit stops a flood in between, and it counts all of the user's.
    let threads_on_machine = u64::from(LoadAverage::current()?.max);
    let max_threads = threads_on_machine + 2 * job.max_processes;
    for (resource, limit) in [(Resource::Core, 0), (Resource::Fsize, MAX_FILE_BYTES), (Resource::Nproc, max_threads)] {
        let limit = Some(getrlimit(resource).current.map_or(limit, |current| current.min(limit)));
        setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
    }
    // If the machine runs out of memory first, the kernel should kill the command, and not Assize.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    Ok(())
}

/// Landlock also keeps the command from tracing an outside process, and from reading its memory or environment.
fn restrict_files(job: &Job) -> Result<(), Box<dyn Error>> {
    let version = ABI::from(job.landlock_version);
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(version))?;
    if job.has_scopes() {
        ruleset = ruleset.scope(Scope::from_all(version))?;
    }
    let status = ruleset
        .create()?
        .add_rules(path_beneath_rules(&job.plan.readable, AccessFs::from_read(version)))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::from_file(version)))?
        .add_rules(path_beneath_rules(job.writable(), AccessFs::from_all(version)))?
        .restrict_self()?;
    if status.ruleset == RulesetStatus::NotEnforced || !status.no_new_privs {
        return Err("Landlock is not enforced".into());
    }
    Ok(())
}

/// Sends one byte to the supervisor, with `listener` attached.
fn hand_over(channel: &UnixStream, listener: Option<OwnedFd>) -> io::Result<()> {
    let descriptors: Vec<_> = listener.iter().map(AsFd::as_fd).collect();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        attached.push(SendAncillaryMessage::ScmRights(&descriptors));
    }
    sendmsg(channel, &[IoSlice::new(&[0])], &mut attached, SendFlags::empty())?;
    Ok(())
}

/// Returns only if the command could not be started.
fn become_command(job: &Job) -> Ending {
    let plan = &job.plan;
    let mut command = Command::new(&plan.program);
    command.args(&plan.arguments).current_dir(&plan.folder).stdin(Stdio::null());
    let error = command.env_clear().envs(plan.variables.iter().cloned()).exec();
    if error.kind() == ErrorKind::NotFound { Ending::NotFound } else { Ending::NotStarted(error.to_string()) }
}
