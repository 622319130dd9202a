//! `assize learn`: a model drafts lessons from past reviews, and a board judges each one.
//!
//! A lesson is a rule for later reviews. The accepted lessons are returned as a patch to `.assize/skills/learned.md`.

mod draft;
mod lessons_file;
mod past_findings;

use std::path::PathBuf;

use assize_core::council::{BoardQuestion, Council};
use assize_core::{Locale, Redacted, say};
use assize_council::{Board, ConfigCommit, Evidence, Options, Project};
use assize_host::{Host, Refusal};
use assize_model::Availability;
use draft::Lesson;
use lessons_file::LessonsFile;
use past_findings::PastFindings;

// The exit codes of a board's decisions.
const GO: u8 = 0;
const INCONCLUSIVE: u8 = 1;
const NO_GO: u8 = 3;
const PIVOT: u8 = 4;

/// The result of `assize learn`.
#[derive(Clone, Debug, Default)]
pub struct Learned {
    /// A patch for `git apply` that adds the lessons which got a GO.
    pub patch: String,
    /// The board's decision on each lesson.
    pub councils: Vec<Council>,
    /// Sentences that say why there was nothing to judge, or why a lesson was not put to the board.
    pub notes: Vec<String>,
}

impl Learned {
    /// Returns the code of the first of these that any lesson got: GO, inconclusive, PIVOT, NO_GO.
    pub fn exit_code(&self) -> u8 {
        let codes: Vec<u8> = self.councils.iter().map(|council| council.consensus().exit_code()).collect();
        [GO, INCONCLUSIVE, PIVOT, NO_GO].into_iter().find(|code| codes.contains(code)).unwrap_or(INCONCLUSIVE)
    }

    fn nothing(why: String) -> Self {
        Self { notes: vec![why], ..Self::default() }
    }
}

/// Drafts and judges lessons from the reviews whose records are at `records`. It writes no file.
pub fn learn(host: &Host, records: &[PathBuf], options: &Options) -> Result<Learned, Refusal> {
    let Project { loaded, workspace, .. } = Project::enter(host, options, ConfigCommit::Head)?;
    let config = &loaded.config;
    let locale = config.review.language;
    let ledger = host.models.ledger(options.max_cost_usd)?;
    let board = Board::new(host, config, options)?;
    let mut file = LessonsFile::read(host)?;
    let findings = PastFindings::read(&host.dir, records)?;
    if !past_findings::can_support_a_lesson(findings.all()) {
        return Ok(Learned::nothing(say!(locale, "learn-no-evidence")));
    }
    let Availability::Ready(model) = host.models.connect()? else {
        return Ok(Learned::nothing(say!(locale, "learn-no-model")));
    };
    let lessons = match draft::draft_lessons(host, config, model.as_ref(), &ledger, &findings, file.text()) {
        Ok(lessons) if lessons.is_empty() => return Ok(Learned::nothing(say!(locale, "learn-no-lesson"))),
        Ok(lessons) => lessons,
        Err(problem) => return Ok(Learned::nothing(format!("{}: {}", problem.reason, problem.detail))),
    };

    let mut learned = Learned::default();
    for lesson in lessons {
        let extended_file = lesson.check(&findings).and_then(|()| file.with_lesson(&lesson).ok_or("lesson-unfit"));
        match extended_file {
            Ok(extended_file) => {
                let evidence = evidence(&lesson, &findings, board.max_evidence_bytes() / 2, locale);
                let council = board.vote(evidence, workspace.as_ref(), &ledger);
                if council.consensus().exit_code() == GO {
                    file = extended_file;
                }
                learned.councils.push(council);
            }
            Err(message_key) => learned.notes.push(say!(locale, message_key, title = lesson.title.as_str())),
        }
    }
    learned.patch = file.patch();
    Ok(learned)
}

/// Builds the board's question about a lesson, with as many of the findings that it cites as fit in `max_bytes`.
fn evidence(lesson: &Lesson, findings: &PastFindings, max_bytes: usize, locale: Locale) -> Evidence {
    let text = say!(locale, "lesson-question", title = lesson.title.as_str(), text = lesson.text.as_str());
    let question = BoardQuestion {
        question: Redacted::new(&text),
        framing: Redacted::new(&say!(locale, "lesson-framing")),
        signals: Vec::new(),
        constraints: vec![Redacted::new(&say!(locale, "lesson-constraint"))],
    };
    let mut evidence = Evidence::new(question, locale);
    for description in past_findings::describe_within(findings.cited(&lesson.cites), max_bytes) {
        evidence.signal(&description);
    }
    evidence
}
