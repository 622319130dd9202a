//! Reads environment variables through a function that the caller supplies.

/// A function that returns the value of an environment variable.
pub(crate) type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Returns the trimmed value of the first of these variables that is set and not blank.
pub(crate) fn first_set(lookup: Lookup<'_>, names: &[&str]) -> Option<String> {
    names.iter().filter_map(|name| lookup(name)).map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}
