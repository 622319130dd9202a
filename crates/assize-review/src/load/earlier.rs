//! Checks that the record given to `--since` is about the change under review.

use assize_change::redacted_path;
use assize_core::memory::Memory;
use assize_git::ObjectId;
use assize_host::Refusal;

use super::change::LoadedChange;

/// Refuses `memory` unless this change continues its commits, or is the same work amended or rebased.
pub(super) fn ensure_same_change(memory: &Memory, change: &LoadedChange) -> Result<(), Refusal> {
    if (Comparison { memory, change }).is_same_change() {
        return Ok(());
    }
    let head: String = memory.head.as_deref().unwrap_or("no commit").chars().take(12).collect();
    let branch = memory.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
    Err(Refusal::Usage(format!(
        "--since names a review of another change ({head}{branch}); give this change's own record, or a new path to start afresh"
    )))
}

struct Comparison<'a> {
    memory: &'a Memory,
    change: &'a LoadedChange,
}

impl Comparison<'_> {
    fn is_same_change(&self) -> bool {
        if self.memory.paths.is_empty() || self.change.workspace.files.is_empty() {
            return true;
        }
        if self.is_earlier_head_before(self.change.git.head) {
            // Another branch that starts after the earlier one was merged is new work.
            let is_new_work = self.is_other_branch() && self.is_earlier_head_before(self.change.git.base);
            return !is_new_work;
        }
        if self.may_share_history() && !self.is_other_branch() && self.shares_files_or_findings() {
            return true;
        }
        self.shares_a_diff()
    }

    /// The commit with this id, if the repository has it.
    fn commit(&self, id: Option<&String>) -> Option<ObjectId> {
        let id = ObjectId::from_hex(id?)?;
        self.change.repository().committed_at(id).is_ok().then_some(id)
    }

    /// Whether the earlier review's head is in the history of `later`.
    fn is_earlier_head_before(&self, later: Option<ObjectId>) -> bool {
        let (Some(head), Some(later)) = (self.commit(self.memory.head.as_ref()), later) else { return false };
        self.change.repository().is_in_history(head, &later.to_string()).unwrap_or(false)
    }

    fn is_other_branch(&self) -> bool {
        match (&self.memory.branch, &self.change.branch) {
            (Some(then), Some(now)) => then != now,
            _ => false,
        }
    }

    /// False only if a complete clone lacks the earlier review's base.
    fn may_share_history(&self) -> bool {
        self.memory.base.is_none()
            || self.commit(self.memory.base.as_ref()).is_some()
            || self.change.repository().is_shallow()
    }

    fn was_changed_earlier(&self, path: &str) -> bool {
        self.memory.paths.contains_key(&redacted_path(path))
    }

    fn shares_files_or_findings(&self) -> bool {
        let workspace = &self.change.workspace;
        let mut anchors = self.memory.findings.iter().flat_map(|finding| &finding.places);
        workspace.files.iter().any(|file| self.was_changed_earlier(file.path()))
            || anchors.any(|anchor| workspace.follow(anchor).is_some())
            || self.renames_an_earlier_file()
    }

    /// Whether an amend renamed a file of the earlier change into a file of this one.
    fn renames_an_earlier_file(&self) -> bool {
        let (Some(then), Some(now)) = (self.commit(self.memory.head.as_ref()), self.change.git.head) else {
            return false;
        };
        let Ok(amend) = self.change.repository().between(then, now) else { return false };
        amend.files.iter().any(|renamed| {
            renamed.renamed_from.as_deref().is_some_and(|from| self.was_changed_earlier(from))
                && self.change.workspace.files.iter().any(|file| file.path() == renamed.path)
        })
    }

    /// Whether any file has the very diff that the earlier review read.
    fn shares_a_diff(&self) -> bool {
        self.change.workspace.files_to_review().any(|file| {
            let then = self.memory.diff_hash(&redacted_path(file.path()));
            then.is_some_and(|then| then == self.change.context.footprint(file).view)
        })
    }
}
