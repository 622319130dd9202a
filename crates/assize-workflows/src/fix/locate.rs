//! Finding the lines that a fix was written for in the file as it is now.
//!
//! A line such as `return False` stands in many functions, so the lines around it have to agree too.

use assize_core::Finding;
use assize_core::finding::{DiffLine, Excerpt};
use assize_core::text::Lines;
use assize_secrets::without_numbers;

/// So many lines with a word in them are compared on each side.
const NEIGHBOURS: usize = 2;

/// The first and last of the finding's lines in `text`, which is redacted. None if that is in any doubt.
pub(super) fn locate(finding: &Finding, text: &Lines) -> Option<(u32, u32)> {
    let length = finding.end_line.checked_sub(finding.line)?;
    let excerpt = finding.excerpt.as_ref()?;
    // Comparing the first line spares nearly all places the comparison of the rest.
    let first_line = excerpt.text.split('\n').next()?;
    let places = (1..=text.count()).filter(|first| is_same(text.line(*first), first_line));

    let sides = recorded_neighbours(finding, excerpt);
    let agreeing_sides = |first: u32| {
        let before = (1..first).rev().map(|number| text.line(number));
        let after = (first + length + 1..=text.count()).map(|number| text.line(number));
        usize::from(agrees(&sides[0], before)) + usize::from(agrees(&sides[1], after))
    };
    let needed = usize::from(sides.iter().any(|side| !side.is_empty()));
    let mut fitting: Vec<(usize, u32)> =
        places.filter(|first| finding.fix_fits(text, *first)).map(|first| (agreeing_sides(first), first)).collect();
    let best = fitting.iter().map(|(sides, _)| *sides).max().filter(|best| *best >= needed)?;
    fitting.retain(|(sides, _)| *sides == best);

    let first = match fitting[..] {
        [(_, only)] => only,
        // Among copies that are all alike, the one that has not moved is meant.
        _ if best > 0 && fitting.contains(&(best, finding.line)) => finding.line,
        _ => return None,
    };
    Some((first, first + length))
}

/// The nearest lines before the finding and after it, as far as the record has them.
fn recorded_neighbours<'e>(finding: &Finding, excerpt: &'e Excerpt) -> [Vec<&'e str>; 2] {
    let telling = |line: &&DiffLine| has_word(&line.text);
    let before = excerpt.diff.iter().rev().filter(|line| line.new.is_some_and(|number| number < finding.line));
    let after = excerpt.diff.iter().filter(|line| line.new.is_some_and(|number| number > finding.end_line));
    [
        before.filter(telling).take(NEIGHBOURS).map(|line| line.text.as_str()).collect(),
        after.filter(telling).take(NEIGHBOURS).map(|line| line.text.as_str()).collect(),
    ]
}

fn agrees<'t>(recorded: &[&str], lines: impl Iterator<Item = &'t str>) -> bool {
    let mut lines = lines.filter(|line| has_word(line));
    !recorded.is_empty() && recorded.iter().all(|recorded| lines.next().is_some_and(|line| is_same(line, recorded)))
}

fn has_word(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

/// A record has only the start of a long line.
fn is_same(line: &str, recorded: &str) -> bool {
    let (line, recorded) = (line.trim_start_matches('\u{feff}'), without_numbers(recorded));
    line == recorded || recorded.strip_suffix('…').is_some_and(|start| line.starts_with(start))
}
