//! Writing results to stdout and to files.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::Context;
use assize_core::Redacted;
use assize_core::text::{is_active, printable};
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

/// Refuses a bad place for a file before any work is paid for.
pub fn check_place(path: Option<&Path>) -> anyhow::Result<()> {
    path.map_or(Ok(()), |path| {
        assize_process::check_writable(path).with_context(|| format!("cannot write {}", path.display()))
    })
}

/// Writes a file whole or not at all, if the operator asked for it.
pub fn save(path: Option<&Path>, content: impl FnOnce() -> anyhow::Result<String>) -> anyhow::Result<()> {
    let Some(path) = path else { return Ok(()) };
    assize_process::write_whole(path, content()?.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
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
