//! The `rules` section, which overrides the severity of scanner findings by rule and by path.

use assize_core::globs::Glob;
use assize_core::overrule::matches_rule;
use assize_core::{Finding, Severity};
use schemars::JsonSchema;
use serde::Deserialize;

assize_core::named_enum! {
    /// A severity, or `off` for no finding at all.
    pub enum Level as "severity" {
        Off = "off",
        Info = "info" | "low",
        Warning = "warning" | "medium",
        Error = "error" | "high" | "critical",
    }
}

impl Level {
    /// Returns the severity of the same name, or `None` for `off`.
    pub(crate) fn to_severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Info => Some(Severity::Info),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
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

impl RuleSetting {
    /// Returns the setting that decides the severity of `finding`: the last one that matches its rule and its file.
    pub(crate) fn last_matching<'s>(settings: &'s [Self], finding: &Finding) -> Option<&'s Self> {
        settings.iter().rfind(|setting| setting.matches(finding))
    }

    fn matches(&self, finding: &Finding) -> bool {
        matches_rule(self.rule.trim(), &finding.rule)
            && self.path.as_ref().is_none_or(|path| path.matches(&finding.file))
    }
}
