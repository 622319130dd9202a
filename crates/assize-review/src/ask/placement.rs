//! Turning a model's issue into a finding at a place that exists. The quote decides, not the line number.

use assize_change::quote::{QuoteMatch, interpretations};
use assize_change::{FileChange, Treatment, Version, Workspace, encoded};
use assize_config::Setup;
use assize_conversation::prose;
use assize_core::finding::{Location, Side, Status};
use assize_core::text::Lines;
use assize_core::{Finding, Origin, Redacted};

use super::answer::{Citation, Issue};

/// One of the model's issues, found in the code.
#[derive(Clone)]
pub(crate) struct PlacedIssue {
    /// At the issue's own place.
    pub(crate) finding: Finding,
    /// The same finding at each further place that the issue names.
    pub(crate) others: Vec<Finding>,
    /// The code that the issue cites in support.
    pub(crate) evidence: Vec<Location>,
}

/// A file that a quote may be in.
enum Candidate<'c> {
    Changed(&'c FileChange),
    Unchanged(String, Box<Version>),
}

impl Candidate<'_> {
    fn path(&self) -> &str {
        match self {
            Self::Changed(file) => file.path(),
            Self::Unchanged(path, _) => path,
        }
    }

    fn version(&self, side: Side) -> Option<&Version> {
        match self {
            Self::Changed(file) => Some(file.version(side)),
            Self::Unchanged(_, version) => (side == Side::New).then_some(version),
        }
    }

    /// Whether the change adds, or on the old side removes, any of the spot's lines.
    fn touches(&self, side: Side, spot: &QuoteMatch) -> bool {
        matches!(self, Self::Changed(file) if file.touches(side, spot.line, spot.end_line))
    }

    /// The match that is nearest to `line`, of the most literal reading of `quote` that has any.
    fn nearest(&self, quote: &str, line: Option<u32>) -> Option<(Side, QuoteMatch)> {
        let sides = [Side::New, Side::Old].map(|side| (side, interpretations(quote, side)));
        (0..sides[0].1.len()).find_map(|reading| {
            let found = sides
                .iter()
                .filter_map(|(side, needles)| Some((*side, &needles[reading], self.version(*side)?)))
                .flat_map(|(side, needle, version)| {
                    version.squeezed().find(needle, version.shown()).into_iter().map(move |spot| (side, spot))
                });
            let distance = |spot: &QuoteMatch| line.map_or(0, |line| spot.line.abs_diff(line));
            let found: Vec<(Side, QuoteMatch)> = found.collect();
            // Code that is added again, moved or indented, was not removed.
            let is_added = found.iter().any(|(side, spot)| *side == Side::New && self.touches(*side, spot));
            let counting =
                found.into_iter().filter(|(side, spot)| *side == Side::New || (!is_added && self.touches(*side, spot)));
            counting.min_by_key(|(side, spot)| (distance(spot), *side, !self.touches(*side, spot), spot.line))
        })
    }
}

/// The file that a model means by `name`.
fn named<'c>(name: &str, workspace: &'c Workspace) -> Option<Candidate<'c>> {
    let name = name.trim().trim_start_matches("./");
    if let Some(file) = workspace.find(name).filter(|file| file.treatment == Treatment::Review) {
        return Some(Candidate::Changed(file));
    } else if let Ok(lines) = workspace.snapshot.read(name) {
        return Some(Candidate::Unchanged(name.to_owned(), Box::new(Version::of_redacted(lines))));
    }
    let is_tail = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|start| start.ends_with('/'));
    let mut alike = workspace.files_to_review().filter(|file| {
        file.git.renamed_from.as_deref() == Some(name) || is_tail(name, file.path()) || is_tail(file.path(), name)
    });
    alike.next().filter(|_| alike.next().is_none()).map(Candidate::Changed)
}

fn locate<'c>(issue: &Issue, quote: &str, workspace: &'c Workspace) -> Option<(Candidate<'c>, Side, QuoteMatch)> {
    let search = |candidate: Candidate<'c>| {
        // A quote with a gap in it starts at its first piece, if all the pieces are there.
        let by_pieces = || {
            let pieces = quote
                .split("...")
                .flat_map(|piece| piece.split('…'))
                .filter(|piece| piece.contains(char::is_alphanumeric));
            let found = pieces.map(|piece| candidate.nearest(piece, issue.line)).collect::<Option<Vec<_>>>()?;
            let (side, mut spot) = found.first()?.clone();
            // The later pieces are accused too.
            spot.end_line = found.iter().filter(|(other, _)| *other == side).map(|(_, piece)| piece.end_line).max()?;
            Some((side, spot))
        };
        let (side, spot) = candidate.nearest(quote, issue.line).or_else(by_pieces)?;
        Some((candidate, side, spot))
    };
    issue.file.as_deref().and_then(|name| named(name, workspace)).and_then(search).or_else(|| {
        let mut holding = workspace.files_to_review().map(Candidate::Changed).filter_map(search);
        holding.next().filter(|_| holding.next().is_none())
    })
}

