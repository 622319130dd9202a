//! The providers that can be named.

use crate::SettingsError;
use crate::cloud::Cloud;
use crate::program::Launcher;
use crate::wire::{Anthropic, Chat, Gemini, Ollama, Responses, Wire};

/// The limit of one reply where it has to hold a model's reasoning too.
pub(crate) const ROOMY_OUTPUT_TOKENS: u64 = 25_000;
/// The limit that nearly every model and account takes.
pub(crate) const SAFE_OUTPUT_TOKENS: u64 = 8192;

/// A name for a wire format, an address and the variables that usually hold the key.
pub(crate) struct Provider {
    pub name: &'static str,
    wire: &'static dyn Wire,
    /// Where Claude needs another wire than the provider's other models.
    claude_wire: Option<&'static dyn Wire>,
    pub address: Address,
    pub key_variables: &'static [&'static str],
    pub needs_key: bool,
    pub output_tokens: u64,
}

pub(crate) enum Address {
    Unknown,
    Fixed(&'static str),
    Regional(fn(&Cloud) -> Result<String, SettingsError>),
    /// There is no server: a program answers.
    Program(Launcher),
}

impl Provider {
    pub fn launcher(&self) -> Option<Launcher> {
        if let Address::Program(launcher) = self.address { Some(launcher) } else { None }
    }

    pub fn wire(&self, model: &str) -> &'static dyn Wire {
        self.claude_wire.filter(|_| model.to_ascii_lowercase().contains("claude")).unwrap_or(self.wire)
    }

    /// For servers that are slow, or that count the limit against a rate.
    const fn with_short_replies(self) -> Self {
        Self { output_tokens: SAFE_OUTPUT_TOKENS, ..self }
    }
}

const fn hosted(
    name: &'static str,
    wire: &'static dyn Wire,
    base_url: &'static str,
    key_variables: &'static [&'static str],
) -> Provider {
    Provider { name, wire, address: Address::Fixed(base_url), key_variables, ..COMPATIBLE }
}

const fn local(name: &'static str, wire: &'static dyn Wire, base_url: &'static str) -> Provider {
    Provider { needs_key: false, ..hosted(name, wire, base_url, &[]).with_short_replies() }
}

const fn program(name: &'static str, launcher: Launcher, key_variables: &'static [&'static str]) -> Provider {
    Provider { name, address: Address::Program(launcher), key_variables, needs_key: false, ..COMPATIBLE }
}

const CHAT: Chat =
    Chat { counts_completion_tokens: false, may_store: false, streams_usage_unasked: false, caches_on_request: false };
const NEWER_CHAT: Chat = Chat { counts_completion_tokens: true, ..CHAT };
const OPENAI_CHAT: Chat = Chat { may_store: true, ..NEWER_CHAT };
const MISTRAL_CHAT: Chat = Chat { streams_usage_unasked: true, ..CHAT };

/// What a base URL without a provider stands for.
pub(crate) const COMPATIBLE: Provider = Provider {
    name: "openai-compatible",
    wire: &CHAT,
    claude_wire: None,
    address: Address::Unknown,
    key_variables: &[],
    needs_key: true,
    output_tokens: ROOMY_OUTPUT_TOKENS,
};

pub(crate) static PROVIDERS: &[Provider] = &[
    hosted("openai", &OPENAI_CHAT, "https://api.openai.com/v1", &["OPENAI_API_KEY"]),
    hosted("openai-responses", &Responses, "https://api.openai.com/v1", &["OPENAI_API_KEY"]),
    hosted("anthropic", &Anthropic::Own, "https://api.anthropic.com", &["ANTHROPIC_API_KEY"]),
    hosted("gemini", &Gemini::Own, "https://generativelanguage.googleapis.com", &["GEMINI_API_KEY", "GOOGLE_API_KEY"]),
    Provider { key_variables: &["OLLAMA_API_KEY"], ..local("ollama", &Ollama, "http://127.0.0.1:11434") },
    Provider {
        claude_wire: Some(&Chat { caches_on_request: true, ..CHAT }),
        ..hosted("openrouter", &CHAT, "https://openrouter.ai/api/v1", &["OPENROUTER_API_KEY"])
    },
    Provider { name: "azure", wire: &OPENAI_CHAT, key_variables: &["AZURE_OPENAI_API_KEY"], ..COMPATIBLE },
    Provider {
        name: "bedrock",
        wire: &Anthropic::Bedrock,
        address: Address::Regional(Cloud::bedrock),
        key_variables: &["AWS_BEARER_TOKEN_BEDROCK"],
        ..COMPATIBLE
    },
    Provider {
        name: "vertex",
        wire: &Gemini::Vertex,
        claude_wire: Some(&Anthropic::Vertex),
        address: Address::Regional(Cloud::vertex),
        key_variables: &["GOOGLE_OAUTH_ACCESS_TOKEN"],
        ..COMPATIBLE
    },
    hosted("cerebras", &NEWER_CHAT, "https://api.cerebras.ai/v1", &["CEREBRAS_API_KEY"]).with_short_replies(),
    hosted("deepseek", &CHAT, "https://api.deepseek.com/v1", &["DEEPSEEK_API_KEY"]),
    hosted("fireworks", &CHAT, "https://api.fireworks.ai/inference/v1", &["FIREWORKS_API_KEY"]),
    hosted("groq", &NEWER_CHAT, "https://api.groq.com/openai/v1", &["GROQ_API_KEY"]).with_short_replies(),
    hosted("mistral", &MISTRAL_CHAT, "https://api.mistral.ai/v1", &["MISTRAL_API_KEY"]),
    hosted("together", &CHAT, "https://api.together.xyz/v1", &["TOGETHER_API_KEY"]),
    hosted("xai", &CHAT, "https://api.x.ai/v1", &["XAI_API_KEY"]),
    local("llamacpp", &CHAT, "http://127.0.0.1:8080/v1"),
    local("lmstudio", &CHAT, "http://127.0.0.1:1234/v1"),
    local("vllm", &CHAT, "http://127.0.0.1:8000/v1"),
    COMPATIBLE,
    program("command", Launcher::Shell, &[]),
    program(
        "claude-code",
        Launcher::ClaudeCode,
        &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"],
    ),
    program("codex", Launcher::Codex, &["CODEX_API_KEY", "OPENAI_API_KEY"]),
    program("gemini-cli", Launcher::GeminiCli, &["GEMINI_API_KEY", "GOOGLE_API_KEY"]),
];

/// Every value of `ASSIZE_PROVIDER`.
pub fn provider_names() -> impl Iterator<Item = &'static str> {
    PROVIDERS.iter().map(|provider| provider.name)
}

pub(crate) fn find(name: &str) -> Result<&'static Provider, SettingsError> {
    let wanted = name.trim().replace('_', "-");
    PROVIDERS.iter().find(|provider| provider.name.eq_ignore_ascii_case(&wanted)).ok_or_else(|| {
        let known = provider_names().collect::<Vec<_>>().join(", ");
        SettingsError(format!("{name:?} is not a model provider; use one of {known}"))
    })
}
