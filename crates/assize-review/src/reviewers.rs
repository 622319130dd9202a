//! Who judges a change besides the scanners: the reviewing model, the verifier and a board.
//!
//! They are either live, or played back from a record for `assize verify`. The stages treat both alike.

use std::sync::Arc;

use assize_conversation::{ModelClient, UsageMark, model_names, paid_usage};
use assize_core::audit::Audit;
use assize_core::council::Council;
use assize_core::replay::{ModelFacts, Replay};
use assize_core::usage::UsageRecord;
use assize_core::{Problem, Reason, say};
use assize_council::Board;
use assize_host::Refusal;
use assize_model::{Availability, Ledger, Model};

use crate::confirm::TriedTests;
use crate::load::Settings;

/// The models that the operator has chosen for a review.
pub struct ChosenModels {
    reviewer: Availability,
    /// None if the reviewer verifies its own findings.
    verifier: Option<Arc<dyn Model>>,
}

impl ChosenModels {
    /// Adds to `reviewer` the verifier that `settings` names, if there is one.
    pub fn new(reviewer: Availability, settings: &assize_model::Settings) -> Result<Self, Refusal> {
        let mut verifier = None;
        if matches!(reviewer, Availability::Ready(_))
            && let Some(verifier_settings) = settings.for_verifier()
            && let Availability::Ready(model) = verifier_settings.connect()?
        {
            verifier = Some(model);
        }
        Ok(Self { reviewer, verifier })
    }
}

/// The models and the board of one review.
pub struct Reviewers<'a> {
    /// The model that reads the change. None in a review by the scanners alone.
    pub(crate) model: Option<ModelClient<'a>>,
    /// The verifier, if it is another model.
    pub(crate) own_verifier: Option<ModelClient<'a>>,
    /// Set if there is no model although the review needs one.
    pub(crate) missing_model: Option<Problem>,
    pub(crate) board: Option<BoardSource<'a>>,
    usage: UsageSource<'a>,
}

/// Where a board's votes come from.
pub(crate) enum BoardSource<'a> {
    Live { board: &'a Board<'a>, goal: Option<&'a str>, ledger: &'a Ledger },
    Recorded(&'a Council),
}

/// Where the figures for tokens and cost come from.
enum UsageSource<'a> {
    /// A mission shares one ledger among its boards and reviews, so only what was used after `start` counts.
    Ledger {
        start: UsageMark<'a>,
        model: Option<&'a dyn Model>,
    },
    Recorded {
        replay: &'a Replay,
        council: Option<&'a Council>,
    },
}

impl<'a> Reviewers<'a> {
    pub fn live(chosen: &'a ChosenModels, ledger: &'a Ledger, settings: &'a Settings) -> Self {
        let (model, missing_model) = match &chosen.reviewer {
            Availability::Ready(model) => (Some(model.as_ref()), None),
            Availability::NotConfigured => (None, missing_required_model(settings)),
            Availability::Withheld(variable) => {
                let detail = say!(settings.locale(), "model-withheld", variable = variable.as_str());
                (None, Some(Problem::new(Reason::ModelUnavailable, detail)))
            }
        };
        let client = |model: &'a dyn Model| ModelClient::live(model, ledger, settings.host.cache.as_deref());
        Self {
            model: model.map(client),
            own_verifier: chosen.verifier.as_deref().map(client),
            missing_model,
            board: None,
            usage: UsageSource::Ledger { start: UsageMark::now(ledger), model },
        }
    }

    /// Reviewers that say again what they said in `audit`, whose `replay` holds their answers.
    pub fn recorded(audit: &'a Audit, replay: &'a Replay, settings: &Settings) -> Self {
        let client = |facts: &ModelFacts| ModelClient::recorded(facts.clone(), &replay.transcripts);
        let mut reviewers = Self {
            model: replay.model.as_ref().map(client),
            own_verifier: None,
            missing_model: None,
            board: audit.council.as_ref().map(BoardSource::Recorded),
            usage: UsageSource::Recorded { replay, council: audit.council.as_ref() },
        };
        if reviewers.model.is_some() {
            reviewers.own_verifier = audit.verifier.as_ref().map(client);
        } else {
            reviewers.missing_model = replay.model_missing.clone().or_else(|| missing_required_model(settings));
        }
        reviewers
    }

    /// Has `board` vote on the change too. `goal` says what the change is for.
    pub(crate) fn add_board(&mut self, board: &'a Board<'a>, goal: Option<&'a str>, ledger: &'a Ledger) {
        self.board = Some(BoardSource::Live { board, goal, ledger });
    }

    pub(crate) fn model_facts(&self) -> Option<&ModelFacts> {
        self.model.as_ref().map(|client| &client.facts)
    }

    /// Whether a model has to read the change, even if none is there to do it.
    pub(crate) fn is_model_due(&self) -> bool {
        self.model.is_some() || self.missing_model.is_some()
    }

    pub(crate) fn verifier(&self) -> Option<&ModelClient<'a>> {
        self.own_verifier.as_ref().or(self.model.as_ref())
    }

    pub(crate) fn clients(&self) -> impl Iterator<Item = &ModelClient<'a>> {
        self.model.iter().chain(&self.own_verifier)
    }

    /// The tests of the record that is being replayed. They stand in for running any.
    pub(crate) fn recorded_tests(&self) -> Option<&TriedTests> {
        match &self.usage {
            UsageSource::Ledger { .. } => None,
            UsageSource::Recorded { replay, .. } => Some(&replay.tests),
        }
    }

    /// All that this review has used, under the names of the reviewing model and of the `fallbacks` that were asked.
    pub(crate) fn total_usage(&self, fallbacks: &[String]) -> UsageRecord {
        match &self.usage {
            UsageSource::Ledger { start, model } => start.since(model.as_slice(), fallbacks),
            UsageSource::Recorded { replay, council } => {
                let models = paid_usage(&replay.transcripts);
                let board = council.map(|council| council.usage.clone()).unwrap_or_default();
                UsageRecord {
                    model: model_names(replay.model.iter().map(|facts| facts.name.as_str()), fallbacks),
                    input_tokens: models.input_tokens.saturating_add(board.input_tokens),
                    cached_tokens: models.cached_tokens.saturating_add(board.cached_tokens),
                    output_tokens: models.output_tokens.saturating_add(board.output_tokens),
                    ..UsageRecord::default()
                }
            }
        }
    }

    /// Each model's share of the usage, if several were called. A replay does not know the shares.
    pub(crate) fn usage_by_model(&self) -> Vec<UsageRecord> {
        match &self.usage {
            UsageSource::Ledger { start, .. } => start.by_model(),
            UsageSource::Recorded { .. } => Vec::new(),
        }
    }
}

/// The problem of having no model, if the review requires one.
fn missing_required_model(settings: &Settings) -> Option<Problem> {
    if !settings.requires_model {
        return None;
    }
    Some(Problem::new(Reason::ModelUnavailable, say!(settings.locale(), "model-required")))
}
