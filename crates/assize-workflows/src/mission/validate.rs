//! Validates a mission's result in three steps: it must have changed something, pass a review, and get a board's GO.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use assize_change::{Workspace, redacted_path};
use assize_config::{Overrides, Setup};
use assize_core::council::{BoardQuestion, Council, DecisionBasis};
use assize_core::mission::{Run, Start};
use assize_core::pack::SealedFile;
use assize_core::{Locale, Redacted, say};
use assize_council::{Board, Evidence, Fact, describe_change};
use assize_git::{Change, ChangeSpec, ChangedFile, GitError, ObjectId, Repository, checkout};
use assize_host::Host;
use assize_model::Ledger;
use assize_review::{ChangeSource, ChosenModels, Interim, Reviewers};

use super::goal;
use super::plan::Mission;

/// The settings for reviewing the result. They are read before the first step, so that no step can change them.
pub(super) struct Gate {
    pub(super) setup: Arc<Setup>,
    pub(super) overrides: Overrides,
    pub(super) model: ChosenModels,
    pub(super) require_model: bool,
}

/// Judges the result of each attempt at a mission.
pub(super) struct Validator<'a> {
    pub(super) host: &'a Host,
    pub(super) mission: &'a Mission,
    pub(super) board: &'a Board<'a>,
    pub(super) ledger: &'a Ledger,
    /// The settings for the review. Without them, the validator only checks that the mission changed something.
    pub(super) gate: Option<Gate>,
    /// The git tree that was judged last, and the board's vote on it.
    pub(super) judged: Option<(ObjectId, Council)>,
}

/// Hashes each file that the goal names. Git may ignore such a file, and then no diff would show that it changed.
pub(super) fn goal_files(host: &Host, mission: &Mission) -> BTreeMap<String, Option<String>> {
    let hash = |path: &str| assize_pack::seal_file(path, &host.dir).ok().map(|SealedFile { sha256, .. }| sha256);
    goal::named_files(&mission.goal.text).into_iter().map(|path| (path.to_owned(), hash(path))).collect()
}

/// Records the state of the work tree before the first step. `work` is its uncommitted change.
pub(super) fn start_of(host: &Host, work: &Change) -> Start {
    let uncommitted = work.files.iter().map(|file| (redacted_path(&file.path), content_id(file)));
    let moves = checkout::reflog_len(&host.dir, host.deadline).filter(|moves| *moves > 0);
    Start { commit: work.head.map(|id| id.to_string()), uncommitted: uncommitted.collect(), moves }
}

/// Records the state before the first step for a folder that is not in any repository.
pub(super) fn start_of_folder(host: &Host) -> Result<Start, GitError> {
    Ok(start_of(host, &Repository::temporary_for(&host.dir, host.deadline)?.work_since(None)?))
}

/// Returns the object id of the file's new content, or `None` if the file is deleted.
fn content_id(file: &ChangedFile) -> Option<String> {
    file.new.as_ref().map(|entry| entry.id.to_string())
}

/// Calls `run_checks`, and records in `run` which files only the checks changed.
///
/// Such a file, a test report for example, is reviewed with the rest, but it does not show that any work was done.
pub(super) fn note_what_checks_leave(host: &Host, run: &mut Run, run_checks: impl FnOnce(&mut Run)) {
    let start = run.start.clone().unwrap_or_default();
    let changed_files = || changes_since(&start, host).map(|source| source.change.files).unwrap_or_default();
    let changed_by_steps: BTreeSet<String> =
        changed_files().into_iter().filter(|file| !is_left_by_checks(file, run)).map(|file| file.path).collect();
    run_checks(run);
    let changed_by_checks = changed_files().into_iter().filter(|file| !changed_by_steps.contains(&file.path));
    run.trace.left_by_checks = changed_by_checks.map(|file| (redacted_path(&file.path), content_id(&file))).collect();
}

fn is_left_by_checks(file: &ChangedFile, run: &Run) -> bool {
    run.trace.left_by_checks.get(&redacted_path(&file.path)) == Some(&content_id(file))
}

