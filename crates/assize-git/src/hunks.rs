//! Finds the lines of a patch that `git apply` would silently ignore.

/// The starts of lines that describe a change, but that git treats as prose between patches.
const UNSUPPORTED_FORMATS: [&str; 6] =
    ["diff --cc ", "diff --combined ", "@@@ ", "Only in ", "Binary files ", "Files "];
pub(crate) const GIT_HEADER: &str = "diff --git ";

/// The section of a patch that a line is in.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    /// Before the first file, in a patch that is not an email.
    Preface,
    /// A commit message, which may contain anything, even a quoted diff.
    Message,
    /// Between `diff --git` and the file's first hunk.
    GitHeader,
    /// After a hunk, or after `---` and `+++` lines that follow no `diff --git`.
    Files,
}

/// Returns the number of the first line that looks like part of the change, but is outside every hunk.
pub(crate) fn first_skipped_line(patch: &[u8]) -> Option<usize> {
    let lines: Vec<&[u8]> = patch.split(|byte| *byte == b'\n').map(|line| line.trim_ascii_end()).collect();
    let mut hunk = Hunk::default();
    let mut section = Section::Preface;
    for (index, line) in lines.iter().copied().enumerate() {
        let next = lines.get(index + 1).copied().unwrap_or_default();
        if hunk.consume(line) {
            continue;
        }
        if has_prefix(line, GIT_HEADER) && !next.is_empty() && !has_prefix(next, GIT_HEADER) {
            section = Section::GitHeader;
        } else if is_file_header(line, next) {
            if section != Section::GitHeader {
                section = Section::Files;
            }
        } else if let Some(new_hunk) = Hunk::from_header(line) {
            hunk = new_hunk;
            section = Section::Files;
        } else if starts_a_commit(line) {
            section = Section::Message;
        } else if is_skipped(line, next, section) {
            return Some(index + 1);
        }
    }
    None
}

pub(crate) fn has_prefix(line: &[u8], text: &str) -> bool {
    line.starts_with(text.as_bytes())
}

/// Whether `line` is the `---` or the `+++` line that comes before a file's hunks.
pub(crate) fn is_file_header(line: &[u8], next: &[u8]) -> bool {
    let is_old_name = has_prefix(line, "--- ") && has_prefix(next, "+++ ");
    let is_new_name = has_prefix(line, "+++ ") && has_prefix(next, "@@ -");
    is_old_name || is_new_name
}

/// Whether a line that is outside every hunk still describes a change.
fn is_skipped(line: &[u8], next: &[u8], section: Section) -> bool {
    let is_context_diff = line == b"***************" && has_prefix(next, "*** ");
    if has_prefix(line, GIT_HEADER) || is_context_diff || is_encoded_mail(line) {
        return true;
    }
    match section {
        Section::Preface => starts_unreadable_diff(line, next) || is_unsupported_format(line),
        Section::Message => is_unsupported_format(line),
        Section::GitHeader => is_diff_content(line) || starts_unreadable_diff(line, next),
        Section::Files => is_diff_content(line) || starts_unreadable_diff(line, next) || is_unsupported_format(line),
    }
}

/// Whether `line` adds or removes something, and is not an email's signature marker or MIME boundary.
fn is_diff_content(line: &[u8]) -> bool {
    if line == b"--" || has_prefix(line, "--------------") {
        return false;
    }
    matches!(line.first(), Some(b'+' | b'-')) || is_normal_diff_command(line)
}

/// Whether `line` starts a diff that git cannot read: one that is indented, coloured, or made without `-u`.
fn starts_unreadable_diff(line: &[u8], next: &[u8]) -> bool {
    let contains = |text: &str| memchr::memmem::find(line, text.as_bytes()).is_some();
    let has_hunk_header = contains("@@ -") && contains(" +");
    let is_normal_diff = is_normal_diff_command(line) && matches!(next.first(), Some(b'<' | b'>'));
    contains(GIT_HEADER) || has_hunk_header || is_normal_diff
}

fn is_encoded_mail(line: &[u8]) -> bool {
    let headers = ["Content-Transfer-Encoding: base64", "Content-Transfer-Encoding: quoted-printable"];
    headers.iter().any(|header| line.eq_ignore_ascii_case(header.as_bytes()))
}

/// The number of old and new lines that remain in the current hunk.
#[derive(Default)]
pub(crate) struct Hunk {
    old: u64,
    new: u64,
}

impl Hunk {
    /// Parses a header such as `@@ -1,4 +1,5 @@`.
    pub(crate) fn from_header(line: &[u8]) -> Option<Self> {
        let mut ranges = line.strip_prefix(b"@@ -")?.split(|byte| *byte == b' ');
        let mut length = || match str::from_utf8(ranges.next()?).ok()?.split_once(',') {
            Some((_, length)) => length.parse().ok(),
            None => Some(1),
        };
        Some(Self { old: length()?, new: length()? })
    }

    /// Counts `line`, and returns whether the hunk still expected one. Git checks later that the line is valid there.
    pub(crate) fn consume(&mut self, line: &[u8]) -> bool {
        let is_open = self.old > 0 || self.new > 0;
        self.old = self.old.saturating_sub(u64::from(!matches!(line.first(), Some(b'+' | b'\\'))));
        self.new = self.new.saturating_sub(u64::from(!matches!(line.first(), Some(b'-' | b'\\'))));
        is_open
    }
}

/// Whether `line` starts an email from `git format-patch`, or an entry of `git log`.
pub(crate) fn starts_a_commit(line: &[u8]) -> bool {
    let rest = line.strip_prefix(b"From ").or_else(|| line.strip_prefix(b"commit "));
    rest.and_then(|rest| rest.get(..7)).is_some_and(|id| id.iter().all(u8::is_ascii_hexdigit))
}

fn is_unsupported_format(line: &[u8]) -> bool {
    UNSUPPORTED_FORMATS.iter().filter(|start| line.starts_with(start.as_bytes())).any(|start| match *start {
        "Binary files " | "Files " => line.ends_with(b" differ"),
        "Only in " => memchr::memmem::find(line, b": ").is_some(),
        _ => true,
    })
}

/// Whether `line` is a command such as `3a4,5`, which `diff` prints without `-u`.
fn is_normal_diff_command(line: &[u8]) -> bool {
    let is_range = |range: &[u8]| !range.is_empty() && range.iter().all(|byte| byte.is_ascii_digit() || *byte == b',');
    let ranges: Vec<&[u8]> = line.splitn(3, |byte| b"acd".contains(byte)).collect();
    matches!(ranges[..], [old, new] if is_range(old) && is_range(new))
}
