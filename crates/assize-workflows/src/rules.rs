//! The catalogue behind `assize rules`.

use assize_config::{LoadedConfig, Setup};
use assize_core::{Locale, Severity, say};
use assize_host::{Host, Refusal};
use assize_review::describe_gate_rules;
pub use assize_scan::RuleDescription;

/// The CWE of a credential written into code.
const HARD_CODED_CREDENTIAL: u32 = 798;

/// Every built-in rule, then the project's structural rules and skills as they are on disk, and the project's language.
pub fn rules(host: &Host) -> Result<(Vec<RuleDescription>, Locale), Refusal> {
    let setup = Setup::read(LoadedConfig::on_disk(&host.dir)?, &[])?;
    let locale = setup.config().review.language;
    let plain = |id: &str, severity, message: String| RuleDescription {
        id: id.to_owned(),
        severity,
        languages: Vec::new(),
        message,
        fix: None,
        cwe: None,
        fires_on: Vec::new(),
        silent_on: Vec::new(),
    };
    let secret = |rule: assize_secrets::SecretRule| RuleDescription {
        fix: Some(say!(locale, "secret-fix")),
        cwe: Some(HARD_CODED_CREDENTIAL),
        ..plain(rule.id, rule.severity.into(), format!("{}: {}", rule.title, rule.shape))
    };
    let sections = setup.guidance.sections().map(|(_, section)| section);
    let skills =
        sections.map(|section| plain(&section.id, section.floor.unwrap_or(Severity::Info), section.text.clone()));
    let built_in =
        assize_secrets::rules().map(secret).chain(assize_scan::code_rules(locale)).chain(describe_gate_rules(locale));
    Ok((built_in.chain(setup.rules.describe()).chain(skills).collect(), locale))
}
