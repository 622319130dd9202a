//! Definitions, calls and uses from source text. Text in, values out: nothing here touches the disk.

mod calls;
mod code_lines;
mod definitions;
mod file_type;
mod indentation;
mod language;
mod outline;
mod parse;
mod paths;
mod plain;
mod scripts;
pub mod shell;
mod signature;
mod skeleton;
mod table;
mod uses;
mod walk;

pub use code_lines::{Lexed, SPACE_IN_STRING, bare_lines, code_lines, lex};
pub use file_type::{Content, FileType};
pub use indentation::statement_indents;
pub use language::Language;
pub use outline::{Call, Definition, Kind, Outline};
pub use parse::{GaveUp, MAX_PARSED_BYTES, parse, parse_with, visit};
pub use paths::{extension, file_name, is_test_path};
pub use scripts::{Script, Unreadable, scripts};
pub use signature::MAX_SIGNATURE_CHARS;
pub use uses::uses;

/// The definitions and calls of a file.
///
/// A line-by-line heuristic stands in for a language without a grammar, for text over [`MAX_PARSED_BYTES`] and for
/// text that exhausts the parser's work budget. The budget counts steps, so the result is the same on every machine.
pub fn outline(path: &str, text: &str) -> Outline {
    outline_by(path, text, |language, text| {
        Some(walk::outline(language, &parse::if_cheap(language, text)?, text, true))
    })
}

/// The definitions of [`outline`] without its calls, in less time.
pub fn definitions(path: &str, text: &str) -> Vec<Definition> {
    let of_skeleton = |language, text: &str| {
        let text = skeleton::skeleton(language, text);
        Some(walk::outline(language, &parse::if_cheap(language, &text)?, &text, false))
    };
    outline_by(path, text, of_skeleton).definitions
}

/// The definitions that keywords and indentation show, in a fraction of the time that a grammar takes.
pub fn rough_definitions(path: &str, text: &str) -> Vec<Definition> {
    plain::outline(path, text.strip_prefix('\u{feff}').unwrap_or(text)).definitions
}

fn outline_by(path: &str, text: &str, read: impl Fn(Language, &str) -> Option<Outline>) -> Outline {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let parsed = |script: &Script<'_>| read(script.file_type.grammar()?, &script.text);
    let mut whole = Outline::default();
    let mut last_line = 0;
    for script in scripts(path, text).unwrap_or_default() {
        // Definitions have to stay in the order of their lines, so a second reading of the same lines is left out.
        if let Some(part) = (script.file_line(1) >= last_line).then(|| parsed(&script)).flatten() {
            whole.append(part, |line| script.file_line(line));
            last_line = script.last_file_line();
        }
    }
    if whole.parsed { whole } else { plain::outline(path, text) }
}
