//! A multiset, for matching each item of a file's old version with at most one of the new version.

use std::collections::HashMap;
use std::hash::Hash;

pub(crate) struct Counts<T>(HashMap<T, usize>);

impl<T: Eq + Hash> Counts<T> {
    /// Uses up one copy of `item`. Returns false if none is left.
    pub fn take(&mut self, item: &T) -> bool {
        match self.0.get_mut(item) {
            Some(count) if *count > 0 => {
                *count -= 1;
                true
            }
            _ => false,
        }
    }
}

impl<T: Eq + Hash> FromIterator<T> for Counts<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut counts = HashMap::new();
        for item in items {
            *counts.entry(item).or_default() += 1;
        }
        Self(counts)
    }
}
