//! `assize eval --mine`: builds cases from a repository's own history, without a model.
//!
//! A commit whose lines a later fix rewrote is a regression, and those lines are its labels. An old commit whose code is
//! all still there is a lasting commit, which a review should not block.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use assize_core::{Redacted, say};
use assize_git::{Blame, GitError, ObjectId, PastCommit, Repository};
use assize_host::{Host, Refusal};
use assize_system::parallel;
use regex::Regex;
use serde::Serialize;

use super::cases::MinedKind;
use super::code_edits::{SizeLimit, code_edits};
use super::score::TOLERANCE_LINES;

const MAX_COMMITS: usize = 5000;
const DEFAULT_CASES_PER_KIND: usize = 25;
/// A larger commit does more than fix one defect.
const MAX_FIX_SIZE: SizeLimit = SizeLimit { files: 10, lines: 40 };
/// A larger commit is costly to review, and one label says little about it.
const MAX_CASE_SIZE: SizeLimit = SizeLimit { files: 20, lines: 400 };
/// A commit is old enough to count as lasting once this many commits follow it, or a quarter of a shorter history.
const MIN_LATER_COMMITS: usize = 100;
/// How many commits are analysed in parallel, before checking whether there are enough cases.
const BATCH_SIZE: usize = 16;

/// Matches the subject of a commit that fixes something.
static FIX_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    any_word("(bug|hot)?fix(e[sd]|ing)?|bugs?|regressions?|crash(es)?|panics?|revert(s|ed)?|repair(s|ed)?|corrig[ei]r?")
});
/// Matches the subject of a commit that fixes something other than a defect in the code.
static CHORE_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    any_word(
        "typos?|spelling|docs?|docstrings?|documentation|javadocs?|readme|changelog|comments?|lint(s|er|ing)?|clippy|\
         eslint|mypy|pyright|flake8|typing|formatting|style|warnings?|ci|tests?|examples?|chore|refactor",
    )
});

fn any_word(alternatives: &str) -> Regex {
    Regex::new(&format!(r"(?i)\b({alternatives})\b")).expect("the lists of words are valid patterns")
}

/// One line of a cases file.
#[derive(Clone, Debug, Serialize)]
pub struct MinedCase {
    pub repository: String,
    pub base: String,
    pub head: String,
    pub mined: MinedKind,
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
    /// The id of the commit that rewrote the lines.
    pub fix: String,
    /// The subject of that commit.
    pub note: Redacted,
}

/// A commit that introduced a defect, with the lines that later fixes rewrote.
struct Regression {
    commit: PastCommit,
    labels: Vec<MinedLabel>,
}

struct Miner<'h> {
    host: &'h Host,
    repository: Repository,
    max_cases_per_kind: usize,
    /// The errors of the commits that git could not read.
    errors: Vec<GitError>,
}

/// Returns the newest regressions and lasting commits in the history of HEAD, at most `limit` of each.
pub fn mine(host: &Host, limit: Option<NonZeroUsize>) -> Result<Vec<MinedCase>, Refusal> {
    let locale = assize_config::language(&host.dir);
    let repository = Repository::discover(&host.dir, host.deadline)?;
    let root = assize_host::files::real_path(repository.work_tree().unwrap_or(&host.dir))?.display().to_string();
    let (head, history) = repository.history(MAX_COMMITS)?;
    let max_cases_per_kind = limit.map_or(DEFAULT_CASES_PER_KIND, NonZeroUsize::get);
    let mut miner = Miner { host, repository, max_cases_per_kind, errors: Vec::new() };

    let regressions = miner.find_regressions(&history)?;
    let recent_count = (history.len() / 4).clamp(1, MIN_LATER_COMMITS);
    let mut old_commits: Vec<PastCommit> = history.iter().skip(recent_count).cloned().collect();
    old_commits.retain(|commit| regressions.iter().all(|regression| regression.commit.id != commit.id));
    let lasting = miner.find_lasting(&old_commits, head)?;

    if let Some(first) = miner.errors.first() {
        host.progress.warn(&say!(locale, "mine-unread", count = miner.errors.len(), cause = first.to_string()));
    }
    let counts =
        say!(locale, "mine-found", regressions = regressions.len(), lasting = lasting.len(), commits = history.len());
    host.progress.warn(&counts);

    let to_case = |kind, commit: PastCommit, labels| MinedCase {
        repository: root.clone(),
        base: commit.parent.to_string(),
        head: commit.id.to_string(),
        mined: kind,
        subject: Redacted::new(&commit.subject),
        comments: labels,
    };
    let mut cases = Vec::new();
    for Regression { commit, labels } in regressions {
        cases.push(to_case(MinedKind::Regression, commit, labels));
    }
    for commit in lasting {
        cases.push(to_case(MinedKind::Lasting, commit, Vec::new()));
    }
    Ok(cases)
}

