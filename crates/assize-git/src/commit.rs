//! Reads commits.

use crate::command::{error_message, fields, text};
use crate::reader::Kind;
use crate::{GitError, ObjectId, Repository};

/// A commit as it is stored. At the boundary of a shallow clone, it still names its parents.
#[derive(Clone)]
pub(crate) struct Commit {
    /// The name that the commit was looked up by, such as `main`.
    pub name: String,
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    pub message: String,
    /// The commit time, in seconds since 1970.
    pub committed_at: Option<i64>,
    /// The `author` header: `Name <email>`, followed by the author date.
    pub author_line: String,
}

impl Commit {
    pub fn parse(name: &str, id: ObjectId, content: &[u8]) -> Result<Self, GitError> {
        let (headers, message) = content.split_at(memchr::memmem::find(content, b"\n\n").unwrap_or(content.len()));
        let mut lines = fields(headers, b'\n');
        let tree = lines.next().and_then(|line| ObjectId::from_hex(line.strip_prefix(b"tree ")?));
        let tree = tree.ok_or(GitError::BadObject(id))?;
        let parents = lines.map_while(|line| ObjectId::from_hex(line.strip_prefix(b"parent ")?)).collect();
        let committer = fields(headers, b'\n').find(|line| line.starts_with(b"committer "));
        let committed_at = committer.and_then(|line| text(line).rsplit(' ').nth(1)?.parse().ok());
        let author_line =
            fields(headers, b'\n').find_map(|line| line.strip_prefix(b"author ")).map(text).unwrap_or_default();
        Ok(Self {
            name: name.to_owned(),
            id,
            tree,
            parents,
            message: text(message.trim_ascii()),
            committed_at,
            author_line,
        })
    }
}

impl Repository {
    pub fn is_shallow(&self) -> bool {
        self.shallow_file.exists()
    }

    /// Reads the commit that `name` resolves to, following a tag. Returns `None` if there is no such commit.
    pub(crate) fn find_commit(&self, name: &str) -> Result<Option<Commit>, GitError> {
        let mut found = self.metadata(name)?;
        if let Some((tag, _)) = &found
            && tag.kind == Kind::Tag
        {
            found = self.metadata(&format!("{}^{{commit}}", tag.id))?;
        }
        let found = found.filter(|(header, _)| header.kind == Kind::Commit);
        found.map(|(header, content)| Commit::parse(name, header.id, &content)).transpose()
    }

    /// Refuses a name that is both a tag and a branch. Git would prefer the tag, and far more people may push a tag.
    fn ensure_unambiguous(&self, revision: &str) -> Result<(), GitError> {
        let name = revision.split(['~', '^']).next().unwrap_or(revision);
        // Git exits with an error when it is asked for a tag's upstream, as in `refs/tags/main@{u}`.
        if name.contains("@{") {
            return Ok(());
        }
        let Some(tagged) = self.find_commit(&format!("refs/tags/{name}"))? else { return Ok(()) };
        for branch in
            [format!("refs/heads/{name}"), format!("refs/remotes/{name}"), format!("refs/remotes/{name}/HEAD")]
        {
            if self.find_commit(&branch)?.is_some_and(|tip| tip.id != tagged.id) {
                let cause = format!("{name:?} is both a tag and a branch; write {branch} or refs/tags/{name}");
                return Err(GitError::failed("rev-parse", cause));
            }
        }
        Ok(())
    }

    /// Reads the commit that the user named. An unknown or ambiguous name is an error.
    pub(crate) fn commit(&self, name: &str) -> Result<Commit, GitError> {
        self.ensure_unambiguous(name)?;
        match self.find_commit(name)? {
            Some(commit) => Ok(commit),
            None if name == "HEAD" => self.head()?.ok_or(GitError::NoCommits),
            None => Err(GitError::UnknownRef { name: name.to_owned(), shallow: self.is_shallow() }),
        }
    }

