//! Lists the commits of a change, with the content that each one wrote.

use assize_core::short_hash;

use crate::command::fields;
use crate::diff::SENTINEL_LINE;
use crate::object::Node;
use crate::{Change, GitError, Mode, ObjectId, Repository, path};

/// One commit of a change.
#[derive(Clone, Debug)]
pub struct ChangeCommit {
    /// `None` for a patch that names no commit.
    pub id: Option<ObjectId>,
    pub message: String,
    /// The paths and blobs that the commit has and none of its parents has.
    pub written: Vec<(String, ObjectId)>,
    /// The blobs that the parents have at the paths which the commit writes or deletes.
    pub replaced: Vec<ObjectId>,
}

impl ChangeCommit {
    /// Hashes what the commit writes and replaces. A patch and the commit that `git am` makes of it have the same mark.
    pub fn mark(&self) -> String {
        let written = self.written.iter().map(|(path, id)| format!("{id} {path}"));
        let mut parts: Vec<String> = written.chain(self.replaced.iter().map(ToString::to_string)).collect();
        parts.sort_unstable();
        short_hash(parts.join("\0"))
    }
}

impl Repository {
    /// Returns the commits that a change adds, oldest first.
    /// If one commit is the whole change, its blobs are not listed.
    pub fn commits_of(&self, change: &Change) -> Result<Vec<ChangeCommit>, GitError> {
        if let Some(commits) = &change.commits {
            return Ok(commits.clone());
        }
        let Some(head) = change.last_commit() else { return Ok(Vec::new()) };
        let step = |id, message| ChangeCommit { id: Some(id), message, written: Vec::new(), replaced: Vec::new() };
        let tip = self.commit_by_id(head)?;
        if tip.tree == change.new_tree && tip.parents == Vec::from_iter(change.base) {
            return Ok(vec![step(head, tip.message)]);
        }
        let range: String = change.base.iter().chain(&change.trusted).map(|known| format!("^{known}\n")).collect();
        let listing = self.git.call("rev-list", &["--topo-order", "--reverse", "--stdin"]);
        let listed = listing.run(format!("{head}\n{range}").as_bytes())?;
        if !listed.ends_with(format!("{head}\n").as_bytes()) {
            return Err(GitError::garbled("rev-list"));
        }
        let arguments = ["--stdin", "--root", "--always", "-c", "-r", "-z", "--raw", "--no-abbrev", "--no-renames"];
        let call = self.git.call("diff-tree", &arguments).env("GIT_INDEX_FILE", "");
        let output = call.run(&[&listed, SENTINEL_LINE.as_bytes()].concat())?;
        let garbled = || GitError::garbled("diff-tree");
        let mut records = fields(output.strip_suffix(SENTINEL_LINE.as_bytes()).ok_or_else(garbled)?, 0);
        let mut steps: Vec<ChangeCommit> = Vec::new();
        while let Some(record) = records.next() {
            if let Some(id) = ObjectId::from_hex(record) {
                steps.push(step(id, self.commit_by_id(id)?.message));
                continue;
            }
            let step = steps.last_mut().ok_or_else(garbled)?;
            let mut blobs = parse_blobs(record).ok_or_else(garbled)?;
            let name = records.next().ok_or_else(garbled)?;
            if let Some(Some(id)) = blobs.pop() {
                step.written.push((path::escape(name), id));
            }
            step.replaced.extend(blobs.into_iter().flatten());
        }
        if steps.len() == fields(&listed, b'\n').count() { Ok(steps) } else { Err(garbled()) }
    }
}

/// Returns the blob that each parent has at a path, followed by the commit's own blob.
///
/// A record has one colon for each parent, then the modes, the ids and a status.
fn parse_blobs(record: &[u8]) -> Option<Vec<Option<ObjectId>>> {
    let parents = record.iter().take_while(|byte| **byte == b':').count();
    let words: Vec<&[u8]> = fields(&record[parents..], b' ').collect();
    let (modes, ids) = words.split_at_checked(parents + 1).filter(|(modes, rest)| rest.len() == modes.len() + 1)?;
    let blob = |(mode, id): (&&[u8], &&[u8])| {
        let entry = Node::parse(mode, ObjectId::from_hex(id)?)?.leaf();
        Some(entry.filter(|entry| entry.mode != Mode::Submodule).map(|entry| entry.id))
    };
    modes.iter().zip(ids).map(blob).collect()
}
