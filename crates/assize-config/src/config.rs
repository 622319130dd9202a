//! The top level of the configuration file, and the questions that the other crates ask of it.

use assize_core::gate::Rules;
use assize_core::globs::Glob;
use assize_core::overrule::{Date, Exception};
use assize_core::{Finding, Severity};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sections::{Gate, Limits, Packs, QualityGates, Repositories, Review, RuleSetting, Waivers, or_default};

/// `.assize/config.yml`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(deserialize_with = "or_default")]
    pub review: Review,
    #[serde(deserialize_with = "or_default")]
    pub deliberation: Limits,
    #[serde(deserialize_with = "or_default")]
    pub quality_gates: QualityGates,
    #[serde(deserialize_with = "or_default")]
    pub gate: Gate,
    #[serde(deserialize_with = "or_default")]
    pub exceptions: Vec<Exception>,
    #[serde(deserialize_with = "or_default")]
    pub pack: Packs,
    /// Paths that are neither scanned nor shown to the model.
    #[serde(deserialize_with = "or_default")]
    pub ignore: Vec<Glob>,
    /// Paths that are scanned but kept from the model, such as generated code and snapshots.
    #[serde(deserialize_with = "or_default")]
    pub scan_only: Vec<Glob>,
    #[serde(deserialize_with = "or_default")]
    pub rules: Vec<RuleSetting>,
    /// In a policy: the rules that a repository may except for itself. `binary` stands for binary files.
    #[serde(deserialize_with = "or_default")]
    pub may_except: Vec<String>,
    /// In a policy: who may waive which rules and reasons.
    #[serde(deserialize_with = "or_default")]
    pub may_waive: Vec<Waivers>,
    /// In a policy: more settings for the repositories that match.
    #[serde(deserialize_with = "or_default")]
    pub repositories: Vec<Repositories>,
    /// The repository's own `rules` when a policy applies. They can raise the severity of a finding, but not lower it.
    #[serde(skip)]
    pub raising_rules: Vec<RuleSetting>,
}

impl Config {
    /// Returns the first key in use that is allowed only in a central policy.
    pub(crate) fn policy_only_key(&self) -> Option<&'static str> {
        if !self.may_except.is_empty() {
            Some("may_except")
        } else if !self.may_waive.is_empty() {
            Some("may_waive")
        } else if !self.repositories.is_empty() {
            Some("repositories")
        } else {
            None
        }
    }

    /// Returns the rules of the gate on the date `today`, with no waivers added yet.
    pub fn gate_rules(&self, today: Option<Date>) -> Rules {
        let Gate { fail_on, inconclusive, .. } = self.gate.clone();
        Rules { fail_on, inconclusive, exceptions: self.exceptions.clone(), today, waivers: Vec::new() }
    }

    /// Returns the `may_waive` entry that forbids `person` to waive `rule`, or `None` if the waiver is allowed.
    pub fn waiver_restriction(&self, person: &str, rule: &str) -> Option<&Waivers> {
        let matching = self.may_waive.iter().filter(|entry| entry.covers(rule));
        let most_specific = matching.max_by_key(|entry| entry.specificity())?;
        if most_specific.allows(person) { None } else { Some(most_specific) }
    }

    /// Gives each finding its configured severity, and removes the findings whose rule is turned off.
    pub fn set_severities(&self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| {
            let Some(severity) = self.severity_of(finding) else { return false };
            finding.severity = severity;
            true
        });
    }

    /// Returns the configured severity of a finding, or `None` if its rule is turned off for its file.
    pub fn severity_of(&self, finding: &Finding) -> Option<Severity> {
        let configured = match RuleSetting::last_matching(&self.rules, finding) {
            Some(setting) => setting.severity.to_severity(),
            None => Some(finding.severity),
        };
        let raised = RuleSetting::last_matching(&self.raising_rules, finding);
        // `None` sorts below every severity, so `off` loses to any other level.
        let severity = configured.max(raised.and_then(|setting| setting.severity.to_severity()));
        if finding.rule.starts_with("gate/") {
            // No setting may hide that the gate itself is being changed.
            return severity.max(Some(finding.severity));
        }
        severity
    }
}

/// Returns the JSON Schema of the configuration file, for editors.
pub fn schema() -> schemars::Schema {
    schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>()
}
