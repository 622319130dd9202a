//! Applies a patch, or a series of patches, to a tree.

use crate::command::{error_message, text};
use crate::hunks::first_skipped_line;
use crate::index::ScratchIndex;
use crate::series::{Step, steps};
use crate::{Change, ChangeCommit, Entry, GitError, Mode, ObjectId, Repository};

impl Repository {
    /// Returns the change that `patch` makes on top of the empty change `start`. `onto` names that in error messages.
    pub(crate) fn patched(&mut self, start: Change, onto: &str, patch: &[u8]) -> Result<Change, GitError> {
        // Only UTF-16 is decoded. Other bytes stay as they are, because the patched files may be in any encoding.
        let decoded;
        let patch = if patch.starts_with(b"\xff\xfe") || patch.starts_with(b"\xfe\xff") {
            decoded = text(patch);
            decoded.as_bytes()
        } else {
            patch.strip_prefix(b"\xef\xbb\xbf").unwrap_or(patch)
        };
        if patch.trim_ascii().is_empty() {
            return Ok(start);
        }
        if let Some(line) = first_skipped_line(patch) {
            let cause = format!("line {line} is in no hunk, so git would leave it out");
            return Err(GitError::BadPatch { onto: onto.to_owned(), cause });
        }
        let mut steps = steps(patch, !lacks_prefixes(patch));
        if !steps.iter().any(|step| step.has_files) {
            // Git says what is wrong with it.
            steps = vec![Step { patch, has_files: true, ..Step::default() }];
        }

        let mut applied = self.trees_after(&steps, start.old_tree, onto);
        // `git log` prints the newest commit first.
        if matches!(applied, Err(GitError::BadPatch { .. })) && steps.iter().filter(|step| step.has_header).count() > 1
        {
            let commits = steps.chunk_by(|_, next| !next.has_header);
            steps = commits.rev().flatten().cloned().collect();
            applied = self.trees_after(&steps, start.old_tree, onto).or(applied);
        }
        let trees = applied?;
        let new_tree = trees.last().copied().unwrap_or(start.old_tree);
        let commits = self.as_commits(&steps, start.old_tree, &trees)?;
        Ok(Change { new_tree, commits, ..start })
    }

    /// Applies `steps` to `tree` in order, and returns the tree after each.
    fn trees_after(&mut self, steps: &[Step<'_>], mut tree: ObjectId, onto: &str) -> Result<Vec<ObjectId>, GitError> {
        let scratch_index = self.scratch_index(tree)?;
        scratch_index.call("read-tree", &[&tree.to_string()]).run(&[])?;
        let mut trees = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            if step.has_files {
                if let Some(mut cause) = scratch_index.apply(step.patch)? {
                    if steps.len() > 1 {
                        cause = format!("in part {} of {}, {cause}", index + 1, steps.len());
                    }
                    return Err(GitError::BadPatch { onto: onto.to_owned(), cause });
                }
                tree = scratch_index.write_tree()?;
            }
            trees.push(tree);
        }
        Ok(trees)
    }

    /// Describes each step as a commit. Returns `None` for a single diff with no message, which hides nothing.
    fn as_commits(
        &self,
        steps: &[Step<'_>],
        mut tree: ObjectId,
        trees: &[ObjectId],
    ) -> Result<Option<Vec<ChangeCommit>>, GitError> {
        if matches!(steps, [only] if only.message.trim_ascii().is_empty()) {
            return Ok(None);
        }
        let blob = |entry: Option<Entry>| entry.filter(|entry| entry.mode != Mode::Submodule).map(|entry| entry.id);
        let mut commits = Vec::new();
        for (step, next) in steps.iter().zip(trees) {
            let message = self.readable_message(&step.message)?;
            let mut commit = ChangeCommit { id: step.id, message, written: Vec::new(), replaced: Vec::new() };
            for file in self.changed_files(tree, *next)? {
                commit.replaced.extend(blob(file.old));
                commit.written.extend(blob(file.new).map(|id| (file.path, id)));
            }
            commits.push(commit);
            tree = *next;
        }
        Ok(Some(commits))
    }

    /// An email encodes a subject that is not ASCII, so the decoded headers are put after such a message.
    fn readable_message(&self, message: &[u8]) -> Result<String, GitError> {
        if !lines(message).any(|line| line.starts_with(b"Subject: ") && line.windows(2).any(|pair| pair == b"=?")) {
            return Ok(text(message));
        }
        let headers = self.git.call("mailinfo", &["-k", "/dev/null", "/dev/null"]).run(message)?;
        Ok(text(&[message, &headers].concat()))
    }
}

impl ScratchIndex<'_> {
    /// Applies `patch` to the index. Returns git's reason if it does not apply.
    fn apply(&self, patch: &[u8]) -> Result<Option<String>, GitError> {
        let mut arguments = vec!["--cached", "--whitespace=nowarn"];
        if lacks_context(patch) {
            arguments.push("--unidiff-zero");
        }
        if lacks_prefixes(patch) {
            arguments.push("-p0");
        }
        let mut first_cause = None;
        for variant in line_ending_variants(patch) {
            let output = self.call("apply", &arguments).output(&variant)?;
            if output.status.success() {
                return Ok(None);
            }
            first_cause.get_or_insert_with(|| error_message(&output).replace(" (allow with \"--allow-empty\")", ""));
        }
        Ok(Some(first_cause.unwrap_or_default()))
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
