//! Finding the files of the reviewed tree that hold some text.

use std::sync::PoisonError;

use assize_core::text;
use assize_git::{GitError, Mode, ObjectId, TreeFile};
use assize_system::parallel;
use memchr::memmem::Finder;

use crate::content::is_binary;
use crate::file;
use crate::paths::Class;
use crate::snapshot::Snapshot;

/// Larger files are data, and searching them would cost more than it tells.
const MAX_SEARCHED_BYTES: u64 = 4 << 20;
/// The most text that is kept in memory between searches. The rest is read from git again each time.
const MAX_KEPT_BYTES: usize = 256 << 20;
/// A second thread, with its git process, pays for itself only on a large tree.
const FILES_PER_THREAD: usize = 2000;

enum Text {
    Unread,
    Kept(Box<str>),
    Binary,
    /// Too large, or missing from the repository.
    Unreadable,
}

pub(crate) struct Corpus {
    files: Vec<(TreeFile, Text)>,
    kept_bytes: usize,
}

/// What a search found. It looks at text before redaction, so a caller shows only what it finds again in a read.
pub struct Found<T> {
    pub hits: Vec<(String, T)>,
    /// The files that could not be searched.
    pub unreadable: Vec<String>,
}

impl Snapshot {
    /// The `wanted` files that hold any of `needles`, each with the indexes of those that it holds.
    ///
    /// Only the `most` files whose `distance` is least are searched.
    pub fn holding(
        &self,
        needles: &[&str],
        wanted: impl Fn(&str) -> bool + Sync,
        most: usize,
        distance: impl Fn(&str) -> usize,
    ) -> Result<Found<Vec<usize>>, GitError> {
        let finders: Vec<Finder<'_>> = needles.iter().map(Finder::new).collect();
        let held = |_: &str, text: &str| {
            let held = (0..finders.len()).filter(|index| finders[*index].find(text.as_bytes()).is_some());
            Some(held.collect::<Vec<usize>>()).filter(|held| !held.is_empty())
        };
        self.search(held, wanted, most, distance)
    }

    /// The `wanted` files for whose path and text `is_match` holds.
    pub fn matching(
        &self,
        is_match: impl Fn(&str, &str) -> bool + Sync,
        wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<Found<()>, GitError> {
        self.search(|path, text| is_match(path, text).then_some(()), wanted, usize::MAX, |_| 0)
    }

    fn search<T: Send>(
        &self,
        look: impl Fn(&str, &str) -> Option<T> + Sync,
        wanted: impl Fn(&str) -> bool + Sync,
        most: usize,
        distance: impl Fn(&str) -> usize,
    ) -> Result<Found<T>, GitError> {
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
        let threads = parallel::cores().min(1 + chosen.len() / FILES_PER_THREAD);
        let shares: Vec<&[usize]> = chosen.chunks(chosen.len().div_ceil(threads).max(1)).collect();
        let room = MAX_KEPT_BYTES.saturating_sub(corpus.kept_bytes) / threads;

        let searched = parallel::map(&shares, threads, |share| {
            let (mut hits, mut learnt, mut room) = (Vec::new(), Vec::new(), room);
            let mut note =
                |index: usize, text: &str| hits.extend(look(&corpus.files[index].0.path, text).map(|hit| (index, hit)));
            let mut unread = Vec::new();
            for &index in *share {
                match &corpus.files[index].1 {
                    Text::Kept(text) => note(index, text),
                    Text::Unread => unread.push(index),
                    Text::Binary | Text::Unreadable => {}
                }
            }
            let ids: Vec<ObjectId> = unread.iter().map(|index| corpus.files[*index].0.entry.id).collect();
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
                    Ok(_) => learnt.push((index, Text::Binary)),
                    Err(_) => learnt.push((index, Text::Unreadable)),
                }
            })?;
            Ok::<_, GitError>((hits, learnt))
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
        hits.sort_unstable_by_key(|(index, _)| *index);
        let path = |index: usize| corpus.files[index].0.path.clone();
        chosen.retain(|index| matches!(corpus.files[*index].1, Text::Unreadable));
        Ok(Found {
            hits: hits.into_iter().map(|(index, hit)| (path(index), hit)).collect(),
            unreadable: chosen.into_iter().map(path).collect(),
        })
    }

    fn list(&self) -> Result<Corpus, GitError> {
        let visible = |file: &TreeFile| {
            matches!(file.entry.mode, Mode::File | Mode::Executable) && self.rules.class(&file.path) == Class::Source
        };
        let is_as_in_tree =
            |file: &TreeFile| file::find(&self.overlay, &file.path).is_none() && !self.moved_away.contains(&file.path);
        let in_tree =
            self.listing()?.iter().filter(|file| is_as_in_tree(file)).map(|file| (file.clone(), Text::Unread));
        let overlaid = self.overlay.iter().filter_map(|file| {
            let text = self.read(file.path()).ok()?.text().into();
            Some((TreeFile { path: file.path().to_owned(), entry: file.git.new.clone()? }, Text::Kept(text)))
        });
        let mut files: Vec<_> = in_tree.chain(overlaid).collect();
        let shares: Vec<_> = files.chunks(FILES_PER_THREAD).collect();
        let are_visible = |share: &&[(TreeFile, Text)]| share.iter().map(|(file, _)| visible(file)).collect::<Vec<_>>();
        let mut are_visible = parallel::map(&shares, parallel::cores(), are_visible).into_iter().flatten();
        files.retain(|_| are_visible.next() == Some(true));
        files.sort_by(|a, b| a.0.path.cmp(&b.0.path));
        Ok(Corpus { files, kept_bytes: 0 })
    }
}
