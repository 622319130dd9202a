//! Recognises a unit in both versions of a file.

use std::collections::BTreeMap;

use super::units::{Unit, UnitKind, compact};

pub(super) type UnitsByKey<'c, T> = BTreeMap<&'c str, Vec<&'c T>>;

pub(super) fn by_key<T>(units: &[T], key: fn(&T) -> &str) -> UnitsByKey<'_, T> {
    let mut by_key = UnitsByKey::new();
    for unit in units {
        by_key.entry(key(unit)).or_default().push(unit);
    }
    by_key
}

/// Pairs a file's old and new units. Units that share a key are paired in order, if their number did not change.
pub(super) fn pairs<'c, T>(old: &'c [T], new: &'c [T], key: fn(&T) -> &str) -> Vec<(&'c T, &'c T)> {
    let old = by_key(old, key);
    let mut pairs = Vec::new();
    for (key, new_units) in by_key(new, key) {
        if let Some(old_units) = old.get(key)
            && old_units.len() == new_units.len()
        {
            pairs.extend(old_units.iter().copied().zip(new_units));
        }
    }
    pairs
}

/// Builds a key from the enclosing unit's name, the method of a call such as `app.post(…)`, and the route or the name.
pub(super) fn unit_key(unit: &Unit<'_>, units: &[Unit<'_>]) -> String {
    let outer = unit.parent.map_or("", |parent| units[parent].name);
    let method = if unit.kind == UnitKind::TitledCall {
        compact(&unit.head).rsplit('.').next().unwrap_or_default().replace(['"', '\''], "")
    } else {
        String::new()
    };
    let name = route_decorator(unit).unwrap_or_else(|| unit.name.to_owned());
    format!("{outer} {method} {name}")
}

/// Returns a handler's decorator with its path, such as `@app.post(/refunds`. It stays when the handler is renamed.
fn route_decorator(unit: &Unit<'_>) -> Option<String> {
    let path = unit.head.iter().position(|token| token.is_in_string && token.text.starts_with('/'))?;
    let start = unit.head[..path].iter().rposition(|token| token.text == "@")?;
    let end = path + unit.head[path..].iter().position(|token| token.text == ")")?;
    Some(unit.head[start..end].iter().map(|token| token.text.trim_matches(['"', '\''])).collect())
}
