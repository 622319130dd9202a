//! Lists the providers that `ASSIZE_PROVIDER` can name.
//!
//! To add a provider, add a line to [`PROVIDERS`], usually with [`hosted`] or [`local`]. Its key variables then count
//! as secrets everywhere. If it speaks a new API, first implement [`WireFormat`] in a new file in the `wire` folder.

use crate::SettingsError;
use crate::cloud::Cloud;
use crate::program::ProgramKind;
use crate::wire::{Anthropic, Chat, Gemini, Ollama, Responses, WireFormat};

/// The default output limit. It is high because a model's reasoning counts against it.
pub(crate) const DEFAULT_OUTPUT_TOKENS: u64 = 25_000;
/// An output limit that nearly every model and account accepts.
pub(crate) const SAFE_OUTPUT_TOKENS: u64 = 8192;

/// A named combination of a wire format, an address and the variables that usually hold the key.
pub(crate) struct Provider {
    pub name: &'static str,
    format: &'static dyn WireFormat,
    /// The format for Claude models, if they need a different one from the provider's other models.
    claude_format: Option<&'static dyn WireFormat>,
    pub address: Address,
    pub key_variables: &'static [&'static str],
    pub needs_key: bool,
    /// The default output limit.
    pub output_tokens: u64,
}

/// Where a provider is reached, unless `ASSIZE_BASE_URL` overrides it.
pub(crate) enum Address {
    /// The provider has no default address, so the operator must set one.
    Unknown,
    Fixed(&'static str),
    /// The base URL is built from the cloud's region and project.
    Regional(fn(&Cloud) -> Result<String, SettingsError>),
    /// The provider is a local program, not a server.
    Program(ProgramKind),
}

impl Provider {
    pub fn program_kind(&self) -> Option<ProgramKind> {
        if let Address::Program(kind) = self.address { Some(kind) } else { None }
    }

    pub fn format_for(&self, model: &str) -> &'static dyn WireFormat {
        match self.claude_format {
            Some(format) if model.to_ascii_lowercase().contains("claude") => format,
            _ => self.format,
        }
    }

    /// Lowers the default output limit, for servers that are slow or that count the limit against a rate limit.
    const fn with_safe_output_limit(self) -> Self {
        Self { output_tokens: SAFE_OUTPUT_TOKENS, ..self }
    }
}

/// Describes a service on the internet, which needs a key.
const fn hosted(
    name: &'static str,
    format: &'static dyn WireFormat,
    base_url: &'static str,
    key_variables: &'static [&'static str],
) -> Provider {
    Provider { name, format, address: Address::Fixed(base_url), key_variables, ..COMPATIBLE }
}

/// Describes a server on the operator's own machine, which needs no key.
const fn local(name: &'static str, format: &'static dyn WireFormat, base_url: &'static str) -> Provider {
    Provider { needs_key: false, ..hosted(name, format, base_url, &[]).with_safe_output_limit() }
}

