//! Where the agents' protocols differ.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::environment;

/// The tools that always carry a command.
pub(super) const SHELL_TOOLS: [&str; 4] = ["Bash", "run_shell_command", "shell", "exec_command"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Agent {
    ClaudeCode,
    Codex,
    GeminiCli,
}

pub(super) struct Protocol {
    pub(super) name: &'static str,
    /// The project's file of hooks.
    pub(super) settings: &'static str,
    pub(super) allows_comments: bool,
    pub(super) stop_event: &'static str,
    pub(super) tool_event: &'static str,
    pub(super) shell_tools: &'static str,
    /// How many of its units of a timeout make a second.
    pub(super) units_per_second: u32,
    /// Whether the agent gives up by itself on a stop hook that always refuses.
    pub(super) caps_refusals: bool,
    project_variable: Option<&'static str>,
}

const CLAUDE_CODE: Protocol = Protocol {
    name: "claude-code",
    settings: ".claude/settings.json",
    allows_comments: false,
    stop_event: "Stop",
    tool_event: "PreToolUse",
    shell_tools: "Bash|Monitor",
    units_per_second: 1,
    caps_refusals: true,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
};
const CODEX: Protocol = Protocol {
    name: "codex",
    settings: ".codex/hooks.json",
    shell_tools: "Bash",
    caps_refusals: false,
    project_variable: None,
    ..CLAUDE_CODE
};
const GEMINI_CLI: Protocol = Protocol {
    name: "gemini-cli",
    settings: ".gemini/settings.json",
    allows_comments: true,
    stop_event: "AfterAgent",
    tool_event: "BeforeTool",
    shell_tools: "run_shell_command",
    units_per_second: 1000,
    caps_refusals: false,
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

    /// The folder that the agent was started in, if it says.
    pub(super) fn project_folder(self) -> Option<PathBuf> {
        environment::variable(self.protocol().project_variable?).filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    /// Refuses a tool call. Asking a person instead is not safe: Codex then runs the command.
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

    /// Sends the agent back to work.
    pub(super) fn return_to_work(self, reason: &str) -> Value {
        json!({"decision": if self == Self::GeminiCli { "deny" } else { "block" }, "reason": reason})
    }
}
