//! Keeping code out of the known values. Otherwise a comment could hide a statement by calling it a password.

use std::ops::Range;

use super::{Candidates, Values};
use crate::bytes::text_before;
use crate::named::code::is_only_a_literal;
use crate::named::strings::Strings;
use crate::{Syntax, looks, search};

const QUOTES: [char; 2] = ['"', '\''];

/// A program, or the part of a file that is one.
pub struct Program {
    pub text: String,
    /// In order.
    pub strings_and_comments: Vec<Range<usize>>,
    /// Whether those are certain. If not, a string of several lines may pass for code.
    pub is_exact: bool,
}

/// The candidates that could be code.
pub struct Suspects(Values);

impl Candidates {
    /// None if all candidates can only be literals.
    pub fn suspects(&self) -> Option<Suspects> {
        self.those(|value| !is_only_a_literal(value)).map(Suspects)
    }
}

impl Suspects {
    /// Those that a file has in a place where no literal can stand. `programs` reads the file, if that is needed.
    pub fn code_in(&self, path: &str, text: &str, programs: impl FnOnce() -> Vec<Program>) -> Vec<String> {
        let syntax = Syntax::of_file(path, text);
        let mut strings = Strings::default();
        let is_suspect = |found: Range<usize>| {
            !strings.holds_as_text(text.as_bytes(), &found) && may_be_code(text, &found, syntax, true)
        };
        let mut code = Vec::new();
        // This spares nearly every file a parser.
        if !self.0.find(text).into_iter().any(is_suspect) {
            return code;
        }
        for program in programs() {
            let named = search::hidden_by_look(&program.text, syntax);
            for found in self.0.find(&program.text) {
                let is_run = syntax == Syntax::Shell && is_substituted(&program.text, found.start);
                let is_literal = (covers(&program.strings_and_comments, &found) && !is_run) || covers(&named, &found);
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

/// `stretches` are sorted, and apart from each other.
fn covers(stretches: &[Range<usize>], inner: &Range<usize>) -> bool {
    let next = stretches.get(stretches.partition_point(|stretch| stretch.end <= inner.start));
    next.is_some_and(|stretch| stretch.start <= inner.start && inner.end <= stretch.end)
}

/// Whether `at` is in a shell's `$(…)`, which runs in a string too.
fn is_substituted(script: &str, at: usize) -> bool {
    const REACH: usize = 256;
    text_before(script, at, REACH).rsplit_once("$(").is_some_and(|(_, inside)| !inside.contains([')', '\n', '\'']))
}

fn is_whole_string(text: &str, found: &Range<usize>) -> bool {
    let has_no_quote = !text[found.clone()].contains(QUOTES);
    has_no_quote && text[..found.start].ends_with(QUOTES) && text[found.end..].starts_with(QUOTES)
}

/// Whether the value at `found` is code, given that it is in no string and no comment.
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
