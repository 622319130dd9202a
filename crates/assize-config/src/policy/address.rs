//! Notices an entry of `repositories` that may be meant for this repository, although it does not match its name.
//!
//! The path of an address may hold more than the name, as in `acme/_git/billing`, or less. No list of forges could say
//! which part is the name, so such an entry is neither applied nor skipped: the operator has to give the name.

use assize_core::globs::Glob;
use assize_core::subject::Remote;

use crate::sections::comparable_name;

/// Whether `pattern` may name the repository at `address`: each part of the pattern fits some part of the address.
pub(super) fn may_name(pattern: &Glob, address: &str) -> bool {
    let Some(remote) = Remote::parse(address) else { return false };
    let path = comparable_name(remote.path);
    if pattern.matches(&path) {
        return true;
    }
    let segments: Vec<&str> = path.split('/').collect();
    // Some forges have the owner at the start of the host's name.
    let owner = remote.host.split('.').next().unwrap_or_default().to_lowercase();
    let pieces: Vec<&str> = pattern.as_str().split('/').filter(|piece| !piece.is_empty()).collect();

    // A plain `OWNER/NAME` is sure to end in the name.
    if let ([_, name], Some(last)) = (&segments[..], pieces.last())
        && !fits(last, name)
    {
        return false;
    }
    pieces.iter().all(|piece| fits(piece, &owner) || segments.iter().any(|segment| fits(piece, segment)))
}

/// Whether `pattern`, which was written as an address, may name the repository `name` with more parts than that has.
pub(super) fn may_hold_name(pattern: &Glob, name: &str) -> bool {
    let name = comparable_name(name);
    let pieces: Vec<&str> = pattern.as_str().split('/').collect();
    let mut segments = name.rsplit('/');
    let [Some(last), Some(parent)] = [segments.next(), segments.next()] else { return false };
    pieces.len() > 2 && pieces.contains(&parent) && pieces.last().is_some_and(|piece| fits(piece, last))
}

/// A piece that is no pattern on its own was cut from a list such as `{a/b,c/d}`, and may fit anything.
fn fits(piece: &str, part: &str) -> bool {
    piece.contains(',') && !piece.contains('{') || piece.parse::<Glob>().map_or(true, |glob| glob.matches(part))
}
