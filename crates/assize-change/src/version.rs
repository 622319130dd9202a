//! The old or the new text of a file, and the forms that are derived from it.

use std::sync::{Arc, OnceLock};

use assize_core::RedactedLines;
use assize_core::text::Lines;
use assize_secrets::{Numbering, Syntax, hide_reported, without_numbers};
use assize_syntax::{Definition, DefinitionKind};

use crate::anchor::{WordHash, word_hashes};
use crate::quote::Squeezed;

/// One version of a file. Each derived form is computed on first use and cached, because many batches ask for it.
#[derive(Default)]
pub struct Version {
    /// The text with its secrets. Only scanners, fingerprints and anchors may use it.
    pub raw: Arc<Lines>,
    syntax: Syntax,
    /// The numbers that tell redacted secrets apart.
    pub(crate) numbering: Arc<Numbering>,
    shown: OnceLock<RedactedLines>,
    squeezed: OnceLock<Squeezed>,
    redacted_variants: OnceLock<Vec<Version>>,
    raw_code_only: OnceLock<Vec<String>>,
    code_only: OnceLock<Vec<String>>,
    functions: OnceLock<Vec<Definition>>,
    indents: OnceLock<Option<Vec<usize>>>,
    words: OnceLock<Vec<Vec<WordHash>>>,
}

impl Version {
    pub fn new(path: &str, text: String) -> Self {
        Self { syntax: Syntax::of_file(path, &text), raw: Arc::new(Lines::new(text)), ..Self::default() }
    }

    /// Creates a version from text that is already redacted. Its raw text is empty.
    pub fn of_redacted(lines: RedactedLines) -> Self {
        Self { shown: lines.into(), ..Self::default() }
    }

    /// Returns the text with its secrets redacted, which is what a model or a user may see.
    pub fn shown(&self) -> &RedactedLines {
        self.shown.get_or_init(|| RedactedLines::of(&self.raw, self.syntax, &self.numbering))
    }

    /// Whether anything is redacted in the lines from `first_line` to `last_line`.
    pub(crate) fn has_secret_in(&self, first_line: u32, last_line: u32) -> bool {
        self.shown().span(first_line, last_line) != self.raw.span(first_line, last_line)
    }

    /// Returns the redacted lines without comments, white space or the numbers of secrets. `path` gives the language.
    pub fn code_only(&self, path: &str) -> &[String] {
        let has_nothing_redacted = std::ptr::eq(&**self.shown(), &*self.raw);
        if has_nothing_redacted {
            return self.raw_code_only(path);
        }
        self.code_only.get_or_init(|| assize_syntax::bare_lines(path, &without_numbers(self.shown().text())))
    }

    /// Returns the raw lines without comments or white space. `path` gives the language.
    ///
    /// Anchors use the raw text, because what is redacted can differ from one review to the next.
    pub(crate) fn raw_code_only(&self, path: &str) -> &[String] {
        self.raw_code_only.get_or_init(|| assize_syntax::bare_lines(path, self.raw.text()))
    }

    /// Returns the functions and methods, in order. `path` gives the language.
    pub(crate) fn functions(&self, path: &str) -> &[Definition] {
        self.functions.get_or_init(|| {
            let mut definitions = assize_syntax::outline(path, self.shown().text()).definitions;
            definitions.retain(|found| matches!(found.kind, DefinitionKind::Function | DefinitionKind::Method));
            definitions
        })
    }

    /// Returns the indentation of each line's statement, in a language where that has a meaning.
    pub(crate) fn indents(&self, path: &str) -> Option<&[usize]> {
        self.indents.get_or_init(|| assize_syntax::statement_indents(path, self.raw.text())).as_deref()
    }

    /// Returns the hashes of the words on a redacted line.
    pub(crate) fn words(&self, line: u32) -> &[WordHash] {
        let of_line = |line| word_hashes(self.shown().line(line));
        let all = self.words.get_or_init(|| (1..=self.raw.count()).map(of_line).collect());
        all.get(line as usize - 1).map_or(&[], Vec::as_slice)
    }

    /// Returns the text as it is redacted in a record's excerpt, and as releases up to 0.1.2 redacted it for memory.
    ///
    /// A variant that is the same as the raw text is left out.
    pub(crate) fn redacted_variants(&self, path: &str) -> &[Self] {
        self.redacted_variants.get_or_init(|| {
            let as_in_excerpt = without_numbers(self.shown().text()).into_owned();
            let as_in_old_releases = hide_reported(self.raw.text(), self.syntax);
            [as_in_excerpt, as_in_old_releases]
                .into_iter()
                .filter(|text| text != self.raw.text())
                .map(|text| Self::new(path, text))
                .collect()
        })
    }

    /// Returns the redacted text without white space, for finding quotes.
    pub fn squeezed(&self) -> &Squeezed {
        self.squeezed.get_or_init(|| Squeezed::new(self.shown()))
    }
}
