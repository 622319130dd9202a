//! The releases of Assize whose records can be verified, and the rules that each of them had.

/// Each earlier release, with the ids of the built-in rules that it added.
const EARLIER: [(&str, &str); 3] = [
    ("0.1.0", include_str!("../../releases/0.1.0-rules.txt")),
    ("0.1.1", include_str!("../../releases/0.1.1-rules.txt")),
    ("0.1.2", include_str!("../../releases/0.1.2-rules.txt")),
];

/// The rules that find more now than they used to: a prefix of their ids, and the last release in which
/// they found less.
const WIDENED: [(&str, &str); 6] = [
    ("code/js-open-redirect", "0.1.1"),
    ("code/js-reflected-html", "0.1.1"),
    ("code/js-request-to-", "0.1.1"),
    ("code/python-request-to-", "0.1.1"),
    ("secret/generic", "0.1.2"),
    ("secret/url-password", "0.1.2"),
];

/// The release of Assize that wrote a record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Release {
    This,
    /// An earlier release, by its index in [`EARLIER`].
    Earlier(usize),
}

impl Release {
    pub(super) const FIRST: Self = Self::Earlier(0);

    /// Looks up a release by its version number.
    pub(super) fn named(version: &str) -> Option<Self> {
        if version == env!("CARGO_PKG_VERSION") {
            return Some(Self::This);
        }
        EARLIER.iter().position(|(name, _)| *name == version).map(Self::Earlier)
    }

    /// Whether the release had the built-in rule `id`, and the rule has not been widened since.
    pub(super) fn had_rule(self, id: &str) -> bool {
        let Self::Earlier(index) = self else { return true };
        let existed = EARLIER[..=index].iter().flat_map(|(_, added)| added.lines()).any(|rule| rule == id);
        let is_this_or_later = |version: &str| EARLIER[index..].iter().any(|(name, _)| *name == version);
        let was_widened_since =
            WIDENED.iter().any(|(prefix, last_narrow)| id.starts_with(prefix) && is_this_or_later(last_narrow));
        existed && !was_widened_since
    }
}
