//! Writes the question for a verifier, and parses its answer.

use std::str::FromStr;

use assize_change::context::Claim;
use assize_change::{FileChange, Workspace};
use assize_config::Setup;
use assize_conversation::{DroppedObjection, ParsedReply, Task, extract, wording};
use assize_core::Redacted;
use assize_core::finding::{Judgement, Location, Side};
use assize_core::harm::{self, Harm, Reach};
use assize_core::memory::Reply;
use assize_core::pack::FileText;
use assize_core::text::{clip, printable_line};
use assize_syntax::is_test_path;

use crate::ask::fields::{self, Object, lines_field};
use crate::load::LoadedChange;
use crate::memory::Carryover;
use crate::prompt::{self, Part, listing};
use crate::reconcile::{Position, TrackedFinding};

/// The most places whose code the question shows. The verifier can read the others with its tools.
const MAX_SHOWN_PLACES: usize = 10;
/// The most hunks that are shown besides those of the finding's places.
const MAX_OTHER_HUNKS: usize = 4;
/// New lines are sorted by their distance from the finding in steps of this many lines, so that neighbours
/// stay in order.
const NEAR_LINES: u32 = 60;

const EDITED: &str = "\n# Its code has been edited since\n\
    The finding is about the code as it was, and the places above are a guess at where that is now. Does today's code \
    still have the defect, here or wherever it has moved? If so, confirm it. If not, refute it, and quote the lines \
    that have taken the place of the faulty ones.\n";
const UNPLACED: &str = "\n# It names no code that could be found\n\
    The places above are the edits that it may be about. If they have this defect, confirm it. If they do not, or if \
    the words name no defect, refute it, and quote the edited lines that you checked.\n";

pub(super) struct Answer {
    pub(super) verdict: Judgement,
    pub(super) reason: String,
    pub(super) quote: String,
    /// None if it is left out, or is no known word.
    pub(super) reach: Option<Reach>,
    pub(super) harm: Option<Harm>,
}

pub(super) struct VerifyTask;

impl Task for VerifyTask {
    type Answer = Answer;
    /// No repair is needed, because an unusable answer leaves the finding standing, which is safe.
    const GETS_A_REPAIR: bool = false;

    fn read(&self, text: &str) -> Result<Answer, String> {
        let object: Object = extract(text, "verdict")?;
        let verdict = lines_field(&object, &["verdict"]).trim().parse();
        Ok(Answer {
            verdict: verdict.map_err(|_| "`verdict` must be confirmed, refuted or uncertain")?,
            reason: lines_field(&object, fields::REASON),
            quote: lines_field(&object, fields::QUOTE),
            reach: lines_field(&object, &["reach"]).parse().ok(),
            harm: lines_field(&object, &["harm"]).parse().ok(),
        })
    }

    /// An answer that would let the change pass drops an objection if `reply` was stricter.
    fn dropped_objection(&self, reply: &ParsedReply, answer: Option<&Answer>) -> Option<DroppedObjection> {
        let answer = answer?;
        let was_stricter = match (answer.verdict, answer.reach, answer.harm) {
            (Judgement::Refuted, ..) => has_other_verdict(reply, Judgement::Refuted) || wording::upholds(&reply.prose),
            (Judgement::Confirmed, Some(reach), Some(harm)) if harm::is_minor(reach, harm) => {
                let reach = known_values(reply, "reach").fold(reach, Reach::max);
                let harm = known_values(reply, "harm").fold(harm, Harm::max);
                let had_doubt = known_values(reply, "verdict").any(|word: Judgement| word == Judgement::Uncertain);
                had_doubt || !harm::is_minor(reach, harm)
            }
            _ => false,
        };
        if was_stricter { Some(DroppedObjection::Objection) } else { None }
    }
}

/// All that `reply` gives for `key`, in JSON or in prose, in lower case.
fn values(reply: &ParsedReply, key: &str) -> Vec<String> {
    let in_json = reply.values(key).into_iter().map(|value| value.as_str().unwrap_or_default().to_lowercase());
    in_json.chain(reply.loose_values(key)).collect()
}

fn has_other_verdict(reply: &ParsedReply, verdict: Judgement) -> bool {
    values(reply, "verdict").iter().any(|word| !word.trim().starts_with(verdict.as_str()))
}

