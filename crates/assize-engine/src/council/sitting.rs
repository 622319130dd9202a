//! Seating a board, and taking its votes phase by phase.

use std::collections::BTreeSet;
use std::sync::Arc;

use assize_core::council::{Council, Ground, Vote};
use assize_core::pack::Pack;
use assize_core::text::estimate_tokens;
use assize_core::{Redacted, say};
use assize_model::{Availability, Ledger, Model};

use super::board::{Board, Member};
use super::member::{self, Hearing};
use super::{Docket, Options};
use crate::config::Config;
use crate::deliberation::{self, usage_record};
use crate::tools::Workspace;
use crate::{Host, Refusal, parallel};

/// What a prompt needs beside the matter: the role, the tools and the earlier votes.
pub(super) const OVERHEAD_TOKENS: u64 = 1500;

enum Seats {
    Offline,
    /// No model may be replaced by rules, and none is there. The text says why.
    Unavailable(String),
    /// One for each member: its model, or why it has none.
    Models(Vec<Result<Arc<dyn Model>, String>>),
}

/// A board that is ready to sit. Making one finds every fault that is not a model's.
pub(crate) struct Bench<'a> {
    host: &'a Host,
    config: &'a Config,
    board: Board,
    seats: Seats,
    context: Option<Pack>,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(host: &'a Host, config: &'a Config, options: &Options) -> Result<Self, Refusal> {
        let locale = config.review.language;
        let board = Board::read(&host.dir, options.board.as_deref())?;
        let connect = |member: &Member| {
            let mut settings = host.models.clone();
            if let Some(provider) = &member.provider {
                settings = settings.with_provider(provider)?;
            }
            member.model.iter().fold(settings, |settings, model| settings.with_model(model)).connect()
        };
        let found: Vec<Availability> =
            if options.offline { Vec::new() } else { board.members.iter().map(connect).collect::<Result<_, _>>()? };
        let seat = |availability: &Availability| match availability {
            Availability::Ready(model) => Ok(Arc::clone(model)),
            Availability::Withheld(variable) => Err(say!(locale, "model-withheld", variable = variable.as_str())),
            Availability::NotConfigured => Err(say!(locale, "model-required")),
        };
        let models: Vec<_> = found.iter().map(seat).collect();
        let withheld =
            found.iter().filter(|found| matches!(found, Availability::Withheld(_))).find_map(|found| seat(found).err());
        let seats = match withheld {
            _ if models.iter().any(Result::is_ok) => Seats::Models(models),
            Some(cause) => Seats::Unavailable(cause),
            None if options.require_model || config.review.require_model => {
                Seats::Unavailable(say!(locale, "model-required"))
            }
            None => Seats::Offline,
        };
        let context = options.context.as_deref().map(|path| super::read_context(host, path)).transpose()?;
        Ok(Self { host, config, board, seats, context })
    }

    fn models(&self) -> Vec<&dyn Model> {
        match &self.seats {
            Seats::Models(seats) => seats.iter().flatten().map(Arc::as_ref).collect(),
            _ => Vec::new(),
        }
    }

    /// The bytes of evidence that every member can take.
    pub(crate) fn room(&self) -> usize {
        let budgets = self.models().into_iter().map(|model| deliberation::prompt_budget(self.config, Some(model)));
        let tokens = budgets.min().unwrap_or_else(|| deliberation::prompt_budget(self.config, None));
        usize::try_from(tokens.saturating_sub(OVERHEAD_TOKENS).saturating_mul(4)).unwrap_or(usize::MAX)
    }

    /// Refuses a matter that a member could not read whole.
    pub(crate) fn check_size(&self, docket: &Docket) -> Result<(), Refusal> {
        let size = member::present(&docket.matter).len();
        if self.models().is_empty() || size <= self.room() {
            return Ok(());
        }
        let (needed, room) = (estimate_tokens(size), estimate_tokens(self.room()));
        Err(Refusal::Usage(format!(
            "the evidence takes about {needed} tokens and a member can read {room}; shorten it or raise review.max_prompt_tokens"
        )))
    }

    /// Takes the votes and counts them. A board is never rerun.
    pub(crate) fn sit(&self, docket: Docket, workspace: Option<&Workspace>, ledger: &Ledger) -> Council {
        let locale = docket.locale;
        let mut council = Council {
            language: locale,
            quorum: self.board.quorum,
            thresholds: self.board.thresholds,
            offline: matches!(self.seats, Seats::Offline),
            context: self.context.as_ref().map(|pack| pack.id.clone()),
            ..Council::unheld(docket.matter.clone(), Ground::NoEvidence)
        };
        if docket.matter.signals.is_empty() {
            return council;
        }
        let before = (ledger.usage(), ledger.calls());
        let members = &self.board.members;
        match &self.seats {
            Seats::Offline => {
                council.votes = members.iter().map(|member| docket.offline_vote(blank(member, "offline"))).collect()
            }
            Seats::Unavailable(cause) => {
                council.reason = Ground::ModelUnavailable;
                council.votes = members.iter().map(|member| absent(blank(member, ""), cause)).collect();
            }
            Seats::Models(seats) => {
                let hearing = Hearing {
                    host: self.host,
                    config: self.config,
                    board: &self.board,
                    docket: &docket,
                    context: self.context.as_ref(),
                    workspace,
                    ledger,
                };
                for phase in members.iter().map(Member::phase).collect::<BTreeSet<_>>() {
                    let speaking: Vec<_> =
                        members.iter().zip(seats).filter(|(member, _)| member.phase() == phase).collect();
                    let votes = parallel::map(&speaking, speaking.len(), |(member, seat)| match seat {
                        Ok(model) => hearing.vote(member, model.as_ref(), &council.votes),
                        Err(cause) => absent(blank(member, ""), cause),
                    });
                    council.votes.extend(votes);
                }
                if self.host.is_out_of_time() {
                    council.reason = Ground::Timeout;
                }
            }
        }
        for vote in council.votes.iter_mut().filter(|vote| vote.error.is_none() && vote.weight * vote.trust <= 0.0) {
            vote.error = Some(Redacted::new(&say!(locale, "no-weight")));
        }
        let cited =
            council.votes.iter().flat_map(|vote| &vote.cites).filter(|cite| docket.matter.cited(cite).is_none());
        council.files = cited.map(Redacted::to_string).collect::<BTreeSet<_>>().into_iter().collect();

        let models = self.models();
        council.usage = usage_record(&models, ledger, before);
        if models.len() > 1 && models.iter().all(|model| model.identity() == models[0].identity()) {
            council.notes.push(Redacted::new(&say!(locale, "one-model", model = models[0].name())));
        }
        council.counted()
    }
}

/// A member's entry in the record, before it has voted.
pub(super) fn blank(member: &Member, model: &str) -> Vote {
    let (role, phase, weight, trust) = (member.role(), member.phase(), member.weight, member.trust);
    Vote { member: member.name.clone(), role, phase, model: model.to_owned(), weight, trust, ..Vote::default() }
}

pub(super) fn absent(blank: Vote, cause: &str) -> Vote {
    Vote { error: Some(Redacted::new(cause)), ..blank }
}
