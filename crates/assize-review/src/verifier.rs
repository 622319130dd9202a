//! A second look at each finding of the model that would block. Only a refutation with a real quote clears one.

use assize_conversation::tools::Toolbox;
use assize_conversation::{Failure, FirstPrompt, ModelClient, prose};
use assize_core::audit::CallRecord;
use assize_core::finding::{Detail, Judgement, Location, Status, Verification};
use assize_core::{Finding, Redacted, say};
use assize_system::parallel;

use crate::input::Input;
use crate::memory::{Case, Hearing, Recall};
use crate::reviewer::Models;
use crate::verifying::{self, Answer, Verifying};
use crate::{refutation, tools};

/// The most code in a verifier's first prompt. Its tools fetch the rest.
const MAX_CODE_BYTES: usize = 12_000;

/// How one verifier's conversation went.
struct Examined {
    /// The error is why it gave no verdict.
    verification: Result<Verification, Redacted>,
    /// Whether the model got to say anything, even if it could not be used.
    has_answered: bool,
    /// The code that a refutation quotes.
    proof: Option<Location>,
    calls: Vec<CallRecord>,
}

/// Has the findings examined that would block or have been replied to, and gives the tool calls that it took.
pub(crate) fn verify(
    input: &Input,
    recall: &Recall<'_>,
    speaker: &ModelClient<'_>,
    cases: &mut [Case<'_>],
) -> Vec<CallRecord> {
    let review = &input.config().review;
    let mut due: Vec<&mut Case<'_>> = cases.iter_mut().filter(|case| case.hearing != Hearing::Over).collect();
    due.retain(|case| review.verification.enabled && (input.blocks(&case.finding) || !case.replies.is_empty()));
    due.sort_by_key(|case| (case.hearing != Hearing::Open, std::cmp::Reverse(case.finding.severity)));
    due.truncate(review.verification.max_calls as usize);
    let examined = parallel::map(&due, review.concurrency.get() as usize, |case| {
        let news = (case.hearing == Hearing::OnNewCode).then_some(recall);
        examine(input, speaker, case, news)
    });

    let mut all_calls = Vec::new();
    for (case, Examined { verification, has_answered, proof, calls }) in due.into_iter().zip(examined) {
        case.detail.verifier_failed = verification.is_err();
        // A reply that could spoil the answer would otherwise be tried without end.
        if verification.is_ok() || has_answered && !case.replies.is_empty() {
            case.hearing = Hearing::Over;
        }
        let verification = verification.unwrap_or_else(doubt);
        if verification.verdict == Judgement::Refuted {
            case.finding.status = Status::Refuted;
            case.finding.note = Some(verification.reason.clone());
            case.proof = proof;
        }
        case.finding.verification = Some(verification);
        all_calls.extend(calls);
    }
    all_calls
}

/// Whether a recorded conversation is a refutation of `finding` that counts.
pub fn is_refuted_by(recorded: &Models<'_>, finding: &Finding, detail: &Detail, input: &Input) -> bool {
    examine(input, recorded.verifier(), &Case::new(finding.clone(), detail.clone()), None).proof.is_some()
}

fn doubt(reason: Redacted) -> Verification {
    Verification { verdict: Judgement::Uncertain, reason, quote: Redacted::default() }
}

/// With `news`, only code that is new since the earlier review can refute.
fn examine(input: &Input, speaker: &ModelClient<'_>, case: &Case<'_>, news: Option<&Recall<'_>>) -> Examined {
    let Case { finding, detail, .. } = case;
    let (locale, limits) = (input.locale(), &input.config().deliberation);
    // Half of a small window, at four bytes to a token.
    let room =
        speaker.facts.window.map_or(MAX_CODE_BYTES, |window| (window.saturating_mul(2) as usize).min(MAX_CODE_BYTES));
    let (mut question, mut shown) = verifying::question(input, finding, detail, room);
    question.push(&verifying::replies(&case.replies, room / 3));
    if let Some((lines, paths)) = news.map(|recall| verifying::new_code(recall, finding, room / 3)) {
        question.push(&lines);
        shown.extend(paths);
    }
    let id = format!("verifier {}", finding.fingerprint);
    // Profiles alone are offered no tools.
    let has_tools = limits.enabled && input.setup.guidance.has_general_review;
    let talk = speaker.ask(input.setting(&speaker.facts.name), &Verifying, has_tools, |with_tools| {
        let toolbox = if with_tools { tools::all(input) } else { Toolbox::default() };
        let system = [
            include_str!("../prompts/verify.md"),
            &assize_conversation::offer(&toolbox, limits),
            assize_conversation::language(locale),
        ];
        Ok(FirstPrompt {
            id: id.clone(),
            toolbox,
            system: Redacted::instructions(&system.concat()),
            question: question.clone(),
        })
    });
    shown.extend(talk.effort.paths);

    let own_words = |key| Redacted::new(&say!(locale, key));
    let has_answered = match &talk.failure {
        None | Some(Failure::Unusable(_)) => true,
        Some(failure) => failure.clone().into_problem(locale).reason.limit().is_some(),
    };
    let mut proof = None;
    let verification = match (talk.answer.filter(|_| talk.lost.is_none()), talk.failure) {
        (Some(Answer { verdict, reason, quote }), None) => {
            let [reason, quote] = [reason, quote].map(|text| prose(text.as_deref().unwrap_or_default()));
            let may_refute = |line: &str| news.is_none_or(|recall| recall.is_new(line));
            let find_proof = || refutation::proof(&quote, (finding, detail), &shown, &input.workspace, &may_refute);
            proof = (verdict == Judgement::Refuted).then(find_proof).flatten();
            Ok(if verdict == Judgement::Refuted && proof.is_none() {
                doubt(own_words(if news.is_some() { "verifier-nothing-new" } else { "verifier-unfounded" }))
            } else {
                Verification { verdict, reason, quote }
            })
        }
        (_, None | Some(Failure::Unusable(_))) => Err(own_words("verifier-unusable")),
        (_, Some(failure)) => Err(failure.into_problem(locale).detail),
    };
    let calls = talk.effort.calls.into_iter().map(|call| CallRecord { batch: Some(id.clone()), ..call });
    Examined { verification, has_answered, proof, calls: calls.collect() }
}