/// The known words that `reply` gives for `key`: anywhere in a JSON value of any shape, or first in a value in prose.
fn known_values<T: FromStr>(reply: &ParsedReply, key: &str) -> impl Iterator<Item = T> {
    let in_json = reply.values(key).into_iter().flat_map(|value| words(&value.to_string()));
    let in_prose = reply.loose_values(key).into_iter().filter_map(|value| words(&value).into_iter().next());
    in_json.chain(in_prose).filter_map(|word| word.parse().ok())
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Describes a finding with its rule, its diff and the related code, in about `max_bytes`.
///
/// Also returns the paths of the related code that is shown.
pub(super) fn about_finding(
    found: &TrackedFinding<'_>,
    change: &LoadedChange,
    setup: &Setup,
    max_bytes: usize,
) -> (Redacted, Vec<String>) {
    let TrackedFinding { finding, detail, .. } = found;
    let mut places = found.places_to_check();
    if found.position == Position::Unplaced {
        places.truncate(MAX_SHOWN_PLACES);
    }
    let mut text = "# The finding\n".to_owned();
    for Location { file, line, side, .. } in &places {
        let removed = if *side == Side::Old { " (a removed line)" } else { "" };
        text.push_str(&format!("{}:{line}{removed}\n", printable_line(file)));
    }
    let accused = match found.earlier {
        Some(earlier) if found.position == Position::Edited => &earlier.finding,
        _ => finding,
    };
    let claim = format!("{}\n{}", finding.message, accused.excerpt.as_ref().map_or("", |excerpt| &excerpt.text));
    text.push_str(&prompt::quoted(&claim));
    for wording in &found.other_wordings {
        text.push_str("Also reported as:\n");
        text.push_str(&prompt::quoted(wording));
    }
    text.push_str(match found.position {
        Position::Placed => "",
        Position::Edited => EDITED,
        Position::Unplaced => UNPLACED,
    });
    if let Some((_, section)) = setup.guidance.section(&finding.rule) {
        text.push_str(&format!("\n# The team's rule that it cites\n{}\n", clip(&section.text, max_bytes / 3)));
    }

    let places = &places[..places.len().min(MAX_SHOWN_PLACES)];
    let evidence = &detail.evidence[..detail.evidence.len().min(MAX_SHOWN_PLACES)];
    let removals = places.iter().flat_map(|place| change.context.removals_near(place));
    let others: Vec<Location> = evidence.iter().cloned().chain(removals).collect();
    let hunks = hunks_at(&change.workspace, places, &others, max_bytes / 3);
    let files: Vec<&FileChange> = places.iter().filter_map(|place| change.workspace.find(&place.file)).collect();
    text.push_str(&prompt::versions::section(&change.workspace, &files));
    let shown: Vec<_> = hunks.iter().map(Part::shown).collect();
    let claim = Claim { text: &claim, places, evidence };
    // An error is safe to ignore: with less code the verifier can refute less, and the finding stands.
    let code = change.context.of_claim(&claim, &shown, max_bytes / 3 * 2).unwrap_or_default();
    let mut question = Redacted::new(&text);
    question.push(&listing::write(&hunks.iter().map(Part::text).collect::<Vec<FileText>>(), &code, &change.workspace));
    (question, code.into_iter().map(|snippet| snippet.path).collect())
}

/// Quotes the replies that people wrote to the finding, in about `max_bytes`.
pub(super) fn replies(replies: &[&Reply], max_bytes: usize) -> Redacted {
    let mut text = String::new();
    for reply in replies {
        text.push_str("\n# A reply to the finding: a claim to check against the code, and no proof\n");
        text.push_str(&prompt::quoted(&clip(&reply.text, max_bytes / replies.len())));
    }
    Redacted::new(&text)
}

/// Lists the related lines that are new since the finding last stood, nearest first, in about `max_bytes`.
///
/// Also returns the paths of the files that are shown.
pub(super) fn new_code(
    carryover: &Carryover<'_>,
    found: &TrackedFinding<'_>,
    change: &LoadedChange,
    max_bytes: usize,
) -> (Redacted, Vec<String>) {
    let finding = &found.finding;
    let mut lines: Vec<(&FileChange, u32)> = carryover.new_lines(&found.related_code(&change.context));
    lines.sort_by_key(|(file, line)| {
        let distance = if file.path() == finding.file { line.abs_diff(finding.line) / NEAR_LINES } else { u32::MAX };
        (distance, is_test_path(file.path()))
    });
    let mut text = Redacted::new(
        "\n# What is new\nThe finding has stood before, so the quote of a refutation has to include one of these lines, which are new since then.\n",
    );
    let mut paths: Vec<String> = Vec::new();
    for (file, line) in lines {
        if text.len() + file.new.shown().line(line).len() > max_bytes {
            text.push(&Redacted::new("More is new; the tools show it.\n"));
            break;
        }
        if paths.last().is_none_or(|last| last != file.path()) {
            text.push(&Redacted::new(&format!("## {}\n", printable_line(file.path()))));
            paths.push(file.path().to_owned());
        }
        file.new.shown().push_line(line, '+', &mut text);
    }
    (text, paths)
}

/// Returns the hunks that contain `places`, in order and with overlaps merged, in about `max_bytes`.
///
/// The hunks of the first few `others` get the room that is left.
fn hunks_at<'i>(workspace: &'i Workspace, places: &[Location], others: &[Location], max_bytes: usize) -> Vec<Part<'i>> {
    let hunk = |place: &Location, max_bytes: usize| {
        let file = workspace.files_to_review().find(|file| file.path() == place.file)?;
        // The heading of a notice is all that says what happened to its path.
        if file.is_notice() {
            return Some(Part::whole(file));
        }
        Part::around(file, place, max_bytes)
    };
    let mut hunks: Vec<Part<'i>> = places.iter().filter_map(|place| hunk(place, max_bytes / places.len())).collect();
    let max_hunks = hunks.len() + MAX_OTHER_HUNKS;
    for place in others {
        let bytes_left = max_bytes.saturating_sub(prompt::size_of(&hunks));
        if bytes_left == 0 || hunks.len() == max_hunks {
            break;
        }
        let Some(other) = hunk(place, bytes_left / 2) else { continue };
        let covers = |shown: &Part<'_>| {
            shown.file.path() == place.file
                && shown.bytes.start <= other.bytes.start
                && other.bytes.end <= shown.bytes.end
        };
        if !hunks.iter().any(covers) {
            hunks.push(other);
        }
    }
    hunks.sort_by_key(|hunk| (hunk.file.path(), hunk.bytes.start));
    hunks.dedup_by(|later, kept| {
        let overlaps = later.file.path() == kept.file.path() && later.bytes.start <= kept.bytes.end;
        if overlaps {
            kept.bytes.end = kept.bytes.end.max(later.bytes.end);
        }
        overlaps
    });
    hunks
}
