//! Creates the model that the settings describe, or explains why there is none.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{Availability, DEFAULT_REQUEST_SECONDS, DEFAULT_RETRY_SECONDS, Settings};
use crate::client::Client;
use crate::credentials::Credentials;
use crate::endpoint::Endpoint;
use crate::fixture::Fixture;
use crate::program::{Program, ProgramKind};
use crate::provider::{self, Address, SAFE_OUTPUT_TOKENS};
use crate::remote::RemoteModel;
use crate::server::Server;
use crate::variable::Variable;
use crate::wire::Options;
use crate::{Model, SettingsError};

impl Settings {
    /// Creates the model. This reads the fixture and `ASSIZE_CA_FILE` if they are set, but opens no connection.
    pub fn connect(&self) -> Result<Availability, SettingsError> {
        if let Some(path) = self.fixture.value() {
            let fixture = Fixture::load(Path::new(path), self.context_tokens, self.output_limit(SAFE_OUTPUT_TOKENS))?;
            return Ok(Availability::Ready(Arc::new(fixture)));
        }
        match self.provider().program_kind() {
            Some(kind) => self.connect_program(kind),
            None => self.connect_server(),
        }
    }

    fn connect_server(&self) -> Result<Availability, SettingsError> {
        let provider = self.provider();
        let key = self.api_key();
        let lacks_key = provider.needs_key && key.set.is_none() && self.key_command.is_none();
        if lacks_key && let Some(name) = key.empty {
            return Ok(Availability::Withheld(name.into()));
        }
        let Some(model) = self.model.value() else { return self.explain_incomplete() };
        let Some(base_url) = self.resolve_base_url()? else { return self.explain_incomplete() };
        // A server at a custom address may need no key.
        if lacks_key && self.base_url.set.is_none() {
            return self.explain_missing_key();
        }
        if let Some((name, value)) = &key.set
            && !value.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        {
            return Err(SettingsError(format!(
                "{name} holds a line break or a non-ASCII character; copy the key again"
            )));
        }
        let server = self.server(base_url, key.value().map(str::to_owned))?;
        let options = Options {
            model: model.into(),
            max_output_tokens: self.output_limit(provider.output_tokens),
            is_limit_chosen: self.max_output_tokens.is_some(),
            context_tokens: self.context_tokens,
            temperature: self.temperature,
            effort: self.effort.clone(),
        };
        Ok(Availability::Ready(Arc::new(RemoteModel::new(provider, server, options, self.fallbacks(model)?)?)))
    }

    /// Returns `ASSIZE_API_KEY`, or else the selected provider's own key variable.
    fn api_key(&self) -> Variable {
        let provider_key = self.provider_keys.iter().find(|(name, _)| *name == self.provider().name);
        let provider_key = provider_key.map(|(_, key)| key.clone()).unwrap_or_default();
        Variable { set: self.key.set.clone().or(provider_key.set), empty: self.key.empty.or(provider_key.empty) }
    }

    /// Returns `ASSIZE_BASE_URL`, or else the provider's default address if it has one.
    fn resolve_base_url(&self) -> Result<Option<String>, SettingsError> {
        if let Some(url) = self.base_url.value() {
            return Ok(Some(url.to_owned()));
        }
        match self.provider().address {
            Address::Fixed(url) => Ok(Some(url.to_owned())),
            Address::Regional(build_url) => build_url(&self.cloud).map(Some),
            Address::Unknown | Address::Program(_) => Ok(None),
        }
    }

    fn server(&self, base_url: String, key: Option<String>) -> Result<Server, SettingsError> {
        let endpoint = Endpoint::new(&base_url, str::to_owned)?;
        let agent = self.network.agent(&endpoint.uri).map_err(|error| SettingsError(error.to_string()))?;
        Ok(Server {
            base_url,
            client: Client::new(agent, self.request_timeout()),
            credentials: Credentials { key, command: self.key_command.clone(), headers: self.headers.clone() },
            retry_time: Duration::from_secs_f64(self.retry_seconds.unwrap_or(DEFAULT_RETRY_SECONDS)),
        })
    }