impl Validator<'_> {
    /// Judges the mission's result so far, and stores the outcome in `run.validation`.
    pub(super) fn judge(&mut self, run: &mut Run) {
        run.validation = self.validate(run);
    }

    fn validate(&mut self, run: &mut Run) -> Option<Council> {
        let locale = run.council.language;
        let start = run.start.clone().unwrap_or_default();
        let mut source = match changes_since(&start, self.host) {
            Ok(source) => source,
            Err(error) => return Some(without_votes(&error.to_string(), locale)),
        };
        let steps_changed_nothing = source.change.files.iter().all(|file| is_left_by_checks(file, run));
        if steps_changed_nothing && self.goal_still_needs_a_change(run) {
            return Some(without_votes(&say!(locale, "validation-idle"), locale));
        }

        drop_pulled_files(&start, &source.repository, &mut source.change);

        // The same result always gets the same vote, so that retrying cannot go on until a board happens to agree.
        let tree = source.change.new_tree;
        let council = match self.judged.take() {
            Some((judged_tree, council)) if judged_tree == tree => council,
            _ => self.review_and_vote(self.gate.as_ref()?, source, run),
        };
        self.judged = Some((tree, council.clone()));
        Some(council)
    }

    /// Whether the goal asks for a change, and none of the files that it names has been created or edited.
    fn goal_still_needs_a_change(&self, run: &Run) -> bool {
        if !goal::asks_for_change(&self.mission.goal.text) {
            return false;
        }
        for (path, hash) in goal_files(self.host, self.mission) {
            let hash_at_start = run.settings.as_ref().and_then(|settings| settings.goal_files.get(&path));
            if hash.is_some() && hash_at_start != Some(&hash) {
                return false;
            }
        }
        true
    }

    /// Reviews the result, and stores the audit in `run.review`. The board votes only if the review passes.
    fn review_and_vote(&self, gate: &Gate, source: ChangeSource, run: &mut Run) -> Council {
        let locale = run.council.language;
        let mut options = assize_review::Options::new(ChangeSpec::Auto);
        options.require_model = gate.require_model;
        options.since = run.review.as_ref().map(assize_review::since_audit);
        let setup = Some(Arc::clone(&gate.setup));
        let loaded = match assize_review::load_from(source, self.host, &options, &gate.overrides, setup) {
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

/// Makes the record of a validation that failed before the board voted, which counts as a NO_GO.
fn without_votes(cause: &str, locale: Locale) -> Council {
    Council {
        language: locale,
        notes: vec![Redacted::new(cause)],
        ..Council::without_votes(question(locale), DecisionBasis::NoEvidence)
    }
}

/// Collects what the board is shown: the goal, the steps that ran, any missing output files, and the change.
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
    describe_change(&mut evidence, workspace, &[], board.max_evidence_bytes() / 2);
    evidence
}

/// Returns everything that has changed since `start`, whether it is committed or not.
fn changes_since(start: &Start, host: &Host) -> Result<ChangeSource, GitError> {
    let mut repository = match Repository::discover(&host.dir, host.deadline) {
        Err(GitError::NotARepository { .. }) if start.commit.is_none() => {
            Repository::temporary_for(&host.dir, host.deadline)?
        }
        found => found?,
    };
    let mut change = repository.work_since(start.commit.as_deref())?;
    keep_work_since(start, &mut change);
    Ok(ChangeSource::new(Arc::new(repository), change))
}

/// Takes the files out of `change` that are still as they were at `start`.
pub(crate) fn keep_work_since(start: &Start, change: &mut Change) {
    change.files.retain(|file| start.uncommitted.get(&redacted_path(&file.path)) != Some(&content_id(file)));
}

/// Leaves out what the mission only pulled from a base. If that is all, or cannot be told, everything is reviewed.
pub(crate) fn drop_pulled_files(start: &Start, repository: &Repository, change: &mut Change) {
    if let Some(moves) = start.moves
        && let Ok(own) = repository.without_pulled_files(change, moves)
        && !own.is_empty()
    {
        change.files = own;
    }
}
