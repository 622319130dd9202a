//! `assize eval --mine`: cases from a repository's own history, labelled by what later fixes rewrote.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use assize_core::{Redacted, say};
use assize_git::{Blame, GitError, ObjectId, PastCommit, Repository};
use assize_host::{Host, Refusal};
use assize_system::parallel;
use regex::Regex;
use serde::Serialize;

use super::cases::Mined;
use super::past::{Size, code_edits};

const MAX_COMMITS: usize = 5000;
const USUAL_CASES: usize = 25;
/// A larger commit does more than mend one defect.
const FIX: Size = Size { files: 10, lines: 40 };
/// A larger commit is costly to review, and one label says little about it.
const CASE: Size = Size { files: 20, lines: 400 };
/// A commit has lasted once this many came after it, or a quarter of a shorter history.
const LATER_COMMITS: usize = 100;
/// How many commits are looked at side by side.
const STEP: usize = 16;

static MENDS: LazyLock<Regex> = LazyLock::new(|| {
    words("(bug|hot)?fix(e[sd]|ing)?|bugs?|regressions?|crash(es)?|panics?|revert(s|ed)?|repair(s|ed)?|corrig[ei]r?")
});
static MENDS_NO_DEFECT: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "typos?|spelling|docs?|docstrings?|documentation|javadocs?|readme|changelog|comments?|lint(s|er|ing)?|clippy|\
         eslint|mypy|pyright|flake8|typing|formatting|style|warnings?|ci|tests?|examples?|chore|refactor",
    )
});

fn words(alternatives: &str) -> Regex {
    Regex::new(&format!(r"(?i)\b({alternatives})\b")).expect("the lists of words are valid patterns")
}

/// One line of a cases file.
#[derive(Clone, Debug, Serialize)]
pub struct MinedCase {
    pub repository: String,
    pub base: String,
    pub head: String,
    pub mined: Mined,
    pub subject: Redacted,
    pub comments: Vec<MinedLabel>,
}

/// Lines that a later fix rewrote.
#[derive(Clone, Debug, Serialize)]
pub struct MinedLabel {
    pub valid: bool,
    pub path: String,
    pub from_line: u32,
    pub to_line: u32,
    /// The commit that rewrote them.
    pub fix: String,
    /// Its subject.
    pub note: Redacted,
}

struct Miner<'h> {
    host: &'h Host,
    repository: Repository,
    /// How many cases of each kind are wanted.
    most: usize,
    /// The commits that git could not read.
    failures: Vec<GitError>,
}

/// The newest regressions and lasting commits that lead to HEAD, at most `limit` of each. No model is asked.
pub fn mine(host: &Host, limit: Option<NonZeroUsize>) -> Result<Vec<MinedCase>, Refusal> {
    let locale = assize_config::language(&host.dir);
    let repository = Repository::discover(&host.dir, host.deadline)?;
    let place = assize_host::files::real_path(repository.work_tree().unwrap_or(&host.dir))?.display().to_string();
    let (head, history) = repository.history(MAX_COMMITS)?;
    let mut miner =
        Miner { host, repository, most: limit.map_or(USUAL_CASES, NonZeroUsize::get), failures: Vec::new() };
    let regressions = miner.regressions(&history)?;
    let mut old = history[(history.len() / 4).clamp(1, LATER_COMMITS).min(history.len())..].to_vec();
    old.retain(|commit| regressions.iter().all(|(cause, _)| cause.id != commit.id));
    let lasting = miner.lasting(&old, head)?;

    if let Some(first) = miner.failures.first() {
        host.progress.warn(&say!(locale, "mine-unread", count = miner.failures.len(), cause = first.to_string()));
    }
    let counts =
        say!(locale, "mine-found", regressions = regressions.len(), lasting = lasting.len(), commits = history.len());
    host.progress.warn(&counts);
    let case = |mined, commit: PastCommit, comments| MinedCase {
        repository: place.clone(),
        base: commit.parent.to_string(),
        head: commit.id.to_string(),
        mined,
        subject: Redacted::new(&commit.subject),
        comments,
    };
    let regressions = regressions.into_iter().map(|(cause, labels)| case(Mined::Regression, cause, labels));
    Ok(regressions.chain(lasting.into_iter().map(|commit| case(Mined::Lasting, commit, Vec::new()))).collect())
}

