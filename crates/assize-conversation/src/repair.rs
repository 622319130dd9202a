//! Getting a usable answer, with one request to mend it, and without losing what the model objected to on the way.

use assize_model::{Reply, Stop};

use crate::conversation::Conversation;
use crate::failure::Failure;
use crate::parsed_reply::ParsedReply;

const DROPPED: &str = "it leaves out an objection that you have made, in an earlier turn or beside the answer";

/// What a conversation is held for.
pub trait Task {
    type Answer;
    const GETS_A_REPAIR: bool = true;

    /// The answer in a reply's text, or what is wrong with it. The error never repeats the model's words.
    fn read(&self, text: &str) -> Result<Self::Answer, String>;

    /// What a usable answer should still mend.
    fn flaw(&self, _: &Self::Answer) -> Option<String> {
        None
    }

    /// What one reply holds against the matter, and `answer` does not.
    fn lost(&self, said: &ParsedReply, answer: Option<&Self::Answer>) -> Option<Lost>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lost {
    /// Words that may have been an objection.
    Unclear,
    Objection,
}

/// The most that any reply loses.
pub(crate) fn lost<T: Task>(task: &T, said: &[ParsedReply], answer: Option<&T::Answer>) -> Option<Lost> {
    said.iter().filter_map(|said| task.lost(said, answer)).max()
}

pub(crate) fn answer<T: Task>(conversation: &mut Conversation<'_>, task: &T) -> (Option<T::Answer>, Option<Failure>) {
    let reply = match conversation.deliberate() {
        Ok(reply) => reply,
        Err(failure) => return (None, Some(failure)),
    };
    let first = read(conversation, task, &reply);
    let fault = match &first {
        Ok(answer) => {
            task.flaw(answer).or_else(|| lost(task, &conversation.said, Some(answer)).map(|_| DROPPED.to_owned()))
        }
        Err(fault) => Some(fault.clone()),
    };
    let second = fault.filter(|_| T::GETS_A_REPAIR).map(|fault| {
        let repaired = conversation.repair(&reply, &fault)?;
        read(conversation, task, &repaired).map_err(Failure::Unusable)
    });
    let loses = |answer: &T::Answer| lost(task, &conversation.said, Some(answer));
    match (first, second) {
        (Ok(first), Some(Ok(second))) if loses(&second) > loses(&first) => (Some(first), None),
        (_, Some(Ok(second))) => (Some(second), None),
        (Ok(first), None | Some(Err(Failure::Model(_) | Failure::Unusable(_)))) => (Some(first), None),
        (_, Some(Err(failure))) => (None, Some(failure)),
        (Err(fault), None) => (None, Some(Failure::Unusable(fault))),
    }
}

fn read<T: Task>(conversation: &mut Conversation<'_>, task: &T, reply: &Reply) -> Result<T::Answer, String> {
    let answer = match reply.stop {
        Stop::Complete if reply.calls.is_empty() => task.read(&reply.text),
        Stop::Complete => Err("it calls a tool where an answer was due".to_owned()),
        Stop::CutOff => Err("it was cut off before its end (ASSIZE_MAX_OUTPUT_TOKENS sets the length)".to_owned()),
        Stop::Filtered => Err(conversation.why_filtered()),
    };
    if let Some(said) = conversation.said.last_mut() {
        said.is_unusable = answer.is_err();
    }
    answer
}
