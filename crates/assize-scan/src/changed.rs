//! Both versions of the changed files, and the pairing of what an outside scanner says of one with the other.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::ops::Range;

use assize_core::finding::Side;
use assize_core::text::Lines;
use assize_git::{Edit, diff_lines};
use assize_syntax::{bare_lines, is_word_char};

/// How many old items with the same key are tried for each new one. It keeps the pairing linear.
const MAX_CANDIDATES: usize = 64;
/// Shorter code is part of too many lines to be recognised in one.
const MIN_RECOGNISABLE_BYTES: usize = 6;

/// One version of a changed file.
pub(crate) struct Version {
    pub path: String,
    pub text: Lines,
    bare: OnceCell<Vec<String>>,
}

impl Version {
    pub(crate) fn new(path: &str, text: String) -> Self {
        Self { path: path.to_owned(), text: Lines::new(text), bare: OnceCell::new() }
    }

    /// Returns a line without its comments and white space.
    pub(crate) fn code(&self, line: u32) -> &str {
        let bare = self.bare.get_or_init(|| bare_lines(&self.path, self.text.text()));
        line.checked_sub(1).and_then(|index| bare.get(index as usize)).map_or("", String::as_str)
    }
}

/// A changed file. A new one has no old version, and a deleted one no new version.
pub(crate) struct Versions {
    pub old: Option<Version>,
    pub new: Option<Version>,
    edits: OnceCell<Vec<Edit>>,
}

impl Versions {
    pub(crate) fn new(old: Option<Version>, new: Option<Version>) -> Self {
        Self { old, new, edits: OnceCell::new() }
    }

    pub(crate) fn on(&self, side: Side) -> Option<&Version> {
        match side {
            Side::Old => self.old.as_ref(),
            Side::New => self.new.as_ref(),
        }
    }

    fn edits(&self) -> &[Edit] {
        self.edits.get_or_init(|| {
            let text = |side| self.on(side).map_or("", |version| version.text.text());
            // Other line endings make no line another line.
            let normalized = |side| text(side).lines().flat_map(|line| [line, "\n"]).collect::<String>();
            diff_lines(&normalized(Side::Old), &normalized(Side::New))
        })
    }

    /// Returns the first line that the change adds or, if it only removes lines, the line after the first of those.
    pub(crate) fn first_changed_line(&self) -> u32 {
        let edit = self.edits().iter().find(|edit| !edit.new.is_empty()).or(self.edits().first());
        let count = self.new.as_ref().map_or(1, |version| version.text.count());
        edit.map_or(1, |edit| (edit.new.start + 1).min(count).max(1))
    }

    fn line(&self, side: Side, number: u32) -> Line {
        let Some(index) = number.checked_sub(1) else { return Line::Kept(0) };
        let edits = self.edits();
        let passed = edits.partition_point(|edit| lines_on(side, edit).end <= index);
        if edits.get(passed).is_some_and(|edit| lines_on(side, edit).contains(&index)) {
            return Line::Edited(passed);
        }
        match passed.checked_sub(1).map(|last| &edits[last]) {
            Some(edit) => Line::Kept(number - lines_on(side, edit).end + edit.old.end),
            None => Line::Kept(number),
        }
    }
}

fn lines_on(side: Side, edit: &Edit) -> &Range<u32> {
    match side {
        Side::Old => &edit.old,
        Side::New => &edit.new,
    }
}

/// A line, named so that it is the same in both versions of its file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Line {
    /// The line's number in the old version. Zero stands for the file as a whole.
    Kept(u32),
    /// The index of the edit that adds or removes the line.
    Edited(usize),
}

/// Something on a line, such as a result or a suppression comment.
pub(crate) struct Item<'a, K> {
    /// The path after the change, if the file is still there.
    file: &'a str,
    line: Line,
    /// The code that the item is about. It is only needed, and only known, in a changed file.
    code: &'a str,
    text: &'a str,
    key: K,
}

impl<K> Item<'_, K> {
    fn is_edited(&self) -> bool {
        matches!(self.line, Line::Edited(_))
    }

    /// Whether one's code is part of the other's, as when a call is wrapped or a long line is split.
    pub(crate) fn shares_code_with(&self, other: &Self) -> bool {
        let is_in = |part: &str, whole: &str| part.len() >= MIN_RECOGNISABLE_BYTES && whole.contains(part);
        is_in(self.code, other.code) || is_in(other.code, self.code)
    }

    /// Returns the words that both lines have, if those are at least half of all their words.
    pub(crate) fn common_words<'t>(&'t self, other: &'t Self) -> Option<BTreeSet<&'t str>> {
        let own: BTreeSet<&str> = words(self.text).collect();
        let others: BTreeSet<&str> = words(other.text).collect();
        let common: BTreeSet<&str> = own.intersection(&others).copied().collect();
        (2 * common.len() >= own.union(&others).count()).then_some(common)
    }
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

/// The files of a change.
pub(crate) struct Changed {
    pub files: Vec<Versions>,
    by_old_path: HashMap<String, usize>,
    by_new_path: HashMap<String, usize>,
    /// The words of a renamed file's path that its other path lacks.
    renamed_words: HashSet<String>,
}

