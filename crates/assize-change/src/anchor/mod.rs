//! Finds the code of an earlier finding again after it was moved or reformatted, or its file was renamed.
//!
//! An [`Anchor`] stores a hash of the code and hashes of the code around it. This module creates anchors and follows
//! them across a workspace. `joined` does the matching within one file, and `edited` takes over if the code has changed.

mod edited;
mod joined;
mod path;

use assize_core::finding::{Location, Side};
use assize_core::memory::Anchor;
use assize_core::short_hash;
use assize_secrets::without_numbers;

pub(crate) use self::edited::{WordHash, word_hashes};
use self::joined::{AFTER, BEFORE, JoinedText, Occurrence, hashes_agree};
use crate::file::FileChange;
use crate::paths::redacted_path;
use crate::quote::squeeze;
use crate::version::Version;
use crate::workspace::Workspace;

/// How much of the start of its code an anchor stores as plain text, to search by.
const START_BYTES: usize = 12;

/// The place where an anchor's code is now.
pub struct FoundAnchor {
    pub place: Location,
    /// Whether this is the only good match. It is false if a new copy of the code matches equally well.
    pub is_certain: bool,
    /// Whether the code just before this place is the same as when the anchor was made.
    pub is_in_place: bool,
}

/// Creates an anchor for lines of which only an excerpt is known. Comments in `text` count as code.
pub fn of_text(place: &Location, text: &str) -> Option<Anchor> {
    let code: String = squeeze(&without_numbers(text)).collect();
    (!code.is_empty()).then(|| new_anchor(place, &code, true))
}

fn new_anchor(place: &Location, code: &str, keeps_comments: bool) -> Anchor {
    Anchor {
        file: redacted_path(&place.file),
        side: place.side,
        line: place.line,
        start: code[..code.floor_char_boundary(START_BYTES)].to_owned(),
        bytes: code.len(),
        hash: short_hash(code),
        is_wording: keeps_comments,
        is_edited: true,
        ..Anchor::default()
    }
}

/// Creates an anchor for the lines of `version` at `place`, or returns `None` if nothing is on those lines.
fn anchor_in(version: &Version, place: &Location, keeps_comments: bool) -> Option<Anchor> {
    let joined = JoinedText::new(&place.file, version, keeps_comments);
    let (code, Occurrence { around, step, .. }) = joined.code_at(place)?;
    Some(Anchor { around, step, is_of_raw_text: true, ..new_anchor(place, code, keeps_comments) })
}

impl Workspace {
    /// Creates an anchor for the code at `place`, or returns `None` if there is nothing there.
    pub fn anchor(&self, place: &Location) -> Option<Anchor> {
        // The code of a secret file is never followed.
        let of_code = if self.is_secret(&place.file) { None } else { self.anchor_code(place) };
        of_code.or_else(|| self.anchor_path(place))
    }

    fn anchor_code(&self, place: &Location) -> Option<Anchor> {
        let edited_file = self.find(&place.file).filter(|file| !file.treatment.is_unchanged());
        let version = match edited_file {
            Some(file) => file.version(place.side),
            None => &self.read_from_tree(&place.file)?,
        };
        // Comments are ignored, unless the lines contain nothing else.
        let mut anchor = anchor_in(version, place, false).or_else(|| anchor_in(version, place, true))?;
        // `start` is stored in a record as plain text, and it could be the start of a secret.
        if version.has_secret_in(place.line, place.end_line) {
            anchor.start.clear();
        }
        anchor.is_edited = edited_file.is_some_and(|file| file.touches(place.side, place.line, place.end_line));
        anchor.function = edited::function_at(version, place);
        anchor.words = edited::words_at(version, place, anchor.is_wording);
        anchor.is_in_changed_file = self.find(&place.file).is_some();
        anchor.is_in_deleted_file = edited_file.is_some_and(FileChange::is_deleted);

        let is_original =
            |other: &Location| other.file == place.file && (place.line..=place.end_line).contains(&other.line);
        let duplicates = self.occurrences(&anchor).into_iter().filter(|found| !is_original(&found.place));
        anchor.twins = duplicates.map(|duplicate| duplicate.around).collect();
        Some(anchor)
    }

    /// Finds where an anchor's code is now. A duplicate that existed when the anchor was made is not taken for it.
    pub fn follow(&self, anchor: &Anchor) -> Option<FoundAnchor> {
        // The more of its neighbouring code an occurrence has kept, the more likely it is to be the original.
        const STRICTEST_FIRST: [&[usize]; 4] = [&[BEFORE, AFTER], &[BEFORE], &[AFTER], &[]];
        if anchor.bytes == 0 {
            return self.follow_path(anchor);
        }
        let occurrences = self.occurrences(anchor);
        STRICTEST_FIRST.into_iter().find_map(|neighbours| best_match(anchor, &occurrences, neighbours))
    }

