//! A set of strings that can be searched for in a text, all at once.
//!
//! A change may add a hundred thousand strings, in several batches. An Aho-Corasick automaton would have to be rebuilt
//! for each batch, and would take many times the memory of the strings.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use crate::looks;

/// Values are indexed by this many leading bytes. Shorter values are ignored.
const PREFIX_BYTES: usize = 4;
/// The length of the fragments to look for. A message may contain only part of a value that was cut off or split.
const PIECE_BYTES: usize = 8;
const FILTER_WORDS: usize = 1 << 10;

#[derive(Default)]
pub(crate) struct ValueSet {
    sorted: BTreeSet<Vec<u8>>,
    /// A bitmap with one bit for each prefix hash. It quickly rules out nearly every offset in a text.
    filter: Vec<u64>,
    prefixes: foldhash::HashSet<[u8; PREFIX_BYTES]>,
    /// The values that match only as a whole word, because a longer name may contain them by chance.
    whole_words: foldhash::HashSet<Vec<u8>>,
}

impl ValueSet {
    pub fn insert(&mut self, value: String) {
        const MAX_ACCIDENTAL_LEN: usize = 11;
        let is_wordlike = looks::is_name(&value) || value.bytes().all(|byte| byte.is_ascii_digit());
        let may_occur_by_chance = value.len() <= MAX_ACCIDENTAL_LEN || !value.bytes().any(|byte| byte.is_ascii_digit());
        if is_wordlike && may_occur_by_chance {
            self.whole_words.insert(value.clone().into_bytes());
        }
        self.insert_bytes(value.as_bytes());
    }

    /// Inserts `value`, and also each of its fragments if it looks random.
    pub fn insert_with_pieces(&mut self, value: &str) {
        self.insert(value.to_owned());
        if value.is_ascii() && !looks::is_made_of_words(value) {
            for piece in value.as_bytes().windows(PIECE_BYTES) {
                self.insert_bytes(piece);
            }
        }
    }

    fn insert_bytes(&mut self, value: &[u8]) {
        if let Some(prefix) = value.first_chunk() {
            let (word, bit) = filter_position(*prefix);
            self.filter.resize(FILTER_WORDS, 0);
            self.filter[word] |= bit;
            self.prefixes.insert(*prefix);
            self.sorted.insert(value.to_vec());
        }
    }

    /// Finds the values in `text`. The ranges are sorted, and overlapping ones are joined.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        if self.sorted.is_empty() {
            return found;
        }
        let bytes = text.as_bytes();
        for (start, prefix) in bytes.array_windows::<PREFIX_BYTES>().enumerate() {
            let (word, bit) = filter_position(*prefix);
            if self.filter[word] & bit == 0 || !self.prefixes.contains(prefix) {
                continue;
            }
            let Some(value) = self.longest_at_start_of(&bytes[start..]) else { continue };
            let end = start + value.len();
            if self.whole_words.contains(value) && !is_whole_word(bytes, start..end) {
                continue;
            }
            match found.last_mut() {
                Some(last) if start < last.end => last.end = last.end.max(end),
                _ => found.push(start..end),
            }
        }
        found
    }

    /// Returns the longest value that is a prefix of `text`.
    fn longest_at_start_of(&self, mut text: &[u8]) -> Option<&[u8]> {
        loop {
            // A prefix of the text sorts at or before it. If the nearest such value is not a prefix, any value that
            // is one must be a prefix of the part that the two share.
            let nearest = self.sorted.range::<[u8], _>((Bound::Unbounded, Bound::Included(text))).next_back()?;
            let shared = nearest.iter().zip(text).take_while(|(a, b)| a == b).count();
            if shared == nearest.len() {
                return Some(nearest);
            }
            text = &text[..shared];
        }
    }
}

/// Returns the index of the filter's word for `prefix`, and the bit within that word.
fn filter_position(prefix: [u8; PREFIX_BYTES]) -> (usize, u64) {
    const GOLDEN_RATIO: u32 = 0x9E37_79B1;
    let hash = (u32::from_le_bytes(prefix).wrapping_mul(GOLDEN_RATIO) >> 16) as usize;
    (hash / 64, 1 << (hash % 64))
}

fn is_whole_word(bytes: &[u8], range: Range<usize>) -> bool {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    // A flag or an escape such as `-p`, `\n` or `%3A` may come right before a password.
    let follows_word = match &bytes[..range.start] {
        [.., b'-' | b'\\', _] | [.., b'%', _, _] => false,
        before => before.last().is_some_and(in_word),
    };
    !follows_word && !bytes.get(range.end).is_some_and(in_word)
}
