//! Runs the scanners again, to check that an audit leaves out none of their findings.

use std::collections::{BTreeMap, BTreeSet};

use assize_change::redacted_path;
use assize_config::BUILT_IN;
use assize_core::finding::Status;
use assize_core::gate::Outcome;
use assize_core::{Finding, Severity, say};

use super::releases::Release;
use super::reloaded::ReloadedReview;
use super::result::{Verification, label};

/// Runs every scanner that can be run without trusting the record, and reports the findings that the record lacks.
pub(super) fn check(review: &ReloadedReview<'_>, result: &mut Verification) {
    check_built_in(review, result);
    check_outside_scanners(review, result);
}

fn check_built_in(review: &ReloadedReview<'_>, result: &mut Verification) {
    let loaded = &review.loaded;
    let release = Release::named(&review.audit.version).unwrap_or(Release::This);
    let project_rules: BTreeSet<&str> = loaded.settings.setup.rules.scopes().map(|rule| rule.id).collect();
    let release_could_find = |finding: &&Finding| {
        if project_rules.contains(finding.rule.as_str()) {
            return true;
        }
        if !release.had_rule(&finding.rule) {
            return false;
        }
        // An earlier release is not expected to have found a secret in the history of the commits.
        release == Release::This || !loaded.scanners.history_findings().contains(finding)
    };

    let findings = loaded.scanners.rerun_built_in();
    let (expected, from_later_rules): (Vec<_>, Vec<_>) = findings.iter().partition(release_could_find);
    if let Some(first) = from_later_rules.first() {
        let count = from_later_rules.len();
        result.unrepeated.push(say!(result.language, "unrepeated-later-rules", count = count, first = label(first)));
    }
    if result.differences.is_empty() {
        result.add_differing_findings("replay-missing", missing_from_record(expected, review, BUILT_IN));
    }
}

fn check_outside_scanners(review: &ReloadedReview<'_>, result: &mut Verification) {
    // A record that stops the change gains nothing by hiding a finding.
    let is_worth_running = review.audit.gate.exit_code == 0 && !review.is_rebuilt;
    for scanner in &review.loaded.settings.setup.scanners {
        if !review.recorded.scans.contains_key(&scanner.name) {
            continue;
        }
        if is_worth_running && let Some(findings) = review.loaded.scanners.rerun_outside(scanner) {
            let missing = missing_from_record(findings.iter().collect(), review, &scanner.name);
            result.add_differing_findings("replay-missing", missing);
        } else {
            result.unrepeated.push(say!(result.language, "unrepeated-scanner", name = scanner.name.as_str()));
        }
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