impl Miner<'_> {
    fn regressions(&mut self, history: &[PastCommit]) -> Result<Vec<(PastCommit, Vec<MinedLabel>)>, GitError> {
        let is_fix =
            |commit: &&PastCommit| MENDS.is_match(&commit.subject) && !MENDS_NO_DEFECT.is_match(&commit.subject);
        let fixes: Vec<PastCommit> = history.iter().filter(is_fix).cloned().collect();
        let mut found: Vec<(PastCommit, Vec<MinedLabel>)> = Vec::new();
        for step in fixes.chunks(STEP) {
            for (cause, labels) in self.each(step, causes)?.into_iter().flatten() {
                match found.iter_mut().find(|(known, _)| known.id == cause.id) {
                    Some((_, known)) => known.extend(labels),
                    None => found.push((cause, labels)),
                }
            }
            if found.len() >= self.most {
                break;
            }
        }
        found.truncate(self.most);
        Ok(found)
    }

    fn lasting(&mut self, old: &[PastCommit], head: ObjectId) -> Result<Vec<PastCommit>, GitError> {
        let mut found = Vec::new();
        for step in old.chunks(STEP) {
            let lasted = |repository: &Repository, commit: &PastCommit| {
                Ok(has_lasted(repository, commit, head)?.then(|| commit.clone()))
            };
            found.extend(self.each(step, lasted)?.into_iter().flatten());
            if found.len() >= self.most {
                break;
            }
        }
        found.truncate(self.most);
        Ok(found)
    }

    /// What `look` makes of each commit. One that git cannot read is noted and passed over.
    fn each<T: Send>(
        &mut self,
        commits: &[PastCommit],
        look: impl Fn(&Repository, &PastCommit) -> Result<T, GitError> + Sync,
    ) -> Result<Vec<T>, GitError> {
        commits.first().into_iter().for_each(|commit| self.host.progress.status(&Redacted::new(&commit.subject)));
        let mut seen = Vec::new();
        for result in parallel::map(commits, parallel::cores(), |commit| look(&self.repository, commit)) {
            match result {
                Ok(result) => seen.push(result),
                Err(error @ (GitError::TimedOut | GitError::Unavailable(_))) => return Err(error),
                Err(error) => self.failures.push(error),
            }
        }
        Ok(seen)
    }
}

/// The commits that wrote the lines of code which `fix` rewrote, each with those lines.
fn causes(repository: &Repository, fix: &PastCommit) -> Result<Vec<(PastCommit, Vec<MinedLabel>)>, GitError> {
    let mut blamed: Vec<Blame> = Vec::new();
    for edit in code_edits(repository, fix, FIX)?.unwrap_or_default().iter().filter(|edit| !edit.removed.is_empty()) {
        let lines: Vec<_> = edit.removed.iter().map(|line| *line..line + 1).collect();
        blamed.extend(repository.blame(fix.parent, &edit.old_path, &lines)?);
    }
    blamed.sort_by_cached_key(|blame| (blame.commit.to_string(), blame.path.clone(), blame.line));

    let mut found = Vec::new();
    for lines in blamed.chunk_by(|a, b| a.commit == b.commit) {
        let Some(cause) = repository.past_commit(lines[0].commit)? else { continue };
        let Some(edits) = code_edits(repository, &cause, CASE)? else { continue };
        let added: HashMap<&str, &[u32]> = edits.iter().map(|edit| (edit.path.as_str(), &edit.added[..])).collect();
        let is_added = |blame: &&Blame| added.get(blame.path.as_str()).is_some_and(|lines| lines.contains(&blame.line));
        let lines: Vec<&Blame> = lines.iter().filter(is_added).collect();
        let label = |run: &[&Blame]| MinedLabel {
            valid: true,
            path: run[0].path.clone(),
            from_line: run[0].line,
            to_line: run[run.len() - 1].line,
            fix: fix.id.to_string(),
            note: Redacted::new(&fix.subject),
        };
        let are_near = |a: &&Blame, b: &&Blame| a.path == b.path && b.line - a.line <= super::score::TOLERANCE_LINES;
        let labels: Vec<MinedLabel> = lines.chunk_by(are_near).map(label).collect();
        found.extend((!labels.is_empty()).then_some((cause, labels)));
    }
    Ok(found)
}

/// Whether a commit added code, and every line of it is still there at `head`.
fn has_lasted(repository: &Repository, commit: &PastCommit, head: ObjectId) -> Result<bool, GitError> {
    let edits = code_edits(repository, commit, CASE)?.unwrap_or_default();
    let added: BTreeMap<&str, &[u32]> =
        edits.iter().filter(|edit| !edit.added.is_empty()).map(|edit| (edit.path.as_str(), &edit.added[..])).collect();
    for (path, lines) in &added {
        if repository.entry(head, path)?.is_none() {
            return Ok(false);
        }
        let mut left = repository.blame(head, path, &[])?;
        left.retain(|blame| blame.commit == commit.id && blame.path == *path);
        if !lines.iter().all(|line| left.iter().any(|blame| blame.line == *line)) {
            return Ok(false);
        }
    }
    Ok(!added.is_empty())
}
