//! Finds the name of a value when that name is in a separate field.
//!
//! Examples are `name: DB_PASSWORD` above `value: …`, and `<add key="ApiKey" value="…"/>`.

use super::names::{Name, is_one_of};
use crate::bytes::text_before;

const NAME_FIELDS: [&str; 4] = ["name", "key", "ParameterKey", "OptionName"];
const VALUE_FIELDS: [&str; 3] = ["value", "ParameterValue", "default"];
/// How many bytes before and after a value are searched for its name.
const MAX_DISTANCE: usize = 256;
const MAX_WORDS: usize = 7;

pub(super) fn is_value_field(field: &str) -> bool {
    is_one_of(field.as_bytes(), &VALUE_FIELDS)
}

/// Finds a value's name in the text `before` and `after` it. Neither text includes the value's own field.
pub(super) fn name_between<'t>(before: &'t str, after: &'t str) -> Option<Name<'t>> {
    if let Some(variable) = terraform_variable(before) {
        return Name::of(variable);
    }
    let before = text_before(before, before.len(), MAX_DISTANCE);
    let after = &after[..after.floor_char_boundary(MAX_DISTANCE)];
    let mut earlier = in_record(words(before.rsplit(['{', '}']).next()?).rev());
    earlier.reverse();
    let later = in_record(words(after.split(['{', '}', '<', '>']).next()?));
    Name::of(label(&earlier).or_else(|| label(&later)).or_else(|| parent_key(before))?)
}

/// Returns the key of the block in which `before` ends, such as `DBPassword:` above an indented `Default:`.
fn parent_key(before: &str) -> Option<&str> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = before.rsplit('\n');
    let own = lines.next()?;
    let opening = match own.rsplit_once('{') {
        Some((opening, inside)) if !inside.contains('}') => opening,
        _ => lines.find(|line| !line.trim().is_empty() && indent(line) < indent(own))?,
    };
    let key = opening.trim_end().trim_end_matches(['{', ' ']).strip_suffix(':')?;
    words(key).next_back()
}

/// Returns the name of the `variable "name" { … }` or `output` block that is still open at the end of `before`.
fn terraform_variable(before: &str) -> Option<&str> {
    const MAX_BLOCK_BYTES: usize = 1024;
    let window = text_before(before, before.len(), MAX_BLOCK_BYTES);
    let mut depth = 0;
    let open = window.bytes().rposition(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth > 0
    })?;
    let (keyword, name) = window[..open].lines().next_back()?.trim().split_once(' ')?;
    ["variable", "output"].contains(&keyword).then(|| name.trim().trim_matches('"'))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let pieces = text.split(|character: char| !character.is_ascii_alphanumeric() && !"_-.:/".contains(character));
    pieces.map(|piece| piece.trim_matches(':')).filter(|word| !word.is_empty())
}

/// Takes words until the record ends: at a list's dash, an end tag or another value field.
fn in_record<'a>(words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let ends_record = |word: &str| {
        let is_end_tag = word.strip_prefix('/').is_some_and(|tag| !tag.contains('/') && !is_name_field(tag));
        word == "-" || is_end_tag || is_value_field(word)
    };
    words.take_while(|word| !ends_record(word)).take(MAX_WORDS).collect()
}

/// Returns the word after the last name field in `words`.
fn label<'a>(words: &[&'a str]) -> Option<&'a str> {
    words.windows(2).rfind(|pair| is_name_field(pair[0])).map(|pair| pair[1])
}

fn is_name_field(field: &str) -> bool {
    // An attribute may have a namespace, as `android:name` does.
    field.rsplit(':').next().is_some_and(|local| is_one_of(local.as_bytes(), &NAME_FIELDS))
}