/// Describes a program. It receives the variables in `key_variables`.
const fn program(name: &'static str, program_kind: ProgramKind, key_variables: &'static [&'static str]) -> Provider {
    Provider { name, address: Address::Program(program_kind), key_variables, needs_key: false, ..COMPATIBLE }
}

const CHAT: Chat = Chat {
    uses_max_completion_tokens: false,
    stores_by_default: false,
    streams_usage_by_default: false,
    needs_cache_control: false,
};
const NEWER_CHAT: Chat = Chat { uses_max_completion_tokens: true, ..CHAT };
const OPENAI_CHAT: Chat = Chat { stores_by_default: true, ..NEWER_CHAT };
const MISTRAL_CHAT: Chat = Chat { streams_usage_by_default: true, ..CHAT };

/// The provider that is assumed if the operator sets a base URL but no provider.
pub(crate) const COMPATIBLE: Provider = Provider {
    name: "openai-compatible",
    format: &CHAT,
    claude_format: None,
    address: Address::Unknown,
    key_variables: &[],
    needs_key: true,
    output_tokens: DEFAULT_OUTPUT_TOKENS,
};

pub(crate) static PROVIDERS: &[Provider] = &[
    hosted("openai", &OPENAI_CHAT, "https://api.openai.com/v1", &["OPENAI_API_KEY"]),
    hosted("openai-responses", &Responses, "https://api.openai.com/v1", &["OPENAI_API_KEY"]),
    hosted("anthropic", &Anthropic::Direct, "https://api.anthropic.com", &["ANTHROPIC_API_KEY"]),
    hosted(
        "gemini",
        &Gemini::Direct,
        "https://generativelanguage.googleapis.com",
        &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    ),
    Provider { key_variables: &["OLLAMA_API_KEY"], ..local("ollama", &Ollama, "http://127.0.0.1:11434") },
    Provider {
        claude_format: Some(&Chat { needs_cache_control: true, ..CHAT }),
        ..hosted("openrouter", &CHAT, "https://openrouter.ai/api/v1", &["OPENROUTER_API_KEY"])
    },
    Provider { name: "azure", format: &OPENAI_CHAT, key_variables: &["AZURE_OPENAI_API_KEY"], ..COMPATIBLE },
    Provider {
        name: "bedrock",
        format: &Anthropic::Bedrock,
        address: Address::Regional(Cloud::bedrock_url),
        key_variables: &["AWS_BEARER_TOKEN_BEDROCK"],
        ..COMPATIBLE
    },
    Provider {
        name: "vertex",
        format: &Gemini::Vertex,
        claude_format: Some(&Anthropic::Vertex),
        address: Address::Regional(Cloud::vertex_url),
        key_variables: &["GOOGLE_OAUTH_ACCESS_TOKEN"],
        ..COMPATIBLE
    },
    hosted("cerebras", &NEWER_CHAT, "https://api.cerebras.ai/v1", &["CEREBRAS_API_KEY"]).with_safe_output_limit(),
    hosted("deepseek", &CHAT, "https://api.deepseek.com/v1", &["DEEPSEEK_API_KEY"]),
    hosted("fireworks", &CHAT, "https://api.fireworks.ai/inference/v1", &["FIREWORKS_API_KEY"]),
    hosted("groq", &NEWER_CHAT, "https://api.groq.com/openai/v1", &["GROQ_API_KEY"]).with_safe_output_limit(),
    hosted("mistral", &MISTRAL_CHAT, "https://api.mistral.ai/v1", &["MISTRAL_API_KEY"]),
    hosted("together", &CHAT, "https://api.together.xyz/v1", &["TOGETHER_API_KEY"]),
    hosted("xai", &CHAT, "https://api.x.ai/v1", &["XAI_API_KEY"]),
    local("llamacpp", &CHAT, "http://127.0.0.1:8080/v1"),
    local("lmstudio", &CHAT, "http://127.0.0.1:1234/v1"),
    local("vllm", &CHAT, "http://127.0.0.1:8000/v1"),
    COMPATIBLE,
    program("command", ProgramKind::Shell, &[]),
    program(
        "claude-code",
        ProgramKind::ClaudeCode,
        &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"],
    ),
    program("codex", ProgramKind::Codex, &["CODEX_API_KEY", "OPENAI_API_KEY"]),
    program("gemini-cli", ProgramKind::GeminiCli, &["GEMINI_API_KEY", "GOOGLE_API_KEY"]),
];

/// Lists the valid values of `ASSIZE_PROVIDER`.
pub fn provider_names() -> impl Iterator<Item = &'static str> {
    PROVIDERS.iter().map(|provider| provider.name)
}

/// Finds a provider by name, ignoring case and treating `_` as `-`.
pub(crate) fn find(name: &str) -> Result<&'static Provider, SettingsError> {
    let wanted = name.trim().replace('_', "-");
    PROVIDERS.iter().find(|provider| provider.name.eq_ignore_ascii_case(&wanted)).ok_or_else(|| {
        let known = provider_names().collect::<Vec<_>>().join(", ");
        SettingsError(format!("{name:?} is not a model provider; use one of {known}"))
    })
}
