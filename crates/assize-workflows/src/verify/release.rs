//! Tells the release of Assize that wrote a record from this one.

use std::cmp::Ordering;

use semver::Version;

/// The release that a record names. That is only the record's word, so an earlier one never excuses a pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Release {
    This,
    Earlier,
    /// A later release, or no release at all.
    Unknown,
}

impl Release {
    pub(super) fn named(version: &str) -> Self {
        let (Ok(named), Ok(own)) = (Version::parse(version), Version::parse(env!("CARGO_PKG_VERSION"))) else {
            return Self::Unknown;
        };
        match named.cmp(&own) {
            Ordering::Less => Self::Earlier,
            Ordering::Equal => Self::This,
            Ordering::Greater => Self::Unknown,
        }
    }
}
