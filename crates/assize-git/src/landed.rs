//! Telling whether a commit makes a change that was made elsewhere: before a merge, a squash or a rebase.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::{sha256_hex, short_hash};

use crate::command::{complaint, fields};
use crate::commit::Commit;
use crate::index::Draft;
use crate::{Change, ChangedFile, Entry, GitError, Mode, ObjectId, Repository};

/// Of a longer branch, only a merge or a squash is recognised.
const MAX_COMMITS: usize = 1000;
/// A merge driver of the user's could drop one side.
const PLAIN_MERGE: &[&str] = &["core.attributesFile=/dev/null", "merge.default=text", "merge.renormalize=false"];

/// The tree before a change, and the tree after it.
type Trees = (ObjectId, ObjectId);

/// What it takes to know a change again, when its commits and its new tree are gone.
#[derive(Clone, Debug)]
pub struct Imprint {
    pub old_tree: ObjectId,
    pub new_tree: ObjectId,
    /// As [`Change::sha256`] gives it.
    pub sha256: String,
    /// Its first commit's parent and its last commit, if it has commits.
    pub range: Option<(ObjectId, ObjectId)>,
    /// As [`Repository::commit_marks`] gives them.
    pub marks: Vec<String>,
}

impl Imprint {
    pub fn new(old_tree: ObjectId, new_tree: ObjectId, sha256: String) -> Self {
        Self { old_tree, new_tree, sha256, range: None, marks: Vec::new() }
    }
}

/// Whether a commit makes a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landing {
    /// What `commit` adds to `base` is the change.
    Same {
        base: Option<ObjectId>,
        commit: ObjectId,
    },
    Other,
    /// The files differ, and telling why takes the change's old tree, which is not here.
    Unknown,
}

impl Change {
    /// A hash of each changed path, with its mode and object id before and after.
    pub fn sha256(&self) -> String {
        files_sha256(&self.files)
    }
}

/// A rename counts as a deletion and an addition, since gits differ in which they see.
fn files_sha256(files: &[ChangedFile]) -> String {
    let mut paths: BTreeMap<&str, [Option<&Entry>; 2]> = BTreeMap::new();
    for ChangedFile { path, renamed_from, old, new } in files {
        for (side, path, entry) in [(0, renamed_from.as_ref().unwrap_or(path), old), (1, path, new)] {
            entry.iter().for_each(|entry| paths.entry(path).or_default()[side] = Some(entry));
        }
    }
    let octal = |mode| match mode {
        Mode::File => 100_644,
        Mode::Executable => 100_755,
        Mode::Symlink => 120_000,
        Mode::Submodule => 160_000,
    };
    let side =
        |entry: Option<&Entry>| entry.map_or("-".to_owned(), |entry| format!("{}:{}", octal(entry.mode), entry.id));
    sha256_hex(
        paths.iter().map(|(path, [old, new])| format!("{} {} {path}\0", side(*old), side(*new))).collect::<String>(),
    )
}

impl Commit {
    /// A hash of the headers that a rebase keeps. Its author chooses them, so they only say which commit it may be.
    fn label(&self) -> String {
        short_hash(format!("{}\0{}", self.authored, self.message.lines().next().unwrap_or_default()))
    }
}

impl Repository {
    /// For each commit that `head` adds to `base`, a hash of its author, its date, its first line and its edits.
    pub fn commit_marks(&self, base: ObjectId, head: ObjectId) -> Result<Vec<String>, GitError> {
        let listed = self.list_without_merges(Some(base), head, MAX_COMMITS)?;
        let ids = fields(&listed, b'\n').map(|id| ObjectId::from_hex(id).ok_or_else(|| GitError::garbled("rev-list")));
        ids.map(|id| self.mark(&self.commit_by_id(id?)?)).collect()
    }

    /// The edits are the lines that it adds and removes, without the places and the context that a rebase changes.
    fn mark(&self, commit: &Commit) -> Result<String, GitError> {
        let parent = self.first_parent(commit)?.map_or(self.empty_tree, |parent| parent.tree);
        let (old, new) = (parent.to_string(), commit.tree.to_string());
        let arguments = ["-p", "-U0", "--text", "--no-renames", "--ignore-submodules=none", &old, &new];
        let call = self.git.call_with(&["core.quotePath=true"], "diff-tree", &arguments);
        let patch = call.env("GIT_INDEX_FILE", "").run(&[])?;
        let is_edit = |line: &&[u8]| matches!(line, [b'+' | b'-', ..]) || line.starts_with(b"diff ");
        let mut edits: Vec<&[u8]> = fields(&patch, b'\n').filter(is_edit).collect();
        edits.sort_unstable();
        Ok(format!("{}-{}", commit.label(), short_hash(edits.join(&b'\n'))))
    }

    /// Which of `marks` is the commit's, if any is.
    fn position_of(&self, commit: &Commit, marks: &[String]) -> Result<Option<usize>, GitError> {
        let label = commit.label();
        let own = marks.iter().any(|mark| mark.starts_with(&label)).then(|| self.mark(commit)).transpose()?;
        Ok(own.and_then(|own| marks.iter().position(|mark| *mark == own)))
    }

