//! `search_text`.

use assize_change::Workspace;
use assize_core::text::one_line;
use assize_core::{Redacted, say};
use globset::Glob;
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use super::page::Page;
use super::tool::{Allowance, Tool, ToolFailure};

const MAX_MATCHES: usize = 60;
const MAX_NEEDLE_BYTES: usize = 500;
/// The most that a compiled pattern may take.
const MAX_PATTERN_BYTES: usize = 4 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Query {
    query: Option<String>,
    pattern: Option<String>,
    path: Option<String>,
}

impl Query {
    /// What a line has to match: all of these, and there is at least one.
    fn patterns(&self, allowance: &Allowance) -> Result<Vec<Regex>, ToolFailure> {
        // Some models fill every argument, and leave empty those that they do not mean.
        let pattern = self.pattern.as_deref().filter(|pattern| !pattern.is_empty());
        let query =
            Some(self.query.as_deref().unwrap_or_default()).filter(|query| !query.is_empty() || pattern.is_none());
        pattern.into_iter().chain(query).try_for_each(|needle| check_needle(needle, allowance))?;
        let compile = |source: String| {
            let compiled = RegexBuilder::new(&source).multi_line(true).crlf(true).size_limit(MAX_PATTERN_BYTES).build();
            compiled.map_err(|error| {
                ToolFailure::Refused(say!(allowance.locale, "bad-pattern", cause = one_line(&error.to_string())))
            })
        };
        pattern.map(str::to_owned).into_iter().chain(query.map(regex::escape)).map(compile).collect()
    }
}

/// Refuses what could match everything or nothing.
pub(super) fn check_needle(needle: &str, allowance: &Allowance) -> Result<(), ToolFailure> {
    if needle.trim().is_empty() || needle.contains('\n') || needle.len() > MAX_NEEDLE_BYTES {
        return Err(ToolFailure::Refused(say!(allowance.locale, "bad-needle", most = MAX_NEEDLE_BYTES)));
    }
    Ok(())
}

pub(super) fn search_text(workspace: Workspace) -> Tool {
    let description = "Lines that hold `query` (literal) or match `pattern` (a regular expression), as file:line. \
                       Case counts. `path` is a file, a folder or a glob.";
    let tool = Tool::new("search_text", description, "under 1 s, up to 2k tokens", move |asked: Query, allowance| {
        let (snapshot, patterns) = (&workspace.snapshot, asked.patterns(allowance)?);
        let within = asked.path.as_deref().unwrap_or_default();
        let within = snapshot.admit(within).map_err(|denied| allowance.deny(within, denied))?;
        let glob = within.contains('*').then(|| Glob::new(within).ok()).flatten().map(|glob| glob.compile_matcher());
        let is_within = |path: &str| {
            within.is_empty()
                || path.strip_prefix(within).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                || glob.as_ref().is_some_and(|glob| glob.is_match(path))
        };
        let is_match = |text: &str| patterns.iter().all(|pattern| pattern.is_match(text));
        // On raw text, whether a pattern finds a file would spell out its secrets letter by letter.
        let may_hold = |path: &str, text: &str| match asked.pattern {
            Some(_) => is_match(&Redacted::file(path, text, &snapshot.numbering)),
            None => is_match(text),
        };
        let mut page = Page::new(allowance);
        let mut matches = 0;
        'files: for path in page.note(snapshot.matching(may_hold, is_within)?) {
            let Some(lines) = page.read(&workspace, &path)? else { continue };
            for (number, line) in
                (1..=lines.count()).map(|number| (number, lines.line(number))).filter(|(_, line)| is_match(line))
            {
                let found = patterns.iter().find_map(|pattern| pattern.find(line)).map_or("", |found| found.as_str());
                let found = &found[..found.floor_char_boundary(MAX_NEEDLE_BYTES)];
                if matches == MAX_MATCHES || !page.push_match(&path, number, line, found) {
                    page.cut();
                    break 'files;
                }
                matches += 1;
            }
        }
        Ok(page.finish(say!(allowance.locale, "search-summary", count = matches), None))
    });
    tool.reading()
}
