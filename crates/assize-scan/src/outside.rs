//! What the scanners that are other programs have in common: limits, and making their words safe to show.

use std::collections::BTreeMap;

use assize_core::text::{clip, decode, one_line};
use assize_core::{Finding, Locale, Redacted, say};
use assize_system::Output;
use serde_json::Value;

use crate::Target;

pub(crate) const MAX_OUTPUT_BYTES: u64 = 256 << 20;
pub(crate) const MAX_MESSAGE_BYTES: usize = 2000;
/// Hard-coded passwords, keys and credentials.
pub(crate) const SECRET_CWES: [u32; 3] = [259, 321, 798];
const MAX_CAUSE_BYTES: usize = 400;
const MAX_LISTED: usize = 20;
const SHORTEST_SECRET: usize = 6;

/// The targets by path.
pub(crate) type Files<'a> = BTreeMap<&'a str, Target<'a>>;

/// Sorted by place and without repeats, whatever order the program worked in.
pub(crate) fn in_order(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| {
        (&a.file, a.line, a.end_line, &a.rule, &a.message).cmp(&(&b.file, b.line, b.end_line, &b.rule, &b.message))
    });
    findings.dedup();
    findings
}

/// The last line on stderr, where a crash names its cause.
pub(crate) fn last_words(output: &Output) -> Option<String> {
    Redacted::prose(&decode(&output.stderr)).lines().rfind(|line| !line.trim().is_empty()).map(str::to_owned)
}

/// Redacts before it cuts, since half a secret is no longer recognised.
pub(crate) fn brief(text: &str) -> String {
    clip(&one_line(&Redacted::new(text)), MAX_CAUSE_BYTES).into_owned()
}

pub(crate) fn cwe_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// A rule about secrets may quote one whose format the redactor does not know.
pub(crate) fn without_literals(message: &str, code: &str) -> String {
    let literals = ['"', '\'', '`'].into_iter().flat_map(|quote| code.split(quote).skip(1).step_by(2));
    let secrets = literals.filter(|literal| literal.len() >= SHORTEST_SECRET);
    secrets.fold(message.to_owned(), |message, secret| message.replace(secret, assize_secrets::MARK))
}

/// The files that were not checked, each with its cause, and the `exclude` entry that would accept them.
pub(crate) fn unchecked<G>(
    gaps: &BTreeMap<&str, G>,
    describe: impl Fn(&G) -> String,
    locale: Locale,
) -> (String, String) {
    let listed = || gaps.iter().take(MAX_LISTED).map(|(path, gap)| (path, describe(gap)));
    let mut causes: Vec<_> = listed().map(|(path, cause)| format!("{path}: {cause}")).collect();
    if gaps.len() > MAX_LISTED {
        causes.push(say!(locale, "gap-more", count = gaps.len() - MAX_LISTED));
    }
    let entries: Vec<_> = listed()
        .map(|(path, cause)| format!("{{path: {}, reason: {}}}", scalar(&pattern(path)), scalar(&cause)))
        .collect();
    (causes.join("; "), format!("exclude: [{}]", entries.join(", ")))
}

/// The pattern that covers `path` alone: a bare name would match at any depth.
fn pattern(path: &str) -> String {
    let anchor = if path.contains('/') && !path.starts_with(['!', ' ']) { "" } else { "/" };
    let escaped = path.chars().flat_map(|c| r"\*?[]{}".contains(c).then_some('\\').into_iter().chain([c]));
    anchor.chars().chain(escaped).collect()
}

/// `text` as a value in a YAML flow mapping.
fn scalar(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-() ".contains(c)) && !text.starts_with('-');
    if is_plain { text.to_owned() } else { Value::from(text).to_string() }
}
