//! Connects each member of a board to its model, and decides whether rules may vote instead.

use std::sync::Arc;

use assize_config::Config;
use assize_core::{Locale, say};
use assize_host::{Host, Refusal};
use assize_model::{Availability, Model};

use crate::board_file::Member;
use crate::options::Options;

/// A member's model, or the message that says why it has none.
pub(crate) type MemberModel = Result<Arc<dyn Model>, String>;

/// What casts the votes of a board.
pub(crate) enum Voters {
    /// Rules vote, and no model is called.
    Offline,
    /// No member has a model, and rules may not vote instead. The text says why.
    Unavailable(String),
    /// Models vote. The list has an entry for each member, and at least one entry is a model.
    Models(Vec<MemberModel>),
}

impl Voters {
    pub(crate) fn connect(
        host: &Host,
        config: &Config,
        options: &Options,
        members: &[Member],
    ) -> Result<Self, Refusal> {
        let locale = config.review.language;
        let mut availabilities = Vec::new();
        if !options.offline {
            for member in members {
                availabilities.push(connect_member(host, member)?);
            }
        }
        if availabilities.iter().any(|availability| matches!(availability, Availability::Ready(_))) {
            let models = availabilities.into_iter().map(|availability| into_model(availability, locale));
            return Ok(Self::Models(models.collect()));
        }
        // An empty variable, as on a pull request from a fork, shows that a model was meant to vote.
        for availability in availabilities {
            if let Availability::Withheld(variable) = availability {
                return Ok(Self::Unavailable(say!(locale, "model-withheld", variable = variable)));
            }
        }
        if options.require_model || config.review.require_model {
            return Ok(Self::Unavailable(say!(locale, "model-required")));
        }
        Ok(Self::Offline)
    }

    /// Returns the model of each member that has one.
    pub(crate) fn models(&self) -> Vec<&dyn Model> {
        match self {
            Self::Models(models) => models.iter().flatten().map(Arc::as_ref).collect(),
            Self::Offline | Self::Unavailable(_) => Vec::new(),
        }
    }
}

/// Connects with the host's model settings, overridden by the member's own provider and model.
fn connect_member(host: &Host, member: &Member) -> Result<Availability, Refusal> {
    let mut settings = host.models.clone();
    if let Some(provider) = &member.provider {
        settings = settings.with_provider(provider)?;
    }
    if let Some(model) = &member.model {
        settings = settings.with_model(model);
    }
    Ok(settings.connect()?)
}

fn into_model(availability: Availability, locale: Locale) -> MemberModel {
    match availability {
        Availability::Ready(model) => Ok(model),
        Availability::Withheld(variable) => Err(say!(locale, "model-withheld", variable = variable)),
        Availability::NotConfigured => Err(say!(locale, "model-required")),
    }
}
