//! Lists the modules that a file loads outside its own tests, whether or not it binds a name to them.

use crate::imports::{import_reader, import_statements, without_comments};
use crate::languages::Language;
use crate::module_path::{Imports, ModulePath, ModuleRoot};
use crate::paths::{extension, folder};
use crate::words::{identifiers, trailing_word, without_bom};

/// The words after which a string is the path of a file to load: in JavaScript, Ruby, PHP and C.
const LOADING_WORDS: [&str; 7] =
    ["from", "import", "include", "include_once", "require", "require_once", "require_relative"];
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Returns each module that the file at `path` may load. `from a import b` gives both `a` and `a.b`.
pub fn loaded_modules(path: &str, text: &str) -> Vec<ModulePath> {
    let text = without_bom(text);
    let without_tests;
    let text = if extension(path) == "rs" {
        without_tests = without_rust_tests(text);
        &without_tests
    } else {
        text
    };
    let mut modules = Vec::new();
    if let Some(read_import) = import_reader(path) {
        for statement in import_statements(text) {
            // One map for each statement, because two statements may bind the same name.
            let mut imports = Imports::new();
            read_import(path, &without_comments(&statement), &mut imports);
            for import in imports.into_values() {
                modules.extend(import.name.map(|name| import.module.child(&name)));
                modules.push(import.module);
            }
        }
    }
    if !matches!(extension(path).as_str(), "go" | "py" | "rs") {
        modules.extend(text.lines().flat_map(quoted_paths).flat_map(|quoted| resolve(path, quoted)));
    }
    modules
}

/// Returns the paths that a line gives to a word such as `require`.
pub(crate) fn quoted_paths(line: &str) -> Vec<&str> {
    let line = line.trim();
    let is_comment = ["//", "/*", "* ", "# "].iter().any(|mark| line.starts_with(mark));
    if let Some((header, _)) = line.strip_prefix("#include <").and_then(|rest| rest.split_once('>')) {
        return vec![header];
    }
    if is_comment || !line.contains(QUOTES) {
        return Vec::new();
    }
    let is_loading = |word: &str| LOADING_WORDS.contains(&word);
    // The path may also end an expression, as in `require ROOT . '/a.php'` and `autoload :A, 'a'`.
    let loads = |before: &str| {
        let is_joined = before.trim_end().ends_with('.') && identifiers(before).any(is_loading);
        is_joined || before.starts_with("autoload") || is_loading(trailing_word(before.trim_end_matches([' ', '('])))
    };
    let pieces: Vec<&str> = line.split(QUOTES).collect();
    pieces.windows(3).filter(|pieces| loads(pieces[0])).map(|pieces| pieces[1]).collect()
}

/// A path may start at the file that names it. Unless it starts with a dot, it may also start at a search path.
fn resolve(path: &str, quoted: &str) -> Vec<ModulePath> {
    let without_extension = match quoted.rsplit_once('.') {
        Some((start, _)) if Language::of_path(quoted).is_some() => start,
        _ => quoted,
    };
    let parts = without_extension.split('/');
    let mut modules = vec![ModulePath::new(ModuleRoot::Top, folder(path).split('/').chain(parts))];
    // In JavaScript one word alone is a package.
    let may_be_own_file = quoted.contains('/') || without_extension != quoted || extension(path) == "rb";
    if may_be_own_file && !quoted.starts_with('.') {
        let parts = without_extension.trim_start_matches(['@', '~', '#', '$']).split('/');
        modules.push(ModulePath::new(ModuleRoot::Anywhere, parts));
    }
    modules
}

/// Leaves out each item that has an attribute such as `#[cfg(test)]`, up to its last line.
fn without_rust_tests(text: &str) -> String {
    let mut kept = String::new();
    let mut test_item_indent = None;
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or_default().trim();
        let indent = line.len() - line.trim_start().len();
        let is_for_tests =
            code.contains("cfg") && !code.contains("not(") && identifiers(code).any(|word| word == "test");
        if is_for_tests && code.starts_with("#![") && indent == 0 {
            break;
        }
        if (is_for_tests && code.starts_with("#[")) || code == "#[test]" {
            test_item_indent.get_or_insert(indent);
        }
        if test_item_indent.is_none() {
            kept.extend([line, "\n"]);
        } else if test_item_indent == Some(indent) && code.ends_with([';', '}']) {
            test_item_indent = None;
        }
    }
    kept
}
