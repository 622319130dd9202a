//! Renders the record of a council for a terminal and as Markdown.
//!
//! The decision comes first, then the absent members, the votes, the dissent, and what a GO would need.

use anstyle::AnsiColor;
use assize_core::council::{CONTRARIAN, Council, Decision, DecisionBasis, Vote};
use assize_core::markdown::prose;
use assize_core::text::{clip, one_line};
use assize_core::{Redacted, say};

use super::markdown_layout;
use super::terminal_layout::{self, BOLD, DIM, wrapped};
use super::wording::{self, Section};

/// The most of a cited signal or constraint that is shown under a vote.
const MAX_CITED_BYTES: usize = 90;

pub fn terminal(council: &Council) -> String {
    let locale = council.language;
    let (mark, color) = match (council.reason, council.decision) {
        (DecisionBasis::Score, Decision::Go) => ('✓', AnsiColor::Green),
        (DecisionBasis::Score, Decision::Pivot) => ('↻', AnsiColor::Yellow),
        (DecisionBasis::Score, Decision::NoGo) => ('✗', AnsiColor::Red),
        _ => ('?', AnsiColor::Yellow),
    };
    let mut text = terminal_layout::headline(mark, color, &headline(council));
    text.push_str(&format!("{DIM}{}{DIM:#}\n", wrapped(&council.matter.question, "  ", "  ")));
    text.push_str(&terminal_layout::section(&absent_members(council), AnsiColor::Yellow.on_default().bold()));
    for vote in valid_votes(council) {
        text.push_str(&terminal_vote(council, vote));
    }
    for section in closing_sections(council) {
        text.push_str(&terminal_layout::section(&section, BOLD));
    }
    if council.usage.calls > 0 {
        let usage = (say!(locale, "row-tokens"), wording::usage(&council.usage, locale));
        text.push_str(&terminal_layout::table(&[usage]));
    }
    text
}

fn terminal_vote(council: &Council, vote: &Vote) -> String {
    let score = vote.score.unwrap_or_default();
    let member = wrapped(&vote.member, "", "");
    let voter = wrapped(&voter(vote), "", "");
    let rationale = wrapped(&vote.rationale, "      ", "      ");
    let mut text = format!("\n{BOLD}{score:.2}  {member}{BOLD:#}  {DIM}{voter}{DIM:#}\n{rationale}\n");
    for citation in citations(council, vote) {
        text.push_str(&format!("{DIM}{}{DIM:#}\n", wrapped(&citation, "      ↳ ", "        ")));
    }
    text
}

pub fn markdown(council: &Council) -> String {
    let votes = valid_votes(council).map(|vote| one_line_vote(council, vote)).collect();
    let mut text = format!("## {}\n\n{}\n", headline(council), prose(&council.matter.question));
    text.push_str(&markdown_layout::section(&absent_members(council)));
    text.push_str(&markdown_layout::section(&(say!(council.language, "heading-votes"), votes)));
    for section in closing_sections(council) {
        text.push_str(&markdown_layout::section(&section));
    }
    text
}

fn one_line_vote(council: &Council, vote: &Vote) -> String {
    let score = vote.score.unwrap_or_default();
    let citations = citations(council, vote).join("; ");
    format!("{score:.2} {} ({}): {} [{citations}]", vote.member, voter(vote), vote.rationale)
}

fn valid_votes(council: &Council) -> impl Iterator<Item = &Vote> {
    council.votes.iter().filter(|vote| vote.valid)
}

/// Returns the decision and its reason in one line. The line also says if rules or a script voted instead of models.
pub(super) fn headline(council: &Council) -> String {
    let locale = council.language;
    let reason = say!(
        locale,
        &format!("ground-{}", council.reason),
        score = format!("{:.3}", council.score.unwrap_or_default()),
        go = council.thresholds.go,
        pivot = council.thresholds.pivot,
        valid = council.valid_votes,
        quorum = council.quorum,
    );
    let caveat = if council.offline {
        say!(locale, "board-offline")
    } else if council.usage.scripted {
        say!(locale, "verdict-scripted")
    } else {
        String::new()
    };
    format!("{}: {reason} {caveat}", council.decision).trim_end().to_owned()
}

/// Lists the members who failed to vote, each with its error.
fn absent_members(council: &Council) -> Section {
    let absent = council.votes.iter().filter_map(|vote| Some(format!("{}: {}", vote.member, vote.error.as_ref()?)));
    (say!(council.language, "heading-absent"), absent.collect())
}

/// Names the model that voted. It adds the role if that differs from the member's name, and the weight if it is not 1.
pub(super) fn voter(vote: &Vote) -> String {
    let mut parts = vec![vote.model.clone()];
    if vote.role != vote.member {
        parts.push(vote.role.clone());
    }
    let weight = vote.weight * vote.trust;
    if weight != 1.0 {
        parts.push(format!("×{weight}"));
    }
    parts.join(" · ")
}

/// Returns the evidence that a vote cites, as in `S2: The rollback is untried.`
pub(super) fn citations(council: &Council, vote: &Vote) -> Vec<String> {
    // The rationale of an offline vote already spells out the cited facts, so their ids are enough.
    if council.offline {
        return vec![vote.cites.iter().map(Redacted::as_str).collect::<Vec<_>>().join(", ")];
    }
    let with_text = |id: &Redacted| match council.matter.cited(id) {
        Some(text) => format!("{id}: {}", clip(&one_line(text), MAX_CITED_BYTES)),
        None => id.to_string(),
    };
    vote.cites.iter().map(with_text).collect()
}

/// Returns the sections that follow the votes: the dissent, the conditions and the notes.
pub(super) fn closing_sections(council: &Council) -> [Section; 3] {
    let conditions =
        if council.decision == Decision::Go { contrarian_conditions(council) } else { needed_for_go(council) };
    let notes = council.notes.iter().map(Redacted::to_string).collect();
    [dissent(council), conditions, (say!(council.language, "heading-notes"), notes)]
}

fn dissent(council: &Council) -> Section {
    let lines = council
        .votes
        .iter()
        .filter(|vote| council.dissent.contains(&vote.member))
        .map(|vote| format!("{} ({:.2}): {}", vote.member, vote.score.unwrap_or_default(), vote.rationale));
    (say!(council.language, "heading-dissent"), lines.collect())
}

/// Lists the contrarian's conditions, which are shown even after a GO.
fn contrarian_conditions(council: &Council) -> Section {
    let contrarians = council.votes.iter().filter(|vote| vote.role == CONTRARIAN);
    let conditions = contrarians.flat_map(|vote| &vote.conditions).map(Redacted::to_string);
    (say!(council.language, "heading-condition"), conditions.collect())
}

/// Lists what a GO would need: a higher score or more votes, and then each distinct condition of the members.
fn needed_for_go(council: &Council) -> Section {
    let locale = council.language;
    let gap = format!("{:.3}", council.thresholds.go - council.score.unwrap_or_default());
    let mut needs = vec![say!(locale, &format!("needs-{}", council.reason), gap = gap, quorum = council.quorum)];
    for condition in council.votes.iter().flat_map(|vote| &vote.conditions).map(Redacted::to_string) {
        if !needs.contains(&condition) {
            needs.push(condition);
        }
    }
    (say!(locale, "heading-needs"), needs)
}
