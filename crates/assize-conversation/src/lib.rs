//! Talking to a model under limits: tools, the one repair, and where replies come from. Nothing here knows of reviews.

mod answer;
mod budget;
mod cache;
mod client;
mod conversation;
mod failure;
mod parsed_reply;
mod repair;
mod replies;
pub mod tools;
mod transcript;
pub mod wording;

pub use answer::{extract, prose};
pub use budget::{UsageMark, model_names, prompt_budget, window};
pub use client::{ConversationResult, FirstPrompt, ModelClient, UsedFallback};
pub use conversation::{ConversationSettings, Effort, language, offer};
pub use failure::Failure;
pub use parsed_reply::ParsedReply;
pub use repair::{Lost, Task};
pub use transcript::{paid_usage, recorded_replies};

assize_core::catalog!();
