//! The lines of code that a change brings, net of those that it takes away. Moving a line does not change them.

use std::collections::BTreeMap;

use assize_core::finding::Side;
use assize_core::memory::Baseline;
use assize_core::short_hash;
use assize_secrets::without_numbers;
use assize_syntax::{Content, FileType, SPACE_IN_STRING};

use crate::{FileChange, Workspace};

const HASH_DIGITS: usize = 6;

/// How many more times each line is there, by its hash.
#[derive(Clone, Default)]
pub struct NetEdits(BTreeMap<String, i64>);

/// Of a line that has no comment in it.
fn hash(line: &str) -> String {
    let code = without_numbers(line).replace(|letter: char| letter.is_whitespace() || letter == SPACE_IN_STRING, "");
    short_hash(code)[..HASH_DIGITS].to_owned()
}

/// The numbers and the code of the lines that the change adds to a file, or on the old side removes.
pub fn edited_code(file: &FileChange, side: Side) -> Vec<(u32, &str)> {
    let lines = if side == Side::New { file.added.clone() } else { file.removed() };
    if lines.is_empty() || FileType::of_path(file.path()).is_some_and(|kind| kind.content() == Content::Prose) {
        return Vec::new();
    }
    let bare = file.version(side).code_only(file.path());
    let code = |number: u32| Some((number, bare.get(number as usize - 1)?.as_str()));
    lines.into_iter().flatten().filter_map(code).filter(|(_, code)| code.contains(char::is_alphanumeric)).collect()
}

impl NetEdits {
    pub fn of(workspace: &Workspace) -> Self {
        let mut net = Self::default();
        for (side, sign) in [(Side::New, 1), (Side::Old, -1)] {
            let lines = workspace.files_to_review().flat_map(|file| edited_code(file, side));
            lines.for_each(|(_, code)| net.count(hash(code), sign));
        }
        net
    }

    pub fn read(baseline: &Baseline) -> Self {
        let mut net = Self::default();
        for (hashes, sign) in [(&baseline.added, 1), (&baseline.removed, -1)] {
            let hashes = hashes.as_bytes().chunks(HASH_DIGITS).filter_map(|hash| str::from_utf8(hash).ok());
            hashes.for_each(|hash| net.count(hash.to_owned(), sign));
        }
        net
    }

    pub fn write(&self) -> Baseline {
        let with_sign =
            |sign: i64| self.0.iter().map(|(hash, count)| hash.repeat((count * sign).max(0) as usize)).collect();

        Baseline { added: with_sign(1), removed: with_sign(-1) }
    }

    /// This, with `other` added if `sign` is 1, or taken away if it is -1.
    pub fn plus(mut self, other: &Self, sign: i64) -> Self {
        other.0.iter().for_each(|(hash, count)| self.count(hash.clone(), count * sign));
        self
    }

    pub fn brings(&self, line: &str) -> bool {
        self.0.get(&hash(line)).is_some_and(|count| *count > 0)
    }

    pub fn brings_any(&self) -> bool {
        self.0.values().any(|count| *count > 0)
    }

    fn count(&mut self, hash: String, more: i64) {
        *self.0.entry(hash).or_default() += more;
    }
}
