//! Keeps code out of the known secrets. Otherwise a comment could hide a statement by calling it a password.

use std::ops::Range;

use super::candidates::Candidates;
use crate::bytes::text_before;
use crate::named::code::is_only_a_literal;
use crate::named::strings::StringFinder;
use crate::value_set::ValueSet;
use crate::{Syntax, looks, search};

const QUOTES: [char; 2] = ['"', '\''];

/// The source of a program: a whole file, or a script inside one.
pub struct Program {
    pub text: String,
    /// The ranges of the strings and comments in `text`, sorted.
    pub strings_and_comments: Vec<Range<usize>>,
    /// Whether those ranges came from a parser. If not, a multi-line string may be mistaken for code.
    pub is_exact: bool,
}

/// The candidates that could be code.
pub struct Suspects(ValueSet);

impl Candidates {
    /// Returns the candidates that could be code, or `None` if all of them can only be literals.
    pub fn suspects(&self) -> Option<Suspects> {
        self.matching(|value| !is_only_a_literal(value)).map(Suspects)
    }
}

impl Suspects {
    /// Returns the suspects that the file uses as code. `programs` parses the file, and is called only when needed.
    pub fn code_in(&self, path: &str, text: &str, programs: impl FnOnce() -> Vec<Program>) -> Vec<String> {
        let syntax = Syntax::of_file(path, text);
        let mut strings = StringFinder::default();
        let needs_parsing = |found: Range<usize>| {
            !strings.is_literal_text(text.as_bytes(), &found) && may_be_code(text, &found, syntax, true)
        };
        let mut code = Vec::new();
        // This quick check avoids parsing for nearly every file.
        if !self.0.find(text).into_iter().any(needs_parsing) {
            return code;
        }
        for program in programs() {
            let detected = search::detected_spans(&program.text, syntax);
            for found in self.0.find(&program.text) {
                let is_executed = syntax == Syntax::Shell && is_in_command_substitution(&program.text, found.start);
                let is_literal =
                    (covers(&program.strings_and_comments, &found) && !is_executed) || covers(&detected, &found);
                // A string inside an interpolation is a literal again.
                let is_quoted = is_whole_string(&program.text, &found);
                if !is_literal && !is_quoted && may_be_code(&program.text, &found, syntax, program.is_exact) {
                    code.push(program.text[found].to_owned());
                }
            }
        }
        code
    }
}

/// Whether one of `spans` contains `inner`. The spans must be sorted and must not overlap.
fn covers(spans: &[Range<usize>], inner: &Range<usize>) -> bool {
    let next = spans.get(spans.partition_point(|span| span.end <= inner.start));
    next.is_some_and(|span| span.start <= inner.start && inner.end <= span.end)
}

/// Whether `at` is inside a shell's `$(…)`, which is executed even within a string.
fn is_in_command_substitution(script: &str, at: usize) -> bool {
    const MAX_DISTANCE: usize = 256;
    text_before(script, at, MAX_DISTANCE)
        .rsplit_once("$(")
        .is_some_and(|(_, inside)| !inside.contains([')', '\n', '\'']))
}

fn is_whole_string(text: &str, found: &Range<usize>) -> bool {
    let has_no_quote = !text[found.clone()].contains(QUOTES);
    has_no_quote && text[..found.start].ends_with(QUOTES) && text[found.end..].starts_with(QUOTES)
}

/// Whether the value at `found`, which is outside any string or comment, could be code.
fn may_be_code(text: &str, found: &Range<usize>, syntax: Syntax, is_exact: bool) -> bool {
    let value = &text[found.clone()];
    let has_space = value.contains(char::is_whitespace);
    let is_readable = looks::is_made_of_words(value) && !looks::mixes_letters_and_digits(value);
    match syntax {
        Syntax::Code => is_exact || has_space || is_readable,
        Syntax::Shell => {
            let has_words = looks::percent_in_words(value.as_bytes()) >= 60 && !looks::mixes_letters_and_digits(value);
            has_space || (has_words && value.contains(['|', '&', ';', '<', '>', '(', '=']))
        }
        Syntax::Settings => {
            let starts_line =
                text[..found.start].trim_end_matches([' ', '\t', '-']).ends_with('\n') || found.start == 0;
            let is_key =
                value.contains([':', '=']) || text[found.end..].trim_start_matches(' ').starts_with([':', '=']);
            let is_command = has_space && value.contains(['|', '&', ';', '/', ':', '-']);
            is_command || (starts_line && (has_space || (is_key && is_readable)))
        }
        Syntax::Prose | Syntax::Translations => false,
    }
}
