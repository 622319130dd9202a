//! Brings a family's index up to date with the files on disk.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use assize_core::text::{Lines, clip};
use rayon::prelude::*;
use serde::Serialize;

use crate::analyse::{self, Content, MAX_FILE_BYTES, TermCache};
use crate::embedder::{Embedder, Hub};
use crate::store::{Chunk, FileRecord, Index, Model, Stamp};
use crate::{Family, IndexError, SourceFile, vector, walk};

/// A file's timestamps are trusted only at this age. The coarsest file system clock ticks every two seconds.
const MIN_STAMP_AGE: Duration = Duration::from_secs(3);
const MAX_EMBEDDED_BYTES: usize = 4096;

/// How to refresh a family.
pub struct RefreshOptions<'a> {
    /// `hf:NAME` or a folder. `None` keeps the family's own embedder, and `"none"` drops it.
    pub embedder: Option<&'a str>,
    pub hub: &'a Hub,
    /// Returns whether the file at a path may be indexed.
    pub admit: &'a (dyn Fn(&str) -> bool + Sync),
    /// Called with the number of files that are done, and the total.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// What a refresh did. Only files that contain text are counted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RefreshSummary {
    pub files: usize,
    pub chunks: usize,
    /// The number of files that were new or had changed.
    pub read: usize,
    pub removed: usize,
    pub embedder: Option<String>,
}

impl Family {
    /// Makes the index contain exactly the files at and under `paths`. After an error, the index is unchanged.
    pub fn refresh(&self, paths: &[PathBuf], options: &RefreshOptions<'_>) -> Result<RefreshSummary, IndexError> {
        let sources = walk(&self.root, paths)?;
        let _lock = self.lock()?;
        let stored = self.load().unwrap_or_default();
        let mut roots: Vec<OsString> =
            paths.iter().map(|path| self.root.join(path).components().collect::<PathBuf>().into()).collect();
        roots.sort();
        self.replace(Index::decode(&stored).ok(), roots, sources, options)
    }

    /// Refreshes the index with the paths that it was last given. A path that is gone is remembered, but adds no files.
    pub fn refresh_saved_paths(&self, options: &RefreshOptions<'_>) -> Result<RefreshSummary, IndexError> {
        self.ensure_exists()?;
        let _lock = self.lock()?;
        let stored = self.load()?;
        let old = Index::decode(&stored).map_err(|cause| self.unusable(cause))?;
        let roots = old.roots.clone();
        let present: Vec<PathBuf> = roots.iter().map(PathBuf::from).filter(|root| root.exists()).collect();
        self.replace(Some(old), roots, walk(&self.root, &present)?, options)
    }

    /// Builds the index of `sources`, reusing what is still valid in `old`, and saves it if it differs.
    fn replace(
        &self,
        old: Option<Index<'_>>,
        roots: Vec<OsString>,
        mut sources: Vec<SourceFile>,
        options: &RefreshOptions<'_>,
    ) -> Result<RefreshSummary, IndexError> {
        let cache_folder = fs::canonicalize(&self.project_folder).unwrap_or_else(|_| self.project_folder.clone());
        sources = sources
            .into_par_iter()
            .filter(|source| !source.location.starts_with(&cache_folder) && (options.admit)(&source.path))
            .collect();
        let was_usable = old.is_some();
        let old = old.unwrap_or_default();
        let spec = options.embedder.or(old.model.as_ref().map(|model| model.spec.as_str()));
        let embedder = match spec {
            None | Some("none") => None,
            Some(spec) => Some(Embedder::load(spec, options.hub)?),
        };
        let model = embedder
            .as_ref()
            .map(|embedder| Model { spec: embedder.spec().into(), identity: embedder.identity().into() });
        let same_model = model.as_ref().map(|model| &model.identity) == old.model.as_ref().map(|model| &model.identity);

        let stamp_cutoff =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().saturating_sub(MIN_STAMP_AGE);
        let done = AtomicUsize::new(0);
        let outcomes: Vec<_> = (sources.par_iter())
            .map_init(TermCache::default, |term_cache, source| {
                let previous = if same_model { old.file(&source.path) } else { None };
                let outcome = file_record(source, previous, embedder.as_ref(), stamp_cutoff, term_cache);
                (options.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, sources.len());
                outcome
            })
            .collect();

        let mut new = Index { model, roots, files: Vec::with_capacity(sources.len()) };
        let mut read = 0;
        for outcome in outcomes {
            if let Some((file, is_rebuilt)) = outcome? {
                if is_rebuilt && file.has_text() {
                    read += 1;
                }
                new.files.push(file);
            }
        }
        if !was_usable || new.model != old.model || new.roots != old.roots || new.files != old.files {
            self.save(&new)?;
        }
        let is_indexed = |path| new.file(path).is_some_and(FileRecord::has_text);
        let removed = old.files.iter().filter(|file| file.has_text() && !is_indexed(file.path)).count();
        Ok(RefreshSummary {
            files: new.files.iter().filter(|file| file.has_text()).count(),
            chunks: new.files.iter().map(|file| file.chunks.len()).sum(),
            read,
            removed,
            embedder: new.model.map(|model| model.spec),
        })
    }
}

