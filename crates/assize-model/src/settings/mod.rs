//! Reads the model settings from the operator's environment variables, and derives the settings for other models.

mod connect;

use std::ffi::OsString;
use std::fmt;
use std::sync::Arc;

use assize_system::http::NetworkSettings;

use crate::cloud::Cloud;
use crate::credentials::{Header, KeyCommand, read_headers};
use crate::prices::PriceList;
use crate::provider::{self, COMPATIBLE, PROVIDERS, Provider};
use crate::variable::Variable;
use crate::{Ledger, Model, SettingsError};

/// The variables that hold the key for whichever provider is selected.
const KEY_VARIABLES: [&str; 2] = ["ASSIZE_API_KEY", "LLM_API_KEY"];
const OTHER_SECRET_VARIABLES: [&str; 2] = ["ASSIZE_HEADERS", "ASSIZE_API_KEY_COMMAND"];
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
const DEFAULT_REQUEST_SECONDS: f64 = 600.0;
const DEFAULT_RETRY_SECONDS: f64 = 60.0;
const MAX_SECONDS: f64 = 86400.0;

/// Whether there is a model to call.
#[derive(Clone)]
pub enum Availability {
    Ready(Arc<dyn Model>),
    /// The operator has not set up a model.
    NotConfigured,
    /// The variable with this name is set but empty. CI systems do that to secrets on a pull request from a fork.
    Withheld(String),
}

/// Whether a variable holds a model's credentials, and so must be kept from child processes.
pub fn is_secret_variable(name: &str) -> bool {
    let mut secrets = KEY_VARIABLES.iter().chain(&OTHER_SECRET_VARIABLES).chain(provider_key_variables());
    secrets.any(|secret| secret.eq_ignore_ascii_case(name))
}

/// Lists every provider's own key variables, such as `OPENAI_API_KEY`.
fn provider_key_variables() -> impl Iterator<Item = &'static &'static str> {
    PROVIDERS.iter().flat_map(|provider| provider.key_variables)
}

