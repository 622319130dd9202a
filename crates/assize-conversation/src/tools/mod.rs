//! The read-only tools that a model may call.

mod page;
mod read;
mod search;
mod symbols;
mod tool;
mod toolbox;

use assize_change::Workspace;
pub use page::Page;
pub(super) use tool::{Allowance, PAGE_BYTES};
pub use tool::{Tool, ToolFailure};
pub(super) use toolbox::Called;
pub use toolbox::Toolbox;

/// The repository tools in the order that they are offered, with `middle` after the first.
pub fn of_workspace(workspace: &Workspace, middle: Option<Tool>) -> Vec<Tool> {
    let has_change = !workspace.files.is_empty();
    let tools = [
        has_change.then(|| symbols::codebase_context(workspace.clone())),
        middle,
        Some(read::read_file(workspace.clone())),
        Some(search::search_text(workspace.clone())),
        Some(symbols::find_symbol(workspace.clone())),
        has_change.then(|| read::changed_file_diff(workspace.clone())),
    ];
    tools.into_iter().flatten().collect()
}
