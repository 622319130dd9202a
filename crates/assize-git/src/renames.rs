//! Finds renames with edits among more files than git will compare.
//!
//! Git compares every deleted file with every added one, so it has to stop somewhere. Here an index of lines names a
//! few likely sources for each added file, and only those are compared, by git's measure: half of the bytes are kept.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hasher};

use crate::{ChangedFile, Entry, GitError, Mode, ObjectId, Repository};

/// Git compares up to this many deleted files with as many added ones. It always finds exact renames.
pub(crate) const FILES_THAT_GIT_COMPARES: usize = 2000;
const MAX_FILE_BYTES: u64 = 128 << 20;
/// Git cuts a longer line into pieces of this size.
const PIECE_BYTES: usize = 64;
/// A line that many deleted files have counts for only this many of them.
const MAX_SOURCES_PER_PIECE: usize = 8;
const MAX_COMPARED_SOURCES: usize = 4;
const MIN_KEPT_PERCENT: u64 = 50;

/// A file's content: the hash of each distinct piece and the bytes that it accounts for, sorted by hash.
type Pieces = Vec<(u64, u64)>;

impl Repository {
    /// Joins the deletions and additions in `files` that are renames, if they were too many for git.
    pub(crate) fn find_remaining_renames(&self, files: &mut Vec<ChangedFile>) -> Result<(), GitError> {
        let (deleted, deleted_ids) = only_on_one_side(files, |file| (&file.old, &file.new));
        let (added, added_ids) = only_on_one_side(files, |file| (&file.new, &file.old));
        let unpaired = |side: fn(&ChangedFile) -> bool| files.iter().filter(|file| side(file)).count();
        let pairs = unpaired(|file| file.new.is_none()).saturating_mul(unpaired(|file| file.old.is_none()));
        if pairs <= FILES_THAT_GIT_COMPARES.pow(2) {
            return Ok(());
        }

        let mut sources = vec![Pieces::new(); deleted.len()];
        self.for_each_blob(&deleted_ids, MAX_FILE_BYTES, |source, blob| {
            sources[source] = pieces(&blob.unwrap_or_default());
        })?;
        let index = Index::new(sources);
        let mut likely = Vec::new();
        self.for_each_blob(&added_ids, MAX_FILE_BYTES, |target, blob| {
            let place = target as f64 / added.len() as f64;
            for (percent, source) in index.similar_to(&pieces(&blob.unwrap_or_default()), place) {
                likely.push((Reverse(percent), added[target], deleted[source]));
            }
        })?;

        likely.sort_unstable();
        let mut moved_away = BTreeSet::new();
        for (_, to, from) in likely {
            if files[to].old.is_none() && moved_away.insert(files[from].path.clone()) {
                files[to].renamed_from = Some(files[from].path.clone());
                files[to].old = files[from].old.clone();
            }
        }
        files.retain(|file| !moved_away.contains(&file.path));
        Ok(())
    }
}

/// Returns the positions and blobs of the regular files that have the first of their `sides` and lack the second.
fn only_on_one_side(
    files: &[ChangedFile],
    sides: fn(&ChangedFile) -> (&Option<Entry>, &Option<Entry>),
) -> (Vec<usize>, Vec<ObjectId>) {
    let blob = |(position, file)| match sides(file) {
        (Some(Entry { id, mode: Mode::File | Mode::Executable }), None) => Some((position, *id)),
        _ => None,
    };
    files.iter().enumerate().filter_map(blob).unzip()
}

fn pieces(content: &[u8]) -> Pieces {
    let mut bytes_by_hash = BTreeMap::new();
    for line in content.split_inclusive(|byte| *byte == b'\n') {
        let line = line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(line);
        for piece in line.chunks(PIECE_BYTES) {
            let mut hasher = DefaultHasher::new();
            hasher.write(piece);
            *bytes_by_hash.entry(hasher.finish()).or_default() += piece.len() as u64 + 1;
        }
    }
    bytes_by_hash.into_iter().collect()
}

/// The deleted files, which are the possible sources of a rename.
struct Index {
    sources: Vec<Pieces>,
    /// Each piece's hash with each source that has it, sorted.
    holders: Vec<(u64, usize)>,
}

impl Index {
    fn new(sources: Vec<Pieces>) -> Self {
        let mut holders = Vec::new();
        for (source, pieces) in sources.iter().enumerate() {
            holders.extend(pieces.iter().map(|(hash, _)| (*hash, source)));
        }
        holders.sort_unstable();
        Self { sources, holders }
    }

    /// Returns the sources that `target` keeps enough of, each after the share that it keeps in percent.
    ///
    /// `place` is where the target stands among the added files, from 0 to 1. Files that move together keep their
    /// order, so a common line counts for the sources at the same place.
    fn similar_to(&self, target: &Pieces, place: f64) -> Vec<(u64, usize)> {
        let mut votes: BTreeMap<usize, u64> = BTreeMap::new();
        for (hash, bytes) in target {
            let holders = &self.holders[self.holders.partition_point(|(other, _)| other < hash)..];
            let holders = &holders[..holders.partition_point(|(other, _)| other == hash)];
            let first = (holders.len().saturating_sub(MAX_SOURCES_PER_PIECE) as f64 * place).round() as usize;
            for (_, source) in holders[first..].iter().take(MAX_SOURCES_PER_PIECE) {
                // A rare line says more. The factor keeps the division from giving zero.
                *votes.entry(*source).or_default() += (bytes << 20) / holders.len() as u64;
            }
        }
        let mut ranked: Vec<(usize, u64)> = votes.into_iter().collect();
        ranked.sort_by_key(|(_, votes)| Reverse(*votes));
        let compared = ranked.into_iter().take(MAX_COMPARED_SOURCES);
        let scored = compared.map(|(source, _)| (kept_percent(&self.sources[source], target), source));
        scored.filter(|(percent, _)| *percent >= MIN_KEPT_PERCENT).collect()
    }
}

/// Returns the bytes that both files have, in percent of the larger file.
fn kept_percent(source: &Pieces, target: &Pieces) -> u64 {
    let mut kept = 0;
    for (hash, bytes) in target {
        if let Ok(position) = source.binary_search_by_key(hash, |(hash, _)| *hash) {
            kept += source[position].1.min(*bytes);
        }
    }
    let size = |pieces: &Pieces| pieces.iter().map(|(_, bytes)| bytes).sum::<u64>();
    kept * 100 / size(source).max(size(target)).max(1)
}
