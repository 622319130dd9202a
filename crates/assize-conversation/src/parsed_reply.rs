//! Splits a reply into JSON objects and prose, so that an objection can be found whatever form it has.

use assize_core::json::{self, Piece, pieces};
use assize_model::Reply;
use serde_json::Value;

use crate::answer::{THINKING_TAGS, strip_thinking};

/// The longest value that is read from prose, where a value is a word or a number.
const MAX_VALUE_BYTES: usize = 40;
/// After one of these words, a score or a severity is still the model's own judgement, as in "final score: 0.2".
const OWN_JUDGEMENT_WORDS: [&str; 4] = ["my", "final", "highest", "overall"];
/// An object with one of these keys counts as the model's judgement, even in the middle of a sentence.
const JUDGEMENT_KEYS: [&str; 7] = ["verdict", "severity", "issue", "finding", "score", "approve", "decision"];

/// The content of one reply, without the model's reasoning.
pub struct ParsedReply {
    /// Every well-formed JSON object, including the arguments of calls to tools that do not exist.
    pub objects: Vec<Value>,
    /// The text outside the objects, and the comments in them.
    pub prose: String,
    /// Whether this reply should have been the answer, and could not be used as one.
    pub is_unusable: bool,
    /// The source of the objects that the prose merely quotes, such as a piece of the code under review.
    quoted_objects: String,
    /// The whole text, objects included, in lower case.
    lowercase_text: String,
}

impl ParsedReply {
    /// Parses a reply. `tools` are the names of the tools that were offered.
    pub fn new(reply: &Reply, tools: &[String]) -> Self {
        let mut text = strip_thinking(&reply.text).to_owned();
        // A model may put its answer in a call to a tool that it made up.
        for call in reply.calls.iter().filter(|call| !tools.contains(&call.name)) {
            text.push('\n');
            text.push_str(&call.arguments);
        }

        let mut objects = Vec::new();
        let mut prose = String::new();
        let mut quoted_objects = String::new();
        for piece in pieces(&text) {
            match piece {
                Piece::Object(source) if is_quoted(source, &prose) => quoted_objects.push_str(source),
                Piece::Object(source) => match json::parse_start(source) {
                    Ok((object, _)) => {
                        objects.push(object);
                        for comment in json::comments(source) {
                            prose.push_str(&format!("\n{comment}\n"));
                        }
                    }
                    Err(_) => prose.push_str(source),
                },
                Piece::Text(text) => prose.push_str(text),
            }
        }
        Self { objects, prose, quoted_objects, is_unusable: false, lowercase_text: text.to_lowercase() }
    }

    /// Marks the reply as unusable.
    pub fn unusable(self) -> Self {
        Self { is_unusable: true, ..self }
    }

    /// Finds values of `key` that are not written as JSON, and returns them in lower case.
    ///
    /// For the key `verdict`, the text `**Verdict:** Reject` gives `reject`. Only the prose is searched, except in an
    /// unusable reply: there the objects are searched too, because a repeated key hides its first value from a parser.
    pub fn loose_values(&self, key: &str) -> Vec<String> {
        let text = if self.is_unusable { self.lowercase_text.clone() } else { self.prose.to_lowercase() };
        let mut values = Vec::new();
        for (start, _) in text.match_indices(key) {
            let before = &text[..start];
            let is_closing_tag = before.ends_with("</");
            if !is_closing_tag && self.is_own_judgement(key, before) {
                values.extend(value_after_key(&text[start + key.len()..]));
            }
        }
        values
    }

    /// Whether `key`, when it follows the text `before`, introduces the model's own judgement.
    ///
    /// Next to a usable answer or a tool call, "the risk score: 2" and "it sets severity: error" are about the code.
    fn is_own_judgement(&self, key: &str, before: &str) -> bool {
        if self.is_unusable || key == "verdict" {
            return true;
        }
        last_word(before).is_none_or(|word| OWN_JUDGEMENT_WORDS.contains(&word))
    }

    /// Returns every value of `key` in the objects, at any depth and in any letter case.
    pub fn values(&self, key: &str) -> Vec<&Value> {
        let fields = self.nested_values().filter_map(Value::as_object).flatten();
        fields.filter(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value).collect()
    }

    /// Returns all the free text: the prose, the objects that it quotes, and every string in the other objects.
    pub fn words(&self) -> String {
        let mut parts = vec![self.prose.as_str(), &self.quoted_objects];
        parts.extend(self.nested_values().filter_map(Value::as_str));
        parts.join("\n")
    }

    /// Iterates over the objects and everything inside them, in the order of the text.
    fn nested_values(&self) -> impl Iterator<Item = &Value> {
        let mut stack = Vec::from_iter(self.objects.iter().rev());
        std::iter::from_fn(move || {
            let value = stack.pop()?;
            match value {
                Value::Object(fields) => stack.extend(fields.values().rev()),
                Value::Array(items) => stack.extend(items.iter().rev()),
                _ => {}
            }
            Some(value)
        })
    }
}

/// Reads the value from the text that follows a key, such as `": "high",` or `= 3/10` or `>reject<`.
fn value_after_key(text: &str) -> Option<String> {
    let is_padding = |c: char| c.is_whitespace() || "\"'*`\\“”‘’".contains(c);
    let after_separator = text.trim_start_matches(is_padding).strip_prefix([':', '=', '>'])?;
    let rest = after_separator.trim_start_matches(is_padding);
    let rest = &rest[..rest.floor_char_boundary(MAX_VALUE_BYTES)];

    let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
    let allowed_signs = if is_number { "_- ./%" } else { "_- ." };
    let end = rest.find(|c: char| !c.is_alphanumeric() && !allowed_signs.contains(c)).unwrap_or(rest.len());
    Some(rest[..end].trim_matches([' ', '.']).to_owned())
}

/// Returns the word that `text` ends with. It is `None` if `text` ends with punctuation or a line break.
fn last_word(text: &str) -> Option<&str> {
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(MAX_VALUE_BYTES))..];
    let tail = tail.trim_end_matches([' ', '`', '*', '"', '\'']);
    tail.rsplit(|c: char| !c.is_alphanumeric()).next().filter(|word| !word.is_empty())
}

/// Whether `object`, which follows the prose `before`, is code that a sentence quotes and not the model's judgement.
fn is_quoted(object: &str, before: &str) -> bool {
    let is_mid_sentence = last_word(before).is_some_and(|word| word != "json");
    let lowercase = object.to_lowercase();
    is_mid_sentence && !JUDGEMENT_KEYS.iter().any(|key| lowercase.contains(key))
}

/// Whether a reply's text is empty apart from reasoning, which may have been cut off before its closing tag.
pub(crate) fn is_only_thinking(text: &str) -> bool {
    let is_unclosed = |(open, close): &(&str, &str)| text.trim_start().starts_with(open) && !text.contains(close);
    strip_thinking(text).trim().is_empty() || THINKING_TAGS.iter().any(is_unclosed)
}
