//! Writing results to stdout and to files.

use std::io::{ErrorKind, Write};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use anyhow::Context;
use assize_core::Redacted;
use assize_core::text::{is_active, printable};
use assize_system::own_files;
use serde::Serialize;

use crate::exit;

pub fn error(error: &anyhow::Error) {
    crate::progress::clear();
    let red = anstyle::AnsiColor::Red.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{red}error:{red:#} {}", printable(&Redacted::new(&format!("{error:#}"))));
}

/// Prints a result. A reader that has seen enough and closed the pipe is no failure.
pub fn print(text: &str) -> anyhow::Result<()> {
    match write_to_stdout(text) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}

/// Prints an answer that the exit code does not repeat, so that a closed pipe is a failure too.
pub fn deliver(text: &str) -> anyhow::Result<()> {
    write_to_stdout(text).context("cannot write to stdout")
}

fn write_to_stdout(text: &str) -> std::io::Result<()> {
    crate::progress::clear();
    // Looking for styles to strip is slow on a large result, and JSON has none.
    let mut stdout: Box<dyn Write> =
        if text.contains('\x1b') { Box::new(anstream::stdout().lock()) } else { Box::new(std::io::stdout().lock()) };
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
}

/// Prints something for a person on stderr, beside a result that may be piped on.
pub fn aside(text: &str) {
    crate::progress::clear();
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Indented JSON, with whatever a terminal or a CI runner would act on written as an escape.
pub fn json(value: &impl Serialize) -> anyhow::Result<String> {
    Ok(inert(serde_json::to_string_pretty(value)?))
}

/// As [`json`], on one line.
pub fn json_line(value: &impl Serialize) -> anyhow::Result<String> {
    Ok(inert(serde_json::to_string(value)?))
}

fn inert(mut text: String) -> String {
    if text.contains(is_active) {
        let escaped = |c: char| if is_active(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
        text = text.chars().map(escaped).collect();
    }
    for command in ["##[", "##vso[", "##teamcity["] {
        if text.contains(command) {
            text = text.replace(command, &command.replacen("##", "#\\u0023", 1));
        }
    }
    text + "\n"
}

/// Writes a file whole or not at all, if the operator asked for it.
pub fn save(path: Option<&Path>, content: impl FnOnce() -> anyhow::Result<String>) -> anyhow::Result<()> {
    let Some(path) = path else { return Ok(()) };
    assize_system::write_whole(path, content()?.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

/// As [`save`], for a record or a report. If that lands in a work tree, later reviews leave it out.
pub fn save_result(path: Option<&Path>, content: impl FnOnce() -> anyhow::Result<String>) -> anyhow::Result<()> {
    let Some(path) = path else { return Ok(()) };
    let content = content()?;
    if let Ok(Some(file)) = assize_system::regular_file_at(path)
        && may_be_reviewed(&file)
    {
        own_files::note(Some(&file), content.as_bytes());
    }
    save(Some(path), || Ok(content))
}

/// As [`print`], for a record or a report, which `tee` may be writing into the work tree.
pub fn print_result(text: &str) -> anyhow::Result<()> {
    if std::fs::metadata("/dev/fd/1").is_ok_and(|stdout| stdout.file_type().is_fifo()) {
        let printed =
            if text.contains('\x1b') { anstream::adapter::strip_str(text).to_string() } else { text.to_owned() };
        own_files::note(None, printed.as_bytes());
    }
    print(text)
}

/// Whether a file is in a repository, or in the folder that a mission would take for one.
pub fn may_be_reviewed(file: &Path) -> bool {
    file.ancestors().any(|folder| folder.join(".git").exists())
        || std::env::current_dir().is_ok_and(|here| file.starts_with(here))
}

/// Adds to a file that other steps of a CI job write to as well.
pub fn append(path: &Path, text: &str) -> anyhow::Result<()> {
    let file = std::fs::OpenOptions::new().append(true).create(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The exit code once the results have been delivered: a failure to deliver one is never 0.
pub fn settle(code: u8, deliveries: impl IntoIterator<Item = anyhow::Result<()>>) -> u8 {
    let failures = deliveries.into_iter().filter_map(Result::err).inspect(error).count();
    if failures > 0 && code == 0 { exit::INCONCLUSIVE } else { code }
}
