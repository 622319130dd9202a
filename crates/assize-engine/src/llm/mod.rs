//! Talking to a model under limits: tools, the one repair, and where replies come from. Nothing here knows of reviews.

mod answer;
mod budget;
mod cache;
mod conversation;
mod failure;
mod repair;
mod replies;
mod said;
mod speaker;
pub(crate) mod tools;
pub(crate) mod wording;

pub(crate) use answer::{extract, prose};
pub(crate) use budget::{UsageMark, prompt_budget, window};
pub(crate) use conversation::{Effort, Setting, language, offer};
pub(crate) use failure::Failure;
pub(crate) use repair::{Lost, Task};
pub(crate) use replies::{paid_usage, recorded_replies};
pub(crate) use said::Said;
pub(crate) use speaker::{Opening, Speaker, Talk};
