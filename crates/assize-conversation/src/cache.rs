//! The on-disk cache of conclusive conversations, keyed by a hash of everything that the answer depended on.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use assize_core::sha256_hex;
use assize_model::{Message, Reply, Request};
use assize_system::{create_private_folder, write_private};
use serde_json::json;

use crate::instructions::without_day;
use crate::transcript::redact_reply;

/// The size limit of each of the cache's 256 folders. With a limit per folder, pruning has to list only one of them.
const MAX_FOLDER_BYTES: u64 = 512 << 10;
/// File sizes are rounded up to this, to approximate the disk space that they use.
const DISK_BLOCK_BYTES: u64 = 4096;

/// The digest of a request, and the reply to that request.
pub(crate) type Exchange = (String, Reply);

/// The cache file of one conversation, which may not exist yet. It holds a checksum line, and then the JSON.
pub(crate) struct CacheEntry {
    file: PathBuf,
    key: String,
}

/// Hashes everything that a request shows the model, including tool results, except the day of the month.
pub(crate) fn digest(request: &Request<'_>) -> String {
    let to_json = |message: &Message| match message {
        Message::User(text) => json!({"user": text}),
        Message::Assistant(reply) => json!({"assistant": [reply.text, reply.calls]}),
        Message::ToolResults(results) => {
            json!({"results": results.iter().map(|result| (&result.text, result.is_error)).collect::<Vec<_>>()})
        }
    };
    let messages: Vec<_> = request.messages.iter().map(to_json).collect();
    sha256_hex(json!([without_day(request.system), messages, request.tools, request.may_call_tools]).to_string())
}

impl CacheEntry {
    /// `key_parts` are what the conversation starts from: the model's identity and the first prompt.
    pub(crate) fn new(cache_dir: &Path, key_parts: &[&str]) -> Self {
        // Each part is hashed separately, so that ["ab", "c"] and ["a", "bc"] give different keys.
        let mut hashes = sha256_hex(env!("CARGO_PKG_VERSION"));
        hashes.extend(key_parts.iter().map(sha256_hex));
        let key = sha256_hex(hashes);
        Self { file: cache_dir.join("answers").join(&key[..2]).join(&key[2..]), key }
    }

    fn checksum(&self, body: &str) -> String {
        sha256_hex(format!("{}{body}", self.key))
    }

    /// Returns the cached conversation. A missing, unreadable or damaged file is a cache miss.
    pub(crate) fn load(&self) -> Option<Vec<Exchange>> {
        let bytes = assize_host::files::read_file(&self.file, MAX_FOLDER_BYTES).ok()?;
        let content = String::from_utf8(bytes).ok()?;
        let (checksum, body) = content.split_once('\n')?;
        if checksum != self.checksum(body) {
            return None;
        }
        // Pruning goes by the modification time, so this marks the entry as recently used.
        let _ = fs::File::open(&self.file).and_then(|file| file.set_modified(SystemTime::now()));
        serde_json::from_str(body).ok()
    }

    /// Caches a conversation, unless a reply contains a secret. Write errors are ignored: they only cost money later.
    pub(crate) fn save(&self, exchanges: &[Exchange]) {
        if exchanges.iter().any(|(_, reply)| contains_secret(reply)) {
            return;
        }
        let Some(folder) = self.file.parent() else { return };
        let body = json!(exchanges).to_string();
        let content = format!("{}\n{body}", self.checksum(&body));
        let _ = create_private_folder(folder)
            .and_then(|()| write_private(&self.file, content.as_bytes()))
            .and_then(|()| prune(folder));
    }
}

fn contains_secret(reply: &Reply) -> bool {
    let needs_redaction = |text: &str| redact_reply(text) != text;
    needs_redaction(&reply.text) || reply.calls.iter().any(|call| needs_redaction(&call.arguments))
}

/// Removes the least recently used entries of a folder until it is within its size limit.
fn prune(folder: &Path) -> std::io::Result<()> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)?.flatten() {
        let Ok(metadata) = entry.metadata() else { continue };
        let Ok(last_used) = metadata.modified() else { continue };
        entries.push((last_used, metadata.len().next_multiple_of(DISK_BLOCK_BYTES), entry.path()));
    }
    entries.sort_by(|a, b| b.cmp(a));
    let mut total_bytes = 0;
    for (_, size, path) in entries {
        total_bytes += size;
        if total_bytes > MAX_FOLDER_BYTES {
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
        let entry = CacheEntry::new(cache.path(), &["model", "prompt"]);
        entry.save(&[exchange("request_changes".into())]);
        assert_eq!(entry.load().unwrap()[0].1.text, "request_changes");
        assert!(CacheEntry::new(cache.path(), &["modelp", "rompt"]).load().is_none());
        fs::write(&entry.file, fs::read_to_string(&entry.file).unwrap().replace("request_changes", "approve")).unwrap();
        assert!(entry.load().is_none());
    }

    #[test]
    fn a_folder_stays_within_its_share() {
        let cache = assize_system::Scratch::new().unwrap();
        for number in 0..8 {
            CacheEntry { file: cache.path().join(number.to_string()), key: String::new() }
                .save(&[exchange("word ".repeat(30_000))]);
        }
        assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 3);
    }
}
