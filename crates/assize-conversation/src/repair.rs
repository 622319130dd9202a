//! Gets a usable answer from a conversation, with at most one request to correct it.

use assize_model::{Reply, Stop};

use crate::conversation::Conversation;
use crate::failure::Failure;
use crate::task::{Task, worst_dropped_objection};

const DROPPED_OBJECTION: &str =
    "it leaves out an objection that you have made, in an earlier turn or beside the answer";

/// Runs the conversation and parses its answer. The model is asked once to correct an answer that is unusable, has a
/// flaw, or leaves out an objection.
pub(crate) fn get_answer<T: Task>(conversation: &mut Conversation<'_>, task: &T) -> Result<T::Answer, Failure> {
    let reply = conversation.run()?;
    let first = parse_answer(conversation, task, &reply);
    let fault = match &first {
        Ok(answer) => find_fault(conversation, task, answer),
        Err(fault) => Some(fault.clone()),
    };
    let fault = match fault {
        Some(fault) if T::GETS_A_REPAIR => fault,
        _ => return first.map_err(Failure::Unusable),
    };

    let second = conversation
        .request_repair(&reply, &fault)
        .and_then(|repaired| parse_answer(conversation, task, &repaired).map_err(Failure::Unusable));
    let Ok(first) = first else { return second };
    let loss = |answer: &T::Answer| worst_dropped_objection(task, &conversation.replies, Some(answer));
    match second {
        // A repair must not be a way to drop an objection.
        Ok(second) if loss(&second) > loss(&first) => Ok(first),
        Ok(second) => Ok(second),
        // The first answer was usable, so it stands when the repair fails, unless a limit was exceeded.
        Err(Failure::Model(_) | Failure::Unusable(_)) => Ok(first),
        Err(failure) => Err(failure),
    }
}

/// Says what the model should correct in an answer that parsed.
fn find_fault<T: Task>(conversation: &Conversation<'_>, task: &T, answer: &T::Answer) -> Option<String> {
    if let Some(flaw) = task.flaw(answer) {
        return Some(flaw);
    }
    worst_dropped_objection(task, &conversation.replies, Some(answer)).map(|_| DROPPED_OBJECTION.to_owned())
}

/// Parses the conversation's latest reply as the answer, and marks the reply as unusable if that fails.
fn parse_answer<T: Task>(conversation: &mut Conversation<'_>, task: &T, reply: &Reply) -> Result<T::Answer, String> {
    let answer = match reply.stop {
        Stop::Complete if reply.calls.is_empty() => task.read(&reply.text),
        Stop::Complete => Err("it calls a tool where an answer was due".to_owned()),
        Stop::CutOff => Err("it was cut off before its end (ASSIZE_MAX_OUTPUT_TOKENS sets the length)".to_owned()),
        Stop::Filtered => Err(conversation.describe_filtered_reply()),
    };
    if let Some(parsed) = conversation.replies.last_mut() {
        parsed.is_unusable = answer.is_err();
    }
    answer
}
