//! Commits, their ancestry and their messages.

use crate::command::{complaint, fields, text};
use crate::reader::Kind;
use crate::{Change, GitError, ObjectId, Repository};

const DEFAULT_BRANCHES: [&str; 5] =
    ["remotes/origin/main", "remotes/origin/master", "heads/main", "heads/master", "heads/trunk"];

/// A commit as it is stored: a shallow clone's boundary still names its parents.
#[derive(Clone)]
pub(crate) struct Commit {
    /// What a person called it.
    pub name: String,
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    pub message: String,
    /// When it was committed, in seconds since 1970.
    seconds: Option<i64>,
    /// `Name <email>`, and when they wrote it.
    pub authored: String,
}

impl Commit {
    pub fn parse(name: &str, id: ObjectId, content: &[u8]) -> Result<Self, GitError> {
        let (headers, message) = content.split_at(memchr::memmem::find(content, b"\n\n").unwrap_or(content.len()));
        let mut lines = fields(headers, b'\n');
        let tree = lines.next().and_then(|line| ObjectId::from_hex(line.strip_prefix(b"tree ")?));
        let tree = tree.ok_or(GitError::BadObject(id))?;
        let parents = lines.map_while(|line| ObjectId::from_hex(line.strip_prefix(b"parent ")?)).collect();
        let committer = fields(headers, b'\n').find(|line| line.starts_with(b"committer "));
        let seconds = committer.and_then(|line| text(line).rsplit(' ').nth(1)?.parse().ok());
        let authored =
            fields(headers, b'\n').find_map(|line| line.strip_prefix(b"author ")).map(text).unwrap_or_default();
        Ok(Self { name: name.to_owned(), id, tree, parents, message: text(message.trim_ascii()), seconds, authored })
    }
}

impl Repository {
    pub fn is_shallow(&self) -> bool {
        self.shallow_file.exists()
    }

    pub(crate) fn find_commit(&self, name: &str) -> Result<Option<Commit>, GitError> {
        let mut found = self.metadata(name)?;
        if let Some((tag, _)) = found.as_ref().filter(|(header, _)| header.kind == Kind::Tag) {
            found = self.metadata(&format!("{}^{{commit}}", tag.id))?;
        }
        let found = found.filter(|(header, _)| header.kind == Kind::Commit);
        found.map(|(header, content)| Commit::parse(name, header.id, &content)).transpose()
    }

