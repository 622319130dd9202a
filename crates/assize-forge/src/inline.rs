//! Updates the inline comments so that each standing finding has one open thread, and other threads are closed.

use std::collections::{HashMap, HashSet};

use assize_core::audit::Audit;
use assize_core::finding::{Side, Status};
use assize_core::memory::Memory;
use assize_core::{Finding, Origin};

use crate::adapter::NewThread;
use crate::body::{self, FindingMarker};
use crate::diff::FileDiff;
use crate::discussion::Thread;
use crate::error::{Result, none_on_status};
use crate::forge::Forge;
use crate::publication::Publication;
use crate::pull::Pull;

/// The maximum number of threads that one run starts. The record lists the most severe findings first.
const MAX_NEW_THREADS: usize = 25;

/// The result of [`update_threads`].
pub(crate) struct ThreadUpdate<'a> {
    /// The number of threads that were started or reopened.
    pub added: usize,
    /// The number of threads that were closed.
    pub resolved: usize,
    /// The findings that have no open thread, and so belong in the summary.
    pub without_thread: Vec<&'a Finding>,
}

/// Starts, updates and closes threads to match the findings. `threads` are the ones that Assize started earlier.
pub(crate) fn update_threads<'a>(
    forge: &'a Forge,
    pull: &'a Pull,
    publication: &'a Publication<'a>,
    files: &'a [FileDiff],
    threads: Vec<Thread<'a>>,
) -> Result<ThreadUpdate<'a>> {
    let findings = &publication.audit.findings;
    let mut updater = Updater {
        forge,
        pull,
        publication,
        files: index_by_path(files),
        current_fingerprints: findings.iter().map(|finding| finding.fingerprint.as_str()).collect(),
        unmatched: threads,
        queued: Vec::new(),
        has_thread: HashSet::new(),
        added: 0,
        resolved: 0,
    };
    let mut seen = HashSet::new();
    for (index, finding) in findings.iter().enumerate() {
        if !finding.fingerprint.is_empty() && seen.insert(&finding.fingerprint) {
            updater.handle(index, finding)?;
        }
    }
    updater.post_queued()?;
    updater.resolve_gone(&changed_paths(publication.audit, files))?;

    let without_thread = findings.iter().enumerate().filter(|(index, _)| !updater.has_thread.contains(index));
    let without_thread = without_thread.map(|(_, finding)| finding).collect();
    Ok(ThreadUpdate { added: updater.added, resolved: updater.resolved, without_thread })
}

struct Updater<'a> {
    forge: &'a Forge,
    pull: &'a Pull,
    publication: &'a Publication<'a>,
    files: HashMap<&'a String, &'a FileDiff>,
    /// The fingerprints of all the findings in the record.
    current_fingerprints: HashSet<&'a str>,
    /// The existing threads that no finding has been matched to yet.
    unmatched: Vec<Thread<'a>>,
    /// The threads to start, each with the index of its finding.
    queued: Vec<(usize, NewThread<'a>)>,
    /// The indexes of the findings that have an open thread.
    has_thread: HashSet<usize>,
    added: usize,
    resolved: usize,
}

impl<'a> Updater<'a> {
    fn handle(&mut self, index: usize, finding: &Finding) -> Result<()> {
        if matches!(finding.status, Status::Waived | Status::Excepted | Status::Refuted) {
            if let Some(thread) = self.take_own_thread(finding) {
                self.dismiss(finding, &thread)?;
            }
            return Ok(());
        }
        if finding.status != Status::Standing || finding.origin == Origin::Council || finding.is_remark() {
            return Ok(());
        }
        match self.take_own_thread(finding).or_else(|| self.take_thread_on_same_lines(finding)) {
            Some(thread) => {
                self.keep_open(finding, &thread)?;
                self.has_thread.insert(index);
            }
            None => self.queue_new_thread(index, finding),
        }
        Ok(())
    }

