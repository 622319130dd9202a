//! Finds the changed files that Semgrep's rules apply to, but that Semgrep did not fully check.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::{Locale, Problem, Reason, say};

use super::packs::CoveredExtensions;
use super::report::{Fault, MISSING_PLUGIN, Report};
use super::workspace::repository_path;
use crate::Target;
use crate::external::{TargetsByPath, UncheckedFiles, safe_summary};

/// The reasons for skipping a file that mean only that no rule applies to it.
const NO_RULE_APPLIES: [&str; 3] = ["wrong_language", "excluded_by_config", "irrelevant_rule"];
/// The reason that Semgrep gives for any file with an entry in `errors`, even if it scanned most of the file.
const SEE_ERRORS: &str = "analysis_failed_parser_or_internal_error";
/// The extensions of Apex and Elixir. Without Semgrep Pro their rules do not run, but the files are listed as scanned.
const PRO_EXTENSIONS: [&str; 4] = [".cls", ".trigger", ".ex", ".exs"];

/// Why Semgrep did not fully check a file.
pub(super) enum SemgrepGap<'a> {
    Unparsed {
        line: u32,
    },
    TimedOut,
    Failed(&'a str),
    Skipped(&'a str),
    /// A rule applies to the file, but the report does not mention the file.
    Unlisted,
}

/// Names each file that was not checked, with the `exclude` entry that would accept it.
pub(super) fn problem(gaps: &BTreeMap<&str, SemgrepGap<'_>>, locale: Locale) -> Option<Problem> {
    if gaps.is_empty() {
        return None;
    }
    let UncheckedFiles { causes, exclude_entry } = UncheckedFiles::new(gaps, |gap| gap.describe(locale), locale);
    let only_timeouts = gaps.values().all(|gap| matches!(gap, SemgrepGap::TimedOut));
    let reason = if only_timeouts { Reason::SastTimeout } else { Reason::SastInvalidOutput };
    Some(Problem::new(reason, say!(locale, "semgrep-gaps", causes = causes, entry = exclude_entry)))
}

/// Returns the first gap of each file that has one.
pub(super) fn find<'a>(
    report: &'a Report,
    files: &TargetsByPath<'a>,
    covered: &CoveredExtensions,
) -> BTreeMap<&'a str, SemgrepGap<'a>> {
    let mut gaps = BTreeMap::new();
    let mut with_errors = BTreeSet::new();
    for fault in &report.errors {
        let Some(target) = fault.target(files) else { continue };
        with_errors.insert(target.path);
        if let Some(gap) = SemgrepGap::caused_by(fault, target) {
            gaps.entry(target.path).or_insert(gap);
        }
    }
    let skips = report.paths.skipped.iter().filter(|skip| !NO_RULE_APPLIES.contains(&skip.reason.as_str()));
    let skips: BTreeMap<_, _> = skips.map(|skip| (repository_path(&skip.path), skip.reason.as_str())).collect();
    let scanned: BTreeSet<_> = report.scanned().collect();
    let lacks_pro = report.errors.iter().any(|fault| fault.kind() == MISSING_PLUGIN);
    let needs_pro = |path: &str| lacks_pro && PRO_EXTENSIONS.iter().any(|extension| path.ends_with(extension));
    for &path in files.keys() {
        let mut itself_and_folders = std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| &path[..at]));
        let gap = match itself_and_folders.find_map(|skipped| skips.get(skipped)) {
            Some(&SEE_ERRORS) if with_errors.contains(path) => continue,
            Some(reason) => SemgrepGap::Skipped(reason),
            None if !scanned.contains(path) && covered.covers(path) => SemgrepGap::Unlisted,
            None if scanned.contains(path) && needs_pro(path) => SemgrepGap::Skipped("it needs Semgrep Pro"),
            None => continue,
        };
        gaps.entry(path).or_insert(gap);
    }
    gaps
}

impl<'a> SemgrepGap<'a> {
    /// After a partial parse Semgrep scans the rest of the file, so that is a gap only if it affects an added line.
    /// After any other error, the whole file may be unchecked.
    fn caused_by(fault: &'a Fault, target: Target<'_>) -> Option<Self> {
        let spans: Option<Vec<_>> = fault.spans.iter().flatten().map(|span| span.lines()).collect();
        match (fault.kind(), spans) {
            ("PartialParsing", Some(spans)) if !spans.is_empty() => {
                let changed = spans.into_iter().find(|(first, last)| target.adds_any(*first, *last));
                changed.map(|(line, _)| Self::Unparsed { line })
            }
            (kind, _) if kind.to_lowercase().contains("timeout") => Some(Self::TimedOut),
            (kind, _) => Some(Self::Failed(kind)),
        }
    }

    /// Describes the gap without Semgrep's own message, which quotes the code.
    fn describe(&self, locale: Locale) -> String {
        match self {
            Self::Unparsed { line } => say!(locale, "gap-unparsed", line = *line),
            Self::TimedOut => say!(locale, "gap-timeout"),
            Self::Failed(kind) => say!(locale, "gap-failed", cause = safe_summary(kind)),
            Self::Skipped(reason) => say!(locale, "gap-skipped", cause = safe_summary(reason)),
            Self::Unlisted => say!(locale, "gap-unlisted"),
        }
    }
}
