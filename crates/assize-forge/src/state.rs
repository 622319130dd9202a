//! A review's memory as one line of the summary comment: compressed, and signed with a secret of the operator's.

use std::iter::repeat_n;

use assize_core::Severity;
use assize_core::memory::{Memory, RememberedFinding};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use ring::hmac;

use crate::address::Site;
use crate::{ForgeError, Pull, Result};

/// The rest of the comment is left to the summary.
const MAX_BYTES: usize = 40_000;
const MAX_UNPACKED_BYTES: usize = 4 << 20;
/// The signature is public, so a short key could be guessed from it.
const MIN_KEY_BYTES: usize = 16;
const COMPRESSION: u8 = 9;

assize_core::named_enum! {
    /// Why a pull request's state cannot be relied on.
    pub enum Doubt as "doubt" {
        Damaged = "damaged",
        Oversized = "oversized",
        /// It was edited, or signed with another key.
        Unsigned = "unsigned",
    }
}

/// Signs and checks the states of one repository.
pub(crate) struct Signer {
    key: Option<hmac::Key>,
    repo: String,
}

impl Signer {
    /// The key is `ASSIZE_STATE_KEY`, or else the forge's token.
    pub fn new(site: &Site, lookup: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let own = lookup("ASSIZE_STATE_KEY").map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if own.as_ref().is_some_and(|key| key.len() < MIN_KEY_BYTES) {
            let refusal = format!("ASSIZE_STATE_KEY is too short; give it at least {MIN_KEY_BYTES} random characters");
            return Err(ForgeError::Settings(refusal));
        }
        let secret = own.or_else(|| site.token.clone()).filter(|secret| secret.len() >= MIN_KEY_BYTES);
        let key = secret.map(|secret| hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()));
        Ok(Self { key, repo: site.repo.to_lowercase() })
    }

    /// A state is good for one pull request only, and for one base: another may have other code and other rules.
    fn message(&self, pull: &Pull, data: &str) -> String {
        format!("assize.state/1 {} {} {} {data}", self.repo, pull.number, pull.base_ref)
    }

    /// The memory as text, with as much left out as it takes to fit.
    pub fn write(&self, pull: &Pull, memory: &Memory, fail_on: Severity) -> String {
        let mut memory = memory.clone();
        let fits = |cut: &Cut| {
            cut(&mut memory, fail_on);
            let json = serde_json::to_vec(&memory).ok().filter(|json| json.len() <= MAX_UNPACKED_BYTES)?;
            Some(STANDARD.encode(compress_to_vec(&json, COMPRESSION))).filter(|data| data.len() <= MAX_BYTES)
        };
        let data = CUTS.iter().chain(repeat_n(&HALVE, usize::BITS as usize)).find_map(fits).unwrap_or_default();
        let signature = self.key.as_ref().map(|key| hmac::sign(key, self.message(pull, &data).as_bytes()));
        format!("{data} {}", signature.map(|signature| STANDARD.encode(signature)).unwrap_or_default())
    }

    /// The memory in a state, and whether its signature holds.
    pub fn read(&self, pull: &Pull, state: &str) -> Result<(Memory, bool), Doubt> {
        let (data, signature) = state.split_once(' ').unwrap_or((state, ""));
        if data.len() > MAX_BYTES {
            return Err(Doubt::Oversized);
        }
        let packed = STANDARD.decode(data).map_err(|_| Doubt::Damaged)?;
        let json = decompress_to_vec_with_limit(&packed, MAX_UNPACKED_BYTES).map_err(|error| {
            if error.status == TINFLStatus::HasMoreOutput { Doubt::Oversized } else { Doubt::Damaged }
        })?;
        let memory = serde_json::from_slice(&json).map_err(|_| Doubt::Damaged)?;
        let signature = STANDARD.decode(signature).unwrap_or_default();
        let is_signed = |key| hmac::verify(key, self.message(pull, data).as_bytes(), &signature).is_ok();
        Ok((memory, self.key.as_ref().is_some_and(is_signed)))
    }
}

type Cut = fn(&mut Memory, Severity);

/// What is given up, in this order. The findings that can block go last.
const CUTS: [Cut; 6] = [
    |_, _| {},
    |memory, _| {
        memory.scanned.clear();
        memory.findings.iter_mut().for_each(|kept| kept.finding.fix = None);
    },
    |memory, fail_on| memory.keep_findings(|kept| kept.finding.severity >= fail_on),
    |memory, _| memory.paths.clear(),
    |memory, _| {
        memory.baseline = None;
        for kept in &mut memory.findings {
            (kept.finding.excerpt, kept.evidence) = Default::default();
            kept.places.iter_mut().for_each(|anchor| anchor.twins.clear());
        }
    },
    |memory, _| memory.keep_findings(|kept: &RememberedFinding| !kept.is_fixed && kept.proof.is_none()),
];

/// Those that have stood longest come first, so that a flood of new findings cannot push them out.
const HALVE: Cut = |memory, _| {
    memory.findings.truncate(memory.findings.len() / 2);
    memory.waivers.truncate(memory.waivers.len() / 2);
};
