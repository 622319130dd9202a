//! The tree that a patch leads to.

use crate::command::{complaint, text};
use crate::hunks::first_skipped_line;
use crate::{GitError, ObjectId, Repository};

impl Repository {
    pub(crate) fn patched_tree(&mut self, tree: ObjectId, onto: &str, patch: &[u8]) -> Result<ObjectId, GitError> {
        // Without a byte order mark the bytes stay as they are: the files may be in any encoding.
        let decoded = (patch.starts_with(b"\xff\xfe") || patch.starts_with(b"\xfe\xff")).then(|| text(patch));
        let patch = decoded.as_ref().map_or(patch.strip_prefix(b"\xef\xbb\xbf").unwrap_or(patch), String::as_bytes);
        if patch.trim_ascii().is_empty() {
            return Ok(tree);
        }
        if let Some(line) = first_skipped_line(patch) {
            let cause = format!("line {line} is in no hunk, so git would leave it out");
            return Err(GitError::BadPatch { onto: onto.to_owned(), cause });
        }
        let mut arguments = vec!["--cached", "--whitespace=nowarn"];
        arguments.extend(lacks_context(patch).then_some("--unidiff-zero"));
        arguments.extend(lacks_prefixes(patch).then_some("-p0"));

        let draft = self.draft(tree)?;
        draft.call("read-tree", &[&tree.to_string()]).run(&[])?;
        let mut first_cause = None;
        for reading in readings(patch) {
            let output = draft.call("apply", &arguments).output(&reading)?;
            if output.status.success() {
                return draft.write_tree();
            }
            first_cause.get_or_insert_with(|| complaint(&output).replace(" (allow with \"--allow-empty\")", ""));
        }
        Err(GitError::BadPatch { onto: onto.to_owned(), cause: first_cause.unwrap_or_default() })
    }
}

fn lines(patch: &[u8]) -> impl Iterator<Item = &[u8]> {
    patch.split(|byte| *byte == b'\n')
}

/// The ways to read a patch, likeliest first. If its headers end in CRLF an editor converted it, and only trying
/// tells whether the files have such line ends too.
fn readings(patch: &[u8]) -> Vec<Vec<u8>> {
    let rewrite = |content_keeps_cr: bool| {
        let lines = lines(patch.strip_suffix(b"\n").unwrap_or(patch)).flat_map(|line| {
            let is_content = matches!(line.first(), Some(b' ' | b'+' | b'-')) && !is_header(line);
            let line = if content_keeps_cr && is_content { line } else { line.strip_suffix(b"\r").unwrap_or(line) };
            [line, b"\n"]
        });
        lines.collect::<Vec<_>>().concat()
    };
    if lines(patch).find(|line| is_header(line)).is_some_and(|header| header.ends_with(b"\r")) {
        vec![rewrite(false), rewrite(true)]
    } else {
        vec![[patch, if patch.ends_with(b"\n") { b"" } else { b"\n" }].concat()]
    }
}

fn is_header(line: &[u8]) -> bool {
    [&b"diff --git "[..], b"--- ", b"+++ "].iter().any(|start| line.starts_with(start))
}

/// Made with `-U0`. Unless told, git would put its insertions at the end of the file.
fn lacks_context(patch: &[u8]) -> bool {
    !lines(patch).skip_while(|line| !line.starts_with(b"@@ ")).any(|line| line.starts_with(b" "))
}

/// Made with `diff.noprefix`: a header gives the same name twice.
fn lacks_prefixes(patch: &[u8]) -> bool {
    lines(patch).filter_map(|line| line.trim_ascii_end().strip_prefix(b"diff --git ")).any(|names| {
        let (old, new) = names.split_at(names.len() / 2);
        new.strip_prefix(b" ") == Some(old)
    })
}
