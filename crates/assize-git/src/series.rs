//! Cuts a series of patches into the commits that it was made of.

use std::collections::HashSet;

use crate::ObjectId;
use crate::command::fields;
use crate::hunks::{GIT_HEADER, Hunk, has_prefix, is_file_header, starts_a_commit};

/// How the line starts that follows a file's last line if that has no line break.
const NO_NEWLINE: &str = "\\ ";

/// One commit of a series. A patch that is no series is one step.
#[derive(Clone, Default)]
pub(crate) struct Step<'p> {
    /// Whether it starts with the first line of an email or of an entry of `git log`.
    pub has_header: bool,
    /// The commit that this line names.
    pub id: Option<ObjectId>,
    /// The lines that are in no diff, such as a commit's message or an email's headers.
    pub message: Vec<u8>,
    /// All of the step's text.
    pub patch: &'p [u8],
    pub has_files: bool,
}

/// Where one file's diff starts, and the names that it reads or writes.
struct FileDiff<'p> {
    start: usize,
    names: Vec<&'p [u8]>,
}

/// The diffs under one first line of a commit, or before any.
#[derive(Default)]
struct Entry<'p> {
    start: usize,
    header: Option<&'p [u8]>,
    message: Vec<u8>,
    files: Vec<FileDiff<'p>>,
}

/// Returns the steps of `patch`, which together are all of it.
///
/// A step starts with each commit. Patches that were only joined have no such mark, so one also starts where a file
/// comes a second time. `has_prefixes` says whether names start with `a/` and `b/`.
pub(crate) fn steps(patch: &[u8], has_prefixes: bool) -> Vec<Step<'_>> {
    let entries = entries(patch, has_prefixes);
    let mut steps = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let end = entries.get(index + 1).map_or(patch.len(), |next| next.start);
        let mut step = Step {
            has_header: entry.header.is_some(),
            id: entry.header.and_then(|header| ObjectId::from_hex(fields(header, b' ').nth(1)?)),
            message: entry.message.clone(),
            patch: &[],
            has_files: !entry.files.is_empty(),
        };
        let mut start = entry.start;
        let mut seen: HashSet<&[u8]> = HashSet::new();
        for file in &entry.files {
            if file.names.iter().any(|name| seen.contains(name)) {
                steps.push(Step { patch: &patch[start..file.start], ..step });
                step = Step { has_files: true, ..Step::default() };
                start = file.start;
                seen.clear();
            }
            seen.extend(&file.names);
        }
        if start < end {
            steps.push(Step { patch: &patch[start..end], ..step });
        }
    }
    steps
}

fn entries(patch: &[u8], has_prefixes: bool) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let mut entry = Entry::default();
    let mut hunk = Hunk::default();
    let mut is_in_file_header = false;
    let mut end = 0;
    let mut lines = patch.split_inclusive(|byte| *byte == b'\n').peekable();
    while let Some(line) = lines.next() {
        let start = end;
        end += line.len();
        let line = line.trim_ascii_end();
        let next = lines.peek().copied().unwrap_or_default();
        if hunk.consume(line) {
            continue;
        }
        if let Some(new_hunk) = Hunk::from_header(line) {
            hunk = new_hunk;
            is_in_file_header = false;
            continue;
        }
        if starts_a_commit(line) && !entry.is_email_that_mentions(line) {
            entries.push(entry);
            entry = Entry { start, header: Some(line), ..Entry::default() };
            is_in_file_header = false;
        } else if has_prefix(line, GIT_HEADER) || is_file_header(line, next) && !is_in_file_header {
            entry.files.push(FileDiff { start, names: Vec::new() });
            is_in_file_header = true;
        }
        if is_in_file_header && let Some(file) = entry.files.last_mut() {
            file.names.extend(name_in(line, has_prefixes));
        } else if !has_prefix(line, NO_NEWLINE) {
            entry.message.extend_from_slice(&patch[start..end]);
        }
    }
    entries.push(entry);
    entries
}

impl Entry<'_> {
    /// Whether `line` is a sentence of this email's message, such as `commit 1a2b3c4d broke it`.
    fn is_email_that_mentions(&self, line: &[u8]) -> bool {
        self.files.is_empty()
            && self.header.is_some_and(|header| has_prefix(header, "From "))
            && !has_prefix(line, "From ")
    }
}

/// The name of the file that a line of a file's header is about. The source of a copy is left out: it is only read.
fn name_in(line: &[u8], has_prefixes: bool) -> Option<&[u8]> {
    let after = |starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start.as_bytes()));
    if let Some(name) = after(&["rename from ", "rename to ", "copy to "]) {
        return Some(unquoted(name));
    }
    let name = match after(&[GIT_HEADER]) {
        // This is all that a binary file has. Unless the file is renamed or copied, both halves name it.
        Some(names) => names.get(names.len() / 2..)?.strip_prefix(b" ")?,
        None => fields(after(&["--- ", "+++ "])?, b'\t').next().filter(|name| *name != b"/dev/null")?,
    };
    let name = unquoted(name);
    match name.iter().position(|byte| *byte == b'/') {
        Some(slash) if has_prefixes => Some(&name[slash + 1..]),
        _ => Some(name),
    }
}

fn unquoted(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")).unwrap_or(name)
}
