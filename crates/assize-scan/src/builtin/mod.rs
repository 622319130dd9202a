//! The scanners that need no set-up and always run.

mod bidi;
mod conflicts;
mod secrets;
mod workflows;

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use assize_core::gate::Outcome;
use assize_core::{Finding, Locale, Problem, Reason, say};

use crate::structural::{self, Gap};
use crate::{Job, Target, UserRules};

/// Less text than this is scanned sooner than a thread pays off.
const BYTES_PER_THREAD: usize = 256 << 10;

/// Each gives the findings of one file that touch an added line.
const CHECKS: [fn(Target<'_>, Locale) -> Vec<Finding>; 4] =
    [secrets::check, conflicts::check, bidi::check, workflows::check];

/// How many unchecked files a message names.
const NAMED_GAPS: usize = 5;

/// Runs every built-in check and the repository's own rules. Findings come in the order of the targets.
pub fn builtin(job: &Job<'_>, user_rules: &UserRules) -> Outcome {
    let targets = job.targets_with_additions();
    let next = AtomicUsize::new(0);
    let work = || {
        let mut scanned: Vec<(usize, Vec<Finding>, Option<Gap>)> = Vec::new();
        while !job.is_overdue() {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(target) = targets.get(index) else { break };
            let mut findings: Vec<_> = CHECKS.iter().flat_map(|check| check(*target, job.locale)).collect();
            let gap = structural::check(job, *target, user_rules, &mut findings).err();
            scanned.push((index, findings, gap));
        }
        scanned
    };
    let mut scanned = thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..thread_count(&targets)).filter_map(spawn).collect();
        let mut scanned = work();
        for other in others {
            scanned.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        scanned
    });
    scanned.sort_by_key(|(index, ..)| *index);
    let left = targets.len() - scanned.iter().filter(|(.., gap)| *gap != Some(Gap::Overdue)).count();
    let gaps: Vec<_> =
        targets.iter().zip(&scanned).filter_map(|(target, (.., gap))| Some((target.path, (*gap)?))).collect();
    let findings = scanned.into_iter().flat_map(|(_, findings, _)| findings).collect();
    let problem = if left > 0 {
        Problem::new(Reason::ScannerTimeout, say!(job.locale, "builtin-timeout", count = left))
    } else if gaps.is_empty() {
        return Outcome::Finished(findings);
    } else {
        unchecked(&gaps, job.locale)
    };
    Outcome::Unfinished { problem, findings }
}

fn unchecked(gaps: &[(&str, Gap)], locale: Locale) -> Problem {
    let causes: Vec<_> =
        gaps.iter().take(NAMED_GAPS).map(|(path, gap)| format!("{path}: {}", gap.explain(locale))).collect();
    Problem::new(
        Reason::ScannerInvalidOutput,
        say!(locale, "rules-gaps", count = gaps.len(), causes = causes.join("; ")),
    )
}

fn thread_count(targets: &[Target<'_>]) -> usize {
    let bytes: usize = targets.iter().map(|target| target.text.text().len()).sum();
    match (bytes / BYTES_PER_THREAD).min(targets.len()) {
        0 | 1 => 1,
        useful => useful.min(thread::available_parallelism().map_or(1, NonZero::get)),
    }
}
