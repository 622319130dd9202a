//! The settings of one conversation, and the messages that are built from them.

use assize_config::Limits;
use assize_core::{Locale, Problem, Reason, say};
use assize_host::Host;
use assize_model::Event;

use crate::failure::Failure;

/// The progress line is updated once per this many streamed pieces of a reply.
const PIECES_PER_STATUS: u64 = 16;

/// The environment and the limits that a conversation runs under.
#[derive(Clone, Copy)]
pub struct ConversationSettings<'a> {
    pub host: &'a Host,
    pub locale: Locale,
    pub limits: &'a Limits,
    /// The name that the progress line shows: the model's, or a board member's.
    pub display_name: &'a str,
    /// The size of the change under review, which is passed on in each request. It is 0 outside a review.
    pub changed_lines: usize,
}

impl ConversationSettings<'_> {
    /// Tells the user that a reply is streaming in, or that a call is being retried.
    pub(crate) fn show_progress(&self, round: u32, event: Event<'_>) {
        let Self { host, locale, display_name: speaker, .. } = *self;
        match event {
            Event::Receiving { pieces } if pieces % PIECES_PER_STATUS == 1 => {
                host.progress.status(&say!(locale, "receiving", speaker = speaker, round = round, pieces = pieces));
            }
            Event::Retrying { cause, wait } => {
                let seconds = format!("{:.1}", wait.as_secs_f64());
                host.progress.log(&say!(locale, "log-retry", cause = cause, seconds = seconds));
            }
            _ => {}
        }
    }

    /// Builds the failure for an exceeded limit. Its message names the setting and the configured value.
    pub(crate) fn limit_exceeded(&self, reason: Reason) -> Failure {
        let value = match reason {
            Reason::MaxRounds => self.limits.max_rounds.get().into(),
            Reason::ToolTimeout => self.limits.per_tool_timeout_seconds.get().into(),
            Reason::MaxReadBytes => self.limits.max_read_bytes.get(),
            _ => self.limits.max_cost_tokens.get(),
        };
        let limit = reason.limit().unwrap_or_default();
        let detail = say!(self.locale, "limit-breached", limit = limit, value = value);
        Failure::Problem(Problem::new(reason, detail))
    }
}
