//! The trait through which a caller says what answer it wants from a model.

use crate::parsed_reply::ParsedReply;

/// A kind of question for a model, such as a review or a board member's vote.
pub trait Task {
    type Answer;
    /// Whether the model gets one request to correct an unusable or flawed answer.
    const GETS_A_REPAIR: bool = true;

    /// Parses the answer in a reply's text, or says what is wrong with it. The error never quotes the model.
    fn read(&self, text: &str) -> Result<Self::Answer, String>;

    /// Describes a flaw that the model should correct, in an answer that could be used as it is.
    fn flaw(&self, _: &Self::Answer) -> Option<String> {
        None
    }

    /// Checks whether `reply` raises an objection that the final `answer` leaves out.
    ///
    /// This stops a model from objecting in one turn and then approving, for example after a repair request.
    fn dropped_objection(&self, reply: &ParsedReply, answer: Option<&Self::Answer>) -> Option<DroppedObjection>;
}

/// Something that the model said during a conversation and its final answer leaves out. Later variants are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DroppedObjection {
    /// Text that may have been an objection.
    Unclear,
    /// A clear objection.
    Objection,
}

/// Returns the worst thing that any of `replies` says and `answer` leaves out.
pub(crate) fn worst_dropped_objection<T: Task>(
    task: &T,
    replies: &[ParsedReply],
    answer: Option<&T::Answer>,
) -> Option<DroppedObjection> {
    replies.iter().filter_map(|reply| task.dropped_objection(reply, answer)).max()
}
