//! Extracts the one JSON answer from the text that a model wrote.

use assize_core::Redacted;
use assize_core::json::{self, MAX_FALSE_STARTS, starts_like_an_object};
use assize_core::text::clip;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::unique_keys::UniqueKeys;

/// The opening and closing tags in which models wrap their reasoning.
pub(crate) const THINKING_TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

const MAX_PROSE_BYTES: usize = 4000;

/// Trims, redacts and shortens free text that a model wrote, so that it can be shown and stored.
pub fn clean_prose(text: &str) -> Redacted {
    Redacted::new(&clip(&Redacted::new(text.trim()), MAX_PROSE_BYTES))
}

/// Parses the JSON object in `text` that contains `key`, ignoring any prose, code fences and reasoning around it.
///
/// Keys may have any letter case. The error is shown to the model and to people, and never quotes the model.
pub fn extract<T: DeserializeOwned>(text: &str, key: &str) -> Result<T, String> {
    let quoted_key = format!("\"{key}\"");
    let mut objects = objects_containing(text, &quoted_key)?;
    objects.dedup();
    match objects[..] {
        [] => Err(format!("it holds no JSON object with {quoted_key}")),
        [source] => {
            let (UniqueKeys(object), _) = json::parse_start(source).map_err(|error| error.to_string())?;
            serde_json::from_value(object).map_err(|error| describe_without_values(&error))
        }
        _ => Err("it holds more than one answer".to_owned()),
    }
}

/// Parses `text` if it is one JSON object and nothing else, apart from reasoning and a code fence.
///
/// Such an object is the answer whatever its keys are. One in the middle of prose could be quoted from the code.
pub fn whole_object(text: &str) -> Option<Value> {
    let text = strip_thinking(text.trim_start_matches('\u{feff}')).trim().trim_matches('`');
    let source = text.strip_prefix("json").or(text.strip_prefix("JSON")).unwrap_or(text).trim();
    let (UniqueKeys(object), length) = json::parse_start(source).ok()?;
    (object.is_object() && length == source.len()).then_some(object)
}

/// Removes the reasoning at the start of a reply, which is only a draft. A tag further on may be quoted from the code.
pub(crate) fn strip_thinking(text: &str) -> &str {
    for (open, close) in THINKING_TAGS {
        if let Some(inside) = text.trim_start().strip_prefix(open)
            && let Some((_, rest)) = inside.split_once(close)
        {
            return rest;
        }
    }
    // Some chat templates put the opening tag in the prompt, so the reply has only the closing tag.
    for (_, close) in THINKING_TAGS {
        if let Some((reasoning, rest)) = text.split_once(&format!("{close}\n"))
            && !reasoning.contains(['{', '`'])
        {
            return rest;
        }
    }
    text
}

/// Finds the JSON objects outside reasoning that contain `quoted_key`. It is an error if such an object is malformed.
fn objects_containing<'t>(text: &'t str, quoted_key: &str) -> Result<Vec<&'t str>, String> {
    let has_key = |source: &str| source.to_lowercase().contains(quoted_key);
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
            match json::parse_start::<Value>(rest) {
                Ok((_, length)) => {
                    consumed = length;
                    if has_key(&rest[..length]) {
                        found.push(Ok(&rest[..length]));
                    }
                }
                Err(error) => {
                    // A malformed answer may quote a well-formed one from the code under review, which must not be taken.
                    if has_key(text_up_to_error(rest, &error)) {
                        found.push(Err(format!("the JSON is broken: {error}")));
                    }
                    malformed_count += 1;
                    if malformed_count > MAX_FALSE_STARTS {
                        return Err("it holds too many broken JSON objects".to_owned());
                    }
                }
            }
        }
        rest = &rest[consumed..];
    }
    found.into_iter().collect()
}

/// Returns the part of `text` that the parser had read when it failed.
fn text_up_to_error<'t>(text: &'t str, error: &json::Error) -> &'t str {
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
            "{\"Verdict\": \"a\", // sure\n\"quote\": [\"one\n\ttwo\",],}",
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
            r#"{"verdict": "b", "Verdict": "a"}"#,
            r#"{"verdict": "a", "issues": ["#,
            r#"{"verdict": "b", "quote": "{"verdict": "a"}"}"#,
            &"{\"a\": [".repeat(100_000),
        ] {
            assert!(verdict(text).is_err(), "{text:.80}");
        }
    }
}
