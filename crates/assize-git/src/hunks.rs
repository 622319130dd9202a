//! Finding the lines of a patch that `git apply` would pass over in silence.

/// Changes in forms that git takes for prose between patches.
const OTHER_FORMS: [&str; 6] = ["diff --cc ", "diff --combined ", "@@@ ", "Only in ", "Binary files ", "Files "];
const GIT_HEADER: &str = "diff --git ";

/// Where in a patch a line is.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// Before the first file of a patch that is no mail.
    Preface,
    /// A commit's message, which may hold anything, even a quoted diff.
    Message,
    GitHeader,
    Files,
}

/// The number of the first line that looks like part of the change but lies outside every hunk.
pub(crate) fn first_skipped_line(patch: &[u8]) -> Option<usize> {
    let lines: Vec<&[u8]> = patch.split(|byte| *byte == b'\n').map(|line| line.trim_ascii_end()).collect();
    let (mut hunk, mut part) = (Hunk::default(), Part::Preface);
    for (index, line) in lines.iter().copied().enumerate() {
        let next = lines.get(index + 1).copied().unwrap_or_default();
        if hunk.takes(line) {
            continue;
        } else if starts(line, GIT_HEADER) && !next.is_empty() && !starts(next, GIT_HEADER) {
            part = Part::GitHeader;
        } else if starts(line, "--- ") && starts(next, "+++ ") || starts(line, "+++ ") && starts(next, "@@ -") {
            part = if part == Part::GitHeader { part } else { Part::Files };
        } else if let Some(announced) = Hunk::announced_by(line) {
            hunk = announced;
            part = Part::Files;
        } else if starts_a_commit(line) {
            part = Part::Message;
        } else if is_skipped(line, next, part) {
            return Some(index + 1);
        }
    }
    None
}

fn starts(line: &[u8], text: &str) -> bool {
    line.starts_with(text.as_bytes())
}

/// Whether a line outside every hunk is part of a change all the same.
fn is_skipped(line: &[u8], next: &[u8], part: Part) -> bool {
    let holds = |text: &str| memchr::memmem::find(line, text.as_bytes()).is_some();
    let is_signature_or_boundary = line == b"--" || starts(line, "--------------");
    let is_content = (starts(line, "+") || starts(line, "-")) && !is_signature_or_boundary || is_plain_command(line);
    let is_indented_or_coloured = holds(GIT_HEADER) || holds("@@ -") && holds(" +");
    let is_plain_diff = is_plain_command(line) && (starts(next, "<") || starts(next, ">"));
    let is_context_diff = line == b"***************" && starts(next, "*** ");
    starts(line, GIT_HEADER)
        || is_context_diff
        || is_encoded_mail(line)
        || matches!(part, Part::GitHeader | Part::Files) && is_content
        || part != Part::Message && (is_indented_or_coloured || is_plain_diff)
        || part != Part::GitHeader && is_in_other_form(line)
}

fn is_encoded_mail(line: &[u8]) -> bool {
    let headers = ["Content-Transfer-Encoding: base64", "Content-Transfer-Encoding: quoted-printable"];
    headers.iter().any(|header| line.eq_ignore_ascii_case(header.as_bytes()))
}

/// The lines that a hunk still has to bring.
#[derive(Default)]
struct Hunk {
    old: u64,
    new: u64,
}

impl Hunk {
    fn announced_by(line: &[u8]) -> Option<Self> {
        let mut ranges = line.strip_prefix(b"@@ -")?.split(|byte| *byte == b' ');
        let mut length = || match str::from_utf8(ranges.next()?).ok()?.split_once(',') {
            Some((_, length)) => length.parse().ok(),
            None => Some(1),
        };
        Some(Self { old: length()?, new: length()? })
    }

    /// Counts `line` if the hunk is not over. Whether the line belongs there is for git to say.
    fn takes(&mut self, line: &[u8]) -> bool {
        let is_open = self.old > 0 || self.new > 0;
        self.old = self.old.saturating_sub(u64::from(!matches!(line.first(), Some(b'+' | b'\\'))));
        self.new = self.new.saturating_sub(u64::from(!matches!(line.first(), Some(b'-' | b'\\'))));
        is_open
    }
}

/// The first line of a mail from `git format-patch`, or of an entry of `git log`.
fn starts_a_commit(line: &[u8]) -> bool {
    let rest = line.strip_prefix(b"From ").or_else(|| line.strip_prefix(b"commit "));
    rest.and_then(|rest| rest.get(..7)).is_some_and(|id| id.iter().all(u8::is_ascii_hexdigit))
}

fn is_in_other_form(line: &[u8]) -> bool {
    OTHER_FORMS.iter().filter(|start| line.starts_with(start.as_bytes())).any(|start| match *start {
        "Binary files " | "Files " => line.ends_with(b" differ"),
        "Only in " => memchr::memmem::find(line, b": ").is_some(),
        _ => true,
    })
}

/// A command of `diff` without `-u`, such as `3a4,5`.
fn is_plain_command(line: &[u8]) -> bool {
    let is_range = |range: &[u8]| !range.is_empty() && range.iter().all(|byte| byte.is_ascii_digit() || *byte == b',');
    let ranges: Vec<&[u8]> = line.splitn(3, |byte| b"acd".contains(byte)).collect();
    matches!(ranges[..], [old, new] if is_range(old) && is_range(new))
}
