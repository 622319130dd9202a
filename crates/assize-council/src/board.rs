//! A board with its models connected, and taking its votes phase by phase.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use assize_change::Workspace;
use assize_config::Config;
use assize_conversation::{UsageMark, UsedFallback};
use assize_core::council::{Council, DecisionBasis};
use assize_core::pack::Pack;
use assize_core::text::{clip, estimate_tokens};
use assize_core::{Locale, Record, Redacted, say};
use assize_host::{Host, Refusal};
use assize_model::{Availability, Ledger, Model};
use assize_system::parallel;

use crate::board_file::{BoardFile, Member};
use crate::evidence::Evidence;
use crate::member::{self, OVERHEAD_TOKENS, Poll};
use crate::options::Options;

enum Voters {
    Offline,
    /// No model may be replaced by rules, and none is there. The text says why.
    Unavailable(String),
    /// One for each member: its model, or why it has none.
    Models(Vec<Result<Arc<dyn Model>, String>>),
}

/// A board that is ready to vote. Making one finds every fault that is not a model's.
pub struct Board<'a> {
    host: &'a Host,
    config: &'a Config,
    file: BoardFile,
    voters: Voters,
    context: Option<Pack>,
    /// Says how the context differs from the files on disk, if it does.
    staleness: Option<String>,
}

impl<'a> Board<'a> {
    pub fn new(host: &'a Host, config: &'a Config, options: &Options) -> Result<Self, Refusal> {
        let locale = config.review.language;
        let file = BoardFile::read(&host.dir, options.board.as_deref())?;
        let connect = |member: &Member| {
            let mut settings = host.models.clone();
            if let Some(provider) = &member.provider {
                settings = settings.with_provider(provider)?;
            }
            member.model.iter().fold(settings, |settings, model| settings.with_model(model)).connect()
        };
        let found: Vec<Availability> =
            if options.offline { Vec::new() } else { file.members.iter().map(connect).collect::<Result<_, _>>()? };
        let model_of = |availability: &Availability| match availability {
            Availability::Ready(model) => Ok(Arc::clone(model)),
            Availability::Withheld(variable) => Err(say!(locale, "model-withheld", variable = variable.as_str())),
            Availability::NotConfigured => Err(say!(locale, "model-required")),
        };
        let models: Vec<_> = found.iter().map(model_of).collect();
        let withheld = found
            .iter()
            .filter(|found| matches!(found, Availability::Withheld(_)))
            .find_map(|found| model_of(found).err());
        let voters = match withheld {
            _ if models.iter().any(Result::is_ok) => Voters::Models(models),
            Some(cause) => Voters::Unavailable(cause),
            None if options.require_model || config.review.require_model => {
                Voters::Unavailable(say!(locale, "model-required"))
            }
            None => Voters::Offline,
        };
        let context = options.context.as_deref().map(|path| read_context(host, path)).transpose()?;
        let staleness = context.as_ref().zip(options.context.as_ref()).and_then(|(context, path)| {
            let differences = assize_pack::differences_on_disk(context, &host.dir, locale);
            let (pack, what) = (path.display().to_string(), clip(&differences.join("; "), 400).into_owned());
            (!differences.is_empty())
                .then(|| say!(locale, "context-stale", pack = pack, count = differences.len(), what = what))
        });
        Ok(Self { host, config, file, voters, context, staleness })
    }

    pub fn locale(&self) -> Locale {
        self.config.review.language
    }

    fn models(&self) -> Vec<&dyn Model> {
        match &self.voters {
            Voters::Models(voters) => voters.iter().flatten().map(Arc::as_ref).collect(),
            _ => Vec::new(),
        }
    }

    /// The model of the member who speaks last, among those who have one.
    pub fn last_model(&self) -> Option<Arc<dyn Model>> {
        let Voters::Models(models) = &self.voters else { return None };
        let ready = self
            .file
            .members
            .iter()
            .zip(models)
            .filter_map(|(member, model)| Some((member.phase(), model.as_ref().ok()?)));
        ready.max_by_key(|(phase, _)| *phase).map(|(_, model)| Arc::clone(model))
    }

    /// The bytes of evidence that every member can take.
    pub fn room(&self) -> usize {
        let budgets = self
            .models()
            .into_iter()
            .map(|model| assize_conversation::prompt_budget(self.config, assize_conversation::window(model)));
        let tokens = budgets.min().unwrap_or_else(|| assize_conversation::prompt_budget(self.config, None));
        usize::try_from(tokens.saturating_sub(OVERHEAD_TOKENS).saturating_mul(4)).unwrap_or(usize::MAX)
    }

