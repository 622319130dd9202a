//! The releases whose records this one can check.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Release {
    This,
    First,
}

/// The ids of the built-in rules that the first release had.
const FIRST_RULES: &str = include_str!("../../releases/0.1.0-rules.txt");

impl Release {
    pub(super) fn named(version: &str) -> Option<Self> {
        match version {
            env!("CARGO_PKG_VERSION") => Some(Self::This),
            "0.1.0" => Some(Self::First),
            _ => None,
        }
    }

    /// Whether it had the built-in rule `id`.
    pub(super) fn had_rule(self, id: &str) -> bool {
        self == Self::This || FIRST_RULES.lines().any(|had| had == id)
    }
}
