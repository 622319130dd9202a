//! Reads a pull request's comments: Assize's summary, its threads, and the replies in them.

use std::collections::BTreeSet;

use assize_core::memory::Reply;
use assize_core::text::clip;

use crate::adapter::Comment;
use crate::body::{self, FindingMarker, Summary};
use crate::error::Result;
use crate::forge::Forge;
use crate::publication::Answer;
use crate::pull::Pull;

/// Anyone can reply, so one review reads at most this many new replies in each thread.
const MAX_REPLIES: usize = 10;
const MAX_REPLY_BYTES: usize = 4000;

/// A snapshot of a pull request's comments.
pub struct Discussion<'a> {
    pub(crate) forge: &'a Forge,
    pub(crate) pull: &'a Pull,
    pub(crate) conversation: Vec<Comment>,
    pub(crate) inline_comments: Vec<Comment>,
}

/// A thread that Assize started for a finding.
pub(crate) struct Thread<'a> {
    /// The first comment, which describes the finding.
    pub comment: &'a Comment,
    pub marker: FindingMarker<'a>,
}

/// An answer that Assize has already posted in a thread.
struct PostedAnswer<'a> {
    body: &'a str,
    /// The ids of the replies that it answers.
    reply_ids: Vec<&'a str>,
}

impl Forge {
    /// Reads the conversation and the inline comments.
    pub fn discussion<'a>(&'a self, pull: &'a Pull) -> Result<Discussion<'a>> {
        let conversation = self.adapter.comments(pull)?;
        let inline_comments = self.adapter.inline_comments(pull)?;
        Ok(Discussion { forge: self, pull, conversation, inline_comments })
    }
}

impl Discussion<'_> {
    /// Returns the login that the token posts under. A public repository can also be read without one.
    pub(crate) fn own_login(&self) -> Result<Option<&str>> {
        if self.forge.site.token.is_none() {
            return Ok(None);
        }
        self.forge.own_login().map(Some)
    }

    pub(crate) fn summary(&self) -> Result<Option<Summary<'_>>> {
        Ok(self.own_login()?.and_then(|login| Summary::find(&self.conversation, login)))
    }

    /// Lists the threads that Assize started, with the open ones first.
    pub(crate) fn own_threads(&self) -> Result<Vec<Thread<'_>>> {
        Ok(self.own_login()?.map(|login| self.threads_of(login)).unwrap_or_default())
    }

    /// Lists the threads that Assize started under `login`, with the open ones first.
    pub(crate) fn threads_of(&self, login: &str) -> Vec<Thread<'_>> {
        let mut threads = Vec::new();
        for comment in &self.inline_comments {
            if comment.author == login
                && !comment.is_reply
                && let Some(marker) = FindingMarker::parse(&comment.body)
            {
                threads.push(Thread { comment, marker });
            }
        }
        threads.sort_by_key(|thread| !thread.marker.is_open);
        threads
    }

    /// Lists the replies in open threads that Assize has not answered.
    pub(crate) fn unanswered_replies(&self) -> Result<Vec<Reply>> {
        let mut replies = Vec::new();
        for thread in self.own_threads()?.iter().filter(|thread| thread.marker.is_open) {
            replies.extend(self.unanswered_in(thread)?);
        }
        Ok(replies)
    }

    /// Posts the answer in its finding's thread, unless it has already been posted there.
    pub(crate) fn post_answer(&self, answer: &Answer) -> Result<()> {
        let threads = self.own_threads()?;
        let Some(thread) = threads.iter().find(|thread| thread.marker.fingerprint == answer.fingerprint) else {
            return Ok(());
        };
        let body = body::answer(self.forge.comment_rules(), answer);
        for posted in self.posted_answers(thread)? {
            let is_duplicate = if answer.replies.is_empty() {
                body::without_marker(posted.body) == body::without_marker(&body)
            } else {
                answer.replies.iter().all(|id| posted.reply_ids.contains(&id.as_str()))
            };
            if is_duplicate {
                return Ok(());
            }
        }
        self.forge.adapter.add_reply(self.pull, thread.comment, &body)
    }

    /// Lists the comments that follow the first one in `thread`.
    fn replies_in<'d>(&'d self, thread: &'d Thread<'_>) -> impl Iterator<Item = &'d Comment> {
        let first = thread.comment;
        self.inline_comments.iter().filter(|comment| comment.thread_key == first.thread_key && comment.id > first.id)
    }

    fn posted_answers<'d>(&'d self, thread: &'d Thread<'_>) -> Result<Vec<PostedAnswer<'d>>> {
        let own_login = self.forge.own_login()?;
        let mut answers = Vec::new();
        for comment in self.replies_in(thread).filter(|comment| comment.author == own_login) {
            if let Some(reply_ids) = body::answered_reply_ids(&comment.body, thread.marker.fingerprint) {
                answers.push(PostedAnswer { body: &comment.body, reply_ids });
            }
        }
        Ok(answers)
    }

    /// A reply's id comes from its text, so a repeated reply is skipped.
    fn unanswered_in(&self, thread: &Thread<'_>) -> Result<Vec<Reply>> {
        let answers = self.posted_answers(thread)?;
        let mut seen_ids: BTreeSet<String> =
            answers.into_iter().flat_map(|answer| answer.reply_ids).map(str::to_owned).collect();
        let mut replies = Vec::new();
        for comment in self.replies_in(thread).filter(|comment| needs_answer(&comment.body)) {
            let reply = Reply::new(thread.marker.fingerprint, &clip(&comment.body, MAX_REPLY_BYTES));
            if seen_ids.insert(reply.id()) {
                replies.push(reply);
            }
            if replies.len() == MAX_REPLIES {
                break;
            }
        }
        Ok(replies)
    }
}

/// Whether a comment may argue with a finding. Assize's own comments, bare emoji and `/assize` commands do not.
fn needs_answer(text: &str) -> bool {
    let is_command = |line: &str| line.trim_start().to_lowercase().starts_with("/assize");
    !body::has_marker(text) && text.contains(char::is_alphanumeric) && !text.lines().any(is_command)
}
