//! The scanners that need no set-up and always run.

mod conflicts;
mod secrets;

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use assize_core::gate::Outcome;
use assize_core::{Finding, Locale, Problem, Reason, say};

use crate::{Job, Target};

/// Less text than this is scanned sooner than a thread pays off.
const BYTES_PER_THREAD: usize = 256 << 10;

/// Each gives the findings of one file that touch an added line.
const CHECKS: [fn(Target<'_>, Locale) -> Vec<Finding>; 2] = [secrets::check, conflicts::check];

/// Runs every built-in check. Findings come in the order of the targets.
pub fn builtin(job: &Job<'_>) -> Outcome {
    let targets = job.targets_with_additions();
    let next = AtomicUsize::new(0);
    let work = || {
        let mut scanned: Vec<(usize, Vec<Finding>)> = Vec::new();
        while !job.is_overdue() {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(target) = targets.get(index) else { break };
            scanned.push((index, CHECKS.iter().flat_map(|check| check(*target, job.locale)).collect()));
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
    let left = targets.len() - scanned.len();
    scanned.sort_by_key(|(index, _)| *index);
    let findings = scanned.into_iter().flat_map(|(_, findings)| findings).collect();
    if left == 0 {
        return Outcome::Finished(findings);
    }
    let problem = Problem::new(Reason::ScannerTimeout, say!(job.locale, "builtin-timeout", count = left));
    Outcome::Unfinished { problem, findings }
}

fn thread_count(targets: &[Target<'_>]) -> usize {
    let bytes: usize = targets.iter().map(|target| target.text.text().len()).sum();
    match (bytes / BYTES_PER_THREAD).min(targets.len()) {
        0 | 1 => 1,
        useful => useful.min(thread::available_parallelism().map_or(1, NonZero::get)),
    }
}
