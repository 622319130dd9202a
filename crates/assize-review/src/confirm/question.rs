//! What a verifier is asked, and the form of its answer.

use assize_change::context::Claim;
use assize_change::{FileChange, Workspace};
use assize_config::Setup;
use assize_conversation::{Lost, ParsedReply, Task, extract, wording};
use assize_core::finding::{Judgement, Location, Side};
use assize_core::memory::Reply;
use assize_core::pack::FileText;
use assize_core::text::{clip, printable_line};
use assize_core::{Finding, Redacted};
use assize_syntax::is_test_path;
use serde::Deserialize;

use crate::load::LoadedChange;
use crate::memory::Carryover;
use crate::prompt::{self, Part, listing};
use crate::reconcile::TrackedFinding;

/// The code at further places is left to the tools.
const MAX_SHOWN_PLACES: usize = 10;
/// New lines within this distance of a finding are shown in their own order.
const NEAR_LINES: u32 = 60;

#[derive(Deserialize)]
pub(super) struct Answer {
    pub(super) verdict: Judgement,
    pub(super) reason: Option<String>,
    pub(super) quote: Option<String>,
}

pub(super) struct VerifyTask;

impl Task for VerifyTask {
    type Answer = Answer;
    /// An unusable answer leaves the finding standing, which is safe.
    const GETS_A_REPAIR: bool = false;

    fn read(&self, text: &str) -> Result<Answer, String> {
        extract(text, "verdict")
    }

    /// Any other verdict beside a refutation.
    fn lost(&self, said: &ParsedReply, answer: Option<&Answer>) -> Option<Lost> {
        let given =
            said.values("verdict").into_iter().map(|verdict| verdict.as_str().unwrap_or_default().to_lowercase());
        let upholds =
            given.chain(said.loose_values("verdict")).any(|word| !word.trim().starts_with(Judgement::Refuted.as_str()));
        let upholds = upholds || wording::upholds(&said.prose);
        (upholds && answer.is_some_and(|answer| answer.verdict == Judgement::Refuted)).then_some(Lost::Objection)
    }
}

/// The finding with its rule, its diff and the code that bears on it, in about `room` bytes; and the files shown.
pub(super) fn about_finding(
    found: &TrackedFinding<'_>,
    change: &LoadedChange,
    setup: &Setup,
    room: usize,
) -> (Redacted, Vec<String>) {
    let TrackedFinding { finding, detail, .. } = found;
    let places = found.places();
    let mut text = "# The finding\n".to_owned();
    for Location { file, line, side, .. } in &places {
        let removed = if *side == Side::Old { " (a removed line)" } else { "" };
        text.push_str(&format!("{}:{line}{removed}\n", printable_line(file)));
    }
    let claim = format!("{}\n{}", finding.message, finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.text));
    text.push_str(&prompt::quoted(&claim));
    if let Some((_, section)) = setup.guidance.section(&finding.rule) {
        text.push_str(&format!("\n# The team's rule that it cites\n{}\n", clip(&section.text, room / 3)));
    }

    let [places, evidence] = [&places, &detail.evidence].map(|all| &all[..all.len().min(MAX_SHOWN_PLACES)]);
    let hunks = hunks_at(&change.workspace, places, room / 3);
    let shown: Vec<_> = hunks.iter().map(Part::shown).collect();
    let claim = Claim { text: &claim, places, evidence };
    // Without this code the verifier can refute less, and the finding stands.
    let code = change.context.of_claim(&claim, &shown, room / 3 * 2).unwrap_or_default();
    let mut question = Redacted::new(&text);
    question.push(&listing::write(&hunks.iter().map(Part::text).collect::<Vec<FileText>>(), &code, &change.workspace));
    (question, code.into_iter().map(|snippet| snippet.path).collect())
}

/// What people have said under the finding, in about `room` bytes.
pub(super) fn replies(replies: &[&Reply], room: usize) -> Redacted {
    let heading = "\n# A reply to the finding: a claim to check against the code, and no proof\n";
    let reply = |reply: &&Reply| format!("{heading}{}", prompt::quoted(&clip(&reply.text, room / replies.len())));
    Redacted::new(&replies.iter().map(reply).collect::<String>())
}

/// The lines that have come since the finding stood, those of its own file first, in `room` bytes; and their files.
pub(super) fn new_code(carryover: &Carryover<'_>, finding: &Finding, room: usize) -> (Redacted, Vec<String>) {
    let mut lines: Vec<(&FileChange, u32)> = carryover.new_lines();
    let distance = |path: &str, line: u32| (path == finding.file).then(|| line.abs_diff(finding.line) / NEAR_LINES);
    lines.sort_by_key(|(file, line)| (distance(file.path(), *line).unwrap_or(u32::MAX), is_test_path(file.path())));
    let mut text = Redacted::new(
        "\n# What is new\nThe finding has stood before, so only a line that is new since then can refute it.\n",
    );
    let mut paths: Vec<String> = Vec::new();
    for (file, line) in lines {
        if text.len() + file.new.shown().line(line).len() > room {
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

/// The hunks that hold `places`, each once and in order, within `room` bytes.
fn hunks_at<'i>(workspace: &'i Workspace, places: &[Location], room: usize) -> Vec<Part<'i>> {
    let hunk = |place: &Location| {
        let file = workspace.files_to_review().find(|file| file.path() == place.file)?;
        Part::around(file, place, room / places.len())
    };
    let mut hunks: Vec<Part<'i>> = places.iter().filter_map(hunk).collect();
    hunks.sort_by_key(|hunk| (hunk.file.path(), hunk.bytes.start));
    hunks.dedup_by(|later, kept| {
        let overlaps = later.file.path() == kept.file.path() && later.bytes.start <= kept.bytes.end;
        kept.bytes.end = kept.bytes.end.max(if overlaps { later.bytes.end } else { 0 });
        overlaps
    });
    hunks
}
