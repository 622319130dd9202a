//! Lists the paths at which two trees differ.

use crate::command::fields;
use crate::object::Node;
use crate::renames::FILES_THAT_GIT_COMPARES;
use crate::{Entry, GitError, ObjectId, Repository, path};

/// A sentinel for `diff-tree --stdin`, which echoes any line that names no object. Output without it was truncated.
pub(crate) const SENTINEL_LINE: &str = "the end\n";

/// One changed path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    /// The new name, or the old one for a deletion.
    pub path: String,
    pub renamed_from: Option<String>,
    /// `None` for an addition.
    pub old: Option<Entry>,
    /// `None` for a deletion.
    pub new: Option<Entry>,
}

impl Repository {
    pub(crate) fn changed_files(&self, old: ObjectId, new: ObjectId) -> Result<Vec<ChangedFile>, GitError> {
        if old == new {
            return Ok(Vec::new());
        }
        let trees = format!("{old} {new}\n");
        let limit = format!("-l{FILES_THAT_GIT_COMPARES}");
        let arguments = ["--stdin", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none", "-M", &limit];
        let call = self.git.call("diff-tree", &arguments);
        // Git would load the whole index just to look for attributes. An empty file name means that there is no index.
        let call = call.env("GIT_INDEX_FILE", "").env("GIT_ATTR_SOURCE", self.empty_tree.to_string());
        let output = call.run([&trees, SENTINEL_LINE].concat().as_bytes())?;
        let raw = output.strip_prefix(trees.as_bytes()).and_then(|rest| rest.strip_suffix(SENTINEL_LINE.as_bytes()));
        let mut files = raw.and_then(parse).ok_or_else(|| GitError::garbled("diff-tree"))?;
        files.sort_by(|left, right| left.path.cmp(&right.path));
        self.find_remaining_renames(&mut files)?;
        Ok(files)
    }
}

/// Parses the output of `diff-tree --raw -z`.
fn parse(raw: &[u8]) -> Option<Vec<ChangedFile>> {
    if raw.last().is_some_and(|last| *last != 0) {
        return None;
    }
    let mut records = fields(raw, 0);
    let mut files = Vec::new();
    while let Some(record) = records.next() {
        let words: Vec<_> = fields(record.strip_prefix(b":")?, b' ').collect();
        let [old_mode, new_mode, old_id, new_id, status] = words[..] else { return None };
        let renamed_from = if status.starts_with(b"R") { Some(path::escape(records.next()?)) } else { None };
        files.push(ChangedFile {
            path: path::escape(records.next()?),
            renamed_from,
            old: Node::parse(old_mode, ObjectId::from_hex(old_id)?)?.leaf(),
            new: Node::parse(new_mode, ObjectId::from_hex(new_id)?)?.leaf(),
        });
    }
    Some(files)
}

#[cfg(test)]
mod fuzz {
    #[test]
    fn no_path_of_a_raw_diff_is_lost() {
        let none = "0".repeat(40);
        let one = "1a".repeat(20);
        let long = "2b".repeat(32);
        let seeds = [
            format!(":000000 100644 {none} {one} A\0new é\0:100755 000000 {one} {none} D\0a/old\0"),
            format!(":100644 100644 {long} {long} R087\0from\0to\0:120000 160000 {long} {long} T\0:link\0"),
        ];
        assize_fuzz::run("git raw diff", &seeds, |raw| {
            let Some(files) = super::parse(raw) else { return false };
            let names = files.iter().flat_map(|file| file.renamed_from.iter().chain([&file.path]));
            let fields: Vec<_> = raw.split(|byte| *byte == 0).filter(|field| !field.is_empty()).collect();
            assert_eq!(files.len() + names.clone().count(), fields.len());
            for name in names {
                assert!(fields.contains(&crate::path_on_disk(name).as_os_str().as_encoded_bytes()));
            }
            true
        });
    }
}
