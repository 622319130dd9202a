//! Gets the memory of a pull request's earlier reviews, and finds out whether any of it is lost.
//!
//! The memory is the state in Assize's own summary. Without one it comes from another account's summary, or from an earlier
//! pull request of the same work. It is then compared with the [`Receipt`] and the open threads: a finding that
//! they know and the memory lacks goes in [`Memory::lost`], which makes the review inconclusive.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::memory::{EarlierReview, Memory};
use jiff::Timestamp;

use crate::body::Summary;
use crate::discussion::Discussion;
use crate::error::{Result, none_on_status};
use crate::forge::is_commit_id;
use crate::pull::STATUS_NAME;
use crate::receipt::Receipt;
use crate::state::StateProblem;

/// The most commits whose statuses are read.
const MAX_COMMITS: usize = 20;
const MAX_EARLIER_PULLS: usize = 3;
/// Anyone can write a comment that looks like a summary, so only this many of the latest are examined.
const MAX_OTHER_SUMMARIES: usize = 5;
/// A forge answers so if the token may not read something, or if it has nothing of the kind.
const NOT_AVAILABLE: [u16; 2] = [403, 404];

#[derive(Default)]
struct Recalled {
    memory: Option<Memory>,
    is_trusted: bool,
    problem: Option<StateProblem>,
}

/// What the statuses of a pull request's commits say.
#[derive(Default)]
struct StatusHistory {
    latest: Option<ReceiptInStatus>,
    /// The other pull requests in which these commits were reviewed, each with the time of its last status.
    other_pulls: BTreeMap<u64, Option<Timestamp>>,
}

struct ReceiptInStatus {
    receipt: Receipt,
    created: Option<Timestamp>,
    /// The id of the summary that the status links to.
    summary_id: Option<u64>,
}

