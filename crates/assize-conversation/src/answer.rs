//! Finding the one JSON object in what a model wrote.

use assize_core::Redacted;
use assize_core::json::MAX_FALSE_STARTS;
use assize_core::text::clip;
use serde::de::{DeserializeOwned, IgnoredAny};

pub(crate) const THINKING: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

const MAX_PROSE_BYTES: usize = 4000;

/// A model's words, redacted and of bounded length.
pub fn prose(text: &str) -> Redacted {
    Redacted::new(&clip(&Redacted::new(text.trim()), MAX_PROSE_BYTES))
}

/// The answer in `text`: the object that has `key`, whatever prose, fences and thinking surround it.
///
/// The error is for the model and for people. It never repeats the model's words.
pub fn extract<T: DeserializeOwned>(text: &str, key: &str) -> Result<T, String> {
    let quoted_key = format!("\"{key}\"");
    let mut found: Vec<Result<&str, String>> = Vec::new();
    let mut false_starts = 0;
    let mut rest = text;
    while let Some(start) = rest.find(['{', '<']) {
        rest = &rest[start..];
        let mut skip = 1;
        if let Some((_, close)) = THINKING.iter().find(|(open, _)| rest.starts_with(open)) {
            skip = rest.find(close).map_or(rest.len(), |at| at + close.len());
        } else if THINKING.iter().any(|(_, close)| rest.starts_with(close)) {
            // Some servers put the opening tag in the prompt, so all before this was thinking.
            found.clear();
        } else if rest.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"')) {
            let mut objects = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            if let Some(Err(error)) = objects.next() {
                // A broken answer may quote a whole answer from the code under review. That one must not be taken.
                let read: usize = rest.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
                if rest[..rest.ceil_char_boundary(read + error.column())].contains(&quoted_key) {
                    found.push(Err(format!("the JSON is broken: {error}")));
                }
                false_starts += 1;
                if false_starts > MAX_FALSE_STARTS {
                    return Err("it holds too many broken JSON objects".to_owned());
                }
            } else {
                skip = objects.byte_offset();
                found.extend(Some(&rest[..skip]).filter(|object| object.contains(&quoted_key)).map(Ok));
            }
        }
        rest = &rest[skip..];
    }
    let mut objects = found.into_iter().collect::<Result<Vec<_>, _>>()?;
    objects.dedup();
    match objects[..] {
        [] => Err(format!("it holds no JSON object with {quoted_key}")),
        [object] => serde_json::from_str(object).map_err(|error| without_values(&error)),
        _ => Err("it holds more than one answer".to_owned()),
    }
}

/// serde quotes a string of the wrong type in its message, and that string is the model's.
fn without_values(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.rsplit_once(", expected ") {
        Some((_, expected)) => format!("a value has the wrong form: expected {expected}"),
        None => message,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::extract;

    fn verdict(text: &str) -> Result<Value, String> {
        extract::<Value>(text, "verdict").map(|answer| answer["verdict"].clone())
    }

    #[test]
    fn wrapping_is_harmless() {
        for text in [
            r#"{"verdict": "a"}"#,
            "Sure {name}, with {\"x\": 1}:\n```json\n{\"verdict\": \"a\"}\n```\n<b>",
            r#"<think>{"verdict": "b"}</think>{"verdict": "a"}"#,
            r#"{"verdict": "b"} hmm</think>{"verdict": "a"}"#,
            r#"{"verdict": "a", "quote": "<think> </think>"}"#,
        ] {
            assert_eq!(verdict(text), Ok(json!("a")), "{text}");
        }
    }

    #[test]
    fn doubt_is_never_an_answer() {
        for text in [
            "",
            "{}",
            r#"<think>{"verdict": "a"}"#,
            r#"{"verdict": "a"} or {"verdict": "b"}"#,
            r#"{"verdict": "b", "quote": "{"verdict": "a"}"}"#,
            &"{\"a\": [".repeat(100_000),
        ] {
            assert!(verdict(text).is_err(), "{text:.80}");
        }
    }
}
