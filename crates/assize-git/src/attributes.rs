//! Reads the attributes that a commit's `.gitattributes` files give to paths.

use std::collections::BTreeSet;

use assize_system::Scratch;

use crate::{GitError, ObjectId, Repository, path};

impl Repository {
    /// Returns a `(path, attribute)` pair for each of `attributes` that is set for one of `paths`. `files` names the
    /// `.gitattributes` files of `commit` to read.
    ///
    /// The files are read in a temporary repository, so that no other setting on this machine affects the result.
    pub fn attributes(
        &self,
        commit: ObjectId,
        files: &[&str],
        attributes: &[&str],
        paths: &[&str],
    ) -> Result<BTreeSet<(String, String)>, GitError> {
        let folder = Scratch::new().map_err(GitError::TempFolder)?;
        self.export(commit, Some(files), folder.path())?;
        let isolated = Self::temporary_for(folder.path(), self.git.deadline)?;
        let settings = ["core.attributesFile=/dev/null", "core.ignoreCase=false"];
        let call = isolated.git.call_with(&settings, "check-attr", &[&["--stdin", "-z"], attributes].concat());
        let name = |path: &&str| [path::path_on_disk(path).as_os_str().as_encoded_bytes(), b"\0"].concat();
        let names: Vec<u8> = paths.iter().flat_map(name).collect();
        // In a hook, git would otherwise find the real index, and read the change's own attribute files from it.
        let output = call.env("GIT_INDEX_FILE", "").env("GIT_ATTR_NOSYSTEM", "1").run(&names)?;
        let fields: Vec<&[u8]> = output.split(|byte| *byte == 0).collect();
        let set = fields.as_chunks::<3>().0.iter().filter(|[_, _, value]| matches!(*value, b"set" | b"true"));
        Ok(set.map(|[path, name, _]| (path::escape(path), path::escape(name))).collect())
    }
}
