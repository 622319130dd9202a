//! `rules`: how grave a scanner's findings are, by rule and by folder.

use assize_core::globs::Glob;
use assize_core::overrule::names_rule;
use assize_core::{Finding, Severity, secrets};
use assize_scan::UserRules;
use schemars::JsonSchema;
use serde::Deserialize;

use super::file::Layer;
use super::types::Config;
use crate::Refusal;

assize_core::named_enum! {
    /// A severity, or `off` for no finding at all.
    #[non_exhaustive]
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
#[non_exhaustive]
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
    pub(crate) fn set_severities(&self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| self.severity_of(finding).map(|severity| finding.severity = severity).is_some());
    }

    /// None if its rule is off there.
    pub(crate) fn severity_of(&self, finding: &Finding) -> Option<Severity> {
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

/// A misspelt built-in rule would otherwise keep its severity without a word.
pub(super) fn check_ids(layer: &Layer, own_rules: &UserRules) -> Result<(), Refusal> {
    let Config { rules, may_except, may_waive, .. } = &layer.config;
    let ids = rules.iter().map(|setting| &setting.rule).chain(may_except).chain(may_waive.iter().map(|it| &it.rule));
    for id in ids.map(|id| id.trim()) {
        let (lower, names) = (id.to_lowercase(), |rule: &str| names_rule(id, rule));
        let (family, last) = lower.rsplit_once('/').unwrap_or(("", &lower));
        let is_known = match family {
            _ if own_rules.reaches().any(|own| names(own.id)) => true,
            "code" => assize_scan::built_in_ids().any(names),
            "secret" => secrets::rules().any(|rule| names(rule.id)),
            "codes" | "secrets" => false,
            "" if matches!(last, "code" | "secret" | "secrets") && !rules.iter().any(|it| it.rule.trim() == id) => {
                false
            }
            // An outside scanner's rules are not known, but a built-in one that lacks its family is.
            "" => !id.is_empty() && !assize_scan::built_in_ids().any(|rule| rule.strip_prefix("code/") == Some(last)),
            _ => true,
        };
        if !is_known {
            return Err(layer.file.fault(id, format!("there is no rule `{id}`; `assize rules` lists them")));
        }
    }
    let is_own = |id: &str| own_rules.reaches().any(|own| names_rule(id.trim(), own.id));
    let mut others = may_waive.iter().filter(|setting| !is_own(&setting.rule));
    match others.find_map(|setting| Some((&setting.rule, setting.mistake()?))) {
        Some((id, mistake)) => Err(layer.file.fault(id, mistake)),
        None => Ok(()),
    }
}
