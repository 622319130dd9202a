//! Checks whether a commit contains a change that was reviewed earlier, before it was merged, squashed or rebased.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::{sha256_hex, short_hash};

use crate::command::{error_message, fields};
use crate::commit::Commit;
use crate::index::ScratchIndex;
use crate::{Change, ChangedFile, Entry, GitError, Mode, ObjectId, Repository};

/// A branch with more commits than this is recognised only if it was merged or squashed, not if it was rebased.
const MAX_COMMITS: usize = 1000;
/// Turns off the user's merge drivers, which could drop one side of a merge.
const PLAIN_MERGE: &[&str] = &["core.attributesFile=/dev/null", "merge.default=text", "merge.renormalize=false"];

/// The tree before a change, and the tree after it.
type Trees = (ObjectId, ObjectId);

/// The data needed to recognise a change later, when its commits and its new tree may be gone.
#[derive(Clone, Debug)]
pub struct ChangeFingerprint {
    pub old_tree: ObjectId,
    pub new_tree: ObjectId,
    /// The result of [`Change::sha256`].
    pub sha256: String,
    /// The parent of the change's first commit, and its last commit, if it has commits.
    pub range: Option<(ObjectId, ObjectId)>,
    /// The result of [`Repository::commit_marks`], or the [mark](crate::ChangeCommit::mark) of each patch of a series.
    pub marks: Vec<String>,
}

impl ChangeFingerprint {
    pub fn new(old_tree: ObjectId, new_tree: ObjectId, sha256: String) -> Self {
        Self { old_tree, new_tree, sha256, range: None, marks: Vec::new() }
    }
}

/// Whether a commit contains a given change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landing {
    /// The difference between `base` and `commit` is the change.
    Same { base: Option<ObjectId>, commit: ObjectId },
    /// The commit makes a different change.
    Other,
    /// The files differ, and finding out why needs the change's old tree, which is not in this repository.
    Unknown,
}

impl Change {
    /// Hashes every changed path, with its mode and object id before and after.
    pub fn sha256(&self) -> String {
        files_sha256(&self.files)
    }
}

/// A rename is hashed as a deletion and an addition, because versions of git differ in which renames they detect.
fn files_sha256(files: &[ChangedFile]) -> String {
    let mut sides_by_path: BTreeMap<&str, [Option<&Entry>; 2]> = BTreeMap::new();
    for file in files {
        if let Some(old) = &file.old {
            let old_path = file.renamed_from.as_ref().unwrap_or(&file.path);
            sides_by_path.entry(old_path).or_default()[0] = Some(old);
        }
        if let Some(new) = &file.new {
            sides_by_path.entry(&file.path).or_default()[1] = Some(new);
        }
    }
    let mut text = String::new();
    for (path, [old, new]) in sides_by_path {
        text.push_str(&format!("{} {} {path}\0", mode_and_id(old), mode_and_id(new)));
    }
    sha256_hex(text)
}

/// Formats an entry as `MODE:ID`, or as `-` if there is none.
fn mode_and_id(entry: Option<&Entry>) -> String {
    let Some(entry) = entry else { return "-".to_owned() };
    let mode = match entry.mode {
        Mode::File => "100644",
        Mode::Executable => "100755",
        Mode::Symlink => "120000",
        Mode::Submodule => "160000",
    };
    format!("{mode}:{}", entry.id)
}

impl Commit {
    /// Hashes the author line and the subject, which a rebase keeps.
    /// The author chooses them, so a match is only a hint.
    fn header_hash(&self) -> String {
        short_hash(format!("{}\0{}", self.author_line, self.message.lines().next().unwrap_or_default()))
    }
}

impl Repository {
    /// Returns a mark for each commit that `head` adds to `base`: a hash of its author, date, subject and edits.
    pub fn commit_marks(&self, base: ObjectId, head: ObjectId) -> Result<Vec<String>, GitError> {
        let listed = self.list_without_merges(Some(base), head, MAX_COMMITS)?;
        let ids = fields(&listed, b'\n').map(|id| ObjectId::from_hex(id).ok_or_else(|| GitError::garbled("rev-list")));
        ids.map(|id| self.commit_mark(&self.commit_by_id(id?)?)).collect()
    }

    /// Hashes the lines that the commit adds and removes, without the line numbers and context that a rebase changes.
    pub(crate) fn commit_mark(&self, commit: &Commit) -> Result<String, GitError> {
        let parent = self.first_parent(commit)?.map_or(self.empty_tree, |parent| parent.tree);
        let old = parent.to_string();
        let new = commit.tree.to_string();
        let arguments = ["-p", "-U0", "--text", "--no-renames", "--ignore-submodules=none", &old, &new];
        let call = self.git.call_with(&["core.quotePath=true"], "diff-tree", &arguments);
        let patch = call.env("GIT_INDEX_FILE", "").run(&[])?;
        let is_edit = |line: &&[u8]| matches!(line, [b'+' | b'-', ..]) || line.starts_with(b"diff ");
        let mut edits: Vec<&[u8]> = fields(&patch, b'\n').filter(is_edit).collect();
        edits.sort_unstable();
        Ok(format!("{}-{}", commit.header_hash(), short_hash(edits.join(&b'\n'))))
    }

