//! Finding credentials in text, and taking them out.

use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

use crate::Severity;

/// A credential in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The rule that found it, such as `secret/github-token`.
    pub rule: &'static str,
    /// What it is, such as `GitHub token`.
    pub title: &'static str,
    pub severity: Severity,
    /// Its bytes in the text.
    pub range: Range<usize>,
}

/// Rule, title, a literal that every match holds, and the pattern.
const FORMATS: [(&str, &str, &str, &str); 8] = [
    ("secret/github-token", "GitHub token", "gh", r"\bgh[pousr]_[0-9A-Za-z]{36,}"),
    ("secret/github-fine-grained-token", "GitHub token", "github_pat_", r"\bgithub_pat_[0-9A-Za-z_]{82}"),
    ("secret/gitlab-token", "GitLab token", "glpat-", r"\bglpat-[0-9A-Za-z_-]{20,}"),
    ("secret/aws-access-key", "AWS access key", "AKIA", r"\bAKIA[2-7A-Z]{16}\b"),
    ("secret/slack-token", "Slack token", "xox", r"\bxox[abpr]-[0-9]{8,}-[0-9A-Za-z-]{20,}"),
    ("secret/stripe-key", "Stripe key", "k_live_", r"\b[rs]k_live_[0-9A-Za-z]{24,}"),
    ("secret/model-key", "OpenAI or Anthropic key", "sk-", r"\bsk-(?:proj|ant)-[0-9A-Za-z_-]{40,}"),
    (
        "secret/private-key",
        "Private key",
        "PRIVATE KEY",
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----[0-9A-Za-z+/=\\\r\n\t ]{64,}(?:-----END [A-Z ]*PRIVATE KEY-----)?",
    ),
];

/// The credentials in `text`, in order.
pub fn detect(text: &str) -> Vec<Secret> {
    static PATTERNS: [OnceLock<Regex>; FORMATS.len()] = [const { OnceLock::new() }; FORMATS.len()];
    let mut found = Vec::new();
    for (&(rule, title, literal, pattern), compiled) in FORMATS.iter().zip(&PATTERNS) {
        if text.contains(literal) {
            let pattern = compiled.get_or_init(|| Regex::new(&format!("(?-u){pattern}")).expect("a built-in pattern"));
            let real = pattern.find_iter(text).filter(|hit| !hit.as_str().ends_with("EXAMPLE"));
            found.extend(real.map(|hit| Secret { rule, title, severity: Severity::Error, range: hit.range() }));
        }
    }
    found.sort_by_key(|secret| secret.range.start);
    found
}

pub(crate) fn redact(text: &str) -> String {
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for Secret { range, .. } in detect(text) {
        let start = range.start.max(copied);
        if start < range.end {
            redacted.push_str(&text[copied..start]);
            for line in text[start..range.end].split_inclusive('\n') {
                let content = line.trim_end_matches(['\r', '\n']);
                redacted.push_str(if content.is_empty() { "" } else { "[REDACTED]" });
                redacted.push_str(&line[content.len()..]);
            }
            copied = range.end;
        }
    }
    redacted + &text[copied..]
}
