//! Prepares the files that a command is asked to write.
//!
//! No output may overwrite an input or another output, and no output may keep showing the result of an earlier run.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use assize_core::text::decode;
use assize_system::{check_writable, regular_file_at};
use serde::de::IgnoredAny;

use crate::output;

/// The name of a flag and the path that the user gave it, if any. An example is `("--audit", Some(path))`.
pub type Flag<'a> = (&'static str, Option<&'a Path>);

/// The name of a flag, and the canonical path of the file that the flag names.
type FlagFile = (&'static str, PathBuf);

/// Fails if an output cannot be written, or is the same file as an input or another output.
///
/// Commands call this first, so that the user does not pay for work whose result would be lost.
pub fn check(outputs: &[Flag<'_>], inputs: &[Flag<'_>]) -> anyhow::Result<()> {
    let mut in_use = input_files(inputs);
    for (flag, file) in output_files(outputs)? {
        let clash = in_use.iter().find(|(other, other_file)| *other_file == file && !may_overwrite(flag, other));
        if let Some((other, _)) = clash {
            bail!("{}: {flag} and {other} name the same file; give {flag} a file of its own", file.display());
        }
        in_use.push((flag, file));
    }
    Ok(())
}

/// A review that continues from a record may replace that record with its own. No other flags may share a file.
fn may_overwrite(output_flag: &str, other_flag: &str) -> bool {
    output_flag == "--audit" && other_flag == "--since"
}

/// Returns the inputs that exist. The path `-` stands for stdin, which may be redirected from a file.
fn input_files(inputs: &[Flag<'_>]) -> Vec<FlagFile> {
    let mut files = Vec::new();
    for &(flag, path) in inputs {
        let Some(path) = path else { continue };
        let path = if path == "-" { Path::new("/dev/fd/0") } else { path };
        if let Ok(file) = path.canonicalize() {
            files.push((flag, file));
        }
    }
    files
}

/// Returns the regular files among stdout and the outputs, or an error if an output cannot be written.
///
/// Devices and pipes are left out, because several outputs can go to one of them in turn.
fn output_files(outputs: &[Flag<'_>]) -> anyhow::Result<Vec<FlagFile>> {
    let mut files = Vec::new();
    if let Ok(stdout) = Path::new("/dev/fd/1").canonicalize()
        && stdout.is_file()
    {
        files.push(("stdout", stdout));
    }
    for &(flag, path) in outputs {
        let Some(path) = path else { continue };
        let cannot_write = || format!("cannot write {}", path.display());
        check_writable(path).with_context(cannot_write)?;
        if let Some(file) = regular_file_at(path).with_context(cannot_write)? {
            files.push((flag, file));
        }
    }
    Ok(files)
}

/// Backups of the results that an earlier run left in this run's output files.
///
/// An old result is replaced or removed before the work starts. After a crash or a `kill -9` it would be too late,
/// and the old result could be mistaken for this run's.
#[derive(Default)]
pub struct EarlierResults {
    backups: Vec<(PathBuf, Vec<u8>)>,
}

impl EarlierResults {
    /// If `path` holds a result, replaces it with `unfinished()`, a result that says that this run has not finished.
    pub fn replace(
        &mut self,
        path: Option<&Path>,
        unfinished: impl FnOnce() -> anyhow::Result<String>,
    ) -> anyhow::Result<()> {
        let file = self.back_up(path)?;
        output::save_result(file.as_deref(), unfinished)
    }

    /// If `path` holds a result, removes the file.
    pub fn remove(&mut self, path: Option<&Path>) -> anyhow::Result<()> {
        let Some(file) = self.back_up(path)? else { return Ok(()) };
        fs::remove_file(&file).with_context(|| format!("cannot write {}", file.display()))
    }

    /// If `path` holds a result, keeps a copy in memory and returns the file's real path.
    fn back_up(&mut self, path: Option<&Path>) -> anyhow::Result<Option<PathBuf>> {
        let Some(path) = path.filter(|path| path.is_file()) else { return Ok(None) };
        let cannot_write = || format!("cannot write {}", path.display());
        let Some(file) = regular_file_at(path).with_context(cannot_write)? else { return Ok(None) };
        let content = fs::read(&file).with_context(cannot_write)?;
        // Other content is left alone: nobody can mistake it for a result, and it may be part of the change to review.
        if !is_result(&content) {
            return Ok(None);
        }
        self.backups.push((file.clone(), content));
        Ok(Some(file))
    }

    /// Returns `result` unchanged. If it is an error, restores the backups first: a refused command changes no file.
    pub fn restore_if_refused<T>(&self, result: anyhow::Result<T>) -> anyhow::Result<T> {
        if result.is_err() {
            self.restore();
        }
        result
    }

    fn restore(&self) {
        for (file, content) in &self.backups {
            if let Err(error) = assize_system::write_atomically(file, content) {
                output::error(&anyhow::Error::new(error).context(format!("cannot restore {}", file.display())));
            }
        }
    }
}

/// Whether `content` is a record, a SARIF log or an attestation.
fn is_result(content: &[u8]) -> bool {
    let fields: Result<HashMap<String, IgnoredAny>, _> = serde_json::from_str(&decode(content));
    fields.is_ok_and(|fields| ["format", "gate", "runs", "payloadType"].iter().any(|key| fields.contains_key(*key)))
}
