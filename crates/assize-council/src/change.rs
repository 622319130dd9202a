//! A change as evidence for a board.

use assize_change::{FileChange, Treatment, Workspace};
use assize_core::text::{clip, one_line};
use assize_core::{Finding, say};
use assize_syntax::{Language, is_test_path, outline};

use crate::evidence::{Evidence, Fact};

const MAX_NAMED: usize = 10;
/// Each diff is a signal of its own only up to this many, so that the numbers stay easy to cite.
const MAX_DIFFS: usize = 60;

/// Adds what was measured of a change, then as many of its diffs as fit in `room` bytes. `blocking` are its findings.
pub fn describe_change(evidence: &mut Evidence, workspace: &Workspace, blocking: &[&Finding], mut room: usize) {
    let (locale, files) = (evidence.locale, &workspace.files);
    let some = |names: Vec<String>| (!names.is_empty()).then(|| names[..names.len().min(MAX_NAMED)].join(", "));
    let paths = |wanted: &dyn Fn(&FileChange) -> bool| {
        some(files.iter().filter(|f| wanted(f)).map(|f| f.path().to_owned()).collect())
    };
    let (added, removed) = workspace.size();
    evidence.signal(&say!(locale, "signal-change", files = workspace.count(), added = added, removed = removed));

    let untested = paths(&adds_logic).filter(|_| !files.iter().any(adds_tests));
    evidence.fact(Fact::ChangeHasTests, untested);
    let finding = |f: &&Finding| format!("{}:{} ({})", f.file, f.line, clip(&one_line(&f.message), 160));
    evidence.fact(Fact::NothingBlocks, some(blocking.iter().map(finding).collect()));
    evidence.fact(Fact::AllIsReadable, paths(&|file| matches!(file.treatment, Treatment::Impossible(_))));

    let (mut shown, mut unshown) = (0, Vec::new());
    for file in workspace.files_to_review() {
        // A diff is written out only if it could fit: each of its lines takes at least a byte.
        let could_fit = shown < MAX_DIFFS && file.size().0 + file.size().1 < room;
        let diff = could_fit.then(|| format!("{} ({})\n{}", file.path(), file.status(), file.diff()));
        // Each line is quoted in the prompt, which adds two bytes.
        match diff.and_then(|diff| Some((room.checked_sub(diff.len() + 2 * diff.lines().count())?, diff))) {
            Some((left, diff)) => {
                room = left;
                shown += 1;
                evidence.signal(&diff);
            }
            None => unshown.push(file.path().to_owned()),
        }
    }
    let count = unshown.len();
    if let Some(paths) = some(unshown) {
        evidence.signal(&say!(locale, "signal-unshown", count = count, paths = paths));
    }
}

/// Whether the change adds lines, other than comments, inside a function of a file that is not a test.
fn adds_logic(file: &FileChange) -> bool {
    if file.treatment != Treatment::Review || Language::of_path(file.path()).is_none() || is_test_path(file.path()) {
        return false;
    }
    let functions = outline(file.path(), file.new.raw.text());
    let is_code =
        |line: &str| !line.is_empty() && !["//", "#", "/*", "*"].iter().any(|comment| line.starts_with(comment));
    file.added
        .iter()
        .cloned()
        .flatten()
        .any(|line| is_code(file.new.raw.line(line).trim()) && functions.enclosing(line).is_some())
}

fn adds_tests(file: &FileChange) -> bool {
    let is_inline_test =
        |line| ["#[test]", "::test]", "assert_eq!(", ">>> "].iter().any(|mark| file.new.raw.line(line).contains(mark));
    !file.added.is_empty() && (is_test_path(file.path()) || file.added.iter().cloned().flatten().any(is_inline_test))
}
