//! `search_text`.

use assize_core::say;
use schemars::JsonSchema;
use serde::Deserialize;

use super::page::Page;
use super::tool::{Allowance, Tool, ToolFailure};
use crate::workspace::Workspace;

const MAX_MATCHES: usize = 60;
const MAX_NEEDLE_BYTES: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Query {
    query: String,
    path: Option<String>,
}

/// Refuses what could match everything or nothing.
pub(super) fn check_needle(needle: &str, allowance: &Allowance) -> Result<(), ToolFailure> {
    if needle.trim().is_empty() || needle.contains('\n') || needle.len() > MAX_NEEDLE_BYTES {
        return Err(ToolFailure::Refused(say!(allowance.locale, "bad-needle", most = MAX_NEEDLE_BYTES)));
    }
    Ok(())
}

pub(super) fn search_text(workspace: Workspace) -> Tool {
    let description = "Literal, case-sensitive matches as file:line, optionally within a file or folder.";
    let tool = Tool::new("search_text", description, "under 1 s, up to 2k tokens", move |asked: Query, allowance| {
        let (snapshot, query) = (&workspace.snapshot, asked.query.as_str());
        check_needle(query, allowance)?;
        let within = asked.path.as_deref().unwrap_or_default();
        let within = snapshot.admit(within).map_err(|denied| allowance.deny(within, denied))?;
        let is_within = |path: &str| {
            within.is_empty() || path.strip_prefix(within).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let mut page = Page::new(allowance);
        let mut matches = 0;
        'files: for (path, _) in snapshot.holding(&[query], is_within)? {
            let lines = snapshot.read(&path).map_err(|denied| allowance.deny(&path, denied))?;
            for number in (1..=lines.count()).filter(|number| lines.line(*number).contains(query)) {
                if matches == MAX_MATCHES || !page.push_match(&path, number, lines.line(number), query) {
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
