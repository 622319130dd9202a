//! Reads an environment variable that may have several names, and tells an empty variable from an unset one.

use std::str::FromStr;

use crate::SettingsError;

/// A function that returns the value of an environment variable.
pub(crate) type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Default)]
pub(crate) struct Variable {
    /// The first name that has a non-blank value, and that value, trimmed.
    pub set: Option<(&'static str, String)>,
    /// The first name that is set but blank, if no name has a value.
    pub empty: Option<&'static str>,
}

impl Variable {
    pub fn read(lookup: Lookup<'_>, names: &[&'static str]) -> Self {
        let mut empty = None;
        for &name in names {
            match lookup(name).as_deref().map(str::trim) {
                Some("") => empty = empty.or(Some(name)),
                Some(value) => return Self { set: Some((name, value.into())), empty: None },
                None => {}
            }
        }
        Self { set: None, empty }
    }

    pub fn value(&self) -> Option<&str> {
        self.set.as_ref().map(|(_, value)| value.as_str())
    }

    /// Splits the value into items at commas and line breaks.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.value().unwrap_or_default().split([',', '\n']).map(str::trim).filter(|item| !item.is_empty())
    }

    /// Parses the value, in lower case, if there is one. `expected` completes the error message "it must be ...".
    pub fn parse<T: FromStr>(&self, expected: &str, is_valid: impl Fn(&T) -> bool) -> Result<Option<T>, SettingsError> {
        let Some((name, value)) = &self.set else { return Ok(None) };
        let parsed = value.to_ascii_lowercase().parse().ok().filter(is_valid);
        parsed.map(Some).ok_or_else(|| SettingsError(format!("{name} is {value:?}; it must be {expected}")))
    }
}
