//! Implements a model that runs on a server.

use std::sync::Arc;

use assize_core::sha256_hex;

use crate::attempts::{self, ServerState};
use crate::provider::{Provider, SAFE_OUTPUT_TOKENS};
use crate::server::Server;
use crate::wire::{Options, RequestShape};
use crate::{Call, Completion, Model, SettingsError};

pub(crate) struct RemoteModel {
    identity: String,
    server: Server,
    state: ServerState,
    options: Options,
    fallbacks: Vec<Arc<dyn Model>>,
}

impl RemoteModel {
    pub fn new(
        provider: &Provider,
        server: Server,
        options: Options,
        fallbacks: Vec<Arc<dyn Model>>,
    ) -> Result<Self, SettingsError> {
        let shape = RequestShape::new(provider.format_for(&options.model), &options);
        let address = server.endpoint(&shape, &options.model)?.shown;
        // The custom headers are part of the identity, because a gateway may choose the model by a header.
        let headers = sha256_hex(format!("{:?}", server.credentials.headers));
        let identity = format!("{} {address} {options:?} {headers}", provider.name);
        Ok(Self { identity, server, state: ServerState::new(shape), options, fallbacks })
    }
}

impl Model for RemoteModel {
    fn name(&self) -> &str {
        &self.options.model
    }

    fn identity(&self) -> String {
        self.identity.clone()
    }

    fn is_scripted(&self) -> bool {
        false
    }

    fn can_call_tools(&self) -> bool {
        true
    }

    fn context_tokens(&self) -> Option<u64> {
        self.options.context_tokens
    }

    fn max_output_tokens(&self) -> u64 {
        self.options.max_output_tokens
    }

    fn min_output_tokens(&self) -> u64 {
        let Options { max_output_tokens, is_limit_chosen, .. } = self.options;
        if is_limit_chosen { max_output_tokens } else { max_output_tokens.min(SAFE_OUTPUT_TOKENS) }
    }

    fn call(&self, call: Call<'_>) -> Completion {
        attempts::run(&self.server, &self.state, &self.options, call)
    }

    fn fallbacks(&self) -> &[Arc<dyn Model>] {
        &self.fallbacks
    }
}
