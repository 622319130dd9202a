//! `assize hook`: answering a coding agent's hooks, each in the agent's own protocol.

mod agent;
mod session;
mod settings;
mod stop;
mod work;

use std::io::Read;
use std::path::PathBuf;

pub(super) use agent::Agent;
use anyhow::{Context, ensure};
use assize_config::language;
use assize_core::text::{clip, decode};
use assize_core::{Redacted, say};
use assize_host::Host;
use assize_syntax::shell;
use assize_workflows::mission::irreversible;
use serde::Deserialize;
use serde_json::Value;
use session::Session;
pub(super) use settings::install;

use crate::output;

const MAX_EVENT_BYTES: u64 = 64 << 20;
const MAX_SHOWN_BYTES: usize = 400;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    event: Event,
}

#[derive(clap::Subcommand)]
enum Event {
    /// Review the agent's work when it wants to finish, and send it back if that does not pass
    Stop(Box<stop::Arguments>),
    /// Hold back a shell command that cannot be undone
    PreTool {
        /// Whose protocol to speak
        #[arg(long, value_enum, ignore_case = true)]
        agent: Agent,
    },
}

/// What an agent sends on stdin, as far as it matters here.
#[derive(Default, Deserialize)]
struct Payload {
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    /// Whether the agent has been sent back already.
    stop_hook_active: Option<bool>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
}

impl Payload {
    fn read() -> anyhow::Result<Self> {
        let mut bytes = Vec::new();
        std::io::stdin().take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes).context("cannot read the hook's event")?;
        ensure!(
            bytes.len() as u64 <= MAX_EVENT_BYTES,
            "the hook's event is larger than the limit of {MAX_EVENT_BYTES} bytes"
        );
        serde_json::from_str(&decode(&bytes)).context("stdin holds no event of an agent's hook")
    }

    /// The shell text that the tool would run, if it runs any.
    fn script(&self) -> anyhow::Result<Option<String>> {
        let tool = self.tool_name.as_deref().context("the hook's event names no tool")?;
        let given = ["command", "cmd"].iter().find_map(|key| self.tool_input.get(key));
        let words = given.and_then(|given| Vec::<String>::deserialize(given).ok());
        let script =
            given.and_then(Value::as_str).map(str::to_owned).or_else(|| words.map(|words| shell::quote(&words)));
        ensure!(script.is_some() || !agent::SHELL_TOOLS.contains(&tool), "the call of {tool} has no command to read");
        // Codex gives the text of a patch as its command.
        Ok(script.filter(|_| tool != "apply_patch"))
    }
}

pub fn run(Arguments { event }: Arguments, host: Host) -> anyhow::Result<u8> {
    match event {
        Event::Stop(arguments) => stop::run(*arguments, Payload::read(), host),
        Event::PreTool { agent } => pre_tool(agent, &Payload::read()?, host),
    }
}

/// It never says "allow": that would skip the agent's own permissions.
fn pre_tool(agent: Agent, payload: &Payload, mut host: Host) -> anyhow::Result<u8> {
    let Some(script) = payload.script()? else { return Ok(0) };
    let session = Session::of(payload);
    host.dir.extend(&payload.cwd);
    for folder in agent.project_folder().iter().chain([&host.dir]) {
        session.note_start(folder, &host);
    }
    host.dir.extend(["dir_path", "workdir"].iter().find_map(|key| payload.tool_input[key].as_str()));
    let Some(command) = irreversible(&host, &script) else { return Ok(0) };
    let command = Redacted::new(&command);
    let reason = say!(language(&host.dir), "hook-held", command = clip(&command, MAX_SHOWN_BYTES).as_ref());
    output::deliver(&output::json_line(&agent.denial(&reason))?)?;
    Ok(0)
}
