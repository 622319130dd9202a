//! Extracts the one JSON answer from the text that a model wrote.

use assize_core::Redacted;
use assize_core::json::MAX_FALSE_STARTS;
use assize_core::text::clip;
use serde::de::{DeserializeOwned, IgnoredAny};

/// The opening and closing tags in which models wrap their reasoning.
pub(crate) const THINKING_TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

const MAX_PROSE_BYTES: usize = 4000;

/// Trims, redacts and shortens free text that a model wrote, so that it can be shown and stored.
pub fn clean_prose(text: &str) -> Redacted {
    Redacted::new(&clip(&Redacted::new(text.trim()), MAX_PROSE_BYTES))
}

/// Parses the JSON object in `text` that contains `key`, ignoring any prose, code fences and reasoning around it.
///
/// The error is shown to the model and to people. It never quotes the model.
pub fn extract<T: DeserializeOwned>(text: &str, key: &str) -> Result<T, String> {
    let quoted_key = format!("\"{key}\"");
    let mut objects = objects_containing(text, &quoted_key)?;
    objects.dedup();
    match objects[..] {
        [] => Err(format!("it holds no JSON object with {quoted_key}")),
        [object] => serde_json::from_str(object).map_err(|error| describe_without_values(&error)),
        _ => Err("it holds more than one answer".to_owned()),
    }
}

/// Finds the JSON objects outside reasoning that contain `quoted_key`. It is an error if such an object is malformed.
fn objects_containing<'t>(text: &'t str, quoted_key: &str) -> Result<Vec<&'t str>, String> {
    let mut found: Vec<Result<&str, String>> = Vec::new();
    let mut malformed_count = 0;
    let mut rest = text;
    while let Some(start) = rest.find(['{', '<']) {
        rest = &rest[start..];
        let mut consumed = 1;
        if let Some((_, close)) = THINKING_TAGS.iter().find(|(open, _)| rest.starts_with(open)) {
            consumed = rest.find(close).map_or(rest.len(), |at| at + close.len());
        } else if THINKING_TAGS.iter().any(|(_, close)| rest.starts_with(close)) {
            // Some servers put the opening tag in the prompt, so everything before this tag was reasoning.
            found.clear();
        } else if starts_like_an_object(rest) {
            let mut parser = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            if let Some(Err(error)) = parser.next() {
                // A malformed answer may quote a well-formed one from the code under review, which must not be taken.
                if text_up_to_error(rest, &error).contains(quoted_key) {
                    found.push(Err(format!("the JSON is broken: {error}")));
                }
                malformed_count += 1;
                if malformed_count > MAX_FALSE_STARTS {
                    return Err("it holds too many broken JSON objects".to_owned());
                }
            } else {
                consumed = parser.byte_offset();
                let object = &rest[..consumed];
                if object.contains(quoted_key) {
                    found.push(Ok(object));
                }
            }
        }
        rest = &rest[consumed..];
    }
    found.into_iter().collect()
}

fn starts_like_an_object(text: &str) -> bool {
    text.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"'))
}

/// Returns the part of `text` that the parser had read when it failed.
fn text_up_to_error<'t>(text: &'t str, error: &serde_json::Error) -> &'t str {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    &text[..text.ceil_char_boundary(line_start + error.column())]
}

/// Rewords a type error, because serde's message quotes the offending string and the model wrote that string.
fn describe_without_values(error: &serde_json::Error) -> String {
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
