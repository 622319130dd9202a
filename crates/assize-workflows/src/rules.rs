//! Lists every rule for `assize rules`.

use assize_config::{LoadedConfig, Setup};
use assize_core::{Locale, Severity, say};
use assize_host::{Host, Refusal};
use assize_review::describe_gate_rules;
pub use assize_scan::RuleDescription;

/// The CWE of a credential written into code.
const HARD_CODED_CREDENTIAL: u32 = 798;

/// Lists the built-in rules, followed by the project's structural rules and skills as they are on disk.
///
/// Also returns the language that the project is configured for.
pub fn rules(host: &Host) -> Result<(Vec<RuleDescription>, Locale), Refusal> {
    let setup = Setup::read(LoadedConfig::on_disk(&host.dir)?, &[])?;
    let locale = setup.config().review.language;

    let mut rules = Vec::new();
    for rule in assize_secrets::rules() {
        rules.push(RuleDescription {
            fix: Some(say!(locale, "secret-fix")),
            cwe: Some(HARD_CODED_CREDENTIAL),
            ..description(rule.id, rule.severity.into(), format!("{}: {}", rule.title, rule.shape))
        });
    }
    rules.extend(assize_scan::code_rules(locale));
    rules.extend(describe_gate_rules(locale));
    rules.extend(setup.rules.describe());
    for (_, section) in setup.guidance.sections() {
        rules.push(description(&section.id, section.min_severity.unwrap_or(Severity::Info), section.text.clone()));
    }
    Ok((rules, locale))
}

/// Describes a rule that has no languages, fix or examples.
fn description(id: &str, severity: Severity, message: String) -> RuleDescription {
    RuleDescription {
        id: id.to_owned(),
        severity,
        languages: Vec::new(),
        message,
        fix: None,
        cwe: None,
        fires_on: Vec::new(),
        silent_on: Vec::new(),
    }
}
