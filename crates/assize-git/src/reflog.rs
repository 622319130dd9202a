//! Reads a ref's reflog, which tells the commits that were made here from those that were fetched.

use crate::command::{Git, text};
use crate::{GitError, ObjectId};

/// One move of a ref.
pub(crate) struct Move {
    pub to: ObjectId,
    /// Git's note, such as `commit (amend): Add a tax`.
    reason: String,
}

/// Returns the commits that `moves` made, in their order.
pub(crate) fn commits_made_by(moves: &[Move]) -> Vec<ObjectId> {
    moves.iter().filter(|entry| entry.made_its_commit()).map(|entry| entry.to).collect()
}

impl Move {
    /// Whether the commit was made in this repository, by this move.
    fn made_its_commit(&self) -> bool {
        let (action, detail) = self.reason.split_once(": ").unwrap_or((&self.reason, ""));
        let command = action.split(' ').next().unwrap_or_default();
        if matches!(command, "commit" | "cherry-pick" | "revert" | "am") || detail.starts_with("Merge made by") {
            return true;
        }
        // A rebase names its step, as in `pull --rebase (pick)`. HEAD has every step, and the branch only the last.
        match action.strip_suffix(')').and_then(|action| action.rsplit_once(" (")) {
            Some((_, "finish")) => detail.rsplit_once(" onto ").is_some_and(|(_, onto)| onto != self.to.to_string()),
            Some((_, step)) => !matches!(step, "start" | "abort" | "reset"),
            None => false,
        }
    }

    /// Whether a push from this repository moved a remote-tracking branch.
    pub fn is_push(&self) -> bool {
        self.reason == "update by push"
    }

    /// Returns the name that a branch was created from, as the user wrote it.
    pub fn created_from(&self) -> Option<&str> {
        self.reason.strip_prefix("branch: Created from ")
    }
}

impl Git {
    /// Returns the moves of the ref `name`, newest first.
    pub fn reflog(&self, name: &str) -> Result<Vec<Move>, GitError> {
        let arguments = ["--walk-reflogs", "--ignore-missing", "--no-show-signature", "--format=%H %gs", name, "--"];
        let log = text(&self.call("log", &arguments).run(&[])?);
        let parse = |line: &str| {
            let (id, reason) = line.split_once(' ')?;
            Some(Move { to: ObjectId::from_hex(id)?, reason: reason.to_owned() })
        };
        Ok(log.lines().filter_map(parse).collect())
    }

    /// Returns the local branches on which a commit with no parent was made.
    pub fn branches_with_initial_commit(&self) -> Result<Vec<String>, GitError> {
        let arguments = [
            "--walk-reflogs",
            "--glob=refs/heads/*",
            "--max-parents=0",
            "--no-show-signature",
            "--format=%gD %gs",
            "--",
        ];
        let log = text(&self.call("log", &arguments).run(&[])?);
        // A line looks like `refs/heads/live@{3} commit (initial): Start`.
        let parse = |line: &str| {
            let (name, rest) = line.strip_prefix("refs/heads/")?.split_once("@{")?;
            rest.split_once("} ")?.1.starts_with("commit (initial):").then(|| name.to_owned())
        };
        Ok(log.lines().filter_map(parse).collect())
    }
}
