//! Parses the file of labelled changes, which has one JSON object per line.

use std::num::NonZeroU32;

use assize_core::finding::Side;
use assize_core::text::{clip, decode};
use assize_core::yaml::FileError;
use serde::Deserialize;

use super::score::Label;

const MAX_COMMENTS: usize = 10_000;

assize_core::named_enum! {
    /// A side of a diff, as forges name it.
    #[derive(Default)]
    enum DiffSide as "side" {
        #[default]
        Right = "right" | "new",
        Left = "left" | "old",
    }
}

assize_core::named_enum! {
    /// The kind of a case that was mined from a repository's history.
    pub enum MinedKind as "kind of case" {
        /// A later fix rewrote some of the commit's lines.
        Regression = "regression",
        /// All the code that the commit added is still there.
        Lasting = "lasting",
    }
}

/// One line of the file.
#[derive(Deserialize)]
#[serde(expecting = "an object with repository, base, head and comments")]
struct Entry {
    repository: String,
    pull: Option<u64>,
    base: String,
    head: String,
    comments: Vec<Comment>,
    /// Any value is accepted, because a file may use this key for something else.
    #[serde(default)]
    mined: serde_json::Value,
}

/// A review comment on the change. Only a valid comment becomes a label.
#[derive(Deserialize)]
#[serde(expecting = "an object with valid, path and from_line")]
struct Comment {
    valid: bool,
    path: String,
    side: Option<DiffSide>,
    from_line: NonZeroU32,
    to_line: Option<NonZeroU32>,
}

/// The change `base...head`, and where a good review would comment on it.
#[derive(Debug)]
pub(super) struct Case {
    /// The number of the case's line in its file.
    pub(super) line: u64,
    pub(super) repository: String,
    pub(super) pull: Option<u64>,
    pub(super) base: String,
    pub(super) head: String,
    pub(super) labels: Vec<Label>,
    pub(super) mined: Option<MinedKind>,
}

impl Case {
    pub(super) fn name(&self) -> String {
        match self.pull {
            Some(pull) => format!("{}#{pull}", self.repository),
            None => format!("{}@{}", self.repository, clip(&self.head, 12)),
        }
    }
}

/// Parses every case in `source`, which is the content of `file`. A file without a case is an error.
pub(super) fn parse(file: &str, source: &[u8]) -> Result<Vec<Case>, FileError> {
    let error_at = |line, message| FileError { file: file.to_owned(), line, message };
    let mut cases = Vec::new();
    for (line, text) in (1..).zip(decode(source).lines()) {
        if !text.trim().is_empty() {
            cases.push(parse_case(line, text).map_err(|message| error_at(line, message))?);
        }
    }
    if cases.is_empty() {
        return Err(error_at(1, "there is no case; write one JSON object a line".to_owned()));
    }
    Ok(cases)
}

fn parse_case(line: u64, text: &str) -> Result<Case, String> {
    let Entry { repository, pull, base, head, comments, mined } =
        serde_json::from_str(text).map_err(|error| describe_json_error(&error))?;
    for (key, value) in [("repository", &repository), ("base", &base), ("head", &head)] {
        if value.trim().is_empty() || value.starts_with('-') {
            return Err(format!("`{key}` must not be blank or start with a dash"));
        }
    }
    if comments.len() > MAX_COMMENTS {
        return Err(format!("the case has more than the limit of {MAX_COMMENTS} comments; split the change"));
    }
    let labels = comments.into_iter().filter(|comment| comment.valid).map(to_label).collect::<Result<_, _>>()?;
    let mined = mined.as_str().and_then(|kind| kind.parse().ok());
    Ok(Case { line, repository, pull, base, head, labels, mined })
}

/// Drops the parser's line number, which is always 1 because each line is parsed separately.
fn describe_json_error(error: &serde_json::Error) -> String {
    let cause = error.to_string();
    let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
    format!("{} (column {}); each line must be one whole case, in JSON", clip(cause, 200), error.column())
}

fn to_label(Comment { path, side, from_line, to_line, .. }: Comment) -> Result<Label, String> {
    let to_line = to_line.unwrap_or(from_line);
    if to_line < from_line {
        return Err(format!("a comment on {path} ends at line {to_line}, before its from_line {from_line}; swap them"));
    }
    let side = if side.unwrap_or_default() == DiffSide::Left { Side::Old } else { Side::New };
    Ok(Label { file: path.trim_start_matches("./").to_owned(), side, line: from_line.get(), end_line: to_line.get() })
}
