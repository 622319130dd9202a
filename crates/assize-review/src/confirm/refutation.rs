//! What a verifier has to quote for its refutation to count.

use std::collections::BTreeSet;

use assize_change::quote::{interpretations, squeeze};
use assize_change::{Version, Workspace};
use assize_core::Finding;
use assize_core::finding::{Detail, Location, Side};
use assize_core::text::spell_out;
use assize_syntax::{FileType, code_lines};

/// Where `quote` is, if it holds a whole line of code that is there now, is not accused, and `may_refute`.
///
/// It is looked for in the finding's files, the changed files and those that the verifier was `shown`.
pub(super) fn proof(
    quote: &str,
    (finding, detail): (&Finding, &Detail),
    shown: &[String],
    workspace: &Workspace,
    may_refute: &dyn Fn(&str) -> bool,
) -> Option<Location> {
    let needles: BTreeSet<String> = interpretations(quote, Side::New).into_iter().collect();
    let own = Location::of(finding);
    let places = || [&own].into_iter().chain(&detail.places);
    let accused: BTreeSet<String> = places().flat_map(|place| accused_lines(place, workspace)).collect();
    let proof_in = |path: &str, version: &Version| {
        let is_accused =
            |line: u32| places().any(|place| place.file == path && place.side == Side::New && holds(place, line));
        // In a file of unknown type nothing tells code from prose.
        let could_be_code = path == finding.file || !FileType::of_file(path, version.shown().text()).is_empty();
        needles.iter().filter(|_| could_be_code).find_map(|needle| {
            let spots = version.squeezed().find(needle, version.shown());
            let quoted: BTreeSet<u32> = spots.iter().flat_map(|spot| spot.line..=spot.end_line).collect();
            if quoted.is_empty() {
                return None;
            }
            let proves = |(_, code): &(u32, String)| {
                needle.contains(&squeezed(code)) && !accused.contains(&squeezed(code)) && may_refute(code)
            };
            let code = code_lines(path, version.shown().text(), |line| quoted.contains(&line) && !is_accused(line));
            let (line, _) = code.into_iter().find(proves)?;
            let spot = spots.iter().find(|spot| (spot.line..=spot.end_line).contains(&line))?;
            Some(Location::new(path, Side::New, (spot.line, spot.end_line)))
        })
    };
    let seen: BTreeSet<&String> = shown.iter().chain(places().map(|place| &place.file)).collect();
    let mut unchanged = seen.into_iter().filter_map(|path| {
        let is_read = workspace.files_to_review().any(|file| file.path() == path);
        Some((path, Version::of_redacted(workspace.snapshot.read(path).ok().filter(|_| !is_read)?)))
    });
    // Removed code is not among these: what is gone guards nothing.
    let changed = workspace.files_to_review().find_map(|file| proof_in(file.path(), &file.new));
    changed.or_else(|| unchanged.find_map(|(path, version)| proof_in(path, &version)))
}

fn holds(place: &Location, line: u32) -> bool {
    (place.line..=place.end_line).contains(&line)
}

fn squeezed(code: &str) -> String {
    squeeze(&spell_out(code)).collect()
}

/// The accused code itself. A copy of it elsewhere proves no more than it does.
fn accused_lines(place: &Location, workspace: &Workspace) -> BTreeSet<String> {
    let lines = match workspace.find(&place.file).filter(|file| !file.treatment.is_unchanged()) {
        Some(file) => file.version(place.side).shown().clone(),
        None => workspace.snapshot.read(&place.file).unwrap_or_default(),
    };
    let code = code_lines(&place.file, lines.text(), |line| holds(place, line));
    code.iter().map(|(_, code)| squeezed(code)).collect()
}
