//! The reviewed tree, as far as a model may see it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use assize_core::RedactedLines;
use assize_core::text::{self, Lines};
use assize_git::{GitError, Mode, ObjectId, Repository, TreeFile};
use assize_process::parallel;
use memchr::memmem::Finder;

use super::content::is_binary;
use super::file::{self, FileChange, MAX_TEXT_BYTES, Treatment};
use super::paths::{Class, PathRules};

/// Larger files are data, and searching them would cost more than it tells.
const MAX_SEARCHED_BYTES: u64 = 4 << 20;
/// The most text that is kept in memory between searches. The rest is read from git again each time.
const MAX_KEPT_BYTES: usize = 256 << 20;

/// Why a path cannot be read.
#[derive(Debug)]
pub(crate) enum Denied {
    /// The key of the message that explains it.
    Rule(&'static str),
    Git(GitError),
}

impl From<GitError> for Denied {
    fn from(error: GitError) -> Self {
        if matches!(error, GitError::TooLarge { .. }) { Self::Rule("denied-too-large") } else { Self::Git(error) }
    }
}

enum Text {
    Unread,
    Kept(Box<str>),
    Unsearchable,
}

struct Corpus {
    files: Vec<(TreeFile, Text)>,
    kept_bytes: usize,
}

/// A tree, with ignored files, secret files and symbolic links taken out and every secret redacted.
pub(crate) struct Snapshot {
    pub(crate) repository: Arc<Repository>,
    pub(crate) tree: ObjectId,
    pub(super) rules: PathRules,
    /// Changed files that are in no tree, laid over it when a review is repeated from its record.
    overlay: Arc<[FileChange]>,
    /// The old names of those that were renamed.
    moved_away: BTreeSet<String>,
    corpus: Mutex<Option<Corpus>>,
}

impl Snapshot {
    pub(super) fn new(repository: Arc<Repository>, tree: ObjectId, rules: PathRules) -> Self {
        Self { repository, tree, rules, overlay: Arc::default(), moved_away: BTreeSet::new(), corpus: Mutex::new(None) }
    }

    pub(super) fn overlaid(self, overlay: &Arc<[FileChange]>) -> Self {
        let moved_away = overlay.iter().filter_map(|file| file.git.renamed_from.clone()).collect();
        Self { overlay: Arc::clone(overlay), moved_away, ..self }
    }

