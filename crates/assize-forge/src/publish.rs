//! Publishes a review: updates the inline comments and the summary, and answers replies.

use assize_core::Finding;
use assize_core::audit::Audit;
use assize_core::memory::Memory;

use crate::body::{self, Summary};
use crate::diff::FileDiff;
use crate::error::{ForgeError, Result};
use crate::forge::{Forge, PublishedSummary};
use crate::inline;
use crate::publication::{Publication, Published};
use crate::pull::Pull;
use crate::receipt::Receipt;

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

        let fail_on = publication.audit.gate.fail_on;
        let mut memory = publication.memory.cloned();
        let state = memory.as_mut().map(|memory| self.signer.encode(pull, memory, fail_on));
        let mut summary = discussion.summary()?;

        // A thread of a blocking finding that the state lacks means a loss. So the state must be there before the thread.
        let with_state;
        if state.is_some() && has_new_blocking_finding(publication.audit, discussion.stored_memory()?) {
            let findings = Vec::from_iter(&publication.audit.findings);
            self.write_summary(pull, summary, state.as_deref(), &(publication.summary)(&findings))?;
            with_state = self.adapter.comments(pull)?;
            summary = Summary::find(&with_state, self.own_login()?);
        }

        let update = inline::update_threads(self, pull, publication, &files, discussion.own_threads()?)?;
        let text = (publication.summary)(&update.without_thread);
        if let Some(comment_id) = self.write_summary(pull, summary, state.as_deref(), &text)? {
            let receipt = memory.map(|memory| Receipt::new(&memory, fail_on));
            self.published_summary.get_or_init(|| PublishedSummary { pull_number: pull.number, comment_id, receipt });
        }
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

    /// Creates the summary comment, or edits the `old` one if it has changed. Returns its id, if the forge gives one.
    ///
    /// Without a new `state`, the old state stays.
    fn write_summary(
        &self,
        pull: &Pull,
        old: Option<Summary<'_>>,
        state: Option<&str>,
        text: &str,
    ) -> Result<Option<u64>> {
        let rules = self.comment_rules();
        let Some(old) = old else {
            return self.adapter.add_comment(pull, &body::summary(rules, pull, None, state, text));
        };
        let is_same_change = old.is_about(pull);
        let since = if is_same_change { old.since } else { None };
        let body = body::summary(rules, pull, since, state.or(old.state), text);
        if !is_same_change || body::without_marker(&old.comment.body) != body::without_marker(&body) {
            self.adapter.edit_comment(pull, old.comment, &body)?;
        }
        Ok(Some(old.comment.id))
    }
}

/// Whether a model's finding blocks that the `stored` memory does not hold.
fn has_new_blocking_finding(audit: &Audit, stored: Option<Memory>) -> bool {
    let stored = stored.unwrap_or_default();
    let is_stored =
        |finding: &Finding| stored.findings.iter().any(|known| known.finding.fingerprint == finding.fingerprint);
    audit.findings.iter().any(|finding| finding.blocking && finding.is_from_model() && !is_stored(finding))
}
