//! From a SARIF location to a file and lines of the reviewed tree.

use std::io;
use std::path::{Path, PathBuf};

use assize_core::text::{Lines, decode};
use percent_encoding::percent_decode_str;

use super::log::{ArtifactLocation, Region, Run, known};

/// Ends a chain of base ids that loops.
const MAX_BASES: usize = 16;

/// The copy of the reviewed tree, by a path that has no symlink in it.
pub(super) struct Tree(PathBuf);

impl Tree {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        path.canonicalize().map(Self)
    }

    pub(super) fn root(&self) -> &Path {
        &self.0
    }

    pub(super) fn has_file(&self, path: &str) -> bool {
        self.0.join(path).symlink_metadata().is_ok_and(|metadata| metadata.is_file())
    }

    /// A program's words without the temporary folder, which differs from run to run.
    pub(super) fn unstaged(&self, words: &str) -> String {
        words.replace(&format!("{}/", self.0.display()), "")
    }

    /// The repository's path for `uri`, if that names a file of the tree.
    pub(super) fn file(&self, uri: &str) -> Option<String> {
        let path = without_scheme(uri);
        let decoded: Vec<u8> = percent_decode_str(path).collect();
        // Many programs print a path where SARIF asks for a URI.
        [&*decode(&decoded), path].into_iter().find_map(|path| {
            let real = self.0.join(path).canonicalize().ok().filter(|real| real.is_file())?;
            real.strip_prefix(&self.0).ok()?.to_str().map(str::to_owned)
        })
    }
}

fn without_scheme(uri: &str) -> &str {
    let Some((_, rest)) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file")) else {
        return uri;
    };
    match rest.strip_prefix("//") {
        Some(rest) => rest.strip_prefix("localhost").filter(|path| path.starts_with('/')).unwrap_or(rest),
        None if rest.starts_with('/') => rest,
        None => uri,
    }
}

/// The URI with its bases put in front. A base that the run does not define is the tree's root.
pub(super) fn full_uri(location: &ArtifactLocation, run: &Run) -> Option<String> {
    let listed = || Some(&run.artifacts.get(known(location.index)?)?.location);
    let mut location = if location.uri.is_some() { location } else { listed()? };
    let mut uri = location.uri.clone()?;
    for _ in 0..MAX_BASES {
        let is_relative = !without_scheme(&uri).starts_with('/');
        let base = location.uri_base_id.as_ref().and_then(|id| run.original_uri_base_ids.get(id));
        let Some(base) = base.filter(|_| is_relative) else { return Some(uri) };
        if let Some(folder) = base.uri.as_deref().filter(|folder| !folder.is_empty()) {
            uri = format!("{}/{uri}", folder.strip_suffix('/').unwrap_or(folder));
        }
        location = base;
    }
    None
}

/// How much of a file a region covers.
pub(super) enum Extent {
    Whole,
    Lines(u32, u32),
    PastTheEnd,
}

impl Region {
    pub(super) fn extent(&self, text: &Lines) -> Extent {
        let line = |number: Option<i64>| number.filter(|n| *n > 0).map(|n| u32::try_from(n).unwrap_or(u32::MAX));
        let (first, last) = if let Some(first) = line(self.start_line) {
            // The end is exclusive, so a line's first column is not in the region.
            (first, line(self.end_line).map_or(first, |last| last - u32::from(self.end_column == Some(1))))
        } else if let Some((start, end)) = self.bytes(text.text()) {
            if start > text.text().len() {
                return Extent::PastTheEnd;
            }
            (text.line_at(start), text.line_at(end.min(text.text().len())))
        } else {
            return Extent::Whole;
        };
        // The end of a file is often reported as the line after its last.
        if first > text.count().saturating_add(1) {
            return Extent::PastTheEnd;
        }
        Extent::Lines(first.min(text.count()), last.max(first).min(text.count()))
    }

    /// The offsets of the first and the last byte.
    fn bytes(&self, text: &str) -> Option<(usize, usize)> {
        let span = |offset, length| {
            known(offset).map(|start| (start, start.saturating_add(known(length).unwrap_or(0).saturating_sub(1))))
        };
        let byte = |index| text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(index).unwrap_or(usize::MAX);
        span(self.byte_offset, self.byte_length)
            .or_else(|| span(self.char_offset, self.char_length).map(|(start, end)| (byte(start), byte(end))))
    }
}
