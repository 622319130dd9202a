//! Signed proof that a change was reviewed: an in-toto statement in a DSSE envelope.

mod envelope;
mod keys;
mod statement;

use std::path::Path;

use assize_core::audit::Audit;
use assize_git::{ObjectId, Repository};
use assize_host::{Host, Refusal};
pub(crate) use envelope::{Envelope, OpenError};
pub(crate) use keys::PublicKey;
pub use keys::SigningKey;
pub(crate) use statement::{Review, Statement};

/// Signs a review that ended with `exit_code`, and returns the envelope as JSON. `saved` is the record file's content.
pub fn attest(host: &Host, key: &SigningKey, audit: &Audit, saved: &[u8], exit_code: u8) -> Result<String, Refusal> {
    let base = audit.change.base.as_ref().and_then(ObjectId::from_hex);
    let head = audit.change.head.as_ref().and_then(ObjectId::from_hex);
    let commits = match (base, head) {
        // There is no deadline here, because a review that used up `--timeout` still needs its attestation.
        (Some(base), Some(head)) if base != head => Repository::discover(&host.dir, None)?.commit_marks(base, head)?,
        _ => {
            let series = audit.replay.iter().flat_map(|replay| replay.series.iter().flatten());
            series.map(|step| step.mark.clone()).collect()
        }
    };
    Envelope::seal(&Statement::of(audit, saved, exit_code, commits), key)
        .map_err(|cause| Refusal::Usage(format!("cannot sign the attestation: {cause}")))
}

/// Whether the file has the form of an attestation, whoever signed it.
pub fn is_attestation(path: &Path) -> bool {
    Envelope::read(path).is_ok_and(|envelope| envelope.is_ok())
}
