//! A sample of a large change to a data file. The scanners read all of it, and the model the sample.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use assize_core::Redacted;
use assize_core::text::Lines;
use assize_git::{Mode, diff_lines};
use assize_syntax::extension;
use regex::Regex;
use serde::de::IgnoredAny;

use crate::file::FileChange;
use crate::paths::{is_code, lists};

/// A longer diff of a data file is sampled.
const MAX_WHOLE_BYTES: usize = 128 << 10;
const SAMPLE_BYTES: usize = 12_000;
const MAX_LINE_BYTES: usize = 1500;
const FIRST_LINES: usize = 20;
const LAST_LINES: usize = 5;
const SPREAD_LINES: usize = 20;

/// YAML, TOML and SQL are not among these, since they are mostly settings and commands.
const DATA: &str = "csv geojson json jsonl log ndjson po pot srt svg tsv txt vtt xlf xliff xml";
/// Parts of the paths of files that a program obeys. A hidden file or folder is one of them.
const OBEYED: &str = "/. build. cmakelists config constraints manifest permission polic requirements setting";

/// What makes markup run something.
static ACTIVE_MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)[<:]script|script:|<!entity|<exec|\son[a-z]+\s*=").expect("the pattern is valid")
});

impl FileChange {
    /// What the model gets in the place of `diff`, if that is too much data.
    pub(crate) fn sample(&self, diff: &Redacted) -> Option<Redacted> {
        if diff.len() <= MAX_WHOLE_BYTES || !self.may_be_sampled || !self.is_data() {
            return None;
        }
        // A few real edits must not drown in a new indentation.
        let trimmed = |lines: &Lines| lines.text().lines().flat_map(|line| [line.trim(), "\n"]).collect::<String>();
        let real = self.hunks(&diff_lines(&trimmed(self.old.shown()), &trimmed(self.new.shown())));
        Some(if real.len() <= MAX_WHOLE_BYTES { real } else { sample(&real) })
    }

    /// The name is the change's own word, so the content has to agree with it.
    fn is_data(&self) -> bool {
        let (path, text) = (self.path(), self.new.shown().text());
        let (lower, ending) = (format!("/{}", path.to_lowercase()), extension(path));
        let is_named = lists(DATA, &ending) && !is_code(path) && !OBEYED.split(' ').any(|part| lower.contains(part));
        let is_plain_file = self.git.new.as_ref().is_some_and(|entry| entry.mode == Mode::File);
        let agrees = || match ending.as_str() {
            "json" | "geojson" | "jsonl" | "ndjson" => {
                serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok())
            }
            "svg" | "xml" => text.trim_start().starts_with('<') && !ACTIVE_MARKUP.is_match(text),
            _ => !text.starts_with("#!"),
        };
        is_named && is_plain_file && !text.contains("<?php") && agrees()
    }
}

/// The two ends, then the lines of the rarest shapes, then lines from all over.
fn sample(diff: &Redacted) -> Redacted {
    let mut start = 0;
    let spans = diff.split_inclusive('\n').map(|line| {
        start += line.len();
        start - line.len()..start - 1
    });
    let lines: Vec<Range<usize>> = spans.filter(|line| &diff[line.clone()] != "@@").collect();
    let mut shapes: HashMap<_, (usize, usize)> = HashMap::new();
    for (index, line) in lines.iter().enumerate() {
        shapes.entry(shape(&diff[line.clone()])).or_insert((0, index)).0 += 1;
    }
    let mut rarest: Vec<(usize, usize)> = shapes.into_values().collect();
    rarest.sort_unstable();

    let count = lines.len();
    let (first, last) = (0..count.min(FIRST_LINES), (count.saturating_sub(LAST_LINES)..count).rev());
    let spread = (0..count).step_by(count.div_ceil(SPREAD_LINES).max(1));
    let end_of = |line: &Range<usize>| diff.floor_char_boundary(line.end.min(line.start + MAX_LINE_BYTES));
    let (mut chosen, mut bytes) = (BTreeSet::new(), 0);
    let mut choose = |indexes: &mut dyn Iterator<Item = usize>, most: usize| {
        for index in indexes {
            let size = end_of(&lines[index]) - lines[index].start + "@@\n\n".len();
            bytes += if bytes + size <= most && chosen.insert(index) { size } else { 0 };
        }
    };
    choose(&mut first.chain(last), SAMPLE_BYTES / 3);
    choose(&mut rarest.into_iter().map(|(_, index)| index).chain(spread), SAMPLE_BYTES);

    let (mut text, mut next) = (Redacted::default(), usize::MAX);
    for line in chosen.into_iter().map(|index| &lines[index]) {
        text.push(&Redacted::new(if line.start == next { "" } else { "@@\n" }));
        text.push(&diff.part(line.start..end_of(line)));
        text.push(&Redacted::new(if end_of(line) < line.end { "…\n" } else { "\n" }));
        next = line.end + 1;
    }
    text
}

/// What the rows of one table share: the key or the tag without its digits, and the set of punctuation marks.
fn shape(line: &str) -> (String, u128) {
    let line = line.split_once(' ').map_or(line, |(_, signed)| signed);
    let tag = || line.split_once('<').and_then(|(_, tag)| tag.split([' ', '>']).next());
    let key = line.split_once("\":").map(|(key, _)| key).or_else(tag).unwrap_or_default();
    let marks = line.bytes().filter(u8::is_ascii_punctuation).fold(0, |marks, mark| marks | 1 << mark);
    (key.chars().filter(|letter| !letter.is_ascii_digit()).take(80).collect(), marks)
}
