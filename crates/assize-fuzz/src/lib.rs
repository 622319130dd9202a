//! A seeded mutation fuzzer for unit tests. It is blind: no coverage guides it.
//!
//! A target runs a few hundred cases, or for `ASSIZE_FUZZ_SECONDS`. `ASSIZE_FUZZ_SEED` chooses other cases.

mod mutator;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use mutator::Mutator;

const QUICK_CASES: u64 = 300;

/// Gives mutations of `seeds` to `target`, which asserts its invariants and tells whether the input was accepted.
///
/// Each seed must be accepted as it is, or the mutations would only ever reach the first check.
pub fn run(name: &str, seeds: &[impl AsRef<[u8]>], target: impl Fn(&[u8]) -> bool) {
    let seeds: Vec<&[u8]> = seeds.iter().map(AsRef::as_ref).collect();
    for seed in &seeds {
        assert!(target(seed), "{name} does not accept the seed b\"{}\"", seed.escape_ascii());
    }
    let seconds = setting("ASSIZE_FUZZ_SECONDS");
    let started = Instant::now();
    let mut mutator = Mutator::new(setting("ASSIZE_FUZZ_SEED").unwrap_or(1), &seeds);
    let (mut cases, mut accepted) = (0, 0);
    while seconds.map_or(cases < QUICK_CASES, |seconds| started.elapsed().as_secs() < seconds) {
        let input = mutator.input();
        let Ok(is_accepted) = catch_unwind(AssertUnwindSafe(|| target(&input))) else {
            panic!("{name} failed in case {cases}, on b\"{}\"", input.escape_ascii());
        };
        cases += 1;
        accepted += u64::from(is_accepted);
    }
    if seconds.is_some() {
        // The test harness would swallow `eprintln!`.
        let _ = writeln!(std::io::stderr(), "{name}: {cases} cases, {accepted} accepted");
    }
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}
