//! `read_file` and `changed_file_diff`.

use std::num::NonZeroU32;

use assize_change::{Denied, FileChange, Treatment, Workspace};
use assize_core::say;
use assize_core::text::printable_line;
use schemars::JsonSchema;
use serde::Deserialize;

use super::page::Page;
use super::tool::{Allowance, Tool, ToolFailure};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Span {
    path: String,
    start_line: Option<NonZeroU32>,
    end_line: Option<NonZeroU32>,
    old: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ChangedPath {
    path: String,
}

impl ChangedPath {
    pub(super) fn file<'w>(
        &self,
        workspace: &'w Workspace,
        allowance: &Allowance,
    ) -> Result<&'w FileChange, ToolFailure> {
        let deny = |denied| allowance.deny(&self.path, denied);
        let admitted = workspace.snapshot.admit(&self.path).map_err(deny)?;
        match workspace.find(admitted) {
            Some(file) if file.is_link() => Err(deny(Denied::Rule("denied-link"))),
            Some(file) if file.treatment == Treatment::Review || file.treatment.is_unchanged() => Ok(file),
            Some(_) => Err(deny(Denied::Rule("denied-binary"))),
            None => Err(deny(Denied::Rule("denied-unchanged"))),
        }
    }
}

pub(super) fn read_file(workspace: Workspace) -> Tool {
    let description = "Numbered lines of a file, a page at a time. With old: true, as it was before the change.";
    let tool = Tool::new("read_file", description, "instant, up to 4k tokens", move |span: Span, allowance| {
        let locale = allowance.locale;
        let deny = |denied| allowance.deny(&span.path, denied);
        let path = workspace.snapshot.admit(&span.path).map_err(deny)?;
        let lines = if span.old == Some(true) { workspace.read_old(path) } else { workspace.snapshot.read(path) };
        let lines = lines.map_err(deny)?;
        let first = span.start_line.map_or(1, NonZeroU32::get);
        let total = lines.count();
        let wanted_last = span.end_line.map_or(u32::MAX, NonZeroU32::get);
        if first > total.max(1) || first > wanted_last {
            return Err(ToolFailure::Refused(say!(locale, "bad-range", total = total)));
        }
        let mut page = Page::new(allowance);
        let last = page.push_lines(path, &lines, first..wanted_last.min(total) + 1, allowance.bytes) - 1;
        let path = printable_line(&span.path);
        let summary = say!(locale, "read-summary", path = path, first = first.min(last), last = last, total = total);
        Ok(page.finish(summary, Some(say!(locale, "read-more", next = last + 1))))
    });
    tool.reading()
}

pub(super) fn changed_file_diff(workspace: Workspace) -> Tool {
    let description = "The diff of one changed file.";
    let tool = Tool::new(
        "changed_file_diff",
        description,
        "instant, up to 4k tokens",
        move |asked: ChangedPath, allowance| {
            let file = asked.file(&workspace, allowance)?;
            let mut page = Page::new(allowance);
            file.diff().lines().all(|line| page.push(line));
            let (added, removed) = file.size();
            let summary = format!("{} +{added} -{removed}", printable_line(file.path()));
            Ok(page.finish(summary, Some(say!(allowance.locale, "diff-more"))))
        },
    );
    tool.reading()
}
