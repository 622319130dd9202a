//! One member's turn: its prompt, its deliberation and its vote.

use assize_core::council::{Matter, Thresholds, Vote};
use assize_core::pack::Pack;
use assize_core::text::{estimate_tokens, spell_out};
use assize_core::{Redacted, say};
use assize_model::{Ledger, Model, ModelError, Reply};
use serde::Deserialize;

use super::Docket;
use super::board::{Board, Member};
use super::sitting::{OVERHEAD_TOKENS, absent, blank};
use crate::answer::{extract, prose};
use crate::config::Config;
use crate::deliberation::{self, Conversation, Halt, Terms, usable_text};
use crate::tools::{Toolbox, Workspace};
use crate::{Host, pack};

const MAX_LISTED: usize = 40;

#[derive(Deserialize)]
struct Answer {
    score: f64,
    rationale: Option<String>,
    cites: Vec<String>,
    conditions: Option<Vec<String>>,
}

/// What all the members of one sitting share.
pub(super) struct Hearing<'a> {
    pub(super) host: &'a Host,
    pub(super) config: &'a Config,
    pub(super) board: &'a Board,
    pub(super) docket: &'a Docket,
    pub(super) context: Option<&'a Pack>,
    pub(super) workspace: Option<&'a Workspace>,
    pub(super) ledger: &'a Ledger,
}

/// Text from outside, with each line after the first marked, so that it cannot pose as another signal or vote.
fn quoted(text: &str) -> String {
    text.lines().map(spell_out).collect::<Vec<_>>().join("\n> ")
}

/// The matter as members read it.
pub(super) fn present(matter: &Matter) -> String {
    let mut text = format!("# Question\n{}\n", quoted(&matter.question));
    if !matter.framing.is_empty() {
        text.push_str(&format!("\n# Framing\n{}\n", quoted(&matter.framing)));
    }
    for (heading, letter, items) in [("Signals", 'S', &matter.signals), ("Constraints", 'C', &matter.constraints)] {
        text.extend((!items.is_empty()).then(|| format!("\n# {heading}\n")));
        text.extend((1..).zip(items).map(|(number, item)| format!("{letter}{number}: {}\n", quoted(item))));
    }
    text
}

