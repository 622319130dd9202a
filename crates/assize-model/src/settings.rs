//! What the operator's environment says, and the model that follows from it.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::cloud::Cloud;
use crate::credentials::{Credentials, Header, KeyCommand, read_headers};
use crate::endpoint::Endpoint;
use crate::fixture::Fixture;
use crate::http::{Client, Network};
use crate::prices::PriceList;
use crate::program::{Launcher, Program};
use crate::provider::{self, Address, COMPATIBLE, PROVIDERS, Provider, SAFE_OUTPUT_TOKENS};
use crate::remote::Remote;
use crate::server::Server;
use crate::variable::Variable;
use crate::wire::Options;
use crate::{Ledger, Model, Prices, SettingsError};

const KEY_VARIABLES: [&str; 2] = ["ASSIZE_API_KEY", "LLM_API_KEY"];
const OTHER_SECRETS: [&str; 2] = ["ASSIZE_HEADERS", "ASSIZE_API_KEY_COMMAND"];
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
const DEFAULT_REQUEST_SECONDS: f64 = 600.0;
const DEFAULT_RETRY_SECONDS: f64 = 60.0;
const MAX_SECONDS: f64 = 86400.0;

/// Whether there is a model to ask.
#[derive(Clone)]
pub enum Availability {
    Ready(Arc<dyn Model>),
    NotConfigured,
    /// The variable of this name is set but empty, as secrets are on a fork's pull request.
    Withheld(String),
}

/// Whether a variable holds a model's key, and so must be kept from child processes.
pub fn is_secret_variable(name: &str) -> bool {
    let usual = PROVIDERS.iter().flat_map(|provider| provider.key_variables);
    KEY_VARIABLES.iter().chain(&OTHER_SECRETS).chain(usual).any(|secret| secret.eq_ignore_ascii_case(name))
}