    fn connect_program(&self, kind: ProgramKind) -> Result<Availability, SettingsError> {
        let provider = self.provider();
        let mut script = "";
        let mut keys = self.program_keys.clone();
        if kind == ProgramKind::Shell {
            // The operator's command may call any provider, so it gets all the keys.
            script = match (self.command.value(), self.command.empty) {
                (Some(script), _) => script,
                (None, Some(name)) => return Ok(Availability::Withheld(name.into())),
                (None, None) => {
                    return Err(SettingsError(
                        "the provider command needs ASSIZE_COMMAND, the program that answers".into(),
                    ));
                }
            };
        } else {
            keys.retain(|(name, _)| provider.key_variables.contains(name));
        }
        let mut environment = self.program_environment.clone();
        environment.extend(keys.iter().map(|(name, key)| (name.into(), key.into())));
        let model = self.model.value();
        let name = model.map_or_else(|| provider.name.to_owned(), |model| format!("{model}@{}", provider.name));
        Ok(Availability::Ready(Arc::new(Program {
            kind,
            script: script.to_owned(),
            model: model.map(str::to_owned),
            name,
            environment,
            keys: keys.into_iter().map(|(_, key)| key).collect(),
            timeout: self.request_timeout(),
            context_tokens: self.context_tokens,
            max_output_tokens: self.output_limit(provider.output_tokens),
            fallbacks: self.fallbacks(model.unwrap_or(provider.name))?,
        })))
    }

    fn request_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.request_seconds.unwrap_or(DEFAULT_REQUEST_SECONDS))
    }

    /// Returns the operator's output limit, or else `default` capped at a quarter of the context window.
    fn output_limit(&self, default: u64) -> u64 {
        let capped_default = self.context_tokens.map_or(default, |window| (window / 4).clamp(1, default));
        self.max_output_tokens.unwrap_or(capped_default)
    }

    /// Creates the models in `ASSIZE_FALLBACK_MODELS`, except the `primary` model and any whose key is withheld.
    fn fallbacks(&self, primary: &str) -> Result<Vec<Arc<dyn Model>>, SettingsError> {
        let mut models = Vec::new();
        for entry in self.fallback_models.items().filter(|entry| *entry != primary) {
            let availability = self.for_fallback(entry)?.connect();
            match availability.map_err(|error| SettingsError(format!("ASSIZE_FALLBACK_MODELS: {error}")))? {
                Availability::Ready(model) => models.push(model),
                Availability::Withheld(_) | Availability::NotConfigured => {}
            }
        }
        Ok(models)
    }

    /// Returns the settings for one fallback, written as `MODEL`, `MODEL@PROVIDER` or the name of a program provider.
    fn for_fallback(&self, entry: &str) -> Result<Self, SettingsError> {
        let settings = self.clone().without_fallbacks();
        // What follows `@` is not always a provider: on Vertex, a model's name may end in `@VERSION`.
        if let Some((model, provider)) = entry.rsplit_once('@')
            && provider::find(provider).is_ok()
        {
            return Ok(settings.with_provider(provider)?.with_model(model));
        }
        if provider::find(entry).is_ok_and(|provider| provider.program_kind().is_some()) {
            return settings.with_provider(entry);
        }
        Ok(settings.with_model(entry))
    }

    /// Returns the outcome for a provider that needs a key and has none.
    fn explain_missing_key(&self) -> Result<Availability, SettingsError> {
        if let Some(name) = self.base_url.empty {
            return Ok(Availability::Withheld(name.into()));
        }
        let provider = self.provider();
        Err(SettingsError(format!(
            "the provider {} needs a key; set {} or, if it is the provider in ASSIZE_PROVIDER, \
             ASSIZE_API_KEY or ASSIZE_API_KEY_COMMAND",
            provider.name,
            provider.key_variables.join(" or ")
        )))
    }

    /// Returns the outcome for settings that lack the model's name or its address.
    fn explain_incomplete(&self) -> Result<Availability, SettingsError> {
        let empty_variables = [
            self.model.empty,
            self.base_url.empty,
            self.empty_provider,
            self.key.empty,
            self.fixture.empty,
            self.empty_context_tokens,
        ];
        if let Some(name) = empty_variables.into_iter().flatten().next() {
            return Ok(Availability::Withheld(name.into()));
        }
        let problem = if let Some(model) = self.model.value() {
            match self.provider {
                Some(provider) => format!("the provider {} has no default address; set ASSIZE_BASE_URL", provider.name),
                None => format!("nothing says where the model {model:?} is; set ASSIZE_PROVIDER or ASSIZE_BASE_URL"),
            }
        } else if self.provider.is_some() || self.base_url.set.is_some() {
            "a model server is set but no model; set ASSIZE_MODEL or pass --model".into()
        } else if self.command.set.is_some() {
            "ASSIZE_COMMAND is set but not ASSIZE_PROVIDER=command".into()
        } else if let Some((name, _)) = &self.key.set {
            format!("{name} is set but no model; set ASSIZE_MODEL, and ASSIZE_PROVIDER or ASSIZE_BASE_URL, or unset it")
        } else {
            return Ok(Availability::NotConfigured);
        };
        Err(SettingsError(problem))
    }
}
