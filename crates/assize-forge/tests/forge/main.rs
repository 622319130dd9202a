//! The forges, as mocks on loopback and as a real Gitea.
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
use assize_core::{Finding, Origin, Severity};
use assize_forge::{Address, FollowUp, Forge, ForgeError, Kind, Publication, Published};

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

/// A conclusive review of app.py.
fn audit(findings: &[Finding]) -> Audit {
    let (rules, coverage) = (Rules::default(), Coverage { reviewed: vec!["app.py".into()], ..Coverage::default() });
    let mut audit = Audit::of(
        decide(&rules, assize_core::gate::Checks { coverage: coverage.clone(), ..Default::default() }),
        &rules,
        coverage,
    );
    (audit.findings, audit.problems, audit.gate.reasons) = (findings.to_vec(), Vec::new(), Vec::new());
    audit
}

/// The counts of added, resolved and summarised findings.
fn publish(forge: &Forge, audit: &Audit) -> (usize, usize, usize) {
    let published = publish_text(forge, audit, "Summary").unwrap();
    (published.added, published.resolved, published.in_summary)
}

fn publish_text(forge: &Forge, audit: &Audit, text: &str) -> Result<Published, ForgeError> {
    publish_with(forge, audit, text, &FollowUp::default())
}

fn publish_with(forge: &Forge, audit: &Audit, text: &str, follow_up: &FollowUp<'_>) -> Result<Published, ForgeError> {
    let summary = |left: &[&Finding]| format!("{text}\n{} more", left.len());
    let inline = |finding: &Finding| finding.message.to_string();
    let publication = Publication { audit, summary: &summary, inline: &inline, resolved: "Resolved." };
    forge.publish_with(&forge.pull(1)?, &publication, follow_up)
}
