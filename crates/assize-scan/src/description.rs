//! The text that describes a rule to people. Every kind of rule uses these types.

use assize_core::{Locale, Severity};
use serde::{Deserialize, Serialize};

/// A rule as `assize rules` shows it.
#[derive(Clone, Debug, Serialize)]
pub struct RuleDescription {
    pub id: String,
    /// The highest severity that the rule reports.
    pub severity: Severity,
    /// Empty for a rule that applies to any text.
    pub languages: Vec<String>,
    pub message: String,
    pub fix: Option<String>,
    pub cwe: Option<u32>,
    /// Examples that the rule reports.
    pub fires_on: Vec<String>,
    /// Similar examples that the rule does not report.
    pub silent_on: Vec<String>,
}

/// A text from a rule file, in every supported locale.
#[derive(Deserialize)]
pub(crate) struct Translated {
    en: String,
    #[serde(rename = "pt-BR")]
    pt_br: String,
}

impl Translated {
    pub(crate) fn get(&self, locale: Locale) -> &str {
        match locale {
            Locale::English => &self.en,
            Locale::Portuguese => &self.pt_br,
        }
    }
}
