//! Fetches the blobs that a partial clone lacks in one request. By default, git makes one request for each blob.

use std::collections::BTreeSet;

use crate::command::{fields, split_once, text};
use crate::object::id_lines;
use crate::{GitError, ObjectId, Repository};

impl Repository {
    pub(crate) fn fetch_missing(&self, ids: &[ObjectId]) -> Result<(), GitError> {
        if ids.len() < 2 || !self.is_partial() {
            return Ok(());
        }
        let mut missing: BTreeSet<_> = ids.iter().copied().collect();
        let arguments = ["--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin"];
        let present = self.git.call("rev-list", &arguments).run(id_lines(&missing).as_bytes())?;
        for id in fields(&present, b'\n').filter_map(ObjectId::from_hex) {
            missing.remove(&id);
        }
        if missing.is_empty() {
            return Ok(());
        }
        let mut outcome = Ok(());
        for remote in self.promisor_remotes()? {
            let options = "--no-tags --no-write-fetch-head --recurse-submodules=no --filter=blob:none --stdin --";
            let arguments: Vec<_> = options.split(' ').chain([remote.as_str()]).collect();
            let fetch = self.git.call_with(&["fetch.negotiationAlgorithm=noop"], "fetch", &arguments);
            outcome = fetch.run(id_lines(&missing).as_bytes()).map(drop);
            if matches!(outcome, Ok(()) | Err(GitError::TimedOut)) {
                break;
            }
        }
        outcome
    }

    fn is_partial(&self) -> bool {
        let mut packs = self.objects.join("pack").read_dir().into_iter().flatten().flatten();
        packs.any(|file| file.file_name().as_encoded_bytes().ends_with(b".promisor"))
    }

    fn promisor_remotes(&self) -> Result<Vec<String>, GitError> {
        let keys = r"^(remote\..*\.promisor|extensions\.partialclone)$";
        let settings = self.git.call("config", &["-z", "--get-regexp", keys]).output(&[])?.stdout;
        let remotes = fields(&settings, 0).filter_map(|setting| match split_once(setting, b'\n')? {
            (b"extensions.partialclone", remote) => Some(remote),
            (_, b"false") => None,
            (key, _) => key.strip_prefix(b"remote.")?.strip_suffix(b".promisor"),
        });
        Ok(remotes.map(text).collect())
    }
}
