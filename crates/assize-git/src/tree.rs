//! Looking into trees.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::command::{fields, split_once};
use crate::commit::Commit;
use crate::object::Node;
use crate::reader::Kind;
use crate::repository::lock;
use crate::{Entry, GitError, ObjectId, Repository, path};

/// One folder's entries by name.
pub(crate) type Listing = BTreeMap<String, Node>;

/// A file, symlink or submodule, with its path from the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeFile {
    pub path: String,
    pub entry: Entry,
}

impl Repository {
    /// What a commit or tree holds at `path`; `None` only if nothing, or a folder, is there.
    pub fn entry(&self, treeish: ObjectId, path: &str) -> Result<Option<Entry>, GitError> {
        Ok(self.node(treeish, path)?.leaf())
    }

    /// All that is below the folder `under` (the root if empty), sorted by path.
    pub fn files(&self, treeish: ObjectId, under: &str) -> Result<Vec<TreeFile>, GitError> {
        let under = under.trim_end_matches('/');
        let mut files = if under.is_empty() { self.all_files(treeish)? } else { self.walk(treeish, under)? };
        files.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(files)
    }

    fn all_files(&self, treeish: ObjectId) -> Result<Vec<TreeFile>, GitError> {
        let listed = self.git.call("ls-tree", &["-r", "-z", "--full-tree", &treeish.to_string()]).run(&[])?;
        let files = fields(&listed, 0).map(|record| {
            let (about, name) = split_once(record, b'\t')?;
            let mut words = fields(about, b' ');
            let entry = Node::parse(words.next()?, ObjectId::from_hex(words.nth(1)?)?)?.leaf()?;
            Some(TreeFile { path: path::escape(name), entry })
        });
        let last = self.last_file(treeish)?;
        let is_whole = |files: &Vec<TreeFile>| last.is_none_or(|last| files.iter().rev().any(|file| file.path == last));
        files.collect::<Option<_>>().filter(is_whole).ok_or_else(|| GitError::garbled("ls-tree"))
    }

    /// The path that git lists last. A listing without it was cut short.
    fn last_file(&self, treeish: ObjectId) -> Result<Option<String>, GitError> {
        let (mut path, mut folder) = (String::new(), treeish);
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

    fn listing(&self, id: ObjectId) -> Result<Arc<Listing>, GitError> {
        if let Some(known) = lock(&self.listings).get(&id) {
            return Ok(Arc::clone(known));
        }
        let mut found = self.metadata(&id.to_string())?;
        if let Some((_, content)) = found.as_ref().filter(|(header, _)| header.kind == Kind::Commit) {
            found = self.metadata(&Commit::parse("", id, content)?.tree.to_string())?;
        }
        let tree = found.filter(|(header, _)| header.kind == Kind::Tree);
        let listing = tree.and_then(|(_, content)| parse(&content, id.as_bytes().len()));
        let listing = Arc::new(listing.ok_or(GitError::BadObject(id))?);
        lock(&self.listings).insert(id, Arc::clone(&listing));
        Ok(listing)
    }
}

fn parse(mut content: &[u8], hash_len: usize) -> Option<Listing> {
    let mut listing = Listing::new();
    while !content.is_empty() {
        let (about, rest) = split_once(content, 0)?;
        let (mode, name) = split_once(about, b' ')?;
        let (id, rest) = rest.split_at_checked(hash_len)?;
        // A name that occurs twice could show one content here and another in a checkout.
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
