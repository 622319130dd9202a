//! Sets the commit status `assize/gate`.
//!
//! A status belongs to a commit, and several pull requests can have the same head. So a success is held back until
//! all of them have passed, and each status links to the pull request that it was set for.

use std::collections::BTreeMap;

use assize_core::text::{clip, one_line};

use crate::error::{Result, none_on_status};
use crate::forge::Forge;
use crate::pull::{Pull, STATUS_NAME, StatusState};
use crate::receipt::Receipt;

/// GitHub accepts 140 characters, and clipping adds an ellipsis.
const MAX_DESCRIPTION_BYTES: usize = 139;
/// The description starts with this if the status's own pull request passed, but another one holds the success back.
const HELD_PREFIX: &str = "Held by pull request";

/// Another open pull request that has the same head and has not passed.
struct Blocker {
    number: u64,
    /// The state that the shared status gets because of it.
    state: StatusState,
}

impl Forge {
    /// Whether a commit status would count for the pull request.
    /// In a GitLab pipeline, for example, the job itself gates.
    pub fn uses_status(&self, pull: &Pull) -> bool {
        self.adapter.uses_status(pull)
    }

    /// Sets the status on the head, with a link to the summary.
    /// Does nothing if a status [would not count](Self::uses_status).
    ///
    /// If another open pull request with the same head has not passed, a success is held back and that
    /// number is returned.
    pub fn set_status(&self, pull: &Pull, state: StatusState, description: &str) -> Result<Option<u64>> {
        if !self.uses_status(pull) {
            return Ok(None);
        }
        if state == StatusState::Success
            && let Some(blocker) = self.find_blocker(pull)?
        {
            let reason = format!("{HELD_PREFIX} {}, which has the same commit and has not passed", blocker.number);
            self.send_status(pull, blocker.state, &reason)?;
            // If two pull requests pass at the same moment, each finds the other pending at first. So look again.
            if self.find_blocker(pull)?.is_some() {
                return Ok(Some(blocker.number));
            }
        }
        self.send_status(pull, state, description)?;
        Ok(None)
    }

    fn send_status(&self, pull: &Pull, state: StatusState, description: &str) -> Result<()> {
        // GitHub refuses a description with four-byte characters, such as most emoji.
        let description = one_line(description).replace(|c: char| c.len_utf8() == 4, "?");
        self.adapter.set_status(pull, state, &clip(&description, MAX_DESCRIPTION_BYTES), &self.status_link(pull))
    }

    /// Finds a pull request that holds back a success. One that has failed is preferred to one that is pending.
    fn find_blocker(&self, pull: &Pull) -> Result<Option<Blocker>> {
        let mut statuses = self.adapter.statuses(&pull.head)?;
        statuses.retain(|status| status.name == STATUS_NAME);
        statuses.sort_by_key(|status| (status.created, status.id));
        let mut latest_by_pull = BTreeMap::new();
        for status in statuses {
            if let Some(number) = self.pull_number_in(&status.link) {
                latest_by_pull.insert(number, status);
            }
        }

        let mut pending = None;
        for (number, status) in latest_by_pull {
            let has_passed = status.state == StatusState::Success || status.description.starts_with(HELD_PREFIX);
            if number == pull.number || has_passed {
                continue;
            }
            let Some(other) = none_on_status(&[404], self.adapter.pull(number))? else { continue };
            if !other.is_open || other.head != pull.head {
                continue;
            }
            if status.state != StatusState::Pending {
                return Ok(Some(Blocker { number, state: StatusState::Failure }));
            }
            pending = Some(Blocker { number, state: StatusState::Pending });
        }
        Ok(pending)
    }

    /// Returns the address of the pull request's page, pointing at the summary if that has been published.
    fn status_link(&self, pull: &Pull) -> String {
        let spec = self.site.kind.0;
        let page = match &pull.page_url {
            // The forge's own address is preferred, because CI may reach the server under another name than people do.
            Some(url) if self.pull_number_in(url) == Some(pull.number) => url.clone(),
            _ => format!("{}/{}{}{}", self.site.server, self.site.repo, spec.pull_path, pull.number),
        };
        match self.published_summary.get() {
            Some(summary) if summary.pull_number == pull.number => {
                let query = summary.receipt.as_ref().map(Receipt::to_query).unwrap_or_default();
                format!("{page}{query}{}{}", spec.comment_anchor, summary.comment_id)
            }
            _ => page,
        }
    }

    /// Reads the pull request's number back from a link that [`Self::status_link`] made.
    pub(crate) fn pull_number_in(&self, link: &str) -> Option<u64> {
        let page = link.split(['?', '#']).next()?;
        let (_, number) = page.rsplit_once(self.site.kind.0.pull_path)?;
        number.parse().ok()
    }

    /// Reads the summary's id back from such a link.
    pub(crate) fn comment_id_in(&self, link: &str) -> Option<u64> {
        link.rsplit_once(self.site.kind.0.comment_anchor)?.1.parse().ok()
    }
}
