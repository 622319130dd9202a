//! Looks up paths in trees, and lists their files.

use std::sync::Arc;

use crate::command::{fields, split_once};
use crate::commit::Commit;
use crate::object::{Listing, Node};
use crate::reader::Kind;
use crate::repository::lock;
use crate::{Entry, GitError, ObjectId, Repository, path};

/// A file, symlink or submodule, with its path from the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeFile {
    pub path: String,
    pub entry: Entry,
}

impl Repository {
    /// Returns the entry at `path` in a commit or tree, or `None` if the path is absent or is a folder.
    pub fn entry(&self, treeish: ObjectId, path: &str) -> Result<Option<Entry>, GitError> {
        Ok(self.node(treeish, path)?.leaf())
    }

    /// Lists all files below the folder `under`, sorted by path. An empty `under` means the root.
    pub fn files(&self, treeish: ObjectId, under: &str) -> Result<Vec<TreeFile>, GitError> {
        let under = under.trim_end_matches('/');
        let mut files = if under.is_empty() { self.all_files(treeish)? } else { self.walk(treeish, under)? };
        files.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(files)
    }

    fn all_files(&self, treeish: ObjectId) -> Result<Vec<TreeFile>, GitError> {
        let listed = self.git.call("ls-tree", &["-r", "-z", "--full-tree", &treeish.to_string()]).run(&[])?;
        let files: Option<Vec<TreeFile>> = fields(&listed, 0).map(parse_ls_tree_record).collect();
        let last = self.last_file(treeish)?;
        let is_complete = |files: &[TreeFile]| last.is_none_or(|last| files.iter().rev().any(|file| file.path == last));
        match files {
            Some(files) if is_complete(&files) => Ok(files),
            _ => Err(GitError::garbled("ls-tree")),
        }
    }

    /// Returns the path that git lists last. A listing without this path was truncated.
    fn last_file(&self, treeish: ObjectId) -> Result<Option<String>, GitError> {
        let mut path = String::new();
        let mut folder = treeish;
        loop {
            let listing = self.listing(folder)?;
            // Git sorts a folder as if its name ended in a slash.
            let named = listing.iter().map(|(name, node)| match node {
                Node::Folder(id) => (format!("{name}/"), Some(*id)),
                _ => (name.clone(), None),
            });
            let Some((name, inside)) = named.max() else { return Ok(None) };
            path.push_str(&name);
            match inside {
                Some(id) => folder = id,
                None => return Ok(Some(path)),
            }
        }
    }

    fn walk(&self, treeish: ObjectId, under: &str) -> Result<Vec<TreeFile>, GitError> {
        let Node::Folder(top) = self.node(treeish, under)? else { return Ok(Vec::new()) };
        let mut files = Vec::new();
        let mut folders = vec![(under.to_owned(), top)];
        while let Some((folder, id)) = folders.pop() {
            for (name, node) in self.listing(id)?.iter() {
                let path = format!("{folder}/{name}");
                match node.clone() {
                    Node::Folder(id) => folders.push((path, id)),
                    leaf => files.extend(leaf.leaf().map(|entry| TreeFile { path, entry })),
                }
            }
        }
        Ok(files)
    }

    fn node(&self, treeish: ObjectId, path: &str) -> Result<Node, GitError> {
        path.split('/').try_fold(Node::Folder(treeish), |node, name| match node {
            Node::Folder(id) => Ok(self.listing(id)?.get(name).cloned().unwrap_or(Node::Absent)),
            _ => Ok(Node::Absent),
        })
    }

    /// Reads the tree `id`, or the root tree of the commit `id`. The result is cached.
    fn listing(&self, id: ObjectId) -> Result<Arc<Listing>, GitError> {
        if let Some(cached) = lock(&self.listings).get(&id) {
            return Ok(Arc::clone(cached));
        }
        let mut found = self.metadata(&id.to_string())?;
        if let Some((header, content)) = &found
            && header.kind == Kind::Commit
        {
            found = self.metadata(&Commit::parse("", id, content)?.tree.to_string())?;
        }
        let tree = found.filter(|(header, _)| header.kind == Kind::Tree);
        let listing = tree.and_then(|(_, content)| parse(&content, id.as_bytes().len()));
        let listing = Arc::new(listing.ok_or(GitError::BadObject(id))?);
        lock(&self.listings).insert(id, Arc::clone(&listing));
        Ok(listing)
    }
}

/// Parses `MODE TYPE ID<tab>PATH`.
fn parse_ls_tree_record(record: &[u8]) -> Option<TreeFile> {
    let (mode_and_id, name) = split_once(record, b'\t')?;
    let mut words = fields(mode_and_id, b' ');
    let mode = words.next()?;
    let id = ObjectId::from_hex(words.nth(1)?)?;
    Some(TreeFile { path: path::escape(name), entry: Node::parse(mode, id)?.leaf()? })
}

/// Parses a tree object, in which each entry is `MODE NAME`, a NUL byte and the raw hash.
fn parse(mut content: &[u8], hash_len: usize) -> Option<Listing> {
    let mut listing = Listing::new();
    while !content.is_empty() {
        let (mode_and_name, rest) = split_once(content, 0)?;
        let (mode, name) = split_once(mode_and_name, b' ')?;
        let (id, rest) = rest.split_at_checked(hash_len)?;
        // A duplicate name is refused, since it could show one content here and another in a checkout.
        if listing.insert(path::escape(name), Node::parse(mode, ObjectId::from_raw(id)?)?).is_some() {
            return None;
        }
        content = rest;
    }
    Some(listing)
}

#[cfg(test)]
mod fuzz {
    #[test]
    fn names_in_a_tree_keep_their_bytes() {
        let entries = ["100644 a é", "100755 run", "40000 src", "120000 link\u{fffd}", "160000 module"];
        let seeds = [20, 32].map(|length| entries.map(|entry| format!("{entry}\0{}", "\x07".repeat(length))).concat());
        assize_fuzz::run("git tree", &seeds, |content| {
            let Some(listing) = super::parse(content, 20).or_else(|| super::parse(content, 32)) else { return false };
            assert_eq!(listing.is_empty(), content.is_empty());
            for name in listing.keys() {
                let stored = [b" ", crate::path_on_disk(name).as_os_str().as_encoded_bytes(), b"\0"].concat();
                assert!(memchr::memmem::find(content, &stored).is_some());
            }
            true
        });
    }
}
