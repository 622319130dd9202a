//! Finds the files of the reviewed tree that contain some text.

use std::sync::PoisonError;

use assize_git::{GitError, Mode, TreeFile};
use assize_system::parallel;
use memchr::memmem::Finder;

use crate::corpus::{CachedContent, Corpus, CorpusFile, FILES_PER_THREAD, Found, LeftOut};
use crate::file::{self, FileChange};
use crate::path_rules::PathClass;
use crate::snapshot::Snapshot;

impl Snapshot {
    /// Finds the `wanted` files that contain any of `needles`. Each hit lists the indexes of the needles in that file.
    ///
    /// At most `max_files` files are searched: those with the smallest `distance`.
    pub fn files_containing(
        &self,
        needles: &[&str],
        wanted: impl Fn(&str) -> bool + Sync,
        max_files: usize,
        distance: impl Fn(&str) -> usize,
    ) -> Result<Found<Vec<usize>>, GitError> {
        let finders: Vec<Finder<'_>> = needles.iter().map(Finder::new).collect();
        let find_needles = |_path: &str, text: &str| {
            let present: Vec<usize> =
                (0..finders.len()).filter(|index| finders[*index].find(text.as_bytes()).is_some()).collect();
            (!present.is_empty()).then_some(present)
        };
        self.search(find_needles, wanted, max_files, distance)
    }

    /// Finds the `wanted` files for which `is_match(path, text)` is true.
    pub fn files_matching(
        &self,
        is_match: impl Fn(&str, &str) -> bool + Sync,
        wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<Found<()>, GitError> {
        self.search(|path, text| is_match(path, text).then_some(()), wanted, usize::MAX, |_| 0)
    }

    /// Returns the `wanted` paths that a search did not read. Call it after a search of the same paths.
    pub fn left_out(&self, wanted: impl Fn(&str, LeftOut) -> bool) -> Vec<(String, LeftOut)> {
        let corpus = self.corpus.lock().unwrap_or_else(PoisonError::into_inner);
        let left_out = corpus.iter().flat_map(Corpus::left_out).filter(|(path, why)| wanted(path, *why));
        left_out.map(|(path, why)| (path.to_owned(), why)).collect()
    }

    /// Collects what `find(path, text)` returns for the `wanted` files.
    pub(crate) fn search<T: Send>(
        &self,
        find: impl Fn(&str, &str) -> Option<T> + Sync,
        wanted: impl Fn(&str) -> bool,
        max_files: usize,
        distance: impl Fn(&str) -> usize,
    ) -> Result<Found<T>, GitError> {
        let mut corpus = self.corpus.lock().unwrap_or_else(PoisonError::into_inner);
        let corpus = match &mut *corpus {
            Some(corpus) => corpus,
            empty => empty.insert(self.build_corpus()?),
        };
        let selected = corpus.select(wanted, max_files, distance);
        corpus.search(&self.repository, &selected, find)
    }

    /// Lists the files of both the tree and the overlay, and sets apart those that a model may not see.
    fn build_corpus(&self) -> Result<Corpus, GitError> {
        let in_tree = self.all_files()?.iter().filter(|file| !self.is_replaced_by_overlay(&file.path));
        let mut files: Vec<CorpusFile> =
            in_tree.map(|file| CorpusFile { git: file.clone(), content: CachedContent::Unknown }).collect();
        files.extend(self.overlay.iter().filter_map(|file| self.overlay_corpus_file(file)));

        // Classifying every path of a large tree is slow, so it is done in parallel.
        let chunks: Vec<&[CorpusFile]> = files.chunks(FILES_PER_THREAD).collect();
        let reasons = parallel::map(&chunks, parallel::cores(), |chunk| {
            chunk.iter().map(|file| self.why_hidden(&file.git)).collect::<Vec<_>>()
        });
        let mut visible = Vec::new();
        let mut hidden = Vec::new();
        for (file, reason) in files.into_iter().zip(reasons.into_iter().flatten()) {
            match reason {
                Some(reason) => hidden.push((file.git.path, reason)),
                None => visible.push(file),
            }
        }
        Ok(Corpus::new(visible, hidden))
    }

    fn is_replaced_by_overlay(&self, path: &str) -> bool {
        file::find(&self.overlay, path).is_some() || self.moved_away.contains(path)
    }

    /// Returns a file of the overlay with its text already cached, because git does not have that text.
    fn overlay_corpus_file(&self, file: &FileChange) -> Option<CorpusFile> {
        let content =
            self.read(file.path()).map_or(CachedContent::Binary, |read| CachedContent::Text(read.text().into()));
        Some(CorpusFile { git: TreeFile { path: file.path().to_owned(), entry: file.git.new.clone()? }, content })
    }

    fn why_hidden(&self, file: &TreeFile) -> Option<LeftOut> {
        match (file.entry.mode, self.rules.class(&file.path)) {
            (Mode::Submodule, _) => Some(LeftOut::Submodule),
            (_, PathClass::Ignored) => Some(LeftOut::Ignored),
            (_, PathClass::Secret | PathClass::SecretCode) => Some(LeftOut::Secret),
            (_, PathClass::Lockfile | PathClass::ScanOnly) => Some(LeftOut::ScanOnly),
            (Mode::Symlink, PathClass::Source) => Some(LeftOut::Link),
            (Mode::File | Mode::Executable, PathClass::Source) => None,
        }
    }
}
