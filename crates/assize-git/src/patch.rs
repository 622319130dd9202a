//! Applies a patch to a tree.

use crate::command::{error_message, text};
use crate::hunks::first_skipped_line;
use crate::{GitError, ObjectId, Repository};

impl Repository {
    /// Returns the tree that results from applying `patch` to `tree`. `onto` names that tree in error messages.
    pub(crate) fn patched_tree(&mut self, tree: ObjectId, onto: &str, patch: &[u8]) -> Result<ObjectId, GitError> {
        // Only UTF-16 is decoded. Other bytes stay as they are, because the patched files may be in any encoding.
        let decoded;
        let patch = if patch.starts_with(b"\xff\xfe") || patch.starts_with(b"\xfe\xff") {
            decoded = text(patch);
            decoded.as_bytes()
        } else {
            patch.strip_prefix(b"\xef\xbb\xbf").unwrap_or(patch)
        };
        if patch.trim_ascii().is_empty() {
            return Ok(tree);
        }
        if let Some(line) = first_skipped_line(patch) {
            let cause = format!("line {line} is in no hunk, so git would leave it out");
            return Err(GitError::BadPatch { onto: onto.to_owned(), cause });
        }
        let mut arguments = vec!["--cached", "--whitespace=nowarn"];
        if lacks_context(patch) {
            arguments.push("--unidiff-zero");
        }
        if lacks_prefixes(patch) {
            arguments.push("-p0");
        }

        let scratch_index = self.scratch_index(tree)?;
        scratch_index.call("read-tree", &[&tree.to_string()]).run(&[])?;
        let mut first_cause = None;
        for variant in line_ending_variants(patch) {
            let output = scratch_index.call("apply", &arguments).output(&variant)?;
            if output.status.success() {
                return scratch_index.write_tree();
            }
            first_cause.get_or_insert_with(|| error_message(&output).replace(" (allow with \"--allow-empty\")", ""));
        }
        Err(GitError::BadPatch { onto: onto.to_owned(), cause: first_cause.unwrap_or_default() })
    }
}

fn lines(patch: &[u8]) -> impl Iterator<Item = &[u8]> {
    patch.split(|byte| *byte == b'\n')
}

/// Returns the versions of a patch to try, the most likely first.
///
/// If the headers end in CRLF, an editor converted the patch. Only applying it shows whether the files use CRLF too.
fn line_ending_variants(patch: &[u8]) -> Vec<Vec<u8>> {
    if lines(patch).find(|line| is_header(line)).is_some_and(|header| header.ends_with(b"\r")) {
        return vec![with_lf_endings(patch, false), with_lf_endings(patch, true)];
    }
    let mut terminated = patch.to_vec();
    if !terminated.ends_with(b"\n") {
        terminated.push(b'\n');
    }
    vec![terminated]
}

/// Converts CRLF to LF. If `content_keeps_cr` is set, the context, added and removed lines are left as they are.
fn with_lf_endings(patch: &[u8], content_keeps_cr: bool) -> Vec<u8> {
    let mut converted = Vec::with_capacity(patch.len());
    for line in lines(patch.strip_suffix(b"\n").unwrap_or(patch)) {
        let is_content = matches!(line.first(), Some(b' ' | b'+' | b'-')) && !is_header(line);
        let line = if content_keeps_cr && is_content { line } else { line.strip_suffix(b"\r").unwrap_or(line) };
        converted.extend_from_slice(line);
        converted.push(b'\n');
    }
    converted
}

fn is_header(line: &[u8]) -> bool {
    [&b"diff --git "[..], b"--- ", b"+++ "].iter().any(|start| line.starts_with(start))
}

/// Whether the patch was made with `-U0`.
/// Without `--unidiff-zero`, git would put its insertions at the end of the file.
fn lacks_context(patch: &[u8]) -> bool {
    !lines(patch).skip_while(|line| !line.starts_with(b"@@ ")).any(|line| line.starts_with(b" "))
}

/// Whether the patch was made with `diff.noprefix`, so that a header has the same name twice.
fn lacks_prefixes(patch: &[u8]) -> bool {
    lines(patch).filter_map(|line| line.trim_ascii_end().strip_prefix(b"diff --git ")).any(|names| {
        let (old, new) = names.split_at(names.len() / 2);
        new.strip_prefix(b" ") == Some(old)
    })
}
