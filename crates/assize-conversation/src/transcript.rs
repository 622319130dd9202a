//! Converts the model's side of a conversation to and from the JSON entries that a record stores.

use assize_core::Redacted;
use assize_core::replay::Transcript;
use assize_model::{Completion, ModelError, Reply, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The key that marks a reply which came from the cache, and so was not paid for.
const CACHED_KEY: &str = "cached";

/// One entry of a transcript. A call to the model is stored as its discarded replies, then the provider's reason for
/// refusing if there is one, and last its outcome.
#[derive(Serialize, Deserialize)]
enum Entry {
    Discarded(Reply),
    Refusal(Redacted),
    Ok(Reply),
    Err(ModelError),
}

impl Entry {
    fn redact(&mut self) {
        match self {
            Self::Ok(reply) | Self::Discarded(reply) => {
                reply.text = redact_reply(&reply.text);
                for call in &mut reply.calls {
                    call.id = redact_reply(&call.id);
                    call.name = redact_reply(&call.name);
                    call.arguments = redact_reply(&call.arguments);
                }
            }
            Self::Err(ModelError::Provider(message) | ModelError::ContextTooLong(message)) => {
                *message = redact_reply(message);
            }
            Self::Err(_) | Self::Refusal(_) => {}
        }
    }

    fn into_redacted_json(mut self, was_cached: bool) -> Value {
        self.redact();
        let mut json = json!(self);
        if was_cached && let Some(reply) = json.get_mut("Ok") {
            reply[CACHED_KEY] = true.into();
        }
        json
    }
}

/// Converts one call to the model into transcript entries, with secrets redacted.
pub(crate) fn entries(completion: Completion, was_cached: bool) -> Vec<Value> {
    let mut entries: Vec<Entry> = completion.discarded.into_iter().map(Entry::Discarded).collect();
    if let Some(reason) = completion.refusal {
        entries.push(Entry::Refusal(Redacted::new(&reason)));
    }
    entries.push(completion.outcome.map_or_else(Entry::Err, Entry::Ok));
    entries.into_iter().map(|entry| entry.into_redacted_json(was_cached)).collect()
}

/// Redacts text that a model wrote. JSON is redacted string by string, so that a replay parses the same answer.
pub(crate) fn redact_reply(text: &str) -> String {
    let mut redacted = String::new();
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        let Ok((object, length)) = assize_core::json::parse_start::<Value>(&rest[start..]) else { break };
        let end = start + length;
        let mut redacted_object = object.clone();
        redact_strings(&mut redacted_object);
        redacted.push_str(&Redacted::new(&rest[..start]));
        if redacted_object == object {
            redacted.push_str(&rest[start..end]);
        } else {
            redacted.push_str(&redacted_object.to_string());
        }
        rest = &rest[end..];
    }
    redacted + &Redacted::new(rest)
}

/// Redacts every string in `value`, including the keys of objects.
fn redact_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = Redacted::new(text).into_string(),
        Value::Array(items) => {
            for item in items {
                redact_strings(item);
            }
        }
        Value::Object(fields) => {
            for (key, mut field) in std::mem::take(fields) {
                redact_strings(&mut field);
                fields.insert(Redacted::new(&key).into_string(), field);
            }
        }
        _ => {}
    }
}

/// Adds a stored entry to the call that is being rebuilt. Returns whether more entries of that call follow.
pub(crate) fn read_into(completion: &mut Completion, entry: &Value) -> bool {
    let Ok(entry) = Entry::deserialize(entry) else { return false };
    let is_outcome = matches!(entry, Entry::Ok(_) | Entry::Err(_));
    match entry {
        Entry::Discarded(reply) => completion.discarded.push(reply),
        Entry::Refusal(reason) => completion.refusal = Some(reason.into_string()),
        Entry::Ok(reply) => completion.outcome = Ok(reply),
        Entry::Err(error) => completion.outcome = Err(error),
    }
    !is_outcome
}

pub(crate) fn is_cached(entry: &Value) -> bool {
    entry["Ok"][CACHED_KEY] == true
}

/// Returns the successful replies in a transcript.
pub fn recorded_replies(transcript: &Transcript) -> Vec<Reply> {
    transcript.turns.iter().filter_map(|entry| Reply::deserialize(&entry["Ok"]).ok()).collect()
}

/// Sums the tokens of all the replies that did not come from the cache.
pub fn paid_usage(transcripts: &[Transcript]) -> Usage {
    let mut total = Usage::default();
    for entry in transcripts.iter().flat_map(|transcript| &transcript.turns).filter(|entry| !is_cached(entry)) {
        match Entry::deserialize(entry) {
            Ok(Entry::Ok(reply) | Entry::Discarded(reply)) => total += reply.usage,
            Ok(Entry::Err(ModelError::PromptTruncated { usage, .. })) => total += usage,
            _ => {}
        }
    }
    total
}
