//! Builds the dotted names by which the data files refer to values and calls, such as `sqlite3.connect.cursor`.

use std::rc::Rc;

/// The name of the HTTP request object, whatever the code calls it.
pub(super) const REQUEST: &str = "request";
/// The name of the HTTP response object, whatever the code calls it.
pub(super) const RESPONSE: &str = "response";
/// The name of the function that gives a new promise its value, whatever the code calls it.
pub(super) const RESOLVE: &str = "<resolve>";

pub(super) const MAX_NAME_BYTES: usize = 160;

/// Returns `whole.part`. A name that is too long loses its start.
pub(super) fn dotted(whole: &str, part: &str) -> Rc<str> {
    let name = format!("{whole}.{part}");
    name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..].into()
}

/// Converts the path of a module to a dotted name: `"node:fs/promises"` becomes `fs.promises`.
pub(super) fn module_name(path: &str) -> String {
    path.trim_matches(['"', '\'', '.']).trim_start_matches("node:").replace('/', ".")
}

/// Returns the first dotted name in a type or a decorator, such as `app.get` in `@app.get("/")`.
pub(super) fn first_dotted_name(code: &str) -> &str {
    let is_name_character = |c: char| c.is_alphanumeric() || "._".contains(c);
    code.split(|c| !is_name_character(c)).find(|word| !word.is_empty()).unwrap_or_default()
}

/// Returns a name that is the same for a field and its getter: `userName` and `getUserName` both give `username`.
pub(super) fn field_name(name: &str) -> String {
    name.to_ascii_lowercase().trim_start_matches("get").to_owned()
}
