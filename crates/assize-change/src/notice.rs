//! Tells the model what happened to a path whose content it does not read: a rename, a deletion, a new mode, a submodule.
//!
//! Such a change can break whatever names the path. A notice is a copy of the changed file without its text, so it goes
//! through batches, memory and the checklist like any other file, and cannot give away what is kept from the model.

use assize_core::coverage::Skip;

use crate::file::FileChange;
use crate::treatment::Treatment;

impl FileChange {
    /// Returns what the model gets of this file: the file itself, a notice, or nothing.
    pub fn for_model(&self) -> Option<&Self> {
        if self.treatment == Treatment::Review { Some(self) } else { self.notice.as_deref() }
    }

    /// Whether this is a notice, which has no text.
    pub fn is_notice(&self) -> bool {
        self.withheld.is_some()
    }

    /// Whether the change renames or deletes the file, alters its mode, or concerns a submodule.
    pub fn has_path_changed(&self) -> bool {
        match (&self.git.old, &self.git.new) {
            (Some(old), Some(new)) => self.git.renamed_from.is_some() || old.mode != new.mode,
            (None, Some(_)) => self.submodule.is_some(),
            (_, None) => true,
        }
    }

    /// Returns the path that the change takes away, by a rename or a deletion.
    pub(crate) fn lost_path(&self) -> Option<&str> {
        let is_still_a_submodule = self.submodule.as_ref().is_some_and(|commits| commits.new.is_some());
        if self.is_deleted() && !is_still_a_submodule {
            return Some(self.path());
        }
        // The old half of a split rename is a deletion of its own.
        self.git.renamed_from.as_deref().filter(|_| self.git.old.is_some() || is_still_a_submodule)
    }
}

/// Gives a notice to each of `files` that needs one. What the configuration ignores gets none.
pub(crate) fn attach(files: &mut [FileChange]) {
    for file in files.iter_mut().filter(|file| file.has_path_changed()) {
        let (Treatment::Ignore(reason) | Treatment::ScanOnly(reason)) = file.treatment else { continue };
        if matches!(reason, Skip::Ignore | Skip::SecretCode) {
            continue;
        }
        let mut notice = FileChange::new(file.git.clone(), Treatment::Review);
        notice.moved_to.clone_from(&file.moved_to);
        notice.submodule.clone_from(&file.submodule);
        notice.withheld = Some(reason);
        file.notice = Some(Box::new(notice));
    }
}
