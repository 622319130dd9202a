//! The read-only tools that a model may call.
//!
//! Each tool has a file of its own, named after it. To add a tool, copy `changed_file_diff.rs` or `read_file.rs`, declare
//! the new module here, and add a line to [`repository_tools`].

// The tools.
mod changed_file_diff;
mod codebase_context;
mod find_symbol;
mod read_file;
mod search_text;

// The code that the tools share.
mod arguments;
mod left_out;
mod mentions;
mod page;
mod scope;
mod tool;
mod toolbox;

use assize_change::Workspace;
pub use page::Page;
pub(super) use tool::MAX_PAGE_BYTES;
pub use tool::{CallLimits, Output, Tool, ToolFailure};
pub(super) use toolbox::CallResult;
pub use toolbox::Toolbox;

/// Returns the repository tools, in the order in which the model is offered them.
///
/// `extra` is a tool of the caller's own, which is offered just before `read_file`.
pub fn repository_tools(workspace: &Workspace, extra: Option<Tool>) -> Vec<Tool> {
    let has_change = !workspace.files.is_empty();
    let mut tools = Vec::new();
    if has_change {
        tools.push(codebase_context::tool(workspace));
    }
    tools.extend(extra);
    tools.push(read_file::tool(workspace));
    tools.push(search_text::tool(workspace));
    tools.push(find_symbol::tool(workspace));
    if has_change {
        tools.push(changed_file_diff::tool(workspace));
    }
    tools
}
