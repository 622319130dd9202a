//! A review as SARIF 2.1.0.

use std::collections::BTreeMap;

use assize_core::audit::Audit;
use assize_core::finding::{Location, Side, Status};
use assize_core::text::{clip, one_line};
use assize_core::{Finding, Origin, Severity, say};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::findings;

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
const MAX_TITLE_BYTES: usize = 200;
/// Code scanning takes 1,024 characters.
const MAX_DESCRIPTION_BYTES: usize = 1000;

pub fn sarif(audit: &Audit) -> Value {
    let rules: BTreeMap<&str, &Finding> =
        audit.findings.iter().map(|finding| (finding.rule.as_str(), finding)).collect();
    // GitHub's code scanning opens an alert even for a suppressed result.
    let results = |set_aside: bool| -> Vec<Value> {
        let chosen = audit.findings.iter().filter(|finding| is_set_aside(finding) == set_aside);
        chosen.map(|finding| result(audit, finding)).collect()
    };
    let notice =
        |reason: &str, text: &str| json!({"level": "error", "descriptor": {"id": reason}, "message": {"text": text}});
    let problems = audit.problems.iter().map(|problem| notice(problem.reason.as_str(), &problem.detail));
    let unreviewed = audit
        .coverage
        .unreviewed
        .iter()
        .map(|skipped| notice(&skipped.reason, &format!("Not reviewed: {}", skipped.path)));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "Assize",
                "semanticVersion": audit.version,
                "rules": rules.into_values().map(|example| rule(audit, example)).collect::<Vec<_>>(),
            }},
            "invocations": [{
                "executionSuccessful": audit.gate.reasons.is_empty(),
                "exitCode": audit.gate.exit_code,
                "toolExecutionNotifications": problems.chain(unreviewed).collect::<Vec<_>>(),
            }],
            "results": results(false),
            "properties": {
                "decision": audit.gate.decision,
                "reasons": audit.gate.reasons,
                "model": audit.usage.model,
                "boardModel": audit.council.as_ref().map(|council| &council.usage.model),
                "scripted": audit.usage.scripted,
                "setAside": results(true),
            },
        }],
    })
}

fn is_set_aside(finding: &Finding) -> bool {
    !matches!(finding.status, Status::Standing | Status::Unverified)
}

/// Code scanning requires all three texts. One finding's words cannot describe a rule that a model applies.
fn rule(audit: &Audit, example: &Finding) -> Value {
    let is_judged = example.is_from_model() || example.origin == Origin::Council;
    let judged = || say!(audit.language, "sarif-judged", rule = example.rule.as_str());
    let description = if is_judged { judged() } else { inert(&example.message) };
    let help = example.help.as_ref().filter(|_| !is_judged).map_or_else(|| description.clone(), |help| inert(help));
    let mut rule = json!({
        "id": example.rule,
        "shortDescription": {"text": clip(&one_line(&description), MAX_TITLE_BYTES)},
        "fullDescription": {"text": clip(&description, MAX_DESCRIPTION_BYTES)},
        "help": {"text": help},
    });
    if let Some(cwe) = example.cwe {
        rule["properties"] = json!({"tags": ["security", format!("external/cwe/cwe-{cwe}")]});
    }
    rule
}

/// Viewers turn `[text](target)` into a link.
fn inert(text: &str) -> String {
    text.replace("](", "\\](")
}

fn location(Location { file, line, end_line, .. }: &Location) -> Value {
    json!({"physicalLocation": {
        "artifactLocation": {"uri": utf8_percent_encode(file, ESCAPED_IN_PATH).to_string()},
        "region": {"startLine": line.max(&1), "endLine": end_line.max(line).max(&1)},
    }})
}

fn result(audit: &Audit, finding: &Finding) -> Value {
    let others = &audit.detail(finding).places;
    let suppression = |note| json!({"kind": "external", "status": "accepted", "justification": note});
    json!({
        "ruleId": finding.rule,
        "level": match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "note",
        },
        "message": {"text": inert(&finding.message)},
        "locations": [location(&Location::of(finding))],
        "relatedLocations": others.iter().map(location).collect::<Vec<_>>(),
        "suppressions": finding.note.iter().filter(|_| is_set_aside(finding)).map(suppression).collect::<Vec<_>>(),
        "partialFingerprints": {"assize/v1": finding.fingerprint, "primaryLocationLineHash": format!("{}:1", finding.fingerprint)},
        "properties": {
            "origin": finding.origin,
            "blocking": finding.blocking,
            "status": finding.status,
            "verifier": findings::verifier_outcome(audit, finding),
            "removedLine": finding.side == Side::Old,
        },
    })
}
