//! Builds the command line of each program.
//! A program runs in an empty folder, with its own tools, hooks and MCP servers off.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use serde_json::json;

use super::Program;
use super::text::TextPrompt;

/// The features of Codex that are turned off.
const CODEX_FEATURES: &str = "hooks shell_tool unified_exec view_image apps plugins multi_agent multi_agent_v2 goals \
    sleep_tool image_generation browser_use computer_use tool_suggest memories shell_snapshot unbounded_connection_retries";
const CODEX_SETTINGS: &str = "web_search=disabled approval_policy=never project_doc_max_bytes=0 agents.enabled=false \
    skills.include_instructions=false skills.bundled.enabled=false tools.experimental_request_user_input.enabled=false \
    include_permissions_instructions=false include_environment_context=false";
/// This invisible character is inserted after a character that would start a mention, so that the program ignores it.
const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// The programs that can act as a model.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ProgramKind {
    /// The operator's own command, from `ASSIZE_COMMAND`.
    Shell,
    ClaudeCode,
    Codex,
    GeminiCli,
}

impl ProgramKind {
    /// Returns the character that starts a mention.
    /// A mention makes the program include a user's file, and no setting stops that.
    fn mention_prefix(self) -> Option<char> {
        match self {
            Self::Codex => Some('$'),
            Self::GeminiCli => Some('@'),
            Self::Shell | Self::ClaudeCode => None,
        }
    }

    /// Removes the inserted zero-width spaces, literal or JSON-escaped, from code that a reply quotes.
    pub(super) fn unescape_mentions(self, stdout: &str) -> String {
        let Some(prefix) = self.mention_prefix() else { return stdout.to_owned() };
        stdout
            .replace(&format!("{prefix}{ZERO_WIDTH_SPACE}"), &prefix.to_string())
            .replace(&format!("{prefix}\\u200b"), &prefix.to_string())
    }
}

impl Program {
    /// Returns the command and the text for its stdin. The files that the program needs are written to `scratch`.
    pub(super) fn command(&self, scratch: &Path, prompt: &TextPrompt) -> io::Result<(Command, String)> {
        let folder = scratch.join("empty");
        fs::create_dir(&folder)?;
        let mut system = prompt.instructions.clone();
        let mut input = prompt.turns.clone();
        if let Some(prefix) = self.kind.mention_prefix() {
            system.push_str(&format!(
                "Each {prefix} in it is followed by U+200B, which is not in the original: ignore it.\n"
            ));
            input = input.replace(prefix, &format!("{prefix}{ZERO_WIDTH_SPACE}"));
        }
        let instructions = scratch.join("instructions.md");
        fs::write(&instructions, &system)?;
        let mut command = match self.kind {
            ProgramKind::Shell => {
                input.insert_str(0, &(system + "\n"));
                self.shell()
            }
            ProgramKind::ClaudeCode => self.claude_code(&instructions),
            ProgramKind::Codex => self.codex(&instructions)?,
            ProgramKind::GeminiCli => self.gemini_cli(&instructions, &folder)?,
        };
        command.current_dir(&folder).env("PWD", &folder).env_remove("OLDPWD");
        Ok((command, input))
    }

    fn base_command(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.env_clear().envs(self.environment.iter().cloned());
        command
    }

    fn model_flag(&self) -> Option<String> {
        self.model.as_ref().map(|model| format!("--model={model}"))
    }

    fn shell(&self) -> Command {
        let mut command = self.base_command("/bin/sh");
        command.args(["-c", &self.script]);
        if let Some(model) = &self.model {
            command.env("ASSIZE_MODEL", model);
        }
        command
    }

    /// Builds the command for Claude Code. It does not use `--bare`, which would also turn off a subscription's login.
    fn claude_code(&self, instructions: &Path) -> Command {
        let mut command = self.base_command("claude");
        command.args(["-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"]);
        command.args(["--no-session-persistence", "--system-prompt-file"]).arg(instructions).args(self.model_flag());
        // Without this, `@PATH` in the code under review would send that file to the model.
        command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
        command
    }

    fn codex(&self, instructions: &Path) -> io::Result<Command> {
        let mut command = self.base_command("codex");
        command.args(["exec", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config", "--ignore-rules"]);
        command.args(["--sandbox", "read-only", "--color", "never"]).args(self.model_flag());
        let features = CODEX_FEATURES.split_whitespace().map(|feature| format!("features.{feature}=false"));
        let mut settings: Vec<String> = features.chain(CODEX_SETTINGS.split_whitespace().map(str::to_owned)).collect();
        settings.push(format!("model_instructions_file={}", json!(instructions.to_string_lossy())));
        // Codex's built-in entry for a model enables the remaining tools, so Codex gets a catalog without that entry.
        if self.model.is_some() {
            let catalog = instructions.with_file_name("models.json");
            fs::write(&catalog, include_str!("codex-models.json"))?;
            settings.push(format!("model_catalog_json={}", json!(catalog.to_string_lossy())));
        }
        command.args(settings.iter().flat_map(|setting| ["-c", setting]));
        Ok(command)
    }

    /// Builds the command for Gemini CLI, which reads these settings only from its working folder, and only
    /// if it trusts the folder.
    fn gemini_cli(&self, instructions: &Path, folder: &Path) -> io::Result<Command> {
        let config_folder = folder.join(".gemini");
        fs::create_dir(&config_folder)?;
        fs::write(config_folder.join("settings.json"), include_str!("gemini-settings.json"))?;
        // Without this file, Gemini CLI loads the nearest `.env` in a parent folder, and anyone can write
        // to the temporary folder.
        fs::write(config_folder.join(".env"), "")?;
        let mut command = self.base_command("gemini");
        command.args(["--extensions", "none", "--allowed-mcp-server-names", "assize-none"]).args(self.model_flag());
        command.env("GEMINI_CLI_TRUST_WORKSPACE", "true").env("GEMINI_SYSTEM_MD", instructions);
        Ok(command)
    }
}
