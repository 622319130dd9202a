//! What the judgement of one changed file rests on, and what in it other files may rest on.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::short_hash;
use assize_syntax::{Definition, Language};

use super::changed::Shown;
use super::signatures::{self, CONSTRUCTORS};
use super::source::{self, Source};
use super::{Context, reading};
use crate::FileChange;

/// Names are compared as words, so a namesake counts too. That can only cause another reading.
pub struct Footprint {
    /// A hash of the diff and of the edited functions, without their line numbers.
    pub view: String,
    /// The words in those.
    pub uses: BTreeSet<String>,
    /// A hash of each definition that is edited or removed, by the name that its users write.
    pub edits: BTreeMap<String, String>,
}

impl Context {
    pub fn footprint(&self, file: &FileChange) -> Footprint {
        let source = self.source(file);
        let changed = self.changed(&Shown { file, old: 0..file.old.raw.count(), new: 0..file.new.raw.count() });
        let rows = file.diff().lines().map(|row| row.trim_start_matches(|letter: char| letter.is_ascii_digit()));
        let mut view = [&file.status()].into_iter().map(String::as_str).chain(rows).collect::<Vec<_>>().join("\n");
        view.extend(changed.edited_functions().into_iter().map(|function| text_of(source, function)));
        view.extend(file.is_sampled().then(|| short_hash(file.new.shown().text())));

        let mut edits: BTreeMap<&str, String> = BTreeMap::new();
        let mut seen = BTreeSet::new();
        // A removal has no line of its own, so the one before it stands for it.
        let lines = file.edits.iter().flat_map(|edit| edit.new.start + u32::from(!edit.new.is_empty())..=edit.new.end);
        for line in lines {
            match source.outline().enclosing(line) {
                Some(found) if seen.insert(found.name_line) => {
                    edits.entry(name_for_users(source, found)).or_default().push_str(text_of(source, found));
                }
                Some(_) => {}
                None => {
                    let code = source.lines.line(line);
                    assigned(code).into_iter().for_each(|name| edits.entry(name).or_default().push_str(code));
                }
            }
        }
        let symbols = self.files[file.path()].symbols.get_or_init(|| signatures::of_file(&changed));
        symbols.iter().for_each(|symbol| _ = edits.entry(&symbol.name).or_default());
        // Settings and data are used through the name of their file.
        if Language::of_path(file.path()).is_none() {
            edits.extend(reading::words(source::stem(file.path())).map(|word| (word, view.clone())));
        }
        Footprint {
            uses: reading::words(&view).map(str::to_owned).collect(),
            edits: edits.into_iter().map(|(name, text)| (name.to_owned(), short_hash(text))).collect(),
            view: short_hash(view),
        }
    }
}

/// The words by which other files knew a file that is deleted or renamed.
pub fn lost_names(file: &FileChange) -> impl Iterator<Item = &str> {
    let is_lost = file.git.new.is_none() || file.old_path() != file.path();
    reading::words(source::module(file.old_path())).filter(move |_| is_lost)
}

fn text_of<'s>(source: &'s Source, definition: &Definition) -> &'s str {
    source.lines.span(definition.start_line, definition.end_line)
}

fn name_for_users<'s>(source: &'s Source, definition: &'s Definition) -> &'s str {
    source.owner(definition).filter(|_| CONSTRUCTORS.contains(&definition.name.as_str())).unwrap_or(&definition.name)
}

/// The name that a line outside any definition gives a value to.
fn assigned(line: &str) -> Option<&str> {
    let (target, _) = line.split_once('=').filter(|_| !reading::is_import(line) && !reading::is_comment(line))?;
    reading::words(target.split(':').next()?).next_back()
}
