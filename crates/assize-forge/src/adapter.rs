//! What publishing needs from a forge, in terms that all of them share.

use jiff::Timestamp;
use serde_json::Value;

use crate::diff::{DiffLines, FileDiff};
use crate::{CONTEXT, Pull, Result, State};

/// A comment in a pull's conversation, or the first one of a thread on its diff.
#[derive(Default)]
pub(crate) struct Comment {
    pub id: u64,
    pub author: String,
    pub author_id: u64,
    pub body: String,
    pub created: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    /// GitLab's id of the discussion.
    pub thread: String,
    pub path: String,
    /// The lines of the head that it sits on now, if the forge knows.
    pub lines: Option<(u32, u32)>,
}

impl Comment {
    /// The fields that every forge spells alike.
    pub fn read(json: &Value, user: &Value, login: String) -> Self {
        Self {
            id: json["id"].as_u64().unwrap_or_default(),
            author: login,
            author_id: user["id"].as_u64().unwrap_or_default(),
            body: text(&json["body"]),
            created: time(&json["created_at"]),
            updated: time(&json["updated_at"]),
            path: text(&json["path"]),
            ..Self::default()
        }
    }
}

pub(crate) trait Adapter: Send + Sync {
    fn own_login(&self) -> Result<String>;
    fn pull(&self, number: u64) -> Result<Pull>;
    fn tip(&self, branch: &str) -> Result<Option<String>>;
    /// The name and conclusion of each finished check.
    fn checks(&self, pull: &Pull) -> Result<Vec<(String, String)>>;
    /// When the head first got our status.
    fn first_status(&self, pull: &Pull) -> Result<Option<Timestamp>>;
    fn set_status(&self, pull: &Pull, state: State, text: &str) -> Result<()>;
    fn author_can_write(&self, comment: &Comment) -> Result<bool>;
    fn files(&self, pull: &Pull) -> Result<Vec<FileDiff>>;
    /// The conversation, oldest first.
    fn comments(&self, pull: &Pull) -> Result<Vec<Comment>>;
    fn add_comment(&self, pull: &Pull, body: &str) -> Result<()>;
    fn edit_comment(&self, pull: &Pull, comment: &Comment, body: &str) -> Result<()>;
    fn threads(&self, pull: &Pull) -> Result<Vec<Comment>>;
    fn add_thread(&self, pull: &Pull, place: &DiffLines<'_>, body: &str) -> Result<()>;
    fn edit_thread(&self, pull: &Pull, thread: &Comment, body: &str) -> Result<()>;
    /// Only GitLab's REST API can fold a thread.
    fn fold_thread(&self, _pull: &Pull, _thread: &Comment, _folded: bool) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn text(json: &Value) -> String {
    json.as_str().unwrap_or_default().to_owned()
}

pub(crate) fn line(json: &Value) -> Option<u32> {
    json.as_u64()?.try_into().ok().filter(|line| *line > 0)
}

fn time(json: &Value) -> Option<Timestamp> {
    json.as_str()?.parse().ok()
}

/// When the earliest of our statuses was made. `name` is the field that holds a status's name.
pub(crate) fn earliest(statuses: &[Value], name: &str) -> Option<Timestamp> {
    statuses.iter().filter(|status| status[name] == CONTEXT).filter_map(|status| time(&status["created_at"])).min()
}
