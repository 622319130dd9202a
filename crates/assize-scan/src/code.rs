//! The scripts of a file that rules can run on. Each script is parsed once, when a check first needs its syntax tree.

use std::cell::OnceCell;
use std::ops::Range;

use assize_syntax::{FileType, Language, ParseError, Parsed, extension, is_word_char, scripts};
use ast_grep_core::tree_sitter::LanguageExt;
use ast_grep_language::SupportLang;
use memchr::memmem;
use tree_sitter::Tree;

use crate::gap::{Gap, MAX_BYTES};
use crate::unwrapped::Unwrapped;
use crate::{Job, Target};

/// The deepest nesting of syntax nodes that the checks follow.
pub(crate) const MAX_DEPTH: usize = 4000;

/// Returns the ast-grep language of a file type, if rules can be written for it.
///
/// Always get a [`SupportLang`] from here. ast-grep lists more languages than are compiled in, and panics on those.
pub(crate) fn language_of(file_type: &FileType) -> Option<SupportLang> {
    file_type.rule_language()
}

/// Returns the name that a rule's `language` key uses.
pub(crate) fn language_name(language: SupportLang) -> String {
    language.to_string().to_ascii_lowercase()
}

/// One script of a scanned file, with its lazily parsed syntax tree.
pub(crate) struct Code<'a> {
    pub job: &'a Job<'a>,
    pub unwrapped: Unwrapped<'a>,
    pub language: SupportLang,
    parsed: OnceCell<Result<Parsed, Gap>>,
}

impl<'a> Code<'a> {
    /// Returns the file's scripts, except for those that are empty or in a language without rules.
    pub fn in_file(job: &'a Job<'a>, file: Target<'a>) -> Result<Vec<Self>, Gap> {
        let mut found = Vec::new();
        for script in scripts(file.path, file.text.text()).map_err(|error| Gap::Unparsed { line: error.line })? {
            if !script.text.is_empty()
                && let Some(language) = language_of(script.file_type)
            {
                found.push(Self { job, unwrapped: Unwrapped::new(file, script), language, parsed: OnceCell::new() });
            }
        }
        Ok(found)
    }

    /// Reads JavaScript with Flow's types as TSX, whose grammar accepts nearly all of it.
    pub fn read_flow_as_tsx(&mut self) {
        const HEADER_BYTES: usize = 2000;
        let header = &self.text()[..self.text().floor_char_boundary(HEADER_BYTES)];
        let has_pragma = ["@flow", "@noflow"].iter().any(|pragma| whole_words(header, pragma).next().is_some());
        if self.language == SupportLang::JavaScript && has_pragma {
            self.language = SupportLang::Tsx;
        }
    }

    pub fn target(&self) -> Target<'_> {
        self.unwrapped.target()
    }

    pub fn text(&self) -> &str {
        self.target().text.text()
    }

    /// Returns the script's language if Assize can also outline it. Some languages, such as YAML, only support rules.
    pub fn grammar(&self) -> Option<Language> {
        self.unwrapped.script.file_type.grammar()
    }

    /// Converts a byte offset in the script to a line number of the file.
    pub fn file_line(&self, offset: usize) -> u32 {
        self.unwrapped.script.file_line(self.target().text.line_at(offset))
    }

    pub fn tree(&self) -> Result<&Tree, Gap> {
        Ok(&self.parsed()?.tree)
    }

    pub fn parsed(&self) -> Result<&Parsed, Gap> {
        self.parsed.get_or_init(|| self.parse()).as_ref().map_err(|gap| *gap)
    }

    fn parse(&self) -> Result<Parsed, Gap> {
        let text = self.text();
        if text.len() > MAX_BYTES {
            return Err(Gap::TooLarge);
        }
        let grammar = self.language.get_ts_language();
        Parsed::new(&grammar, self.unwrapped.script.file_type, text, self.job.deadline).map_err(|cause| match cause {
            ParseError::Overdue => Gap::Overdue,
            ParseError::TooCostly => Gap::TooCostly,
        })
    }

    /// Fails if a word at one of the `offsets` is on an added line and was not read, so that no rule can match it.
    pub fn ensure_parsed(&self, offsets: impl Iterator<Item = usize>) -> Result<(), Gap> {
        let unread = &self.parsed()?.unread;
        // A script that may be plain text is expected to have syntax errors.
        if self.unwrapped.script.is_doubtful {
            return Ok(());
        }
        let target = self.target();
        let hidden = offsets.filter(|offset| is_in_any(unread, *offset)).filter(|offset| {
            let line = target.text.line_at(*offset);
            target.adds_any(line, line)
        });
        match hidden.min() {
            Some(offset) => Err(Gap::Unread { line: self.file_line(offset) }),
            None => Ok(()),
        }
    }
}

fn is_in_any(sorted_ranges: &[Range<usize>], offset: usize) -> bool {
    let index = sorted_ranges.partition_point(|range| range.end <= offset);
    sorted_ranges.get(index).is_some_and(|range| range.contains(&offset))
}

/// Whether a line is a bundler's output. Every build rewrites such a line, and would repeat the warnings of its
/// sources.
pub(crate) fn is_minified(target: Target<'_>, line: u32) -> bool {
    const MIN_BYTES: usize = 500;
    const BUILD_OUTPUT_WORDS: [&str; 7] = ["min", "bundle", "dist", "build", "static", "public", "vendor"];
    target.text.line(line).len() >= MIN_BYTES
        && extension(target.path).ends_with("js")
        && target.path.split(['/', '.']).any(|part| BUILD_OUTPUT_WORDS.contains(&part))
}

/// Returns the offsets at which `word` occurs and is not part of a longer word.
pub(crate) fn whole_words<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let bytes = text.as_bytes();
    let is_word_byte = |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let is_inside_word = move |at: usize| at > 0 && is_word_byte(at - 1) && is_word_byte(at);
    memmem::find_iter(bytes, word).filter(move |at| !is_inside_word(*at) && !is_inside_word(at + word.len()))
}

/// Returns the names and numbers in a text.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

/// Returns the same as [`words`], each with its offset.
pub(crate) fn located_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    words(text).map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grammar_of_every_rule_language_is_compiled_in() {
        for file_type in FileType::all() {
            if let Some(language) = language_of(file_type) {
                assert!(Parsed::new(&language.get_ts_language(), file_type, "", None).is_ok(), "{language}");
            }
        }
    }
}
