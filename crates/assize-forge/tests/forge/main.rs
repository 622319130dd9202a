//! Tests the forges against mock servers on loopback, and against a real Gitea.
#![allow(clippy::unwrap_used, clippy::disallowed_methods)]

mod address;
mod gitea;
mod mock;
mod openapi;
mod publishing;
mod real_gitea;
mod remembering;
mod statuses;
mod transport;
mod waivers;

use assize_core::audit::Audit;
use assize_core::coverage::Coverage;
use assize_core::gate::{Rules, decide};
use assize_core::memory::Memory;
use assize_core::overrule::Waiver;
use assize_core::{Finding, Origin, Severity};
use assize_forge::{Address, Answer, Forge, ForgeError, Kind, Publication, Published};

fn variables<'a>(pairs: &'a [(&str, &str)]) -> impl Fn(&str) -> Option<String> + 'a {
    |name| pairs.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned())
}

fn connect(kind: Kind, url: &str, token: &str) -> Forge {
    let address = Address { kind: Some(kind), repo: Some("dev/shop".into()), remote_url: None };
    Forge::connect(address, &variables(&[("ASSIZE_FORGE_URL", url), ("ASSIZE_FORGE_TOKEN", token)]), None).unwrap()
}

fn finding(id: u64, lines: (u32, u32)) -> Finding {
    let finding = Finding::new(Origin::Model, "zero", Severity::Error, "app.py", lines, "Divides by zero");
    Finding { fingerprint: format!("{id:016x}"), ..finding }
}

/// Returns the record of a conclusive review of app.py.
fn audit(findings: &[Finding]) -> Audit {
    let rules = Rules::default();
    let coverage = Coverage { reviewed: vec!["app.py".into()], ..Coverage::default() };
    let checks = assize_core::gate::Checks { coverage: coverage.clone(), ..Default::default() };
    let mut audit = Audit::of(decide(&rules, checks), &rules, coverage);
    audit.findings = findings.to_vec();
    audit.problems.clear();
    audit.gate.reasons.clear();
    audit
}

/// Returns the valid waivers on pull request 1.
fn valid_waivers(forge: &Forge) -> Vec<Waiver> {
    forge.discussion(&forge.pull(1).unwrap()).unwrap().offered_waivers().unwrap().waivers
}

/// Publishes the record, and returns the counts of added, resolved and summarised findings.
fn publish(forge: &Forge, audit: &Audit) -> (usize, usize, usize) {
    let published = publish_text(forge, audit, "Summary").unwrap();
    (published.added, published.resolved, published.in_summary)
}

fn publish_text(forge: &Forge, audit: &Audit, text: &str) -> Result<Published, ForgeError> {
    publish_with(forge, audit, text, None, &[])
}

fn publish_with(
    forge: &Forge,
    audit: &Audit,
    text: &str,
    memory: Option<&Memory>,
    answers: &[Answer],
) -> Result<Published, ForgeError> {
    let summary = |left: &[&Finding]| format!("{text}\n{} more", left.len());
    let inline = |finding: &Finding| finding.message.to_string();
    let publication = Publication { audit, summary: &summary, inline: &inline, resolved: "Resolved.", memory, answers };
    forge.publish(&forge.pull(1)?, &publication)
}
