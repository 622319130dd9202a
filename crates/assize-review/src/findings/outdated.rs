//! Finds the exceptions and waivers that name a finding by a fingerprint that it no longer has.

use std::collections::{BTreeMap, HashSet};

use assize_core::finding::Status;
use assize_core::{Finding, say};

use crate::load::GateRules;

/// Returns a message with the new fingerprint, for each stored one that fits only the first line of a standing finding.
///
/// The stored one is never honoured, because it may have been given for other code that starts alike.
pub(crate) fn outdated_fingerprints(findings: &[Finding], gate: &GateRules) -> BTreeMap<String, String> {
    let exceptions = gate.without_waivers().exceptions;
    let excepted: HashSet<String> =
        exceptions.iter().filter_map(|exception| Some(exception.fingerprint.as_ref()?.to_lowercase())).collect();
    let waived: HashSet<&String> = gate.waivers.iter().map(|waiver| &waiver.target).collect();
    let current: HashSet<&String> = findings.iter().map(|finding| &finding.fingerprint).collect();

    let mut messages = BTreeMap::new();
    for finding in findings.iter().filter(|finding| finding.status == Status::Standing) {
        let Some(former) = finding.former_fingerprint.as_ref().filter(|former| !current.contains(former)) else {
            continue;
        };
        let key = if excepted.contains(former) {
            "exception-outdated"
        } else if waived.contains(former) {
            "waiver-outdated"
        } else {
            continue;
        };
        let place = format!("{}:{}", finding.file, finding.line);
        let message =
            say!(gate.locale(), key, old = former.as_str(), place = place, new = finding.fingerprint.as_str());
        messages.insert(former.clone(), message);
    }
    messages
}
