//! What a policy leaves to others: the rules that a repository may except, and who may waive which.

use assize_core::overrule::{BINARY_RULE, Exception, names_rule};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::types::Config;

/// Who may waive a rule's findings, or a reason. Of those that fit, the longest `rule` counts, and then the last.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waivers {
    /// A rule's id or a reason code, or the start of one and then `*`.
    pub(crate) rule: String,
    /// Logins on the forge, or e-mail addresses. `*` is anyone, and an empty list is nobody.
    pub by: Vec<String>,
}

impl Waivers {
    /// `person` is a login, or `Name <email>`. Anyone can take a display name, so that counts for nothing.
    fn admits(&self, person: &str) -> bool {
        let email = person.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')).map(|(_, email)| email);
        let mut names = self.by.iter().map(|name| name.trim().trim_start_matches('@'));
        names.any(|name| name == "*" || name.eq_ignore_ascii_case(email.unwrap_or(person)))
    }

    /// A name that would never be anybody's.
    pub(crate) fn team(&self) -> Option<&String> {
        self.by.iter().find(|name| name.contains('/'))
    }
}

impl Config {
    /// The setting that keeps `person` from waiving `rule`, if one does.
    pub fn bars(&self, person: &str, rule: &str) -> Option<&Waivers> {
        let fitting = self.may_waive.iter().filter(|setting| names_rule(setting.rule.trim(), rule));
        let closeness = |setting: &&Waivers| (!setting.rule.trim().ends_with('*'), setting.rule.trim().len());
        fitting.max_by_key(closeness).filter(|setting| !setting.admits(person))
    }
}

/// The part of a repository's exception that `allowed` leaves it, and whether that is all of it.
pub(crate) fn within(exception: &Exception, allowed: &[String]) -> (Vec<Exception>, bool) {
    let allowed = || allowed.iter().map(|pattern| pattern.trim());
    let named = if exception.sha256.is_some() { BINARY_RULE } else { exception.rule.as_deref().unwrap_or("*") };
    if allowed().any(|pattern| names_rule(pattern, named)) {
        return (vec![exception.clone()], true);
    }
    let narrower = allowed().filter(|pattern| exception.sha256.is_none() && names_rule(named, pattern));
    let parts: Vec<_> = narrower.map(|rule| Exception { rule: Some(rule.to_owned()), ..exception.clone() }).collect();
    // A fingerprint does not say which rule it is of.
    let may_be_whole = exception.rule.is_none() && !parts.is_empty();
    (parts, may_be_whole)
}
