//! Bringing a family up to date with the files on disk.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use assize_core::text::{Lines, clip};
use rayon::prelude::*;
use serde::Serialize;

use crate::analyse::{self, Content, MAX_FILE_BYTES, Vocabulary};
use crate::embedder::{Embedder, Hub};
use crate::store::{Chunk, FileRecord, Index, Model, Stamp};
use crate::{Family, IndexError, SourceFile, vector, walk};

/// More than the coarsest clock of a file system, which ticks every two seconds.
const SETTLING: Duration = Duration::from_secs(3);
const MAX_EMBEDDED_BYTES: usize = 4096;

/// How to refresh a family.
pub struct RefreshOptions<'a> {
    /// `hf:NAME` or a folder. `None` keeps the family's own embedder, and `"none"` drops it.
    pub embedder: Option<&'a str>,
    pub hub: &'a Hub,
    /// Whether the file at this path may be indexed.
    pub admit: &'a (dyn Fn(&str) -> bool + Sync),
    /// Told how many files are done, and of how many.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// What a refresh did. Only files with text count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Refreshed {
    pub files: usize,
    pub chunks: usize,
    /// The files that were new or had changed.
    pub read: usize,
    pub removed: usize,
    pub embedder: Option<String>,
}

impl Family {
    /// Makes the family hold exactly the files at and under `paths`. After an error it is as it was.
    pub fn refresh(&self, paths: &[PathBuf], options: &RefreshOptions<'_>) -> Result<Refreshed, IndexError> {
        let sources = walk(&self.root, paths)?;
        let _lock = self.lock()?;
        let stored = self.load().unwrap_or_default();
        let mut roots: Vec<OsString> =
            paths.iter().map(|path| self.root.join(path).components().collect::<PathBuf>().into()).collect();
        roots.sort();
        self.replace(Index::decode(&stored).ok(), roots, sources, options)
    }

    /// Refreshes the family with the paths that it was last given. Those that are gone hold nothing for now.
    pub fn catch_up(&self, options: &RefreshOptions<'_>) -> Result<Refreshed, IndexError> {
        self.ensure_known()?;
        let _lock = self.lock()?;
        let stored = self.load()?;
        let old = Index::decode(&stored).map_err(|cause| self.unusable(cause))?;
        let roots = old.roots.clone();
        let present: Vec<PathBuf> = roots.iter().map(PathBuf::from).filter(|root| root.exists()).collect();
        self.replace(Some(old), roots, walk(&self.root, &present)?, options)
    }

    fn replace(
        &self,
        old: Option<Index<'_>>,
        roots: Vec<OsString>,
        mut sources: Vec<SourceFile>,
        options: &RefreshOptions<'_>,
    ) -> Result<Refreshed, IndexError> {
        let own = fs::canonicalize(&self.project_folder).unwrap_or_else(|_| self.project_folder.clone());
        sources = sources
            .into_par_iter()
            .filter(|source| !source.location.starts_with(&own) && (options.admit)(&source.path))
            .collect();
        let was_usable = old.is_some();
        let old = old.unwrap_or_default();
        let spec = options.embedder.or(old.model.as_ref().map(|model| model.spec.as_str()));
        let embedder = spec.filter(|&spec| spec != "none").map(|spec| Embedder::load(spec, options.hub)).transpose()?;
        let model = embedder.as_ref().map(|it| Model { spec: it.spec().into(), identity: it.identity().into() });
        let same_model = model.as_ref().map(|it| &it.identity) == old.model.as_ref().map(|it| &it.identity);

        let settled = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().saturating_sub(SETTLING);
        let done = AtomicUsize::new(0);
        let outcomes: Vec<_> = (sources.par_iter())
            .map_init(Vocabulary::default, |vocabulary, source| {
                let known = old.file(&source.path).filter(|_| same_model);
                let outcome = record(source, known, embedder.as_ref(), settled, vocabulary);
                (options.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, sources.len());
                outcome
            })
            .collect();

        let has_text = |file: &&FileRecord<'_>| !file.chunks.is_empty();
        let mut new = Index { model, roots, files: Vec::with_capacity(sources.len()) };
        let mut read = 0;
        for outcome in outcomes {
            if let Some((file, is_anew)) = outcome? {
                read += usize::from(is_anew && has_text(&&file));
                new.files.push(file);
            }
        }
        if !was_usable || new.model != old.model || new.roots != old.roots || new.files != old.files {
            self.save(&new)?;
        }
        Ok(Refreshed {
            files: new.files.iter().filter(has_text).count(),
            chunks: new.files.iter().map(|file| file.chunks.len()).sum(),
            read,
            removed: old
                .files
                .iter()
                .filter(has_text)
                .filter(|it| new.file(it.path).filter(has_text).is_none())
                .count(),
            embedder: new.model.map(|model| model.spec),
        })
    }
}

/// The record of a file that is not too large, and whether it had to be made anew.
fn record<'a>(
    source: &'a SourceFile,
    old: Option<&FileRecord<'a>>,
    embedder: Option<&Embedder>,
    settled: Duration,
    vocabulary: &mut Vocabulary,
) -> Result<Option<(FileRecord<'a>, bool)>, IndexError> {
    let unreadable = |cause| IndexError::unreadable(&source.path, cause);
    let metadata = fs::metadata(&source.location).map_err(unreadable)?;
    if metadata.len() > MAX_FILE_BYTES {
        return Ok(None);
    }
    let stamp = stamp(&metadata, settled);
    if let Some(old) = old.filter(|old| stamp.is_some() && old.stamp == stamp) {
        return Ok(Some((old.clone(), false)));
    }
    let content = Content::read(&source.location).map_err(unreadable)?;
    if let Some(old) = old.filter(|old| old.sha256 == content.sha256) {
        return Ok(Some((FileRecord { stamp, ..old.clone() }, false)));
    }
    let lines = content.lines(&source.path);
    let mut chunks = analyse::chunks(&source.path, &lines, vocabulary);
    if let Some(embedder) = embedder.filter(|_| !chunks.is_empty()) {
        embed(embedder, &source.path, &lines, &mut chunks)?;
    }
    Ok(Some((FileRecord { path: &source.path, stamp, sha256: content.sha256, chunks }, true)))
}

fn stamp(metadata: &Metadata, settled: Duration) -> Option<Stamp> {
    let nanoseconds = |seconds: i64, rest: i64| i128::from(seconds) * 1_000_000_000 + i128::from(rest);
    let modified = nanoseconds(metadata.mtime(), metadata.mtime_nsec());
    let changed = nanoseconds(metadata.ctime(), metadata.ctime_nsec());
    let stamp = Stamp { size: metadata.len(), inode: metadata.ino(), modified, changed };
    (modified.max(changed) < settled.as_nanos().cast_signed()).then_some(stamp)
}

/// A batch never spans files, so an embedding does not depend on what else had changed.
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