    /// Whether `revision` makes the change: by itself, or as the last of the change's own commits.
    pub fn landing(&mut self, revision: &str, change: &Imprint) -> Result<Landing, GitError> {
        let tip = self.commit(revision)?;
        if let Some((base, _)) = change.range.filter(|(_, head)| *head == tip.id && tip.tree == change.new_tree) {
            return Ok(Landing::Same { base: Some(base), commit: tip.id });
        }
        let bases = self.possible_bases(&tip, &change.marks)?;
        for &(base, tree) in &bases {
            if files_sha256(&self.changed_files(tree, tip.tree)?) == change.sha256 {
                return Ok(Landing::Same { base, commit: tip.id });
            }
        }
        if self.metadata(&change.old_tree.to_string())?.is_none() {
            return Ok(Landing::Unknown);
        }
        // Someone else has edited the same files.
        // The last commit of a rebase may not stand for all, since those before it may have been tampered with.
        let may_be_part = !change.marks.iter().any(|mark| mark.starts_with(&tip.label()));
        for &(base, tree) in &bases {
            if self.is_moved((change.old_tree, change.new_tree), (tree, tip.tree), may_be_part)? {
                return Ok(Landing::Same { base, commit: tip.id });
            }
        }
        Ok(Landing::Other)
    }

    /// Whether the change `here` is what git makes of the change `there`.
    ///
    /// With `may_be_part`, some of it may have landed before.
    fn is_moved(&mut self, there: Trees, here: Trees, may_be_part: bool) -> Result<bool, GitError> {
        let has_new_tree = may_be_part && self.metadata(&there.1.to_string())?.is_some();
        let no_attributes = self.empty_tree;
        let draft = self.draft(no_attributes)?;
        // Moving the change back shows that it is whole, and makes a tree again that went with its branch.
        let has_new_tree = has_new_tree || draft.moved(here, there.0)? == Some(there.1);
        if !has_new_tree || draft.moved(there, here.0)? != Some(here.1) {
            return Ok(false);
        }
        // Git follows a rename, but a file may be checked in another way under its new name.
        let paths = |(old, new)| -> Result<BTreeSet<String>, GitError> {
            let files = self.changed_files(old, new)?.into_iter();
            Ok(files.flat_map(|file| file.renamed_from.into_iter().chain([file.path])).collect())
        };
        let landed = paths(here)?;
        Ok(!landed.is_empty() && landed.is_subset(&paths(there)?))
    }

    /// The first parent of `tip`, and each further one that only the change's own commits lead to, with their trees.
    ///
    /// Across someone else's commit, `tip` could undo that commit and still add up to the change.
    fn possible_bases(&self, tip: &Commit, marks: &[String]) -> Result<Vec<(Option<ObjectId>, ObjectId)>, GitError> {
        let (mut bases, mut unused) = (Vec::new(), marks.to_vec());
        let mut parent = self.first_parent(tip)?;
        loop {
            bases.push(parent.as_ref().map_or((None, self.empty_tree), |parent| (Some(parent.id), parent.tree)));
            let Some(own) = parent else { break };
            let Some(index) = self.position_of(&own, &unused)? else { break };
            unused.swap_remove(index);
            parent = self.first_parent(&own)?;
        }
        // The whole of a rebased branch is the likeliest.
        bases.reverse();
        Ok(bases)
    }
}

impl Draft<'_> {
    /// The tree that `onto` becomes with the change from one tree to another. None if they conflict.
    fn moved(&self, (from, to): Trees, onto: ObjectId) -> Result<Option<ObjectId>, GitError> {
        // Before 2.40, git merges only commits, and finds their base by itself.
        let base = self.commit_of(from, &[])?;
        let (ours, theirs) = (self.commit_of(onto, &["-p", &base])?, self.commit_of(to, &["-p", &base])?);
        let merge = self.call_with(PLAIN_MERGE, "merge-tree", &["--write-tree", "--no-messages", &ours, &theirs]);
        let output = merge.env("GIT_ATTR_NOSYSTEM", "1").output(&[])?;
        match (output.status.code(), fields(&output.stdout, b'\n').next().and_then(ObjectId::from_hex)) {
            (Some(0), Some(tree)) => Ok(Some(tree)),
            (Some(1), Some(_)) => Ok(None),
            _ => Err(GitError::failed("merge-tree", complaint(&output))),
        }
    }

    fn commit_of(&self, tree: ObjectId, parents: &[&str]) -> Result<String, GitError> {
        let mut call = self.call("commit-tree", &[&["--no-gpg-sign", "-m", "-", &tree.to_string()], parents].concat());
        for name in ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"] {
            call = call.env(name, "assize");
        }
        let id = ObjectId::from_hex(call.run(&[])?.trim_ascii()).ok_or_else(|| GitError::garbled("commit-tree"))?;
        Ok(id.to_string())
    }
}
