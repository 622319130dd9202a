//! Compares an audit with a second run of its scanners.
//!
//! A pass holds only if every scanner that was due runs to its end again, and nothing that they find blocks today.

use std::collections::{BTreeMap, BTreeSet};

use assize_change::{FileChange, Treatment, redacted_path};
use assize_config::BUILT_IN;
use assize_core::finding::Status;
use assize_core::gate::Outcome;
use assize_core::{Finding, Severity, say};
use assize_host::Refusal;
use assize_review::Loaded;
use assize_secrets::has_mark;

use super::consent::Consent;
use super::reloaded::ReloadedReview;
use super::rerun::Rerun;
use super::result::{Verification, label};

pub(super) fn check(
    review: &ReloadedReview<'_>,
    consent: &Consent<'_>,
    result: &mut Verification,
) -> Result<(), Refusal> {
    if result.is_refuted() {
        return Ok(());
    }
    // A record that stops the change gains nothing by hiding a finding, so its outside scanners are not run.
    if review.audit.gate.exit_code != 0 {
        compare(&Rerun::built_in(&review.loaded), review, result);
        for name in review.recorded.scans.keys().filter(|name| *name != BUILT_IN) {
            result.unrepeated.push(say!(result.language, "unrepeated-scanner", name = name.as_str()));
        }
        return Ok(());
    }
    for rerun in due_scans(&review.loaded, review, consent)? {
        compare(&rerun, review, result);
        if !result.is_refuted()
            && let Some(obstacle) = rerun.obstacle(&review.loaded)
        {
            result.add_doubt(obstacle);
        }
    }
    Ok(())
}

/// Runs the scanners that `loaded` makes due, and the optional ones that ran in the review.
pub(super) fn due_scans(
    loaded: &Loaded,
    review: &ReloadedReview<'_>,
    consent: &Consent<'_>,
) -> Result<Vec<Rerun>, Refusal> {
    let locale = loaded.settings.locale();
    let mut built_in = Rerun::built_in(loaded);
    if review.lacks_series {
        built_in.failure = Rerun::not_run(BUILT_IN, "series-gone", locale).failure;
    } else if review.is_rebuilt && !loaded.change.workspace.files.iter().all(is_whole_in_record) {
        built_in.failure = Rerun::not_run(BUILT_IN, "work-gone", locale).failure;
    }

    let mut reruns = vec![built_in];
    let due = loaded.settings.due_scanners(review.recorded.model.is_some());
    for scanner in &loaded.settings.setup.scanners {
        if !due.contains(&scanner.name.as_str()) && !review.recorded.scans.contains_key(&scanner.name) {
            continue;
        }
        if review.is_rebuilt {
            reruns.push(Rerun::not_run(&scanner.name, "work-gone", locale));
        } else {
            reruns.push(Rerun::outside(scanner, loaded, consent)?);
        }
    }
    Ok(reruns)
}

/// Whether a file that was rebuilt from the record still has all that the built-in scan has to read.
fn is_whole_in_record(file: &FileChange) -> bool {
    match file.treatment {
        Treatment::Review => !file.added.iter().cloned().flatten().any(|line| has_mark(file.new.raw.line(line))),
        treatment => !treatment.is_scanned() || file.git.new.is_none(),
    }
}

/// Reports the findings that the record lacks. They show it to be wrong only if its scan had to find them too.
fn compare(rerun: &Rerun, review: &ReloadedReview<'_>, result: &mut Verification) {
    let missing = missing_from_record(rerun.findings.iter().collect(), review, &rerun.name);
    let Some(first) = missing.first() else { return };
    let had_finished = review.recorded.scans.get(&rerun.name).is_some_and(|scan| scan.problem().is_none());
    if rerun.is_repeatable && had_finished && !review.is_of_earlier_release() {
        result.add_differing_findings("replay-missing", missing);
    } else {
        let name = rerun.name.as_str();
        let more = say!(result.language, "unrepeated-more", name = name, count = missing.len(), first = label(first));
        result.unrepeated.push(more);
    }
}

/// Keeps the `findings` that the recorded scan of `scanner` lacks, has set aside, or has at a lower severity.
fn missing_from_record<'f>(
    mut findings: Vec<&'f Finding>,
    review: &ReloadedReview<'_>,
    scanner: &str,
) -> Vec<&'f Finding> {
    // A forged record could give a finding the fingerprint that an exception names. So a recorded finding with such a
    // fingerprint counts only if the new scan has that fingerprint too.
    let exceptions = &review.loaded.settings.config().exceptions;
    let excepted = exceptions.iter().filter_map(|exception| exception.fingerprint.as_ref());
    let mut suspect_fingerprints: BTreeSet<String> = excepted.map(|fingerprint| fingerprint.to_lowercase()).collect();
    for finding in &findings {
        suspect_fingerprints.remove(&finding.fingerprint);
    }

    let key = |finding: &Finding| (finding.rule.clone(), redacted_path(&finding.file), finding.line);
    let mut recorded_severities: BTreeMap<_, Severity> = BTreeMap::new();
    for finding in review.recorded.scans.get(scanner).map(Outcome::findings).unwrap_or_default() {
        if finding.status == Status::Standing && !suspect_fingerprints.contains(&finding.fingerprint.to_lowercase()) {
            let highest = recorded_severities.entry(key(finding)).or_insert(finding.severity);
            *highest = finding.severity.max(*highest);
        }
    }
    findings
        .retain(|finding| recorded_severities.get(&key(finding)).is_none_or(|severity| *severity < finding.severity));
    findings
}
