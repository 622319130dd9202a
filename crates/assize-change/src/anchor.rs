//! Finding some lines of code again, after they were moved or reformatted, or their file was renamed.

use std::cell::OnceCell;
use std::ops::Range;

use assize_core::finding::{Location, Side};
use assize_core::memory::Anchor;
use assize_core::short_hash;
use assize_secrets::without_numbers;
use assize_syntax::statement_indents;

use crate::quote::squeeze;
use crate::{FileChange, Version, Workspace, shown_path};

/// Of longer code, only the start is looked for.
const MAX_BYTES: usize = 4000;
const START_BYTES: usize = 12;
const AROUND_BYTES: usize = 40;
const AROUND_DIGITS: usize = 8;
/// Too few to confirm a guess at a password.
const DIGITS_NEAR_A_SECRET: usize = 2;
/// Code with more copies than this cannot be told from them anyway.
const MAX_COPIES: usize = 200;
const MAX_TRIES: usize = 20_000;
const BEFORE: usize = 0;
const AFTER: usize = 1;

/// A file's lines joined into one text, so that it does not matter where they break.
struct Joined<'v> {
    path: &'v str,
    version: &'v Version,
    text: String,
    /// Where each line starts in `text`, and then its end.
    starts: Vec<usize>,
    indents: OnceCell<Option<Vec<usize>>>,
}

/// A place that has an anchor's code.
struct Copy {
    place: Location,
    around: [String; 2],
    step: Option<i8>,
}

pub struct FoundAnchor {
    pub place: Location,
    /// Whether no new copy of the code has as good a claim.
    pub is_certain: bool,
    /// Whether the code before it is the same.
    pub is_in_place: bool,
}

impl<'v> Joined<'v> {
    fn new(path: &'v str, version: &'v Version, is_wording: bool) -> Self {
        let (mut text, mut starts) = (String::new(), vec![0]);
        for number in 1..=version.raw.count() {
            match is_wording {
                true => text.extend(squeeze(version.raw.line(number))),
                false => {
                    text.push_str(version.bare_with_secrets(path).get(number as usize - 1).map_or("", String::as_str))
                }
            }
            starts.push(text.len());
        }
        Self { path, version, text, starts, indents: OnceCell::new() }
    }

    fn offset_after(&self, line: u32) -> usize {
        self.starts.get(line as usize).copied().unwrap_or(self.text.len())
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.starts.partition_point(|start| *start <= offset) as u32
    }

    fn is_break(&self, offset: usize) -> bool {
        self.starts.binary_search(&offset).is_ok()
    }

    fn step_at(&self, start: usize) -> Option<i8> {
        let before = start.checked_sub(1).filter(|_| self.is_break(start))?;
        let indents = self.indents.get_or_init(|| statement_indents(self.path, self.version.raw.text())).as_ref()?;
        let indent = |offset| indents.get(self.line_at(offset) as usize - 1);
        Some(indent(start)?.cmp(indent(before)?) as i8)
    }

    fn hash_of_neighbour(&self, code: Range<usize>) -> String {
        let has_secret =
            !code.is_empty() && self.version.hides_any_of(self.line_at(code.start), self.line_at(code.end - 1));
        let digits = if has_secret { DIGITS_NEAR_A_SECRET } else { AROUND_DIGITS };
        short_hash(&self.text[code])[..digits].to_owned()
    }

    fn copy_at(&self, side: Side, start: usize, end: usize) -> Copy {
        let before = self.text.floor_char_boundary(start.saturating_sub(AROUND_BYTES))..start;
        let after = end..self.text.floor_char_boundary(end + AROUND_BYTES);
        Copy {
            place: Location::new(self.path, side, (self.line_at(start), self.line_at(end - 1))),
            around: [before, after].map(|code| self.hash_of_neighbour(code)),
            step: self.step_at(start),
        }
    }

