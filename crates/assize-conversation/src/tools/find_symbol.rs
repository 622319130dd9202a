//! The `find_symbol` tool, which shows the definitions of a name and then its uses.

use assize_change::Workspace;
use assize_core::text::printable_line;
use assize_core::{Locale, RedactedLines, say};
use assize_syntax::{Definition, DefinitionKind, outline, uses};
use assize_system::parallel;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::check_search_term;
use super::mentions::{Mentions, find_mentions};
use super::page::Page;
use super::tool::{CallLimits, Output, Tool, ToolFailure};

const MAX_DEFINITIONS: usize = 12;
const MAX_USES: usize = 40;
/// The line limit of all the definitions together. Of a definition that does not fit, only the signature is shown.
const MAX_DEFINITION_LINES: u32 = 200;
const MAX_LINE_BYTES: usize = 240;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    name: String,
}

/// A file that mentions the name, with the definitions of the name in that file.
struct ParsedFile<'f> {
    path: &'f str,
    lines: &'f RedactedLines,
    definitions: Vec<Definition>,
}

pub(super) fn tool(workspace: &Workspace) -> Tool {
    let description = "The whole definitions of a name, then its uses.";
    let estimate = "under 1 s, up to 4k tokens";
    Tool::for_repository(workspace, "find_symbol", description, estimate, run)
}

fn run(workspace: &Workspace, arguments: Arguments, limits: &CallLimits) -> Result<Output, ToolFailure> {
    let locale = limits.locale;
    check_search_term(&arguments.name, locale)?;
    let name = unqualified(&arguments.name);

    let mut page = Page::new(limits);
    let Mentions { mut files, has_more } = find_mentions(workspace, &[name], |_| true, &mut page)?;
    files.retain(|(_, lines)| uses(lines.text(), name).next().is_some());
    let definitions = parallel::map(&files, parallel::cores(), |(path, lines)| definitions_of(name, path, lines));
    let files: Vec<ParsedFile<'_>> = files
        .iter()
        .zip(definitions)
        .map(|((path, lines), definitions)| ParsedFile { path, lines, definitions })
        .collect();

    let definition_count = push_definitions(&mut page, &files, locale);
    let use_count = push_uses(&mut page, &files, name);
    if has_more || definition_count > MAX_DEFINITIONS || use_count > MAX_USES {
        page.mark_truncated();
    }
    Ok(page.finish(say!(locale, "symbol-summary", definitions = definition_count, uses = use_count), None))
}

/// Returns the last part of a qualified name: `total` for `Cart::total()`, `cart.total` or `Cart#total`.
fn unqualified(name: &str) -> &str {
    let without_call = name.trim().trim_end_matches("()");
    without_call.rsplit(['.', ':', '#']).find(|part| !part.is_empty()).unwrap_or(name)
}

fn definitions_of(name: &str, path: &str, lines: &RedactedLines) -> Vec<Definition> {
    let mut definitions = outline(path, lines.text()).definitions;
    definitions.retain(|definition| definition.name == name && definition.kind != DefinitionKind::Heading);
    definitions
}

/// Adds the first definitions to the page, and returns how many there are in all.
fn push_definitions(page: &mut Page, files: &[ParsedFile<'_>], locale: Locale) -> usize {
    let mut count = 0;
    let mut lines_left = MAX_DEFINITION_LINES;
    for file in files {
        for Definition { name_line, signature_end_line, end_line, kind, .. } in &file.definitions {
            count += 1;
            if count > MAX_DEFINITIONS {
                continue;
            }
            page.push(&format!("{}:{name_line}-{end_line} ({})", printable_line(file.path), kind.name()));
            let body_fits = end_line.saturating_sub(*name_line) < lines_left;
            let last_line = if body_fits { end_line } else { signature_end_line };
            let shown = *name_line..last_line + 1;
            lines_left = lines_left.saturating_sub(shown.len() as u32);
            page.push_numbered_lines(file.path, file.lines, shown, MAX_LINE_BYTES);
            if !body_fits {
                page.push(&say!(locale, "symbol-long"));
            }
        }
    }
    count
}

/// Adds the first uses of `name` to the page, and returns how many there are in all.
fn push_uses(page: &mut Page, files: &[ParsedFile<'_>], name: &str) -> usize {
    let mut count = 0;
    for file in files {
        for (number, line) in uses(file.lines.text(), name) {
            if file.definitions.iter().any(|definition| definition.name_line == number) {
                continue;
            }
            count += 1;
            if count <= MAX_USES {
                page.push_match(file.path, number, line, name);
            }
        }
    }
    count
}
