//! Runs a conversation with a model, within the configured limits, until the model gives a usable answer.
//!
//! This crate knows nothing about reviews or boards. A caller describes the answer that it wants by implementing
//! [`Task`], and passes that to [`ModelClient::ask`].
//!
//! | modules | job |
//! |---|---|
//! | `client` | the entry point: tries the cache, the model and its fallbacks, and keeps the transcripts |
//! | `task`, `repair` | what counts as an answer, and the one request to correct an unusable answer |
//! | `conversation`, `settings`, `token_meter` | the loop of model calls and tool calls, and its limits |
//! | [`tools`] | the read-only tools that a model may call |
//! | `reply_source`, `cache`, `transcript` | where replies come from: a live model, the cache or a saved record |
//! | `answer`, `unique_keys`, `parsed_reply`, [`wording`] | parsing what a model wrote |
//! | `instructions`, `budget`, `usage` | shared parts of prompts, the size limit of a prompt, and cost totals |
//! | `failure` | why a conversation gave no answer |

mod answer;
mod budget;
mod cache;
mod client;
mod conversation;
mod failure;
mod instructions;
mod parsed_reply;
mod repair;
mod reply_source;
mod settings;
mod task;
mod token_meter;
pub mod tools;
mod transcript;
mod unique_keys;
mod usage;
pub mod wording;

pub use answer::{clean_prose, extract, whole_object};
pub use budget::{input_window, prompt_budget};
pub use client::{ConversationResult, FirstPrompt, ModelClient, UsedFallback};
pub use conversation::Effort;
pub use failure::Failure;
pub use instructions::{date_instruction, language_instruction, tool_instructions};
pub use parsed_reply::ParsedReply;
pub use settings::ConversationSettings;
pub use task::{DroppedObjection, Task};
pub use transcript::{paid_usage, recorded_replies};
pub use usage::{UsageMark, model_names};

assize_core::catalog!();
