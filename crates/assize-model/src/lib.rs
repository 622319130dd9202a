//! Calls language models through one trait, [`Model`], and keeps track of what the calls cost.
//!
//! A model is a server that speaks one of five wire formats, a program such as a coding agent, or a fixture file.
//! [`Settings`] reads the operator's variables and creates the model, and [`Ledger`] enforces the cost limit.
//! `provider.rs` explains how to add a provider.
//!
//! The crate knows nothing about reviews, and accepts only redacted text.

mod attempts;
mod call;
mod client;
mod cloud;
mod conversation;
mod credentials;
mod downgrade;
mod endpoint;
mod error;
mod fixture;
mod json;
mod ledger;
mod prices;
mod program;
mod provider;
mod rejection;
mod remote;
mod server;
mod settings;
mod stream;
mod truncation;
mod variable;
mod wire;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use call::{Call, Completion, Event};
pub use conversation::{Message, Reply, Request, Stop, ToolCall, ToolResult, ToolSpec, Usage};
pub use credentials::header_secrets;
pub use error::{ModelError, SettingsError};
pub use ledger::{Account, Ledger};
pub use provider::provider_names;
pub use settings::{Availability, Settings, is_secret_variable};

/// A language model that continues a conversation.
pub trait Model: Send + Sync {
    /// Returns the name to display and to record.
    fn name(&self) -> &str;

    /// Returns a text for cache keys.
    /// It covers everything besides the request that affects a reply, and contains no API key.
    fn identity(&self) -> String;

    /// Whether the replies come from a fixture file.
    fn is_scripted(&self) -> bool;

    /// Whether the model should be offered tools. A server may still answer with [`ModelError::ToolsUnsupported`].
    fn can_call_tools(&self) -> bool;

    /// Returns the size of the context window, if the operator configured it.
    fn context_tokens(&self) -> Option<u64>;

    /// Returns the maximum size of one reply, including reasoning.
    fn max_output_tokens(&self) -> u64;

    /// Returns the lowest output limit that a call may be given in order to fit under a cost limit.
    fn min_output_tokens(&self) -> u64 {
        self.max_output_tokens()
    }

    /// Asks for the next turn, and retries after transient failures.
    fn call(&self, call: Call<'_>) -> Completion;

    /// Returns the models to try, in order, if this model's provider fails.
    fn fallbacks(&self) -> &[Arc<dyn Model>] {
        &[]
    }
}

/// Locks a mutex even if another thread panicked while holding it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