    fn copies(&self, anchor: &Anchor) -> Vec<Copy> {
        let copy = |start: usize| {
            let end = start.checked_add(anchor.bytes).filter(|end| *end > start)?;
            let code = self.text.get(start..end).filter(|code| short_hash(code) == anchor.hash)?;
            let copy = self.copy_at(anchor.side, start, end);
            // With new code before or after it on its own line, it is other code: `x / 0` is not in `x / 0.5`.
            let is_edge =
                |offset, side: usize| self.is_break(offset) || agree(&copy.around[side], &anchor.around[side]);
            let is_closed = code.ends_with([';', '{', '}']) || self.text[end..].starts_with([';', '}']);
            let is_cut = code.len() + 4 > MAX_BYTES;
            (is_edge(start, BEFORE) && (is_edge(end, AFTER) || is_closed || is_cut)).then_some(copy)
        };
        if anchor.start.is_empty() {
            let line_starts = self.starts.chunk_by(usize::eq).map(|same| same[0]);
            return line_starts.filter_map(copy).take(MAX_COPIES).collect();
        }
        let mut from = 0;
        let next = || {
            let start = from + self.text.get(from..)?.find(&anchor.start)?;
            from = self.text.ceil_char_boundary(start + 1).max(start + 1);
            Some(start)
        };
        std::iter::from_fn(next).take(MAX_TRIES).filter_map(copy).take(MAX_COPIES).collect()
    }
}

/// Whether two hashes of neighbours are the same, as far as both go. An anchor that was made from an excerpt has none.
fn agree(a: &str, b: &str) -> bool {
    a.is_empty() == b.is_empty() && (a.starts_with(b) || b.starts_with(a))
}

fn copies_in(path: &str, version: &Version, anchor: &Anchor) -> Vec<Copy> {
    let hidden_forms = if anchor.is_of_raw_text { &[] } else { version.hidden_forms(path) };
    let mut found =
        hidden_forms.iter().chain([version]).map(|form| Joined::new(path, form, anchor.is_wording).copies(anchor));
    found.find(|copies| !copies.is_empty()).unwrap_or_default()
}

fn of_code(place: &Location, code: &str, is_wording: bool) -> Anchor {
    Anchor {
        file: shown_path(&place.file),
        side: place.side,
        line: place.line,
        start: code[..code.floor_char_boundary(START_BYTES)].to_owned(),
        bytes: code.len(),
        hash: short_hash(code),
        is_wording,
        is_edited: true,
        ..Anchor::default()
    }
}

/// The anchor of lines of which only their `text` is left, comments and all.
pub fn of_text(place: &Location, text: &str) -> Option<Anchor> {
    let code: String = squeeze(&without_numbers(text)).collect();
    (!code.is_empty()).then(|| of_code(place, &code, true))
}

impl Workspace {
    /// The anchor of the code at `place`, unless there is nothing there.
    pub fn anchor(&self, place: &Location) -> Option<Anchor> {
        let changed = self.find(&place.file).filter(|file| !file.treatment.is_unchanged());
        let unchanged = changed.is_none().then(|| self.unchanged(&place.file)).flatten();
        let version = changed.map(|file| file.version(place.side)).or(unchanged.as_ref())?;
        let mut anchor = [false, true].into_iter().find_map(|is_wording| {
            let joined = Joined::new(&place.file, version, is_wording);
            let start = joined.offset_after(place.line.saturating_sub(1));
            let end = joined.offset_after(place.end_line).min(joined.text.floor_char_boundary(start + MAX_BYTES));
            let code = joined.text.get(start..end).filter(|code| !code.is_empty())?;
            let mut anchor = of_code(place, code, is_wording);
            Copy { around: anchor.around, step: anchor.step, .. } = joined.copy_at(place.side, start, end);
            Some(anchor)
        })?;
        // The code may start with a known secret, and a record holds its start.
        if version.hides_any_of(place.line, place.end_line) {
            anchor.start.clear();
        }
        anchor.is_of_raw_text = true;
        anchor.is_edited = changed.is_some_and(|file| file.touches(place.side, place.line, place.end_line));
        anchor.is_in_changed_file = self.find(&place.file).is_some();
        anchor.is_in_deleted_file = changed.is_some_and(|file| file.git.new.is_none());
        let is_own = |other: &Location| other.file == place.file && (place.line..=place.end_line).contains(&other.line);
        anchor.twins =
            self.copies(&anchor).into_iter().filter(|copy| !is_own(&copy.place)).map(|copy| copy.around).collect();
        Some(anchor)
    }

