//! Reads source text: its language, definitions, calls, imports and comments. This crate never touches the disk.
//!
//! Each language that can be parsed has one file under `languages/`. The other file types are rows in `other_types.rs`.

mod code_lines;
mod comments;
mod conventions;
mod detect;
mod file_type;
mod imports;
mod indentation;
mod languages;
mod libraries;
mod loaded_modules;
mod module_path;
mod nodes;
mod non_code;
mod other_types;
mod outline;
mod parse;
mod paths;
mod recovery;
mod scripts;
pub mod shell;
mod signature;
mod test_paths;
mod text_outline;
mod variable_types;
mod walk;
mod wildcard;
mod words;

pub use code_lines::{Lexed, SPACE_IN_STRING, bare_lines, code_lines, lex, lines_with_values};
pub use comments::{Comment, comments};
pub use conventions::{Conventions, FolderScope, Visibility};
pub use file_type::{Content, FileType, is_prose};
pub use imports::{imported_words, is_import, read_imports};
pub use indentation::statement_indents;
pub use languages::{Language, is_constructor_name, receiver_type};
pub use libraries::Ecosystem;
pub use loaded_modules::loaded_modules;
pub use module_path::{Import, Imports, ModulePath, ModuleRoot, is_folder_module, is_source_folder};
pub use outline::{Call, Definition, DefinitionKind, Outline};
pub use parse::{MAX_PARSED_BYTES, ParseError, visit};
pub use paths::{extension, file_name, folder, stem};
pub use recovery::Parsed;
pub use scripts::{Script, Unreadable, scripts};
pub use signature::MAX_SIGNATURE_CHARS;
pub use test_paths::is_test_path;
pub use variable_types::TypeName;
pub use wildcard::matches_wildcard;
pub use words::{identifiers, is_word_char, occurrences, uses};

/// Returns the definitions and calls of a file.
///
/// Falls back to a line-by-line heuristic for a language without a grammar, for text over [`MAX_PARSED_BYTES`], and
/// for text that exhausts the parser's budget. The budget counts steps, so the result is the same on every machine.
pub fn outline(path: &str, text: &str) -> Outline {
    outline_scripts(path, text, |language, text| {
        let tree = parse::within_limits(language, text)?;
        Some(walk::definitions_and_calls(language, &tree, text))
    })
}

/// Returns the definitions of a file. They are the same as in [`outline`], but skipping the calls is faster.
pub fn definitions(path: &str, text: &str) -> Vec<Definition> {
    let outline = outline_scripts(path, text, |language, text| {
        let skeleton = (language.spec().skeleton)(text);
        let tree = parse::within_limits(language, &skeleton)?;
        Some(walk::definitions_only(language, &tree, &skeleton))
    });
    outline.definitions
}

/// Guesses the definitions of a file from its keywords and indentation, which is much faster than parsing.
pub fn rough_definitions(path: &str, text: &str) -> Vec<Definition> {
    text_outline::outline(path, words::without_bom(text)).definitions
}

/// Joins the outlines of a file's scripts. Falls back to the heuristic if no script can be parsed.
fn outline_scripts(path: &str, text: &str, outline_script: impl Fn(Language, &str) -> Option<Outline>) -> Outline {
    let text = words::without_bom(text);
    let mut whole = Outline::default();
    let mut last_line = 0;
    for script in scripts(path, text).unwrap_or_default() {
        // Definitions must stay sorted by line, so a script that overlaps the previous script is skipped.
        if script.file_line(1) < last_line {
            continue;
        }
        let Some(language) = script.file_type.grammar() else { continue };
        if let Some(part) = outline_script(language, &script.text) {
            whole.append(part, |line| script.file_line(line));
            last_line = script.last_file_line();
        }
    }
    if whole.parsed { whole } else { text_outline::outline(path, text) }
}
