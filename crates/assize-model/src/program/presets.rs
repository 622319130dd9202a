//! How each program is started: in an empty folder, with its own tools, hooks and servers off.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use serde_json::json;

use super::Program;
use super::text::Conversation;

const CODEX_FEATURES: &str = "hooks shell_tool unified_exec view_image apps plugins multi_agent multi_agent_v2 goals \
    sleep_tool image_generation browser_use computer_use tool_suggest memories shell_snapshot unbounded_connection_retries";
const CODEX_SETTINGS: &str = "web_search=disabled approval_policy=never project_doc_max_bytes=0 agents.enabled=false \
    skills.include_instructions=false skills.bundled.enabled=false tools.experimental_request_user_input.enabled=false \
    include_permissions_instructions=false include_environment_context=false";
/// Put after a character that the program would take for the start of a mention.
const BREAK: char = '\u{200b}';

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Launcher {
    Shell,
    ClaudeCode,
    Codex,
    GeminiCli,
}

impl Launcher {
    /// What makes the program paste in one of the user's files, with no setting to stop it.
    fn mention(self) -> Option<char> {
        match self {
            Self::Codex => Some('$'),
            Self::GeminiCli => Some('@'),
            Self::Shell | Self::ClaudeCode => None,
        }
    }

    /// Takes the breaks out of the code that a reply quotes.
    pub(super) fn restore(self, printed: &str) -> String {
        let restore = |text: String, sign: char| {
            text.replace(&format!("{sign}{BREAK}"), &sign.to_string())
                .replace(&format!("{sign}\\u200b"), &sign.to_string())
        };
        self.mention().into_iter().fold(printed.to_owned(), restore)
    }
}

impl Program {
    /// The command and its stdin. What it needs on disk goes into `scratch`.
    pub(super) fn command(&self, scratch: &Path, conversation: &Conversation) -> io::Result<(Command, String)> {
        let (folder, instructions) = (scratch.join("empty"), scratch.join("instructions.md"));
        fs::create_dir(&folder)?;
        let (mut system, mut input) = (conversation.instructions.clone(), conversation.turns.clone());
        if let Some(sign) = self.launcher.mention() {
            system.push_str(&format!(
                "Each {sign} in it is followed by U+200B, which is not in the original: ignore it.\n"
            ));
            input = input.replace(sign, &format!("{sign}{BREAK}"));
        }
        fs::write(&instructions, &system)?;
        let mut command = match self.launcher {
            Launcher::Shell => {
                input.insert_str(0, &(system + "\n"));
                let mut command = self.program("/bin/sh");
                command.args(["-c", &self.script]).envs(self.model.iter().map(|model| ("ASSIZE_MODEL", model)));
                command
            }
            Launcher::ClaudeCode => self.claude_code(&instructions),
            Launcher::Codex => self.codex(&instructions)?,
            Launcher::GeminiCli => self.gemini_cli(&instructions, &folder)?,
        };
        command.current_dir(&folder).env("PWD", &folder).env_remove("OLDPWD");
        Ok((command, input))
    }

    fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.env_clear().envs(self.environment.iter().cloned());
        command
    }

    fn model_flag(&self) -> Option<String> {
        self.model.as_ref().map(|model| format!("--model={model}"))
    }

    /// `--bare` would also turn off the login of a subscription.
    fn claude_code(&self, instructions: &Path) -> Command {
        let mut command = self.program("claude");
        command.args(["-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"]);
        command.args(["--no-session-persistence", "--system-prompt-file"]).arg(instructions).args(self.model_flag());
        // Without this, `@PATH` in the code under review sends that file.
        command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
        command
    }

    fn codex(&self, instructions: &Path) -> io::Result<Command> {
        let mut command = self.program("codex");
        command.args(["exec", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config", "--ignore-rules"]);
        command.args(["--sandbox", "read-only", "--color", "never"]).args(self.model_flag());
        let features = CODEX_FEATURES.split_whitespace().map(|feature| format!("features.{feature}=false"));
        let mut settings: Vec<String> = features.chain(CODEX_SETTINGS.split_whitespace().map(str::to_owned)).collect();
        settings.push(format!("model_instructions_file={}", json!(instructions.to_string_lossy())));
        // The last tools come with Codex's own entry for the model, so it gets a catalog without one.
        if self.model.is_some() {
            let catalog = instructions.with_file_name("models.json");
            fs::write(&catalog, include_str!("codex-models.json"))?;
            settings.push(format!("model_catalog_json={}", json!(catalog.to_string_lossy())));
        }
        command.args(settings.iter().flat_map(|setting| ["-c", setting]));
        Ok(command)
    }

    /// It takes these settings only from the folder that it runs in, and only if that is trusted.
    fn gemini_cli(&self, instructions: &Path, folder: &Path) -> io::Result<Command> {
        let own = folder.join(".gemini");
        fs::create_dir(&own)?;
        fs::write(own.join("settings.json"), include_str!("gemini-settings.json"))?;
        // Otherwise it loads the nearest `.env` above, which anyone may have put in the temporary folder.
        fs::write(own.join(".env"), "")?;
        let mut command = self.program("gemini");
        command.args(["--extensions", "none", "--allowed-mcp-server-names", "assize-none"]).args(self.model_flag());
        command.env("GEMINI_CLI_TRUST_WORKSPACE", "true").env("GEMINI_SYSTEM_MD", instructions);
        Ok(command)
    }
}
