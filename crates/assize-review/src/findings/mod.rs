//! Identifying and comparing findings, whoever made them.

mod identity;
mod outdated;
mod source;

use std::collections::BTreeSet;

use assize_core::Finding;
use assize_core::text::{clip, one_line, printable_line};
pub(crate) use identity::{add_excerpts, by_place, fingerprint, fingerprint_in, identify};
pub(crate) use outdated::outdated_fingerprints;

/// Whether two messages have at least half of their words in common.
pub(crate) fn are_alike(a: &str, b: &str) -> bool {
    let a = words(a);
    let b = words(b);
    2 * a.intersection(&b).count() >= a.union(&b).count()
}

fn words(text: &str) -> BTreeSet<String> {
    text.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect()
}

/// A scanner's finding on one line, for a model to read.
pub(crate) fn describe(finding: &Finding) -> String {
    let Finding { file, line, severity, rule, message, .. } = finding;
    printable_line(&format!("{file}:{line} {severity} {rule}: {}", clip(&one_line(message), 200)))
}
