//! The languages whose grammars are linked. ast-grep names more, and panics when one of those is used.

use std::path::Path;

use ast_grep_core::Language;
use ast_grep_language::SupportLang::{
    self, C, CSharp, Cpp, Go, Java, JavaScript, Php, Python, Ruby, Rust, Tsx, TypeScript,
};

const LINKED: [SupportLang; 12] = [C, Cpp, CSharp, Go, Java, JavaScript, Php, Python, Ruby, Rust, Tsx, TypeScript];

pub(super) fn of_path(path: &str) -> Option<SupportLang> {
    SupportLang::from_path(Path::new(&path.to_ascii_lowercase())).filter(|language| LINKED.contains(language))
}

pub(super) fn name(language: SupportLang) -> String {
    language.to_string().to_ascii_lowercase()
}

/// Reads a name or an alias, in any letter case.
pub(super) fn named(given: &str) -> Result<SupportLang, String> {
    given.trim().parse().ok().filter(|language| LINKED.contains(language)).ok_or_else(|| {
        format!("rules cannot be written for the language `{given}`; use one of {}", LINKED.map(name).join(", "))
    })
}
