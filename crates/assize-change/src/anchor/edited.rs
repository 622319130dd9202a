//! Finds what has taken the place of an anchor's code, after that code was edited.
//!
//! The result only says where a verifier should look. So a guess will do, and in doubt there is one.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use assize_core::finding::{Location, Side};
use assize_core::memory::Anchor;
use assize_core::short_hash;
use assize_secrets::without_numbers;
use assize_syntax::{Definition, is_prose, is_word_char};

use crate::file::FileChange;
use crate::net::{edited_code, lines_with_code_edits};
use crate::version::Version;
use crate::workspace::Workspace;

/// One bit of a `u32` stands for each word.
const MAX_WORDS: usize = 24;
const WORD_HASH_DIGITS: usize = 3;
/// The most lines that are compared with an anchor's code at a time.
const MAX_RUN_LINES: u32 = 12;

/// Tells whether a line of a file, given by its code, is new since the anchor was made.
pub type IsNew<'f> = &'f dyn Fn(&FileChange, &str) -> bool;

pub(crate) type WordHash = [u8; WORD_HASH_DIGITS];

/// Returns the value for [`Anchor::words`].
pub(super) fn words_at(version: &Version, place: &Location, keeps_comments: bool) -> String {
    let code = version.code_only(&place.file);
    let counts = |line: &u32| keeps_comments || code.get(*line as usize - 1).is_some_and(|code| !code.is_empty());
    let mut seen = BTreeSet::new();
    let hashes = (place.line..=place.end_line).filter(counts).flat_map(|line| word_hashes(version.shown().line(line)));
    hashes.filter(|hash| seen.insert(*hash)).take(MAX_WORDS).flatten().map(char::from).collect()
}

pub(crate) fn word_hashes(line: &str) -> Vec<WordHash> {
    let line = without_numbers(line);
    let words = line.split(|c| !is_word_char(c)).filter(|word| !word.is_empty());
    words.filter_map(|word| short_hash(word).as_bytes().first_chunk().copied()).collect()
}

/// Returns the value for [`Anchor::function`].
pub(super) fn function_at(version: &Version, place: &Location) -> Option<String> {
    let around = |function: &&Definition| (function.start_line..=function.end_line).contains(&place.line);
    version.functions(&place.file).iter().rfind(around).map(|function| function.name.clone())
}

/// A run of lines that may have taken the anchor's place. The fields are in order of importance.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// Whether it has at least half of the anchor's words.
    is_similar: bool,
    is_in_function: bool,
    shared_words: u32,
    is_new: bool,
    is_in_own_file: bool,
    /// Greater is nearer to where the anchor was.
    nearness: u32,
    place: Location,
}

impl Workspace {
    /// Finds the code that most likely replaced the anchor's. Returns `None` if that code is gone: the change has
    /// nothing like it, no longer edits its function, and adds nothing new to its file.
    pub fn follow_edited(&self, anchor: &Anchor, is_new: IsNew<'_>) -> Option<Location> {
        // An anchor of a path has no code that could have been edited.
        if anchor.bytes == 0 {
            return None;
        }
        let (words, _) = anchor.words.as_bytes().as_chunks();
        let is_about_words = anchor.is_of_comments() || is_prose(&anchor.file);
        let search = Search { anchor, words: &words[..words.len().min(MAX_WORDS)], is_about_words };
        let best = self.files_to_review().flat_map(|file| search.candidates_in(file, is_new)).max();
        if best.is_none() && !anchor.is_edited {
            // The code was outside the change, so it is the base that has edited it.
            let version = self.read_from_tree(&anchor.file)?;
            let all_lines = (1..=version.raw.count()).map(|line| search.at(&anchor.file, &version, Side::New, line));
            return all_lines.max().map(|candidate| candidate.place);
        }
        best.map(|candidate| candidate.place)
    }
}

struct Search<'a> {
    anchor: &'a Anchor,
    words: &'a [WordHash],
    /// Whether the anchor is of prose or of comments, which otherwise take the place of nothing.
    is_about_words: bool,
}

