//! The memory in a saved record, and whether it is about this change.

use std::path::Path;

use assize_change::{anchor, shown_path};
use assize_core::audit::Audit;
use assize_core::finding::{Location, Status};
use assize_core::memory::{EarlierReview, Memory, RememberedFinding};
use assize_core::overrule::is_fingerprint;
use assize_core::{Finding, Reason, Record};
use assize_git::ObjectId;
use assize_host::Refusal;
use assize_host::files::read_record;

use super::readings::view_of;
use crate::input::Input;

/// What a review goes on from, given the path of an earlier audit. With no file there, it is the first.
///
/// A record that is damaged or too large is set aside, and the text beside the result says why.
pub fn since_record(path: &Path) -> Result<(EarlierReview, Option<String>), Refusal> {
    let mut since = EarlierReview { is_trusted: true, ..EarlierReview::default() };
    match read_record(path) {
        Ok(Record::Audit(audit)) => {
            let is_damaged = audit.memory.as_ref().is_some_and(|memory| !is_whole(memory, &audit));
            since.memory = audit.memory.clone().filter(|_| !is_damaged).or_else(|| of_audit(&audit));
            Ok((since, is_damaged.then(|| format!("the memory in {} does not match its findings", path.display()))))
        }
        Ok(_) => Err(Refusal::Usage(format!("--since needs the audit of a review, and {} is none", path.display()))),
        Err(Refusal::Unreadable { cause, .. }) if cause.kind() == std::io::ErrorKind::NotFound => Ok((since, None)),
        Err(Refusal::Usage(cause)) => Ok((since, Some(cause))),
        Err(other) => Err(other),
    }
}

/// What a review goes on from, given one that this program has just done.
pub fn since_audit(audit: &Audit) -> EarlierReview {
    let mut since = EarlierReview { is_trusted: true, ..EarlierReview::default() };
    since.memory.clone_from(&audit.memory);
    since
}

fn is_whole(memory: &Memory, audit: &Audit) -> bool {
    let is_kept =
        |finding: &Finding| memory.findings.iter().any(|kept| kept.finding.fingerprint == finding.fingerprint);
    memory.findings.iter().all(|kept| is_fingerprint(&kept.finding.fingerprint))
        && audit.findings.iter().filter(|finding| finding.blocking && finding.is_from_model()).all(is_kept)
}

/// A review with no model leaves no memory, nor did earlier releases. Their findings are followed by their excerpts.
fn of_audit(audit: &Audit) -> Option<Memory> {
    let (change, coverage) = (&audit.change, &audit.coverage);
    let skipped = coverage.ignored.iter().chain(&coverage.unreviewed).map(|skipped| &skipped.path);
    let mut memory = Memory::default();
    memory.base.clone_from(&change.base);
    memory.head.clone_from(&change.head);
    memory.paths = coverage.reviewed.iter().chain(skipped).map(|path| (path.clone(), None)).collect();
    memory.findings = by_their_excerpts(audit).collect();
    memory.waivers =
        audit.gate.waivers.iter().filter(|waiver| waiver.target.parse::<Reason>().is_err()).cloned().collect();
    memory.spent.add(&audit.usage);
    // One that was cut short names no change.
    (change.files > 0).then_some(memory)
}

/// The model's findings that stood in `audit`.
fn by_their_excerpts(audit: &Audit) -> impl Iterator<Item = RememberedFinding> {
    let counts =
        |finding: &&Finding| finding.is_from_model() && !matches!(finding.status, Status::Refuted | Status::Unverified);
    audit.findings.iter().filter(counts).filter_map(|finding| {
        let anchor = anchor::of_text(&Location::of(finding), &finding.excerpt.as_ref()?.text)?;
        let mut remembered = RememberedFinding::new(finding.clone(), vec![anchor]);
        remembered.has_stood = true;
        Some(remembered)
    })
}

/// What a review that was cut short hands on: the `earlier` memory, and the findings that it had added by then.
pub(crate) fn remember_unfinished(earlier: Option<Memory>, audit: &Audit) -> Option<Memory> {
    let mut memory = earlier;
    for new in by_their_excerpts(audit) {
        let findings = &mut memory.get_or_insert_default().findings;
        let is_same = |old: &RememberedFinding| old.finding.fingerprint == new.finding.fingerprint;
        findings.retain(|old| !is_same(old) || !old.is_fixed);
        if !findings.iter().any(is_same) {
            findings.push(new);
        }
    }
    memory
}

/// Refuses a memory unless this change continues its commits, or is its work amended or rebased.
pub(crate) fn ensure_related(input: &Input, memory: &Memory) -> Result<(), Refusal> {
    let (workspace, repository) = (&input.workspace, &input.workspace.snapshot.repository);
    let commit =
        |id: &Option<String>| ObjectId::from_hex(id.as_ref()?).filter(|id| repository.committed_at(*id).is_ok());
    let is_before = |later: Option<ObjectId>| {
        commit(&memory.head)
            .zip(later)
            .is_some_and(|(head, later)| repository.is_in_history(head, &later.to_string()).unwrap_or(false))
    };
    let is_other_branch = memory.branch.as_ref().zip(input.branch.as_ref()).is_some_and(|(then, now)| then != now);
    let is_known = |path: &str| memory.paths.contains_key(&shown_path(path));
    let renames_a_file = || {
        let amend =
            commit(&memory.head).zip(input.change.head).and_then(|(then, now)| repository.between(then, now).ok());
        let files = amend.into_iter().flat_map(|amend| amend.files);
        let mut renamed = files.filter(|file| file.renamed_from.as_deref().is_some_and(is_known));
        renamed.any(|renamed| workspace.files.iter().any(|file| file.path() == renamed.path))
    };
    let shares_work = || {
        workspace.files.iter().any(|file| is_known(file.path()))
            || memory
                .findings
                .iter()
                .flat_map(|finding| &finding.places)
                .any(|anchor| workspace.follow(anchor).is_some())
            || renames_a_file()
    };
    let shares_a_diff = || {
        workspace.files_to_review().any(|file| {
            let read = memory.paths.get(&shown_path(file.path())).and_then(Option::as_deref);
            read.is_some_and(|read| view_of(read) == input.context.footprint(file).view)
        })
    };
    let is_related = if memory.paths.is_empty() || workspace.files.is_empty() {
        true
    } else if is_before(input.change.head) {
        // A branch that starts where an earlier one was merged is new work.
        !is_other_branch || !is_before(input.change.base)
    } else {
        let is_same_history = memory.base.is_none() || commit(&memory.base).is_some() || repository.is_shallow();
        is_same_history && !is_other_branch && shares_work() || shares_a_diff()
    };
    if is_related {
        return Ok(());
    }
    let head: String = memory.head.as_deref().unwrap_or("no commit").chars().take(12).collect();
    let branch = memory.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
    Err(Refusal::Usage(format!(
        "--since names a review of another change ({head}{branch}); give this change's own record, or a new path to start afresh"
    )))
}
