//! The types that describe a reported secret and the rule that found it.

use std::ops::Range;

// The ids of the rules that decide which of two overlapping matches is reported.
pub(crate) const PRIVATE_KEY_ID: &str = "secret/private-key";
pub(crate) const JWK_ID: &str = "secret/private-jwk";
pub(crate) const JWT_ID: &str = "secret/jwt";
pub(crate) const URL_PASSWORD_ID: &str = "secret/url-password";
pub(crate) const GENERIC_ID: &str = "secret/generic";

/// The rules that rely on no vendor's prefix, from the most specific to the least.
const GENERIC_RULE_IDS: [&str; 4] = [JWK_ID, JWT_ID, URL_PASSWORD_ID, GENERIC_ID];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

/// A credential in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The rule that found it, such as `secret/github-token`.
    pub rule: &'static str,
    /// The kind of credential, such as `GitHub token`.
    pub title: &'static str,
    pub severity: Severity,
    /// The byte range of the credential in the text.
    pub range: Range<usize>,
}

impl Secret {
    /// Whether the match relies on no vendor's prefix. In a test or a manual, such a secret is most likely made up.
    pub fn is_generic(&self) -> bool {
        self.generic_rank().is_some()
    }

    fn generic_rank(&self) -> Option<usize> {
        GENERIC_RULE_IDS.iter().position(|&id| id == self.rule)
    }

    /// A sort key for overlapping matches. The lowest is reported: the most specific rule, then the most severe match.
    pub(crate) fn precedence(&self) -> impl Ord + use<> {
        (self.generic_rank(), self.rule != PRIVATE_KEY_ID, self.severity != Severity::Error)
    }
}

/// One kind of credential that the scanner looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SecretRule {
    pub id: &'static str,
    pub title: &'static str,
    /// The highest severity that the rule gives.
    pub severity: Severity,
    /// What a match looks like, such as `ghp_ and 36 letters or digits`.
    pub shape: &'static str,
}

impl SecretRule {
    /// Creates this rule's finding for the bytes in `range`.
    pub(crate) fn at(&self, range: Range<usize>) -> Secret {
        Secret { rule: self.id, title: self.title, severity: self.severity, range }
    }
}