    /// Refuses a matter that a member could not read whole.
    pub fn check_size(&self, evidence: &Evidence) -> Result<(), Refusal> {
        let size = member::present(&evidence.matter).len();
        if self.models().is_empty() || size <= self.room() {
            return Ok(());
        }
        let needed = estimate_tokens(size);
        let room = estimate_tokens(self.room());
        Err(Refusal::Usage(format!(
            "the evidence takes about {needed} tokens and a member can read {room}; shorten it or raise review.max_prompt_tokens"
        )))
    }

    /// Takes the votes and counts them. A board is never rerun.
    pub fn vote(&self, evidence: Evidence, workspace: Option<&Workspace>, ledger: &Ledger) -> Council {
        let locale = evidence.locale;
        let mut council = Council {
            language: locale,
            quorum: self.file.quorum,
            thresholds: self.file.thresholds,
            offline: matches!(self.voters, Voters::Offline),
            context: self.context.as_ref().map(|pack| pack.id.clone()),
            notes: self.staleness.iter().map(|note| Redacted::new(note)).collect(),
            ..Council::without_votes(evidence.matter.clone(), DecisionBasis::NoEvidence)
        };
        if evidence.matter.signals.is_empty() {
            return council;
        }
        let start = UsageMark::now(ledger);
        let members = &self.file.members;
        let mut fallbacks = Vec::new();
        match &self.voters {
            Voters::Offline => {
                council.votes =
                    members.iter().map(|member| evidence.offline_vote(member.blank_vote("offline"))).collect()
            }
            Voters::Unavailable(cause) => {
                council.reason = DecisionBasis::ModelUnavailable;
                council.votes = members.iter().map(|member| member.absent("", cause)).collect();
            }
            Voters::Models(voters) => {
                let poll = Poll {
                    host: self.host,
                    config: self.config,
                    board: &self.file,
                    evidence: &evidence,
                    context: self.context.as_ref(),
                    staleness: self.staleness.as_deref(),
                    workspace,
                    ledger,
                };
                for phase in members.iter().map(Member::phase).collect::<BTreeSet<_>>() {
                    let speaking: Vec<_> =
                        members.iter().zip(voters).filter(|(member, _)| member.phase() == phase).collect();
                    let votes = parallel::map(&speaking, speaking.len(), |(member, model)| match model {
                        Ok(model) => poll.vote(member, model.as_ref(), &council.votes),
                        Err(cause) => (member.absent("", cause), Vec::new()),
                    });
                    for (vote, used_fallbacks) in votes {
                        council.votes.push(vote);
                        for UsedFallback { model, note } in used_fallbacks {
                            if !fallbacks.contains(&model) {
                                fallbacks.push(model);
                                council.notes.push(Redacted::new(&note));
                            }
                        }
                    }
                }
                if self.host.is_out_of_time() {
                    council.reason = DecisionBasis::Timeout;
                }
            }
        }
        for vote in council.votes.iter_mut().filter(|vote| vote.error.is_none() && vote.weight * vote.trust <= 0.0) {
            vote.error = Some(Redacted::new(&say!(locale, "no-weight")));
        }
        let cited =
            council.votes.iter().flat_map(|vote| &vote.cites).filter(|cite| evidence.matter.cited(cite).is_none());
        council.files = cited.map(Redacted::to_string).collect::<BTreeSet<_>>().into_iter().collect();

        let models = self.models();
        council.usage = start.since(&models, &fallbacks);
        if models.len() > 1 && models.iter().all(|model| model.identity() == models[0].identity()) {
            council.notes.push(Redacted::new(&say!(locale, "one-model", model = models[0].name())));
        }
        council.counted()
    }
}

fn read_context(host: &Host, path: &Path) -> Result<Pack, Refusal> {
    match assize_host::files::read_record_with_json(&host.dir.join(path))? {
        (Record::Pack(pack), json) if assize_core::pack::id_of(json["layers"].clone()) == pack.id => Ok(*pack),
        (Record::Pack(_), _) => {
            Err(Refusal::Usage(format!("{} was edited after it was sealed; make it again", path.display())))
        }
        _ => Err(Refusal::Usage(format!("{} is not a pack from `assize context-pack`", path.display()))),
    }
}
