//! The files that a command is asked to write: each has a place of its own, and none shows an earlier run's result.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use assize_core::text::decode;
use assize_system::{check_writable, regular_file_at};
use serde::de::IgnoredAny;

use crate::output;

/// A flag, and the path that it was given, if any.
pub type Flag<'a> = (&'static str, Option<&'a Path>);

/// Refuses, before any work is paid for, a place that cannot be written or whose content would be lost.
pub fn check(outputs: &[Flag<'_>], inputs: &[Flag<'_>]) -> anyhow::Result<()> {
    let mut taken: Vec<(&str, PathBuf)> = Vec::new();
    for (flag, path) in inputs {
        let path = path.map(|path| if path == "-" { Path::new("/dev/fd/0") } else { path });
        taken.extend(path.and_then(|path| path.canonicalize().ok()).map(|file| (*flag, file)));
    }
    let redirected = Path::new("/dev/fd/1").canonicalize().ok().filter(|file| file.is_file());
    let mut files = Vec::from_iter(redirected.map(|file| ("stdout", file)));
    for (flag, path) in outputs {
        let Some(path) = path else { continue };
        let file = check_writable(path).and_then(|()| regular_file_at(path));
        // A device or a pipe is no file, and takes one output after the other.
        files.extend(file.with_context(|| format!("cannot write {}", path.display()))?.map(|file| (*flag, file)));
    }
    for (flag, file) in files {
        // A review that goes on from a record may well replace it with its own.
        let clashes = |(other, taken): &&(&str, PathBuf)| *taken == file && (*other, flag) != ("--since", "--audit");
        if let Some((other, _)) = taken.iter().find(clashes) {
            bail!("{}: {flag} and {other} name the same file; give {flag} a file of its own", file.display());
        }
        taken.push((flag, file));
    }
    Ok(())
}

/// What an earlier run left in the files that this one will write.
///
/// Those are replaced before the work starts, since nothing can be done after a crash or a `kill -9`.
#[derive(Default)]
pub struct EarlierResults(Vec<(PathBuf, Vec<u8>)>);

impl EarlierResults {
    /// If there is a result at `path`, replaces it with a result that says that this run has not finished.
    pub fn replace(
        &mut self,
        path: Option<&Path>,
        unfinished: impl FnOnce() -> anyhow::Result<String>,
    ) -> anyhow::Result<()> {
        let file = self.keep(path)?;
        output::save_result(file.as_deref(), unfinished)
    }

    pub fn remove(&mut self, path: Option<&Path>) -> anyhow::Result<()> {
        let Some(file) = self.keep(path)? else { return Ok(()) };
        fs::remove_file(&file).with_context(|| format!("cannot write {}", file.display()))
    }

    fn keep(&mut self, path: Option<&Path>) -> anyhow::Result<Option<PathBuf>> {
        let Some(path) = path.filter(|path| path.is_file()) else { return Ok(None) };
        let cannot_write = || format!("cannot write {}", path.display());
        let Some(file) = regular_file_at(path).with_context(cannot_write)? else { return Ok(None) };
        let content = fs::read(&file).with_context(cannot_write)?;
        // Any other file cannot pass for this run's result, and may be work that is still to be reviewed.
        if !is_result(&content) {
            return Ok(None);
        }
        self.0.push((file.clone(), content));
        Ok(Some(file))
    }

    /// Passes `result` on. If it is a refusal, the files are put back first: a refused command changes nothing.
    pub fn restore_if_refused<T>(&self, result: anyhow::Result<T>) -> anyhow::Result<T> {
        for (file, content) in self.0.iter().filter(|_| result.is_err()) {
            if let Err(error) = assize_system::write_whole(file, content) {
                output::error(&anyhow::Error::new(error).context(format!("cannot restore {}", file.display())));
            }
        }
        result
    }
}

/// Whether `content` is a record, a SARIF log or an attestation.
fn is_result(content: &[u8]) -> bool {
    let fields: Result<HashMap<String, IgnoredAny>, _> = serde_json::from_str(&decode(content));
    fields.is_ok_and(|fields| ["format", "gate", "runs", "payloadType"].iter().any(|key| fields.contains_key(*key)))
}
