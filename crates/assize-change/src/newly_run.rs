//! Finds unchanged lines that a change turns into code, for example by changing the type of a notebook cell or of a
//! script tag.

use std::ops::Range;

use assize_syntax::scripts;

use crate::file::FileChange;
use crate::version::Version;

impl FileChange {
    /// Returns the lines that run as new code, as one-based, half-open ranges.
    ///
    /// These are the added lines, and the unchanged lines that are now in an embedded script but were not in a script
    /// of that language before.
    pub fn newly_run(&self) -> Vec<Range<u32>> {
        if self.old.raw.count() == 0 {
            return self.added.clone();
        }
        let new_scripts = embedded_scripts(self.path(), &self.new);
        if new_scripts.is_empty() {
            return self.added.clone();
        }
        let new_languages = value_by_line(&self.new, new_scripts);
        let old_languages = value_by_line(&self.old, embedded_scripts(self.path(), &self.old));
        let is_added = flag_by_line(&self.new, &self.added);
        let is_removed = flag_by_line(&self.old, &self.removed());
        // The old lines that are not removed pair up, in order, with the new lines that are not added.
        let mut old_languages_of_kept_lines = old_languages
            .into_iter()
            .zip(is_removed)
            .filter(|(_, is_removed)| !is_removed)
            .map(|(language, _)| language);

        let mut lines = Vec::new();
        for (number, (language, is_added)) in (1..).zip(new_languages.into_iter().zip(is_added)) {
            if is_added {
                lines.push(number..number + 1);
                continue;
            }
            let old_language = old_languages_of_kept_lines.next().flatten();
            if language.is_some() && language != old_language {
                lines.push(number..number + 1);
            }
        }
        lines
    }
}

/// Returns the lines and the language of each script in the file, unless the script is simply the whole file.
fn embedded_scripts(path: &str, version: &Version) -> Vec<(Range<u32>, &'static str)> {
    let all = scripts(path, version.raw.text()).unwrap_or_default();
    let embedded = all.iter().filter(|script| !script.is_verbatim() && !script.text.is_empty());
    embedded.map(|script| (script.file_line(1)..script.last_file_line() + 1, script.file_type.name())).collect()
}

/// Returns, for each line of `version`, the value of the last of the one-based `ranges` that contains the line.
fn value_by_line<T: Copy>(version: &Version, ranges: impl IntoIterator<Item = (Range<u32>, T)>) -> Vec<Option<T>> {
    let mut values = vec![None; version.raw.count() as usize];
    for (range, value) in ranges {
        for slot in values.iter_mut().skip(range.start.saturating_sub(1) as usize).take(range.len()) {
            *slot = Some(value);
        }
    }
    values
}

/// Returns, for each line of `version`, whether one of the one-based `ranges` contains the line.
fn flag_by_line(version: &Version, ranges: &[Range<u32>]) -> Vec<bool> {
    let values = value_by_line(version, ranges.iter().map(|range| (range.clone(), ())));
    values.iter().map(Option::is_some).collect()
}
