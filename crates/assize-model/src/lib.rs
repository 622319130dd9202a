//! Language models behind one small trait: five wire formats, programs, a scripted fixture, retries and a cost ledger.
//!
//! The crate knows nothing of reviews, and takes only redacted text.

mod call;
mod cloud;
mod conversation;
mod credentials;
mod endpoint;
mod error;
mod fixture;
mod form;
mod http;
mod ledger;
mod patience;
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
pub use http::{agent_towards, retry_after};
pub use ledger::{Account, Ledger};
pub use prices::Prices;
pub use provider::provider_names;
pub use settings::{Availability, Settings, is_secret_variable};

/// Something that continues a conversation.
pub trait Model: Send + Sync {
    /// The name to show and to record.
    fn name(&self) -> &str;
    /// All that an answer depends on besides the request, and no key: for cache keys.
    fn identity(&self) -> String;
    /// Whether the answers come from a fixture file.
    fn is_scripted(&self) -> bool;
    /// Whether to offer tools. A server may still answer [`ModelError::ToolsUnsupported`].
    fn can_call_tools(&self) -> bool;
    /// The size of the window, if the operator gave it.
    fn context_tokens(&self) -> Option<u64>;
    /// The most that one reply may hold, reasoning included.
    fn max_output_tokens(&self) -> u64;
    /// Asks for the next turn, retrying passing faults.
    fn complete(&self, request: Request<'_>) -> Result<Reply, ModelError>;

    /// As [`Model::complete`], with progress and with all that happened on the way.
    fn call(&self, call: Call<'_>) -> Completion {
        Completion::of(self.complete(call.request))
    }

    /// How far a cost cap may lower the limit of one reply.
    fn least_output_tokens(&self) -> u64 {
        self.max_output_tokens()
    }

    /// The models to ask, in order, if this one's provider fails.
    fn fallbacks(&self) -> &[Arc<dyn Model>] {
        &[]
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