impl Discussion<'_> {
    /// Returns the memory of the earlier reviews and the unanswered replies, and what was wrong with the stored state.
    pub fn earlier_review(&self) -> Result<(EarlierReview, Option<StateProblem>)> {
        let statuses = self.status_history()?;
        let mut recalled = self.recall(statuses.latest.as_ref())?;
        if let Some(mut memory) = self.memory_of_earlier_pull(&statuses, recalled.memory.is_some())? {
            memory.lost.extend(recalled.memory.iter().flat_map(|own| own.lost.clone()));
            recalled.add(memory, StateProblem::EarlierPull);
        }
        let Recalled { memory, is_trusted, problem } = recalled;
        Ok((EarlierReview { memory, is_trusted, replies: self.unanswered_replies()? }, problem))
    }

    /// Returns the memory in Assize's own summary, as it is.
    pub fn stored_memory(&self) -> Result<Option<Memory>> {
        Ok(self.own_state()?.memory)
    }

    fn own_state(&self) -> Result<Recalled> {
        let Some(state) = self.summary()?.and_then(|summary| summary.state) else { return Ok(Recalled::default()) };
        Ok(match self.forge.signer.decode(self.pull, state) {
            Ok((memory, true)) => Recalled { memory: Some(memory), is_trusted: true, problem: None },
            Ok((memory, false)) => {
                Recalled { memory: Some(memory), is_trusted: false, problem: Some(StateProblem::Unsigned) }
            }
            Err(problem) => Recalled { problem: Some(problem), ..Recalled::default() },
        })
    }

    /// Collects all that this pull request itself has kept.
    fn recall(&self, latest: Option<&ReceiptInStatus>) -> Result<Recalled> {
        let mut recalled = self.own_state()?;
        let mut is_unreadable = recalled.memory.is_none() && recalled.problem.is_some();
        let has_own_memory = recalled.memory.is_some();
        let mut threads = self.own_threads()?;
        if let Some(summary) = self.summary_of_other_account(latest, has_own_memory)? {
            match summary.state.map(|state| self.forge.signer.decode(self.pull, state)) {
                Some(Ok((memory, _))) => recalled.add(memory, StateProblem::OtherAccount),
                Some(Err(_)) => is_unreadable = true,
                None => {}
            }
            // Nobody closes another account's threads, so they say nothing once there is a memory of our own.
            if !has_own_memory {
                threads.extend(self.threads_of(&summary.comment.author));
            }
        }

        let mut open = BTreeSet::new();
        // The threads of releases up to 0.1.2 do not say whether their findings block.
        let knows_nothing = recalled.memory.is_none() && latest.is_none();
        for marker in threads.iter().map(|thread| &thread.marker) {
            if marker.is_open && marker.from_model && (marker.blocks || knows_nothing) {
                open.insert(marker.fingerprint.to_owned());
            }
        }
        if let Some(latest) = latest {
            open.extend(recalled.compare_with(&latest.receipt));
        } else if is_unreadable {
            open.insert(Memory::UNKNOWN.to_owned());
        }
        recalled.account_for(open);
        Ok(recalled)
    }

    /// Finds the summary that Assize wrote under another login, if that is the latest or Assize has none of its own.
    fn summary_of_other_account(
        &self,
        latest: Option<&ReceiptInStatus>,
        has_own_memory: bool,
    ) -> Result<Option<Summary<'_>>> {
        let own_login = self.own_login()?;
        let others = self.conversation.iter().rev().filter(|comment| Some(comment.author.as_str()) != own_login);
        let summaries: Vec<Summary<'_>> = others.filter_map(Summary::parse).collect();
        let linked_id = latest.and_then(|latest| latest.summary_id);
        for (index, summary) in summaries.into_iter().enumerate() {
            if Some(summary.comment.id) == linked_id {
                return Ok(Some(summary));
            }
            let may_ask = latest.is_none() && !has_own_memory && own_login.is_some() && index < MAX_OTHER_SUMMARIES;
            if may_ask
                && (summary.comment.is_by_bot || self.forge.adapter.author_can_write(summary.comment)? == Some(true))
            {
                return Ok(Some(summary));
            }
        }
        Ok(None)
    }

    fn status_history(&self) -> Result<StatusHistory> {
        let Self { forge, pull, .. } = self;
        let mut commits = vec![pull.head.clone()];
        commits.extend(none_on_status(&NOT_AVAILABLE, forge.adapter.earlier_heads(pull))?.unwrap_or_default());
        let mut seen = BTreeSet::new();
        commits.retain(|commit| is_commit_id(commit) && seen.insert(commit.clone()));

        let mut history = StatusHistory::default();
        for commit in commits.iter().take(MAX_COMMITS) {
            let mut has_receipt = false;
            for status in none_on_status(&NOT_AVAILABLE, forge.adapter.statuses(commit))?.unwrap_or_default() {
                if status.name != STATUS_NAME {
                    continue;
                }
                let Some(number) = forge.pull_number_in(&status.link) else { continue };
                if number != pull.number {
                    let last = history.other_pulls.entry(number).or_default();
                    *last = status.created.max(*last);
                } else if let Some(receipt) = Receipt::in_link(&status.link) {
                    has_receipt = true;
                    history.note(ReceiptInStatus {
                        receipt,
                        created: status.created,
                        summary_id: forge.comment_id_in(&status.link),
                    });
                }
            }
            // A receipt on the head is not enough to stop: a force push may have brought an old head back.
            if has_receipt && *commit != pull.head {
                break;
            }
        }
        Ok(history)
    }

    /// Returns what is still open in the latest unmerged pull request with the same branch, or with the same commits.
    ///
    /// With a memory of its own, a pull request lacks only what another of its branch found while it was closed.
    fn memory_of_earlier_pull(&self, statuses: &StatusHistory, has_memory: bool) -> Result<Option<Memory>> {
        let Self { forge, pull, .. } = self;
        let reviewed_since = statuses.reviewed_since_latest();
        if has_memory && reviewed_since.is_empty() {
            return Ok(None);
        }
        let closed = none_on_status(&NOT_AVAILABLE, forge.adapter.closed_pulls(pull))?.unwrap_or_default();
        // After a merge, the branch starts on new work.
        let of_branch: BTreeSet<u64> =
            closed.iter().take_while(|closed| !closed.is_merged).map(|closed| closed.number).collect();
        let mut numbers = of_branch.clone();
        if has_memory {
            numbers.retain(|number| reviewed_since.contains(number));
        } else {
            numbers.extend(statuses.other_pulls.keys());
        }
        numbers.remove(&pull.number);

        for number in numbers.iter().rev().take(MAX_EARLIER_PULLS) {
            let Some(earlier) = none_on_status(&[404], forge.adapter.pull(*number))? else { continue };
            // Against another base, the same commits are another change.
            if earlier.is_merged || !of_branch.contains(number) && earlier.base_ref != pull.base_ref {
                continue;
            }
            let discussion = forge.discussion(&earlier)?;
            if let Some(mut memory) = discussion.recall(discussion.status_history()?.latest.as_ref())?.memory {
                memory.retain_findings(|remembered| remembered.finding.is_from_model() && !remembered.is_fixed);
                let has_anything_open = !memory.findings.is_empty() || !memory.lost.is_empty();
                return Ok(has_anything_open.then(|| Memory { scanned: Vec::new(), ..memory }));
            }
        }
        Ok(None)
    }
}