    fn take_own_thread(&mut self, finding: &Finding) -> Option<Thread<'a>> {
        let index = self.unmatched.iter().position(|thread| thread.marker.fingerprint == finding.fingerprint)?;
        Some(self.unmatched.remove(index))
    }

    /// A model describes the same defect differently from run to run, which changes the fingerprint. So a model's
    /// finding takes over an open thread on its lines, if that thread's own finding is no longer in the record.
    fn take_thread_on_same_lines(&mut self, finding: &Finding) -> Option<Thread<'a>> {
        if !finding.is_from_model() || finding.side != Side::New {
            return None;
        }
        let index = self.unmatched.iter().position(|Thread { comment, marker }| {
            let is_orphaned = !self.current_fingerprints.contains(marker.fingerprint);
            let overlaps = comment.path == finding.file
                && comment.lines.is_some_and(|(first, last)| first <= finding.end_line && finding.line <= last);
            marker.is_open && marker.from_model && is_orphaned && overlaps
        })?;
        Some(self.unmatched.remove(index))
    }

    /// Renders the open comment for a finding, given the lines that the comment is on.
    fn open_body(&self, finding: &Finding, lines: Option<(u32, u32)>) -> String {
        // A suggestion cannot be applied to removed lines.
        let lines = if finding.side == Side::New { lines } else { None };
        body::open_finding(self.forge.comment_rules(), finding, &(self.publication.inline)(finding), lines)
    }

    /// Closes the thread of a finding that no longer counts, with a text that says why.
    fn dismiss(&mut self, finding: &Finding, thread: &Thread<'_>) -> Result<()> {
        if thread.marker.is_open {
            let text = (self.publication.inline)(finding);
            self.close(thread, &body::dismissed_finding(self.forge.comment_rules(), finding, &text))?;
        }
        Ok(())
    }

    fn close(&mut self, thread: &Thread<'_>, body: &str) -> Result<()> {
        // The marker in the body changes last, so that the next run finishes the job if this run is interrupted.
        self.forge.adapter.set_resolved(self.pull, thread.comment, true)?;
        self.forge.adapter.edit_inline_comment(self.pull, thread.comment, body)?;
        self.resolved += 1;
        Ok(())
    }

    /// Reopens a standing finding's thread if it is closed, and updates its text if that is outdated.
    fn keep_open(&mut self, finding: &Finding, Thread { comment, marker }: &Thread<'_>) -> Result<()> {
        let body = self.open_body(finding, comment.lines);
        if !marker.is_open {
            self.forge.adapter.set_resolved(self.pull, comment, false)?;
            self.added += 1;
        }
        // A thread that was taken over has to show the new fingerprint, because a waiver must name that one.
        let is_outdated =
            *marker != FindingMarker::new(finding, true) || body::footer(&comment.body) != body::footer(&body);
        if !marker.is_open || is_outdated {
            self.forge.adapter.edit_inline_comment(self.pull, comment, &body)?;
        }
        Ok(())
    }

    fn queue_new_thread(&mut self, index: usize, finding: &Finding) {
        if self.queued.len() < MAX_NEW_THREADS
            && let Some(file) = self.files.get(&finding.file)
            && let Some(position) = file.position_of(finding)
        {
            let body = self.open_body(finding, Some((position.first, position.last)));
            self.queued.push((index, NewThread { position, body }));
        }
    }

    fn post_queued(&mut self) -> Result<()> {
        let queued = std::mem::take(&mut self.queued);
        if queued.len() > 1 && self.forge.adapter.can_batch_threads() && self.try_post(&queued)? {
            return Ok(());
        }
        // The forge refuses a whole batch if it refuses one comment in it, so the fallback is to post them one by one.
        for single in queued.chunks(1) {
            self.try_post(single)?;
        }
        Ok(())
    }

    /// Posts a batch of threads, and returns whether the forge accepted it.
    fn try_post(&mut self, batch: &[(usize, NewThread<'_>)]) -> Result<bool> {
        let threads: Vec<_> = batch.iter().map(|(_, thread)| thread).collect();
        if none_on_status(&[400, 422], self.forge.adapter.add_threads(self.pull, &threads))?.is_none() {
            return Ok(false);
        }
        self.added += batch.len();
        self.has_thread.extend(batch.iter().map(|(index, _)| *index));
        Ok(true)
    }

    /// Closes the remaining open threads whose findings are gone.
    fn resolve_gone(&mut self, changed_paths: &HashSet<&String>) -> Result<()> {
        for thread in std::mem::take(&mut self.unmatched) {
            if thread.marker.is_open && is_gone(self.publication.audit, changed_paths, &thread) {
                let rules = self.forge.comment_rules();
                let body =
                    body::resolved_finding(rules, &thread.marker, &thread.comment.body, self.publication.resolved);
                self.close(&thread, &body)?;
            }
        }
        Ok(())
    }
}

/// Indexes the files by their old and new paths. If one path is both, it stands for the file that has it now.
fn index_by_path(files: &[FileDiff]) -> HashMap<&String, &FileDiff> {
    let by_old_path = files.iter().map(|file| (&file.old_path, file));
    let by_new_path = files.iter().map(|file| (&file.path, file));
    by_old_path.chain(by_new_path).collect()
}

/// Returns every path that the review or the forge lists as part of the change.
fn changed_paths<'a>(audit: &'a Audit, files: &'a [FileDiff]) -> HashSet<&'a String> {
    audit.coverage.paths().chain(files.iter().map(|file| &file.path)).collect()
}

/// Whether the review shows that a thread's finding is gone. A review that did not look at the file shows nothing.
fn is_gone(audit: &Audit, changed_paths: &HashSet<&String>, Thread { comment, marker }: &Thread<'_>) -> bool {
    let is_same = |finding: &Finding| finding.fingerprint == marker.fingerprint && finding.status != Status::Refuted;
    if audit.findings.iter().any(is_same) {
        return false;
    }
    if marker.from_model
        && let Some(memory) = &audit.memory
    {
        // While findings are lost, their threads are all that a maintainer can go by.
        if memory.lost.contains(marker.fingerprint) || memory.lost.contains(Memory::UNKNOWN) {
            return false;
        }
        // The review has weighed the evidence on a finding that blocked.
        if marker.blocks {
            return !memory.open_findings(audit.gate.fail_on).any(|open| open.fingerprint == marker.fingerprint);
        }
    }
    if !changed_paths.contains(&comment.path) {
        return true;
    }
    let is_conclusive = audit.gate.reasons.is_empty() && audit.problems.is_empty();
    if !is_conclusive {
        return false;
    }
    if marker.from_model { was_covered_by_model(audit, &comment.path) } else { was_scanned(audit, &comment.path) }
}

fn was_covered_by_model(audit: &Audit, path: &String) -> bool {
    if audit.deliberation.outcome == "skipped" {
        return false;
    }
    audit.coverage.read_by_model().any(|read| read == path)
}

fn was_scanned(audit: &Audit, path: &String) -> bool {
    if audit.coverage.reviewed.contains(path) {
        return true;
    }
    // Scanners also read the files that are not shown to a model, unless a scanner excluded them itself.
    let is_ignored = audit.coverage.ignored.iter().any(|skipped| skipped.path == *path);
    let is_excluded = audit.scans.iter().flat_map(|scan| &scan.excluded).any(|skipped| skipped.path == *path);
    is_ignored && !is_excluded
}
