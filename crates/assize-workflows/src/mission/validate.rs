//! Judging what a mission did: that it did something, then the review's gate, and then a fresh board.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use assize_change::{Workspace, shown_path};
use assize_config::{Overrides, Setup};
use assize_core::council::{BoardQuestion, Council, DecisionBasis};
use assize_core::mission::{Run, Start};
use assize_core::pack::SealedFile;
use assize_core::{Locale, Redacted, say};
use assize_council::{Board, Evidence, Fact, describe_change};
use assize_git::{Change, ChangeSpec, ChangedFile, GitError, ObjectId, Repository};
use assize_host::Host;
use assize_model::Ledger;
use assize_review::{ChangeSource, ChosenModels, Interim, Reviewers};

use super::goal;
use super::plan::Mission;

/// How the result is reviewed. It is read before the first step, so that no step can change it.
pub(super) struct Gate {
    pub(super) setup: Arc<Setup>,
    pub(super) overrides: Overrides,
    pub(super) model: ChosenModels,
    pub(super) require_model: bool,
}

pub(super) struct Validator<'a> {
    pub(super) host: &'a Host,
    pub(super) mission: &'a Mission,
    pub(super) board: &'a Board<'a>,
    pub(super) ledger: &'a Ledger,
    /// Without one, a mission that has checks is only asked whether it changed anything.
    pub(super) gate: Option<Gate>,
    /// The tree that was last judged, and what came of it.
    pub(super) judged: Option<(ObjectId, Council)>,
}

/// The hash of each file that the goal asks for. Git may ignore it, so that no diff would show it.
pub(super) fn goal_files(host: &Host, mission: &Mission) -> BTreeMap<String, Option<String>> {
    let hash = |path: &str| assize_pack::sealed(path, &host.dir).ok().map(|SealedFile { sha256, .. }| sha256);
    goal::named_files(&mission.goal.text).into_iter().map(|path| (path.to_owned(), hash(path))).collect()
}

/// The state of the work tree that `work` describes.
pub(super) fn start_of(work: &Change) -> Start {
    let uncommitted = work.files.iter().map(|file| (shown_path(&file.path), content_id(file)));
    Start { commit: work.head.map(|id| id.to_string()), uncommitted: uncommitted.collect() }
}

/// The state of a folder that is in no repository.
pub(super) fn start_of_folder(host: &Host) -> Result<Start, GitError> {
    Ok(start_of(&Repository::around(&host.dir, host.deadline)?.work_since(None)?))
}

fn content_id(file: &ChangedFile) -> Option<String> {
    file.new.as_ref().map(|entry| entry.id.to_string())
}

/// A test report is reviewed with the rest, but it does not show that any work was done.
pub(super) fn note_what_checks_leave(host: &Host, run: &mut Run, run_checks: impl FnOnce(&mut Run)) {
    let start = run.start.clone().unwrap_or_default();
    let changed = || result_since(&start, host).map(|files| files.change.files).unwrap_or_default();
    let of_the_work: BTreeSet<String> =
        changed().into_iter().filter(|file| !is_left_by_checks(file, run)).map(|file| file.path).collect();
    run_checks(run);
    let others = changed().into_iter().filter(|file| !of_the_work.contains(&file.path));
    run.trace.left_by_checks = others.map(|file| (shown_path(&file.path), content_id(&file))).collect();
}

fn is_left_by_checks(file: &ChangedFile, run: &Run) -> bool {
    run.trace.left_by_checks.get(&shown_path(&file.path)) == Some(&content_id(file))
}

