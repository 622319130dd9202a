//! Helpers for the default values of keys.

use std::num::NonZeroU32;

use serde::{Deserialize, Deserializer};

/// Deserializes `null` as the default value. YAML gives `null` for a section or a list whose entries are all left
/// out or commented out.
pub(crate) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// Converts a constant to `NonZeroU32`. Zero becomes one.
pub fn positive(number: u32) -> NonZeroU32 {
    NonZeroU32::new(number).unwrap_or(NonZeroU32::MIN)
}
