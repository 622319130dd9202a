//! Checks that the configuration in an audit is the one that should have applied.

use std::path::Path;

use assize_config::ConfigFile;
use assize_core::{Redacted, sha256_hex};
use assize_host::Refusal;
use assize_host::files::real_path;
use assize_secrets::has_mark;

use super::options::VerifyOptions;
use super::reloaded::ReloadedReview;
use super::result::Verification;

/// Whether the hash in the record matches the configuration.
pub(super) fn matches_recorded_hash(review: &ReloadedReview<'_>) -> bool {
    let stated = &review.audit.config.sha256;
    let Some(text) = &review.recorded.config else {
        return *stated == review.loaded.settings.setup.loaded.record.sha256;
    };
    let Some(stated) = stated else { return false };
    // The record holds the operator's file decoded and redacted. If that lost anything, the hash cannot be checked.
    if has_mark(text) || text.contains(char::REPLACEMENT_CHARACTER) {
        return true;
    }
    possible_encodings(text).iter().any(|bytes| sha256_hex(bytes) == *stated)
}

/// Returns every file content that decodes to `text`: UTF-8 with and without a byte order mark, and both UTF-16s.
fn possible_encodings(text: &str) -> [Vec<u8>; 4] {
    let with_bom = format!("\u{feff}{text}");
    [
        text.as_bytes().to_vec(),
        with_bom.as_bytes().to_vec(),
        with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}

/// Whether something other than the record shows that its configuration came from the operator or the base branch.
///
/// If `assize verify` was given `--config`, that file settles the question, and a mismatch is added to `result`.
pub(super) fn confirm(
    review: &ReloadedReview<'_>,
    options: &VerifyOptions,
    result: &mut Verification,
) -> Result<bool, Refusal> {
    let ReloadedReview { audit, recorded, loaded, .. } = review;
    if options.config.is_some() {
        if !is_operators_file(review, options)? {
            result.add_differing_field("replay.config");
        }
        return Ok(true);
    }
    if let Some(text) = &recorded.config {
        return Ok(operator_file_still_has(review, text));
    }

    // The configuration was read from a commit, which has to be the change's base or a commit of the base branch.
    let git = &loaded.change.git;
    let Some(trusted) = git.trusted else { return Ok(true) };
    if git.base == Some(trusted) {
        return Ok(true);
    }
    match options.base.as_ref().or(audit.change.base_ref.as_ref()) {
        Some(branch) => Ok(review.repository().is_in_history(trusted, branch)?),
        None => Ok(false),
    }
}

/// Whether the record's configuration is the file that `assize verify` was given as `--config`.
pub(super) fn is_operators_file(review: &ReloadedReview<'_>, options: &VerifyOptions) -> Result<bool, Refusal> {
    let Some(path) = &options.config else { return Ok(false) };
    Ok(review.recorded.config == Some(ConfigFile::at(&review.loaded.settings.host.dir, path)?.redacted()))
}

/// Whether the `--config` file that the record names is outside the work tree, and still holds `text`.
fn operator_file_still_has(review: &ReloadedReview<'_>, text: &Redacted) -> bool {
    let dir = &review.loaded.settings.host.dir;
    let path = Path::new(&review.audit.config.source);
    let Ok(file) = real_path(&dir.join(path)) else { return false };
    // A file inside the work tree may have been written by the change itself.
    if !file.is_file() || review.repository().work_tree().is_some_and(|root| file.starts_with(root)) {
        return false;
    }
    ConfigFile::at(dir, path).is_ok_and(|file| file.redacted() == *text)
}