impl Search<'_> {
    fn candidates_in(&self, file: &FileChange, is_new: IsNew<'_>) -> Vec<Candidate> {
        let is_own_file = [file.path(), file.old_path()].contains(&self.anchor.file.as_str());
        let mut candidates = Vec::new();

        for (line, code) in edited_code(file, Side::New) {
            // An anchor of an earlier release has no words, so any new line could be its code.
            if !is_own_file && !self.words.is_empty() && !self.is_similar_at(file.path(), &file.new, line) {
                continue;
            }
            let is_new = is_new(file, code);
            if is_new || is_own_file && self.anchor.function.is_none() {
                candidates.push(Candidate { is_new, ..self.at(file.path(), &file.new, Side::New, line) });
            }
        }
        if self.is_about_words {
            let added = file.added.iter().cloned().flatten().filter(|line| !file.new.words(*line).is_empty());
            let added = added.map(|line| self.at(file.path(), &file.new, Side::New, line));
            candidates.extend(added.filter(|candidate| is_own_file || candidate.is_similar));
        }
        if self.anchor.side == Side::Old && is_own_file {
            let removed = edited_code(file, Side::Old).into_iter();
            let removed = removed.map(|(line, _)| self.at(file.path(), &file.old, Side::Old, line));
            candidates.extend(removed.filter(|candidate| candidate.is_similar || self.words.is_empty()));
        }
        let in_function = self.candidates_in_function(file, is_new);
        let has_new_code = || edited_code(file, Side::New).iter().any(|(_, code)| is_new(file, code));
        if !in_function.is_empty() && (is_own_file || has_new_code()) {
            candidates.extend(in_function);
        }
        candidates
    }

    /// The lines of each function with the name of the anchor's, if the change still edits it.
    fn candidates_in_function(&self, file: &FileChange, is_new: IsNew<'_>) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let Some(name) = &self.anchor.function else { return candidates };
        if !file.new.shown().text().contains(name.as_str()) {
            return candidates;
        }
        let code = file.new.code_only(file.path());
        let edited = LazyCell::new(|| lines_with_code_edits(file));
        for function in file.new.functions(file.path()).iter().filter(|function| function.name == *name) {
            let lines = function.name_line..=function.end_line;
            if edited.range(function.start_line..=function.end_line).next().is_none() {
                continue;
            }
            for line in lines {
                let Some(code) = code.get(line as usize - 1).filter(|code| !code.is_empty()) else { continue };
                let candidate = self.at(file.path(), &file.new, Side::New, line);
                let is_new = file.adds(line..=line) && is_new(file, code);
                // In another file, a function of the same name may be a stranger.
                if candidate.is_in_own_file || candidate.is_similar || is_new {
                    candidates.push(Candidate { is_in_function: true, is_new, ..candidate });
                }
            }
        }
        candidates
    }

    fn at(&self, path: &str, version: &Version, side: Side, first: u32) -> Candidate {
        let (shared_words, last) = self.compare(path, version, first);
        Candidate {
            is_similar: self.are_enough(shared_words),
            is_in_function: false,
            shared_words,
            is_new: false,
            is_in_own_file: path == self.anchor.file,
            nearness: u32::MAX - first.abs_diff(self.anchor.line),
            place: Location::new(path, side, (first, last)),
        }
    }

    fn is_similar_at(&self, path: &str, version: &Version, first: u32) -> bool {
        self.are_enough(self.compare(path, version, first).0)
    }

    fn are_enough(&self, shared_words: u32) -> bool {
        shared_words > 0 && shared_words as usize * 2 >= self.words.len()
    }

    /// Compares the anchor with the run of lines that starts at `first` and is about as long as its code.
    ///
    /// Returns how many words they share, and the run's last line.
    fn compare(&self, path: &str, version: &Version, first: u32) -> (u32, u32) {
        let code = version.code_only(path);
        let mut shared = 0_u32;
        let mut bytes = 0;
        let mut last = first;
        for line in (first..=version.raw.count()).take(MAX_RUN_LINES as usize) {
            let before = shared;
            for hash in version.words(line) {
                if let Some(index) = self.words.iter().position(|word| word == hash) {
                    shared |= 1 << index;
                }
            }
            // A run starts and ends on a line that has something in common with the anchor.
            if shared == 0 {
                break;
            }
            if shared != before {
                last = line;
            }
            bytes += code.get(line as usize - 1).map_or(0, String::len);
            if bytes >= self.anchor.bytes / 4 * 3 {
                break;
            }
        }
        (shared.count_ones(), last)
    }
}
