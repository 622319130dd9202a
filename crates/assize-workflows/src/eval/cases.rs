//! Reading labelled changes: one JSON object a line.

use std::num::NonZeroU32;

use assize_core::finding::Side;
use assize_core::text::{clip, decode};
use assize_core::yaml::FileError;
use serde::Deserialize;

use super::score::Place;

const MAX_COMMENTS: usize = 10_000;

assize_core::named_enum! {
    /// A side of a diff, as forges name it.
    #[derive(Default)]
    enum Column as "side" {
        #[default]
        Right = "right" | "new",
        Left = "left" | "old",
    }
}

assize_core::named_enum! {
    /// How a case was found in a history.
    pub enum Mined as "kind of case" {
        /// A later fix rewrote some of its lines.
        Regression = "regression",
        /// All of its code is still there.
        Lasting = "lasting",
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object with repository, base, head and comments")]
struct Entry {
    repository: String,
    pull: Option<u64>,
    base: String,
    head: String,
    comments: Vec<Comment>,
    /// Any value is taken, since a file may use this key for something else.
    #[serde(default)]
    mined: serde_json::Value,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with valid, path and from_line")]
struct Comment {
    valid: bool,
    path: String,
    side: Option<Column>,
    from_line: NonZeroU32,
    to_line: Option<NonZeroU32>,
}

/// The change `base...head`, and where a good review would comment on it.
#[derive(Debug)]
pub(super) struct Case {
    /// Its line in the file.
    pub(super) line: u64,
    pub(super) repository: String,
    pub(super) pull: Option<u64>,
    pub(super) base: String,
    pub(super) head: String,
    pub(super) labels: Vec<Place>,
    pub(super) mined: Option<Mined>,
}

impl Case {
    pub(super) fn name(&self) -> String {
        match self.pull {
            Some(pull) => format!("{}#{pull}", self.repository),
            None => format!("{}@{}", self.repository, clip(&self.head, 12)),
        }
    }
}

/// Every case of `source`, the content of `file`. There is at least one.
pub(super) fn parse(file: &str, source: &[u8]) -> Result<Vec<Case>, FileError> {
    let fault = |line, message| FileError { file: file.to_owned(), line, message };
    let source = decode(source);
    let lines = (1..).zip(source.lines()).filter(|(_, text)| !text.trim().is_empty());
    let cases = lines.map(|(line, text)| case(line, text).map_err(|message| fault(line, message)));
    match cases.collect::<Result<Vec<_>, _>>()? {
        cases if cases.is_empty() => Err(fault(1, "there is no case; write one JSON object a line".to_owned())),
        cases => Ok(cases),
    }
}

fn case(line: u64, text: &str) -> Result<Case, String> {
    let Entry { repository, pull, base, head, comments, mined } = serde_json::from_str(text).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
        format!("{} (column {}); each line must be one whole case, in JSON", clip(cause, 200), error.column())
    })?;
    for (key, value) in [("repository", &repository), ("base", &base), ("head", &head)] {
        if value.trim().is_empty() || value.starts_with('-') {
            return Err(format!("`{key}` must not be blank or start with a dash"));
        }
    }
    if comments.len() > MAX_COMMENTS {
        return Err(format!("the case has more than the limit of {MAX_COMMENTS} comments; split the change"));
    }
    let labels = comments.into_iter().filter(|comment| comment.valid).map(place).collect::<Result<_, _>>()?;
    let mined = mined.as_str().and_then(|kind| kind.parse().ok());
    Ok(Case { line, repository, pull, base, head, labels, mined })
}

fn place(Comment { path, side, from_line, to_line, .. }: Comment) -> Result<Place, String> {
    let to_line = to_line.unwrap_or(from_line);
    if to_line < from_line {
        return Err(format!("a comment on {path} ends at line {to_line}, before its from_line {from_line}; swap them"));
    }
    let side = if side.unwrap_or_default() == Column::Left { Side::Old } else { Side::New };
    Ok(Place { file: path.trim_start_matches("./").to_owned(), side, line: from_line.get(), end_line: to_line.get() })
}
