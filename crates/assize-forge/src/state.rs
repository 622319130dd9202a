//! Encodes a review's memory as the state: one compressed and signed line in the summary comment.

use assize_core::Severity;
use assize_core::memory::Memory;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use ring::hmac;

use crate::error::{ForgeError, Result};
use crate::kind::Site;
use crate::pull::Pull;
use crate::variables::{Lookup, first_set};

/// The limit for the encoded memory. The rest of the comment's size limit is left for the summary's text.
const MAX_ENCODED_BYTES: usize = 40_000;
const MAX_JSON_BYTES: usize = 4 << 20;
/// The signature is public, so a shorter key could be found by brute force.
const MIN_KEY_BYTES: usize = 16;
const COMPRESSION_LEVEL: u8 = 9;

assize_core::named_enum! {
    /// The reason why a pull request's stored state cannot be trusted.
    pub enum StateProblem as "doubt" {
        Damaged = "damaged",
        Oversized = "oversized",
        /// The state was edited, or signed with another key.
        Unsigned = "unsigned",
        /// The state was deleted, or an earlier one was put back.
        Outdated = "outdated",
        /// The state is in a summary that Assize wrote under another login.
        OtherAccount = "other_account",
        /// The state is that of an earlier pull request with the same branch or commits.
        EarlierPull = "earlier_pull",
    }
}

/// Signs and verifies the states of one repository.
pub(crate) struct StateSigner {
    key: Option<hmac::Key>,
    repo: String,
}

impl StateSigner {
    /// Uses `ASSIZE_STATE_KEY` as the key, or else the forge's token.
    pub fn new(site: &Site, lookup: Lookup<'_>) -> Result<Self> {
        let state_key = first_set(lookup, &["ASSIZE_STATE_KEY"]);
        if state_key.as_ref().is_some_and(|key| key.len() < MIN_KEY_BYTES) {
            let message = format!("ASSIZE_STATE_KEY is too short; give it at least {MIN_KEY_BYTES} random characters");
            return Err(ForgeError::Settings(message));
        }
        let secret = state_key.or_else(|| site.token.clone()).filter(|secret| secret.len() >= MIN_KEY_BYTES);
        let key = secret.map(|secret| hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()));
        Ok(Self { key, repo: site.repo.to_lowercase() })
    }

    /// Returns the state as `DATA SIGNATURE`. A memory that is too large first loses its least important parts.
    pub fn encode(&self, pull: &Pull, memory: &mut Memory, fail_on: Severity) -> String {
        let data = shrink_and_compress(memory, fail_on).unwrap_or_default();
        let signature = match &self.key {
            Some(key) => STANDARD.encode(hmac::sign(key, self.signed_text(pull, &data).as_bytes())),
            None => String::new(),
        };
        format!("{data} {signature}")
    }

    /// Returns the memory in a state, and whether its signature is valid.
    pub fn decode(&self, pull: &Pull, state: &str) -> Result<(Memory, bool), StateProblem> {
        let (data, signature) = state.split_once(' ').unwrap_or((state, ""));
        if data.len() > MAX_ENCODED_BYTES {
            return Err(StateProblem::Oversized);
        }
        let compressed = STANDARD.decode(data).map_err(|_| StateProblem::Damaged)?;
        let json = decompress_to_vec_with_limit(&compressed, MAX_JSON_BYTES).map_err(|error| {
            if error.status == TINFLStatus::HasMoreOutput { StateProblem::Oversized } else { StateProblem::Damaged }
        })?;
        let memory = serde_json::from_slice(&json).map_err(|_| StateProblem::Damaged)?;
        let signature = STANDARD.decode(signature).unwrap_or_default();
        let verifies = |key| hmac::verify(key, self.signed_text(pull, data).as_bytes(), &signature).is_ok();
        Ok((memory, self.key.as_ref().is_some_and(verifies)))
    }

    /// The signature also covers the pull request and its base branch, because another base may have other
    /// code and rules.
    fn signed_text(&self, pull: &Pull, data: &str) -> String {
        format!("assize.state/1 {} {} {} {data}", self.repo, pull.number, pull.base_ref)
    }
}

/// The steps that shrink a memory, in order. Each is given the severity that blocks, because such findings go last.
const SHRINK_STEPS: [fn(&mut Memory, Severity); 6] =
    [drop_scan_results_and_fixes, drop_minor_findings, drop_paths, drop_evidence, drop_ended_findings, drop_tests];

/// Compresses the memory, and shrinks it step by step until it fits.
fn shrink_and_compress(memory: &mut Memory, fail_on: Severity) -> Option<String> {
    for shrink in SHRINK_STEPS {
        if let Some(data) = compress(memory) {
            return Some(data);
        }
        shrink(memory, fail_on);
    }
    // Halving a list `usize::BITS` times is certain to empty it.
    for _ in 0..usize::BITS {
        if let Some(data) = compress(memory) {
            return Some(data);
        }
        drop_newer_half(memory);
    }
    compress(memory)
}

/// Returns the memory as deflated JSON in base64, or `None` if it is too large.
fn compress(memory: &Memory) -> Option<String> {
    let json = serde_json::to_vec(memory).ok().filter(|json| json.len() <= MAX_JSON_BYTES)?;
    let data = STANDARD.encode(compress_to_vec(&json, COMPRESSION_LEVEL));
    (data.len() <= MAX_ENCODED_BYTES).then_some(data)
}

fn drop_scan_results_and_fixes(memory: &mut Memory, _fail_on: Severity) {
    memory.scanned.clear();
    for remembered in &mut memory.findings {
        remembered.finding.fix = None;
    }
}

fn drop_minor_findings(memory: &mut Memory, fail_on: Severity) {
    memory.retain_findings(|remembered| remembered.finding.severity >= fail_on);
}

fn drop_paths(memory: &mut Memory, _fail_on: Severity) {
    memory.paths.clear();
}

fn drop_evidence(memory: &mut Memory, _fail_on: Severity) {
    memory.baseline = None;
    for remembered in &mut memory.findings {
        remembered.finding.excerpt = Default::default();
        remembered.evidence.clear();
        remembered.related_blocks = None;
        for anchor in &mut remembered.places {
            anchor.twins.clear();
        }
    }
}

/// Drops the findings that were fixed or refuted.
fn drop_ended_findings(memory: &mut Memory, _fail_on: Severity) {
    memory.retain_findings(|remembered| !remembered.is_fixed && remembered.refutation.is_none());
}

/// Their findings stay, and a verifier judges them again.
fn drop_tests(memory: &mut Memory, _fail_on: Severity) {
    for remembered in &mut memory.findings {
        remembered.proof = None;
    }
}

/// The oldest entries come first and are kept, so that a flood of new findings cannot push them out.
fn drop_newer_half(memory: &mut Memory) {
    memory.findings.truncate(memory.findings.len() / 2);
    memory.lost = Memory::all_lost().lost;
    memory.waivers.truncate(memory.waivers.len() / 2);
}
