//! A policy's `may_waive` section, which says who may waive which rules.

use assize_core::overrule::matches_rule;
use schemars::JsonSchema;
use serde::Deserialize;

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
    /// Whether this entry is about `rule`.
    pub(crate) fn covers(&self, rule: &str) -> bool {
        matches_rule(self.rule.trim(), rule)
    }

    /// Returns a sort key that ranks an exact id above any pattern, and a longer pattern above a shorter one.
    pub(crate) fn specificity(&self) -> (bool, usize) {
        let pattern = self.rule.trim();
        (!pattern.ends_with('*'), pattern.len())
    }

    /// Whether `by` lists `person`, which is a login or `Name <email>`.
    ///
    /// The display name is ignored, because anyone can choose any display name.
    pub(crate) fn allows(&self, person: &str) -> bool {
        let email = person.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')).map(|(_, email)| email);
        let identity = email.unwrap_or(person);
        let mut names = self.by.iter().map(|name| name.trim().trim_start_matches('@'));
        names.any(|name| name == "*" || name.eq_ignore_ascii_case(identity))
    }

    /// Returns the first name in `by` that is a team, such as `org/security`. A team would never match a person.
    pub(crate) fn team(&self) -> Option<&String> {
        self.by.iter().find(|name| name.contains('/'))
    }
}
