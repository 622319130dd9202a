//! Names that are themselves values, as in `name: DB_PASSWORD` above `value: …`, or `<add key="ApiKey" value="…"/>`.

use super::names::{Name, is_among};
use crate::bytes::text_before;

const NAME_FIELDS: [&str; 4] = ["name", "key", "ParameterKey", "OptionName"];
const VALUE_FIELDS: [&str; 3] = ["value", "ParameterValue", "default"];
/// How far from a value its name is looked for.
const REACH_BYTES: usize = 256;
const REACH_WORDS: usize = 7;

pub(super) fn is_value_field(field: &str) -> bool {
    is_among(field.as_bytes(), &VALUE_FIELDS)
}

/// The name of the value between `before` and `after`, which leave out the value's own field.
pub(super) fn name_between<'t>(before: &'t str, after: &'t str) -> Option<Name<'t>> {
    if let Some(variable) = terraform_variable(before) {
        return Name::of(variable);
    }
    let before = text_before(before, before.len(), REACH_BYTES);
    let after = &after[..after.floor_char_boundary(REACH_BYTES)];
    let mut earlier = in_record(words(before.rsplit(['{', '}']).next()?).rev());
    earlier.reverse();
    let later = in_record(words(after.split(['{', '}', '<', '>']).next()?));
    Name::of(label(&earlier).or_else(|| label(&later)).or_else(|| parent(before))?)
}

/// The key that opens the block in which `before` ends, as `DBPassword:` does above an indented `Default:`.
fn parent(before: &str) -> Option<&str> {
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

/// The name of the `variable "name" { … }` or `output` block that is still open at the end of `before`.
fn terraform_variable(before: &str) -> Option<&str> {
    const REACH_OF_BLOCK: usize = 1024;
    let near = text_before(before, before.len(), REACH_OF_BLOCK);
    let mut depth = 0;
    let open = near.bytes().rposition(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth > 0
    })?;
    let (keyword, name) = near[..open].lines().next_back()?.trim().split_once(' ')?;
    ["variable", "output"].contains(&keyword).then(|| name.trim().trim_matches('"'))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let pieces = text.split(|character: char| !character.is_ascii_alphanumeric() && !"_-.:/".contains(character));
    pieces.map(|piece| piece.trim_matches(':')).filter(|word| !word.is_empty())
}

/// The words up to a list's dash, the end of an element or another value.
fn in_record<'a>(words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let is_edge = |word: &str| {
        let is_end_tag = word.strip_prefix('/').is_some_and(|tag| !tag.contains('/') && !is_name_field(tag));
        word == "-" || is_end_tag || is_value_field(word)
    };
    words.take_while(|word| !is_edge(word)).take(REACH_WORDS).collect()
}

fn label<'a>(words: &[&'a str]) -> Option<&'a str> {
    words.windows(2).rfind(|pair| is_name_field(pair[0])).map(|pair| pair[1])
}

fn is_name_field(field: &str) -> bool {
    // An attribute may have a namespace, as `android:name` does.
    field.rsplit(':').next().is_some_and(|local| is_among(local.as_bytes(), &NAME_FIELDS))
}
