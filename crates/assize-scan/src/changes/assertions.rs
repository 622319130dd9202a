//! Finds the assertions among the tokens of a test.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::strictness::{self, Strictness};
use super::units::{Token, compact};
use crate::code::Code;
use crate::names::is_listed;

// The lists in these constants are separated by spaces. Code in them is in the form that `compact` returns.

/// The names of assertions, and the prefixes of such names, in lower case.
const ASSERTION_NAMES: &str = "expect expecttypeof should verify require raises warns fail refute snapshot";
const ASSERTION_PREFIXES: [&str; 5] = ["assert", "xctassert", "debug_assert", "expect_", "should"];
/// The methods of Go's `testing.T` that fail a test.
const GO_FAILURES: &str = "Error Errorf Fatal Fatalf FailNow";
/// An assertion that is followed by one of these cannot fail, as in `assert True`.
const ALWAYS_TRUE: &str = "True 1 (true) (True) !(true) .ok(true) .True(true) (t,true) (1).toBe(1)";
const COMPARISONS: &str = "== != is < <= in";
/// The longest statement that is read.
const MAX_TOKENS: usize = 300;

/// One statement that asserts.
pub(super) struct Assertion {
    /// The code without what a formatter may change.
    pub code: String,
    pub line: u32,
    /// `None` if the way in which it compares is not known.
    pub strictness: Option<Strictness>,
    /// The names of what it asserts about, without the words of the test framework.
    pub subject: BTreeSet<String>,
}

/// Returns the statements that assert something which can fail. A call of `fail` has no condition to compare.
pub(super) fn statements(code: &Code<'_>, tokens: &[Token<'_>]) -> Vec<Assertion> {
    let mut found = Vec::new();
    let mut index = 0;
    while index < tokens.len() {
        if !starts_assertion(tokens, index, &HashSet::new())
            || is_only_a_name(tokens, index)
            || tokens[index].text == "fail"
        {
            index += 1;
            continue;
        }
        let end = statement_end(code.text(), tokens, index);
        let condition = failure_condition(tokens, index);
        let statement = &tokens[condition.clone().unwrap_or(index..end)];
        let is_layout = |text: &&str| text.trim().is_empty() || is_listed(text, "\" ' ` , ; ( )");
        found.push(Assertion {
            code: statement.iter().map(|token| token.text).filter(|text| !is_layout(text)).collect(),
            line: code.file_line(tokens[index].offset),
            strictness: strictness::of(statement, condition.is_some()),
            subject: strictness::subject(statement),
        });
        index = end;
    }
    found
}

/// Whether a word that sounds like an assertion is a variable, a key or JavaScript's `require("…")`.
fn is_only_a_name(tokens: &[Token<'_>], index: usize) -> bool {
    let next = tokens.get(index + 1).map_or(")", |token| token.text);
    is_listed(next, "= := : , ) } ] ;") || (tokens[index].text == "require" && next != ".")
}

fn statement_end(text: &str, tokens: &[Token<'_>], start: usize) -> usize {
    let last = tokens.len().min(start + MAX_TOKENS);
    let mut depth = 0;
    for index in start + 1..last {
        let (previous, token) = (&tokens[index - 1], &tokens[index]);
        if token.is_in_string {
            continue;
        }
        let between = text.get(previous.offset + previous.text.len()..token.offset).unwrap_or_default();
        let starts_line = between.contains('\n') && token.text != "." && previous.text != ".";
        if depth == 0 && (starts_line || is_listed(token.text, "; ) ] }")) {
            return index;
        }
        match token.text {
            "(" | "[" | "{" | "${" | "#{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
    }
    last
}

/// For Go's `if got != want { t.Error(…) }`, returns the tokens of the condition.
fn failure_condition(tokens: &[Token<'_>], index: usize) -> Option<Range<usize>> {
    let brace = index.checked_sub(3).filter(|brace| tokens[*brace].text == "{" && is_go_failure(tokens, index))?;
    let start = (brace.saturating_sub(MAX_TOKENS)..brace).rfind(|earlier| tokens[*earlier].text == "if")?;
    Some(start + 1..brace)
}

/// Counts the tokens that start an assertion which can fail.
pub(super) fn count_assertions(tokens: &[Token<'_>], asserting_helpers: &HashSet<&str>) -> usize {
    (0..tokens.len()).filter(|index| starts_assertion(tokens, *index, asserting_helpers)).count()
}

fn starts_assertion(tokens: &[Token<'_>], index: usize, asserting_helpers: &HashSet<&str>) -> bool {
    const LOOK_AHEAD: usize = 8;
    let token = &tokens[index];
    if token.is_in_string {
        return false;
    }
    if asserting_helpers.contains(token.text) || is_go_failure(tokens, index) {
        return true;
    }
    let word = token.text.trim_start_matches('_').to_ascii_lowercase();
    let is_assertion =
        is_listed(&word, ASSERTION_NAMES) || ASSERTION_PREFIXES.iter().any(|start| word.starts_with(start));
    let following = &tokens[index + 1..tokens.len().min(index + 1 + LOOK_AHEAD)];
    is_assertion && !is_always_true(following)
}

/// Whether the token is the method in a call such as `t.Errorf(…)`.
fn is_go_failure(tokens: &[Token<'_>], index: usize) -> bool {
    let name = tokens[index].text;
    let is_method = index > 0 && tokens[index - 1].text == ".";
    if !is_method || !is_listed(name, GO_FAILURES) {
        return false;
    }
    // Without arguments, `err.Error()` only returns a message.
    tokens.get(index + 2).is_some_and(|argument| argument.text != ")" || name == "FailNow")
}

/// Whether the tokens after the name of an assertion start with one of [`ALWAYS_TRUE`], and do not go on to compare it.
fn is_always_true(following: &[Token<'_>]) -> bool {
    (1..=following.len()).any(|count| {
        is_listed(&compact(&following[..count]), ALWAYS_TRUE)
            && following.get(count).is_none_or(|next| !is_listed(next.text, COMPARISONS))
    })
}
