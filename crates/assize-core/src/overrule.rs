//! The two ways that a person sets a finding aside: a standing exception, and a waiver for one review.

pub use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::globs::Glob;
use crate::{Finding, Reason, Redacted};

/// What stands for the exceptions of binary files where rules are named.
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
    /// What is wrong with it, if it cannot name any finding or file.
    pub fn fault(&self) -> Option<&'static str> {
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

    pub(crate) fn covers(&self, finding: &Finding) -> bool {
        self.fault().is_none()
            && self.sha256.is_none()
            && self.rule.as_ref().is_none_or(|named| names_rule(named, &finding.rule))
            && self.path.as_ref().is_none_or(|path| path.matches(&finding.file))
            && self.fingerprint.as_ref().is_none_or(|named| named.eq_ignore_ascii_case(&finding.fingerprint))
    }

    /// Without a day to judge by, an exception that can expire does not hold.
    pub fn holds_on(&self, day: Option<Date>) -> bool {
        self.expires.is_none_or(|last| day.is_some_and(|day| day <= last))
    }
}

/// Whether `named` is the id `rule` in any letter case, or its start and then `*`.
pub fn names_rule(named: &str, rule: &str) -> bool {
    let (named, rule) = (named.to_lowercase(), rule.to_lowercase());
    named.strip_suffix('*').map_or(named == rule, |start| rule.starts_with(start))
}

/// Whether the text has the form of a fingerprint.
pub fn is_fingerprint(text: &str) -> bool {
    is_hex(text, 16)
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A person's decision to overrule one finding or one inconclusive reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiver {
    /// A fingerprint or a reason code.
    pub target: String,
    pub because: Redacted,
    pub by: Redacted,
}

impl Waiver {
    /// Whether it names a fingerprint, and not an inconclusive reason.
    pub fn is_of_a_finding(&self) -> bool {
        self.target.parse::<Reason>().is_err()
    }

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
