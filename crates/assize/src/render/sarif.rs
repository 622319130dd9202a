//! Renders a review as SARIF 2.1.0, the format that GitHub code scanning and many editors import.

use std::collections::BTreeMap;

use assize_core::audit::Audit;
use assize_core::finding::{Location, Side};
use assize_core::text::{clip, one_line};
use assize_core::{Finding, Origin, Severity, say};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::findings;
use super::proof::{self, ShownProof};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
const MAX_TITLE_BYTES: usize = 200;
/// GitHub code scanning accepts at most 1,024 characters.
const MAX_DESCRIPTION_BYTES: usize = 1000;

pub fn sarif(audit: &Audit) -> Value {
    // Each rule is described by the last of its findings.
    let example_by_rule: BTreeMap<&str, &Finding> =
        audit.findings.iter().map(|finding| (finding.rule.as_str(), finding)).collect();
    let rules: Vec<Value> = example_by_rule.into_values().map(|example| rule(audit, example)).collect();

    // GitHub code scanning opens an alert even for a suppressed result. Findings that were refuted, waived or excepted
    // therefore go in a custom property, and not in `results`.
    let mut open = Vec::new();
    let mut set_aside = Vec::new();
    for finding in &audit.findings {
        if findings::is_open(finding) {
            open.push(result(audit, finding));
        } else {
            set_aside.push(result(audit, finding));
        }
    }
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "Assize",
                "semanticVersion": audit.version,
                "rules": rules,
            }},
            "invocations": [{
                "executionSuccessful": audit.gate.reasons.is_empty(),
                "exitCode": audit.gate.exit_code,
                "toolExecutionNotifications": notifications(audit),
            }],
            "results": open,
            "properties": {
                "decision": audit.gate.decision,
                "reasons": audit.gate.reasons,
                "model": audit.usage.model,
                "boardModel": audit.council.as_ref().map(|council| &council.usage.model),
                "scripted": audit.usage.scripted,
                "setAside": set_aside,
            },
        }],
    })
}

/// Returns an error notification for each problem of the review, and for each file that was not reviewed.
fn notifications(audit: &Audit) -> Vec<Value> {
    let problems = audit.problems.iter().map(|problem| notification(problem.reason.as_str(), &problem.detail));
    let unreviewed = audit
        .coverage
        .unreviewed
        .iter()
        .map(|skipped| notification(&skipped.reason, &format!("Not reviewed: {}", skipped.path)));
    problems.chain(unreviewed).collect()
}

fn notification(reason: &str, text: &str) -> Value {
    json!({"level": "error", "descriptor": {"id": reason}, "message": {"text": text}})
}

/// Describes the rule of the finding `example`. Code scanning requires the two descriptions and the help text.
fn rule(audit: &Audit, example: &Finding) -> Value {
    // A model or a board words each finding differently, so one message cannot describe the rule.
    let has_free_text = example.is_from_model() || example.origin == Origin::Council;
    let description = if has_free_text {
        say!(audit.language, "sarif-judged", rule = example.rule.as_str())
    } else {
        escape_links(&example.message)
    };
    let help = match &example.help {
        Some(help) if !has_free_text => escape_links(help),
        _ => description.clone(),
    };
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

/// Escapes `[text](target)`, which SARIF viewers would turn into a link.
fn escape_links(text: &str) -> String {
    let mut parts: Vec<String> = text.split("](").map(str::to_owned).collect();
    let last = parts.pop().unwrap_or_default();
    for part in &mut parts {
        // A backslash of the text would otherwise cancel the one that is added.
        let backslashes = part.len() - part.trim_end_matches('\\').len();
        part.push_str(&"\\".repeat(backslashes));
        part.push_str("\\](");
    }
    parts.concat() + &last
}

fn location(Location { file, line, end_line, .. }: &Location) -> Value {
    json!({"physicalLocation": {
        "artifactLocation": {"uri": utf8_percent_encode(file, ESCAPED_IN_PATH).to_string()},
        "region": {"startLine": line.max(&1), "endLine": end_line.max(line).max(&1)},
    }})
}

fn result(audit: &Audit, finding: &Finding) -> Value {
    let other_locations = &audit.detail(finding).places;
    let suppressions = match &finding.note {
        Some(note) if !findings::is_open(finding) => {
            json!([{"kind": "external", "status": "accepted", "justification": note}])
        }
        _ => json!([]),
    };
    let mut result = json!({
        "ruleId": finding.rule,
        "level": match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "note",
        },
        "message": {"text": escape_links(&finding.message)},
        "locations": [location(&Location::of(finding))],
        "relatedLocations": other_locations.iter().map(location).collect::<Vec<_>>(),
        "suppressions": suppressions,
        "partialFingerprints": {
            "assize/v1": finding.fingerprint,
            "primaryLocationLineHash": format!("{}:1", finding.fingerprint),
        },
        "properties": {
            "origin": finding.origin,
            "blocking": finding.blocking,
            "status": finding.status,
            "verifier": findings::verifier_outcome(audit, finding),
            "removedLine": finding.side == Side::Old,
        },
    });
    if let Some(verification) = finding.verification.as_ref().filter(|verification| verification.harm.is_some()) {
        result["properties"]["weighing"] = json!({
            "reach": verification.reach,
            "harm": verification.harm,
            "lowered": finding.lowered_from.is_some(),
            "reason": verification.reason,
        });
    }
    if let Some(shown) = ShownProof::of(audit, finding) {
        result["message"]["text"] = json!(escape_links(&format!("{}\n\n{}", finding.message, shown.plain())));
        result["properties"]["proof"] = json!({
            "path": shown.path,
            "command": shown.command,
            "failure": shown.failure,
            "test": shown.test,
            "passedOnBase": proof::proof_of(audit, finding).is_some_and(|proof| proof.passed_on_base()),
            "fixTested": proof::is_fix_tested(audit, finding),
        });
    }
    result
}
