//! Runs the built-in scan on whole files, one at a time, to measure false positives and speed.
//!
//! Usage: `git ls-files | scan_files`

use std::io::{self, Write};
use std::time::Instant;
use std::{fs, slice};

use assize_core::Locale;
use assize_core::text::{Lines, decode};
use assize_scan::{Job, Target, UserRules, builtin_scan};

fn main() -> io::Result<()> {
    let mut out = io::stdout().lock();
    let mut times = Vec::new();
    for path in io::stdin().lines() {
        let path = path?;
        let Ok(bytes) = fs::read(&path) else {
            writeln!(out, "{path}: not read")?;
            continue;
        };
        let text = Lines::new(decode(&bytes).into_owned());
        let whole = 1..text.count() + 1;
        let targets = [Target::new(&path, &text, slice::from_ref(&whole))];
        let job = Job { targets: &targets, locale: Locale::English, deadline: None, environment: &[] };
        let start = Instant::now();
        let outcome = builtin_scan(&job, &UserRules::default(), None, &|_| {}).outcome;
        times.push(start.elapsed());
        for finding in outcome.findings() {
            writeln!(out, "{path}:{} {} {}", finding.line, finding.severity, finding.rule)?;
        }
        if let Some(problem) = outcome.problem() {
            writeln!(out, "{path}: {problem:?}")?;
        }
    }
    times.sort();
    writeln!(out, "{} files, median {:?}, slowest {:?}", times.len(), times.get(times.len() / 2), times.last())
}
