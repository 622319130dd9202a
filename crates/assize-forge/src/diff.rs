//! Finds where a finding can get an inline comment. A forge accepts comments only on the lines that its diff displays.

use assize_core::Finding;
use assize_core::finding::Side;

/// One file of a pull request's diff.
pub(crate) struct FileDiff {
    pub path: String,
    /// The path before a rename. For any other file it equals `path`.
    pub old_path: String,
    /// The file's hunks, in unified diff format.
    patch: String,
}

/// The place of an inline comment: the lines `first..=last` of one hunk.
pub(crate) struct DiffPosition<'a> {
    pub file: &'a FileDiff,
    pub first: u32,
    pub last: u32,
    /// The number of the last line in the old version, unless the line was added.
    pub old_line: Option<u32>,
    /// The number of the last line in the new version, unless the line was removed.
    pub new_line: Option<u32>,
}

impl FileDiff {
    /// Creates a file's diff. An empty `old_path` means that the file was not renamed.
    pub fn new(path: String, old_path: String, patch: String) -> Self {
        Self { old_path: if old_path.is_empty() { path.clone() } else { old_path }, path, patch }
    }

    /// Returns the finding's lines in the first hunk that displays any of them.
    pub fn position_of(&self, finding: &Finding) -> Option<DiffPosition<'_>> {
        let mut next_old = 0u32;
        let mut next_new = 0u32;
        let mut position: Option<DiffPosition<'_>> = None;
        for row in self.patch.split('\n') {
            let (old_line, new_line) = match row.bytes().next() {
                Some(b'@') if position.is_some() => break,
                Some(b'@') => {
                    (next_old, next_new) = parse_hunk_starts(row)?;
                    continue;
                }
                Some(b' ') => (Some(next_old), Some(next_new)),
                Some(b'-') => (Some(next_old), None),
                Some(b'+') => (None, Some(next_new)),
                _ => continue,
            };
            if old_line.is_some() {
                next_old = next_old.saturating_add(1);
            }
            if new_line.is_some() {
                next_new = next_new.saturating_add(1);
            }
            // A finding on the old side is about removed lines only.
            let line = match (finding.side, old_line, new_line) {
                (Side::Old, Some(line), None) | (Side::New, _, Some(line)) => line,
                _ => continue,
            };
            if (finding.line..=finding.end_line).contains(&line) {
                let first = position.map_or(line, |position| position.first);
                position = Some(DiffPosition { file: self, first, last: line, old_line, new_line });
            }
        }
        position
    }
}

/// Returns the first old and new line numbers of a hunk. For `@@ -3,4 +5,6 @@` they are 3 and 5.
fn parse_hunk_starts(header: &str) -> Option<(u32, u32)> {
    let start_of = |range: &str| range.get(1..)?.split(',').next()?.parse().ok();
    let mut ranges = header.split(' ').skip(1);
    let old_start = start_of(ranges.next()?)?;
    let new_start = start_of(ranges.next()?)?;
    Some((old_start, new_start))
}

/// Splits the output of `git diff` into its files. A file without hunks is left out.
pub(crate) fn parse_git_diff(diff: &str) -> Vec<FileDiff> {
    diff.split("\ndiff --git ").filter_map(parse_file).collect()
}

fn parse_file(section: &str) -> Option<FileDiff> {
    let (header, patch) = section.split_at(section.find("\n@@ ")?);
    let old_path = path_in_header(header, "--- ", "a/");
    // A deleted file has no new path.
    let path = path_in_header(header, "+++ ", "b/").or_else(|| old_path.clone())?;
    Some(FileDiff::new(path, old_path.unwrap_or_default(), patch.to_owned()))
}

/// Reads the path from a line such as `--- a/PATH`. Returns `None` for `/dev/null`.
fn path_in_header(header: &str, line_prefix: &str, path_prefix: &str) -> Option<String> {
    let name = header.lines().find_map(|row| row.strip_prefix(line_prefix))?;
    let name = unquote(name.trim_end_matches('\t'))?;
    name.strip_prefix(path_prefix).map(str::to_owned)
}

/// Undoes git's C-style quoting of a path, as in `"\303\251.py"`.
fn unquote(name: &str) -> Option<String> {
    let Some(quoted) = name.strip_prefix('"') else { return Some(name.to_owned()) };
    let mut rest = quoted.strip_suffix('"')?.bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        bytes.push(match rest.next() {
            None => byte,
            Some(b't') => b'\t',
            Some(b'n') => b'\n',
            // Three octal digits stand for one byte.
            Some(high @ b'0'..=b'3') => (high & 3) << 6 | (rest.next()? & 7) << 3 | rest.next()? & 7,
            Some(other) => other,
        });
    }
    Some(assize_core::text::decode(&bytes).into_owned())
}
