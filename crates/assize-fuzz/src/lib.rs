//! Fuzzing for unit tests. A target runs a few hundred seeded cases, and `ASSIZE_FUZZ_SEED` chooses others.
//!
//! In the build that `bench/fuzz.py` makes, libFuzzer goes on from those cases, guided by coverage.

mod mutator;

use std::panic::{AssertUnwindSafe, catch_unwind};

use mutator::Mutator;

const QUICK_CASES: usize = 300;

/// Gives mutations of `seeds` to `target`, which asserts its invariants and tells whether the input was accepted.
///
/// Each seed must be accepted as it is, or the mutations would only ever reach the first check.
pub fn run(name: &str, seeds: &[impl AsRef<[u8]>], target: impl Fn(&[u8]) -> bool) {
    let seeds: Vec<&[u8]> = seeds.iter().map(AsRef::as_ref).collect();
    for seed in &seeds {
        assert!(target(seed), "{name} does not accept the seed b\"{}\"", seed.escape_ascii());
    }
    let first = std::env::var("ASSIZE_FUZZ_SEED").map_or(1, |seed| seed.parse().expect("the seed is a whole number"));
    let mut mutator = Mutator::new(first, &seeds);
    let inputs: Vec<Vec<u8>> = (0..QUICK_CASES).map(|_| mutator.input()).collect();
    for input in &inputs {
        let outcome = catch_unwind(AssertUnwindSafe(|| target(input)));
        assert!(outcome.is_ok(), "{name} failed on b\"{}\"", input.escape_ascii());
    }
    #[cfg(fuzzing)]
    guided(seeds.into_iter().chain(inputs.iter().map(Vec::as_slice)), target);
}

/// libFuzzer takes its first inputs from the folder `corpus`, where the test runs.
#[cfg(fuzzing)]
fn guided<'a>(inputs: impl Iterator<Item = &'a [u8]>, target: impl Fn(&[u8]) -> bool) {
    for (number, input) in inputs.enumerate() {
        std::fs::write(format!("corpus/{number}"), input).expect("the folder `corpus` can be written");
    }
    let target = AssertUnwindSafe(target);
    bolero::check!().for_each(|input: &[u8]| _ = (*target)(input));
}
