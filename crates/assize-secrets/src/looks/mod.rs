//! Heuristics for what a value looks like: words, a template, a placeholder or random data.

mod randomness;
mod templates;
mod words;

pub use randomness::cannot_be_guessed;
pub(crate) use randomness::{
    is_documented, is_hex_key, is_only_a_pattern, is_patterned, is_placeholder, is_placeholder_password, is_random,
};
pub(crate) use templates::{MAX_TEMPLATE_LEN, is_template};
pub(crate) use words::{
    is_balanced, is_expression, is_made_of_words, is_name, mixes_letters_and_digits, percent_in_words,
};
