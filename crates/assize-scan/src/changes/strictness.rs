//! Tells how much an assertion pins down, in any test framework.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::units::{Token, plain_name};
use crate::names::{Names, is_listed};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strictness {
    /// There is some value.
    Present,
    /// The value is true, within a range or contains something.
    Loose,
    /// The value equals another.
    Exact,
}

// These patterns are for names in the form that `plain_name` returns.
static EXACT: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "== === eq eql *equal *equals *equalto equalvalues asserteq tobe {,assert,are,is}same{,as} tohavelength hassize \
        containsexactly tohavebeen*calledwith tohavebeencalledtimes assertcalled*with",
    )
});
static LOOSE: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "< > <= >= != !== in ok isok iserr {,assert,is,xctassert}true {,to}betruthy {,assert,is}notempty notzero \
        {,to,assert,assertstring}contain{,s,string,sstring} include{,s} assertin{,cludes} {,to,assert}match{,object} \
        assertregex *{greater,less}{,than}{,or}{,equal,equalto} {above,below,within,between,positive,ispositive} \
        *{starts,ends}with has{prefix,suffix} *instance{,of} tohaveproperty tohavebeencalled assertcalled \
        *not{,strict,deep}equal{,s,to} assertne",
    )
});
static PRESENT: LazyLock<Names> =
    LazyLock::new(|| Names::new("*not{none,null,nil} {tobe,is}defined exist issome bepresent"));
/// The words that let an exact comparison accept many values.
static WIDENING: LazyLock<Names> =
    LazyLock::new(|| Names::new("not notto tonot {assert,is}false or || any anything {object,array,string}containing"));
static THROWS: LazyLock<Names> = LazyLock::new(|| Names::new("{,assert}{raises,throws} tothrow{,error} raiseerror"));
/// The other words that belong to the framework or the language.
static FRAMEWORK: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "assert* xctassert* expect require should self this t to be is that have and await pytest strings mock \
        len length size count none null nil undefined false tobe* benil",
    )
});
const NOTHING: &str = "none null nil undefined tobenull tobeundefined benil";
const ANY_ERROR: &str = "exception baseexception error throwable standarderror";

/// `is_failure` says that the tokens are the condition under which the test fails.
pub(super) fn of(tokens: &[Token<'_>], is_failure: bool) -> Option<Strictness> {
    let code = tokens.iter().filter(|token| !token.is_in_string);
    let words: Vec<String> = code.map(|token| word(token, is_failure)).collect();
    let has = |names: &Names| words.iter().any(|word| names.has(word));
    let has_any = |list: &str| words.iter().any(|word| is_listed(word, list));

    if let Some(at) = words.iter().position(|word| THROWS.has(word)) {
        let expected = words.get(at + 2).map_or(")", String::as_str);
        let is_any_error = expected == ")" || is_listed(expected, ANY_ERROR);
        return Some(if is_any_error { Strictness::Loose } else { Strictness::Exact });
    }
    if tokens.iter().any(|token| token.text.starts_with('^') && token.text.ends_with('$')) {
        // A pattern with both anchors describes the whole value.
        return Some(Strictness::Exact);
    }
    if words.iter().any(|word| EXACT.has(word) && !LOOSE.has(word)) {
        // A test that goes from "is nothing" to "is something" expects the opposite, and not less.
        if has_any(NOTHING) && !has(&WIDENING) && subject(tokens).len() <= 1 {
            return None;
        }
        // Comparing with `true` says no more than asserting the value itself.
        let is_loose = has(&WIDENING) || has_any("true false");
        return Some(if is_loose { Strictness::Loose } else { Strictness::Exact });
    }
    if has(&PRESENT) || (has_any("not notto tonot != !==") && has_any(NOTHING)) {
        return Some(Strictness::Present);
    }
    let is_bare = words.first().is_some_and(|first| first == "assert") && words.get(1).is_some_and(|next| next != ".");
    (has(&LOOSE) || (is_bare && !has_any("not ! is"))).then_some(Strictness::Loose)
}

/// Returns a name in its plain form, and an operator as it is or, in a condition of failure, as its opposite.
fn word(token: &Token<'_>, is_failure: bool) -> String {
    match token.text {
        _ if token.is_name() => plain_name(token.text),
        "!=" if is_failure => "==".to_owned(),
        "==" if is_failure => "!=".to_owned(),
        "&&" if is_failure => "||".to_owned(),
        "||" if is_failure => "&&".to_owned(),
        operator => operator.to_owned(),
    }
}

/// Returns the names in an assertion that come from the code under test, or from the test itself.
pub(super) fn subject(tokens: &[Token<'_>]) -> BTreeSet<String> {
    let lists = [&FRAMEWORK, &EXACT, &LOOSE, &PRESENT, &WIDENING];
    let is_own = |name: &&str| {
        let name = plain_name(name);
        // An assertion about an error may name nothing else that stays.
        THROWS.has(&name) || !lists.iter().any(|list| list.has(&name))
    };
    tokens.iter().filter(|token| token.is_name()).map(|token| token.text).filter(is_own).map(str::to_owned).collect()
}