impl Miner<'_> {
    fn find_regressions(&mut self, history: &[PastCommit]) -> Result<Vec<Regression>, GitError> {
        let fixes: Vec<PastCommit> = history.iter().filter(|commit| is_bug_fix(commit)).cloned().collect();
        let mut regressions: Vec<Regression> = Vec::new();
        for batch in fixes.chunks(BATCH_SIZE) {
            for found in self.analyse(batch, regressions_fixed_by)?.into_iter().flatten() {
                match regressions.iter_mut().find(|known| known.commit.id == found.commit.id) {
                    Some(known) => known.labels.extend(found.labels),
                    None => regressions.push(found),
                }
            }
            if regressions.len() >= self.max_cases_per_kind {
                break;
            }
        }
        regressions.truncate(self.max_cases_per_kind);
        Ok(regressions)
    }

    fn find_lasting(&mut self, old_commits: &[PastCommit], head: ObjectId) -> Result<Vec<PastCommit>, GitError> {
        let keep_if_lasting = |repository: &Repository, commit: &PastCommit| {
            if has_lasted(repository, commit, head)? { Ok(Some(commit.clone())) } else { Ok(None) }
        };
        let mut lasting = Vec::new();
        for batch in old_commits.chunks(BATCH_SIZE) {
            lasting.extend(self.analyse(batch, keep_if_lasting)?.into_iter().flatten());
            if lasting.len() >= self.max_cases_per_kind {
                break;
            }
        }
        lasting.truncate(self.max_cases_per_kind);
        Ok(lasting)
    }

    /// Runs `analysis` on each commit in parallel. A commit that git cannot read is noted and skipped.
    fn analyse<T: Send>(
        &mut self,
        commits: &[PastCommit],
        analysis: impl Fn(&Repository, &PastCommit) -> Result<T, GitError> + Sync,
    ) -> Result<Vec<T>, GitError> {
        if let Some(first) = commits.first() {
            self.host.progress.status(&Redacted::new(&first.subject));
        }
        let mut results = Vec::new();
        for result in parallel::map(commits, parallel::cores(), |commit| analysis(&self.repository, commit)) {
            match result {
                Ok(result) => results.push(result),
                Err(error @ (GitError::TimedOut | GitError::Unavailable(_))) => return Err(error),
                Err(error) => self.errors.push(error),
            }
        }
        Ok(results)
    }
}

fn is_bug_fix(commit: &PastCommit) -> bool {
    FIX_WORDS.is_match(&commit.subject) && !CHORE_WORDS.is_match(&commit.subject)
}

/// Blames the lines of code that `fix` rewrote, and returns the commits that wrote them.
fn regressions_fixed_by(repository: &Repository, fix: &PastCommit) -> Result<Vec<Regression>, GitError> {
    let mut blamed_lines: Vec<Blame> = Vec::new();
    for edit in code_edits(repository, fix, MAX_FIX_SIZE)?.iter().filter(|edit| !edit.removed.is_empty()) {
        let ranges: Vec<_> = edit.removed.iter().map(|line| *line..line + 1).collect();
        blamed_lines.extend(repository.blame(fix.parent, &edit.old_path, &ranges)?);
    }
    blamed_lines.sort_by_cached_key(|blame| (blame.commit.to_string(), blame.path.clone(), blame.line));

    let mut regressions = Vec::new();
    for lines in blamed_lines.chunk_by(|a, b| a.commit == b.commit) {
        let Some(commit) = repository.past_commit(lines[0].commit)? else { continue };
        // Blame also names a commit that only moved or indented a line, so keep the lines that it really added.
        let edits = code_edits(repository, &commit, MAX_CASE_SIZE)?;
        let added: HashMap<&str, &[u32]> = edits.iter().map(|edit| (edit.path.as_str(), &edit.added[..])).collect();
        let was_added =
            |blame: &&Blame| added.get(blame.path.as_str()).is_some_and(|lines| lines.contains(&blame.line));
        let lines: Vec<&Blame> = lines.iter().filter(was_added).collect();
        if !lines.is_empty() {
            regressions.push(Regression { commit, labels: to_labels(&lines, fix) });
        }
    }
    Ok(regressions)
}

/// Turns sorted lines into labels. Lines that are close together in one file share a label.
fn to_labels(lines: &[&Blame], fix: &PastCommit) -> Vec<MinedLabel> {
    let groups = lines.chunk_by(|a, b| a.path == b.path && b.line - a.line <= TOLERANCE_LINES);
    let to_label = |group: &[&Blame]| MinedLabel {
        valid: true,
        path: group[0].path.clone(),
        from_line: group[0].line,
        to_line: group[group.len() - 1].line,
        fix: fix.id.to_string(),
        note: Redacted::new(&fix.subject),
    };
    groups.map(to_label).collect()
}

/// Whether a commit added code, and every line of that code is still there at `head`.
fn has_lasted(repository: &Repository, commit: &PastCommit, head: ObjectId) -> Result<bool, GitError> {
    let edits = code_edits(repository, commit, MAX_CASE_SIZE)?;
    let added: BTreeMap<&str, &[u32]> =
        edits.iter().filter(|edit| !edit.added.is_empty()).map(|edit| (edit.path.as_str(), &edit.added[..])).collect();
    for (path, lines) in &added {
        if repository.entry(head, path)?.is_none() {
            return Ok(false);
        }
        let mut surviving = repository.blame(head, path, &[])?;
        surviving.retain(|blame| blame.commit == commit.id && blame.path == *path);
        if !lines.iter().all(|line| surviving.iter().any(|blame| blame.line == *line)) {
            return Ok(false);
        }
    }
    Ok(!added.is_empty())
}