/// The operator's choice of model. `Debug` shows no key and no address.
#[derive(Clone, Default)]
pub struct Settings {
    model: Variable,
    verifier_model: Variable,
    fallback_models: Variable,
    provider: Option<&'static Provider>,
    empty_provider: Option<&'static str>,
    base_url: Variable,
    cloud: Cloud,
    key: Variable,
    key_command: Option<Arc<KeyCommand>>,
    usual_keys: Vec<(&'static str, Variable)>,
    headers: Vec<Header>,
    fixture: Variable,
    context_tokens: Option<u64>,
    empty_context_tokens: Option<&'static str>,
    max_output_tokens: Option<u64>,
    temperature: Option<f64>,
    effort: Option<String>,
    request_seconds: Option<f64>,
    retry_seconds: Option<f64>,
    prices: PriceList,
    network: Network,
    command: Variable,
    /// Every provider's usual key that is set, for a program that is the model.
    program_keys: Vec<(&'static str, String)>,
    program_environment: Vec<(OsString, OsString)>,
}

impl Settings {
    /// Reads and checks the variables; opens no file and no connection.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Result<Self, SettingsError> {
        let read = |names: &[&'static str]| Variable::read(&lookup, names);
        let tokens = |variable: &Variable| variable.parse("a whole number above 0", |count: &u64| *count > 0);
        let provider = read(&["ASSIZE_PROVIDER", "LLM_PROVIDER"]);
        let find = |(name, value): &(&str, String)| {
            provider::find(value).map_err(|error| SettingsError(format!("{name}: {error}")))
        };
        let context_tokens = read(&["ASSIZE_CONTEXT_TOKENS"]);
        let efforts = format!("one of {}", EFFORTS.join(", "));
        Ok(Self {
            prices: PriceList::from_variables(&lookup)?,
            model: read(&["ASSIZE_MODEL", "LLM_MODEL"]),
            verifier_model: read(&["ASSIZE_VERIFIER_MODEL"]),
            fallback_models: read(&["ASSIZE_FALLBACK_MODELS"]),
            provider: provider.set.as_ref().map(find).transpose()?,
            empty_provider: provider.empty,
            base_url: read(&["ASSIZE_BASE_URL", "LLM_BASE_URL"]),
            cloud: Cloud::from_variables(&lookup),
            key: read(&KEY_VARIABLES),
            key_command: read(&["ASSIZE_API_KEY_COMMAND"]).value().map(KeyCommand::new),
            usual_keys: PROVIDERS.iter().map(|provider| (provider.name, read(provider.key_variables))).collect(),
            headers: read_headers(&lookup)?,
            fixture: read(&["ASSIZE_LLM_FIXTURE", "AURUMCODE_LLM_FIXTURE"]),
            context_tokens: tokens(&context_tokens)?,
            empty_context_tokens: context_tokens.empty,
            max_output_tokens: tokens(&read(&["ASSIZE_MAX_OUTPUT_TOKENS"]))?,
            temperature: read(&["ASSIZE_TEMPERATURE"]).parse("from 0 to 2", |value| (0.0..=2.0).contains(value))?,
            effort: read(&["ASSIZE_REASONING_EFFORT"])
                .parse(&efforts, |effort: &String| EFFORTS.contains(&effort.as_str()))?,
            request_seconds: read(&["ASSIZE_REQUEST_TIMEOUT"])
                .parse("seconds, above 0 and at most 86400", |seconds| *seconds > 0.0 && *seconds <= MAX_SECONDS)?,
            retry_seconds: read(&["ASSIZE_RETRY_SECONDS"])
                .parse("seconds, from 0 to 86400", |seconds| (0.0..=MAX_SECONDS).contains(seconds))?,
            network: Network::from_variables(&lookup),
            command: read(&["ASSIZE_COMMAND"]),
            program_keys: PROVIDERS
                .iter()
                .flat_map(|provider| provider.key_variables)
                .filter_map(|name| read(&[name]).set)
                .collect(),
            program_environment: Vec::new(),
        })
    }

    /// The same settings, with the environment of a program that is the model. Its usual keys are added to that.
    #[must_use]
    pub fn with_environment(self, program_environment: Vec<(OsString, OsString)>) -> Self {
        Self { program_environment, ..self }
    }

    /// The same settings for another model. A blank name counts as an empty variable.
    pub fn with_model(self, model: &str) -> Self {
        Self { model: Variable::read(&|_| Some(model.into()), &["--model"]), ..self }
    }

    /// The same settings for the verifier, if the operator gave it another model.
    pub fn for_verifier(&self) -> Option<Self> {
        let has_own = self.verifier_model.value().is_some_and(|name| Some(name) != self.model.value());
        (has_own && self.fixture.set.is_none()).then(|| Self { model: self.verifier_model.clone(), ..self.clone() })
    }

    /// The same settings for another provider, which gets its own address and its usual key, never the first one's.
    pub fn with_provider(mut self, provider: &str) -> Result<Self, SettingsError> {
        let provider = provider::find(provider)?;
        if provider.name != self.provider().name {
            self.base_url.set = None;
            self.key.set = None;
            self.key_command = None;
            self.headers.clear();
            self.fallback_models.set = None;
            // A program has a default model of its own, and would not know another provider's.
            self.model.set.take_if(|_| provider.launcher().is_some());
        }
        self.provider = Some(provider);
        Ok(self)
    }

    /// The same settings, with retries that end after `seconds` at the latest.
    #[must_use]
    pub fn retrying_for_at_most(self, seconds: u32) -> Self {
        Self { retry_seconds: Some(self.retry_seconds.unwrap_or(DEFAULT_RETRY_SECONDS).min(seconds.into())), ..self }
    }

    /// The same settings, for a command that is about this one model.
    #[must_use]
    pub fn without_fallbacks(self) -> Self {
        Self { fallback_models: Variable::default(), ..self }
    }

    /// The model's prices, if the operator gave them.
    pub fn prices(&self) -> Option<Prices> {
        self.prices.of(self.model.value().unwrap_or_default()).map(|tariff| tariff.prices)
    }

    /// A ledger that books each model at its own prices. One that has none costs as much as this model.
    pub fn ledger(&self, max_cost_usd: Option<f64>) -> Result<Ledger, SettingsError> {
        let mut prices = self.prices.clone();
        prices.usual = prices.usual.or_else(|| prices.of(self.model.value()?));
        Ledger::with_list(prices, max_cost_usd)
    }

    /// Makes the model. Reads the fixture and the added certificates, if any; opens no connection.
    pub fn connect(&self) -> Result<Availability, SettingsError> {
        if let Some(path) = self.fixture.value() {
            let fixture = Fixture::load(Path::new(path), self.context_tokens, self.output_tokens(SAFE_OUTPUT_TOKENS))?;
            return Ok(Availability::Ready(Arc::new(fixture)));
        }
        let provider = self.provider();
        if let Some(launcher) = provider.launcher() {
            return self.program(launcher);
        }
        let usual_key = self.usual_keys.iter().find(|(name, _)| *name == provider.name).map(|(_, key)| key);
        let key = self.key.set.as_ref().or(usual_key.and_then(|key| key.set.as_ref()));
        let lacks_key = provider.needs_key && key.is_none() && self.key_command.is_none();
        if let Some(name) = self.key.empty.or(usual_key.and_then(|key| key.empty)).filter(|_| lacks_key) {
            return Ok(Availability::Withheld(name.into()));
        }
        let Some(model) = self.model.value() else { return self.incomplete() };
        let base_url = match (self.base_url.value(), &provider.address) {
            (Some(url), _) | (None, &Address::Fixed(url)) => url.to_owned(),
            (None, Address::Regional(address)) => address(&self.cloud)?,
            (None, Address::Unknown | Address::Program(_)) => return self.incomplete(),
        };
        if lacks_key && self.base_url.set.is_none() {
            return match self.base_url.empty {
                Some(name) => Ok(Availability::Withheld(name.into())),
                None => Err(SettingsError(format!(
                    "the provider {} needs a key; set {} or, if it is the provider in ASSIZE_PROVIDER, \
                     ASSIZE_API_KEY or ASSIZE_API_KEY_COMMAND",
                    provider.name,
                    provider.key_variables.join(" or ")
                ))),
            };
        }
        if let Some((name, _)) = key.filter(|(_, key)| !key.bytes().all(|byte| matches!(byte, b' '..=b'~'))) {
            return Err(SettingsError(format!(
                "{name} holds a line break or a non-ASCII character; copy the key again"
            )));
        }
        let server = self.server(base_url, key.map(|(_, key)| key.clone()))?;
        let options = Options {
            model: model.into(),
            max_output_tokens: self.output_tokens(provider.output_tokens),
            is_limit_chosen: self.max_output_tokens.is_some(),
            context_tokens: self.context_tokens,
            temperature: self.temperature,
            effort: self.effort.clone(),
        };
        Ok(Availability::Ready(Arc::new(Remote::new(provider, server, options, self.fallbacks(model)?)?)))
    }

    fn program(&self, launcher: Launcher) -> Result<Availability, SettingsError> {
        let (provider, is_shell) = (self.provider(), launcher == Launcher::Shell);
        let script = match (self.command.value(), self.command.empty) {
            _ if !is_shell => "",
            (Some(script), _) => script,
            (None, Some(name)) => return Ok(Availability::Withheld(name.into())),
            (None, None) => {
                return Err(SettingsError(
                    "the provider command needs ASSIZE_COMMAND, the program that answers".into(),
                ));
            }
        };
        let keys = || self.program_keys.iter().filter(|(name, _)| is_shell || provider.key_variables.contains(name));
        let mut environment = self.program_environment.clone();
        environment.extend(keys().map(|(name, key)| (name.into(), key.into())));
        let model = self.model.value();
        let name = model.map_or_else(|| provider.name.to_owned(), |model| format!("{model}@{}", provider.name));
        Ok(Availability::Ready(Arc::new(Program {
            launcher,
            script: script.to_owned(),
            model: model.map(str::to_owned),
            environment,
            keys: keys().map(|(_, key)| key.clone()).collect(),
            timeout: self.request_time(),
            context_tokens: self.context_tokens,
            max_output_tokens: self.output_tokens(provider.output_tokens),
            fallbacks: self.fallbacks(model.unwrap_or(provider.name))?,
            name,
        })))
    }

    fn request_time(&self) -> Duration {
        Duration::from_secs_f64(self.request_seconds.unwrap_or(DEFAULT_REQUEST_SECONDS))
    }

    fn provider(&self) -> &'static Provider {
        self.provider.unwrap_or(&COMPATIBLE)
    }

    fn output_tokens(&self, usual: u64) -> u64 {
        let in_window = self.context_tokens.map_or(usual, |window| (window / 4).clamp(1, usual));
        self.max_output_tokens.unwrap_or(in_window)
    }

    fn server(&self, base_url: String, key: Option<String>) -> Result<Server, SettingsError> {
        let agent = self.network.agent(&Endpoint::new(&base_url, str::to_owned)?)?;
        Ok(Server {
            base_url,
            client: Client::new(agent, self.request_time()),
            credentials: Credentials { key, command: self.key_command.clone(), headers: self.headers.clone() },
            retry_time: Duration::from_secs_f64(self.retry_seconds.unwrap_or(DEFAULT_RETRY_SECONDS)),
        })
    }

    /// Each is `MODEL`, `MODEL@PROVIDER`, or a provider that is a program. One whose key is withheld is left out.
    fn fallbacks(&self, first: &str) -> Result<Vec<Arc<dyn Model>>, SettingsError> {
        let mut models = Vec::new();
        for item in self.fallback_models.items().filter(|item| *item != first) {
            let alone = self.clone().without_fallbacks();
            // On Vertex, a model's own name may end in `@VERSION`.
            let settings = match item.rsplit_once('@').filter(|(_, name)| provider::find(name).is_ok()) {
                Some((model, provider)) => alone.with_provider(provider)?.with_model(model),
                None if provider::find(item).is_ok_and(|found| found.launcher().is_some()) => {
                    alone.with_provider(item)?
                }
                None => alone.with_model(item),
            };
            match settings.connect().map_err(|error| SettingsError(format!("ASSIZE_FALLBACK_MODELS: {error}")))? {
                Availability::Ready(model) => models.push(model),
                Availability::Withheld(_) | Availability::NotConfigured => {}
            }
        }
        Ok(models)
    }

    /// The outcome when the model's name or its address is missing.
    fn incomplete(&self) -> Result<Availability, SettingsError> {
        let empty = [self.model.empty, self.base_url.empty, self.empty_provider, self.key.empty, self.fixture.empty];
        if let Some(name) = empty.into_iter().flatten().next().or(self.empty_context_tokens) {
            return Ok(Availability::Withheld(name.into()));
        }
        let has_server = self.provider.is_some() || self.base_url.set.is_some();
        let problem = match (self.model.value(), self.provider) {
            (None, _) if has_server => "a model server is set but no model; set ASSIZE_MODEL or pass --model".into(),
            (None, _) if self.command.set.is_some() => "ASSIZE_COMMAND is set but not ASSIZE_PROVIDER=command".into(),
            (None, _) => match &self.key.set {
                Some((name, _)) => format!(
                    "{name} is set but no model; set ASSIZE_MODEL, and ASSIZE_PROVIDER or ASSIZE_BASE_URL, or unset it"
                ),
                None => return Ok(Availability::NotConfigured),
            },
            (Some(_), Some(provider)) => {
                format!("the provider {} has no default address; set ASSIZE_BASE_URL", provider.name)
            }
            (Some(model), None) => {
                format!("nothing says where the model {model:?} is; set ASSIZE_PROVIDER or ASSIZE_BASE_URL")
            }
        };
        Err(SettingsError(problem))
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Settings")
            .field("model", &self.model.value())
            .field("provider", &self.provider().name)
            .field("fixture", &self.fixture.value())
            .finish_non_exhaustive()
    }
}
