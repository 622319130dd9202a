//! Adding the hooks to an agent's settings, and leaving all else in them as it is.

use std::path::Path;

use anyhow::Context;
use assize_core::text::decode;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::Agent;
use super::agent::Protocol;
use crate::output;

const MAX_SETTINGS_BYTES: u64 = 4 << 20;
const TOOL_SECONDS: u64 = 30;
const SPARE_SECONDS: u64 = 60;

/// The path of the settings from `root`, and whether they lacked a hook.
pub fn install(agent: Agent, root: &Path) -> anyhow::Result<(&'static str, bool)> {
    let protocol = agent.protocol();
    let path = root.join(protocol.settings);
    let is_there = path.symlink_metadata().is_ok();
    let bytes = if is_there { assize_host::files::read_file(&path, MAX_SETTINGS_BYTES)? } else { Vec::new() };
    let before = decode(&bytes);
    let after = with_hooks(protocol, &before).with_context(|| format!("{} is left as it is", protocol.settings))?;
    let is_new = after != before;
    output::save(Some(path.as_path()).filter(|_| is_new), || Ok(after))?;
    Ok((protocol.settings, is_new))
}

fn with_hooks(protocol: &Protocol, settings: &str) -> anyhow::Result<String> {
    let settings = if settings.trim().is_empty() { "{}\n" } else { settings };
    anyhow::ensure!(!settings.contains('\u{fffd}'), "it is not valid UTF-8");
    if !protocol.allows_comments {
        serde_json::from_str::<serde_json::Value>(settings)
            .context("it is not plain JSON, so the agent ignores all of it")?;
    }
    let root = CstRootNode::parse(settings, &ParseOptions::default())?;
    let top = root.object_value_or_create().context("it holds no JSON object")?;
    let values = top.to_serde_value().unwrap_or_default();
    let is_off = values["disableAllHooks"] == true || values["hooksConfig"]["enabled"] == false;
    anyhow::ensure!(!is_off, "it turns all hooks off, so those of Assize would never run");
    let events = top.object_value_or_create("hooks").context("its `hooks` is no object")?;
    for (event, name) in [(protocol.tool_event, "pre-tool"), (protocol.stop_event, "stop")] {
        let groups = events.array_value_or_create(event).with_context(|| format!("its `hooks.{event}` is no list"))?;
        let is_ours = |group: String| group.contains("assize") && group.contains(&format!("hook {name}"));
        if !groups.elements().iter().map(ToString::to_string).any(is_ours) {
            groups.append(group(protocol, name));
        }
    }
    Ok(root.to_string())
}

/// If Assize is missing or killed, the shell speaks for it. An agent with no cap would be sent back for ever.
fn group(protocol: &Protocol, name: &str) -> CstInputValue {
    let is_stop = name == "stop";
    let code = if is_stop && !protocol.caps_refusals { 1 } else { 2 };
    let failure = format!("{{ echo 'The hook of Assize failed, so nothing was checked.' >&2; exit {code}; }}");
    let command = format!("assize hook {name} --agent {} || {failure}", protocol.name);
    let seconds = if is_stop { super::stop::TIME.as_secs() + SPARE_SECONDS } else { TOOL_SECONDS };
    let timeout = seconds * u64::from(protocol.units_per_second);
    let hooks = json!([{"type": "command", "command": command, "timeout": timeout}]);
    let matcher = protocol.shell_tools;
    if is_stop { json!({"hooks": hooks}) } else { json!({"matcher": matcher, "hooks": hooks}) }
}