    /// Returns the position of the commit's mark in `marks`, if it is there.
    fn position_of(&self, commit: &Commit, marks: &[String]) -> Result<Option<usize>, GitError> {
        // The full mark needs a diff, so the cheap part is compared first.
        let header_hash = commit.header_hash();
        if !marks.iter().any(|mark| mark.starts_with(&header_hash)) {
            return Ok(None);
        }
        let own = self.commit_mark(commit)?;
        Ok(marks.iter().position(|mark| *mark == own))
    }

    /// Checks whether `revision` makes the change, either alone or as the last of the change's own commits.
    pub fn landing(&mut self, revision: &str, change: &ChangeFingerprint) -> Result<Landing, GitError> {
        let tip = self.commit(revision)?;
        if let Some((base, head)) = change.range
            && head == tip.id
            && tip.tree == change.new_tree
        {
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
        // The files differ, perhaps because someone else has edited them too.
        // The last commit of a rebase cannot count as the whole change, since the commits before it may have been
        // altered.
        let may_be_partial = !change.marks.iter().any(|mark| mark.starts_with(&tip.header_hash()));
        for &(base, tree) in &bases {
            if self.is_same_change((change.old_tree, change.new_tree), (tree, tip.tree), may_be_partial)? {
                return Ok(Landing::Same { base, commit: tip.id });
            }
        }
        Ok(Landing::Other)
    }

    /// Whether `landed` is what git produces when it replays `original` on another base.
    ///
    /// If `may_be_partial` is set, part of the original change may have landed earlier.
    fn is_same_change(&mut self, original: Trees, landed: Trees, may_be_partial: bool) -> Result<bool, GitError> {
        let (original_old, original_new) = original;
        let (landed_old, landed_new) = landed;
        let can_skip_reverse_check = may_be_partial && self.metadata(&original_new.to_string())?.is_some();
        let no_attributes = self.empty_tree;
        let scratch_index = self.scratch_index(no_attributes)?;
        // Replaying the landed change on the original base proves that it is complete. It also recreates the original's
        // new tree, which may have been deleted with its branch.
        if !can_skip_reverse_check && scratch_index.replay(landed, original_old)? != Some(original_new) {
            return Ok(false);
        }
        if scratch_index.replay(original, landed_old)? != Some(landed_new) {
            return Ok(false);
        }
        // Git's merge follows renames, but a file may be subject to other checks under its new name.
        let landed_paths = self.changed_paths(landed)?;
        Ok(!landed_paths.is_empty() && landed_paths.is_subset(&self.changed_paths(original)?))
    }

    /// Returns the paths that differ between two trees, with both names of a renamed file.
    pub(crate) fn changed_paths(&self, (old, new): Trees) -> Result<BTreeSet<String>, GitError> {
        let files = self.changed_files(old, new)?.into_iter();
        Ok(files.flat_map(|file| file.renamed_from.into_iter().chain([file.path])).collect())
    }

    /// Returns the commits that the change could have landed on, with their trees: the first parent of `tip`, and each
    /// earlier ancestor that is reached through the change's own commits alone.
    ///
    /// The search stops at anyone else's commit, because `tip` could undo that commit and still add up to the change.
    fn possible_bases(&self, tip: &Commit, marks: &[String]) -> Result<Vec<(Option<ObjectId>, ObjectId)>, GitError> {
        let mut bases = Vec::new();
        let mut unused = marks.to_vec();
        let mut parent = self.first_parent(tip)?;
        loop {
            bases.push(parent.as_ref().map_or((None, self.empty_tree), |parent| (Some(parent.id), parent.tree)));
            let Some(own) = parent else { break };
            let Some(index) = self.position_of(&own, &unused)? else { break };
            unused.swap_remove(index);
            parent = self.first_parent(&own)?;
        }
        // The oldest base goes first, since it is most likely that the whole branch was rebased.
        bases.reverse();
        Ok(bases)
    }
}

impl ScratchIndex<'_> {
    /// Applies the change between the trees `from` and `to` to the tree `onto`. Returns `None` on a conflict.
    fn replay(&self, (from, to): Trees, onto: ObjectId) -> Result<Option<ObjectId>, GitError> {
        // Before version 2.40, git merges only commits, and finds their merge base by itself.
        let base = self.commit_tree(from, &[])?;
        let ours = self.commit_tree(onto, &["-p", &base])?;
        let theirs = self.commit_tree(to, &["-p", &base])?;
        let merge = self.call_with(PLAIN_MERGE, "merge-tree", &["--write-tree", "--no-messages", &ours, &theirs]);
        let output = merge.env("GIT_ATTR_NOSYSTEM", "1").output(&[])?;
        match (output.status.code(), fields(&output.stdout, b'\n').next().and_then(ObjectId::from_hex)) {
            (Some(0), Some(tree)) => Ok(Some(tree)),
            (Some(1), Some(_)) => Ok(None),
            _ => Err(GitError::failed("merge-tree", error_message(&output))),
        }
    }

    fn commit_tree(&self, tree: ObjectId, parents: &[&str]) -> Result<String, GitError> {
        let mut call = self.call("commit-tree", &[&["--no-gpg-sign", "-m", "-", &tree.to_string()], parents].concat());
        for name in ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"] {
            call = call.env(name, "assize");
        }
        let id = ObjectId::from_hex(call.run(&[])?.trim_ascii()).ok_or_else(|| GitError::garbled("commit-tree"))?;
        Ok(id.to_string())
    }
}
