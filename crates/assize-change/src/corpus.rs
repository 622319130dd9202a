//! Searches a list of files in parallel, and caches their text between searches.

use assize_core::text::decode;
use assize_git::{GitError, ObjectId, Repository, TreeFile};
use assize_system::parallel;

use crate::content::is_binary;

/// A larger file is data, and searching it would cost more than it is worth.
const MAX_SEARCHED_BYTES: u64 = 4 << 20;
/// The limit on the text that is cached between searches. The rest is read from git again for each search.
const MAX_CACHED_BYTES: usize = 256 << 20;
/// Each thread starts its own git process, which pays off only for this many files.
pub(crate) const FILES_PER_THREAD: usize = 2000;

/// The files that can be searched.
pub(crate) struct Corpus {
    /// Sorted by path.
    files: Vec<CorpusFile>,
    /// The paths that no search reads.
    hidden: Vec<(String, LeftOut)>,
    cached_bytes: usize,
}

pub(crate) struct CorpusFile {
    pub(crate) git: TreeFile,
    pub(crate) content: CachedContent,
}

/// What is known about a file's content.
pub(crate) enum CachedContent {
    /// The file has not been read yet, or it did not fit in the cache.
    Unknown,
    Text(Box<str>),
    Binary,
    /// The file is too large, or is missing from the repository.
    Unreadable,
}

/// Why a search does not read a path. The kinds that are likeliest to hold code come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftOut {
    Submodule,
    /// The file is too large, or is missing from the repository.
    Unreadable,
    Ignored,
    ScanOnly,
    Link,
    Secret,
    Binary,
}

/// The result of a search.
///
/// A search looks at unredacted text. So a caller must read each file again, and show only what it finds there.
pub struct Found<T> {
    /// The path of each matching file, in order, with the details of the match.
    pub hits: Vec<(String, T)>,
    /// How many files the search was given.
    pub searched: usize,
}

/// What one thread found. Files are identified by their index in the corpus.
struct ChunkResult<T> {
    hits: Vec<(usize, T)>,
    to_cache: Vec<(usize, CachedContent)>,
}

impl Corpus {
    pub(crate) fn new(mut files: Vec<CorpusFile>, hidden: Vec<(String, LeftOut)>) -> Self {
        files.sort_by(|a, b| a.git.path.cmp(&b.git.path));
        Self { files, hidden, cached_bytes: 0 }
    }

    /// Returns the paths that are hidden, and those that the searches so far could not read as text.
    pub(crate) fn left_out(&self) -> impl Iterator<Item = (&str, LeftOut)> {
        let unread = self.files.iter().filter_map(|file| match file.content {
            CachedContent::Binary => Some((file.git.path.as_str(), LeftOut::Binary)),
            CachedContent::Unreadable => Some((file.git.path.as_str(), LeftOut::Unreadable)),
            CachedContent::Unknown | CachedContent::Text(_) => None,
        });
        self.hidden.iter().map(|(path, why)| (path.as_str(), *why)).chain(unread)
    }

    fn path(&self, index: usize) -> &str {
        &self.files[index].git.path
    }

    /// Returns the indexes of the `wanted` files, in order. If there are too many, the smallest `distance` wins.
    pub(crate) fn select(
        &self,
        wanted: impl Fn(&str) -> bool,
        max_files: usize,
        distance: impl Fn(&str) -> usize,
    ) -> Vec<usize> {
        let mut selected: Vec<usize> = (0..self.files.len()).filter(|index| wanted(self.path(*index))).collect();
        if selected.len() > max_files {
            selected.sort_by_cached_key(|index| distance(self.path(*index)));
            selected.truncate(max_files);
            selected.sort_unstable();
        }
        selected
    }

    /// Calls `find` with the path and the text of each `selected` file, and collects what it returns.
    pub(crate) fn search<T: Send>(
        &mut self,
        repository: &Repository,
        selected: &[usize],
        find: impl Fn(&str, &str) -> Option<T> + Sync,
    ) -> Result<Found<T>, GitError> {
        let threads = parallel::cores().min(1 + selected.len() / FILES_PER_THREAD);
        let chunks: Vec<&[usize]> = selected.chunks(selected.len().div_ceil(threads).max(1)).collect();
        let cache_bytes_per_thread = MAX_CACHED_BYTES.saturating_sub(self.cached_bytes) / threads;
        let results = parallel::map(&chunks, threads, |chunk| {
            self.search_chunk(repository, chunk, cache_bytes_per_thread, &find)
        });

        let mut hits = Vec::new();
        for result in results {
            let result = result?;
            hits.extend(result.hits);
            for (index, content) in result.to_cache {
                if let CachedContent::Text(text) = &content {
                    self.cached_bytes += text.len();
                }
                self.files[index].content = content;
            }
        }
        hits.sort_unstable_by_key(|(index, _)| *index);
        Ok(Found {
            hits: hits.into_iter().map(|(index, hit)| (self.path(index).to_owned(), hit)).collect(),
            searched: selected.len(),
        })
    }

    /// Searches the files at `indexes` on one thread. Files that are not cached are read from git.
    fn search_chunk<T>(
        &self,
        repository: &Repository,
        indexes: &[usize],
        mut cache_bytes_left: usize,
        find: impl Fn(&str, &str) -> Option<T>,
    ) -> Result<ChunkResult<T>, GitError> {
        let mut hits = Vec::new();
        let mut search_file = |index: usize, text: &str| {
            if let Some(hit) = find(self.path(index), text) {
                hits.push((index, hit));
            }
        };
        let mut uncached = Vec::new();
        for &index in indexes {
            match &self.files[index].content {
                CachedContent::Text(text) => search_file(index, text),
                CachedContent::Unknown => uncached.push(index),
                CachedContent::Binary | CachedContent::Unreadable => {}
            }
        }

        let ids: Vec<ObjectId> = uncached.iter().map(|index| self.files[*index].git.entry.id).collect();
        let mut to_cache = Vec::new();
        repository.for_each_blob(&ids, MAX_SEARCHED_BYTES, |position, blob| {
            let index = uncached[position];
            match blob {
                Err(_) => to_cache.push((index, CachedContent::Unreadable)),
                Ok(bytes) if is_binary(self.path(index), &bytes) => to_cache.push((index, CachedContent::Binary)),
                Ok(bytes) => {
                    let text = decode(&bytes);
                    search_file(index, &text);
                    if text.len() <= cache_bytes_left {
                        cache_bytes_left -= text.len();
                        to_cache.push((index, CachedContent::Text(text.into())));
                    }
                }
            }
        })?;
        Ok(ChunkResult { hits, to_cache })
    }
}
