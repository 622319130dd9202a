//! The coding agents that `assize hook` supports, and the differences between their hook protocols.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::environment;

/// The names that agents give their shell tool. A call of one of these tools must have a command.
pub(super) const SHELL_TOOLS: [&str; 4] = ["Bash", "run_shell_command", "shell", "exec_command"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Agent {
    ClaudeCode,
    Codex,
    GeminiCli,
}

/// How one agent configures and calls its hooks.
pub(super) struct Protocol {
    /// The value of `--agent`.
    pub(super) name: &'static str,
    /// The path of the file that configures hooks, relative to the project's root.
    pub(super) settings_path: &'static str,
    /// Whether the settings file may be JSON with comments.
    pub(super) allows_comments: bool,
    /// The name of the event that fires when the agent wants to finish.
    pub(super) stop_event: &'static str,
    /// The name of the event that fires before a tool call.
    pub(super) tool_event: &'static str,
    /// The pattern in the settings that matches the tools which run shell commands.
    pub(super) shell_matcher: &'static str,
    /// The unit of timeouts in the settings: 1 for seconds, 1000 for milliseconds.
    pub(super) timeout_units_per_second: u32,
    /// Whether the agent itself limits how often a stop hook can send it back to work.
    pub(super) limits_stop_retries: bool,
    /// The environment variable in which the agent passes the project's folder.
    project_variable: Option<&'static str>,
}

const CLAUDE_CODE: Protocol = Protocol {
    name: "claude-code",
    settings_path: ".claude/settings.json",
    allows_comments: false,
    stop_event: "Stop",
    tool_event: "PreToolUse",
    shell_matcher: "Bash|Monitor",
    timeout_units_per_second: 1,
    limits_stop_retries: true,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
};
const CODEX: Protocol = Protocol {
    name: "codex",
    settings_path: ".codex/hooks.json",
    shell_matcher: "Bash",
    limits_stop_retries: false,
    project_variable: None,
    ..CLAUDE_CODE
};
const GEMINI_CLI: Protocol = Protocol {
    name: "gemini-cli",
    settings_path: ".gemini/settings.json",
    allows_comments: true,
    stop_event: "AfterAgent",
    tool_event: "BeforeTool",
    shell_matcher: "run_shell_command",
    timeout_units_per_second: 1000,
    limits_stop_retries: false,
    project_variable: Some("GEMINI_PROJECT_DIR"),
};

impl Agent {
    pub(super) fn protocol(self) -> &'static Protocol {
        match self {
            Self::ClaudeCode => &CLAUDE_CODE,
            Self::Codex => &CODEX,
            Self::GeminiCli => &GEMINI_CLI,
        }
    }

    /// Returns the folder that the agent was started in, if the agent passes it to its hooks.
    pub(super) fn project_folder(self) -> Option<PathBuf> {
        environment::variable(self.protocol().project_variable?).filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    /// Returns the reply that denies a tool call. Replying "ask the user" would be unsafe, as Codex then runs the command.
    pub(super) fn denial(self, reason: &str) -> Value {
        match self {
            Self::GeminiCli => json!({"decision": "deny", "reason": reason}),
            Self::ClaudeCode | Self::Codex => json!({"hookSpecificOutput": {
                "hookEventName": self.protocol().tool_event,
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }}),
        }
    }

    /// Returns the reply to a stop event that makes the agent continue working.
    pub(super) fn continue_reply(self, reason: &str) -> Value {
        let decision = if self == Self::GeminiCli { "deny" } else { "block" };
        json!({"decision": decision, "reason": reason})
    }
}
