//! Runs one outside scanner: Semgrep, or one of the team's own programs.

use std::time::Instant;

use assize_change::{FileChange, redacted_path};
use assize_config::{OutsideScanner, Program};
use assize_core::Origin;
use assize_core::coverage::Skipped;
use assize_scan::{Job, Scan, Semgrep, Target};

use super::own_check;
use super::run::{ScanInput, ScanRun, target, with_old_versions};

/// Runs `scanner` on the changed files that it wants, until its own timeout or `deadline`, whichever comes first.
pub(super) fn scan(scanner: &OutsideScanner, input: &ScanInput, deadline: Option<Instant>) -> Scan {
    let own_deadline = input.host.deadline_in(scanner.settings.timeout_seconds.get());
    let deadline = deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline));
    let mut scan = match &scanner.program {
        Program::Semgrep(semgrep) => run_semgrep(semgrep, scanner, input, deadline),
        Program::Check(check) => own_check::scan(check, scanner, input, deadline),
    };
    scan.outcome = input.finish(&scanner.name, scan.outcome);
    scan
}

/// The run that `scan` amounts to, with the paths that the configuration keeps from the scanner.
pub(super) fn into_run(scan: Scan, scanner: &OutsideScanner, input: &ScanInput, started: Instant) -> ScanRun {
    let origin = match scanner.program {
        Program::Semgrep(_) => Origin::Sast,
        Program::Check(_) => Origin::Scanner,
    };
    let mut run = ScanRun {
        checked: scan.checked,
        skipped_rules: scan.skipped_rules,
        is_optional: !scanner.required,
        ..ScanRun::new(&scanner.name, origin, scan.outcome, started)
    };
    for file in wanted_files(scanner, input) {
        if let Some(exclusion) = scanner.exclusion(file.path()) {
            run.record.excluded.push(Skipped::new(&redacted_path(file.path()), &exclusion.reason));
        }
    }
    run
}

fn wanted_files<'a>(scanner: &'a OutsideScanner, input: &'a ScanInput) -> impl Iterator<Item = &'a FileChange> {
    input.scanned_files().filter(|file| file.git.new.is_some() && scanner.selects(file.path()))
}

fn run_semgrep(semgrep: &Semgrep, scanner: &OutsideScanner, input: &ScanInput, deadline: Instant) -> Scan {
    let files: Vec<&FileChange> =
        wanted_files(scanner, input).filter(|file| scanner.exclusion(file.path()).is_none()).collect();
    let targets: Vec<Target<'_>> = files.iter().map(|file| target(file, &file.added)).collect();
    let environment = &input.host.environment;
    let job = Job { targets: &targets, locale: input.locale(), deadline: Some(deadline), environment };
    // Code may have moved out of a deleted file, with its suppression comments.
    let deleted = input.workspace.files.iter().filter(|file| file.is_deleted() && file.moved_to.is_none());
    with_old_versions(files.into_iter().chain(deleted), |old| semgrep.scan(&job, old))
}
