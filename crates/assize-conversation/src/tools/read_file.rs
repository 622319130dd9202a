//! The `read_file` tool, which shows numbered lines of a file, from after or before the change.

use std::num::NonZeroU32;

use assize_change::Workspace;
use assize_core::say;
use assize_core::text::printable_line;
use schemars::JsonSchema;
use serde::Deserialize;

use super::page::Page;
use super::tool::{CallLimits, Output, Tool, ToolFailure};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    path: String,
    start_line: Option<NonZeroU32>,
    end_line: Option<NonZeroU32>,
    old: Option<bool>,
}

pub(super) fn tool(workspace: &Workspace) -> Tool {
    let description = "Numbered lines of a file, a page at a time. With old: true, as it was before the change.";
    let estimate = "instant, up to 4k tokens";
    Tool::for_repository(workspace, "read_file", description, estimate, run)
}

fn run(workspace: &Workspace, arguments: Arguments, limits: &CallLimits) -> Result<Output, ToolFailure> {
    let locale = limits.locale;
    let deny = |denied| ToolFailure::denied(&arguments.path, denied, locale);
    let path = workspace.snapshot.check_access(&arguments.path).map_err(deny)?;
    let lines = if arguments.old == Some(true) { workspace.read_old(path) } else { workspace.snapshot.read(path) };
    let lines = lines.map_err(deny)?;

    let total = lines.count();
    let start = arguments.start_line.map_or(1, NonZeroU32::get);
    let end = arguments.end_line.map_or(u32::MAX, NonZeroU32::get);
    // Line 1 of an empty file may be requested.
    if start > total.max(1) || start > end {
        return Err(ToolFailure::Refused(say!(locale, "bad-range", total = total)));
    }

    let mut page = Page::new(limits);
    let next = page.push_numbered_lines(path, &lines, start..end.min(total) + 1, limits.max_bytes);
    let last = next - 1;
    let path = printable_line(&arguments.path);
    let summary = say!(locale, "read-summary", path = path, first = start.min(last), last = last, total = total);
    Ok(page.finish(summary, Some(say!(locale, "read-more", next = next))))
}