impl Validator<'_> {
    /// Puts its judgement in the record. A board sits only on a result that the gate lets through.
    pub(super) fn judge(&mut self, run: &mut Run) {
        let locale = run.council.language;
        run.validation = match result_since(&run.start.clone().unwrap_or_default(), self.host) {
            Err(error) => Some(without_votes(&error.to_string(), locale)),
            Ok(files)
                if files.change.files.iter().all(|file| is_left_by_checks(file, run)) && self.lacks_due_change(run) =>
            {
                Some(without_votes(&say!(locale, "validation-idle"), locale))
            }
            Ok(files) => {
                let tree = files.change.new_tree;
                // A board is never asked again until it agrees: only another result gets another.
                let earlier = self.judged.take().filter(|(judged, _)| *judged == tree).map(|(_, council)| council);
                let council = earlier.or_else(|| Some(self.review(self.gate.as_ref()?, files, run)));
                self.judged = council.clone().map(|council| (tree, council));
                council
            }
        };
    }

    fn lacks_due_change(&self, run: &Run) -> bool {
        let before = run.settings.as_ref().map(|settings| &settings.goal_files);
        let is_new = |(path, hash): (String, Option<String>)| {
            hash.is_some() && before.and_then(|before| before.get(&path)) != Some(&hash)
        };
        goal::asks_for_change(&self.mission.goal.text) && !goal_files(self.host, self.mission).into_iter().any(is_new)
    }

    fn review(&self, gate: &Gate, files: ChangeSource, run: &mut Run) -> Council {
        let locale = run.council.language;
        let mut options = assize_review::Options::new(ChangeSpec::Auto);
        options.require_model = gate.require_model;
        options.since = run.review.as_ref().map(assize_review::since_audit);
        let setup = Some(Arc::clone(&gate.setup));
        let loaded = match assize_review::load_from(files, self.host, &options, &gate.overrides, setup) {
            Ok(loaded) => loaded,
            Err(refusal) => return without_votes(&refusal.to_string(), locale),
        };
        let reviewers = Reviewers::live(&gate.model, self.ledger, &loaded.settings);
        let report = assize_review::check(&loaded, &reviewers, &Interim::default());
        let council = if report.verdict.exit_code() == 0 {
            let workspace = &loaded.change.workspace;
            let evidence = evidence(workspace, self.host, loaded.settings.locale(), self.board, self.mission, run);
            self.board.vote(evidence, Some(workspace), self.ledger)
        } else {
            without_votes(&say!(locale, "validation-refused", reason = report.audit.gate.reason.as_str()), locale)
        };
        run.review = Some(report.audit);
        council
    }
}

fn question(locale: Locale) -> BoardQuestion {
    BoardQuestion { question: Redacted::new(&say!(locale, "question-validation")), ..BoardQuestion::default() }
}

/// The record of a board that was given nothing to judge, which is a NO_GO.
fn without_votes(cause: &str, locale: Locale) -> Council {
    Council {
        language: locale,
        notes: vec![Redacted::new(cause)],
        ..Council::without_votes(question(locale), DecisionBasis::NoEvidence)
    }
}

fn evidence(
    workspace: &Workspace,
    host: &Host,
    locale: Locale,
    board: &Board<'_>,
    mission: &Mission,
    run: &Run,
) -> Evidence {
    let mut evidence = Evidence::new(question(locale), locale);
    evidence.signal(&say!(locale, "signal-goal", text = Redacted::prose(mission.goal.text.trim()).as_str()));
    let ran: Vec<String> = run.steps.iter().map(|step| format!("{}: {}", step.name, step.run.trim())).collect();
    evidence.signal(&say!(locale, "signal-ran", count = ran.len(), steps = ran.join("\n")));

    let is_missing = |path: &&str| !host.dir.join(path).exists() && workspace.find(path).is_none();
    let missing: Vec<&str> = goal::named_files(&mission.goal.text).into_iter().filter(is_missing).collect();
    evidence.fact(Fact::OutputsExist, (!missing.is_empty()).then(|| missing.join(", ")));
    describe_change(&mut evidence, workspace, &[], board.room() / 2);
    evidence
}

/// All that differs now from the state before the first step, committed or not.
fn result_since(start: &Start, host: &Host) -> Result<ChangeSource, GitError> {
    let mut repository = match Repository::discover(&host.dir, host.deadline) {
        Err(GitError::NotARepository { .. }) if start.commit.is_none() => Repository::around(&host.dir, host.deadline)?,
        found => found?,
    };
    let mut change = repository.work_since(start.commit.as_deref())?;
    change.files.retain(|file| start.uncommitted.get(&shown_path(&file.path)) != Some(&content_id(file)));
    Ok(ChangeSource::new(Arc::new(repository), change))
}
