//! Tests of the line diff.

use assize_git::{Edit, diff_lines};

/// Checks that the edits rebuild `new`, and counts them.
fn replay(old: &str, new: &str) -> usize {
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let edits = diff_lines(old, new);
    let (mut rebuilt, mut kept) = (Vec::<&str>::new(), 0);
    for edit in &edits {
        rebuilt.extend(&old_lines[kept..edit.old.start as usize]);
        assert_eq!(rebuilt.len(), edit.new.start as usize);
        rebuilt.extend(&new_lines[edit.new.start as usize..edit.new.end as usize]);
        kept = edit.old.end as usize;
    }
    rebuilt.extend(&old_lines[kept..]);
    assert!(rebuilt == new_lines);
    edits.len()
}

fn text(lines: u64, line: impl Fn(u64) -> u64) -> String {
    (0..lines).map(|number| format!("{}\n", line(number))).collect()
}

#[test]
fn edits_have_no_context() {
    assert_eq!(diff_lines("a\nb\n", "a\nx\ry\nb\n"), [Edit { old: 1..1, new: 1..2 }]);
    assert_eq!(diff_lines("a", "a\n"), [Edit { old: 0..1, new: 0..1 }]);
    assert_eq!(diff_lines("", ""), []);
}

#[test]
fn long_texts_are_cut_without_loss() {
    assert_eq!(replay(&text(6000, |n| n), &text(6000, |n| if n % 2 == 0 { n } else { n + 9000 })), 3000);
    assert_eq!(replay("", &text(50_000, |n| n)), 1);
    assert_eq!(replay(&text(50_000, |n| n % 7), &text(50_000, |n| if n == 30_000 { 1 } else { n % 7 })), 1);
    assert_eq!(replay(&text(30_000, |n| n % 7), &text(30_000, |n| if n % 5000 == 9 { 8 } else { n % 7 })), 6);
    assert!(replay(&text(5000, |n| n * n % 4001), &text(4000, |n| n * 31 % 5003)) > 0);
}
