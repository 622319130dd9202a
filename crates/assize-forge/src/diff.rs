//! The lines that a forge shows of a change, which are the only ones that can take a comment.

use assize_core::Finding;
use assize_core::finding::Side;

pub(crate) struct FileDiff {
    pub path: String,
    pub old_path: String,
    patch: String,
}

/// Where a comment goes: the lines `first..=last` of one hunk.
pub(crate) struct DiffLines<'a> {
    pub file: &'a FileDiff,
    pub first: u32,
    pub last: u32,
    /// The numbers of the last line in each version that has it.
    pub old: Option<u32>,
    pub new: Option<u32>,
}

impl FileDiff {
    pub fn new(path: String, old_path: String, patch: String) -> Self {
        Self { old_path: if old_path.is_empty() { path.clone() } else { old_path }, path, patch }
    }

    /// The finding's lines in the first hunk that shows any of them.
    pub fn place(&self, finding: &Finding) -> Option<DiffLines<'_>> {
        let (mut next_old, mut next_new) = (0u32, 0u32);
        let mut place: Option<DiffLines<'_>> = None;
        for row in self.patch.split('\n') {
            let (old, new) = match row.bytes().next() {
                Some(b'@') if place.is_some() => break,
                Some(b'@') => {
                    let mut starts =
                        row.split(' ').skip(1).map(|range| range.get(1..)?.split(',').next()?.parse().ok());
                    next_old = starts.next()??;
                    next_new = starts.next()??;
                    continue;
                }
                Some(b' ') => (Some(next_old), Some(next_new)),
                Some(b'-') => (Some(next_old), None),
                Some(b'+') => (None, Some(next_new)),
                _ => continue,
            };
            next_old = next_old.saturating_add(old.is_some().into());
            next_new = next_new.saturating_add(new.is_some().into());
            let number = if finding.side == Side::Old { old.filter(|_| new.is_none()) } else { new };
            if let Some(last) = number.filter(|number| (finding.line..=finding.end_line).contains(number)) {
                place = Some(DiffLines { file: self, first: place.map_or(last, |place| place.first), last, old, new });
            }
        }
        place
    }
}

/// The files of a whole `git diff`.
pub(crate) fn split(diff: &str) -> Vec<FileDiff> {
    let read = |section: &str| {
        let (header, patch) = section.split_at(section.find("\n@@ ")?);
        let path = |sign: &str, folder: &str| {
            let name = header.lines().find_map(|row| row.strip_prefix(sign))?;
            Some(unquote(name.trim_end_matches('\t'))?.strip_prefix(folder)?.to_owned())
        };
        let old = path("--- ", "a/");
        Some(FileDiff::new(path("+++ ", "b/").or_else(|| old.clone())?, old.unwrap_or_default(), patch.to_owned()))
    };
    diff.split("\ndiff --git ").filter_map(read).collect()
}

/// Undoes git's quoting of a path.
fn unquote(name: &str) -> Option<String> {
    let Some(quoted) = name.strip_prefix('"') else { return Some(name.to_owned()) };
    let mut rest = quoted.strip_suffix('"')?.bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        bytes.push(match (byte == b'\\').then(|| rest.next()).flatten() {
            None => byte,
            Some(b't') => b'\t',
            Some(b'n') => b'\n',
            Some(high @ b'0'..=b'3') => (high & 3) << 6 | (rest.next()? & 7) << 3 | rest.next()? & 7,
            Some(other) => other,
        });
    }
    Some(assize_core::text::decode(&bytes).into_owned())
}
