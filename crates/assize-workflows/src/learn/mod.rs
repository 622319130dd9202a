//! `assize learn`: a model drafts lessons from past reviews, and a board judges each one.

mod draft;
mod lessons_file;
mod precedents;

use std::path::PathBuf;

use assize_core::council::{BoardQuestion, Council};
use assize_core::{Locale, Redacted, say};
use assize_council::{Board, Evidence, Options, Project, Trusted};
use assize_host::{Host, Refusal};
use assize_model::Availability;
use draft::Lesson;
use lessons_file::LessonsFile;
use precedents::Precedents;

const INCONCLUSIVE: u8 = 1;

/// What came of the drafts.
#[derive(Clone, Debug, Default)]
pub struct Learned {
    /// Adds the lessons that got a GO. `git apply` takes it.
    pub patch: String,
    /// The board's decision on each lesson.
    pub councils: Vec<Council>,
    /// Why there is nothing to judge, or why a draft was not put to the board.
    pub notes: Vec<String>,
}

impl Learned {
    /// 0 if a lesson got a GO. Otherwise a council's code: inconclusive goes before PIVOT, and that before NO_GO.
    pub fn exit_code(&self) -> u8 {
        let codes: Vec<u8> = self.councils.iter().map(|council| council.consensus().exit_code()).collect();
        [0, INCONCLUSIVE, 4, 3].into_iter().find(|code| codes.contains(code)).unwrap_or(INCONCLUSIVE)
    }

    fn nothing(mut self, why: String) -> Self {
        self.notes.push(why);
        self
    }
}

/// Learns from the audits at `records`. It writes nothing.
pub fn learn(host: &Host, records: &[PathBuf], options: &Options) -> Result<Learned, Refusal> {
    let Project { loaded, workspace, .. } = Project::enter(host, options, Trusted::Head)?;
    let (config, locale) = (&loaded.config, loaded.config.review.language);
    let ledger = host.models.ledger(options.max_cost_usd)?;
    let board = Board::new(host, config, options)?;
    let mut file = LessonsFile::read(host)?;
    let precedents = Precedents::read(&host.dir, records)?;
    let mut learned = Learned::default();
    if !precedents::can_teach(precedents.all()) {
        return Ok(learned.nothing(say!(locale, "learn-no-evidence")));
    }
    let Availability::Ready(model) = host.models.connect()? else {
        return Ok(learned.nothing(say!(locale, "learn-no-model")));
    };
    let lessons = match draft::ask(host, config, (model.as_ref(), &ledger), &precedents, file.text()) {
        Ok(lessons) if lessons.is_empty() => return Ok(learned.nothing(say!(locale, "learn-no-lesson"))),
        Ok(lessons) => lessons,
        Err(problem) => return Ok(learned.nothing(format!("{}: {}", problem.reason, problem.detail))),
    };

    for lesson in lessons {
        let fault = lesson.fault(&precedents).or_else(|| file.with(&lesson).is_none().then_some("unfit"));
        if let Some(fault) = fault {
            learned.notes.push(say!(locale, &format!("lesson-{fault}"), title = lesson.title.as_str()));
            continue;
        }
        let evidence = evidence(&lesson, &precedents, board.room(), locale);
        let council = board.vote(evidence, workspace.as_ref(), &ledger);
        if council.consensus().exit_code() == 0 {
            file = file.with(&lesson).unwrap_or(file);
        }
        learned.councils.push(council);
    }
    learned.patch = file.patch();
    Ok(learned)
}

/// The lesson as a matter for the board, with as many of the findings that it cites as fit in `room` bytes.
fn evidence(lesson: &Lesson, precedents: &Precedents, room: usize, locale: Locale) -> Evidence {
    let question = say!(locale, "lesson-question", title = lesson.title.as_str(), text = lesson.text.as_str());
    let matter = BoardQuestion {
        question: Redacted::new(&question),
        framing: Redacted::new(&say!(locale, "lesson-framing")),
        signals: Vec::new(),
        constraints: vec![Redacted::new(&say!(locale, "lesson-constraint"))],
    };
    let mut evidence = Evidence::new(matter, locale);
    for text in precedents::within(precedents.cited(&lesson.cites), room / 2) {
        evidence.signal(&text);
    }
    evidence
}
