//! Finding the lines of a patch that `git apply` would pass over in silence.

/// Changes in forms that git takes for prose between patches.
const OTHER_FORMS: [&str; 7] =
    ["diff --cc ", "diff --combined ", "@@@ ", "***************", "Only in ", "Binary files ", "Files "];

/// The number of the first line that looks like part of the change but lies outside every hunk.
pub(crate) fn first_skipped_line(patch: &[u8]) -> Option<usize> {
    let lines: Vec<&[u8]> = patch.split(|byte| *byte == b'\n').map(|line| line.trim_ascii_end()).collect();
    let mut hunk = Hunk::default();
    // Before a commit's first file comes its message, which may hold anything.
    let mut is_in_message = true;
    let mut is_in_git_header = false;
    for (index, line) in lines.iter().copied().enumerate() {
        let starts = |text: &str| line.starts_with(text.as_bytes());
        let next_starts = |text: &str| lines.get(index + 1).is_some_and(|next| next.starts_with(text.as_bytes()));
        if hunk.takes(line) {
            continue;
        } else if starts("diff --git ") {
            (is_in_message, is_in_git_header) = (false, true);
        } else if starts("--- ") && next_starts("+++ ") || starts("+++ ") && next_starts("@@ -") {
            is_in_message = false;
        } else if let Some(announced) = Hunk::announced_by(line) {
            (hunk, is_in_git_header) = (announced, false);
        } else if starts_a_commit(line) {
            (is_in_message, is_in_git_header) = (true, false);
        } else {
            let is_signature = line == b"--";
            let is_content = !is_in_message && !is_signature && (starts("+") || starts("-") || is_plain_command(line));
            if is_content || is_in_other_form(line) && !is_in_git_header {
                return Some(index + 1);
            }
        }
    }
    None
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
        "***************" => line.len() == start.len(),
        _ => true,
    })
}

/// A command of `diff` without `-u`, such as `3a4,5`.
fn is_plain_command(line: &[u8]) -> bool {
    let is_range = |range: &[u8]| !range.is_empty() && range.iter().all(|byte| byte.is_ascii_digit() || *byte == b',');
    let ranges: Vec<&[u8]> = line.splitn(3, |byte| b"acd".contains(byte)).collect();
    matches!(ranges[..], [old, new] if is_range(old) && is_range(new))
}
