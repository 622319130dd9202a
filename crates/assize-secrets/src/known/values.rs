//! A set of strings to look for in a text.
//!
//! A change may bring a hundred thousand, in several lots. An automaton would have to be built again for each lot, and
//! take many times their memory.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use crate::looks;

/// No value is shorter.
const PREFIX_BYTES: usize = 4;
/// A message may hold only a piece of a value, if it was cut or taken apart.
const PIECE_BYTES: usize = 8;
const FILTER_WORDS: usize = 1 << 10;

#[derive(Default)]
pub(crate) struct Values {
    sorted: BTreeSet<Vec<u8>>,
    /// A bit for each hash of a prefix, which rules out nearly every place in a text at once.
    filter: Vec<u64>,
    prefixes: foldhash::HashSet<[u8; PREFIX_BYTES]>,
    /// Those that count only as a whole word, because longer names may hold them by chance.
    whole_words: foldhash::HashSet<Vec<u8>>,
}

impl Values {
    pub fn insert(&mut self, value: String) {
        const LONGEST_BY_CHANCE: usize = 11;
        let is_wordlike = looks::is_name(&value) || value.bytes().all(|byte| byte.is_ascii_digit());
        if is_wordlike && (value.len() <= LONGEST_BY_CHANCE || !value.contains(|letter: char| letter.is_ascii_digit()))
        {
            self.whole_words.insert(value.clone().into_bytes());
        }
        self.insert_anywhere(value.as_bytes());
    }

    pub fn insert_with_pieces(&mut self, value: &str) {
        self.insert(value.to_owned());
        if value.is_ascii() && !looks::is_made_of_words(value) {
            value.as_bytes().windows(PIECE_BYTES).for_each(|piece| self.insert_anywhere(piece));
        }
    }

    fn insert_anywhere(&mut self, value: &[u8]) {
        if let Some(prefix) = value.first_chunk() {
            let (word, bit) = place_in_filter(*prefix);
            self.filter.resize(FILTER_WORDS, 0);
            self.filter[word] |= bit;
            self.prefixes.insert(*prefix);
            self.sorted.insert(value.to_vec());
        }
    }

    /// Where the values stand in `text`: sorted, with those that overlap joined.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        if self.sorted.is_empty() {
            return found;
        }
        let bytes = text.as_bytes();
        for (start, prefix) in bytes.array_windows::<PREFIX_BYTES>().enumerate() {
            let (word, bit) = place_in_filter(*prefix);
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

    fn longest_at_start_of(&self, mut text: &[u8]) -> Option<&[u8]> {
        loop {
            // In sorted order, a value that starts the text comes just before it, or before another that does.
            let nearest = self.sorted.range::<[u8], _>((Bound::Unbounded, Bound::Included(text))).next_back()?;
            let shared = nearest.iter().zip(text).take_while(|(a, b)| a == b).count();
            if shared == nearest.len() {
                return Some(nearest);
            }
            text = &text[..shared];
        }
    }
}

fn place_in_filter(prefix: [u8; PREFIX_BYTES]) -> (usize, u64) {
    const GOLDEN_RATIO: u32 = 0x9E37_79B1;
    let hash = (u32::from_le_bytes(prefix).wrapping_mul(GOLDEN_RATIO) >> 16) as usize;
    (hash / 64, 1 << (hash % 64))
}

fn is_whole_word(bytes: &[u8], range: Range<usize>) -> bool {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    // The end of a flag or an escape may stand right before a password, as in `-p`, `\n` and `%3A`.
    let follows_word = match &bytes[..range.start] {
        [.., b'-' | b'\\', _] | [.., b'%', _, _] => false,
        before => before.last().is_some_and(in_word),
    };
    !follows_word && !bytes.get(range.end).is_some_and(in_word)
}
