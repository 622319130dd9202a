//! The `codebase_context` tool, which lists a changed file's symbols and the code that uses the changed ones.

use std::collections::BTreeSet;
use std::ops::Range;

use assize_change::{FileChange, Workspace};
use assize_core::{RedactedLines, say};
use assize_git::{Edit, GitError};
use assize_syntax::{Definition, DefinitionKind, Language, is_test_path, outline, uses};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::find_changed_file;
use super::mentions::{Mentions, find_mentions};
use super::page::Page;
use super::tool::{CallLimits, Output, Tool, ToolFailure};

const MAX_SYMBOLS: usize = 60;
/// Tests and other code each get this many uses, so that a popular symbol's callers do not crowd out its tests.
const MAX_USES_PER_GROUP: usize = 20;
const MAX_USES_PER_FILE: usize = 4;
const MAX_USES_PER_NAME_IN_FILE: usize = 3;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    path: String,
}

pub(super) fn tool(workspace: &Workspace) -> Tool {
    let description = "A changed file's symbols, and the code and tests that use the changed ones.";
    let estimate = "under 1 s, up to 3k tokens";
    Tool::for_repository(workspace, "codebase_context", description, estimate, run)
}

fn run(workspace: &Workspace, arguments: Arguments, limits: &CallLimits) -> Result<Output, ToolFailure> {
    let locale = limits.locale;
    let file = find_changed_file(workspace, &arguments.path, locale)?;
    let path = file.path();
    let new_symbols = if file.git.new.is_some() {
        let lines = workspace.snapshot.read(path).map_err(|denied| ToolFailure::denied(path, denied, locale))?;
        outline(path, lines.text()).definitions
    } else {
        Vec::new()
    };
    let old_symbols = outline(path, file.old.shown().text()).definitions;
    let names = changed_names(file, &old_symbols, &new_symbols);

    let mut page = Page::new(limits);
    let mentions = find_possible_dependents(workspace, path, &names, &mut page)?;
    for symbol in new_symbols.iter().take(MAX_SYMBOLS) {
        page.push(&format!("{}-{} {}", symbol.name_line, symbol.end_line, symbol.signature));
    }
    let dependents = push_uses(&mut page, &mentions.files, &names);
    if mentions.has_more || new_symbols.len() > MAX_SYMBOLS {
        page.mark_truncated();
    }
    Ok(page.finish(say!(locale, "context-summary", symbols = new_symbols.len(), dependents = dependents), None))
}

/// Returns the sorted names of the symbols that the change touches. If it touches none, the top-level symbols are used.
fn changed_names<'d>(file: &FileChange, old_symbols: &'d [Definition], new_symbols: &'d [Definition]) -> Vec<&'d str> {
    let edited_in_new = new_symbols.iter().filter(|symbol| is_edited(symbol, &file.edits, |edit| &edit.new));
    let edited_in_old = old_symbols.iter().filter(|symbol| is_edited(symbol, &file.edits, |edit| &edit.old));
    let mut symbols: Vec<&Definition> = edited_in_new.chain(edited_in_old).collect();
    if symbols.is_empty() {
        symbols.extend(new_symbols.iter().filter(|symbol| symbol.parent.is_none()));
    }
    symbols.retain(|symbol| {
        !matches!(symbol.kind, DefinitionKind::Heading | DefinitionKind::Impl | DefinitionKind::Module)
    });
    let names: BTreeSet<&str> = symbols.iter().map(|symbol| symbol.name.as_str()).take(MAX_SYMBOLS).collect();
    names.into_iter().collect()
}

/// Whether any of the sorted `edits` touches `symbol`. `side` picks an edit's lines in the symbol's version of the file.
fn is_edited(symbol: &Definition, edits: &[Edit], side: fn(&Edit) -> &Range<u32>) -> bool {
    let first_candidate = edits.partition_point(|edit| side(edit).end < symbol.start_line);
    edits.get(first_candidate).is_some_and(|edit| side(edit).start < symbol.end_line)
}

/// Finds the other files, in languages related to that of `path`, that mention any of `names`.
fn find_possible_dependents(
    workspace: &Workspace,
    path: &str,
    names: &[&str],
    page: &mut Page,
) -> Result<Mentions, GitError> {
    if names.is_empty() {
        return Ok(Mentions::default());
    }
    let related_extensions = Language::of_path(path).map(Language::related_extensions);
    let could_depend = |other: &str| {
        let extension = other.rsplit('.').next().unwrap_or_default();
        other != path && related_extensions.is_none_or(|related| related.contains(&extension))
    };
    find_mentions(workspace, names, could_depend, page)
}

/// Adds each file's first uses of `names` to the page, and returns how many files have a use.
fn push_uses(page: &mut Page, files: &[(String, RedactedLines)], names: &[&str]) -> usize {
    let mut dependents = 0;
    let mut uses_in_tests = 0;
    let mut uses_in_code = 0;
    for (path, lines) in files {
        let mut first_uses = BTreeSet::new();
        for name in names {
            for (number, _) in uses(lines.text(), name).take(MAX_USES_PER_NAME_IN_FILE) {
                first_uses.insert((number, *name));
            }
        }
        if !first_uses.is_empty() {
            dependents += 1;
        }
        let group_count = if is_test_path(path) { &mut uses_in_tests } else { &mut uses_in_code };
        for (number, name) in first_uses.into_iter().take(MAX_USES_PER_FILE) {
            *group_count += 1;
            if *group_count <= MAX_USES_PER_GROUP {
                page.push_match(path, number, lines.line(number), name);
            }
        }
    }
    if uses_in_tests > MAX_USES_PER_GROUP || uses_in_code > MAX_USES_PER_GROUP {
        page.mark_truncated();
    }
    dependents
}
