//! Works out which facts follow from a negation, a comparison or a membership test.

use super::facts::{Facts, Implications};
use super::value::Value;
use super::vulnerability::{SafeFor, Vulnerability};

/// The name of the value that [`type_of`] returns.
const TYPE: &str = "<type>";
const HARMLESS_TYPES: [&str; 6] = ["number", "boolean", "bigint", "int", "float", "bool"];

/// Evaluates `!value`.
pub(super) fn negated(value: &Value) -> Value {
    Value::condition(Implications { if_false: value.facts_if(true), if_true: value.facts_if(false) })
}

/// Evaluates `typeof value`. The result carries in `if_false` what [`equal`] concludes if the type is a harmless one.
pub(super) fn type_of(value: &Value) -> Value {
    Value { implies: Implications::when_false(value.checked_for(SafeFor::ALL)), ..Value::named(TYPE) }
}

/// Evaluates `left == right`. Request data that equals one of the program's own values is as safe as that value.
pub(super) fn equal(left: &Value, right: &Value) -> Value {
    if left.name.as_deref() == Some(TYPE) {
        return type_equals(left, right);
    }
    if right.name.as_deref() == Some(TYPE) {
        return type_equals(right, left);
    }
    let (data, other) = if right.is_tainted() || left.exact_text().is_some() { (right, left) } else { (left, right) };
    // Comparing with a falsy or a truthy constant is the same as testing the data itself.
    match other.truth {
        Some(false) => return negated(data),
        Some(true) => return negated(&negated(data)),
        None => {}
    }
    let if_equal = if other.is_tainted() { Facts::default() } else { data.checked_for(SafeFor::ALL) };
    // Data that equals a sanitised copy of itself is safe too, as in `name == basename(name)`.
    let copies = other.taints.iter().filter(|copy| data.taints.iter().any(|taint| taint.origin == copy.origin));
    let safe_for = copies.chain(&data.taints).fold(SafeFor::NOTHING, |all, taint| all | taint.safe_for);
    Value::condition(Implications::when_true(if_equal.and(&data.checked_for(safe_for))))
}

/// Evaluates a test such as `typeof id == "number"`.
fn type_equals(actual: &Value, expected: &Value) -> Value {
    let name = expected.exact_text().or(expected.name.as_deref());
    if name.is_some_and(|name| HARMLESS_TYPES.contains(&name)) {
        Value::condition(Implications::when_true(actual.implies.if_false.clone()))
    } else {
        Value::harmless()
    }
}

/// Evaluates `item in collection`.
pub(super) fn contains(collection: &Value, item: &Value) -> Value {
    // Request data is looked up in an allowlist.
    if collection.taints.is_empty() {
        return Value::condition(Implications::when_true(item.checked_for(SafeFor::ALL)));
    }
    // Request data is searched for forbidden text. Searching it for a word is not a security check.
    let safe_if_absent = match item.exact_text() {
        Some(text) if text.contains("..") || text == "/" => SafeFor::only(Vulnerability::Path),
        Some(text) if text.contains(char::is_alphanumeric) => return Value::harmless(),
        _ => SafeFor::PERHAPS,
    };
    Value::condition(Implications::when_false(collection.checked_for(safe_if_absent)))
}
