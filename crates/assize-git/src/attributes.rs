//! What a commit's `.gitattributes` files say of paths.

use std::collections::BTreeSet;

use assize_system::Scratch;

use crate::{GitError, ObjectId, Repository, path};

impl Repository {
    /// Each of `paths` with each of `attributes` that these `files` of `commit` set for it.
    ///
    /// The files are read in a repository of their own, so that nothing else on this machine has a say.
    pub fn attributes(
        &self,
        commit: ObjectId,
        files: &[&str],
        attributes: &[&str],
        paths: &[&str],
    ) -> Result<BTreeSet<(String, String)>, GitError> {
        let folder = Scratch::new().map_err(GitError::file("the temporary folder (TMPDIR)"))?;
        self.export(commit, Some(files), folder.path())?;
        let apart = Self::around(folder.path(), self.git.deadline)?;
        let settings = ["core.attributesFile=/dev/null", "core.ignoreCase=false"];
        let call = apart.git.call_with(&settings, "check-attr", &[&["--stdin", "-z"], attributes].concat());
        let name = |path: &&str| [path::path_on_disk(path).as_os_str().as_encoded_bytes(), b"\0"].concat();
        let names: Vec<u8> = paths.iter().flat_map(name).collect();
        // In a hook git would find the real index, and in it the change's own files.
        let output = call.env("GIT_INDEX_FILE", "").env("GIT_ATTR_NOSYSTEM", "1").run(&names)?;
        let fields: Vec<&[u8]> = output.split(|byte| *byte == 0).collect();
        let set = fields.as_chunks::<3>().0.iter().filter(|[_, _, value]| matches!(*value, b"set" | b"true"));
        Ok(set.map(|[path, name, _]| (path::escape(path), path::escape(name))).collect())
    }
}
