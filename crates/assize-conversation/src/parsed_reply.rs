//! All that one reply says, whatever form it is in.

use assize_core::json::{Piece, pieces};
use assize_model::Reply;
use serde_json::Value;

use crate::answer::THINKING;

/// A value in loose text is a word or a number, and never longer than this.
const MAX_VALUE_BYTES: usize = 40;
/// Words after which a score or a severity is still the model's own.
const OWN: [&str; 4] = ["my", "final", "highest", "overall"];
/// An object with one of these keys is a judgement wherever it stands.
const JUDGING_KEYS: [&str; 7] = ["verdict", "severity", "issue", "finding", "score", "approve", "decision"];

pub struct ParsedReply {
    /// Each whole JSON object, among them the arguments of a call to a tool that does not exist.
    pub objects: Vec<Value>,
    /// The text outside those.
    pub prose: String,
    /// Whether it stood where an answer was due, and was none.
    pub is_unusable: bool,
    /// The objects that its sentences quote.
    quoted: String,
    /// The text with its objects, in lower case.
    whole: String,
}

impl ParsedReply {
    pub fn new(reply: &Reply, tools: &[String]) -> Self {
        let invented =
            reply.calls.iter().filter(|call| !tools.contains(&call.name)).map(|call| call.arguments.as_str());
        let text = [after_thinking(&reply.text)].into_iter().chain(invented).collect::<Vec<_>>().join("\n");
        let (mut objects, mut prose) = (Vec::new(), String::new());
        let mut quoted = String::new();
        for piece in pieces(&text) {
            match piece {
                Piece::Object(source) if is_quoted(source, &prose) => quoted.push_str(source),
                Piece::Object(source) => match serde_json::from_str(source) {
                    Ok(object) => objects.push(object),
                    Err(_) => prose.push_str(source),
                },
                Piece::Text(text) => prose.push_str(text),
            }
        }
        Self { objects, prose, quoted, is_unusable: false, whole: text.to_lowercase() }
    }

    pub fn unusable(self) -> Self {
        Self { is_unusable: true, ..self }
    }

    /// What follows `key` and a colon where no JSON parser would find it, in lower case.
    ///
    /// In an unusable reply that is anywhere, since a key that is given twice hides its first value from a parser.
    pub fn loose_values(&self, key: &str) -> Vec<String> {
        let is_filler = |c: char| c.is_whitespace() || "\"'*`\\“”‘’".contains(c);
        let is_value = |c: char| c.is_alphanumeric() || "_- .".contains(c);
        let text = if self.is_unusable { self.whole.clone() } else { self.prose.to_lowercase() };
        let value = |after: &str| {
            let value =
                after.trim_start_matches(is_filler).strip_prefix([':', '=', '>'])?.trim_start_matches(is_filler);
            let value = &value[..value.floor_char_boundary(MAX_VALUE_BYTES)];
            let is_number = value.starts_with(|c: char| c.is_ascii_digit());
            value
                .split(|c| !(is_value(c) || is_number && "/%".contains(c)))
                .next()
                .map(|value| value.trim_matches([' ', '.']).to_owned())
        };
        let is_closing_tag = |at: usize| text[..at].ends_with("</");
        // Beside an answer or a call, "the risk score: 2" and "it sets severity: error" are about something else.
        let is_own = |at: usize| {
            self.is_unusable || key == "verdict" || last_word(&text[..at]).is_none_or(|word| OWN.contains(&word))
        };
        text.match_indices(key)
            .filter(|(at, _)| !is_closing_tag(*at) && is_own(*at))
            .filter_map(|(at, _)| value(&text[at + key.len()..]))
            .collect()
    }

    /// Every value of `key`, at any depth of the objects and in any letter case.
    pub fn values(&self, key: &str) -> Vec<&Value> {
        let fields = self.all_values().filter_map(Value::as_object).flatten();
        fields.filter(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value).collect()
    }

    /// The prose with what it quotes, and every string in the objects.
    pub fn words(&self) -> String {
        let strings = self.all_values().filter_map(Value::as_str);
        [self.prose.as_str(), &self.quoted].into_iter().chain(strings).collect::<Vec<_>>().join("\n")
    }

    fn all_values(&self) -> impl Iterator<Item = &Value> {
        let mut open = Vec::from_iter(&self.objects);
        std::iter::from_fn(move || {
            let value = open.pop()?;
            open.extend(value.as_object().into_iter().flat_map(|fields| fields.values()));
            open.extend(value.as_array().into_iter().flatten());
            Some(value)
        })
    }
}

/// The word that `text` ends in, unless a sentence, a line or an item ends there.
fn last_word(text: &str) -> Option<&str> {
    let text = &text[text.floor_char_boundary(text.len().saturating_sub(MAX_VALUE_BYTES))..];
    let text = text.trim_end_matches([' ', '`', '*', '"', '\'']);
    text.rsplit(|c: char| !c.is_alphanumeric()).next().filter(|word| !word.is_empty())
}

/// Whether an object is a piece of the code that a sentence quotes.
fn is_quoted(object: &str, before: &str) -> bool {
    let lower = object.to_lowercase();
    last_word(before).is_some_and(|word| word != "json") && !JUDGING_KEYS.iter().any(|key| lower.contains(key))
}

/// Whether a reply's text holds nothing but drafts, which may have been cut off.
pub(crate) fn is_only_thinking(text: &str) -> bool {
    let is_unclosed = |(open, close): &(&str, &str)| text.trim_start().starts_with(open) && !text.contains(close);
    after_thinking(text).trim().is_empty() || THINKING.iter().any(is_unclosed)
}

/// A model's drafts are not its word. But a tag anywhere else than at the start may be a quote from the code.
fn after_thinking(text: &str) -> &str {
    let after = |(open, close): &(&str, &str)| Some(text.trim_start().strip_prefix(open)?.split_once(close)?.1);
    // Some templates put the opening tag in the prompt.
    let after_lone_end = |(_, close): &(&str, &str)| {
        let (draft, rest) = text.split_once(&format!("{close}\n"))?;
        (!draft.contains(['{', '`'])).then_some(rest)
    };
    THINKING.iter().find_map(after).or_else(|| THINKING.iter().find_map(after_lone_end)).unwrap_or(text)
}
