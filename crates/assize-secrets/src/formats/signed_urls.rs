//! Finds Azure URLs that grant access through a `sig` parameter.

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
/// The length of an HMAC-SHA256 in base64, without padding.
const SIGNATURE_LEN: usize = 43;
/// Percent-encoding can turn each character, and the padding, into three.
const MAX_SIGNATURE_LEN: usize = 3 * (SIGNATURE_LEN + 1);
/// How many bytes before and after the signature are searched for the rest of its URL.
const MAX_DISTANCE: usize = 1024;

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
    if !url.contains("sv=") && !url.contains("sr=") {
        return None;
    }
    let mut secret = SAS.at(signature);
    // A read-only link is often meant to be shared.
    if url.split(['?', '&', ';']).any(|field| field == "sp=r") {
        secret.severity = Severity::Warning;
    }
    Some(secret)
}

fn signature_at(text: &str, start: usize) -> Option<Range<usize>> {
    let window = &text.as_bytes()[..text.len().min(start + MAX_SIGNATURE_LEN)];
    let end = run_end(window, start, |byte| byte.is_ascii_alphanumeric() || b"+/=%_-".contains(&byte));
    let signature = &text[start..end];
    let letters = signature.len().checked_sub(2 * signature.matches('%').count())?;
    let has_right_length = letters == SIGNATURE_LEN || letters == SIGNATURE_LEN + 1;
    (has_right_length && looks::is_random(signature)).then_some(start..end)
}

fn url_around(text: &str, at: usize) -> &str {
    let from = at.saturating_sub(MAX_DISTANCE);
    let window = &text.as_bytes()[from..text.len().min(at + MAX_DISTANCE)];
    let in_url = |byte: u8| byte.is_ascii_graphic() && !b"\"'`<>".contains(&byte);
    &text[from + run_start(window, at - from, in_url)..from + run_end(window, at - from, in_url)]
}
