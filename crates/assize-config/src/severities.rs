//! `rules`: how grave a scanner's findings are, by rule and by folder.

use assize_core::globs::Glob;
use assize_core::overrule::names_rule;
use assize_core::{Finding, Severity};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::types::Config;

assize_core::named_enum! {
    /// A severity, or `off` for no finding at all.
    pub enum Level as "severity" {
        Off = "off",
        Info = "info" | "low",
        Warning = "warning" | "medium",
        Error = "error" | "high" | "critical",
    }
}

/// The severity of a scanner's rule. Of the settings that fit a finding, the last counts.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleSetting {
    /// A rule's id, or the start of one and then `*`.
    pub rule: String,
    /// Where it applies. Everywhere, if left out.
    #[serde(default)]
    pub path: Option<Glob>,
    pub severity: Level,
}

impl Config {
    /// Gives the findings the severities that are set for them, and takes out those that are off.
    pub fn set_severities(&self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| self.severity_of(finding).map(|severity| finding.severity = severity).is_some());
    }

    /// None if its rule is off there.
    pub fn severity_of(&self, finding: &Finding) -> Option<Severity> {
        let fits = |setting: &&RuleSetting| {
            names_rule(setting.rule.trim(), &finding.rule)
                && setting.path.as_ref().is_none_or(|path| path.matches(&finding.file))
        };
        let set_by = |settings: &[RuleSetting]| {
            settings.iter().rfind(fits).map(|setting| setting.severity.as_str().parse().ok())
        };
        // No setting may hide that the gate itself is being changed.
        let least = finding.rule.starts_with("gate/").then_some(finding.severity);
        set_by(&self.rules).unwrap_or(Some(finding.severity)).max(set_by(&self.raising_rules).flatten()).max(least)
    }
}
