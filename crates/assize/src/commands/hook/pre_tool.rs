//! The pre-tool hook, which denies shell commands that cannot be undone.

use assize_config::language;
use assize_core::text::clip;
use assize_core::{Redacted, say};
use assize_host::Host;
use assize_workflows::mission::irreversible;

use super::agent::Agent;
use super::payload::Payload;
use super::session::Session;
use crate::{exit_code, output};

/// The most of a denied command that the reply quotes.
const MAX_QUOTED_BYTES: usize = 400;

/// Prints a denial if the tool call is irreversible, and otherwise prints nothing.
///
/// The hook never replies "allow", because the agent would then skip its own permission checks.
pub(super) fn run(agent: Agent, payload: &Payload, mut host: Host) -> anyhow::Result<u8> {
    let Some(script) = payload.script()? else { return Ok(exit_code::SUCCESS) };
    if let Some(cwd) = &payload.cwd {
        host.dir.push(cwd);
    }

    // The stop hook needs to know where each repository stood before the agent's first command.
    let session = Session::of(payload);
    if let Some(project) = agent.project_folder() {
        session.record_start(&project, &host);
    }
    session.record_start(&host.dir, &host);

    if let Some(folder) = payload.tool_folder() {
        host.dir.push(folder);
    }
    if let Some(command) = irreversible(&host, &script) {
        let command = Redacted::new(&command);
        let reason = say!(language(&host.dir), "hook-held", command = clip(&command, MAX_QUOTED_BYTES).as_ref());
        output::print_or_fail(&output::json_line(&agent.denial(&reason))?)?;
    }
    Ok(exit_code::SUCCESS)
}
