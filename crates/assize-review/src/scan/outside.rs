//! Runs one outside scanner: Semgrep, or a program that prints SARIF.

use std::time::Instant;

use assize_change::{FileChange, redacted_path};
use assize_config::{OutsideScanner, Program};
use assize_core::coverage::Skipped;
use assize_core::gate::Outcome;
use assize_core::{Origin, Problem, Reason, say};
use assize_scan::{Job, SarifProgram, Scan, Target};
use assize_system::Scratch;

use super::run::{ScanInput, ScanRun, target, with_old_versions};

/// Runs `scanner` on the changed files that it wants, until its own timeout or `deadline`, whichever comes first.
pub(super) fn scan(scanner: &OutsideScanner, input: &ScanInput, deadline: Option<Instant>) -> Scan {
    let files: Vec<&FileChange> =
        wanted_files(scanner, input).filter(|file| scanner.exclusion(file.path()).is_none()).collect();
    let targets: Vec<Target<'_>> = files.iter().map(|file| target(file, &file.added)).collect();
    let own_deadline = input.host.deadline_in(scanner.settings.timeout_seconds.get());
    let job = Job {
        targets: &targets,
        locale: input.locale(),
        deadline: Some(deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline))),
        environment: &input.host.environment,
    };
    let mut scan = match &scanner.program {
        Program::Semgrep(semgrep) => with_old_versions(files.into_iter(), |old| semgrep.scan(&job, old)),
        Program::Sarif(program) => run_sarif(program, &job, input),
    };
    scan.outcome = input.finish(&scanner.name, scan.outcome);
    scan
}

/// The run that `scan` amounts to, with the paths that the configuration keeps from the scanner.
pub(super) fn into_run(scan: Scan, scanner: &OutsideScanner, input: &ScanInput, started: Instant) -> ScanRun {
    let origin = match scanner.program {
        Program::Semgrep(_) => Origin::Sast,
        Program::Sarif(_) => Origin::Scanner,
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

fn run_sarif(program: &SarifProgram, job: &Job<'_>, input: &ScanInput) -> Scan {
    if job.targets.iter().all(|target| target.added.is_empty()) {
        return Outcome::Finished(Vec::new()).into();
    }
    // Each program gets its own copy of the tree, because it may write there.
    match copy_of_tree(input) {
        Ok(copy) => program.scan(job, copy.path()),
        Err(cause) => {
            let detail = say!(job.locale, "no-copy", name = program.name.as_str(), cause = cause);
            Outcome::failed(Problem::new(Reason::ScannerUnavailable, detail)).into()
        }
    }
}

fn copy_of_tree(input: &ScanInput) -> Result<Scratch, String> {
    let snapshot = &input.workspace.snapshot;
    let copy = Scratch::new().map_err(|error| error.to_string())?;
    snapshot.repository.export(snapshot.tree, None, copy.path()).map_err(|error| error.to_string())?;
    Ok(copy)
}
