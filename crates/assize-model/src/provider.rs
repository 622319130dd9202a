//! The providers that can be named.

use crate::SettingsError;
use crate::wire::{Anthropic, Chat, Gemini, Ollama, Responses, Wire};

/// A name for a wire format, an address and the variables that usually hold the key.
pub(crate) struct Provider {
    pub name: &'static str,
    pub wire: &'static dyn Wire,
    pub base_url: Option<&'static str>,
    pub key_variables: &'static [&'static str],
    pub needs_key: bool,
}

const fn hosted(
    name: &'static str,
    wire: &'static dyn Wire,
    base_url: &'static str,
    key_variables: &'static [&'static str],
) -> Provider {
    Provider { name, wire, base_url: Some(base_url), key_variables, needs_key: true }
}

const fn local(name: &'static str, base_url: &'static str) -> Provider {
    Provider { name, wire: &CHAT, base_url: Some(base_url), key_variables: &[], needs_key: false }
}

const CHAT: Chat = Chat { counts_completion_tokens: false, rejects_user_after_tool: false };
const OPENAI_CHAT: Chat = Chat { counts_completion_tokens: true, ..CHAT };
const MISTRAL_CHAT: Chat = Chat { rejects_user_after_tool: true, ..CHAT };

/// What a base URL without a provider stands for.
pub(crate) const COMPATIBLE: Provider =
    Provider { name: "openai-compatible", wire: &CHAT, base_url: None, key_variables: &[], needs_key: true };

pub(crate) static PROVIDERS: &[Provider] = &[
    hosted("openai", &OPENAI_CHAT, "https://api.openai.com/v1", &["OPENAI_API_KEY"]),
    hosted("openai-responses", &Responses, "https://api.openai.com/v1", &["OPENAI_API_KEY"]),
    hosted("anthropic", &Anthropic, "https://api.anthropic.com", &["ANTHROPIC_API_KEY"]),
    hosted("gemini", &Gemini, "https://generativelanguage.googleapis.com", &["GEMINI_API_KEY", "GOOGLE_API_KEY"]),
    Provider { needs_key: false, ..hosted("ollama", &Ollama, "http://127.0.0.1:11434", &["OLLAMA_API_KEY"]) },
    hosted("openrouter", &CHAT, "https://openrouter.ai/api/v1", &["OPENROUTER_API_KEY"]),
    Provider { name: "azure", wire: &OPENAI_CHAT, key_variables: &["AZURE_OPENAI_API_KEY"], ..COMPATIBLE },
    hosted("cerebras", &OPENAI_CHAT, "https://api.cerebras.ai/v1", &["CEREBRAS_API_KEY"]),
    hosted("deepseek", &CHAT, "https://api.deepseek.com/v1", &["DEEPSEEK_API_KEY"]),
    hosted("fireworks", &CHAT, "https://api.fireworks.ai/inference/v1", &["FIREWORKS_API_KEY"]),
    hosted("groq", &OPENAI_CHAT, "https://api.groq.com/openai/v1", &["GROQ_API_KEY"]),
    hosted("mistral", &MISTRAL_CHAT, "https://api.mistral.ai/v1", &["MISTRAL_API_KEY"]),
    hosted("together", &CHAT, "https://api.together.xyz/v1", &["TOGETHER_API_KEY"]),
    hosted("xai", &CHAT, "https://api.x.ai/v1", &["XAI_API_KEY"]),
    local("llamacpp", "http://127.0.0.1:8080/v1"),
    local("lmstudio", "http://127.0.0.1:1234/v1"),
    local("vllm", "http://127.0.0.1:8000/v1"),
    COMPATIBLE,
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
