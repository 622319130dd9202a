//! Resolves a SARIF location to a file and lines of the reviewed tree.

use assize_core::text::{Lines, decode};
use percent_encoding::percent_decode_str;

use super::log::{ArtifactLocation, Region, Run, non_negative};
use crate::check::Tree;

/// The longest chain of base URIs that is followed, so that a circular chain ends.
const MAX_BASES: usize = 16;

/// Returns the path in the repository that `uri` refers to, if that is a file of the tree.
pub(super) fn file_at<'t>(tree: &Tree<'t>, uri: &str) -> Option<&'t str> {
    let path = without_file_scheme(uri);
    let decoded: Vec<u8> = percent_decode_str(path).collect();
    // Many programs print a plain path where SARIF asks for a URI, so the undecoded form is tried too.
    tree.file_at(&decode(&decoded)).or_else(|| tree.file_at(path))
}

/// Turns `file:///a`, `file://localhost/a` and `file:/a` into `/a`.
fn without_file_scheme(uri: &str) -> &str {
    let Some((_, rest)) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file")) else {
        return uri;
    };
    match rest.strip_prefix("//") {
        Some(rest) => rest.strip_prefix("localhost").filter(|path| path.starts_with('/')).unwrap_or(rest),
        None if rest.starts_with('/') => rest,
        None => uri,
    }
}

/// Returns a location's URI with its base URIs in front. A base that the run does not define is the tree's root.
pub(super) fn full_uri<'r>(mut location: &'r ArtifactLocation, run: &'r Run) -> Option<String> {
    if location.uri.is_none() {
        location = &run.artifacts.get(non_negative(location.index)?)?.location;
    }
    let mut uri = location.uri.clone()?;
    for _ in 0..MAX_BASES {
        if without_file_scheme(&uri).starts_with('/') {
            return Some(uri);
        }
        let base = location.uri_base_id.as_ref().and_then(|id| run.original_uri_base_ids.get(id));
        let Some(base) = base else { return Some(uri) };
        if let Some(folder) = base.uri.as_deref().filter(|folder| !folder.is_empty()) {
            uri = format!("{}/{uri}", folder.strip_suffix('/').unwrap_or(folder));
        }
        location = base;
    }
    None
}

/// How much of a file a region covers.
pub(super) enum Extent {
    WholeFile,
    /// The first and the last line.
    Lines(u32, u32),
    PastTheEnd,
}

impl Region {
    pub(super) fn extent(&self, text: &Lines) -> Extent {
        let (first, last) = if let Some(lines) = self.lines() {
            lines
        } else if let Some((start, end)) = self.bytes(text.text()) {
            if start > text.text().len() {
                return Extent::PastTheEnd;
            }
            (text.line_at(start), text.line_at(end.min(text.text().len())))
        } else {
            return Extent::WholeFile;
        };
        // Programs often report the end of a file as the line after its last line, so that line is accepted.
        if first > text.count().saturating_add(1) {
            return Extent::PastTheEnd;
        }
        Extent::Lines(first.min(text.count()), last.max(first).min(text.count()))
    }

    /// Returns the first and the last line, if the region is given in lines.
    fn lines(&self) -> Option<(u32, u32)> {
        let line = |number: Option<i64>| number.filter(|n| *n > 0).map(|n| u32::try_from(n).unwrap_or(u32::MAX));
        let first = line(self.start_line)?;
        let last = match line(self.end_line) {
            // The end is exclusive, so a region that ends in column 1 does not include that line.
            Some(end) if self.end_column == Some(1) => end - 1,
            Some(end) => end,
            None => first,
        };
        Some((first, last))
    }

    /// Returns the offsets of the first and the last byte, if the region is given in bytes or in characters.
    fn bytes(&self, text: &str) -> Option<(usize, usize)> {
        if let Some(bytes) = first_and_last(self.byte_offset, self.byte_length) {
            return Some(bytes);
        }
        let (first, last) = first_and_last(self.char_offset, self.char_length)?;
        let byte_of =
            |index| text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(index).unwrap_or(usize::MAX);
        Some((byte_of(first), byte_of(last)))
    }
}

fn first_and_last(offset: Option<i64>, length: Option<i64>) -> Option<(usize, usize)> {
    let first = non_negative(offset)?;
    let length = non_negative(length).unwrap_or(0);
    Some((first, first.saturating_add(length.saturating_sub(1))))
}
