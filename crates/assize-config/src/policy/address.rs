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
    // Some forges write `~` before an owner.
    let segments: Vec<&str> = path.split('/').map(|segment| segment.trim_start_matches('~')).collect();
    // Others have the owner at the start of the host's name.
    let owner_in_host = remote.host.split('.').next().unwrap_or_default().to_lowercase();
    let parts = [&[owner_in_host.as_str()], &segments[..]].concat();
    alternatives(pattern.as_str()).iter().any(|alternative| fits_parts(alternative, &parts))
}

/// `parts` are the start of the host's name, and then the segments of the path.
fn fits_parts(pattern: &str, parts: &[&str]) -> bool {
    let pieces: Vec<&str> = pattern.split('/').filter(|piece| !piece.is_empty()).collect();
    let (Some(owner), Some(name), [before_last @ .., last]) = (pieces.first(), pieces.last(), parts) else {
        return false;
    };
    // A plain `OWNER/NAME` is sure to end in the name.
    let is_plain = parts.len() == 3;
    if is_plain && !fits_any(name, &[last]) {
        return false;
    }
    fits_any(owner, before_last) && pieces[1..].iter().all(|piece| fits_any(piece, parts))
}

/// Whether `pattern`, which was written as an address, may name the repository `name` with more parts than that has.
pub(super) fn may_hold_name(pattern: &Glob, name: &str) -> bool {
    let name = comparable_name(name);
    let mut segments = name.rsplit('/');
    let [Some(last), Some(parent)] = [segments.next(), segments.next()] else { return false };
    alternatives(pattern.as_str()).iter().any(|alternative| {
        let pieces: Vec<&str> = alternative.split('/').collect();
        pieces.len() > 2 && pieces.contains(&parent) && pieces.last().is_some_and(|piece| fits_any(piece, &[last]))
    })
}

/// Writes out the lists in `pattern`, so that `a/{b,c}` gives `a/b` and `a/c`.
fn alternatives(pattern: &str) -> Vec<String> {
    let innermost = pattern.split_once('}').and_then(|(start, after)| Some((start.rsplit_once('{')?, after)));
    let Some(((before, list), after)) = innermost else { return vec![pattern.to_owned()] };
    list.split(',').flat_map(|item| alternatives(&format!("{before}{item}{after}"))).collect()
}

/// A piece that is no pattern on its own may fit anything.
fn fits_any(piece: &str, parts: &[&str]) -> bool {
    piece.parse::<Glob>().map_or(true, |glob| parts.iter().any(|part| glob.matches(part)))
}
