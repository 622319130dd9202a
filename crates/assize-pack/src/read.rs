//! Reads and hashes files from disk, and decides which of them may have their text packed.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use assize_change::{PathClass, is_binary, is_secret};
use assize_core::pack::{SealedFile, Sealer};
use assize_core::text::decode;
use assize_host::Refusal;
use assize_index::SourceFile;
use assize_system::parallel;

use crate::file::PackFile;

/// A larger file is hashed and listed, but its text is not kept.
const MAX_TEXT_BYTES: usize = 8 << 20;
/// The limit on the total text that one pack is chosen from.
const MAX_TOTAL_BYTES: u64 = 2 << 30;

/// Reads `files` in parallel. `class` classifies a file by its path.
pub(crate) fn read_all(
    files: &[SourceFile],
    class: impl Fn(&str) -> PathClass + Sync,
) -> Result<Vec<PackFile>, Refusal> {
    let total_bytes = AtomicU64::new(0);
    let results = parallel::map(files, parallel::cores(), |file| {
        if total_bytes.load(Ordering::Relaxed) > MAX_TOTAL_BYTES {
            let message = format!("the files hold more than {MAX_TOTAL_BYTES} bytes of text; name fewer");
            return Err(Refusal::Usage(message));
        }
        let file = read_one(file, class(&file.path))?;
        total_bytes.fetch_add(file.text.as_ref().map_or(0, String::len) as u64, Ordering::Relaxed);
        Ok(file)
    });
    results.into_iter().collect()
}

fn read_one(file: &SourceFile, class: PathClass) -> Result<PackFile, Refusal> {
    let (sealed, bytes) = seal(&file.path, &file.location, MAX_TEXT_BYTES)
        .map_err(|cause| Refusal::Unreadable { path: file.path.clone(), cause })?;
    if class == PathClass::Secret || links_to_secret(file) {
        let mut secret_file = PackFile::new(sealed, file.named, Err("secret_file"));
        secret_file.secret_text = bytes.map(|bytes| decode(&bytes).into_owned());
        return Ok(secret_file);
    }
    let text = match (class, bytes) {
        (PathClass::Ignored, _) if !file.named => Err("ignore"),
        (PathClass::Lockfile, _) if !file.named => Err("lockfile"),
        (PathClass::ScanOnly, _) if !file.named => Err("scan_only"),
        (_, None) => Err("too_large"),
        (_, Some(bytes)) if is_binary(&file.path, &bytes) => Err("binary"),
        (_, Some(bytes)) => Ok(decode(&bytes).replace("\r\n", "\n")),
    };
    Ok(PackFile::new(sealed, file.named, text))
}

/// Whether the caller named a symbolic link that has a harmless name but points to a secret file.
fn links_to_secret(file: &SourceFile) -> bool {
    file.named && file.location.canonicalize().is_ok_and(|target| is_secret(&target.to_string_lossy()))
}

/// Hashes a file of any size in bounded memory. Its bytes are returned too if there are at most `max_kept_bytes`.
pub(crate) fn seal(
    path: &str,
    location: &Path,
    max_kept_bytes: usize,
) -> std::io::Result<(SealedFile, Option<Vec<u8>>)> {
    let mut reader = BufReader::with_capacity(64 << 10, std::fs::File::open(location)?);
    let mut sealer = Sealer::default();
    let mut kept = Some(Vec::new());
    loop {
        let chunk = reader.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            return Ok((sealer.finish(path), kept));
        }
        sealer.update(chunk);
        match &mut kept {
            Some(bytes) if bytes.len() + length <= max_kept_bytes => bytes.extend_from_slice(chunk),
            _ => kept = None,
        }
        reader.consume(length);
    }
}
