//! What has been said on a pull request: the state that the last review left, and the replies under its findings.

use std::collections::BTreeSet;

use assize_core::memory::{EarlierReview, Reply};
use assize_core::text::clip;

use crate::adapter::Comment;
use crate::body::{self, Mark, Summary};
use crate::state::Doubt;
use crate::{Answer, Forge, Pull, Result};

/// Anyone can reply, so this many are read in one thread at a time.
const MAX_REPLIES: usize = 10;
const MAX_REPLY_BYTES: usize = 4000;

/// The comments of a pull request, read once.
pub struct Discussion<'a> {
    pub(crate) forge: &'a Forge,
    pub(crate) pull: &'a Pull,
    pub(crate) conversation: Vec<Comment>,
    pub(crate) on_diff: Vec<Comment>,
}

/// One of our inline comments.
pub(crate) struct Thread<'a> {
    pub comment: &'a Comment,
    pub mark: Mark<'a>,
}

impl Forge {
    /// Reads the conversation and the threads on the diff.
    pub fn discussion<'a>(&'a self, pull: &'a Pull) -> Result<Discussion<'a>> {
        let (conversation, on_diff) = (self.adapter.comments(pull)?, self.adapter.threads(pull)?);
        Ok(Discussion { forge: self, pull, conversation, on_diff })
    }
}

impl Discussion<'_> {
    /// What the next review goes on from, and why it cannot rely on the state, if it cannot.
    pub fn since(&self) -> Result<(EarlierReview, Option<Doubt>)> {
        let mut since = EarlierReview::default();
        // A public repository can be read with no token, and then nothing here is ours.
        if self.forge.site.token.is_none() {
            return Ok((since, None));
        }
        for thread in self.threads()?.iter().filter(|thread| thread.mark.open) {
            since.replies.extend(self.unanswered(thread)?);
        }
        let state = self.summary()?.and_then(|summary| summary.state);
        let doubt = match state.map(|state| self.forge.signer.read(self.pull, state)).transpose() {
            Ok(Some((memory, is_signed))) => {
                (since.memory, since.is_trusted) = (Some(memory), is_signed);
                (!is_signed).then_some(Doubt::Unsigned)
            }
            other => other.err(),
        };
        Ok((since, doubt))
    }

    pub(crate) fn summary(&self) -> Result<Option<Summary<'_>>> {
        Ok(Summary::among(&self.conversation, self.forge.own_login()?))
    }

    /// Ours, the open ones first.
    pub(crate) fn threads(&self) -> Result<Vec<Thread<'_>>> {
        let own_login = self.forge.own_login()?;
        let ours = self.on_diff.iter().filter(|comment| comment.author == own_login && !comment.is_reply);
        let mut threads: Vec<_> =
            ours.filter_map(|comment| Some(Thread { comment, mark: Mark::read(&comment.body)? })).collect();
        threads.sort_by_key(|thread| !thread.mark.open);
        Ok(threads)
    }

    fn under<'d>(&'d self, Thread { comment: first, .. }: &'d Thread<'_>) -> impl Iterator<Item = &'d Comment> {
        self.on_diff.iter().filter(|comment| comment.thread == first.thread && comment.id > first.id)
    }

    /// Our answers in a thread, each with the ids of the replies that it answers.
    fn answers<'d>(&'d self, thread: &'d Thread<'_>) -> Result<Vec<(&'d Comment, Vec<&'d str>)>> {
        let own_login = self.forge.own_login()?;
        let ours = self.under(thread).filter(|comment| comment.author == own_login);
        Ok(ours
            .filter_map(|comment| Some((comment, body::answered(&comment.body, thread.mark.fingerprint)?)))
            .collect())
    }

    fn unanswered(&self, thread: &Thread<'_>) -> Result<Vec<Reply>> {
        let mut known: BTreeSet<String> =
            self.answers(thread)?.into_iter().flat_map(|(_, ids)| ids).map(str::to_owned).collect();
        let is_command = |line: &str| line.trim_start().to_lowercase().starts_with("/assize");
        let is_argument = |text: &&str| {
            !body::is_marked(text) && text.contains(char::is_alphanumeric) && !text.lines().any(is_command)
        };
        let texts = self.under(thread).map(|comment| comment.body.as_str()).filter(is_argument);
        let replies = texts.map(|text| Reply::new(thread.mark.fingerprint, &clip(text, MAX_REPLY_BYTES)));
        Ok(replies.filter(|reply| known.insert(reply.id())).take(MAX_REPLIES).collect())
    }

    /// Posts the answer in its finding's thread, unless it has been given there.
    pub(crate) fn answer(&self, answer: &Answer) -> Result<()> {
        let threads = self.threads()?;
        let Some(thread) = threads.iter().find(|thread| thread.mark.fingerprint == answer.fingerprint) else {
            return Ok(());
        };
        let body = body::answer(self.forge.site.kind, answer);
        let is_given = |(comment, ids): &(&Comment, Vec<&str>)| match answer.replies.is_empty() {
            true => body::visible(&comment.body) == body::visible(&body),
            false => answer.replies.iter().all(|id| ids.contains(&id.as_str())),
        };
        if self.answers(thread)?.iter().any(is_given) {
            return Ok(());
        }
        self.forge.adapter.add_reply(self.pull, thread.comment, &body)
    }
}