    /// Where an anchor's code is now. A copy that was there beside it does not stand in for it.
    pub fn follow(&self, anchor: &Anchor) -> Option<FoundAnchor> {
        let copies = self.copies(anchor);
        let distance = |copy: &&Copy| (copy.place.file != anchor.file, copy.place.line.abs_diff(anchor.line));
        // At another depth, the line belongs to another block.
        let keeps_depth = |copy: &&Copy| {
            !agree(&copy.around[BEFORE], &anchor.around[BEFORE])
                || copy.step.zip(anchor.step).is_none_or(|(now, then)| now == then)
        };
        let twins_like =
            |copy: &Copy| anchor.twins.iter().filter(|twin| agree(&twin[BEFORE], &copy.around[BEFORE])).count();
        // The more of its surroundings a copy has kept, the likelier it is the one.
        [&[BEFORE, AFTER][..], &[BEFORE], &[AFTER], &[]].into_iter().find_map(|kept| {
            let fits = |around: &[String; 2]| kept.iter().all(|side| agree(&around[*side], &anchor.around[*side]));
            let fitting: Vec<&Copy> = copies.iter().filter(|copy| fits(&copy.around)).collect();
            let spare = fitting.len().saturating_sub(anchor.twins.iter().filter(|twin| fits(twin)).count());
            let copy = fitting.into_iter().filter(keeps_depth).min_by_key(|copy| (twins_like(copy), distance(copy)));
            let place = copy.filter(|_| spare > 0)?.place.clone();
            Some(FoundAnchor { place, is_certain: spare == 1, is_in_place: kept.contains(&BEFORE) })
        })
    }

    /// In the anchor's own file, and among the edited lines of the others.
    fn copies(&self, anchor: &Anchor) -> Vec<Copy> {
        let may_hold = |file: &&FileChange| file.treatment.is_scanned() && !self.is_secret(file.path());
        // What a file has lost no longer matters once the file is gone.
        let is_gone = |file: &FileChange| file.git.new.is_none() && !anchor.is_in_deleted_file;
        let mut copies = Vec::new();
        for file in self.files.iter().filter(may_hold).filter(|file| !is_gone(file)) {
            let is_own = anchor.side == Side::New && [file.path(), file.old_path()].contains(&anchor.file.as_str());
            let counts = |Copy { place, .. }: &Copy| is_own || file.touches(anchor.side, place.line, place.end_line);
            let version = file.version(anchor.side);
            // Joining every file for every anchor would be slow, and a line that starts with the code is rare.
            let starts_it =
                |line: &String| line.starts_with(&anchor.start) || !line.is_empty() && anchor.start.starts_with(line);
            if !is_own
                && !anchor.is_wording
                && anchor.is_of_raw_text
                && !version.bare_with_secrets(file.path()).iter().any(starts_it)
            {
                continue;
            }
            copies.extend(copies_in(file.path(), version, anchor).into_iter().filter(counts));
        }
        let is_renamed = |file: &&FileChange| file.treatment.is_unchanged() && file.old_path() == anchor.file;
        let path = self.files.iter().find(is_renamed).map_or(anchor.file.as_str(), FileChange::path);
        let is_unchanged = anchor.side == Side::New && self.find(path).is_none_or(|file| file.treatment.is_unchanged());
        if let Some(version) = is_unchanged.then(|| self.unchanged(path)).flatten() {
            copies.extend(copies_in(path, &version, anchor));
        }
        copies
    }

    fn unchanged(&self, path: &str) -> Option<Version> {
        self.snapshot.read_raw(path).ok().map(|raw| Version::new(path, raw.text().to_owned()))
    }
}
