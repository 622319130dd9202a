//! The lines at which two texts differ.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// A diff costs more than linear time in the number of edits, so it is given pieces of about this many lines, both sides counted.
const PIECE_LINES: usize = 1_000;
/// A longer stretch with no unique line to cut at is cut evenly. The edits stay correct but may not be the fewest.
const UNCUT_LINES: usize = 8_000;

/// Old lines replaced by new ones, as zero-based, half-open ranges. One of the two may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

/// The edits that turn `old` into `new`, in order and without context. A line ends at `\n`.
pub fn diff_lines(old: &str, new: &str) -> Vec<Edit> {
    let whole = InternedInput::new(old, new);
    let (old_len, new_len) = (whole.before.len(), whole.after.len());
    let mut edits = Vec::new();
    if old_len + new_len <= 2 * PIECE_LINES {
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

/// A position in the old and in the new text.
type Point = (usize, usize);

fn append_edits(piece: &InternedInput<&str>, start: Point, edits: &mut Vec<Edit>) {
    // Git's default, so that the lines called changed here are those that the author and the forge see as changed.
    let mut diff = Diff::compute(Algorithm::Myers, piece);
    diff.postprocess_lines(piece);
    let shift = |range: Range<u32>, by: usize| range.start + by as u32..range.end + by as u32;
    for hunk in diff.hunks() {
        let edit = Edit { old: shift(hunk.before, start.0), new: shift(hunk.after, start.1) };
        match edits.last_mut() {
            Some(last) if last.old.end == edit.old.start => (last.old.end, last.new.end) = (edit.old.end, edit.new.end),
            _ => edits.push(edit),
        }
    }
}

/// Where each piece ends.
fn cuts(input: &InternedInput<&str>) -> Vec<Point> {
    let last = (input.before.len(), input.after.len());
    let (mut cuts, mut start) = (Vec::new(), (0, 0));
    for end in anchors(input).into_iter().chain([last]) {
        let span = |from: Point, to: Point| to.0 - from.0 + to.1 - from.1;
        if span(start, end) > UNCUT_LINES {
            // Only what lies between the shared start and the shared end needs cutting blindly.
            let old = &input.before[start.0..end.0];
            let new = &input.after[start.1..end.1];
            let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
            let from = (start.0 + head, start.1 + head);
            let to = (end.0 - tail, end.1 - tail);
            let parts = span(from, to) / UNCUT_LINES + 1;
            let between = |from: usize, to: usize, part: usize| from + (to - from) * part / parts;
            cuts.extend((0..=parts).map(|part| (between(from.0, to.0, part), between(from.1, to.1, part))));
        }
        if span(start, end) >= PIECE_LINES || end == last {
            cuts.push(end);
            start = end;
        }
    }
    cuts
}

/// The longest run, in order, of the lines that occur exactly once on each side.
fn anchors(input: &InternedInput<&str>) -> Vec<Point> {
    let mut seen = vec![(0_u32, 0_u32, 0); input.interner.num_tokens() as usize];
    for token in &input.before {
        seen[token.0 as usize].0 += 1;
    }
    for (line, token) in input.after.iter().enumerate() {
        let (_, count, at) = &mut seen[token.0 as usize];
        *count += 1;
        *at = line;
    }
    let unique = input.before.iter().enumerate().filter_map(|(line, token)| match seen[token.0 as usize] {
        (1, 1, at) => Some((line, at)),
        _ => None,
    });
    // Patience sorting: `tips[n]` ends the best run of n + 1 points, and each point links to the one before it.
    let mut points = Vec::<(Point, Option<usize>)>::new();
    let mut tips = Vec::<usize>::new();
    for point in unique {
        let length = tips.partition_point(|&tip| points[tip].0.1 < point.1);
        let previous = length.checked_sub(1).map(|shorter| tips[shorter]);
        match tips.get_mut(length) {
            Some(tip) => *tip = points.len(),
            None => tips.push(points.len()),
        }
        points.push((point, previous));
    }
    let mut run: Vec<_> =
        std::iter::successors(tips.last().copied(), |&at| points[at].1).map(|at| points[at].0).collect();
    run.reverse();
    run
}
