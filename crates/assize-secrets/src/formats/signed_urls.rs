//! Azure's URLs that carry their own authority in a `sig` parameter.

use std::ops::Range;

use memchr::memmem;

use crate::bytes::{run_end, run_start};
use crate::{Secret, SecretRule, Severity, looks};

pub(crate) const SAS: SecretRule = SecretRule {
    id: "secret/azure-sas",
    title: "Azure shared access signature",
    severity: Severity::Error,
    shape: "sig= and 32 bytes in base64, in a query that has sv= or sr=",
};

pub(crate) const WORKFLOW: SecretRule = SecretRule {
    id: "secret/workflow-webhook",
    title: "Teams, Power Automate or Logic Apps webhook",
    severity: Severity::Error,
    shape: "a URL with /triggers/ and /paths/invoke, then sig= and 32 bytes in base64",
};

const PARAMETER: &str = "sig=";
/// An HMAC-SHA256 in base64, without its padding.
const SIGNATURE_LETTERS: usize = 43;
const LONGEST_SIGNATURE: usize = 3 * (SIGNATURE_LETTERS + 1);
/// How far from the signature the rest of its URL is read.
const REACH: usize = 1024;

pub(crate) fn find(text: &str) -> Vec<Secret> {
    memmem::find_iter(text.as_bytes(), PARAMETER).filter_map(|at| signed_at(text, at)).collect()
}

fn signed_at(text: &str, parameter: usize) -> Option<Secret> {
    if !text[..parameter].ends_with(['?', '&', ';', '"', '\'', '=']) {
        return None;
    }
    let signature = signature_at(text, parameter + PARAMETER.len())?;
    let url = url_around(text, parameter);
    if url.contains("/triggers/") && url.contains("/paths/invoke") {
        return Some(WORKFLOW.at(signature));
    }
    let mut secret = (url.contains("sv=") || url.contains("sr=")).then(|| SAS.at(signature))?;
    // A link that only reads is often meant to be shared.
    if url.split(['?', '&', ';']).any(|field| field == "sp=r") {
        secret.severity = Severity::Warning;
    }
    Some(secret)
}

fn signature_at(text: &str, start: usize) -> Option<Range<usize>> {
    let near = &text.as_bytes()[..text.len().min(start + LONGEST_SIGNATURE)];
    let end = run_end(near, start, |byte| byte.is_ascii_alphanumeric() || b"+/=%_-".contains(&byte));
    let signature = &text[start..end];
    let letters = signature.len().checked_sub(2 * signature.matches('%').count())?;
    let is_whole = letters == SIGNATURE_LETTERS || letters == SIGNATURE_LETTERS + 1;
    (is_whole && looks::is_random(signature)).then_some(start..end)
}

fn url_around(text: &str, at: usize) -> &str {
    let from = at.saturating_sub(REACH);
    let near = &text.as_bytes()[from..text.len().min(at + REACH)];
    let in_url = |byte: u8| byte.is_ascii_graphic() && !b"\"'`<>".contains(&byte);
    &text[from + run_start(near, at - from, in_url)..from + run_end(near, at - from, in_url)]
}
