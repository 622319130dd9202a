//! Lists past commits, and finds the commit that wrote a line.

use std::ops::Range;

use crate::command::{fields, text};
use crate::{ChangedFile, GitError, ObjectId, Repository};

/// A commit that has one parent.
#[derive(Clone, Debug)]
pub struct PastCommit {
    pub id: ObjectId,
    pub parent: ObjectId,
    pub subject: String,
}

/// The commit and the position at which a line was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blame {
    pub commit: ObjectId,
    /// The file's name in that commit.
    pub path: String,
    /// The line's number in that commit.
    pub line: u32,
}

impl Repository {
    /// Returns the commit at HEAD, and the newest `max_commits` commits in its history, except merges and root commits.
    pub fn history(&self, max_commits: usize) -> Result<(ObjectId, Vec<PastCommit>), GitError> {
        let head = self.commit("HEAD")?.id;
        let mut commits = Vec::new();
        for id in fields(&self.list_without_merges(None, head, max_commits)?, b'\n') {
            commits.extend(self.past_commit(ObjectId::from_hex(id).ok_or_else(|| GitError::garbled("rev-list"))?)?);
        }
        Ok((head, commits))
    }

    /// Reads a commit. Returns `None` for a merge, a root commit, and the boundary of a shallow clone.
    pub fn past_commit(&self, id: ObjectId) -> Result<Option<PastCommit>, GitError> {
        let commit = self.commit_by_id(id)?;
        let parent = match self.first_parent(&commit) {
            Ok(Some(parent)) if commit.parents.len() == 1 => parent,
            Ok(_) | Err(GitError::ShallowParent(_)) => return Ok(None),
            Err(error) => return Err(error),
        };
        let subject = commit.message.lines().next().unwrap_or_default().to_owned();
        Ok(Some(PastCommit { id, parent: parent.id, subject }))
    }

    /// Returns the files that a commit changed.
    pub fn files_of(&self, commit: &PastCommit) -> Result<Vec<ChangedFile>, GitError> {
        self.changed_files(self.commit_by_id(commit.parent)?.tree, self.commit_by_id(commit.id)?.tree)
    }

    /// Finds where the one-based `lines` of a file at `commit` were written. An empty `lines` means the whole file.
    ///
    /// Edits that only change white space are ignored. Lines from a file whose name git has to quote are left out.
    pub fn blame(&self, commit: ObjectId, path: &str, lines: &[Range<u32>]) -> Result<Vec<Blame>, GitError> {
        let ranges: Vec<String> = lines.iter().map(|lines| format!("-L{},{}", lines.start, lines.end - 1)).collect();
        let commit = commit.to_string();
        let mut arguments = vec!["--incremental", "-w", "-M", "--no-textconv", "--no-ignore-revs-file"];
        arguments.extend(ranges.iter().map(String::as_str).chain([&commit, "--", path]));
        let output = text(&self.git.call_with(&["core.quotePath=false"], "blame", &arguments).run(&[])?);
        parse(&output).ok_or_else(|| GitError::garbled("blame"))
    }
}

/// Parses `git blame --incremental`.
/// Each entry starts with `COMMIT OLD-LINE NEW-LINE COUNT`, and ends with `filename PATH`.
fn parse(output: &str) -> Option<Vec<Blame>> {
    let mut found = Vec::new();
    let mut lines = output.lines();
    while let Some(header) = lines.next() {
        let [commit, first, _, count] = header.split(' ').collect::<Vec<_>>()[..] else { return None };
        let commit = ObjectId::from_hex(commit)?;
        let first: u32 = first.parse().ok()?;
        let path = lines.find_map(|line| line.strip_prefix("filename "))?;
        let end = first.checked_add(count.parse().ok()?)?;
        if !path.starts_with('"') {
            found.extend((first..end).map(|line| Blame { commit, path: path.to_owned(), line }));
        }
    }
    Some(found)
}
