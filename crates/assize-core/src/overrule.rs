//! The two ways to overrule a finding: an exception in the configuration, and a waiver for one review.

pub use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::globs::Glob;
use crate::{Finding, Reason, Redacted};

/// The rule id that stands for exceptions of binary files, which have no rule of their own, in lists of rules.
pub const BINARY_RULE: &str = "binary";

/// What does not count: the findings of a rule on some paths, the one with a fingerprint, or a binary file.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// A rule's id. A `*` at the end covers every id that starts so.
    pub rule: Option<String>,
    /// Where it applies.
    pub path: Option<Glob>,
    /// The fingerprint of one finding.
    pub fingerprint: Option<String>,
    /// The hash of a binary file to accept.
    pub sha256: Option<String>,
    /// Why, for the record and for the model.
    pub reason: String,
    /// The last day, in UTC, on which it holds.
    #[schemars(with = "Option<String>")]
    pub expires: Option<Date>,
}

impl Exception {
    /// Says why the exception is invalid, or returns `None` if it is valid.
    pub fn validation_error(&self) -> Option<&'static str> {
        if self.reason.trim().is_empty() {
            return Some("an exception needs a `reason`");
        }
        let has_bad_fingerprint = self.fingerprint.as_ref().is_some_and(|hash| !is_fingerprint(hash));
        let has_bad_sha256 = self.sha256.as_ref().is_some_and(|hash| !is_hex(hash, 64));
        if has_bad_fingerprint || has_bad_sha256 {
            return Some("a fingerprint is 16 hex digits, and a `sha256` is 64");
        }
        match self {
            Self { sha256: Some(_), rule: Some(_), .. } => Some("`sha256` takes no `rule`"),
            Self { sha256: Some(_), fingerprint: Some(_), .. } => Some("`sha256` takes no `fingerprint`"),
            Self { sha256: Some(_), .. } | Self { fingerprint: Some(_), .. } => None,
            Self { rule: Some(_), path: Some(_), .. } => None,
            _ => Some("an exception needs `rule` and `path`, or `fingerprint`, or `sha256`"),
        }
    }

    /// Whether `finding` matches every field that the exception sets. The expiry date is not checked here.
    pub(crate) fn covers(&self, finding: &Finding) -> bool {
        self.validation_error().is_none()
            && self.sha256.is_none()
            && self.rule.as_ref().is_none_or(|pattern| matches_rule(pattern, &finding.rule))
            && self.path.as_ref().is_none_or(|path| path.matches(&finding.file))
            && self.fingerprint.as_ref().is_none_or(|hash| hash.eq_ignore_ascii_case(&finding.fingerprint))
    }

    /// Whether the exception is still in force on `day`. If the day is unknown, any expiry date counts as passed.
    pub fn is_in_force_on(&self, day: Option<Date>) -> bool {
        self.expires.is_none_or(|last_day| day.is_some_and(|day| day <= last_day))
    }
}

/// Whether `pattern` matches the rule id `rule`, ignoring case. A `*` at the end matches any rest, as in `secret/*`.
pub fn matches_rule(pattern: &str, rule: &str) -> bool {
    let pattern = pattern.to_lowercase();
    let rule = rule.to_lowercase();
    match pattern.strip_suffix('*') {
        Some(prefix) => rule.starts_with(prefix),
        None => pattern == rule,
    }
}

/// Whether `text` has the form of a fingerprint: 16 hex digits.
pub fn is_fingerprint(text: &str) -> bool {
    is_hex(text, 16)
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A person's decision to overrule one finding or one inconclusive reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiver {
    /// The fingerprint of the finding, or the code of the reason.
    pub target: String,
    /// The person's justification.
    pub because: Redacted,
    /// Who gave the waiver.
    pub by: Redacted,
}

impl Waiver {
    /// Whether the waiver's target is a finding, rather than an inconclusive reason.
    pub fn is_of_a_finding(&self) -> bool {
        self.target.parse::<Reason>().is_err()
    }

    /// Makes a waiver. Fails if `target` is neither a fingerprint nor a reason code, or if `because` is blank.
    pub fn new(target: &str, because: &str, by: &str) -> Result<Self, String> {
        let target = match target.parse::<Reason>() {
            Ok(reason) => reason.to_string(),
            Err(_) if is_fingerprint(target) => target.to_ascii_lowercase(),
            Err(unknown) => {
                return Err(format!("a waiver names a fingerprint of 16 hex digits, or a reason: {unknown}"));
            }
        };
        if because.trim().is_empty() {
            return Err("a waiver has to say why".to_owned());
        }
        Ok(Self { target, because: Redacted::new(because.trim()), by: Redacted::new(by) })
    }
}
