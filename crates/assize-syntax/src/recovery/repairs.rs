//! Lists the edits that may get the parser past a rejected token. They are the same for every language.

use std::ops::Range;

use super::tokens::Token;

/// How many tokens before the rejected one may be its cause.
const LOOK_BACK: usize = 12;
/// The longest run of tokens that is blanked without being a group or a line.
const MAX_RUN: usize = 3;
/// How far from the rejected token a group or a line may reach.
const MAX_REACH: usize = 1000;
const MAX_CANDIDATES: usize = 80;
/// Strings and calls are what rules look at, so losing one costs as much as losing this many other tokens.
const STRING_OR_CALL_COST: usize = 20;

/// An edit, in terms of the indexes of tokens.
pub(super) enum Repair {
    /// Puts a `;` in the indentation before this token.
    Separate(usize),
    /// Turns these tokens into spaces.
    Blank(Range<usize>),
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape<'t> {
    first_token: &'t str,
    /// `None` for an edit that blanks nothing.
    cost: Option<usize>,
}

impl Repair {
    /// Returns the bytes to overwrite, and the byte to write there.
    pub fn edit(&self, tokens: &[Token<'_>]) -> (Range<usize>, u8) {
        match self {
            Self::Separate(index) => (tokens[*index].start - 1..tokens[*index].start, b';'),
            Self::Blank(range) => (tokens[range.start].start..tokens[range.end - 1].end(), b' '),
        }
    }

    /// Whether the edit loses no string, no call and little else.
    pub fn is_cheap(&self, tokens: &[Token<'_>]) -> bool {
        match self {
            Self::Separate(_) => true,
            Self::Blank(range) => cost(&tokens[range.clone()]) < STRING_OR_CALL_COST,
        }
    }

    /// Returns what the edit has in common with those for the same gap elsewhere in the file.
    pub fn shape<'t>(&self, tokens: &[Token<'t>]) -> Shape<'t> {
        match self {
            Self::Separate(index) => Shape { first_token: tokens[*index].text, cost: None },
            Self::Blank(range) => {
                Shape { first_token: tokens[range.start].text, cost: Some(cost(&tokens[range.clone()])) }
            }
        }
    }

    /// Returns the index of the first token after the edit.
    pub fn end(&self) -> usize {
        match self {
            Self::Separate(index) => *index,
            Self::Blank(range) => range.end,
        }
    }
}

/// Returns the repairs for an error at the token `rejected`, starting with those that lose the least code.
pub(super) fn candidates(tokens: &[Token<'_>], rejected: usize) -> Vec<Repair> {
    let Some(last) = tokens.len().checked_sub(1) else { return Vec::new() };
    let at = rejected.min(last);
    let reach = at.saturating_sub(MAX_REACH)..tokens.len().min(at + MAX_REACH);
    let line_start = (reach.start..=at).rfind(|index| tokens[*index].starts_line).unwrap_or(at);

    let mut ranges = short_runs(at);
    ranges.extend(groups(tokens, reach.clone(), at, Token::depth_change));
    ranges.extend(groups(tokens, reach.clone(), at, angle_depth_change));
    if let Some(end) = statement_end(tokens, line_start..reach.end, at) {
        ranges.extend([at..end, line_start..end]);
    }
    ranges.retain(|range| !range.is_empty() && tokens.get(range.clone()).is_some_and(is_balanced));
    // If the file ends too early, blanking the start of the unfinished construct would only disguise that.
    if rejected > last {
        ranges.retain(|range| range.start >= line_start);
    }
    ranges.sort_by_cached_key(|range| (cost(&tokens[range.clone()]), at.abs_diff(range.start), range.start, range.end));
    ranges.dedup();
    ranges.truncate(MAX_CANDIDATES);

    let mut line_starts: Vec<usize> = ranges.iter().map(|range| range.start).collect();
    line_starts.retain(|index| *index <= at && tokens[*index].starts_line && tokens[*index].follows_blank);
    line_starts.sort_unstable();
    line_starts.dedup();
    line_starts.into_iter().rev().map(Repair::Separate).chain(ranges.into_iter().map(Repair::Blank)).collect()
}

/// Returns the bytes that are lost with some tokens. A call that loses all its arguments is lost too.
pub(super) fn lost_bytes(tokens: &[Token<'_>], blanked: Range<usize>) -> Range<usize> {
    let is_at = |index: usize, text: &str| tokens.get(index).is_some_and(|token| token.text == text);
    let mut first = blanked.start;
    if first > 0 && is_at(first - 1, "(") && is_at(blanked.end, ")") {
        first -= 1;
    }
    if is_at(first, "(") {
        let is_in_callee = |index: usize| tokens[index].is_word() || tokens[index].text == ".";
        while first > 0 && tokens[first - 1].end() == tokens[first].start && is_in_callee(first - 1) {
            first -= 1;
        }
    }
    tokens[first].start..tokens[blanked.end - 1].end()
}

/// Returns each of the last few tokens alone, and the runs that end near the token `at`.
fn short_runs(at: usize) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    for start in at.saturating_sub(LOOK_BACK)..=at {
        runs.push(start..start + 1);
        runs.extend((start + 2..=start + MAX_RUN).filter(|end| end + MAX_RUN > at).map(|end| start..end));
    }
    runs
}

/// Returns the bracketed groups that hold the token `at` or end just before it, with and without their brackets.
fn groups<'t>(
    tokens: &[Token<'t>],
    reach: Range<usize>,
    at: usize,
    depth_change: fn(&Token<'t>) -> isize,
) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    let mut open = Vec::new();
    for index in reach {
        let change = depth_change(&tokens[index]);
        if change > 0 {
            open.push(index);
        } else if change < 0
            && let Some(start) = open.pop()
            && start <= at
            && at <= index + MAX_RUN
            && groups.len() < MAX_CANDIDATES
        {
            groups.extend([start..index + 1, start + 1..index]);
        }
    }
    groups
}

fn angle_depth_change(token: &Token<'_>) -> isize {
    match token.text {
        "<" => 1,
        ">" => -1,
        _ => 0,
    }
}

/// Returns the index after the first line that ends past the token `at` with no bracket open.
fn statement_end(tokens: &[Token<'_>], reach: Range<usize>, at: usize) -> Option<usize> {
    let mut depth = 0;
    for index in reach {
        depth += tokens[index].depth_change();
        if index >= at && depth <= 0 && tokens.get(index + 1).is_none_or(|next| next.starts_line) {
            return Some(index + 1);
        }
    }
    None
}

/// Whether the tokens can go without changing how the brackets and the quotes around them pair up.
fn is_balanced(tokens: &[Token<'_>]) -> bool {
    let mut depth = 0;
    for token in tokens {
        depth += token.depth_change();
        if depth < 0 || token.is_unclosed_quote() {
            return false;
        }
    }
    depth == 0
}

/// Whether the tokens are `<…>` with no call inside. Those are types, and nothing in them runs.
pub(super) fn are_type_arguments(tokens: &[Token<'_>]) -> bool {
    let [first, inner @ .., last] = tokens else { return false };
    first.text == "<" && !first.follows_blank && last.text == ">" && inner.iter().all(|token| token.text != "(")
}

fn cost(tokens: &[Token<'_>]) -> usize {
    if are_type_arguments(tokens) {
        return 0;
    }
    tokens.iter().map(|token| if token.is_string() || token.text == "(" { STRING_OR_CALL_COST } else { 1 }).sum()
}
