//! Gets the memory out of a saved record.

use std::io::ErrorKind;
use std::path::Path;

use assize_change::anchor;
use assize_core::audit::Audit;
use assize_core::finding::{Location, Status};
use assize_core::memory::{EarlierReview, Memory, RememberedFinding};
use assize_core::overrule::is_fingerprint;
use assize_core::{Finding, Reason, Record};
use assize_host::Refusal;
use assize_host::files::read_record;

/// Reads the audit at `path` for `--since`. If no file is there, the review is the first of its change.
///
/// The second value says what is damaged, if the record or its memory cannot be used.
pub fn since_record(path: &Path) -> Result<(EarlierReview, Option<String>), Refusal> {
    let audit = match read_record(path) {
        Ok(Record::Audit(audit)) => audit,
        Ok(_) => {
            return Err(Refusal::Usage(format!("--since needs the audit of a review, and {} is none", path.display())));
        }
        Err(Refusal::Unreadable { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
            return Ok((trusted(None), None));
        }
        Err(Refusal::Usage(damage)) => return Ok((trusted(Some(Memory::all_lost())), Some(damage))),
        Err(other) => return Err(other),
    };
    match &audit.memory {
        Some(memory) if matches_findings(memory, &audit) => Ok((trusted(Some(with_unplaced(memory, &audit))), None)),
        Some(_) => {
            let damage = format!("the memory in {} does not match its findings", path.display());
            Ok((trusted(rebuild_memory(&audit)), Some(damage)))
        }
        None => Ok((trusted(rebuild_memory(&audit)), None)),
    }
}

/// Continues from a review that this program has just done.
pub fn since_audit(audit: &Audit) -> EarlierReview {
    trusted(audit.memory.clone())
}

fn trusted(memory: Option<Memory>) -> EarlierReview {
    EarlierReview { memory, is_trusted: true, replies: Vec::new() }
}

/// Whether `memory` is well formed, and holds each of the model's findings that blocked in `audit`.
fn matches_findings(memory: &Memory, audit: &Audit) -> bool {
    let is_remembered =
        |finding: &Finding| memory.findings.iter().any(|kept| kept.finding.fingerprint == finding.fingerprint);
    memory.findings.iter().all(|kept| is_fingerprint(&kept.finding.fingerprint))
        && audit.findings.iter().filter(|finding| finding.blocking && finding.is_from_model()).all(is_remembered)
}

/// Adds the findings with no place that held `audit` up. Releases up to 0.1.2 left those out of the memory.
fn with_unplaced(memory: &Memory, audit: &Audit) -> Memory {
    let mut memory = memory.clone();
    let is_waived = audit.gate.waivers.iter().any(|waiver| waiver.target == Reason::UnanchoredFinding.as_str());
    if audit.gate.exit_code == 0 || is_waived {
        return memory;
    }
    for new in anchored_by_excerpts(&audit.findings) {
        let is_known = memory.findings.iter().any(|known| known.finding.fingerprint == new.finding.fingerprint);
        let is_objection = !new.unplaced_in.is_empty() && new.finding.severity >= audit.gate.fail_on;
        if is_objection && !is_known && new.finding.rule != Finding::DROPPED_OBJECTION {
            memory.findings.push(new);
        }
    }
    memory
}

/// Makes a memory from the rest of the record. A review with no model leaves none, and neither did early releases.
fn rebuild_memory(audit: &Audit) -> Option<Memory> {
    let lost = audit.memory.as_ref().map(|memory| memory.lost.clone()).unwrap_or_default();
    // A review that was cut short names no change.
    if audit.change.files == 0 && lost.is_empty() {
        return None;
    }
    let mut memory = Memory {
        base: audit.change.base.clone(),
        head: audit.change.head.clone(),
        paths: audit.coverage.paths().map(|path| (path.clone(), None)).collect(),
        findings: anchored_by_excerpts(&audit.findings),
        waivers: audit.gate.waivers.iter().filter(|waiver| waiver.is_of_a_finding()).cloned().collect(),
        lost,
        ..Memory::default()
    };
    memory.spent.add(&audit.usage);
    Some(memory)
}

/// The model's findings that were not refuted, each with its excerpt as the code to look for next time.
fn anchored_by_excerpts(findings: &[Finding]) -> Vec<RememberedFinding> {
    let mut remembered = Vec::new();
    for finding in findings.iter().filter(|finding| finding.is_from_model() && finding.status != Status::Refuted) {
        let anchor =
            finding.excerpt.as_ref().and_then(|excerpt| anchor::of_text(&Location::of(finding), &excerpt.text));
        let mut new = RememberedFinding::new(finding.clone(), Vec::from_iter(anchor));
        if finding.status == Status::Unverified {
            new.unplaced_in = vec![finding.file.clone()];
        } else {
            new.has_stood = true;
        }
        remembered.push(new);
    }
    remembered
}

/// The memory that a review leaves when it is cut short: the `earlier` one, and the `findings` made until then.
pub(crate) fn after_unfinished_review(earlier: Option<Memory>, findings: &[Finding]) -> Option<Memory> {
    let mut memory = earlier;
    for new in anchored_by_excerpts(findings) {
        let remembered = &mut memory.get_or_insert_default().findings;
        let is_same = |old: &RememberedFinding| old.finding.fingerprint == new.finding.fingerprint;
        // A finding that counted as fixed has come back.
        remembered.retain(|old| !(is_same(old) && old.is_fixed));
        if !remembered.iter().any(is_same) {
            remembered.push(new);
        }
    }
    memory
}
