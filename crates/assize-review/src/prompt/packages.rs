//! Summarises the changes to lockfiles for the model, which reads a lockfile itself only if a parser left some of it unread.

use assize_change::{FileChange, Workspace, redacted_path};
use assize_core::Redacted;
use assize_core::coverage::Skip;
use assize_core::pack::Attachment;
use assize_core::text::{clip, printable_line};
use assize_scan::{OldVersion, Target, dependency_changes, is_lockfile};

const NAME: &str = "Packages added or upgraded in lockfiles";
const MAX_PACKAGES: usize = 40;
const MAX_PACKAGE_BYTES: usize = 100;
const MAX_BYTES: usize = 3000;

/// Lists the packages that the change adds or upgrades, on one line for each lockfile.
/// Returns `None` if there are none.
pub(super) fn added_and_upgraded(workspace: &Workspace) -> Option<Attachment> {
    let is_unread_or_sampled = |file: &&FileChange| match file.treatment.reason() {
        Some(reason) => reason == Skip::Lockfile,
        None => is_lockfile(file.path()) && file.is_sampled(),
    };
    let lockfiles = workspace.files.iter().filter(is_unread_or_sampled);
    let lines: Vec<String> = lockfiles.filter_map(summarise).collect();
    if lines.is_empty() {
        return None;
    }
    Some(Attachment { name: NAME.to_owned(), text: Redacted::new(&clip(&lines.join("\n"), MAX_BYTES)) })
}

fn summarise(lockfile: &FileChange) -> Option<String> {
    let new = Target::new(lockfile.path(), &lockfile.new.raw, &[]);
    let old = OldVersion::new(lockfile.old_path(), &lockfile.old.raw, &[]);
    let packages = dependency_changes(new, Some(old));
    if packages.is_empty() {
        return None;
    }
    let mut shown = Vec::new();
    for package in packages.iter().take(MAX_PACKAGES) {
        shown.push(printable_line(&clip(&Redacted::new(package), MAX_PACKAGE_BYTES)));
    }
    if packages.len() > MAX_PACKAGES {
        shown.push(format!("and {} more", packages.len() - MAX_PACKAGES));
    }
    Some(format!("{}: {}", redacted_path(lockfile.path()), shown.join("; ")))
}
