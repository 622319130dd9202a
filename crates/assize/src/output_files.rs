//! The files that a command is asked to write: each has a place of its own, and none shows an earlier run's result.

use std::fs;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use assize_process::own_files::{file_behind, is_same_file};
use assize_process::{check_writable, regular_file_at};

use crate::output;

/// A flag, and the path that it was given, if any.
pub type Flag<'a> = (&'static str, Option<&'a Path>);

/// Refuses, before any work is paid for, a place that cannot be written or whose content would be lost.
pub fn check(outputs: &[Flag<'_>], inputs: &[Flag<'_>]) -> anyhow::Result<()> {
    let stdout = file_behind(std::io::stdout().as_fd());
    let mut taken: Vec<(&str, PathBuf)> = Vec::new();
    for (flag, path) in inputs {
        taken.extend(path.and_then(|path| path.canonicalize().ok()).map(|file| (*flag, file)));
    }
    for (flag, path) in outputs {
        let Some(path) = path else { continue };
        let file = check_writable(path).and_then(|()| regular_file_at(path));
        // A device or a pipe takes one output after the other.
        let Some(file) = file.with_context(|| format!("cannot write {}", path.display()))? else { continue };

        let is_stdout = stdout.as_ref().zip(file.metadata().ok()).is_some_and(|(a, b)| is_same_file(a, &b));
        let other = taken.iter().find(|(_, other)| *other == file).map(|(other, _)| *other);
        if let Some(other) = other.or(is_stdout.then_some("stdout")) {
            bail!("{}: {flag} and {other} name the same file; give {flag} a file of its own", path.display());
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
    /// If there is a file at `path`, replaces it with a result that says that this run has not finished.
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
        self.0.push((file.clone(), fs::read(&file).with_context(cannot_write)?));
        Ok(Some(file))
    }

    /// Passes `result` on. If it is a refusal, the files are put back first: a refused command changes nothing.
    pub fn restore_if_refused<T>(&self, result: anyhow::Result<T>) -> anyhow::Result<T> {
        for (file, content) in self.0.iter().filter(|_| result.is_err()) {
            if let Err(error) = assize_process::write_whole(file, content) {
                output::error(&anyhow::Error::new(error).context(format!("cannot restore {}", file.display())));
            }
        }
        result
    }
}
