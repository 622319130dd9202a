//! Finds the import statements of a file from its text, without parsing it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::languages::{ImportReader, Language};
use crate::module_path::Imports;
use crate::paths::extension;
use crate::words::{identifiers, is_word_char};

/// The number of lines after which an import with an unclosed bracket is cut off.
const MAX_IMPORT_LINES: usize = 100;
/// Lines of this length or more are skipped.
const MAX_LINE_BYTES: usize = 1000;

/// The import prefixes of all languages, without duplicates.
static IMPORT_PREFIXES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let prefixes = Language::ALL.iter().flat_map(|language| language.spec().import_prefixes);
    prefixes.copied().collect::<BTreeSet<_>>().into_iter().collect()
});

/// Whether a line starts an import statement in any language.
pub fn is_import(line: &str) -> bool {
    IMPORT_PREFIXES.iter().any(|prefix| line.starts_with(prefix)) || line.contains("= require(")
}

/// Returns what each imported name of a file refers to. The result is empty if the language has no import reader.
pub fn read_imports(path: &str, text: &str) -> Imports {
    let mut imports = Imports::new();
    if let Some(read_import) = import_reader(path) {
        for statement in import_statements(text) {
            read_import(path, &without_comments(&statement), &mut imports);
        }
    }
    imports
}

/// Returns the words in a file's import statements. `credit-card` gives itself, `credit` and `card`. A wildcard import
/// gives `*`.
pub fn imported_words(text: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for statement in import_statements(text) {
        let hyphenated = statement.split(|c| !is_word_char(c) && c != '-').filter(|word| word.contains('-'));
        words.extend(identifiers(&statement).chain(hyphenated).map(str::to_owned));
        if statement.trim_end_matches(';').ends_with('*') {
            words.insert("*".to_owned());
        }
    }
    words
}

pub(crate) fn import_reader(path: &str) -> Option<ImportReader> {
    let own_language = Language::of_path(path);
    let extension = extension(path);
    let reads_file = |language: &&Language| match language.spec().import_extensions {
        Some(extensions) => extensions.contains(&extension.as_str()),
        None => own_language == Some(**language),
    };
    Language::ALL.iter().find(reads_file)?.spec().read_import
}

pub(crate) fn without_comments(statement: &str) -> String {
    let lines = statement.lines().filter_map(|line| line.split(" #").next()?.split(" //").next());
    let code: Vec<&str> = lines.filter(|line| !line.starts_with("//") && !line.starts_with('#')).collect();
    code.join("\n")
}

/// Returns a file's import statements. A statement that opens a bracket includes the lines up to the closing bracket.
pub(crate) fn import_statements(text: &str) -> Vec<String> {
    let mut statements: Vec<String> = Vec::new();
    let mut lines_left = 0;
    for line in text.lines().map(str::trim).filter(|line| line.len() < MAX_LINE_BYTES) {
        if is_import(line) {
            statements.push(line.to_owned());
            // The braces of `mod name {` contain code, not imported names.
            let opens_list = line.ends_with(['{', '(']) && !line.split(' ').any(|word| word == "mod");
            lines_left = if opens_list { MAX_IMPORT_LINES } else { 0 };
        } else if lines_left > 0
            && let Some(statement) = statements.last_mut()
        {
            statement.push('\n');
            statement.push_str(line);
            let closes_list = line.starts_with(['}', ')']) && !line.ends_with(',');
            lines_left = if closes_list { 0 } else { lines_left - 1 };
        }
    }
    statements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_are_followed_over_lines() {
        let found = imported_words("import {\n  pay,\n} from './credit-card'\nconst other = 1\n");
        assert!(found.contains("pay") && found.contains("credit-card") && !found.contains("other"));
    }
}