    /// The plain form of a path that a model gave, if the model may ask about it.
    pub(crate) fn admit<'p>(&self, path: &'p str) -> Result<&'p str, Denied> {
        if path.starts_with('/') || path.split('/').any(|part| part == "..") {
            return Err(Denied::Rule("denied-outside"));
        }
        let path = path.trim_start_matches("./").trim_end_matches('/');
        match self.rules.class(path) {
            Class::Ignored => Err(Denied::Rule("denied-ignored")),
            Class::Secret | Class::SecretCode => Err(Denied::Rule("denied-secret")),
            Class::Lockfile | Class::ScanOnly => Err(Denied::Rule("denied-scan-only")),
            // Another spelling of a path could slip past the patterns above.
            Class::Source if path.contains("//") || path.contains("/./") => Err(Denied::Rule("denied-outside")),
            Class::Source => Ok(if path == "." { "" } else { path }),
        }
    }

    pub(crate) fn read(&self, path: &str) -> Result<RedactedLines, Denied> {
        let path = self.admit(path)?;
        let overlaid = file::find(&self.overlay, path);
        let entry = match overlaid {
            Some(file) => file.git.new.clone(),
            None => self.repository.entry(self.tree, path)?.filter(|_| !self.moved_away.contains(path)),
        };
        let entry = entry.ok_or(Denied::Rule("denied-missing"))?;
        if matches!(entry.mode, Mode::Symlink | Mode::Submodule) {
            return Err(Denied::Rule("denied-link"));
        }
        match overlaid {
            Some(file) if file.treatment == Treatment::Review => return Ok(file.new.shown().clone()),
            Some(file) if !file.treatment.is_unchanged() => return Err(Denied::Rule("denied-binary")),
            _ => {}
        }
        let bytes = self.repository.blob(entry.id, MAX_TEXT_BYTES)?;
        if is_binary(path, &bytes) {
            return Err(Denied::Rule("denied-binary"));
        }
        Ok(RedactedLines::of(&Arc::new(Lines::new(text::decode(&bytes).into_owned()))))
    }

    /// The paths, among those `wanted`, of the files that hold any of `needles`, each with the indexes of those it holds.
    ///
    /// This looks at text before redaction, so a caller shows only what it finds again through [`Self::read`].
    pub(crate) fn holding(
        &self,
        needles: &[&str],
        wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<Vec<(String, Vec<usize>)>, GitError> {
        self.holding_among(needles, wanted, usize::MAX, |_| 0)
    }

    /// As [`Self::holding`], in only the `most` wanted files whose `distance` is least.
    pub(crate) fn holding_among(
        &self,
        needles: &[&str],
        wanted: impl Fn(&str) -> bool + Sync,
        most: usize,
        distance: impl Fn(&str) -> usize,
    ) -> Result<Vec<(String, Vec<usize>)>, GitError> {
        let finders: Vec<Finder<'_>> = needles.iter().map(Finder::new).collect();
        let held = |text: &str| -> Vec<usize> {
            (0..finders.len()).filter(|index| finders[*index].find(text.as_bytes()).is_some()).collect()
        };
        let mut corpus = self.corpus.lock().unwrap_or_else(PoisonError::into_inner);
        let corpus = match &mut *corpus {
            Some(corpus) => corpus,
            empty => empty.insert(self.list()?),
        };
        let mut chosen: Vec<usize> =
            (0..corpus.files.len()).filter(|index| wanted(&corpus.files[*index].0.path)).collect();
        if chosen.len() > most {
            chosen.sort_by_cached_key(|index| distance(&corpus.files[*index].0.path));
            chosen.truncate(most);
            chosen.sort_unstable();
        }
        // A second git process pays for itself only on a large tree.
        let threads = parallel::cores().min(1 + chosen.len() / 2000);
        let shares: Vec<&[usize]> = chosen.chunks(chosen.len().div_ceil(threads).max(1)).collect();
        let room = MAX_KEPT_BYTES.saturating_sub(corpus.kept_bytes) / threads;

        let searched = parallel::map(&shares, threads, |share| {
            let (mut hits, mut learnt, mut room) = (Vec::new(), Vec::new(), room);
            let mut note =
                |index: usize, text: &str| hits.extend(Some((index, held(text))).filter(|hit| !hit.1.is_empty()));
            let mut unread = Vec::new();
            for &index in *share {
                match &corpus.files[index].1 {
                    Text::Kept(text) => note(index, text),
                    Text::Unread => unread.push(index),
                    Text::Unsearchable => {}
                }
            }
            let ids: Vec<ObjectId> = unread.iter().map(|index| corpus.files[*index].0.entry.id).collect();
            let mut failure = None;
            self.repository.for_each_blob(&ids, MAX_SEARCHED_BYTES, |position, blob| {
                let index = unread[position];
                match blob {
                    Ok(bytes) if !is_binary(&corpus.files[index].0.path, &bytes) => {
                        let text = text::decode(&bytes);
                        note(index, &text);
                        if let Some(left) = room.checked_sub(text.len()) {
                            room = left;
                            learnt.push((index, Text::Kept(text.into())));
                        }
                    }
                    Ok(_) | Err(GitError::TooLarge { .. }) => learnt.push((index, Text::Unsearchable)),
                    Err(error) => failure = Some(error),
                }
            })?;
            failure.map_or(Ok((hits, learnt)), Err)
        });

        let mut hits = Vec::new();
        for share in searched {
            let (found, learnt) = share?;
            hits.extend(found);
            for (index, text) in learnt {
                corpus.kept_bytes += if let Text::Kept(text) = &text { text.len() } else { 0 };
                corpus.files[index].1 = text;
            }
        }
        hits.sort_unstable();
        Ok(hits.into_iter().map(|(index, held)| (corpus.files[index].0.path.clone(), held)).collect())
    }

    fn list(&self) -> Result<Corpus, GitError> {
        let visible = |file: &TreeFile| {
            matches!(file.entry.mode, Mode::File | Mode::Executable) && self.rules.class(&file.path) == Class::Source
        };
        let is_as_in_tree =
            |file: &TreeFile| file::find(&self.overlay, &file.path).is_none() && !self.moved_away.contains(&file.path);
        let in_tree =
            self.repository.files(self.tree, "")?.into_iter().filter(is_as_in_tree).map(|file| (file, Text::Unread));
        let overlaid = self.overlay.iter().filter_map(|file| {
            let text = self.read(file.path()).ok()?.text().into();
            Some((TreeFile { path: file.path().to_owned(), entry: file.git.new.clone()? }, Text::Kept(text)))
        });
        let mut files: Vec<_> = in_tree.chain(overlaid).filter(|(file, _)| visible(file)).collect();
        files.sort_by(|a, b| a.0.path.cmp(&b.0.path));
        Ok(Corpus { files, kept_bytes: 0 })
    }
}
