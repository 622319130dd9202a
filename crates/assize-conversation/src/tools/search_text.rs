//! The `search_text` tool, which finds the lines that contain a text or match a regular expression.

use assize_change::Workspace;
use assize_core::text::{one_line, printable_line};
use assize_core::{Locale, Redacted, say};
use assize_syntax::is_test_path;
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{MAX_SEARCH_TERM_BYTES, check_search_term};
use super::page::Page;
use super::scope::Scope;
use super::tool::{CallLimits, Output, Tool, ToolFailure};

const MAX_MATCHES: usize = 60;
const MAX_CONTEXT_LINES: u32 = 10;
/// With the lines around them, fewer matches are shown.
const MAX_LINES: usize = 160;
const MAX_LINE_BYTES: usize = 240;
/// The memory limit of a compiled regular expression.
const MAX_PATTERN_BYTES: usize = 4 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    query: Option<String>,
    pattern: Option<String>,
    path: Option<String>,
    context: Option<u32>,
    skip_tests: Option<bool>,
}

pub(super) fn tool(workspace: &Workspace) -> Tool {
    let description = "Lines that hold `query` (literal) or match `pattern` (a regular expression), as file:line. \
                       Case counts. `path` is a file, a folder or a glob. `context`: lines around each.";
    let estimate = "under 1 s, up to 3k tokens";
    Tool::for_repository(workspace, "search_text", description, estimate, run)
}

fn run(workspace: &Workspace, arguments: Arguments, limits: &CallLimits) -> Result<Output, ToolFailure> {
    let locale = limits.locale;
    let snapshot = &workspace.snapshot;
    let patterns = compile_patterns(&arguments, locale)?;
    let path = arguments.path.as_deref().unwrap_or_default();
    let scope = Scope::new(snapshot.check_access(path).map_err(|denied| ToolFailure::denied(path, denied, locale))?);

    let is_match = |text: &str| patterns.iter().all(|pattern| pattern.is_match(text));
    // A regular expression runs on redacted text. On raw text, a series of patterns could reveal a secret letter by
    // letter, through whether each one finds the file.
    let file_matches = |path: &str, text: &str| match arguments.pattern {
        Some(_) => is_match(&Redacted::file(path, text, &snapshot.numbering)),
        None => is_match(text),
    };
    let skips_tests = arguments.skip_tests == Some(true);
    let is_wanted = |path: &str| !(skips_tests && is_test_path(path));
    let found = snapshot.files_matching(file_matches, |path| scope.contains(path) && is_wanted(path))?;
    let left_out = snapshot.left_out(|path, why| scope.reaches(path, why) && is_wanted(path));
    if found.searched == 0 && left_out.is_empty() && !path.is_empty() {
        return Err(ToolFailure::Refused(say!(locale, "no-such-path", path = printable_line(path))));
    }

    let mut page = Page::new(limits);
    page.name_left_out(left_out);
    let context = arguments.context.unwrap_or(0).min(MAX_CONTEXT_LINES);
    let max_matches = MAX_MATCHES.min(MAX_LINES / (2 * context as usize + 1));
    let mut match_count = 0;
    'files: for (path, ()) in found.hits {
        let Some(lines) = page.read_search_hit(workspace, &path)? else { continue };
        let mut matches = (1..=lines.count()).filter(|number| is_match(lines.line(*number))).peekable();
        let mut first_unshown = 1;
        while let Some(number) = matches.next() {
            let line = lines.line(number);
            if match_count < max_matches {
                let above = number.saturating_sub(context).max(first_unshown)..number;
                page.push_numbered_lines(&path, &lines, above, MAX_LINE_BYTES);
            }
            if match_count == max_matches || !page.push_match(&path, number, line, matched_text(&patterns, line)) {
                page.mark_truncated();
                break 'files;
            }
            match_count += 1;
            first_unshown = (number + context + 1).min(matches.peek().copied().unwrap_or(lines.count() + 1));
            page.push_numbered_lines(&path, &lines, number + 1..first_unshown, MAX_LINE_BYTES);
        }
    }
    Ok(page.finish(say!(locale, "search-summary", count = match_count), None))
}

/// Compiles the `pattern` and the `query`. The result has at least one expression, and a line has to match them all.
fn compile_patterns(arguments: &Arguments, locale: Locale) -> Result<Vec<Regex>, ToolFailure> {
    // Some models fill in every argument, and pass an empty string for those that they do not need.
    let pattern = arguments.pattern.as_deref().unwrap_or_default();
    let query = arguments.query.as_deref().unwrap_or_default();
    let mut sources = Vec::new();
    if !pattern.is_empty() {
        check_search_term(pattern, locale)?;
        sources.push(pattern.to_owned());
    }
    // If both are empty, the check refuses the call.
    if !query.is_empty() || pattern.is_empty() {
        check_search_term(query, locale)?;
        sources.push(regex::escape(query));
    }
    sources.iter().map(|source| compile(source, locale)).collect()
}

fn compile(source: &str, locale: Locale) -> Result<Regex, ToolFailure> {
    let compiled = RegexBuilder::new(source).multi_line(true).crlf(true).size_limit(MAX_PATTERN_BYTES).build();
    compiled.map_err(|error| ToolFailure::Refused(say!(locale, "bad-pattern", cause = one_line(&error.to_string()))))
}

/// Returns the part of `line` that the first pattern matches, shortened if it is very long.
fn matched_text<'l>(patterns: &[Regex], line: &'l str) -> &'l str {
    let matched = patterns.iter().find_map(|pattern| pattern.find(line)).map_or("", |found| found.as_str());
    &matched[..matched.floor_char_boundary(MAX_SEARCH_TERM_BYTES)]
}
