//! Finds where the comments of a file are, also in the scripts that it embeds.

use std::ops::Range;

use crate::file_type::{Comments, Content, FileType};
use crate::non_code::NonCode;
use crate::other_types::MARKUP;
use crate::parse;
use crate::scripts::{Script, scripts};

/// A comment, with its delimiters and without the end of its line.
pub struct Comment {
    pub bytes: Range<usize>,
    /// Whether something other than white space precedes it on its line.
    pub follows_code: bool,
}

/// Returns the comments of a file, in order. Of a comment in an embedded script, only the first line is returned.
pub fn comments(path: &str, text: &str) -> Vec<Comment> {
    if FileType::of_file(path, text).is_empty() {
        return find(text, NonCode::find(text, None, Comments::ANY));
    }
    let mut all = Vec::new();
    for script in scripts(path, text).unwrap_or_default() {
        let file_type = script.file_type;
        let tree = file_type.grammar().and_then(|language| parse::within_limits(language, &script.text));
        let delimiters = if file_type.content == Content::Prose { MARKUP } else { file_type.comments };
        let found = find(&script.text, NonCode::find(&script.text, tree.as_ref(), delimiters));
        all.extend(if script.is_verbatim() { found } else { in_file(found, &script, text) });
    }
    all.sort_by_key(|comment| comment.bytes.start);
    all.dedup_by(|later, earlier| later.bytes.start < earlier.bytes.end);
    all
}

fn find(text: &str, non_code: NonCode) -> Vec<Comment> {
    let mut found = Vec::new();
    for span in non_code.into_comments(text) {
        let before = text[..span.start].trim_end_matches([' ', '\t', '\u{feff}']);
        let follows_code = !before.is_empty() && !before.ends_with('\n');
        found.push(Comment { bytes: span.start..span.start + text[span].trim_end().len(), follows_code });
    }
    found
}

/// Looks up the comments of an embedded `script` in the `text` of its file.
fn in_file(found: Vec<Comment>, script: &Script<'_>, text: &str) -> Vec<Comment> {
    let line_starts = |text: &str| -> Vec<usize> {
        std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect()
    };
    let (in_script, in_file) = (line_starts(&script.text), line_starts(text));
    let locate = |comment: Comment| {
        let line = script.file_line(in_script.partition_point(|start| *start <= comment.bytes.start) as u32) as usize;
        let line_start = *in_file.get(line.checked_sub(1)?)?;
        let line_end = in_file.get(line).copied().unwrap_or(text.len());
        let first_line = script.text[comment.bytes].lines().next()?;
        let start = line_start + text[line_start..line_end].rfind(first_line)?;
        Some(Comment { bytes: start..start + first_line.len(), follows_code: comment.follows_code })
    };
    found.into_iter().filter_map(locate).collect()
}
