//! The `changed_file_diff` tool, which shows the diff of one changed file.
//!
//! This is the smallest tool, and the one to copy when you add another. A tool has three parts: the type of its
//! arguments, the `tool` function that `mod.rs` registers, and the `run` function that does the work.

use assize_change::Workspace;
use assize_core::say;
use assize_core::text::printable_line;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::find_changed_file;
use super::page::Page;
use super::tool::{CallLimits, Output, Tool, ToolFailure};

// The model sees only the name and the type of each field, so explain them in the tool's description. Use strings,
// numbers and booleans, and `Option` for an argument that may be left out.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    path: String,
}

pub(super) fn tool(workspace: &Workspace) -> Tool {
    // Both texts are sent with every request, so keep them short.
    let description = "The diff of one changed file.";
    let estimate = "instant, up to 4k tokens";
    Tool::for_repository(workspace, "changed_file_diff", description, estimate, run)
}

fn run(workspace: &Workspace, arguments: Arguments, limits: &CallLimits) -> Result<Output, ToolFailure> {
    // Read only through the workspace, never from disk. It serves the reviewed revision, redacts secrets, and denies
    // the paths that the model may not see. To accept a file that did not change, see `read_file.rs`.
    let file = find_changed_file(workspace, &arguments.path, limits.locale)?;

    // The page drops the lines that exceed the call's size limit.
    let mut page = Page::new(limits);
    page.push_text(file.diff());

    // The summary is the first line of the result, and the only part that the log and the record keep. Messages such
    // as `diff-more` are defined in this crate's `locales/en.ftl` and `locales/pt-BR.ftl`.
    let (added, removed) = file.size();
    let summary = format!("{} +{added} -{removed}", printable_line(file.path()));
    let truncation_hint = say!(limits.locale, "diff-more");
    Ok(page.finish(summary, Some(truncation_hint)))
}
