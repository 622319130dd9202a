//! Finds secrets by the name that they are assigned to, as in `password = "…"`.
//!
//! [`assignments`], [`elements`] and [`commands`] find the values. Then [`readable`] decides whether a value is hidden,
//! and [`generic`] decides whether it is also reported.

mod assignments;
mod calls;
mod candidates;
pub(crate) mod code;
mod commands;
mod defaults;
mod elements;
mod expressions;
pub(crate) mod generic;
mod labels;
pub(crate) mod names;
mod nearby;
pub(crate) mod readable;
mod settings;
mod site;
pub(crate) mod strings;
mod unquoted;
mod value;

use self::names::{Name, Strength};
use self::value::{Form, Value};
use crate::Syntax;
use crate::matches::Match;

pub(crate) fn find(text: &str, syntax: Syntax) -> Vec<Match> {
    let mut found = Vec::new();
    let mut on_value = |mut name: Name<'_>, value: Value| {
        if syntax == Syntax::Translations {
            name.strength = Strength::Vague;
        }
        add_matches(text, name, value, &mut found);
    };
    assignments::read(text, syntax, &mut on_value);
    elements::read(text, &mut on_value);
    commands::read(text, &mut on_value);
    found
}

/// Adds a match if `value` must be hidden.
/// If it stays readable, checks the defaults inside it, as in `${NAME:-default}`.
fn add_matches(text: &str, name: Name<'_>, Value { mut lines, form }: Value, found: &mut Vec<Match>) {
    lines.retain(|line| !line.is_empty());
    let Some(first) = lines.first_mut() else { return };
    first.start += scheme_length(&text[first.clone()]);
    let range = first.start..lines[lines.len() - 1].end;
    let value: String = lines.iter().map(|line| &text[line.clone()]).collect();

    if name.reported_as.is_some_and(|kind| should_report(&value, kind, form)) {
        found.push(Match::new(lines, Some(generic::RULE.at(range))));
        return;
    }
    let strength = if form == Form::Nearby { Strength::Vague } else { name.strength };
    let is_literal = form != Form::MaybeCode || code::cannot_be_code(&value);
    if is_literal && !readable::stays_readable(&value, name.text, strength) {
        found.push(Match::new(lines, None));
    } else if let [line] = &lines[..] {
        for default in defaults::defaults_in(text, line.clone()) {
            add_matches(text, name, default, found);
        }
    }
}

fn should_report(value: &str, kind: names::SecretKind, form: Form) -> bool {
    match form {
        Form::Quoted => generic::is_secret(value, kind),
        Form::Unquoted | Form::MaybeCode if code::may_be_variable(value) => generic::encodes_secret(value, kind),
        Form::Unquoted => generic::is_secret(value, kind),
        Form::MaybeCode => code::is_plain_word(value) && generic::is_secret(value, kind),
        Form::Nearby => false,
    }
}

/// Returns the length of a leading scheme such as `Bearer `. The scheme is not secret, and is useful to a reader.
fn scheme_length(value: &str) -> usize {
    const SCHEMES: [&str; 6] = ["bearer ", "basic ", "token ", "apikey ", "bot ", "jwt "];
    let starts_with =
        |scheme: &&&str| value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    let scheme = SCHEMES.iter().find(starts_with).map_or(0, |scheme| scheme.len());
    if value[scheme..].contains(' ') { 0 } else { scheme }
}