/// Everywhere that `issue` points to.
pub(super) fn place(issue: &Issue, workspace: &Workspace, setup: &Setup) -> PlacedIssue {
    let cited = |Citation { file, line, quote }: &Citation| {
        let (file, quote) = (file.clone().or_else(|| issue.file.clone()), quote.clone());
        let (message, rule, places, evidence) = (issue.message.clone(), issue.rule.clone(), Vec::new(), Vec::new());
        let severity = issue.severity;
        place_once(
            &Issue { file, line: *line, end_line: None, severity, message, quote, rule, fix: None, places, evidence },
            workspace,
            setup,
        )
    };
    let evidence = issue.evidence.iter().map(cited).filter(|cited| cited.status == Status::Standing);
    PlacedIssue {
        finding: place_once(issue, workspace, setup),
        others: issue.places.iter().map(cited).collect(),
        evidence: evidence.map(|cited| Location::of(&cited)).collect(),
    }
}

/// The finding for the issue's own place; unverified if that cannot be found.
fn place_once(issue: &Issue, workspace: &Workspace, setup: &Setup) -> Finding {
    let file = prose(issue.file.as_deref().unwrap_or_default());
    let line = issue.line.unwrap_or(1);
    let mut finding = Finding::new(Origin::Model, "model", issue.severity, &file, (line, line), &prose(&issue.message));
    finding.status = Status::Unverified;
    let quote = issue.quote.as_deref().map(encoded::with_gaps);
    let is_empty = |quote: &str| quote.trim().is_empty() || quote.contains('…') && !quote.contains(char::is_alphabetic);
    match quote.as_deref().filter(|quote| !is_empty(quote)) {
        Some(quote) => {
            if let Some((candidate, side, spot)) = locate(issue, &Redacted::new(quote), workspace) {
                let lines = candidate
                    .version(side)
                    .filter(|_| side == Side::New && !quote.contains("...") && !quote.contains('…'))
                    .map(Version::shown);
                finding = Finding {
                    file: candidate.path().to_owned(),
                    line: spot.line,
                    end_line: spot.end_line,
                    side,
                    status: Status::Standing,
                    ..finding
                };
                if let Some((lines, fix)) = lines.zip(issue.fix.as_deref())
                    && let Some(fix) = whole_lines(fix, &spot, lines)
                {
                    finding.set_fix(fix, lines);
                }
            }
        }
        // With no quote, only a line that a changed file really has is a place.
        None => {
            if let Some(Candidate::Changed(changed)) = named(&file, workspace)
                && issue.line.is_some_and(|line| line <= changed.new.raw.count())
            {
                let end_line = issue.end_line.unwrap_or(line).clamp(line, changed.new.raw.count());
                finding = Finding { file: changed.path().to_owned(), end_line, status: Status::Standing, ..finding };
            }
        }
    }
    let text = workspace.find(&finding.file).map_or("", FileChange::latest_text);
    if let Some(section) = issue.rule.as_ref().and_then(|rule| setup.guidance.cited(rule, &finding.file, text)) {
        finding.origin = Origin::Skills;
        finding.rule = section.id.clone();
        finding.severity = finding.severity.max(section.floor.unwrap_or(finding.severity));
    }
    finding
}

/// The lines of `spot` with `fix` in the place of the quote. None if that would change nothing or write the mark of a secret.
fn whole_lines(fix: &str, spot: &QuoteMatch, lines: &Lines) -> Option<Redacted> {
    const MAX_FIX_BYTES: usize = 8000;
    let (before, after) = spot.surroundings(lines)?;
    let fix = fix.replace("\r\n", "\n");
    let fix = fix.trim_start_matches('\n').trim_end();
    let indent = &before[..before.len() - before.trim_start().len()];
    // A fix written from the left margin has lines that are less indented than the code that it goes into.
    let is_flush = !fix.starts_with(char::is_whitespace)
        && fix.lines().skip(1).any(|line| !line.trim().is_empty() && !line.starts_with(indent));
    let body = if is_flush { fix.replace('\n', &format!("\n{indent}")) } else { fix.to_owned() };
    let replaced = Redacted::new(&format!("{before}{}{after}", body.trim_start()));
    let is_new = !replaced.lines().eq(lines.span(spot.line, spot.end_line).lines());
    (is_new && !fix.is_empty() && fix.len() <= MAX_FIX_BYTES && !assize_secrets::has_mark(&replaced))
        .then_some(replaced)
}