impl StatusHistory {
    /// The other pull requests that were reviewed after this one's latest review.
    fn reviewed_since_latest(&self) -> BTreeSet<u64> {
        let Some(latest) = &self.latest else { return BTreeSet::new() };
        self.other_pulls.iter().filter(|(_, last)| **last >= latest.created).map(|(number, _)| *number).collect()
    }

    fn note(&mut self, new: ReceiptInStatus) {
        let order = |found: &ReceiptInStatus| (found.created, found.receipt.reviews);
        if self.latest.as_ref().is_none_or(|latest| order(latest) < order(&new)) {
            self.latest = Some(new);
        }
    }
}

impl Recalled {
    /// Takes over the memory of another account or pull request, and keeps those of our own findings that it lacks.
    fn add(&mut self, mut other: Memory, source: StateProblem) {
        if let Some(own) = self.memory.take() {
            let known: BTreeSet<String> =
                other.findings.iter().map(|known| known.finding.fingerprint.clone()).collect();
            other.findings.extend(own.findings.into_iter().filter(|own| !known.contains(&own.finding.fingerprint)));
            other.spent.reviews = other.spent.reviews.max(own.spent.reviews);
        }
        *self = Self { memory: Some(other), is_trusted: false, problem: Some(source) };
    }

    /// Returns the findings that the memory has to hold, going by the latest receipt.
    fn compare_with(&mut self, receipt: &Receipt) -> Vec<String> {
        let reviews = self.memory.as_ref().map(|memory| memory.spent.reviews);
        // A review stores its state first, and may have been stopped before it set the status.
        if self.is_trusted && reviews > Some(receipt.reviews) {
            return Vec::new();
        }
        let mut open = receipt.open.clone();
        if reviews < Some(receipt.reviews) {
            self.is_trusted = false;
            // The count must never go back, or a state from before the loss would pass for a newer one.
            self.memory.get_or_insert_default().spent.reviews = receipt.reviews;
            self.problem = self.problem.or(Some(StateProblem::Outdated));
            if receipt.has_more {
                open.push(Memory::UNKNOWN.to_owned());
            }
        }
        open
    }

    /// Enters each of the `open` findings that the memory lacks as lost.
    fn account_for(&mut self, open: BTreeSet<String>) {
        for fingerprint in open {
            let memory = self.memory.get_or_insert_default();
            let Some(known) = memory.findings.iter_mut().find(|known| known.finding.fingerprint == fingerprint) else {
                memory.lost.insert(fingerprint);
                continue;
            };
            if !self.is_trusted {
                known.is_fixed = false;
            }
        }
    }
}
