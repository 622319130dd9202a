//! What the model is told of the lockfiles, which it does not read.

use assize_change::{FileChange, Workspace, shown_path};
use assize_core::Redacted;
use assize_core::coverage::Skip;
use assize_core::pack::Attachment;
use assize_core::text::{clip, printable_line};
use assize_scan::{OldVersion, Target, dependency_changes};

const NAME: &str = "Packages added or upgraded in lockfiles";
const MAX_PACKAGES: usize = 40;
const MAX_PACKAGE_BYTES: usize = 100;
const MAX_BYTES: usize = 3000;

pub(super) fn added_and_upgraded(workspace: &Workspace) -> Option<Attachment> {
    let list = |file: &FileChange| {
        let (new, old) = (
            Target { path: file.path(), text: &file.new.raw, added: &[] },
            OldVersion::new(file.old_path(), &file.old.raw, &[]),
        );
        let all = dependency_changes(new, Some(old));
        let shown = |package: &String| printable_line(&clip(&Redacted::new(package), MAX_PACKAGE_BYTES));
        let rest = (all.len() > MAX_PACKAGES).then(|| format!("and {} more", all.len() - MAX_PACKAGES));
        let packages: Vec<String> = all.iter().take(MAX_PACKAGES).map(shown).chain(rest).collect();
        (!all.is_empty()).then(|| format!("{}: {}", shown_path(file.path()), packages.join("; ")))
    };
    let lockfiles = workspace.files.iter().filter(|file| file.treatment.reason() == Some(Skip::Lockfile));
    let lists: Vec<String> = lockfiles.filter_map(list).collect();
    (!lists.is_empty())
        .then(|| Attachment { name: NAME.to_owned(), text: Redacted::new(&clip(&lists.join("\n"), MAX_BYTES)) })
}
