//! Finds merge conflicts that were committed unresolved.

use assize_core::{Finding, Locale, Redacted, Severity, say};

use crate::Target;
use crate::catalog::CodeRule;

const RULE: &str = "code/conflict-marker";
const OPENING: &str = "<<<<<<<";
const DIVIDER: &str = "=======";
const CLOSING: &str = ">>>>>>>";
const MARKERS_PER_CONFLICT: usize = 3;

/// The extensions of prose, patches and recorded output, which may show a conflict on purpose.
const QUOTING_EXTENSIONS: [&str; 16] = [
    "md", "mdx", "markdown", "rst", "txt", "adoc", "asciidoc", "org", "tex", "patch", "diff", "rej", "snap", "golden",
    "stderr", "stdout",
];
/// A `.txt` file whose name starts with one of these is a build input, not prose.
const BUILD_FILES: [&str; 3] = ["cmakelists", "requirements", "constraints"];
const FIXTURE_WORDS: [&str; 5] = ["fixture", "fixtures", "testdata", "snapshots", "baselines"];
const TEST_WORDS: [&str; 5] = ["t", "test", "tests", "spec", "specs"];
const MERGE_WORDS: [&str; 6] = ["merg", "conflict", "rebase", "diff3", "rerere", "marker"];

pub(super) fn check(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    let text = target.text.text();
    if !text.contains(OPENING) && !text.contains(CLOSING) {
        return Vec::new();
    }
    let may_be_quoted = may_quote_conflicts(target.path);
    let mut findings = Vec::new();
    for markers in marker_groups(text) {
        // An edit between the markers of an existing example adds no conflict, so one of the markers has to be new.
        if !markers.iter().any(|line| target.adds_any(*line, *line)) {
            continue;
        }
        let is_complete = markers.len() == MARKERS_PER_CONFLICT;
        let mut finding = CodeRule::named(RULE).finding(target.path, (markers[0], markers[markers.len() - 1]), locale);
        finding.severity = if is_complete && !may_be_quoted { Severity::Error } else { Severity::Warning };
        if !is_complete {
            finding.message = Redacted::new(&say!(locale, "conflict-leftover"));
        }
        findings.push(finding);
    }
    findings
}

/// Returns the line numbers of the markers, grouped by conflict. A partly resolved conflict has fewer than three.
fn marker_groups(text: &str) -> Vec<Vec<u32>> {
    let mut groups = Vec::new();
    let mut current = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if is_labelled_marker(line, OPENING) {
            groups.push(std::mem::replace(&mut current, vec![number]));
        } else if current.len() == 1 && line.trim_end() == DIVIDER {
            current.push(number);
        } else if is_labelled_marker(line, CLOSING) {
            current.push(number);
            groups.push(std::mem::take(&mut current));
        }
    }
    groups.push(current);
    groups.retain(|group| !group.is_empty());
    groups
}

/// Whether `line` is `marker` followed by a label, as git writes it. A banner such as `<<<<<<< x >>>>>>>` is not.
fn is_labelled_marker(line: &str, marker: &str) -> bool {
    let label = line.strip_prefix(marker).and_then(|rest| rest.strip_prefix(' ')).map_or("", str::trim);
    !label.is_empty() && !label.ends_with("<<<") && !label.ends_with(">>>")
}

/// Whether the file may show a conflict on purpose: it is prose, a fixture, or a test about merging.
pub(super) fn may_quote_conflicts(path: &str) -> bool {
    let lower = path.to_ascii_lowercase();
    let name = lower.rsplit('/').next().unwrap_or_default();
    let is_build_file = name.ends_with(".txt") && BUILD_FILES.iter().any(|start| name.starts_with(start));
    let is_prose = name.rsplit_once('.').is_some_and(|(_, extension)| QUOTING_EXTENSIONS.contains(&extension));
    if is_prose && !is_build_file {
        return true;
    }
    let has_word = |words: &[&str]| lower.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| words.contains(&word));
    if has_word(&FIXTURE_WORDS) {
        return true;
    }
    let is_test = has_word(&TEST_WORDS) || path.contains("Test");
    is_test && MERGE_WORDS.iter().any(|word| lower.contains(word))
}
