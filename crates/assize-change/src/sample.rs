//! Samples the diff of a large data file. The scanners read the whole file, but the model gets only the sample.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use assize_core::Redacted;
use assize_git::Mode;
use assize_syntax::extension;
use regex::Regex;
use serde::de::IgnoredAny;

use crate::file::FileChange;
use crate::paths::{has_word, is_code};

const SAMPLE_BYTES: usize = 12_000;
const NOTABLE_BYTES: usize = 20_000;
/// A longer line is cut short in the sample.
const MAX_LINE_BYTES: usize = 1500;
const FIRST_LINES: usize = 20;
const LAST_LINES: usize = 5;
/// The number of lines that are taken at even distances from the whole diff.
const SPREAD_LINES: usize = 20;

/// YAML, TOML and SQL do not count as data, because they mostly hold settings and commands.
const DATA_EXTENSIONS: &str = "csv geojson json jsonl log ndjson po pot srt svg tsv txt vtt xlf xliff xml";
/// A path that contains one of these is taken for a program's settings. `/.` matches hidden files and folders.
const SETTINGS_PATH_PARTS: &str =
    "/. build. cmakelists config constraints manifest permission polic requirements setting";

/// Matches markup that can run code, such as a script tag or an event handler.
static ACTIVE_MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)[<:]script|script:|<!entity|<exec|\son[a-z]+\s*=").expect("the pattern is valid")
});

/// Whether the new version of `file` is plain data. The change chooses the name, so the content is checked too.
pub(crate) fn is_data(file: &FileChange) -> bool {
    let path = file.path();
    let extension = extension(path);
    if !has_word(DATA_EXTENSIONS, &extension) || is_code(path) || is_settings_path(path) {
        return false;
    }
    let text = file.new.shown().text();
    if file.new_mode() != Some(Mode::File) || text.contains("<?php") {
        return false;
    }
    match extension.as_str() {
        "json" | "geojson" | "jsonl" | "ndjson" => {
            serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok())
        }
        "svg" | "xml" => text.trim_start().starts_with('<') && !ACTIVE_MARKUP.is_match(text),
        _ => !text.starts_with("#!"),
    }
}

fn is_settings_path(path: &str) -> bool {
    let path = format!("/{}", path.to_lowercase());
    SETTINGS_PATH_PARTS.split(' ').any(|part| path.contains(part))
}

/// Samples a rendered diff: first its two ends, then the lines with the rarest shapes, then evenly spread lines.
///
/// The added lines with the numbers `notable` come on top of that, in their order and as far as they fit.
pub(crate) fn sample(diff: &Redacted, notable: &[u32]) -> Redacted {
    let mut sampler = Sampler::new(diff);
    let count = sampler.lines.len();
    let first = 0..count.min(FIRST_LINES);
    let last = (count.saturating_sub(LAST_LINES)..count).rev();
    let spread = (0..count).step_by(count.div_ceil(SPREAD_LINES).max(1));
    sampler.choose(first.chain(last), SAMPLE_BYTES / 3);
    sampler.choose(sampler.rarest_shapes_first(), SAMPLE_BYTES);
    sampler.choose(spread, SAMPLE_BYTES);
    sampler.choose(sampler.indexes_of_added(notable), SAMPLE_BYTES + NOTABLE_BYTES);
    sampler.render()
}

struct Sampler<'d> {
    diff: &'d Redacted,
    /// The byte range of each line of `diff` without its newline. Hunk headings are left out.
    lines: Vec<Range<usize>>,
    /// The indexes in `lines` of the lines that are in the sample.
    chosen: BTreeSet<usize>,
    chosen_bytes: usize,
}

impl<'d> Sampler<'d> {
    fn new(diff: &'d Redacted) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        for line in diff.split_inclusive('\n') {
            let without_newline = start..start + line.len() - 1;
            if &diff[without_newline.clone()] != "@@" {
                lines.push(without_newline);
            }
            start += line.len();
        }
        Self { diff, lines, chosen: BTreeSet::new(), chosen_bytes: 0 }
    }

    /// Returns the index of the first line of each shape, starting with the shape that the fewest lines have.
    fn rarest_shapes_first(&self) -> Vec<usize> {
        let mut shapes: HashMap<Shape, (usize, usize)> = HashMap::new();
        for (index, line) in self.lines.iter().enumerate() {
            let (count, _first_index) = shapes.entry(Shape::of(&self.diff[line.clone()])).or_insert((0, index));
            *count += 1;
        }
        let mut by_count: Vec<(usize, usize)> = shapes.into_values().collect();
        by_count.sort_unstable();
        by_count.into_iter().map(|(_, first_index)| first_index).collect()
    }

    /// Returns the indexes of the added lines that have these `numbers` in the file.
    fn indexes_of_added(&self, numbers: &[u32]) -> Vec<usize> {
        if numbers.is_empty() {
            return Vec::new();
        }
        let number_of = |line: &Range<usize>| self.diff[line.clone()].split_once(" +")?.0.parse::<u32>().ok();
        let indexes: HashMap<u32, usize> =
            self.lines.iter().enumerate().filter_map(|(index, line)| Some((number_of(line)?, index))).collect();
        numbers.iter().filter_map(|number| indexes.get(number).copied()).collect()
    }

    /// Adds each of the lines at `indexes` that keeps the whole sample within `max_bytes`.
    fn choose(&mut self, indexes: impl IntoIterator<Item = usize>, max_bytes: usize) {
        for index in indexes {
            let size = self.clipped(&self.lines[index]).len() + "@@\n\n".len();
            if self.chosen_bytes + size <= max_bytes && self.chosen.insert(index) {
                self.chosen_bytes += size;
            }
        }
    }

    fn clipped(&self, line: &Range<usize>) -> Range<usize> {
        line.start..self.diff.floor_char_boundary(line.end.min(line.start + MAX_LINE_BYTES))
    }

    /// Renders the chosen lines, with a hunk heading wherever a line does not directly follow the previous one.
    fn render(&self) -> Redacted {
        let mut text = Redacted::default();
        let mut next_start = None;
        for line in self.chosen.iter().map(|index| &self.lines[*index]) {
            if next_start != Some(line.start) {
                text.push(&Redacted::new("@@\n"));
            }
            let clipped = self.clipped(line);
            let ending = if clipped.end < line.end { "…\n" } else { "\n" };
            text.push(&self.diff.part(clipped));
            text.push(&Redacted::new(ending));
            next_start = Some(line.end + 1);
        }
        text
    }
}

/// What similar rows of a data file have in common.
#[derive(PartialEq, Eq, Hash)]
struct Shape {
    /// The line's JSON key or XML tag, without digits.
    key: String,
    /// One bit for each ASCII punctuation mark that the line contains.
    punctuation: u128,
}

impl Shape {
    fn of(numbered_line: &str) -> Self {
        let line = numbered_line.split_once(' ').map_or(numbered_line, |(_number, line)| line);
        let json_key = line.split_once("\":").map(|(key, _)| key);
        let xml_tag = || line.split_once('<').and_then(|(_, tag)| tag.split([' ', '>']).next());
        let key = json_key.or_else(xml_tag).unwrap_or_default();
        Self {
            key: key.chars().filter(|c| !c.is_ascii_digit()).take(80).collect(),
            punctuation: line.bytes().filter(u8::is_ascii_punctuation).fold(0, |bits, mark| bits | (1 << mark)),
        }
    }
}
