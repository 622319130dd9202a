//! Which keys a file writes, as opposed to leaving them at their defaults.

use std::collections::BTreeSet;

use assize_core::yaml;
use assize_host::Refusal;
use serde_json::Value;

use crate::file::ConfigFile;

/// Such as `gate` and `gate.fail_on`.
pub(crate) type Keys = BTreeSet<String>;

/// A file as plain data. An untagged enum would not do: it takes a YAML tag for a key, where the configuration ignores it.
pub(crate) fn data_of(file: &ConfigFile) -> Result<Value, Refusal> {
    Ok(yaml::parse(&file.name, &file.content)?)
}

pub(crate) fn keys_of(data: &Value) -> Keys {
    let with_those_below = |(name, inner): (&String, &Value)| {
        keys_of(inner).iter().map(|key| format!("{name}.{key}")).chain([name.clone()]).collect::<Vec<_>>()
    };
    data.as_object().into_iter().flatten().flat_map(with_those_below).collect()
}