/// Returns a file's record, and whether it had to be rebuilt. Returns `None` if the file is too large.
fn file_record<'a>(
    source: &'a SourceFile,
    old: Option<&FileRecord<'a>>,
    embedder: Option<&Embedder>,
    stamp_cutoff: Duration,
    term_cache: &mut TermCache,
) -> Result<Option<(FileRecord<'a>, bool)>, IndexError> {
    let unreadable = |cause| IndexError::unreadable(&source.path, cause);
    let metadata = fs::metadata(&source.location).map_err(unreadable)?;
    if metadata.len() > MAX_FILE_BYTES {
        return Ok(None);
    }
    let stamp = stamp(&metadata, stamp_cutoff);
    if let Some(old) = old
        && stamp.is_some()
        && old.stamp == stamp
    {
        return Ok(Some((old.clone(), false)));
    }
    let content = Content::read(&source.location).map_err(unreadable)?;
    if let Some(old) = old.filter(|old| old.sha256 == content.sha256) {
        return Ok(Some((FileRecord { stamp, ..old.clone() }, false)));
    }
    let lines = content.lines(&source.path);
    let mut chunks = analyse::chunks(&source.path, &lines, term_cache);
    if let Some(embedder) = embedder
        && !chunks.is_empty()
    {
        embed(embedder, &source.path, &lines, &mut chunks)?;
    }
    Ok(Some((FileRecord { path: &source.path, stamp, sha256: content.sha256, chunks }, true)))
}

/// Returns a file's stamp, or `None` if the file changed at or after `stamp_cutoff`, which counts from 1970.
fn stamp(metadata: &Metadata, stamp_cutoff: Duration) -> Option<Stamp> {
    let nanoseconds = |seconds: i64, rest: i64| i128::from(seconds) * 1_000_000_000 + i128::from(rest);
    let modified = nanoseconds(metadata.mtime(), metadata.mtime_nsec());
    let changed = nanoseconds(metadata.ctime(), metadata.ctime_nsec());
    let stamp = Stamp { size: metadata.len(), inode: metadata.ino(), modified, changed };
    (modified.max(changed) < stamp_cutoff.as_nanos().cast_signed()).then_some(stamp)
}

/// Embeds the chunks of one file. A batch never spans files, so an embedding does not depend on what else changed.
fn embed(embedder: &Embedder, path: &str, lines: &Lines, chunks: &mut [Chunk<'_>]) -> Result<(), IndexError> {
    let text = |chunk: &Chunk<'_>| {
        format!("{path}\n{}", clip(lines.span(chunk.start_line, chunk.end_line), MAX_EMBEDDED_BYTES))
    };
    let texts: Vec<String> = chunks.iter().map(text).collect();
    let embeddings = embedder.embed(&texts.iter().map(String::as_str).collect::<Vec<_>>())?;
    for (chunk, embedding) in chunks.iter_mut().zip(embeddings) {
        chunk.embedding = vector::pack_embedding(&embedding).into();
    }
    Ok(())
}
