//! Defines the operations that Assize needs from a forge's API, in terms that fit every forge.

use jiff::Timestamp;

use crate::diff::{DiffPosition, FileDiff};
use crate::error::Result;
use crate::pull::{GitAccess, Pull, StatusState};

/// A comment in a pull request's conversation, or an inline comment on its diff.
#[derive(Default)]
pub(crate) struct Comment {
    /// The forge's id for the comment. Within a thread, a later comment has a greater id.
    pub id: u64,
    pub author: String,
    pub author_id: u64,
    /// Whether the author is an app or the forge's own CI, which only the repository's owners can let in.
    pub is_by_bot: bool,
    pub body: String,
    pub created: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    /// For an inline comment, a key that all the comments of its thread share. The adapter chooses the format.
    pub thread_key: String,
    /// Whether the forge says that this inline comment replies to another.
    pub is_reply: bool,
    /// The file that an inline comment is on.
    pub path: String,
    /// The first and last line that an inline comment is on in the current head, if the forge knows them.
    pub lines: Option<(u32, u32)>,
}

/// One entry in the history of a commit's statuses.
pub(crate) struct CommitStatus {
    pub id: u64,
    pub name: String,
    pub state: StatusState,
    pub description: String,
    pub link: String,
    pub created: Option<Timestamp>,
}

/// A CI check that has finished.
pub(crate) struct Check {
    pub name: String,
    /// The result in the forge's own words, such as `success`.
    pub conclusion: String,
}

/// An inline comment that starts a new thread.
pub(crate) struct NewThread<'a> {
    pub position: DiffPosition<'a>,
    pub body: String,
}

/// A pull request that is no longer open.
pub(crate) struct ClosedPull {
    pub number: u64,
    pub is_merged: bool,
}

/// The commits with which a merge queue would land a pull request.
pub(crate) struct MergeGroup {
    /// The pull request's number.
    pub number: u64,
    pub base: String,
    pub head: String,
}

/// The API of one forge, bound to one repository.
///
/// Assize's comments start with marker lines in the form of HTML comments, which must be read back unchanged. If a
/// forge displays HTML comments, its adapter should convert those lines when it writes a body and when it reads one.
pub(crate) trait Adapter: Send + Sync {
    /// Returns the login that the token posts under.
    fn own_login(&self) -> Result<String>;

    /// Reads a pull request. Its commit ids must be complete, not abbreviated.
    fn pull(&self, number: u64) -> Result<Pull>;

    /// Returns the commit at the tip of `branch`, or `None` if there is no such branch.
    fn branch_tip(&self, branch: &str) -> Result<Option<String>>;

    /// Returns where and how git can fetch the pull request's commits.
    fn git_access(&self, pull: &Pull) -> GitAccess;

    /// Fails if this CI job's own result gates the pull request, but the job runs for a commit other than the head.
    fn check_job_commit(&self, _pull: &Pull) -> Result<()> {
        Ok(())
    }

    /// Returns the merge queue's entry that this CI job runs for, if it runs for one.
    fn merge_group(&self) -> Option<&MergeGroup> {
        None
    }

    /// Lists the checks that have finished on the head.
    fn finished_checks(&self, pull: &Pull) -> Result<Vec<Check>>;

    /// Lists every status that a commit has had, including the ones that were replaced.
    fn statuses(&self, commit: &str) -> Result<Vec<CommitStatus>>;

    /// Lists the commits that have been the pull request's head, or may have been, newest first.
    fn earlier_heads(&self, pull: &Pull) -> Result<Vec<String>>;

    /// Lists the logins of those who wrote, committed or pushed any of the pull request's commits.
    fn contributors(&self, pull: &Pull) -> Result<Vec<String>>;

    /// Lists the latest closed pull requests from the same branch, newest first.
    fn closed_pulls(&self, pull: &Pull) -> Result<Vec<ClosedPull>>;

    /// Whether a commit status would count towards merging the pull request. If not, Assize sets none.
    fn uses_status(&self, _pull: &Pull) -> bool {
        true
    }

    /// Sets the status [`STATUS_NAME`](crate::STATUS_NAME) on the head.
    fn set_status(&self, pull: &Pull, state: StatusState, description: &str, link: &str) -> Result<()>;

    /// Whether the comment's author has write access to the repository. `None` if the token may not find out.
    fn author_can_write(&self, comment: &Comment) -> Result<Option<bool>>;

    /// Whether the forge confirms that a comment's text was never edited, although its update time has changed.
    fn is_unedited(&self, _comment: &Comment) -> Result<bool> {
        Ok(false)
    }

    /// Returns the diff as the forge displays it.
    fn files(&self, pull: &Pull) -> Result<Vec<FileDiff>>;

    /// Lists the comments in the conversation, oldest first.
    fn comments(&self, pull: &Pull) -> Result<Vec<Comment>>;

    /// Adds a comment to the conversation, and returns its id if the forge gives one.
    fn add_comment(&self, pull: &Pull, body: &str) -> Result<Option<u64>>;

    fn edit_comment(&self, pull: &Pull, comment: &Comment, body: &str) -> Result<()>;

    /// Lists the inline comments, including replies.
    fn inline_comments(&self, pull: &Pull) -> Result<Vec<Comment>>;

    /// Whether [`Self::add_threads`] can post several threads in one request. If not, it is given one at a time.
    fn can_batch_threads(&self) -> bool;

    fn add_threads(&self, pull: &Pull, threads: &[&NewThread<'_>]) -> Result<()>;

    fn edit_inline_comment(&self, pull: &Pull, comment: &Comment, body: &str) -> Result<()>;

    /// Replies in the thread that `first` started.
    fn add_reply(&self, pull: &Pull, first: &Comment, body: &str) -> Result<()>;

    /// Resolves or reopens the thread that `first` started. The default does nothing, for APIs that cannot do this.
    fn set_resolved(&self, _pull: &Pull, _first: &Comment, _resolved: bool) -> Result<()> {
        Ok(())
    }
}
