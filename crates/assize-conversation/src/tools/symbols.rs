//! `find_symbol` and `codebase_context`.

use std::collections::BTreeSet;
use std::ops::Range;

use assize_change::Workspace;
use assize_core::text::printable_line;
use assize_core::{RedactedLines, say};
use assize_git::Edit;
use assize_syntax::{Definition, Kind, Language, is_test_path, outline, uses};
use assize_system::parallel;
use schemars::JsonSchema;
use serde::Deserialize;

use super::page::Page;
use super::read::ChangedPath;
use super::search::check_needle;
use super::tool::{Tool, ToolFailure};

/// Parsing is the cost of a look-up, so a very common name is looked for in the likeliest files only.
const MAX_FILES: usize = 150;
const MAX_DEFINITIONS: usize = 12;
const MAX_USES: usize = 40;
const MAX_SYMBOLS: usize = 60;
/// The lines that all the definitions of a name may take. One that does not fit is shown by its signature.
const BODY_LINES: u32 = 200;
const MAX_LINE_BYTES: usize = 240;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Symbol {
    name: String,
}

/// The files that mention any of `names`, likeliest first, and whether there were more.
fn mentioning(
    workspace: &Workspace,
    names: &[&str],
    wanted: impl Fn(&str) -> bool + Sync,
    page: &mut Page,
) -> Result<(Vec<(String, RedactedLines)>, bool), ToolFailure> {
    let mut paths = page.note(workspace.snapshot.holding(names, wanted, usize::MAX, |_| 0)?);
    let named_after = |path: &str| names.iter().any(|name| path.to_lowercase().contains(&name.to_lowercase()));
    paths.sort_by_cached_key(|path| (Language::of_path(path).is_none(), is_test_path(path), !named_after(path)));
    let more = paths.len() > MAX_FILES;
    let mut files = Vec::new();
    for path in paths.into_iter().take(MAX_FILES) {
        files.extend(page.read(workspace, &path)?.map(|lines| (path, lines)));
    }
    Ok((files, more))
}

pub(super) fn find_symbol(workspace: Workspace) -> Tool {
    let description = "The whole definitions of a name, then its uses.";
    let tool = Tool::new("find_symbol", description, "under 1 s, up to 4k tokens", move |asked: Symbol, allowance| {
        check_needle(&asked.name, allowance)?;
        let name = asked.name.trim().trim_end_matches("()");
        let name = name.rsplit(['.', ':', '#']).find(|part| !part.is_empty()).unwrap_or(&asked.name);
        let mut page = Page::new(allowance);
        let (mut files, more) = mentioning(&workspace, &[name], |_| true, &mut page)?;
        files.retain(|(_, lines)| uses(lines.text(), name).next().is_some());
        let defined = parallel::map(&files, parallel::cores(), |(path, lines)| {
            let definitions = outline(path, lines.text()).definitions.into_iter();
            definitions.filter(|found| found.name == name && found.kind != Kind::Heading).collect::<Vec<_>>()
        });

        let (mut definitions, mut used, mut lines_left) = (0, 0, BODY_LINES);
        for ((path, lines), found) in files.iter().zip(&defined) {
            for Definition { name_line, signature_end_line, end_line, kind, .. } in found {
                definitions += 1;
                if definitions <= MAX_DEFINITIONS {
                    page.push(&format!("{}:{name_line}-{end_line} ({})", printable_line(path), kind.name()));
                    let is_whole = end_line.saturating_sub(*name_line) < lines_left;
                    let shown = *name_line..if is_whole { end_line } else { signature_end_line } + 1;
                    lines_left = lines_left.saturating_sub(shown.len() as u32);
                    page.push_lines(path, lines, shown, MAX_LINE_BYTES);
                    if !is_whole {
                        page.push(&say!(allowance.locale, "symbol-long"));
                    }
                }
            }
        }
        for ((path, lines), found) in files.iter().zip(&defined) {
            for (number, line) in uses(lines.text(), name).filter(|(n, _)| found.iter().all(|d| d.name_line != *n)) {
                used += 1;
                if used <= MAX_USES {
                    page.push_match(path, number, line, name);
                }
            }
        }
        if more || definitions > MAX_DEFINITIONS || used > MAX_USES {
            page.cut();
        }
        Ok(page.finish(say!(allowance.locale, "symbol-summary", definitions = definitions, uses = used), None))
    });
    tool.reading()
}

pub(super) fn codebase_context(workspace: Workspace) -> Tool {
    let description = "A changed file's symbols, and the code and tests that use the changed ones.";
    let tool = Tool::new(
        "codebase_context",
        description,
        "under 1 s, up to 3k tokens",
        move |asked: ChangedPath, allowance| {
            let file = asked.file(&workspace, allowance)?;
            let path = file.path();
            let symbols = match file.git.new {
                Some(_) => {
                    outline(path, workspace.snapshot.read(path).map_err(|denied| allowance.deny(path, denied))?.text())
                }
                None => Default::default(),
            };
            let before = outline(path, file.old.shown().text());
            let is_touched = |found: &Definition, lines: fn(&Edit) -> &Range<u32>| {
                let next = file.edits.get(file.edits.partition_point(|edit| lines(edit).end < found.start_line));
                next.is_some_and(|edit| lines(edit).start < found.end_line)
            };
            let now = symbols.definitions.iter().filter(|found| is_touched(found, |edit| &edit.new));
            let gone = before.definitions.iter().filter(|found| is_touched(found, |edit| &edit.old));
            let mut focus: Vec<&Definition> = now.chain(gone).collect();
            if focus.is_empty() {
                focus.extend(symbols.definitions.iter().filter(|found| found.parent.is_none()));
            }
            let named = focus.iter().filter(|found| !matches!(found.kind, Kind::Heading | Kind::Impl | Kind::Module));
            let names: BTreeSet<&str> = named.map(|found| found.name.as_str()).take(MAX_SYMBOLS).collect();
            let names: Vec<&str> = names.into_iter().collect();

            let mut page = Page::new(allowance);
            for found in symbols.definitions.iter().take(MAX_SYMBOLS) {
                page.push(&format!("{}-{} {}", found.name_line, found.end_line, found.signature));
            }
            let related = Language::of_path(path).map(Language::related_extensions);
            let could_depend = |other: &str| {
                other != path
                    && related.is_none_or(|endings| endings.contains(&other.rsplit('.').next().unwrap_or_default()))
            };
            let (files, more) = if names.is_empty() {
                Default::default()
            } else {
                mentioning(&workspace, &names, could_depend, &mut page)?
            };
            let (mut dependents, mut shown) = (0, [0, 0]);
            for (other, lines) in &files {
                let first_uses =
                    names.iter().flat_map(|name| uses(lines.text(), name).take(3).map(move |(n, _)| (n, *name)));
                let found: BTreeSet<(u32, &str)> = first_uses.collect();
                dependents += usize::from(!found.is_empty());
                // Tests have their own share, or a busy symbol's callers would crowd them out.
                let shown = &mut shown[usize::from(is_test_path(other))];
                for (number, name) in found.into_iter().take(4) {
                    *shown += 1;
                    if *shown <= MAX_USES / 2 {
                        page.push_match(other, number, lines.line(number), name);
                    }
                }
            }
            let count = symbols.definitions.len();
            if more || count > MAX_SYMBOLS || shown.iter().any(|shown| *shown > MAX_USES / 2) {
                page.cut();
            }
            Ok(page.finish(say!(allowance.locale, "context-summary", symbols = count, dependents = dependents), None))
        },
    );
    tool.reading()
}
