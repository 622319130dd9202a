//! One member's turn: its prompt, its deliberation and its vote.

use assize_change::Workspace;
use assize_config::Config;
use assize_conversation::tools::{self, Toolbox};
use assize_conversation::{ConversationSettings, Failure, FirstPrompt, ModelClient, UsedFallback};
use assize_core::council::{BoardQuestion, Vote};
use assize_core::pack::Pack;
use assize_core::text::{estimate_tokens, spell_out};
use assize_core::{Redacted, say};
use assize_host::Host;
use assize_model::{Ledger, Model, ModelError};

use crate::board_file::{BoardFile, Member};
use crate::evidence::Evidence;
use crate::vote::{Voting, lowest_score};

/// What a prompt needs beside the matter: the role, the tools and the earlier votes.
pub(crate) const OVERHEAD_TOKENS: u64 = 1500;

/// What all the members of one board share.
pub(crate) struct Poll<'a> {
    pub(crate) host: &'a Host,
    pub(crate) config: &'a Config,
    pub(crate) board: &'a BoardFile,
    pub(crate) evidence: &'a Evidence,
    pub(crate) context: Option<&'a Pack>,
    pub(crate) staleness: Option<&'a str>,
    pub(crate) workspace: Option<&'a Workspace>,
    pub(crate) ledger: &'a Ledger,
}

/// Text from outside, with each line after the first marked, so that it cannot pose as another signal or vote.
fn quoted(text: &str) -> String {
    text.lines().map(spell_out).collect::<Vec<_>>().join("\n> ")
}

/// The matter as members read it.
pub(crate) fn present(matter: &BoardQuestion) -> String {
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

impl Poll<'_> {
    /// The member's vote, and the fallbacks that it took. `earlier` are the votes of the phases before this member's.
    pub(crate) fn vote(&self, member: &Member, model: &dyn Model, earlier: &[Vote]) -> (Vote, Vec<UsedFallback>) {
        let locale = self.evidence.locale;
        if member.weight * member.trust <= 0.0 {
            return (member.blank_vote(model.name()), Vec::new());
        }
        let mut host = self.host.clone();
        host.deadline = Some(host.within(self.board.timeout_seconds.get()));
        let limits = &self.config.deliberation;
        let setting = ConversationSettings { host: &host, locale, limits, speaker: &member.name, changed_lines: 0 };
        let voting = Voting {
            matter: &self.evidence.matter,
            go: self.board.thresholds.go,
            has_file: &|cite| self.has_file(cite),
        };
        let question = self.question(member, model, earlier);
        let speaker = ModelClient::live(model, self.ledger, None);
        let talk = speaker.ask(setting, &voting, limits.enabled, |with_tools| {
            let offered = self.workspace.filter(|_| with_tools).map(|workspace| tools::of_workspace(workspace, None));
            let toolbox = Toolbox::new(offered.unwrap_or_default());
            Ok(FirstPrompt {
                id: member.name.clone(),
                system: self.system(member, &toolbox),
                toolbox,
                question: question.clone(),
            })
        });

        let used_fallbacks = speaker.used_fallbacks();
        let name = used_fallbacks.last().map_or(model.name(), |last| &last.model);

        // The lowest score stands, even on an invalid vote, and words that may have been against count as the lowest.
        let score = if talk.lost.is_some() { Some(0.0) } else { lowest_score(&talk.said) };
        let vote = match (talk.answer.filter(|_| talk.lost.is_none()), talk.failure) {
            (Some(Vote { rationale, cites, conditions, .. }), None) => {
                Vote { score, rationale, cites, conditions, ..member.blank_vote(name) }
            }
            (_, failure) => {
                let score = score.filter(|score| *score < self.board.thresholds.go);
                Vote { score, ..member.absent(name, &self.cause(failure)) }
            }
        };
        (Vote { rounds: talk.effort.rounds, calls: talk.effort.calls, ..vote }, used_fallbacks)
    }

    /// Why a member gave no valid vote. With no failure, it withdrew what it had said.
    fn cause(&self, failure: Option<Failure>) -> String {
        let locale = self.evidence.locale;
        match failure {
            None => say!(locale, "vote-withdrawn"),
            Some(Failure::Unusable(fault)) => say!(locale, "answer-unusable", fault = fault),
            Some(Failure::Model(ModelError::Deadline)) if !self.host.is_out_of_time() => {
                say!(locale, "member-timed-out", seconds = self.board.timeout_seconds.get())
            }
            Some(failure) => {
                let problem = failure.into_problem(locale);
                format!("{}: {}", problem.reason, problem.detail)
            }
        }
    }

    fn system(&self, member: &Member, toolbox: &Toolbox) -> Redacted {
        let task = format!(include_str!("../prompts/council.md"), role = member.instructions());
        Redacted::instructions(
            &(task
                + &assize_conversation::offer(toolbox, &self.config.deliberation)
                + assize_conversation::language(self.evidence.locale)),
        )
    }

    fn question(&self, member: &Member, model: &dyn Model, earlier: &[Vote]) -> Redacted {
        let mut text = present(&self.evidence.matter);
        let spoken: Vec<_> =
            earlier.iter().filter(|vote| vote.error.is_none()).filter_map(|vote| Some((vote, vote.score?))).collect();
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
        text.extend(self.staleness.map(|note| format!("\n{}\n", quoted(note))));
        let mut budget = self.config.pack.budget.of(Some(model.name()), Some(&member.role()));
        let free = assize_conversation::prompt_budget(self.config, assize_conversation::window(model))
            .saturating_sub(estimate_tokens(text.len()) + OVERHEAD_TOKENS);
        budget.tokens = budget.tokens.min(free);
        match assize_pack::cut(context, budget) {
            Ok(cut) => text.push_str(&format!("\n{}", assize_pack::markdown(&cut))),
            Err(_) => self.host.progress.warn(&say!(
                self.evidence.locale,
                "no-room-for-context",
                member = member.name.as_str()
            )),
        }
        Redacted::new(&text)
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
