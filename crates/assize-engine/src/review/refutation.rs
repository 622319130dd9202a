//! What a verifier has to quote for its refutation to count.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use assize_core::Finding;
use assize_core::finding::Side;
use assize_core::text::spell_out;
use assize_syntax::{FileType, code_lines};

use crate::workspace::quote::{readings, squeeze};
use crate::workspace::{Version, Workspace};

/// Whether `quote` holds a whole line of code that is there now and is not among the lines that `finding` accuses.
///
/// It is looked for in the finding's file, the changed files and those that the verifier was `shown`.
pub(super) fn is_founded(quote: &str, finding: &Finding, shown: &[&str], workspace: &Workspace) -> bool {
    let needles: BTreeSet<String> = readings(quote, Side::New).into_iter().collect();
    let accused = accused_lines(finding, workspace);
    let holds_proof = |path: &str, version: &Version| {
        let is_own = path == finding.file;
        let is_accused = |line: u32| is_own && finding.side == Side::New && lines_of(finding).contains(&line);
        // In a file of unknown type nothing tells code from prose.
        let could_be_code = is_own || !FileType::of_file(path, version.shown().text()).is_empty();
        could_be_code
            && needles.iter().any(|needle| {
                let spots = version.squeezed().find(needle, version.shown());
                let quoted: BTreeSet<u32> = spots.iter().flat_map(|spot| spot.line..=spot.end_line).collect();
                let proves =
                    |(_, code): &(u32, String)| needle.contains(&squeezed(code)) && !accused.contains(&squeezed(code));
                !quoted.is_empty()
                    && code_lines(path, version.shown().text(), |line| quoted.contains(&line) && !is_accused(line))
                        .iter()
                        .any(proves)
            })
    };
    let unchanged =
        shown.iter().copied().chain([finding.file.as_str()]).collect::<BTreeSet<_>>().into_iter().filter_map(|path| {
            let is_read = workspace.readable().any(|file| file.path() == path);
            Some((path, Version::of_redacted(workspace.snapshot.read(path).ok().filter(|_| !is_read)?)))
        });
    // Removed code is not among these: what is gone guards nothing.
    workspace.readable().any(|file| holds_proof(file.path(), &file.new)) || { unchanged }
        .any(|(path, version)| holds_proof(path, &version))
}

fn lines_of(finding: &Finding) -> RangeInclusive<u32> {
    finding.line..=finding.end_line
}

fn squeezed(code: &str) -> String {
    squeeze(&spell_out(code)).collect()
}

/// The accused code itself. A copy of it elsewhere proves no more than it does.
fn accused_lines(finding: &Finding, workspace: &Workspace) -> BTreeSet<String> {
    let lines = match workspace.find(&finding.file).filter(|file| !file.treatment.is_unchanged()) {
        Some(file) => file.version(finding.side).shown().clone(),
        None => workspace.snapshot.read(&finding.file).unwrap_or_default(),
    };
    let code = code_lines(&finding.file, lines.text(), |line| lines_of(finding).contains(&line));
    code.iter().map(|(_, code)| squeezed(code)).collect()
}
