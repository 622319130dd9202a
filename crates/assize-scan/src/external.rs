//! What the external scanners (Semgrep and the team's own programs) share: size limits, and making their output safe to show.

use std::collections::BTreeMap;

use assize_core::text::{clip, decode, one_line};
use assize_core::{Finding, Locale, Redacted, say};
use assize_system::Output;
use serde_json::Value;

use crate::Target;

pub(crate) const MAX_OUTPUT_BYTES: u64 = 256 << 20;
pub(crate) const MAX_MESSAGE_BYTES: usize = 2000;
/// The CWEs for hard-coded passwords, keys and credentials.
pub(crate) const SECRET_CWES: [u32; 3] = [259, 321, 798];
const MAX_SUMMARY_BYTES: usize = 400;
const MAX_LISTED_FILES: usize = 20;
const MIN_SECRET_BYTES: usize = 6;

pub(crate) type TargetsByPath<'a> = BTreeMap<&'a str, Target<'a>>;

/// Sorts findings by location and removes duplicates, so that the result does not depend on the scanner's order.
pub(crate) fn sort_and_dedup(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| {
        (&a.file, a.line, a.end_line, &a.rule, &a.message).cmp(&(&b.file, b.line, b.end_line, &b.rule, &b.message))
    });
    findings.dedup();
    findings
}

/// Returns the last non-empty line of stderr, which is where a program that crashes names the cause.
pub(crate) fn last_stderr_line(output: &Output) -> Option<String> {
    Redacted::prose(&decode(&output.stderr)).lines().rfind(|line| !line.trim().is_empty()).map(str::to_owned)
}

/// Turns a scanner's text into one short line. It redacts before it clips, since half a secret is not recognised.
pub(crate) fn safe_summary(text: &str) -> String {
    clip(&one_line(&Redacted::new(text)), MAX_SUMMARY_BYTES).into_owned()
}

/// Returns the first number in a text such as `CWE-798: Hard-coded credentials`.
pub(crate) fn cwe_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// Redacts each string literal of `code` that appears in `message`.
///
/// A rule about secrets may quote a secret in a format that the redactor does not know.
pub(crate) fn redact_literals(message: &str, code: &str) -> String {
    let mut message = message.to_owned();
    for quote in ['"', '\'', '`'] {
        for literal in code.split(quote).skip(1).step_by(2) {
            if literal.len() >= MIN_SECRET_BYTES {
                message = message.replace(literal, assize_secrets::MARK);
            }
        }
    }
    message
}

/// The parts of a message about files that a scanner did not check.
pub(crate) struct UncheckedFiles {
    /// Each path with its cause.
    pub causes: String,
    /// An `exclude` setting that the user can paste into the configuration to accept these files unchecked.
    pub exclude_entry: String,
}

impl UncheckedFiles {
    pub(crate) fn new<G>(gaps: &BTreeMap<&str, G>, describe: impl Fn(&G) -> String, locale: Locale) -> Self {
        let mut causes = Vec::new();
        let mut entries = Vec::new();
        for (path, gap) in gaps.iter().take(MAX_LISTED_FILES) {
            let cause = describe(gap);
            causes.push(format!("{path}: {cause}"));
            entries.push(format!("{{path: {}, reason: {}}}", yaml_scalar(&exact_glob(path)), yaml_scalar(&cause)));
        }
        if gaps.len() > MAX_LISTED_FILES {
            causes.push(say!(locale, "gap-more", count = gaps.len() - MAX_LISTED_FILES));
        }
        Self { causes: causes.join("; "), exclude_entry: format!("exclude: [{}]", entries.join(", ")) }
    }
}

/// Returns a glob that matches only `path`.
fn exact_glob(path: &str) -> String {
    let mut glob = String::new();
    // Without the slash, a bare name would match at any depth, and a leading `!` or space would not be literal.
    if !path.contains('/') || path.starts_with(['!', ' ']) {
        glob.push('/');
    }
    for character in path.chars() {
        if r"\*?[]{}".contains(character) {
            glob.push('\\');
        }
        glob.push(character);
    }
    glob
}

/// Quotes `text`, if necessary, for use as a value in a YAML flow mapping.
fn yaml_scalar(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-() ".contains(c)) && !text.starts_with('-');
    if is_plain { text.to_owned() } else { Value::from(text).to_string() }
}
