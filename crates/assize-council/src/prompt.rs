//! Renders the parts of the prompt that a board member reads.

use assize_config::Limits;
use assize_conversation::tools::Toolbox;
use assize_conversation::{language_instruction, tool_instructions};
use assize_core::council::{BoardQuestion, Vote};
use assize_core::text::escape_controls;
use assize_core::{Locale, Redacted};

use crate::board_file::Member;

/// The tokens that a prompt needs besides the evidence: for the role, the tools and the earlier votes.
pub(crate) const OVERHEAD_TOKENS: u64 = 1500;

pub(crate) fn system_prompt(member: &Member, toolbox: &Toolbox, limits: &Limits, locale: Locale) -> Redacted {
    let mut text = format!(include_str!("../prompts/council.md"), role = member.instructions());
    text.push_str(&tool_instructions(toolbox, limits));
    text.push_str(language_instruction(locale));
    Redacted::instructions(&text)
}

/// Renders the question with its framing, its signals (S1, S2, ...) and its constraints (C1, C2, ...).
pub(crate) fn render_question(question: &BoardQuestion) -> String {
    let mut text = format!("# Question\n{}\n", quote(&question.question));
    if !question.framing.is_empty() {
        text.push_str(&format!("\n# Framing\n{}\n", quote(&question.framing)));
    }
    text.push_str(&render_list("Signals", 'S', &question.signals));
    text.push_str(&render_list("Constraints", 'C', &question.constraints));
    text
}

fn render_list(heading: &str, prefix: char, items: &[Redacted]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut text = format!("\n# {heading}\n");
    for (number, item) in (1..).zip(items) {
        text.push_str(&format!("{prefix}{number}: {}\n", quote(item)));
    }
    text
}

/// Renders the valid votes of earlier phases. The text is empty if there are none.
pub(crate) fn render_earlier_votes(votes: &[Vote]) -> String {
    let mut lines = String::new();
    for Vote { member, role, score, rationale, cites, .. } in votes.iter().filter(|vote| vote.error.is_none()) {
        let Some(score) = score else { continue };
        let cites = cites.iter().map(Redacted::as_str).collect::<Vec<_>>().join(", ");
        lines.push_str(&quote(&format!("- {member} ({role}) gave {score}, citing {cites}: {rationale}")));
        lines.push('\n');
    }
    if lines.is_empty() { lines } else { format!("\n# Earlier votes\n{lines}") }
}

/// Puts `> ` before every line of untrusted text but the first, so that no line can pose as another signal or vote.
pub(crate) fn quote(text: &str) -> String {
    text.lines().map(escape_controls).collect::<Vec<_>>().join("\n> ")
}
