//! A board that is ready to vote, and the collection of its votes.

use std::collections::BTreeSet;
use std::sync::Arc;

use assize_change::Workspace;
use assize_config::Config;
use assize_conversation::{UsageMark, UsedFallback, input_window, prompt_budget};
use assize_core::council::{Council, DecisionBasis, Vote};
use assize_core::text::estimate_tokens;
use assize_core::{Locale, Redacted, say};
use assize_host::{Host, Refusal};
use assize_model::{Ledger, Model};

use crate::board_file::BoardFile;
use crate::context::Context;
use crate::evidence::Evidence;
use crate::offline;
use crate::options::Options;
use crate::poll::Poll;
use crate::prompt::{self, OVERHEAD_TOKENS};
use crate::voters::Voters;

/// A board with its file read and its models connected.
pub struct Board<'a> {
    host: &'a Host,
    config: &'a Config,
    file: BoardFile,
    voters: Voters,
    context: Option<Context>,
}

impl<'a> Board<'a> {
    /// Sets up a board. Every mistake in the options and the files is reported here, before any model is called.
    pub fn new(host: &'a Host, config: &'a Config, options: &Options) -> Result<Self, Refusal> {
        let locale = config.review.language;
        let file = BoardFile::read(&host.dir, options.board.as_deref())?;
        let voters = Voters::connect(host, config, options, &file.members)?;
        let context = options.context.as_deref().map(|path| Context::read(host, path, locale)).transpose()?;
        Ok(Self { host, config, file, voters, context })
    }

    pub fn locale(&self) -> Locale {
        self.config.review.language
    }

    /// Returns the model of the member that votes last, among the members that have a model.
    pub fn last_model(&self) -> Option<Arc<dyn Model>> {
        let Voters::Models(models) = &self.voters else { return None };
        let members = self.file.members.iter().zip(models);
        let with_model = members.filter_map(|(member, model)| Some((member.phase(), model.as_ref().ok()?)));
        with_model.max_by_key(|(phase, _)| *phase).map(|(_, model)| Arc::clone(model))
    }

    /// Returns how many bytes of evidence fit in the prompt of every member.
    pub fn max_evidence_bytes(&self) -> usize {
        let smallest_window = self.voters.models().into_iter().filter_map(input_window).min();
        let tokens = prompt_budget(self.config, smallest_window).saturating_sub(OVERHEAD_TOKENS);
        usize::try_from(tokens.saturating_mul(4)).unwrap_or(usize::MAX)
    }

    /// Refuses evidence that is too long for some member to read in full.
    pub fn check_size(&self, evidence: &Evidence) -> Result<(), Refusal> {
        let size = prompt::render_question(&evidence.question).len();
        if self.voters.models().is_empty() || size <= self.max_evidence_bytes() {
            return Ok(());
        }
        let needed = estimate_tokens(size);
        let available = estimate_tokens(self.max_evidence_bytes());
        Err(Refusal::Usage(format!(
            "the evidence takes about {needed} tokens and a member can read {available}; shorten it or raise review.max_prompt_tokens"
        )))
    }

    /// Collects the votes and counts them. A board votes once, and is never asked again for a better result.
    pub fn vote(&self, evidence: Evidence, workspace: Option<&Workspace>, ledger: &Ledger) -> Council {
        let locale = evidence.locale;
        let mut council = self.record_without_votes(&evidence);
        if evidence.question.signals.is_empty() {
            return council;
        }

        let usage_mark = UsageMark::now(ledger);
        let members = &self.file.members;
        let mut fallback_names = Vec::new();
        match &self.voters {
            Voters::Offline => council.votes = members.iter().map(|member| offline::vote(member, &evidence)).collect(),
            Voters::Unavailable(cause) => {
                council.reason = DecisionBasis::ModelUnavailable;
                council.votes = members.iter().map(|member| member.invalid_vote("", cause)).collect();
            }
            Voters::Models(models) => {
                let poll = Poll {
                    host: self.host,
                    config: self.config,
                    board: &self.file,
                    evidence: &evidence,
                    context: self.context.as_ref(),
                    workspace,
                    ledger,
                };
                let (votes, used_fallbacks) = poll.ask_all(models);
                council.votes = votes;
                for UsedFallback { model, note } in used_fallbacks {
                    if !fallback_names.contains(&model) {
                        fallback_names.push(model);
                        council.notes.push(Redacted::new(&note));
                    }
                }
                if self.host.is_out_of_time() {
                    council.reason = DecisionBasis::Timeout;
                }
            }
        }
        invalidate_weightless_votes(&mut council.votes, locale);
        council.files = cited_files(&council.votes, &evidence);

        let models = self.voters.models();
        council.usage = usage_mark.since(&models, &fallback_names);
        if models.len() > 1 && models.iter().all(|model| model.identity() == models[0].identity()) {
            council.notes.push(Redacted::new(&say!(locale, "one-model", model = models[0].name())));
        }
        council.counted()
    }

    fn record_without_votes(&self, evidence: &Evidence) -> Council {
        let stale_warning = self.context.as_ref().and_then(|context| context.stale_warning.as_deref());
        Council {
            language: evidence.locale,
            quorum: self.file.quorum,
            thresholds: self.file.thresholds,
            offline: matches!(self.voters, Voters::Offline),
            context: self.context.as_ref().map(|context| context.pack.id.clone()),
            notes: Vec::from_iter(stale_warning.map(Redacted::new)),
            ..Council::without_votes(evidence.question.clone(), DecisionBasis::NoEvidence)
        }
    }
}

fn invalidate_weightless_votes(votes: &mut [Vote], locale: Locale) {
    for vote in votes {
        if vote.error.is_none() && vote.weight * vote.trust <= 0.0 {
            vote.error = Some(Redacted::new(&say!(locale, "no-weight")));
        }
    }
}

/// Returns the distinct citations, sorted, that name a file and not a signal or a constraint.
fn cited_files(votes: &[Vote], evidence: &Evidence) -> Vec<String> {
    let citations = votes.iter().flat_map(|vote| &vote.cites);
    let files: BTreeSet<String> =
        citations.filter(|cite| evidence.question.cited(cite).is_none()).map(Redacted::to_string).collect();
    files.into_iter().collect()
}
