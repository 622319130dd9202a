//! Publishes a review: updates the inline comments and the summary, and answers replies.

use crate::body::{self, Summary};
use crate::diff::FileDiff;
use crate::error::{ForgeError, Result};
use crate::forge::{Forge, PublishedSummary};
use crate::inline;
use crate::publication::{Publication, Published};
use crate::pull::Pull;

impl Forge {
    /// Updates the pull request's comments to match `publication`.
    ///
    /// Publishing the same review again changes nothing, and completes a run that was interrupted.
    pub fn publish(&self, pull: &Pull, publication: &Publication<'_>) -> Result<Published> {
        // Fail early if the token cannot be used.
        self.own_login()?;
        let files = self.displayed_files(pull)?;
        let discussion = self.discussion(pull)?;
        // The head is checked last, so that everything read above is known to describe this head.
        if self.adapter.pull(pull.number)?.head != pull.head {
            return Ok(Published { head_moved: true, ..Published::default() });
        }

        let update = inline::update_threads(self, pull, publication, &files, discussion.own_threads()?)?;
        let state = publication.memory.map(|memory| self.signer.encode(pull, memory, publication.audit.gate.fail_on));
        self.write_summary(
            pull,
            discussion.summary()?,
            state.as_deref(),
            &(publication.summary)(&update.without_thread),
        )?;
        // The state is stored first, so that a reply is not examined a second time if posting its answer fails.
        for answer in publication.answers {
            discussion.post_answer(answer)?;
        }
        Ok(Published {
            added: update.added,
            resolved: update.resolved,
            in_summary: update.without_thread.len(),
            head_moved: false,
        })
    }

    /// Returns the forge's diff, or no files if the forge finds it too large.
    /// Every new finding then goes in the summary.
    fn displayed_files(&self, pull: &Pull) -> Result<Vec<FileDiff>> {
        match self.adapter.files(pull) {
            Err(ForgeError::Refused { status: 406 | 422 | 500.., .. } | ForgeError::BadResponse(_)) => Ok(Vec::new()),
            other => other,
        }
    }

    /// Creates the summary comment, or edits the `old` one if it has changed.
    /// Without a new `state`, the old state stays.
    fn write_summary(&self, pull: &Pull, old: Option<Summary<'_>>, state: Option<&str>, text: &str) -> Result<()> {
        let rules = self.comment_rules();
        let comment_id = match old {
            Some(old) => {
                let is_same_change = old.is_about(pull);
                let since = if is_same_change { old.since } else { None };
                let body = body::summary(rules, pull, since, state.or(old.state), text);
                if !is_same_change || body::without_marker(&old.comment.body) != body::without_marker(&body) {
                    self.adapter.edit_comment(pull, old.comment, &body)?;
                }
                Some(old.comment.id)
            }
            None => self.adapter.add_comment(pull, &body::summary(rules, pull, None, state, text))?,
        };
        if let Some(comment_id) = comment_id {
            self.published_summary.get_or_init(|| PublishedSummary { pull_number: pull.number, comment_id });
        }
        Ok(())
    }
}
