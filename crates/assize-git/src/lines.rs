//! Computes the line diff of two texts.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// A diff takes more than linear time in the number of edits, so long texts are diffed in pieces of about this many
/// lines, counting both sides.
const PIECE_LINES: usize = 1_000;
/// A longer piece with no unique line to cut at is cut evenly.
/// The edits are then still correct, but may not be minimal.
const MAX_PIECE_LINES: usize = 8_000;

/// Old lines replaced by new ones, as zero-based, half-open ranges. One of the two may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

/// Returns the edits that turn `old` into `new`, in order and without context. A line ends at `\n`.
pub fn diff_lines(old: &str, new: &str) -> Vec<Edit> {
    let whole = InternedInput::new(old, new);
    let mut edits = Vec::new();
    if whole.before.len() + whole.after.len() <= 2 * PIECE_LINES {
        append_edits(&whole, (0, 0), &mut edits);
        return edits;
    }
    let mut start = (0, 0);
    for end in cuts(&whole) {
        let before = &whole.before[start.0..end.0];
        let after = &whole.after[start.1..end.1];
        if before != after {
            let mut piece = InternedInput::default();
            piece.update_before(before.iter().map(|token| whole.interner[*token]));
            piece.update_after(after.iter().map(|token| whole.interner[*token]));
            append_edits(&piece, start, &mut edits);
        }
        start = end;
    }
    edits
}

/// A line index in the old text, and one in the new text.
type Point = (usize, usize);

fn append_edits(piece: &InternedInput<&str>, start: Point, edits: &mut Vec<Edit>) {
    // Myers is git's default, so the changed lines here are the ones that the author and the forge see.
    let mut diff = Diff::compute(Algorithm::Myers, piece);
    diff.postprocess_lines(piece);
    let shift = |range: Range<u32>, by: usize| range.start + by as u32..range.end + by as u32;
    for hunk in diff.hunks() {
        let edit = Edit { old: shift(hunk.before, start.0), new: shift(hunk.after, start.1) };
        match edits.last_mut() {
            Some(last) if last.old.end == edit.old.start => {
                last.old.end = edit.old.end;
                last.new.end = edit.new.end;
            }
            _ => edits.push(edit),
        }
    }
}

/// Returns the point at which each piece ends.
fn cuts(input: &InternedInput<&str>) -> Vec<Point> {
    let last = (input.before.len(), input.after.len());
    let mut cuts = Vec::new();
    let mut start = (0, 0);
    for end in longest_increasing_run(unique_lines(input)).into_iter().chain([last]) {
        if lines_between(start, end) > MAX_PIECE_LINES {
            cut_evenly(input, start, end, &mut cuts);
        }
        if lines_between(start, end) >= PIECE_LINES || end == last {
            cuts.push(end);
            start = end;
        }
    }
    cuts
}

/// Counts the lines between two points, on both sides together.
fn lines_between(from: Point, to: Point) -> usize {
    (to.0 - from.0) + (to.1 - from.1)
}

/// Adds evenly spaced cuts between `start` and `end`. The common prefix and suffix of the two sides need none.
fn cut_evenly(input: &InternedInput<&str>, start: Point, end: Point, cuts: &mut Vec<Point>) {
    let old = &input.before[start.0..end.0];
    let new = &input.after[start.1..end.1];
    let prefix = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let suffix = old[prefix..].iter().rev().zip(new[prefix..].iter().rev()).take_while(|(a, b)| a == b).count();
    let from = (start.0 + prefix, start.1 + prefix);
    let to = (end.0 - suffix, end.1 - suffix);
    let parts = lines_between(from, to) / MAX_PIECE_LINES + 1;
    for part in 0..=parts {
        let old_line = from.0 + (to.0 - from.0) * part / parts;
        let new_line = from.1 + (to.1 - from.1) * part / parts;
        cuts.push((old_line, new_line));
    }
}

/// Returns the lines that occur exactly once on each side, in the order of the old text.
fn unique_lines(input: &InternedInput<&str>) -> impl Iterator<Item = Point> {
    #[derive(Clone, Copy, Default)]
    struct Occurrences {
        in_old: u32,
        in_new: u32,
        new_line: usize,
    }

    let mut by_token = vec![Occurrences::default(); input.interner.num_tokens() as usize];
    for token in &input.before {
        by_token[token.0 as usize].in_old += 1;
    }
    for (line, token) in input.after.iter().enumerate() {
        let occurrences = &mut by_token[token.0 as usize];
        occurrences.in_new += 1;
        occurrences.new_line = line;
    }
    input.before.iter().enumerate().filter_map(move |(old_line, token)| match by_token[token.0 as usize] {
        Occurrences { in_old: 1, in_new: 1, new_line } => Some((old_line, new_line)),
        _ => None,
    })
}

/// Returns the longest subsequence of `points` that is also in the order of the new text, using patience sorting.
fn longest_increasing_run(points: impl Iterator<Item = Point>) -> Vec<Point> {
    struct Link {
        point: Point,
        /// The index of the link before this one in its run.
        previous: Option<usize>,
    }

    let mut links: Vec<Link> = Vec::new();
    // `tips[n]` is the index of the link that ends the best run of n + 1 points.
    let mut tips: Vec<usize> = Vec::new();
    for point in points {
        let length = tips.partition_point(|&tip| links[tip].point.1 < point.1);
        let previous = length.checked_sub(1).map(|shorter| tips[shorter]);
        match tips.get_mut(length) {
            Some(tip) => *tip = links.len(),
            None => tips.push(links.len()),
        }
        links.push(Link { point, previous });
    }
    let backwards = std::iter::successors(tips.last().copied(), |&at| links[at].previous);
    let mut run: Vec<Point> = backwards.map(|at| links[at].point).collect();
    run.reverse();
    run
}
