//! Asks the models of a board's members for their votes, phase by phase.

use std::collections::BTreeSet;

use assize_change::Workspace;
use assize_config::Config;
use assize_conversation::tools::{self, Toolbox};
use assize_conversation::{
    ConversationResult, ConversationSettings, Failure, FirstPrompt, ModelClient, UsedFallback, input_window,
    prompt_budget,
};
use assize_core::council::Vote;
use assize_core::text::estimate_tokens;
use assize_core::{Redacted, say};
use assize_host::Host;
use assize_model::{Ledger, Model, ModelError};
use assize_system::parallel;

use crate::board_file::{BoardFile, Member};
use crate::context::Context;
use crate::evidence::Evidence;
use crate::prompt::{self, OVERHEAD_TOKENS};
use crate::vote::{VoteTask, lowest_score};
use crate::voters::MemberModel;

/// One vote of a board: the inputs that all of its members share.
pub(crate) struct Poll<'a> {
    pub(crate) host: &'a Host,
    pub(crate) config: &'a Config,
    pub(crate) board: &'a BoardFile,
    pub(crate) evidence: &'a Evidence,
    pub(crate) context: Option<&'a Context>,
    pub(crate) workspace: Option<&'a Workspace>,
    pub(crate) ledger: &'a Ledger,
}

impl Poll<'_> {
    /// Returns every member's vote, and the fallback models that were used. The members of a phase vote in parallel.
    pub(crate) fn ask_all(&self, models: &[MemberModel]) -> (Vec<Vote>, Vec<UsedFallback>) {
        let members = &self.board.members;
        let phases: BTreeSet<u32> = members.iter().map(Member::phase).collect();
        let mut votes = Vec::new();
        let mut used_fallbacks = Vec::new();
        for phase in phases {
            let voting: Vec<_> = members.iter().zip(models).filter(|(member, _)| member.phase() == phase).collect();
            let results = parallel::map(&voting, voting.len(), |(member, model)| match model {
                Ok(model) => self.ask(member, model.as_ref(), &votes),
                Err(cause) => (member.invalid_vote("", cause), Vec::new()),
            });
            for (vote, fallbacks) in results {
                votes.push(vote);
                used_fallbacks.extend(fallbacks);
            }
        }
        (votes, used_fallbacks)
    }

    /// Returns one member's vote, and the fallback models that it used.
    fn ask(&self, member: &Member, model: &dyn Model, earlier_votes: &[Vote]) -> (Vote, Vec<UsedFallback>) {
        if member.weight * member.trust <= 0.0 {
            return (member.blank_vote(model.name()), Vec::new());
        }
        let mut host = self.host.clone();
        host.deadline = Some(host.deadline_in(self.board.timeout_seconds.get()));
        let locale = self.evidence.locale;
        let limits = &self.config.deliberation;
        let settings =
            ConversationSettings { host: &host, locale, limits, display_name: &member.name, changed_lines: 0 };
        let task = VoteTask {
            question: &self.evidence.question,
            go_threshold: self.board.thresholds.go,
            is_known_file: &|cite| self.is_known_file(cite),
        };
        let question = self.user_prompt(member, model, earlier_votes);

        let client = ModelClient::live(model, self.ledger, None);
        let result = client.ask(settings, &task, limits.enabled, |with_tools| {
            let toolbox = match self.workspace {
                Some(workspace) if with_tools => Toolbox::new(tools::repository_tools(workspace, None)),
                _ => Toolbox::default(),
            };
            let system = prompt::system_prompt(member, &toolbox, limits, locale);
            Ok(FirstPrompt { id: member.name.clone(), toolbox, system, question: question.clone() })
        });

        let used_fallbacks = client.used_fallbacks();
        let model_name = used_fallbacks.last().map_or(model.name(), |fallback| &fallback.model);
        (self.vote_from(result, member, model_name), used_fallbacks)
    }

    /// Turns the result of a member's conversation into its entry in the record.
    fn vote_from(&self, result: ConversationResult<Vote>, member: &Member, model_name: &str) -> Vote {
        let ConversationResult { answer, failure, dropped_objection, replies, effort, .. } = result;
        // The lowest score in any reply counts, even if the vote is invalid. A dropped objection counts as 0.
        let score = if dropped_objection.is_some() { Some(0.0) } else { lowest_score(&replies) };
        let vote = match answer {
            Some(Vote { rationale, cites, conditions, .. }) if failure.is_none() && dropped_objection.is_none() => {
                Vote { score, rationale, cites, conditions, ..member.blank_vote(model_name) }
            }
            _ => {
                // An invalid vote can count against the question, but never for it.
                let score = score.filter(|score| *score < self.board.thresholds.go);
                Vote { score, ..member.invalid_vote(model_name, &self.describe_failure(failure)) }
            }
        };
        Vote { rounds: effort.rounds, calls: effort.calls, ..vote }
    }

    /// Says why a member gave no valid vote. If there was no failure, the member withdrew an objection.
    fn describe_failure(&self, failure: Option<Failure>) -> String {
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

    /// Renders the question, the earlier votes, and as much of the context pack as fits.
    fn user_prompt(&self, member: &Member, model: &dyn Model, earlier_votes: &[Vote]) -> Redacted {
        let mut text = prompt::render_question(&self.evidence.question);
        text.push_str(&prompt::render_earlier_votes(earlier_votes));
        let Some(context) = self.context else { return Redacted::new(&text) };

        if let Some(warning) = &context.stale_warning {
            text.push_str(&format!("\n{}\n", prompt::quote(warning)));
        }
        let used_tokens = estimate_tokens(text.len()) + OVERHEAD_TOKENS;
        let free_tokens = prompt_budget(self.config, input_window(model)).saturating_sub(used_tokens);
        let mut budget = self.config.pack.budget.of(Some(model.name()), Some(&member.role()));
        budget.tokens = budget.tokens.min(free_tokens);
        match assize_pack::cut(&context.pack, budget) {
            Ok(pack) => text.push_str(&format!("\n{}", assize_pack::markdown(&pack))),
            Err(_) => {
                let warning = say!(self.evidence.locale, "no-room-for-context", member = member.name.as_str());
                self.host.progress.warn(&warning);
            }
        }
        Redacted::new(&text)
    }

    /// Whether a citation, such as `src/cart.py` or `src/cart.py:10-12`, names a file that a member could have seen.
    fn is_known_file(&self, cite: &str) -> bool {
        let is_line_range = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        let path = match cite.rsplit_once(':') {
            Some((path, lines)) if is_line_range(lines) => path,
            _ => cite,
        };
        self.context.is_some_and(|context| context.has_file(path))
            || self.workspace.is_some_and(|workspace| workspace.snapshot.read(path).is_ok())
    }
}