    pub(crate) fn commit_by_id(&self, id: ObjectId) -> Result<Commit, GitError> {
        self.find_commit(&id.to_string())?.ok_or(GitError::BadObject(id))
    }

    /// Reads HEAD. Returns `None` before the first commit, and an error if HEAD points at a missing commit.
    pub(crate) fn head(&self) -> Result<Option<Commit>, GitError> {
        if let Some(head) = self.find_commit("HEAD")? {
            return Ok(Some(head));
        }
        let output = self.git.call("rev-parse", &["--quiet", "--verify", "HEAD"]).output(&[])?;
        match ObjectId::from_hex(output.stdout.trim_ascii()) {
            Some(missing) => Err(GitError::BadObject(missing)),
            None if output.status.code() == Some(1) => Ok(None),
            None => Err(GitError::failed("rev-parse", error_message(&output))),
        }
    }

    /// Returns the tree of HEAD, or `None` before the first commit.
    pub fn head_tree(&self) -> Result<Option<ObjectId>, GitError> {
        Ok(self.head()?.map(|head| head.tree))
    }

    pub(crate) fn first_parent(&self, commit: &Commit) -> Result<Option<Commit>, GitError> {
        let Some(&parent) = commit.parents.first() else { return Ok(None) };
        if self.shallow_boundary()?.contains(&commit.id) {
            return Err(GitError::ShallowParent(commit.id));
        }
        self.commit_by_id(parent).map(Some)
    }

    /// Returns the name of the branch that is checked out, if its tip is `commit`.
    pub fn branch_at(&self, commit: ObjectId) -> Option<String> {
        let name = self.git.call("symbolic-ref", &["--quiet", "--short", "HEAD"]).run(&[]).ok()?;
        (self.head().ok()??.id == commit).then(|| text(&name).trim().to_owned())
    }

    /// Returns the time that a commit states, in seconds since 1970.
    pub fn committed_at(&self, commit: ObjectId) -> Result<Option<i64>, GitError> {
        Ok(self.commit_by_id(commit)?.committed_at)
    }

    /// Returns the author that a commit states, as `Name <email>`.
    pub fn author_of(&self, commit: ObjectId) -> Option<String> {
        let author_line = self.commit_by_id(commit).ok()?.author_line;
        Some(author_line[..=author_line.rfind('>')?].to_owned())
    }

    /// Lists the ids of the newest `max_commits` commits that are in `head` and not in `base`, one on each line.
    pub(crate) fn list_without_merges(
        &self,
        base: Option<ObjectId>,
        head: ObjectId,
        max_commits: usize,
    ) -> Result<Vec<u8>, GitError> {
        let range = base.map_or(head.to_string(), |base| format!("{base}..{head}"));
        let limit = format!("--max-count={}", max_commits.min(i32::MAX as usize));
        self.git.call("rev-list", &["--no-merges", &limit, &range, "--"]).run(&[])
    }
}

#[cfg(test)]
mod fuzz {
    use super::{Commit, ObjectId};

    #[test]
    fn only_the_first_headers_name_the_tree_and_the_parents() {
        let one = "1a".repeat(20);
        let two = "2b".repeat(20);
        let seeds = [
            format!("tree {one}\nparent {two}\nparent {one}\nauthor É <a@b> 1 +0000\n\nSubject\n\nparent {two}\n"),
            format!("tree {two}\ngpgsig signed\n \n parent {one}\n\ntree {one}\n"),
        ];
        let id = ObjectId::from_hex(&one).unwrap();
        assize_fuzz::run("git commit", &seeds, |content| {
            let Ok(commit) = Commit::parse("HEAD", id, content) else { return false };
            let parents = commit.parents.iter().map(|parent| format!("\nparent {parent}"));
            let headers = format!("tree {}{}", commit.tree, parents.collect::<String>());
            let start = content.strip_prefix(b"\n").unwrap_or(content);
            assert!(start.to_ascii_lowercase().starts_with(headers.as_bytes()));
            true
        });
    }
}