impl Hearing<'_> {
    /// `earlier` are the votes of the phases before this member's.
    pub(super) fn vote(&self, member: &Member, model: &dyn Model, earlier: &[Vote]) -> Vote {
        let locale = self.docket.locale;
        let mut vote = blank(member, model.name());
        if member.weight * member.trust <= 0.0 {
            return vote;
        }
        let mut host = self.host.clone();
        host.deadline = Some(host.within(self.board.timeout_seconds.get()));
        let question = self.question(member, model, earlier);
        let mut with_tools = self.config.deliberation.enabled && model.can_call_tools();
        let answer = loop {
            let toolbox = Toolbox::new(
                self.workspace.filter(|_| with_tools).map(|workspace| workspace.tools(None)).unwrap_or_default(),
            );
            let terms = Terms {
                host: &host,
                locale,
                limits: &self.config.deliberation,
                toolbox: &toolbox,
                ask: &|request| self.ledger.complete(model, request),
                speaker: &member.name,
                window: deliberation::window(model),
                changed_lines: 0,
            };
            let mut conversation = Conversation::new(terms, self.system(member, &toolbox), question.clone());
            let answer = self.hear(&mut conversation);
            (vote.rounds, vote.calls) = (conversation.minutes.rounds, conversation.minutes.calls);
            match answer {
                Err(Halt::Model(ModelError::ToolsUnsupported)) if with_tools => with_tools = false,
                answer => break answer,
            }
        };
        match answer {
            Ok(Ok(Vote { score, rationale, cites, conditions, .. })) => {
                Vote { score, rationale, cites, conditions, ..vote }
            }
            Ok(Err(fault)) => absent(vote, &say!(locale, "answer-unusable", fault = fault)),
            Err(Halt::Model(ModelError::Deadline)) if !self.host.is_out_of_time() => {
                absent(vote, &say!(locale, "member-timed-out", seconds = self.board.timeout_seconds.get()))
            }
            Err(halt) => {
                let problem = halt.into_problem(locale);
                absent(vote, &format!("{}: {}", problem.reason, problem.detail))
            }
        }
    }

    fn system(&self, member: &Member, toolbox: &Toolbox) -> Redacted {
        let Thresholds { go, pivot } = self.board.thresholds;
        let task =
            format!(include_str!("../../prompts/council.md"), role = member.instructions(), go = go, pivot = pivot);
        Redacted::new(
            &(task
                + &deliberation::offer(toolbox, &self.config.deliberation)
                + deliberation::language(self.docket.locale)),
        )
    }

    fn question(&self, member: &Member, model: &dyn Model, earlier: &[Vote]) -> Redacted {
        let mut text = present(&self.docket.matter);
        let spoken: Vec<_> = earlier.iter().filter_map(|vote| Some((vote, vote.score?))).collect();
        text.extend((!spoken.is_empty()).then_some("\n# Earlier votes\n"));
        for (Vote { member, role, rationale, cites, .. }, score) in spoken {
            let cites: Vec<&str> = cites.iter().map(Redacted::as_str).collect();
            text.push_str(&quoted(&format!(
                "- {member} ({role}) gave {score}, citing {}: {rationale}",
                cites.join(", ")
            )));
            text.push('\n');
        }
        let Some(context) = self.context else { return Redacted::new(&text) };
        let mut budget = self.config.pack.budget.of(Some(model.name()), Some(&member.role()));
        let free = deliberation::prompt_budget(self.config, Some(model))
            .saturating_sub(estimate_tokens(text.len()) + OVERHEAD_TOKENS);
        budget.tokens = budget.tokens.min(free);
        match pack::cut(context, budget) {
            Ok(cut) => text.push_str(&format!("\n{}", pack::markdown(&cut))),
            Err(_) => {
                self.host.progress.warn(&say!(self.docket.locale, "no-room-for-context", member = member.name.as_str()))
            }
        }
        Redacted::new(&text)
    }

    /// The inner error says why the answer was still unusable after its one repair.
    fn hear(&self, conversation: &mut Conversation<'_>) -> Result<Result<Vote, String>, Halt> {
        let reply = conversation.deliberate()?;
        match self.parse(&reply) {
            Err(fault) => Ok(self.parse(&conversation.repair(&reply, &fault)?)),
            vote => Ok(vote),
        }
    }

    fn parse(&self, reply: &Reply) -> Result<Vote, String> {
        let answer: Answer = extract(usable_text(reply)?, "score")?;
        let matter = &self.docket.matter;
        let plain = |cite: &String| match cite.trim().trim_matches(['[', ']']).to_uppercase() {
            numbered if matter.cited(&numbered).is_some() => Redacted::new(&numbered),
            _ => prose(cite),
        };
        let cites: Vec<Redacted> = answer.cites.iter().map(plain).collect();
        if !(0.0..=1.0).contains(&answer.score) {
            return Err("the score is not from 0 to 1".to_owned());
        } else if cites.len() > matter.signals.len() + MAX_LISTED
            || !matter.supports(&cites, |cite| self.has_file(cite))
        {
            return Err(format!(
                "`cites` must name evidence that exists, such as a signal from S1 to S{}",
                matter.signals.len()
            ));
        }
        let conditions =
            answer.conditions.iter().flatten().take(MAX_LISTED).map(|text| prose(text)).filter(|text| !text.is_empty());
        let rationale = prose(answer.rationale.as_deref().unwrap_or_default());
        Ok(Vote { score: Some(answer.score), rationale, cites, conditions: conditions.collect(), ..Vote::default() })
    }

    /// Whether `PATH` or `PATH:LINES` names a file that a member could have seen.
    fn has_file(&self, cite: &str) -> bool {
        let is_lines = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        let path = cite.rsplit_once(':').filter(|(_, rest)| is_lines(rest)).map_or(cite, |(path, _)| path);
        let is_packed = |pack: &Pack| {
            let layers = &pack.layers;
            layers.l7.manifest.files.iter().any(|file| file.path == path)
                || layers.l3.relevant_snippets.iter().any(|snippet| snippet.path == path)
                || layers.l6.attachments.iter().any(|attachment| attachment.name == path)
        };
        self.context.is_some_and(is_packed)
            || self.workspace.is_some_and(|workspace| workspace.snapshot.read(path).is_ok())
    }
}
