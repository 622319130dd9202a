//! The releases whose records this one can check.

/// Each earlier release, with the ids of the built-in rules that it added.
const EARLIER: [(&str, &str); 3] = [
    ("0.1.0", include_str!("../../releases/0.1.0-rules.txt")),
    ("0.1.1", include_str!("../../releases/0.1.1-rules.txt")),
    ("0.1.2", include_str!("../../releases/0.1.2-rules.txt")),
];

/// The starts of the ids that find more now than they did, each with the last release in which they found less.
const WIDENED: [(&str, &str); 6] = [
    ("code/js-open-redirect", "0.1.1"),
    ("code/js-reflected-html", "0.1.1"),
    ("code/js-request-to-", "0.1.1"),
    ("code/python-request-to-", "0.1.1"),
    ("secret/generic", "0.1.2"),
    ("secret/url-password", "0.1.2"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Release {
    This,
    /// By its place among the earlier ones.
    Earlier(usize),
}

impl Release {
    pub(super) const FIRST: Self = Self::Earlier(0);

    pub(super) fn named(version: &str) -> Option<Self> {
        let earlier = || EARLIER.iter().position(|(name, _)| *name == version).map(Self::Earlier);
        (version == env!("CARGO_PKG_VERSION")).then_some(Self::This).or_else(earlier)
    }

    /// Whether it had the built-in rule `id`, as it is now.
    pub(super) fn had_rule(self, id: &str) -> bool {
        let Self::Earlier(place) = self else { return true };
        let is_this_or_later = |release: &str| EARLIER[place..].iter().any(|(name, _)| *name == release);
        EARLIER[..=place].iter().flat_map(|(_, added)| added.lines()).any(|had| had == id)
            && !WIDENED.iter().any(|(start, last)| id.starts_with(start) && is_this_or_later(last))
    }
}
