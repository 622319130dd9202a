//! Tells the model what happened to a path whose content it does not read: a rename, a deletion, a new mode, a submodule.
//!
//! Such a change can break whatever names the path. A notice is a copy of the changed file without its text, so it goes
//! through batches, memory and the checklist like any other file, and cannot give away what is kept from the model.

use std::collections::BTreeMap;

use assize_core::coverage::Skip;

use crate::file::FileChange;
use crate::treatment::Treatment;

/// When more files than this make the same move, only this many get a notice, so that a prompt holds any such move.
const MAX_NOTICES_PER_MOVE: usize = 40;

/// Many files that go from one folder to another, each with its content and the rest of its path.
pub(crate) struct LargeMove {
    pub from: String,
    pub to: String,
    pub count: usize,
}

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
        if self.git.old.is_some() || is_still_a_submodule { self.git.renamed_from.as_deref() } else { None }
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
    summarise_large_moves(files);
}

/// Keeps a sample of the notices of each large move. The first one tells of all the files that move.
fn summarise_large_moves(files: &mut [FileChange]) {
    let mut moves: BTreeMap<(String, String), Vec<&mut FileChange>> = BTreeMap::new();
    for file in files {
        if file.treatment == Treatment::Ignore(Skip::Rename) && file.git.old == file.git.new {
            moves.entry(differing_starts(file.old_path(), file.path())).or_default().push(file);
        }
    }
    for ((from, to), moved) in moves.into_iter().filter(|(_, moved)| moved.len() > MAX_NOTICES_PER_MOVE) {
        let count = moved.len();
        let step = count.div_ceil(MAX_NOTICES_PER_MOVE);
        for (index, file) in moved.into_iter().enumerate() {
            if index % step != 0 {
                file.notice = None;
            } else if index == 0
                && let Some(notice) = &mut file.notice
            {
                notice.large_move = Some(LargeMove { from: from.clone(), to: to.clone(), count });
            }
        }
    }
}

/// Returns both paths without the parts that both end in: `a/` and `b/c/` for `a/x/y.py` and `b/c/x/y.py`.
fn differing_starts(from: &str, to: &str) -> (String, String) {
    let shared = from.rsplit('/').zip(to.rsplit('/')).take_while(|(old, new)| old == new).count();
    let start = |path: &str| {
        let parts: Vec<&str> = path.split_inclusive('/').collect();
        if parts.len() == shared { "./".to_owned() } else { parts[..parts.len() - shared].concat() }
    };
    (start(from), start(to))
}
