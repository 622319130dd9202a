//! One conversation with the verifier about one finding.

use std::sync::Arc;

use assize_conversation::tools::Toolbox;
use assize_conversation::{Failure, FirstPrompt, ModelClient, clean_prose};
use assize_core::finding::{Judgement, Location, Verification};
use assize_core::usage::CallRecord;
use assize_core::{Redacted, say};

use super::proof::Prover;
use super::question::{self, Answer, VerifyTask};
use super::refutation;
use crate::load::{LoadedChange, Settings};
use crate::memory::Carryover;
use crate::reconcile::TrackedFinding;
use crate::reviewers::Reviewers;
use crate::scan::Scanners;
use crate::tools;

/// The most code in a verifier's first prompt. Its tools fetch the rest.
const MAX_CODE_BYTES: usize = 12_000;

/// The model that tries to refute findings, with what it may look at.
pub(crate) struct Verifier<'a> {
    client: &'a ModelClient<'a>,
    change: &'a LoadedChange,
    pub(super) settings: &'a Settings,
    scanners: &'a Arc<Scanners>,
    prover: Option<&'a Arc<Prover>>,
}

/// How one conversation with the verifier ended.
pub(super) struct Examination {
    /// The error says why it gave no verdict.
    pub(super) verification: Result<Verification, Redacted>,
    /// Whether the model said anything, even something unusable. False in an outage.
    pub(super) has_answered: bool,
    /// The code that a refutation quotes.
    pub(super) refutation: Option<Location>,
    pub(super) calls: Vec<CallRecord>,
}

impl<'a> Verifier<'a> {
    /// None if there is no model.
    pub(crate) fn new(
        reviewers: &'a Reviewers<'a>,
        change: &'a LoadedChange,
        settings: &'a Settings,
        scanners: &'a Arc<Scanners>,
        prover: Option<&'a Arc<Prover>>,
    ) -> Option<Self> {
        Some(Self { client: reviewers.verifier()?, change, settings, scanners, prover })
    }

    /// With `only_new_since`, only code that is new since that review can refute the finding.
    pub(super) fn examine(&self, found: &TrackedFinding<'_>, only_new_since: Option<&Carryover<'_>>) -> Examination {
        let locale = self.settings.locale();
        let id = format!("verifier {}", found.finding.fingerprint);
        let (question, mut shown_files) = self.question(found, only_new_since);
        // A review by profiles alone offers no tools, so neither does its verifier.
        let offers_tools =
            self.settings.config().deliberation.enabled && self.settings.setup.guidance.has_general_review;
        let settings = self.settings.conversation(&self.client.facts, &self.change.workspace);
        let conversation = self.client.ask(settings, &VerifyTask, offers_tools, |with_tools| {
            Ok(self.first_prompt(&id, &question, found, with_tools))
        });
        shown_files.extend(conversation.effort.paths);

        let mut examination = Examination {
            verification: Err(Redacted::new(&say!(locale, "verifier-unusable"))),
            has_answered: true,
            refutation: None,
            calls: conversation.effort.calls,
        };
        for call in &mut examination.calls {
            call.batch = Some(id.clone());
        }
        match (conversation.answer, conversation.failure) {
            (Some(answer), None) if conversation.dropped_objection.is_none() => {
                let (verification, refutation) = self.judge(answer, found, &shown_files, only_new_since);
                examination.verification = Ok(verification);
                examination.refutation = refutation;
            }
            (_, None | Some(Failure::Unusable(_))) => {}
            (_, Some(failure)) => {
                let problem = failure.into_problem(locale);
                examination.has_answered = problem.reason.limit().is_some();
                examination.verification = Err(problem.detail);
            }
        }
        examination
    }

    /// The question about a finding, and the files whose code it shows.
    fn question(&self, found: &TrackedFinding<'_>, only_new_since: Option<&Carryover<'_>>) -> (Redacted, Vec<String>) {
        // Half of a small window, at four bytes to a token.
        let half_window = self.client.facts.window.map(|tokens| tokens.saturating_mul(2) as usize);
        let max_bytes = half_window.unwrap_or(usize::MAX).min(MAX_CODE_BYTES);
        let (mut question, mut shown_files) =
            question::about_finding(found, self.change, &self.settings.setup, max_bytes);
        question.push(&question::replies(&found.replies, max_bytes / 3));
        if let Some(carryover) = only_new_since {
            let (lines, files) = question::new_code(carryover, found, self.change, max_bytes / 3);
            question.push(&lines);
            shown_files.extend(files);
        }
        (question, shown_files)
    }

    fn first_prompt(&self, id: &str, question: &Redacted, found: &TrackedFinding<'_>, with_tools: bool) -> FirstPrompt {
        let mut tools = Vec::new();
        let mut about_tests = String::new();
        if with_tools {
            tools = tools::list(&self.change.workspace, &self.settings.setup, self.scanners);
            if let Some(prover) = self.prover {
                tools.push(prover.tool(&found.finding));
                about_tests = prover.instructions();
            }
        }
        let toolbox = Toolbox::new(tools);
        let system = [
            include_str!("../../prompts/verify.md"),
            &about_tests,
            &assize_conversation::tool_instructions(&toolbox, &self.settings.config().deliberation),
            assize_conversation::language_instruction(self.settings.locale()),
            &crate::prompt::date_of_change(self.change, self.settings),
        ];
        let system = Redacted::instructions(&system.concat());
        FirstPrompt { id: id.to_owned(), toolbox, system, question: question.clone() }
    }

    /// Takes the verifier's word, except that a refutation counts only if its quote is real code. Also returns that code.
    fn judge(
        &self,
        answer: Answer,
        found: &TrackedFinding<'_>,
        shown_files: &[String],
        only_new_since: Option<&Carryover<'_>>,
    ) -> (Verification, Option<Location>) {
        let mut verification = Verification::new(answer.verdict, clean_prose(&answer.reason));
        verification.quote = clean_prose(&answer.quote);
        if answer.verdict == Judgement::Confirmed {
            verification.reach = answer.reach;
            verification.harm = answer.harm;
        }
        if verification.verdict != Judgement::Refuted {
            return (verification, None);
        }
        let may_refute = |line: &str| only_new_since.is_none_or(|carryover| carryover.is_new(line));
        match refutation::quoted_code(&verification.quote, found, shown_files, self.change, &may_refute) {
            Some(refutation) => (verification, Some(refutation)),
            None => {
                let message = if only_new_since.is_some() { "verifier-nothing-new" } else { "verifier-unfounded" };
                (uncertain(Redacted::new(&say!(self.settings.locale(), message))), None)
            }
        }
    }
}

pub(super) fn uncertain(reason: Redacted) -> Verification {
    Verification::new(Judgement::Uncertain, reason)
}
