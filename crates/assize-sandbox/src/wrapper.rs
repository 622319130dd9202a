//! Runs a command under the operator's wrapper, which is told in variables what to allow.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use crate::plan::Plan;
use crate::{Error, Limits, Output};

pub(crate) fn run(wrapper: &str, plan: Plan, limits: Limits) -> Result<Output, Error> {
    let mut command = Command::new("/bin/sh");
    // The command's words are arguments of the script, so the shell never reads them as code.
    command.args(["-c", &format!("{wrapper} \"$@\""), "sh"]).arg(&plan.program).args(&plan.arguments);
    command.current_dir(&plan.folder).env_clear().envs(plan.variables);
    command.env("SANDBOX_READ", joined(&plan.readable)?);
    command.env("SANDBOX_WRITE", joined(&plan.writable)?);
    command.env("SANDBOX_NETWORK", if plan.network { "1" } else { "0" });
    let limits = assize_system::Limits { deadline: Some(limits.deadline), max_output: limits.max_output };
    Ok(assize_system::run_with_whole_stderr(command, limits)?)
}

fn joined(paths: &[PathBuf]) -> io::Result<OsString> {
    std::env::join_paths(paths).map_err(io::Error::other)
}
