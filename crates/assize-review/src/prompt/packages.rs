//! Summarises the changes to lockfiles for the model, which does not read the lockfiles themselves.

use assize_change::{FileChange, Workspace, redacted_path};
use assize_core::Redacted;
use assize_core::coverage::Skip;
use assize_core::pack::Attachment;
use assize_core::text::{clip, printable_line};
use assize_scan::{OldVersion, Target, dependency_changes};

const NAME: &str = "Packages added or upgraded in lockfiles";
const MAX_PACKAGES: usize = 40;
const MAX_PACKAGE_BYTES: usize = 100;
const MAX_BYTES: usize = 3000;

/// Lists the packages that the change adds or upgrades, on one line for each lockfile.
/// Returns `None` if there are none.
pub(super) fn added_and_upgraded(workspace: &Workspace) -> Option<Attachment> {
    let lockfiles = workspace.files.iter().filter(|file| file.treatment.reason() == Some(Skip::Lockfile));
    let lines: Vec<String> = lockfiles.filter_map(summarise).collect();
    if lines.is_empty() {
        return None;
    }
    Some(Attachment { name: NAME.to_owned(), text: Redacted::new(&clip(&lines.join("\n"), MAX_BYTES)) })
}

fn summarise(lockfile: &FileChange) -> Option<String> {
    let new = Target { path: lockfile.path(), text: &lockfile.new.raw, added: &[] };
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