/// The operator's model settings. The `Debug` output shows no key and no address.
#[derive(Clone, Default)]
pub struct Settings {
    model: Variable,
    verifier_model: Variable,
    fallback_models: Variable,
    provider: Option<&'static Provider>,
    /// The name of the provider's variable, if it is set but empty.
    empty_provider: Option<&'static str>,
    base_url: Variable,
    cloud: Cloud,
    /// `ASSIZE_API_KEY`, which overrides the provider's own key variable.
    key: Variable,
    key_command: Option<Arc<KeyCommand>>,
    /// Each provider's own key variable, by the provider's name.
    provider_keys: Vec<(&'static str, Variable)>,
    headers: Vec<Header>,
    fixture: Variable,
    context_tokens: Option<u64>,
    /// The name of the context window's variable, if it is set but empty.
    empty_context_tokens: Option<&'static str>,
    max_output_tokens: Option<u64>,
    temperature: Option<f64>,
    effort: Option<String>,
    request_seconds: Option<f64>,
    retry_seconds: Option<f64>,
    prices: PriceList,
    network: NetworkSettings,
    /// The shell command for the provider `command`.
    command: Variable,
    /// The name and value of every provider's key variable that is set, for a program that acts as the model.
    program_keys: Vec<(&'static str, String)>,
    /// The rest of that program's environment.
    program_environment: Vec<(OsString, OsString)>,
}

impl Settings {
    /// Reads and validates the variables. Opens no file and no connection.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Result<Self, SettingsError> {
        let read = |names: &[&'static str]| Variable::read(&lookup, names);
        let provider = read(&["ASSIZE_PROVIDER", "LLM_PROVIDER"]);
        let context_tokens = read(&["ASSIZE_CONTEXT_TOKENS"]);
        Ok(Self {
            prices: PriceList::from_variables(&lookup)?,
            model: read(&["ASSIZE_MODEL", "LLM_MODEL"]),
            verifier_model: read(&["ASSIZE_VERIFIER_MODEL"]),
            fallback_models: read(&["ASSIZE_FALLBACK_MODELS"]),
            provider: parse_provider(&provider)?,
            empty_provider: provider.empty,
            base_url: read(&["ASSIZE_BASE_URL", "LLM_BASE_URL"]),
            cloud: Cloud::from_variables(&lookup),
            key: read(&KEY_VARIABLES),
            key_command: read(&["ASSIZE_API_KEY_COMMAND"]).value().map(KeyCommand::new),
            provider_keys: PROVIDERS.iter().map(|provider| (provider.name, read(provider.key_variables))).collect(),
            headers: read_headers(&lookup)?,
            fixture: read(&["ASSIZE_LLM_FIXTURE", "AURUMCODE_LLM_FIXTURE"]),
            context_tokens: parse_token_count(&context_tokens)?,
            empty_context_tokens: context_tokens.empty,
            max_output_tokens: parse_token_count(&read(&["ASSIZE_MAX_OUTPUT_TOKENS"]))?,
            temperature: read(&["ASSIZE_TEMPERATURE"]).parse("from 0 to 2", |value| (0.0..=2.0).contains(value))?,
            effort: parse_effort(&read(&["ASSIZE_REASONING_EFFORT"]))?,
            request_seconds: read(&["ASSIZE_REQUEST_TIMEOUT"])
                .parse("seconds, above 0 and at most 86400", |seconds| *seconds > 0.0 && *seconds <= MAX_SECONDS)?,
            retry_seconds: read(&["ASSIZE_RETRY_SECONDS"])
                .parse("seconds, from 0 to 86400", |seconds| (0.0..=MAX_SECONDS).contains(seconds))?,
            network: NetworkSettings::from_variables(&lookup),
            command: read(&["ASSIZE_COMMAND"]),
            program_keys: provider_key_variables().filter_map(|name| read(&[name]).set).collect(),
            program_environment: Vec::new(),
        })
    }

    /// Sets the environment for a program that acts as the model.
    /// The program's own key variables are added to it later.
    #[must_use]
    pub fn with_environment(self, program_environment: Vec<(OsString, OsString)>) -> Self {
        Self { program_environment, ..self }
    }

    /// Overrides the model's name. A blank name is treated like an empty variable.
    pub fn with_model(self, model: &str) -> Self {
        Self { model: Variable::read(&|_| Some(model.into()), &["--model"]), ..self }
    }

    /// Returns the settings for the verifier, or `None` if it uses the same model as the reviewer.
    pub fn for_verifier(&self) -> Option<Self> {
        let name = self.verifier_model.value()?;
        if Some(name) == self.model.value() || self.fixture.set.is_some() {
            return None;
        }
        Some(Self { model: self.verifier_model.clone(), ..self.clone() })
    }

    /// Overrides the provider.
    /// A different provider uses its own address and key variable, never those of the first provider.
    pub fn with_provider(mut self, provider: &str) -> Result<Self, SettingsError> {
        let provider = provider::find(provider)?;
        if provider.name != self.provider().name {
            self.base_url.set = None;
            self.key.set = None;
            self.key_command = None;
            self.headers.clear();
            self.fallback_models.set = None;
            // A program has its own default model, and would not know another provider's model.
            if provider.program_kind().is_some() {
                self.model.set = None;
            }
        }
        self.provider = Some(provider);
        Ok(self)
    }

    /// Shortens the time for retries to `seconds`, unless it is already shorter.
    #[must_use]
    pub fn retrying_for_at_most(self, seconds: u32) -> Self {
        Self { retry_seconds: Some(self.retry_seconds.unwrap_or(DEFAULT_RETRY_SECONDS).min(seconds.into())), ..self }
    }

    /// Removes the fallback models, for a command that must use exactly this model.
    #[must_use]
    pub fn without_fallbacks(self) -> Self {
        Self { fallback_models: Variable::default(), ..self }
    }

    /// Creates a ledger that charges each model at its own prices.
    ///
    /// A model without its own prices is charged at the default prices, or else at the prices of the selected model.
    pub fn ledger(&self, max_cost_usd: Option<f64>) -> Result<Ledger, SettingsError> {
        let mut prices = self.prices.clone();
        prices.default = prices.default.or_else(|| prices.for_model(self.model.value()?));
        Ledger::with_prices(prices, max_cost_usd)
    }

    fn provider(&self) -> &'static Provider {
        self.provider.unwrap_or(&COMPATIBLE)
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

fn parse_provider(variable: &Variable) -> Result<Option<&'static Provider>, SettingsError> {
    let Some((name, value)) = &variable.set else { return Ok(None) };
    provider::find(value).map(Some).map_err(|error| SettingsError(format!("{name}: {error}")))
}

fn parse_token_count(variable: &Variable) -> Result<Option<u64>, SettingsError> {
    variable.parse("a whole number above 0", |count: &u64| *count > 0)
}

fn parse_effort(variable: &Variable) -> Result<Option<String>, SettingsError> {
    variable.parse(&format!("one of {}", EFFORTS.join(", ")), |effort: &String| EFFORTS.contains(&effort.as_str()))
}
