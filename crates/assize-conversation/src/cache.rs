//! Conclusive answers, kept under the hash of all that they depended on.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use assize_core::sha256_hex;
use assize_model::{Message, Reply, Request};
use assize_system::{create_private_folder, write_private};
use serde_json::json;

use crate::transcript::redact_reply;

/// The cache is split into 256 folders, so that keeping it in bounds means listing only one of them.
const MAX_FOLDER_BYTES: u64 = 512 << 10;

/// A reply, with the digest of the request that it answered.
pub(crate) type Exchange = (String, Reply);

/// One conversation's place in the cache.
pub(crate) struct Slot {
    file: PathBuf,
    key: String,
}

/// A hash of everything that a request shows the model, tool results included.
pub(crate) fn digest(request: &Request<'_>) -> String {
    let message = |message: &Message| match message {
        Message::User(text) => json!({"user": text}),
        Message::Assistant(reply) => json!({"assistant": [reply.text, reply.calls]}),
        Message::ToolResults(results) => {
            json!({"results": results.iter().map(|result| (&result.text, result.is_error)).collect::<Vec<_>>()})
        }
    };
    let messages: Vec<_> = request.messages.iter().map(message).collect();
    sha256_hex(json!([request.system, messages, request.tools, request.may_call_tools]).to_string())
}

impl Slot {
    /// `parts` are what the conversation starts from: the model's identity and the first prompt.
    pub(crate) fn new(cache: &Path, parts: &[&str]) -> Self {
        let key = sha256_hex([&[env!("CARGO_PKG_VERSION")], parts].concat().iter().map(sha256_hex).collect::<String>());
        Self { file: cache.join("answers").join(&key[..2]).join(&key[2..]), key }
    }

    fn checksum(&self, body: &str) -> String {
        sha256_hex(format!("{}{body}", self.key))
    }

    /// The conversation, if it is there and whole. Anything else is a miss.
    pub(crate) fn get(&self) -> Option<Vec<Exchange>> {
        let saved = String::from_utf8(assize_host::files::read_file(&self.file, MAX_FOLDER_BYTES).ok()?).ok()?;
        let (_, body) = saved.split_once('\n').filter(|(checksum, body)| *checksum == self.checksum(body))?;
        // Being used keeps an entry from being the next to go.
        let _ = fs::File::open(&self.file).and_then(|file| file.set_modified(SystemTime::now()));
        serde_json::from_str(body).ok()
    }

    /// Keeps a conversation if it can: a cache that cannot be written only costs money.
    pub(crate) fn put(&self, exchanges: &[Exchange]) {
        let is_clean = |text: &String| redact_reply(text) == *text;
        let holds_no_secret = exchanges
            .iter()
            .all(|(_, reply)| is_clean(&reply.text) && reply.calls.iter().all(|call| is_clean(&call.arguments)));
        let body = json!(exchanges).to_string();
        if holds_no_secret && let Some(folder) = self.file.parent() {
            let entry = format!("{}\n{body}", self.checksum(&body));
            let _ = create_private_folder(folder)
                .and_then(|()| write_private(&self.file, entry.as_bytes()))
                .and_then(|()| prune(folder));
        }
    }
}

/// Removes the least recently used entries of a folder that has outgrown its share.
fn prune(folder: &Path) -> std::io::Result<()> {
    let described = fs::read_dir(folder)?.flatten().filter_map(|entry| {
        let facts = entry.metadata().ok()?;
        Some((facts.modified().ok()?, facts.len().next_multiple_of(4096), entry.path()))
    });
    let mut entries: Vec<_> = described.collect();
    entries.sort_by(|a, b| b.cmp(a));
    let mut kept = 0;
    for (_, size, path) in entries {
        kept += size;
        if kept > MAX_FOLDER_BYTES {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use assize_model::{Stop, Usage};

    use super::*;

    fn exchange(text: String) -> Exchange {
        ("digest".into(), Reply { text, calls: Vec::new(), stop: Stop::Complete, usage: Usage::default(), raw: None })
    }

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let cache = assize_system::Scratch::new().unwrap();
        let slot = Slot::new(cache.path(), &["model", "prompt"]);
        slot.put(&[exchange("request_changes".into())]);
        assert_eq!(slot.get().unwrap()[0].1.text, "request_changes");
        assert!(Slot::new(cache.path(), &["modelp", "rompt"]).get().is_none());
        fs::write(&slot.file, fs::read_to_string(&slot.file).unwrap().replace("request_changes", "approve")).unwrap();
        assert!(slot.get().is_none());
    }

    #[test]
    fn a_folder_stays_within_its_share() {
        let cache = assize_system::Scratch::new().unwrap();
        for number in 0..8 {
            Slot { file: cache.path().join(number.to_string()), key: String::new() }
                .put(&[exchange("word ".repeat(30_000))]);
        }
        assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 3);
    }
}
