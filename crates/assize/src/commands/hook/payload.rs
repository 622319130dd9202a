//! Parses the JSON event that an agent sends to a hook on stdin.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use assize_core::text::decode;
use assize_syntax::shell;
use serde::Deserialize;
use serde_json::Value;

use super::agent::SHELL_TOOLS;

const MAX_EVENT_BYTES: u64 = 64 << 20;

/// The fields of an event that the hooks use.
#[derive(Default, Deserialize)]
pub(super) struct Payload {
    pub(super) session_id: Option<String>,
    /// The agent's current folder.
    pub(super) cwd: Option<PathBuf>,
    /// Whether a stop hook has already sent the agent back to work.
    pub(super) stop_hook_active: Option<bool>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
}

impl Payload {
    /// Reads the event from stdin.
    pub(super) fn read() -> anyhow::Result<Self> {
        let mut bytes = Vec::new();
        std::io::stdin().take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes).context("cannot read the hook's event")?;
        ensure!(
            bytes.len() as u64 <= MAX_EVENT_BYTES,
            "the hook's event is larger than the limit of {MAX_EVENT_BYTES} bytes"
        );
        serde_json::from_str(&decode(&bytes)).context("stdin holds no event of an agent's hook")
    }

    /// Returns the shell script that the tool call would run, or `None` if the tool runs no script.
    pub(super) fn script(&self) -> anyhow::Result<Option<String>> {
        let tool = self.tool_name.as_deref().context("the hook's event names no tool")?;
        // Codex puts the text of a patch in the `command` field, but that text is not run.
        if tool == "apply_patch" {
            return Ok(None);
        }
        let command = ["command", "cmd"].iter().find_map(|key| self.tool_input.get(key));
        let script = command.and_then(command_as_script);
        ensure!(script.is_some() || !SHELL_TOOLS.contains(&tool), "the call of {tool} has no command to read");
        Ok(script)
    }

    /// Returns the folder that the tool call asks to run in, if it names one.
    pub(super) fn tool_folder(&self) -> Option<&str> {
        ["dir_path", "workdir"].iter().find_map(|key| self.tool_input[key].as_str())
    }
}

/// An agent gives a command either as a script or as a list of arguments. A list is quoted into a script.
fn command_as_script(command: &Value) -> Option<String> {
    if let Some(script) = command.as_str() {
        return Some(script.to_owned());
    }
    let arguments = Vec::<String>::deserialize(command).ok()?;
    Some(shell::quote(&arguments))
}