impl Changed {
    pub(crate) fn new(files: Vec<Versions>) -> Self {
        let by_path = |side| {
            files.iter().enumerate().filter_map(|(index, file)| Some((file.on(side)?.path.clone(), index))).collect()
        };
        let mut renamed_words = HashSet::new();
        for file in &files {
            if let (Some(old), Some(new)) = (&file.old, &file.new) {
                let [old, new] = [old, new].map(|version| words(&version.path).collect::<HashSet<_>>());
                renamed_words.extend(old.symmetric_difference(&new).map(|word| (*word).to_owned()));
            }
        }
        Self { by_old_path: by_path(Side::Old), by_new_path: by_path(Side::New), renamed_words, files }
    }

    pub(crate) fn find(&self, side: Side, path: &str) -> Option<&Versions> {
        let by_path = if side == Side::Old { &self.by_old_path } else { &self.by_new_path };
        by_path.get(path).map(|index| &self.files[*index])
    }

    /// Whether the change adds any of the lines `first..=last`.
    pub(crate) fn adds_any(&self, path: &str, first: u32, last: u32) -> bool {
        let Some(file) = self.find(Side::New, path) else { return false };
        let edits = file.edits();
        let after = &edits[edits.partition_point(|edit| edit.new.end < first)..];
        after.iter().take_while(|edit| edit.new.start < last).any(|edit| !edit.new.is_empty())
    }

    /// Returns the words of `text`, without those that a rename changes.
    pub(crate) fn lasting_words(&self, text: &str) -> String {
        words(text).filter(|word| !self.renamed_words.contains(*word)).collect::<Vec<_>>().join(" ")
    }

    /// Describes something on `line` that is about the code on `code_line`.
    pub(crate) fn item<'a, K>(&'a self, side: Side, path: &'a str, line: u32, code_line: u32, key: K) -> Item<'a, K> {
        let Some((file, version)) = self.find(side, path).and_then(|file| Some((file, file.on(side)?))) else {
            return Item { file: path, line: Line::Kept(line), code: "", text: "", key };
        };
        let text = version.text.line(code_line).trim();
        let code = version.code(code_line);
        Item {
            file: file.new.as_ref().map_or(path, |new| &new.path),
            line: file.line(side, line),
            code: if code.is_empty() { text } else { code },
            text,
            key,
        }
    }
}

/// Pairs each new item with at most one old item, and each old item with at most one new one.
pub(crate) struct Pairing<'a, K> {
    old: &'a [Item<'a, K>],
    new: &'a [Item<'a, K>],
    is_taken: Vec<bool>,
    /// For each new item, the index of its old one.
    pub partners: Vec<Option<usize>>,
}

impl<'a, K: Eq + Hash> Pairing<'a, K> {
    /// Pairs the items with equal keys that are on the same line, or on code that was only moved or indented.
    ///
    /// `may_pair` gets the indexes of an old and a new item, and can refuse them.
    pub(crate) fn of_same_code(
        old: &'a [Item<'a, K>],
        new: &'a [Item<'a, K>],
        may_pair: impl Fn(usize, usize) -> bool,
    ) -> Self {
        let mut pairing = Self { old, new, is_taken: vec![false; old.len()], partners: vec![None; new.len()] };
        pairing.pair(|item| (!item.is_edited()).then_some((item.file, item.line, &item.key)), &may_pair);
        // Among equal lines, a diff may call the old one added and the new one kept.
        let may_have_moved = |from: usize, to: usize| old[from].is_edited() || new[to].is_edited();
        pairing.pair(|item| Some((item.file, item.code, &item.key)), |a, b| may_have_moved(a, b) && may_pair(a, b));
        pairing.pair(|item| item.is_edited().then_some((item.code, &item.key)), &may_pair);
        pairing
    }

    /// Also pairs the items with equal keys that one edit removes and adds, if `is_same` says so.
    pub(crate) fn pair_edited(&mut self, is_same: impl Fn(usize, usize) -> bool) {
        self.pair(|item| item.is_edited().then_some((item.file, item.line, &item.key)), is_same);
    }

    /// Also pairs the items that start on the same line or in the same edit, whatever their keys, if `is_same` says so.
    pub(crate) fn pair_rewritten(&mut self, is_same: impl Fn(usize, usize) -> bool) {
        self.pair(|item| Some((item.file, item.line)), is_same);
    }

    fn pair<G: Eq + Hash>(
        &mut self,
        group_of: impl Fn(&'a Item<'a, K>) -> Option<G>,
        is_same: impl Fn(usize, usize) -> bool,
    ) {
        let mut groups: HashMap<G, VecDeque<usize>> = HashMap::new();
        for (index, item) in self.old.iter().enumerate() {
            if !self.is_taken[index]
                && let Some(group) = group_of(item)
            {
                groups.entry(group).or_default().push_back(index);
            }
        }
        for (index, item) in self.new.iter().enumerate() {
            if self.partners[index].is_none()
                && let Some(candidates) = group_of(item).and_then(|group| groups.get_mut(&group))
                && let Some(position) = candidates.iter().take(MAX_CANDIDATES).position(|old| is_same(*old, index))
                && let Some(partner) = candidates.remove(position)
            {
                self.is_taken[partner] = true;
                self.partners[index] = Some(partner);
            }
        }
    }
}
