//! The table's languages as ast-grep knows them. It names more, and panics when one of those is used.

use assize_syntax::{FileType, Language};
use ast_grep_language::SupportLang;

pub(super) fn of(language: Language) -> Option<SupportLang> {
    language.name().parse().ok()
}

pub(super) fn name(language: SupportLang) -> String {
    language.to_string().to_ascii_lowercase()
}

/// Reads a name or an alias, in any letter case.
pub(super) fn named(given: &str) -> Result<SupportLang, String> {
    Language::from_name(given).and_then(of).ok_or_else(|| {
        let names: Vec<&str> = FileType::all().iter().filter_map(FileType::grammar).map(Language::name).collect();
        format!("rules cannot be written for the language `{given}`; use one of {}", names.join(", "))
    })
}
