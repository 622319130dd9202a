//! Values that only their name shows to be secret.
//!
//! The readers find each value that stands under a secret's name. Then [`readable`] says whether it is hidden, and
//! [`generic`] whether it is also reported.

mod assignments;
mod calls;
mod candidates;
pub(crate) mod code;
mod commands;
mod elements;
mod expressions;
pub(crate) mod generic;
mod labels;
pub(crate) mod names;
mod nearby;
pub(crate) mod readable;
mod settings;
pub(crate) mod strings;
pub(crate) mod templates;
mod unquoted;

use std::ops::Range;

use self::names::Name;
pub(crate) use self::names::Strength;
use crate::Syntax;
use crate::search::Match;

/// What a reader found under a name.
struct Value {
    /// One range for each of its lines.
    lines: Vec<Range<usize>>,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Quoted,
    /// Not quoted, where that makes it a literal.
    Unquoted,
    /// Not quoted, where it is most likely code.
    MaybeCode,
    /// A literal in the same expression that need not be the value, such as an argument of a call.
    Nearby,
}

impl Value {
    fn on_one_line(range: Range<usize>, form: Form) -> Self {
        Self { lines: vec![range], form }
    }
}

pub(crate) fn find(text: &str, syntax: Syntax) -> Vec<Match> {
    let mut found = Vec::new();
    let mut take = |mut name: Name<'_>, value: Value| {
        if syntax == Syntax::Translations {
            name.strength = Strength::Vague;
        }
        judge(text, name, value, &mut found);
    };
    assignments::read(text, syntax, &mut take);
    elements::read(text, &mut take);
    commands::read(text, &mut take);
    found
}

fn judge(text: &str, name: Name<'_>, Value { mut lines, form }: Value, found: &mut Vec<Match>) {
    lines.retain(|line| !line.is_empty());
    let Some(first) = lines.first_mut() else { return };
    first.start += scheme_length(&text[first.clone()]);
    let range = first.start..lines[lines.len() - 1].end;
    let value: String = lines.iter().map(|line| &text[line.clone()]).collect();

    if name.reported_as.is_some_and(|kind| is_plainly_real(&value, kind, form)) {
        found.push(Match::new(lines, Some(generic::RULE.at(range))));
        return;
    }
    let strength = if form == Form::Nearby { Strength::Vague } else { name.strength };
    let is_literal = form != Form::MaybeCode || code::cannot_be_code(&value);
    if is_literal && !readable::stays_readable(&value, name.text, strength) {
        found.push(Match::new(lines, None));
    } else if let [line] = &lines[..] {
        for default in templates::defaults_in(text, line.clone()) {
            judge(text, name, default, found);
        }
    }
}

fn is_plainly_real(value: &str, kind: names::Kind, form: Form) -> bool {
    match form {
        Form::Quoted => generic::is_secret(value, kind),
        Form::Unquoted | Form::MaybeCode if code::may_be_variable(value) => generic::encodes_secret(value, kind),
        Form::Unquoted => generic::is_secret(value, kind),
        Form::MaybeCode => code::is_plain_word(value) && generic::is_secret(value, kind),
        Form::Nearby => false,
    }
}

/// The length of the `Bearer ` that a value may start with. That is worth reading, and no secret.
fn scheme_length(value: &str) -> usize {
    const SCHEMES: [&str; 6] = ["bearer ", "basic ", "token ", "apikey ", "bot ", "jwt "];
    let starts_with =
        |scheme: &&&str| value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    let scheme = SCHEMES.iter().find(starts_with).map_or(0, |scheme| scheme.len());
    if value[scheme..].contains(' ') { 0 } else { scheme }
}
