//! Writes results to stdout and to files, and errors to stderr.

use std::io::{ErrorKind, Write};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use anyhow::Context;
use assize_core::Redacted;
use assize_core::text::{is_active, printable};
use assize_system::own_files;
use serde::Serialize;

use crate::{exit_code, progress};

/// The character that starts every terminal colour code.
const ESCAPE: char = '\x1b';

/// Prints an error and its causes on stderr, with secrets redacted.
pub fn error(error: &anyhow::Error) {
    progress::clear();
    let red = anstyle::AnsiColor::Red.on_default().bold();
    let message = printable(&Redacted::new(&format!("{error:#}")));
    let _ = writeln!(anstream::stderr(), "{red}error:{red:#} {message}");
}

/// Prints `text` on stdout. A closed pipe, as in `assize review | head`, is not an error.
pub fn print(text: &str) -> anyhow::Result<()> {
    match write_to_stdout(text) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to stdout"),
    }
}

/// Prints `text` on stdout, and fails if the pipe is closed.
///
/// Use this when the exit code does not carry the answer, as for the reply of a hook.
pub fn print_or_fail(text: &str) -> anyhow::Result<()> {
    write_to_stdout(text).context("cannot write to stdout")
}

/// Prints a record or a report on stdout. A closed pipe is not an error.
///
/// If stdout is a pipe, `tee` may be copying the text into the work tree. The text is therefore registered as
/// Assize's own output, so that later reviews skip a file with that content.
pub fn print_result(text: &str) -> anyhow::Result<()> {
    let is_piped = std::fs::metadata("/dev/fd/1").is_ok_and(|stdout| stdout.file_type().is_fifo());
    if is_piped {
        let uncolored =
            if text.contains(ESCAPE) { anstream::adapter::strip_str(text).to_string() } else { text.to_owned() };
        own_files::note(None, uncolored.as_bytes());
    }
    print(text)
}

fn write_to_stdout(text: &str) -> std::io::Result<()> {
    progress::clear();
    // `anstream` strips colours when stdout is no terminal. That is slow on a large result, and JSON has no colours.
    let mut stdout: Box<dyn Write> =
        if text.contains(ESCAPE) { Box::new(anstream::stdout().lock()) } else { Box::new(std::io::stdout().lock()) };
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// Prints text for a person on stderr, so that it stays out of a result that is piped to another program.
pub fn print_to_stderr(text: &str) {
    progress::clear();
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Serialises `value` as indented JSON that is safe to print in a terminal or a CI log. It ends with a newline.
pub fn json(value: &impl Serialize) -> anyhow::Result<String> {
    Ok(escape_for_logs(serde_json::to_string_pretty(value)?) + "\n")
}

/// Serialises `value` as one line of JSON that is safe to print in a terminal or a CI log. It ends with a newline.
pub fn json_line(value: &impl Serialize) -> anyhow::Result<String> {
    Ok(escape_for_logs(serde_json::to_string(value)?) + "\n")
}

/// Replaces control characters, and the prefixes that CI runners obey as commands, with JSON's `\u` escapes.
///
/// The result parses to the same value as `json`.
fn escape_for_logs(mut json: String) -> String {
    if json.contains(is_active) {
        let escape = |c: char| if is_active(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
        json = json.chars().map(escape).collect();
    }
    for command in ["##[", "##vso[", "##teamcity["] {
        if json.contains(command) {
            json = json.replace(command, &command.replacen("##", "#\\u0023", 1));
        }
    }
    json
}

/// Writes a file atomically: either all of `content` is written, or the file stays as it was.
pub fn write_file(path: &Path, content: &str) -> anyhow::Result<()> {
    assize_system::write_atomically(path, content.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a record or a report to `path`. If `path` is `None`, nothing is written and `content` is not called.
///
/// A file in a work tree is registered as Assize's own output, so that later reviews skip it.
pub fn save_result(path: Option<&Path>, content: impl FnOnce() -> anyhow::Result<String>) -> anyhow::Result<()> {
    let Some(path) = path else { return Ok(()) };
    let content = content()?;
    if let Ok(Some(file)) = assize_system::regular_file_at(path)
        && may_be_reviewed(&file)
    {
        own_files::note(Some(&file), content.as_bytes());
    }
    write_file(path, &content)
}

/// Whether a later review could see `file`.
///
/// That is so inside a git repository, and inside the current folder, which a mission reviews even without git.
pub fn may_be_reviewed(file: &Path) -> bool {
    file.ancestors().any(|folder| folder.join(".git").exists())
        || std::env::current_dir().is_ok_and(|current| file.starts_with(current))
}

/// Appends `text` to a file, such as a job summary that other steps of a CI job also write to.
pub fn append(path: &Path, text: &str) -> anyhow::Result<()> {
    let file = std::fs::OpenOptions::new().append(true).create(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Returns a command's final exit code, given the code that it decided on and the results of writing its outputs.
///
/// Each failed write is printed as an error. A failure turns success into inconclusive, and leaves other codes alone.
pub fn final_exit_code(code: u8, writes: impl IntoIterator<Item = anyhow::Result<()>>) -> u8 {
    let mut has_failed = false;
    for write in writes {
        if let Err(failure) = write {
            error(&failure);
            has_failed = true;
        }
    }
    if has_failed && code == exit_code::SUCCESS { exit_code::INCONCLUSIVE } else { code }
}
