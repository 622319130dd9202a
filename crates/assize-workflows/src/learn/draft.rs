//! Having a model draft lessons.

use std::collections::BTreeSet;

use assize_config::Config;
use assize_conversation::tools::Toolbox;
use assize_conversation::{ConversationSettings, Failure, FirstPrompt, Lost, ModelClient, ParsedReply, Task, extract};
use assize_core::text::{clip, is_active, one_line};
use assize_core::{Problem, Redacted};
use assize_host::Host;
use assize_model::{Ledger, Model};
use serde::Deserialize;

use super::precedents::{self, Precedents};

/// Each lesson costs a sitting of the board.
const MAX_LESSONS: usize = 10;
const MAX_TITLE_BYTES: usize = 120;
const MAX_TEXT_BYTES: usize = 1200;

#[derive(Deserialize)]
struct Draft {
    lessons: Vec<Lesson>,
}

#[derive(Deserialize)]
pub(super) struct Lesson {
    pub(super) title: String,
    pub(super) text: String,
    #[serde(default)]
    pub(super) cites: BTreeSet<String>,
}

impl Lesson {
    /// Each part on one line, with no secret and nothing that a reader of the patch would not see.
    fn plain(self) -> Self {
        let plain = |text: &str| Redacted::new(&one_line(text).replace(is_active, "")).trim().to_owned();
        let cites = self.cites.iter().map(|cite| cite.trim().to_lowercase()).collect();
        Self { title: plain(&self.title), text: plain(&self.text), cites }
    }

    /// Why it cannot go to the board, as the end of a message's name.
    pub(super) fn fault(&self, precedents: &Precedents) -> Option<&'static str> {
        let cited = || precedents.cited(&self.cites);
        if cited().count() < self.cites.len() || !precedents::can_teach(cited()) {
            return Some("unfounded");
        }
        let fits = self.title.len() <= MAX_TITLE_BYTES && (1..=MAX_TEXT_BYTES).contains(&self.text.len());
        (!fits).then_some("unfit")
    }
}

struct Drafting<'p>(&'p Precedents);

impl Task for Drafting<'_> {
    type Answer = Vec<Lesson>;

    fn read(&self, text: &str) -> Result<Vec<Lesson>, String> {
        let Draft { lessons } = extract(text, "lessons")?;
        if lessons.len() > MAX_LESSONS {
            return Err(format!("it has more than {MAX_LESSONS} lessons"));
        }
        Ok(lessons.into_iter().map(Lesson::plain).collect())
    }

    fn flaw(&self, lessons: &Vec<Lesson>) -> Option<String> {
        let number = lessons.iter().position(|lesson| lesson.fault(self.0).is_some())? + 1;
        Some(format!(
            "lesson {number} must be short, and cite only the ids given: a finding that was overruled or wrong, or several that stood"
        ))
    }

    /// A lesson that is dropped on the way loosens nothing.
    fn lost(&self, _: &ParsedReply, _: Option<&Vec<Lesson>>) -> Option<Lost> {
        None
    }
}

/// `known` is the text of the lessons that the team has.
pub(super) fn ask(
    host: &Host,
    config: &Config,
    (model, ledger): (&dyn Model, &Ledger),
    precedents: &Precedents,
    known: &str,
) -> Result<Vec<Lesson>, Problem> {
    let locale = config.review.language;
    // Three bytes to a token leaves room for the rest of the prompt.
    let room = usize::try_from(
        assize_conversation::prompt_budget(config, assize_conversation::window(model)).saturating_mul(3),
    )
    .unwrap_or(usize::MAX);
    let known = clip(known.trim(), room / 4);
    let findings: Vec<String> = precedents::within(precedents.all(), room.saturating_sub(known.len())).collect();
    let left_out = precedents.all().count() - findings.len();
    if left_out > 0 {
        host.progress.warn(&assize_core::say!(locale, "learn-left-out", count = left_out));
    }
    let mut question = format!("# Findings\n{}\n", findings.join("\n\n"));
    question.extend((!known.is_empty()).then(|| format!("\n# The lessons that the team has\n{known}\n")));

    let setting =
        ConversationSettings { host, locale, limits: &config.deliberation, speaker: model.name(), changed_lines: 0 };
    let talk = ModelClient::live(model, ledger, None).ask(setting, &Drafting(precedents), false, |_| {
        let system = Redacted::instructions(
            &[include_str!("../../prompts/learn.md"), assize_conversation::language(locale)].concat(),
        );
        Ok(FirstPrompt {
            id: "lessons".to_owned(),
            toolbox: Toolbox::default(),
            system,
            question: Redacted::new(&question),
        })
    });
    match (talk.answer, talk.failure) {
        (Some(lessons), None) => Ok(lessons),
        (_, failure) => Err(failure.unwrap_or(Failure::Unusable(String::new())).into_problem(locale)),
    }
}
