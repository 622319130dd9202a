//! Definitions, calls and uses from source text. Text in, values out: nothing here touches the disk.

mod calls;
mod definitions;
mod language;
mod outline;
mod parse;
mod paths;
mod plain;
pub mod shell;
mod signature;
mod uses;
mod walk;

pub use language::Language;
pub use outline::{Call, Definition, Kind, Outline};
pub use parse::MAX_PARSED_BYTES;
pub use paths::is_test_path;
pub use signature::MAX_SIGNATURE_CHARS;
pub use uses::uses;

/// The definitions and calls of a file.
///
/// A line-by-line heuristic stands in for a language without a grammar, for text over [`MAX_PARSED_BYTES`] and for
/// text that exhausts the parser's work budget. The budget counts steps, so the result is the same on every machine.
pub fn outline(path: &str, text: &str) -> Outline {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    Language::of_file(path, text)
        .and_then(|language| Some(walk::outline(language, &parse::parse(language, text)?, text)))
        .unwrap_or_else(|| plain::outline(path, text))
}
