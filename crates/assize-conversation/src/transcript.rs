//! A model's side of a conversation, as a record keeps it.

use assize_core::Redacted;
use assize_core::replay::Transcript;
use assize_model::{Completion, ModelError, Reply, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Marks a recorded turn that was not paid for.
const CACHED: &str = "cached";

/// A call is recorded as what happened on the way, and then its outcome.
#[derive(Serialize, Deserialize)]
enum Entry {
    Discarded(Reply),
    Refusal(Redacted),
    Ok(Reply),
    Err(ModelError),
}

pub(crate) fn entries(completion: Completion, was_cached: bool) -> Vec<Value> {
    let clean = |text: &mut String| *text = redact_reply(text);
    let record = |mut entry: Entry| {
        match &mut entry {
            Entry::Ok(reply) | Entry::Discarded(reply) => {
                clean(&mut reply.text);
                let calls = reply.calls.iter_mut();
                calls.flat_map(|call| [&mut call.id, &mut call.name, &mut call.arguments]).for_each(clean);
            }
            Entry::Err(ModelError::Provider(message) | ModelError::ContextTooLong(message)) => clean(message),
            Entry::Err(_) | Entry::Refusal(_) => {}
        }
        let mut recorded = json!(entry);
        if let Some(reply) = recorded.get_mut("Ok").filter(|_| was_cached) {
            reply[CACHED] = true.into();
        }
        recorded
    };
    let refusal = completion.refusal.map(|words| Entry::Refusal(Redacted::new(&words)));
    let outcome = completion.outcome.map_or_else(Entry::Err, Entry::Ok);
    completion.discarded.into_iter().map(Entry::Discarded).chain(refusal).chain([outcome]).map(record).collect()
}

/// Redacts a model's words. In JSON that is done string by string, so that a replay reads the same answer.
pub(crate) fn redact_reply(text: &str) -> String {
    let mut redacted = String::new();
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        let mut objects = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let Some(Ok(object)) = objects.next() else { break };
        let end = start + objects.byte_offset();
        let mut clean = object.clone();
        redact_strings(&mut clean);
        redacted.push_str(&Redacted::new(&rest[..start]));
        redacted.push_str(&if clean == object { rest[start..end].to_owned() } else { clean.to_string() });
        rest = &rest[end..];
    }
    redacted + &Redacted::new(rest)
}

fn redact_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = Redacted::new(text).into_string(),
        Value::Array(items) => items.iter_mut().for_each(redact_strings),
        Value::Object(fields) => {
            fields.values_mut().for_each(redact_strings);
            *fields =
                std::mem::take(fields).into_iter().map(|(key, it)| (Redacted::new(&key).into_string(), it)).collect();
        }
        _ => {}
    }
}

/// Adds an entry to the call that it belongs to, and says whether more of that call follows.
pub(crate) fn read_into(completion: &mut Completion, entry: &Value) -> bool {
    let Ok(entry) = Entry::deserialize(entry) else { return false };
    let is_outcome = matches!(entry, Entry::Ok(_) | Entry::Err(_));
    match entry {
        Entry::Discarded(reply) => completion.discarded.push(reply),
        Entry::Refusal(words) => completion.refusal = Some(words.into_string()),
        Entry::Ok(reply) => completion.outcome = Ok(reply),
        Entry::Err(error) => completion.outcome = Err(error),
    }
    !is_outcome
}

pub(crate) fn is_cached(entry: &Value) -> bool {
    entry["Ok"][CACHED] == true
}

/// The replies that a transcript holds.
pub fn recorded_replies(transcript: &Transcript) -> Vec<Reply> {
    transcript.turns.iter().filter_map(|entry| Reply::deserialize(&entry["Ok"]).ok()).collect()
}

/// The tokens of the turns that were paid for.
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
