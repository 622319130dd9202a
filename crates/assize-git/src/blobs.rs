//! Reads the content of files.

use crate::object::id_lines;
use crate::reader::{Header, Kind, Reader};
use crate::{GitError, ObjectId, Repository};

/// Two requests of this size fit in the smallest pipe, so a write never blocks while git waits for us to read.
const BLOBS_PER_REQUEST: usize = 30;
/// For this many blobs or more, a dedicated process is faster than a pooled one.
const MIN_BULK_BLOBS: usize = 1000;

impl Repository {
    /// Reads a blob. A blob that is larger than `max_bytes` is refused without being loaded.
    pub fn blob(&self, id: ObjectId, max_bytes: u64) -> Result<Vec<u8>, GitError> {
        match self.object(&id.to_string(), max_bytes)? {
            Some((Header { kind: Kind::Blob, .. }, content)) => Ok(content),
            _ => Err(GitError::BadObject(id)),
        }
    }

    /// Whether the repository has the blob `id`, of any size.
    pub fn has_blob(&self, id: ObjectId) -> bool {
        matches!(self.blob(id, 0), Ok(_) | Err(GitError::TooLarge { .. }))
    }

    /// Calls `each` with every blob in order, and with its position in `ids`.
    ///
    /// If a blob is too large or missing, `each` gets the error. If git itself fails, the whole call fails.
    pub fn for_each_blob(
        &self,
        ids: &[ObjectId],
        max_bytes: u64,
        mut each: impl FnMut(usize, Result<Vec<u8>, GitError>),
    ) -> Result<(), GitError> {
        self.fetch_missing(ids)?;
        if ids.len() >= MIN_BULK_BLOBS {
            let mut reader = Reader::for_all(&self.git, id_lines(ids))?;
            for (position, id) in ids.iter().enumerate() {
                each(position, next_blob(&mut reader, *id, max_bytes)?);
            }
            return Ok(());
        }
        let mut requests = ids.chunks(BLOBS_PER_REQUEST).map(id_lines);
        self.with_reader(|reader| {
            // One request is always sent ahead, so that git has work while we read.
            reader.request(&requests.next().unwrap_or_default())?;
            for (position, id) in ids.iter().enumerate() {
                if position % BLOBS_PER_REQUEST == 0 {
                    reader.request(&requests.next().unwrap_or_default())?;
                }
                each(position, next_blob(reader, *id, max_bytes)?);
            }
            Ok(())
        })
    }
}

/// Reads the reader's next answer, which must be for `id`.
/// The outer error is git's, and the inner error is this blob's.
fn next_blob(reader: &mut Reader, id: ObjectId, max_bytes: u64) -> Result<Result<Vec<u8>, GitError>, GitError> {
    let Some(header) = reader.header()? else { return Ok(Err(GitError::BadObject(id))) };
    if header.id != id {
        return Err(GitError::garbled("cat-file"));
    }
    if header.kind != Kind::Blob {
        reader.skip(&header)?;
        return Ok(Err(GitError::BadObject(id)));
    }
    if header.size > max_bytes {
        reader.skip(&header)?;
        return Ok(Err(GitError::TooLarge { size: header.size, limit: max_bytes }));
    }
    Ok(Ok(reader.content(&header)?))
}