    /// Finds an anchor's code anywhere in its own file, and in the edited lines of the other changed files.
    fn occurrences(&self, anchor: &Anchor) -> Vec<Occurrence> {
        let mut occurrences = Vec::new();
        for file in self.files.iter().filter(|file| file.treatment.is_scanned() && !self.is_secret(file.path())) {
            // A finding about lines that a file lost no longer matters once the whole file is deleted.
            if !file.is_deleted() || anchor.is_in_deleted_file {
                occurrences.extend(occurrences_in_changed_file(file, anchor));
            }
        }
        if anchor.side == Side::New {
            occurrences.extend(self.occurrences_in_unedited_file(anchor));
        }
        occurrences
    }

    /// Searches the anchor's own file if the change leaves its content alone, even if the change renames it.
    fn occurrences_in_unedited_file(&self, anchor: &Anchor) -> Vec<Occurrence> {
        let renamed = self.files.iter().find(|file| file.treatment.is_unchanged() && file.old_path() == anchor.file);
        let path = renamed.map_or(anchor.file.as_str(), FileChange::path);
        if self.find(path).is_some_and(|file| !file.treatment.is_unchanged()) {
            return Vec::new();
        }
        self.read_from_tree(path).map(|version| occurrences_in(path, &version, anchor)).unwrap_or_default()
    }

    fn read_from_tree(&self, path: &str) -> Option<Version> {
        self.snapshot.read_raw(path).ok().map(|raw| Version::new(path, raw.text().to_owned()))
    }
}

fn occurrences_in_changed_file(file: &FileChange, anchor: &Anchor) -> Vec<Occurrence> {
    let version = file.version(anchor.side);
    let is_own_file = anchor.side == Side::New && [file.path(), file.old_path()].contains(&anchor.file.as_str());
    if is_own_file {
        return occurrences_in(file.path(), version, anchor);
    }
    if !may_contain(file.path(), version, anchor) {
        return Vec::new();
    }
    let mut occurrences = occurrences_in(file.path(), version, anchor);
    occurrences.retain(|found| file.touches(anchor.side, found.place.line, found.place.end_line));
    occurrences
}

/// A quick test that rules out most files, because joining every file for every anchor would be slow.
fn may_contain(path: &str, version: &Version, anchor: &Anchor) -> bool {
    if anchor.is_wording || !anchor.is_of_raw_text {
        return true;
    }
    let mut lines = version.raw_code_only(path).iter();
    lines.any(|line| line.starts_with(&anchor.start) || (!line.is_empty() && anchor.start.starts_with(line)))
}

/// Searches one version of a file. For an anchor of redacted text, the redacted forms of the file are tried first.
fn occurrences_in(path: &str, version: &Version, anchor: &Anchor) -> Vec<Occurrence> {
    let redacted = if anchor.is_of_raw_text { &[] } else { version.redacted_variants(path) };
    let forms = redacted.iter().chain([version]);
    let mut results = forms.map(|form| JoinedText::new(path, form, anchor.is_wording).find(anchor));
    results.find(|occurrences| !occurrences.is_empty()).unwrap_or_default()
}

/// Picks the likeliest original among the occurrences whose `neighbours` (`BEFORE`, `AFTER`) match the anchor's.
fn best_match(anchor: &Anchor, occurrences: &[Occurrence], neighbours: &[usize]) -> Option<FoundAnchor> {
    let has_same_neighbours =
        |around: &[String; 2]| neighbours.iter().all(|&index| hashes_agree(&around[index], &anchor.around[index]));
    let candidates: Vec<&Occurrence> = occurrences.iter().filter(|found| has_same_neighbours(&found.around)).collect();
    let old_duplicates = anchor.twins.iter().filter(|twin| has_same_neighbours(twin)).count();
    if candidates.len() <= old_duplicates {
        // The duplicates that were already there account for every candidate.
        return None;
    }
    let is_certain = candidates.len() == old_duplicates + 1;
    let best = candidates.into_iter().filter(|found| !has_changed_block(found, anchor)).min_by_key(|found| {
        let similar_duplicates =
            anchor.twins.iter().filter(|twin| hashes_agree(&twin[BEFORE], &found.around[BEFORE])).count();
        let is_in_other_file = found.place.file != anchor.file;
        (similar_duplicates, is_in_other_file, found.place.line.abs_diff(anchor.line))
    })?;
    Some(FoundAnchor { place: best.place.clone(), is_certain, is_in_place: neighbours.contains(&BEFORE) })
}

/// Whether the occurrence follows the same code as the anchor did but at another depth, and so is in another block.
fn has_changed_block(found: &Occurrence, anchor: &Anchor) -> bool {
    let (Some(step), Some(old_step)) = (found.step, anchor.step) else { return false };
    step != old_step && hashes_agree(&found.around[BEFORE], &anchor.around[BEFORE])
}
