//! Having a fresh board judge what a mission did.

use std::sync::Arc;

use assize_core::council::{Council, Ground, Matter};
use assize_core::gate::Outcome;
use assize_core::mission::{Run, Start};
use assize_core::{Finding, Redacted, say};
use assize_git::{ChangeSpec, ChangedFile, GitError, Repository};
use assize_model::Ledger;
use assize_scan::{Job, Target, UserRules};

use super::plan::Mission;
use crate::Host;
use crate::change::{self, PathRules};
use crate::config::Config;
use crate::council::{Bench, Check, Docket, describe_change};
use crate::snapshot::Snapshot;
use crate::tools::Workspace;

pub(super) fn content_id(file: &ChangedFile) -> Option<String> {
    file.new.as_ref().map(|entry| entry.id.to_string())
}

pub(super) fn judge(
    host: &Host,
    config: &Config,
    bench: &Bench<'_>,
    ledger: &Ledger,
    mission: &Mission,
    run: &Run,
) -> Council {
    let locale = config.review.language;
    let mut docket = Docket::new(
        Matter { question: Redacted::new(&say!(locale, "question-validation")), ..Matter::default() },
        locale,
    );
    docket.signal(&say!(locale, "signal-goal", text = mission.goal.text.trim()));
    let ran: Vec<String> = run.steps.iter().map(|step| format!("{}: {}", step.name, step.run.trim())).collect();
    docket.signal(&say!(locale, "signal-ran", count = ran.len(), steps = ran.join("\n")));

    let workspace = match run.start.as_ref().map(|start| result_since(start, host, config)).transpose() {
        Ok(workspace) => workspace,
        Err(error) => {
            let notes = vec![Redacted::new(&error.to_string())];
            return Council {
                language: locale,
                notes,
                ..Council::unheld(Matter { signals: Vec::new(), ..docket.matter }, Ground::NoEvidence)
            };
        }
    };
    let was_deleted =
        |path: &str| workspace.as_ref().is_some_and(|workspace| change::find(&workspace.files, path).is_some());
    let missing: Vec<&str> =
        named_files(&mission.goal.text).filter(|path| !host.dir.join(path).exists() && !was_deleted(path)).collect();
    docket.fact(Check::OutputsExist, (!missing.is_empty()).then(|| missing.join(", ")));
    match &workspace {
        Some(Workspace { files, .. }) => {
            let scanned = files.iter().filter(|file| file.is_scanned());
            let targets: Vec<Target<'_>> =
                scanned.map(|file| Target { path: file.path(), text: &file.new.raw, added: &file.added }).collect();
            let job = Job { targets: &targets, locale, deadline: host.deadline, environment: &[] };
            let outcome: Outcome = assize_scan::builtin(&job, &UserRules::default());
            let blocking: Vec<&Finding> =
                outcome.findings().iter().filter(|found| found.severity >= config.gate.fail_on).collect();
            if let Some(problem) = outcome.problem() {
                docket.fact(Check::AllIsReadable, Some(problem.detail.to_string()));
            }
            describe_change(&mut docket, files, &blocking, bench.room() / 2);
        }
        None => docket.signal(&say!(locale, "signal-no-repository")),
    }
    bench.sit(docket, workspace.as_ref(), ledger)
}

/// All that differs now from the state before the first step, committed or not.
fn result_since(start: &Start, host: &Host, config: &Config) -> Result<Workspace, GitError> {
    let mut repository = Repository::discover(&host.dir, host.deadline)?;
    let mut change = repository.change(&ChangeSpec::Uncommitted { base: start.commit.clone() })?;
    change.files.retain(|file| start.uncommitted.get(&file.path) != Some(&content_id(file)));
    let rules = PathRules::new(config);
    let files = change::read(&repository, &change.files, &rules)?;
    Ok(Workspace { snapshot: Arc::new(Snapshot::new(Arc::new(repository), change.new_tree, rules)), files })
}

/// The files that a goal says must exist: paths on a line that says so.
fn named_files(goal: &str) -> impl Iterator<Item = &str> {
    let demands = |line: &&str| {
        let line = line.to_lowercase();
        ["exist", "creat", "write", "cria", "escrev"].iter().any(|verb| line.contains(verb))
            && !["not ", "no ", "não ", "never", "nunca"].iter().any(|negation| line.contains(negation))
    };
    let is_path = |word: &&str| {
        let is_plain = word.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
        let has_extension = word.rsplit_once('.').is_some_and(|(stem, ending)| {
            stem.len() > 1 && (1..=4).contains(&ending.len()) && ending.chars().all(|c| c.is_ascii_lowercase())
        });
        is_plain && has_extension
    };
    let words = goal.lines().filter(demands).flat_map(str::split_whitespace);
    let paths: std::collections::BTreeSet<&str> = words
        .map(|word| word.trim_matches(|c| "`'\"(),;:".contains(c)).trim_end_matches(['.', '`']))
        .filter(is_path)
        .collect();
    paths.into_iter()
}
