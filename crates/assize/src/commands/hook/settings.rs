//! Adds Assize's hooks to an agent's settings file. Other settings, comments and formatting stay as they are.

use std::path::Path;

use anyhow::{Context, ensure};
use assize_core::text::decode;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::agent::{Agent, Protocol};
use super::stop;
use crate::output;

const MAX_SETTINGS_BYTES: u64 = 4 << 20;
const PRE_TOOL_TIMEOUT_SECONDS: u64 = 30;
/// How much longer the agent waits for the stop hook than the hook's own timeout, so that the hook can still reply.
const STOP_TIMEOUT_MARGIN_SECONDS: u64 = 60;

/// Adds the hooks that are missing. Returns the path of the settings relative to `root`, and whether the file changed.
pub fn install(agent: Agent, root: &Path) -> anyhow::Result<(&'static str, bool)> {
    let protocol = agent.protocol();
    let path = root.join(protocol.settings_path);
    let exists = path.symlink_metadata().is_ok();
    let bytes = if exists { assize_host::files::read_file(&path, MAX_SETTINGS_BYTES)? } else { Vec::new() };
    let before = decode(&bytes);
    let after =
        with_hooks(protocol, &before).with_context(|| format!("{} is left as it is", protocol.settings_path))?;
    let is_changed = after != before;
    if is_changed {
        output::write_file(&path, &after)?;
    }
    Ok((protocol.settings_path, is_changed))
}

/// Returns the text of `settings` with both hooks in it. Fails if the agent would not run hooks from these settings.
fn with_hooks(protocol: &Protocol, settings: &str) -> anyhow::Result<String> {
    let settings = if settings.trim().is_empty() { "{}\n" } else { settings };
    ensure!(!settings.contains(char::REPLACEMENT_CHARACTER), "it is not valid UTF-8");
    if !protocol.allows_comments {
        serde_json::from_str::<serde_json::Value>(settings)
            .context("it is not plain JSON, so the agent ignores all of it")?;
    }
    let document = CstRootNode::parse(settings, &ParseOptions::default())?;
    let top_level = document.object_value_or_create().context("it holds no JSON object")?;
    let values = top_level.to_serde_value().unwrap_or_default();
    let are_hooks_disabled = values["disableAllHooks"] == true || values["hooksConfig"]["enabled"] == false;
    ensure!(!are_hooks_disabled, "it turns all hooks off, so those of Assize would never run");

    let events = top_level.object_value_or_create("hooks").context("its `hooks` is no object")?;
    add_if_missing(&events, protocol.tool_event, "pre-tool", pre_tool_entry(protocol))?;
    add_if_missing(&events, protocol.stop_event, "stop", stop_entry(protocol))?;
    Ok(document.to_string())
}

/// Appends `entry` to the list of `event`, unless an entry there already runs `assize hook SUBCOMMAND`.
fn add_if_missing(events: &CstObject, event: &str, subcommand: &str, entry: CstInputValue) -> anyhow::Result<()> {
    let entries = events.array_value_or_create(event).with_context(|| format!("its `hooks.{event}` is no list"))?;
    let runs_this_hook = |text: String| text.contains("assize") && text.contains(&format!("hook {subcommand}"));
    if !entries.elements().iter().map(ToString::to_string).any(runs_this_hook) {
        entries.append(entry);
    }
    Ok(())
}

fn pre_tool_entry(protocol: &Protocol) -> CstInputValue {
    let matcher = protocol.shell_matcher;
    let hooks = hook_list(protocol, "pre-tool", PRE_TOOL_TIMEOUT_SECONDS, 2);
    json!({"matcher": matcher, "hooks": hooks})
}

fn stop_entry(protocol: &Protocol) -> CstInputValue {
    // Exit code 2 sends the agent back to work. If Assize is missing, an agent with no limit would loop for ever.
    let failure_code = if protocol.limits_stop_retries { 2 } else { 1 };
    let hooks = hook_list(protocol, "stop", stop::TIME.as_secs() + STOP_TIMEOUT_MARGIN_SECONDS, failure_code);
    json!({"hooks": hooks})
}

/// Returns a list of one hook, which runs `assize hook SUBCOMMAND`.
///
/// If Assize is missing or gets killed, the shell prints a message and exits with `failure_code`.
fn hook_list(protocol: &Protocol, subcommand: &str, timeout_seconds: u64, failure_code: u8) -> CstInputValue {
    let on_failure =
        format!("{{ echo 'The hook of Assize failed, so nothing was checked.' >&2; exit {failure_code}; }}");
    let command = format!("assize hook {subcommand} --agent {} || {on_failure}", protocol.name);
    let timeout = timeout_seconds * u64::from(protocol.timeout_units_per_second);
    json!([{"type": "command", "command": command, "timeout": timeout}])
}
