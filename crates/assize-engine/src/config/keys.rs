//! Which keys a file writes, as opposed to leaving them at their defaults.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::yaml;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::file::ConfigFile;
use crate::Refusal;

/// Such as `gate` and `gate.fail_on`.
pub(super) type Keys = BTreeSet<String>;

/// A file without its values.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Outline {
    Map(BTreeMap<String, Outline>),
    List(Vec<Outline>),
    Value(IgnoredAny),
}

impl Outline {
    pub(super) fn of(file: &ConfigFile) -> Result<Self, Refusal> {
        Ok(yaml::parse::<Option<Self>>(&file.name, &file.content)?.unwrap_or(Self::Value(IgnoredAny)))
    }

    pub(super) fn keys(&self) -> Keys {
        let Self::Map(sections) = self else { return Keys::new() };
        let below =
            sections.iter().flat_map(|(name, inner)| inner.keys().into_iter().map(move |key| format!("{name}.{key}")));
        sections.keys().cloned().chain(below).collect()
    }

    /// The items of the list under `key`.
    pub(super) fn items(&self, key: &str) -> &[Self] {
        match self {
            Self::Map(sections) if let Some(Self::List(items)) = sections.get(key) => items,
            _ => &[],
        }
    }
}