    /// Git prefers a tag to a branch of the same name, and far more people may push a tag.
    fn ensure_unambiguous(&self, revision: &str) -> Result<(), GitError> {
        let name = revision.split(['~', '^']).next().unwrap_or(revision);
        // Git dies on a tag's upstream.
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

    /// `None` before the first commit. A HEAD that points at a lost commit is an error.
    pub(crate) fn head(&self) -> Result<Option<Commit>, GitError> {
        if let Some(head) = self.find_commit("HEAD")? {
            return Ok(Some(head));
        }
        let output = self.git.call("rev-parse", &["--quiet", "--verify", "HEAD"]).output(&[])?;
        match ObjectId::from_hex(output.stdout.trim_ascii()) {
            Some(lost) => Err(GitError::BadObject(lost)),
            None if output.status.code() == Some(1) => Ok(None),
            None => Err(GitError::failed("rev-parse", complaint(&output))),
        }
    }

    pub(crate) fn first_parent(&self, commit: &Commit) -> Result<Option<Commit>, GitError> {
        let Some(&parent) = commit.parents.first() else { return Ok(None) };
        let boundary = std::fs::read(&self.shallow_file).unwrap_or_default();
        if fields(&boundary, b'\n').any(|line| ObjectId::from_hex(line) == Some(commit.id)) {
            return Err(GitError::ShallowParent(commit.id));
        }
        self.commit_by_id(parent).map(Some)
    }

    pub(crate) fn merge_base(&self, base: &Commit, head: &Commit) -> Result<Commit, GitError> {
        // In a shallow clone git has the last word, so that every branch there behaves alike, however short.
        if base.id == head.id || (head.parents.contains(&base.id) && !self.is_shallow()) {
            return Ok(base.clone());
        }
        let output = self.git.call("merge-base", &[&base.id.to_string(), &head.id.to_string()]).output(&[])?;
        match (output.status.code(), ObjectId::from_hex(output.stdout.trim_ascii())) {
            (Some(0), Some(id)) => self.commit_by_id(id),
            (Some(1), None) => Err(GitError::NoMergeBase {
                base: base.name.clone(),
                head: head.name.clone(),
                shallow: self.is_shallow(),
            }),
            _ => Err(GitError::failed("merge-base", complaint(&output))),
        }
    }

    pub(crate) fn default_branch(&self) -> Result<Option<Commit>, GitError> {
        let branch = |name: &str| {
            let short = name.split_once('/').map_or(name, |(_, short)| short).to_owned();
            Ok::<_, GitError>(self.find_commit(&format!("refs/{name}"))?.map(|tip| Commit { name: short, ..tip }))
        };
        let declared = branch("remotes/origin/HEAD")?;
        for name in DEFAULT_BRANCHES {
            // Where origin/HEAD exists it decides; the usual names only give it a better one.
            let fits = |tip: &Commit| {
                declared.as_ref().is_none_or(|declared| declared.id == tip.id && name.starts_with("remotes/"))
            };
            if let Some(tip) = branch(name)?.filter(fits) {
                return Ok(Some(tip));
            }
        }
        Ok(declared)
    }

    /// The branch that is checked out, if it is at `commit`.
    pub fn branch_at(&self, commit: ObjectId) -> Option<String> {
        let name = self.git.call("symbolic-ref", &["--quiet", "--short", "HEAD"]).run(&[]).ok()?;
        (self.head().ok()??.id == commit).then(|| crate::command::text(&name).trim().to_owned())
    }

    /// The default branch, if it tells new work from old: HEAD is ahead of it, or it is a remote's.
    pub fn base_of_work(&self) -> Result<Option<String>, GitError> {
        let Some((head, default)) = self.head()?.zip(self.default_branch()?) else { return Ok(None) };
        let is_base = default.name.starts_with("origin/") || self.merge_base(&default, &head)?.id != head.id;
        Ok(is_base.then(|| default.id.to_string()))
    }

    /// When a commit says that it was made, in seconds since 1970.
    pub fn committed_at(&self, commit: ObjectId) -> Result<Option<i64>, GitError> {
        Ok(self.commit_by_id(commit)?.seconds)
    }

    /// Who a commit says that it is by, as `Name <email>`.
    pub fn author_of(&self, commit: ObjectId) -> Option<String> {
        let authored = self.commit_by_id(commit).ok()?.authored;
        Some(authored[..=authored.rfind('>')?].to_owned())
    }

    /// Whether `commit` is in the history of what `name` names now.
    pub fn is_in_history(&self, commit: ObjectId, name: &str) -> Result<bool, GitError> {
        let Some(tip) = self.find_commit(name)? else { return Ok(false) };
        match self.merge_base(&self.commit_by_id(commit)?, &tip) {
            Err(GitError::NoMergeBase { .. }) => Ok(false),
            found => Ok(found?.id == commit),
        }
    }

    /// The messages of the newest `most` commits of a change, newest first. Merges are left out.
    pub fn messages(&self, change: &Change, most: usize) -> Result<Vec<String>, GitError> {
        let Some(head) = change.head.filter(|head| most > 0 && change.base != Some(*head)) else {
            return Ok(Vec::new());
        };
        let tip = self.commit_by_id(head)?;
        if change.base.is_none_or(|base| tip.parents == [base]) {
            return Ok(vec![tip.message]);
        }
        let listed = self.list_without_merges(change.base, head, most)?;
        let ids = fields(&listed, b'\n').map(|id| ObjectId::from_hex(id).ok_or_else(|| GitError::garbled("rev-list")));
        ids.map(|id| Ok(self.commit_by_id(id?)?.message)).collect()
    }

    /// As [`Self::messages`], each with the paths that its commit touches.
    pub fn messages_with_paths(&self, change: &Change, most: usize) -> Result<Vec<(String, Vec<String>)>, GitError> {
        let Some(head) = change.head.filter(|head| change.base != Some(*head)) else { return Ok(Vec::new()) };
        let listed = self.list_without_merges(change.base, head, most)?;
        let ids: Vec<&[u8]> = fields(&listed, b'\n').collect();
        let touched = self
            .git
            .call("diff-tree", &["--stdin", "--root", "-r", "-z", "--name-only", "--no-renames"])
            .run(&listed)?;
        let mut messages: Vec<(String, Vec<String>)> = Vec::new();
        for field in fields(&touched, 0) {
            match (ObjectId::from_hex(field).filter(|_| ids.contains(&field)), messages.last_mut()) {
                (Some(id), _) => messages.push((self.commit_by_id(id)?.message, Vec::new())),
                (None, Some((_, paths))) => paths.push(String::from_utf8_lossy(field).into_owned()),
                (None, None) => return Err(GitError::garbled("diff-tree")),
            }
        }
        Ok(messages)
    }

    /// The ids of the newest `most` commits that `head` has and `base` has not, a line each.
    pub(crate) fn list_without_merges(
        &self,
        base: Option<ObjectId>,
        head: ObjectId,
        most: usize,
    ) -> Result<Vec<u8>, GitError> {
        let range = base.map_or(head.to_string(), |base| format!("{base}..{head}"));
        let limit = format!("--max-count={}", most.min(i32::MAX as usize));
        self.git.call("rev-list", &["--no-merges", &limit, &range, "--"]).run(&[])
    }
}

#[cfg(test)]
mod fuzz {
    use super::{Commit, ObjectId};

    #[test]
    fn only_the_first_headers_name_the_tree_and_the_parents() {
        let (one, two) = ("1a".repeat(20), "2b".repeat(20));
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
