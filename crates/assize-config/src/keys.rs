//! Finds the keys that a configuration file sets explicitly, as opposed to leaving them at their defaults.

use std::collections::BTreeSet;

use assize_core::yaml;
use assize_host::Refusal;
use serde_json::Value;

use crate::file::ConfigFile;

/// The dotted paths of keys at every depth, such as `gate` and `gate.fail_on`.
pub(crate) type Keys = BTreeSet<String>;

/// Parses a file as untyped data.
///
/// An untagged enum would not work here: it takes a YAML tag for a key, whereas `Config` ignores tags.
pub(crate) fn parse_untyped(file: &ConfigFile) -> Result<Value, Refusal> {
    Ok(yaml::parse(&file.name, &file.content)?)
}

/// Returns the keys of `data` and of the maps nested in it. Lists are not entered.
pub(crate) fn keys_of(data: &Value) -> Keys {
    let mut keys = Keys::new();
    let Some(map) = data.as_object() else { return keys };
    for (name, value) in map {
        keys.insert(name.clone());
        keys.extend(keys_of(value).iter().map(|nested| format!("{name}.{nested}")));
    }
    keys
}
