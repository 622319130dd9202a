//! Reads a project's own files, and says which signs of the table they show.
//!
//! | sign | holds if |
//! |---|---|
//! | `eslint.config.*` | a file matches |
//! | `pyproject.toml#tool/mypy` | it also has this key; `*` is any key or item |
//! | `package.json#scripts/test=bun test` | the value also contains this text |
//! | `package:mypy` | the project depends on this package |

use std::collections::BTreeSet;
use std::path::Path;

use assize_core::text::decode;
use assize_core::yaml::MAX_FILE_BYTES;
use assize_syntax::{extension, file_name, matches_wildcard};
use serde_json::Value;

use super::table::{Ecosystem, Form, Tool};

/// The most parts that the path in a sign has.
const MAX_SIGN_DEPTH: usize = 3;

/// A folder of the repository, seen as a project of one ecosystem.
pub(super) struct Project<'r> {
    root: &'r Path,
    /// The path from the root, which is empty for the root itself.
    pub folder: &'r str,
    /// The paths of its files, from `folder`.
    files: Vec<&'r str>,
    packages: BTreeSet<String>,
}

impl<'r> Project<'r> {
    /// `paths` are all the files of the repository.
    pub fn new(root: &'r Path, folder: &'r str, paths: &'r [String], ecosystem: &Ecosystem) -> Self {
        let prefix = within(folder, "");
        let files = paths.iter().filter_map(|path| path.strip_prefix(&prefix));
        let files = files.filter(|path| path.split('/').count() <= MAX_SIGN_DEPTH).collect();
        let mut project = Self { root, folder, files, packages: BTreeSet::new() };
        let lists: Vec<Value> = ecosystem.packages.iter().flat_map(|place| project.values(place)).collect();
        project.packages = lists.iter().flat_map(package_names).collect();
        project
    }

    /// Returns the way to call `tool` here, or `None` if the project does not use it.
    pub fn form_of<'t>(&self, tool: &'t Tool) -> Option<&'t Form> {
        if !self.shows_any(&tool.signs) || self.shows_any(&tool.unless) {
            return None;
        }
        tool.forms.iter().find(|form| self.meets(&form.when))
    }

    pub fn shows_any(&self, signs: &[String]) -> bool {
        signs.iter().any(|sign| self.shows(sign))
    }

    /// Whether a condition holds. An empty one always does.
    pub fn meets(&self, condition: &[String]) -> bool {
        condition.is_empty() || self.shows_any(condition)
    }

    fn shows(&self, sign: &str) -> bool {
        if let Some(package) = sign.strip_prefix("package:") {
            return self.packages.contains(package);
        }
        if let Some((place, text)) = sign.split_once('=') {
            return self.values(place).iter().any(|value| value.to_string().contains(text));
        }
        if sign.contains('#') { !self.values(sign).is_empty() } else { !self.files_matching(sign).is_empty() }
    }

    pub fn files_matching(&self, pattern: &str) -> Vec<&'r str> {
        self.files.iter().copied().filter(|path| matches_path(pattern, path)).collect()
    }

    /// Returns the values at a place such as `FILE#KEY/KEY`. A file that cannot be read or parsed has none.
    fn values(&self, place: &str) -> Vec<Value> {
        let (pattern, keys) = place.split_once('#').unwrap_or((place, ""));
        let mut values: Vec<Value> = self.files_matching(pattern).iter().filter_map(|path| self.read(path)).collect();
        for key in keys.split_terminator('/') {
            values = values.into_iter().flat_map(|value| children(value, key)).collect();
        }
        values
    }

    fn read(&self, path: &str) -> Option<Value> {
        let file = self.root.join(self.folder).join(path);
        if !file.is_file() {
            return None;
        }
        let bytes = assize_system::read_at_most(&file, MAX_FILE_BYTES).ok()?;
        parse(path, &decode(&bytes))
    }
}

/// Joins a project's folder and a path inside it.
pub(super) fn within(folder: &str, path: &str) -> String {
    if folder.is_empty() { path.to_owned() } else { format!("{folder}/{path}") }
}

/// Whether `path` matches `pattern`, in which a `*` stays within one name.
pub(super) fn matches_path(pattern: &str, path: &str) -> bool {
    pattern.split('/').count() == path.split('/').count()
        && pattern.split('/').zip(path.split('/')).all(|(pattern, name)| matches_wildcard(pattern, name))
}

/// Parses a file by its name. One in no known format is a string.
fn parse(path: &str, text: &str) -> Option<Value> {
    let format = if file_name(path) == "Pipfile" { "toml".to_owned() } else { extension(path) };
    match format.as_str() {
        "toml" => Some(from_toml(toml_edit::Document::parse(text).ok()?.as_item())),
        // This parser takes the comments and trailing commas of a tsconfig.json.
        "json" => assize_core::json::parse_start(text).ok().map(|(value, _)| value),
        "yaml" => assize_core::yaml::parse(path, text.as_bytes()).ok(),
        "ini" | "cfg" => {
            let mut ini = configparser::ini::Ini::new();
            ini.set_multiline(true);
            serde_json::to_value(ini.read(text.to_owned()).ok()?).ok()
        }
        _ => Some(Value::from(text)),
    }
}

/// Converts tables, arrays and strings. No sign asks for another value.
fn from_toml(item: &toml_edit::Item) -> Value {
    if let Some(table) = item.as_table_like() {
        return table.iter().map(|(key, item)| (key, from_toml(item))).collect();
    }
    match item.as_array() {
        Some(array) => array.iter().filter_map(toml_edit::Value::as_str).collect(),
        None => Value::from(item.as_str()),
    }
}

fn children(value: Value, key: &str) -> Vec<Value> {
    match (value, key) {
        (Value::Object(fields), "*") => fields.into_iter().map(|(_, value)| value).collect(),
        (Value::Array(items), "*") => items,
        (Value::Object(mut fields), _) => Vec::from_iter(fields.remove(key)),
        _ => Vec::new(),
    }
}

/// Reads the names in a list of dependencies: the keys of a table, or the start of each line such as `mypy>=1.0`.
fn package_names(list: &Value) -> Vec<String> {
    let name = |requirement: &str| -> String {
        let is_in_name = |c: &char| c.is_alphanumeric() || "@/._-".contains(*c);
        requirement.trim_start().chars().take_while(is_in_name).collect::<String>().to_lowercase().replace('_', "-")
    };
    match list {
        Value::String(lines) => lines.lines().map(name).collect(),
        Value::Array(items) => items.iter().flat_map(package_names).collect(),
        Value::Object(fields) => fields.keys().map(|key| name(key)).collect(),
        _ => Vec::new(),
    }
}
