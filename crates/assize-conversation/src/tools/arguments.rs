//! Checks of the arguments that several tools take.

use assize_change::{Denied, FileChange, Treatment, Workspace};
use assize_core::{Locale, say};

use super::tool::ToolFailure;

pub(super) const MAX_SEARCH_TERM_BYTES: usize = 500;

/// Finds the changed file at `path`. The call is refused if the file is unchanged or the model may not see it.
pub(super) fn find_changed_file<'w>(
    workspace: &'w Workspace,
    path: &str,
    locale: Locale,
) -> Result<&'w FileChange, ToolFailure> {
    let deny = |denied| ToolFailure::denied(path, denied, locale);
    let normalized_path = workspace.snapshot.check_access(path).map_err(deny)?;
    match workspace.find(normalized_path) {
        Some(file) if file.is_link() => Err(deny(Denied::Rule("denied-link"))),
        Some(file) if file.treatment == Treatment::Review || file.treatment.is_unchanged() => Ok(file),
        Some(_) => Err(deny(Denied::Rule("denied-binary"))),
        None => Err(deny(Denied::Rule("denied-unchanged"))),
    }
}

/// Refuses a search term that is blank, has several lines or is too long. It would match every line, or none.
pub(super) fn check_search_term(term: &str, locale: Locale) -> Result<(), ToolFailure> {
    if term.trim().is_empty() || term.contains('\n') || term.len() > MAX_SEARCH_TERM_BYTES {
        return Err(ToolFailure::Refused(say!(locale, "bad-needle", most = MAX_SEARCH_TERM_BYTES)));
    }
    Ok(())
}
