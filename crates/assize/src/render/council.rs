//! A council's record: the decision first, then who was absent, the votes, the dissent and the way to a GO.

use anstyle::AnsiColor;
use assize_core::council::{CONTRARIAN, Council, Decision, DecisionBasis, Vote};
use assize_core::markdown::prose;
use assize_core::text::{clip, one_line};
use assize_core::{Redacted, say};

use super::terminal::{self, BOLD, DIM, wrapped};
use super::words::{self, Section};

const CITED_BYTES: usize = 90;

pub(super) fn headline(council: &Council) -> String {
    let (locale, thresholds) = (council.language, council.thresholds);
    let why = say!(
        locale,
        &format!("ground-{}", council.reason),
        score = format!("{:.3}", council.score.unwrap_or_default()),
        go = thresholds.go,
        pivot = thresholds.pivot,
        valid = council.valid_votes,
        quorum = council.quorum,
    );
    let kind = match (council.offline, council.usage.scripted) {
        (true, _) => say!(locale, "board-offline"),
        (_, true) => say!(locale, "verdict-scripted"),
        _ => String::new(),
    };
    format!("{}: {why} {kind}", council.decision).trim_end().to_owned()
}

fn absent(council: &Council) -> Section {
    let absent = council.votes.iter().filter_map(|vote| Some(format!("{}: {}", vote.member, vote.error.as_ref()?)));
    (say!(council.language, "heading-absent"), absent.collect())
}

/// Who cast a vote, and with what force.
pub(super) fn voter(vote: &Vote) -> String {
    let mut parts = vec![vote.model.clone()];
    parts.extend((vote.role != vote.member).then(|| vote.role.clone()));
    parts.extend(Some(vote.weight * vote.trust).filter(|force| *force != 1.0).map(|force| format!("×{force}")));
    parts.join(" · ")
}

/// What a vote cites. A rule's rationale is those very facts, so for it the numbers are enough.
pub(super) fn evidence(council: &Council, vote: &Vote) -> Vec<String> {
    if council.offline {
        return vec![vote.cites.iter().map(Redacted::as_str).collect::<Vec<_>>().join(", ")];
    }
    let cited = |cite: &Redacted| match council.matter.cited(cite) {
        Some(text) => format!("{cite}: {}", clip(&one_line(text), CITED_BYTES)),
        None => cite.to_string(),
    };
    vote.cites.iter().map(cited).collect()
}

pub(super) fn closing(council: &Council) -> [Section; 3] {
    let locale = council.language;
    let dissenting = council.votes.iter().filter(|vote| council.dissent.contains(&vote.member));
    let dissent =
        dissenting.map(|vote| format!("{} ({:.2}): {}", vote.member, vote.score.unwrap_or_default(), vote.rationale));
    let mut needs: Vec<String> = Vec::new();
    if council.decision != Decision::Go {
        let gap = format!("{:.3}", council.thresholds.go - council.score.unwrap_or_default());
        needs.push(say!(locale, &format!("needs-{}", council.reason), gap = gap, quorum = council.quorum));
        for condition in council.votes.iter().flat_map(|vote| &vote.conditions).map(Redacted::to_string) {
            needs.extend(Some(condition).filter(|condition| !needs.contains(condition)));
        }
    }
    let contrarian = council.votes.iter().filter(|vote| council.decision == Decision::Go && vote.role == CONTRARIAN);
    needs.extend(contrarian.flat_map(|vote| &vote.conditions).map(Redacted::to_string));
    let needs_heading = if council.decision == Decision::Go { "heading-condition" } else { "heading-needs" };
    let notes = council.notes.iter().map(Redacted::to_string).collect();
    [
        (say!(locale, "heading-dissent"), dissent.collect()),
        (say!(locale, needs_heading), needs),
        (say!(locale, "heading-notes"), notes),
    ]
}

pub fn terminal(council: &Council) -> String {
    let (mark, color) = match (council.reason, council.decision) {
        (DecisionBasis::Score, Decision::Go) => ('✓', AnsiColor::Green),
        (DecisionBasis::Score, Decision::Pivot) => ('↻', AnsiColor::Yellow),
        (DecisionBasis::Score, Decision::NoGo) => ('✗', AnsiColor::Red),
        _ => ('?', AnsiColor::Yellow),
    };
    let mut text = terminal::headline(mark, color, &headline(council));
    text.push_str(&format!("{DIM}{}{DIM:#}\n", wrapped(&council.matter.question, "  ", "  ")));
    text.push_str(&terminal::section(&absent(council), AnsiColor::Yellow.on_default().bold()));
    for vote in council.votes.iter().filter(|vote| vote.valid) {
        let name = wrapped(&vote.member, "", "");
        let score = vote.score.unwrap_or_default();
        text.push_str(&format!("\n{BOLD}{score:.2}  {name}{BOLD:#}  {DIM}{}{DIM:#}\n", wrapped(&voter(vote), "", "")));
        text.push_str(&(wrapped(&vote.rationale, "      ", "      ") + "\n"));
        text.extend(
            evidence(council, vote)
                .iter()
                .map(|cited| format!("{DIM}{}{DIM:#}\n", wrapped(cited, "      ↳ ", "        "))),
        );
    }
    text.extend(closing(council).iter().map(|section| terminal::section(section, BOLD)));
    let spent = (council.usage.calls > 0)
        .then(|| (say!(council.language, "row-tokens"), words::usage(&council.usage, council.language)));
    text + &terminal::rows(spent.as_slice())
}

pub fn markdown(council: &Council) -> String {
    let vote = |vote: &Vote| {
        let score = vote.score.unwrap_or_default();
        let cited = evidence(council, vote).join("; ");
        format!("{score:.2} {} ({}): {} [{cited}]", vote.member, voter(vote), vote.rationale)
    };
    let votes =
        (say!(council.language, "heading-votes"), council.votes.iter().filter(|vote| vote.valid).map(vote).collect());
    let sections = [absent(council), votes].into_iter().chain(closing(council));
    let body: String = sections.map(|section| super::markdown::section(&section)).collect();
    format!("## {}\n\n{}\n{body}", headline(council), prose(&council.matter.question))
}
